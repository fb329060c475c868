package kinds

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
)

// Workload is a Deployment, StatefulSet, DaemonSet or ReplicaSet.
type Workload struct {
	Meta
	Edited
	Kind                  string
	Labels, PodLabels     Labels
	Wanted, Actual, Ready int32
	// Updated counts the pods that have the present template.
	Updated int32
	Rollout Rollout
	// Observed is set once its controller has answered it.
	Observed bool
	// Parked is set when a tool has scaled it to zero, and will bring it back.
	Parked bool
	// NamesNode is set when the template has a nodeName, which its pods do not show.
	NamesNode bool
	// Owner is its own controller, such as a ReplicaSet's Deployment.
	Owner Owner
	// Stalled is the Progressing condition, once the progress deadline is exceeded.
	Stalled Condition
	// Changed is the latest time in its conditions, or else its creation.
	Changed Time
	// Written is the latest write of all, also to its status, or zero if nothing proves that.
	Written Time
	// Failure is the message of ReplicaFailure: why pods cannot be created.
	Failure string
	Release Release
	Network Network
	// Revision is set on a ReplicaSet.
	Revision *Revision
	// Env holds only the variables that say which Azure fleet or Submariner broker a cluster belongs to,
	// and whether istiod handles exports.
	Env Labels
}

// OwnLabels makes a Workload Labelled.
func (w *Workload) OwnLabels() Labels { return w.Labels }

// Rollout is what can keep a changed template from a workload's pods.
type Rollout struct {
	// Partition counts from FirstOrdinal. Both are a StatefulSet's.
	Partition, FirstOrdinal int32
	// Paused is a Deployment's.
	Paused bool
}

// HoldsBack reports whether the partition keeps a StatefulSet's pod on the old template.
func (r Rollout) HoldsBack(ordinal int) bool {
	return r.Partition > 0 && ordinal-int(r.FirstOrdinal) < int(r.Partition)
}

// keptEnv names the only environment variables that a Workload keeps.
var keptEnv = map[string]bool{
	"HUB_SERVER_URL": true, "MEMBER_CLUSTER_NAME": true,
	"SUBMARINER_CLUSTERID": true, "SUBMARINER_GLOBALNET_ENABLED": true, "BROKER_K8S_APISERVER": true, "BROKER_K8S_REMOTENAMESPACE": true,
	"ENABLE_MCS_AUTO_EXPORT": true, "ENABLE_MCS_SERVICE_DISCOVERY": true, "ENABLE_MCS_HOST": true, "ENABLE_MCS_CLUSTER_LOCAL": true,
}

const (
	templateContainerFields = "{Name Image Command Args RestartPolicy Env{Name Value} EnvFrom{} Ports{ContainerPort} ReadinessProbe{} Lifecycle{PreStop{}}}"

	workloadFields = fullMeta + `Status Spec{Selector Template{ObjectMeta{Labels} Spec{NodeName HostNetwork HostAliases DNSPolicy DNSConfig
		Containers` + templateContainerFields + ` InitContainers` + templateContainerFields + `}}} `
)

func (c *Converter) workload(kind string, m *metav1.ObjectMeta, template *corev1.PodTemplateSpec, replicas *int32) *Workload {
	w := &Workload{Meta: c.meta(m), Edited: c.lastEdit(m), Kind: kind, Labels: c.labels(m.Labels), PodLabels: c.labels(template.Labels), Wanted: ptr.Deref(replicas, 1)}
	w.Changed, w.Written, w.Network = w.Created, lastWrite(m), c.network(m.Namespace, &template.Spec)
	w.Parked, w.NamesNode = w.Wanted == 0 && isParked(m.Annotations), template.Spec.NodeName != ""
	w.Owner = c.owner(metav1.GetControllerOfNoCopy(m))
	env := map[string]string{}
	for i := range template.Spec.Containers {
		for _, variable := range template.Spec.Containers[i].Env {
			if keptEnv[variable.Name] {
				env[variable.Name] = variable.Value
			}
		}
	}
	w.Env = c.labels(env)
	return w
}

// isParked looks for the annotation in which such a tool keeps the count that it will restore, or its schedule.
func isParked(annotations map[string]string) bool {
	for key := range annotations {
		if words.ContainsAny(key, "downscaler/", "idling.", "keda.sh/", "original-replicas", "previous-replicas", "previous-scale", "sleep", "osiris") {
			return true
		}
	}
	return false
}

// ArgoRolloutsHash is the label by which Argo Rollouts tells the pods of one revision.
const ArgoRolloutsHash = "rollouts-pod-template-hash"

// RevisionOf tells the pods of one template from those of the next.
func RevisionOf(labels Labels) string {
	return cmp.Or(labels.Get("pod-template-hash"), labels.Get("controller-revision-hash"), labels.Get(ArgoRolloutsHash))
}

// Resource is where a workload of this kind is kept.
func (w *Workload) Resource() Resource {
	r, _ := WorkloadResource(w.Kind)
	return r
}

// Ref names it in a finding.
func (w *Workload) Ref() event.Ref { return w.Resource().Ref(&w.Meta) }

// AsOwner is what its pods' Workload gives.
func (w *Workload) AsOwner() Owner { return Owner{Kind: w.Kind, Name: w.Name} }

// WorkloadResource is where workloads of a kind are kept, if they are.
func WorkloadResource(kind string) (_ Resource, kept bool) {
	for _, r := range [...]Resource{Deployments, StatefulSets, DaemonSets, ReplicaSets} {
		if r.Info().Kind == kind {
			return r, true
		}
	}
	return Deployments, false
}
