// Package control plays the controllers, scheduler and kubelets of a simulated cluster. Each pass
// reads the whole cluster, which suits hundreds of pods and not thousands.
package control

import (
	"reflect"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kubectl-fleet/kubectl-fleet/internal/demo/fixture"
	"github.com/kubectl-fleet/kubectl-fleet/internal/demo/sim"
)

// Plane is all that acts on one cluster by itself. It is not safe for concurrent use, but the
// cluster may be read and written meanwhile.
type Plane struct {
	*sim.Cluster

	// EndpointInterval is the least time between two writes of EndpointSlices: a long one makes a backlog.
	EndpointInterval time.Duration

	silent        map[string]bool
	orphanedSince map[types.UID]time.Time
	queue         []types.UID
	lastPublished time.Time
	// serial numbers names and addresses.
	serial int
}

// New returns the controllers of a cluster. Nothing happens until Step is called.
func New(cluster *sim.Cluster) *Plane {
	return &Plane{Cluster: cluster, silent: map[string]bool{}, orphanedSince: map[types.UID]time.Time{}}
}

// Step does all that is due by the cluster's clock.
func (p *Plane) Step() {
	p.renewLeases()
	// One controller's write is work for another; the limit is for a client that never stops writing.
	for range 10 {
		before := p.Version()
		p.monitorNodes()
		p.syncDeployments()
		p.syncStatefulSets()
		p.schedule()
		p.runPods()
		p.publishEndpoints()
		if p.Version() == before {
			return
		}
	}
}

func (p *Plane) age(object sim.Object) time.Duration {
	return p.Now().Sub(object.GetCreationTimestamp().Time)
}

func (p *Plane) next() int {
	p.serial++
	return p.serial
}

func (p *Plane) delete(object sim.Object) {
	sim.Edit(p.Cluster, object, func(stored sim.Object) { sim.MarkDeleted(stored, nil, p.Now()) })
}

func named(namespace, name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: namespace, Name: name}
}

func ownedBy(owner sim.Object, kind schema.GroupVersionKind) []metav1.OwnerReference {
	return []metav1.OwnerReference{*metav1.NewControllerRef(owner, kind)}
}

// publishEndpoints queues the Services whose slice is out of date, and writes them first come, first served.
func (p *Plane) publishEndpoints() {
	now, pods := p.Now(), sim.List(p.Cluster, &corev1.Pod{})
	outdated := map[types.UID]*discoveryv1.EndpointSlice{}
	for _, service := range sim.List(p.Cluster, &corev1.Service{}) {
		if len(service.Spec.Selector) == 0 {
			continue
		}
		want := fixture.EndpointSlice(service, slices.DeleteFunc(slices.Clone(pods), func(pod *corev1.Pod) bool {
			return !selects(service.Spec.Selector, service.Namespace, pod) || pod.Status.PodIP == ""
		}))
		if have, found := sim.Get(p.Cluster, want); found && reflect.DeepEqual(have.Endpoints, want.Endpoints) {
			continue
		}
		outdated[service.UID] = want
		if !slices.Contains(p.queue, service.UID) {
			p.queue = append(p.queue, service.UID)
		}
	}
	p.queue = slices.DeleteFunc(p.queue, func(service types.UID) bool { return outdated[service] == nil })
	for len(p.queue) > 0 && now.Sub(p.lastPublished) >= p.EndpointInterval {
		p.Put(outdated[p.queue[0]])
		p.queue, p.lastPublished = p.queue[1:], now
	}
}
