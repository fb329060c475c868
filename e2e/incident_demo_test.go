package e2e

import "testing"

func TestTheDemoShowsTroubleInEveryPaneWithNoKubeconfig(t *testing.T) {
	t.Parallel()
	screen := newOperator(t).open(t, 160, 45, "demo")
	screen.waitForText(t, "demo", "6/6 live", "shop/search", "0/4 ready", "db/orders", "lost zone")
	screen.waitForText(t, "backlog")
	screen.resize(t, 80, 24)
	screen.waitForText(t, "Exports", "Endpoints", "Volumes", "Nodes", "? help")
	screen.press(t, "q")
	screen.expectRestored(t)
	if code := screen.wait(t); code != 0 {
		t.Errorf("quitting gave exit %d", code)
	}
}
