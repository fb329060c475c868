package nodes

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/causes"
	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/reasons"
	"github.com/kubectl-fleet/kubectl-fleet/internal/explain/quote"
	"github.com/kubectl-fleet/kubectl-fleet/internal/joins"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/rule"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
)

// planned reports whether a node's going was announced and cost no traffic. A loss stays one
// even if the node is cordoned afterwards.
func (v *visit) planned(l joins.Load) bool {
	n := v.n
	switch {
	case len(l.Exposed) > 0 || v.n.WasLost:
		return false
	case v.notice.Departure >= joins.ScaledDown:
		// Only the kubelet can release a volume, so a pod that holds one still needs somebody.
		return n.Object == nil || !slices.ContainsFunc(l.Stuck, func(pod *kinds.Pod) bool { return len(pod.Claims) > 0 })
	}
	return v.notice.Departure != joins.Staying && len(l.Work) == 0 && !slices.ContainsFunc(l.Stuck, func(pod *kinds.Pod) bool {
		return len(pod.Claims) > 0 || pod.Owner.Kind == "StatefulSet" || pod.Deleted > lastAlive(n)
	})
}

// lastAlive is about when a node that is down was last heard from. Pods that were terminating by
// then were drained off it, and not evicted because it was lost.
func lastAlive(n *joins.Node) kinds.Time {
	switch {
	case n.Object != nil && !n.Object.Ready().True():
		return n.Object.Ready().Since
	case n.Heartbeat.Lease != nil:
		return kinds.TimeOf(n.Heartbeat.Lease.Renewed.Add(usualLease / 4))
	}
	return 0
}

// overstays reports whether a node that went down as announced has failed to finish going.
func (v *visit) overstays(l joins.Load, condition kinds.Condition) bool {
	if condition.False() && v.notice.Departure == joins.ShuttingDown {
		return v.provedFor(condition.Since, noticeLife)
	}
	if len(l.Work)+len(l.Stuck) > 0 {
		return v.provedFor(condition.Since, stopGrace)
	}
	// As after a drain and a reboot from which it has not come back.
	return !meantToStayDown(v.n.Object) && v.provedFor(condition.Since, longDrain)
}

func meantToStayDown(object *kinds.Node) bool { return stopped(object) || object.Deleting() }

var causeOfLeaving = map[joins.Departure]event.FindingCause{
	joins.Cordoned: causes.Cordoned, joins.Drained: causes.Cordoned, joins.ScaledDown: causes.ScaledDown, joins.ShuttingDown: causes.NodeShutdown, joins.Preempted: causes.NodeReclaimed,
}

func (v *visit) reportLeaving(l joins.Load) {
	notice := v.notice
	if notice.Departure == joins.Cordoned && slices.ContainsFunc(l.Stuck, func(pod *kinds.Pod) bool { return pod.Evicted }) {
		notice.Departure = joins.Drained
	}
	f := event.Finding{Reason: reasons.NodeLeaving, Severity: event.Info, Since: v.Local(notice.Since), Figures: event.Figures{Affected: len(l.Work)}}
	t := rule.Text{Brief: notice.Brief(), Summary: fmt.Sprintf("Node %s %s.", v.n.Name, notice.Sentence()), Evidence: []string{notice.Evidence},
		Advice: "Nothing, unless its pods have nowhere else to go."}
	if len(l.Work) > 0 {
		t.Evidence = append(t.Evidence, fmt.Sprintf("%s still on it: %s.", words.Count(len(l.Work), "pod"), words.List(quote.Paths(l.Work))))
	}
	var threatened []string
	for _, s := range l.Exposed {
		if notice.Forced() && v.takesLastEndpoints(s.Key) {
			threatened, f.Related = append(threatened, s.Key.String()), append(f.Related, s.Ref())
		}
	}
	if len(threatened) > 0 {
		f.Severity, t.Brief = event.Warning, t.Brief+", last endpoints"
		t.Summary += " That takes the last ready endpoints of " + words.List(threatened) + "."
		t.Advice = "Start replicas on another node now: scale the workload up, or drain this node."
	} else if v.n.Object != nil && v.reportBlockedDrain(l, notice, t) {
		return
	}
	v.report(f, rule.Explanation{Cause: causeOfLeaving[notice.Departure]}, t)
}

