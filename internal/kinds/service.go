package kinds

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
)

func init() {
	declareTyped(Services, ResourceInfo{Plural: "services", Kind: "Service", Namespaced: true},
		(*Converter).Service, serviceFields)
}

// Service holds what selects pods, and what exports are compared by.
type Service struct {
	Meta
	Edited
	// Selector is empty when the endpoints controller leaves the Service alone.
	Selector Labels
	Type     corev1.ServiceType
	Ports    []Port
	// Families is empty when the object does not state them.
	Families        Families
	Headless        bool
	PublishNotReady bool
	// ExternalLocal is externalTrafficPolicy: Local, and InternalLocal its internal counterpart.
	ExternalLocal, InternalLocal bool
	// NEG is set when a GKE load balancer reaches the pods directly.
	NEG bool
	// Addressed is set when a LoadBalancer has an address.
	Addressed bool
	// ExternalIPs is set when the Service names addresses of its own.
	ExternalIPs bool
	// Balancer is set on a LoadBalancer.
	Balancer *Balancer
	// AffinitySeconds is the timeout of ClientIP session affinity, and 0 without it.
	AffinitySeconds     int32
	TrafficDistribution string
	// Marks holds the labels and annotations by which Cilium and Linkerd share a Service between clusters.
	Marks Labels
	// ClusterIP is the primary one. Address is a load balancer's first IP or host name.
	ClusterIP, Address string
}

// Balancer is what only a Service of type LoadBalancer has.
type Balancer struct {
	// Class is the loadBalancerClass, by which another controller than the cloud's takes it.
	Class string
	// PodTargets is set when the balancer reaches the pods directly, and not through nodes.
	PodTargets bool
	// Written is the latest write of all, also to its status, or zero if nothing proves that.
	Written Time
	// Refusal is its False condition, where its controller writes one.
	Refusal *Condition
	// Labels are the Service's, by which a federation API server's is known.
	Labels Labels
}

func (c *Converter) balancer(s *corev1.Service) *Balancer {
	const aws = "service.beta.kubernetes.io/aws-load-balancer-"
	b := &Balancer{Class: ptr.Deref(s.Spec.LoadBalancerClass, ""), Written: lastWrite(&s.ObjectMeta), Labels: c.labels(s.Labels)}
	targets := s.Annotations[aws+"nlb-target-type"]
	b.PodTargets = targets == "ip" || s.Annotations[aws+"type"] == "nlb-ip" || targets == "" && b.Class == "eks.amazonaws.com/nlb"
	for _, condition := range s.Status.Conditions {
		if condition.Status == metav1.ConditionFalse {
			b.Refusal = new(conditionOf(condition.Type, condition.Status, condition.Reason, condition.Message, condition.LastTransitionTime))
		}
	}
	return b
}

// Port is a port of a Service or an import. A target is named, or numbered, or in an import absent.
type Port struct {
	Name         string
	Protocol     corev1.Protocol
	AppProtocol  string
	TargetName   string
	Port, Target int32
}

const serviceFields = fullMeta + `Status Spec{Type Ports Selector ClusterIP ExternalIPs IPFamilies PublishNotReadyAddresses ExternalTrafficPolicy
	InternalTrafficPolicy TrafficDistribution LoadBalancerClass SessionAffinity SessionAffinityConfig}`

