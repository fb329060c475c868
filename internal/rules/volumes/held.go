package volumes

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/causes"
	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/reasons"
	"github.com/kubectl-fleet/kubectl-fleet/internal/explain/outofservice"
	"github.com/kubectl-fleet/kubectl-fleet/internal/explain/quote"
	"github.com/kubectl-fleet/kubectl-fleet/internal/explain/scheduling"
	"github.com/kubectl-fleet/kubectl-fleet/internal/health"
	"github.com/kubectl-fleet/kubectl-fleet/internal/joins"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/rule"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
)

func saysMultiAttach(e *kinds.CoreEvent) bool {
	return words.ContainsAny(e.Message, "Multi-Attach error", "Waiting for detach", "already used by pod", "already exclusively attached")
}

// heldVolume is one that another node has. Of node, attachment, user and complaint, any may be unknown.
type heldVolume struct {
	node       string
	attachment *kinds.VolumeAttachment
	user       *kinds.Pod
	complaint  *kinds.CoreEvent
	// unlisted is set for an in-tree volume that is in no Node's status.
	unlisted bool
}

func (k *claimCase) judgeHeld(s *setUp) bool {
	h := heldVolume{attachment: s.elsewhere}
	if s.elsewhere != nil {
		h.node = s.elsewhere.Node
	} else {
		h.node, h.unlisted = s.inTreeHolder()
	}
	if len(s.attachErrors) > 0 && (s.elsewhere != nil || s.stillComplains()) {
		h.complaint = latest(s.attachErrors, func(e *kinds.CoreEvent) bool {
			return saysMultiAttach(e) || words.ContainsAny(e.Message, "VolumeInUse")
		})
	}
	if !scheduling.Exclusive(k.claim) && h.complaint == nil {
		return false
	}
	for _, other := range k.consumers {
		if h.user == nil && other.Node != "" && other.Node != s.pod.Node && (h.node == "" || other.Node == h.node) {
			h.user, h.node = other, other.Node
		}
	}
	loss := joins.LossOf(k.Judgement, h.node)
	// Another pod alone proves nothing, since not every kind of volume is attached.
	if h.attachment == nil && h.complaint == nil && loss == nil {
		return false
	}
	f, since := k.finding(reasons.AttachBlocked), waitingSince(s.pod)
	why := rule.Explanation{Cause: causes.VolumeNotDetached}
	switch {
	case loss != nil:
		why = k.explainLostHolder(h, loss, since)
	case !keepsRunning(h.user) && k.InGrace(since):
		f.Severity = event.Info
	// A rollout that may stop the old pod does so a moment after it creates the new one.
	case k.justCreated("pod", &s.pod.Meta):
		return true
	default:
		why = k.explainHeld(s, h)
	}
	place, log := "another node", "look for the volume in the controller manager's log."
	if h.node != "" {
		place = "node " + h.node
	}
	if h.attachment != nil {
		log = "look at the VolumeAttachment and the driver's log."
	}
	t := rule.Text{Brief: "held by " + place, Evidence: k.heldEvidence(h), Advice: "Wait for the detach. If it does not come, " + log, Check: describePod(k.Judgement, s.pod)}
	switch {
	case why.Cause != causes.VolumeNotDetached:
	case h.attachment != nil && h.attachment.DetachError != "":
		t.Brief, why.Because = "cannot detach from "+place, ", and detaching fails: "+gist(h.attachment.DetachError)
		t.Advice = "Fix what the error names, or detach the disk at the provider once nothing on that node uses it."
	case h.unlisted && h.node == "":
		why.Because = ", and no Node lists it: that node was probably deleted, or the detach has begun and not ended"
		t.Advice += " Once nothing uses the disk, detach it at the provider; a restart of the controller manager makes it forget a deleted node."
	}
	t.Summary = fmt.Sprintf("Pod %s cannot start on %s, because its claim %s is still attached to %s%s", s.pod.Key, s.pod.Node, k.key.Name, place, why.Because)
	why.Because, f.Since = "", k.Local(since)
	why.Explain(&f)
	k.alarm(f, why.Tell(t))
	return true
}

// stillComplains reports whether a Multi-Attach Event is the last word. An attachment to the pod's node
// is made only once Kubernetes has the volume free, and a later error shows the same.
func (s *setUp) stillComplains() bool {
	last := s.attachErrors[0]
	return saysMultiAttach(last) && (s.here == nil || s.here.Error == "" && last.Last > s.here.Created)
}

// explainHeld gives a Because that follows the holding node's name.
func (k *claimCase) explainHeld(s *setUp, h heldVolume) rule.Explanation {
	switch {
	case h.user != nil && h.user.Deleting():
		return rule.Explanation{Cause: causes.VolumeHeldByPod, Because: ", where pod " + h.user.Name + " is stuck terminating",
			Advice: "Find why that pod does not end. The volume is detached once it has."}
	case h.user != nil:
		return rule.Explanation{Cause: causes.VolumeHeldByPod, Because: ", where pod " + h.user.Name + " uses it, and it serves one node at a time (ReadWriteOnce)",
			Advice: "If this is a rolling update, each pod waits for the other: delete the old pod, and use the Recreate strategy. " +
				"Replicas on several nodes need a claim each, as in a StatefulSet, or a ReadWriteMany volume."}
	}
	if why := lookAtDriver(k.Judgement, s.driver(), attacher, "", k.key).explainBroken(); why.Found() {
		return rule.Explanation{Cause: why.Cause, CausedBy: why.CausedBy, Because: ", and " + why.Because, Advice: why.Advice}
	}
	if h.node != "" {
		if _, found := rule.Lookup[*kinds.Node](k.Judgement, kinds.Nodes, rule.Named(h.node)); found == rule.Absent {
			return rule.Explanation{Cause: causes.VolumeNodeGone, Brief: "held by deleted node " + h.node, Because: ", which no longer exists",
				Advice: adviseDetach(k.Judgement, h.attachment, waitingSince(s.pod))}
		}
	}
	return rule.Explanation{Cause: causes.VolumeNotDetached}
}

