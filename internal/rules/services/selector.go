package services

import (
	"cmp"
	"fmt"

	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/causes"
	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/reasons"
	"github.com/kubectl-fleet/kubectl-fleet/internal/explain/pods"
	"github.com/kubectl-fleet/kubectl-fleet/internal/health"
	"github.com/kubectl-fleet/kubectl-fleet/internal/joins"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/mcs"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/rule"
)

// emptySelector is a Service that selects no pod and no workload.
type emptySelector struct {
	service *kinds.Service
	near    *nearMiss
	history joins.History
	users   users
	// mended is a selector that is known to be right, if one is.
	mended kinds.Labels
}

// Empty finds a Service that selects no pod.
var Empty = &rule.Rule{
	Name: "empty services", Pane: event.Endpoints, Subjects: joins.Services, Judge: judgeEmpty, Reasons: []event.Reason{reasons.NoReadyEndpoints},
	Needs: []kinds.Resource{kinds.Services, kinds.Pods, kinds.EndpointSlices, kinds.Deployments, kinds.StatefulSets, kinds.DaemonSets},
}

var emptyWatch = rule.NewStopwatch()

func judgeEmpty(j *rule.Judgement, key kinds.Key) {
	switch s := joins.ServiceOf(j.Cluster, key); {
	case s == nil || s.Selected > 0 || s.Object == nil || s.Object.Deleting() || s.Object.Selector == "" || restingRollout(s.Object):
	case s.Workloads.Len() > 0:
		judgeScaledDown(j, s)
	default:
		judgeSelector(j, s)
	}
}

// judgeSelector needs a second sign, since healthy clusters have many Services that select no workload.
func judgeSelector(j *rule.Judgement, s *joins.Service) {
	if s.Ready() > 0 && !s.Object.PublishNotReady || scrapeOnly(s.Object) || len(s.Backends) > 0 && !s.History.LostWorkload ||
		!j.Known(kinds.Pods, s.Key.Namespace) || pods.RefusedReplicaSet(j, s) != nil {
		return
	}
	near, edited := joins.PodsNear(j, s), health.JustEdited(j, &s.Object.Meta, s.Object.Edited)
	e := emptySelector{service: s.Object, near: findNearMiss(j, s, near, edited), history: s.History}
	// Without the workloads, one that is scaled to zero on purpose cannot be ruled out.
	if j.Known(kinds.Deployments, s.Key.Namespace) {
		e.users = usersOf(j, s)
	}
	mismatch := e.near != nil && !e.near.sibling && (e.near.evident || e.users.any()) || e.history.FormerSelector != ""
	// A global Service that is in use may have all its backends in other clusters, which the export rules look at.
	if !mismatch && (!e.users.any() || mcs.IsGlobal(s.Object)) && !e.history.LostWorkload {
		return
	}
	e.mend(near)
	f := event.Finding{Reason: reasons.NoReadyEndpoints, Severity: event.Critical, Object: s.Ref(), Cause: causes.NoPodsSelected, Since: emptySince(j, s)}
	if mismatch {
		if f.Cause = causes.SelectorMismatch; e.near != nil && e.near.leader {
			f.Cause = causes.NoLeader
		}
	} else if !e.users.urgent(j, s) {
		f.Severity = event.Warning
	}
	if e.rate(j, s, &f) {
		j.Alarm(f, e, rule.Basis{Resource: kinds.Services, Key: s.Key})
	}
}

// rate gives time to a Service that has never served. It returns false while it is too early to say anything.
func (e *emptySelector) rate(j *rule.Judgement, s *joins.Service, f *event.Finding) bool {
	began, wanted := max(s.Object.Created, s.SlicesChanged()), 0
	if e.near != nil && !e.near.sibling {
		began, f.Related = max(began, e.near.pod.Created), []event.Ref{kinds.Pods.Ref(&e.near.pod.Meta)}
		wanted = replicasOf(j, e.near.pod)
	}
	start := cmp.Or(j.SawBegin(emptyWatch, kinds.Pods, kinds.Services, kinds.Deployments), j.Local(began))
	served := e.history.FormerSelector != "" || e.history.LostWorkload || !j.InGrace(s.Object.Created) && slicesRewritten(s)
	switch {
	// One that nothing is known to use may be in the course of being uninstalled.
	case served && f.Severity == event.Critical:
		// One upgrade edits a Service and its workload, and a failover moves a label, a moment apart.
		if !j.Saved() && !j.Alarmed(f.Reason) && j.Branch().Awaits(start.Add(min(health.Blip, j.Options().Grace))) {
			j.Suspect(s.Key.String() + " has only just lost its pods")
			return false
		}
	// A new database elects its first leader in time, and a manifest's workload may follow its Service.
	case f.Cause == causes.NoLeader && j.InGrace(began), f.Cause == causes.NoPodsSelected && j.InGraceSince(start), !health.Settled(j, start):
		f.Severity = event.Info
		return true
	}
	if f.Loss = event.LossOf(0, wanted, event.Stuck); f.Cause == causes.NoLeader {
		f.Loss.Outlook = event.OutlookUnknown
	}
	return true
}

