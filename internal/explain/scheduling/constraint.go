package scheduling

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/plan"
)

// namesZone reports whether a label's value is a zone's name. Storage drivers each coin their own key.
func namesZone(key string) bool {
	return strings.HasSuffix(key, "/zone") && (strings.Contains(key, "topology") || key == corev1.LabelFailureDomainBetaZone) ||
		key == "topology.csi.vmware.com/k8s-zone"
}

// IsZoneKey reports whether a label stands for a zone. It also takes AWS's zone IDs, which confine a pod to a zone under another name.
func IsZoneKey(key string) bool { return namesZone(key) || key == "topology.k8s.aws/zone-id" }

func isRegionKey(key string) bool { return strings.HasSuffix(key, "/region") }

func isNodeKey(key string) bool {
	return strings.HasSuffix(key, "/hostname") || strings.HasSuffix(key, "/node") || strings.HasSuffix(key, "/nodename")
}

func isZoneExpression(e corev1.NodeSelectorRequirement) bool {
	return IsZoneKey(e.Key) && (e.Operator == corev1.NodeSelectorOpIn || e.Operator == corev1.NodeSelectorOpNotIn)
}

func termsOf(p *kinds.Placement) []corev1.NodeSelectorTerm {
	if p.Affinity == nil {
		return nil
	}
	return p.Affinity.NodeSelectorTerms
}

func selectorHasZone(p *kinds.Placement) bool {
	for key := range p.NodeSelector {
		if IsZoneKey(key) {
			return true
		}
	}
	return false
}

func affinityHasZone(p *kinds.Placement) bool {
	return slices.ContainsFunc(termsOf(p), func(term corev1.NodeSelectorTerm) bool {
		return slices.ContainsFunc(term.MatchExpressions, isZoneExpression)
	})
}

// HasZoneConstraint reports whether the selector or the node affinity names zones.
func HasZoneConstraint(p *kinds.Placement) bool { return selectorHasZone(p) || affinityHasZone(p) }

// matchesNothing reports whether a term is empty, which Kubernetes reads as "no node".
func matchesNothing(term corev1.NodeSelectorTerm) bool {
	return len(term.MatchExpressions)+len(term.MatchFields) == 0
}

// allowsZone judges the pod's zone constraints by the zone's name alone, so it needs no node.
func allowsZone(p *kinds.Placement, zone string) bool {
	for key, value := range p.NodeSelector {
		if namesZone(key) && value != zone {
			return false
		}
	}
	refuses := func(e corev1.NodeSelectorRequirement) bool {
		return isZoneExpression(e) && namesZone(e.Key) && slices.Contains(e.Values, zone) != (e.Operator == corev1.NodeSelectorOpIn)
	}
	return p.Affinity == nil || slices.ContainsFunc(termsOf(p), func(term corev1.NodeSelectorTerm) bool {
		return !matchesNothing(term) && !slices.ContainsFunc(term.MatchExpressions, refuses)
	})
}

// zoneNames gives, in order, the zones that hold a node or one of the volumes, and some more.
func (c *Cluster) zoneNames(volumes []Volume, more ...string) []string {
	names := append(make([]string, 0, 8), more...)
	for _, zone := range c.zones {
		names = append(names, zone.name)
	}
	for _, v := range volumes {
		names = append(names, v.Zones...)
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return name == "" })
}

// podZones gives the zones that the pod allows, out of all those that anything names.
func (p *profile) podZones(volumes []Volume) []string {
	var names []string
	for key, value := range p.placement.NodeSelector {
		if namesZone(key) {
			names = append(names, value)
		}
	}
	for _, term := range termsOf(p.placement) {
		for _, expression := range term.MatchExpressions {
			if namesZone(expression.Key) {
				names = append(names, expression.Values...)
			}
		}
	}
	return slices.DeleteFunc(p.zoneNames(volumes, names...), func(zone string) bool { return !allowsZone(p.placement, zone) })
}

func selectorwithoutZones(p *kinds.Placement) map[string]string {
	selector := map[string]string{}
	maps.Copy(selector, p.NodeSelector)
	maps.DeleteFunc(selector, func(key, _ string) bool { return IsZoneKey(key) })
	return selector
}

// withoutZones gives p with no selector or node affinity on its zone.
func withoutZones(p *kinds.Placement) *kinds.Placement {
	if !HasZoneConstraint(p) {
		return p
	}
	free := new(*p)
	free.NodeSelector, free.Affinity = selectorwithoutZones(p), p.Affinity.DeepCopy()
	for i, term := range termsOf(free) {
		if matchesNothing(term) {
			continue
		}
		term.MatchExpressions = slices.DeleteFunc(term.MatchExpressions, isZoneExpression)
		if matchesNothing(term) {
			free.Affinity = nil
			break
		}
		free.Affinity.NodeSelectorTerms[i] = term
	}
	return free
}

