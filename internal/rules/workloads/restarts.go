package workloads

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/reasons"
	"github.com/kubectl-fleet/kubectl-fleet/internal/explain/pods"
	"github.com/kubectl-fleet/kubectl-fleet/internal/health"
	"github.com/kubectl-fleet/kubectl-fleet/internal/joins"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/rule"
	"github.com/kubectl-fleet/kubectl-fleet/internal/sets"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
)

// reportRestarts finds pods that keep restarting, though they are Ready at this instant. A shortage says more.
func reportRestarts(j *rule.Judgement, t target, candidates sets.Bag[*kinds.Pod], total int) {
	if candidates.Len() == 0 || j.Failing() && !j.Alarmed(reasons.PodsRestarting) || slices.ContainsFunc(j.Reported(), isAlarm) {
		return
	}
	var restarting []*kinds.Pod
	var worst *kinds.Pod
	var restarts int32
	for _, pod := range kinds.ByName(candidates.All()) {
		if count := unrecoveredRestarts(j, pod); count > 0 {
			if restarting = append(restarting, pod); count > restarts {
				worst, restarts = pod, count
			}
		}
	}
	if worst == nil {
		return
	}
	why := pods.WhyRestarting(j, worst)
	if !why.Lasting && restarts < health.LoopRestarts && !t.alarmed(j) {
		return
	}
	f := event.Finding{Reason: reasons.PodsRestarting, Severity: event.Warning, Object: t.ref, Since: j.Local(health.Onset(j, restarting, false)),
		Figures: event.Figures{Affected: len(restarting), Total: total}}
	if 2*len(restarting) > total {
		f.Severity = event.Critical
	}
	if why.Explain(&f); !t.alarmed(j) {
		health.Grade(j, &f, why, worst.Created)
	}
	if f.Severity = t.capped(f.Severity); f.Severity != event.Info {
		f.Loss = event.Loss{State: event.Degraded, Ready: total - len(restarting), Desired: total, Outlook: event.OutlookUnknown}
	}
	for _, pod := range restarting[:min(len(restarting), event.MaxRelated)] {
		f.Related = append(f.Related, kinds.Pods.Ref(&pod.Meta))
	}
	subject := words.Agree(total, "The only pod", fmt.Sprintf("%d of the %d pods", len(restarting), total))
	text := why.Tell(rule.Text{
		Summary:  fmt.Sprintf("%s of %s %s restarting", subject, t.name(), words.Agree(len(restarting), "keeps", "keep")),
		Evidence: []string{pods.Group{Explanation: why, Pods: restarting}.Line()},
		Inferred: []string{"Ready between restarts is not healthy: each one drops the work in flight."},
	})
	text.Brief = fmt.Sprintf("%d/%d restarting: %s", len(restarting), total, why.Brief)
	j.Alarm(f, text, rule.Basis{Resource: kinds.Pods, Key: worst.Key})
}

func isAlarm(f event.Finding) bool { return f.Severity != event.Info }

// unrecoveredRestarts is the highest count among a Ready pod's containers that have yet to outlive their last run.
func unrecoveredRestarts(j *rule.Judgement, pod *kinds.Pod) (most int32) {
	if !pod.Ready || pod.Restarts == nil || pod.Deleting() {
		return 0
	}
	for i := range pod.Restarts.Containers {
		c := &pod.Restarts.Containers[i]
		length, stated := c.Last.Length()
		if stated && !health.Lasted(j, max(c.Running, c.Last.Ended), 2*length+health.Recovery) && !pods.EndedWithNode(j, pod, c) {
			most = max(most, c.Restarts)
		}
	}
	return most
}

// reportEvictions finds a workload whose pods are evicted one after the other, though it has enough at this instant.
func reportEvictions(j *rule.Judgement, t target, owners []kinds.Owner, total int) {
	told := func(f event.Finding) bool { return f.Reason == reasons.PodsRestarting }
	if total == 0 || j.Failing() || slices.ContainsFunc(j.Reported(), told) {
		return
	}
	slices.SortFunc(owners, func(a, b kinds.Owner) int { return cmp.Compare(a.Name, b.Name) })
	for _, owner := range slices.Compact(owners) {
		why, evicted := pods.WhyEvictedAgain(j, t.ref.Namespace, owner)
		if len(evicted) == 0 || t.service == nil && len(joins.ServicesSelecting(j.Cluster, t.ref.Namespace, evicted[0].Labels)) > 0 {
			continue
		}
		f := event.Finding{Reason: reasons.PodsRestarting, Severity: t.capped(event.Warning), Object: t.ref, Since: j.Local(evicted[len(evicted)-1].ReadySince),
			Related: []event.Ref{kinds.Pods.Ref(&evicted[0].Meta)}, Loss: event.Loss{State: event.Degraded, Ready: total, Desired: total, Outlook: event.OutlookUnknown}}
		why.Explain(&f)
		text := why.Tell(rule.Text{Summary: "The pods of " + t.name() + " keep being replaced", Inferred: []string{"The latest pod is Ready, and is likely to go the same way."}})
		text.Brief = "again and again: " + why.Brief
		j.Report(f, text)
		return
	}
}
