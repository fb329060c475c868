package kinds

import (
	"cmp"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"
)

func init() {
	declareConfigMap(AutoscalerStatuses, Key{"kube-system", "cluster-autoscaler-status"}, OnDemand, (*Converter).autoscalerStatus)
	declareJSON(NodeClaims, ResourceInfo{Group: "karpenter.sh", Plural: "nodeclaims", Kind: "NodeClaim", Versions: []string{"v1", "v1beta1"},
		Custom: true, Access: OnDemand}, (*nodeClaimJSON).slim)
}

// AutoscalerStatus is what cluster-autoscaler says of its node groups. Before 1.30 it wrote prose, and Groups is then empty.
type AutoscalerStatus struct {
	Meta
	Groups []NodeGroup
}

// NodeGroup is a set of machines that the autoscaler grows and shrinks.
type NodeGroup struct {
	Name string
	// AtLimit is set when it may grow no further, and BackedOff while it is left alone after the failure in Error.
	AtLimit, BackedOff bool
	Error              string
}

func (c *Converter) autoscalerStatus(m *corev1.ConfigMap) *AutoscalerStatus {
	var parsed struct {
		NodeGroups []struct {
			Name    string
			Health  struct{ CloudProviderTarget, MaxSize int }
			ScaleUp struct {
				Status      string
				BackoffInfo struct{ ErrorCode, ErrorMessage string }
			}
		}
	}
	status := &AutoscalerStatus{Meta: c.meta(&m.ObjectMeta)}
	if yaml.Unmarshal([]byte(m.Data["status"]), &parsed) != nil {
		return status
	}
	for _, g := range parsed.NodeGroups {
		// On GKE the name is a URL.
		status.Groups = append(status.Groups, NodeGroup{Name: message(g.Name[strings.LastIndexByte(g.Name, '/')+1:]),
			AtLimit: g.Health.MaxSize > 0 && g.Health.CloudProviderTarget >= g.Health.MaxSize, BackedOff: g.ScaleUp.Status == "Backoff",
			Error: message(cmp.Or(g.ScaleUp.BackoffInfo.ErrorMessage, g.ScaleUp.BackoffInfo.ErrorCode))})
	}
	return status
}

// NodeClaim is Karpenter's request for a machine.
type NodeClaim struct {
	Meta
	Pool       string
	Conditions Conditions
}

type nodeClaimJSON struct {
	jsonObject
	Status struct{ Conditions jsonConditions }
}

func (o *nodeClaimJSON) slim() *NodeClaim {
	return &NodeClaim{Meta: o.meta(), Pool: string(o.Metadata.Labels["karpenter.sh/nodepool"]), Conditions: o.Status.Conditions.slim()}
}
