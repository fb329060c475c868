package workloads

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/causes"
	"github.com/kubectl-fleet/kubectl-fleet/internal/explain/nodetypes"
	"github.com/kubectl-fleet/kubectl-fleet/internal/explain/pods"
	"github.com/kubectl-fleet/kubectl-fleet/internal/explain/quote"
	"github.com/kubectl-fleet/kubectl-fleet/internal/health"
	"github.com/kubectl-fleet/kubectl-fleet/internal/joins"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/rule"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
)

// explain finds the reason most worth telling, and when the shortage began.
func (short *shortage) explain(j *rule.Judgement) {
	if len(short.Unready) > 0 {
		short.explainUnready(j)
	}
	if w := short.Workload; w != nil && (short.Missing > 0 || len(short.Unready) == 0 || w.Failure != "") {
		began, since, why := short.explainMissing(j)
		if len(short.Unready) == 0 {
			short.began, short.since, short.why = began, since, why
		} else if why.Lasting && !short.why.Lasting {
			short.why, short.ofPods = why, false
		}
		// Pods may have gone missing long after the others turned unready.
		if short.Missing > 0 && w.Kind != "StatefulSet" && since.Sub(short.since) > health.JustChanged {
			short.since = since
		}
	}
	// Pods that cannot start in place of those evicted from a lost node are still that loss.
	if short.why.CausedBy == nil && !short.why.Lasting {
		if pod, loss := stranded(j, short.Leaving); loss != nil {
			short.stranded, short.why.CausedBy, short.why.Lasting = pod, loss, true
			if !short.ofPods {
				short.why.Cause, short.why.Brief, short.why.Because = causes.NodeLost, "node lost", "node "+pod.Node+" is lost"
				short.why.Advice = "Bring the node back, or delete it once it is surely off, so that the pod can be replaced."
			}
		}
	}
	if stalled := j.FindingOf(joins.Controller, rule.Whole); stalled != nil && short.why.CausedBy == nil && !short.ofPods && !short.why.Lasting {
		short.why = rule.Explanation{Cause: causes.ControllerManagerStalled, Brief: "controller manager stalled", Because: "the controller manager has stalled",
			Advice: "Bring the controller manager back.", Lasting: true, CausedBy: stalled}
	}
}

// contrastNodes compares only pods of one template, since a new one may just happen to be on new nodes.
func (short *shortage) contrastNodes(j *rule.Judgement, failing []*kinds.Pod) {
	first := failing[0]
	if len(failing) < 2 || short.Serving == 0 || short.why.CausedBy != nil || !short.why.Lasting && j.InGrace(first.Created) {
		return
	}
	var working []*kinds.Pod
	revision := kinds.RevisionOf(first.Labels)
	for pod := range short.Pods {
		if pod.Ready && pod.Owner == first.Owner && kinds.RevisionOf(pod.Labels) == revision {
			working = append(working, pod)
		}
	}
	short.contrast = nodetypes.OfPods(j.Cluster, failing, working)
}

func (short *shortage) explainUnready(j *rule.Judgement) {
	if short.groups = pods.WhyEach(j, short.Unready); len(short.groups) == 0 {
		// They are Ready, and cannot be published.
		short.groups = []*pods.Group{{Pods: short.Unready, Explanation: rule.Explanation{
			Cause: causes.WrongIPFamily, Brief: "wrong IP family", Because: "the pods have no address in the Service's IP family", Lasting: true,
			Detail: "Ready, with no address in the Service's ipFamilies", Advice: "Make the Service's ipFamilies match the pod network.",
		}}}
	}
	short.why, short.ofPods = short.groups[0].Explanation, true
	short.contrastNodes(j, short.groups[0].Pods)
	short.addWaitingReplicas()
	var latest kinds.Time
	for _, pod := range short.Unready {
		latest = max(latest, pod.Created, pod.ReadySince)
	}
	onset := health.Onset(j, short.Unready, short.Serving == 0)
	if onset != 0 {
		onset = max(onset, short.selectedSince())
	}
	short.began, short.since = j.Local(cmp.Or(onset, latest)), j.Local(onset)
}

