package scheduling

import (
	"cmp"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
)

// podTerm is a term of pod affinity or anti-affinity, with the namespace of the pod that has it.
type podTerm struct {
	*corev1.PodAffinityTerm
	home string
}

// decidable is false for a term that selects namespaces by labels, of which we know only the name.
func (t podTerm) decidable() bool {
	s := t.NamespaceSelector
	return s == nil || !slices.ContainsFunc(slices.Collect(maps.Keys(s.MatchLabels)), func(key string) bool { return key != corev1.LabelMetadataName }) &&
		!slices.ContainsFunc(s.MatchExpressions, func(r metav1.LabelSelectorRequirement) bool { return r.Key != corev1.LabelMetadataName })
}

func (t podTerm) local() bool { return len(t.Namespaces) == 0 && t.NamespaceSelector == nil }

func (t podTerm) covers(namespace string) bool {
	if t.local() {
		return namespace == t.home
	}
	return slices.Contains(t.Namespaces, namespace) ||
		t.NamespaceSelector != nil && t.decidable() && Selects(t.NamespaceSelector, kinds.LabelsOf(map[string]string{corev1.LabelMetadataName: namespace}))
}

func (t podTerm) matches(pod *kinds.Pod) bool {
	return Selects(t.LabelSelector, pod.Labels) && t.covers(pod.Namespace)
}

func (c *Cluster) podsOf(t podTerm) (pods []placed) {
	if t.local() {
		return c.podsMatching(t.home, t.LabelSelector)
	}
	// A trial adds pods only to namespaces that had some.
	whole := c
	if c.trial != nil {
		whole = c.trial.before
	}
	for namespace := range whole.namespaces() {
		if t.covers(namespace) {
			pods = append(pods, c.podsMatching(namespace, t.LabelSelector)...)
		}
	}
	return pods
}

// beside gives the nodes that share a domain with any of the pods.
func (c *Cluster) beside(pods []placed, topologyKey string) nodeSet {
	l, set := c.label(topologyKey), c.newSet()
	for _, pod := range pods {
		if domain := l.domainOf[pod.node]; domain >= 0 && !set.has(pod.node) {
			l.addDomain(set, domain)
		}
	}
	return set
}

// repelledBy gives the nodes that a pod's own anti-affinity term rules out.
func (c *Cluster) repelledBy(t podTerm) nodeSet {
	return c.domains.get([2]string{t.home, encode(t)}, func() nodeSet { return c.beside(c.podsOf(t), t.TopologyKey) })
}

// attracting gives the nodes that a pod's affinity allows. One pod must match all the terms, and
// the first of a group that attracts itself may go anywhere.
func (c *Cluster) attracting(pod *kinds.Pod, affinity []corev1.PodAffinityTerm) nodeSet {
	key, terms := "affinity", make([]podTerm, len(affinity))
	for i := range affinity {
		if terms[i] = (podTerm{&affinity[i], pod.Namespace}); !terms[i].decidable() {
			return c.all
		}
		key += encode(terms[i])
	}
	matchesAll := func(pod *kinds.Pod) bool {
		return !slices.ContainsFunc(terms, func(t podTerm) bool { return !t.matches(pod) })
	}
	allowed := c.domains.get([2]string{pod.Namespace, key}, func() nodeSet {
		pods := slices.DeleteFunc(slices.Clone(c.podsOf(terms[0])), func(p placed) bool { return !matchesAll(p.Pod) })
		set, counted := c.all, false
		for _, t := range terms {
			beside := c.beside(pods, t.TopologyKey)
			set, counted = set.and(beside), counted || !beside.empty()
		}
		if !counted {
			return nil
		}
		return set
	})
	if allowed != nil {
		return allowed
	}
	if allowed = c.none; matchesAll(pod) {
		allowed = c.all
		for _, t := range terms {
			allowed = allowed.and(c.label(t.TopologyKey).nodes)
		}
	}
	return allowed
}

// repeller is one anti-affinity term, with the placed pods that have it.
type repeller struct {
	podTerm
	key   string
	pods  []placed
	nodes nodeSet
}

// repellers files the anti-affinity terms of placed pods under a label that they select.
type repellers struct {
	byAnchor map[pair][]*repeller
	// Replicas share their terms, which byTerm finds without encoding them.
	byTerm memo[podTerm, *repeller]
	byKey  memo[string, *repeller]
}

// repelling gives the terms of placed pods that keep pod away.
func (c *Cluster) repelling(pod *kinds.Pod) []*repeller {
	found := c.repellingHere(pod)
	if c.trial != nil {
		for _, r := range c.trial.before.repelling(pod) {
			pods := c.trial.remaining(r.pods)
			found = append(found, &repeller{r.podTerm, r.key, pods, c.beside(pods, r.TopologyKey)})
		}
	}
	slices.SortFunc(found, func(a, b *repeller) int { return cmp.Compare(a.key, b.key) })
	return found
}

// repellingHere leaves out, in a trial, the pods that were there before it.
func (c *Cluster) repellingHere(pod *kinds.Pod) (found []*repeller) {
	if c.repellers == nil {
		c.repellers = &repellers{byAnchor: map[pair][]*repeller{}}
		for _, pod := range c.placed {
			c.repellers.add(pod)
		}
	}
	consider := func(anchor pair) {
		for _, r := range c.repellers.byAnchor[anchor] {
			if !r.matches(pod) {
				continue
			}
			if found = append(found, r); r.nodes == nil {
				r.nodes = c.beside(r.pods, r.TopologyKey)
			}
		}
	}
	consider(pair{})
	for key, value := range pod.Labels.All() {
		consider(pair{key, value})
	}
	return found
}

func (x *repellers) add(pod placed) {
	for i := range pod.AntiAffinity {
		t := podTerm{&pod.AntiAffinity[i], pod.Namespace}
		if t.LabelSelector == nil {
			continue
		}
		r := x.byTerm.get(t, func() *repeller {
			key := t.home + "/" + encode(t)
			return x.byKey.get(key, func() *repeller { return x.file(&repeller{podTerm: t, key: key}) })
		})
		r.pods, r.nodes = append(r.pods, pod), nil
	}
}

func (x *repellers) file(r *repeller) *repeller {
	pairs := anchors(r.LabelSelector, func(p pair) int { return len(x.byAnchor[p]) })
	if pairs == nil {
		pairs = []pair{{}}
	}
	for _, p := range pairs {
		x.byAnchor[p] = append(x.byAnchor[p], r)
	}
	return r
}
