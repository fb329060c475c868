package joins

import (
	"iter"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-fleet/kubectl-fleet/internal/engine"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
)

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
	for slice := range n.slices {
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
