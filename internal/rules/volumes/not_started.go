package volumes

import (
	"fmt"
	"iter"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/causes"
	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/reasons"
	"github.com/kubectl-fleet/kubectl-fleet/internal/explain/pods"
	"github.com/kubectl-fleet/kubectl-fleet/internal/explain/quote"
	"github.com/kubectl-fleet/kubectl-fleet/internal/health"
	"github.com/kubectl-fleet/kubectl-fleet/internal/joins"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/rule"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
)

const (
	// longInit is how long an init container may work, as on a restore.
	longInit = 30 * time.Minute
	// claimsFirst lets a claim's own finding, which waits for its confirming reads, open before this one would.
	claimsFirst = time.Second
	mostGroups  = 5
	// mostStandIns is how many pods of a workload have evidence read for them.
	mostStandIns = 3
)

var (
	unstartedPods = rule.NewIndex(unstartedWorkload, kinds.Pods)
	standIns      = (&joins.Digest[kinds.Key, *kinds.Pod]{KeysOf: unstartedWorkload, OnlyIdentity: true,
		Select: func(_ *rule.Cluster, pods iter.Seq[*kinds.Pod]) []*kinds.Pod {
			all := kinds.ByName(pods)
			return slices.Clone(all[:min(len(all), mostStandIns)])
		},
		Affects: func(first []*kinds.Pod, pod *kinds.Pod) bool {
			return len(first) < mostStandIns || pod.Name <= first[len(first)-1].Name
		},
	}).Over(kinds.Pods)
)

// unstartedWorkload files a pod that has a claim, and has not started, under its workload.
func unstartedWorkload(pod *kinds.Pod) []kinds.Key {
	if len(pod.Claims) == 0 || pod.Trouble == nil || pod.Deleting() || pod.Phase != kinds.Pending {
		return nil
	}
	return []kinds.Key{workloadOf(pod)}
}

// standIn is the pod whose on-demand evidence counts for a waiting one: itself if it is among its
// workload's first few, and otherwise the first, of which only the identity is current.
func standIn(j *rule.Judgement, pod *kinds.Pod) *kinds.Pod {
	if first := standIns.Of(j.Cluster, workloadOf(pod)); len(first) == mostStandIns && pod.Name > first[mostStandIns-1].Name {
		return first[0]
	}
	return pod
}

// judgeNotStarted is the symptom that needs no cause: a pod with a claim has not started in time, and no
// finding of its claims says so. A gated pod is queued on purpose.
func judgeNotStarted(j *rule.Judgement, key kinds.Key) {
	var late []*kinds.Pod
	for _, pod := range unstartedPods.Get(j.Cluster, key) {
		gated := pod.Trouble.Placement != nil && pod.Trouble.Placement.Gated
		if !gated && j.Passed(j.Local(waitingSince(pod)).Add(min(health.SetUp, j.Options().Grace))) && joins.VolumeTrouble(j, pod) == nil {
			late = append(late, pod)
		}
	}
	if len(late) == 0 || !j.Sees(key.Namespace, kinds.PVCs, kinds.PVs, kinds.StorageClasses, kinds.VolumeAttachments, kinds.Events) {
		return
	}
	// In a storm their claims have no findings yet only because those wait for their reads.
	if !j.HasFinding() && j.Backlogged(kinds.Pods) {
		return
	}
	groups := pods.WhyEach(j, late)
	if j.Settles(settlingWatch, claimsFirst, "the claims of "+key.String()+" are being judged") {
		return
	}
	for _, g := range groups[:min(len(groups), mostGroups)] {
		reportNotStarted(j, g)
	}
}

