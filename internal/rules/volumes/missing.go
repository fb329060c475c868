package volumes

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/causes"
	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/reasons"
	"github.com/kubectl-fleet/kubectl-fleet/internal/explain/quote"
	"github.com/kubectl-fleet/kubectl-fleet/internal/health"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/rule"
)

// judgeMissing is for a claim that a pod waits for, and that does not exist or is on its way out.
func (k *claimCase) judgeMissing() {
	pod := k.waiting
	if pod == nil {
		return
	}
	f := k.finding(reasons.ClaimMissing)
	symptom := rule.Text{Summary: fmt.Sprintf("Pod %s cannot start", pod.Key), Check: describePod(k.Judgement, pod)}
	if k.claim != nil {
		why := rule.Explanation{Cause: causes.ClaimBeingDeleted, CausedBy: rule.Alarming(k.FindingOf(everyPVC, k.key, reasons.ClaimStuckDeleting)),
			Brief: "being deleted", Because: "its claim " + k.key.Name + " is being deleted",
			Evidence: []string{"The claim is terminating" + quote.Since(k.claim.Deleted) + "."},
			Advice:   "The claim goes once no scheduled pod uses it. Then create it again or, for a StatefulSet, delete this pod so that a new claim is made."}
		why.Explain(&f)
		f.Since = k.Local(max(pod.Created, k.claim.Deleted))
		k.alarm(f, why.Tell(symptom))
		return
	}
	if _, found := rule.Lookup[*kinds.PVC](k.Judgement, kinds.PVCs, k.key); found == rule.Unknown {
		if k.Known(kinds.PVCs, pod.Namespace) {
			return
		}
		if !strings.Contains(pod.Trouble.Scheduled.Message, `persistentvolumeclaim "`+k.key.Name+`" not found`) {
			k.judgeUnseen()
			return
		}
		symptom.Evidence = schedulerSays(pod)
	}
	why := rule.Explanation{Cause: causes.ClaimNotFound, Lasting: true, Brief: "no such claim", Because: "its claim " + k.key.Name + " does not exist",
		Evidence: []string{fmt.Sprintf("Pod %s mounts the claim, and namespace %s has none of that name.", pod.Name, pod.Namespace)},
		Advice:   "Create the claim, or correct its name in the workload. For a StatefulSet, delete the pod so that the claim is made again."}
	if slices.Contains(pod.Trouble.Placement.Ephemeral, k.key.Name) {
		why.Lasting, why.Advice = false, "The controller manager creates this ephemeral claim. If it does not, look for a quota or an admission error in the pod's Events."
	}
	k.blameQuota(&why)
	f.Since = k.Local(pod.Created)
	if health.Grade(k.Judgement, &f, why, pod.Created); f.Severity == event.Info || !k.justCreated("pod", &pod.Meta) {
		k.alarm(f, why.Tell(symptom))
	}
}

// judgeUnseen says what Events and the pod tell of a claim that saved objects leave out, as
// `cluster-info dump` always does.
func (k *claimCase) judgeUnseen() {
	k.claim = &kinds.PVC{Meta: kinds.Meta{Key: k.key}}
	if k.waiting.Node != "" {
		k.judgePlaced()
	} else if k.latestEvent(provisioningFailedEvents, nil) == nil {
		k.relayScheduler()
	} else if complaint := k.latestEvent(provisioningFailedEvents, saysClassMissing); complaint != nil {
		k.claim.Class = classIn(complaint)
		k.reportUnbound(k.explainMissingClass(rule.Unknown), nil)
	} else {
		k.judgeProvisioning(nil)
	}
}

func (k *claimCase) judgeLost() {
	f, e := k.finding(reasons.ClaimLost), k.latestEvent(lostEvents, nil)
	f.Cause, f.Since = causes.VolumeNotFound, k.Local(cmp.Or(e, &kinds.CoreEvent{}).First)
	t := rule.Text{Brief: "volume is gone", Summary: fmt.Sprintf("Claim %s has lost its volume %s.", k.key, k.claim.Volume),
		Evidence: append([]string{"The claim's phase is Lost."}, quoted(e)...), Check: describeClaim(k.Judgement, k.key),
		Advice: "If the disk still exists, create a PersistentVolume of the same name for it. Otherwise restore from a backup into a new claim."}
	if v, _ := rule.Lookup[*kinds.PV](k.Judgement, kinds.PVs, rule.Named(k.claim.Volume)); v != nil {
		f.Cause, t.Brief, t.Summary = causes.VolumeBoundElsewhere, "volume bound elsewhere", fmt.Sprintf("Claim %s has lost its volume %s to another claim.", k.key, v.Name)
		t.Evidence = append(t.Evidence, fmt.Sprintf("Volume %s exists, and its claimRef is %q (UID %q).", v.Name, v.Claim.String(), v.ClaimUID))
		t.Advice = "Decide which claim should have the volume, and set its claimRef to that claim's name and UID. Give any other a volume of its own."
	}
	if len(k.consumers) > 0 {
		f.Severity, f.Related = event.Critical, podRefs(k.consumers[0])
	}
	if k.waiting != nil {
		f.Since = health.Since(k.Judgement, cmp.Or(e, &kinds.CoreEvent{}).First, k.waiting.Created)
		addLoss(k.Judgement, &f, k.waiting)
	}
	k.Report(f, t)
}

// littleRoom is less storage than many a chart asks for by default.
const littleRoom = 8 << 30

// blameQuota sharpens the explanation of a claim that does not exist. The API server refuses one that is over a quota, and
// tells only whoever tried to create it, so all that is left to see is how the quota stands.
func (k *claimCase) blameQuota(why *rule.Explanation) {
	quotas, _ := rule.Fetch[*kinds.ResourceQuota](k.Judgement, rule.Query{Resource: kinds.ResourceQuotas, Namespace: k.key.Namespace})
	var tightest *kinds.ResourceQuota
	limit, least := corev1.ResourceName(""), int64(littleRoom)
	for _, quota := range kinds.ByName(slices.Values(quotas)) {
		for _, name := range slices.Sorted(maps.Keys(quota.Hard)) {
			hard, used := quota.Hard[name], quota.Used[name]
			room := max(0, hard.Value()-used.Value())
			// A limit of nothing on one class bans that class, and is always full.
			banned := hard.IsZero() && strings.Contains(string(name), ".storageclass.")
			if !banned && room < least && (strings.HasSuffix(string(name), "requests.storage") || room == 0 && strings.HasSuffix(string(name), "persistentvolumeclaims")) {
				tightest, limit, least = quota, name, room
			}
		}
	}
	if tightest == nil {
		return
	}
	hard, used := tightest.Hard[limit], tightest.Used[limit]
	why.Evidence = append(why.Evidence, fmt.Sprintf("ResourceQuota %s has %s of %s used for %s.", tightest.Name, used.String(), hard.String(), limit))
	why.Check = k.Kubectl(k.key.Namespace, "describe", "resourcequota", tightest.Name)
	if least > 0 {
		why.Because += fmt.Sprintf(", and ResourceQuota %s, which has only %s of storage left, may have refused it", tightest.Name, size(least))
		why.Advice = "If the claim is larger than that, raise the quota first. " + why.Advice
		return
	}
	why.Cause, why.Brief, why.Shared = causes.ClaimQuotaExceeded, "no such claim, and quota "+tightest.Name+" is full", "quota "+tightest.String()
	why.Because += ", and ResourceQuota " + tightest.Name + " is full, so it was probably refused"
	why.Advice = "Raise the quota, or delete claims that are not needed. " + why.Advice
}
