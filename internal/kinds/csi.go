package kinds

import (
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/utils/ptr"
)

func init() {
	declareTyped(CSINodes, ResourceInfo{Group: "storage.k8s.io", Plural: "csinodes", Kind: "CSINode", Access: OnDemand},
		(*Converter).csiNode, allFields)
	declareTyped(CSIDrivers, ResourceInfo{Group: "storage.k8s.io", Plural: "csidrivers", Kind: "CSIDriver", Access: OnDemand},
		(*Converter).csiDriver, allFields)
}

// CSINode lists the drivers that have registered with one node's kubelet.
type CSINode struct {
	Meta
	// Drivers gives how many volumes each can attach, or zero if it states no limit.
	Drivers map[string]int
}

func (c *Converter) csiNode(n *storagev1.CSINode) *CSINode {
	node := &CSINode{Meta: c.meta(&n.ObjectMeta), Drivers: map[string]int{}}
	for _, driver := range n.Spec.Drivers {
		node.Drivers[driver.Name] = int(ptr.Deref(ptr.Deref(driver.Allocatable, storagev1.VolumeNodeResources{}).Count, 0))
	}
	return node
}

// CSIDriver says how Kubernetes treats an installed driver's volumes.
type CSIDriver struct {
	Meta
	Attaches bool
	FSGroup  storagev1.FSGroupPolicy
}

func (c *Converter) csiDriver(d *storagev1.CSIDriver) *CSIDriver {
	return &CSIDriver{Meta: c.meta(&d.ObjectMeta), Attaches: ptr.Deref(d.Spec.AttachRequired, true), FSGroup: ptr.Deref(d.Spec.FSGroupPolicy, "")}
}
