package actions

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/kubectl-fleet/kubectl-fleet/internal/explain/scheduling"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/plan"
	"github.com/kubectl-fleet/kubectl-fleet/internal/storage/journal"
)

// pin is the plan to confine a workload to one zone.
type pin struct {
	*change
	workload *workload
	survey   *survey
	result   scheduling.PinResult
}

func (a *pin) plan(ctx context.Context) error {
	request := a.preview.Request
	ref, err := a.client.resolve(ctx, request.Target)
	if err != nil {
		return err
	}
	if !slices.Contains(pinnable, ref.Kind) || ref.Group != "" && ref.Group != endpoints[ref.Kind].group {
		a.refuse(ref)
		return nil
	}
	o, err := a.client.selected(ctx, ref)
	if err != nil {
		return err
	}
	if a.workload, err = workloadOf(o); err != nil {
		return err
	}
	if a.survey, err = a.client.survey(ctx, a.workload, request.Target); err != nil {
		return err
	}
	a.survey.Zone = request.Zone
	a.result = scheduling.Pin(a.survey.PinInput)
	a.about(o)
	a.describe()
	return nil
}

func (a *pin) refuse(unpinnable event.Ref) {
	kind := unpinnable.Kind
	if kind == "Pod" {
		kind = ""
	} else if slices.Contains(pinnable, kind) {
		kind += " of " + unpinnable.Group
	}
	a.preview.Object, a.preview.Title = unpinnable, fmt.Sprintf("Pin %s %s", unpinnable.Kind, unpinnable.Path())
	a.preview.Verdict = scheduling.Pinnable(kind)
}

func (a *pin) describe() {
	w, zone, preview := a.workload, a.result.Zone, &a.preview
	preview.Title, preview.Verdict, preview.Zones, preview.Request.Zone = "Pin "+w.String(), a.result.Verdict, a.result.Choices, zone
	preview.Warnings = a.result.Cautions
	if zone == "" {
		if a.result.NeedsZone || preview.Request.Force {
			preview.Refusal = "No zone follows from the objects. Choose the one to pin to (--zone)."
		}
		return
	}
	preview.Title += " to " + a.where()
	if class := a.survey.classes[cmp.Or(a.result.ImmediateClass, a.survey.unmade)]; class != nil && zone != plan.AnyZone {
		preview.Advice = zonalCopy(class, a.classKey(class), zone)
	}
	pinned := scheduling.Pinned(a.survey.Placement, a.result.Key, zone)
	entry := &journal.Pin{Before: placementOf(&w.spec.Template.Spec), After: journal.Placement{NodeSelector: pinned.NodeSelector, Affinity: pinned.Affinity}}
	a.entry.Pin, a.entry.Summary, a.entry.Via = entry, "pin to "+a.where(), preview.Request.Target
	stuck := a.blockingPods()
	changes := !samePlacement(entry.Before, entry.After)
	if changes {
		// Without a partition, the controller makes a deleted pod again from the template that it had.
		entry.SetPartition = len(stuck) > 0 && !w.onDelete() && w.spec.UpdateStrategy.RollingUpdate == nil
		a.writes = append(a.writes, placementWrite(w, entry.Before, entry.After, partitionEdit{set: entry.SetPartition}))
		if len(stuck) > 0 {
			a.writes[0].await = []string{"wait", "statefulset/" + w.Name, fmt.Sprintf("--for=jsonpath={.status.observedGeneration}=%d", w.Generation+1)}
		}
		preview.Restarts = restarts(w, a.survey.pods)
	}
	for _, pod := range stuck {
		a.addDeletion(pod)
	}
	a.reconsider(changes)
	a.warnOfRollout()
	a.warnOfOwners(w.object, false)
	a.run = a.apply
	if !w.isCronJob() && w.wanted() > 0 {
		a.recovery = a.recovered
	}
}

// where is "zone a", or "no zone" for an unpinning.
func (a *pin) where() string {
	if a.result.Zone == plan.AnyZone {
		return "no zone"
	}
	return "zone " + a.result.Zone
}

// isPinned reports whether a pod was made from a template that has this pin.
func (a *pin) isPinned(pod *corev1.Pod) bool {
	have := placementOf(&pod.Spec)
	again := scheduling.Pinned(&kinds.Placement{NodeSelector: have.NodeSelector, Affinity: have.Affinity}, a.result.Key, a.result.Zone)
	return samePlacement(have, journal.Placement{NodeSelector: again.NodeSelector, Affinity: again.Affinity})
}

