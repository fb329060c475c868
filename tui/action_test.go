package tui

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/reasons"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/plan"
)

type fakePlanner struct {
	adjust      func(*plan.Preview)
	failure     error
	readOnly    bool
	interrupted []string
	// slow is how long planning and applying take.
	slow    time.Duration
	mu      sync.Mutex
	applied []plan.Request
}

func (f *fakePlanner) ReadOnly(context string) bool {
	return f.readOnly || !strings.HasPrefix(context, "us-")
}
func (f *fakePlanner) Interrupted() []string { return f.interrupted }

func (f *fakePlanner) Undoable() ([]plan.Entry, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if len(f.applied) == 2 && f.applied[0].Group != "" {
		var entries []plan.Entry
		for _, done := range f.applied {
			entries = append(entries, plan.Entry{ID: "entry-" + done.Context, Group: done.Group, Action: done.Action, Context: done.Context, Object: done.Target})
		}
		return entries, nil
	}
	if len(f.applied) != 1 {
		return nil, nil
	}
	done := f.applied[0]
	return []plan.Entry{{ID: "entry-1", Time: time.Now(), Action: done.Action, Context: done.Context, Object: done.Target}}, nil
}

func (f *fakePlanner) Plan(_ context.Context, request plan.Request) (plan.Plan, error) {
	time.Sleep(f.slow)
	p := plan.Preview{Request: request, Object: request.Target, Title: request.Action + " " + request.Target.Path() + request.Entry, Server: "https://api.example"}
	if request.Action == event.PinZone {
		p.Request.Zone = cmp.Or(request.Zone, "zone-b")
		p.Zones = []plan.ZoneChoice{{Zone: "zone-a", Nodes: 3, UsableNodes: 2}, {Zone: "zone-b", Nodes: 3, UsableNodes: 3, Volumes: []string{"data"}, Works: true}}
		p.Steps = []plan.Step{{Description: "Patch the StatefulSet", Diff: "- zone: zone-a\n+ zone: " + p.Request.Zone}}
		p.Verdict, p.Restarts = plan.Verdict{Judgement: plan.Helps, Why: "the volume is there"}, []string{"redis-0"}
		if p.Request.Zone != "zone-b" {
			p.Verdict = plan.Verdict{Judgement: plan.Useless, Why: "the volume is elsewhere", Instead: "pin to zone-b"}
			p.Refusal, p.Forceable = unless(request.Force, p.Verdict.Why), !request.Force
		}
	}
	if f.adjust != nil {
		f.adjust(&p)
	}
	return fakePlan{f, p}, nil
}

type fakePlan struct {
	planner *fakePlanner
	preview plan.Preview
}

func (p fakePlan) Preview() plan.Preview { return p.preview }

func (p fakePlan) Apply(_ context.Context, progress func(string)) (event.Action, error) {
	progress("waiting for the finalizer")
	time.Sleep(p.planner.slow)
	if p.planner.failure != nil {
		return event.Action{}, p.planner.failure
	}
	request := p.preview.Request
	p.planner.mu.Lock()
	defer p.planner.mu.Unlock()
	p.planner.applied = append(p.planner.applied, request)
	return event.Action{ID: "entry-1", Name: request.Action, Context: request.Context, Object: request.Target, Outcome: event.Applied, Diff: "+ the diff"}, nil
}

func (fakePlan) Verify(_ context.Context, applied event.Action, wait time.Duration) event.Action {
	time.Sleep(wait / 2)
	applied.Outcome = event.Recovered
	return applied
}

func (s *stage) startWith(planner *fakePlanner, findings ...*event.Finding) {
	events := healthy("us-1")
	for _, f := range findings {
		events = append(events, opened(f))
	}
	s.start(Options{Planner: planner, Wait: 30 * time.Second, Publish: s.publish}, events...)
}

func (s *stage) applied(want ...plan.Request) {
	s.Helper()
	planner := s.model.options.Planner.(*fakePlanner)
	planner.mu.Lock()
	defer planner.mu.Unlock()
	if got := planner.applied; !slices.Equal(got, want) {
		s.Fatalf("applied %+v, want %+v\n%s", got, want, s.screen())
	}
}

func pinTo(zone string) plan.Request {
	return plan.Request{Action: event.PinZone, Context: "us-1", Target: ref("Pod", "db/redis-0"), Zone: zone}
}

func TestPinningPreviewsConfirmsVerifiesAndUndoes(t *testing.T) {
	story(t, func(s *stage) {
		f := wrongZone("us-1")
		s.startWith(&fakePlanner{}, f)
		s.sees("volume in b [p]", "p pin zone")
		s.press("p")
		s.sees("Context us-1 https://api.example", "✔ Verdict: helps. the volume is there", "will restart: redis-0", "○ zone-a 2 of 3 nodes usable",
			"● zone-b ✔ fits 3 of 3 nodes usable 1 volume: data", "- zone: zone-a", "+ zone: zone-b", "Apply in us-1?")
		s.press("enter enter")
		s.sees("Enter does not confirm")
		s.send(tea.PasteMsg{Content: "y"})
		s.applied()

		s.happen(opened(finding(reasons.ClaimLost, event.Critical, "us-1", "PersistentVolumeClaim", "a/other", "lost")))
		s.press("y")
		s.applied(pinTo("zone-b"))
		s.sees("applied; waiting up to 30s for recovery")
		s.press("2")
		s.sees("━ 2 Endpoints")
		s.happen(resolved(f))
		s.wait(15 * time.Second)
		s.sees("✔ pin-zone db/redis-0 in us-1: recovered", "u undo")
		s.press("H")
		s.sees("recovered", "+ the diff")

		s.press("esc 3 u")
		s.sees("Undo which action?", "db/redis-0 pin-zone in us-1")
		s.press("y")
		s.applied(pinTo("zone-b"))
		s.press("esc u")
		s.press("enter")
		s.sees("undo entry-1")
		s.press("y")
		s.applied(pinTo("zone-b"), plan.Request{Action: event.Undo, Context: "us-1", Entry: "entry-1"})
		s.lacks("waiting up to")
		s.press("u")
		s.sees("There is nothing to undo")
	})
}

