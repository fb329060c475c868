package engine

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
)

// The limits on flapping.
const (
	// A finding that opens again within flapWindow of resolving keeps its ID, and is counted.
	flapWindow = 10 * time.Minute
	// From its FlapCount-th time, it stays open until it has been clear for FlapHold.
	FlapCount = 3
	FlapHold  = 30 * time.Second
)

// entry is an open finding.
type entry struct {
	rule    *Rule
	finding *event.Finding
	// clearedAt is set while a flapping finding is held open.
	clearedAt time.Time
	// milderSince is set while a fall in severity waits for its steady spell.
	milderSince time.Time
	// worst is the worst that it has lately been, and worstAt when it last was.
	worst   level
	worstAt time.Time
}

// ledger turns what rules report into opened, changed and resolved events. Rules may run several
// times in one Evaluate, as causes settle; only the outcome is published.
type ledger struct {
	moves map[string]*move
	// past and its queue remember resolved findings for flapWindow.
	past      map[string]resolution
	pastQueue []resolution
}

type move struct {
	before, after *event.Finding
	replacedBy    string
}

type resolution struct {
	id    string
	at    time.Time
	times int32
}

func findingID(f *event.Finding) string {
	o := &f.Object
	sum := sha256.Sum256([]byte(strings.Join([]string{f.Context, string(f.Reason), o.Group, o.Kind, o.Namespace, o.Name}, "\x00")))
	return hex.EncodeToString(sum[:8])
}

// sameID reports whether two findings of one cluster have the same findingID.
func sameID(a, b *event.Finding) bool {
	x, y := &a.Object, &b.Object
	return a.Reason == b.Reason && x.Name == y.Name && x.Namespace == y.Namespace && x.Kind == y.Kind && x.Group == y.Group
}

// reconcile fills j.after.findings, and reports whether they differ from those before.
func (l *ledger) reconcile(j *Judgement) (changed bool) {
	remaining := slices.Clone(j.before.findings)
	var successor *event.Finding
	for i := range j.reported {
		f := &j.reported[i]
		f.Context, f.Pane, f.Cause = j.name, j.rule.Pane, cmp.Or(f.Cause, event.Unexplained)
		var open *entry
		if at := slices.IndexFunc(remaining, func(e *entry) bool { return sameID(e.finding, f) }); at >= 0 {
			open, f.ID = remaining[at], remaining[at].finding.ID
			remaining = slices.Delete(remaining, at, at+1)
		} else {
			open, successor, f.ID = &entry{rule: j.rule}, f, findingID(f)
		}
		l.complete(f, open, j)
		j.steady(f, open)
		if open.finding == nil {
			j.fileFinding(open, f.Object, true)
		}
		if l.set(open, f) || !open.clearedAt.IsZero() {
			changed = true
			objectsJudged.Touch(j.Cluster, nameOf(f.Object))
		}
		open.clearedAt = time.Time{}
		j.after.findings = append(j.after.findings, open)
	}
	for _, open := range remaining {
		replaced := successor != nil && successor.Severity != event.Info
		switch {
		case slices.Contains(j.holds, open.finding.Reason):
			j.after.findings = append(j.after.findings, open)
		case !replaced && open.finding.Count >= FlapCount && !j.Passed(cmp.Or(open.clearedAt, j.Now()).Add(FlapHold)):
			changed = l.holdFlapping(open, j.Now()) || changed
			j.after.findings = append(j.after.findings, open)
		default:
			id := open.finding.ID
			j.fileFinding(open, open.finding.Object, false)
			changed = l.set(open, nil)
			if replaced {
				l.moves[id].replacedBy = successor.ID
			}
		}
	}
	return changed
}

func (l *ledger) holdFlapping(open *entry, now time.Time) (changed bool) {
	if !open.clearedAt.IsZero() {
		return false
	}
	f := *open.finding
	f.Inferred = append(slices.Clip(f.Inferred), "It is clear just now, but keeps coming back, so it stays open until it has been clear for "+words.Span(FlapHold)+".")
	f.CausedBy, open.clearedAt = "", now
	return l.set(open, &f)
}

