package tui

import (
	"context"
	"errors"
	"math/rand"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/reasons"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/plan"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/safe"
)

func TestFindingsOfALostClusterStayWithStoppedClocks(t *testing.T) {
	story(t, func(s *stage) {
		var retried []string
		options := Options{Reconnect: func(context string) { retried = append(retried, context) }}
		s.start(options, append(healthy("eu-1", "eu-2"), opened(lateService("eu-2", "web/front")))...)
		s.press("1")
		bright := s.model.frame
		s.happen(cluster(event.Cluster{Context: "eu-2", State: event.Stale, Cause: event.CauseTimeout, Message: "no answer in 10s",
			Since: time.Now(), LastSeen: time.Now(), NextRetry: time.Now().Add(150 * time.Second)}))
		s.wait(2 * time.Minute)
		s.sees("1/2 live · eu-2 stale 1m", "web/front*‖1m00s", "no stuck volume in eu-1 · ◌ 1 cluster not seen")
		if coloured := "38;2;240;200;80m2 pods unpublished"; !strings.Contains(bright, coloured) || strings.Contains(s.model.frame, coloured) {
			s.Fatalf("the finding was not dimmed:\n%q", s.model.frame)
		}
		s.press("2")
		s.sees("Not seen since 00:00:00Z")
		s.press("c")
		s.sees("▌eu-2 ◌ stale 2m00s old in 29s timeout", "no answer in 10s", "eu-1 ✔ live current")
		s.press("r")
		if !slices.Equal(retried, []string{"eu-2"}) {
			s.Fatalf("retried %v", retried)
		}
	})
}

func TestForbiddenNeverLooksEmpty(t *testing.T) {
	story(t, func(s *stage) {
		gap := event.Gap{Resource: "nodes", Reason: event.CauseForbidden, Panes: []event.Pane{event.Nodes}, Rule: "list, watch on nodes"}
		s.start(Options{}, cluster(event.Cluster{Context: "eu-1", State: event.Partial, Gaps: []event.Gap{gap}}))
		s.sees("◌ No problems found in what could be seen; eu-1 is not fully seen c why", "◌ eu-1 forbidden: nodes · needs list, watch on nodes", "✔ no stuck volume")
		s.lacks("no lost node", "✔ No problems")
		s.press("4")
		s.sees("Hidden: forbidden", "Problems there would not show")
	})
}

func TestAnAllClearNamesTheOnlyNamespaceThatIsWatched(t *testing.T) {
	story(t, func(s *stage) {
		s.start(Options{Namespace: "shop"}, healthy("eu-1")...)
		s.sees("✔ No problems in namespace shop.")
	})
}

func TestNothingNewIsSaidOnlyOfWhatIsSeen(t *testing.T) {
	story(t, func(s *stage) {
		s.start(Options{}, append(messyFleet(), cluster(event.Cluster{Context: "far", State: event.Stale}))...)
		s.sees("◌ Nothing new in what could be seen")
	})
}

func TestAnEmptyScreenSaysWhy(t *testing.T) {
	story(t, func(s *stage) {
		s.start(Options{}, cluster(event.Cluster{Context: "eu-1", State: event.Unreachable, Cause: event.CauseDNS, Message: "no such host"}))
		s.sees("◌ 1 cluster not seen", "✖ unreachable", "no such host")
		s.lacks("✔")
	})
}

func TestSavedObjectsAreNotLive(t *testing.T) {
	story(t, func(s *stage) {
		s.start(Options{At: time.Now()}, append(healthy("eu-1"), opened(wrongZone("eu-1")))...)
		s.wait(time.Hour)
		s.sees("1 cluster*read-only at 2000-01-01 00:00Z", "db/redis-0*1m00s")
		s.lacks("live", "p99")
	})
}

func TestTwoContextsOfOneClusterCountOnce(t *testing.T) {
	story(t, func(s *stage) {
		s.start(Options{}, append(healthy("eu-1"), cluster(event.Cluster{Context: "admin", State: event.Live, SameAs: "eu-1"}))...)
		s.sees("1/1 live")
		s.press("c")
		s.sees("admin*same cluster as eu-1")
	})
}

// hostile holds what a terminal would obey, and characters of every width.
const hostile = "\x1b]0;title\a\x1b[2J\u009b31m\u202e\r\n日本語の名前👩‍👩‍👧e\u0301"

func hostileFleet() []event.Event {
	long := hostile + strings.Repeat("長い-name", 40)
	events := slices.Concat(healthy(long, "eu-1"), lostZone(long))
	for _, pane := range event.Panes {
		f := finding(reasons.In(pane)[0], event.Critical, long, "Pod", long+"/"+long, long)
		f.Summary, f.Advice, f.Check, f.Evidence, f.Zones, f.Actions = long, long, long, []string{long}, []string{long}, []string{event.PinZone}
		f.Comparison = &event.Comparison{Winner: long, Properties: []event.Property{{Name: long, Values: []event.Value{{Context: long, Value: long}}}}}
		events = append(events, opened(f), export(long, long+"/"+long, event.CellState(long)))
	}
	gap := event.Gap{Resource: long, Reason: event.Cause(long), Rule: long, Panes: event.Panes[:]}
	return append(events, cluster(event.Cluster{Context: hostile, State: event.Partial, Message: long, Server: long, Gaps: []event.Gap{gap}}),
		event.Event{Type: event.TypeSummary, Summary: &event.Summary{Context: hostile, Zones: []event.Zone{{Name: long, Ready: 5000, Lost: 1}, {Silent: -1}}}},
		event.Event{Type: event.TypeNote, Note: &event.Note{Text: long}},
		event.Event{Type: event.TypeAction, Action: &event.Action{ID: "1", Name: long, Diff: "+" + long, Message: long}})
}

// The walk presses random keys at random sizes, with a fixed seed.
func TestEveryScreenIsHarmlessAndFits(t *testing.T) {
	fleets := map[string]func() []event.Event{
		"hostile": hostileFleet, "empty": func() []event.Event { return nil },
		"large": func() []event.Event { return append(healthy(numbered(100)...), troubledFleet()...) },
	}
	for name, fleet := range fleets {
		t.Run(name, func(t *testing.T) {
			story(t, func(s *stage) {
				planner := &fakePlanner{adjust: func(p *plan.Preview) { p.Title, p.Warnings, p.Server = hostile, []string{hostile}, hostile }}
				describe := func(context.Context, string, event.Ref) (string, error) {
					return "name: " + hostile, errors.New(hostile)
				}
				s.start(Options{Planner: planner, Describe: describe, Label: hostile, Warnings: []string{hostile}}, fleet()...)
				random := rand.New(rand.NewSource(1))
				presses := strings.Fields("1 2 3 4 tab j j k G g h l enter enter esc esc esc esc z s i c H ? : / m p e u y d F 語")
				styles := regexp.MustCompile(`\x1b\[[0-9;]*m|\n`)
				for step := range 250 {
					if step%4 == 0 {
						s.resize(leastWidth-5+random.Intn(170), leastHeight-2+random.Intn(40))
					}
					s.press(presses[random.Intn(len(presses))])
					s.fits()
					if rest := styles.ReplaceAllString(s.model.frame, ""); safe.Text(rest) != rest {
						s.Fatalf("a control character reached the screen: %q", rest)
					}
				}
			})
		})
	}
}
