package nodes

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/causes"
	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/reasons"
	"github.com/kubectl-fleet/kubectl-fleet/internal/explain/outofservice"
	"github.com/kubectl-fleet/kubectl-fleet/internal/explain/quote"
	"github.com/kubectl-fleet/kubectl-fleet/internal/health"
	"github.com/kubectl-fleet/kubectl-fleet/internal/joins"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/rule"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
)

// loss starts the finding of a lost node, with its work and the traffic that it takes.
func (v *visit) loss(reason event.Reason, l joins.Load, t *rule.Text) event.Finding {
	f := event.Finding{Reason: reason, Severity: event.Warning, Figures: event.Figures{Affected: len(l.Work) + len(l.Stuck)}}
	if len(l.Work)+len(l.Stuck)+len(l.Exposed) > 0 {
		f.Severity = event.Critical
	}
	// The same loss goes on under another reason as Kubernetes notices it.
	if before := rule.Alarming(v.Opened(joins.LossReasons...)); before != nil && !before.SinceUnknown {
		f.Since, f.Estimated = before.Since, before.Estimated
	}
	switch {
	case len(l.Exposed) > 0 && v.alive:
		t.Summary += fmt.Sprintf(" It has endpoints of %s.", words.Count(len(l.Exposed), "Service"))
		t.Inferred = append(t.Inferred, "Its kubelet still reports, so containers that were running probably still serve. One that stops may not be restarted, or leave its Service.")
	case len(l.Exposed) > 0:
		t.Summary += fmt.Sprintf(" %s still %s traffic to it.", words.Count(len(l.Exposed), "Service"), words.Agree(len(l.Exposed), "sends", "send"))
	case len(l.Work) > 0:
		t.Summary += fmt.Sprintf(" It has %s.", words.Count(len(l.Work), "pod"))
	}
	if object := v.n.Object; object != nil && object.Deleting() && len(object.Finalizers) > 0 {
		t.Summary += " The Node was deleted, and is held by the finalizer " + words.List(object.Finalizers) + "."
	}
	if v.notice.Departure != joins.Staying {
		t.Evidence = append(t.Evidence, v.notice.Evidence)
	}
	if len(l.Work) > 0 {
		t.Evidence = append(t.Evidence, fmt.Sprintf("%s on it: %s.", words.Count(len(l.Work), "pod"), words.List(quote.Paths(l.Work))))
	}
	var exposed []string
	for _, s := range l.Exposed {
		exposed, f.Related = append(exposed, s.Key.String()), append(f.Related, s.Ref())
	}
	if len(exposed) > 0 {
		t.Evidence = append(t.Evidence, "It holds ready endpoints of "+words.List(exposed)+".")
	}
	if v.n.Object != nil && !v.alive {
		v.addEntries(&f, t)
	}
	return f
}

func (v *visit) addEntries(f *event.Finding, t *rule.Text) {
	const mostNamed = 10
	entries := joins.EntryServices(v.Cluster)
	if len(entries) == 0 {
		return
	}
	var named []string
	f.Related = slices.Grow(f.Related, min(len(entries), event.MaxRelated))
	for _, s := range entries[:min(len(entries), event.MaxRelated)] {
		if len(named) <= mostNamed {
			named = append(named, s.String()+" ("+string(s.Type)+")")
		}
		if ref := kinds.Services.Ref(&s.Meta); !slices.Contains(f.Related, ref) {
			f.Related = append(f.Related, ref)
		}
	}
	t.Evidence = append(t.Evidence, "Traffic enters through it for "+words.ListOf(named, len(entries), mostNamed)+".")
	t.Inferred = append(t.Inferred, "A load balancer keeps sending to this node's ports until its own health check fails, which the API does not show.")
}

func (v *visit) behindNewest() time.Duration {
	return joins.NewestHeartbeat(v.Cluster).Sub(v.n.Heartbeat.Lease.Renewed)
}

func (v *visit) showLease() string {
	return v.Kubectl(v.n.Heartbeat.Lease.Namespace, "get", "lease", v.n.Name, "-o", "yaml")
}