func (k *claimCase) explainLostHolder(h heldVolume, loss *event.Finding, since kinds.Time) rule.Explanation {
	why := rule.Explanation{Cause: causes.VolumeNodeLost, CausedBy: loss, Brief: "held by lost node " + h.node, Because: ", which is lost"}
	if loss.Reason == reasons.NodeDeleted || h.user == nil && k.Known(kinds.Pods, k.key.Namespace) {
		why.Advice = adviseDetach(k.Judgement, h.attachment, since)
		return why
	}
	advice, fix := outofservice.Advise(k.Judgement, h.node, []*kinds.Pod{cmp.Or(h.user, k.waiting)})
	why.Advice, why.Fix = "Bring the node back. "+advice, fix
	why.Inferred = []string{"Only that node's kubelet can confirm that the old pod has stopped, so this wait can be endless.",
		"Deleting the Node removes that pod, and the volume is detached only six minutes later."}
	return why
}

// adviseDetach is for a volume that no pod keeps on a node that is lost or deleted. a may be nil.
func adviseDetach(j *rule.Judgement, a *kinds.VolumeAttachment, since kinds.Time) string {
	// The controller manager waits six minutes for an unmount, from when the old pod is removed. That can follow the new pod by a minute or two.
	const overdue = 9 * time.Minute
	switch {
	case a != nil && (a.Deleting() || a.DetachError != ""):
		return "Kubernetes has asked for the detach, so read the log of the driver's attacher. " +
			"Only once the provider shows the disk as detached, remove the VolumeAttachment's finalizer."
	case !health.Lasted(j, since, overdue):
		return "Wait: Kubernetes detaches it by force six minutes after the old pod is gone."
	}
	last := "detach the disk at the provider."
	if a != nil {
		last = "delete the stale VolumeAttachment."
	}
	return "Kubernetes should have detached it six minutes after the old pod was gone, so check that the controller manager runs, and " +
		"without --disable-force-detach-on-timeout. Once that machine is surely off, " + last
}

// keepsRunning reports whether nothing is about to end a pod.
func keepsRunning(pod *kinds.Pod) bool {
	return joins.Active(pod) && pod.Ready && slices.Contains([]string{"", "ReplicaSet", "Deployment", "StatefulSet"}, pod.Owner.Kind)
}

// judgeStranded finds a volume that a lost node holds with no new pod to complain, as a StatefulSet leaves it.
func (k *claimCase) judgeStranded() {
	for _, pod := range k.consumers {
		if !pod.Deleting() || pod.Owner.Kind != "StatefulSet" || !scheduling.Exclusive(k.claim) {
			continue
		}
		if loss := joins.LossOf(k.Judgement, pod.Node); loss != nil {
			f := k.finding(reasons.AttachBlocked)
			f.Severity, f.Since, f.Zones, f.Related = event.Critical, k.Local(pod.Deleted), loss.Zones, podRefs(pod)
			h := heldVolume{node: pod.Node, user: pod}
			why := k.explainLostHolder(h, loss, pod.Deleted)
			why.Because = ""
			why.Explain(&f)
			k.alarm(f, why.Tell(rule.Text{Evidence: k.heldEvidence(h), Check: describePod(k.Judgement, pod),
				Summary: fmt.Sprintf("Claim %s is held by pod %s, which is stuck terminating on lost node %s, so its StatefulSet cannot replace it", k.key, pod.Name, pod.Node)}))
			return
		}
	}
}

func (k *claimCase) heldEvidence(h heldVolume) (evidence []string) {
	if a := h.attachment; a != nil {
		if evidence = append(evidence, fmt.Sprintf("Volume %s is attached to node %s.", a.Volume, a.Node)); a.DetachError != "" {
			evidence = append(evidence, "VolumeAttachment detach error: "+a.DetachError)
		}
	}
	if h.user != nil {
		if evidence = append(evidence, fmt.Sprintf("Pod %s on node %s uses it.", h.user.Name, h.user.Node)); h.user.Deleting() {
			evidence = append(evidence, "That pod is terminating"+quote.Since(h.user.Deleted)+".")
		}
	}
	return append(evidence, quoted(h.complaint)...)
}

// inTreeHolders files nodes under the in-tree volumes in their status, since those have no VolumeAttachment.
var inTreeHolders = rule.NewIndex(func(node *kinds.Node) []string { return node.InTreeVolumes }, kinds.Nodes)

// inTreeHolder gives another node that lists the volume as attached. With unlisted, it is known that no node does.
func (s *setUp) inTreeHolder() (node string, unlisted bool) {
	if s.volume.InTreeName == "" {
		return "", false
	}
	nodes := quote.Names(inTreeHolders.Get(s.Cluster, s.volume.InTreeName))
	if len(nodes) == 0 || slices.Contains(nodes, s.pod.Node) {
		return "", len(nodes) == 0 && s.Known(kinds.Nodes, "")
	}
	return nodes[0], false
}
