package services

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/causes"
	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/reasons"
	"github.com/kubectl-fleet/kubectl-fleet/internal/explain/quote"
	"github.com/kubectl-fleet/kubectl-fleet/internal/joins"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/rule"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
)

// Lag finds slices that disagree with their pods.
var Lag = &rule.Rule{
	Name: "endpoint lag", Pane: event.Endpoints, Subjects: joins.Services, Judge: judgeLag,
	Needs:   []kinds.Resource{kinds.Services, kinds.Pods, kinds.EndpointSlices},
	Reasons: []event.Reason{reasons.EndpointLag, reasons.StaleEndpoint},
}

var sliceErrors = rule.WatchEvents(kinds.Services, "FailedToUpdateEndpointSlices", "FailedToListPods", "FailedToListEndpointSlices")

func judgeLag(j *rule.Judgement, key kinds.Key) {
	s := joins.ServiceOf(j.Cluster, key)
	if s == nil || s.Object == nil {
		joins.LateSince.Give(j, time.Time{})
		return
	}
	if !joins.Comparable(j.Cluster, s.Key.Namespace) || j.Saved() && !namesItsPods(s) {
		return
	}
	var late time.Time
	for _, reason := range [...]event.Reason{reasons.EndpointLag, reasons.StaleEndpoint} {
		if len(s.Late) == 0 {
			break
		}
		l := overdue(j, s, reason)
		if len(l.backends) == 0 || j.Opened(reason) == nil && !lagConfirmed(j, s, l.backends[0]) {
			continue
		}
		f := l.finding()
		if l.explain(j, &f); l.failure == nil {
			late = rule.Earlier(late, l.since)
		}
		j.Report(f, l)
	}
	joins.LateSince.Give(j, late)
}

// lag is the backends of a Service that have had one kind of mismatch for too long.
type lag struct {
	s        *joins.Service
	reason   event.Reason
	backends []*joins.Backend
	since    time.Time
	// estimated is set when the oldest mismatch was there before we looked, and unproved when nothing says how long before.
	estimated, unproved bool
	// failure is the controller's error on this Service. Otherwise it may be stalled, or have the Service queued.
	failure         *kinds.CoreEvent
	stalled, queued bool
}

// total is how many the late backends are of.
func (l lag) total() int {
	if l.reason == reasons.StaleEndpoint {
		return max(len(l.backends), l.s.Published)
	}
	return max(len(l.backends), l.s.ReadyPods)
}

func (l lag) finding() event.Finding {
	n := len(l.backends)
	f := event.Finding{Reason: l.reason, Severity: event.Warning, Object: l.s.Ref(), Since: l.since, Estimated: l.estimated,
		Figures: event.Figures{Affected: n, Total: l.total()}}
	for _, b := range l.backends[:min(n, event.MaxRelated)] {
		f.Related = append(f.Related, event.Ref{Kind: "Pod", Namespace: l.s.Key.Namespace, Name: b.Mismatch.Name})
	}
	if l.s.Ready() == 0 || l.reason == reasons.StaleEndpoint && n >= l.s.Ready() {
		f.Severity, f.Loss = event.Critical, event.LossOf(0, l.total(), event.OutlookUnknown)
	}
	if l.unproved {
		f.Since = time.Time{}
	}
	return f
}

// namesItsPods reports whether saved slices can be matched to pods. The controller's always can,
// but a file may leave those out, or have lost their labels or targetRefs to an editor.
func namesItsPods(s *joins.Service) bool {
	managed := s.Slices.Len() == 0
	for slice := range s.Slices.All() {
		if slice.SavedMidChange || slice.Managed() && slices.ContainsFunc(slice.Endpoints, func(e kinds.Endpoint) bool { return e.Pod == "" }) {
			return false
		}
		managed = managed || slice.Managed()
	}
	return managed
}

