package wire

import (
	"bytes"

	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds/mask"
)

// fromProtobuf prunes an object, and leaves the decoding of the rest to the official code.
func (d *Decoder) fromProtobuf(data []byte) (kinds.Object, error) {
	if d.typed == nil {
		return nil, malformed(d.resource.Info().Plural + " in protobuf")
	}
	if err := kinds.CheckProtobuf(data); err != nil {
		return nil, malformed(err.Error())
	}
	if d.resource == kinds.Pods {
		if pod := d.untroubledPod(data); pod != nil {
			return pod, nil
		}
	}
	d.reset()
	protobuf := d.resource.Info().Protobuf
	if err := d.unmarshal(protobuf.Mask(), data); err != nil {
		return nil, err
	}
	return protobuf.Convert(d.converter, d.typed), nil
}

// reset empties the reused object, but keeps the room of a slice's labels and endpoints, which the converter copies.
func (d *Decoder) reset() {
	if slice, ok := d.typed.(*discoveryv1.EndpointSlice); ok {
		clear(slice.Labels)
		*slice = discoveryv1.EndpointSlice{ObjectMeta: metav1.ObjectMeta{Labels: slice.Labels}, Endpoints: slice.Endpoints[:0]}
	} else {
		d.typed.Reset()
	}
}

func (d *Decoder) unmarshal(m *mask.Mask, data []byte) error {
	var ok bool
	if d.pruned, ok = m.Prune(d.pruned[:0], data); !ok {
		return errFraming
	}
	if err := d.typed.Unmarshal(d.pruned); err != nil {
		return malformed(err.Error())
	}
	return nil
}

// podMemory holds the shared parts of the last pod, and room for the next one's own.
type podMemory struct {
	labels, spec       sharedPart
	volumes            []corev1.Volume
	conditions         []corev1.PodCondition
	addresses          []corev1.PodIP
	states, initStates []corev1.ContainerStatus
}

type sharedPart struct {
	encoded []byte
	decoded *corev1.Pod
}

// untroubledPod is the short way for most of a fleet, which is Ready pods much like the one before.
// It returns nil for a pod that needs the full mask, or is malformed.
func (d *Decoder) untroubledPod(data []byte) *kinds.Pod {
	masks, memory := &kinds.UntroubledPodMasks, &d.pods
	pod, isPod := d.typed.(*corev1.Pod)
	if !isPod || !d.recall(&memory.labels, masks.Labels(), data) || !d.recall(&memory.spec, masks.Spec(), data) {
		return nil
	}
	*pod = corev1.Pod{ObjectMeta: memory.labels.decoded.ObjectMeta, Spec: memory.spec.decoded.Spec}
	pod.Spec.Volumes, pod.Status.Conditions, pod.Status.PodIPs = memory.volumes[:0], memory.conditions[:0], memory.addresses[:0]
	pod.Status.ContainerStatuses, pod.Status.InitContainerStatuses = memory.states[:0], memory.initStates[:0]
	if d.unmarshal(masks.Own(), data) != nil || kinds.HasRestarted(&pod.Status) {
		return nil
	}
	memory.volumes, memory.conditions, memory.addresses = pod.Spec.Volumes, pod.Status.Conditions, pod.Status.PodIPs
	memory.states, memory.initStates = pod.Status.ContainerStatuses, pod.Status.InitContainerStatuses
	if converted := d.converter.Pod(pod); converted.Trouble == nil {
		return converted
	}
	return nil
}

// deletedPod has only the pod's key, since deletions are a large part of any churn.
func deletedPod(data []byte) *kinds.Meta {
	meta := mask.Field(data, objectMeta)
	return &kinds.Meta{Key: kinds.Key{Namespace: string(mask.Field(meta, metaNamespace)), Name: string(mask.Field(meta, metaName))}}
}

// recall makes part.decoded what the mask keeps of data.
func (d *Decoder) recall(part *sharedPart, m *mask.Mask, data []byte) bool {
	var ok bool
	if d.pruned, ok = m.Prune(d.pruned[:0], data); !ok {
		return false
	}
	if part.decoded == nil {
		part.decoded = &corev1.Pod{}
	} else if bytes.Equal(d.pruned, part.encoded) {
		return true
	}
	// An untroubled pod keeps none of these, so their room is used again.
	old := part.decoded
	clear(old.Labels)
	*old = corev1.Pod{ObjectMeta: metav1.ObjectMeta{Labels: old.Labels, OwnerReferences: old.OwnerReferences[:0]},
		Spec: corev1.PodSpec{Containers: old.Spec.Containers[:0], InitContainers: old.Spec.InitContainers[:0], Tolerations: old.Spec.Tolerations[:0]}}
	part.encoded = append(part.encoded[:0], d.pruned...)
	if part.decoded.Unmarshal(d.pruned) != nil {
		part.decoded = nil
		return false
	}
	return true
}
