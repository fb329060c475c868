package plan

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
)

// RequestsFor returns a request for each open finding that offers an action, such as an incident's members.
func RequestsFor(action string, findings ...*event.Finding) (requests []Request) {
	for _, f := range findings {
		if !f.Offers(action) || !f.Ended.IsZero() || action == event.Rollback && f.Rollback == nil {
			continue
		}
		request := Request{Action: action, Context: f.Context, Target: f.Object}
		if action == event.Rollback {
			request.Target, request.Revision = f.Rollback.Object, f.Rollback.Number
		}
		requests = append(requests, request)
	}
	return requests
}

// UndoRequests returns those that take back what is left of a group, the latest first, as Planner.Undoable lists it.
func UndoRequests(entries []Entry, group string) (requests []Request) {
	for _, e := range entries {
		if e.Group == group && group != "" {
			requests = append(requests, Request{Action: event.Undo, Context: e.Context, Entry: e.ID})
		}
	}
	return requests
}

// ApplyTo gives other requests this one's choices, and returns them.
func (r Request) ApplyTo(others []Request) []Request {
	for i := range others {
		others[i].Zone, others[i].Nudge, others[i].Force = r.Zone, r.Nudge, r.Force
	}
	return others
}

// Group is one action on several objects, in any contexts, with one preview and one confirmation.
type Group struct {
	// ID is in each member's journal entry, and undoes them all.
	ID      string
	preview Preview
	members []Plan
}

// NewGroup plans each request, which must all be for one action. A member that is refused, or cannot be read, is left out and shown.
func NewGroup(ctx context.Context, planner Planner, requests []Request) (*Group, error) {
	if len(requests) == 0 {
		return nil, errors.New("no finding offers that action")
	}
	g := &Group{ID: NewID(time.Now())}
	type object struct {
		context, entry string
		event.Ref
	}
	planned := map[object]bool{}
	for _, request := range requests {
		request.Group = g.ID
		member, err := planner.Plan(ctx, request)
		if ctx.Err() != nil {
			return nil, ctx.Err()
		} else if err != nil {
			title := words.Join(" ", request.Action, request.Target.Path(), request.Entry)
			g.preview.Members = append(g.preview.Members, Preview{Request: request, Object: request.Target, Title: title, Refusal: err.Error()})
			continue
		}
		// Several findings can lead to one workload.
		preview := member.Preview()
		if at := (object{request.Context, request.Entry, preview.Object}); !planned[at] {
			if planned[at], g.preview.Members = true, append(g.preview.Members, preview); preview.Refusal == "" {
				g.members = append(g.members, member)
			}
		}
	}
	g.describe(requests[0])
	return g, nil
}

func (g *Group) describe(first Request) {
	p := &g.preview
	var contexts, typed []string
	for _, member := range g.members {
		own := member.Preview()
		if contexts = append(contexts, own.Request.Context); own.TypeContext {
			typed = append(typed, own.Request.Context)
		}
	}
	contexts, typed = slices.Compact(slices.Sorted(slices.Values(contexts))), slices.Compact(slices.Sorted(slices.Values(typed)))
	p.Request = Request{Action: first.Action, Force: first.Force, Nudge: first.Nudge, Group: g.ID}
	p.Title = fmt.Sprintf("%s: %s in %s, one at a time", first.Action, words.Count(len(g.members), "object"), words.Count(len(contexts), "context"))
	if p.TypeContext, p.ToType = len(typed) > 0, strings.Join(typed, ","); len(typed) > 3 {
		p.ToType = words.Count(len(typed), "context")
	}
	if left := len(p.Members) - len(g.members); len(g.members) == 0 {
		p.Title, p.Refusal = first.Action, "Every member is refused."
		p.Forceable = slices.ContainsFunc(p.Members, func(member Preview) bool { return member.Forceable })
	} else if left > 0 {
		p.Warnings = append(p.Warnings, fmt.Sprintf("%d of the %d %s refused, and left out.", left, len(p.Members), words.Agree(left, "is", "are")))
	}
}

// Preview has each member's in Members.
func (g *Group) Preview() Preview { return g.preview }

// handOver is the least that an export gets to be accepted, before the same Service's next one is deleted.
const handOver = 30 * time.Second

// Apply makes each member's change and waits at most wait for its recovery, and only then begins the next. It stops at
// the first that fails or does not recover. report is told of each action when it is made, and when its outcome is known.
func (g *Group) Apply(ctx context.Context, wait time.Duration, progress func(string), report func(event.Action)) error {
	last := map[string]int{}
	for i, member := range g.members {
		last[withdraws(member.Preview())] = i
	}
	absent := map[string]bool{}
	var spared []string
	for i, member := range g.members {
		preview := member.Preview()
		service, name := withdraws(preview), preview.Object.Path()+" in "+preview.Request.Context
		if absent[service] {
			spared = append(spared, name)
			continue
		}
		progress(fmt.Sprintf("%d of %d: %s in %s", i+1, len(g.members), preview.Title, preview.Request.Context))
		patience := wait
		if service != "" && last[service] > i {
			patience = max(wait, handOver)
		}
		outcome, err := applyMember(ctx, member, patience, progress, report)
		if err == nil && outcome == event.Unrecovered && wait > 0 && i < len(g.members)-1 {
			err = errors.New("it has not recovered within " + words.Span(patience))
		}
		if err != nil {
			return fmt.Errorf("stopped at %s, with %d of %d not begun: %w", name, len(g.members)-i-1+len(spared), len(g.members), err)
		}
		absent[service] = service != "" && outcome != event.Recovered
	}
	if len(spared) > 0 {
		return fmt.Errorf("left alone, because the same Service's export in another cluster is not seen to be back: %s", words.List(spared))
	}
	return nil
}

func applyMember(ctx context.Context, member Plan, wait time.Duration, progress func(string), report func(event.Action)) (event.Outcome, error) {
	if ctx.Err() != nil {
		return event.Failed, errors.New("interrupted before it was changed")
	}
	applied, err := member.Apply(ctx, progress)
	if applied.ID != "" {
		report(applied)
	}
	if err != nil {
		return event.Failed, err
	}
	verified := member.Verify(ctx, applied, wait)
	if verified != applied {
		report(verified)
	}
	return verified.Outcome, nil
}

// withdraws names the multi-cluster Service from which a plan takes one cluster for a while, if it does.
func withdraws(p Preview) string {
	if p.Request.Action != event.ReExport || p.Request.Nudge {
		return ""
	}
	return p.Object.Path()
}
