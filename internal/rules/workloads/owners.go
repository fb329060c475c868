package workloads

import (
	"slices"
	"strings"

	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/reasons"
	"github.com/kubectl-fleet/kubectl-fleet/internal/health"
	"github.com/kubectl-fleet/kubectl-fleet/internal/joins"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/rule"
)

// Owners finds a workload that is short of Ready pods, where no Service's or claim's finding tells of that.
var Owners = &rule.Rule{
	Name: "workloads", Pane: event.Endpoints, Subjects: joins.Workloads, Judge: judgeOwner,
	Requires: append([]event.Reason{reasons.NoReadyEndpoints, reasons.ControlPlaneDown, reasons.DriverDown}, causesOfShortage...),
	Needs:    []kinds.Resource{kinds.Pods, kinds.Services, kinds.Deployments, kinds.StatefulSets, kinds.DaemonSets},
	Reasons:  []event.Reason{reasons.NoReadyPods, reasons.TooFewPods, reasons.RolloutStuck, reasons.PodsRestarting},
}

func judgeOwner(j *rule.Judgement, key kinds.Key) {
	w := joins.WorkloadOf(j.Cluster, key)
	if w == nil || w.Troubled.Len() == 0 && (w.Object == nil || w.ReadyPods >= w.Object.Wanted && w.Object.Failure == "" && w.Object.Stalled.Type == "") {
		return
	}
	// What no controller has answered was never applied, or waits for the controller manager, which has its own finding.
	if w.Pods.Len() == 0 && (!j.Known(kinds.Pods, key.Namespace) || !w.Object.Observed) {
		return
	}
	v, t := health.OfPods(j, w), targetOf(w)
	if toldElsewhere(j, w, t.ref, v) || health.NamespaceGoes(j, key.Namespace) {
		return
	}
	if len(v.Unready) > 0 && !j.Known(kinds.Pods, key.Namespace) && w.Object == nil && t.most == "" {
		// The owner's other pods may be missing from the file.
		t.most = event.Warning
	}
	if (v.Short() || v.Rollout.Name != "") && !health.IdleWithoutNodes(j, &joins.Service{Key: key}, v.Unready) {
		reportShortage(j, t, v)
	}
	reportRestarts(j, t, w.Troubled, v.Serving+len(v.Unready))
	reportEvictions(j, t, []kinds.Owner{w.Owner()}, v.Serving)
}

func targetOf(w *joins.Workload) target {
	owner := w.Owner()
	t := target{ref: event.Ref{Kind: owner.Kind, Namespace: w.Key.Namespace, Name: owner.Name}, none: reasons.NoReadyPods, few: reasons.TooFewPods}
	if w.Object != nil {
		t.ref, t.selector = w.Object.Ref(), w.Object.Release.Selector
	}
	switch pod := w.Pods.Any(); {
	case pod == nil:
	case pod.Owner.Kind == "Node":
		// A static pod is one of several, each on its own node.
		t.most = event.Warning
	case owner.Kind == "Pod", oneOff(owner.Kind):
		t.most = event.Info
	}
	return t
}

// oneOff is true of the owners of work that ends: Jobs, and the runs of workflow and build systems.
func oneOff(kind string) bool {
	return kind == "Workflow" || kind == "Build" || kind == "SparkApplication" || strings.HasSuffix(kind, "Job") || strings.HasSuffix(kind, "Run") || strings.HasSuffix(kind, "Runner")
}

// toldElsewhere reports whether the workload's trouble has, or will have, a finding of another rule.
func toldElsewhere(j *rule.Judgement, w *joins.Workload, ref event.Ref, v health.Verdict) bool {
	selected := func(labels kinds.Labels) bool {
		return len(joins.ServicesSelecting(j.Cluster, ref.Namespace, labels)) > 0
	}
	if w.Object != nil && selected(w.Object.PodLabels) || slices.ContainsFunc(j.FindingsOn(ref), speaksForItsPods) {
		return true
	}
	if job := rule.Get[*kinds.Job](j.Cluster, kinds.Jobs, kinds.KeyOf(ref)); ref.Kind == "Job" && job != nil && job.Owner.Kind == "CronJob" {
		return true
	}
	told := 0
	for pod := range w.Troubled.All() {
		switch {
		case !joins.Active(pod):
		case selected(pod.Labels), pod.Phase == kinds.Pending && (len(pod.Claims) > 0 || pod.InlineDisk), j.AlarmOn(kinds.Pods.Ref(&pod.Meta)) != nil,
			toldByNodeOrCluster(j, pod):
			told++
		default:
			return false
		}
	}
	// A StatefulSet makes no further pod until the one before it is Ready.
	return told > 0 && (v.Missing == 0 || ref.Kind == "StatefulSet")
}

// toldByNodeOrCluster is true of a pod that serves its node, which has a finding, or that is the scheduler whose silence has one.
func toldByNodeOrCluster(j *rule.Judgement, pod *kinds.Pod) bool {
	if pod.Owner.Kind == "DaemonSet" || health.IsNodeAgent(pod) {
		return rule.Alarming(j.FindingOf(joins.Nodes, rule.Named(pod.Node))) != nil
	}
	if pod.Labels.Get("component") != "kube-scheduler" {
		return false
	}
	stalled := j.AlarmOn(j.Ref())
	return stalled != nil && stalled.Reason == reasons.SchedulerStalled
}

// speaksForItsPods is true of another rule's alarm on a workload, unless that is only about what the workload calls.
func speaksForItsPods(f *event.Finding) bool {
	return f.Severity != event.Info && !slices.Contains([]event.Reason{
		reasons.CallBroken, reasons.TrafficDenied, reasons.NoReadyPods, reasons.TooFewPods, reasons.RolloutStuck, reasons.PodsRestarting,
	}, f.Reason)
}
