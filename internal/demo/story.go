package demo

import (
	"fmt"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubectl-fleet/kubectl-fleet/internal/demo/fixture"
	"github.com/kubectl-fleet/kubectl-fleet/internal/demo/sim"
	"github.com/kubectl-fleet/kubectl-fleet/internal/demo/sim/control"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
)

const (
	// storyLength is how long the story takes before it starts again.
	storyLength = 6 * time.Minute
	// releaseInterval is the time between ordinary rollouts, which must raise nothing.
	releaseInterval = 8 * time.Second
)

// story says what happens when. Every time is a multiple of tick.
var story = map[time.Duration]func(*fleet){
	0:                 func(f *fleet) { f.gkeEast.SetSilent(preemptibleNode(f.round).Name, true) },
	3 * time.Second:   func(f *fleet) { f.scaleTenants(2, 1400*time.Millisecond) },
	15 * time.Second:  func(f *fleet) { releasePricing(true, f.gkeWest) },
	75 * time.Second:  (*fleet).replaceKilledNode,
	100 * time.Second: func(f *fleet) { f.scaleTenants(1, 0) },
	110 * time.Second: func(f *fleet) { f.us1.Put(cartPolicy()) },
	145 * time.Second: func(f *fleet) { f.us1.Remove(cartPolicy()) },
	150 * time.Second: func(f *fleet) { f.setZoneSilent(false) },
	170 * time.Second: func(f *fleet) { releasePricing(false, f.eu1, f.us1, f.gkeWest) },
	180 * time.Second: func(f *fleet) { f.endOutage = f.ap1.Refuse() },
	205 * time.Second: func(f *fleet) { f.endOutage() },
	240 * time.Second: func(f *fleet) { f.setZoneSilent(true) },
	270 * time.Second: func(f *fleet) { releasePricing(true, f.eu1) },
	320 * time.Second: func(f *fleet) { releasePricing(true, f.us1) },
	// A release spreads the pods of the killed node over all three nodes again.
	300 * time.Second: func(f *fleet) { release(f.gkeEast, "shop", "frontend", f.round) },
}

func (f *fleet) play(elapsed time.Duration) {
	f.round = int(elapsed / storyLength)
	if happen := story[elapsed%storyLength]; happen != nil {
		happen(f)
	}
	if elapsed%releaseInterval == 0 {
		n := int(elapsed / releaseInterval)
		turns := []struct {
			cluster *control.Plane
			app     string
		}{{f.eu1, "cart"}, {f.ap1, "cart"}, {f.gkeWest, "web"}, {f.eu1, "checkout"}}
		release(turns[n%len(turns)].cluster, "shop", turns[n%len(turns)].app, n)
	}
}

func editDeployment(c *control.Plane, namespace, app string, change func(*appsv1.DeploymentSpec)) {
	sim.Edit(c.Cluster, deployment(namespace, app, 0), func(d *appsv1.Deployment) {
		change(&d.Spec)
		d.Generation++
	})
}

func release(c *control.Plane, namespace, app string, number int) {
	editDeployment(c, namespace, app, func(spec *appsv1.DeploymentSpec) {
		spec.Template.Spec.Containers[0].Image = fmt.Sprintf("registry.example/%s:2.%d", app, number)
	})
}

// scaleTenants changes many Services at once, while the endpoints controller writes once an interval.
func (f *fleet) scaleTenants(replicas int32, interval time.Duration) {
	f.us1.EndpointInterval = interval
	for i := range tenants {
		editDeployment(f.us1, "tenants", tenant(i), func(spec *appsv1.DeploymentSpec) { spec.Replicas = &replicas })
	}
}

// cartPolicy admits checkout to cart, and forgets that search calls it too. Every pod stays Ready.
func cartPolicy() *networkingv1.NetworkPolicy {
	app := func(name string) *metav1.LabelSelector {
		return &metav1.LabelSelector{MatchLabels: map[string]string{fixture.AppLabel: name}}
	}
	return &networkingv1.NetworkPolicy{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "restrict-cart"}, Spec: networkingv1.NetworkPolicySpec{
		PodSelector: *app("cart"), Ingress: []networkingv1.NetworkPolicyIngressRule{{From: []networkingv1.NetworkPolicyPeer{{PodSelector: app("checkout")}}}},
	}}
}

func (f *fleet) replaceKilledNode() {
	f.gkeEast.RemoveNode(preemptibleNode(f.round).Name)
	f.gkeEast.AddNode(preemptibleNode(f.round + 3))
}

func (f *fleet) setZoneSilent(silent bool) {
	for _, node := range sim.List(f.eu2.Cluster, &corev1.Node{}) {
		if node.Labels[corev1.LabelTopologyZone] == lostZone {
			f.eu2.SetSilent(node.Name, silent)
		}
	}
}

// A release of shop/pricing that cannot start goes out cluster by cluster. It never reaches ap-1.

func pricing(replicas int32) *appsv1.Deployment {
	d := deployment("shop", "pricing", replicas)
	d.Spec.Strategy.Type = appsv1.RecreateDeploymentStrategyType
	setPricingRelease(d, false)
	return d
}

func setPricingRelease(d *appsv1.Deployment, bad bool) {
	template := &d.Spec.Template
	metav1.SetMetaDataAnnotation(&d.ObjectMeta, kinds.ChangeCauseAnnotation, "cache the exchange rates")
	template.Annotations = nil
	template.Spec.Containers[0].Image = "registry.example/pricing:v2.41.0"
	if bad {
		d.Annotations[kinds.ChangeCauseAnnotation] = "new tax engine"
		template.Annotations = map[string]string{fixture.CrashAnnotation: "open /etc/pricing/tax-rules.yaml: no such file or directory"}
		template.Spec.Containers[0].Image = "registry.example/pricing:v2.42.0"
	}
}

func (f *fleet) runPricing() {
	for c, replicas := range map[*control.Plane]int32{f.eu1: 5, f.us1: 4, f.gkeWest: 2, f.ap1: 3} {
		c.Put(pricing(replicas), fixture.Service("shop", "pricing"))
	}
}

func releasePricing(bad bool, clusters ...*control.Plane) {
	for _, c := range clusters {
		sim.Edit(c.Cluster, pricing(0), func(d *appsv1.Deployment) {
			setPricingRelease(d, bad)
			d.Generation++
		})
	}
}
