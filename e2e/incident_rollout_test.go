package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kubectl-fleet/kubectl-fleet/internal/demo/fixture"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/testing/controlplane"
)

// nodeWithLogs returns a node whose kubelet, on loopback, answers for logs with what it was asked.
func nodeWithLogs(t *testing.T) *corev1.Node {
	kubelet := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = fmt.Fprintf(w, "panic: no tax rules; container=%s previous=%s\n", filepath.Base(r.URL.Path), r.URL.Query().Get("previous"))
	}))
	t.Cleanup(kubelet.Close)
	address, node := netip.MustParseAddrPort(kubelet.Listener.Addr().String()), fixture.Node("worker", "a")
	node.Status.Addresses = []corev1.NodeAddress{{Type: corev1.NodeInternalIP, Address: address.Addr().String()}}
	node.Status.DaemonEndpoints.KubeletEndpoint.Port = int32(address.Port())
	return node
}

// TestABadRolloutFromHeadlineToReport has a real cluster break, while a simulated one stays well.
func TestABadRolloutFromHeadlineToReport(t *testing.T) {
	t.Parallel()
	c := controlplane.Start(t, controlplane.Options{Name: "east", Controllers: true, Users: []string{"no-logs"}})
	c.StartKubelet(t, nodeWithLogs(t))
	d := fixture.Deployment("shop", "checkout", 2)
	d.Spec.Strategy.Type, d.Spec.Template.Spec.NodeName = appsv1.RecreateDeploymentStrategyType, "worker"
	c.Create(t, d, fixture.Service("shop", "checkout"))
	waitForReadyEndpoints(t, c, "shop", "checkout", 2)
	// A Recreate rollout leaves no old pod, so only the Deployment's conditions prove that revision 1 served.
	eventually(t, "the Deployment to be available", func() bool {
		d, err := c.Client.AppsV1().Deployments("shop").Get(t.Context(), "checkout", metav1.GetOptions{})
		return err == nil && d.Status.AvailableReplicas == 2
	})
	nextSecond()
	well, west := simulated(t, "west")
	runHealthy(well, "shop", "checkout")

	o := newOperator(t, c.Context(), west)
	screen := o.open(t, 120, 35, "--record", "night.jsonl.zst")
	screen.waitForText(t, "2/2 live", "✔ No problems")
	patch := fmt.Sprintf(`{"metadata": {"annotations": {"kubernetes.io/change-cause": "new tax engine"}}, "spec": {"template": {"metadata": {"annotations": {%q: "x"}},
		"spec": {"containers": [{"name": "app", "image": "registry.example/checkout:2.0", "env": [{"name": "TAX_KEY", "value": "hunter2"}]}]}}}}`, fixture.CrashAnnotation)
	_, err := c.Client.AppsV1().Deployments("shop").Patch(t.Context(), "checkout", types.StrategicMergePatchType, []byte(patch), metav1.PatchOptions{})
	must(t, err)

	screen.waitForText(t, "✖ east shop/checkout", "healthy in west", "1.0 → 2.0", "new tax engine")
	screen.press(t, keyEnter)
	screen.waitForText(t, "rollout undo", "TAX_KEY")
	screen.press(t, "l")
	screen.waitForText(t, "previous run", "panic: no tax rules; container=app previous=true")
	screen.press(t, "q")
	screen.waitForNoText(t, "previous run")
	screen.press(t, "S")
	screen.waitForText(t, "0/2*", "2.0*", "1/1")

	// A run that starts after the page knows the rollout too.
	var printed struct {
		Services []struct {
			event.Service
			Findings []event.Finding
		}
	}
	out := o.run(t, "svc", "chkout", "-o", "json").expect(t, 3).Stdout
	must(t, json.Unmarshal([]byte(out), &printed))
	if len(printed.Services) != 2 || printed.Services[0].Desired != 2 || len(printed.Services[0].Findings) == 0 || !printed.Services[1].Healthy() {
		t.Fatalf("have %s", out)
	}
	f := printed.Services[0].Findings[0]
	if !slices.ContainsFunc(f.Changes, func(c event.Change) bool { return c.Difference() == "1.0 → 2.0" && c.ChangeCause == "new tax engine" }) ||
		!containsAll(f.Fix, []string{"--context east", "rollout undo deployment/checkout --to-revision=1"}) || strings.Contains(out, "hunter2") {
		t.Errorf("have %s", out)
	}
	t.Run("without the right to read logs", func(t *testing.T) { expectNoLogs(t, c) })

	screen.press(t, "\x03")
	screen.expectRestored(t)
	o.run(t, "report", "night.jsonl.zst").expect(t, 0, "shop/checkout", "1.0 → 2.0")
	if all := o.run(t, "report", "night.jsonl.zst", "-o", "json").Stdout; strings.Contains(all, "hunter2") || strings.Contains(all, "no tax rules") {
		t.Errorf("a value or a log was recorded: %s", all)
	}
	replay := o.open(t, 120, 35, "replay", "night.jsonl.zst")
	replay.waitForText(t, "replay")
	replay.press(t, "N")
	replay.waitForText(t, "healthy in west")
	t.Run("rolled back from the incident's card", func(t *testing.T) { rollBackOnScreen(t, o) })
}

// rollBackOnScreen starts after the outage has begun, as somebody who is paged does.
func rollBackOnScreen(t *testing.T, o *operator) {
	screen := o.open(t, 120, 35)
	screen.waitForText(t, "✖ east shop/checkout", "R roll back")
	screen.press(t, "C")
	screen.waitForText(t, "Changes in the last", "rolled out, 1.0 → 2.0")
	screen.press(t, "qi")
	screen.waitForText(t, "Impact", "down and staying down")
	screen.press(t, "R")
	screen.waitForText(t, "Roll back Deployment shop/checkout to revision 1", "y applies it")
	screen.press(t, "y")
	screen.waitForText(t, "✔ east shop/checkout recovered after")
}

func expectNoLogs(t *testing.T, c *controlplane.Cluster) {
	role, err := os.ReadFile(filepath.Join("..", "internal", "output", "rbac", "testdata", "watch-v1.yaml"))
	must(t, err)
	c.CreateYAML(t, string(role))
	c.Grant(t, "no-logs", "kubectl-fleet-watch", "")
	screen := newOperator(t, c.As("no-logs")).open(t, 120, 35)
	screen.waitForText(t, "1/1 live", "shop/checkout")
	screen.press(t, "l")
	screen.waitForText(t, "you may not read logs here")
}
