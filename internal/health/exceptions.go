package health

import (
	"slices"
	"strings"

	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/reasons"
	"github.com/kubectl-fleet/kubectl-fleet/internal/joins"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/rule"
)

// Each function here is a reason to stay silent about a symptom. docs/findings.md lists them, and each has a scenario.

// finishing is a pod that has done its work, and is still Running only because the kubelet or a sidecar has yet to stop.
// Source: kubernetes/kubernetes pkg/kubelet/status/generate.go.
func finishing(pod *kinds.Pod) bool {
	if pod.Trouble == nil {
		return false
	}
	if reason := pod.Trouble.ReadyCondition.Reason; reason == "PodCompleted" || reason == "PodFailed" {
		return true
	}
	return pod.Owner.Kind == "Job" && slices.ContainsFunc(pod.Trouble.Containers, func(c kinds.Container) bool { return c.Reason == "Completed" && !c.Init })
}

// daemonOnAbsentNode is a DaemonSet's pod on a node that is down, joining or leaving. It serves that node, which has
// its own finding. Source: kubernetes/kubernetes pkg/controller/daemon/util, by which it is never evicted.
func daemonOnAbsentNode(j *rule.Judgement, pod *kinds.Pod) bool {
	if pod.Owner.Kind != "DaemonSet" || pod.Node == "" {
		return false
	}
	return j.FindingOf(joins.Nodes, rule.Named(pod.Node), reasons.NodeSilent, reasons.NodeNotReady, reasons.NodeDeleted, reasons.NodeLeaving) != nil ||
		nodeIsDown(j, pod.Node)
}

func nodeIsDown(j *rule.Judgement, name string) bool {
	node := rule.Get[*kinds.Node](j.Cluster, kinds.Nodes, rule.Named(name))
	return node == nil && j.Known(kinds.Nodes, "") || node != nil && node.Ready().Type != "" && !node.Ready().True()
}

// NamespaceGoes reports whether a namespace is being deleted. Its pods go first, while its Services and workloads
// still want them. What routes to it or calls it has a finding of its own.
func NamespaceGoes(j *rule.Judgement, name string) bool {
	namespace := rule.Get[*kinds.Namespace](j.Cluster, kinds.Namespaces, rule.Named(name))
	return namespace != nil && namespace.Deleting()
}

// IdleWithoutNodes is a system Service in a cluster that has scaled to no nodes. Without a sign that it does so, its nodes never joined or are gone.
func IdleWithoutNodes(j *rule.Judgement, s *joins.Service, unready []*kinds.Pod) bool {
	if len(unready) == 0 || !SystemNamespace(s.Key.Namespace) || slices.ContainsFunc(unready, func(pod *kinds.Pod) bool { return pod.Node != "" }) {
		return false
	}
	return j.Known(kinds.Nodes, "") && j.Count(kinds.Nodes) == 0 && scalesToZero(j)
}

// scalesToZero is true of GKE Autopilot, which alone runs managed Prometheus in this namespace.
func scalesToZero(j *rule.Judgement) bool {
	const namespace = "gke-gmp-system"
	return j.Has(kinds.Namespaces, rule.Named(namespace)) || joins.ServicesIn.Count(j.Cluster, namespace) > 0
}

// SystemNamespace reports whether a namespace belongs to Kubernetes or to its vendor.
func SystemNamespace(name string) bool {
	return slices.ContainsFunc([]string{"kube-", "gke-", "gmp-", "openshift-"}, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}
