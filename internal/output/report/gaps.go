package report

import (
	"cmp"
	"slices"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
)

// ordinaryStart is how long a cluster may take to connect before that is worth a line.
const ordinaryStart = 10 * time.Second

func (b *builder) takeCluster(at time.Time, c *event.Cluster) {
	if last := b.clusters[c.Context]; last != nil && last.State == event.Removed && c.State != event.Removed {
		// A context that returns is diagnosed afresh, and what is still wrong opens again.
		for _, p := range b.problems {
			if p.Finding.Context == c.Context && p.Ended.IsZero() {
				b.takeResolved(at, &event.Finding{ID: p.Finding.ID})
			}
		}
	}
	if last := b.clusters[c.Context]; last != nil && last.State.Seen() && c.State.Seen() && len(c.Gaps)+len(c.Unchecked) < len(last.Gaps)+len(last.Unchecked) {
		b.widened[c.Context] = at
	}
	b.clusters[c.Context] = c
	var current []*Gap
	switch {
	case c.SameAs != "":
	case c.State.Seen():
		for _, gap := range c.Gaps {
			current = append(current, &Gap{Resource: gap.Resource, Cause: gap.Reason, Message: gap.Message})
		}
	default:
		current = append(current, &Gap{Cause: c.Cause, Message: c.Message})
	}
	before := b.openGaps[c.Context]
	for _, gap := range before {
		gap.Until = at
	}
	for i, gap := range current {
		gap.Context, gap.State, gap.From = c.Context, c.State, at
		continued := slices.IndexFunc(before, func(old *Gap) bool {
			return old.Resource == gap.Resource && old.State == gap.State && old.Cause == gap.Cause
		})
		if continued >= 0 {
			current[i], before[continued].Until = before[continued], time.Time{}
		} else {
			b.Gaps = append(b.Gaps, gap)
		}
	}
	b.openGaps[c.Context] = current
}

func (b *builder) finishGaps() {
	b.Gaps = slices.DeleteFunc(b.Gaps, func(gap *Gap) bool {
		closed := !gap.Until.IsZero()
		clipped, _ := b.clip(period{gap.From, gap.Until})
		gap.From, gap.Until = clipped.from, clipped.until
		starting := gap.State == event.Connecting || gap.Cause == event.CauseLoading || !gap.Until.After(b.arrivals[gap.Context].recorded)
		return closed && (!gap.From.Before(gap.Until) || starting && gap.Until.Sub(gap.From) < ordinaryStart)
	})
	for _, group := range b.groupedGaps() {
		gap := group[0]
		entry := Entry{Time: gap.From, Type: "gap", Text: gap.describe() + ", for " + words.Elapsed(gap.Until.Sub(gap.From))}
		if len(group) == 1 {
			entry.Context = gap.Context
		} else {
			entry.Text = b.gapClusters(group) + ": " + entry.Text
		}
		if gap.Resource == "" {
			b.tell(entry)
		}
	}
}

// groupedGaps gathers the gaps that differ only in their cluster: a laptop that sleeps loses them all.
func (r *Report) groupedGaps() [][]*Gap {
	return words.Group(r.Gaps, func(gap *Gap) Gap {
		key := *gap
		key.Context, key.From, key.Until = "", gap.From.Truncate(time.Second), gap.Until.Truncate(time.Second)
		return key
	})
}

func (r *Report) gapNames(gaps []*Gap) []string {
	return words.Each(gaps, func(gap *Gap) string { return r.name(gap.Context) })
}

func (r *Report) gapClusters(group []*Gap) string {
	if len(group) > 1 && len(group) == len(r.Clusters) {
		return "all " + words.Count(len(group), "cluster")
	}
	return words.List(r.gapNames(group))
}

func (g *Gap) describe() string {
	switch {
	case g.Cause == event.CauseNotRecorded:
		return g.Cause.Plainly()
	case g.Resource != "":
		return event.Gap{Reason: cmp.Or(g.Cause, "not seen")}.Tell(g.Resource)
	case g.Cause == "":
		return string(g.State)
	}
	return string(g.State) + " (" + g.Cause.Plainly() + ")"
}

// unobserved returns, by context, when nothing of a cluster was seen.
func (r *Report) unobserved() map[string][]period {
	periods := map[string][]period{}
	for _, gap := range r.Gaps {
		if gap.Resource == "" {
			periods[gap.Context] = append(periods[gap.Context], period{gap.From, gap.Until})
		}
	}
	return periods
}

// period has a zero until while it lasts.
type period struct{ from, until time.Time }

// clip returns the part of p that is within the report's times.
func (r *Report) clip(p period) (period, bool) {
	if p.until.IsZero() {
		p.until = r.Until
	}
	p = period{event.Later(p.from, r.From), event.Earlier(p.until, r.Until)}
	return p, !p.from.After(p.until)
}

// union merges the periods that overlap, and puts them in order.
func union(periods []period) []period {
	slices.SortFunc(periods, func(a, b period) int { return a.from.Compare(b.from) })
	var merged []period
	for _, p := range periods {
		if last := len(merged) - 1; last >= 0 && !p.from.After(merged[last].until) {
			merged[last].until = event.Later(merged[last].until, p.until)
		} else {
			merged = append(merged, p)
		}
	}
	return merged
}

func length(periods []period) time.Duration {
	var total time.Duration
	for _, p := range periods {
		total += p.until.Sub(p.from)
	}
	return total
}

// shared is how long two unions overlap.
func shared(a, b []period) (total time.Duration) {
	for _, p := range a {
		first, _ := slices.BinarySearchFunc(b, p.from, func(q period, at time.Time) int { return q.until.Compare(at) })
		for ; first < len(b) && b[first].from.Before(p.until); first++ {
			total += event.Earlier(p.until, b[first].until).Sub(event.Later(p.from, b[first].from))
		}
	}
	return total
}
