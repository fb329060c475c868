package joins

import (
	"slices"

	"github.com/kubectl-fleet/kubectl-fleet/internal/engine"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
)

// HeldWorkload returns the Deployment, StatefulSet or DaemonSet that an owner names, or nil.
func HeldWorkload(c *engine.Cluster, namespace string, owner kinds.Owner) *kinds.Workload {
	resource, known := kinds.WorkloadResource(owner.Kind)
	if !known || resource.Info().Access == kinds.OnDemand {
		return nil
	}
	return engine.Get[*kinds.Workload](c, resource, kinds.Key{Namespace: namespace, Name: owner.Name})
}

// WorkloadsBehind returns, by name, the workloads whose template or whose pods a Service selects.
func WorkloadsBehind(c *engine.Cluster, s *Service) []*kinds.Workload {
	var workloads []*kinds.Workload
	for g := range s.Groups.All() {
		workloads = slices.AppendSeq(workloads, g.Workloads.All())
	}
	for _, owner := range s.Owners() {
		if w := HeldWorkload(c, s.Key.Namespace, owner); w != nil {
			workloads = append(workloads, w)
		}
	}
	return slices.Compact(kinds.ByName(slices.Values(workloads)))
}

// Pods returns the pods that the Service selects, in no order.
func (s *Service) Pods() []*kinds.Pod { return slices.Collect(s.EachPod) }

// Owners returns the workloads of the pods that the Service selects, in no order and some more than once.
func (s *Service) Owners() (owners []kinds.Owner) {
	for g := range s.Groups.All() {
		// Pods with the same labels have the same owner.
		if pod := g.Pods.Any(); pod != nil {
			owners = append(owners, pod.Workload())
		}
	}
	return owners
}

// EachPod yields the pods that the Service selects, in no order.
func (s *Service) EachPod(yield func(*kinds.Pod) bool) {
	for g := range s.Groups.All() {
		for pod := range g.Pods.All() {
			if !yield(pod) {
				return
			}
		}
	}
}

// SelectsAllOf reports whether the Service selects every pod and template that another does.
func (s *Service) SelectsAllOf(other *Service) bool {
	for g := range other.Groups.All() {
		if !g.Labels.Contains(s.Object.Selector) {
			return false
		}
	}
	return true
}

// SlicesChanged is when the Service's endpoints last did, or zero if nothing proves it.
func (s *Service) SlicesChanged() (latest kinds.Time) {
	for slice := range s.Slices.All() {
		if !s.Counts(slice) {
			continue
		}
		if slice.Changed == 0 {
			return 0
		}
		latest = max(latest, slice.Changed)
	}
	return latest
}
