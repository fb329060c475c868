package changes

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/causes"
	"github.com/kubectl-fleet/kubectl-fleet/internal/explain/rollout"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/rule"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
)

// outsideTheTemplate are the causes that would stop a new pod of any revision.
var outsideTheTemplate = []event.FindingCause{
	causes.NodeLost, causes.NodeLeft, causes.NodeDiskFull, causes.MarkedNotReady, causes.Evicted, causes.Preempted,
	causes.PodIPsExhausted, causes.PodNetworkFailed, causes.SandboxFailed, causes.SandboxImageUnavailable, causes.RuntimeSlow, causes.RuntimeUnreachable,
	causes.RegistryRateLimited, causes.SchedulerSilent, causes.ControllerManagerStalled, causes.NamespaceTerminating,
	causes.WebhookUnavailable, causes.WebhookBlocksItself, causes.QuotaExceeded,
}

// advise says what to do about a workload's latest rollout, and reports whether that is to blame.
func advise(j *rule.Judgement, f *event.Finding, h history) (blamed bool) {
	if f.Offers(event.Rollback) || slices.Contains(outsideTheTemplate, f.Cause) {
		return false
	}
	if stuck := h.Stuck(); len(stuck) > 0 && len(h.Failing(h.Revisions[0])) == 0 {
		adviseDeletion(j, f, h, stuck)
		return true
	}
	verdict, w := h.Judge(), h.Workload
	switch {
	case verdict.Restart:
		f.Inferred = append(slices.Clip(f.Inferred), verdict.Why)
		addAdvice(f, "A rollback would not help, since the template has not changed. Look at what a pod reads as it starts: its ConfigMaps, its Secrets, and an image tag that may have moved.")
	case verdict.Target == nil && verdict.Candidate == nil, !verdict.Serves && f.Shared != "", failsWithItsNodes(j, h):
	case verdict.Candidate != nil:
		addAdvice(f, fmt.Sprintf("%s If you know that it did, go back to it: %s", verdict.Why, undoCommand(j, w, verdict.Candidate)))
	default:
		f.Inferred = append(slices.Clip(f.Inferred), fmt.Sprintf("The rollout of %s %s is to blame. %s", w.Kind, w.Name, verdict.Why))
		adviseRollback(j, f, h, verdict.Target)
		return true
	}
	return false
}

func adviseRollback(j *rule.Judgement, f *event.Finding, h history, target *kinds.Revision) {
	w := h.Workload
	switch {
	case w.Owner.Kind != "":
		addAdvice(f, fmt.Sprintf("%s %s controls %s %s and would put its template back, so revert the change in that %s.", w.Owner.Kind, w.Owner.Name, w.Kind, w.Name, w.Owner.Kind))
		return
	case w.Rollout.Paused:
		addAdvice(f, fmt.Sprintf("A paused Deployment cannot be rolled back. Resume it, and go back to revision %d at once: %s && %s",
			target.Number, j.Kubectl(w.Namespace, "rollout", "resume", kindAndName(w)), undoCommand(j, w, target)))
		return
	}
	f.Fix, f.Actions = undoCommand(j, w, target), append(slices.Clip(f.Actions), event.Rollback)
	f.Rollback = &event.Revision{Object: w.Ref(), Number: target.Number}
	addAdvice(f, fmt.Sprintf("To go back to revision %d, run the fix.", target.Number))
	if stuck := h.StuckOn(h.Revisions[0]); len(stuck) > 0 {
		addAdvice(f, fmt.Sprintf("Then delete the failing pods (%s), which this %s does not replace by itself.", words.List(rollout.Names(stuck)), w.Kind))
	}
	switch tool := w.Release.Deployer; tool {
	case kinds.ArgoCD, kinds.Flux:
		addAdvice(f, fmt.Sprintf("%s manages it, so revert it in Git too, or the next sync undoes the rollback.", tool))
	case kinds.Helm, kinds.Karmada:
		addAdvice(f, fmt.Sprintf("%s manages it, so revert it there too, or its next update undoes the rollback.", tool))
	}
}

// adviseDeletion is for pods that still have a template which the workload has left.
func adviseDeletion(j *rule.Judgement, f *event.Finding, h history, stuck []*kinds.Pod) {
	w, current, names := h.Workload, h.Revisions[0], rollout.Names(stuck)
	pods := words.Agree(len(names), "pod ", "pods ") + words.List(names)
	serves := slices.ContainsFunc(h.PodsOf(current), func(pod *kinds.Pod) bool { return pod.Ready })
	// A StatefulSet whose template is the one that it had settled on has gone back to it.
	if rolledBack := w.Release.Settled == current.Name || h.Reused(current) && serves; !rolledBack {
		f.Brief += ", on an old template"
		f.Summary += fmt.Sprintf(" %s %s has a newer template, which %s will get only by being deleted.", w.Kind, w.Name, pods)
		f.Advice = words.Join(" ", "If the newer template mends this, delete "+pods+".", f.Advice)
		return
	}
	f.Advice = fmt.Sprintf("%s %s is already rolled back, and does not replace a failing pod by itself. Delete %s, and do not roll back again.", w.Kind, w.Name, pods)
	f.Fix = j.Kubectl(w.Namespace, append([]string{"delete", "pod"}, names...)...)
}

func addAdvice(f *event.Finding, sentences string) { f.Advice = words.Join(" ", f.Advice, sentences) }

func kindAndName(w *kinds.Workload) string { return strings.ToLower(w.Kind) + "/" + w.Name }

func undoCommand(j *rule.Judgement, w *kinds.Workload, target *kinds.Revision) string {
	return j.Kubectl(w.Namespace, "rollout", "undo", kindAndName(w), fmt.Sprint("--to-revision=", target.Number))
}

// lapsedOn files under its node each pod that has stopped being Ready long after it was made.
var lapsedOn = rule.NewIndex(func(pod *kinds.Pod) []string {
	const started = 60
	if pod.Trouble == nil || pod.Node == "" || pod.ReadySince < pod.Created+started {
		return nil
	}
	return []string{pod.Node}
}, kinds.Pods)

// failsWithItsNodes reports whether each new pod failed together with other workloads' pods on its node.
func failsWithItsNodes(j *rule.Judgement, h history) bool {
	const together, others = 60, 2
	failing := h.Failing(h.Revisions[0])
	return len(failing) > 0 && !slices.ContainsFunc(failing, func(pod *kinds.Pod) bool {
		if pod.ReadySince < pod.Created+together {
			return true
		}
		neighbours := map[kinds.Owner]bool{}
		for other := range lapsedOn.All(j.Cluster, pod.Node) {
			if other.Workload() != pod.Workload() && max(other.ReadySince-pod.ReadySince, pod.ReadySince-other.ReadySince) <= together {
				neighbours[other.Workload()] = true
			}
		}
		return len(neighbours) < others
	})
}
