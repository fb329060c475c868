package scheduling

import (
	"cmp"
	"maps"
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/causes"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/plan"
)

// Input is a pod that needs a node, with its storage.
type Input struct {
	// Pod gives the namespace and the shape. Placement may differ from its own, and is nil if nothing limits it.
	Pod       *kinds.Pod
	Placement *kinds.Placement
	Mounts    []Mount
	// Cluster is nil when nodes cannot be seen.
	Cluster *Cluster
}

// Mount is one of a pod's claims.
type Mount struct {
	Name string
	// Claim is nil when it does not exist. Volume is that of a Bound claim, and Class that of an unbound one.
	Claim  *kinds.PVC
	Volume *kinds.PV
	Class  *kinds.StorageClass
	// Unseen is set when one of the three is nil because it could not be read, and not because it is absent.
	Unseen bool
	// Attached is set when the volume is attached to the pod's node. Only Forecast reads it.
	Attached bool
}

// profile is the scheduler's filters for a pod, apart from its volumes. Replicas share it, and what is worked out
// from it. Explanations, zone conflicts, pins and forecasts differ only in how they combine these filters.
type profile struct {
	*Cluster
	// pod stands for all its replicas.
	pod       *kinds.Pod
	placement *kinds.Placement
	barriers  []barrier
	// spread has a filter for each of the placement's rules.
	closed, selectors, devices, affinity, conflicts, spread, resources []filter
	// selection is the nodes that pass the selectors, and open those that pass every filter.
	selection, open nodeSet
	// offers, pins and explanations are filled when first asked for.
	offers       []Zone
	pins         memo[string, *profile]
	explanations memo[[2]setKey, *Explanation]
}

type replicas struct {
	namespace string
	shape     *kinds.Shape
}

func (c *Cluster) profileOf(pod *kinds.Pod, placement *kinds.Placement) *profile {
	create := func() *profile {
		p := profile{Cluster: c, pod: pod, barriers: c.barriersTo(placement.Tolerations)}
		for _, b := range p.barriers {
			p.closed = append(p.closed, b.filter())
		}
		p.devices = p.deviceFilters()
		return p.with(c, placement)
	}
	key := replicas{pod.Namespace, pod.Shape}
	// A DaemonSet's pods each name their own node.
	if !samePlacement(c.profiles.get(key, create).placement, placement) {
		c.profiles[key] = create()
	}
	return c.profiles[key]
}

// with is the same pod in a trial, or under other selectors.
func (p *profile) with(c *Cluster, placement *kinds.Placement) *profile {
	q := &profile{Cluster: c, pod: p.pod, placement: placement, barriers: p.barriers, closed: p.closed, devices: p.devices, selectors: p.selectors, selection: p.selection}
	if placement != p.placement {
		q.selectors = q.selectorFilters()
		q.selection = survivors(c.all, q.selectors)
	}
	q.affinity, q.conflicts, q.spread, q.resources = q.affinityFilters(), q.conflictFilters(), q.spreadFilters(), q.resourceFilters(false)
	q.open = survivors(q.selection, q.resources, q.closed, q.affinity, q.conflicts, q.spread)
	return q
}

// pinnedTo is the pod confined to a zone, or with plan.AnyZone freed of its zone constraints.
func (p *profile) pinnedTo(zone string) *profile {
	if zone == plan.AnyZone && !HasZoneConstraint(p.placement) {
		return p
	}
	return p.pins.get(zone, func() *profile { return p.with(p.Cluster, Pinned(p.placement, p.zoneKey(zone), zone)) })
}

func samePlacement(a, b *kinds.Placement) bool {
	return a == b || maps.Equal(a.NodeSelector, b.NodeSelector) && a.Scheduler == b.Scheduler && slices.Equal(a.Devices, b.Devices) &&
		slices.EqualFunc(a.Tolerations, b.Tolerations, func(x, y corev1.Toleration) bool { return x.MatchToleration(&y) }) &&
		reflect.DeepEqual(a.Affinity, b.Affinity) && reflect.DeepEqual(a.Spread, b.Spread) && reflect.DeepEqual(a.Attraction, b.Attraction)
}

// candidate is an Input made ready for matching.
type candidate struct {
	*profile
	pod     *kinds.Pod
	volumes []Volume
	// reach is the nodes that can use every volume.
	reach nodeSet
}

var unlimited = &kinds.Placement{}

func newCandidate(in Input) candidate {
	c := in.Cluster
	if c == nil {
		c = &Cluster{nodeIndex: &nodeIndex{}}
	}
	p := candidate{c.profileOf(in.Pod, cmp.Or(in.Placement, unlimited)), in.Pod, c.locateAll(in.Mounts), c.all}
	for _, v := range p.volumes {
		p.reach = p.reach.and(v.reach)
	}
	return p
}

