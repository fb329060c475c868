package actions

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kubectl-fleet/kubectl-fleet/internal/explain/scheduling"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
)

// survey is what a pin is judged by: the next pod that the workload will make, its storage and the nodes.
type survey struct {
	scheduling.PinInput
	pods  []*corev1.Pod
	nodes []*kinds.Node
	// roomUnknown is set when other namespaces' pods could not be listed.
	roomUnknown bool
	// unmade is the Immediate class of a claim that a StatefulSet has yet to create, if there is one.
	unmade string

	client    *client
	converter *kinds.Converter
	// claims and classes are nil when they may not be read.
	claims  map[string]*kinds.PVC
	classes map[string]*storagev1.StorageClass
}

// survey treats what the user may not read as unknown, and any other failure as an error.
func (c *client) survey(ctx context.Context, w *workload, via event.Ref) (*survey, error) {
	pods, err := c.pods(ctx, w)
	if err != nil {
		return nil, err
	}
	s := &survey{client: c, converter: kinds.NewConverter(), pods: pods}
	subject, name := subjectOf(w, pods, via)
	next := &corev1.Pod{ObjectMeta: *w.spec.Template.ObjectMeta.DeepCopy(), Spec: *w.spec.Template.Spec.DeepCopy()}
	next.Namespace, next.Name, next.Status.Phase = w.Namespace, name, corev1.PodPending
	requestLimits(&next.Spec)
	s.Kind, s.Pod = w.at.kind, s.converter.Pod(next)
	s.Placement = s.Pod.Placement()
	s.Running = subject != nil && !isPending(subject)
	if err := s.readStorage(ctx, w, name); err != nil {
		return nil, err
	}
	return s, s.readNodes(ctx, w.Namespace, subject)
}

// requestLimits does for a template what the API server does for a pod: a limit stands in for a missing request.
func requestLimits(spec *corev1.PodSpec) {
	for _, containers := range [][]corev1.Container{spec.InitContainers, spec.Containers} {
		for i := range containers {
			requests := corev1.ResourceList{}
			maps.Copy(requests, containers[i].Resources.Limits)
			maps.Copy(requests, containers[i].Resources.Requests)
			containers[i].Resources.Requests = requests
		}
	}
}

// subjectOf picks the replica to judge: the one pointed at, else a Pending one, else any. It may not exist yet.
func subjectOf(w *workload, pods []*corev1.Pod, via event.Ref) (pod *corev1.Pod, name string) {
	if ordinal, found := w.ordinalOfClaim(via.Name); found && via.Kind == "PersistentVolumeClaim" {
		name = fmt.Sprintf("%s-%d", w.Name, ordinal)
	} else if via.Kind == "Pod" {
		name = via.Name
	}
	for _, wanted := range []func(*corev1.Pod) bool{func(p *corev1.Pod) bool { return p.Name == name }, isPending, isLive} {
		if i := slices.IndexFunc(pods, wanted); i >= 0 {
			return pods[i], pods[i].Name
		}
	}
	if w.isSet() {
		return nil, fmt.Sprintf("%s-%d", w.Name, w.rollout().FirstOrdinal)
	}
	return nil, w.Name
}

func unlessForbidden(err error) error {
	if apierrors.IsForbidden(err) {
		return nil
	}
	return err
}

func (s *survey) readNodes(ctx context.Context, namespace string, subject *corev1.Pod) error {
	err := each(ctx, s.client, kinds.Nodes, "", "", func(node *corev1.Node) {
		s.nodes = append(s.nodes, s.converter.Node(node))
	})
	if err != nil {
		return unlessForbidden(err)
	}
	var placed []*kinds.Pod
	count := func(pod *corev1.Pod) {
		// The subject gives up its place to the pod that replaces it.
		if subject == nil || pod.UID != subject.UID {
			placed = append(placed, s.converter.Pod(pod))
		}
	}
	if err = each(ctx, s.client, kinds.Pods, "", "", count); apierrors.IsForbidden(err) {
		s.roomUnknown = true
		err = each(ctx, s.client, kinds.Pods, namespace, "", count)
	}
	s.Cluster = scheduling.NewCluster(slices.Values(s.nodes), slices.Values(placed))
	return err
}

