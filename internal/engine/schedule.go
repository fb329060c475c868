package engine

import (
	"cmp"
	"slices"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/sets"
)

const (
	defaultTimeSlice = 20 * time.Millisecond
	// The clock is read once in subjectsPerLook subjects, which is also the least that a cluster gets done.
	subjectsPerLook = 8
	// Rules that still mark each other after mostPasses, with no news between, are in a loop. They are tried again after loopPause.
	mostPasses = 32
	loopPause  = time.Second
	// A set of up to mostKeptMarks is used again. A larger one would hold its memory, and be slow to clear.
	mostKeptMarks, mostSpareSets = 200, 16
)

// work is what a cluster has yet to judge. A pass takes each family in turn, and is finished before the
// next begins, so that churn in one family cannot starve another.
type work struct {
	// marked is indexed by Subjects.slot.
	marked []sets.Set[kinds.Key]
	// everything stands for a mark on every subject, and saves making them one by one during a list.
	everything bool
	// next is the family that the pass takes next, and taken what is left of the one before.
	next  int
	taken []kinds.Key
	// sweeping is set during a pass over every subject, which finds states however long ago they began.
	sweeping bool
	// began is when the pass under way did, and is zero between passes.
	began     time.Time
	passes    int
	notBefore time.Time
	// spent is how much of its share of this Evaluate the cluster has used, and waits is set once it must wait for the next.
	spent time.Duration
	waits bool
}

// Mark says that a subject has changed. It is judged at the next Evaluate, as are the rules that have read it.
func Mark(c *Cluster, subjects *Subjects, key kinds.Key) {
	c.mark(subjects, key)
	subjects.changed.Touch(c, key)
}

// ReadSubject is Topic.Read for all that has a subject marked. A Join's getter calls it.
func ReadSubject(c *Cluster, subjects *Subjects, key kinds.Key) {
	if !c.judges(subjects, key) {
		subjects.changed.Read(c, key)
	}
}

func (c *Cluster) mark(subjects *Subjects, key kinds.Key) {
	if c.work.everything {
		return
	}
	marked := &c.work.marked[subjects.slot]
	if e := c.engine; *marked == nil {
		e.pending.Add(c)
		if last := len(e.spareMarks) - 1; last >= 0 {
			*marked = e.spareMarks[last]
			e.spareMarks = slices.Delete(e.spareMarks, last, last+1)
		}
	}
	marked.Add(key)
}

// AllMarked reports whether every subject of a cluster is about to be judged, so that a Join need not find which to mark.
func AllMarked(c *Cluster) bool { return c.work.everything }

// Reconsider is for a Join that learns, rarely, of something that bears on every subject.
func Reconsider(c *Cluster) { c.reconsider() }

// reconsider has everything judged again, because what is known has changed.
func (c *Cluster) reconsider() {
	c.work.everything = true
	c.stateChanged()
	coverageTopic.Touch(c, Whole)
	coverageTopic.TouchFleet(c, Whole)
	c.engine.reconsidered.Add(c)
}

// judgePending goes in rounds, since one cluster's conclusions can mark another's subjects. A cluster
// that uses up its share of the time waits for the next call.
func (e *Engine) judgePending() {
	share := e.options.TimeSlice / time.Duration(max(1, len(e.pending)))
	var room, judgedRoom [8]*Cluster
	judged := judgedRoom[:0]
	for {
		round := room[:0]
		for c := range e.pending {
			if !c.work.waits {
				round = append(round, c)
			}
		}
		if len(round) == 0 {
			break
		}
		slices.SortFunc(round, func(a, b *Cluster) int { return cmp.Compare(a.name, b.name) })
		for _, c := range round {
			c.work.waits, judged = !c.evaluate(share), append(judged, c)
		}
	}
	for _, c := range judged {
		if c.work.waits, c.work.spent = false, 0; !e.pending.Has(c) {
			c.work.passes = 0
		}
	}
}

// evaluate makes or continues one pass, and reports whether it got to its end.
func (c *Cluster) evaluate(share time.Duration) (finished bool) {
	e, w := c.engine, &c.work
	switch {
	case e.clusters[c.name] != c:
		// It was dropped, and a late answer or a peer has marked it.
		delete(e.pending, c)
		return true
	case !c.judgeable():
		w.next, w.taken, w.began = 0, nil, time.Time{}
		w.everything = true
		c.setBacklog("")
	case e.now.Before(w.notBefore):
		c.tellState()
		return false
	case !c.pass(share):
		c.noteBehind()
		return false
	case w.everything || slices.ContainsFunc(e.families, c.hasMarks):
		if w.passes++; w.passes < mostPasses {
			return true
		}
		w.passes, w.notBefore = 0, e.now.Add(loopPause)
		c.noteLoop()
		return false
	default:
		c.setBacklog("")
	}
	delete(e.pending, c)
	c.tellState()
	return true
}

func (c *Cluster) hasMarks(f family) bool { return len(c.work.marked[f.subjects.slot]) > 0 }

func (c *Cluster) pass(share time.Duration) (finished bool) {
	e, w := c.engine, &c.work
	if w.began.IsZero() {
		w.began, w.sweeping = e.now, w.everything
		c.markEverything()
	}
	var clock time.Time
	for judged := 0; len(w.taken) > 0 || c.takeFamily(); judged++ {
		if judged%subjectsPerLook == subjectsPerLook-1 && !c.Saved() {
			now := time.Now()
			w.spent += now.Sub(cmp.Or(clock, now))
			if clock = now; w.spent >= share {
				return false
			}
		}
		key := w.taken[0]
		w.taken = w.taken[1:]
		for _, rule := range e.families[w.next-1].rules {
			e.judgement.run(c, rule, key)
		}
	}
	w.next, w.taken, w.began = 0, nil, time.Time{}
	return true
}

// takeFamily moves on to the next family that has marks, if there is one.
func (c *Cluster) takeFamily() bool {
	w := &c.work
	for w.next < len(c.engine.families) {
		marked := &w.marked[c.engine.families[w.next].subjects.slot]
		if w.next++; len(*marked) > 0 {
			w.taken = make([]kinds.Key, 0, len(*marked))
			for key := range *marked {
				w.taken = append(w.taken, key)
			}
			if spare := &c.engine.spareMarks; len(*marked) <= mostKeptMarks && len(*spare) < mostSpareSets {
				clear(*marked)
				*spare = append(*spare, *marked)
			}
			*marked = nil
			return true
		}
	}
	return false
}

func (c *Cluster) markEverything() {
	if !c.work.everything {
		return
	}
	c.work.everything = false
	for _, f := range c.engine.families {
		for key := range f.subjects.all(c) {
			c.mark(f.subjects, key)
		}
		for _, rule := range f.rules {
			for key := range c.records[rule] {
				c.mark(f.subjects, key)
			}
		}
	}
}
