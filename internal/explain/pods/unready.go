// Package pods says why a pod is not created, scheduled, started, up or Ready, for Services, claims,
// control planes and nodes alike.
//
// Each answer is computed from the objects if it can be, else recognised in an error text, else quoted,
// else Unexplained. Events are read on demand, so an answer may be sharpened on a later run.
package pods

import (
	"hash/maphash"
	"slices"

	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/causes"
	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/signatures"
	"github.com/kubectl-fleet/kubectl-fleet/internal/explain/calls"
	"github.com/kubectl-fleet/kubectl-fleet/internal/explain/quote"
	"github.com/kubectl-fleet/kubectl-fleet/internal/joins"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/rule"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
)

// Outranks reports whether a is the better one to tell, of two pods' reasons.
func Outranks(a, b rule.Explanation) bool {
	if a.Lasting != b.Lasting {
		return a.Lasting
	}
	if (a.CausedBy == nil) != (b.CausedBy == nil) {
		return a.CausedBy != nil
	}
	return vagueness(a.Cause) < vagueness(b.Cause)
}

// vagueness puts last what names no cause, or is as likely to be the effect of another container's trouble, or of none.
func vagueness(cause event.FindingCause) int {
	return slices.Index([]event.FindingCause{causes.ContainerCrashed, causes.ProbeNoListener, causes.ProbeFailing, causes.Starting, event.Unexplained}, cause)
}

func recognised(match signatures.Result, detail string) rule.Explanation {
	return rule.Explanation{Cause: match.Cause, Brief: match.Brief, Because: match.Because, Advice: match.Advice, Detail: detail, Lasting: !match.Passes}
}

// WhyUnready explains a pod that is not Ready, is on a lost node, or was evicted. It returns the zero
// value for any other. It may read the pod's Events, so give replicas to WhyEach instead.
func WhyUnready(j *rule.Judgement, pod *kinds.Pod) rule.Explanation {
	return (&podExplainer{j: j, pod: pod, mayFetch: true}).explain()
}

// Group is pods that do not serve for one reason.
type Group struct {
	rule.Explanation
	Pods []*kinds.Pod
	// outdated is set when they have other images than their workload now has, so their trouble is no longer the one to mend.
	outdated bool
}

// WhyEach explains many pods, and gives the reason most worth telling first. Of pods that are in one
// state it looks into the first, and it reads the Events of only a few. Pods with nothing to explain are left out.
func WhyEach(j *rule.Judgement, pods []*kinds.Pod) []*Group {
	const mostFetches, mostLogs = 3, 2
	var groups []*Group
	byState, byDetail, fetches := map[state]*Group{}, map[string]*Group{}, 0
	for _, pod := range pods {
		state := stateOf(j, pod)
		g := byState[state]
		if g == nil {
			q := &podExplainer{j: j, pod: pod, mayFetch: fetches < mostFetches, skipsLog: fetches >= mostLogs}
			why := q.explain()
			if why.Brief == "" {
				continue
			}
			if q.fetched {
				fetches++
			}
			if g = byDetail[why.Detail]; g == nil {
				g = &Group{Explanation: why, outdated: why.CausedBy == nil && hasOldImages(j, pod)}
				groups = append(groups, g)
			}
			byState[state], byDetail[why.Detail] = g, g
		}
		g.Pods = append(g.Pods, pod)
	}
	slices.SortStableFunc(groups, func(a, b *Group) int {
		switch {
		case a.Lasting && b.Lasting && a.outdated != b.outdated:
			if a.outdated {
				return 1
			}
			return -1
		case Outranks(a.Explanation, b.Explanation):
			return -1
		case Outranks(b.Explanation, a.Explanation):
			return 1
		}
		return len(b.Pods) - len(a.Pods)
	})
	return groups
}

func hasOldImages(j *rule.Judgement, pod *kinds.Pod) bool {
	w := joins.HeldWorkload(j.Cluster, pod.Namespace, pod.Workload())
	return w != nil && slices.ContainsFunc(w.Release.Images, func(image kinds.ContainerImage) bool { return !slices.Contains(pod.Images, image) })
}

// Line reads like "Pods web-1 and web-2: container app: OOMKilled".
func (g Group) Line() string {
	return words.Agree(len(g.Pods), "Pod ", "Pods ") + words.ListAtMost(quote.Names(g.Pods), 3) + ": " + g.Detail
}

// state is what pods must share to have one explanation.
type state struct {
	node, volume *event.Finding
	// status is a hash, of the owner too.
	status uint64
}

var stateSeed = maphash.MakeSeed()