// reportBlockedDrain reports a node that has been leaving for too long, if it has.
func (v *visit) reportBlockedDrain(l joins.Load, notice joins.Notice, t rule.Text) bool {
	if !v.Sees("", kinds.Pods) {
		return v.Opened(reasons.DrainBlocked) != nil
	}
	d := v.drainOf(l, notice)
	why, since := d.obstacle()
	if d.since.IsZero() {
		// An obstacle can be far older than the drain that it holds.
		since = v.unproved(since)
	}
	f := event.Finding{Reason: reasons.DrainBlocked, Severity: event.Warning, Since: since, Figures: event.Figures{Affected: len(d.work) + len(d.terminating)}}
	if !why.Found() || !v.MayAlarm(&f, rule.Basis{Resource: kinds.Nodes, Key: v.n.Object.Key}) {
		return false
	}
	t.Brief, t.Summary = "drain blocked: "+why.Brief, fmt.Sprintf("Node %s %s and cannot be emptied, because %s.", v.n.Name, notice.Sentence(), why.Because)
	if why.Cause == causes.NodeFinalizer {
		t.Brief, t.Summary = why.Brief, fmt.Sprintf("Node %s was deleted and does not go: %s.", v.n.Name, why.Because)
	}
	if d.complaint != nil {
		t.Evidence = append(t.Evidence, quote.Event(d.complaint))
	}
	v.report(f, why, t)
	return true
}

// takesLastEndpoints reports whether a Service's ready endpoints elsewhere are all on nodes that are lost, or forced to go too.
func (v *visit) takesLastEndpoints(service kinds.Key) bool {
	for endpoint := range joins.ServiceOf(v.Cluster, service).ReadyEndpoints() {
		if endpoint.Node == v.n.Name && v.n.Object != nil {
			continue
		}
		if n := joins.NodeOf(v.Cluster, endpoint.Node); n == nil || !n.WasLost && (n.Object == nil || !n.Notice.Forced()) {
			return false
		}
	}
	return true
}

// noticeLife is how long an Event counts as a notice. Providers give two minutes at most.
const noticeLife = 10 * time.Minute

// Hints, such as a rebalance recommendation or DeletionCandidateOfClusterAutoscaler, and labels
// that say a node is spot, are not here: they do not say that it is leaving.
var (
	taintNotices = map[string]joins.Departure{
		"cloud.google.com/impending-node-termination":            joins.Preempted,
		"aws-node-termination-handler/spot-itn":                  joins.Preempted,
		"aws-node-termination-handler/scheduled-maintenance":     joins.Drained,
		"aws-node-termination-handler/asg-lifecycle-termination": joins.ScaledDown,
		"remediator.kubernetes.azure.com/unschedulable":          joins.Drained,
		"karpenter.sh/disrupted":                                 joins.ScaledDown,
		"karpenter.sh/disruption":                                joins.ScaledDown,
		"ToBeDeletedByClusterAutoscaler":                         joins.ScaledDown,
		corev1.TaintNodeUnschedulable:                            joins.Cordoned,
	}
	conditionNotices = map[string]joins.Departure{
		"PreemptionScheduled": joins.Preempted, "GracefulNodeShutdownInProgress": joins.ShuttingDown,
		"DrainInProgress": joins.Drained, "Drained": joins.Drained, "MaintenanceInProgress": joins.Drained,
	}
	eventNotices = map[string]joins.Departure{
		"SpotInterruption": joins.Preempted, "SpotInterrupted": joins.Preempted, "PreemptScheduled": joins.Preempted,
		"InstanceTerminating": joins.Preempted, "InstanceStopping": joins.Preempted, "InstanceUnhealthy": joins.Preempted, "TerminatingOnInterruption": joins.Preempted,
		"ScheduledEvent": joins.Drained, "ASGLifecycle": joins.ScaledDown, "DisruptionTerminating": joins.ScaledDown,
	}
	noticeEvents = rule.WatchEvents(kinds.Nodes, slices.Collect(maps.Keys(eventNotices))...)
)

