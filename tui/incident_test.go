package tui

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/reasons"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/board"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/forecast"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/plan"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/pod"
	"github.com/kubectl-fleet/kubectl-fleet/internal/storage/recording"
)

// zoneLoss takes one Service down for good, one until eviction, and degrades a third.
func zoneLoss() []*event.Finding {
	zone := finding(reasons.ZoneLost, event.Critical, "us-1", "Zone", "west-1b", "lost zone b")
	zone.Deadline = time.Now().Add(35*time.Second + 2*frameGap)
	volume := wrongZone("us-1")
	volume.CausedBy = zone.ID
	all := []*event.Finding{zone, volume}
	for path, loss := range map[string]event.Loss{
		"db/redis": event.LossOf(0, 1, event.Stuck), "shop/cart": event.LossOf(0, 2, event.Recovers), "shop/web": event.LossOf(2, 3, event.OutlookUnknown),
	} {
		f := finding(reasons.TrafficToLostNode, event.Critical, "us-1", "Service", path, "on lost nodes")
		if f.Loss, f.CausedBy = loss, zone.ID; path == "db/redis" {
			f.CausedBy = volume.ID
		}
		all = append(all, f)
	}
	return all
}

func TestTheCardLeadsFromTheImpactToItsFindingAndAction(t *testing.T) {
	story(t, func(s *stage) {
		s.startWith(&fakePlanner{}, zoneLoss()...)
		s.press("i")
		for _, size := range [][2]int{{200, 50}, {120, 35}, {80, 14}, {80, 24}} {
			s.resize(size[0], size[1])
			s.fits()
			s.sees("▌Cause ✖ us-1 lost zone b", "Impact ✖ us-1 db/redis down and staying down*[p]", "shop/cart down until eviction in 35s", "shop/web degraded (2 of 3)")
		}
		s.wait(5 * time.Second)
		s.press("j j enter")
		s.sees("TrafficToLostNode shop/cart in us-1")
		s.press("esc k")
		s.sees("eviction in 30s", "p pin zone")
		s.press("p y")
		s.applied(pinTo("zone-b"))
		s.press("tab")
		s.lacks("Impact")
	})
}

func TestAnUnknownAgeIsShownAsUnknown(t *testing.T) {
	story(t, func(s *stage) {
		f := wrongZone("us-1")
		f.SinceUnknown = true
		s.startWith(&fakePlanner{}, f)
		s.sees("volume in b · age unknown", "[p] ?")
		s.press("i enter")
		s.sees("age unknown, first seen")
		s.lacks("new", "1m00s")
	})
}

func TestARecoveryIsGreenOnlyWhileTheServiceIsWell(t *testing.T) {
	story(t, func(s *stage) {
		f := badRollout("eu-1")
		s.start(Options{}, append(healthy("eu-1"), opened(f))...)
		s.wait(250*time.Second - 2*frameGap)
		s.happen(resolved(f))
		s.sees("✔ eu-1 shop/checkout recovered after 4m10s")
		s.wait(time.Minute)
		backlog, late := finding(reasons.EndpointBacklog, event.Warning, "eu-1", "Cluster", "eu-1", "backlog"), lateService("eu-1", "shop/checkout")
		late.CausedBy, late.Since = backlog.ID, time.Now()
		s.happen(opened(backlog), opened(late))
		s.sees("▲ eu-1 shop/checkout has other trouble")
		s.lacks("✔ eu-1 shop/checkout")
		s.wait(board.Linger)
		s.lacks("recovered")
	})
}

func TestANodeThatFailsAgainIsNotShownResolved(t *testing.T) {
	story(t, func(s *stage) {
		lost := func(name string) *event.Finding {
			return finding(reasons.NodeNotReady, event.Critical, "eu-1", "Node", name, "lost contact")
		}
		s.start(Options{}, append(healthy("eu-1"), opened(lost("n-1")), opened(lost("n-2")))...)
		s.press("4")
		s.happen(resolved(lost("n-1")), resolved(lost("n-2")))
		s.sees("▌✔ eu-1 n-1*resolved", "✔ eu-1 n-2*resolved")
		s.wait(time.Minute)
		silent := finding(reasons.NodeSilent, event.Critical, "eu-1", "Node", "n-2", "silent")
		silent.Since, silent.Count = time.Now(), 2
		s.happen(opened(silent))
		s.sees("▌✖ eu-1 n-2", "n-2: silent new again, 0s")
		s.lacks("n-2*resolved")
	})
}

func TestAgesTickOnlyForSomebodyAtTheKeys(t *testing.T) {
	story(t, func(s *stage) {
		s.start(Options{}, troubledFleet()...)
		before := s.frames
		if s.wait(time.Minute); s.frames-before > 6 {
			s.Fatalf("%d frames in a minute at rest", s.frames-before)
		}
		s.press("j")
		s.wait(3 * time.Second)
		s.sees("2m03s")
	})
}

func rolledOut(context string) *event.Finding {
	f := badRollout(context)
	f.Actions, f.Rollback = []string{event.Rollback}, &event.Revision{Object: ref("Deployment", "shop/checkout"), Number: 4}
	return f
}