// replicasOf counts pods only where their workload is not seen, since the rule then runs at each change to one.
func replicasOf(j *rule.Judgement, pod *kinds.Pod) int {
	if w := joins.HeldWorkload(j.Cluster, pod.Namespace, pod.Workload()); w != nil {
		return int(w.Wanted)
	}
	return len(joins.PodsOf(j.Cluster, pod.Namespace, pod.Workload()))
}

// mend finds a selector that matches one running workload, and that the Service had or that only a slip keeps it from.
func (e *emptySelector) mend(near []joins.Sample) {
	selector := e.history.FormerSelector
	if n := e.near; selector == "" && n != nil && n.same && (listensFor(e.service, n.pod) || len(n.pod.Declared) == 0) {
		selector = n.mendedSelector()
	}
	if selectsOneWorkload(selector, e.service.Namespace, near) {
		e.mended = selector
	}
}

func (e emptySelector) Word(kubectl rule.Kubectl) rule.Text {
	s := e.service
	t := rule.Text{
		Brief:    "no workload makes its pods",
		Summary:  fmt.Sprintf("%s has no endpoint: its selector %s matches no pod, and no workload makes any.", s.Key, s.Selector),
		Evidence: []string{fmt.Sprintf("No running pod has the labels %s.", s.Selector)},
		Advice:   "Deploy its workload, or correct the selector. If the Service is no longer needed, delete it and what routes to it.",
		Check:    kubectl(s.Namespace, "get", "pods", "--show-labels"),
	}
	if e.near != nil {
		e.near.word(s, kubectl, &t)
	}
	if former := e.history.FormerSelector; former != "" {
		if e.near == nil {
			t.Brief, t.Summary = "selector matches no pod", fmt.Sprintf("%s has no endpoint: its selector was changed to %s, which matches no pod.", s.Key, s.Selector)
		}
		t.Evidence = append(t.Evidence, fmt.Sprintf("It had pods until its selector was changed from %s.", former))
		t.Advice = "Put the selector back, or give the pods the new labels."
	} else if e.history.LostWorkload {
		t.Evidence = append(t.Evidence, "It had a workload, which was deleted or given other labels.")
	}
	if e.mended != "" {
		t.Fix = kubectl(s.Namespace, "set", "selector", "service", s.Name, e.mended.String())
	}
	t.Evidence = append(t.Evidence, e.users.evidence()...)
	return t
}

func (n *nearMiss) word(s *kinds.Service, kubectl rule.Kubectl, t *rule.Text) {
	theirs := "pod " + n.pod.Name + " has"
	if owner := n.pod.Workload(); owner.Name != "" {
		theirs = "the pods of " + owner.Kind + " " + owner.Name + " have"
	}
	t.Evidence = append(t.Evidence, fmt.Sprintf("Pod %s has the labels %s.", n.pod.Key, n.pod.Labels))
	switch {
	case n.sibling:
		t.Inferred = append(t.Inferred, "That pod has no Service and listens on this one's port, but is named as another application. Find out whether it replaces the workload.")
	case n.leader:
		t.Brief = "no pod has the role " + n.unmet.String()
		t.Summary = fmt.Sprintf("%s has no endpoint: its selector asks for the role label %s, which none of the running pods holds, so there is no leader.", s.Key, n.unmet)
		t.Advice = "The pods' operator sets this label on the one that it elects. Read its log and theirs to see why none is promoted. Do not set the label by hand."
		t.Check = kubectl(s.Namespace, "get", "pods", "-l", n.met.String(), "--show-labels")
	case n.pod.Namespace != s.Namespace:
		t.Brief = "selected pods are in namespace " + n.pod.Namespace
		t.Summary = fmt.Sprintf("%s has no endpoint: its selector %s matches pods only in namespace %s, and a Service selects only in its own.", s.Key, s.Selector, n.pod.Namespace)
		t.Advice, t.Check = "Create the Service in namespace "+n.pod.Namespace+", or move the workload.", kubectl("", "get", "pods", "--all-namespaces", "-l", s.Selector.String())
	default:
		instead := cmp.Or(n.instead.String(), "no such label")
		t.Brief = fmt.Sprintf("selector asks for %s, pods have %s", n.unmet, instead)
		t.Summary = fmt.Sprintf("%s has no endpoint: its selector asks for %s, and %s %s.", s.Key, n.unmet, theirs, instead)
		t.Advice = "Make the Service's selector and the pods' labels agree."
		if !n.same {
			t.Advice = "Find out whether these pods are the ones meant. If so, make the selector and their labels agree; if not, deploy the Service's own workload."
		}
	}
}
