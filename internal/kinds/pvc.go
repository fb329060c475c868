package kinds

import (
	"cmp"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
)

func init() {
	declareTyped(PVCs, ResourceInfo{Plural: "persistentvolumeclaims", Short: "pvc", Kind: "PersistentVolumeClaim", Namespaced: true},
		(*Converter).PVC, annotationMeta+"Spec Status")
}

// PVC is a PersistentVolumeClaim.
type PVC struct {
	Meta
	Phase corev1.PersistentVolumeClaimPhase
	// Class takes the beta annotation into account. ClassSet tells an empty class from an unset one.
	Class        string
	ClassSet     bool
	Volume       string
	SelectedNode string
	// Provisioner is the driver that the claim was handed to.
	Provisioner string
	Modes       []corev1.PersistentVolumeAccessMode
	Bytes       int64
	Block       bool
	// AttributesClass, Selector and Source are kept until the claim is bound, and Finalizers once it is being deleted.
	AttributesClass string
	Selector        *metav1.LabelSelector
	Source          *DataSource
	Finalizers      []string
	// Capacity is the size that it has, and Conditions are about a change of that.
	Capacity   int64
	Conditions Conditions
	// Infeasible is set when the driver has refused the new size for good.
	Infeasible bool
}

// DataSource is what a new volume is filled from.
type DataSource struct {
	Kind string
	Key
}

// PVC converts a PersistentVolumeClaim.
func (c *Converter) PVC(p *corev1.PersistentVolumeClaim) *PVC {
	_, annotated := p.Annotations[corev1.BetaStorageClassAnnotation]
	c.modes = shareSlice(c.modes, p.Spec.AccessModes)
	claim := &PVC{
		Meta:         c.meta(&p.ObjectMeta),
		Phase:        p.Status.Phase,
		Class:        c.share(classOf(p.Annotations, ptr.Deref(p.Spec.StorageClassName, ""))),
		ClassSet:     annotated || p.Spec.StorageClassName != nil,
		Volume:       p.Spec.VolumeName,
		SelectedNode: p.Annotations["volume.kubernetes.io/selected-node"],
		Provisioner:  c.share(cmp.Or(p.Annotations["volume.kubernetes.io/storage-provisioner"], p.Annotations["volume.beta.kubernetes.io/storage-provisioner"])),
		Modes:        c.modes,
		Bytes:        p.Spec.Resources.Requests.Storage().Value(),
		Block:        ptr.Deref(p.Spec.VolumeMode, "") == corev1.PersistentVolumeBlock,
	}
	claim.Phase = corev1.PersistentVolumeClaimPhase(c.share(string(cmp.Or(claim.Phase, corev1.ClaimPending))))
	if claim.Phase == corev1.ClaimPending {
		claim.Selector, claim.Source = p.Spec.Selector, dataSourceOf(p)
		claim.AttributesClass = ptr.Deref(p.Spec.VolumeAttributesClassName, "")
	}
	if claim.Deleting() {
		claim.Finalizers = p.Finalizers
	}
	claim.Capacity = p.Status.Capacity.Storage().Value()
	status := p.Status.AllocatedResourceStatuses[corev1.ResourceStorage]
	claim.Infeasible = status == corev1.PersistentVolumeClaimControllerResizeInfeasible || status == corev1.PersistentVolumeClaimNodeResizeInfeasible
	for _, condition := range p.Status.Conditions {
		if condition.Status == corev1.ConditionTrue && strings.Contains(string(condition.Type), "Resiz") {
			claim.Conditions = append(claim.Conditions, Condition{Type: string(condition.Type), Status: metav1.ConditionTrue, Reason: condition.Reason,
				Message: storageError(condition.Message), Since: TimeOf(condition.LastTransitionTime.Time)})
		}
	}
	return claim
}

func dataSourceOf(p *corev1.PersistentVolumeClaim) *DataSource {
	if ref := p.Spec.DataSourceRef; ref != nil {
		return &DataSource{ref.Kind, Key{Namespace: cmp.Or(ptr.Deref(ref.Namespace, ""), p.Namespace), Name: ref.Name}}
	}
	if ref := p.Spec.DataSource; ref != nil {
		return &DataSource{ref.Kind, Key{Namespace: p.Namespace, Name: ref.Name}}
	}
	return nil
}

// classOf lets the beta annotation override the field. The library that does the same would link
// in all of client-go's API groups.
func classOf(annotations map[string]string, field string) string {
	if class, annotated := annotations[corev1.BetaStorageClassAnnotation]; annotated {
		return class
	}
	return field
}
