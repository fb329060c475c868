package services

import (
	"cmp"
	"fmt"
	"math"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/causes"
	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/reasons"
	"github.com/kubectl-fleet/kubectl-fleet/internal/joins"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/rule"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
)

// ControllerManager finds a controller manager that has stopped.
var ControllerManager = &rule.Rule{
	Name: "controller manager", Pane: event.Endpoints, Subjects: joins.Controller, Judge: judgeController,
	Needs:   []kinds.Resource{kinds.ControllerLeases},
	Reasons: []event.Reason{reasons.ControllerStalled},
}

// judgeController watches the controller manager's Lease. A cluster without one has no finding.
func judgeController(j *rule.Judgement, _ kinds.Key) {
	const takeover = 5 * time.Second
	h := joins.ControllerHeartbeat(j.Cluster)
	duration := joins.UsualControllerLease
	if h.Lease != nil {
		duration = cmp.Or(h.Lease.Duration, joins.UsualControllerLease)
	}
	// A standby takes over only after the Lease has run out, and that is no stall.
	wait := joins.LeaseTimeouts{Late: duration, Silent: duration + takeover}
	if p, since := joins.TakePulse(j, kinds.ControllerLeases, h, wait, j.Opened(reasons.ControllerStalled) != nil); p == joins.Stopped && !leftoverLease(j, h.Lease) {
		j.Report(event.Finding{Reason: reasons.ControllerStalled, Severity: event.Critical, Object: kinds.ControllerLeases.Ref(&h.Lease.Meta), Since: since,
			Cause: causes.ControllerManagerStalled}, wordStall(j, h.Lease, wait.Silent))
	}
}

func wordStall(j *rule.Judgement, lease *kinds.Lease, takeover time.Duration) rule.Text {
	return rule.Text{
		Brief:    "controller manager stalled",
		Summary:  "The controller manager has stopped renewing its Lease, so no endpoint changes, no claim binds and no lost node is marked.",
		Evidence: []string{fmt.Sprintf("Lease %s was last renewed at %s, by %s.", lease, words.Timestamp(lease.Renewed), cmp.Or(lease.Holder, "nobody"))},
		Inferred: []string{fmt.Sprintf("A standby would have taken over within %s, so no controller manager is working.", words.Span(takeover))},
		Advice:   "Restart kube-controller-manager and read its log, or tell your provider. Avoid rollouts until it is back: Services would keep their old endpoints.",
		Check:    j.Kubectl(lease.Namespace, "get", "lease", lease.Name, "-o", "yaml"),
	}
}

// leftoverLease is a controller manager's Lease from before leader election was turned off. The controllers have made
// an EndpointSlice or a ReplicaSet's pod long after its last renewal.
func leftoverLease(j *rule.Judgement, lease *kinds.Lease) bool {
	const clockSkew = 10 * time.Minute
	after := kinds.TimeOf(lease.Renewed.Add(clockSkew))
	if j.Now().Before(j.Local(after)) {
		return false
	}
	for slice := range rule.Every[*kinds.EndpointSlice](j.Cluster, kinds.EndpointSlices) {
		if slice.Managed() && slice.Created > after {
			return true
		}
	}
	for pod := range rule.Every[*kinds.Pod](j.Cluster, kinds.Pods) {
		if pod.Owner.Kind == "ReplicaSet" && pod.Created > after {
			return true
		}
	}
	return false
}

// Backlog finds the one cause behind many late Services.
var Backlog = &rule.Rule{
	Name: "endpoint backlog", Pane: event.Endpoints, Subjects: backlogSubject, Judge: judgeBacklog,
	Reasons: []event.Reason{reasons.EndpointBacklog},
}

const (
	// backlogSize is how many Services must be late at once for the controller to be the cause.
	backlogSize = 5
	// backlogPace is how often an open backlog's figures change.
	backlogPace = time.Second
)

var (
	backlogSubject = rule.OneSubject()
	backlogWatch   = rule.NewStopwatch()
	// backlogReported is when the figures last changed.
	backlogReported = rule.NewResult[time.Time]()
)

func judgeBacklog(j *rule.Judgement, _ kinds.Key) {
	waiting, drained := joins.Backlog(j)
	open := j.Opened(reasons.EndpointBacklog) != nil
	// The tail of a draining queue is still that queue.
	if waiting < backlogSize && (!open || waiting == 0 || drained == 0) {
		backlogReported.Give(j, time.Time{})
		return
	}
	stalled, openedAt := j.FindingOf(joins.Controller, rule.Whole), j.FirstSeen(backlogWatch)
	if open && !j.Saved() && j.Branch().Awaits(backlogReported.Last(j).Add(backlogPace)) {
		return
	}
	if backlogReported.Give(j, j.Now()); drained > 0 {
		j.WakeAt(j.Now().Add(backlogPace))
	}
	f := event.Finding{Reason: reasons.EndpointBacklog, Severity: event.Warning, Object: j.Ref(), Cause: causes.ControllerBacklog, CausedBy: rule.IDOf(stalled)}
	if stalled != nil {
		f.Cause = stalled.Cause
	}
	var oldest kinds.Key
	for key, at := range joins.LateSince.All(j.Cluster) {
		if f.Since.IsZero() || cmp.Or(at.Compare(f.Since), key.Compare(oldest)) < 0 {
			oldest, f.Since = key, at
		}
	}
	window := min(joins.DrainWindow, max(time.Second, j.Now().Sub(openedAt)))
	rate := math.Round(100*float64(drained)/window.Seconds()) / 100
	f.Related = []event.Ref{kinds.Services.Ref(&kinds.Meta{Key: oldest})}
	f.Figures = event.Figures{Affected: waiting, Total: j.Count(kinds.Services), DrainPerSecond: rate}
	j.Report(f, wordBacklog(j, waiting, oldest, rate))
}

func wordBacklog(j *rule.Judgement, waiting int, oldest kinds.Key, rate float64) rule.Text {
	const controllerQPS = 20
	services := words.Count(waiting, "Service")
	t := rule.Text{
		Brief:    fmt.Sprintf("controller backlog, %d waiting", waiting),
		Summary:  fmt.Sprintf("The endpoints controller is behind: %s %s waiting, %s the longest.", services, words.Agree(waiting, "is", "are"), oldest),
		Evidence: []string{fmt.Sprintf("%s had pods and slices that disagreed for more than %s.", services, words.Span(j.Options().LagThreshold))},
		Inferred: []string{"So many late at once points at the controller's queue, and not at the pods or the Services."},
		Advice: fmt.Sprintf("Pause rollouts and let it drain; restarting the controller manager queues every Service again. "+
			"If it recurs, raise its --kube-api-qps (%d by default) and --concurrent-service-endpoint-syncs.", controllerQPS),
		Check: j.Kubectl("", "get", "endpointslices", "--all-namespaces", "--watch-only"),
	}
	if rate > 0 {
		t.Summary += fmt.Sprintf(" It drains %.3g a second.", rate)
		t.Inferred = append(t.Inferred, "At that rate the queue is empty in about "+words.Span(max(time.Second, time.Duration(float64(waiting)/rate*float64(time.Second))))+".")
	} else if !j.Saved() {
		t.Summary += " None has been seen to drain."
	}
	return t
}
