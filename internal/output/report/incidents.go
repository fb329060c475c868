package report

import (
	"cmp"
	"slices"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/model/board"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
)

// justBefore is how long before a recording something may have begun, and be what it was started for.
const justBefore = time.Hour

// marked reads the tier that a finding was given when it was taken in.
var marked = board.Triage{
	Muted:   func(f *event.Finding, _ time.Time) bool { return f.Muted },
	Chronic: func(f *event.Finding, _ time.Time) bool { return f.Chronic },
}

// finishProblems puts each problem in the incident that the board made of it.
func (b *builder) finishProblems() {
	incidents := b.gather()
	b.problems = slices.DeleteFunc(b.problems, func(p *Problem) bool {
		return p.fleeting || b.selection.incident != nil && !slices.Contains(incidents, p.incident)
	})
	b.linkCauses()
	var counts board.Counts
	for _, p := range b.problems {
		counts.Add(marked.Tier(p.Finding), p.Finding.Severity)
		if p.Ended.IsZero() && !p.repeat {
			b.StillOpen = append(b.StillOpen, Problem{Finding: p.latest, Span: p.Span, Noticed: p.Noticed, Times: p.Times})
		}
		slices.SortFunc(p.Effects, func(x, y *Problem) int { return board.Compare(x.Finding, y.Finding) })
	}
	b.Summary = Summary{Critical: counts.Of(board.Recent, event.Critical), Warning: counts.Of(board.Recent, event.Warning), Info: counts.Of(board.Recent, event.Info),
		Chronic: counts.In(board.Chronic), Muted: counts.In(board.Muted)}
	for _, incident := range incidents {
		b.addIncident(incident)
	}
	slices.SortFunc(b.StillOpen, func(x, y Problem) int { return board.Compare(x.Finding, y.Finding) })
	for _, incidents := range [][]*Incident{b.Incidents, b.AlreadyWrong} {
		slices.SortStableFunc(incidents, func(x, y *Incident) int {
			return cmp.Or(b.compareWeight(x, y), cmp.Compare(y.timeDown(), x.timeDown()), cmp.Compare(len(y.problems), len(x.problems)),
				x.Began.Compare(y.Began), y.Root.Finding.Since.Compare(x.Root.Finding.Since))
		})
	}
}

// compareWeight puts what is new before what is stale or folded, and then the more severe first.
func (r *Report) compareWeight(x, y *Incident) int {
	staleness := func(i *Incident) int {
		if i.folded() {
			return 2
		} else if i.AlreadyWrong && i.Root.Finding.OlderThan(justBefore, r.From) {
			return 1
		}
		return 0
	}
	return cmp.Or(cmp.Compare(staleness(x), staleness(y)), cmp.Compare(y.Severity.Rank(), x.Severity.Rank()))
}

// gather gives each of the board's incidents its problems. A problem that was in two belongs to the first.
func (b *builder) gather() (incidents []*Incident) {
	triage := marked
	triage.Now = b.Until
	for _, told := range triage.History(b.board) {
		i, worst := &Incident{ID: told.ID, told: told}, map[string]*event.Finding{}
		for _, f := range told.Findings() {
			worst[f.ID] = f
		}
		var taken *Problem
		for _, stay := range told.Stays() {
			for _, p := range b.during(stay) {
				if p.incident == nil {
					p.incident, p.Finding, i.problems = i, worst[stay.Finding], append(i.problems, p)
				} else if p.incident != i && stay.Finding == told.Root.ID {
					taken = p
				}
			}
		}
		switch {
		case len(i.problems) > 0:
		case taken == nil:
			continue
		case taken.incident.ID == i.ID:
			// It goes on after a spell under another cause.
			first := &taken.incident.told
			first.Ended, first.EndUnseen, first.Continued = told.Ended, told.EndUnseen, told.Continued
			continue
		default:
			i.problems = []*Problem{b.repeat(taken, i)}
		}
		i.dropFleeting()
		incidents = append(incidents, i)
	}
	return b.selection.narrow(incidents, b.Redacted)
}

// during returns the occurrences of a finding within its stay in an incident.
func (b *builder) during(stay board.Stay) []*Problem {
	all := b.byID[stay.Finding]
	until := len(all)
	if !stay.Until.IsZero() {
		until = noticedBy(all, stay.Until)
	}
	return all[max(0, min(until, noticedBy(all, stay.From))-1):until]
}

