package scheduling

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/causes"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
)

// Constraint is one thing that keeps a pod off some nodes.
type Constraint struct {
	Cause event.FindingCause
	// Detail is the taint, resource, port, gate, or selector of nodes or of pods.
	Detail string
	// Count is how many nodes it stops that nothing before it has. Nodes names the first few or,
	// for NodesNotReady and NodesCordoned, all. It is shared: do not change it.
	Count int
	Nodes []string
	// Wanted is the pod's request. Free is the most that any of those nodes has left, on node Freest,
	// and Allocatable the most that any has in all. The three are unset in a Quoted explanation.
	Wanted, Free, Allocatable int64
	Freest                    string
	// TopologyKey is that of a rule between pods, or a label that a volume needs and the nodes lack.
	TopologyKey string
	// Holder is a pod that is in the way. Theirs is set when the anti-affinity is that pod's own.
	Holder string
	Theirs bool
	// Spread has the figures of a spread rule.
	Spread SpreadFigures
	// Present holds labels that nodes do have, under a key whose wanted value none has.
	Present []string
	// Group is the node group that the pod selects, when that has no node.
	Group string
	// Temporary is set for a barrier that closes a node to all pods for a while, as Kubernetes' own taints do.
	Temporary bool
}

// SpreadFigures are a spread rule's limits, and the matching pods in its emptiest and fullest domains.
type SpreadFigures struct {
	MaxSkew, MinDomains, Domains, Fewest, Most int
	// Unlabelled is set when the nodes lack the rule's label altogether.
	Unlabelled bool
}

// Explanation is why a pod has no node. It is shared: do not change it.
type Explanation struct {
	// Constraint is the one that decides: it stops the nodes that the pod was meant for, or comes closest to fitting.
	Constraint
	Total int
	// Others account for the rest of the nodes.
	Others []Constraint
	// Spare is a barrier whose nodes would otherwise take the pod, when another constraint decides. Its Count is zero if there is none.
	Spare Constraint
	// Quoted is set when this comes from the scheduler's message, because the objects do not bear it out or cannot be seen.
	Quoted bool
	// Unsure is set when that message bars some nodes and says that the rest do not match, which leaves open whether the barred ones do.
	Unsure bool
}

// Explain says why a Pending pod has no node. It returns nil if neither the objects nor the scheduler
// show a reason. The Cluster is nil when nodes cannot be seen.
func (c *Cluster) Explain(pod *kinds.Pod, mounts []Mount) *Explanation {
	if pod.Trouble == nil || pod.Trouble.Placement == nil {
		return nil
	}
	if placement := pod.Trouble.Placement; placement.Gated {
		return &Explanation{Constraint: Constraint{Cause: causes.SchedulingGated, Detail: strings.Join(placement.Gates, ", ")}}
	}
	return newCandidate(Input{pod, pod.Trouble.Placement, mounts, c}).reconcile()
}

// reconcile gives what the objects show, unless the scheduler's message contradicts that or is all that there is.
func (p candidate) reconcile() *Explanation {
	var said message
	if scheduled := p.pod.Trouble.Scheduled; scheduled.False() {
		said = p.messages.get(scheduled.Message, func() message { return parseMessage(scheduled.Message) })
	}
	if p.nodesKnown {
		if computed := p.explain(p.all); computed != nil && !said.contradicts(computed) {
			return computed
		}
	}
	return said.explain(p.pod, p.Cluster)
}

// funnel narrows the nodes, constraint by constraint, from those that the pod names to those that could take it.
type funnel struct {
	*profile
	left    nodeSet
	applied []Constraint
}

// apply reports whether no node is left, which makes the last constraint applied the deciding one.
func (f *funnel) apply(groups ...[]filter) bool {
	for _, filters := range groups {
		for _, t := range filters {
			if f.left.meets(t.stops) {
				f.applied, f.left = append(f.applied, f.constraint(t, f.left)), f.left.without(t.stops)
			}
		}
	}
	return f.left.empty()
}

func (c *Cluster) constraint(t filter, among nodeSet) Constraint {
	stopped := among.and(t.stops)
	found := t.describe(stopped)
	found.Count, found.Nodes = stopped.count(), c.names(stopped, found.Cause == causes.NodesNotReady || found.Cause == causes.NodesCordoned)
	return found
}

func (f *funnel) decidedBy(i int) *Explanation {
	return &Explanation{Constraint: f.applied[i], Total: len(f.nodes), Others: slices.Concat(f.applied[:i], f.applied[i+1:])}
}

// explain says why none of some nodes takes the pod, or returns nil if one does.
func (p candidate) explain(among nodeSet) *Explanation {
	return p.explanations.get([2]setKey{p.reach.key(), among.key()}, func() *Explanation {
		return (&funnel{profile: p.profile, left: among}).narrow(p.reach)
	})
}

func (f *funnel) narrow(reach nodeSet) *Explanation {
	if f.left.empty() {
		return &Explanation{Constraint: Constraint{Cause: causes.NoNodes}}
	}
	away := filter{f.all.without(reach), func(nodeSet) Constraint { return Constraint{Cause: causes.VolumeUnreachable} }}
	// These say which nodes the pod is meant for.
	if f.apply(f.selectors, []filter{away}, f.devices, f.affinity) {
		return f.decidedBy(len(f.applied) - 1)
	}
	// The control plane's usual taint is the answer only for a pod that can go nowhere else.
	var setAside []filter
	for i, b := range f.barriers {
		if b.purpose == reserved {
			setAside = append(setAside, f.closed[i])
		}
	}
	if !survivors(f.left, setAside).empty() {
		f.apply(setAside)
	}
	if f.apply(f.widestFirst(f.resourceFilters(true))) {
		return f.decidedBy(len(f.applied) - 1)
	}
	return f.weigh()
}

// widestFirst orders filters by how many of the remaining nodes they stop.
func (f *funnel) widestFirst(filters []filter) []filter {
	slices.SortStableFunc(filters, func(a, b filter) int { return cmp.Compare(f.left.countIn(b.stops), f.left.countIn(a.stops)) })
	return filters
}

// weigh decides between the barriers that close some of the pod's nodes and what is wrong with the open ones.
func (f *funnel) weigh() *Explanation {
	takers := survivors(f.left, f.conflicts, f.spread, f.resources)
	var closest barrier
	var closestAt int
	var closestRank []int
	for i, b := range f.barriers {
		if !f.left.meets(b.nodes) {
			continue
		}
		fitting := takers.countIn(b.nodes)
		rank := []int{min(fitting, 1), int(b.purpose), fitting, f.left.countIn(b.nodes)}
		if slices.Compare(rank, closestRank) > 0 {
			closest, closestAt, closestRank = b, len(f.applied), rank
		}
		f.apply(f.closed[i : i+1])
	}
	if f.left.meets(takers) {
		return nil
	}
	open := f.left.count()
	if open == 0 {
		return f.decidedBy(closestAt)
	}
	f.apply(f.conflicts, f.spread)
	deciding := len(f.applied) - 1
	if !f.left.empty() {
		f.apply(f.widestFirst(slices.Clone(f.resources)))
		deciding++
	}
	if closestRank == nil || !takers.meets(closest.nodes) {
		return f.decidedBy(deciding)
	}
	// A few closed nodes are always there in a large cluster, so they decide only when they outnumber the open ones.
	spare := f.constraint(closest.filter(), takers)
	if spare.Count > open || spare.Count == open && closest.purpose == temporary {
		return f.decidedBy(closestAt)
	}
	e := f.decidedBy(deciding)
	e.Spare = spare
	return e
}