// complete gives f what comes from its history.
func (l *ledger) complete(f *event.Finding, open *entry, j *Judgement) {
	known := open.finding
	if m := l.moves[f.ID]; known == nil && m != nil {
		known = m.before
	}
	if known != nil {
		j.redate(f, known, open)
		if f.Count = known.Count; !open.clearedAt.IsZero() {
			f.Count++
		}
	} else {
		j.date(f)
	}
	// Starting up is not flapping, so what is only info does not count.
	if past, found := l.past[f.ID]; found && f.Count == 0 && f.Severity != event.Info && j.Now().Sub(past.at) < flapWindow {
		f.Count = past.times + 1
	}
	f.Deadline = event.Stamp(f.Deadline)
	f.Related = f.Related[:min(len(f.Related), event.MaxRelated)]
	if f.Evidence == nil {
		f.Evidence = []string{}
	}
	if f.Actions == nil {
		f.Actions = []string{}
	}
}

// set keeps a copy of f, or resolves the finding if f is nil.
func (l *ledger) set(open *entry, f *event.Finding) (changed bool) {
	if open.finding.Equal(f) {
		return false
	}
	var after *event.Finding
	if f != nil {
		after = new(*f)
	}
	id := cmp.Or(after, open.finding).ID
	if l.moves[id] == nil {
		if l.moves == nil {
			l.moves = map[string]*move{}
		}
		l.moves[id] = &move{before: open.finding}
	}
	open.finding, l.moves[id].after = after, after
	return true
}

// publish appends an event for each finding that differs from what was last published.
func (l *ledger) publish(events []event.Event, now time.Time) []event.Event {
	first := len(events)
	events = slices.Grow(events, len(l.moves))
	l.linkSuccessors()
	for _, m := range l.moves {
		e := event.Event{Time: event.Stamp(now), Type: event.Changed, Finding: m.after}
		switch {
		case m.before.Equal(m.after):
			continue
		case m.before == nil:
			e.Type = event.Opened
		case m.after == nil:
			e.Type, e.Finding = event.Resolved, new(*m.before)
			e.Finding.Ended, e.Finding.ReplacedBy = e.Time, m.replacedBy
			l.remember(e.Finding, now)
		}
		events = append(events, e)
	}
	slices.SortFunc(events[first:], func(a, b event.Event) int {
		return cmp.Or(cmp.Compare(l.tellingOrder(a), l.tellingOrder(b)), cmp.Compare(a.Finding.ID, b.Finding.ID))
	})
	l.moves = nil
	for len(l.pastQueue) > 0 && now.Sub(l.pastQueue[0].at) >= flapWindow {
		if oldest := l.pastQueue[0]; l.past[oldest.id] == oldest {
			delete(l.past, oldest.id)
		}
		l.pastQueue = l.pastQueue[1:]
	}
	return events
}

// tellingOrder puts root causes before their effects, and a successor before what it replaces.
func (l *ledger) tellingOrder(e event.Event) int {
	const deepest = 8
	if e.Type == event.Resolved {
		return deepest + 1
	}
	depth := 0
	for f := e.Finding; f != nil && f.CausedBy != "" && depth < deepest; depth++ {
		cause := l.moves[f.CausedBy]
		if f = nil; cause != nil {
			f = cause.after
		}
	}
	return depth
}

// linkSuccessors finds the problems that one rule has handed to another: in one pane and on one
// object, a finding resolves as an alarm opens.
func (l *ledger) linkSuccessors() {
	type place struct {
		context string
		pane    event.Pane
		object  event.Ref
	}
	var opened map[place]string
	for id, m := range l.moves {
		if f := m.after; m.before == nil && f != nil && f.Severity != event.Info {
			if opened == nil {
				opened = map[place]string{}
			}
			at := place{f.Context, f.Pane, f.Object}
			opened[at] = max(opened[at], id)
		}
	}
	for _, m := range l.moves {
		if f := m.before; f != nil && m.after == nil && m.replacedBy == "" {
			m.replacedBy = opened[place{f.Context, f.Pane, f.Object}]
		}
	}
}

func (l *ledger) remember(f *event.Finding, now time.Time) {
	if f.Severity == event.Info {
		return
	}
	if l.past == nil {
		l.past = map[string]resolution{}
	}
	l.past[f.ID] = resolution{id: f.ID, at: now, times: max(1, f.Count)}
	l.pastQueue = append(l.pastQueue, l.past[f.ID])
}
