package board

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/reasons"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
)

// Compare orders findings worst first, then oldest first, with unknown ages last.
func Compare(a, b *event.Finding) int {
	if a.Severity != b.Severity {
		if order := cmp.Compare(b.Severity.Rank(), a.Severity.Rank()); order != 0 {
			return order
		}
	}
	if a.SinceUnknown != b.SinceUnknown {
		return one(a.SinceUnknown) - one(b.SinceUnknown)
	}
	if order := a.Since.Compare(b.Since); order != 0 {
		return order
	}
	return cmp.Compare(a.ID, b.ID)
}

// Newer orders findings newest first, with unknown ages after what is known to be new and before what is known to be old.
func Newer(a, b *event.Finding) int {
	since := func(f *event.Finding) time.Time {
		if f.SinceUnknown {
			return f.Since.Add(-event.DefaultChronic)
		}
		return f.Since
	}
	if order := since(b).Compare(since(a)); order != 0 {
		return order
	}
	return cmp.Compare(a.ID, b.ID)
}

func (b *Board) open(f *event.Finding) {
	b.note(f.ID, nil)
	b.remove(f.ID)
	b.findings[f.ID] = f
	b.countTrouble(f, 1)
	if pane := b.panes[f.Pane]; pane != nil {
		pane.add(f)
	}
	if f.CausedBy != "" {
		if b.effects[f.CausedBy] == nil {
			b.effects[f.CausedBy] = map[string]struct{}{}
		}
		b.effects[f.CausedBy][f.ID] = struct{}{}
	}
}

func (b *Board) resolve(f *event.Finding) {
	b.note(f.ID, f)
	b.remove(f.ID)
	if reasons.IsLoss(f.Reason) && f.Severity != event.Info && f.ReplacedBy == "" {
		b.resolved = newest(append(b.resolved, f), maxResolved)
	}
}

func (b *Board) remove(id string) {
	b.revision.Findings++
	old := b.findings[id]
	if old == nil {
		if len(b.resolved) > 0 {
			b.resolved = slices.DeleteFunc(b.resolved, func(f *event.Finding) bool { return f.ID == id })
		}
		return
	}
	delete(b.findings, id)
	b.countTrouble(old, -1)
	if pane := b.panes[old.Pane]; pane != nil {
		pane.drop(old)
	}
	if siblings := b.effects[old.CausedBy]; siblings != nil {
		if delete(siblings, id); len(siblings) == 0 {
			delete(b.effects, old.CausedBy)
		}
	}
}

// Finding returns an open finding, or nil.
func (b *Board) Finding(id string) *event.Finding { return b.findings[id] }

// Open is the number of open findings.
func (b *Board) Open() int { return len(b.findings) }

// Pane returns a pane's open findings in Compare order.
func (b *Board) Pane(pane event.Pane) []*event.Finding {
	if r := b.panes[pane]; r != nil {
		return r.settle()
	}
	return nil
}

// Findings returns all open findings in Compare order, in a slice that the caller owns.
func (b *Board) Findings() []*event.Finding { return inOrder(b.findings) }

func inOrder(byID map[string]*event.Finding) []*event.Finding {
	all := slices.AppendSeq(make([]*event.Finding, 0, len(byID)), maps.Values(byID))
	slices.SortFunc(all, Compare)
	return all
}

// All yields the open findings pane by pane. Unlike Findings, it need not sort them again.
func (b *Board) All() iter.Seq[*event.Finding] {
	return func(yield func(*event.Finding) bool) {
		for _, pane := range event.Panes {
			for _, f := range b.Pane(pane) {
				if !yield(f) {
					return
				}
			}
		}
	}
}

// RecentlyResolved returns the losses that cleared within Linger of now, latest first. A node or a Service that has
// another finding instead has not recovered.
func (b *Board) RecentlyResolved(now time.Time) []*event.Finding {
	var recent []*event.Finding
	for _, f := range slices.Backward(b.resolved) {
		if now.Sub(f.Ended) <= Linger && b.troubled[placeOf(f)] == (trouble{}) {
			recent = append(recent, f)
		}
	}
	return recent
}

// Age is how long a finding has lasted. It stands still while the finding's cluster is not seen.
func (b *Board) Age(f *event.Finding, now time.Time) time.Duration {
	if !f.Ended.IsZero() {
		now = f.Ended
	} else if c := b.clusters[f.Context]; c != nil && !c.State.Seen() && !c.LastSeen.IsZero() {
		now = c.LastSeen
	}
	return max(0, now.Sub(f.Since))
}

// ranking keeps findings in order by merging in what changed since it was last read, so that a
// busy board is not sorted anew for every frame.
type ranking struct {
	sorted  []*event.Finding
	added   map[string]*event.Finding
	dropped []*event.Finding
}

func (r *ranking) add(f *event.Finding) {
	if r.added == nil {
		r.added = map[string]*event.Finding{}
	}
	r.added[f.ID] = f
}

func (r *ranking) drop(f *event.Finding) {
	if r.added[f.ID] == f {
		delete(r.added, f.ID)
	} else {
		r.dropped = append(r.dropped, f)
	}
}

func (r *ranking) settle() []*event.Finding {
	if len(r.added) == 0 && len(r.dropped) == 0 {
		return r.sorted
	}
	slices.SortFunc(r.dropped, Compare)
	kept := r.sorted[:0]
	for _, f := range r.sorted {
		if len(r.dropped) > 0 && r.dropped[0] == f {
			r.dropped = r.dropped[1:]
		} else {
			kept = append(kept, f)
		}
	}
	added := inOrder(r.added)
	merged := make([]*event.Finding, 0, len(kept)+len(added))
	for _, f := range added {
		at, _ := slices.BinarySearchFunc(kept, f, Compare)
		merged = append(append(merged, kept[:at]...), f)
		kept = kept[at:]
	}
	*r = ranking{sorted: append(merged, kept...)}
	return r.sorted
}

// Cause returns the open finding that causes f, or nil.
func (b *Board) Cause(f *event.Finding) *event.Finding {
	if f.CausedBy == "" {
		return nil
	}
	return b.findings[f.CausedBy]
}

// Root follows causes from f as far as they lead. A file can hold a cycle; a finding in or under
// one is its own root.
func (b *Board) Root(f *event.Finding) *event.Finding {
	const deepestChain = 16
	root := f
	for range deepestChain {
		cause := b.Cause(root)
		if cause == nil {
			return root
		}
		root = cause
	}
	return f
}

// Effects returns the findings that id directly causes, in Compare order.
func (b *Board) Effects(id string) []*event.Finding {
	var effects []*event.Finding
	for effect := range b.effects[id] {
		effects = append(effects, b.findings[effect])
	}
	slices.SortFunc(effects, Compare)
	return effects
}

// CausesFirst is Findings, with each cause moved up to before its first effect.
func (b *Board) CausesFirst() []*event.Finding {
	ordered, listed := make([]*event.Finding, 0, len(b.findings)), map[*event.Finding]bool{}
	var list func(f *event.Finding)
	list = func(f *event.Finding) {
		if f != nil && !listed[f] {
			listed[f] = true
			list(b.Cause(f))
			ordered = append(ordered, f)
		}
	}
	for _, f := range b.Findings() {
		list(f)
	}
	return ordered
}
