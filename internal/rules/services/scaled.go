package services

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/causes"
	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/reasons"
	"github.com/kubectl-fleet/kubectl-fleet/internal/explain/calls"
	"github.com/kubectl-fleet/kubectl-fleet/internal/health"
	"github.com/kubectl-fleet/kubectl-fleet/internal/joins"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/rule"
)

var (
	scaledWatch = rule.NewStopwatch()
	// unreadCallers are the running workloads of a namespace whose variables come from objects that we do not read.
	unreadCallers = rule.NewIndex(func(w *kinds.Workload) []string {
		if !w.Network.EnvFrom || w.Wanted == 0 {
			return nil
		}
		return []string{w.Namespace}
	}, joins.WorkloadResources...)
)

// judgeScaledDown finds a Service that is still needed, and whose workloads want no pods.
func judgeScaledDown(j *rule.Judgement, s *joins.Service) {
	key := s.Key
	if s.Foreign > 0 || restingCanary(s.Object) {
		return
	}
	workloads := kinds.ByName(s.Workloads.All())
	if slices.ContainsFunc(workloads, func(w *kinds.Workload) bool {
		return w.Wanted > 0 || w.Kind == "DaemonSet" || w.Deleting() || scaledByController(w)
	}) {
		return
	}
	w, u := workloads[0], usersOf(j, s)
	scaled := scaledAt(j, s, w)
	recent := !j.SawBegin(scaledWatch, kinds.Deployments, kinds.StatefulSets).IsZero() && !j.InGrace(w.Created) ||
		scaled.Std().Sub(w.Created.Std()) > health.Settling && !health.Lasted(j, scaled, health.JustChanged)
	// A webhook or an APIService with no backend has a finding of its own.
	u.frontends = slices.DeleteFunc(u.frontends, func(f joins.Frontend) bool { return !f.Resource.Info().Namespaced })
	// GKE's guide to Cloud DNS ends by scaling kube-dns down.
	u.everyPod = u.everyPod && (recent || w.Name != "kube-dns")
	u.outside = u.outside || recent && s.Object.Type == corev1.ServiceTypeNodePort
	routes := joins.RoutesThrough(j.Cluster, workloads)
	known := u.any() || len(routes) > 0
	if !known && (!recent || health.Lasted(j, scaled, health.JustChanged) || unreadCallers.Count(j.Cluster, key.Namespace) == 0) {
		return
	}
	autoscaled, sure := wakesFromZero(j, workloads)
	if autoscaled || !sure && !j.Saved() && !known {
		return
	}
	f := event.Finding{Reason: reasons.NoReadyEndpoints, Cause: causes.ScaledToZero, Severity: event.Warning, Object: s.Ref(), Since: j.Local(scaled),
		Related: append([]event.Ref{w.Ref()}, calls.Related(u.callers)...), Loss: event.LossOf(0, 0, event.Stuck)}
	if u.failing || u.everyPod || known && recent {
		f.Severity = event.Critical
	}
	// A manifest may start at zero for its autoscaler, and a restart by hand goes through zero.
	if j.InGrace(w.Created) || !j.Alarmed(f.Reason) && j.Settles(scaledWatch.Of("blip"), health.Blip, key.String()+" has only just been scaled to zero") {
		return
	}
	t := rule.Text{
		Brief: "scaled to zero", Summary: fmt.Sprintf("%s has no endpoint, because %s %s is scaled to zero.", key, w.Kind, w.Name),
		Evidence: append([]string{w.Kind + " " + w.Name + " has replicas: 0."}, u.evidence()...),
		Advice:   "If it should run, scale it up, and find out who scaled it down. If not, point what needs it elsewhere.",
		Check:    j.Kubectl(w.Namespace, "describe", strings.ToLower(w.Kind), w.Name),
	}
	if !known {
		t.Inferred = append(t.Inferred, "No caller is known, but workloads beside it take their addresses from ConfigMaps or Secrets, which we do not read.")
	}
	if !sure {
		t.Inferred = append(t.Inferred, "HorizontalPodAutoscalers are not seen, so an autoscaler may have done it.")
	}
	j.Alarm(f, t, rule.Basis{Resource: w.Resource(), Key: w.Key})
}

// scaledAt is when the last pod went, or zero. A write to the scale subresource leaves no time on the workload.
func scaledAt(j *rule.Judgement, s *joins.Service, w *kinds.Workload) kinds.Time {
	if changed := s.SlicesChanged(); changed != 0 && !j.Saved() || !j.WorthFetching(false) {
		return changed
	}
	events, _ := j.FetchEvents(w.Kind, &w.Meta)
	for _, e := range events {
		if e.Reason == "ScalingReplicaSet" || e.Reason == "SuccessfulDelete" {
			return e.Last
		}
	}
	return s.SlicesChanged()
}

// wakesFromZero reports whether an autoscaler will bring a workload back, and whether the autoscalers could be read.
func wakesFromZero(j *rule.Judgement, workloads []*kinds.Workload) (wakes, known bool) {
	autoscalers, known := rule.Fetch[*kinds.HPA](j, rule.Query{Resource: kinds.HPAs, Namespace: workloads[0].Namespace})
	return slices.ContainsFunc(autoscalers, func(hpa *kinds.HPA) bool {
		return hpa.WakesFromZero && slices.ContainsFunc(workloads, func(w *kinds.Workload) bool { return hpa.Target == w.AsOwner() })
	}), known
}
