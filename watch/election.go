package watch

import (
	"context"
	"slices"
	"time"
)

// standing is one context's place among those that reach the same cluster.
type standing struct {
	// identity is the last that was learned. It holds while connected.
	identity  *identity
	connected bool
	leading   bool
	// tried is set once the first connection has succeeded or failed.
	tried bool
	// duplicates are the other contexts found to show the same objects.
	duplicates []*cluster
}

// changeStanding is only for the cluster's own goroutine. The others read the copy that it publishes.
func (c *cluster) changeStanding(change func(*standing)) {
	next := *c.standing.Load()
	change(&next)
	c.standing.Store(&next)
}

func (c *cluster) markDisconnected() {
	c.changeStanding(func(s *standing) { s.connected, s.tried = false, true })
}

func (c *cluster) wakeDuplicates() {
	for _, duplicate := range c.standing.Load().duplicates {
		duplicate.wake.send()
	}
}

// elect returns the context that should watch this cluster: of those connected, the one that sees
// most, then the one that is watching already, then the first. Every context works that out for
// itself after each probe, so a wrong result does not last.
func (c *cluster) elect(ctx context.Context) *cluster {
	if leader := c.awaitedLeader(); leader != nil {
		return leader
	}
	c.awaitSameAddress(ctx)
	before := c.standing.Load()
	own := before.identity
	all := c.watcher.clusters()
	if !slices.Contains(all, c) {
		// It is being dropped.
		return c
	}
	var leaders, others []*identity
	var duplicates []*cluster
	for _, other := range all {
		s := other.standing.Load()
		if other != c {
			if s.connected && !own.overlaps(ctx, s.identity) || !s.connected && !slices.Contains(before.duplicates, other) {
				continue
			}
			duplicates = append(duplicates, other)
		}
		if s.connected && s.leading {
			leaders = append(leaders, s.identity)
		} else if s.connected {
			others = append(others, s.identity)
		}
	}
	candidates := slices.Concat(leaders, others)
	best := candidates[0]
	for _, id := range candidates[1:] {
		if access := best.rights(ctx); access.score < fullScore && id.rights(ctx).score > access.score {
			best = id
		}
	}
	if best == own && len(duplicates) > 0 {
		// A duplicate that has lost its connection goes by this to decide whether we can stand for it.
		own.rights(ctx)
	}
	c.changeStanding(func(s *standing) { s.leading, s.duplicates = best == own, duplicates })
	if before.leading != (best == own) {
		c.wakeDuplicates()
	}
	return best.cluster
}

// awaitSameAddress gives contexts with the same address a moment to connect, so that which of them
// watches does not depend on which was faster.
func (c *cluster) awaitSameAddress(ctx context.Context) {
	if c.everSeen || c.reported.SameAs != "" {
		return
	}
	for deadline := time.Now().Add(pollInterval); c.sameAddressUndecided() && time.Now().Before(deadline); {
		if !sleep(ctx, pollInterval/50, nil) {
			return
		}
	}
}

func (c *cluster) sameAddressUndecided() (undecided bool) {
	server := c.context.Server()
	for _, other := range c.watcher.clusters() {
		if s := other.standing.Load(); (s.leading || !s.tried) && other.context.Server() == server {
			if s.leading {
				return false
			}
			undecided = true
		}
	}
	return undecided
}

// awaitedLeader is the context that we followed before an outage, while it may be about to come
// back as we just have. Taking over would reopen all its findings under our name.
func (c *cluster) awaitedLeader() *cluster {
	leader := c.watcher.named(c.reported.SameAs)
	if leader != nil && !leader.standing.Load().connected && time.Since(c.standing.Load().identity.learned) < answerTimeout+maxRetry {
		return leader
	}
	return nil
}

// substitute is for a context that has lost its connection. It returns the duplicate that stands for it,
// if any. One that sees less cannot: the findings that only we saw would vanish.
func (c *cluster) substitute() *cluster {
	own := c.standing.Load()
	for _, duplicate := range own.duplicates {
		other := duplicate.standing.Load()
		if other.connected && other.leading && other.identity.knownScore() >= own.identity.knownScore() {
			c.changeStanding(func(s *standing) { s.leading = false })
			return duplicate
		}
		if other.connected && c.failures == 1 {
			duplicate.wake.send()
		}
	}
	// A follower goes on pointing at its leader, so that one dead cluster counts once.
	return c.watcher.named(c.reported.SameAs)
}
