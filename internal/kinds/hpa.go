package kinds

import "k8s.io/utils/ptr"

func init() {
	declareJSON(HPAs, ResourceInfo{Group: "autoscaling", Plural: "horizontalpodautoscalers", Short: "hpa", Kind: "HorizontalPodAutoscaler",
		Versions: []string{"v2", "v1"}, Namespaced: true, Access: OnDemand}, (*hpaJSON).slim)
}

// HPA is a HorizontalPodAutoscaler.
type HPA struct {
	Meta
	Target Owner
	// WakesFromZero is set when it may go to no replicas, or belongs to KEDA, which does that in its place. Any other
	// leaves a workload with no replicas alone.
	WakesFromZero bool
}

type hpaJSON struct {
	jsonObject
	Spec struct {
		ScaleTargetRef Owner
		MinReplicas    *int32
	}
}

func (o *hpaJSON) slim() *HPA {
	return &HPA{Meta: o.meta(), Target: o.Spec.ScaleTargetRef, WakesFromZero: ptr.Deref(o.Spec.MinReplicas, 1) == 0 || o.hasOwner("ScaledObject")}
}
