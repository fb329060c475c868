package engine

import (
	"slices"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
)

// record is what one rule concluded about one subject, and asked for, when it last ran. A subject that
// is healthy and waits for nothing has none.
type record struct {
	cluster  *Cluster
	subjects *Subjects
	key      kinds.Key
	outcome
	// rarities is noRecord's for nearly all, and is replaced and not modified.
	*rarities
	ran run
	// idle is set when that run only read. Otherwise stirred is when we watched it stop being so, if we did.
	idle    bool
	stirred time.Time
	// timer is nil unless it waits, which most findings do not.
	timer *ticket
}

// outcome is the part of a record that each run makes anew.
type outcome struct {
	findings    []*entry
	follows     []followed
	stopwatches stopwatches
	fetches     []*fetch
}

// rarities are the rest of an outcome, which few records have.
type rarities struct {
	confirmations []*confirmation
	// toldBy is the subject whose findings stand for this one's, if any.
	toldBy kinds.Key
	// failed is a confirming read that could not be had.
	failed *confirmation
	doubt  string
}

func (o *outcome) reset() {
	clear(o.findings)
	clear(o.fetches)
	o.findings, o.follows, o.stopwatches, o.fetches = o.findings[:0], o.follows[:0], o.stopwatches[:0], o.fetches[:0]
}

func (r *rarities) present() bool {
	return len(r.confirmations) > 0 || r.doubt != "" || r.toldBy != Whole
}

func (j *Judgement) needsRecord() bool {
	o := &j.after
	return len(o.findings)+len(o.follows)+len(o.stopwatches)+len(o.fetches) > 0 || o.present() || !j.wake.IsZero()
}

func (r *record) wakeUp() { r.cluster.mark(r.subjects, r.key) }

// wakeAt takes the zero time for never.
func (r *record) wakeAt(at time.Time) {
	if r.timer == nil && !at.IsZero() {
		r.timer = &ticket{holder: r}
	}
	if r.timer != nil {
		r.cluster.engine.timers.set(r.timer, at)
	}
	if at.IsZero() {
		r.timer = nil
	}
}

// conclude files the outcome of a run.
func (j *Judgement) conclude() {
	c, e, after := j.Cluster, j.engine, &j.after
	stirred := j.stirredAt()
	if (len(j.reported) > 0 || len(j.before.findings) > 0) && e.ledger.reconcile(j) || after.toldBy != j.before.toldBy {
		j.rule.Subjects.judged.Touch(c, j.key)
	}
	if j.holding {
		// A rule that could not tell keeps what it remembered.
		for _, watch := range j.before.stopwatches {
			after.stopwatches.start(watch.Stopwatch, watch.started)
		}
	}
	r, needed := j.before, j.needsRecord()
	if r == &noRecord {
		if !needed {
			return
		}
		r = &record{cluster: c, subjects: j.rule.Subjects, key: j.key, rarities: noRecord.rarities}
		if c.records[j.place] == nil {
			c.records[j.place] = map[kinds.Key]*record{}
		}
		c.records[j.place][j.key] = r
	}
	slices.Sort(after.follows)
	after.follows = slices.Compact(after.follows)
	e.followers.set(r, after.follows)
	c.setFetches(r, after.fetches)
	if r.failed != after.failed {
		c.unconfirmed.Put(r, after.failed != nil)
		c.stateChanged()
	}
	if r.doubt != after.doubt {
		c.suspects.Put(r, after.doubt != "")
	}
	r.outcome = outcome{kept(r.findings, after.findings), kept(r.follows, after.follows), kept(r.stopwatches, after.stopwatches), kept(r.fetches, after.fetches)}
	if r.rarities = noRecord.rarities; after.present() {
		r.rarities = new(after.rarities)
	}
	e.runs++
	r.ran, r.stirred = e.runs, stirred
	r.idle = len(after.findings)+len(after.fetches) == 0 && after.doubt == "" && after.toldBy == Whole && j.wake.IsZero() && !j.holding
	r.wakeAt(j.wake)
	if !needed {
		delete(c.records[j.place], j.key)
	}
}

// kept copies a reused list only if it differs from the one before, which it seldom does.
func kept[T comparable](before, after []T) []T {
	if slices.Equal(before, after) {
		return before
	}
	return append([]T(nil), after...)
}
