package wire

import (
	"bytes"
	"cmp"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds/mask"
)

// podMemory holds the parts of the last pods that their replicas share.
type podMemory struct{ labels, spec, troubledSpec sharedPart }

type sharedPart struct {
	encoded []byte
	decoded *corev1.Pod
}

// pod makes use of most pods being much like the one before.
func (d *Decoder) pod(data []byte) (kinds.Object, error) {
	masks, pod := &kinds.PodMasks, d.typed.(*corev1.Pod)
	spec, specMask := &d.pods.spec, masks.Spec
	err := d.ownPart(pod, masks.Own(), data)
	if err == nil && kinds.InTrouble(pod) {
		spec, specMask = &d.pods.troubledSpec, masks.TroubledSpec
		err = d.ownPart(pod, masks.TroubledOwn(), data)
	}
	if err := cmp.Or(err, d.recall(&d.pods.labels, masks.Labels(), data), d.recall(spec, specMask(), data)); err != nil {
		return nil, err
	}
	pod.Labels, pod.OwnerReferences = d.pods.labels.decoded.Labels, d.pods.labels.decoded.OwnerReferences
	node, volumes := pod.Spec.NodeName, pod.Spec.Volumes
	pod.Spec = spec.decoded.Spec
	pod.Spec.NodeName, pod.Spec.Volumes = node, volumes
	return d.converter.Pod(pod), nil
}

// ownPart uses the room of the last pod's lists again, since no slim pod keeps them.
func (d *Decoder) ownPart(pod *corev1.Pod, m *mask.Mask, data []byte) error {
	status := &pod.Status
	*pod = corev1.Pod{Spec: corev1.PodSpec{Volumes: pod.Spec.Volumes[:0]}, Status: corev1.PodStatus{Conditions: status.Conditions[:0], PodIPs: status.PodIPs[:0],
		ContainerStatuses: status.ContainerStatuses[:0], InitContainerStatuses: status.InitContainerStatuses[:0]}}
	return d.unmarshal(m, data)
}

// recall makes part.decoded what the mask keeps of data.
func (d *Decoder) recall(part *sharedPart, m *mask.Mask, data []byte) error {
	var ok bool
	if d.pruned, ok = m.Prune(d.pruned[:0], data); !ok {
		return errFraming
	}
	if part.decoded == nil {
		part.decoded = &corev1.Pod{}
	} else if bytes.Equal(d.pruned, part.encoded) {
		return nil
	}
	// A slim pod keeps none of these, so their room is used again. Only one in trouble keeps its tolerations.
	old := part.decoded
	clear(old.Labels)
	*old = corev1.Pod{ObjectMeta: metav1.ObjectMeta{Labels: old.Labels, OwnerReferences: old.OwnerReferences[:0]},
		Spec: corev1.PodSpec{Containers: old.Spec.Containers[:0], InitContainers: old.Spec.InitContainers[:0], Tolerations: old.Spec.Tolerations[:0]}}
	if part == &d.pods.troubledSpec {
		old.Spec.Tolerations = nil
	}
	part.encoded = append(part.encoded[:0], d.pruned...)
	if err := old.Unmarshal(d.pruned); err != nil {
		part.decoded = nil
		return malformed(err.Error())
	}
	return nil
}

// deletedPod has only the pod's key, since deletions are a large part of any churn.
func deletedPod(data []byte) *kinds.Meta {
	meta := mask.Field(data, objectMeta)
	return &kinds.Meta{Key: kinds.Key{Namespace: string(mask.Field(meta, metaNamespace)), Name: string(mask.Field(meta, metaName))}}
}
