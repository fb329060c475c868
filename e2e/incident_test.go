package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/reasons"
	"github.com/kubectl-fleet/kubectl-fleet/internal/demo/fixture"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/testing/controlplane"
)

// incidentFleet is two real clusters, watched both as JSON and on a screen.
type incidentFleet struct {
	east, west               *controlplane.Cluster
	eastKubelet, westKubelet *controlplane.Kubelet
	operator                 *operator
	stream                   *follower
	screen                   *terminal
}

// TestIncidents plays incidents one after another. East loses a node, which takes Kubernetes a
// minute to notice, and the others happen in west meanwhile.
func TestIncidents(t *testing.T) {
	t.Parallel()
	clusters := controlplane.StartAll(t,
		controlplane.Options{Name: "east", Controllers: true, Scheduler: true},
		controlplane.Options{Name: "west", Controllers: true, Scheduler: true, StreamingLists: true})
	f := &incidentFleet{east: clusters[0], west: clusters[1]}
	f.eastKubelet = f.east.StartKubelet(t, fixture.Node("spot-1", "east-a"), fixture.Node("spot-2", "east-a"), fixture.Node("spot-3", "east-a"))
	f.westKubelet = f.west.StartKubelet(t, fixture.Node("worker-a", "west-a"), fixture.Node("worker-b", "west-b"), fixture.Node("worker-c", "west-c"))
	for _, c := range clusters {
		c.Create(t, fixture.Deployment("shop", "web", 3), fixture.Service("shop", "web"))
		waitForReadyEndpoints(t, c, "shop", "web", 3)
	}
	f.east.Create(t, fixture.LoadBalancer("edge", "frontend"), fixture.Ingress("edge", "frontend", "shop.example.com"))
	for i := 1; i <= 3; i++ {
		f.east.Create(t, fixture.Pod("edge", fmt.Sprint("frontend-", i), "frontend", fmt.Sprint("spot-", i)))
	}
	waitForReadyEndpoints(t, f.east, "edge", "frontend", 3)

	f.operator = newOperator(t, f.east.Context(), f.west.Context())
	f.operator.run(t, "status").expect(t, 0)
	f.stream, f.screen = f.operator.follow(t), f.operator.open(t, 200, 50)
	f.stream.waitForState(t, "east", event.Live)
	f.stream.waitForState(t, "west", event.Live)
	f.screen.waitForText(t, "2/2 live", "✔ No problems")
	f.screen.waitForNoText(t, "read-only")

	lastHeartbeat := f.eastKubelet.Silence(t, "spot-1")
	f.rollOutInWest(t)
	t.Run("a killed node is silent", func(t *testing.T) { f.nodeFallsSilent(t, lastHeartbeat) })
	// By now every threshold that the rollout could have crossed has passed.
	t.Run("a rolling update is quiet", f.westHasBeenQuiet)
	t.Run("an export fails with no error", f.exportConflict)
	t.Run("the federation control plane never comes up", f.federationDown)
	t.Run("a pod and its volumes are in different zones", f.zoneConflicts)
	t.Run("the killed node is marked, and comes back", func(t *testing.T) { f.nodeIsMarkedAndReturns(t, lastHeartbeat) })
}

func (f *incidentFleet) rollOutInWest(t *testing.T) {
	for _, version := range []string{"2.0", "3.0"} {
		setImage(t, f.west, "shop", "web", "registry.example/web:"+version)
		eventually(t, "the rollout to finish", func() bool {
			d, err := f.west.Client.AppsV1().Deployments("shop").Get(t.Context(), "web", metav1.GetOptions{})
			return err == nil && d.Status.ObservedGeneration == d.Generation && d.Status.UpdatedReplicas == 3 && d.Status.Replicas == 3 && d.Status.ReadyReplicas == 3
		})
	}
	f.operator.run(t, "status", "--context", "west").expect(t, 0)
}

