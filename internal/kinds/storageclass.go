package kinds

import (
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/utils/ptr"
)

func init() {
	declareTyped(StorageClasses, ResourceInfo{Group: "storage.k8s.io", Plural: "storageclasses", Kind: "StorageClass"},
		(*Converter).StorageClass, allFields)
}

// StorageClass holds how, and where, a class makes volumes.
type StorageClass struct {
	Meta
	Provisioner       string
	WaitsForConsumer  bool
	Default           bool
	Expandable        bool
	AllowedTopologies []corev1.TopologySelectorTerm
}

// StorageClass converts a StorageClass.
func (c *Converter) StorageClass(s *storagev1.StorageClass) *StorageClass {
	return &StorageClass{
		Meta:             c.meta(&s.ObjectMeta),
		Provisioner:      s.Provisioner,
		WaitsForConsumer: ptr.Deref(s.VolumeBindingMode, "") == storagev1.VolumeBindingWaitForFirstConsumer,
		Default: s.Annotations["storageclass.kubernetes.io/is-default-class"] == "true" ||
			s.Annotations["storageclass.beta.kubernetes.io/is-default-class"] == "true",
		Expandable:        ptr.Deref(s.AllowVolumeExpansion, false),
		AllowedTopologies: s.AllowedTopologies,
	}
}
