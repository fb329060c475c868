package e2e

import (
	"os"
	"syscall"
	"testing"
)

// demoProblems has something from each pane.
var demoProblems = []string{"shop/search", "shop/checkout", "db/orders", "lost zone"}

func TestTheDemoNeedsNothingAndLeavesNothing(t *testing.T) {
	t.Parallel()
	o := newOperator(t)
	screen := o.open(t, 160, 45, "demo")
	screen.waitForText(t, append(demoProblems, "demo", "6/6 live")...)
	screen.resize(t, 80, 24)
	screen.waitForText(t, "Exports", "Endpoints", "Volumes", "Nodes", "? help")
	screen.press(t, "q")
	screen.expectRestored(t)
	if code := screen.wait(t); code != 0 {
		t.Errorf("quitting gave exit %d", code)
	}
	if left, err := os.ReadDir(o.Home); err != nil || len(left) > 0 {
		t.Errorf("the demo left %v in the home directory (%v)", left, err)
	}
}

func TestTheTerminalIsRestoredOnASignal(t *testing.T) {
	t.Parallel()
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
		t.Run(signal.String(), func(t *testing.T) {
			screen := newOperator(t).open(t, 120, 35, "demo")
			screen.waitForText(t, "6/6 live")
			screen.signal(t, signal)
			screen.expectRestored(t)
		})
	}
}
