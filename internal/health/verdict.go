// Package health says what a rule's observations mean: whether a workload serves, how bad a symptom is, how old
// it can be proved to be, and how long to wait. Each is decided here once, for every pane.
package health

import (
	"cmp"
	"slices"

	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/reasons"
	"github.com/kubectl-fleet/kubectl-fleet/internal/joins"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/rule"
	"github.com/kubectl-fleet/kubectl-fleet/internal/sets"
)

// Verdict is how the pods of one workload, or those behind one Service, stand.
type Verdict struct {
	// Workload is the one that is most surely short of pods. It is nil for owners whose kind is not watched,
	// which want the pods that they have.
	Workload        *kinds.Workload
	Wanted, Serving int
	// Unready are the pods that should serve and do not, and Leaving the terminating ones, both by name.
	Unready, Leaving []*kinds.Pod
	// Missing pods do not exist.
	Missing int
	// Rollout names the workload whose new pods are the ones in trouble while old ones serve, if that is so.
	Rollout kinds.Owner

	// One of these is what it is about.
	service *joins.Service
	owner   *joins.Workload
}

// Pods yields all of them. It costs what the workload holds, so it is for one that is in trouble.
func (v Verdict) Pods(yield func(*kinds.Pod) bool) {
	if v.service != nil {
		v.service.EachPod(yield)
	} else {
		v.owner.Pods.All()(yield)
	}
}

// Short reports whether fewer pods serve than are wanted.
func (v *Verdict) Short() bool { return v.Serving < v.Wanted }

// Down reports whether pods are wanted, and none serves.
func (v *Verdict) Down() bool { return v.Serving == 0 && v.Wanted > 0 }

// OfWorkload judges the pods of one owner.
func OfWorkload(j *rule.Judgement, namespace string, owner kinds.Owner) Verdict {
	return OfPods(j, cmp.Or(joins.WorkloadOf(j.Cluster, joins.WorkloadKey(namespace, owner)), &joins.Workload{}))
}

// OfPods is OfWorkload for a caller that has the join.
func OfPods(j *rule.Judgement, w *joins.Workload) Verdict {
	v := Verdict{Serving: int(w.ReadyPods), owner: w}
	excused := v.sort(j, w.Troubled, true)
	v.Wanted = v.Serving + len(v.Unready)
	var only sets.Bag[*kinds.Workload]
	only.Add(w.Object)
	if object := w.Object; object != nil && !j.Known(kinds.Pods, w.Key.Namespace) {
		v.Workload, v.Wanted, v.Serving = object, int(object.Wanted), max(v.Serving, int(object.Ready))
	} else if object != nil {
		v.countMissing(j, only, excused)
		if object.Deleting() || int(object.Wanted) <= excused {
			v.Wanted = 0
		}
	}
	v.findRollout(only)
	return v
}

// OfService judges the pods that a Service selects against what their workloads want.
func OfService(j *rule.Judgement, s *joins.Service) Verdict {
	v := Verdict{Serving: s.ReadyPods, service: s}
	if s.ReadyPods > 0 && s.Ready() == 0 {
		if v.Unready = unpublishable(j, s); len(v.Unready) > 0 {
			v.Serving = 0
		}
	}
	troubled := s.Unready
	if s.Selected != len(s.Backends) {
		troubled = sets.Bag[*kinds.Pod]{}
		for pod := range s.EachPod {
			if !pod.Ready || pod.Deleting() {
				troubled.Add(pod)
			}
		}
	}
	v.countMissing(j, s.Workloads, v.sort(j, troubled, v.Serving > 0))
	v.findRollout(s.Workloads)
	return v
}

// sort fills Unready and Leaving, and counts the pods that are excused from serving.
func (v *Verdict) sort(j *rule.Judgement, pods sets.Bag[*kinds.Pod], mayExcuse bool) (excused int) {
	v.Unready = slices.Grow(v.Unready, pods.Len())
	for pod := range pods.All() {
		switch {
		// A StatefulSet's pod keeps its name from its replacement until it is gone.
		case pod.Phase == kinds.Finished && (pod.Finalizers == "" || pod.Owner.Kind != "StatefulSet"):
		case pod.Deleting():
			v.Leaving = append(v.Leaving, pod)
		case pod.Ready, finishing(pod), v.Serving > 0 && pod.Owner.Kind == "Job":
		case mayExcuse && daemonOnAbsentNode(j, pod):
			excused++
		default:
			v.Unready = append(v.Unready, pod)
		}
	}
	for _, list := range [...][]*kinds.Pod{v.Unready, v.Leaving} {
		slices.SortFunc(list, func(a, b *kinds.Pod) int { return cmp.Compare(a.Name, b.Name) })
	}
	return excused
}

