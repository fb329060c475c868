package scheduling

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
)

// skew is the verdict of one hard spread rule, as the scheduler's PodTopologySpread filter gives it. No library exports that.
type skew struct {
	refused nodeSet
	// fewest and most are the matching pods in the emptiest and the fullest of the domains.
	fewest, most, domains int
}

type skewKey struct {
	namespace, constraint string
	counted               setKey
	matchesSelf           bool
}

func (p *profile) skewOf(constraint corev1.TopologySpreadConstraint) skew {
	c, namespace, labels := p.Cluster, p.pod.Namespace, p.pod.Labels
	counted, honoursTaints := c.all, ptr.Deref(constraint.NodeTaintsPolicy, corev1.NodeInclusionPolicyIgnore) == corev1.NodeInclusionPolicyHonor
	if c.trial != nil && (c.trial.aftermath == deleted || honoursTaints) {
		counted = counted.without(c.trial.closed)
	}
	for _, other := range p.placement.Spread {
		counted = counted.and(c.label(other.TopologyKey).nodes)
	}
	if ptr.Deref(constraint.NodeAffinityPolicy, corev1.NodeInclusionPolicyHonor) == corev1.NodeInclusionPolicyHonor {
		counted = counted.and(p.selection)
	}
	if honoursTaints {
		counted = counted.and(c.tolerated(p.placement.Tolerations))
	}
	constraint.LabelSelector = spreadSelector(constraint, labels)
	key := skewKey{namespace, encode(&constraint), counted.key(), Selects(constraint.LabelSelector, labels)}
	return c.skews.get(key, func() skew {
		l := c.label(constraint.TopologyKey)
		pods := c.podsPerDomain(namespace, constraint, counted)
		s := skew{domains: l.domainsAmong(counted)}
		if counts := slices.Collect(maps.Values(pods)); len(counts) > 0 {
			if s.most = slices.Max(counts); len(counts) == s.domains && s.domains >= int(ptr.Deref(constraint.MinDomains, 1)) {
				s.fewest = slices.Min(counts)
			}
		}
		limit, full := s.fewest+int(constraint.MaxSkew), c.newSet()
		if key.matchesSelf {
			limit--
		}
		for domain, count := range pods {
			if count > limit {
				l.addDomain(full, domain)
			}
		}
		s.refused = full.or(c.all.without(l.nodes))
		return s
	})
}

func spreadSelector(constraint corev1.TopologySpreadConstraint, labels kinds.Labels) *metav1.LabelSelector {
	if constraint.LabelSelector == nil || len(constraint.MatchLabelKeys) == 0 {
		return constraint.LabelSelector
	}
	selector := constraint.LabelSelector.DeepCopy()
	for _, key := range constraint.MatchLabelKeys {
		if value, found := labels.Lookup(key); found {
			selector.MatchExpressions = append(selector.MatchExpressions,
				metav1.LabelSelectorRequirement{Key: key, Operator: metav1.LabelSelectorOpIn, Values: []string{value}})
		}
	}
	return selector
}

// podsPerDomain leaves out the domains that have none. As in the scheduler, an empty selector counts nothing.
func (c *Cluster) podsPerDomain(namespace string, constraint corev1.TopologySpreadConstraint, counted nodeSet) map[int]int {
	selector, l, pods := constraint.LabelSelector, c.label(constraint.TopologyKey), map[int]int{}
	if selector == nil || len(selector.MatchLabels)+len(selector.MatchExpressions) == 0 {
		return pods
	}
	for _, pod := range c.podsMatching(namespace, selector) {
		if counted.has(pod.node) && !pod.Deleting() && (c.trial == nil || !c.trial.closed.has(pod.node)) {
			pods[l.domainOf[pod.node]]++
		}
	}
	return pods
}

// domainsAmong counts the domains of nodes that all have the label.
func (l *label) domainsAmong(nodes nodeSet) int {
	if len(l.values) == l.nodes.count() {
		return nodes.count()
	}
	return l.spans.get(nodes.key(), func() int {
		seen := map[int]bool{}
		for i := range nodes.all() {
			seen[l.domainOf[i]] = true
		}
		return len(seen)
	})
}
