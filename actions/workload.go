package actions

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"

	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/storage/journal"
)

// pinnable are the kinds whose pod template a pin can change.
var pinnable = []string{"Deployment", "StatefulSet", "CronJob"}

// workload is an object of a pinnable kind. What only the other kinds have is zero.
type workload struct {
	*object
	spec struct {
		appsv1.StatefulSetSpec
		Paused   bool
		Strategy appsv1.DeploymentStrategy
	}
	status struct {
		ObservedGeneration int64
		Active             []corev1.ObjectReference
	}
}

func workloadOf(o *object) (*workload, error) {
	w := &workload{object: o}
	return w, errors.Join(decodeField(o.body, &w.spec, "spec"), decodeField(o.body, &w.spec.Template, o.templatePath()...), decodeField(o.body, &w.status, "status"))
}

// reread gives the workload as it is now.
func (c *client) reread(ctx context.Context, w *workload) (*workload, error) {
	o, err := c.object(ctx, w.at, w.key())
	if err != nil {
		return nil, err
	}
	return workloadOf(o)
}

func (w *workload) isSet() bool     { return w.at.kind == "StatefulSet" }
func (w *workload) isCronJob() bool { return w.at.kind == "CronJob" }
func (w *workload) wanted() int     { return int(ptr.Deref(w.spec.Replicas, 1)) }

func placementOf(spec *corev1.PodSpec) journal.Placement {
	placement := journal.Placement{NodeSelector: spec.NodeSelector}
	if spec.Affinity != nil && spec.Affinity.NodeAffinity != nil {
		placement.Affinity = spec.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution
	}
	return placement
}

func (w *workload) rollout() kinds.Rollout {
	rollout := kinds.RolloutOf(&appsv1.StatefulSet{Spec: w.spec.StatefulSetSpec})
	rollout.Paused = w.spec.Paused
	return rollout
}

func (w *workload) onDelete() bool {
	return w.spec.UpdateStrategy.Type == appsv1.OnDeleteStatefulSetStrategyType
}

// heldBack reports whether a partition keeps a StatefulSet's pod on the old template.
func (w *workload) heldBack(pod *corev1.Pod) bool {
	ordinal, _ := ordinalOf(pod.Name, w.Name)
	return w.rollout().HoldsBack(ordinal)
}

// rolls reports whether the controller will replace a pod once the template has changed.
func (w *workload) rolls(pod *corev1.Pod) bool {
	return !w.isCronJob() && !w.onDelete() && !w.heldBack(pod) && !w.rollout().Paused
}

// ordinalOf reads the N of "prefix-N".
func ordinalOf(name, prefix string) (int, bool) {
	digits, found := strings.CutPrefix(name, prefix+"-")
	ordinal, err := strconv.Atoi(digits)
	return ordinal, found && err == nil && ordinal >= 0 && strconv.Itoa(ordinal) == digits
}

// ordinalOfClaim reports which replica of a StatefulSet a claim was made for.
func (w *workload) ordinalOfClaim(claim string) (int, bool) {
	for _, template := range w.spec.VolumeClaimTemplates {
		if ordinal, found := ordinalOf(claim, template.Name+"-"+w.Name); found {
			return ordinal, true
		}
	}
	return 0, false
}

func (w *workload) mounts(claim string) bool {
	_, templated := w.ordinalOfClaim(claim)
	return templated || slices.ContainsFunc(w.spec.Template.Spec.Volumes, func(v corev1.Volume) bool {
		return v.PersistentVolumeClaim != nil && v.PersistentVolumeClaim.ClaimName == claim
	})
}

// pods lists the workload's pods that are neither finished nor on their way out.
func (c *client) pods(ctx context.Context, w *workload) ([]*corev1.Pod, error) {
	selector := labels.SelectorFromSet(w.spec.Template.Labels)
	owns := func(owner *metav1.OwnerReference) bool {
		return w.isSet() && owner.UID == w.UID || w.at.kind == "Deployment" && owner.Kind == "ReplicaSet" && strings.HasPrefix(owner.Name, w.Name+"-")
	}
	if w.isCronJob() {
		owns = func(owner *metav1.OwnerReference) bool {
			return slices.ContainsFunc(w.status.Active, func(job corev1.ObjectReference) bool { return job.UID == owner.UID })
		}
	} else if own, err := metav1.LabelSelectorAsSelector(w.spec.Selector); err == nil {
		selector = own
	}
	var pods []*corev1.Pod
	err := each(ctx, c, kinds.Pods, w.Namespace, selector.String(), func(pod *corev1.Pod) {
		if owner := metav1.GetControllerOf(pod); owner != nil && owns(owner) && isLive(pod) {
			pods = append(pods, pod)
		}
	})
	if err != nil {
		return nil, fmt.Errorf("cannot list the pods of %s: %w", w, err)
	}
	return pods, nil
}

func isLive(pod *corev1.Pod) bool {
	return pod.DeletionTimestamp == nil && pod.Status.Phase != corev1.PodSucceeded && pod.Status.Phase != corev1.PodFailed
}

func isPending(pod *corev1.Pod) bool {
	return pod.Status.Phase == corev1.PodPending || pod.Status.Phase == ""
}

func isReady(pod *corev1.Pod) bool {
	return slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue
	})
}
