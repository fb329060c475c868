package engine

import (
	"cmp"
	"reflect"
	"slices"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
)

// mostBehind is how long a pass may take before the cluster says that its findings are late.
const mostBehind = 5 * time.Second

// state is the telling of a cluster's state.
type state struct {
	published *event.Cluster
	stale     bool
	timer     ticket
	// backlog says why diagnosis is not keeping up, if it is not.
	backlog string
}

func (c *Cluster) stateChanged() {
	c.state.stale = true
	c.engine.pending.Add(c)
}

func (c *Cluster) setBacklog(why string) {
	if c.state.backlog != why {
		c.state.backlog, c.state.stale = why, true
	}
}

// noteBehind is for a pass that is not finished. A cluster does not turn live before its first one is.
func (c *Cluster) noteBehind() {
	if c.engine.now.Sub(c.work.began) > mostBehind {
		c.setBacklog("diagnosis is more than " + words.Span(mostBehind) + " behind, so findings come late")
	}
	if c.state.backlog != "" || c.state.published != nil && c.state.published.State.Seen() {
		c.tellState()
	}
}

func (c *Cluster) noteLoop() {
	var names []string
	for _, f := range c.engine.families {
		if c.hasMarks(f) {
			for _, place := range f.rules {
				names = append(names, c.engine.rules[place].Name)
			}
		}
	}
	c.setBacklog("diagnosis does not settle, which is a bug: rules keep marking each other (" + words.List(names) + ")")
	c.tellState()
}

// tellState emits the cluster's state when it has changed.
func (c *Cluster) tellState() {
	if !c.state.stale {
		return
	}
	c.state.stale = false
	link, wake := &c.connection, time.Time{}
	state := event.Cluster{Context: c.name, State: link.State, Cause: link.Cause, Message: link.Message,
		Server: link.Server, SameAs: link.SameAs, NextRetry: event.Stamp(link.NextRetry)}
	switch {
	case link.SameAs != "":
	case link.State != event.Live:
		if !c.firstLive.IsZero() {
			state.LastSeen = event.Stamp(Later(link.LastContact, c.steadySince))
		}
	case !c.judgeable():
		state.State, wake = event.Connecting, c.firstLive.Add(LoadingWait)
	default:
		state.Gaps, state.Unchecked, wake = c.gaps()
		if !c.settled && !c.Saved() {
			state.State = event.Connecting
		} else if len(state.Gaps) > 0 {
			state.State = event.Partial
		}
		state.Message = cmp.Or(state.Message, describeGaps(state.Gaps))
	}
	c.engine.timers.set(&c.state.timer, wake)
	state.Since = event.Stamp(c.engine.now)
	if last := c.state.published; last != nil && last.State == state.State {
		state.Since = last.Since
	}
	if !reflect.DeepEqual(c.state.published, &state) {
		c.state.published = &state
		c.engine.emit(event.Event{Type: event.TypeCluster, Cluster: &state})
	}
}

// undecided says what `status` should wait for in this cluster, if anything.
func (c *Cluster) undecided() string {
	if c.connection.State != event.Live || c.connection.SameAs != "" || c.Saved() {
		return ""
	}
	doubt := c.awaitedEvidence()
	for r := range c.suspects {
		if doubt == "" || r.doubt < doubt {
			doubt = r.doubt
		}
	}
	if doubt != "" {
		return doubt
	}
	if r, loading := c.stillLoading(); loading {
		return r.Info().Plural + " are still loading"
	}
	if c.engine.pending.Has(c) && (c.work.everything || !c.work.began.IsZero() || slices.ContainsFunc(c.engine.families, c.hasMarks)) {
		return "its objects are still being judged"
	}
	return ""
}
