package scheduling

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/klog/v2"

	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/causes"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
)

// barrier is what closes some nodes to a pod whatever their labels and room: not being Ready, a cordon or a taint.
type barrier struct {
	cause   event.FindingCause
	taint   string
	purpose purpose
	nodes   nodeSet
}

func (b barrier) filter() filter {
	return filter{b.nodes, func(nodeSet) Constraint {
		return Constraint{Cause: b.cause, Detail: b.taint, Temporary: b.purpose == temporary}
	}}
}

// purpose says how likely it is that a barrier keeps the pod from nodes that it was meant for.
type purpose uint8

const (
	// reserved is the control plane's, or that of nodes which are plainly for something else.
	reserved purpose = iota
	// dedicated is a taint that somebody chose.
	dedicated
	// temporary closes a node to every pod for a while.
	temporary
)

var (
	controlPlaneKeys = []string{"node-role.kubernetes.io/control-plane", "node-role.kubernetes.io/controlplane",
		"node-role.kubernetes.io/master", "node-role.kubernetes.io/etcd"}
	reservedTaints = append([]string{"CriticalAddonsOnly", "node-role.kubernetes.io/infra", "nvidia.com/gpu", "amd.com/gpu", "google.com/tpu",
		"aws.amazon.com/neuron", "eks.amazonaws.com/compute-type", "virtual-kubelet.io/provider", "node.kubernetes.io/os",
		"components.gke.io/gke-managed-components", "sandbox.gke.io/runtime"}, controlPlaneKeys...)
	temporaryTaints = []string{"node.kubernetes.io/", "node.cloudprovider.kubernetes.io/", "node.cluster.x-k8s.io/", "karpenter.sh/",
		"ToBeDeletedByClusterAutoscaler", "cloud.google.com/impending-node-termination", "aws-node-termination-handler/"}
)

func purposeOf(taintKey string) purpose {
	switch {
	case slices.Contains(reservedTaints, taintKey):
		return reserved
	case strings.HasSuffix(taintKey, "not-ready") || slices.ContainsFunc(temporaryTaints, func(prefix string) bool { return strings.HasPrefix(taintKey, prefix) }):
		return temporary
	}
	return dedicated
}

// class is the nodes that are alike in all that barriers depend on.
type class struct {
	classKey
	taints []corev1.Taint
	nodes  nodeSet
}

type classKey struct {
	spelled                          string
	notReady, cordoned, controlPlane bool
}

// IsControlPlane reports whether a node is labelled as one of the control plane's.
func IsControlPlane(node *kinds.Node) bool {
	role := node.Labels.Get("kubernetes.io/role")
	return role == "master" || role == "control-plane" || slices.ContainsFunc(controlPlaneKeys, node.Labels.Has)
}

func classOf(node *kinds.Node) class {
	ready := node.Ready()
	c := class{classKey: classKey{notReady: ready.Type != "" && !ready.True(), cordoned: node.Unschedulable, controlPlane: IsControlPlane(node)}}
	for _, taint := range node.Taints {
		if taint.Effect == corev1.TaintEffectPreferNoSchedule {
			continue
		}
		// The autoscaler's value is a time, which would put each node in a class of its own.
		if taint.Key == "ToBeDeletedByClusterAutoscaler" {
			taint.Value = ""
		}
		c.taints, c.spelled = append(c.taints, taint), c.spelled+taint.ToString()+" "
	}
	return c
}

func (c *Cluster) classify() {
	index := map[classKey]int{}
	for i := range c.nodes {
		class := classOf(c.nodes[i])
		at, found := index[class.classKey]
		if !found {
			at, class.nodes = len(c.classes), c.newSet()
			index[class.classKey], c.classes = at, append(c.classes, class)
		}
		if c.classes[at].nodes.add(i); class.notReady {
			c.notReady.add(i)
		}
		c.autoscaled = c.autoscaled || bearsAutoscalerMark(c.nodes[i])
	}
}

func tolerates(tolerations []corev1.Toleration, taint corev1.Taint) bool {
	return schedulingv1.TolerationsTolerateTaint(klog.Logger{}, tolerations, &taint, true)
}

// barrier gives the most lasting of what closes the class, since lifting another would not open it.
func (c *class) barrier(tolerations []corev1.Toleration) (lasting barrier) {
	consider := func(closes bool, b barrier) {
		if closes && (lasting.cause == "" || b.purpose < lasting.purpose) {
			lasting = b
		}
	}
	cordoned := c.cordoned && !tolerates(tolerations, corev1.Taint{Key: corev1.TaintNodeUnschedulable, Effect: corev1.TaintEffectNoSchedule})
	consider(c.notReady, barrier{cause: causes.NodesNotReady, purpose: temporary})
	consider(cordoned, barrier{cause: causes.NodesCordoned, purpose: temporary})
	consider(cordoned && c.controlPlane, barrier{cause: causes.NodesCordoned, purpose: reserved})
	for _, taint := range c.taints {
		consider(!tolerates(tolerations, taint), barrier{cause: causes.UntoleratedTaint, taint: taint.ToString(), purpose: purposeOf(taint.Key)})
	}
	return lasting
}

// barriersTo gives barriers that share no node.
func (c *Cluster) barriersTo(tolerations []corev1.Toleration) []barrier {
	var key strings.Builder
	for i := range tolerations {
		key.WriteString(encode(&tolerations[i]))
	}
	return c.barriers.get(key.String(), func() (all []barrier) {
		for _, class := range c.classes {
			b := class.barrier(tolerations)
			if b.cause == "" {
				continue
			}
			if at := slices.IndexFunc(all, func(o barrier) bool { return o.cause == b.cause && o.taint == b.taint && o.purpose == b.purpose }); at >= 0 {
				all[at].nodes = all[at].nodes.or(class.nodes)
			} else {
				b.nodes = class.nodes
				all = append(all, b)
			}
		}
		return all
	})
}

// tolerated gives the nodes with no taint that the pod does not tolerate.
func (c *Cluster) tolerated(tolerations []corev1.Toleration) nodeSet {
	set := c.none
	for _, class := range c.classes {
		if !slices.ContainsFunc(class.taints, func(taint corev1.Taint) bool { return !tolerates(tolerations, taint) }) {
			set = set.or(class.nodes)
		}
	}
	return set
}
