package workloads

import (
	"cmp"
	"slices"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/reasons"
	"github.com/kubectl-fleet/kubectl-fleet/internal/explain/pods"
	"github.com/kubectl-fleet/kubectl-fleet/internal/health"
	"github.com/kubectl-fleet/kubectl-fleet/internal/joins"
	"github.com/kubectl-fleet/kubectl-fleet/internal/joins/clustersets"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/rule"
)

// target is what is short of pods: a Service, or a workload that has none.
type target struct {
	ref event.Ref
	// service is nil for a workload.
	service  *joins.Service
	selector kinds.Labels
	// none and few are the reasons when no pod serves, and when some do.
	none, few event.Reason
	// most caps the severity, if it is set.
	most event.Severity
}

func (t target) capped(severity event.Severity) event.Severity {
	if t.most != "" && severity.Rank() > t.most.Rank() {
		return t.most
	}
	return severity
}

func (t target) alarmed(j *rule.Judgement) bool {
	return j.Alarmed(t.none, t.few, reasons.RolloutStuck, reasons.PodsRestarting)
}

// shortage is how far a target is from what it wants, and why.
type shortage struct {
	target
	health.Verdict

	why    rule.Explanation
	groups []*pods.Group
	// ofPods is set when why is about the unready pods, and not about those that are missing.
	ofPods   bool
	stranded *kinds.Pod
	// contrast says what sets the nodes of the failing pods apart, if anything does.
	contrast string
	// began is the best guess at its start, for waits, and since what is proved.
	began, since time.Time
	frontends    []joins.Frontend
	twins        []string
	// grace is set while it may still pass.
	grace time.Duration
}

var unexplainedWatch = rule.NewStopwatch()

func reportShortage(j *rule.Judgement, t target, v health.Verdict) {
	short := &shortage{target: t, Verdict: v}
	short.explain(j)
	rating := v.Rate(j, short.why, short.began, t.alarmed(j))
	if short.mayBeScalingUp(j, rating.Severity) || rating.Severity == "" {
		return
	}
	// A start is worth a row where requests may wait for it, and a pod that stands alone only for a fault of its own.
	if t.service == nil && (rating.Severity == event.Info || t.most == event.Info && !short.ownFault()) {
		return
	}
	f := event.Finding{
		Reason: t.few, Severity: t.capped(rating.Severity), Object: t.ref, Since: short.since,
		Figures: event.Figures{Affected: v.Wanted - v.Serving, Total: v.Wanted},
	}
	if f.Severity != event.Info {
		if f.Loss = rating.Loss; f.Loss.State != "" && short.why.CausedBy != nil {
			f.Loss.Outlook = cmp.Or(pods.OutlookOf(j, &v), f.Loss.Outlook)
		}
	}
	if rating.Severity == event.Info {
		short.grace, short.Rollout = j.Options().Grace, kinds.Owner{}
	}
	if v.Serving == 0 {
		f.Reason = t.none
	} else if short.Rollout.Name != "" {
		f.Reason = reasons.RolloutStuck
	}
	short.why.Explain(&f)
	short.relate(j, &f)
	j.Alarm(f, short, short.basis(&f)...)
}

func (short *shortage) ownFault() bool {
	return short.ofPods && short.why.Lasting && short.why.CausedBy == nil && slices.ContainsFunc(short.Unready, func(pod *kinds.Pod) bool {
		return pod.Node == "" || slices.ContainsFunc(pod.Trouble.Containers, func(c kinds.Container) bool { return c.Reason != "ContainerCreating" })
	})
}

func (short *shortage) relate(j *rule.Judgement, f *event.Finding) {
	named := short.Unready[:min(len(short.Unready), event.MaxRelated/2)]
	f.Related = slices.Grow(f.Related, len(named)+1)
	for _, pod := range named {
		f.Related = append(f.Related, kinds.Pods.Ref(&pod.Meta))
	}
	s := short.service
	if s == nil {
		return
	}
	if w := short.Workload; w != nil {
		f.Related = append(f.Related, w.Ref())
	}
	if len(short.Unready) > 0 && f.CausedBy == "" {
		f.CausedBy = rule.IDOf(clustersets.ControlPlaneDown(j, s.Key.Namespace, short.Unready[0].Workload()))
	}
	for _, other := range withSamePods(j, s) {
		if twinOf(j, other) == s {
			f.Related, short.twins = append(f.Related, other.Ref()), append(short.twins, other.Key.Name)
		}
	}
	short.frontends = joins.FrontendsOf(j.Cluster, s.Key)
}

// basis is the object that a stalled watch could be wrong about. An effect rests on its cause's.
func (short *shortage) basis(f *event.Finding) []rule.Basis {
	switch w := short.Workload; {
	case len(short.Unready) > 0 && f.CausedBy == "":
		return []rule.Basis{{Resource: kinds.Pods, Key: short.Unready[0].Key}}
	case len(short.Unready) == 0 && w != nil && w.Kind != "ReplicaSet":
		return []rule.Basis{{Resource: w.Resource(), Key: w.Key}}
	}
	return nil
}

// mayBeScalingUp holds an alarm back for a moment when pods are missing for no known reason. A scale-up may leave
// no timestamp, so one that comes just as we connect looks like an old shortage.
func (short *shortage) mayBeScalingUp(j *rule.Judgement, severity event.Severity) bool {
	if len(short.Unready) > 0 || short.why.Cause != event.Unexplained || short.why.Lasting {
		return false
	}
	j.FirstSeen(unexplainedWatch)
	return severity != event.Info && !short.alarmed(j) &&
		j.Settles(unexplainedWatch, j.Options().LagThreshold, "the workload of "+short.ref.Path()+" may only just have been scaled up")
}
