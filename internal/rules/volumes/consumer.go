package volumes

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unique"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/causes"
	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/reasons"
	"github.com/kubectl-fleet/kubectl-fleet/internal/explain/pods"
	"github.com/kubectl-fleet/kubectl-fleet/internal/explain/scheduling"
	"github.com/kubectl-fleet/kubectl-fleet/internal/health"
	"github.com/kubectl-fleet/kubectl-fleet/internal/joins"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/rule"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
)

// judgeWaiting is for a WaitForFirstConsumer claim that the scheduler has not chosen a node for.
func (k *claimCase) judgeWaiting(class *kinds.StorageClass) {
	pod := k.waiting
	if pod == nil || pod.Trouble.Placement.Gated {
		k.reportUnused(nil)
		return
	}
	if pod.Node != "" {
		// The pod's binding can reach us before the claim's.
		if !k.justCreated("pod", &pod.Meta) {
			k.reportUnbound(rule.Explanation{Cause: causes.SchedulerSkipped, Lasting: true, Brief: "pod skips the scheduler",
				Because:  "pod " + pod.Name + " sets nodeName itself, so the scheduler never picks a node for a WaitForFirstConsumer volume",
				Evidence: []string{fmt.Sprintf("Pod %s is on node %s, and the claim has no selected node.", pod.Name, pod.Node)},
				Advice:   "Replace the pod's nodeName with a nodeSelector on kubernetes.io/hostname."}, nil)
		}
		return
	}
	var free candidate
	if class.Provisioner == scheduling.NoProvisioner && (k.Known(kinds.PVs, "") || strings.Contains(pod.Trouble.Scheduled.Message, "persistent volumes to bind")) {
		if free = k.closestVolume(); !free.fits() {
			k.reportUnbound(k.explainStatic(free), nil)
			return
		}
	}
	switch {
	case k.judgeZones():
	case k.InGrace(max(pod.Created, k.claim.Created)):
		k.reportUnused(nil)
	default:
		k.reportUnbound(k.explainUnscheduled(pod, free), nil)
	}
}

func (k *claimCase) explainUnscheduled(pod *kinds.Pod, free candidate) rule.Explanation {
	why := rule.FirstOf(k.explainOtherClaim, func() rule.Explanation { return k.explainOutOfReach(free) }, k.explainSchedulerLimit)
	if why.Found() {
		why.Evidence = append(why.Evidence, schedulerSays(pod)...)
	} else {
		why = pods.WhyUnscheduled(k.Judgement, pod, standIn(k.Judgement, pod) == pod)
		why.Brief, why.Inferred = "pod not scheduled: "+why.Brief, []string{"The pod is the problem, and not this claim."}
	}
	why.Because = "its volume is made or chosen only once pod " + pod.Name + " has a node, and " + why.Because
	why.Lasting, why.Check = true, cmp.Or(why.Check, describePod(k.Judgement, pod))
	return why
}

// explainOtherClaim takes only another claim's own fault, or two waiting claims would blame each other.
func (k *claimCase) explainOtherClaim() rule.Explanation {
	for _, name := range k.waiting.Claims {
		other := rule.Alarming(k.FindingOf(joins.Claims, kinds.Key{Namespace: k.key.Namespace, Name: name}))
		if other != nil && name != k.key.Name && other.Reason != reasons.ClaimPending {
			return rule.Explanation{Cause: other.Cause, CausedBy: other, Brief: "waits for claim " + name,
				Because: "it also needs the claim " + name, Advice: "Fix the pod's other claim, " + name + ", first."}
		}
	}
	return rule.Explanation{}
}

// explainOutOfReach is for a free volume that suits the claim, and is where the pod cannot go.
func (k *claimCase) explainOutOfReach(free candidate) rule.Explanation {
	if free.volume == nil {
		return rule.Explanation{}
	}
	bound := *k.claim
	bound.Phase = corev1.ClaimBound
	in := pods.FitInput(k.Judgement, k.waiting)
	in.Mounts = []scheduling.Mount{{Name: k.key.Name, Claim: &bound, Volume: free.volume}}
	result := scheduling.Evaluate(in)
	if !result.Outcome.Conflict() {
		return rule.Explanation{}
	}
	return rule.Explanation{Cause: causes.VolumeUnreachable, Brief: "free volume is out of reach", Evidence: appendZones(nil, &result),
		Because: fmt.Sprintf("the free volume %s that suits it is tied to %s by its node affinity, and no node there can take the pod", free.volume.Name, where(&result.Volumes[0])),
		Advice:  "Compare the volume's nodeAffinity with the nodes' labels, and that node's taints and room with the pod. The affinity is fixed, so to correct it create the volume again.",
		Check:   k.Kubectl("", "describe", "pv", free.volume.Name)}
}

// reportUnused takes an Event where the claim's class cannot be seen.
func (k *claimCase) reportUnused(e *kinds.CoreEvent) {
	f := k.finding(reasons.WaitingForConsumer)
	f.Severity, f.Cause = event.Info, causes.NoConsumerYet
	t := rule.Text{Brief: "waits for a pod", Summary: fmt.Sprintf("Claim %s gets its volume when a pod that uses it is scheduled.", k.key),
		Evidence: quoted(e), Advice: "Nothing is wrong yet.", Check: describeClaim(k.Judgement, k.key)}
	if e == nil {
		t.Evidence = []string{"Class " + k.claim.Class + " binds on WaitForFirstConsumer."}
	}
	k.Report(f, t)
}

