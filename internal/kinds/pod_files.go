package kinds

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
)

// Files is what decides whether a container can find, read and write a path.
type Files struct {
	Mounts []VolumeMount
	// ReadOnlyRoot is readOnlyRootFilesystem.
	ReadOnlyRoot bool
	// User is runAsUser, and 0 where that is not set.
	User       int64
	HasFSGroup bool
}

// VolumeMount is a volume at its place in a container.
type VolumeMount struct {
	Path, Volume string
	// Source is "claim", "emptyDir", "hostPath", "ConfigMap" or "Secret", and empty for any other. Name names the claim, ConfigMap or Secret.
	Source, Name string
	ReadOnly     bool
}

// The sources of a VolumeMount that diagnosis tells apart.
const (
	FromClaim    = "claim"
	FromEmptyDir = "emptyDir"
	FromHostPath = "hostPath"
)

// MountOf gives the innermost mount that holds an absolute path, or nil if that is on the container's own file system.
func (f *Files) MountOf(path string) (holder *VolumeMount) {
	for i := range f.Mounts {
		if m := &f.Mounts[i]; strings.HasPrefix(path+"/", strings.TrimSuffix(m.Path, "/")+"/") && (holder == nil || len(m.Path) > len(holder.Path)) {
			holder = m
		}
	}
	return holder
}

func (c *Converter) files(p *corev1.Pod, container *corev1.Container) Files {
	own, shared := cmp.Or(container.SecurityContext, &corev1.SecurityContext{}), cmp.Or(p.Spec.SecurityContext, &corev1.PodSecurityContext{})
	files := Files{ReadOnlyRoot: ptr.Deref(own.ReadOnlyRootFilesystem, false), User: ptr.Deref(cmp.Or(own.RunAsUser, shared.RunAsUser), 0), HasFSGroup: shared.FSGroup != nil}
	mounts := make([]VolumeMount, 0, 8)
	for _, mount := range container.VolumeMounts {
		at := slices.IndexFunc(p.Spec.Volumes, func(v corev1.Volume) bool { return v.Name == mount.Name })
		if at < 0 || strings.HasPrefix(mount.Name, tokenVolume) {
			continue
		}
		m := VolumeMount{Path: c.share(mount.MountPath), Volume: c.share(mount.Name), ReadOnly: mount.ReadOnly}
		switch v := &p.Spec.Volumes[at]; {
		case v.PersistentVolumeClaim != nil:
			m.Source, m.Name = FromClaim, v.PersistentVolumeClaim.ClaimName
		case v.Ephemeral != nil:
			m.Source, m.Name = FromClaim, p.Name+"-"+v.Name
		case v.EmptyDir != nil:
			m.Source = FromEmptyDir
		case v.HostPath != nil:
			m.Source = FromHostPath
		case v.ConfigMap != nil:
			m.Source, m.Name, m.ReadOnly = "ConfigMap", c.share(v.ConfigMap.Name), true
		case v.Secret != nil:
			m.Source, m.Name, m.ReadOnly = "Secret", c.share(v.Secret.SecretName), true
		}
		mounts = append(mounts, m)
	}
	c.mounts = shareSlice(c.mounts, mounts)
	files.Mounts = c.mounts
	return files
}
