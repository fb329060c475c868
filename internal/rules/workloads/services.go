package workloads

import (
	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/reasons"
	"github.com/kubectl-fleet/kubectl-fleet/internal/explain/pods"
	"github.com/kubectl-fleet/kubectl-fleet/internal/health"
	"github.com/kubectl-fleet/kubectl-fleet/internal/joins"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/rule"
)

// What can keep pods from serving, and so is judged first.
var causesOfShortage = []event.Reason{
	reasons.NodeNotReady, reasons.ZoneLost, reasons.ControllerStalled, reasons.SchedulerStalled, reasons.ClaimPending, reasons.AttachZoneMismatch,
}

// Serving finds a Service that has fewer serving pods than are wanted, whatever the cause. A Ready pod
// that is not published is lag, and is left to that rule.
var Serving = &rule.Rule{
	Name: "serving", Pane: event.Endpoints, Subjects: joins.Services, Judge: judgeService, Requires: causesOfShortage,
	Needs:   []kinds.Resource{kinds.Services, kinds.Pods, kinds.EndpointSlices},
	Reads:   []kinds.Resource{kinds.Deployments, kinds.StatefulSets, kinds.DaemonSets},
	Reasons: []event.Reason{reasons.NoReadyEndpoints, reasons.TooFewEndpoints, reasons.RolloutStuck, reasons.PodsRestarting},
}

var disagreementWatch = rule.NewStopwatch()

func judgeService(j *rule.Judgement, key kinds.Key) {
	s := joins.ServiceOf(j.Cluster, key)
	switch {
	case s == nil || s.Object != nil && (s.Object.Deleting() || s.Object.Selector == ""):
	case s.Object == nil || !j.Known(kinds.Pods, key.Namespace) && s.Unready.Len()+s.Restarted.Len() == 0:
		judgeSlicesAlone(j, s)
	case s.ReadyPods == 0 && s.Ready() > 0 && !s.Object.PublishNotReady:
		// Its slices disagree with its pods, or another controller serves it. They lag a moment behind the
		// last pod that fails, which must not end the alarm.
		if j.Alarmed(reasons.TooFewEndpoints, reasons.RolloutStuck) {
			j.Branch().Awaits(j.FirstSeen(disagreementWatch).Add(2 * j.Options().LagThreshold))
		}
	default:
		judgePodsOf(j, s)
	}
}

func judgePodsOf(j *rule.Judgement, s *joins.Service) {
	v := health.OfService(j, s)
	// That nothing serves does not depend on the workloads.
	if (v.Serving > 0 || len(v.Unready) == 0) && !j.Sees(s.Key.Namespace, kinds.Deployments, kinds.StatefulSets, kinds.DaemonSets) {
		return
	}
	if v.Workload == nil {
		addRefused(&v, pods.RefusedReplicaSet(j, s))
	}
	// The pods of a partial file may be any of the Service's.
	short := (v.Short() || v.Rollout.Name != "") && (j.Known(kinds.Pods, s.Key.Namespace) || s.ReadyPods == 0)
	hasEnded := s.Selected != len(s.Backends)
	if !short && s.Restarted.Len() == 0 && !hasEnded || health.NamespaceGoes(j, s.Key.Namespace) {
		return
	}
	if twin := twinOf(j, s); twin != nil {
		j.ToldBy(twin.Key)
		return
	}
	t := target{ref: s.Ref(), service: s, selector: s.Object.Selector, none: reasons.NoReadyEndpoints, few: reasons.TooFewEndpoints}
	if short && !health.IdleWithoutNodes(j, s, v.Unready) {
		reportShortage(j, t, v)
	}
	if reportRestarts(j, t, s.Restarted, s.Selected); hasEnded {
		reportEvictions(j, t, s.Owners(), s.Selected)
	}
}

// addRefused counts the pods of a ReplicaSet whose owner is not watched.
func addRefused(v *health.Verdict, set *kinds.Workload) {
	if set != nil {
		v.Workload, v.Missing = set, int(set.Wanted-set.Actual)
		v.Wanted += v.Missing
	}
}

// twinOf returns the Service that speaks for a headless one, since it has the very same pods.
func twinOf(j *rule.Judgement, s *joins.Service) *joins.Service {
	if !s.Object.Headless || len(joins.FrontendsOf(j.Cluster, s.Key)) > 0 {
		return nil
	}
	for _, other := range withSamePods(j, s) {
		if !other.Object.Headless {
			return other
		}
	}
	return nil
}

// withSamePods returns the other Services that select just what this one does, by name.
func withSamePods(j *rule.Judgement, s *joins.Service) (others []*joins.Service) {
	g := s.Groups.Any()
	if g == nil {
		return nil
	}
	for _, key := range joins.ServicesSelecting(j.Cluster, s.Key.Namespace, g.Labels) {
		other := joins.ServiceOf(j.Cluster, key)
		if key != s.Key && !other.Object.Deleting() && other.Groups.Len() == s.Groups.Len() && s.SelectsAllOf(other) {
			others = append(others, other)
		}
	}
	return others
}
