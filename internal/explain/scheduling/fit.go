// Package scheduling is a model of the scheduler. It works out why a pod has no node, where it can run beside its
// volumes, whether pinning its workload to a zone would help, and where pods would go if their nodes were lost. It goes
// by the objects wherever it can: the scheduler's messages name just the first filter that each node failed, and so
// often blame the wrong thing.
package scheduling

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/causes"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/plan"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
)

// Outcome says whether a pod fits anywhere and, if not, why.
type Outcome string

// The outcomes. The first three are the zone conflicts.
const (
	VolumesInDifferentZones Outcome = "VolumesInDifferentZones"
	NoNodeInVolumeZone      Outcome = "NoNodeInVolumeZone"
	PinnedToWrongZone       Outcome = "PinnedToWrongZone"
	// Fits leaves out what is not judged here: attach limits, storage capacity and ResourceClaims.
	Fits Outcome = "Fits"
	// ClaimNotReady means that a claim is Missing or Unbound, which holds the pod wherever it might go.
	ClaimNotReady Outcome = "ClaimNotReady"
	// NotTheVolumes means that the pod would fit nowhere even without its volumes.
	NotTheVolumes Outcome = "NotTheVolumes"
	// Undecided means that what could be seen holds no conflict, but nodes or volumes could not be.
	Undecided Outcome = "Undecided"
)

// Conflict reports whether the outcome is a zone conflict, and so also an event.Reason.
func (o Outcome) Conflict() bool {
	return o == VolumesInDifferentZones || o == NoNodeInVolumeZone || o == PinnedToWrongZone
}

// Result is where a pod and its volumes can be.
type Result struct {
	Outcome Outcome
	// Volumes has an entry for each Mount, in order.
	Volumes []Volume
	// VolumeZones are the zones that all the volumes allow. It is empty when they share none, and when none states one.
	VolumeZones []string
	// Pinned is set when the pod has zone constraints, and PodZones are then the zones that they allow.
	Pinned   bool
	PodZones []string
	// Excluded is set when the pod's zone constraints rule out all of VolumeZones. With
	// NoNodeInVolumeZone it means that there are two things to mend.
	Excluded bool
	// Spread is set when PinnedToWrongZone comes from a hard zone spread rule.
	Spread bool
	// Deselected is the pod's selector or node affinity, when that alone, and not for its zone, rules out every node beside the volumes.
	Deselected *Constraint
	// Zones has every zone that holds a node or a volume, by name. It is empty when nodes are unknown.
	Zones []Zone

	candidate candidate
}

// Zone is what one zone offers the pod. Nodes without a zone label are in the zone with no name.
type Zone struct {
	Name  string
	Nodes int
	// Usable counts the nodes that would take the pod if its zone constraints and its volumes allowed the zone.
	Usable int
	// Obstacles says why the other nodes would not, the commonest first.
	Obstacles []Constraint
	// Unusable words them: "2 cordoned, 1 out of CPU", or "no nodes". Evidence is a sentence on the whole zone.
	Unusable, Evidence string

	usable nodeSet
}

// Zone returns the named zone, which is empty if it has no node or volume.
func (r *Result) Zone(name string) Zone {
	if i := slices.IndexFunc(r.Zones, func(z Zone) bool { return z.Name == name }); i >= 0 {
		return r.Zones[i]
	}
	return Zone{Name: name}.worded()
}

// Explain is Cluster.Explain for a Pending pod, without any zone constraint that would hide what is wrong in its volumes' zone.
func (r *Result) Explain() *Explanation {
	p := r.candidate
	if !r.Excluded {
		return p.reconcile()
	}
	if p.profile = p.pinnedTo(plan.AnyZone); !p.nodesKnown {
		return nil
	}
	return p.explain(p.all)
}

// Evaluate works out where the pod fits.
func Evaluate(in Input) Result { return newCandidate(in).evaluate() }

func (p candidate) evaluate() Result {
	r := Result{Volumes: p.volumes, VolumeZones: sharedZones(p.volumes), Pinned: HasZoneConstraint(p.placement), Zones: p.offersWithVolumes(), candidate: p}
	if r.Pinned {
		r.PodZones = p.podZones(p.volumes)
		r.Excluded = len(r.VolumeZones) > 0 && len(intersect(r.VolumeZones, r.PodZones)) == 0
	}
	for _, f := range p.pinnedTo(plan.AnyZone).selectors {
		if r.Deselected == nil && !p.reach.empty() && p.reach.within(f.stops) {
			r.Deselected = new(p.constraint(f, p.reach))
		}
	}
	switch {
	case p.apart():
		r.Outcome = VolumesInDifferentZones
	case p.has(Missing) || p.has(Unbound):
		r.Outcome = ClaimNotReady
	case p.nodesKnown:
		r.Outcome, r.Spread = p.outcome(r.Excluded)
	case r.Excluded:
		r.Outcome = PinnedToWrongZone
	default:
		r.Outcome = Undecided
	}
	return r
}

