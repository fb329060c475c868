package report

import (
	"cmp"
	"slices"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/board"
	"github.com/kubectl-fleet/kubectl-fleet/internal/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/recording"
)

// arrival is when a context was first recorded, and when it had connected.
type arrival struct{ recorded, connected time.Time }

func arrivals(timeline *recording.Timeline) map[string]arrival {
	start, _ := timeline.Bounds()
	found := map[string]arrival{}
	for _, context := range timeline.Contexts() {
		found[context] = arrival{start, start}
	}
	for _, gap := range timeline.Gaps() {
		switch a := found[gap.Context]; {
		case !gap.From.Equal(a.connected):
		case gap.Cause == event.CauseNotRecorded && a.recorded.Equal(a.connected):
			found[gap.Context] = arrival{gap.Until, gap.Until}
		case gap.State == event.Connecting:
			found[gap.Context] = arrival{a.recorded, gap.Until}
		}
	}
	return found
}

// predates reports whether a finding was there when recording began. A cluster's own timestamps
// may be skewed, so an estimate counts by when it was noticed too.
func (a arrival) predates(f *event.Finding, noticed time.Time) bool {
	const firstLook = time.Second
	return f.Since.Before(a.recorded) || f.Estimated && !noticed.After(a.connected.Add(firstLook))
}

func (b *builder) current(id string) *Problem {
	if known := b.byID[id]; len(known) > 0 {
		return known[len(known)-1]
	}
	return nil
}

func (b *builder) takeFinding(at time.Time, f *event.Finding) {
	began := earlier(cmp.Or(f.Since, at), at)
	p := b.current(f.ID)
	switch {
	case p != nil && p.Ended.IsZero():
		if f.Severity != p.latest.Severity {
			b.tell(Entry{at, "changed", f.Context, f.Severity, describe(f) + " (was " + string(p.latest.Severity) + ")"})
		}
	case p != nil && p.EndUnobserved && (f.Estimated || !began.After(p.Ended)):
		// A recorder that restarts has forgotten the finding, and finds it again.
		p.Ended, p.EndUnobserved, p.periods[len(p.periods)-1].until = time.Time{}, false, time.Time{}
	case p != nil && f.Count > 1:
		if !began.After(p.Ended) {
			began = at
		}
		p.Ended, p.EndUnobserved, p.periods = time.Time{}, false, append(p.periods, period{from: began})
	default:
		p = &Problem{Finding: f, Noticed: at, Span: Span{Began: began, Estimated: f.Estimated}}
		if arrived := b.arrivals[f.Context]; len(b.byID[f.ID]) == 0 && arrived.predates(f, at) {
			p.Span, began = Span{AlreadyWrong: true}, arrived.recorded
		}
		p.periods = []period{{from: began}}
		b.byID[f.ID], b.problems = append(b.byID[f.ID], p), append(b.problems, p)
	}
	p.update(at, f)
}

func (p *Problem) update(at time.Time, f *event.Finding) {
	worse := cmp.Or(cmp.Compare(f.Severity.Rank(), p.Finding.Severity.Rank()), cmp.Compare(f.Figures.Affected, p.Finding.Figures.Affected))
	if p.latest = f; worse >= 0 {
		p.Finding = f
	}
	if times := max(f.Count, len(p.periods)); times > 1 {
		p.Times = times
	}
	// A cause often clears before its effects do, which then name none.
	if f.CausedBy != "" && f.CausedBy != p.causeID {
		p.causeID, p.linkedAt = f.CausedBy, at
	}
	for _, action := range f.Actions {
		if !slices.Contains(p.offered, action) {
			p.offered = append(p.offered, action)
		}
	}
}

func (b *builder) takeResolved(at time.Time, f *event.Finding) {
	if p := b.current(f.ID); p != nil && p.Ended.IsZero() {
		last := &p.periods[len(p.periods)-1]
		last.until = later(last.from, earlier(cmp.Or(f.Ended, at), at))
		p.Ended, p.EndUnobserved = last.until, f.Ended.IsZero() && b.resumed[f.Context].Equal(at)
	}
}

