package clustersets

import (
	"cmp"
	"iter"
	"maps"
	"slices"

	"github.com/kubectl-fleet/kubectl-fleet/internal/engine"
	"github.com/kubectl-fleet/kubectl-fleet/internal/joins"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/mcs"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/sets"
)

// Controller is one workload of a federation or multi-cluster control plane. Its object or its pods may be all that we see of it.
type Controller struct {
	*mcs.Component
	Ref  event.Ref
	Pods []*kinds.Pod
	// Workload also has the pods that no owner reference ties to it.
	Workload joins.Workload
}

// ControlPlane is what one namespace has of them.
type ControlPlane struct {
	Controllers []*Controller
	// Balancers are those of a federation's API server.
	Balancers sets.Set[*kinds.Service]
	workloads sets.Set[*kinds.Workload]
	pods      sets.Set[*kinds.Pod]
}

type controlPlanes struct {
	byNamespace map[kinds.Key]*ControlPlane
	// ordinary is the last pod that was no controller's, which spares its replicas the search.
	ordinary struct {
		shape     *kinds.Shape
		namespace string
	}
}

var (
	controlPlanesOf = engine.NewJoin[controlPlanes](kinds.Pods, kinds.Deployments, kinds.StatefulSets, kinds.Services).Of
	// ControlPlanes are the namespaces that have one.
	ControlPlanes = engine.NewSubjects(func(c *engine.Cluster) iter.Seq[kinds.Key] { return maps.Keys(controlPlanesOf(c).byNamespace) })
)

// ControlPlaneOf returns one of ControlPlanes, or nil.
func ControlPlaneOf(c *engine.Cluster, key kinds.Key) *ControlPlane {
	engine.ReadSubject(c, ControlPlanes, key)
	return controlPlanesOf(c).byNamespace[key]
}

// Controllers returns all of a cluster's, in a fixed order.
func Controllers(c *engine.Cluster) (all []*Controller) {
	regrouped.Read(c, engine.Whole)
	for _, key := range slices.SortedFunc(maps.Keys(controlPlanesOf(c).byNamespace), kinds.Key.Compare) {
		all = append(all, ControlPlaneOf(c, key).Controllers...)
	}
	return all
}

// ControlPlaneDown returns the root finding of a workload that is such a controller, so that its Services are no second incident.
func ControlPlaneDown(j *engine.Judgement, namespace string, workload kinds.Owner) *event.Finding {
	for f := range j.FindingsIn(j.Cluster, ControlPlanes, kinds.Key{Namespace: namespace}) {
		if f.Severity != event.Info && f.CausedBy == "" && f.Object.Kind == workload.Kind && f.Object.Name == workload.Name {
			return f
		}
	}
	return nil
}

// Update implements engine.Joiner.
func (x *controlPlanes) Update(c *engine.Cluster, _ kinds.Resource, key kinds.Key, old, current kinds.Object) {
	counts := x.counts(current)
	if !counts && !x.counts(old) {
		return
	}
	key.Name = ""
	plane := cmp.Or(x.byNamespace[key], &ControlPlane{})
	replace(&plane.pods, old, current, counts)
	replace(&plane.workloads, old, current, counts)
	replace(&plane.Balancers, old, current, counts)
	before := plane.Controllers
	if plane.group(); x.byNamespace == nil {
		x.byNamespace = map[kinds.Key]*ControlPlane{}
	}
	if x.byNamespace[key] = plane; len(plane.Controllers)+len(plane.Balancers) == 0 {
		delete(x.byNamespace, key)
	}
	engine.Mark(c, ControlPlanes, key)
	if !slices.EqualFunc(before, plane.Controllers, func(a, b *Controller) bool {
		x, y := a.outline(), b.outline()
		return x.Key == y.Key && x.Wanted == y.Wanted && x.Ready == y.Ready && x.Env == y.Env && a.Component == b.Component
	}) {
		identityChanged(c)
	}
}

