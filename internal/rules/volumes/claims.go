package volumes

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/kubectl-fleet/kubectl-fleet/internal/explain/quote"
	"github.com/kubectl-fleet/kubectl-fleet/internal/health"
	"github.com/kubectl-fleet/kubectl-fleet/internal/joins"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/rule"
)

var settlingWatch = rule.NewStopwatch()

// claimCase is one claim under judgement.
type claimCase struct {
	*rule.Judgement
	key kinds.Key
	// claim is nil when there is none.
	claim     *kinds.PVC
	consumers []*kinds.Pod
	// waiting is the oldest of the Pending consumers that need it most.
	waiting *kinds.Pod
}

func isWaiting(pod *kinds.Pod) bool {
	return pod.Phase == kinds.Pending && pod.Trouble != nil && !pod.Deleting()
}

// need puts first a pod that waits for a node, and last one that is queued on purpose.
func need(pod *kinds.Pod) int {
	switch {
	case pod.Trouble.Placement.Gated:
		return 0
	case pod.Node != "":
		return 1
	}
	return 2
}

func judgeClaim(j *rule.Judgement, key kinds.Key) {
	if !j.Usable(kinds.PVCs, key.Namespace) {
		return
	}
	k := claimCase{Judgement: j, key: key, claim: rule.Get[*kinds.PVC](j.Cluster, kinds.PVCs, key), consumers: joins.ConsumersOf(j.Cluster, key)}
	for _, pod := range k.consumers {
		if isWaiting(pod) && (k.waiting == nil || need(pod) > need(k.waiting)) {
			k.waiting = pod
		}
	}
	// In a storm, each claim would otherwise be explained once before the reads are in, and once after.
	if k.waiting != nil && k.waiting.Trouble.Scheduled.False() && !j.HasFinding() && j.Backlogged(kinds.Pods) {
		return
	}
	switch {
	case k.claim == nil || k.claim.Deleting():
		k.judgeMissing()
	case k.claim.Phase == corev1.ClaimLost:
		k.judgeLost()
	case k.claim.Phase != corev1.ClaimBound:
		k.judgeUnbound()
	case k.waiting == nil:
		k.judgeStranded()
	case k.waiting.Node == "" && (k.judgeZones() || k.relayScheduler()):
	default:
		k.judgePlaced()
	}
}

// finding starts one about the claim. It is critical when it keeps a pod from running.
func (k *claimCase) finding(reason event.Reason) event.Finding {
	f := event.Finding{Reason: reason, Severity: event.Warning, Object: kinds.PVCs.Ref(&kinds.Meta{Key: k.key})}
	if k.claim != nil {
		f.Object.UID, f.Since = k.claim.UID, k.Local(k.claim.Created)
	}
	if k.waiting != nil {
		f.Severity, f.Related = event.Critical, podRefs(k.waiting)
	}
	return f
}

// alarm goes above info only once the server has confirmed the claim and its pod. Most of these rules
// conclude from something not having happened, which is also how a stalled watch looks.
func (k *claimCase) alarm(f event.Finding, facts rule.Facts) {
	basis := make([]rule.Basis, 0, 2)
	if k.claim != nil {
		basis = append(basis, rule.Basis{Resource: kinds.PVCs, Key: k.key})
	}
	if k.waiting != nil {
		basis = append(basis, rule.Basis{Resource: kinds.Pods, Key: k.waiting.Key})
		// A claim may have been broken for weeks, and the outage begins with the pod that needs it.
		f.Since = rule.Later(f.Since, k.Local(k.waiting.Created))
		addLoss(k.Judgement, &f, k.waiting)
	}
	k.Alarm(f, facts, basis...)
}

// justCreated holds a conclusion back while the rest of a manifest may still be arriving.
func (k *claimCase) justCreated(noun string, object *kinds.Meta) bool {
	wait := min(health.Settling, k.Options().Grace)
	// The second test bounds the wait when the server's clock is ahead of what we think.
	return !k.Passed(k.Local(object.Created).Add(wait)) && k.Settles(settlingWatch, wait, noun+" "+object.String()+" was only just created")
}

// quoted gives the evidence of an Event, if there is one.
func quoted(e *kinds.CoreEvent) []string {
	if e == nil {
		return nil
	}
	return []string{quote.Event(e)}
}

// size is a number of bytes as a manifest would have it.
func size(bytes int64) string {
	if bytes%(1<<20) != 0 {
		return resource.NewQuantity(bytes, resource.DecimalSI).String()
	}
	return resource.NewQuantity(bytes, resource.BinarySI).String()
}

// podRefs names a pod and its workload.
func podRefs(pod *kinds.Pod) []event.Ref {
	ref, owner := kinds.Pods.Ref(&pod.Meta), pod.Workload()
	if group := workloadGroups[owner.Kind]; group != "" {
		return []event.Ref{ref, {Group: group, Kind: owner.Kind, Namespace: pod.Namespace, Name: owner.Name}}
	}
	return []event.Ref{ref}
}

var workloadGroups = map[string]string{"Deployment": "apps", "StatefulSet": "apps", "ReplicaSet": "apps", "DaemonSet": "apps", "Job": "batch"}

// ownerOf takes a pod that has no replicas as its own workload.
func ownerOf(pod *kinds.Pod) kinds.Owner {
	if owner := pod.Workload(); owner.Name != "" && owner.Kind != "Node" {
		return owner
	}
	return kinds.Owner{Kind: "Pod", Name: pod.Name}
}

func workloadOf(pod *kinds.Pod) kinds.Key { return joins.WorkloadKey(pod.Namespace, ownerOf(pod)) }

// waitingSince is when a pod's present wait began: for a node or, once it has one, on that node. A pod that has served
// can be Pending again after its node restarts, and then only its Ready condition has the time.
func waitingSince(pod *kinds.Pod) kinds.Time {
	return max(pod.Created, pod.Trouble.Scheduled.Since, pod.ReadySince)
}

func describeClaim(j *rule.Judgement, claim kinds.Key) string {
	return j.Kubectl(claim.Namespace, "describe", "pvc", claim.Name)
}

func describePod(j *rule.Judgement, pod *kinds.Pod) string {
	return j.Kubectl(pod.Namespace, "describe", "pod", pod.Name)
}
