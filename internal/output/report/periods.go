package report

import (
	"slices"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
)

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
