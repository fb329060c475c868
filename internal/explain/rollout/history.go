// Package rollout reads a workload's revisions: how two differ, and which of them is known to have served.
// It is pure, so that a finding and the rollback action reach one verdict.
package rollout

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"

	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
)

// Spans of the cluster's clock, which counts seconds.
const (
	minute kinds.Time = 60
	hour              = 60 * minute
	day               = 24 * hour
	// clockSlack covers timestamps in whole seconds, from two machines.
	clockSlack kinds.Time = 5
	// shutdown is how long old pods usually take to end. A Recreate rollout makes its revision only then.
	shutdown kinds.Time = 45
	// soonAfter is how soon trouble must follow a rollout that left no old pod to compare with.
	soonAfter = 10 * minute
)

// History is one workload's revisions and pods. Its times are on the cluster's clock.
type History struct {
	Workload *kinds.Workload
	// Revisions has the newest first, as Own returns them.
	Revisions []*kinds.Revision
	// Pods are those that are neither finished nor on their way out.
	Pods []*kinds.Pod
	Now  kinds.Time
	// Since is when the trouble is known to have been there, or zero.
	Since kinds.Time
	// Starting reports whether a pod that shows no error may still become Ready.
	Starting func(*kinds.Pod) bool
}

// Own returns a workload's revisions, the newest first. It returns none if the newest is missing, as it can be in a file.
func Own(w *kinds.Workload, all []*kinds.Revision) []*kinds.Revision {
	own := slices.DeleteFunc(slices.Clone(all), func(r *kinds.Revision) bool {
		return r.Owner != w.AsOwner() || r.Number == 0
	})
	slices.SortFunc(own, func(a, b *kinds.Revision) int { return cmp.Compare(b.Number, a.Number) })
	if len(own) == 0 || w.Release.Name == "" {
		return own
	}
	if w.Kind == "Deployment" && w.Release.Name != strconv.FormatInt(own[0].Number, 10) || w.Kind == "StatefulSet" && w.Release.Name != own[0].Name {
		return nil
	}
	return own
}

// MadeFrom reports whether a pod has a revision's template.
func MadeFrom(pod *kinds.Pod, r *kinds.Revision) bool {
	if pod.Owner.Kind == "ReplicaSet" {
		return pod.Owner.Name == r.Name
	}
	// A StatefulSet's pods have the revision's name, and a DaemonSet's only its hash.
	hash := pod.Labels.Get(appsv1.ControllerRevisionHashLabelKey)
	return hash != "" && (r.Name == hash || strings.HasSuffix(r.Name, "-"+hash))
}

// PodsOf returns the pods that have a revision's template.
func (h *History) PodsOf(r *kinds.Revision) []*kinds.Pod {
	return slices.DeleteFunc(slices.Clone(h.Pods), func(pod *kinds.Pod) bool { return !MadeFrom(pod, r) })
}

// Reused reports whether a rollback has taken a revision up again, which gives it a new number.
func (h *History) Reused(r *kinds.Revision) bool {
	// Only renumbering edits a ControllerRevision, but every scaling edits a ReplicaSet.
	return r.Reused || h.Workload.Kind != "Deployment" && r.Edited.At > r.Created+clockSlack ||
		slices.ContainsFunc(h.Revisions, func(other *kinds.Revision) bool { return other.Created > r.Created && other.Number < r.Number })
}

// Began is when the i-th newest revision was rolled out, or zero.
func (h *History) Began(i int) (began kinds.Time) {
	r := h.Revisions[i]
	if !h.Reused(r) {
		return r.Created
	}
	var after kinds.Time
	for _, earlier := range h.Revisions[i+1:] {
		after = max(after, earlier.Created)
	}
	if h.Workload.Kind != "Deployment" && r.Edited.At >= after {
		return r.Edited.At
	}
	for _, pod := range h.PodsOf(r) {
		if pod.Created > after {
			began = earlier(began, pod.Created)
		}
	}
	if edited := h.Workload.Edited; i == 0 && edited.At >= after {
		began = earlier(began, edited.At)
	}
	return began
}