// noticedBy counts the occurrences that had been noticed at a time.
func noticedBy(occurrences []*Problem, at time.Time) int {
	n, _ := slices.BinarySearchFunc(occurrences, at, func(p *Problem, at time.Time) int { return cmp.Or(p.Noticed.Compare(at), -1) })
	return n
}

// repeat is the part of a problem that went on, for a cause of its own, after its first incident.
func (b *builder) repeat(p *Problem, i *Incident) *Problem {
	began := i.told.Stays()[0].From
	rest := &Problem{Finding: i.told.Root, Span: Span{Began: began, Ended: p.Ended, EndUnobserved: p.EndUnobserved}, Noticed: began, latest: p.latest,
		periods: []period{{began, p.Ended}}, openings: []reading{readingOf(began, i.told.Root)}, changes: i.told.Root.Changes, incident: i, repeat: true}
	b.problems = append(b.problems, rest)
	return rest
}

// dropFleeting leaves out the findings that were only a step between two others, or towards recovery.
func (i *Incident) dropFleeting() {
	causes := map[string]bool{i.told.Root.ID: true}
	for _, p := range i.problems {
		causes[p.causeID] = true
	}
	fleeting := func(p *Problem) bool {
		return !p.Ended.IsZero() && p.Times == 0 && p.Ended.Sub(p.Noticed) < board.Moment && !causes[p.Finding.ID]
	}
	if !slices.ContainsFunc(i.problems, func(p *Problem) bool { return !fleeting(p) }) {
		return
	}
	for _, p := range i.problems {
		if p.fleeting = fleeting(p); p.earlier != nil && p.earlier.fleeting {
			p.earlier = p.earlier.earlier
		}
		if p.fleeting && p.earlier != nil {
			p.earlier.Became = p.Became
		}
	}
	i.problems = slices.DeleteFunc(i.problems, func(p *Problem) bool { return p.fleeting })
}

func (b *builder) addIncident(i *Incident) {
	told := &i.told
	root := i.problems[max(0, slices.IndexFunc(i.problems, func(p *Problem) bool { return p.Finding.ID == told.Root.ID }))]
	for root.cause != nil {
		root = root.cause
	}
	i.Root, i.Alike = root, without(i.problems, func(p *Problem) bool { return p.cause != nil || p == root })
	slices.SortStableFunc(i.Alike, func(x, y *Problem) int { return x.start().Compare(y.start()) })
	i.problems, i.Span = nil, root.Span
	// A rollout that reaches another cluster while recording is news.
	news := false
	for _, member := range i.roots() {
		i.Members, i.problems = append(i.Members, member.Finding.ID), append(i.problems, member.family()...)
		if news = news || !member.AlreadyWrong; member.start().Before(event.Later(i.Began, b.From)) || member.AlreadyWrong {
			i.Span = member.Span
		}
	}
	// So is a chronic problem that gets worse, or takes something else down.
	if i.AlreadyWrong && told.Began.After(root.start()) && root.since.Before(root.start().Add(-event.DefaultChronic)) {
		news, i.Span = true, Span{Began: told.Began}
	}
	// Recording often starts because of the outage, whose beginning the cluster's timestamps then prove.
	if i.AlreadyWrong && !told.BeganUnknown && told.Began.Before(root.start()) && root.start().Sub(told.Began) <= justBefore {
		i.Began, i.Estimated = told.Began, true
	}
	// What was open when its context was removed stays open.
	if i.Ended, i.EndUnobserved, i.Continued = told.Ended, told.EndUnseen && !told.Continued, told.Continued; i.EndUnobserved && root.Ended.IsZero() {
		i.Ended, i.EndUnobserved = time.Time{}, false
	}
	i.Severity, i.Chronic, i.Muted = told.Severity, told.Tier == board.Chronic, told.Tier == board.Muted
	i.HealthyIn, i.edits, i.Impact = b.healthyElsewhere(i), b.editsOf(i), b.impactOf(i)
	told.HealthyIn = i.HealthyIn
	if i.Headline = told.Headline(b.name); news {
		b.Incidents = append(b.Incidents, i)
	} else {
		b.AlreadyWrong = append(b.AlreadyWrong, i)
	}
	b.tellIncident(i)
}

func (i *Incident) roots() []*Problem { return append([]*Problem{i.Root}, i.Alike...) }
