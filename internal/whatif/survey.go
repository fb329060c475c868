// Package whatif foretells what the loss of zones, nodes or clusters would do. It only reads.
package whatif

import (
	"context"
	"maps"
	"slices"

	"github.com/kubectl-fleet/kubectl-fleet/internal/explain/scheduling"
	"github.com/kubectl-fleet/kubectl-fleet/internal/joins"
	"github.com/kubectl-fleet/kubectl-fleet/internal/joins/clustersets"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/rule"
	"github.com/kubectl-fleet/kubectl-fleet/internal/sets"
)

// Survey is one cluster at one moment. It holds nothing that the engine changes, so diagnosis can go on while it is asked.
type Survey struct {
	context string
	// cluster is nil when nodes cannot be seen.
	cluster             *scheduling.Cluster
	nodes, controlPlane []*kinds.Node
	onNode              map[string][]*member
	targets             []*target
	byName              map[event.Ref]*target
	// budgets are filed under their namespace.
	budgets                               map[string][]*budget
	budgetsKnown, mayAddNodes, roomUnseen bool
	podsSeen                              bool
}

// member is a pod that should be running.
type member struct {
	scheduling.Input
	workload *workload
	targets  []*target
}

// workload is the pods of one owner.
type workload struct {
	members []*member
	// missing is how many more it wants.
	missing int
}

// target is what gets a row: a Service, or a workload that has none.
type target struct {
	ref            event.Ref
	ready, desired int
	// callers name it in this cluster, and fleetCallers by its name in the clusterset.
	callers, fleetCallers []event.Ref
	// servedBy are the other contexts that export and serve it.
	servedBy []string
}

// Take surveys a cluster. Namespaces that leavesOut names, if it is not nil, take up room and get no rows.
func Take(c *rule.Cluster, e Evidence, leavesOut func(namespace string) bool) *Survey {
	s := &Survey{context: c.Name(), onNode: map[string][]*member{}, byName: map[event.Ref]*target{},
		budgets: fileBudgets(e.Budgets), budgetsKnown: e.BudgetsKnown, roomUnseen: !c.Known(kinds.Pods, "")}
	if c.Known(kinds.Nodes, "") {
		s.nodes = kinds.ByName(rule.Every[*kinds.Node](c, kinds.Nodes))
		s.controlPlane = slices.DeleteFunc(slices.Clone(s.nodes), func(n *kinds.Node) bool { return !scheduling.IsControlPlane(n) })
		s.cluster = scheduling.NewCluster(slices.Values(s.nodes), rule.Every[*kinds.Pod](c, kinds.Pods))
		s.mayAddNodes = joins.MayAddNodes(c, s.cluster, e.Autoscalers, e.AutoscalerKnown)
	}
	members, workloads := map[*kinds.Pod]*member{}, map[kinds.Key]*workload{}
	for _, pod := range kinds.ByName(rule.Every[*kinds.Pod](c, kinds.Pods)) {
		if s.podsSeen = true; !joins.Active(pod) {
			continue
		}
		owner := pod.Workload()
		if owner.Name == "" {
			owner = kinds.Owner{Kind: "Pod", Name: pod.Name}
		}
		key := joins.WorkloadKey(pod.Namespace, owner)
		if workloads[key] == nil {
			workloads[key] = &workload{}
		}
		m := &member{Input: joins.ReplacementOf(c, pod), workload: workloads[key]}
		members[pod], m.workload.members, s.onNode[pod.Node] = m, append(m.workload.members, m), append(s.onNode[pod.Node], m)
	}
	s.podsSeen = s.podsSeen || !s.roomUnseen
	for w := range maps.Values(workloads) {
		pod := w.members[0].Pod
		if held := joins.HeldWorkload(c, pod.Namespace, pod.Workload()); held != nil {
			w.missing = max(0, int(held.Wanted)-len(w.members))
		}
	}
	shown := func(namespace string) bool { return leavesOut == nil || !leavesOut(namespace) }
	s.addServices(c, members, shown)
	for w := range maps.Values(workloads) {
		if pod := w.members[0].Pod; shown(pod.Namespace) && keepsRunning(pod) && !slices.ContainsFunc(w.members, func(m *member) bool { return len(m.targets) > 0 }) {
			s.addTarget(workloadRef(c, pod), w.members)
		}
	}
	return s
}

// keepsRunning is false for the pods of a node, of a Job, and of nothing.
func keepsRunning(pod *kinds.Pod) bool {
	return pod.IsWork() && pod.Owner.Name != "" && pod.Owner.Kind != "Job"
}

func workloadRef(c *rule.Cluster, pod *kinds.Pod) event.Ref {
	owner := pod.Workload()
	ref := event.Ref{Kind: owner.Kind, Namespace: pod.Namespace, Name: owner.Name}
	if _, builtIn := kinds.Lookup("apps", owner.Kind, "", ""); builtIn {
		ref.Group = "apps"
	}
	if held := joins.HeldWorkload(c, pod.Namespace, owner); held != nil {
		ref.UID = held.UID
	}
	return ref
}

