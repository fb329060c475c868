package control

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"maps"
	"slices"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/rand"

	"github.com/kubectl-fleet/kubectl-fleet/internal/demo/fixture"
	"github.com/kubectl-fleet/kubectl-fleet/internal/demo/sim"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
)

func digest(data []byte) string {
	return rand.SafeEncodeString(fmt.Sprintf("%010d", crc32.ChecksumIEEE(data)))
}

func revisionOf(template *corev1.PodTemplateSpec) string {
	encoded, _ := template.Marshal() // generated code that cannot fail for this type
	return digest(encoded)
}

func newPod(template *corev1.PodTemplateSpec, namespace, name string, owners []metav1.OwnerReference) *corev1.Pod {
	template = template.DeepCopy()
	pod := &corev1.Pod{ObjectMeta: template.ObjectMeta, Spec: template.Spec, Status: corev1.PodStatus{Phase: corev1.PodPending}}
	pod.Namespace, pod.Name, pod.OwnerReferences = namespace, name, owners
	return pod
}

func selects(selector map[string]string, namespace string, pod *corev1.Pod) bool {
	return pod.Namespace == namespace && len(selector) > 0 && labels.ValidatedSetSelector(selector).Matches(labels.Set(pod.Labels))
}

func countReady(pods []*corev1.Pod) int32 {
	var ready int32
	for _, pod := range pods {
		if fixture.IsReady(pod) {
			ready++
		}
	}
	return ready
}

func (p *Plane) syncDeployments() {
	pods := sim.List(p.Cluster, &corev1.Pod{})
	for _, d := range sim.List(p.Cluster, &appsv1.Deployment{}) {
		revision := revisionOf(&d.Spec.Template)
		var current, old []*corev1.Pod
		for _, pod := range pods {
			switch {
			case !selects(d.Spec.Selector.MatchLabels, d.Namespace, pod) || pod.DeletionTimestamp != nil:
			case pod.Labels[appsv1.DefaultDeploymentUniqueLabelKey] == revision:
				current = append(current, pod)
			default:
				old = append(old, pod)
			}
		}
		p.rollOut(d, revision, current, old)
		ready := countReady(current) + countReady(old)
		status := appsv1.DeploymentStatus{
			ObservedGeneration: d.Generation, Replicas: int32(len(current) + len(old)), UpdatedReplicas: int32(len(current)),
			ReadyReplicas: ready, AvailableReplicas: ready, UnavailableReplicas: max(0, *d.Spec.Replicas-ready),
			Conditions: p.progress(d, revision, len(old) == 0 && countReady(current) >= *d.Spec.Replicas),
		}
		if !equality.Semantic.DeepEqual(status, d.Status) {
			sim.Edit(p.Cluster, d, func(d *appsv1.Deployment) { d.Status = status })
		}
	}
}

// rollOut starts all the new pods at once, and ends an old one only when that loses no capacity.
func (p *Plane) rollOut(d *appsv1.Deployment, revision string, current, old []*corev1.Pod) {
	want := int(*d.Spec.Replicas)
	recreate := d.Spec.Strategy.Type == appsv1.RecreateDeploymentStrategyType
	spare := int(countReady(current)+countReady(old)) - want
	for _, pod := range old {
		if fixture.IsReady(pod) {
			if spare--; spare < 0 && !recreate {
				continue
			}
		}
		p.delete(pod)
	}
	// A ReplicaSet that shrinks keeps its Ready pods.
	slices.SortStableFunc(current, func(a, b *corev1.Pod) int { return int(countReady([]*corev1.Pod{b}) - countReady([]*corev1.Pod{a})) })
	for _, pod := range current[min(want, len(current)):] {
		p.delete(pod)
	}
	if len(current) >= want || recreate && len(old) > 0 {
		return
	}
	set := p.replicaSet(d, revision)
	for range want - len(current) {
		name := set.Name + "-" + digest([]byte(p.Name() + strconv.Itoa(p.next())))[5:]
		p.Put(newPod(&set.Spec.Template, d.Namespace, name, ownedBy(set, appsv1.SchemeGroupVersion.WithKind("ReplicaSet"))))
	}
}

// syncStatefulSets never replaces a pod that is not Ready, which is why a real one that is stuck
// blocks its own fix.
func (p *Plane) syncStatefulSets() {
	for _, set := range sim.List(p.Cluster, &appsv1.StatefulSet{}) {
		revision := set.Name + "-" + revisionOf(&set.Spec.Template)
		var pods []*corev1.Pod
		for ordinal := range *set.Spec.Replicas {
			pods = append(pods, p.statefulPod(set, fmt.Sprintf("%s-%d", set.Name, ordinal), revision))
		}
		outdated := slices.DeleteFunc(slices.Clone(pods), func(pod *corev1.Pod) bool { return pod.Labels[appsv1.StatefulSetRevisionLabel] == revision })
		ready := countReady(pods)
		if len(outdated) > 0 && int(ready) == len(pods) {
			p.delete(outdated[len(outdated)-1])
		}
		status := appsv1.StatefulSetStatus{
			ObservedGeneration: set.Generation, Replicas: int32(len(pods)), UpdatedReplicas: int32(len(pods) - len(outdated)),
			ReadyReplicas: ready, AvailableReplicas: ready, UpdateRevision: revision,
		}
		if !equality.Semantic.DeepEqual(status, set.Status) {
			sim.Edit(p.Cluster, set, func(set *appsv1.StatefulSet) { set.Status = status })
		}
	}
}

