package pods

import (
	"cmp"
	"slices"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/causes"
	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/reasons"
	"github.com/kubectl-fleet/kubectl-fleet/internal/health"
	"github.com/kubectl-fleet/kubectl-fleet/internal/joins"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/rule"
)

// nodeCauses are faults of the node and not of the pod, so the node's finding explains them.
var nodeCauses = []event.FindingCause{causes.RuntimeUnreachable, causes.RuntimeSlow, causes.NodeDiskFull, causes.PodNetworkFailed, causes.SandboxFailed, causes.NodeShutdown, causes.NodeRestarted, causes.Evicted}

// lossLead is how long a dying node can trouble its pods before its loss is dated.
const lossLead = time.Minute

func nodeFinding(j *rule.Judgement, name string) *event.Finding {
	if name == "" {
		return nil
	}
	return j.FindingOf(joins.Nodes, rule.Named(name))
}

func volumeFinding(j *rule.Judgement, pod *kinds.Pod) *event.Finding {
	if pod.Trouble == nil {
		return nil
	}
	return joins.VolumeTrouble(j, pod)
}

// beyondThePod is for trouble that comes from the pod's node or volumes.
func (q *podExplainer) beyondThePod() rule.Explanation {
	j, pod := q.j, q.pod
	if pod.Failure != nil {
		return whyEnded(j, pod)
	}
	if loss := joins.LossOf(j, pod.Node); loss != nil {
		if own := q.troubleBefore(loss); own.Brief != "" {
			return own
		}
		return rule.Explanation{Cause: causes.NodeLost, Brief: "node lost", Because: "node " + pod.Node + " is lost", Detail: "on lost node " + pod.Node,
			Advice: "Bring the node back, or get the pods replaced on another one.", Lasting: true, CausedBy: loss}
	}
	if pod.Trouble == nil {
		return rule.Explanation{}
	}
	if volume := volumeFinding(j, pod); volume != nil {
		why := rule.Explanation{Cause: causes.VolumeNotReady, Brief: "waits for a volume", Because: "of a volume (" + volume.Brief + ")",
			Detail: "Pending, held by " + volume.Object.Kind + " " + volume.Object.Name,
			Advice: "Fix the volume problem first.", Lasting: volume.Severity != event.Info, CausedBy: volume}
		// A claim that waits for its pod to be scheduled is the effect, and one that is merely late may be.
		if !why.Lasting {
			if own := q.own(); own.Lasting || pod.Node == "" && volume.Reason == reasons.WaitingForConsumer && vagueness(own.Cause) < 0 {
				return own
			}
		}
		return why
	}
	if n := joins.NodeOf(j.Cluster, pod.Node); n != nil && n.Notice.Departure != joins.Staying && (n.Object == nil || n.Object.Ready().Type != "" && !n.Object.Ready().True()) {
		return rule.Explanation{Cause: causes.NodeLeft, Brief: "node is gone", Because: "node " + pod.Node + " has left service",
			Detail: "on node " + pod.Node + ", which " + n.Notice.Sentence(), CausedBy: rule.Alarming(nodeFinding(j, pod.Node)),
			Advice: "Delete the pod, so that it is replaced without waiting for its eviction."}
	}
	return rule.Explanation{}
}

// beganBefore reports whether the pod's trouble is clearly older than a node's. It goes by the cluster's own
// timestamps where there are any, as the pod's are.
func (q *podExplainer) beganBefore(node string, trouble *event.Finding) bool {
	var since time.Time
	if n := joins.NodeOf(q.j.Cluster, node); n != nil {
		if n.Object != nil && !n.Object.Ready().True() {
			since = q.j.Local(n.Object.Ready().Since)
		}
		if lease := n.Heartbeat.Lease; lease != nil && slices.Contains(joins.LossReasons, trouble.Reason) {
			since = rule.Earlier(since, q.j.Local(kinds.TimeOf(lease.Renewed)))
		}
	}
	return cmp.Or(since, trouble.Since).Sub(q.j.Local(q.began())) >= lossLead
}

