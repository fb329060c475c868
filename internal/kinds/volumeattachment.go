package kinds

import (
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/utils/ptr"
)

func init() {
	declareTyped(VolumeAttachments, ResourceInfo{Group: "storage.k8s.io", Plural: "volumeattachments", Kind: "VolumeAttachment"},
		(*Converter).VolumeAttachment, allFields)
}

// VolumeAttachment ties a volume to a node.
type VolumeAttachment struct {
	Meta
	Volume, Node string
	Attached     bool
	Driver       string
	// Error is why it does not attach.
	Error, DetachError string
}

// VolumeAttachment converts a VolumeAttachment.
func (c *Converter) VolumeAttachment(v *storagev1.VolumeAttachment) *VolumeAttachment {
	errorOf := func(e *storagev1.VolumeError) string {
		return storageError(ptr.Deref(e, storagev1.VolumeError{}).Message)
	}
	return &VolumeAttachment{Meta: c.meta(&v.ObjectMeta), Volume: ptr.Deref(v.Spec.Source.PersistentVolumeName, ""), Node: c.share(v.Spec.NodeName),
		Attached: v.Status.Attached, Driver: c.share(v.Spec.Attacher), Error: errorOf(v.Status.AttachError), DetachError: errorOf(v.Status.DetachError)}
}
