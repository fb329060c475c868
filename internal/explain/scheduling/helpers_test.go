package scheduling

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
)

const (
	zoneKey = corev1.LabelTopologyZone
	betaKey = corev1.LabelFailureDomainBetaZone
	ebsKey  = "topology.ebs.csi.aws.com/zone"
	hostKey = corev1.LabelHostname
)

func pairs(words ...string) map[string]string {
	m := map[string]string{}
	for pair := range slices.Chunk(words, 2) {
		m[pair[0]] = pair[1]
	}
	return m
}

// Node is a node, with the CPU that other pods use on it.
type Node struct {
	*kinds.Node
	used int64
}

func bareNode(name string, labels ...string) Node {
	n := &kinds.Node{Labels: kinds.LabelsOf(pairs(append(labels, hostKey, name)...)), Allocatable: kinds.Amount{MilliCPU: 1000, Memory: 1000}, MaxPods: 10}
	n.Name, n.Conditions = name, kinds.Conditions{{Type: "Ready", Status: "True"}}
	return Node{Node: n}
}

// node is in the zone that its name starts with.
func node(name string, changes ...func(*Node)) Node {
	n := bareNode(name, zoneKey, name[:1], ebsKey, name[:1], corev1.LabelTopologyRegion, "r1")
	for _, change := range changes {
		change(&n)
	}
	return n
}

func cordoned(n *Node) { n.Unschedulable = true }
func notReady(n *Node) { n.Conditions[0].Status = "Unknown" }
func full(n *Node)     { n.used = 950 }
func tainted(n *Node)  { n.Taints = []corev1.Taint{{Key: "gpu", Effect: corev1.TaintEffectNoSchedule}} }

func in(key string, values ...string) corev1.NodeSelectorRequirement {
	return corev1.NodeSelectorRequirement{Key: key, Operator: corev1.NodeSelectorOpIn, Values: values}
}

func notIn(key string, values ...string) corev1.NodeSelectorRequirement {
	return corev1.NodeSelectorRequirement{Key: key, Operator: corev1.NodeSelectorOpNotIn, Values: values}
}

func term(expressions ...corev1.NodeSelectorRequirement) corev1.NodeSelectorTerm {
	return corev1.NodeSelectorTerm{MatchExpressions: expressions}
}

func anyOf(terms ...corev1.NodeSelectorTerm) *corev1.NodeSelector {
	return &corev1.NodeSelector{NodeSelectorTerms: terms}
}

func selecting(labels ...string) *kinds.Placement {
	return &kinds.Placement{NodeSelector: pairs(labels...)}
}

func bound(name string, volume kinds.PV) Mount {
	return Mount{Name: name, Claim: &kinds.PVC{Phase: corev1.ClaimBound, Volume: "pv"}, Volume: &volume}
}

func disk(name, key string, values ...string) Mount {
	return bound(name, kinds.PV{Affinity: anyOf(term(in(key, values...)))})
}

func labelled(name string, labels ...string) Mount {
	return bound(name, kinds.PV{Topology: kinds.LabelsOf(pairs(labels...))})
}

func waiting(name, selectedNode string, zones ...string) Mount {
	class := &kinds.StorageClass{WaitsForConsumer: true}
	if len(zones) > 0 {
		class.AllowedTopologies = []corev1.TopologySelectorTerm{{MatchLabelExpressions: []corev1.TopologySelectorLabelRequirement{{Key: ebsKey, Values: zones}}}}
	}
	return Mount{Name: name, Claim: &kinds.PVC{Phase: corev1.ClaimPending, SelectedNode: selectedNode}, Class: class}
}

func immediate(name string) Mount {
	m := waiting(name, "")
	m.Class.Name, m.Class.WaitsForConsumer = "gp2", false
	return m
}

// pod has three healthy zones, unless on says otherwise.
func pod(placement *kinds.Placement, mounts ...Mount) Input {
	return Input{Placement: placement, Mounts: mounts, Pod: &kinds.Pod{Shape: &kinds.Shape{Requests: kinds.Amount{MilliCPU: 100}}}}.on(node("a1"), node("b1"), node("c1"))
}

func (in Input) on(nodes ...Node) Input {
	if in.Cluster = nil; len(nodes) > 0 {
		in.Cluster = clusterOf(nodes)
	}
	return in
}

// spreading adds a hard spread rule, and a replica on each of the named nodes.
func (in Input) spreading(key string, minDomains int32, replicasOn ...string) Input {
	in.Pod.Labels = kinds.LabelsOf(pairs("app", "db"))
	constraint := corev1.TopologySpreadConstraint{MaxSkew: 1, TopologyKey: key, MinDomains: &minDomains, LabelSelector: &appSelector}
	in.Placement = &kinds.Placement{Spread: []corev1.TopologySpreadConstraint{constraint}}
	var replicas []*kinds.Pod
	for _, name := range replicasOn {
		replicas = append(replicas, &kinds.Pod{Shape: &kinds.Shape{Labels: in.Pod.Labels}, Node: name, Phase: kinds.Running})
	}
	in.Cluster = in.Cluster.WithPods(slices.Values(replicas))
	return in
}
