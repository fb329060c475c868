package kinds

import (
	"bytes"
	"cmp"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

func init() {
	declareTyped(Nodes, ResourceInfo{Plural: "nodes", Kind: "Node"},
		(*Converter).Node, nodeFields)
}

// Node holds what scheduling and node loss are judged by.
type Node struct {
	Meta
	Labels        Labels
	Taints        []corev1.Taint
	Unschedulable bool
	// Cordoned and Tainted say who did that, and when.
	Cordoned, Tainted Edit
	// Conditions holds Ready, any other that is True, and those like KernelReady that are False.
	Conditions  Conditions
	Allocatable Amount
	MaxPods     int64
	// OtherAllocatable is what it has of anything else, by name.
	OtherAllocatable []Quantity
	BootID           string
	// Machine is the system UUID, which outlives a change of host name.
	Machine string
	// Runtime is the container runtime's name.
	Runtime    string
	Software   NodeSoftware
	Finalizers []string
	// UpgradeError is why OpenShift's machine config daemon has given up on the node, if it has.
	UpgradeError string
	// DrainRequested is set while OpenShift's machine config operator waits for a drain.
	DrainRequested bool
	// InTreeVolumes are the attached volumes that are not a CSI driver's, by their PV.InTreeName.
	InTreeVolumes []string
}

// NodeSoftware holds the versions that a node runs.
type NodeSoftware struct{ OSImage, Kernel, Kubelet, Runtime string }

// Ready is the node's Ready condition.
func (n *Node) Ready() Condition { return n.Conditions.Get(string(corev1.NodeReady)) }

// ZoneKeys are the labels that carry a zone, the standard one first.
var ZoneKeys = []string{
	corev1.LabelTopologyZone,
	corev1.LabelFailureDomainBetaZone,
	"topology.ebs.csi.aws.com/zone",
	"topology.ebs.csi.eks.amazonaws.com/zone",
	"topology.gke.io/zone",
	"topology.disk.csi.azure.com/zone",
	"topology.cinder.csi.openstack.org/zone",
	"topology.csi.vmware.com/zone",
}

// Zone is the node's zone, or "".
func (n *Node) Zone() string {
	for _, key := range ZoneKeys {
		if zone := n.Labels.Get(key); zone != "" {
			return zone
		}
	}
	return ""
}

// nodeFields has the field lists of managedFields too, since many managers write to a node, and only those tell them apart.
const nodeFields = fullMeta + `ObjectMeta{ManagedFields{FieldsV1}} Spec Status{Allocatable VolumesAttached Conditions` + conditionFields + `
	NodeInfo{BootID SystemUUID ContainerRuntimeVersion OSImage KernelVersion KubeletVersion}}`

// Node converts a node.
func (c *Converter) Node(n *corev1.Node) *Node {
	runtime, _, _ := strings.Cut(n.Status.NodeInfo.ContainerRuntimeVersion, ":")
	drain := n.Annotations["machineconfiguration.openshift.io/desiredDrain"]
	node := &Node{
		Meta:             c.meta(&n.ObjectMeta),
		Labels:           c.labels(n.Labels),
		Taints:           n.Spec.Taints,
		Unschedulable:    n.Spec.Unschedulable,
		Allocatable:      amountOf(n.Status.Allocatable),
		MaxPods:          n.Status.Allocatable.Pods().Value(),
		OtherAllocatable: c.addOthers(nil, n.Status.Allocatable),
		BootID:           n.Status.NodeInfo.BootID,
		Machine:          n.Status.NodeInfo.SystemUUID,
		Runtime:          c.share(runtime),
		Finalizers:       n.Finalizers,
		DrainRequested:   strings.HasPrefix(drain, "drain-") && drain != n.Annotations["machineconfiguration.openshift.io/lastAppliedDrain"],
	}
	if n.Spec.Unschedulable || len(n.Spec.Taints) > 0 {
		node.Cordoned, node.Tainted = c.writeOf(n, "unschedulable"), c.writeOf(n, "taints")
	}
	info := &n.Status.NodeInfo
	node.Software = NodeSoftware{c.share(info.OSImage), c.share(info.KernelVersion), c.share(info.KubeletVersion), c.share(info.ContainerRuntimeVersion)}
	if state := n.Annotations["machineconfiguration.openshift.io/state"]; state == "Degraded" || state == "Unreconcilable" {
		node.UpgradeError = message(cmp.Or(n.Annotations["machineconfiguration.openshift.io/reason"], state))
	}
	for _, volume := range n.Status.VolumesAttached {
		if name := strings.TrimPrefix(string(volume.Name), "kubernetes.io/"); !strings.HasPrefix(name, "csi/") {
			node.InTreeVolumes = append(node.InTreeVolumes, name)
		}
	}
	for _, condition := range n.Status.Conditions {
		failedCheck := condition.Status == corev1.ConditionFalse && strings.HasSuffix(string(condition.Type), "Ready")
		if condition.Type == corev1.NodeReady || condition.Status == corev1.ConditionTrue || failedCheck {
			node.Conditions = append(node.Conditions,
				c.shareCondition(conditionOf(condition.Type, condition.Status, condition.Reason, condition.Message, condition.LastTransitionTime)))
		}
	}
	return node
}

// writeOf finds the last write by the manager of a field.
func (c *Converter) writeOf(n *corev1.Node, field string) (edit Edit) {
	for _, entry := range n.ManagedFields {
		if entry.Time != nil && entry.FieldsV1 != nil && bytes.Contains(entry.FieldsV1.GetRawBytes(), []byte(`"f:`+field+`"`)) {
			edit = Edit{TimeOf(entry.Time.Time), c.share(entry.Manager)}
		}
	}
	return edit
}
