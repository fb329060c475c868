package scheduling

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
)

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
func (c *Cluster) Autoscaled() bool {
	if c.autoscaled == nil {
		c.autoscaled = new(slices.ContainsFunc(c.nodes, func(n *kinds.Node) bool {
			return n.Labels.Has("karpenter.sh/nodepool") || n.Labels.Has("karpenter.sh/provisioner-name") ||
				slices.ContainsFunc(n.Taints, func(t corev1.Taint) bool { return strings.HasSuffix(t.Key, "ClusterAutoscaler") })
		}))
	}
	return *c.autoscaled
}

// MayHideAutoscaler reports whether the nodes are those of a provider that runs its autoscaler out of sight.
func (c *Cluster) MayHideAutoscaler() bool {
	return slices.ContainsFunc([]string{"cloud.google.com/gke-nodepool", "kubernetes.azure.com/agentpool", "doks.digitalocean.com/node-pool"},
		func(key string) bool { return !c.label(key).nodes.empty() })
}
