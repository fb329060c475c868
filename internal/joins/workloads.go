package joins

import (
	"iter"
	"slices"
	"strings"

	"github.com/kubectl-fleet/kubectl-fleet/internal/engine"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/sets"
)

// Workload joins an owner to its pods. Its tallies are kept up one pod at a time, so that a change costs the
// same however many pods it has.
type Workload struct {
	// Key is the subject's, whose name is "Kind/name".
	Key kinds.Key
	// Object is nil for an owner whose kind is not watched.
	Object *kinds.Workload
	Pods   sets.Bag[*kinds.Pod]
	// Troubled are the pods that are terminating, are not Ready, were ended by a kubelet or have had a short run.
	Troubled  sets.Bag[*kinds.Pod]
	ReadyPods int32
	// FromZero is set from when we saw it scaled up from no replicas until a pod is Ready.
	FromZero bool
}

type ownerKey struct {
	namespace string
	kinds.Owner
}

type workloadJoin struct{ byOwner map[ownerKey]*Workload }

var (
	workloadsOf = engine.NewJoin[workloadJoin](kinds.Pods, kinds.Deployments, kinds.StatefulSets, kinds.DaemonSets).Of
	// Workloads are the subjects for every owner of pods, and for each pod in trouble that stands alone.
	Workloads = engine.NewSubjects(func(c *engine.Cluster) iter.Seq[kinds.Key] {
		return func(yield func(kinds.Key) bool) {
			for _, w := range workloadsOf(c).byOwner {
				if !yield(w.Key) {
					return
				}
			}
		}
	})
)

// WorkloadKey is an owner's key among Workloads.
func WorkloadKey(namespace string, owner kinds.Owner) kinds.Key {
	return kinds.Key{Namespace: namespace, Name: owner.Kind + "/" + owner.Name}
}

// Owner is the reverse of WorkloadKey.
func (w *Workload) Owner() kinds.Owner { return ownerOf(w.Key) }

func ownerOf(key kinds.Key) kinds.Owner {
	kind, name, _ := strings.Cut(key.Name, "/")
	return kinds.Owner{Kind: kind, Name: name}
}

// Update implements engine.Joiner.
func (x *workloadJoin) Update(c *engine.Cluster, r kinds.Resource, key kinds.Key, old, current kinds.Object) {
	if r == kinds.Pods {
		x.count(c, engine.As[*kinds.Pod](current), +1)
		x.count(c, engine.As[*kinds.Pod](old), -1)
		return
	}
	x.change(c, ownerKey{key.Namespace, kinds.Owner{Kind: r.Info().Kind, Name: key.Name}}, func(w *Workload) {
		object := engine.As[*kinds.Workload](current)
		w.FromZero = w.FromZero || w.Object != nil && object != nil && w.Object.Wanted == 0 && object.Wanted > 0 && w.ReadyPods == 0
		w.Object = object
	})
}

func (x *workloadJoin) count(c *engine.Cluster, pod *kinds.Pod, by int) {
	if pod == nil {
		return
	}
	troubled := pod.Failure != nil || pod.Deleting() || pod.Phase == kinds.Finished && pod.Owner.Kind == "ReplicaSet" ||
		pod.Phase != kinds.Finished && (!pod.Ready || pod.Restarts != nil && len(pod.Restarts.Containers) > 0)
	owner := pod.Workload()
	// A static pod's owner is its node, whose other static pods are no replicas of it.
	if owner.Name == "" || owner.Kind == "Node" {
		if owner = (kinds.Owner{Kind: "Pod", Name: pod.Name}); !troubled {
			return
		}
	}
	x.change(c, ownerKey{pod.Namespace, owner}, func(w *Workload) {
		if w.Pods.Put(pod, by > 0); troubled {
			w.Troubled.Put(pod, by > 0)
		}
		if pod.Ready && Active(pod) {
			w.ReadyPods, w.FromZero = w.ReadyPods+int32(by), false
		}
	})
}

func (x *workloadJoin) change(c *engine.Cluster, key ownerKey, change func(*Workload)) {
	w := x.byOwner[key]
	if w == nil {
		if x.byOwner == nil {
			x.byOwner = map[ownerKey]*Workload{}
		}
		w = &Workload{Key: WorkloadKey(key.namespace, key.Owner)}
		x.byOwner[ownerKey{key.namespace, w.Owner()}] = w
	}
	if change(w); w.Object == nil && w.Pods.Len() == 0 {
		delete(x.byOwner, key)
	}
	engine.Mark(c, Workloads, w.Key)
}

// WorkloadOf returns one of Workloads, or nil.
func WorkloadOf(c *engine.Cluster, key kinds.Key) *Workload {
	engine.ReadSubject(c, Workloads, key)
	return workloadsOf(c).byOwner[ownerKey{key.Namespace, ownerOf(key)}]
}

// PodsOf returns a workload's pods, by name.
func PodsOf(c *engine.Cluster, namespace string, owner kinds.Owner) []*kinds.Pod {
	if w := WorkloadOf(c, WorkloadKey(namespace, owner)); w != nil {
		return kinds.ByName(w.Pods.All())
	}
	return nil
}

// ServicesSelecting returns the keys of the Services that select a set of labels which some pod or template has.
func ServicesSelecting(c *engine.Cluster, namespace string, labels kinds.Labels) (keys []kinds.Key) {
	groupsChanged.Read(c, kinds.Key{Namespace: namespace})
	if selectors := EndpointsOf(c).Namespaces[namespace]; selectors != nil && selectors.Groups[labels] != nil {
		for s := range selectors.Groups[labels].Services.All() {
			keys = append(keys, s.Key)
		}
	}
	slices.SortFunc(keys, kinds.Key.Compare)
	return keys
}
