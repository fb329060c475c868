package kinds

import (
	"fmt"
	"slices"
	"strings"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	csitranslation "k8s.io/csi-translation-lib"
	"k8s.io/utils/ptr"
)

func init() {
	declareTyped(PVs, ResourceInfo{Plural: "persistentvolumes", Short: "pv", Kind: "PersistentVolume"},
		(*Converter).PV, labelMeta+annotationMeta+"Spec Status")
}

// PV is a PersistentVolume.
type PV struct {
	Meta
	// Topology holds only the zone and region labels.
	Topology Labels
	Affinity *corev1.NodeSelector
	// Migrated is the affinity of an in-tree volume after translation to CSI, which is what the
	// scheduler checks on a node that has the driver.
	Migrated *corev1.NodeSelector
	Driver   string
	Class    string
	Phase    corev1.PersistentVolumePhase
	Claim    Key
	ClaimUID string
	Modes    []corev1.PersistentVolumeAccessMode
	Bytes    int64
	Block    bool
	// AttributesClass must be the same as a claim's for the two to bind.
	AttributesClass string
	// Labels are all of them, for a claim's selector.
	Labels Labels
	// Handle is a CSI driver's name for the disk, and Server the host of an NFS, SMB or iSCSI volume.
	Handle, Server string
	// InTreeName is what a Node's status calls an in-tree volume that is attached to it, after "kubernetes.io/".
	InTreeName string
	// Provisioner made the volume, and is empty for one made by hand.
	Provisioner string
	// Reclaim is what happens to the disk when the claim goes, and Failure why that did not work.
	Reclaim corev1.PersistentVolumeReclaimPolicy
	Failure string
	// PhaseSince is unset before Kubernetes 1.29.
	PhaseSince Time
	// Finalizers are kept once it is being deleted.
	Finalizers []string
	// KeepsOwners is set for in-tree volumes to which fsGroup does not apply.
	KeepsOwners bool
}

// PV converts a PersistentVolume.
func (c *Converter) PV(p *corev1.PersistentVolume) *PV {
	topology := map[string]string{}
	for _, key := range []string{corev1.LabelTopologyZone, corev1.LabelTopologyRegion, corev1.LabelFailureDomainBetaZone, corev1.LabelFailureDomainBetaRegion} {
		if value, set := p.Labels[key]; set {
			topology[key] = value
		}
	}
	c.modes = shareSlice(c.modes, p.Spec.AccessModes)
	volume := &PV{
		Meta:     c.meta(&p.ObjectMeta),
		Topology: c.labels(topology),
		Affinity: c.affinities.share(requiredAffinity(p)),
		Class:    c.share(classOf(p.Annotations, p.Spec.StorageClassName)),
		Phase:    corev1.PersistentVolumePhase(c.share(string(p.Status.Phase))),
		Modes:    c.modes,
		Bytes:    p.Spec.Capacity.Storage().Value(),
		Block:    ptr.Deref(p.Spec.VolumeMode, "") == corev1.PersistentVolumeBlock,
	}
	volume.Labels, volume.Provisioner = c.labels(p.Labels), c.share(p.Annotations["pv.kubernetes.io/provisioned-by"])
	volume.Reclaim, volume.Failure = corev1.PersistentVolumeReclaimPolicy(c.share(string(p.Spec.PersistentVolumeReclaimPolicy))), storageError(p.Status.Message)
	volume.KeepsOwners = p.Spec.NFS != nil || p.Spec.HostPath != nil || p.Spec.CephFS != nil || p.Spec.Glusterfs != nil || p.Spec.AzureFile != nil
	volume.PhaseSince = optionalTime(p.Status.LastPhaseTransitionTime)
	if volume.Deleting() {
		volume.Finalizers = p.Finalizers
	}
	volume.InTreeName, volume.AttributesClass = inTreeName(&p.Spec.PersistentVolumeSource), c.share(ptr.Deref(p.Spec.VolumeAttributesClassName, ""))
	if p.Spec.NFS != nil {
		volume.Server = c.share(p.Spec.NFS.Server)
	} else if p.Spec.ISCSI != nil {
		volume.Server = c.share(p.Spec.ISCSI.TargetPortal)
	}
	if ref := p.Spec.ClaimRef; ref != nil {
		volume.Claim, volume.ClaimUID = Key{Namespace: c.share(ref.Namespace), Name: ref.Name}, string(ref.UID)
	}
	if p.Spec.CSI != nil {
		volume.Driver, volume.Handle = c.share(p.Spec.CSI.Driver), p.Spec.CSI.VolumeHandle
		volume.Server = c.share(serverIn(p.Spec.CSI.VolumeAttributes))
	} else if translated := translate(p); translated != nil {
		volume.Driver, volume.Migrated = c.share(translated.Spec.CSI.Driver), requiredAffinity(translated)
	}
	return volume
}