// outcome finds the least that would have to give for the pod to have a node.
func (p candidate) outcome(excluded bool) (_ Outcome, bySpread bool) {
	usable := p.none
	for i := range p.offers {
		usable = usable.or(p.offers[i].usable)
	}
	switch fits := p.open.meets(p.reach); {
	case fits && (p.has(Unseen) || p.has(Static)):
		return Undecided, false
	case fits:
		return Fits, false
	case !slices.ContainsFunc(p.volumes, func(v Volume) bool { return v.Tied }):
		if p.has(Unseen) && !usable.empty() {
			return Undecided, false
		}
		return NotTheVolumes, false
	case usable.meets(p.reach):
		return PinnedToWrongZone, usable.and(p.reach).meets(p.selection)
	case !usable.empty() || p.reach.empty() || excluded:
		return NoNodeInVolumeZone, false
	}
	return NotTheVolumes, false
}

// zoneOffers says what each zone offers the pod, if neither its volumes nor its own zone constraints are in the way.
func (p *profile) zoneOffers() []Zone {
	if p.offers != nil {
		return p.offers
	}
	var spread []filter
	for i, rule := range p.placement.Spread {
		if !IsZoneKey(rule.TopologyKey) {
			spread = append(spread, p.spread[i])
		}
	}
	p.offers = make([]Zone, len(p.zones))
	for i, zone := range p.zones {
		p.offers[i] = p.narrowed(Zone{Name: zone.name, Nodes: zone.nodes.count(), usable: zone.nodes},
			p.closed, p.pinnedTo(plan.AnyZone).selectors, p.devices, p.resources, p.affinity, p.conflicts, spread)
	}
	return p.offers
}

// offersWithVolumes adds the zones that only a volume is in, and takes off the nodes that cannot reach one in their own zone.
// Mostly there is neither, and replicas share the list.
func (p candidate) offersWithVolumes() []Zone {
	zones := p.zoneOffers()
	for _, v := range p.volumes {
		for _, name := range v.Zones {
			if at, found := slices.BinarySearchFunc(zones, name, func(z Zone, name string) int { return cmp.Compare(z.Name, name) }); !found && p.nodesKnown {
				zones = slices.Insert(slices.Clone(zones), at, Zone{Name: name, usable: p.none}.worded())
			}
		}
		for at := range zones {
			if z := &zones[at]; !z.usable.within(v.reach) && v.allowsZone(z.Name, p.Cluster) {
				zones = slices.Clone(zones)
				zones[at] = p.narrowed(*z, p.volumeFilters(v))
			}
		}
	}
	return zones
}

// volumeFilters tell apart the nodes that lack a label which the volume's driver should have put on them.
func (c *Cluster) volumeFilters(v Volume) (filters []filter) {
	// No node has the empty key, which so stands for the rest.
	for _, key := range append(slices.Clip(v.keys), "") {
		filters = append(filters, filter{c.all.without(v.reach).without(c.label(key).nodes), func(nodeSet) Constraint {
			return Constraint{Cause: causes.VolumeUnreachable, Detail: v.Name, TopologyKey: key}
		}})
	}
	return filters
}

// narrowed is a zone once more filters have been applied to its usable nodes.
func (p *profile) narrowed(z Zone, filters ...[]filter) Zone {
	f := funnel{profile: p, left: z.usable, applied: slices.Clone(z.Obstacles)}
	f.apply(filters...)
	z.usable, z.Usable, z.Obstacles = f.left, f.left.count(), f.applied[:0]
	for _, c := range f.applied {
		if at := slices.IndexFunc(z.Obstacles, func(o Constraint) bool { return o.Obstacle() == c.Obstacle() }); at >= 0 {
			z.Obstacles[at].Count += c.Count
			z.Obstacles[at].Nodes = slices.Concat(z.Obstacles[at].Nodes, c.Nodes)
		} else {
			z.Obstacles = append(z.Obstacles, c)
		}
	}
	slices.SortFunc(z.Obstacles, func(a, b Constraint) int { return cmp.Or(b.Count-a.Count, cmp.Compare(a.Obstacle(), b.Obstacle())) })
	return z.worded()
}

func (z Zone) worded() Zone {
	name, parts := "Zone "+z.Name, make([]string, len(z.Obstacles))
	if z.Name == "" {
		name = "Without a zone"
	}
	for i := range z.Obstacles {
		parts[i] = strconv.Itoa(z.Obstacles[i].Count) + " " + z.Obstacles[i].Obstacle()
	}
	switch z.Unusable = strings.Join(parts, ", "); {
	case z.Nodes == 0:
		z.Unusable, z.Evidence = "no nodes", name+": no nodes."
	case len(parts) == 0:
		z.Evidence = name + ": " + words.Count(z.Usable, "usable node") + "."
	default:
		z.Evidence = name + ": " + strconv.Itoa(z.Usable) + " of " + words.Count(z.Nodes, "node") + " usable (" + z.Unusable + ")."
	}
	return z
}

func intersect(a, b []string) []string {
	return slices.DeleteFunc(slices.Clone(a), func(s string) bool { return !slices.Contains(b, s) })
}

func sortedSet(values []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(values)))
}