// unpublishable returns the Ready pods, if the controller would list none of them.
func unpublishable(j *rule.Judgement, s *joins.Service) (ready []*kinds.Pod) {
	for pod := range s.EachPod {
		if !joins.Active(pod) || !pod.Ready {
			continue
		}
		otherFamily := s.Object.Families != 0 && pod.Families != 0 && s.Object.Families&pod.Families == 0
		needsNode := pod.Node != "" && !s.Object.PublishNotReady && j.Known(kinds.EndpointSlices, s.Key.Namespace)
		if !otherFamily && (!needsNode || j.FindingOf(joins.Nodes, rule.Named(pod.Node), reasons.NodeDeleted) == nil) {
			return nil
		}
		ready = append(ready, pod)
	}
	return ready
}

// countMissing believes a workload's status where it has more pods than we count: operators relabel pods at run
// time, and a hub's workloads run elsewhere.
func (v *Verdict) countMissing(j *rule.Judgement, workloads sets.Bag[*kinds.Workload], excused int) {
	existing, replicas, unaccounted := v.Serving+len(v.Unready), -excused, 0
	for w := range workloads.All() {
		if w.Deleting() || w.Wanted == 0 {
			continue
		}
		replicas += int(w.Wanted)
		switch {
		case w.Failure != "":
			unaccounted += int(w.Wanted)
		case w.Kind == "DaemonSet":
			unaccounted += int(max(0, w.Wanted-w.Actual)) + len(v.Unready)
		default:
			unaccounted += int(max(0, w.Wanted-w.Ready))
		}
		if v.Workload == nil || compareNeed(w, v.Workload) < 0 {
			v.Workload = w
		}
	}
	// A StatefulSet still counts a deleted pod that stays Ready, and makes no other while it is there.
	for _, pod := range v.Leaving {
		if pod.Ready && pod.Owner.Kind == "StatefulSet" && Overstayed(j, pod) {
			unaccounted++
		}
	}
	if v.Wanted = existing; v.Workload == nil {
		return
	}
	if j.Known(kinds.Pods, v.Workload.Namespace) {
		v.Missing = max(0, replicas-existing)
	}
	if v.Missing > 0 && j.FindingOf(joins.Controller, rule.Whole) == nil {
		v.Missing = max(0, min(v.Missing, unaccounted-len(v.Unready)))
	}
	v.Wanted = max(v.Serving, min(existing+v.Missing, max(1, replicas)))
}

// compareNeed puts first the workload that is most surely short of pods.
func compareNeed(a, b *kinds.Workload) int {
	return cmp.Or(cmp.Compare(b.Failure, a.Failure), cmp.Compare(b.Wanted-b.Ready, a.Wanted-a.Ready), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Kind, b.Kind))
}

// findRollout looks for new pods that fail while old ones serve, and for a new template that gets no pods at all.
func (v *Verdict) findRollout(workloads sets.Bag[*kinds.Workload]) {
	if v.Serving == 0 {
		return
	}
	if len(v.Unready) > 0 {
		if newest := slices.MaxFunc(v.Unready, func(a, b *kinds.Pod) int { return cmp.Compare(a.Created, b.Created) }); v.replacesServingPod(newest) {
			v.Rollout = newest.Workload()
		}
		return
	}
	for w := range workloads.All() {
		if w.Kind != "Deployment" || w.Rollout.Paused || w.Updated >= w.Wanted {
			continue
		}
		if refused := w.Failure != "" && w.Actual >= w.Wanted; (refused || w.Stalled.Type != "" && v.Missing == 0) && (v.Rollout.Name == "" || w.Name < v.Rollout.Name) {
			v.Rollout, v.Workload = w.AsOwner(), w
		}
	}
}

func (v *Verdict) replacesServingPod(pod *kinds.Pod) bool {
	revision, owner := kinds.RevisionOf(pod.Labels), pod.Workload()
	if revision == "" {
		return false
	}
	for old := range v.Pods {
		// Timestamps have whole seconds. A Deployment would soon remove a failing pod that was the older of two.
		older := old.Created < pod.Created || old.Created == pod.Created && pod.Created != 0 && owner.Kind == "Deployment"
		if old.Labels != pod.Labels && old.Ready && joins.Active(old) && older && old.Workload() == owner {
			if other := kinds.RevisionOf(old.Labels); other != "" && other != revision {
				return true
			}
		}
	}
	return false
}