// blockingPods are the Pending pods that a StatefulSet's controller would wait on for ever.
func (a *pin) blockingPods() []*corev1.Pod {
	w := a.workload
	if !w.isSet() || w.spec.PodManagementPolicy == appsv1.ParallelPodManagement && !w.onDelete() {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(a.survey.pods), func(pod *corev1.Pod) bool { return !isPending(pod) || w.heldBack(pod) || a.isPinned(pod) })
}

func (a *pin) addDeletion(pod *corev1.Pod) {
	a.writes = append(a.writes, &write{
		Step: plan.Step{Description: fmt.Sprintf("Delete Pending pod %s, which its StatefulSet would never replace; its claims stay", pod.Name)},
		verb: verbDelete, object: &object{metav1.PartialObjectMetadata{ObjectMeta: pod.ObjectMeta}, endpoints["Pod"], encode(pod)},
	})
	a.entry.Pin.DeletedPods = append(a.entry.Pin.DeletedPods, pod.Name)
	if !slices.Contains(a.preview.Restarts, pod.Name) {
		a.preview.Restarts = append(a.preview.Restarts, pod.Name)
	}
}

// reconsider weighs what the fit cannot know: whether the template reaches the pods.
func (a *pin) reconsider(changes bool) {
	w, verdict := a.workload, &a.preview.Verdict
	held := slices.IndexFunc(a.survey.pods, func(pod *corev1.Pod) bool { return isPending(pod) && w.heldBack(pod) })
	switch {
	case len(a.writes) == 0:
		verdict.Why = fmt.Sprintf("%s is already pinned to %s. %s", w, a.where(), verdict.Why)
		if verdict.Judgement == plan.Helps {
			verdict.Why, verdict.Instead = fmt.Sprintf("%s is already pinned to %s.", w, a.where()), "If its pods do not start, read their Events."
		}
		verdict.Judgement = plan.Impossible
	case !changes && slices.ContainsFunc(a.result.Choices, func(c plan.ZoneChoice) bool { return c.Works && c.Zone == a.result.Zone }):
		*verdict = plan.Verdict{Judgement: plan.Helps, Why: "The template has the right zone, and a Pending pod from an older one blocks the rollout."}
	case verdict.Judgement != plan.Helps:
	case w.spec.Template.Spec.NodeName != "":
		*verdict = plan.Verdict{Judgement: plan.Useless, Why: "The template names its node, so the scheduler has no say.", Instead: "Remove nodeName from the template."}
	case held >= 0:
		*verdict = scheduling.HeldBack(w.rollout(), a.survey.pods[held].Name)
	case w.rollout().Paused:
		*verdict = scheduling.Paused(a.kubectl("rollout", "resume", "deployment/"+w.Name))
	}
}

func (a *pin) warnOfRollout() {
	w, s := a.workload, a.survey
	if s.roomUnknown {
		a.warn("Other namespaces' pods cannot be listed, so the nodes may have less room than was counted.")
	}
	if s.unmade != "" && a.result.ImmediateClass == "" && a.result.Zone != plan.AnyZone {
		a.warn("Replicas still to come get their volumes from class %s, which binds at once and in any zone. One that lands outside zone %s will stay Pending.", s.unmade, a.result.Zone)
	}
	exclusive := func(m scheduling.Mount) bool {
		return m.Volume != nil && !slices.Contains(m.Claim.Modes, corev1.ReadWriteMany) && !slices.Contains(m.Claim.Modes, corev1.ReadOnlyMany)
	}
	placed := slices.ContainsFunc(s.pods, func(pod *corev1.Pod) bool { return pod.Spec.NodeName != "" })
	switch {
	case w.at.kind == "Deployment" && w.spec.Strategy.Type != appsv1.RecreateDeploymentStrategyType && placed && slices.ContainsFunc(s.Mounts, exclusive):
		a.warn("A rolling update keeps the old pod until the new one is Ready, and the volume attaches to one node at a time. If the rollout stalls, use the Recreate strategy.")
	case w.onDelete():
		a.warn("The update strategy is OnDelete: running pods get the pin only when they are deleted.")
	case w.spec.PodManagementPolicy == appsv1.ParallelPodManagement && slices.ContainsFunc(s.pods, isReady):
		a.warn("Pods are replaced from the highest ordinal down, so healthy ones may restart before the Pending one.")
	case w.isCronJob():
		for _, job := range w.status.Active {
			a.warn("Job %s keeps its old placement. If it is stuck, end it: %s", job.Name, a.kubectl("delete", "job", job.Name))
		}
	}
}

func restarts(w *workload, pods []*corev1.Pod) []string {
	var names []string
	for _, pod := range pods {
		if w.rolls(pod) {
			names = append(names, pod.Name)
		}
	}
	return names
}

