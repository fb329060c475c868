package engine

import (
	"hash/maphash"
	"math/rand/v2"

	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
)

// Now is the time of the judgement, on our clock.
func (j *Judgement) Now() time.Time { return j.engine.now }

// WakeAt runs the rule again at a time, unless that is zero or has passed.
func (j *Judgement) WakeAt(at time.Time) {
	if at.After(j.Now()) {
		j.wake = Earlier(j.wake, at)
	}
}

// Passed reports whether a deadline has come, and otherwise runs the rule again when it does.
func (j *Judgement) Passed(deadline time.Time) bool {
	j.WakeAt(deadline)
	return !deadline.After(j.Now())
}

// InGrace reports whether something that began at a time on the cluster's clock may still pass by itself.
func (j *Judgement) InGrace(began kinds.Time) bool { return j.InGraceSince(j.Local(began)) }

// InGraceSince is InGrace for a time on our clock.
func (j *Judgement) InGraceSince(began time.Time) bool {
	return !began.IsZero() && !j.Passed(began.Add(j.engine.options.Grace))
}

// Local turns a time on the cluster's clock into one on ours. An unset time stays zero.
func (c *Cluster) Local(t kinds.Time) time.Time {
	if t == 0 {
		return time.Time{}
	}
	return t.Std().Add(-c.connection.ClockOffset)
}

// ClockOffset is the API server's clock minus ours.
func (c *Cluster) ClockOffset() time.Duration { return c.connection.ClockOffset }

// Stopwatch names a time that a rule remembers from one run to the next, for as long as it keeps asking.
type Stopwatch struct{ identity uint64 }

// NewStopwatch declares one that equals no other.
func NewStopwatch() Stopwatch { return Stopwatch{rand.Uint64()} }

// Of gives a separate stopwatch for each name.
func (s Stopwatch) Of(name string) Stopwatch {
	return Stopwatch{s.identity + maphash.String(keySeed, name)}
}

type running struct {
	Stopwatch
	started time.Time
}

// stopwatches are those of one record.
type stopwatches []running

func (all stopwatches) started(s Stopwatch) (at time.Time, found bool) {
	for _, watch := range all {
		if watch.Stopwatch == s {
			return watch.started, true
		}
	}
	return at, false
}

// start does nothing to one that is running.
func (all *stopwatches) start(s Stopwatch, at time.Time) {
	if _, found := all.started(s); !found {
		*all = append(*all, running{s, at})
	}
}

// FirstSeen is when the rule first asked, in an unbroken row of runs.
func (j *Judgement) FirstSeen(s Stopwatch) time.Time { return j.Remembered(s, j.Now()) }

// Remembered is the time that the rule first gave, in an unbroken row of runs.
func (j *Judgement) Remembered(s Stopwatch, at time.Time) time.Time {
	if started, found := j.before.stopwatches.started(s); found {
		at = started
	}
	j.after.stopwatches.start(s, at)
	return at
}

// Watching reports whether changes to these resources have been seen as they happen, for long enough that a new state is news.
func (c *Cluster) Watching(resources ...kinds.Resource) bool {
	return !c.Saved() && c.engine.now.Sub(WatchedSince(c, resources...)) > LoadingWait
}

// SawBegin is for states that leave no timestamp, such as an edit. It returns when the state began if we were
// watching these resources by then, and the zero time if it was there when we first looked.
func (j *Judgement) SawBegin(s Stopwatch, resources ...kinds.Resource) time.Time {
	// It is decided at the first run, or a later relist would make an old state new.
	if !j.work.sweeping && j.Watching(resources...) {
		return j.Remembered(s, j.Now())
	}
	return j.Remembered(s, time.Time{})
}