func (s *survey) readStorage(ctx context.Context, w *workload, podName string) error {
	claims, classes := map[string]*kinds.PVC{}, map[string]*storagev1.StorageClass{}
	err := each(ctx, s.client, kinds.PVCs, w.Namespace, "", func(claim *corev1.PersistentVolumeClaim) { claims[claim.Name] = s.converter.PVC(claim) })
	if err == nil {
		s.claims = claims
	} else if unlessForbidden(err) != nil {
		return err
	}
	if err = each(ctx, s.client, kinds.StorageClasses, "", "", func(class *storagev1.StorageClass) { classes[class.Name] = class }); err == nil {
		s.classes = classes
	} else if unlessForbidden(err) != nil {
		return err
	}
	s.listMounts(w, podName)
	for _, mounts := range [][]scheduling.Mount{s.Mounts, s.Others} {
		for i := range mounts {
			if err := s.complete(ctx, &mounts[i]); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *survey) listMounts(w *workload, podName string) {
	existing := func(name string) scheduling.Mount {
		return scheduling.Mount{Name: name, Claim: s.claims[name], Unseen: s.claims == nil}
	}
	templates := w.spec.VolumeClaimTemplates
	for _, volume := range w.spec.Template.Spec.Volumes {
		switch {
		case slices.ContainsFunc(templates, func(t corev1.PersistentVolumeClaim) bool { return t.Name == volume.Name }):
		case volume.PersistentVolumeClaim != nil:
			s.Mounts = append(s.Mounts, existing(volume.PersistentVolumeClaim.ClaimName))
		case volume.Ephemeral != nil && volume.Ephemeral.VolumeClaimTemplate != nil:
			template := volume.Ephemeral.VolumeClaimTemplate
			s.Mounts = append(s.Mounts, scheduling.Mount{Name: podName + "-" + volume.Name, Claim: s.future(template.Annotations, template.Spec)})
		}
	}
	for _, template := range templates {
		mount, future := existing(template.Name+"-"+podName), s.future(template.Annotations, template.Spec)
		if mount.Claim == nil {
			mount.Claim = future
		}
		s.Mounts = append(s.Mounts, mount)
		last := fmt.Sprintf("%s-%s-%d", template.Name, w.Name, int(w.rollout().FirstOrdinal)+max(w.wanted()-1, 0))
		if class := s.classOf(future); class != nil && !class.WaitsForConsumer && s.claims[last] == nil {
			s.unmade = class.Name
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.claims)) {
		_, ours := w.ordinalOfClaim(name)
		if ours && !slices.ContainsFunc(s.Mounts, func(m scheduling.Mount) bool { return m.Name == name }) {
			s.Others = append(s.Others, existing(name))
		}
	}
}

// future is the claim that a template will make.
func (s *survey) future(annotations map[string]string, spec corev1.PersistentVolumeClaimSpec) *kinds.PVC {
	claim := &corev1.PersistentVolumeClaim{Spec: spec}
	claim.Annotations, claim.Status.Phase = annotations, corev1.ClaimPending
	return s.converter.PVC(claim)
}

// classOf gives a claim with no class the newest default, as Kubernetes will.
func (s *survey) classOf(claim *kinds.PVC) (found *kinds.StorageClass) {
	for _, name := range slices.Sorted(maps.Keys(s.classes)) {
		class := s.converter.StorageClass(s.classes[name])
		if claim.ClassSet && name == claim.Class || !claim.ClassSet && class.Default && (found == nil || class.Created > found.Created) {
			found = class
		}
	}
	return found
}

func (s *survey) complete(ctx context.Context, m *scheduling.Mount) (err error) {
	switch {
	case m.Claim == nil || m.Unseen:
	case m.Claim.Phase == corev1.ClaimBound:
		m.Volume, err = getSlim[*kinds.PV](ctx, s.client, kinds.PVs, kinds.Key{Name: m.Claim.Volume})
		m.Unseen = err != nil
	default:
		m.Class, m.Unseen = s.classOf(m.Claim), s.classes == nil
	}
	return unlessForbidden(err)
}

// driverKeys are the zone labels that drivers report, and so the only ones that allowedTopologies may use with them.
var driverKeys = map[string]string{
	"ebs.csi.aws.com":          "topology.ebs.csi.aws.com/zone",
	"pd.csi.storage.gke.io":    "topology.gke.io/zone",
	"disk.csi.azure.com":       "topology.disk.csi.azure.com/zone",
	"cinder.csi.openstack.org": "topology.cinder.csi.openstack.org/zone",
	"csi.vsphere.vmware.com":   "topology.csi.vmware.com/zone",
}

// classKey is the driver's own label if the zone's nodes have it, and otherwise the pin's.
func (a *pin) classKey(class *storagev1.StorageClass) string {
	key := driverKeys[class.Provisioner]
	if slices.ContainsFunc(a.survey.nodes, func(node *kinds.Node) bool { return node.Labels.Get(key) == a.result.Zone }) {
		return key
	}
	return a.result.Key
}

// zonalCopy is a class like the given one that makes volumes in one zone, once a pod needs them.
func zonalCopy(class *storagev1.StorageClass, key, zone string) string {
	waits := storagev1.VolumeBindingWaitForFirstConsumer
	zonal := storagev1.StorageClass{
		Provisioner: class.Provisioner, Parameters: maps.Clone(class.Parameters), ReclaimPolicy: class.ReclaimPolicy,
		MountOptions: class.MountOptions, AllowVolumeExpansion: class.AllowVolumeExpansion, VolumeBindingMode: &waits,
		AllowedTopologies: []corev1.TopologySelectorTerm{{MatchLabelExpressions: []corev1.TopologySelectorLabelRequirement{{Key: key, Values: []string{zone}}}}},
	}
	zonal.APIVersion, zonal.Kind, zonal.Name = "storage.k8s.io/v1", "StorageClass", class.Name+"-"+strings.ToLower(strings.ReplaceAll(zone, "_", "-"))
	// Provisioners refuse these beside allowedTopologies.
	delete(zonal.Parameters, "zone")
	delete(zonal.Parameters, "zones")
	return toYAML(zonal)
}