func (p candidate) has(state State) bool {
	return slices.ContainsFunc(p.volumes, func(v Volume) bool { return v.State == state })
}

// filter is a constraint before it is known to matter. Describing one costs more than applying it.
type filter struct {
	stops    nodeSet
	describe func(stopped nodeSet) Constraint
}

func survivors(nodes nodeSet, groups ...[]filter) nodeSet {
	for _, filters := range groups {
		for _, f := range filters {
			nodes = nodes.without(f.stops)
		}
	}
	return nodes
}

// takers gives the nodes that pass every filter, and can use the volumes.
func (p candidate) takers() nodeSet { return p.open.and(p.reach) }

func (p *profile) selectorFilters() (filters []filter) {
	c, selector, affinity := p.Cluster, p.placement.NodeSelector, p.placement.Affinity
	if len(selector) > 0 {
		filters = append(filters, filter{c.all.without(c.withLabels(selector)), func(nodeSet) Constraint { return c.describeSelector(selector) }})
	}
	if affinity != nil {
		filters = append(filters, filter{c.all.without(c.matching(affinity, true)), func(nodeSet) Constraint { return c.describeAffinity(affinity) }})
	}
	return filters
}

// deviceFilters stop the nodes that have none of something that the pod requests, such as a GPU.
func (p *profile) deviceFilters() (filters []filter) {
	for _, q := range p.pod.OtherRequests {
		filters = append(filters, filter{p.short(demand{kinds.Quantity{Name: q.Name, Value: 1}, true}), p.describeResource(q)})
	}
	return filters
}

func (p *profile) affinityFilters() []filter {
	c, terms, namespace := p.Cluster, p.placement.Attraction, p.pod.Namespace
	if len(terms) == 0 {
		return nil
	}
	return []filter{{c.all.without(c.attracting(p.pod, terms)), func(nodeSet) Constraint {
		t := podTerm{&terms[0], namespace}
		for i := range terms {
			if other := (podTerm{&terms[i], namespace}); c.repelledBy(other).empty() {
				t = other
			}
		}
		return c.describeTerm(causes.PodAffinityUnmet, t, c.podsOf(t), false)
	}}}
}

// conflictFilters stop the nodes where another pod is in the way: by a host port, or by either's anti-affinity.
func (p *profile) conflictFilters() (filters []filter) {
	c := p.Cluster
	for _, port := range p.pod.Declared {
		if port.HostPort == 0 {
			continue
		}
		for _, held := range c.holding(port) {
			filters = append(filters, filter{held.nodes, func(nodeSet) Constraint {
				return Constraint{Cause: causes.HostPortConflict, Detail: spellPort(port), Holder: c.firstOf(held.pods)}
			}})
		}
	}
	for i := range p.pod.AntiAffinity {
		t := podTerm{&p.pod.AntiAffinity[i], p.pod.Namespace}
		filters = append(filters, filter{c.repelledBy(t), func(nodeSet) Constraint { return c.describeTerm(causes.PodAntiAffinityConflict, t, c.podsOf(t), false) }})
	}
	for _, r := range c.repelling(p.pod) {
		filters = append(filters, filter{r.nodes, func(nodeSet) Constraint {
			return c.describeTerm(causes.PodAntiAffinityConflict, r.podTerm, r.pods, true)
		}})
	}
	return filters
}

func (p *profile) spreadFilters() (filters []filter) {
	c, rules := p.Cluster, p.placement.Spread
	for i := range rules {
		rule := &rules[i]
		s := p.skewOf(*rule)
		filters = append(filters, filter{s.refused, func(stopped nodeSet) Constraint {
			return Constraint{Cause: causes.TopologySpreadUnmet, Detail: spellSelector(rule.LabelSelector), TopologyKey: rule.TopologyKey, Spread: SpreadFigures{
				MaxSkew: int(rule.MaxSkew), MinDomains: int(ptr.Deref(rule.MinDomains, 0)), Domains: s.domains, Fewest: s.fewest, Most: s.most,
				Unlabelled: !stopped.meets(c.label(rule.TopologyKey).nodes),
			}}
		}})
	}
	return filters
}

// resourceFilters stop the nodes that lack the room. With whole, they ask whether an empty node would do.
func (p *profile) resourceFilters(whole bool) []filter {
	filters := make([]filter, 0, 3+len(p.pod.OtherRequests))
	for q := range demandsOf(p.pod.Shape) {
		filters = append(filters, filter{p.short(demand{q, whole}), p.describeResource(q)})
	}
	return filters
}

func (c *Cluster) describeResource(q kinds.Quantity) func(nodeSet) Constraint {
	return func(stopped nodeSet) Constraint {
		most := c.most(q.Name, stopped)
		return Constraint{Cause: causeOfResource(q.Name), Detail: q.Name, Wanted: q.Value, Free: most.free, Allocatable: most.allocatable, Freest: most.freest}
	}
}
