package tui

import (
	"regexp"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/reasons"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/board"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
)

func TestTheFirstFrameNeedsNoEvent(t *testing.T) {
	story(t, func(s *stage) {
		s.start(Options{Contexts: []string{"eu-1", "eu-2"}, Label: "demo"})
		s.sees("demo*0/2 live", "Connecting to 2 clusters", "1 Exports", "2 Endpoints", "3 Volumes", "4 Nodes", "… loading 2 clusters")
		s.lacks("✔")
		s.happen(healthy("eu-1")...)
		s.sees("1 cluster still loading", "✔ no stuck volume in eu-1*loading 1 cluster")
		s.lacks("✔ No problems")
		s.happen(healthy("eu-2")...)
		s.sees("2/2 live", "✔ No problems. Checked 40 Services, 10 claims, 12 nodes and 4 exports")
	})
}

func TestWhatWhereAndWhyShowWithoutAKey(t *testing.T) {
	story(t, func(s *stage) {
		s.start(Options{}, troubledFleet()...)
		for _, size := range [][2]int{{80, 24}, {120, 35}, {200, 50}} {
			s.resize(size[0], size[1])
			s.fits()
			s.sees("✖ eu-2 lost zone b → 1 Service down, 1 volume, 1 export; eu-1 still serves it",
				"SERVICE eu-1 eu-2 us-1", "shop/checkout ✔ ✖ ✔", "✖ eu-2 shop/checkout*↳ no backends",
				"us-1 web/front*2 pods unpublished", "us-1 db/redis-0*pinned to a, volume in b",
				"▌✖ eu-2 west-1b", "eu-2 a ■■■ b ×××*3/6", "ZoneLost west-1b in eu-2", "Advice Some advice.")
		}
	})
}

func TestAnIncidentNarrowsAllPanesUntilItEnds(t *testing.T) {
	story(t, func(s *stage) {
		s.start(Options{}, troubledFleet()...)
		s.press("i")
		s.sees("▌✖ eu-2 lost zone b", "one incident", "no backends", "0 of 8 ready", "db/pg-1", "1 filtered out")
		s.panesLack("redis", "web/front", "shop/search")
		s.press("esc")
		s.sees("redis", "web/front")
		s.send(tea.MouseClickMsg(s.locate("lost zone b →")))
		s.panesLack("redis")
		s.happen(resolved(lostZone("eu-2")[0].Finding))
		s.sees("After west-1b: lost zone b, which has ended", "shop/checkout down")
		s.lacks("recovered")
		for _, e := range lostZone("eu-2")[1:4] {
			s.happen(resolved(e.Finding))
		}
		s.sees("That incident is over", "redis", "✔ eu-2 lost zone b: recovered after 1m00s")
	})
}

func TestTheSelectionFollowsItsObject(t *testing.T) {
	story(t, func(s *stage) {
		second := lateService("eu-1", "b/second")
		s.start(Options{}, append(healthy("eu-1"), opened(lateService("eu-1", "a/first")), opened(second), opened(lateService("eu-1", "c/third")))...)
		s.press("j")
		s.sees("▌*b/second")
		s.happen(opened(finding(reasons.PortNotFound, event.Critical, "eu-1", "Service", "z/worse", "no port")))
		s.sees("▌*b/second")
		s.happen(resolved(second))
		s.sees("▌*c/third")
		s.press("g")
		s.sees("▌*z/worse")
		s.press("G")
		s.sees("▌*c/third")
	})
}

func TestTheFilterSpansPanesAndLightsItsMatches(t *testing.T) {
	story(t, func(s *stage) {
		s.start(Options{Aliases: map[string]string{"us-1": "ohio"}}, troubledFleet()...)
		s.press("/")
		s.write("chkout")
		s.sees("no backends", "0 of 8 ready", "no match · esc shows 2 more")
		s.panesLack("redis", "shop/search", "no stuck volume")
		if !regexp.MustCompile(`\x1b\[1;4;[^m]*m(c|ch)`).MatchString(s.model.frame) {
			s.Fatalf("no match is underlined:\n%q", s.model.frame)
		}
		s.press("esc /")
		s.write("ohio pinned")
		s.press("enter")
		s.sees("▌✖ ohio db/redis-0", "/ohio pinned esc clear")
		s.panesLack("web/front")
	})
}

func TestThirtyClustersStillRead(t *testing.T) {
	story(t, func(s *stage) {
		conflict := finding(reasons.ExportConflict, event.Critical, "prod-17", "ServiceExport", "shop/checkout", "ports differ")
		s.start(Options{}, append(healthy(numbered(30)...), opened(conflict))...)
		s.sees("30/30 live", "✖ prod-17 shop/checkout*ports differ", "SERVICE prod-17 29 others", "shop/checkout ✖ "+strings.Repeat("✔", 29))
		s.press("j")
		s.sees("shop/checkout in prod-17")
		s.press("j l l")
		s.sees("shop/search in prod-03", "SERVICE prod-03")
		s.resize(120, 35)
		s.press("z")
		s.fits()
		s.sees(numbered(30)...)
		s.happen(healthy(numbered(100)...)...)
		s.press("z")
		s.resize(80, 24)
		s.sees("SERVICE prod-03 prod-17 98 others", "shop/checkout ✔ ✖ ✔98")
	})
}

