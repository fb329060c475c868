package kinds

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
)

// Placement is what limits where a pod may run.
type Placement struct {
	NodeSelector map[string]string
	// Affinity is the required node affinity.
	Affinity    *corev1.NodeSelector
	Tolerations []corev1.Toleration
	// Spread holds the DoNotSchedule constraints.
	Spread []corev1.TopologySpreadConstraint
	// Attraction is the required pod affinity. Anti-affinity is in Shape, because it also holds once the pod runs.
	Attraction []corev1.PodAffinityTerm
	// Gated is set while scheduling gates keep the pod from the scheduler.
	Gated bool
	Gates []string
	// Scheduler is the schedulerName, or empty for the default one.
	Scheduler string
	// Ephemeral names the claims that a controller creates for the pod.
	Ephemeral []string
	// Devices names the ResourceClaims and ResourceClaimTemplates that the pod uses.
	Devices []string
}

// placementOf is what limits where the named pod, or a pod made from this template, may run.
func placementOf(podName string, spec *corev1.PodSpec) *Placement {
	placement := &Placement{NodeSelector: spec.NodeSelector, Tolerations: spec.Tolerations, Gated: len(spec.SchedulingGates) > 0,
		Spread: hardSpreadOf(spec), Scheduler: schedulerOf(spec)}
	placement.Affinity, placement.Attraction, _ = requiredAffinities(spec)
	for _, gate := range spec.SchedulingGates {
		placement.Gates = append(placement.Gates, gate.Name)
	}
	for i := range spec.Volumes {
		if spec.Volumes[i].Ephemeral != nil {
			placement.Ephemeral = append(placement.Ephemeral, podName+"-"+spec.Volumes[i].Name)
		}
	}
	for _, claim := range spec.ResourceClaims {
		placement.Devices = append(placement.Devices, cmp.Or(ptr.Deref(claim.ResourceClaimName, ""), ptr.Deref(claim.ResourceClaimTemplateName, ""), claim.Name))
	}
	return placement
}

// requiredAffinities leaves out the preferred ones.
func requiredAffinities(spec *corev1.PodSpec) (nodes *corev1.NodeSelector, attraction, repulsion []corev1.PodAffinityTerm) {
	a := ptr.Deref(spec.Affinity, corev1.Affinity{})
	return ptr.Deref(a.NodeAffinity, corev1.NodeAffinity{}).RequiredDuringSchedulingIgnoredDuringExecution,
		ptr.Deref(a.PodAffinity, corev1.PodAffinity{}).RequiredDuringSchedulingIgnoredDuringExecution,
		ptr.Deref(a.PodAntiAffinity, corev1.PodAntiAffinity{}).RequiredDuringSchedulingIgnoredDuringExecution
}

func hardSpreadOf(spec *corev1.PodSpec) (hard []corev1.TopologySpreadConstraint) {
	for _, constraint := range spec.TopologySpreadConstraints {
		if constraint.WhenUnsatisfiable == corev1.DoNotSchedule {
			hard = append(hard, constraint)
		}
	}
	return hard
}

func schedulerOf(spec *corev1.PodSpec) string {
	if spec.SchedulerName == corev1.DefaultSchedulerName {
		return ""
	}
	return spec.SchedulerName
}

// PackedPlacement is a Placement as protobuf. A pod that runs needs its own only when its node is lost, so it is
// kept in the form that is smallest, and is empty for the many pods that nothing limits.
type PackedPlacement string

// packPlacement leaves out the pods that never move to another node.
func (c *Converter) packPlacement(spec *corev1.PodSpec, owner Owner) PackedPlacement {
	affinity, attraction, _ := requiredAffinities(spec)
	kept := corev1.PodSpec{NodeSelector: spec.NodeSelector, TopologySpreadConstraints: hardSpreadOf(spec), SchedulerName: schedulerOf(spec), ResourceClaims: spec.ResourceClaims}
	for _, t := range spec.Tolerations {
		// Nearly every pod has these two, and they open no node to a new pod.
		if t.Effect != corev1.TaintEffectNoExecute || t.Key != corev1.TaintNodeNotReady && t.Key != corev1.TaintNodeUnreachable {
			kept.Tolerations = append(kept.Tolerations, t)
		}
	}
	limits := len(kept.NodeSelector) + len(kept.TopologySpreadConstraints) + len(kept.SchedulerName) + len(kept.ResourceClaims) + len(kept.Tolerations) + len(attraction)
	if limits == 0 && affinity == nil || owner.Kind == "DaemonSet" || owner.Kind == "Node" {
		return ""
	}
	kept.Affinity = &corev1.Affinity{PodAffinity: &corev1.PodAffinity{RequiredDuringSchedulingIgnoredDuringExecution: attraction}}
	if affinity != nil {
		terms := slices.Clone(affinity.NodeSelectorTerms)
		for i := range terms {
			// These name one node, as a DaemonSet's do, and would keep replicas from sharing anything.
			terms[i].MatchFields = nil
		}
		kept.Affinity.NodeAffinity = &corev1.NodeAffinity{RequiredDuringSchedulingIgnoredDuringExecution: &corev1.NodeSelector{NodeSelectorTerms: terms}}
	}
	size := kept.Size()
	c.packed = slices.Grow(c.packed[:0], size)[:size]
	// The generated encoder cannot fail.
	_, _ = kept.MarshalToSizedBuffer(c.packed)
	return PackedPlacement(c.sharePacked())
}

// Placement is what limits where the pod, or one that replaces it, may run.
func (p *Pod) Placement() *Placement {
	if p.Trouble != nil && p.Trouble.Placement != nil {
		return p.Trouble.Placement
	}
	var spec corev1.PodSpec
	// We encoded it ourselves.
	_ = spec.Unmarshal([]byte(p.Packed))
	placement := placementOf(p.Name, &spec)
	if placement.Affinity != nil {
		for i, term := range placement.Affinity.NodeSelectorTerms {
			if len(term.MatchExpressions) == 0 {
				placement.Affinity.NodeSelectorTerms[i] = NodeNamed(p.Node)
			}
		}
	}
	return placement
}

// NodeNamed is the term that matches one node.
func NodeNamed(name string) corev1.NodeSelectorTerm {
	return corev1.NodeSelectorTerm{MatchFields: []corev1.NodeSelectorRequirement{{Key: metav1.ObjectNameField, Operator: corev1.NodeSelectorOpIn, Values: []string{name}}}}
}
