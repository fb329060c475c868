package control_test

import (
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"

	"github.com/kubectl-fleet/kubectl-fleet/internal/demo/fixture"
	"github.com/kubectl-fleet/kubectl-fleet/internal/demo/sim"
	"github.com/kubectl-fleet/kubectl-fleet/internal/demo/sim/control"
	"github.com/kubectl-fleet/kubectl-fleet/internal/testing/fakeclock"
)

// cluster has a node in each of zones a and b, and a Service "web". Its time is synctest's.
type cluster struct{ *control.Plane }

func inCluster(t *testing.T, test func(*testing.T, cluster)) {
	fakeclock.Test(t, func(t *testing.T) {
		c := cluster{control.New(sim.New(sim.Options{Name: "sim"}))}
		c.AddNode(fixture.Node("node-a", "a"))
		c.AddNode(fixture.Node("node-b", "b"))
		c.Put(fixture.StorageClass("ssd", storagev1.VolumeBindingWaitForFirstConsumer), fixture.Service("shop", "web"))
		test(t, c)
	})
}

func (c cluster) run(seconds int) {
	for range seconds {
		time.Sleep(time.Second)
		c.Step()
	}
}

func (c cluster) pods() []*corev1.Pod { return sim.List(c.Cluster, &corev1.Pod{}) }

func (c cluster) readyEndpoints() (ready int) {
	slice, _ := sim.Get(c.Cluster, fixture.EndpointSlice(fixture.Service("shop", "web"), nil))
	for _, endpoint := range slice.Endpoints {
		if *endpoint.Conditions.Ready {
			ready++
		}
	}
	return ready
}

func (c cluster) expectAfter(t *testing.T, seconds, ready int) {
	t.Helper()
	c.run(seconds)
	if got := c.readyEndpoints(); got != ready {
		t.Fatalf("%d ready endpoints, want %d", got, ready)
	}
}

func TestARolloutKeepsItsCapacity(t *testing.T) {
	inCluster(t, func(t *testing.T, c cluster) {
		web := fixture.Deployment("shop", "web", 2)
		c.Put(web)
		c.expectAfter(t, 3, 2)
		sim.Edit(c.Cluster, web, func(d *appsv1.Deployment) { d.Spec.Template.Spec.Containers[0].Image = "new" })
		for range 4 {
			c.expectAfter(t, 1, 2)
		}
		pods := c.pods()
		if len(pods) != 2 || pods[0].Spec.Containers[0].Image != "new" || pods[0].Spec.NodeName == pods[1].Spec.NodeName {
			t.Errorf("want two new pods on two nodes, got %+v", pods)
		}
	})
}

func TestEndpointsCanBeDelayed(t *testing.T) {
	inCluster(t, func(t *testing.T, c cluster) {
		c.run(1)
		c.EndpointInterval = 12 * time.Second
		c.Put(fixture.Pod("shop", "web-1", "web", "node-a"))
		c.expectAfter(t, 11, 0)
		c.expectAfter(t, 1, 1)
	})
}

func TestASilentNodeIsMarkedAndThenEvicted(t *testing.T) {
	inCluster(t, func(t *testing.T, c cluster) {
		c.Put(fixture.Deployment("shop", "web", 2))
		c.expectAfter(t, 10, 2)
		c.SetSilent("node-a", true)
		c.expectAfter(t, 49, 2)
		c.expectAfter(t, 1, 1)
		c.expectAfter(t, 299, 1)
		c.expectAfter(t, 3, 2)
		c.RemoveNode("node-a")
		if c.run(41); len(c.pods()) != 2 {
			t.Errorf("the deleted node's pod is still there: %+v", c.pods())
		}
	})
}

func TestAStatefulPodStaysWithItsDisk(t *testing.T) {
	inCluster(t, func(t *testing.T, c cluster) {
		web := fixture.StatefulSet("shop", "web", 1, "ssd")
		pin := func(zone string) {
			sim.Edit(c.Cluster, web, func(s *appsv1.StatefulSet) {
				s.Spec.Template.Spec.NodeSelector = map[string]string{corev1.LabelTopologyZone: zone}
			})
		}
		c.Put(web)
		c.expectAfter(t, 3, 1)
		pin("b")
		c.expectAfter(t, 5, 0)
		if why := c.pods()[0].Status.Conditions[0].Message; !strings.Contains(why, "1 node(s) didn't match PersistentVolume's node affinity") {
			t.Errorf("the scheduler said %q", why)
		}
		pin("a")
		c.expectAfter(t, 5, 0) // the stuck pod blocks its own fix
		c.Remove(c.pods()[0])
		c.expectAfter(t, 3, 1)
	})
}
