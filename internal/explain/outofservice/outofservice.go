// Package outofservice decides when a lost node may be given the out-of-service taint. The taint deletes its pods and
// detaches their volumes without asking the kubelet, so on a machine that still runs two writers can share one disk.
package outofservice

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-fleet/kubectl-fleet/internal/explain/pods"
	"github.com/kubectl-fleet/kubectl-fleet/internal/explain/scheduling"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/rule"
)

const (
	taint = corev1.TaintNodeOutOfService + "=nodeshutdown:NoExecute"
	// shutdownTaint is set by the cloud controller manager once the provider says that the machine is stopped.
	shutdownTaint = "node.cloudprovider.kubernetes.io/shutdown"
)

// Advise says how to free the pods that a lost node holds, in sentences that follow "Bring the node back." It gives a fix only
// when the machine is known to be off and one of the pods has no volume that is tied to it or to a lost zone.
func Advise(j *rule.Judgement, name string, held []*kinds.Pod) (advice, fix string) {
	node := cmp.Or(rule.Get[*kinds.Node](j.Cluster, kinds.Nodes, rule.Named(name)), &kinds.Node{})
	tainted := func(key string) bool {
		return slices.ContainsFunc(node.Taints, func(t corev1.Taint) bool { return t.Key == key })
	}
	if tainted(corev1.TaintNodeOutOfService) {
		return "It is marked out of service already. Remove that taint once it is back.", ""
	}
	movable, stranded := false, len(held) > 0
	for _, pod := range held {
		outcome := elsewhere(j, pod)
		movable, stranded = movable || outcome == scheduling.Fits, stranded && outcome.Conflict()
	}
	switch {
	case stranded:
		return "No other Ready node can reach the volumes, so marking it out of service does not help until there is one.", ""
	case !tainted(shutdownTaint):
		return "Or find out at the provider whether the machine is off. Only once it surely is, taint the Node " + taint +
			", which frees its pods and volumes. Doing so while it still runs can corrupt data.", ""
	case !movable:
		return "Or, since its provider says that the machine is off, taint the Node " + taint + " if another node can take its pods and volumes.", ""
	}
	return "Or, since its provider says that the machine is off, mark it out of service, which frees its pods and volumes. " +
		"Remove the taint once it is back.", j.Kubectl("", "taint", "node", name, taint)
}

var bare kinds.Shape

// elsewhere judges a pod by its volumes and its own constraints. It leaves out room, which can be made, and
// anti-affinity, which the pod itself would offend.
func elsewhere(j *rule.Judgement, pod *kinds.Pod) scheduling.Outcome {
	in := pods.FitInput(j, pod)
	in.Pod = &kinds.Pod{Meta: pod.Meta, Shape: &bare}
	return scheduling.Evaluate(in).Outcome
}