func (f *incidentFleet) westHasBeenQuiet(t *testing.T) {
	// The lag figures show that the watch saw the new pods.
	f.stream.waitFor(t, "lag figures for west", func(e event.Event) bool { return e.Lag != nil && e.Lag.Context == "west" })
	for _, alarm := range f.stream.alarms(t) {
		if alarm.Finding.Context == "west" {
			t.Errorf("a healthy rollout raised %+v", alarm.Finding)
		}
	}
}

func (f *incidentFleet) federationDown(t *testing.T) {
	components := []*appsv1.Deployment{fixture.FederationComponent("apiserver"), fixture.FederationComponent("controller-manager")}
	for _, d := range components {
		f.west.Create(t, d)
	}
	for _, d := range components {
		finding := waitForSaying(t, f.stream, reasons.ControlPlaneDown, "federation-system/"+d.Name, "InvalidImageName", d.Spec.Template.Spec.Containers[0].Image)
		expectAlarm(t, finding, "west")
	}
	f.screen.waitForText(t, "federation-system/apiserver", "InvalidImageName")

	for _, d := range components {
		setImage(t, f.west, d.Namespace, d.Name, "registry.example/fcp-amd64:v1.9.0")
		f.stream.waitForFinding(t, event.Resolved, reasons.ControlPlaneDown, "federation-system/"+d.Name)
	}
}

func setImage(t *testing.T, c *controlplane.Cluster, namespace, deployment, image string) {
	t.Helper()
	patch := fmt.Sprintf(`[{"op":"replace","path":"/spec/template/spec/containers/0/image","value":%q}]`, image)
	_, err := c.Client.AppsV1().Deployments(namespace).Patch(t.Context(), deployment, types.JSONPatchType, []byte(patch), metav1.PatchOptions{})
	must(t, err)
}

func waitForReadyEndpoints(t *testing.T, c *controlplane.Cluster, namespace, service string, want int) {
	t.Helper()
	eventually(t, fmt.Sprintf("%d ready endpoints of %s", want, service), func() bool {
		list, err := c.Client.DiscoveryV1().EndpointSlices(namespace).List(t.Context(), metav1.ListOptions{LabelSelector: "kubernetes.io/service-name=" + service})
		must(t, err)
		ready := 0
		for _, slice := range list.Items {
			for _, endpoint := range slice.Endpoints {
				if *endpoint.Conditions.Ready {
					ready++
				}
			}
		}
		return ready == want
	})
}

func nodeIsReady(t *testing.T, c *controlplane.Cluster, name string) bool {
	t.Helper()
	node, err := c.Client.CoreV1().Nodes().Get(t.Context(), name, metav1.GetOptions{})
	must(t, err)
	return slices.ContainsFunc(node.Status.Conditions, func(c corev1.NodeCondition) bool {
		return c.Type == corev1.NodeReady && c.Status == corev1.ConditionTrue
	})
}

// waitForSaying waits for an open finding whose summary, evidence and advice hold all the texts between them.
func waitForSaying(t *testing.T, stream *follower, reason event.Reason, path string, texts ...string) *event.Finding {
	t.Helper()
	return stream.waitFor(t, fmt.Sprintf("%s %s to say %q", reason, path, texts), func(e event.Event) bool {
		f := e.Finding
		return e.Type != event.Resolved && isAbout(f, reason, path) &&
			containsAll(strings.Join(slices.Concat([]string{f.Summary, f.Advice}, f.Evidence, f.Inferred), "\n"), texts)
	}).Finding
}

// expectAlarm checks that a finding is above info, in this context, and offers exactly these actions.
func expectAlarm(t *testing.T, f *event.Finding, context string, actions ...string) {
	t.Helper()
	if f.Context != context || f.Severity == event.Info || !slices.Equal(f.Actions, actions) || f.Advice == "" || !strings.HasPrefix(f.Check, "kubectl ") {
		t.Errorf("want a warning or worse in %s, with advice, a kubectl command and actions %q; got %+v", context, actions, f)
	}
}