func stateOf(j *rule.Judgement, pod *kinds.Pod) state {
	var status maphash.Hash
	status.SetSeed(stateSeed)
	add := func(parts ...string) {
		for _, part := range parts {
			status.WriteString(part)
			status.WriteByte(0)
		}
	}
	// Pods without a controller need have nothing in common.
	if add(pod.Owner.Kind, pod.Owner.Name); pod.Owner.Name == "" {
		add(pod.Name)
	}
	if pod.Failure != nil {
		add(pod.Failure.Reason)
	}
	if t := pod.Trouble; t != nil {
		add(string(t.Scheduled.Status), t.Scheduled.Message)
		add(t.UnmetGates...)
		for i := range t.Containers {
			c := &t.Containers[i]
			if add(c.Name, c.Image, c.Last.Reason); slices.Contains(imageReasons, c.Reason) {
				add("image")
			} else {
				add(c.Reason)
			}
		}
	}
	return state{nodeFinding(j, pod.Node), volumeFinding(j, pod), status.Sum64()}
}

func (q *podExplainer) explain() rule.Explanation {
	why := q.beyondThePod()
	if why.Brief == "" && q.pod.Trouble != nil {
		why = calls.Cause(q.j, q.pod, q.blameNode(q.own()))
	}
	if why.Brief == "" {
		return why
	}
	if why.CausedBy == nil && slices.Contains(nodeCauses, why.Cause) {
		why.CausedBy = rule.Alarming(nodeFinding(q.j, q.pod.Node))
	}
	if q.offerMove(&why); why.Check == "" {
		why.Check = q.describe()
	}
	return why
}

// own is why a pod is not Ready, going by its status and Events.
func (q *podExplainer) own() rule.Explanation {
	pod := q.pod
	if pod.Node == "" && pod.Phase == kinds.Pending && len(pod.Trouble.Containers) == 0 {
		return q.unscheduled()
	}
	var best rule.Explanation
	for i := range pod.Trouble.Containers {
		if why := q.container(&pod.Trouble.Containers[i]); why.Brief != "" && (best.Brief == "" || Outranks(why, best)) {
			best = why
		}
	}
	switch {
	case best.Brief != "":
	case pod.Phase == kinds.Pending || len(pod.Trouble.Containers) > 0:
		best = q.notStarted()
	default:
		best = q.heldBack()
	}
	// A pod that is merely starting says less than the eviction that it makes up for.
	if starting := best.Cause == causes.Starting || best.Cause == event.Unexplained; starting || best.Cause == causes.StartFailed && !best.Lasting {
		if evicted := recentEviction(q.j, pod.Namespace, pod.Workload()); evicted.Found() && (starting || evicted.Lasting) {
			return evicted
		}
	}
	return best
}

// heldBack is for a running pod none of whose containers is known to be unready.
func (q *podExplainer) heldBack() rule.Explanation {
	t := q.pod.Trouble
	switch reason := t.ReadyCondition.Reason; {
	case len(t.UnmetGates) > 0 && (t.ContainersReady || reason == "ReadinessGatesNotReady" || reason == ""):
		return gateReason(t)
	case t.ContainersReady:
		return rule.Explanation{Cause: causes.MarkedNotReady, Brief: "marked not Ready", Because: "Kubernetes marked it not Ready though the containers are",
			Detail: "ContainersReady=True, but " + quote.Condition(t.ReadyCondition),
			Advice: "This can follow a node's short absence. Restart that node's kubelet, or delete the pod."}
	}
	if why := q.probeWithoutStatus(); why.Brief != "" {
		return why
	}
	why := rule.Explanation{Cause: event.Unexplained, Brief: "not Ready, unexplained", Because: "the kubelet does not report Ready, which is unexplained",
		Detail: "not Ready", Advice: "Look at the pods' Events and logs."}
	if t.ReadyCondition.Type != "" {
		why.Detail = quote.Condition(t.ReadyCondition)
	}
	return why
}

func gateReason(t *kinds.Trouble) rule.Explanation {
	gates := words.List(t.UnmetGates)
	why := rule.Explanation{Cause: causes.ReadinessGateUnmet, Brief: "readiness gate", Because: "the readiness gate " + gates + " is not met, and no controller has answered it",
		Detail: "containers are ready, and the gate " + gates + " has no condition",
		Advice: "The containers are fine. Look at the controller that owns the gate, often a load balancer's."}
	if len(t.GateConditions) > 0 {
		condition := t.GateConditions[0]
		why.Brief = words.Join(": ", "readiness gate", condition.Reason)
		why.Because = "the readiness gate " + gates + " is not met" + parenthesis(words.Join(": ", condition.Reason, Excerpt(condition.Message)))
		why.Detail = "containers are ready, but " + quote.Condition(condition)
	}
	return why
}
