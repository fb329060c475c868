package health

import (
	"slices"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/joins"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/rule"
)

var shortWatch, goneWatch = rule.NewStopwatch(), rule.NewStopwatch()

// Rating is what a shortage means.
type Rating struct {
	// Severity is empty while it is too early to say anything.
	Severity event.Severity
	Loss     event.Loss
}

// Rate lets severity follow what is lost, and not whether the cause might pass. began is the best guess at when
// the shortage did, and alarmed says that a finding above info is open for it.
func (v *Verdict) Rate(j *rule.Judgement, why rule.Explanation, began time.Time, alarmed bool) Rating {
	worst, outlook := event.Warning, event.OutlookUnknown
	if 2*v.Serving < v.Wanted {
		worst = event.Critical
	}
	// A timestamp from a fast clock must not put an alarm off.
	began = rule.Earlier(began, j.FirstSeen(shortWatch))
	patient := !why.Lasting && !v.goesNowhere(j)
	starting := patient && v.starting(j, began, alarmed)
	if starting {
		outlook = event.Recovers
	} else if why.Lasting && why.CausedBy == nil {
		outlook = event.Stuck
	}
	severity := worst
	switch served := alarmed || v.hasServed(j); {
	case !patient:
	case starting && served && v.Serving == 0:
		severity = event.Warning
	case starting, !served && worst == event.Critical && v.inGrace(j, began), worst == event.Warning && !alarmed && j.InGraceSince(began):
		// Every rollout would otherwise show for a moment at each of its steps.
		if !v.Short() || v.Serving > 0 && !alarmed && !j.Passed(began.Add(Settling)) {
			return Rating{}
		}
		return Rating{Severity: event.Info}
	case !alarmed && !j.Saved() && j.Branch().Awaits(began.Add(min(Blip, j.Options().Grace))):
		j.Suspect("pods have only just turned unready")
		return Rating{}
	}
	return Rating{severity, event.LossOf(v.Serving, v.Wanted, outlook)}
}

// inGrace gives time only to pods that are new.
func (v *Verdict) inGrace(j *rule.Judgement, began time.Time) bool {
	if len(v.Unready) == 0 {
		return j.InGraceSince(began)
	}
	return !slices.ContainsFunc(v.Unready, func(pod *kinds.Pod) bool { return !j.InGrace(pod.Created) })
}

// starting reports whether a replacement is visibly on its way, and nothing that is short is older trouble.
func (v *Verdict) starting(j *rule.Judgement, began time.Time, alarmed bool) bool {
	if len(v.Unready) == 0 {
		gone := began
		if len(v.Leaving) == 0 {
			if seen := j.FirstSeen(goneWatch); alarmed {
				gone = seen
			}
		}
		// A StatefulSet, and a Recreate rollout, make the new pod once the old one has ended.
		return j.InGraceSince(began) && (!j.Passed(gone.Add(Blip)) || slices.ContainsFunc(v.Leaving, func(pod *kinds.Pod) bool {
			return !Lasted(j, pod.Deleted, time.Duration(pod.GraceSeconds)*time.Second+Settling)
		}))
	}
	isStarting := func(pod *kinds.Pod) bool {
		waitsForNode := pod.Node == "" && (pod.Trouble != nil && pod.Trouble.Scheduled.False() || Lasted(j, pod.Created, Blip))
		return j.InGrace(pod.Created) && pod.Restarts == nil && !waitsForNode && !wasReady(pod)
	}
	if v.Serving == 0 {
		return slices.ContainsFunc(v.Unready, isStarting)
	}
	return !slices.ContainsFunc(v.Unready, func(pod *kinds.Pod) bool { return !isStarting(pod) })
}

// wasReady goes by the Ready condition, which a pod that has never been Ready has had since its kubelet took it.
func wasReady(pod *kinds.Pod) bool {
	if pod.Ready || pod.Trouble == nil {
		return pod.Ready
	}
	return pod.Phase == kinds.Running && pod.ReadySince > max(pod.Created, pod.Trouble.Scheduled.Since)+kinds.Time(Settling/time.Second)
}

// hasServed tells an outage from a first install, and from a workload that wakes from no replicas.
func (v *Verdict) hasServed(j *rule.Judgement) bool {
	if slices.ContainsFunc(v.Unready, wasReady) || slices.ContainsFunc(v.Leaving, wasReady) {
		return true
	}
	if w := v.Workload; w != nil {
		joined := joins.WorkloadOf(j.Cluster, joins.WorkloadKey(w.Namespace, w.AsOwner()))
		return (joined == nil || !joined.FromZero) && (w.Release.Completed != 0 || w.Created != 0 && !j.InGrace(w.Created))
	}
	replaced := func(pod *kinds.Pod) bool { return pod.Owner.Name != "" && pod.Owner.Kind != "Job" }
	return v.service != nil && v.service.Object.Created != 0 && !j.InGrace(v.service.Object.Created) && slices.ContainsFunc(v.Unready, replaced)
}

// goesNowhere catches pods that are replaced again and again before any is old enough to count as late.
func (v *Verdict) goesNowhere(j *rule.Judgement) bool {
	return j.Passed(j.FirstSeen(shortWatch).Add(2*j.Options().Grace)) && !j.InGrace(v.LastTurnedReady())
}

// LastTurnedReady is the latest time at which a pod that serves began to.
func (v *Verdict) LastTurnedReady() (latest kinds.Time) {
	for pod := range v.Pods {
		if pod.Ready {
			latest = max(latest, pod.ReadySince)
		}
	}
	return latest
}

// Grade is for a symptom that takes away nothing that served. It gives f its cause, and makes it info in place of
// the severity that it has while the cause may still pass. Where service is lost, Verdict.Severity decides.
func Grade(j *rule.Judgement, f *event.Finding, why rule.Explanation, began kinds.Time) {
	if why.Explain(f); !why.Lasting && j.InGrace(began) {
		f.Severity = event.Info
	}
}
