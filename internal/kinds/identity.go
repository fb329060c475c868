package kinds

import (
	"cmp"
	"regexp"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

func init() {
	declareJSON(ClusterProperties, ResourceInfo{Group: "about.k8s.io", Plural: "clusterproperties", Kind: "ClusterProperty", Versions: []string{"v1beta1", "v1alpha1"},
		Custom: true, Access: Optional}, (*clusterPropertyJSON).slim)
	declareJSON(GKEMemberships, ResourceInfo{Group: "hub.gke.io", Plural: "memberships", Kind: "Membership",
		Custom: true, Access: Optional}, (*gkeMembershipJSON).slim)
	declareJSON(ServiceDiscoveries, ResourceInfo{Group: "submariner.io", Plural: "servicediscoveries", Kind: "ServiceDiscovery", Versions: []string{"v1alpha1"},
		Namespaced: true, Namespace: "submariner-operator", Custom: true, Access: Optional}, (*serviceDiscoveryJSON).slim)
	declareConfigMap(CiliumConfigs, Key{"kube-system", "cilium-config"}, Optional, (*Converter).ciliumConfig)
}

// Identity is what one object says about the cluster that holds it. Either part may be empty.
type Identity struct {
	Meta
	// Set names the clusterset: a ClusterProperty's value, a GKE fleet project or a Submariner broker.
	Set string
	// Cluster is the cluster's own name within that set.
	Cluster string
	// Disabled is set for a Cilium that does not handle exports.
	Disabled bool
	// SyncsSlices is set for a Cilium that can write other clusters' backends as EndpointSlices.
	SyncsSlices bool
	// Number is Cilium's cluster-id, which must be unique in a mesh.
	Number string
	// Globalnet is set when Submariner translates this cluster's addresses.
	Globalnet bool
	// DNSConfig names the ConfigMap that Submariner writes its forwarding rule to, if that is not the Corefile's own.
	DNSConfig Key
}

type clusterPropertyJSON struct {
	jsonObject
	Spec struct{ Value looseText }
}

func (o *clusterPropertyJSON) slim() *Identity {
	identity := &Identity{Meta: o.meta()}
	switch identity.Name {
	case "clusterset.k8s.io":
		identity.Set = string(o.Spec.Value)
	case "cluster.clusterset.k8s.io", "id.k8s.io":
		identity.Cluster = string(o.Spec.Value)
	}
	return identity
}

type gkeMembershipJSON struct {
	jsonObject
	Spec struct{ Owner struct{ ID string } }
}

var gkeMembership = regexp.MustCompile(`projects/([^/]+)/locations/[^/]+/memberships/([^/]+)$`)

func (o *gkeMembershipJSON) slim() *Identity {
	identity := &Identity{Meta: o.meta()}
	if parts := gkeMembership.FindStringSubmatch(o.Spec.Owner.ID); parts != nil {
		identity.Set, identity.Cluster = parts[1], parts[2]
	}
	return identity
}

// serviceDiscoveryJSON leaves out the broker's token, which is in the same spec.
type serviceDiscoveryJSON struct {
	jsonObject
	Spec struct {
		BrokerK8sAPIServer, BrokerK8sRemoteNamespace string
		ClusterID                                    looseText
		GlobalnetEnabled                             bool
		CoreDNSCustomConfig                          struct{ ConfigMapName, Namespace string }
	}
}

func (o *serviceDiscoveryJSON) slim() *Identity {
	identity := &Identity{Meta: o.meta(), Cluster: string(o.Spec.ClusterID), Globalnet: o.Spec.GlobalnetEnabled}
	if custom := o.Spec.CoreDNSCustomConfig; custom.ConfigMapName != "" {
		identity.DNSConfig = Key{Namespace: cmp.Or(custom.Namespace, "kube-system"), Name: custom.ConfigMapName}
	}
	identity.Set = BrokerSet(o.Spec.BrokerK8sAPIServer, o.Spec.BrokerK8sRemoteNamespace)
	return identity
}

// BrokerSet is the Identity.Set of a Submariner broker's members, or "" with no server.
func BrokerSet(server, namespace string) string {
	if server = hostURL(server); server == "" {
		return ""
	}
	return strings.TrimPrefix(server, "https://") + "/" + namespace
}

func (c *Converter) ciliumConfig(config *corev1.ConfigMap) *Identity {
	identity := &Identity{Meta: c.meta(&config.ObjectMeta), Disabled: config.Data["clustermesh-enable-mcs-api"] != "true", Number: config.Data["cluster-id"]}
	identity.SyncsSlices = config.Data["clustermesh-enable-endpoint-sync"] == "true"
	// Every cluster that was never named is called "default", which identifies none of them.
	if name := config.Data["cluster-name"]; name != "default" {
		identity.Cluster = name
	}
	return identity
}