// statefulPod returns the pod of this name, which it creates, with its claims, if need be.
func (p *Plane) statefulPod(set *appsv1.StatefulSet, name, revision string) *corev1.Pod {
	if pod, found := sim.Get(p.Cluster, &corev1.Pod{ObjectMeta: named(set.Namespace, name)}); found {
		return pod
	}
	pod := newPod(&set.Spec.Template, set.Namespace, name, ownedBy(set, appsv1.SchemeGroupVersion.WithKind("StatefulSet")))
	maps.Copy(pod.Labels, map[string]string{appsv1.StatefulSetRevisionLabel: revision, appsv1.StatefulSetPodNameLabel: name})
	for _, template := range set.Spec.VolumeClaimTemplates {
		claim := template.DeepCopy()
		claim.ObjectMeta, claim.Status.Phase = named(set.Namespace, template.Name+"-"+name), corev1.ClaimPending
		if _, found := sim.Get(p.Cluster, claim); !found {
			p.Put(claim)
		}
		source := corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: claim.Name}}
		pod.Spec.Volumes = append(pod.Spec.Volumes, corev1.Volume{Name: template.Name, VolumeSource: source})
	}
	p.Put(pod)
	return pod
}

// revisionHistory is how many earlier ReplicaSets a Deployment keeps.
const revisionHistory = 2

func numberOf(set *appsv1.ReplicaSet) int {
	number, _ := strconv.Atoi(set.Annotations[kinds.RevisionAnnotation]) // 0 for one that a test put there
	return number
}

// replicaSet returns the one for a Deployment's template. A template that comes back, as in a
// rollback, keeps its ReplicaSet and gets the next revision.
func (p *Plane) replicaSet(d *appsv1.Deployment, revision string) *appsv1.ReplicaSet {
	name := d.Name + "-" + revision
	history := slices.DeleteFunc(sim.List(p.Cluster, &appsv1.ReplicaSet{}), func(set *appsv1.ReplicaSet) bool { return !metav1.IsControlledBy(set, d) })
	slices.SortFunc(history, func(a, b *appsv1.ReplicaSet) int { return cmp.Compare(numberOf(b), numberOf(a)) })
	if len(history) > 0 && history[0].Name == name {
		return history[0]
	}
	set := &appsv1.ReplicaSet{
		ObjectMeta: named(d.Namespace, name),
		Spec:       appsv1.ReplicaSetSpec{Replicas: d.Spec.Replicas, Selector: d.Spec.Selector, Template: *d.Spec.Template.DeepCopy()},
	}
	set.OwnerReferences = ownedBy(d, appsv1.SchemeGroupVersion.WithKind("Deployment"))
	set.Spec.Template.Labels[appsv1.DefaultDeploymentUniqueLabelKey] = revision
	set.Labels, set.Annotations = set.Spec.Template.Labels, map[string]string{kinds.RevisionAnnotation: "1"}
	if cause := d.Annotations[kinds.ChangeCauseAnnotation]; cause != "" {
		set.Annotations[kinds.ChangeCauseAnnotation] = cause
	}
	for i, earlier := range history {
		switch {
		case earlier.Name == name:
			set.UID, set.CreationTimestamp = earlier.UID, earlier.CreationTimestamp
			set.Annotations[kinds.RevisionAnnotation+"-history"] = earlier.Annotations[kinds.RevisionAnnotation]
		case i == 0:
			set.Annotations[kinds.RevisionAnnotation] = strconv.Itoa(numberOf(earlier) + 1)
			sim.Edit(p.Cluster, earlier, func(set *appsv1.ReplicaSet) { set.Spec.Replicas = new(int32(0)) })
		case i >= revisionHistory:
			p.Remove(earlier)
		}
	}
	p.Put(set)
	sim.Edit(p.Cluster, d, func(d *appsv1.Deployment) {
		metav1.SetMetaDataAnnotation(&d.ObjectMeta, kinds.RevisionAnnotation, set.Annotations[kinds.RevisionAnnotation])
	})
	return set
}

// progress is a Deployment's Progressing condition, whose time moves only when a rollout begins or ends.
func (p *Plane) progress(d *appsv1.Deployment, revision string, complete bool) []appsv1.DeploymentCondition {
	name := d.Name + "-" + revision
	done := appsv1.DeploymentCondition{Reason: "NewReplicaSetAvailable", Message: `ReplicaSet "` + name + `" has successfully progressed.`}
	next := appsv1.DeploymentCondition{Reason: "ReplicaSetUpdated", Message: `ReplicaSet "` + name + `" is progressing.`}
	if complete {
		next = done
	}
	next.Type, next.Status = appsv1.DeploymentProgressing, corev1.ConditionTrue
	next.LastUpdateTime, next.LastTransitionTime = metav1.NewTime(p.Now()), d.CreationTimestamp
	if held := d.Status.Conditions; len(held) > 0 && (held[0].Message == done.Message || held[0].Message == next.Message) {
		return held
	}
	return []appsv1.DeploymentCondition{next}
}
