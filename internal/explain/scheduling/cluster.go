package scheduling

import (
	"cmp"
	"iter"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
)

// Cluster is a cluster's nodes, and the pods on them, at one moment. It works out each answer when
// first asked and remembers it by the shape of the question, so keep it until a node changes or a
// pod comes to or leaves one. It is not safe for concurrent use.
type Cluster struct {
	*nodeIndex
	// placed are the unfinished pods on those nodes.
	placed     []placed
	profiles   memo[replicas, *profile]
	shortages  memo[demand, nodeSet]
	rooms      memo[string, *room]
	extremes   memo[resourceOn, extreme]
	nameLists  memo[setKey, []string]
	placements memo[kinds.PackedPlacement, *kinds.Placement]
	skews      memo[skewKey, skew]
	messages   memo[string, message]
	// crowded is the answer of Crowded, and lowest each node's lowest priority.
	crowded *bool
	lowest  []int32
	neighbours
	// trial is set on the Clusters in which Forecast places pods. Only those are then in placed.
	trial *trial
}

// nodeIndex is what follows from the nodes alone, and so holds while pods come and go.
type nodeIndex struct {
	// nodes are sorted by name, and a nodeSet's bits are in that order.
	nodes               []*kinds.Node
	byName              map[string]int
	all, none, notReady nodeSet
	nodesKnown          bool
	// zones are sorted by name. Nodes without a zone label are in the zone with no name.
	zones      []zone
	classes    []class
	autoscaled bool
	labels     memo[string, *label]
	barriers   memo[string, []barrier]
	places     memo[[2]string, *place]
	zoneKeys   memo[string, string]
}

type zone struct {
	name  string
	nodes nodeSet
}

type placed struct {
	*kinds.Pod
	node int
}

// NewCluster takes the pods of as many namespaces as can be seen. With some missing, a node may be
// thought to have more room than it has, and never less.
func NewCluster(nodes iter.Seq[*kinds.Node], pods iter.Seq[*kinds.Pod]) *Cluster {
	c := &Cluster{nodeIndex: &nodeIndex{nodes: kinds.ByName(nodes), byName: map[string]int{}, nodesKnown: true}}
	c.none, c.all, c.notReady = c.newSet(), c.newSet(), c.newSet()
	for i, node := range c.nodes {
		c.byName[node.Name] = i
		c.all.add(i)
		at, found := slices.BinarySearchFunc(c.zones, node.Zone(), func(z zone, name string) int { return cmp.Compare(z.name, name) })
		if !found {
			c.zones = slices.Insert(c.zones, at, zone{node.Zone(), c.newSet()})
		}
		c.zones[at].nodes.add(i)
	}
	c.classify()
	return c.WithPods(pods)
}

// WithPods is NewCluster for the same nodes. It keeps what was worked out from them alone.
func (c *Cluster) WithPods(pods iter.Seq[*kinds.Pod]) *Cluster {
	next := &Cluster{nodeIndex: c.nodeIndex, placed: make([]placed, 0, len(c.placed))}
	for pod := range pods {
		if pod.Node == "" || pod.Phase == kinds.Finished {
			continue
		}
		if node, found := c.byName[pod.Node]; found {
			next.placed = append(next.placed, placed{pod, node})
		}
	}
	return next
}

// Alike reports whether two versions of a node, either of which may be nil, offer pods the same.
func Alike(a, b *kinds.Node) bool {
	if a == nil || b == nil {
		return a == b
	}
	return a.Labels == b.Labels && a.Unschedulable == b.Unschedulable && a.Deleted == b.Deleted && a.Ready().Status == b.Ready().Status &&
		a.Allocatable == b.Allocatable && a.MaxPods == b.MaxPods && slices.Equal(a.OtherAllocatable, b.OtherAllocatable) &&
		slices.EqualFunc(a.Taints, b.Taints, func(x, y corev1.Taint) bool { return x.MatchTaint(&y) && x.Value == y.Value })
}

func (c *Cluster) newSet() nodeSet { return make(nodeSet, (len(c.nodes)+63)/64) }

func (c *Cluster) lists(node string) bool {
	_, found := c.byName[node]
	return found
}

func (c *Cluster) named(names ...string) nodeSet {
	set := c.newSet()
	for _, name := range names {
		if i, found := c.byName[name]; found {
			set.add(i)
		}
	}
	return set
}

// names gives the first few of a set's nodes, or with all, every one in a slice that callers share.
func (c *Cluster) names(set nodeSet, all bool) []string {
	const few = 3
	list := func() (names []string) {
		for i := range set.all() {
			if names = append(names, c.nodes[i].Name); !all && len(names) == few {
				break
			}
		}
		return slices.Clip(names)
	}
	if all {
		return c.nameLists.get(set.key(), list)
	}
	return list()
}

func (c *Cluster) inZone(name string) nodeSet {
	for _, zone := range c.zones {
		if zone.name == name {
			return zone.nodes
		}
	}
	return c.none
}

// memo is a cache that is ready as its zero value.
type memo[K comparable, V any] map[K]V

func (m *memo[K, V]) get(key K, compute func() V) V {
	value, found := (*m)[key]
	if !found {
		if value = compute(); *m == nil {
			*m = memo[K, V]{}
		}
		(*m)[key] = value
	}
	return value
}

// encode stands for a part of a pod's spec in a memo's key. The generated encoders sort maps, and cannot fail.
func encode(part interface{ Marshal() ([]byte, error) }) string {
	data, _ := part.Marshal()
	return string(data)
}
