package scheduling

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
)

// State is how far a claim has come towards having a volume.
type State uint8

// The states.
const (
	// Bound has its volume.
	Bound State = iota
	// Waiting gets one made where its pod is scheduled.
	Waiting
	// Selected is getting one made for the node that the scheduler chose.
	Selected
	// Static waits for its pod, and then takes a volume that somebody made by hand.
	Static
	// Unbound must be bound before its pod is looked at: it is Immediate, has no class, or names its volume.
	Unbound
	// Missing does not exist, is being deleted, or has lost its volume.
	Missing
	// Unseen could not be read, or its volume or class could not.
	Unseen
)

// Volume is where one claim's storage is or, for a claim that waits, may be made.
type Volume struct {
	Mount
	State State
	*place
}

// place is shared by the volumes that are tied to the same zone or node.
type place struct {
	// Tied is set when only some nodes can use it. Zones, Regions and Nodes say which, as far as
	// they are stated or, for Zones, follow from the nodes. Nodes is that of a local disk, or the selected node.
	Tied                  bool
	Zones, Regions, Nodes []string

	// stated is Zones as the object has it: "" is a value, for Azure's disks outside any zone.
	stated []string
	// reach is the nodes that can use it.
	reach nodeSet
	// keys are the labels that the volume's affinity needs a node to have.
	keys []string
}

// NoProvisioner is the provisioner of a class whose volumes are made by hand.
const NoProvisioner = "kubernetes.io/no-provisioner"

// Exclusive reports whether a claim's volume serves one node at a time.
func Exclusive(claim *kinds.PVC) bool {
	return claim.Volume != "" && !slices.Contains(claim.Modes, corev1.ReadWriteMany) && !slices.Contains(claim.Modes, corev1.ReadOnlyMany)
}

func stateOf(m Mount) State {
	switch {
	case m.Unseen:
		return Unseen
	case m.Claim == nil || m.Claim.Deleting() || m.Claim.Phase == corev1.ClaimLost:
		return Missing
	case m.Claim.Phase == corev1.ClaimBound && m.Volume == nil:
		return Missing
	case m.Volume != nil && m.Claim.Phase != corev1.ClaimPending:
		return Bound
	case m.Claim.Volume != "" || m.Class == nil || !m.Class.WaitsForConsumer:
		return Unbound
	case m.Claim.SelectedNode != "":
		return Selected
	case m.Class.Provisioner == NoProvisioner:
		return Static
	}
	return Waiting
}

func (c *Cluster) locateAll(mounts []Mount) []Volume {
	volumes := make([]Volume, len(mounts))
	for i, m := range mounts {
		v := &volumes[i]
		if v.Mount, v.State = m, stateOf(m); v.State == Bound && soleLabel(m.Volume)[0] != "" {
			v.place = c.places.get(soleLabel(m.Volume), func() *place { return c.locate(m, Bound) })
		} else {
			v.place = c.locate(m, v.State)
		}
	}
	return volumes
}

// soleLabel gives the key and value that a volume requires of a node, if it requires nothing else, as most do.
func soleLabel(v *kinds.PV) (label [2]string) {
	if v.Affinity == nil || v.Migrated != nil || v.Topology != "" || len(v.Affinity.NodeSelectorTerms) != 1 {
		return label
	}
	if e := v.Affinity.NodeSelectorTerms[0].MatchExpressions; len(e) == 1 && e[0].Operator == corev1.NodeSelectorOpIn && len(e[0].Values) == 1 {
		return [2]string{e[0].Key, e[0].Values[0]}
	}
	return label
}

func (c *Cluster) locate(m Mount, state State) *place {
	v := &place{reach: c.all}
	switch state {
	case Bound:
		v.require(m.Volume.Affinity)
		v.reach = c.matching(m.Volume.Affinity, false)
		// Whether the scheduler translates an in-tree volume depends on the node, so either form may match.
		if m.Volume.Migrated != nil {
			v.reach = v.reach.or(c.matching(m.Volume.Migrated, false))
		}
		v.readLabels(m.Volume.Topology)
		v.reach = v.reach.and(c.admittedBy(m.Volume.Topology))
	case Waiting, Selected:
		allowed := selectorOfTopologies(m.Class.AllowedTopologies)
		v.require(allowed)
		if v.reach = c.matching(allowed, false); state == Selected {
			v.Tied, v.stated, v.Nodes = true, nil, []string{m.Claim.SelectedNode}
			v.reach = v.reach.and(c.named(m.Claim.SelectedNode))
		}
	case Static, Unbound, Missing, Unseen:
	}
	v.Zones = slices.DeleteFunc(slices.Clone(v.stated), func(zone string) bool { return zone == "" })
	if v.Tied && len(v.Zones) == 0 {
		for _, zone := range c.zones {
			if zone.name != "" && zone.nodes.meets(v.reach) {
				v.Zones = append(v.Zones, zone.name)
			}
		}
	}
	return v
}