func TestDetailsKeepObservedFromInferred(t *testing.T) {
	story(t, func(s *stage) {
		f := finding(reasons.ExportConflict, event.Critical, "eu-2", "ServiceExport", "shop/checkout", "ports differ")
		f.Evidence, f.Inferred, f.Check = []string{"Exported=False"}, []string{"the older export wins"}, "kubectl --context eu-2 get serviceexport"
		f.Comparison = &event.Comparison{Winner: "eu-1", Properties: []event.Property{
			{Name: "port", Values: []event.Value{{Context: "eu-2", Value: "8080"}, {Context: "us-1", Value: "80"}, {Context: "eu-1", Value: "80"}}},
		}}
		s.start(Options{}, append(healthy("eu-1", "eu-2", "us-1"), opened(f))...)
		s.press("enter")
		s.sees("Observed · Exported=False", "Inferred · the older export wins", "★ eu-1, us-1 wins eu-2", "port 80 8080",
			"Advice Some advice.", "Check kubectl --context eu-2 get serviceexport")
		s.press("y")
		if s.countSent("setClipboardMsg ExportConflict: ServiceExport shop/checkout in eu-2*Exported=False*kubectl --context") != 1 {
			s.Fatalf("the finding was not copied: %v", s.sent)
		}
		s.send(tea.KeyPressMsg{Code: 'y', Mod: tea.ModCtrl})
		if s.countSent("setClipboardMsg "+f.Check) != 1 {
			s.Fatalf("the command was not copied: %v", s.sent)
		}
		s.happen(resolved(f))
		s.sees("No longer open", "port 80 8080")
	})
}

func TestALostNodeCountsDownAndLingers(t *testing.T) {
	story(t, func(s *stage) {
		node := finding(reasons.NodeNotReady, event.Critical, "eu-1", "Node", "n-7", "not ready")
		node.Deadline, node.Count = time.Now().Add(5*time.Minute), 3
		traffic := finding(reasons.TrafficToLostNode, event.Critical, "eu-1", "Service", "shop/web", "1 of 3 endpoints")
		traffic.CausedBy = node.ID
		s.start(Options{}, append(healthy("eu-1"), opened(node), opened(traffic))...)
		s.wait(10 * time.Second)
		s.sees("n-7 not ready → shop/web ×3 evict in 4m50s new 1m10s")
		s.happen(resolved(node), resolved(traffic))
		s.wait(2*time.Minute + 10*time.Second)
		s.sees("✔ No problems", "✔ eu-1 shop/web*traffic exposed 1m10s 2m ago")
		s.wait(board.Linger)
		s.lacks("shop/web")
	})
}

func TestLagFigures(t *testing.T) {
	story(t, func(s *stage) {
		var histogram event.Histogram
		for _, delay := range []time.Duration{20 * time.Millisecond, 20 * time.Millisecond, 40 * time.Second} {
			histogram = histogram.Add(delay)
		}
		lag := event.Event{Type: event.TypeLag, Lag: &event.Lag{Context: "prod-20", Start: time.Now().Add(-event.LagInterval), Histogram: histogram}}
		s.start(Options{}, append(healthy(numbered(30)...), lag)...)
		s.sees("prod-20 p50 20ms p99 40s ▁*▆")
	})
}

func TestSorting(t *testing.T) {
	story(t, func(s *stage) {
		worst, newest := lateService("c", "m/worst"), lateService("b", "z/newest")
		worst.Severity, newest.Since = event.Critical, time.Now()
		s.start(Options{}, opened(worst), opened(newest), opened(lateService("a", "x/cluster")), opened(lateService("d", "a/name")))
		for _, first := range []string{"z/newest", "x/cluster", "a/name", "m/worst"} {
			s.press("s g")
			s.sees("▌*" + first)
		}
	})
}

func TestMouse(t *testing.T) {
	story(t, func(s *stage) {
		s.start(Options{}, troubledFleet()...)
		row := s.locate("│*db/redis-0")
		s.send(tea.MouseClickMsg(row))
		s.sees("▌*db/redis-0")
		s.send(tea.MouseWheelMsg{X: row.X, Y: row.Y, Button: tea.MouseWheelDown})
		s.sees("▌*db/pg-1")
		s.send(tea.MouseClickMsg(s.locate("▌*db/pg-1")))
		s.sees("Observed", "Caused by ✖ west-1b: lost zone b", "esc close")
	})
}
