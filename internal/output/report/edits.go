package report

import (
	"cmp"
	"slices"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/model/board"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
)

// edit is a change to an object behind an incident.
type edit struct {
	event.Change
	context string
	// before is set if it came before the problem that it was listed on.
	before bool
}

func (e edit) describe() string {
	return e.Object.Title() + " " + e.Tell("")
}

// serviceState is how a Service stood in one cluster from a time on.
type serviceState struct {
	at, rollout time.Time
	healthy     bool
	image       string
}

func (b *builder) takeService(at time.Time, s *event.Service) {
	name := board.ServiceName{Namespace: s.Namespace, Name: s.Name}
	if b.services[name] == nil {
		b.services[name] = map[string][]serviceState{}
	}
	state := serviceState{rollout: s.LastRollout, healthy: s.Healthy()}
	if len(s.Images) > 0 {
		state.image = s.Images[0]
	}
	states := b.services[name][s.Context]
	if len(states) > 0 {
		if state.at = states[len(states)-1].at; state == states[len(states)-1] {
			return
		}
	}
	state.at = at
	b.services[name][s.Context] = append(states, state)
}

// healthyElsewhere lists the clusters that were observed, and had the incident's Service whole, all through it.
func (b *builder) healthyElsewhere(i *Incident) (contexts []string) {
	ref, from, until := i.Root.Finding.Object, event.Later(b.From, i.Root.Noticed), cmp.Or(i.Ended, b.Until)
	if ref.Kind != "Service" || slices.ContainsFunc(i.Alike, func(p *Problem) bool { return p.Finding.Object.Path() != ref.Path() }) {
		return nil
	}
	for context, states := range b.services[board.ServiceOf(ref)] {
		healthy := states[0].at.Before(until) && !slices.ContainsFunc(i.problems, func(p *Problem) bool { return p.Finding.Context == context })
		first, _ := slices.BinarySearchFunc(states, from, func(s serviceState, at time.Time) int { return cmp.Or(s.at.Compare(at), -1) })
		for n := max(0, first-1); n < len(states) && states[n].at.Before(until); n++ {
			healthy = healthy && states[n].healthy
		}
		if healthy && shared([]period{{from, until}}, b.blind[context]) == 0 {
			contexts = append(contexts, context)
		}
	}
	slices.Sort(contexts)
	return contexts
}

// cure is how soon after an edit a problem must end, for the edit to count as something that was done about it.
const cure = 5 * time.Minute

// editsOf lists, in order, what changed before an incident's cause, and what was changed to mend it. An edit to
// something that it merely took down is no part of how it began.
func (b *builder) editsOf(i *Incident) (edits []edit) {
	type identity struct {
		context, namespace, after string
		field                     event.Field
		before                    bool
	}
	seen := map[identity]int{}
	add := func(p *Problem, c event.Change) {
		began := p.troubleStart()
		if p.AlreadyWrong {
			began = p.Noticed
		}
		e := edit{c, p.Finding.Context, !c.Time.After(event.Later(began, i.Began).Add(time.Second))}
		// What follows another reason on the same object is still the cause.
		top := p
		for top.cause != nil && top.cause.Finding.Object == p.Finding.Object {
			top = top.cause
		}
		if e.before && top != p {
			e.before = !c.Time.After(event.Later(top.troubleStart(), i.Began).Add(time.Second)) || top.AlreadyWrong && !c.Time.After(top.Noticed)
		}
		cured := !e.before && p.Ended.After(c.Time) && p.Ended.Sub(c.Time) < cure && (i.Root.Ended.IsZero() || p.Ended.Before(i.Root.Ended))
		key := identity{e.context, c.Object.Namespace, c.After, c.Field, e.before}
		switch at, known := seen[key]; {
		case top.cause != nil && !cured:
		case known:
			edits[at].ChangeCause = cmp.Or(edits[at].ChangeCause, c.ChangeCause)
		default:
			seen[key], edits = len(edits), append(edits, e)
		}
	}
	for _, p := range i.problems {
		for _, c := range p.changes {
			add(p, c)
		}
	}
	// A rollback ends the finding, which therefore seldom lists it.
	for _, p := range i.problems {
		ref := p.Finding.Object
		states := b.services[board.ServiceOf(ref)][p.Finding.Context]
		first, _ := slices.BinarySearchFunc(states, p.start(), func(s serviceState, at time.Time) int { return s.at.Compare(at) })
		for n := max(1, first); n < len(states) && ref.Kind == "Service" && !states[n-1].at.After(cmp.Or(p.Ended, b.Until).Add(cure)); n++ {
			was, is := states[n-1], states[n]
			if was.image != is.image && was.image != "" && is.image != "" && is.rollout.After(p.troubleStart().Add(time.Second)) && !is.rollout.After(cmp.Or(p.Ended, b.Until)) {
				add(p, event.Change{Time: is.rollout, Object: ref, Field: event.FieldImage, Before: was.image, After: is.image})
			}
		}
	}
	slices.SortStableFunc(edits, func(x, y edit) int { return x.Time.Compare(y.Time) })
	return edits
}