// addServices gives a headless Service no row where another has the same pods.
func (s *Survey) addServices(c *rule.Cluster, members map[*kinds.Pod]*member, shown func(string) bool) {
	type backends struct {
		first *member
		count int
	}
	twins, services := map[backends]*target{}, kinds.ByName(rule.Every[*kinds.Service](c, kinds.Services))
	for _, headless := range []bool{false, true} {
		for _, object := range services {
			if object.Headless != headless || !shown(object.Namespace) {
				continue
			}
			service := joins.ServiceOf(c, object.Key)
			var selected []*member
			for _, pod := range kinds.ByName(slices.Values(service.Pods())) {
				if m := members[pod]; m != nil {
					selected = append(selected, m)
				}
			}
			if len(selected) == 0 {
				continue
			}
			key := backends{selected[0], len(selected)}
			if !headless || twins[key] == nil {
				twins[key] = s.addTarget(service.Ref(), selected)
			}
			twins[key].addName(c, object.Key)
		}
	}
}

func (s *Survey) addTarget(ref event.Ref, members []*member) *target {
	t, counts := &target{ref: ref, desired: len(members)}, map[*workload]int{}
	for _, m := range members {
		if m.targets = append(m.targets, t); m.Pod.Ready {
			t.ready++
		}
		// A Service that selects only some of a workload's pods, such as its primary, does not want the missing ones.
		if counts[m.workload]++; counts[m.workload] == len(m.workload.members) {
			t.desired += m.workload.missing
		}
	}
	s.targets, s.byName[nameOf(ref)] = append(s.targets, t), t
	return t
}

// addName takes in the callers and the exports of one of the target's Services.
func (t *target) addName(c *rule.Cluster, service kinds.Key) {
	for _, caller := range joins.CallersOf(c, service) {
		list, w := &t.callers, caller.Workload
		if caller.Zone == kinds.ClustersetZone {
			list = &t.fleetCallers
		}
		if ref := w.Ref(); !slices.Contains(*list, ref) {
			*list = append(*list, ref)
		}
	}
	t.servedBy = slices.Compact(slices.Sorted(slices.Values(append(t.servedBy, clustersets.ServedBy(c, service)...))))
}

// Evidence is what is read on demand. A Known field is unset where that could not be done.
type Evidence struct {
	Budgets                       []*kinds.PDB
	Autoscalers                   []*kinds.AutoscalerStatus
	BudgetsKnown, AutoscalerKnown bool
}

// SavedEvidence takes it from saved objects.
func SavedEvidence(c *rule.Cluster) Evidence {
	e := Evidence{Budgets: slices.Collect(rule.Every[*kinds.PDB](c, kinds.PDBs)), Autoscalers: slices.Collect(rule.Every[*kinds.AutoscalerStatus](c, kinds.AutoscalerStatuses))}
	e.BudgetsKnown = len(e.Budgets) > 0 || c.Known(kinds.PDBs, "")
	return e
}

// Fetcher reads at most kinds.MostFetched objects from a cluster, and reports whether it could.
type Fetcher func(context.Context, kinds.Check) ([]kinds.Object, bool)

// Evidence reads it from a cluster. It reads budgets only if it is given the namespaces that have pods.
func (fetch Fetcher) Evidence(ctx context.Context, contextName string, namespaces []string) (e Evidence) {
	q := joins.AutoscalerStatus
	e.Autoscalers, e.AutoscalerKnown = fetchAs[*kinds.AutoscalerStatus](ctx, fetch, kinds.Check{Context: contextName, Resource: q.Resource, Namespace: q.Namespace, Name: q.Name})
	if len(namespaces) == 0 {
		e.BudgetsKnown = true
		return e
	}
	check := kinds.Check{Context: contextName, Resource: kinds.PDBs}
	if e.Budgets, e.BudgetsKnown = fetchAs[*kinds.PDB](ctx, fetch, check); e.BudgetsKnown && len(e.Budgets) < kinds.MostFetched {
		return e
	}
	// They are too many for one answer, or the account may read only its own namespaces.
	e.Budgets, e.BudgetsKnown = nil, true
	for _, check.Namespace = range namespaces {
		budgets, known := fetchAs[*kinds.PDB](ctx, fetch, check)
		if e.Budgets = append(e.Budgets, budgets...); !known || len(budgets) == kinds.MostFetched {
			e.BudgetsKnown = false
			break
		}
	}
	return e
}

func fetchAs[T kinds.Object](ctx context.Context, fetch Fetcher, check kinds.Check) (typed []T, known bool) {
	objects, known := fetch(ctx, check)
	for _, object := range objects {
		typed = append(typed, object.(T))
	}
	return typed, known
}

// Namespaces gives those that have pods.
func Namespaces(c *rule.Cluster) []string {
	var namespaces sets.Set[string]
	for key := range c.Keys(kinds.Pods) {
		namespaces.Add(key.Namespace)
	}
	return slices.Sorted(namespaces.All())
}