// judgeHiddenClass is for a claim whose class cannot be seen, and that no driver has been given.
func (k *claimCase) judgeHiddenClass() {
	if e := k.latestEvent(waitForFirstConsumerEvents, nil); e != nil && k.waiting == nil {
		k.reportUnused(e)
		return
	}
	why := rule.Explanation{Cause: event.Unexplained, Brief: "class not visible",
		Because:  "no driver has been asked for a volume, which is unexplained: its class " + k.claim.Class + " cannot be seen",
		Evidence: []string{"The claim has no provisioner annotation and no selected node."},
		Inferred: []string{"Either the class waits for a pod, which is normal, or it does not exist."},
		Advice:   "Look at the class.", Check: k.Kubectl("", "get", "storageclass", k.claim.Class)}
	if pod := k.waiting; pod != nil {
		why.Evidence = append(why.Evidence, schedulerSays(pod)...)
		why.Inferred = []string{"Either the class waits for pod " + pod.Name + " to be scheduled, or it does not exist."}
		if !pod.Trouble.Placement.Gated {
			k.reportUnbound(why, nil)
			return
		}
	}
	f := k.finding(reasons.ClaimPending)
	f.Severity, f.Cause = event.Info, why.Cause
	k.Report(f, why.Tell(k.unbound()))
}

func schedulerSays(pod *kinds.Pod) []string {
	if scheduled := pod.Trouble.Scheduled; scheduled.False() && scheduled.Message != "" {
		return []string{unique.Make("The scheduler says: " + scheduled.Message).Value()}
	}
	return nil
}

// relayScheduler passes on that the scheduler blames a pod's volumes, where the objects cannot
// tell more: they are not visible, or the limit is one that only the scheduler knows.
func (k *claimCase) relayScheduler() bool {
	pod := k.waiting
	if !pod.Trouble.Scheduled.False() || pod.Claims[0] != k.key.Name {
		return false
	}
	why := rule.FirstOf(k.explainSchedulerLimit, k.explainHidden)
	if !why.Found() {
		return false
	}
	f := k.finding(reasons.VolumeBlocksScheduling)
	f.Object, f.Related, f.Since = f.Related[0], append(f.Related[1:], f.Object), k.Local(waitingSince(pod))
	if why.Cause == event.Unexplained {
		f.Severity = event.Warning
	}
	health.Grade(k.Judgement, &f, why, pod.Created)
	k.alarm(f, why.Tell(rule.Text{Summary: fmt.Sprintf("Pod %s is Pending", pod.Key), Evidence: schedulerSays(pod), Check: describePod(k.Judgement, pod)}))
	return true
}

func (k *claimCase) explainSchedulerLimit() rule.Explanation {
	switch said := k.waiting.Trouble.Scheduled.Message; {
	case words.ContainsAny(said, "exceed max volume count", "MaxVolumeCount"):
		return rule.Explanation{Cause: causes.AttachLimitReached, Brief: "attach limit reached",
			Because: "the nodes that could take it have as many volumes attached as they can, which is their attach limit",
			Advice:  "Add a node where its volumes are, or use machines that attach more, or move pods that have volumes off one."}
	case words.ContainsAny(said, "ReadWriteOncePod"):
		var holder string
		if at := slices.IndexFunc(k.consumers, func(pod *kinds.Pod) bool { return pod.Node != "" }); at >= 0 {
			holder = k.consumers[at].Name
		}
		return rule.Explanation{Cause: causes.VolumeHeldByPod, Brief: "claim is in use", Because: words.Join(" ", "another pod", holder, "has its ReadWriteOncePod claim"),
			Advice: "Stop the pod that has the claim. A Deployment with such a claim needs the Recreate strategy."}
	case words.ContainsAny(said, "did not have enough free storage"):
		return rule.Explanation{Cause: causes.StorageFull, Brief: "no node has enough free storage",
			Because: "the driver reports too little free storage capacity for the claim on each node that could take the pod",
			Advice:  "Add or free space in the driver's pools, or ask for less. If there is room, the driver's CSIStorageCapacity objects are missing or stale."}
	}
	return rule.Explanation{}
}

func (k *claimCase) explainHidden() rule.Explanation {
	var hidden []string
	for _, r := range []kinds.Resource{kinds.PVCs, kinds.PVs, kinds.Nodes} {
		if !k.Known(r, k.key.Namespace) {
			hidden = append(hidden, r.Info().Plural)
		}
	}
	if len(hidden) == 0 || !words.ContainsAny(k.waiting.Trouble.Scheduled.Message, "volume") {
		return rule.Explanation{}
	}
	return rule.Explanation{Cause: event.Unexplained, Brief: "scheduler blames a volume",
		Because:  "the scheduler blames its volumes, which is unexplained without seeing " + words.List(hidden),
		Inferred: []string{"The scheduler names only the first test that each node failed, so the cause may as well be a full or cordoned node."},
		Advice:   "Look again with " + words.List(hidden) + " in view."}
}
