package kinds

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubectl-fleet/kubectl-fleet/internal/text/safe"
)

func init() {
	declareTyped(ControllerRevisions, ResourceInfo{Group: "apps", Plural: "controllerrevisions", Kind: "ControllerRevision",
		Namespaced: true, Access: OnDemand}, (*Converter).controllerRevision, allFields)
}

// The annotations that number a Deployment's rollouts, and say why each was made.
const (
	RevisionAnnotation        = "deployment.kubernetes.io/revision"
	ChangeCauseAnnotation     = "kubernetes.io/change-cause"
	revisionHistoryAnnotation = "deployment.kubernetes.io/revision-history"
)

// MemoryLimit is that setting's name in TemplateContainer.Resources.
const MemoryLimit = "memory limit"

// Revision is one pod template in a workload's history: a ControllerRevision, or what a ReplicaSet keeps.
type Revision struct {
	Meta
	Labels      Labels
	Owner       Owner
	Number      int64
	ChangeCause string
	// Containers has init containers last.
	Containers []TemplateContainer
	// Template is equal in revisions that differ only by a restart. Parts maps the name of each part that
	// Containers leaves out, such as the command, to a Digest.
	Template uint64
	Parts    Labels
	// ConfigMaps names those that its pods use.
	ConfigMaps []string
	// Edited is, for a ReplicaSet, when it was last scaled.
	Edited Edit
	// Reused is set on a ReplicaSet that has had another number.
	Reused bool
}

// AsRevision takes a ReplicaSet or a ControllerRevision.
func AsRevision(object Object) *Revision {
	if set, is := object.(*Workload); is {
		return set.Revision
	}
	return object.(*Revision)
}

// OwnLabels makes a Revision Labelled.
func (r *Revision) OwnLabels() Labels { return r.Labels }

// ContainerImage is a container's name with its image.
type ContainerImage struct{ Name, Image string }

// TemplateContainer is what two revisions of a container are compared by.
type TemplateContainer struct {
	ContainerImage
	// Resources, Probes and Ports map the name of a setting to its value, in words.
	Resources, Probes, Ports Labels
	// Env maps each variable's name to a Digest, so that no value is ever held.
	Env Labels
}

func (c *Converter) controllerRevision(r *appsv1.ControllerRevision) *Revision {
	var patch struct {
		Spec struct{ Template corev1.PodTemplateSpec }
	}
	_ = json.Unmarshal(r.Data.Raw, &patch) // other controllers keep other things here, which leaves no containers
	return c.revision(&r.ObjectMeta, r.Revision, &patch.Spec.Template)
}

func (c *Converter) revision(m *metav1.ObjectMeta, number int64, template *corev1.PodTemplateSpec) *Revision {
	r := &Revision{Meta: c.meta(m), Labels: c.labels(m.Labels), Number: number, ChangeCause: message(safe.ChangeCause(m.Annotations[ChangeCauseAnnotation]))}
	spec := &template.Spec
	whole, parts := digestTemplate(template)
	r.Template, r.Parts, r.ConfigMaps = whole, c.labels(parts), configMapsOf(spec)
	r.Edited, r.Reused = c.lastEdit(m), m.Annotations[revisionHistoryAnnotation] != ""
	r.Owner = c.owner(metav1.GetControllerOfNoCopy(m))
	for _, container := range slices.Concat(spec.Containers, spec.InitContainers) {
		r.Containers = append(r.Containers, TemplateContainer{
			ContainerImage: ContainerImage{c.share(container.Name), c.share(container.Image)},
			Resources:      c.labels(resourceSettings(&container)), Probes: c.labels(c.probeSettings(&container)),
			Ports: c.labels(portSettings(&container)), Env: c.labels(envDigests(&container)),
		})
	}
	return r
}

func resourceSettings(container *corev1.Container) map[string]string {
	settings := map[string]string{}
	for kind, list := range map[string]corev1.ResourceList{" request": container.Resources.Requests, " limit": container.Resources.Limits} {
		for name, quantity := range list {
			settings[string(name)+kind] = quantity.String()
		}
	}
	return settings
}

func (c *Converter) probeSettings(container *corev1.Container) map[string]string {
	settings := map[string]string{}
	for kind, spec := range map[string]*corev1.Probe{"liveness": container.LivenessProbe, "readiness": container.ReadinessProbe, "startup": container.StartupProbe} {
		probe := c.probe(spec, container)
		if probe == nil {
			continue
		}
		settings[kind] = probe.Protocol
		if probe.Protocol != "exec" {
			settings[kind] += " :" + cmp.Or(probe.PortName, strconv.Itoa(int(probe.Port))) + probe.Path
		}
		maps.Copy(settings, map[string]string{
			kind + " delay": fmt.Sprint(probe.Delay, "s"), kind + " period": fmt.Sprint(probe.Period, "s"),
			kind + " timeout": fmt.Sprint(probe.Timeout, "s"), kind + " failures": fmt.Sprint(probe.Failures),
		})
	}
	return settings
}

func portSettings(container *corev1.Container) map[string]string {
	settings := map[string]string{}
	for _, port := range container.Ports {
		number := fmt.Sprintf("%d/%s", port.ContainerPort, protocolOf(port.Protocol))
		settings[cmp.Or(port.Name, number)] = number
	}
	return settings
}

func envDigests(container *corev1.Container) map[string]string {
	digests := map[string]string{}
	for i := range container.Env {
		digests[container.Env[i].Name] = digestText(container.Env[i].String())
	}
	return digests
}

// images gives the name and image of each container, in held if that has just those.
func (c *Converter) images(held []ContainerImage, containers []corev1.Container) []ContainerImage {
	images := make([]ContainerImage, 0, 8)
	for i := range containers {
		images = append(images, ContainerImage{c.share(containers[i].Name), c.share(containers[i].Image)})
	}
	return shareSlice(held, images)
}
