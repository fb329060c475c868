package volumes

import (
	"cmp"
	"fmt"

	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/causes"
	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/reasons"
	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/signatures"
	"github.com/kubectl-fleet/kubectl-fleet/internal/explain/pods"
	"github.com/kubectl-fleet/kubectl-fleet/internal/joins"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/plan"
	"github.com/kubectl-fleet/kubectl-fleet/internal/rule"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
)

// attachError puts the attachment's own error first, which is the present one.
func (s *setUp) attachError() *storageError {
	var errors []storageError
	if s.here != nil {
		errors = append(errors, storageError{text: s.here.Error, source: "VolumeAttachment error"})
	}
	for _, e := range errorsIn(s.attachErrors) {
		if !saysMultiAttach(e.event) {
			errors = append(errors, e)
		}
	}
	return bestError(signatures.Attach, errors, s.driver(), s.pod.Node)
}

func (s *setUp) explainAttach(err *storageError) rule.Explanation {
	if !err.vague() {
		return explainError(s.Judgement, err, s.driver(), attacher, s.pod.Node, s.claim.Key)
	}
	d := lookAtDriver(s.Judgement, s.driver(), attacher, "", s.claim.Key)
	if err != nil && words.ContainsAny(err.text, "rpc error") {
		return rule.FirstOf(d.explainBroken, s.explainAttachLimit, err.explain)
	}
	return rule.FirstOf(d.explainBroken, d.explainAbsent, s.explainAttachLimit, d.explainSilent)
}

// csiNode is nil where it cannot be read, and for all but the first pods of a workload.
func (s *setUp) csiNode() *kinds.CSINode {
	if s.driver() == "" || standIn(s.Judgement, s.pod) != s.pod {
		return nil
	}
	if found, _ := rule.Fetch[*kinds.CSINode](s.Judgement, rule.Query{Resource: kinds.CSINodes, Name: s.pod.Node}); len(found) > 0 {
		return found[0]
	}
	return nil
}

var attachedOn = rule.NewIndex(func(a *kinds.VolumeAttachment) [][2]string {
	return joins.KeyIf(a.Attached, [2]string{a.Node, a.Driver})
}, kinds.VolumeAttachments)

func (s *setUp) explainAttachLimit() rule.Explanation {
	node, driver := s.pod.Node, s.driver()
	limit, attached := cmp.Or(s.csiNode(), &kinds.CSINode{}).Drivers[driver], attachedOn.Count(s.Cluster, [2]string{node, driver})
	if limit == 0 || attached < limit {
		return rule.Explanation{}
	}
	return rule.Explanation{Cause: causes.AttachLimitReached, Brief: "node's attach limit reached", Check: s.Kubectl("", "describe", "csinode", node),
		Because: fmt.Sprintf("node %s has %s of %s attached, and its attach limit is %d", node, words.Count(attached, "volume"), driver, limit),
		Advice:  "Delete the pod so that it is scheduled again, or free the attachments that no pod on that node uses."}
}

func saysZoneMismatch(message string) bool {
	return words.ContainsAny(message, "ZoneMismatch", "not in the same availability zone", "not in the same zone", "is in zone", "different zone", "does not match the zone")
}

func zoneError(events []*kinds.CoreEvent) *storageError {
	if e := latest(events, func(e *kinds.CoreEvent) bool { return saysZoneMismatch(e.Message) }); e != nil {
		return &storageError{text: e.Message, event: e}
	}
	return nil
}

func (k *claimCase) judgeDiskZone(s *setUp) bool {
	err := zoneError(s.attachErrors)
	if err == nil && s.here != nil && saysZoneMismatch(s.here.Error) {
		err = &storageError{text: s.here.Error, source: "VolumeAttachment error"}
	}
	if err != nil {
		f := k.finding(reasons.AttachZoneMismatch)
		text := misplaced(k.Judgement, s.pod, k.key.Name, err, &f)
		k.alarm(f, text)
	}
	return err != nil
}

// judgeInlineDisk is for a pod that names a disk itself, so that nothing tells the scheduler its zone.
func judgeInlineDisk(j *rule.Judgement, key kinds.Key) {
	found := joins.InlineDiskPods.Get(j.Cluster, key)
	if len(found) == 0 || !isWaiting(found[0]) {
		return
	}
	pod := found[0]
	if err := zoneError(j.Events(setUpEvents, &pod.Meta)); err != nil {
		f := event.Finding{Reason: reasons.AttachZoneMismatch, Severity: event.Critical, Object: kinds.Pods.Ref(&pod.Meta), Related: podRefs(pod)[1:]}
		text := misplaced(j, pod, "", err, &f)
		addLoss(j, &f, pod)
		j.Report(f, text)
	}
}

// misplaced completes the finding of a pod that was put on a node away from a disk whose zone nothing states.
// claim is empty for a disk that the pod names itself.
func misplaced(j *rule.Judgement, pod *kinds.Pod, claim string, err *storageError, f *event.Finding) rule.Text {
	f.Cause, f.Since = causes.VolumeZoneUnstated, j.Local(waitingSince(pod))
	disk, advice, then := "the disk that it names", "Use a PersistentVolume that states the disk's zone.", "Then delete the pod."
	if claim != "" {
		disk, advice = "the volume of its claim "+claim, "Find the disk's zone, and add it to the PersistentVolume as nodeAffinity."
	}
	if pods.PinVerdict(j, pods.FitInput(j, pod), otherOrdinals(j, pod)).Judgement == plan.Helps {
		f.Actions, then = []string{event.PinZone}, "Or pin the workload to that zone, which you must supply."
	}
	t := rule.Text{Brief: "disk is in another zone", Evidence: err.evidence(), Inferred: []string{"Nothing tells the scheduler the disk's real zone."},
		Summary: fmt.Sprintf("Pod %s was placed on node %s, and %s cannot attach there, because it is in another zone.", pod.Key, pod.Node, disk),
		Advice:  advice + " " + then, Check: describePod(j, pod)}
	if node := rule.Get[*kinds.Node](j.Cluster, kinds.Nodes, rule.Named(pod.Node)); node != nil && node.Zone() != "" {
		t.Evidence = append(t.Evidence, fmt.Sprintf("Node %s is in zone %s.", pod.Node, node.Zone()))
	}
	return t
}
