package kinds

import (
	corev1 "k8s.io/api/core/v1"
)

func init() {
	declareTyped(Namespaces, ResourceInfo{Plural: "namespaces", Kind: "Namespace", Access: Optional},
		(*Converter).Namespace, labelMeta)
}

// Namespace is there to be looked up: a cluster imports only into the namespaces it has.
type Namespace struct {
	Meta
	Labels Labels
}

// Namespace converts a Namespace.
func (c *Converter) Namespace(n *corev1.Namespace) *Namespace {
	return &Namespace{Meta: c.meta(&n.ObjectMeta), Labels: c.labels(n.Labels)}
}