func (b *builder) finishProblems() {
	for _, p := range b.problems {
		b.link(p)
	}
	for _, p := range b.problems {
		switch p.Finding.Severity {
		case event.Critical:
			b.Summary.Critical++
		case event.Warning:
			b.Summary.Warning++
		default:
			b.Summary.Info++
		}
		if p.Ended.IsZero() {
			b.StillOpen = append(b.StillOpen, Problem{Finding: p.latest, Span: p.Span, Noticed: p.Noticed, Times: p.Times})
		}
		if p.cause == nil {
			b.addIncident(p)
		}
	}
	slices.SortFunc(b.StillOpen, func(x, y Problem) int { return board.Compare(x.Finding, y.Finding) })
	for _, incidents := range [][]*Incident{b.Incidents, b.AlreadyWrong} {
		slices.SortStableFunc(incidents, func(x, y *Incident) int {
			return cmp.Or(cmp.Compare(y.Severity.Rank(), x.Severity.Rank()), cmp.Compare(len(y.Root.Effects), len(x.Root.Effects)), x.Began.Compare(y.Began))
		})
	}
	b.Summary.Incidents = len(b.Incidents)
}

// link hangs p under the occurrence of its cause that it named, unless that would make a cycle
// or a chain deeper than any real one.
func (b *builder) link(p *Problem) {
	const deepestChain = 16
	var cause *Problem
	for _, candidate := range b.byID[p.causeID] {
		if cause == nil || !candidate.Noticed.After(p.linkedAt) {
			cause = candidate
		}
	}
	if cause == nil || p.causeID == "" {
		return
	}
	depth := p.height()
	for above := cause; above != nil; above = above.cause {
		if depth++; above == p || depth > deepestChain {
			return
		}
	}
	p.cause, cause.Effects = cause, append(cause.Effects, p)
}

func (p *Problem) height() int {
	height := 0
	for _, effect := range p.Effects {
		height = max(height, effect.height()+1)
	}
	return height
}

// family returns p and all that it caused, causes first.
func (p *Problem) family() []*Problem {
	members := []*Problem{p}
	for i := 0; i < len(members); i++ {
		members = append(members, members[i].Effects...)
	}
	return members
}

// addIncident leaves out what never rose above info: rollouts and scale-downs are no part of a postmortem.
func (b *builder) addIncident(root *Problem) {
	incident := &Incident{Root: root, Span: root.Span}
	story := board.Incident{Root: root.Finding}
	family := root.family()
	for _, p := range family {
		slices.SortFunc(p.Effects, func(x, y *Problem) int { return board.Compare(x.Finding, y.Finding) })
		if p.Finding.Severity.Rank() > incident.Severity.Rank() {
			incident.Severity = p.Finding.Severity
		}
		if !incident.Ended.IsZero() && (p.Ended.IsZero() || p.Ended.After(incident.Ended)) {
			incident.Ended, incident.EndUnobserved = p.Ended, p.EndUnobserved
		}
		if p != root {
			story.Effects = append(story.Effects, p.Finding)
		}
	}
	if incident.Severity.Rank() < event.Warning.Rank() {
		return
	}
	lead := *root.Finding
	lead.Brief, story.Root = cmp.Or(lead.Brief, string(lead.Reason)), &lead
	incident.Headline = story.Headline(b.name)
	if root.AlreadyWrong {
		b.AlreadyWrong = append(b.AlreadyWrong, incident)
	} else {
		b.Incidents = append(b.Incidents, incident)
	}
	for _, p := range family {
		b.tellProblem(p)
	}
}

func (b *builder) tellProblem(p *Problem) {
	f := p.Finding
	for i, lasted := range p.periods {
		opening := Entry{lasted.from, "began", f.Context, f.Severity, describe(f)}
		if i == 0 && p.AlreadyWrong {
			opening.Type = "already-wrong"
		} else if i == 0 && p.Estimated {
			opening.Text += " (the time is an estimate)"
		}
		b.tell(opening)
		if lasted.until.IsZero() {
			continue
		}
		text := subject(f) + ", after " + duration(lasted.until.Sub(lasted.from))
		if i == len(p.periods)-1 && p.EndUnobserved {
			text = subject(f) + ", at some time while it was not observed"
		} else if i == 0 && p.AlreadyWrong {
			text += " or more"
		}
		b.tell(Entry{Time: lasted.until, Type: "resolved", Context: f.Context, Text: text})
	}
}
