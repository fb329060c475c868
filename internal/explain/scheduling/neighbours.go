package scheduling

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
)

// neighbours indexes the placed pods for the rules that look at them. Each part is built when first needed.
type neighbours struct {
	byNamespace map[string][]placed
	groups      memo[string, *groups]
	matches     memo[[2]string, []placed]
	domains     memo[[2]string, nodeSet]
	repellers   *repellers
	hostPorts   map[int32][]*hostPort
	firsts      memo[*placed, string]
}

// pair is one label.
type pair struct{ key, value string }

// groups holds a namespace's pods, by their labels and by each single label.
type groups struct {
	all      []*group
	byLabels map[kinds.Labels]*group
	byPair   map[pair][]*group
}

type group struct {
	labels kinds.Labels
	pods   []placed
}

func (c *Cluster) namespaces() map[string][]placed {
	if c.byNamespace == nil {
		c.byNamespace = map[string][]placed{}
		for _, pod := range c.placed {
			c.byNamespace[pod.Namespace] = append(c.byNamespace[pod.Namespace], pod)
		}
	}
	return c.byNamespace
}

func (c *Cluster) groupsOf(namespace string) *groups {
	return c.groups.get(namespace, func() *groups {
		index := &groups{byLabels: map[kinds.Labels]*group{}, byPair: map[pair][]*group{}}
		for _, pod := range c.namespaces()[namespace] {
			index.add(pod)
		}
		return index
	})
}

func (index *groups) add(pod placed) {
	g := index.byLabels[pod.Labels]
	if g == nil {
		g = &group{labels: pod.Labels}
		index.byLabels[pod.Labels], index.all = g, append(index.all, g)
		for key, value := range pod.Labels.All() {
			index.byPair[pair{key, value}] = append(index.byPair[pair{key, value}], g)
		}
	}
	g.pods = append(g.pods, pod)
}

// anchors gives labels of which a matching pod has exactly one, choosing those that the fewest have. It
// gives none for a selector that requires no value.
func anchors(selector *metav1.LabelSelector, holders func(pair) int) (best []pair) {
	least := 0
	consider := func(key string, values ...string) {
		pairs, n := make([]pair, 0, len(values)), 0
		for _, value := range sortedSet(values) {
			pairs, n = append(pairs, pair{key, value}), n+holders(pair{key, value})
		}
		if best == nil || n < least {
			best, least = pairs, n
		}
	}
	for key, value := range selector.MatchLabels {
		consider(key, value)
	}
	for _, r := range selector.MatchExpressions {
		if r.Operator == metav1.LabelSelectorOpIn {
			consider(r.Key, r.Values...)
		}
	}
	return best
}

// podsMatching gives a namespace's placed pods that a selector matches.
func (c *Cluster) podsMatching(namespace string, selector *metav1.LabelSelector) []placed {
	if selector == nil {
		return nil
	}
	return c.matches.get([2]string{namespace, encode(selector)}, func() (pods []placed) {
		if c.trial != nil {
			pods = c.trial.remaining(c.trial.before.podsMatching(namespace, selector))
		}
		index := c.groupsOf(namespace)
		candidates := index.all
		if pairs := anchors(selector, func(p pair) int { return len(index.byPair[p]) }); pairs != nil {
			candidates = nil
			for _, p := range pairs {
				candidates = append(candidates, index.byPair[p]...)
			}
		}
		for _, g := range candidates {
			if Selects(selector, g.labels) {
				pods = append(pods, g.pods...)
			}
		}
		return pods
	})
}

// firstOf names one of the pods, the same whatever their order. It looks at each list once.
func (c *Cluster) firstOf(pods []placed) string {
	if len(pods) == 0 {
		return ""
	}
	return c.firsts.get(&pods[0], func() string {
		return slices.MinFunc(pods, func(a, b placed) int {
			return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
		}).String()
	})
}

// hostPort is a port of the nodes, with the placed pods that hold it.
type hostPort struct {
	protocol corev1.Protocol
	address  string
	pods     []placed
	nodes    nodeSet
}

// holding gives the host ports that clash with one that a pod wants. An empty address is every address.
func (c *Cluster) holding(wanted kinds.ContainerPort) []*hostPort {
	if c.hostPorts == nil {
		c.hostPorts = map[int32][]*hostPort{}
		for _, pod := range c.placed {
			c.addHostPorts(pod)
		}
	}
	clashing := slices.DeleteFunc(slices.Clone(c.hostPorts[wanted.HostPort]), func(held *hostPort) bool {
		return held.protocol != wanted.Protocol || held.address != "" && wanted.HostIP != "" && held.address != wanted.HostIP
	})
	if c.trial != nil {
		clashing = append(clashing, c.trial.before.holding(wanted)...)
	}
	return clashing
}

func (c *Cluster) addHostPorts(pod placed) {
	for _, port := range pod.Declared {
		if port.HostPort == 0 {
			continue
		}
		held := c.hostPorts[port.HostPort]
		at := slices.IndexFunc(held, func(h *hostPort) bool { return h.protocol == port.Protocol && h.address == port.HostIP })
		if at < 0 {
			at, held = len(held), append(held, &hostPort{protocol: port.Protocol, address: port.HostIP, nodes: c.newSet()})
			c.hostPorts[port.HostPort] = held
		}
		held[at].pods = append(held[at].pods, pod)
		held[at].nodes.add(pod.node)
	}
}
