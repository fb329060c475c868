package pods

import (
	"fmt"
	"regexp"
	"slices"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/causes"
	"github.com/kubectl-fleet/kubectl-fleet/internal/explain/quote"
	"github.com/kubectl-fleet/kubectl-fleet/internal/explain/scheduling"
	"github.com/kubectl-fleet/kubectl-fleet/internal/health"
	"github.com/kubectl-fleet/kubectl-fleet/internal/joins"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/rule"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
)

// WhyUnscheduled is WhyUnready for the rule of a pod's claim, which must not be told of its own finding.
// The pod has no node. Its Events are read only if mayFetch is set.
func WhyUnscheduled(j *rule.Judgement, pod *kinds.Pod, mayFetch bool) rule.Explanation {
	return (&podExplainer{j: j, pod: pod, mayFetch: mayFetch}).unscheduled()
}

// WhyNoNode is WhyUnscheduled from the pod's fit alone, whether or not a scheduler has looked at the pod.
// It gives no evidence, and returns the zero value if the fit shows no obstacle.
func WhyNoNode(j *rule.Judgement, pod *kinds.Pod, fit *scheduling.Result) rule.Explanation {
	if e := fit.Explain(); e != nil {
		return (&podExplainer{j: j, pod: pod}).explainObstacle(e)
	}
	return rule.Explanation{}
}

func (q *podExplainer) explainObstacle(e *scheduling.Explanation) rule.Explanation {
	why := wordConstraint(e)
	why.Cause, why.Detail = e.Cause, "not scheduled: "+why.Brief
	why.CausedBy, why.Fix = q.nodesBehind(e), q.uncordon(e)
	why.Lasting = why.CausedBy != nil || needsAChange(e) && health.Lasted(q.j, q.began(), health.AutoscalerReaction)
	return why
}

func (q *podExplainer) unscheduled() rule.Explanation {
	pod := q.pod
	if pod.Trouble.Placement == nil {
		return q.notStarted()
	}
	// A saved pod may have had its conditions cut out, and its Event then speaks for the scheduler.
	if t := pod.Trouble; isUnjudged(pod) || t.Scheduled.False() && t.Scheduled.Message == "" {
		if refusal := first(q.eventsOnceLate(), isSchedulersRefusal); refusal != nil {
			pod = withRefusal(pod, refusal.Message)
		} else if isUnjudged(pod) {
			return q.unjudged()
		}
	}
	said := pod.Trouble.Scheduled.Message
	e := joins.Snapshot(q.j).Explain(pod, joins.MountsOf(q.j.Cluster, pod))
	var why rule.Explanation
	if e == nil {
		why = wordRefusal(said)
	} else if why = q.explainObstacle(e); !e.Quoted && e.Total > 0 {
		why.Evidence = []string{wordTally(e)}
	}
	if said != "" {
		why.Evidence = append(why.Evidence, "The scheduler says: "+said)
	}
	if e == nil || !needsAChange(e) {
		q.addPreemption(&why)
	}
	q.scaleUp().addTo(&why, e != nil && needsAChange(e))
	if node := pod.Trouble.Nominated; node != "" {
		why.Lasting, why.Evidence = false, append(why.Evidence, "The scheduler is making room on node "+node+".")
	}
	return why
}

func isSchedulersRefusal(e *kinds.CoreEvent) bool {
	return e.Reason == "FailedScheduling" && !isKarpentersRefusal(e)
}

func withRefusal(pod *kinds.Pod, message string) *kinds.Pod {
	amended, trouble := *pod, *pod.Trouble
	trouble.Scheduled = kinds.Condition{Type: "PodScheduled", Status: "False", Reason: "Unschedulable", Message: message}
	amended.Trouble = &trouble
	return &amended
}

// needsAChange is false for what a rollout, a finished Job or a returning node mends.
func needsAChange(e *scheduling.Explanation) bool {
	switch e.Cause {
	case causes.NodeSelectorMismatch, causes.NodeAffinityMismatch:
		return !e.Unsure
	case causes.UntoleratedTaint:
		return !e.Temporary && e.Detail != ""
	}
	return !e.Quoted && e.Wanted > e.Allocatable
}

// nodesBehind is the finding of the nodes that would take the pod if they were well.
func (q *podExplainer) nodesBehind(e *scheduling.Explanation) *event.Finding {
	const mostNodes = 5
	for _, barrier := range []*scheduling.Constraint{&e.Constraint, &e.Spare} {
		if !barrier.Temporary {
			continue
		}
		for _, name := range barrier.Nodes[:min(len(barrier.Nodes), mostNodes)] {
			f := rule.Alarming(nodeFinding(q.j, name))
			// A pod that already found no room is not waiting because a spare node was lost afterwards.
			if f != nil && (barrier == &e.Constraint || !q.beganBefore(name, f)) {
				return f
			}
		}
	}
	if e.Quoted && (e.Cause == causes.NodesNotReady || e.Cause == causes.UntoleratedTaint && e.Detail == "") {
		// The scheduler names no node, but the pod may, and so does the pod that it replaces.
		names := scheduling.NodesNamedBy(q.pod.Trouble.Placement)
		for _, sibling := range joins.PodsOf(q.j.Cluster, q.pod.Namespace, q.pod.Workload()) {
			if sibling.Deleting() && sibling.Owner.Name != "" {
				names = append(names, sibling.Node)
			}
		}
		for _, name := range names[:min(len(names), mostNodes)] {
			if loss := joins.LossOf(q.j, name); loss != nil {
				return loss
			}
		}
	}
	if e.Cause == causes.NodesNotReady {
		return rule.Alarming(joins.MassLossIn(q.j, ""))
	}
	return nil
}

