package kinds

import (
	corev1 "k8s.io/api/core/v1"
)

func init() {
	declareTyped(ResourceQuotas, ResourceInfo{Plural: "resourcequotas", Short: "quota", Kind: "ResourceQuota", Namespaced: true, Access: OnDemand},
		(*Converter).resourceQuota, "Spec Status")
	declareTyped(LimitRanges, ResourceInfo{Plural: "limitranges", Short: "limits", Kind: "LimitRange", Namespaced: true, Access: OnDemand},
		(*Converter).limitRange, "Spec")
}

// ResourceQuota is what a namespace may use, and does.
type ResourceQuota struct {
	Meta
	Hard, Used corev1.ResourceList
	// Scoped is set when it counts only some pods.
	Scoped bool
}

func (c *Converter) resourceQuota(q *corev1.ResourceQuota) *ResourceQuota {
	return &ResourceQuota{Meta: c.meta(&q.ObjectMeta), Hard: q.Status.Hard, Used: q.Status.Used, Scoped: len(q.Spec.Scopes) > 0 || q.Spec.ScopeSelector != nil}
}

// LimitRange bounds the requests and limits of a namespace's pods.
type LimitRange struct {
	Meta
	Limits []corev1.LimitRangeItem
}

func (c *Converter) limitRange(r *corev1.LimitRange) *LimitRange {
	return &LimitRange{Meta: c.meta(&r.ObjectMeta), Limits: r.Spec.Limits}
}
