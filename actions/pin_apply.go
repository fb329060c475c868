package actions

import (
	"context"
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/kubectl-fleet/kubectl-fleet/internal/model/plan"
	"github.com/kubectl-fleet/kubectl-fleet/internal/storage/journal"
)

// controllerTimeout is how long a StatefulSet's controller gets to notice its new template.
const controllerTimeout = 10 * time.Second

var requiredAffinity = []string{"affinity", "nodeAffinity", "requiredDuringSchedulingIgnoredDuringExecution"}

func samePlacement(a, b journal.Placement) bool { return equality.Semantic.DeepEqual(a, b) }

// partitionEdit adds or removes a StatefulSet's update partition of 0.
type partitionEdit struct{ set, unset bool }

// placementWrite patches just the selector keys and the affinity that differ. Its diff shows
// placement alone, because it is recorded and the rest of a template may hold secrets.
func placementWrite(w *workload, from, to journal.Placement, partition partitionEdit) *write {
	patch := mergePatch{}
	for key := range from.NodeSelector {
		if _, kept := to.NodeSelector[key]; !kept {
			patch = patch.with(nil, w.templatePath("spec", "nodeSelector", key)...)
		}
	}
	for key, value := range to.NodeSelector {
		if had, found := from.NodeSelector[key]; !found || had != value {
			patch = patch.with(encode(value), w.templatePath("spec", "nodeSelector", key)...)
		}
	}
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
