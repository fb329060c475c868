package engine

import (
	"cmp"
	"hash/maphash"
	"iter"
	"slices"

	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
)

// objectName stands for an object without its UID, which not every rule knows. It is a hash, since each finding is filed under one.
type objectName uint64

func nameOf(ref event.Ref) objectName {
	return objectName(maphash.Comparable(keySeed, [...]string{ref.Kind, ref.Namespace, ref.Name}))
}

var objectsJudged Topic[objectName]

func (c *Cluster) fileFinding(open *entry, object event.Ref, member bool) {
	c.findingsOn.Put(nameOf(object), open, member)
	objectsJudged.Touch(c, nameOf(object))
}

// AlarmOn returns a finding above info that another rule has open on an object, or nil.
func (j *Judgement) AlarmOn(object event.Ref) (found *event.Finding) {
	objectsJudged.Read(j.Cluster, nameOf(object))
	for open := range j.findingsOn.Get(nameOf(object)) {
		if f := open.finding; open.rule != j.rule && open.clearedAt.IsZero() && f.Severity != event.Info && (found == nil || f.ID < found.ID) {
			found = f
		}
	}
	return found
}

// ToldBy says that this rule's findings on another subject stand for this one's too, as for a Service and its
// headless twin. Whoever asks for this subject's findings gets those.
func (j *Judgement) ToldBy(key kinds.Key) { j.after.toldBy = key }

// FindingsIn yields the open findings of a subject in any cluster. They must not be modified.
func (j *Judgement) FindingsIn(c *Cluster, subjects *Subjects, key kinds.Key) iter.Seq[*event.Finding] {
	return func(yield func(*event.Finding) bool) { c.eachFinding(subjects, key, yield) }
}

func (c *Cluster) eachFinding(subjects *Subjects, key kinds.Key, yield func(*event.Finding) bool) {
	subjects.judged.Read(c, key)
	for _, place := range c.engine.rulesOf[subjects.slot] {
		r := cmp.Or(c.records[place][key], &noRecord)
		if r.toldBy != Whole {
			subjects.judged.Read(c, r.toldBy)
			r = cmp.Or(c.records[place][r.toldBy], &noRecord)
		}
		for _, open := range r.findings {
			if open.clearedAt.IsZero() && !yield(open.finding) {
				return
			}
		}
	}
}

// FindingOf returns a subject's worst finding, of any reason or of one of those given.
func (j *Judgement) FindingOf(subjects *Subjects, key kinds.Key, reasons ...event.Reason) *event.Finding {
	var worst *event.Finding
	for f := range j.FindingsIn(j.Cluster, subjects, key) {
		if (len(reasons) == 0 || slices.Contains(reasons, f.Reason)) && (worst == nil || f.Severity.Rank() > worst.Severity.Rank()) {
			worst = f
		}
	}
	return worst
}

// FindingsOn returns an object's open findings, worst first. They must not be modified.
func (c *Cluster) FindingsOn(object event.Ref) (found []*event.Finding) {
	objectsJudged.Read(c, nameOf(object))
	for open := range c.findingsOn.Get(nameOf(object)) {
		found = append(found, open.finding)
	}
	slices.SortFunc(found, func(a, b *event.Finding) int {
		return cmp.Or(cmp.Compare(b.Severity.Rank(), a.Severity.Rank()), cmp.Compare(a.ID, b.ID))
	})
	return found
}