// reportNotStarted files pods that are in one state under the one that has waited longest.
func reportNotStarted(j *rule.Judgement, g *pods.Group) {
	pod := slices.MinFunc(g.Pods, func(a, b *kinds.Pod) int { return int(waitingSince(a) - waitingSince(b)) })
	why := g.Explanation
	if g.Cause == event.Unexplained && pod.Trouble.Mounting != nil {
		why = rule.FirstOf(func() rule.Explanation { return explainSilentPod(j, pod) }, func() rule.Explanation { return why })
	}
	f := event.Finding{Reason: reasons.PodNotStarted, Severity: event.Critical, Object: kinds.Pods.Ref(&pod.Meta), Since: j.Local(health.Onset(j, g.Pods, false)),
		Related: relatedTo(pod, g.Pods), Figures: event.Figures{Affected: len(g.Pods)}}
	if pod.Owner.Kind == "Job" {
		f.Severity = event.Warning
	}
	health.Grade(j, &f, why, waitingSince(pod))
	if g.Cause == causes.InitContainerWaiting && !j.Passed(j.Local(waitingSince(pod)).Add(longInit)) {
		f.Severity = event.Info
	}
	if outage := serviceFinding(j, pod, g.Cause); outage != nil && f.CausedBy == "" && f.Severity != event.Info {
		f.CausedBy, f.Severity = outage.ID, outage.Severity
	}
	addLoss(j, &f, g.Pods[0])
	claims := slices.Compact(slices.Sorted(slices.Values(pod.Claims)))
	symptom := rule.Text{Evidence: []string{g.Line()}, Check: describePod(j, pod),
		Summary: fmt.Sprintf("Pod %s, which mounts %s, has not started", pod.Key, words.Agree(len(claims), "the claim ", "the claims ")+words.List(claims))}
	j.Alarm(f, why.Tell(symptom), rule.Basis{Resource: kinds.Pods, Key: pod.Key})
}

func relatedTo(pod *kinds.Pod, alike []*kinds.Pod) []event.Ref {
	refs := podRefs(pod)[1:]
	for _, name := range slices.Compact(slices.Sorted(slices.Values(pod.Claims))) {
		refs = append(refs, kinds.PVCs.Ref(&kinds.Meta{Key: kinds.Key{Namespace: pod.Namespace, Name: name}}))
	}
	return append(refs, slices.DeleteFunc(quote.PodRefs(alike), func(ref event.Ref) bool { return ref.Name == pod.Name })...)
}

func explainSilentPod(j *rule.Judgement, pod *kinds.Pod) rule.Explanation {
	for _, m := range joins.MountsOf(j.Cluster, pod) {
		if m.Claim != nil && m.Claim.Phase == corev1.ClaimBound {
			if why := lookAtSetUp(j, pod, m.Claim).explainSilence(); why.Found() {
				return why
			}
		}
	}
	return rule.Explanation{}
}

// serviceFinding is that of a Service which tells of the same cause in the same pod, so that the two are one incident.
func serviceFinding(j *rule.Judgement, pod *kinds.Pod, cause event.FindingCause) (found *event.Finding) {
	for _, key := range joins.ServicesSelecting(j.Cluster, pod.Namespace, pod.Labels) {
		for f := range j.FindingsIn(j.Cluster, joins.Services, key) {
			if f.Cause == cause && f.Severity != event.Info && (found == nil || f.ID < found.ID) {
				found = f
			}
		}
	}
	return found
}

// addLoss is for a finding that keeps a pod down. A Service tells of its own loss, and no other rule tells of this workload's.
// Only its first pods do so, since each that does is judged again when any of the others changes.
func addLoss(j *rule.Judgement, f *event.Finding, pod *kinds.Pod) {
	if pod.Owner.Kind == "Job" || pod.Owner.Name == "" || standIn(j, pod) != pod || len(joins.ServicesSelecting(j.Cluster, pod.Namespace, pod.Labels)) > 0 {
		return
	}
	v := health.OfWorkload(j, pod.Namespace, ownerOf(pod))
	switch {
	case !v.Short():
	case f.Severity != event.Info:
		f.Loss = event.LossOf(v.Serving, v.Wanted, event.OutlookUnknown)
	// That the cause may pass does not make it harmless for a workload that has served to be down.
	case v.Down() && v.Workload != nil:
		if rating := v.Rate(j, rule.Explanation{}, j.Local(waitingSince(pod)), false); rating.Loss.State != "" {
			f.Severity, f.Loss = rating.Severity, rating.Loss
		}
	}
}