// Pinned gives p confined to the nodes whose label key is zone. Zone constraints are replaced where
// they stand, and all others are kept. Terms are alternatives, so if one gets the zone, all do. plan.AnyZone unpins.
func Pinned(p *kinds.Placement, key, zone string) *kinds.Placement {
	if zone == plan.AnyZone {
		return withoutZones(p)
	}
	pinned := *p
	pinned.Affinity = p.Affinity.DeepCopy()
	if selectorHasZone(p) || !affinityHasZone(p) {
		pinned.NodeSelector = selectorwithoutZones(p)
		pinned.NodeSelector[key] = zone
	}
	if !affinityHasZone(p) {
		return &pinned
	}
	pin := corev1.NodeSelectorRequirement{Key: key, Operator: corev1.NodeSelectorOpIn, Values: []string{zone}}
	replaced := func(e corev1.NodeSelectorRequirement) bool {
		harmless := e.Operator == corev1.NodeSelectorOpNotIn && namesZone(e.Key) && !slices.Contains(e.Values, zone)
		return isZoneExpression(e) && !harmless
	}
	for i, term := range termsOf(&pinned) {
		if matchesNothing(term) {
			continue
		}
		at := slices.IndexFunc(term.MatchExpressions, replaced)
		if at < 0 {
			at = len(term.MatchExpressions)
		}
		pinned.Affinity.NodeSelectorTerms[i].MatchExpressions = slices.Insert(slices.DeleteFunc(term.MatchExpressions, replaced), at, pin)
	}
	return &pinned
}

// isGroupKey reports whether a label names a node's group. Each provider coins its own, from the same few words.
func isGroupKey(key string) bool {
	name := strings.NewReplacer("-", "", "_", "").Replace(strings.ToLower(key[strings.LastIndexByte(key, '/')+1:]))
	return slices.ContainsFunc([]string{"nodegroup", "nodepool", "agentpool", "workerpool", "instancegroup", "provisionername"},
		func(word string) bool { return strings.Contains(name, word) })
}

// requiredValues gives the values that a placement confines some kind of label to.
func requiredValues(p *kinds.Placement, wanted func(key string) bool) []string {
	for _, key := range slices.Sorted(maps.Keys(p.NodeSelector)) {
		if wanted(key) {
			return []string{p.NodeSelector[key]}
		}
	}
	if p.Affinity == nil {
		return nil
	}
	return valuesOf(p.Affinity, wanted)
}

// NodesNamedBy gives the nodes that a placement confines a pod to by name.
func NodesNamedBy(p *kinds.Placement) []string {
	names := requiredValues(p, func(key string) bool { return key == corev1.LabelHostname })
	for _, term := range termsOf(p) {
		for _, field := range term.MatchFields {
			if field.Key == metav1.ObjectNameField && field.Operator == corev1.NodeSelectorOpIn {
				names = append(names, field.Values...)
			}
		}
	}
	return names
}

// GroupsNamedBy gives the node groups that a placement confines a pod to.
func GroupsNamedBy(p *kinds.Placement) []string { return requiredValues(p, isGroupKey) }

// emptyGroup gives the value of a requirement on the node group that no node meets.
func emptyGroup(r corev1.NodeSelectorRequirement) string {
	if r.Operator != corev1.NodeSelectorOpIn || !isGroupKey(r.Key) {
		return ""
	}
	return strings.Join(r.Values, " or ")
}

// SpellSelection words a placement's nodeSelector and node affinity.
func SpellSelection(p *kinds.Placement) string {
	var terms []string
	for _, term := range termsOf(p) {
		terms = append(terms, spellTerm(term))
	}
	selector, affinity := kinds.LabelsOf(p.NodeSelector).String(), strings.Join(terms, " or ")
	if selector != "" && affinity != "" {
		return selector + " and " + affinity
	}
	return cmp.Or(selector, affinity)
}

// Autoscaled reports whether the nodes bear the marks of Karpenter or of cluster-autoscaler.
func (c *Cluster) Autoscaled() bool { return c.autoscaled }

func bearsAutoscalerMark(n *kinds.Node) bool {
	return n.Labels.Has("karpenter.sh/nodepool") || n.Labels.Has("karpenter.sh/provisioner-name") ||
		slices.ContainsFunc(n.Taints, func(t corev1.Taint) bool { return strings.HasSuffix(t.Key, "ClusterAutoscaler") })
}

// MayHideAutoscaler reports whether the nodes are those of a provider that runs its autoscaler out of sight.
func (c *Cluster) MayHideAutoscaler() bool {
	return slices.ContainsFunc([]string{"cloud.google.com/gke-nodepool", "kubernetes.azure.com/agentpool", "doks.digitalocean.com/node-pool"},
		func(key string) bool { return !c.label(key).nodes.empty() })
}