func overdue(j *rule.Judgement, s *joins.Service, reason event.Reason) lag {
	l := lag{s: s, reason: reason}
	watched, open := joins.ComparedSince(j.Cluster), j.Opened(reason) != nil
	waiting := false
	for b := range s.Late {
		m := b.Mismatch
		if reason == reasons.EndpointLag && !m.Unpublished || reason == reasons.StaleEndpoint && !m.Stale || onMissingNode(j, s, b) || flickersInFile(j, b.Pod) {
			continue
		}
		since, estimated := m.Since, !m.Since.After(watched)
		if estimated {
			since = rule.Earlier(j.Local(changedAt(s, b)), m.Since)
		}
		start := rule.Later(m.Since, watched)
		if j.Saved() {
			start = j.Local(changedAt(s, b))
		}
		// A finding that was open before we lost sight of the cluster needs no second wait.
		if (!open || !estimated) && !j.Passed(start.Add(j.Options().LagThreshold)) {
			waiting = true
			continue
		}
		l.backends = append(l.backends, b)
		if l.since.IsZero() || since.Before(l.since) {
			l.since, l.estimated, l.unproved = since, estimated, estimated && changedAt(s, b) == 0
		}
	}
	if waiting && len(l.backends) == 0 && !open {
		j.Suspect("the pods and slices of " + s.Key.String() + " disagree, and are being timed")
	}
	slices.SortFunc(l.backends, func(a, b *joins.Backend) int { return cmp.Compare(a.Mismatch.Name, b.Mismatch.Name) })
	return l
}

// flickersInFile is true of a saved pod that has just restarted. Its readiness comes and goes, and a file's
// pods and slices were not read at one instant.
func flickersInFile(j *rule.Judgement, pod *kinds.Pod) bool {
	const recently = 2 * time.Minute
	return j.Saved() && pod != nil && pod.Restarts != nil && !j.Passed(j.Local(pod.Restarts.Latest).Add(recently))
}

// changedAt is when a mismatch began by the cluster's timestamps, or 0 when the pod is gone.
func changedAt(s *joins.Service, b *joins.Backend) kinds.Time {
	if b.Pod == nil {
		return 0
	}
	return max(b.Pod.ReadySince, b.Pod.Created, b.Pod.Deleted, s.Object.Created, s.Object.Edited.At)
}

// onMissingNode reports whether a pod's Node is gone. The controller leaves such a pod out on purpose.
func onMissingNode(j *rule.Judgement, s *joins.Service, b *joins.Backend) bool {
	if b.Pod == nil || b.Pod.Node == "" || b.Mismatch.Stale || s.Object.PublishNotReady {
		return false
	}
	key := rule.Named(b.Pod.Node)
	return !j.Has(kinds.Nodes, key) && j.Known(kinds.Nodes, "")
}

// lagConfirmed reads all three sides of a mismatch, since any of their watches could be the late one.
func lagConfirmed(j *rule.Judgement, s *joins.Service, b *joins.Backend) bool {
	slicesCurrent := j.Confirmed(s.SlicesCheck())
	podCurrent := j.UpToDate(kinds.Pods, kinds.Key{Namespace: s.Key.Namespace, Name: b.Mismatch.Name})
	return j.UpToDate(kinds.Services, s.Key) && slicesCurrent && podCurrent
}

// explain finds whose fault the lag is.
func (l *lag) explain(j *rule.Judgement, f *event.Finding) {
	stalled := j.FindingOf(joins.Controller, rule.Whole)
	if stalled == nil {
		for _, e := range j.Events(sliceErrors, &l.s.Object.Meta) {
			// A write conflict is routine, and an Event from before the mismatch is about something else.
			if !words.ContainsAny(e.Message, "the object has been modified") && !j.Local(e.Last).Before(l.since.Add(-time.Minute)) {
				l.failure, f.Cause = e, causes.SliceWriteFailed
				return
			}
		}
	}
	backlog := j.FindingOf(backlogSubject, rule.Whole)
	if cause := cmp.Or(backlog, stalled); cause != nil {
		f.CausedBy, f.Cause = cause.ID, cause.Cause
	}
	l.stalled, l.queued = stalled != nil, backlog != nil
}

