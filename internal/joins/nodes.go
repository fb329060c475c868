package joins

import (
	"iter"
	"maps"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/engine"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/sets"
)

// nodeTable joins nodes to their Leases, pods and endpoints.
type nodeTable struct {
	byName map[string]*Node
	// controller is the controller manager's Lease.
	controller Heartbeat
	// onLost counts, for each Service, the pairs of a lost node and a slice with a ready endpoint on it.
	onLost map[kinds.Key]int
	// newestRenewal is on a node's clock, and renewalSeenAt on ours.
	newestRenewal, renewalSeenAt time.Time
	// savedHeartbeat keeps NewestHeartbeat for saved objects, which do not change.
	savedHeartbeat time.Time
	// zones and faults count the NodeStates. faults has the names of the nodes with each, in order, and faulty counts them all.
	zones  map[string]event.Zone
	faults map[Fault][]string
	faulty int
}

// Node is all that refers to one node name.
type Node struct {
	Name string
	// Object is nil when there is no such Node.
	Object    *kinds.Node
	Heartbeat Heartbeat
	// Pods holds the unfinished pods.
	Pods   sets.Bag[*kinds.Pod]
	Health Health
	// Faulty is set while it has a finding above info.
	Faulty bool
	NodeHistory

	// slices are those with a ready endpoint here. dropsTraffic is set while they are counted in onLost.
	slices       sets.Bag[*kinds.EndpointSlice]
	dropsTraffic bool
}

// NodeHistory is what we saw of a node, and its present objects do not show.
type NodeHistory struct {
	// Last is the latest Node of this name.
	Last *kinds.Node
	// WasLost is set if its rule last found it silent, not Ready or gone, against anyone's plan.
	WasReady, WasLost bool
	// Notice is the last sign of a planned removal. It outlives the Node.
	Notice Notice
}

var (
	nodeIndex = engine.NewJoinOf([]kinds.Resource{kinds.Pods, kinds.EndpointSlices, kinds.Nodes, kinds.NodeLeases, kinds.ControllerLeases}, func() *nodeTable {
		return &nodeTable{byName: map[string]*Node{}, onLost: map[kinds.Key]int{}, zones: map[string]event.Zone{}, faults: map[Fault][]string{}}
	})
	// nodeChanged is touched with a node's name when its object or its NodeState changes, and contentsChanged when its pods or endpoints do.
	nodeChanged, contentsChanged engine.Topic[kinds.Key]
)

// NodeOf returns what refers to a node's name, or nil. It follows the Node, its Health and its Notice. Read its pods with PodsOn.
func NodeOf(c *engine.Cluster, name string) *Node {
	nodeChanged.Read(c, engine.Named(name))
	return nodeIndex.Of(c).byName[name]
}

// BeatingNode is NodeOf for the rule that judges Nodes, which runs at every heartbeat.
func BeatingNode(c *engine.Cluster, key kinds.Key) *Node {
	engine.ReadSubject(c, Nodes, key)
	return nodeIndex.Of(c).byName[key.Name]
}

// EveryNode yields, in no order, all that NodeOf can return. A change to a node, or to which pods it has, reaches its readers at a level rate.
func EveryNode(c *engine.Cluster) iter.Seq[*Node] {
	readCapacity(c)
	return maps.Values(nodeIndex.Of(c).byName)
}

// PodsOn returns a node's unfinished pods, by name.
func PodsOn(c *engine.Cluster, n *Node) []*kinds.Pod {
	contentsChanged.Read(c, engine.Named(n.Name))
	return kinds.ByName(n.Pods.All())
}

// Unused reports whether nothing refers to the name any more.
func (n *Node) Unused() bool {
	return n.Object == nil && n.Pods.Len()+n.slices.Len() == 0 && n.Heartbeat.Lease == nil
}

// Update implements engine.Joiner.
func (x *nodeTable) Update(c *engine.Cluster, r kinds.Resource, key kinds.Key, old, current kinds.Object) {
	switch r {
	case kinds.Pods:
		x.indexPod(c, engine.As[*kinds.Pod](current), true)
		x.indexPod(c, engine.As[*kinds.Pod](old), false)
	case kinds.EndpointSlices:
		x.indexSlice(c, engine.As[*kinds.EndpointSlice](current), true)
		x.indexSlice(c, engine.As[*kinds.EndpointSlice](old), false)
	case kinds.Nodes:
		x.indexNode(c, x.node(key.Name), engine.As[*kinds.Node](current))
	case kinds.NodeLeases:
		x.indexLease(c, x.node(key.Name), engine.As[*kinds.Lease](current))
	default:
		x.controller.update(engine.As[*kinds.Lease](current), engine.ReceivedAt(c))
		engine.Mark(c, Controller, engine.Whole)
	}
}

func (x *nodeTable) node(name string) *Node {
	n := x.byName[name]
	if n == nil {
		n = &Node{Name: name}
		x.byName[name] = n
	}
	return n
}

// prune forgets a name once nothing refers to it, and its rule has let go of it.
func (x *nodeTable) prune(n *Node) {
	if n.Unused() && n.Health == Uncounted && n.Notice.Departure == Staying {
		delete(x.byName, n.Name)
	}
}

func (x *nodeTable) indexNode(c *engine.Cluster, n *Node, current *kinds.Node) {
	if current != nil {
		replaced := n.Last != nil && n.Last.UID != current.UID
		// A kubelet that is back may post its status before it renews its Lease.
		if n.Last != nil && current.Ready().True() && (!n.Last.Ready().True() || replaced) {
			n.Heartbeat.SeenAt = engine.ReceivedAt(c)
		}
		n.Last, n.WasReady = current, n.WasReady && !replaced || current.Ready().True()
	}
	n.Object = current
	nodeChanged.Touch(c, engine.Named(n.Name))
	x.prune(n)
}

func (x *nodeTable) indexLease(c *engine.Cluster, n *Node, lease *kinds.Lease) {
	n.Heartbeat.update(lease, engine.ReceivedAt(c))
	engine.Mark(c, Nodes, engine.Named(n.Name))
	if lease != nil {
		x.newestRenewal, x.renewalSeenAt = engine.Later(x.newestRenewal, lease.Renewed), engine.Later(x.renewalSeenAt, n.Heartbeat.SeenAt)
	}
	x.prune(n)
}

func (x *nodeTable) indexPod(c *engine.Cluster, pod *kinds.Pod, listed bool) {
	if seatOf(pod).node != "" {
		n := x.node(pod.Node)
		n.Pods.Put(pod, listed)
		x.noteContents(c, n)
	}
}

func (x *nodeTable) indexSlice(c *engine.Cluster, slice *kinds.EndpointSlice, listed bool) {
	// An imported slice names the nodes of another cluster.
	if slice == nil || slice.Service == "" || slice.SourceCluster != "" && !slice.Managed() {
		return
	}
	for i := range slice.Endpoints {
		if endpoint := &slice.Endpoints[i]; endpoint.Ready && endpoint.Node != "" {
			n := x.node(endpoint.Node)
			if listed != n.slices.Has(slice) {
				if n.slices.Put(slice, listed); n.dropsTraffic {
					x.countOnLost(c, slice, listed)
				}
			}
			x.noteContents(c, n)
		}
	}
}

func (x *nodeTable) noteContents(c *engine.Cluster, n *Node) {
	// A name that has no Node is a subject only through what is on it.
	if contentsChanged.Touch(c, engine.Named(n.Name)); n.Object == nil {
		engine.Mark(c, Nodes, engine.Named(n.Name))
		x.prune(n)
	}
}
