package tui

import (
	"context"
	"fmt"
	"image/color"
	"regexp"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"

	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/reasons"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/tui/internal/keys"
	"github.com/kubectl-fleet/kubectl-fleet/tui/internal/panes"
)

func TestMutedFindingsStayCounted(t *testing.T) {
	story(t, func(s *stage) {
		muted := func(f *event.Finding, _ time.Time) bool { return f.Object.Namespace == "known" }
		s.start(Options{Muted: muted}, append(healthy("us-1"), opened(wrongZone("us-1")), opened(lateService("us-1", "known/slow")))...)
		s.sees("Endpoints ⊘1 muted", "Volumes ✖1")
		s.press("m")
		s.write("20m")
		s.press("enter")
		s.sees("Volumes ⊘1 muted", "⊘ No problems (2 muted)", "⊘ us-1 db/redis-0")
		s.lacks("✔ No problems")
		s.wait(21 * time.Minute)
		s.sees("Volumes ✖1")
		s.press("2 g m")
		s.sees("Endpoints ▲1")
	})
}

func TestThePaletteFindsCommandsContextsAndNamespaces(t *testing.T) {
	story(t, func(s *stage) {
		s.start(Options{Aliases: map[string]string{"us-1": "ohio"}}, troubledFleet()...)
		choose := func(typed string) {
			s.press(":")
			s.write(typed)
			s.press("enter")
		}
		choose("ohio")
		s.sees("db/redis-0", "web/front", "ohio esc clear")
		s.lacks("db/pg-1")
		choose("web")
		s.sees("ohio · namespace web", "web/front")
		s.panesLack("db/redis-0")
		choose("clstrs")
		s.sees("CONTEXT STATE")
	})
}

func TestDescribe(t *testing.T) {
	story(t, func(s *stage) {
		s.start(Options{Describe: func(_ context.Context, contextName string, object event.Ref) (string, error) {
			return "name: " + object.Name + "\ncontext: " + contextName + strings.Repeat("\nfiller: x", 50) + "\nEvents: none", nil
		}}, opened(wrongZone("us-1")))
		s.press("d")
		s.sees("name: redis-0", "context: us-1", "more lines")
		s.press("G")
		s.sees("Events: none")
	})
}

func TestTheBellRingsOnceForANewCriticalFinding(t *testing.T) {
	story(t, func(s *stage) {
		muted := func(f *event.Finding, _ time.Time) bool { return f.Context == "lab" }
		s.start(Options{Bell: true, Muted: muted})
		worsened := lateService("us-1", "web/front")
		worsened.Severity = event.Critical
		for _, step := range []struct {
			finding *event.Finding
			rings   int
		}{{lateService("us-1", "web/front"), 0}, {wrongZone("lab"), 0}, {wrongZone("us-1"), 1}, {wrongZone("us-1"), 1}, {worsened, 2}} {
			s.happen(opened(step.finding))
			s.wait(bellRest)
			if rings := s.countSent("RawMsg {\a}"); rings != step.rings {
				s.Fatalf("%d rings after %s, want %d", rings, step.finding.ID, step.rings)
			}
		}
	})
}

func TestRemappedKeysReachFooterAndHelp(t *testing.T) {
	story(t, func(s *stage) {
		s.start(Options{Keys: map[string][]string{"clusters": {"C"}}}, healthy("us-1")...)
		s.press("c")
		s.sees("C clusters")
		s.lacks("CONTEXT")
		s.press("?")
		s.sees("C show clusters")
		s.press("? C")
		s.sees("CONTEXT")
	})
}