func TestUndoGoesStraightToTheSelectedRowsAction(t *testing.T) {
	story(t, func(s *stage) {
		s.startWith(&fakePlanner{applied: []plan.Request{pinTo("zone-b")}}, wrongZone("us-1"))
		s.press("u")
		s.sees("undo entry-1")
		s.lacks("Undo which action?")
	})
}

func TestARefusalHoldsUntilItIsForced(t *testing.T) {
	story(t, func(s *stage) {
		s.startWith(&fakePlanner{}, wrongZone("us-1"))
		s.press("p tab y")
		s.sees("● zone-a", "Verdict: useless. the volume is elsewhere", "Instead: pin to zone-b", "Refused. F overrides")
		s.press("F")
		s.sees("Forced. Apply in us-1?")
		s.press("z")
		s.write("zone-y")
		s.press("enter y")
		s.sees("● zone-y", "Refused.")
		s.applied()
		s.press("F y")
		forced := pinTo("zone-y")
		forced.Force = true
		s.applied(forced)
	})
}

func TestNudgeComesFirstAndDeletingTakesTheNameTyped(t *testing.T) {
	story(t, func(s *stage) {
		s.startWith(&fakePlanner{adjust: func(p *plan.Preview) { p.CanNudge, p.TypeContext = true, !p.Request.Nudge }},
			finding(reasons.ExportStale, event.Warning, "us-1", "ServiceExport", "shop/checkout", "stale"))
		s.press("e")
		s.sees("● Nudge", "○ Re-create")
		s.press("tab y enter")
		s.sees("● Re-create", "Type us-1 to confirm", "That is not the context's name")
		s.send(tea.PasteMsg{Content: "us-1"})
		s.press("enter")
		s.write("us-2")
		s.press("enter")
		s.applied()
		s.press("backspace 1 enter")
		s.applied(plan.Request{Action: event.ReExport, Context: "us-1", Target: ref("ServiceExport", "shop/checkout")})
	})
}

func TestKeysAheadOfThePreviewConfirmNothing(t *testing.T) {
	story(t, func(s *stage) {
		s.startWith(&fakePlanner{slow: time.Second}, wrongZone("us-1"))
		s.send(tea.PasteMsg{Content: "py\nq"})
		s.lacks("Planning")
		s.press("p y")
		s.sees("Planning from fresh reads")
		s.wait(time.Second)
		s.press("tab y esc")
		s.wait(time.Minute)
		s.applied()
	})
}

func TestAChangedTargetIsPlannedAndAskedAgain(t *testing.T) {
	story(t, func(s *stage) {
		planner := &fakePlanner{failure: plan.ErrChanged}
		s.startWith(planner, wrongZone("us-1"))
		s.press("p y")
		s.sees("It changed since the preview", "Apply in us-1?")
		planner.failure = errors.New("the server said no")
		s.press("y")
		s.sees("pin-zone failed: the server said no")
		s.applied()
	})
}

func TestQuittingAsksWhileAnActionWrites(t *testing.T) {
	story(t, func(s *stage) {
		s.startWith(&fakePlanner{slow: time.Second}, wrongZone("us-1"))
		s.press("p")
		s.wait(time.Second)
		s.press("y")
		s.sees("waiting for the finalizer")
		s.press("q")
		s.sees("An action is still writing")
		s.press("enter")
		s.wait(time.Second)
		s.press("q")
		if quits := s.countSent("QuitMsg"); quits != 1 {
			s.Fatalf("quit %d times", quits)
		}
	})
}

func TestReadOnlyOffersNoAction(t *testing.T) {
	story(t, func(s *stage) {
		s.startWith(&fakePlanner{readOnly: true}, wrongZone("us-1"))
		s.sees("fleet*read-only")
		s.lacks("[p]", "pin zone")
		for _, key := range []string{"p", "e", "u"} {
			s.press(key)
			s.sees("us-1 is read-only")
		}
	})
}

func TestAnEmptySelectionIsNotReadOnly(t *testing.T) {
	story(t, func(s *stage) {
		s.startWith(&fakePlanner{})
		s.press("3 p")
		s.sees("To pin a zone, select")
		s.lacks("read-only")
	})
}

func TestAnInterruptedActionIsToldAtTheStart(t *testing.T) {
	story(t, func(s *stage) {
		s.startWith(&fakePlanner{interrupted: []string{"The re-export of shop/web stopped after the delete."}})
		s.wait(time.Hour)
		s.sees("▲ The re-export of shop/web stopped after the delete.")
		s.press("esc")
		s.lacks("stopped after")
		s.press(":")
		s.write("undo in us")
		s.press("enter y")
		s.applied(plan.Request{Action: event.Undo, Context: "us-1"})
	})
}
