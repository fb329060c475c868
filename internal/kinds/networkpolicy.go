package kinds

import (
	"net/netip"
	"slices"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"
)

func init() {
	declareTyped(NetworkPolicies, ResourceInfo{Group: "networking.k8s.io", Plural: "networkpolicies", Short: "netpol", Kind: "NetworkPolicy",
		Namespaced: true, Access: Optional}, (*Converter).NetworkPolicy, allFields)
	for r, info := range map[Resource]ResourceInfo{
		CiliumPolicies:        {Group: "cilium.io", Plural: "ciliumnetworkpolicies", Kind: "CiliumNetworkPolicy", Versions: []string{"v2"}, Namespaced: true},
		CiliumClusterPolicies: {Group: "cilium.io", Plural: "ciliumclusterwidenetworkpolicies", Kind: "CiliumClusterwideNetworkPolicy", Versions: []string{"v2"}},
		CalicoPolicies:        {Group: "crd.projectcalico.org", Plural: "networkpolicies", Kind: "NetworkPolicy", Namespaced: true},
		CalicoGlobalPolicies:  {Group: "crd.projectcalico.org", Plural: "globalnetworkpolicies", Kind: "GlobalNetworkPolicy"},
		AntreaClusterPolicies: {Group: "crd.antrea.io", Plural: "clusternetworkpolicies", Kind: "ClusterNetworkPolicy", Versions: []string{"v1beta1"}},
		AdminPolicies:         {Group: "policy.networking.k8s.io", Plural: "adminnetworkpolicies", Kind: "AdminNetworkPolicy", Versions: []string{"v1alpha1"}},
	} {
		info.Custom, info.Access = true, OnDemand
		declareJSON(r, info, func(o *pluginPolicyJSON) *PluginPolicy { return &PluginPolicy{o.meta()} })
	}
}

// PluginPolicyResources are the kinds of policy that can allow what NetworkPolicies deny.
var PluginPolicyResources = []Resource{CiliumPolicies, CiliumClusterPolicies, CalicoPolicies, CalicoGlobalPolicies, AntreaClusterPolicies, AdminPolicies}

// PluginPolicy is one of those. We know only that it exists.
type PluginPolicy struct{ Meta }

type pluginPolicyJSON struct{ jsonObject }

// Direction is the way that a connection goes, as seen from the pods that a policy selects.
type Direction uint8

// The directions.
const (
	Inbound Direction = iota
	Outbound
)

func (d Direction) String() string { return [...]string{"ingress", "egress"}[d] }

// NetworkPolicy limits the connections of the pods that it selects.
type NetworkPolicy struct {
	Meta
	Edited
	Pods labels.Selector
	// Isolates and Rules are indexed by Direction.
	Isolates [2]bool
	Rules    [2][]PolicyRule
}

// PolicyRule allows any of its peers on any of its ports. An empty list stands for all.
type PolicyRule struct {
	Peers []PolicyPeer
	Ports []PolicyPort
}

// PolicyPeer is some pods, or a block of addresses.
type PolicyPeer struct {
	// Namespaces is nil for the policy's own, and Pods is nil for all of them.
	Namespaces, Pods labels.Selector
	// Block is set for an ipBlock, and Private when that may hold a pod's address.
	Block, Private bool
}

// PolicyPort is a named port, a range, or with neither every port of a protocol.
type PolicyPort struct {
	Protocol    corev1.Protocol
	Name        string
	First, Last int32
}

// NetworkPolicy converts a policy.
func (c *Converter) NetworkPolicy(p *networkingv1.NetworkPolicy) *NetworkPolicy {
	policy := &NetworkPolicy{Meta: c.meta(&p.ObjectMeta), Edited: c.lastEdit(&p.ObjectMeta), Pods: policySelector(&p.Spec.PodSelector)}
	// A manifest may leave out what the API server would fill in.
	unstated := len(p.Spec.PolicyTypes) == 0
	policy.Isolates[Inbound] = unstated || slices.Contains(p.Spec.PolicyTypes, networkingv1.PolicyTypeIngress)
	policy.Isolates[Outbound] = unstated && len(p.Spec.Egress) > 0 || slices.Contains(p.Spec.PolicyTypes, networkingv1.PolicyTypeEgress)
	for _, rule := range p.Spec.Ingress {
		policy.Rules[Inbound] = append(policy.Rules[Inbound], policyRule(rule.From, rule.Ports))
	}
	for _, rule := range p.Spec.Egress {
		policy.Rules[Outbound] = append(policy.Rules[Outbound], policyRule(rule.To, rule.Ports))
	}
	return policy
}

func policyRule(peers []networkingv1.NetworkPolicyPeer, ports []networkingv1.NetworkPolicyPort) (rule PolicyRule) {
	for _, peer := range peers {
		rule.Peers = append(rule.Peers, PolicyPeer{Namespaces: policySelector(peer.NamespaceSelector), Pods: policySelector(peer.PodSelector),
			Block: peer.IPBlock != nil, Private: peer.IPBlock != nil && mayHoldPods(peer.IPBlock)})
	}
	for _, port := range ports {
		p := PolicyPort{Protocol: protocolOf(ptr.Deref(port.Protocol, ""))}
		if port.Port != nil {
			p.Name, p.First, p.Last = port.Port.StrVal, port.Port.IntVal, ptr.Deref(port.EndPort, port.Port.IntVal)
		}
		rule.Ports = append(rule.Ports, p)
	}
	return rule
}

func policySelector(s *metav1.LabelSelector) labels.Selector {
	if s == nil {
		return nil
	}
	selector, err := metav1.LabelSelectorAsSelector(s)
	if err != nil {
		return labels.Nothing()
	}
	return selector
}

// The first three are the private ranges, which a rule for "the internet only" leaves out. The others also serve pods and a node's DNS cache.
var podRanges = []netip.Prefix{
	netip.MustParsePrefix("10.0.0.0/8"), netip.MustParsePrefix("172.16.0.0/12"), netip.MustParsePrefix("192.168.0.0/16"),
	netip.MustParsePrefix("100.64.0.0/10"), netip.MustParsePrefix("198.18.0.0/15"), netip.MustParsePrefix("240.0.0.0/4"), netip.MustParsePrefix("169.254.0.0/17"),
}

func mayHoldPods(block *networkingv1.IPBlock) bool {
	prefix, err := netip.ParsePrefix(block.CIDR)
	if err != nil || !prefix.Addr().Is4() {
		return true
	}
	ranges := podRanges
	if prefix.Bits() == 0 {
		ranges = ranges[:3]
	}
	return slices.ContainsFunc(ranges, func(r netip.Prefix) bool { return r.Overlaps(prefix) && !slices.Contains(block.Except, r.String()) })
}
