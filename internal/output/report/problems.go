package report

import (
	"cmp"
	"slices"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/reasons"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/board"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/storage/recording"
)

// flapPause is the longest calm within one problem. What comes back later is an incident of its own.
const flapPause = time.Minute

// confirming is how long after it connects a recorder may still be finding what was already there.
const confirming = 30 * time.Second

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

// predates reports whether a finding was there when recording began. A cluster's clock may be
// skewed, so an estimate that the first look found counts whatever its time.
func (a arrival) predates(f *event.Finding, noticed time.Time) bool {
	const firstLook, heartbeat = time.Second, 10 * time.Second
	if f.SinceUnknown {
		return noticed.Before(a.connected.Add(confirming))
	}
	if !noticed.After(a.connected.Add(firstLook)) {
		return f.Estimated || f.Since.Before(a.recorded)
	}
	// Clusters date things to the second, and a node's loss from its last heartbeat, when it was still well.
	early := time.Second
	if reasons.IsLoss(f.Reason) {
		early += heartbeat
	}
	return f.Since.Before(a.recorded.Add(-early))
}

func (b *builder) current(id string) *Problem {
	if known := b.byID[id]; len(known) > 0 {
		return known[len(known)-1]
	}
	return nil
}

// redate corrects an old Since on what was seen to begin or to get worse. Earlier releases took it from an object's
// creation, and kept it through a fall.
func (b *builder) redate(at time.Time, f *event.Finding) {
	arrived, p := b.arrivals[f.Context], b.current(f.ID)
	if !f.OlderThan(justBefore, arrived.recorded) {
		return
	}
	// What comes into sight with a resource is not new.
	revealed := at.Before(arrived.connected.Add(confirming)) || at.Before(b.From) || at.Before(b.widened[f.Context].Add(confirming))
	switch {
	case revealed:
	case p == nil, !p.Ended.IsZero() && !p.EndUnobserved:
		b.fell[f.ID] = at
	case p.Ended.IsZero() && f.Severity.Rank() > p.Finding.Severity.Rank():
		b.fell[f.ID] = at
	}
	if fell, seen := b.fell[f.ID]; seen {
		f.Since, f.Estimated = fell, true
	}
}

func (b *builder) takeFinding(at time.Time, f *event.Finding) {
	began := event.Earlier(cmp.Or(f.Since, at), at)
	p := b.current(f.ID)
	fresh := began
	if p != nil && !began.After(p.Ended) {
		fresh = at
	}
	switch {
	case p != nil && p.Ended.IsZero():
	case p != nil && p.EndUnobserved && (f.Estimated || !began.After(p.Ended)):
		// A recorder that restarts has forgotten the finding, and finds it again.
		p.Ended, p.EndUnobserved, p.periods[len(p.periods)-1].until = time.Time{}, false, time.Time{}
	case p != nil && f.Count > 1 && !p.AlreadyWrong && fresh.Sub(p.Ended) <= flapPause:
		p.Ended, p.EndUnobserved, p.Became, p.periods = time.Time{}, false, "", append(p.periods, period{from: fresh})
	default:
		p = &Problem{Finding: f, Noticed: at, since: f.Since, Span: Span{Began: fresh, Estimated: f.Estimated || f.SinceUnknown}, countedBefore: max(0, int(f.Count)-1)}
		if arrived := b.arrivals[f.Context]; len(b.byID[f.ID]) == 0 && arrived.predates(f, at) {
			p.Span, fresh = Span{AlreadyWrong: true}, arrived.recorded
		} else if fresh.Before(arrived.recorded) {
			p.Began, p.Estimated, fresh = arrived.recorded, true, arrived.recorded
		}
		p.periods = []period{{from: fresh}}
		b.byID[f.ID], b.problems = append(b.byID[f.ID], p), append(b.problems, p)
	}
	p.update(at, f)
}

func (p *Problem) update(at time.Time, f *event.Finding) {
	p.remember(at, f)
	if p.latest = f; f.Severity.Rank() >= p.Finding.Severity.Rank() {
		p.Finding = f
	}
	if times := max(int(f.Count)-p.countedBefore, len(p.periods)); times > 1 {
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

// remember keeps what the timeline needs of this version of the finding.
func (p *Problem) remember(at time.Time, f *event.Finding) {
	known := func(g reading) bool { return g.cause == f.Cause }
	if len(p.openings) < len(p.periods) {
		p.openings = append(p.openings, readingOf(at, f))
	} else {
		last := p.lastLasting(at, f)
		if f.Severity != last.severity || f.Severity != event.Info &&
			(f.Since.After(p.latest.Since) || !slices.ContainsFunc(p.openings, known) && !slices.ContainsFunc(p.steps, known)) {
			p.steps = append(p.steps, readingOf(at, f))
		}
	}
	for _, change := range f.Changes {
		// A change-cause is often annotated just after its change.
		same := slices.IndexFunc(p.changes, func(c event.Change) bool { c.ChangeCause = change.ChangeCause; return c == change })
		if same < 0 {
			p.changes = append(p.changes, change)
		} else if p.changes[same].ChangeCause == "" {
			p.changes[same] = change
		}
	}
}

// lastLasting is the latest reading, after taking back a step that f ends within a moment. f is nil when the problem ends.
func (p *Problem) lastLasting(at time.Time, f *event.Finding) reading {
	opening := p.openings[len(p.openings)-1]
	for n := len(p.steps) - 1; n >= 0 && !p.steps[n].at.Before(opening.at); n-- {
		step := p.steps[n]
		if at.Sub(step.at) >= board.Moment || f != nil && f.Severity == step.severity && f.Cause == step.cause || n == 0 && opening.severity == event.Info {
			return step
		}
		p.steps = p.steps[:n]
	}
	return opening
}

// stepsIn returns the steps within one of p's periods.
func (p *Problem) stepsIn(n int) []reading {
	from := func(at time.Time) []reading {
		i, _ := slices.BinarySearchFunc(p.steps, at, func(g reading, at time.Time) int { return g.at.Compare(at) })
		return p.steps[i:]
	}
	steps := from(p.openings[n].at)
	if n+1 < len(p.openings) {
		return steps[:max(0, len(steps)-len(from(p.openings[n+1].at)))]
	}
	return steps
}

func (b *builder) takeResolved(at time.Time, f *event.Finding) {
	if p := b.current(f.ID); p != nil && p.Ended.IsZero() {
		p.lastLasting(at, nil)
		last := &p.periods[len(p.periods)-1]
		last.until = event.Later(last.from, event.Earlier(cmp.Or(f.Ended, at), at))
		p.Ended, p.EndUnobserved = last.until, f.Ended.IsZero()
		if successor := b.current(f.ReplacedBy); f.ReplacedBy != "" && successor != nil && p.Finding.Severity != event.Info {
			p.Became, successor.earlier = successor.Finding.Reason, p
		}
		// Days of rollouts leave many of these, and a chain of causes shows no more of one than its brief.
		if passed := *p.Finding; passed.Severity == event.Info {
			passed.Summary, passed.Advice, passed.Check, passed.Evidence, passed.Inferred, passed.Related = "", "", "", []string{}, nil, nil
			p.Finding = &passed
		}
		p.latest = p.Finding
	}
}