// controllerTimeout is how long a StatefulSet's controller gets to notice its new template.
const controllerTimeout = 10 * time.Second

var requiredAffinity = []string{"affinity", "nodeAffinity", "requiredDuringSchedulingIgnoredDuringExecution"}

func samePlacement(a, b journal.Placement) bool { return equality.Semantic.DeepEqual(a, b) }

// partitionEdit adds or removes a StatefulSet's update partition of 0.
type partitionEdit struct{ set, unset bool }

// placementWrite patches just the selector keys and the affinity that differ. Its diff shows
// placement alone, because it is recorded and the rest of a template may hold secrets.
func placementWrite(w *workload, from, to journal.Placement, partition partitionEdit) *write {
	// Neither selector may be null, or the patch would replace the whole of it.
	patch := mergePatch{}.turning(encode(labels.Merge(nil, from.NodeSelector)), encode(labels.Merge(nil, to.NodeSelector)), w.templatePath("spec", "nodeSelector")...)
	if !equality.Semantic.DeepEqual(from.Affinity, to.Affinity) {
		patch = patch.with(encode(to.Affinity), append(w.templatePath("spec"), requiredAffinity...)...)
	}
	before, after := placementYAML(from), placementYAML(to)
	const partitionYAML = "updateStrategy:\n  rollingUpdate:\n    partition: 0\n"
	switch {
	case partition.set:
		patch = patch.with(encode(0), "spec", "updateStrategy", "rollingUpdate", "partition")
		after += partitionYAML
	case partition.unset:
		patch = patch.with(nil, "spec", "updateStrategy", "rollingUpdate")
		before += partitionYAML
	}
	return &write{
		Step: plan.Step{Description: "Patch the pod template of " + w.String(), Diff: diff(before, after)},
		verb: verbPatch, object: w.object, patch: patch,
	}
}

func placementYAML(p journal.Placement) string {
	var text string
	if len(p.NodeSelector) > 0 {
		text = toYAML(journal.Placement{NodeSelector: p.NodeSelector})
	}
	if p.Affinity != nil {
		text += toYAML(mergePatch{}.with(encode(p.Affinity), requiredAffinity...))
	}
	return text
}

func (a *pin) apply(ctx context.Context, progress func(string)) (string, error) {
	w, deletions := a.workload, a.writes
	if a.writes[0].verb == verbPatch {
		if err := a.writes[0].whileUnchanged(ctx, a.client); err != nil {
			return "", err
		}
		deletions = a.writes[1:]
	}
	if len(deletions) > 0 {
		progress("Waiting for the StatefulSet's controller to see the new template")
		a.awaitController(ctx)
	}
	for _, deletion := range deletions {
		progress("Deleting Pending pod " + deletion.Name)
		// A pod that has started, or been replaced, since the preview is spared.
		if err := deletion.whileUnchanged(ctx, a.client); err != nil && !errors.Is(err, plan.ErrChanged) {
			return "", partialError{fmt.Errorf("the template is pinned, but pod %s was not deleted: %w", deletion.Name, err)}
		}
	}
	message := fmt.Sprintf("Pinned %s to %s.", w, a.where())
	if a.recovery == nil {
		message += " It takes effect when a pod is next made."
	}
	return message, nil
}

// awaitController keeps a deleted pod from being made again from the old template.
func (a *pin) awaitController(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, controllerTimeout)
	defer cancel()
	poll(ctx, func() bool {
		now, err := a.client.reread(ctx, a.workload)
		return err == nil && now.status.ObservedGeneration >= now.Generation
	})
}

func (a *pin) recovered(ctx context.Context) (bool, string) {
	w, err := a.client.reread(ctx, a.workload)
	if err != nil {
		return false, err.Error()
	}
	if !a.isPinned(&corev1.Pod{Spec: w.spec.Template.Spec}) {
		return false, "Something else has changed the template since, and the pin is gone."
	}
	pods, err := a.client.pods(ctx, w)
	if err != nil {
		return false, err.Error()
	}
	var scheduled, ready int
	for _, pod := range pods {
		if !a.isPinned(pod) && w.rolls(pod) {
			continue
		}
		if pod.Spec.NodeName != "" {
			scheduled++
		}
		if isReady(pod) {
			ready++
		}
	}
	if ready >= w.wanted() {
		return true, fmt.Sprintf("%s has %d of %d pods Ready, pinned to %s.", w, ready, w.wanted(), a.where())
	}
	return false, fmt.Sprintf("Of the %d that %s wants, %d pinned pods are scheduled and %d Ready.", w.wanted(), w, scheduled, ready)
}