// uncordon is offered only for nodes that nothing is taking away.
func (q *podExplainer) uncordon(e *scheduling.Explanation) string {
	const mostNodes = 5
	if e.Cause != causes.NodesCordoned || !e.Temporary || len(e.Nodes) == 0 || len(e.Nodes) > mostNodes {
		return ""
	}
	if slices.ContainsFunc(e.Nodes, func(name string) bool {
		n := joins.NodeOf(q.j.Cluster, name)
		return n == nil || n.Object == nil || n.Object.Deleting() || n.Object.UpgradeError != "" || n.Notice.Departure != joins.Staying && len(n.Object.Taints) > 1
	}) {
		return ""
	}
	return q.j.Kubectl("", append([]string{"uncordon"}, e.Nodes...)...)
}

// wordRefusal is for a message that names no filter which we know.
func wordRefusal(said string) rule.Explanation {
	switch {
	case words.ContainsAny(said, "persistentvolumeclaim"):
		return rule.Explanation{Cause: causes.VolumeNotReady, Brief: "waits for a volume", Because: "of a volume" + parenthesis(Excerpt(beforePreemption(said))),
			Detail: "not scheduled: waits for a claim", Advice: "Look at the pod's claims and their Events."}
	case words.ContainsAny(said, "resourceclaim"):
		return rule.Explanation{Cause: causes.ResourceClaimMissing, Brief: "waits for a ResourceClaim", Because: "it waits for a ResourceClaim" + parenthesis(Excerpt(beforePreemption(said))),
			Detail: "not scheduled: waits for a ResourceClaim", Advice: "Create the ResourceClaim or its template, or correct the name in the pod template."}
	case words.ContainsAny(said, "binding rejected", "running bind plugin"):
		return rule.Explanation{Cause: causes.BindingFailed, Brief: "binding to its node failed", Detail: "not scheduled: binding failed",
			Because: "the scheduler found it a node, and could not record that with the API server" + parenthesis(Excerpt(said)),
			Advice:  "There is room for it. If the scheduler's Event is not being repeated, delete the pod. Otherwise look at the API server, and at webhooks on pods/binding."}
	case words.ContainsAny(said, ":", "fail", "not found", "error"):
		return rule.Explanation{Cause: causes.Unschedulable, Brief: "not scheduled", Because: "the scheduler turns it down" + parenthesis(Excerpt(beforePreemption(said))),
			Detail: "not scheduled", Advice: "Fix what the scheduler's message names."}
	}
	return rule.Explanation{Cause: event.Unexplained, Brief: "not scheduled, unexplained", Because: "the scheduler has found no node, which is unexplained",
		Detail: "not scheduled", Advice: "Read the scheduler's latest Event on the pod."}
}

// preemptionLead is how long before its replacement is made a pod may have been preempted. A StatefulSet waits for it to end.
const preemptionLead = 5 * time.Minute

var (
	preemptedEvents = rule.WatchEvents(kinds.Pods, "Preempted")
	preemptions     = rule.NewIndex(func(e *kinds.CoreEvent) []kinds.Key {
		return joins.KeyIf(preemptedEvents.Selects(e), joins.ReplicaKey(e.About))
	}, kinds.Events)
	// The scheduler has named the pod by its path, by its UID, and not at all.
	preemptedBy = regexp.MustCompile(`by (?:a pod|pod (\S+)|(\S+)) on node (\S+)`)
)

// addPreemption leads with the pod that took this one's place. The victim is deleted, so only its Event remains.
func (q *podExplainer) addPreemption(why *rule.Explanation) {
	pod := q.pod
	if pod.Owner.Name == "" || why.CausedBy != nil {
		return
	}
	e := first(preemptions.Get(q.j.Cluster, joins.ReplicaKey(pod.Key)), func(e *kinds.CoreEvent) bool {
		lead := time.Duration(pod.Created-e.Last) * time.Second
		return lead > -health.Settling && lead < preemptionLead && (pod.Owner.Kind != "StatefulSet" || e.About == pod.Key)
	})
	if e == nil {
		return
	}
	by := "a pod of higher priority"
	if other := q.preemptor(e); other != nil {
		name := other.String()
		if owner := other.Workload(); owner.Name != "" {
			name = other.Namespace + "/" + owner.Name
		}
		by, why.Shared = fmt.Sprintf("%s (priority %d, against its %d)", name, other.Priority, pod.Priority), "preemption by "+name
		why.Related = append(why.Related, kinds.Pods.Ref(&other.Meta))
	}
	why.Cause, why.Brief, why.Because = causes.Preempted, "preempted: "+why.Brief, "the pod before it was preempted by "+by+", and "+why.Because
	why.Evidence = append(why.Evidence, "Pod "+e.About.Name+": "+quote.Event(e))
	why.Advice = "Check that the priorities are meant, and that the other workload has not grown by mistake. Otherwise: " + why.Advice
}

// preemptor is the pod that an Event names, if it is still on that node.
func (q *podExplainer) preemptor(e *kinds.CoreEvent) *kinds.Pod {
	match := preemptedBy.FindStringSubmatch(e.Message)
	if match == nil {
		return nil
	}
	if node := joins.NodeOf(q.j.Cluster, match[3]); node != nil {
		for _, pod := range joins.PodsOn(q.j.Cluster, node) {
			if named := match[1] + match[2]; named != "" && (named == pod.UID || named == pod.String()) {
				return pod
			}
		}
	}
	return nil
}