func (v *place) require(affinity *corev1.NodeSelector) {
	if affinity == nil {
		return
	}
	v.Tied = true
	v.stated = valuesOf(affinity, namesZone)
	v.Regions = valuesOf(affinity, isRegionKey)
	v.Nodes = valuesOf(affinity, isNodeKey)
	for _, term := range affinity.NodeSelectorTerms {
		for _, expression := range term.MatchExpressions {
			if expression.Operator == corev1.NodeSelectorOpIn || expression.Operator == corev1.NodeSelectorOpExists {
				v.keys = append(v.keys, expression.Key)
			}
		}
	}
}

func (v *place) readLabels(topology kinds.Labels) {
	for key, value := range topology.All() {
		values := labelValues(value)
		if values == nil {
			continue
		}
		v.Tied = true
		target := &v.stated
		if isRegionKey(key) {
			target = &v.Regions
		}
		if *target != nil {
			values = intersect(*target, values)
		}
		*target = values
	}
}

// labelValues splits "a__b". The scheduler ignores a label that has an empty part.
func labelValues(label string) []string {
	values := strings.Split(label, "__")
	for i := range values {
		if values[i] = strings.TrimSpace(values[i]); values[i] == "" {
			return nil
		}
	}
	return sortedSet(values)
}

// valuesOf gives the values that a selector confines some kind of label to, or nil if a term leaves it free.
func valuesOf(selector *corev1.NodeSelector, wanted func(key string) bool) []string {
	var all []string
	for _, term := range selector.NodeSelectorTerms {
		var values []string
		for _, expression := range term.MatchExpressions {
			switch {
			case expression.Operator != corev1.NodeSelectorOpIn || !wanted(expression.Key):
			case values == nil:
				values = expression.Values
			default:
				// Two labels that share no value are two spellings of one place, so the first stands.
				if both := intersect(values, expression.Values); len(both) > 0 {
					values = both
				}
			}
		}
		if values == nil && len(term.MatchExpressions)+len(term.MatchFields) > 0 {
			return nil
		}
		all = append(all, values...)
	}
	return sortedSet(all)
}

func selectorOfTopologies(topologies []corev1.TopologySelectorTerm) *corev1.NodeSelector {
	if len(topologies) == 0 {
		return nil
	}
	terms := make([]corev1.NodeSelectorTerm, len(topologies))
	for i, topology := range topologies {
		for _, expression := range topology.MatchLabelExpressions {
			terms[i].MatchExpressions = append(terms[i].MatchExpressions,
				corev1.NodeSelectorRequirement{Key: expression.Key, Operator: corev1.NodeSelectorOpIn, Values: expression.Values})
		}
	}
	return &corev1.NodeSelector{NodeSelectorTerms: terms}
}

var standardKey = map[string]string{
	corev1.LabelFailureDomainBetaZone:   corev1.LabelTopologyZone,
	corev1.LabelFailureDomainBetaRegion: corev1.LabelTopologyRegion,
}

// admittedBy is the scheduler's VolumeZone filter, which no library exports. It lets in every node that states no zone or region.
func (c *Cluster) admittedBy(topology kinds.Labels) nodeSet {
	if topology == "" {
		return c.all
	}
	unplaced, admitted := c.all, c.all
	for beta, standard := range standardKey {
		unplaced = unplaced.without(c.label(beta).nodes).without(c.label(standard).nodes)
	}
	for key, label := range topology.All() {
		if values := labelValues(label); values != nil {
			admitted = admitted.and(c.labelled(key, values...).or(c.labelled(standardKey[key], values...).without(c.label(key).nodes)))
		}
	}
	return admitted.or(unplaced)
}

// allowsZone reports whether the volume is in zone, or can be used from it.
func (v *place) allowsZone(zone string, c *Cluster) bool {
	return !v.Tied || slices.Contains(v.Zones, zone) || c.inZone(zone).meets(v.reach)
}

func sharedZones(volumes []Volume) []string {
	zones, _ := shared(volumes, func(v *Volume) []string { return v.Zones })
	return zones
}

// shared intersects a property over the volumes that have it, and reports whether those disagree.
func shared(volumes []Volume, property func(*Volume) []string) (values []string, disjoint bool) {
	seen := false
	for i := range volumes {
		switch own := property(&volumes[i]); {
		case len(own) == 0:
		case seen:
			values = intersect(values, own)
		default:
			values, seen = own, true
		}
	}
	return values, seen && len(values) == 0
}

// apart reports whether no node, present or yet to be added, can use all the volumes.
func (p candidate) apart() bool {
	if !p.reach.empty() {
		return false
	}
	for _, property := range []func(*Volume) []string{
		func(v *Volume) []string { return v.stated },
		func(v *Volume) []string { return v.Zones },
		func(v *Volume) []string { return v.Regions },
		func(v *Volume) []string { return v.Nodes },
	} {
		if _, disjoint := shared(p.volumes, property); disjoint {
			return true
		}
	}
	return false
}
