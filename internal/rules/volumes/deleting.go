package volumes

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/causes"
	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/reasons"
	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/signatures"
	"github.com/kubectl-fleet/kubectl-fleet/internal/explain/quote"
	"github.com/kubectl-fleet/kubectl-fleet/internal/health"
	"github.com/kubectl-fleet/kubectl-fleet/internal/joins"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/rule"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
)

// reportStuck is for a claim or a volume that has not gone since a time.
func reportStuck(j *rule.Judgement, r kinds.Resource, meta *kinds.Meta, finalizers []string, began kinds.Time, related []event.Ref, why rule.Explanation, err *storageError) {
	f := event.Finding{Reason: reasons.ClaimStuckDeleting, Severity: event.Warning, Object: r.Ref(meta), Since: j.Local(began), Related: related}
	noun, kind := "Claim", "pvc"
	if r == kinds.PVs {
		f.Reason, noun, kind = reasons.VolumeStuckDeleting, "Volume", "pv"
	}
	t := rule.Text{Summary: fmt.Sprintf("%s %s stays Terminating", noun, meta.Key), Check: j.Kubectl(meta.Namespace, "describe", kind, meta.Name),
		Evidence: []string{"It is terminating" + quote.Since(meta.Deleted) + "."}}
	if !meta.Deleting() {
		t.Summary, t.Evidence = fmt.Sprintf("Volume %s is not reclaimed", meta.Key), []string{"Its claim is gone."}
	}
	if len(finalizers) > 0 {
		t.Evidence = append(t.Evidence, "Its finalizers: "+words.List(finalizers)+".")
	}
	t.Evidence = append(t.Evidence, err.evidence()...)
	health.Grade(j, &f, why, began)
	j.Alarm(f, why.Tell(t), rule.Basis{Resource: r, Key: meta.Key})
}

var finishedConsumers = rule.NewIndex(func(pod *kinds.Pod) []kinds.Key {
	if pod.Phase != kinds.Finished {
		return nil
	}
	return joins.ClaimsOf(pod)
}, kinds.Pods)

func judgeDeletingClaim(j *rule.Judgement, key kinds.Key) {
	claim := rule.Get[*kinds.PVC](j.Cluster, kinds.PVCs, key)
	if claim == nil || !claim.Deleting() || !j.Sees(key.Namespace, kinds.Pods) {
		return
	}
	// A pod that has no node does not hold a claim.
	live := slices.DeleteFunc(joins.ConsumersOf(j.Cluster, key), func(pod *kinds.Pod) bool { return pod.Node == "" })
	finished := finishedConsumers.Get(j.Cluster, key)
	var why rule.Explanation
	switch {
	case len(live) > 0:
		why = explainInUse(j, live, finished)
	case len(finished) > 0:
		why = explainFinishedPods(j, finished)
	default:
		why = explainFinalizers(j, claim.Finalizers, j.Known(kinds.Pods, key.Namespace))
	}
	reportStuck(j, kinds.PVCs, &claim.Meta, claim.Finalizers, claim.Deleted, quote.PodRefs(slices.Concat(live, finished)), why, nil)
}

func podsPhrase(pods []*kinds.Pod) string {
	return words.Agree(len(pods), "pod ", "pods ") + words.ListAtMost(quote.Names(pods), 3)
}

func explainFinishedPods(j *rule.Judgement, finished []*kinds.Pod) rule.Explanation {
	const mostDeleted = 20
	why := rule.Explanation{Cause: causes.FinishedPodHoldsClaim, Brief: "held by finished " + podsPhrase(finished[:1]),
		Because: "the finished " + podsPhrase(finished) + words.Agree(len(finished), " still names it", " still name it") +
			", and pvc-protection waits for Completed and Failed pods too",
		Advice: "Delete those pods, or their Job, and leave the finalizer alone. The claim then goes, with its data unless the volume's reclaim policy is Retain."}
	if len(finished) <= mostDeleted {
		why.Fix = j.Kubectl(finished[0].Namespace, append([]string{"delete", "pod"}, quote.Names(finished)...)...)
	}
	return why
}