// noticeOf returns the strongest sign that a node is leaving.
func noticeOf(j *rule.Judgement, object *kinds.Node) joins.Notice {
	var strongest joins.Notice
	note := func(d joins.Departure, since kinds.Time, evidence func() string) {
		if d > strongest.Departure {
			strongest = joins.Notice{Departure: d, Evidence: evidence(), Since: since}
		}
	}
	if object.Unschedulable {
		strongest = joins.Notice{Departure: joins.Cordoned, Evidence: "spec.unschedulable is set.", Since: addedAt(taintOf(object, "", corev1.TaintNodeUnschedulable))}
		if object.DrainRequested {
			note(joins.Drained, strongest.Since, func() string { return "The machine config operator has asked for a drain." })
		}
	}
	for _, taint := range object.Taints {
		note(taintNotices[taint.Key], cmp.Or(addedAt(&taint), object.Deleted), func() string { return fmt.Sprintf("It has the taint %s.", taint.Key) })
	}
	if object.Deleting() {
		note(joins.ScaledDown, object.Deleted, func() string { return "The Node is being deleted." })
	}
	for _, condition := range object.Conditions {
		d := conditionNotices[condition.Type]
		// VMEventScheduled also announces a harmless freeze.
		if condition.Type == "VMEventScheduled" && words.ContainsAny(condition.Message+condition.Reason, "Preempt", "Terminate") {
			d = joins.Preempted
		} else if condition.False() && strings.Contains(condition.Message, "node is shutting down") {
			d = joins.ShuttingDown
		}
		note(d, condition.Since, func() string { return quote.Condition(condition) })
	}
	for _, e := range j.Events(noticeEvents, &object.Meta) {
		// A node that has turned Ready since the notice has come back from it.
		returned := object.Ready().True() && object.Ready().Since > e.Last
		// One that went down soon after it has gone as announced, however long ago.
		fulfilled := !object.Ready().True() && object.Ready().Since.Std().Sub(e.Last.Std()).Abs() <= noticeLife
		if fulfilled || !returned && !j.Passed(j.Local(e.Last).Add(noticeLife)) {
			note(eventNotices[e.Reason], e.First, func() string { return quote.Event(e) })
		}
	}
	if strongest.Departure != joins.Staying {
		strongest.Boot = bootOf(object)
	}
	return strongest
}

func bootOf(node *kinds.Node) [2]string { return [2]string{node.UID, node.BootID} }

// virtual reports whether a node exists only for its pods, and ends with them.
func virtual(n *joins.Node) bool {
	if n.Last == nil {
		return strings.HasPrefix(n.Name, "fargate-") || strings.HasPrefix(n.Name, "virtual-")
	}
	return n.Last.Labels.Get("eks.amazonaws.com/compute-type") == "fargate" || n.Last.Labels.Get("type") == "virtual-kubelet" ||
		taintOf(n.Last, "", "virtual-kubelet.io/provider") != nil
}

func taintOf(object *kinds.Node, effect corev1.TaintEffect, keys ...string) *corev1.Taint {
	for i := range object.Taints {
		if taint := &object.Taints[i]; slices.Contains(keys, taint.Key) && (effect == "" || taint.Effect == effect) {
			return taint
		}
	}
	return nil
}

// addedAt is zero for a taint that is missing or does not say.
func addedAt(taint *corev1.Taint) kinds.Time {
	switch {
	case taint == nil:
		return 0
	case taint.TimeAdded != nil:
		return kinds.TimeOf(taint.TimeAdded.Time)
	case taint.Key == "ToBeDeletedByClusterAutoscaler":
		seconds, _ := strconv.ParseUint(taint.Value, 10, 32)
		return kinds.Time(seconds)
	}
	return 0
}
