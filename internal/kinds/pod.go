package kinds

import (
	"math"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds/mask"
)

func init() {
	declareTyped(Pods, ResourceInfo{Plural: "pods", Kind: "Pod", Namespaced: true},
		(*Converter).Pod, podLabelFields+troubledSpecFields+troubledOwnFields)
}

// Pod is kept small, because a fleet has hundreds of thousands: what replicas have in common is
// in Shape, and what only a troubled pod needs is in Trouble.
type Pod struct {
	Meta
	*Shape
	Node string
	// Claims names the pod's claims, with those of generic ephemeral volumes.
	Claims []string
	// ReadySince is when Ready last changed, either way.
	ReadySince Time
	// Trouble is set on unfinished pods that are not Ready.
	Trouble *Trouble
	// Restarts is set on unfinished pods with a container that has restarted.
	Restarts *Restarts
	// Failure is set on a pod that its kubelet evicted or refused.
	Failure *PodFailure
	Phase   Phase
	// Families are the address families that the pod has an IP in.
	Families Families
	Ready    bool
	// Evicted is set when DisruptionTarget says that the pod is being removed on purpose.
	Evicted bool
	// GraceSeconds is how long a deleted pod may take to end.
	GraceSeconds int32
}

// PodFailure is the reason and message with which a kubelet ended or refused a pod.
type PodFailure struct{ Reason, Message string }

// Phase is a pod's phase, as far as diagnosis tells them apart.
type Phase uint8

// The phases.
const (
	Pending Phase = iota
	Running
	Finished
)

// Families is a set of address families.
type Families uint8

// The address families.
const (
	IPv4 Families = 1 << iota
	IPv6
)

// IsWork reports whether losing the pod's node loses something that should run elsewhere.
func (p *Pod) IsWork() bool {
	return p.Phase != Finished && p.Owner.Kind != "DaemonSet" && p.Owner.Kind != "Node"
}

// Workload is the pod's controller, seen through the ReplicaSet of a Deployment or of an Argo Rollout.
func (p *Pod) Workload() Owner {
	if p.Owner.Kind == "ReplicaSet" {
		if hash := p.Labels.Get(ArgoRolloutsHash); hash != "" {
			return Owner{Kind: "Rollout", Name: strings.TrimSuffix(p.Owner.Name, "-"+hash)}
		}
	}
	// Before Kubernetes 1.12 the name spells the hash differently from the label.
	if at := strings.LastIndexByte(p.Owner.Name, '-'); p.Owner.Kind == "ReplicaSet" && at > 0 && p.Labels.Has("pod-template-hash") {
		return Owner{Kind: "Deployment", Name: p.Owner.Name[:at]}
	}
	return p.Owner
}

// tokenVolume begins the name of the volume with a pod's token, which differs in every replica.
const tokenVolume = "kube-api-access-"

const (
	containerFields = `{Name Image Ports RestartPolicy LivenessProbe ReadinessProbe StartupProbe Resources{Requests Limits}
		VolumeMounts[!` + tokenVolume + `*]{Name MountPath ReadOnly} SecurityContext{ReadOnlyRootFilesystem RunAsUser}}`
	stateFields           = "{Waiting Running Terminated{Reason Message ExitCode StartedAt FinishedAt}}"
	containerStatusFields = "{Name Image Ready Started RestartCount State" + stateFields + " LastTerminationState" + stateFields + "}"

	podLabelFields = labelMeta + "ObjectMeta{OwnerReferences{Kind Name Controller}} "
	podSpecFields  = "Spec{Tolerations Resources Overhead Priority ResourceClaims NodeSelector TopologySpreadConstraints SchedulerName} "
	podOwnFields   = identityMeta + `ObjectMeta{Finalizers} Status{Phase PodIP PodIPs Reason Message} Spec{NodeName
		Volumes{Name VolumeSource{PersistentVolumeClaim{ClaimName} Ephemeral{} AWSElasticBlockStore{} GCEPersistentDisk{} AzureDisk{} Cinder{}}}} `

	troubledSpecFields = podSpecFields + `Spec{Containers` + containerFields + ` InitContainers` + containerFields + `
		Affinity ReadinessGates SchedulingGates ImagePullSecrets SecurityContext{FSGroup FSGroupChangePolicy RunAsUser}} `
	troubledOwnFields = podOwnFields + `Spec{Volumes{VolumeSource{EmptyDir{} HostPath{} ConfigMap{LocalObjectReference} Secret{SecretName}}}}
		Status{NominatedNodeName Conditions` + conditionFields + ` ContainerStatuses` + containerStatusFields + ` InitContainerStatuses` + containerStatusFields + `}`
)

