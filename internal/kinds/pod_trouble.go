package kinds

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
)

// Trouble says why a pod is not Ready.
type Trouble struct {
	// Scheduled is the PodScheduled condition.
	Scheduled Condition
	// ReadyCondition has reason ReadinessGatesNotReady when a gate holds the pod back.
	ReadyCondition  Condition
	ContainersReady bool
	// Nominated is the node that the scheduler is making room on.
	Nominated string
	// UnmetGates are the readiness gates that are not True.
	UnmetGates []string
	// GateConditions are the conditions of those gates. A gate that no controller has answered has none.
	GateConditions Conditions
	// PullSecrets names the pod's imagePullSecrets.
	PullSecrets []string
	// Containers are those that are not ready, init containers first.
	Containers []Container
	// Placement is set while the pod is Pending.
	Placement *Placement
	// Mounting is set while a pod with claims has a node, and may still be waiting for its volumes.
	Mounting *Mounting
}

func (c *Converter) trouble(p *corev1.Pod, ready Condition, phase Phase) *Trouble {
	trouble := &Trouble{
		Scheduled:       c.shareCondition(podCondition(p, corev1.PodScheduled)),
		ReadyCondition:  c.shareCondition(ready),
		Nominated:       c.share(p.Status.NominatedNodeName),
		ContainersReady: podCondition(p, corev1.ContainersReady).True(),
	}
	for _, gate := range p.Spec.ReadinessGates {
		if condition := podCondition(p, gate.ConditionType); !condition.True() {
			if trouble.UnmetGates = append(trouble.UnmetGates, string(gate.ConditionType)); condition.Type != "" {
				trouble.GateConditions = append(trouble.GateConditions, condition)
			}
		}
	}
	for _, secret := range p.Spec.ImagePullSecrets {
		trouble.PullSecrets = append(trouble.PullSecrets, c.share(secret.Name))
	}
	trouble.Containers = c.containers(p, func(s *corev1.ContainerStatus) bool { return !s.Ready })
	if phase == Pending {
		trouble.Placement = c.placements.share(placementOf(p.Name, &p.Spec))
		trouble.Mounting = c.mounting(p, trouble.Containers)
	}
	return trouble
}

// Mounting is what tells why a pod's volumes are late.
type Mounting struct {
	// Names are the pod's own names for its Claims, in that order, and Others those of its other volumes.
	Names, Others []string
	// ChangesOwners is set when fsGroup has the kubelet visit every file at each start.
	ChangesOwners bool
}

// mounting is nil once the status shows that the kubelet is past the volumes, which it sets up first.
func (c *Converter) mounting(p *corev1.Pod, unready []Container) *Mounting {
	tried := func(c Container) bool {
		return c.Running != 0 || c.Restarts > 0 || c.Reason != "" && c.Reason != "ContainerCreating" && c.Reason != "PodInitializing"
	}
	initialised := func(s corev1.ContainerStatus) bool { return s.Ready || s.State.Running != nil }
	if p.Spec.NodeName == "" || podCondition(p, corev1.PodReadyToStartContainers).True() || slices.ContainsFunc(unready, tried) ||
		slices.ContainsFunc(p.Status.InitContainerStatuses, initialised) {
		return nil
	}
	m := &Mounting{}
	for i := range p.Spec.Volumes {
		if volume := &p.Spec.Volumes[i]; volume.PersistentVolumeClaim != nil || volume.Ephemeral != nil {
			m.Names = append(m.Names, c.share(volume.Name))
		} else {
			m.Others = append(m.Others, c.share(volume.Name))
		}
	}
	if len(m.Names) == 0 {
		return nil
	}
	if security := p.Spec.SecurityContext; security != nil && security.FSGroup != nil {
		m.ChangesOwners = ptr.Deref(security.FSGroupChangePolicy, "") != corev1.FSGroupChangeOnRootMismatch
	}
	return m
}