func (v *visit) reportSlowClock() {
	f, why := event.Finding{Reason: reasons.NodeSilent, Severity: event.Info}, rule.Explanation{Cause: causes.NodeClockBehind}
	// A clock that is set back makes the Lease look unrenewed, and the node is marked. One that is merely slow does not.
	for _, e := range v.Events(readinessEvents, &v.n.Object.Meta) {
		if e.Reason == "NodeNotReady" && !health.Lasted(v.Judgement, e.Last, lead) {
			f.Severity, why.Evidence = event.Warning, []string{quote.Event(e) + ", last at " + words.Timestamp(e.Last.Std())}
			break
		}
	}
	v.report(f, why, rule.Text{
		Brief:    "clock is behind",
		Summary:  fmt.Sprintf("The clock of node %s seems to be %s behind.", v.n.Name, words.Span(v.behindNewest())),
		Evidence: []string{fmt.Sprintf("Its Lease says %s, and the node is still Ready.", words.Timestamp(v.n.Heartbeat.Lease.Renewed))},
		Inferred: []string{"Kubernetes would have marked a node that was silent for so long."},
		Advice:   "Check its time synchronization. Read the Lease twice to see that it is renewed.",
		Check:    v.showLease(),
	})
}

func (v *visit) reportSilent(l joins.Load, since time.Time) {
	heartbeat, confirmation := v.n.Heartbeat, "A direct read confirmed the Lease."
	if v.Saved() {
		confirmation = fmt.Sprintf("That is %s behind the newest heartbeat.", words.Span(v.behindNewest()))
	} else if joins.LastRenewalSeen(v.Cluster).After(heartbeat.SeenAt.Add(leaseTimeouts(v.Cluster, v.n).Late)) {
		confirmation = "Other nodes have renewed since, and a direct read confirmed the Lease."
	}
	why := v.whySilent(kinds.TimeOf(heartbeat.Lease.Renewed))
	t := v.explained(why, rule.Text{
		Brief:    words.Join(", ", "silent", cmp.Or(why.Brief, "still Ready")),
		Summary:  fmt.Sprintf("Node %s has stopped its heartbeats, and Kubernetes still says Ready.", v.n.Name) + ofSilence(why),
		Evidence: []string{fmt.Sprintf("Its Lease was last renewed at %s, and it has not been marked not Ready.", words.Timestamp(heartbeat.Lease.Renewed)), confirmation},
		Advice:   "See whether the machine is still there. If it is gone, delete the Node, or its pods, to withdraw their endpoints sooner.",
		Check:    v.showLease(),
	})
	f := v.loss(reasons.NodeSilent, l, &t)
	f.Since, t.Inferred = since, append(t.Inferred, "Silent is not dead: the pods may still serve if only the kubelet or its connection failed. "+
		"Kubernetes marks the node 40 to 60 s after its last heartbeat.")
	v.file(f, why, t, true)
}

// reportUnready is also for a node that overstays: that one went as announced, and is no sign of an outage.
func (v *visit) reportUnready(l joins.Load, condition kinds.Condition, overstays bool) {
	why := v.whyNotReady(condition)
	v.alive = condition.False() && why.Cause != causes.NodeShutdown
	t := v.explained(why, rule.Text{
		Brief:    words.Join(", ", "lost contact", why.Brief),
		Summary:  fmt.Sprintf("The kubelet of node %s has stopped reporting, and Kubernetes has marked it not Ready.", v.n.Name) + ofSilence(why),
		Evidence: []string{quoteReady(condition)},
		Advice:   "Bring the machine back or, if it runs, restart its kubelet and read the journal. If it is gone for good, delete the Node, so that its pods and volumes can move.",
	})
	if condition.False() {
		t.Brief, t.Summary = why.Brief, fmt.Sprintf("Node %s is not Ready, because %s.", v.n.Name, why.Because)
	} else if why.Cause == causes.MachineStopped {
		t.Brief = why.Brief
	}
	f := v.loss(reasons.NodeNotReady, l, &t)
	f.Since, f.Deadline = cmp.Or(f.Since, v.Local(condition.Since)), v.evictionOf(l.Work, &t)
	if len(l.Stuck) > 0 {
		t.Evidence = append(t.Evidence, "Stuck terminating: "+words.List(quote.Paths(l.Stuck))+".")
		t.Summary += fmt.Sprintf(" %s %s stuck Terminating.", words.Count(len(l.Stuck), "pod"), words.Agree(len(l.Stuck), "is", "are"))
	}
	stateful := slices.DeleteFunc(slices.Concat(l.Stuck, l.Work), func(pod *kinds.Pod) bool { return pod.Owner.Kind != "StatefulSet" })
	f.Related = append(f.Related, quote.PodRefs(stateful)...)
	if !condition.False() && taintOf(v.n.Object, "", corev1.TaintNodeOutOfService) == nil && (len(stateful) > 0 || overstays && len(l.Stuck) > 0) {
		v.adviseFreeing(stateful, l.Stuck, why, &t)
	}
	// Terminating pods of other workloads have been replaced.
	if overstays && len(l.Work)+len(stateful) == 0 {
		f.Severity = event.Warning
	}
	v.file(f, why, t, !overstays)
}