func TestRollbackGoesToTheWorkload(t *testing.T) {
	story(t, func(s *stage) {
		s.startWith(&fakePlanner{}, rolledOut("us-1"), lateService("us-1", "web/front"))
		s.sees("[R]", "R roll back")
		s.press("j R")
		s.sees("To roll back, select")
		s.press("k R y")
		s.applied(plan.Request{Action: event.Rollback, Context: "us-1", Target: ref("Deployment", "shop/checkout"), Revision: 4})
	})
}

func TestAnActionOnAnIncidentIsConfirmedOnceAndUndoneTogether(t *testing.T) {
	story(t, func(s *stage) {
		planner := &fakePlanner{adjust: func(p *plan.Preview) { p.TypeContext = p.Request.Action == event.Rollback }}
		s.startWith(planner, rolledOut("eu-1"), rolledOut("us-1"), rolledOut("us-2"))
		s.press("i R")
		s.sees("rollback: 2 objects in 2 contexts", "rollback shop/checkout", "Context: us-1", "Context: us-2")
		s.lacks("Context: eu-1")
		s.press("y")
		s.write("us-1")
		s.press("enter")
		s.applied()
		s.write(",us-2")
		s.press("enter")
		s.sees("1 applied · waiting for shop/checkout to recover")
		s.wait(31 * time.Second)
		s.sees("recovered · the last of")
		if done := planner.applied; len(done) != 2 || done[0].Group == "" || done[0].Group != done[1].Group {
			s.Fatalf("applied %+v", done)
		}
		s.press("u enter")
		s.sees("undo: 2 objects in 2 contexts", "a only this one")
		s.press("y")
		if len(planner.applied) != 4 {
			s.Fatalf("applied %+v", planner.applied)
		}
	})
}

func TestAnActionWidensToAllThatIsShown(t *testing.T) {
	story(t, func(s *stage) {
		var stale []*event.Finding
		for _, path := range []string{"shop/a", "shop/b", "lab/c"} {
			f := finding(reasons.ExportStale, event.Warning, "us-1", "ServiceExport", path, "stale")
			f.Actions, stale = []string{event.ReExport}, append(stale, f)
		}
		s.startWith(&fakePlanner{}, stale...)
		s.press("/ s h o p enter e")
		s.sees("a all 2 shown")
		s.press("a")
		s.sees("re-export: 2 objects in 1 context")
		s.lacks("re-export lab/c")
		s.press("esc")
		s.applied()
	})
}

func TestAServiceThatWasOnlyFoundHasNoClusterToActIn(t *testing.T) {
	story(t, func(s *stage) {
		s.start(Options{Planner: &fakePlanner{}, Inventory: &fakeInventory{}}, healthy("us-1")...)
		s.press("/ t h u m b enter p")
		s.sees("To pin a zone, select")
	})
}

func TestAServicesOwnRowPinsItsWorkload(t *testing.T) {
	story(t, func(s *stage) {
		s.startWith(&fakePlanner{}, badRollout("us-1"))
		s.press("p y")
		s.applied(plan.Request{Action: event.PinZone, Context: "us-1", Target: ref("Service", "shop/checkout"), Zone: "zone-b"})
	})
}

func TestThePanesStayStillAsFindingsArrive(t *testing.T) {
	story(t, func(s *stage) {
		s.start(Options{}, healthy("eu-1", "us-1")...)
		s.resize(120, 35)
		places := func() []int {
			return []int{s.locate("1 Exports").Y, s.locate("2 Endpoints").Y, s.locate("3 Volumes").Y, s.locate("4 Nodes").Y}
		}
		before := places()
		for _, f := range []*event.Finding{badRollout("eu-1"), wrongZone("us-1"), lateService("us-1", "web/front")} {
			if s.happen(opened(f)); !slices.Equal(before, places()) {
				s.Fatalf("the panes were at %v:\n%s", before, s.screen())
			}
		}
		for i := range 9 {
			s.happen(opened(lateService("us-1", fmt.Sprint("web/late-", i))))
		}
		s.sees("web/late-0", "web/late-8", "web/front")
	})
}

func TestWhatIsWellFoldsDuringAnIncident(t *testing.T) {
	story(t, func(s *stage) {
		events := healthy("eu-1", "us-1")
		for i := range 7 {
			events = append(events, export("eu-1", fmt.Sprint("well/s-", i), event.CellExported))
		}
		for _, context := range []string{"eu-1", "us-1"} {
			events = append(events, event.Event{Type: event.TypeLag, Lag: &event.Lag{Context: context, Start: time.Now(), Histogram: event.Histogram{}.Add(20 * time.Millisecond)}})
			old := wrongZone(context)
			old.Since = old.Since.Add(-72 * time.Hour)
			events = append(events, opened(old))
		}
		s.start(Options{}, events...)
		s.resize(120, 50)
		s.sees("• Nothing new", "well/s-6", "✖ us-1 db/redis-0", "▸ lag 2 clusters p50 20ms")
		s.happen(opened(badRollout("eu-1")))
		s.sees("shop/checkout ✖ ✔", "▸ 8 exported Services with no finding", "▸ 2 chronic")
		s.lacks("well/s-", "db/redis-0")
		s.press("1 G enter")
		s.sees("▌ shop/search", "well/s-6")
		s.press("2 G enter")
		s.sees("lag eu-1 p50", "lag us-1 p50")
	})
}