// PodMasks divide a pod into what replicas share, which is decoded only when it differs from the pod before, and what is
// its own. Most pods need only Spec and Own; those that are InTrouble need TroubledSpec and TroubledOwn.
var PodMasks = struct{ Labels, Spec, Own, TroubledSpec, TroubledOwn func() *mask.Mask }{
	Labels: mask.For[corev1.Pod](podLabelFields),
	Spec: mask.For[corev1.Pod](podSpecFields + `Spec{
		Containers{Name Image Ports Resources{Requests} ReadinessProbe} InitContainers{Name RestartPolicy Ports Resources{Requests}}
		Affinity{NodeAffinity{RequiredDuringSchedulingIgnoredDuringExecution{NodeSelectorTerms{MatchExpressions}}}
			PodAffinity{RequiredDuringSchedulingIgnoredDuringExecution} PodAntiAffinity{RequiredDuringSchedulingIgnoredDuringExecution}}}`),
	Own: mask.For[corev1.Pod](podOwnFields +
		"Status{Conditions[Ready,DisruptionTarget]" + conditionFields + " ContainerStatuses{RestartCount} InitContainerStatuses{RestartCount}}"),
	TroubledSpec: mask.For[corev1.Pod](troubledSpecFields),
	TroubledOwn:  mask.For[corev1.Pod](troubledOwnFields),
}

// InTrouble reports whether a pod gets Trouble or Restarts. It reads only what PodMasks.Own keeps.
func InTrouble(p *corev1.Pod) bool {
	at := slices.IndexFunc(p.Status.Conditions, func(c corev1.PodCondition) bool { return c.Type == corev1.PodReady })
	return phaseOf(p) != Finished && (at < 0 || p.Status.Conditions[at].Status != corev1.ConditionTrue || hasRestarted(&p.Status))
}

func phaseOf(p *corev1.Pod) Phase {
	switch p.Status.Phase {
	case corev1.PodSucceeded, corev1.PodFailed:
		return Finished
	case corev1.PodPending, "":
		return Pending
	}
	return Running
}

// Pod converts a pod.
func (c *Converter) Pod(p *corev1.Pod) *Pod {
	pod := &Pod{Meta: c.meta(&p.ObjectMeta), Shape: c.shape(p), Node: c.share(p.Spec.NodeName), Phase: phaseOf(p), Families: podFamilies(&p.Status)}
	for i := range p.Spec.Volumes {
		if volume := &p.Spec.Volumes[i]; volume.PersistentVolumeClaim != nil {
			pod.Claims = append(pod.Claims, volume.PersistentVolumeClaim.ClaimName)
		} else if volume.Ephemeral != nil {
			pod.Claims = append(pod.Claims, p.Name+"-"+volume.Name)
		}
	}
	if grace := p.DeletionGracePeriodSeconds; grace != nil {
		pod.GraceSeconds = int32(min(max(*grace, 0), math.MaxInt32))
	}
	ready := podCondition(p, corev1.PodReady)
	pod.Ready, pod.ReadySince = ready.True(), ready.Since
	disruption := podCondition(p, corev1.DisruptionTarget)
	pod.Evicted = disruption.True() && disruption.Reason == "EvictionByEvictionAPI"
	if !pod.Ready && pod.Phase != Finished {
		pod.Trouble = c.trouble(p, ready, pod.Phase)
	}
	if pod.Phase != Finished && hasRestarted(&p.Status) {
		pod.Restarts = c.restarts(p, pod.Ready)
	}
	if pod.Phase == Finished {
		pod.Failure = c.failure(&p.Status, disruption)
	}
	return pod
}

// failure also reads the condition, which is the only trace of an eviction in a pod whose containers then exited with 0.
func (c *Converter) failure(status *corev1.PodStatus, disruption Condition) *PodFailure {
	switch {
	case status.Reason != "" && (status.Phase == corev1.PodFailed || status.Reason == "Evicted"):
		return &PodFailure{Reason: c.share(status.Reason), Message: c.share(message(status.Message))}
	case !disruption.True() || disruption.Reason != corev1.PodReasonTerminationByKubelet:
		return nil
	case strings.HasPrefix(disruption.Message, "The node "):
		return &PodFailure{Reason: "Evicted", Message: c.share(disruption.Message)}
	}
	return &PodFailure{Reason: "Terminated", Message: c.share(disruption.Message)}
}

func podFamilies(status *corev1.PodStatus) Families {
	families := familyOfIP(status.PodIP)
	for _, ip := range status.PodIPs {
		families |= familyOfIP(ip.IP)
	}
	return families
}

func familyOfIP(ip string) Families {
	switch {
	case ip == "":
		return 0
	case strings.Contains(ip, ":"):
		return IPv6
	}
	return IPv4
}

func podCondition(p *corev1.Pod, conditionType corev1.PodConditionType) Condition {
	for i := range p.Status.Conditions {
		if c := &p.Status.Conditions[i]; c.Type == conditionType {
			return conditionOf(conditionType, c.Status, c.Reason, c.Message, c.LastTransitionTime)
		}
	}
	return Condition{}
}
