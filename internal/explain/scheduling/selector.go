package scheduling

import (
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
)

// label indexes the nodes by one label. The nodes with one value are a domain.
type label struct {
	nodes   nodeSet
	values  []string
	byValue map[string]int
	members [][]int
	// domainOf is -1 for a node without the label.
	domainOf []int
	sets     memo[int, nodeSet]
	spans    memo[setKey, int]
}

func (c *Cluster) label(key string) *label {
	return c.labels.get(key, func() *label {
		l := &label{nodes: c.newSet(), byValue: map[string]int{}, domainOf: make([]int, len(c.nodes))}
		for i := range c.nodes {
			value, found := c.nodes[i].Labels.Lookup(key)
			if l.domainOf[i] = -1; !found {
				continue
			}
			domain, seen := l.byValue[value]
			if !seen {
				domain = len(l.values)
				l.byValue[value], l.values, l.members = domain, append(l.values, value), append(l.members, nil)
			}
			l.nodes.add(i)
			l.domainOf[i], l.members[domain] = domain, append(l.members[domain], i)
		}
		return l
	})
}

// addDomain adds a domain's nodes to a set that is being built: a host by its bit, a zone by whole words.
func (l *label) addDomain(set nodeSet, domain int) {
	if len(l.members[domain]) <= len(set) {
		for _, i := range l.members[domain] {
			set.add(i)
		}
		return
	}
	for i, word := range l.domain(domain) {
		set[i] |= word
	}
}

func (l *label) domain(domain int) nodeSet {
	return l.sets.get(domain, func() nodeSet {
		set := make(nodeSet, len(l.nodes))
		for _, i := range l.members[domain] {
			set.add(i)
		}
		return set
	})
}

// labelled gives the nodes whose label has one of the values.
func (c *Cluster) labelled(key string, values ...string) nodeSet {
	l, set := c.label(key), c.none
	for _, value := range values {
		if domain, found := l.byValue[value]; found {
			set = set.or(l.domain(domain))
		}
	}
	return set
}

func (c *Cluster) meeting(r corev1.NodeSelectorRequirement) nodeSet {
	l := c.label(r.Key)
	switch r.Operator {
	case corev1.NodeSelectorOpIn:
		return c.labelled(r.Key, r.Values...)
	case corev1.NodeSelectorOpNotIn:
		return c.all.without(c.labelled(r.Key, r.Values...))
	case corev1.NodeSelectorOpExists:
		return l.nodes
	case corev1.NodeSelectorOpDoesNotExist:
		return c.all.without(l.nodes)
	case corev1.NodeSelectorOpGt, corev1.NodeSelectorOpLt:
		return c.labelled(r.Key, slices.DeleteFunc(slices.Clone(l.values), func(value string) bool { return !compares(value, r) })...)
	}
	return c.none
}

func compares(value string, r corev1.NodeSelectorRequirement) bool {
	have, err := strconv.ParseInt(value, 10, 64)
	if err != nil || len(r.Values) != 1 {
		return false
	}
	bound, err := strconv.ParseInt(r.Values[0], 10, 64)
	return err == nil && have != bound && have > bound == (r.Operator == corev1.NodeSelectorOpGt)
}

func (c *Cluster) meetingField(r corev1.NodeSelectorRequirement) nodeSet {
	set := c.none
	if r.Key == metav1.ObjectNameField {
		set = c.named(r.Values...)
	}
	if r.Operator == corev1.NodeSelectorOpNotIn {
		return c.all.without(set)
	}
	return set
}

// matching gives the nodes that match any term. The scheduler shows a volume's affinity the nodes'
// labels and not their names, which is what byName false does.
func (c *Cluster) matching(selector *corev1.NodeSelector, byName bool) nodeSet {
	if selector == nil {
		return c.all
	}
	matches := c.none
	for _, term := range selector.NodeSelectorTerms {
		if matchesNothing(term) {
			continue
		}
		set := c.all
		for _, r := range term.MatchExpressions {
			set = set.and(c.meeting(r))
		}
		for _, r := range term.MatchFields {
			if byName {
				set = set.and(c.meetingField(r))
			}
		}
		matches = matches.or(set)
	}
	return matches
}

func (c *Cluster) withLabels(selector map[string]string) nodeSet {
	set := c.all
	for key, value := range selector {
		set = set.and(c.labelled(key, value))
	}
	return set
}

// Selects matches packed labels. The library's selectors validate every key first, which costs more than all else here.
func Selects(selector *metav1.LabelSelector, labels kinds.Labels) bool {
	if selector == nil {
		return false
	}
	for key, wanted := range selector.MatchLabels {
		if value, found := labels.Lookup(key); !found || value != wanted {
			return false
		}
	}
	for _, r := range selector.MatchExpressions {
		value, found := labels.Lookup(r.Key)
		if r.Operator == metav1.LabelSelectorOpIn || r.Operator == metav1.LabelSelectorOpNotIn {
			found = found && slices.Contains(r.Values, value)
		}
		if found != (r.Operator == metav1.LabelSelectorOpIn || r.Operator == metav1.LabelSelectorOpExists) {
			return false
		}
	}
	return true
}