func explainInUse(j *rule.Judgement, live, finished []*kinds.Pod) rule.Explanation {
	why := rule.Explanation{Cause: causes.ClaimInUse, CausedBy: joins.LossOf(j, live[0].Node), Brief: "in use by " + podsPhrase(live[:1]),
		Because: podsPhrase(live) + words.Agree(len(live), " still uses it", " still use it"),
		Advice: "It goes when those pods do, so stop their workload, and leave the finalizer alone. " +
			"A deletion cannot be undone: if it was a mistake, set the volume's reclaim policy to Retain before any of them ends."}
	if pod := live[0]; pod.Deleting() {
		why.Because += ", and " + pod.Name + " is itself terminating on node " + pod.Node
		why.Advice = "Find why that pod does not end. The claim goes when it has."
	}
	if len(finished) > 0 {
		why.Evidence = []string{"The finished " + podsPhrase(finished) + " must go too."}
	}
	return why
}

// explainFinalizers is for an object that nothing else holds, as far as sure is set.
func explainFinalizers(j *rule.Judgement, finalizers []string, sure bool) rule.Explanation {
	for _, name := range finalizers {
		if name != "kubernetes.io/pvc-protection" && name != "kubernetes.io/pv-protection" {
			return explainForeignFinalizer(name)
		}
	}
	if len(finalizers) == 0 || !sure {
		return rule.Explanation{Cause: event.Unexplained, Brief: "Terminating, unexplained", Because: "of something that cannot be seen, which is unexplained",
			Advice: "Look at its finalizers, and at what still uses it."}
	}
	return rule.Explanation{Cause: causes.StorageFinalizerHeld, CausedBy: j.FindingOf(joins.Controller, rule.Whole), Brief: "protection is not lifted",
		Because: "the controller manager has not removed its protection finalizer, though nothing uses it", Advice: "Check that the controller manager runs, and read its log."}
}

func explainForeignFinalizer(name string) rule.Explanation {
	why := rule.Explanation{Cause: causes.StorageFinalizerHeld, Brief: "held by finalizer " + name, Because: "its finalizer " + name + " has not been removed",
		Advice: "Fix the controller that owns the finalizer. Remove it by hand only if that is gone for good, since whatever it would have cleaned up then stays."}
	switch {
	case strings.HasSuffix(name, "pvc-as-source-protection"):
		why.Because, why.Advice = why.Because+": a VolumeSnapshot of it is not finished", "Fix or delete the snapshots of this claim that are not readyToUse."
	case strings.HasSuffix(name, "cloning-protection"):
		why.Because, why.Advice = why.Because+": a clone of it is not finished", "Fix or delete the Pending claims whose dataSource is this one."
	}
	return why
}

func isReclaiming(v *kinds.PV) bool {
	return v.Phase == corev1.VolumeFailed || v.Phase == corev1.VolumeReleased && v.Reclaim != corev1.PersistentVolumeReclaimRetain
}

// judgeDeletingVolume also takes a volume whose disk fails to be deleted. One that is Released on purpose has no such failure.
func judgeDeletingVolume(j *rule.Judgement, key kinds.Key) {
	v := rule.Get[*kinds.PV](j.Cluster, kinds.PVs, key)
	if v == nil || !v.Deleting() && !isReclaiming(v) || !j.Sees("", kinds.VolumeAttachments, kinds.Events) {
		return
	}
	failures := j.Events(reclaimEvents, &v.Meta)
	if !v.Deleting() && v.Phase != corev1.VolumeFailed && len(failures) == 0 {
		return
	}
	// What a driver can fail at in general is the same when it deletes as when it takes a snapshot.
	err := bestError(signatures.Snapshot, append(errorsIn(failures), storageError{text: v.Failure, source: "Its status"}), v.Driver, "")
	began := cmp.Or(v.Deleted, v.PhaseSince, cmp.Or(latest(failures, nil), &kinds.CoreEvent{}).First)
	why := rule.Explanation{Cause: causes.StorageInProgress, Brief: "being deleted", Because: "its deletion is not finished", Advice: "Wait."}
	if !j.InGrace(began) {
		why = rule.FirstOf(func() rule.Explanation { return explainStillBound(j, v) }, func() rule.Explanation { return explainStillAttached(j, v) },
			func() rule.Explanation { return explainNoDeleter(err) }, err.explain, func() rule.Explanation { return explainVolumeFinalizers(j, v) })
	}
	claim := joins.KeyIf(v.Claim.Name != "", kinds.PVCs.Ref(&kinds.Meta{Key: v.Claim, UID: v.ClaimUID}))
	reportStuck(j, kinds.PVs, &v.Meta, v.Finalizers, began, claim, why, err)
}