// firstReplaced is when a revision's first spell as the template ended, or zero if a rollback may have cut it short.
func (h *History) firstReplaced(r *kinds.Revision) kinds.Time {
	var next *kinds.Revision
	olderReused := false
	for _, other := range slices.Backward(h.Revisions) {
		switch {
		case other.Created < r.Created:
			olderReused = olderReused || h.Reused(other)
		case other.Created == r.Created && other.Number <= r.Number:
		case next == nil || other.Created < next.Created:
			next = other
		}
	}
	if next == nil {
		return 0
	}
	if renumbered := h.Reused(r) || h.Reused(next); renumbered && olderReused || !renumbered && next.Number != r.Number+1 {
		return 0
	}
	return next.Created
}

// Fails tells a pod that is broken from one that is starting, and from one on a node that was lost.
func (h *History) Fails(pod *kinds.Pod) bool {
	if pod.Ready || pod.Trouble == nil {
		return pod.Restarts != nil && len(pod.Restarts.Containers) > 0 && pod.Restarts.Latest > h.Now-soonAfter
	}
	broken := func(c kinds.Container) bool {
		return c.Restarts > 0 || !slices.Contains([]string{"", "ContainerCreating", "PodInitializing", "Completed"}, c.Reason)
	}
	return slices.ContainsFunc(pod.Trouble.Containers, broken) || pod.Trouble.Scheduled.False() || !pod.Trouble.ContainersReady && !h.Starting(pod)
}

// Failing returns a revision's pods that fail.
func (h *History) Failing(r *kinds.Revision) []*kinds.Pod {
	return slices.DeleteFunc(h.PodsOf(r), func(pod *kinds.Pod) bool { return !h.Fails(pod) })
}

// troubleBegan is the earliest time at which anything shows that the workload was failing.
func (h *History) troubleBegan() kinds.Time {
	// The kubelet waits at most five minutes between runs.
	const restartsApart = 6 * minute
	began := earlier(h.Since, h.Workload.Release.Unavailable)
	for _, pod := range h.Pods {
		switch {
		case !h.Fails(pod):
		case pod.Restarts != nil && h.Now-pod.Created <= kinds.Time(pod.Restarts.Count)*restartsApart:
			began = earlier(began, pod.Created)
		default:
			began = earlier(began, max(pod.Created, pod.ReadySince))
		}
	}
	return began
}

// Stuck returns the failing pods that have an earlier template, and that their controller will not replace.
func (h *History) Stuck() []*kinds.Pod {
	if len(h.Revisions) == 0 {
		return nil
	}
	return h.StuckAfter(h.Revisions[0])
}

// StuckAfter returns the pods that would be Stuck if a revision were the template.
func (h *History) StuckAfter(template *kinds.Revision) (stuck []*kinds.Pod) {
	for _, r := range h.Revisions {
		if r != template {
			stuck = append(stuck, h.StuckOn(r)...)
		}
	}
	return stuck
}

// StuckOn returns a revision's failing pods that the controller would not replace after a change of template.
func (h *History) StuckOn(r *kinds.Revision) []*kinds.Pod {
	w := h.Workload
	if !w.Release.OnDelete && !w.Release.Ordered {
		return nil
	}
	return slices.DeleteFunc(h.Failing(r), func(pod *kinds.Pod) bool {
		// A Ready one gets its turn.
		return h.HeldBack(pod) || pod.Ready && !w.Release.OnDelete
	})
}

// HeldBack reports whether a partition keeps a pod on its template, even if it is deleted.
func (h *History) HeldBack(pod *kinds.Pod) bool {
	ordinal, _ := strconv.Atoi(strings.TrimPrefix(pod.Name, h.Workload.Name+"-"))
	return h.Workload.Rollout.HoldsBack(ordinal)
}

// earlier ignores an unset time.
func earlier(a, b kinds.Time) kinds.Time {
	if a == 0 || b != 0 && b < a {
		return b
	}
	return a
}

// Names returns those of some pods.
func Names(pods []*kinds.Pod) []string {
	names := make([]string, len(pods))
	for i, pod := range pods {
		names[i] = pod.Name
	}
	return names
}