// Word implements rule.Facts.
func (l lag) Word(kubectl rule.Kubectl) rule.Text {
	const mostListed = 5
	s, n := l.s, len(l.backends)
	t := rule.Text{Check: kubectl(s.Key.Namespace, "get", "endpointslices", "-l", "kubernetes.io/service-name="+s.Key.Name, "-o", "yaml")}
	for _, b := range l.backends[:min(n, mostListed)] {
		t.Evidence = append(t.Evidence, describeBackend(b, l.reason))
	}
	if l.reason == reasons.StaleEndpoint {
		t.Brief = words.Count(n, "stale endpoint")
		t.Summary = fmt.Sprintf("%s still sends traffic to %s that %s gone or not ready, out of %s.",
			s.Key, words.Count(n, "pod"), words.Agree(n, "is", "are"), words.Count(l.total(), "ready endpoint"))
	} else {
		t.Brief = fmt.Sprintf("%d Ready, not published", n)
		t.Summary = fmt.Sprintf("%s of %s %s Ready but not published in its EndpointSlices, and %s no traffic.",
			words.Count(n, "pod"), s.Key, words.Agree(n, "is", "are"), words.Agree(n, "gets", "get"))
		if s.Slices.Len() == 0 {
			t.Evidence = append(t.Evidence, "The Service has no EndpointSlice at all.")
			t.Inferred = append(t.Inferred, "The controller has never synced this Service.")
		}
		if s.Ready() == 0 {
			t.Summary += " The Service has no other ready endpoint."
		}
	}
	switch {
	case l.stalled:
		t.Advice = "Nothing is wrong with this Service. Bring the controller manager back, and it catches up."
	case l.failure != nil:
		t.Evidence = append(t.Evidence, quote.Event(l.failure))
		t.Inferred = append(t.Inferred, "The controller is failing on this Service, and backs off for up to 1000 s between tries.")
		t.Advice = "Fix the error in the Event. Then change any annotation on the Service, so that the controller tries again at once."
	case l.queued:
		t.Advice = "Nothing is wrong with this Service. It is waiting in the controller's queue."
	default:
		t.Inferred = append(t.Inferred, "No backlog shows, so the controller is slow, stopped, or backing off on this Service.")
		t.Advice = "Look for FailedToUpdateEndpointSlices in the Service's Events, and for errors in the controller manager's log. " +
			"Changing any annotation on the Service makes the controller try again at once."
	}
	return t
}

func describeBackend(b *joins.Backend, reason event.Reason) string {
	pod, name := b.Pod, b.Mismatch.Name
	switch {
	case reason == reasons.EndpointLag && len(b.Listings) == 0:
		return fmt.Sprintf("Pod %s is Ready%s, and no slice lists it.", name, quote.Since(pod.ReadySince))
	case reason == reasons.EndpointLag:
		return fmt.Sprintf("Pod %s is Ready%s, and is not listed as ready in every address family.", name, quote.Since(pod.ReadySince))
	case pod == nil:
		return fmt.Sprintf("Pod %s is gone or no longer selected, and is listed as ready.", name)
	case pod.Phase == kinds.Finished:
		return fmt.Sprintf("Pod %s has finished, and is listed as ready.", name)
	case pod.Deleting():
		return fmt.Sprintf("Pod %s is terminating%s, and is listed as ready.", name, quote.Since(pod.Deleted))
	case !pod.Ready:
		return fmt.Sprintf("Pod %s is not Ready%s, and is listed as ready.", name, quote.Since(pod.ReadySince))
	}
	return fmt.Sprintf("Pod %s was replaced, and the earlier pod of that name is listed as ready.", name)
}