func explainStillBound(j *rule.Judgement, v *kinds.PV) rule.Explanation {
	if v.Phase != corev1.VolumeBound {
		return rule.Explanation{}
	}
	return rule.Explanation{Cause: causes.VolumeStillBound, CausedBy: rule.Alarming(j.FindingOf(everyPVC, v.Claim, reasons.ClaimStuckDeleting)),
		Brief: "still bound to its claim", Because: fmt.Sprintf("it is still bound to the claim %s, and pv-protection keeps it until that is gone", v.Claim),
		Advice: "To finish, stop the claim's pods and delete the claim. If the deletion was a mistake, set the reclaim policy to Retain, and create the volume again afterwards."}
}

func explainStillAttached(j *rule.Judgement, v *kinds.PV) rule.Explanation {
	attachments := joins.Attachments.Get(j.Cluster, v.Name)
	if len(attachments) == 0 {
		return rule.Explanation{}
	}
	a := attachments[0]
	if why := lookAtDriver(j, cmp.Or(a.Driver, v.Driver), attacher, "", v.Claim).explainBroken(); why.Found() {
		return why
	}
	why := rule.Explanation{Cause: causes.VolumeNotDetached, CausedBy: joins.LossOf(j, a.Node), Brief: "still attached to " + a.Node,
		Because: "a VolumeAttachment still ties it to node " + a.Node, Check: j.Kubectl("", "describe", "volumeattachment", a.Name),
		Advice: "Read the log of the driver's attacher. Once the provider shows the disk as detached, delete the VolumeAttachment and, if it stays, remove its finalizer."}
	if _, node := rule.Lookup[*kinds.Node](j, kinds.Nodes, rule.Named(a.Node)); node == rule.Absent {
		why.Because, why.Advice = why.Because+", which no longer exists", adviseDetach(j, a, cmp.Or(v.Deleted, v.PhaseSince))
	}
	if a.DetachError != "" {
		why.Because, why.Evidence = why.Because+", and detaching fails: "+gist(a.DetachError), []string{"VolumeAttachment detach error: " + a.DetachError}
	}
	return why
}

func explainNoDeleter(err *storageError) rule.Explanation {
	if err == nil || !words.ContainsAny(err.text, "no deletable volume plugin matched", "no recyclable volume plugin matched") {
		return rule.Explanation{}
	}
	return rule.Explanation{Cause: causes.NoVolumeDeleter, Brief: "nothing can delete its disk", Because: "it was made by hand, and no provisioner deletes such a disk",
		Advice: "Delete the disk and the PersistentVolume yourself, and give volumes that are made by hand the reclaim policy Retain."}
}

func explainVolumeFinalizers(j *rule.Judgement, v *kinds.PV) rule.Explanation {
	if slices.ContainsFunc(v.Finalizers, func(name string) bool { return strings.HasPrefix(name, "external-") }) {
		if why := lookAtDriver(j, cmp.Or(v.Driver, v.Provisioner), provisioner, "", v.Claim).explainBroken(); why.Found() {
			return why
		}
	}
	return explainFinalizers(j, v.Finalizers, true)
}
