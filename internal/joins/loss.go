package joins

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/reasons"
	"github.com/kubectl-fleet/kubectl-fleet/internal/engine"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
)

// LossReasons are those of a node that is lost.
var LossReasons = []event.Reason{reasons.NodeSilent, reasons.NodeNotReady, reasons.NodeDeleted}

// LossOf returns the finding of a node that is lost, and follows the node.
func LossOf(j *engine.Judgement, name string) *event.Finding {
	if name == "" {
		return nil
	}
	if loss := j.FindingOf(Nodes, engine.Named(name), LossReasons...); loss != nil && loss.Severity != event.Info {
		return loss
	}
	return nil
}

// NodeIncidents are the open findings over several nodes, for the subject Whole. They have no figures or words:
// those change with every node that is lost, which must not wake all that is under them.
var NodeIncidents = engine.NewResult[*[]event.Finding]()

// NodeIncident returns the first of NodeIncidents that is wanted, or nil.
func NodeIncident(c *engine.Cluster, wanted func(event.Finding) bool) *event.Finding {
	if open := NodeIncidents.Of(c, engine.Whole); open != nil {
		if at := slices.IndexFunc(*open, wanted); at >= 0 {
			return &(*open)[at]
		}
	}
	return nil
}

// MassLossIn is the NodeIncident for the loss of a zone, or of all nodes.
func MassLossIn(j *engine.Judgement, zone string) *event.Finding {
	return NodeIncident(j.Cluster, func(f event.Finding) bool {
		return f.Reason == reasons.AllNodesLost || f.Reason == reasons.ZoneLost && f.Object.Name == zone
	})
}

// SendsToLostNode reports whether a slice of a Service has a ready endpoint on a node that DropsTraffic.
func SendsToLostNode(c *engine.Cluster, service kinds.Key) bool {
	engine.ReadSubject(c, Services, service)
	return nodeIndex.Of(c).onLost[service] > 0
}

// OnLostNodes counts a Service's ready endpoints, and those on each node that DropsTraffic.
func OnLostNodes(c *engine.Cluster, service kinds.Key, ready iter.Seq[*kinds.Endpoint]) (onNode map[string]int, total int) {
	engine.ReadSubject(c, Services, service)
	onNode = map[string]int{}
	for endpoint := range ready {
		total++
		if n := nodeIndex.Of(c).byName[endpoint.Node]; n != nil && n.dropsTraffic {
			onNode[n.Name]++
		}
	}
	return onNode, total
}

func (x *nodeTable) countOnLost(c *engine.Cluster, slice *kinds.EndpointSlice, added bool) {
	service := kinds.Key{Namespace: slice.Namespace, Name: slice.Service}
	if engine.Mark(c, Services, service); added {
		x.onLost[service]++
	} else if x.onLost[service]--; x.onLost[service] == 0 {
		delete(x.onLost, service)
	}
}

// Load is what is on a node.
type Load struct {
	// Work is the pods that should be running somewhere, and Stuck the terminating ones.
	Work, Stuck []*kinds.Pod
	// Exposed is the Services with a ready endpoint here. Managed is set when Kubernetes itself
	// wrote one of those, which shows that the node is one of this cluster's.
	Exposed []*Service
	Managed bool
}

// LoadOf returns what is on a node.
func LoadOf(c *engine.Cluster, n *Node) Load {
	var l Load
	for _, pod := range PodsOn(c, n) {
		if pod.IsWork() && pod.Deleting() {
			l.Stuck = append(l.Stuck, pod)
		} else if pod.IsWork() {
			l.Work = append(l.Work, pod)
		}
	}
	for slice := range n.slices.All() {
		s := EndpointsOf(c).Services[kinds.Key{Namespace: slice.Namespace, Name: slice.Service}]
		if s.Counts(slice) && (s.Object != nil || !c.Known(kinds.Services, s.Key.Namespace)) && carriesTraffic(c, n, s, slice) {
			l.Exposed, l.Managed = append(l.Exposed, s), l.Managed || slice.Managed()
		}
	}
	slices.SortFunc(l.Exposed, func(a, b *Service) int { return kinds.Key.Compare(a.Key, b.Key) })
	l.Exposed = slices.Compact(l.Exposed)
	return l
}

// carriesTraffic reports whether a slice's ready endpoints on a node count as exposure. Those of
// DaemonSets stay to the end on every node that is removed in good order, and do not make that a loss.
func carriesTraffic(c *engine.Cluster, n *Node, s *Service, slice *kinds.EndpointSlice) bool {
	return slices.ContainsFunc(slice.Endpoints, func(e kinds.Endpoint) bool {
		if !e.Ready || e.Node != n.Name {
			return false
		}
		pod := engine.Get[*kinds.Pod](c, kinds.Pods, kinds.Key{Namespace: s.Key.Namespace, Name: e.Pod})
		return !n.Pods.Has(pod) || pod.IsWork()
	})
}

var entryServices = (&Digest[kinds.Key, *kinds.Service]{
	KeysOf: func(s *kinds.Service) []kinds.Key {
		return KeyIf(s.Type == corev1.ServiceTypeLoadBalancer || s.Type == corev1.ServiceTypeNodePort && !s.NEG, engine.Whole)
	},
	Select: func(_ *engine.Cluster, all iter.Seq[*kinds.Service]) []*kinds.Service { return kinds.ByName(all) },
}).Over(kinds.Services)

// EntryServices returns, by name, the Services whose traffic enters through every node, wherever their pods are.
func EntryServices(c *engine.Cluster) []*kinds.Service { return entryServices.Of(c, engine.Whole) }

// ReplicaKey is the same for the pods of one ReplicaSet, StatefulSet or DaemonSet, going by their names alone.
func ReplicaKey(pod kinds.Key) kinds.Key {
	return kinds.Key{Namespace: pod.Namespace, Name: cmp.Or(pod.Name[:strings.LastIndexByte(pod.Name, '-')+1], pod.Name)}
}