// addWaitingReplicas says that one failing pod of a StatefulSet keeps the rest, which may be sound, from being made.
func (short *shortage) addWaitingReplicas() {
	w := short.Workload
	if w == nil || !w.Release.Ordered || short.Missing == 0 || len(short.Leaving) > 0 || short.why.Cause == causes.Starting {
		return
	}
	// The pods that exist must be the first ones, or something else has kept an earlier one from being made.
	for pod := range short.Pods {
		if ordinal, err := strconv.Atoi(strings.TrimPrefix(pod.Name, w.Name+"-")); err != nil || ordinal >= int(w.Rollout.FirstOrdinal+w.Actual) {
			return
		}
	}
	rest := words.Count(short.Missing, "more pod")
	short.why.Brief += ", holding up " + rest
	short.why.Because += ". StatefulSet " + w.Name + " starts pods in order, so it will not make " + rest + " until that one is Ready"
	if slices.Contains([]event.FindingCause{causes.ProbeFailing, causes.ProbeUnhealthy, causes.QuorumLost}, short.why.Cause) {
		short.why.Advice += " If this pod needs its peers to become Ready, the StatefulSet needs podManagementPolicy: Parallel. To set that, delete it with --cascade=orphan and make it again."
	}
}

// selectedSince is when a Service came to have these pods, as far as anything says.
func (short *shortage) selectedSince() kinds.Time {
	s := short.service
	if s == nil {
		return 0
	}
	// An edit that left the slices alone did not change what it selects.
	return max(s.Object.Created, min(s.Object.Edited.At, s.SlicesChanged()))
}

func (short *shortage) explainMissing(j *rule.Judgement) (guess, since time.Time, why rule.Explanation) {
	w := short.Workload
	began := max(w.Changed, short.selectedSince())
	var leaving *kinds.Pod
	for _, pod := range short.Leaving {
		if began = max(began, pod.Deleted); leaving == nil || pod.Deleted < leaving.Deleted {
			leaving = pod
		}
	}
	why = pods.WhyNoPods(j, w, began)
	switch {
	case why.Brief != "":
	case leaving != nil && short.Missing > 0:
		why = pods.WhyTerminating(j, leaving)
	case short.Missing == 0:
		why = rule.Explanation{Cause: event.Unexplained, Brief: "progress deadline exceeded", Because: "it has exceeded its progress deadline, which is unexplained",
			Detail: quote.Condition(w.Stalled), Advice: "Look at the new ReplicaSet's Events.", Lasting: true}
	default:
		why = rule.Explanation{Cause: event.Unexplained,
			Advice: "See why the workload creates no pods: a quota, an admission webhook or a missing service account are usual."}
	}
	if !why.Lasting {
		// A StatefulSet makes each pod once the one before it is Ready.
		began = max(began, short.LastTurnedReady())
	}
	// A pod that goes changes its workload's status, though perhaps none of its conditions.
	proof := w.Written
	if w.Actual == 0 && w.Release.Unavailable != 0 && w.Release.Unavailable-w.Created < kinds.Time(health.Settling/time.Second) {
		// It has never had a pod.
		proof = cmp.Or(proof, w.Changed)
	}
	if short.service != nil {
		proof = cmp.Or(proof, short.service.SlicesChanged())
	}
	// Scaling up leaves no timestamp, so if we saw it happen our own clock counts.
	saw := j.SawBegin(missingWatch, kinds.Pods, kinds.Services, kinds.Deployments, kinds.StatefulSets)
	return cmp.Or(saw, j.Local(max(began, proof))), cmp.Or(saw, health.Since(j, proof, began)), why
}

var missingWatch = rule.NewStopwatch()

// stranded returns the first pod that is left terminating on a lost node, and that node's loss.
func stranded(j *rule.Judgement, leaving []*kinds.Pod) (*kinds.Pod, *event.Finding) {
	for _, pod := range leaving {
		if loss := joins.LossOf(j, pod.Node); loss != nil {
			return pod, loss
		}
	}
	return nil, nil
}
