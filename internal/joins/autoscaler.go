package joins

import (
	"slices"
	"strings"

	"github.com/kubectl-fleet/kubectl-fleet/internal/engine"
	"github.com/kubectl-fleet/kubectl-fleet/internal/explain/scheduling"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
)

var (
	// AutoscalerEvents are what cluster-autoscaler and Karpenter say of a pod that has no node. Karpenter's
	// refusal is a FailedScheduling, which is too common to watch.
	AutoscalerEvents = engine.WatchEvents(kinds.Pods, "TriggeredScaleUp", "NotTriggerScaleUp", "FailedScaleUp", "Nominated", "InsufficientCapacityError")
	// groupFailures are cluster-autoscaler's, on its status ConfigMap.
	groupFailures = engine.WatchEvents(kinds.AutoscalerStatuses, "ScaleUpFailed", "ScaleUpTimedOut", "FailedToScaleUpGroup")

	// NodeGroupFailures files those Events, which say why a node group did not grow, under Whole.
	NodeGroupFailures = engine.NewIndex(func(e *kinds.CoreEvent) []kinds.Key { return KeyIf(groupFailures.Selects(e), engine.Whole) }, kinds.Events)
	autoscalerSigns   = engine.NewIndex(func(object kinds.Object) []kinds.Key {
		if w, is := object.(*kinds.Workload); is {
			return KeyIf(w.Wanted > 0 && (strings.Contains(w.Name, "cluster-autoscaler") || strings.Contains(w.Name, "karpenter")), engine.Whole)
		}
		e := object.(*kinds.CoreEvent)
		return KeyIf(AutoscalerEvents.Selects(e) || groupFailures.Selects(e), engine.Whole)
	}, kinds.Events, kinds.Deployments)
)

// HasAutoscaler reports whether any Event or Deployment shows that the cluster has one. It reads
// only the keys, so that each further Event wakes nobody.
func HasAutoscaler(c *engine.Cluster) bool { return len(slices.Collect(autoscalerSigns.Keys(c))) > 0 }

// AutoscalerStatus asks for cluster-autoscaler's status, which is the only sign of one that the provider runs.
var AutoscalerStatus = engine.Query{Resource: kinds.AutoscalerStatuses, Namespace: "kube-system", Name: "cluster-autoscaler-status"}

// MayAddNodes reports whether an autoscaler is there, or could be without our seeing it. status is the answer to AutoscalerStatus.
func MayAddNodes(c *engine.Cluster, nodes *scheduling.Cluster, status []*kinds.AutoscalerStatus, known bool) bool {
	return len(status) > 0 || HasAutoscaler(c) || nodes.Autoscaled() || !known && nodes.MayHideAutoscaler()
}