func replace[T engine.Indexable](set *sets.Set[T], old, current kinds.Object, counts bool) {
	set.Remove(engine.As[T](old))
	if object, is := current.(T); is && counts {
		set.Add(object)
	}
}

func (x *controlPlanes) counts(object kinds.Object) bool {
	switch o := object.(type) {
	case *kinds.Service:
		return mcs.IsFederationAPI(o)
	case *kinds.Workload:
		return !o.Deleting() && mcs.ComponentOf(o.Namespace, o.Name, o.PodLabels) != nil
	case *kinds.Pod:
		if !joins.Active(o) || o.Owner.Kind == "Job" || o.Shape == x.ordinary.shape && o.Namespace == x.ordinary.namespace {
			return false
		}
		if componentOf(o) != nil {
			return true
		}
		if o.Owner.Name != "" {
			x.ordinary.shape, x.ordinary.namespace = o.Shape, o.Namespace
		}
	}
	return false
}

func componentOf(pod *kinds.Pod) *mcs.Component {
	return mcs.ComponentOf(pod.Namespace, cmp.Or(pod.Workload().Name, pod.Name), pod.Labels)
}

// group gives each pod to its owner or, failing that, to a controller with its labels.
func (p *ControlPlane) group() {
	var all []*Controller
	for _, w := range slices.SortedFunc(p.workloads.All(), func(a, b *kinds.Workload) int { return cmp.Compare(a.Name+a.Kind, b.Name+b.Kind) }) {
		all = append(all, &Controller{
			Component: mcs.ComponentOf(w.Namespace, w.Name, w.PodLabels), Workload: joins.Workload{Key: w.Key, Object: w},
			Ref: w.Ref(),
		})
	}
	for _, pod := range kinds.ByName(p.pods.All()) {
		owner := pod.Workload()
		at := slices.IndexFunc(all, func(u *Controller) bool { return u.Ref.Kind == owner.Kind && u.Ref.Name == owner.Name })
		if at < 0 {
			at = slices.IndexFunc(all, func(u *Controller) bool {
				if w := u.Workload.Object; w != nil {
					return w.PodLabels != "" && pod.Labels.Contains(w.PodLabels)
				}
				return owner.Name == "" && u.Pods[0].Labels == pod.Labels && u.Component == componentOf(pod)
			})
		}
		if at < 0 {
			ref := event.Ref{Group: "apps", Kind: owner.Kind, Namespace: pod.Namespace, Name: owner.Name}
			if !slices.Contains([]string{"Deployment", "StatefulSet", "DaemonSet", "ReplicaSet"}, owner.Kind) {
				ref = kinds.Pods.Ref(&pod.Meta)
			}
			at, all = len(all), append(all, &Controller{Component: componentOf(pod), Ref: ref})
		}
		u := all[at]
		u.Pods = append(u.Pods, pod)
		if u.Workload.Pods.Add(pod); pod.Ready {
			u.Workload.ReadyPods++
		} else {
			u.Workload.Troubled.Add(pod)
		}
	}
	p.Controllers = all
}

// ScaledToZero reports whether the controller has been switched off.
func (u *Controller) ScaledToZero() bool {
	return u.Workload.Object != nil && u.Workload.Object.Wanted == 0
}

// outline has only what an identity depends on. It counts by the pods where there are any, because a status follows them late.
func (u *Controller) outline() *kinds.Workload {
	w := &kinds.Workload{Meta: kinds.Meta{Key: kinds.Key{Namespace: u.Ref.Namespace, Name: u.Ref.Name}}, Wanted: 1}
	if object := u.Workload.Object; object != nil {
		w.PodLabels, w.Env, w.Wanted, w.Ready = object.PodLabels, object.Env, min(object.Wanted, 1), min(object.Ready, 1)
	} else {
		w.PodLabels = u.Pods[0].Labels
	}
	if u.Pods != nil {
		w.Ready = min(u.Workload.ReadyPods, 1)
	}
	return w
}
