package joins

import (
	"maps"
	"slices"

	"github.com/kubectl-fleet/kubectl-fleet/internal/engine"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
)

var (
	// ServicesIn files Services under their namespace.
	ServicesIn = engine.NewIndex(func(s *kinds.Service) []string { return []string{s.Namespace} }, kinds.Services)
	// WorkloadsIn files workloads under their namespace.
	WorkloadsIn = engine.NewIndex(func(w *kinds.Workload) []string { return []string{w.Namespace} }, WorkloadResources...)
	// PoliciesIn files NetworkPolicies under a key that has only their namespace.
	PoliciesIn = engine.NewIndex(func(p *kinds.NetworkPolicy) []kinds.Key { return []kinds.Key{{Namespace: p.Namespace}} }, kinds.NetworkPolicies)

	servicesNamed = engine.NewIndex(func(s *kinds.Service) []string { return []string{s.Name} }, kinds.Services)
	servicesAt    = engine.NewIndex(func(s *kinds.Service) []string { return []string{s.ClusterIP} }, kinds.Services)
)

// ServiceAt returns the Service that has a cluster IP.
func ServiceAt(c *engine.Cluster, ip string) (key kinds.Key, found bool) {
	for s := range servicesAt.All(c, ip) {
		return s.Key, true
	}
	return key, false
}

// ServiceNames returns, in no order, every name for which ServiceOf answers. It is for a person's question, and is not tracked.
func ServiceNames(c *engine.Cluster) []kinds.Key {
	return slices.DeleteFunc(slices.Collect(maps.Keys(EndpointsOf(c).Services)), func(key kinds.Key) bool { return ServiceOf(c, key) == nil })
}

// The Services of the cluster's DNS, as upstream, Helm, RKE2 and OpenShift name them.
var dnsServices = []kinds.Key{
	{Namespace: "kube-system", Name: "kube-dns"}, {Namespace: "kube-system", Name: "coredns"},
	{Namespace: "kube-system", Name: "rke2-coredns-rke2-coredns"}, {Namespace: "openshift-dns", Name: "dns-default"},
}

// IsClusterDNS reports whether a Service has a name that the cluster's DNS goes by.
func IsClusterDNS(service kinds.Key) bool { return slices.Contains(dnsServices, service) }

// ClusterDNS returns the Service of the cluster's DNS, or nil if none is seen.
func ClusterDNS(c *engine.Cluster) *kinds.Service {
	for _, key := range dnsServices {
		if s := engine.Get[*kinds.Service](c, kinds.Services, key); s != nil {
			return s
		}
	}
	return nil
}

// MostCompared bounds every search for a near miss, so that many broken objects cost no more each than a few.
const MostCompared = 300

// MeantService returns the namespaces that have a Service of a missing one's name, and a similar name in its own.
func MeantService(c *engine.Cluster, missing kinds.Key) (namespaces []string, similar string) {
	if servicesNamed.Count(c, missing.Name) <= MostCompared {
		for _, s := range servicesNamed.Get(c, missing.Name) {
			namespaces = append(namespaces, s.Namespace)
		}
	}
	if ServicesIn.Count(c, missing.Namespace) > MostCompared {
		return namespaces, ""
	}
	for s := range ServicesIn.All(c, missing.Namespace) {
		if (words.Misspelt(s.Name, missing.Name) || words.Stem(s.Name) == words.Stem(missing.Name)) && (similar == "" || s.Name < similar) {
			similar = s.Name
		}
	}
	return namespaces, similar
}