// evictionOf gives when the first pod is evicted. The countdown starts only once the taint is there: in a mass failure Kubernetes withholds it.
func (v *visit) evictionOf(work []*kinds.Pod, t *rule.Text) (deadline time.Time) {
	if len(work) == 0 {
		return deadline
	}
	taint := taintOf(v.n.Object, corev1.TaintEffectNoExecute, corev1.TaintNodeUnreachable, corev1.TaintNodeNotReady)
	if addedAt(taint) == 0 {
		t.Inferred = append(t.Inferred, "No eviction is under way, since the node has no NoExecute taint.")
		return deadline
	}
	for _, pod := range work {
		seconds := pod.Tolerates
		if taint.Key == corev1.TaintNodeNotReady {
			seconds = pod.ToleratesNotReady
		}
		if seconds != kinds.Forever {
			deadline = rule.Earlier(deadline, v.Local(addedAt(taint)+kinds.Time(min(seconds, 1<<31))))
		}
	}
	t.Evidence = append(t.Evidence, fmt.Sprintf("It has had the taint %s:NoExecute%s.", taint.Key, quote.Since(addedAt(taint))))
	if deadline.IsZero() {
		t.Inferred = append(t.Inferred, "Its pods tolerate that without limit, and will not be evicted.")
	} else {
		t.Inferred = append(t.Inferred, "Eviction begins at "+words.Timestamp(deadline)+".")
	}
	return deadline
}

// adviseFreeing is for pods that wait for a kubelet which does not answer.
func (v *visit) adviseFreeing(stateful, stuck []*kinds.Pod, why rule.Explanation, t *rule.Text) {
	held := stuck
	if len(stateful) > 0 {
		held = stateful
		t.Inferred = append(t.Inferred, fmt.Sprintf("StatefulSet %s %s will not be replaced until the pod object is gone, which only this node's kubelet can confirm.",
			words.Agree(len(stateful), "pod", "pods"), words.List(quote.Paths(stateful))))
	} else {
		t.Inferred = append(t.Inferred, "Only this node's kubelet can confirm that its pods have ended, so its removal does not finish.")
	}
	advice, fix := outofservice.Advise(v.Judgement, v.n.Name, held)
	t.Advice, t.Fix = cmp.Or(why.Advice, "Bring the machine back.")+" "+advice, fix
}

func (v *visit) reportDeleted(l joins.Load) {
	t := rule.Text{
		Brief:    "deleted with work on it",
		Summary:  fmt.Sprintf("Node %s is gone from the cluster, and was not drained first.", v.n.Name),
		Evidence: []string{"There is no Node of this name."},
		Inferred: []string{"Kubernetes removes a deleted node's pods after about a minute, and replaces them then."},
		Advice:   "Check that the other nodes have room for its pods. To move them sooner, delete them with --force.",
		Check:    v.listPods(),
	}
	f := v.loss(reasons.NodeDeleted, l, &t)
	v.file(f, rule.Explanation{Cause: causes.NodeRemoved}, t, true)
}

func (v *visit) reportParked(l joins.Load, condition kinds.Condition) {
	if v.notice.Departure != joins.Staying && meantToStayDown(v.n.Object) {
		v.reportLeaving(l)
		return
	}
	f, why := event.Finding{Reason: reasons.NodeNotReady, Severity: event.Warning, Since: v.Local(condition.Since)}, v.whyNotReady(condition)
	if why.Cause == causes.MachineStopped {
		f.Severity, why.Advice = event.Info, "Nothing, if it is kept in reserve. Otherwise start the machine, or delete it and its Node."
	}
	v.report(f, why, rule.Text{
		Brief:    cmp.Or(why.Brief, "lost contact") + ", no work",
		Summary:  fmt.Sprintf("The kubelet of node %s stopped reporting over an hour ago, and the node has no work.", v.n.Name) + ofSilence(why),
		Evidence: []string{quoteReady(condition)},
		Advice:   "Bring the machine and its kubelet back, or delete the Node if it is gone for good.",
	})
}