// troubleBefore is the pod's own reason, if it had that before its node was lost.
func (q *podExplainer) troubleBefore(loss *event.Finding) rule.Explanation {
	if q.pod.Trouble == nil || q.pod.ReadySince == 0 || len(q.pod.Trouble.Containers) == 0 || !q.beganBefore(q.pod.Node, loss) {
		return rule.Explanation{}
	}
	own := q.own()
	if own.Cause == causes.Starting || own.Cause == event.Unexplained || slices.Contains(nodeCauses, own.Cause) {
		return rule.Explanation{}
	}
	own.Evidence = append(own.Evidence, "Node "+q.pod.Node+" is lost as well, but pod "+q.pod.Name+" was not Ready before that.")
	return own
}

// WhyItself is WhyUnready for a pod that a node depends on, such as its network plugin's. It never
// blames the node, whose trouble is what the caller wants explained.
func WhyItself(j *rule.Judgement, pod *kinds.Pod, readEvents bool) rule.Explanation {
	if pod.Trouble == nil {
		return rule.Explanation{}
	}
	q := &podExplainer{j: j, pod: pod, mayFetch: readEvents}
	why := q.own()
	why.CausedBy, why.Lasting = nil, why.Lasting && pod.Node != ""
	if why.Check == "" {
		why.Check = q.describe()
	}
	return why
}

// blameNode puts a pod's trouble under the finding of its node, where that is Ready and has a fault that the pod suffers from.
func (q *podExplainer) blameNode(own rule.Explanation) rule.Explanation {
	pod := q.pod
	if own.CausedBy != nil || pod.Node == "" {
		return own
	}
	fault := q.j.FindingOf(joins.Nodes, rule.Named(pod.Node), reasons.NodeFailsProbes, reasons.NodeAgentDown, reasons.NodeCannotStartPods)
	switch {
	case fault == nil:
		return q.blameStorage(own)
	case !slices.Contains(fault.Related, kinds.Pods.Ref(&pod.Meta)):
		ofTheNetwork := []event.FindingCause{causes.ProbeFailing, causes.ProbeTimeout, causes.ProbeUnhealthy, causes.ContainerCrashed,
			causes.DNSUnreachable, causes.NameNotResolved, causes.ConnectionRefused, causes.ConnectionTimedOut, causes.DependencyUnavailable, causes.LeadershipLost}
		if fault.Reason == reasons.NodeAgentDown && slices.Contains(ofTheNetwork, own.Cause) && !q.beganBefore(pod.Node, fault) && q.worksElsewhere() {
			own.CausedBy = fault
		}
	case fault.Reason == reasons.NodeCannotStartPods || health.IsNodeAgent(pod):
		own.CausedBy = fault
	default:
		return rule.Explanation{Cause: fault.Cause, Brief: "fault of node " + pod.Node, Because: "of node " + pod.Node + " (" + fault.Brief + ")",
			Detail: own.Detail, Advice: "Fix the node, or move the pods off it.", Lasting: true, CausedBy: fault}
	}
	return own
}

// worksElsewhere reports whether a pod from the same template is Ready on another node.
func (q *podExplainer) worksElsewhere() bool {
	return q.hasReadyTwin(func(other *kinds.Pod) bool { return other.Node != q.pod.Node })
}

// hasReadyTwin reports whether a wanted pod from the same template is Ready.
func (q *podExplainer) hasReadyTwin(wanted func(*kinds.Pod) bool) bool {
	if q.pod.Owner.Name == "" {
		return false
	}
	revision := kinds.RevisionOf(q.pod.Labels)
	for other := range health.OfWorkload(q.j, q.pod.Namespace, q.pod.Workload()).Pods {
		if other.Ready && other.Key != q.pod.Key && wanted(other) && kinds.RevisionOf(other.Labels) == revision {
			return true
		}
	}
	return false
}