// serverIn reads the attribute that NFS drivers use, and the //host/share of SMB's.
func serverIn(attributes map[string]string) string {
	if path, isShare := strings.CutPrefix(attributes["source"], "//"); isShare {
		host, _, _ := strings.Cut(path, "/")
		return host
	}
	return attributes["server"]
}

// IsShare reports whether the volume is a filesystem that a server provides over the network.
func (v *PV) IsShare() bool {
	return v.Server != "" && !strings.HasPrefix(v.InTreeName, "iscsi/") || IsShareDriver(v.Driver)
}

// IsShareDriver goes by a CSI driver's name.
func IsShareDriver(name string) bool {
	return slices.ContainsFunc([]string{"nfs", "efs.", "smb", "file.csi", "filestore"}, func(part string) bool { return strings.Contains(name, part) })
}

func inTreeName(v *corev1.PersistentVolumeSource) string {
	switch {
	case v.ISCSI != nil:
		return fmt.Sprintf("iscsi/%s:%s:%d", v.ISCSI.TargetPortal, v.ISCSI.IQN, v.ISCSI.Lun)
	case v.RBD != nil:
		return "rbd/" + v.RBD.RBDPool + ":" + v.RBD.RBDImage
	case v.AWSElasticBlockStore != nil:
		return "aws-ebs/" + v.AWSElasticBlockStore.VolumeID
	case v.GCEPersistentDisk != nil:
		return "gce-pd/" + v.GCEPersistentDisk.PDName
	case v.AzureDisk != nil:
		return "azure-disk/" + v.AzureDisk.DataDiskURI
	case v.Cinder != nil:
		return "cinder/" + v.Cinder.VolumeID
	case v.VsphereVolume != nil:
		return "vsphere-volume/" + v.VsphereVolume.VolumePath
	}
	return ""
}

// translate gives an in-tree volume in its CSI form, or nil. Only the topology matters here, so
// the disk's identity is replaced: the library refuses, or panics on, ones that it cannot parse.
func translate(p *corev1.PersistentVolume) *corev1.PersistentVolume {
	bare := &corev1.PersistentVolume{}
	bare.Labels, bare.Spec.NodeAffinity = p.Labels, p.Spec.NodeAffinity
	if requiredAffinity(p) == nil {
		bare.Spec.NodeAffinity = nil
	}
	switch source := &bare.Spec.PersistentVolumeSource; {
	case p.Spec.AWSElasticBlockStore != nil:
		source.AWSElasticBlockStore = &corev1.AWSElasticBlockStoreVolumeSource{VolumeID: "vol-0"}
	case p.Spec.GCEPersistentDisk != nil:
		source.GCEPersistentDisk = &corev1.GCEPersistentDiskVolumeSource{}
	case p.Spec.AzureDisk != nil:
		source.AzureDisk = &corev1.AzureDiskVolumeSource{}
	case p.Spec.Cinder != nil:
		source.Cinder = &corev1.CinderPersistentVolumeSource{}
	case p.Spec.VsphereVolume != nil:
		source.VsphereVolume = &corev1.VsphereVirtualDiskVolumeSource{}
	default:
		return nil
	}
	translated, err := csitranslation.New().TranslateInTreePVToCSI(logr.Discard(), bare)
	if err != nil {
		return nil
	}
	return translated
}

func requiredAffinity(p *corev1.PersistentVolume) *corev1.NodeSelector {
	return ptr.Deref(p.Spec.NodeAffinity, corev1.VolumeNodeAffinity{}).Required
}