// Service converts a Service.
func (c *Converter) Service(s *corev1.Service) *Service {
	spec := &s.Spec
	service := &Service{
		Meta:                c.meta(&s.ObjectMeta),
		Edited:              c.lastEdit(&s.ObjectMeta),
		Type:                corev1.ServiceType(c.share(string(cmp.Or(spec.Type, corev1.ServiceTypeClusterIP)))),
		Headless:            spec.ClusterIP == corev1.ClusterIPNone,
		PublishNotReady:     spec.PublishNotReadyAddresses,
		ExternalLocal:       spec.ExternalTrafficPolicy == corev1.ServiceExternalTrafficPolicyLocal,
		InternalLocal:       ptr.Deref(spec.InternalTrafficPolicy, "") == corev1.ServiceInternalTrafficPolicyLocal,
		NEG:                 s.Annotations["cloud.google.com/neg"] != "",
		Addressed:           len(s.Status.LoadBalancer.Ingress) > 0,
		TrafficDistribution: c.share(ptr.Deref(spec.TrafficDistribution, "")),
	}
	service.ClusterIP, service.Marks = spec.ClusterIP, c.sharingMarks(s)
	if service.Addressed {
		service.Address = cmp.Or(s.Status.LoadBalancer.Ingress[0].IP, s.Status.LoadBalancer.Ingress[0].Hostname)
	}
	if spec.Type != corev1.ServiceTypeExternalName {
		service.Selector = c.labels(spec.Selector)
	}
	if spec.Type == corev1.ServiceTypeLoadBalancer {
		service.Balancer, service.ExternalIPs = c.balancer(s), len(spec.ExternalIPs) > 0
	}
	for _, family := range spec.IPFamilies {
		service.Families |= familyNamed[string(family)]
	}
	if spec.SessionAffinity == corev1.ServiceAffinityClientIP {
		service.AffinitySeconds = corev1.DefaultClientIPServiceAffinitySeconds
		if config := spec.SessionAffinityConfig; config != nil && config.ClientIP != nil {
			service.AffinitySeconds = ptr.Deref(config.ClientIP.TimeoutSeconds, service.AffinitySeconds)
		}
	}
	ports := make([]Port, 0, 8)
	for _, p := range spec.Ports {
		port := Port{Name: c.share(p.Name), Protocol: protocolOf(p.Protocol), AppProtocol: c.share(ptr.Deref(p.AppProtocol, "")),
			TargetName: c.share(p.TargetPort.StrVal), Port: p.Port}
		if port.TargetName == "" {
			port.Target = cmp.Or(p.TargetPort.IntVal, p.Port)
		}
		ports = append(ports, port)
	}
	c.ports = shareSlice(c.ports, ports)
	service.Ports = c.ports
	return service
}

var familyNamed = map[string]Families{string(corev1.IPv4Protocol): IPv4, string(corev1.IPv6Protocol): IPv6}

// The labels and annotations in Service.Marks.
const (
	CiliumGlobal    = "service.cilium.io/global"
	CiliumShared    = "service.cilium.io/shared"
	LinkerdExported = "mirror.linkerd.io/exported"
	LinkerdFederate = "mirror.linkerd.io/federated"
	// LinkerdMirror is on a mirror, and names its Link's target. LinkerdHeadless is on that of one pod of a headless Service.
	LinkerdMirror   = "mirror.linkerd.io/cluster-name"
	LinkerdHeadless = "mirror.linkerd.io/headless-mirror-svc-name"
	LinkerdProbe    = "mirror.linkerd.io/mirrored-gateway"
	// LinkerdGateway is on the Service of a gateway.
	LinkerdGateway = "mirror.linkerd.io/gateway-identity"
	// ImportName is on the Service that a controller derives from a ServiceImport.
	ImportName = "multicluster.kubernetes.io/service-name"
)

// sharingKeys gives each key its present name.
var sharingKeys = map[string]string{
	CiliumGlobal: CiliumGlobal, "io.cilium/global-service": CiliumGlobal, CiliumShared: CiliumShared, "io.cilium/shared-service": CiliumShared,
	LinkerdExported: LinkerdExported, LinkerdFederate: LinkerdFederate, LinkerdMirror: LinkerdMirror,
	LinkerdHeadless: LinkerdHeadless, LinkerdProbe: LinkerdProbe, LinkerdGateway: LinkerdGateway, ImportName: ImportName,
}

func (c *Converter) sharingMarks(s *corev1.Service) Labels {
	marks := map[string]string{}
	for i, source := range [...]map[string]string{s.Labels, s.Annotations} {
		for key, value := range source {
			name := sharingKeys[key]
			// Cilium reads annotations only.
			ignored := i == 0 && (name == CiliumGlobal || name == CiliumShared)
			if _, taken := marks[name]; name != "" && !ignored && (!taken || name == key) {
				marks[name] = value
			}
		}
	}
	return c.labels(marks)
}
