package health

import (
	"slices"
	"strings"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/rule"
)

// The kubelet doubles its wait between restarts from firstBackOff up to longestBackOff.
const firstBackOff, longestBackOff = 10 * time.Second, 5 * time.Minute

// Since is the value for a finding's Since: the latest of the times at which each thing that the problem rests on
// is proved to have last changed. It is zero if one is unset and no other is recent, and the engine then goes by
// what it watched, or calls the age unknown. An object's creation is proof only of a state that it cannot return
// to, such as a claim's Pending.
func Since(j *rule.Judgement, proofs ...kinds.Time) time.Time {
	latest := slices.Max(proofs)
	if slices.Contains(proofs, 0) && Lasted(j, latest, JustChanged) {
		return time.Time{}
	}
	return j.Local(latest)
}

// Onset is when pods that are unready or restarting came to be as bad as they are: the last to fail if that left
// nothing, and otherwise the first of the latest failures. It is zero if nothing proves it.
func Onset(j *rule.Judgement, pods []*kinds.Pod, leftNothing bool) kinds.Time {
	times := make([]kinds.Time, len(pods))
	for i, pod := range pods {
		times[i] = FailingSince(j, pod)
	}
	slices.Sort(times)
	at := len(times) - 1
	if times[0] == 0 && Lasted(j, times[at], JustChanged) {
		return 0
	}
	for !leftNothing && at > 0 && times[at].Std().Sub(times[at-1].Std()) <= event.OneOnset {
		at--
	}
	return times[at]
}

// FailingSince is when a pod is proved to have begun to fail, or zero.
func FailingSince(j *rule.Judgement, pod *kinds.Pod) kinds.Time {
	since := max(pod.Created, pod.ReadySince)
	if pod.ReadySince == 0 && pod.Phase != kinds.Pending {
		since = 0
	}
	c := loopingContainer(pod)
	if c == nil {
		if pod.Ready && pod.Restarts != nil {
			return pod.Restarts.Latest
		}
		return since
	}
	j.Recurs()
	length, _ := c.Last.Length()
	// A pod that has stayed unready through whole turns of its loop needs no estimate.
	if !pod.Ready && since != 0 && since < c.Last.Started {
		return since
	}
	var looped time.Duration
	backOff := firstBackOff
	for n := c.Restarts; n > 0; n, backOff = n-1, 2*backOff {
		if backOff >= longestBackOff {
			looped += time.Duration(n) * (longestBackOff + length)
			break
		}
		looped += backOff + length
	}
	began := max(pod.Created, c.Last.Ended-kinds.Time(looped/time.Second))
	// The count covers the pod's whole life, and so may be of earlier trouble. It proves a long loop only if it
	// accounts for most of that life, and the kubelet has not just started its back-off afresh.
	afresh := strings.HasPrefix(c.Message, "back-off ") && !strings.HasPrefix(c.Message, "back-off "+longestBackOff.String())
	if looped > JustChanged && (afresh || began-pod.Created > c.Last.Ended-began) {
		return 0
	}
	return began
}

// loopingContainer is the one with the most restarts among those whose last run was short.
func loopingContainer(pod *kinds.Pod) (worst *kinds.Container) {
	containers := pod.TroubledContainers()
	for i := range containers {
		c := &containers[i]
		length, stated := c.Last.Length()
		short := stated && (length < LoopRun || pod.Ready)
		if short && c.Restarts > 1 && c.Last.Reason != "Unknown" && (worst == nil || c.Restarts > worst.Restarts) {
			worst = c
		}
	}
	return worst
}

// SinceOf is the value for the Since of a finding that began with its cause.
func SinceOf(cause *event.Finding) time.Time {
	if cause.SinceUnknown {
		return time.Time{}
	}
	return cause.Since
}