func TestMistakesInOptionsAreNamed(t *testing.T) {
	remap := func(name, key string) Options { return Options{Keys: map[string][]string{name: {key}}} }
	for want, options := range map[string]Options{
		`no theme is named "solar"`:     {Theme: "solar"},
		`no binding is named "confirm"`: remap("confirm", "enter"),
		`bound to both zoom and quit`:   remap("zoom", "q"),
		`"control-x" is not a key`:      remap("zoom", "control-x"),
		`ctrl+k is too easily pressed`:  remap("re-export", "ctrl+k"),
		`ctrl+c always quits`:           remap("zoom", "ctrl+c"),
	} {
		if err := options.Validate(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestEveryBindingHasACommand(t *testing.T) {
	for name := range Bindings() {
		if c, found := new(model).newCommands()[keys.Name(name)]; !found || c.run == nil {
			t.Errorf("%s does nothing", name)
		}
	}
}

func TestColoursFollowTheTerminal(t *testing.T) {
	const dark, light, sixteen = "38;2;255;115;97m", "38;2;160;15;15m", "\x1b[91m"
	colour := regexp.MustCompile(`\x1b\[([0-9]+;)*([349][0-8]|10[0-7])[;m]`)
	story(t, func(s *stage) {
		s.start(Options{}, troubledFleet()...)
		for _, step := range []struct {
			msg  tea.Msg
			want string
		}{
			{tea.BackgroundColorMsg{Color: color.Black}, dark}, {tea.BackgroundColorMsg{Color: color.White}, light},
			{tea.ColorProfileMsg{Profile: colorprofile.ANSI}, sixteen},
		} {
			if s.send(step.msg); !strings.Contains(s.model.frame, step.want) || !colour.MatchString(s.model.frame) {
				s.Fatalf("after %v the frame lacks %q", step.msg, step.want)
			}
		}
	})
	t.Run("NO_COLOR", func(t *testing.T) {
		story(t, func(s *stage) {
			s.env["NO_COLOR"] = "1"
			s.start(Options{Theme: "dark"}, troubledFleet()...)
			if found := colour.FindString(s.model.frame); found != "" {
				s.Fatalf("the frame holds %q", found)
			}
			s.sees("┢━ 4 Nodes", "▌✖")
		})
	})
}

func TestASCIIHasAStandInForEverySymbol(t *testing.T) {
	story(t, func(s *stage) {
		s.env["LANG"] = "C"
		s.start(Options{Replay: s.recorded()})
		s.resize(200, 60)
		for _, presses := range []string{"f", "a enter", "esc c", "esc :", "esc ?"} {
			s.press(presses)
			s.fits()
			if found := regexp.MustCompile(`[^\n -~]|[^ ]\?|\?[^ ]`).FindString(s.screen()); found != "" {
				s.Fatalf("%q on the screen:\n%s", found, s.screen())
			}
		}
	})
}

func TestASmallWindowSaysSo(t *testing.T) {
	story(t, func(s *stage) {
		s.start(Options{}, troubledFleet()...)
		s.resize(40, 10)
		s.sees("The window is 40x10", "✖5 ▲1")
	})
}

func TestBurstsFoldIntoFramesAndRestIsIdle(t *testing.T) {
	story(t, func(s *stage) {
		s.start(Options{}, healthy("us-1")...)
		before := s.frames
		s.wait(time.Minute)
		if idle := s.frames - before; idle > int(time.Minute/panes.Period) {
			s.Fatalf("%d frames in an idle minute", idle)
		}
		before = s.frames
		for i := range 10_000 {
			s.events <- []event.Event{opened(lateService("us-1", fmt.Sprintf("web/s-%d", i)))}
			time.Sleep(100 * time.Microsecond)
		}
		s.wait(frameGap)
		s.sees("Endpoints ▲10000")
		if busy := s.frames - before; busy > int(time.Second/frameGap)+4 {
			s.Fatalf("%d frames in a busy second", busy)
		}
	})
}

func TestGeneratedContextNamesShrinkWhereThatIsUnambiguous(t *testing.T) {
	story(t, func(s *stage) {
		const eks, gke, twin = "arn:aws:eks:eu-west-1:123456789012:cluster/shop-eu", "gke_alpha_us-east1_main", "gke_beta_us-east1_main"
		s.start(Options{}, append(healthy(eks, gke, twin), opened(wrongZone(eks)), opened(lateService(gke, "web/front")))...)
		s.resize(160, 40)
		s.sees("✖ shop-eu db/redis-0", "▲ alpha/main web/front")
		s.press("/")
		s.write("123456789012")
		s.press("enter")
		s.sees("db/redis-0")
		s.panesLack("web/front")
		s.press("c")
		s.sees("context " + eks)
	})
}

func TestLongContextNamesAreShortInProseAndWholeInCommands(t *testing.T) {
	story(t, func(s *stage) {
		const eks = "arn:aws:eks:eu-west-1:123456789012:cluster/shop-eu"
		conflict := finding(reasons.ExportConflict, event.Warning, eks, "ServiceExport", "shop/cart", "conflict")
		conflict.Summary, conflict.Evidence = "It loses to "+eks+".", []string{"Port 80 in " + eks + ", only."}
		conflict.Check = "kubectl --context " + eks
		s.start(Options{}, event.Event{Type: event.TypeCluster, Cluster: &event.Cluster{Context: eks, State: event.Live}}, opened(conflict))
		s.press("enter")
		s.sees("It loses to shop-eu.", "Port 80 in shop-eu, only.", eks)
	})
}

func TestShownIsCalledOnceAfterTheFirstFrame(t *testing.T) {
	story(t, func(s *stage) {
		screens := make(chan string, 2)
		s.start(Options{Contexts: []string{"eu-1"}, Shown: func() {
			s.model.feed.mu.Lock()
			defer s.model.feed.mu.Unlock()
			screens <- s.screen()
		}})
		s.resize(120, 35)
		s.wait(time.Minute)
		if len(screens) != 1 {
			s.Fatalf("Shown was called %d times, want once", len(screens))
		}
		if screen := <-screens; !matches(screen, "? help") {
			s.Errorf("Shown was called before a frame was drawn:\n%s", screen)
		}
	})
}
