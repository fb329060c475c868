package kinds

import (
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	"k8s.io/utils/ptr"
)

func init() {
	declareTyped(NodeLeases, ResourceInfo{Group: "coordination.k8s.io", Plural: "leases", Kind: "Lease",
		Namespaced: true, Namespace: "kube-node-lease"},
		(*Converter).Lease, "Spec")
	declareTyped(ControllerLeases, ResourceInfo{Group: "coordination.k8s.io", Plural: "leases", Kind: "Lease",
		Namespaced: true, Namespace: "kube-system", Name: "kube-controller-manager"},
		(*Converter).Lease, "Spec")
}

// Lease is a node's heartbeat, or the controller manager's.
type Lease struct {
	Meta
	Holder   string
	Renewed  time.Time
	Duration time.Duration
	// Ahead is how far a saved Lease is dated after its files were saved, by a holder whose clock is fast.
	Ahead time.Duration
}

// Corrected is the latest that the renewal can really have been.
func (l *Lease) Corrected() time.Time { return l.Renewed.Add(-l.Ahead) }

// Lease converts a Lease.
func (c *Converter) Lease(l *coordinationv1.Lease) *Lease {
	lease := &Lease{
		Meta:     c.meta(&l.ObjectMeta),
		Holder:   ptr.Deref(l.Spec.HolderIdentity, ""),
		Duration: time.Duration(ptr.Deref(l.Spec.LeaseDurationSeconds, 0)) * time.Second,
	}
	if l.Spec.RenewTime != nil {
		lease.Renewed = l.Spec.RenewTime.UTC()
	}
	return lease
}