func TestDescribeOpensWhatIsBroken(t *testing.T) {
	story(t, func(s *stage) {
		down, port := badRollout("eu-1"), finding(reasons.PortNotFound, event.Warning, "eu-1", "Service", "web/front", "no port")
		down.Related = []event.Ref{ref("Pod", "shop/checkout-a"), ref("Pod", "shop/checkout-b"), ref("Deployment", "shop/checkout")}
		port.Related = []event.Ref{ref("Pod", "web/front-a")}
		s.start(Options{Describe: func(_ context.Context, _ string, object event.Ref) (string, error) {
			return "kind: " + object.Kind, nil
		}}, opened(down), opened(port))
		s.press("d")
		s.sees("Pod shop/checkout-a", "kind: Pod", "tab Deployment")
		s.press("tab tab")
		s.sees("kind: Service")
		s.press("esc j d")
		s.sees("Service web/front", "kind: Service")
	})
}

func TestTheLogIsSearchedAndFollowed(t *testing.T) {
	story(t, func(s *stage) {
		var reads atomic.Int32
		logs := func(context.Context, string, pod.LogRequest) (string, error) {
			filler := strings.Repeat("filler\n", 50)
			return fmt.Sprintf("ERROR one\n%serror two\n%sread %d\n", filler, filler, reads.Add(1)), nil
		}
		s.start(Options{Inventory: &fakeInventory{}, Logs: logs}, append(healthy("eu-1"), opened(badRollout("eu-1")))...)
		s.press("l / e r r")
		s.sees("error two", "“err” in 2 lines", "Search: err")
		s.press("enter n")
		s.sees("ERROR one")
		s.press("f")
		s.wait(followEvery)
		s.sees("current run", "read 3", "following")
		s.press("k")
		s.wait(followEvery)
		s.sees("paused while you scroll")
		s.press("G")
		s.wait(followEvery)
		s.sees("read 5")
		s.press("esc")
		if s.wait(time.Minute); reads.Load() != 5 {
			s.Fatal("a closed log is still read")
		}
	})
}

func TestAnAccountLimitedToANamespaceIsToldToTryIt(t *testing.T) {
	story(t, func(s *stage) {
		gap := event.Gap{Resource: "pods", Reason: event.CauseForbidden, Panes: event.Panes[:]}
		s.start(Options{}, cluster(event.Cluster{Context: "eu-1", State: event.Partial, Gaps: []event.Gap{gap}}))
		s.sees("◌ No problems found in what could be seen", "try -n NAMESPACE")
	})
}

func TestWhatIfAsksAboutTheSelectedCluster(t *testing.T) {
	story(t, func(s *stage) {
		whatIf := func(_ context.Context, q forecast.Question) (forecast.Answer, error) {
			row := forecast.Impact{Impact: event.Impact{Object: ref("Service", "db/pg"), Loss: event.LossOf(0, 1, event.Stuck)}, Why: "its volume is there", Remedy: "add a replica"}
			return forecast.Answer{Scenarios: []forecast.Scenario{{Context: "eu-1", Kind: q.Kind, Names: q.Names, Impact: []forecast.Impact{row}}},
				Unseen: map[string][]string{q.Context: {"budgets"}}}, nil
		}
		s.start(Options{WhatIf: whatIf}, healthy("eu-1")...)
		s.press("4")
		s.sees("w what if")
		s.press("w down enter")
		s.sees("If zone west-1b in eu-1 is lost: 1 down", "down Service db/pg: stuck: its volume is there", "Remedy: add a replica", "eu-1: budgets could not be read")
		s.press("esc w q 7 enter")
		s.sees("If node q7 in eu-1 is lost")
	})
}

func TestTheHandoverAndRewindReachIntoAnEarlierRun(t *testing.T) {
	story(t, func(s *stage) {
		dir, f := s.TempDir(), badRollout("eu-1")
		earlier := recording.Start(dir, recording.Options{})
		earlier.Write(append(healthy("eu-1"), opened(f), event.Event{Time: time.Now(), Type: event.TypeNote, Note: &event.Note{Text: "paged the shop team"}})...)
		time.Sleep(250 * time.Second)
		earlier.Write(resolved(f))
		if err := earlier.Close(); err != nil {
			s.Fatal(err)
		}
		time.Sleep(time.Second)
		recorder := recording.Start(dir, recording.Options{})
		defer recorder.Close()
		recorder.Write(healthy("eu-1")...)
		s.start(Options{Rewind: func() (*recording.Timeline, error) { return recorder.Timeline(earlier.Path()) }}, healthy("eu-1")...)
		s.press("Y")
		if s.countSent("setClipboardMsg*Nothing new is open*Ended*shop/checkout*down for 4m10s*paged the shop team") != 1 {
			s.Fatalf("have %v", s.sent)
		}
		s.press("[")
		s.sees("✖ eu-1 shop/checkout")
		s.press("N")
	})
}
