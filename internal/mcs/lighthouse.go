package mcs

import (
	"cmp"
	"net/netip"
	"regexp"
	"slices"
	"strings"

	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
)

const reachBroker = "Check that submariner-lighthouse-agent reaches the broker."

// Lighthouse is Submariner's service discovery.
var Lighthouse = &Dialect{
	Name: "Submariner",
	api:  &API{Exports: kinds.LighthouseExports}, identities: []kinds.Resource{kinds.ServiceDiscoveries},
	signs: signs{
		marks: named("submariner.io/"),
		reasons: named("Synced", "ServiceUnavailable", "UnsupportedServiceType", "ServiceGlobalIPUnavailable", "ServiceRetrievalFailed",
			"AwaitingSync", "AwaitingExport", "NoServiceImport", "ExportFailed", "RestrictedNamespace", "UnsupportedIPFamily",
			"ConflictingType", "ConflictingPorts", "ConflictingSessionAffinity", "ConflictingSessionAffinityConfig",
			"ConflictingClusterSetIPEnablement", "ClusterSetIPEnablementConflict"),
		messages: named("to the broker", "constituent clusters"),
	},
	installed: func(c *Cluster, running bool) bool { return running || c.submariner != nil },
	controllers: []*Component{
		{Duty: bothWays, Effect: nothingSyncs, names: named("submariner-lighthouse-agent")},
		{Duty: Resolving, Effect: "clusterset.local names do not resolve in this cluster", names: named(LighthouseDNS)},
		{Effect: "service discovery across clusters is impaired", label: label("component", "submariner-lighthouse")},
		SubmarinerGateway, SubmarinerRouteAgent,
		{Effect: "exported Services get no global IP, and cannot be reached", names: named("submariner-globalnet")},
	},
	reasons: map[string]meaning{
		"ServiceUnavailable": {problem: NoService}, "UnsupportedServiceType": {problem: WrongType},
		"RestrictedNamespace": {Refused, "Move the Service to a namespace that may be exported."},
		"UnsupportedIPFamily": {Refused, "Give the Service an IP family that Submariner is set up for."},
		"AwaitingSync":        {Waiting, reachBroker}, "AwaitingExport": {Waiting, reachBroker}, "NoServiceImport": {problem: Waiting},
		"ServiceGlobalIPUnavailable": {Waiting, "Globalnet has not given the Service a global IP. Read the log of submariner-globalnet, " +
			"check that its address pool is not used up, and that kube-proxy is in iptables mode: Globalnet does not work with IPVS."},
		"ExportFailed": {problem: Failing}, "ServiceRetrievalFailed": {problem: Failing},
	},
	conflicts: map[string]*Property{
		"ConflictingPorts": ports, "ConflictingType": serviceType, "ConflictingSessionAffinity": affinity, "ConflictingSessionAffinityConfig": affinityTimeout,
		"ClusterSetIPEnablementConflict": clustersetIP, "ConflictingClusterSetIPEnablement": clustersetIP,
	},
	WritesStatus: true, RestampsErrors: true,
	Reacts: prompt, Exports: usual, Deletes: usual, Syncs: quickSync,
	RefusesTypes: notClusterIP,
	Compares:     append([]*Property{portsUnlessHeadless, clustersetIP}, besidesPorts...), ReportsConflicts: true,
	StuckAfter:  []*Property{serviceType, clustersetIP},
	PortOutcome: portsUnion, IntersectsPorts: true,
	Imports: Everywhere, ListsSources: true, CopiesSlices: true,
	DNS:           "Add a server block to the Corefile that forwards clusterset.local to the ClusterIP of submariner-lighthouse-coredns.",
	ImportAdvice:  "Restart submariner-lighthouse-agent in the importing cluster; before 0.16 it misses a namespace that was re-created.",
	PublishAdvice: "Check that submariner-lighthouse-agent in the exporting cluster reaches the broker.",
	WhenLast:      "the import is deleted, and its clusterset IP goes back to the pool",
}

// LighthouseDNS names the Deployment and the Service that answer for clusterset.local.
const LighthouseDNS = "submariner-lighthouse-coredns"

// The workloads that carry Submariner's traffic.
var (
	SubmarinerGateway = &Component{Duty: Carrying, Effect: "there is no tunnel between this cluster and any other",
		label: label("app", "submariner-gateway"), exactly: "submariner-gateway"}
	SubmarinerRouteAgent = &Component{PerNode: true, Effect: "routes to other clusters are not kept up on those nodes",
		names: named("submariner-routeagent")}
)

var (
	// Without the annotation a global setting decides, which we do not see.
	clustersetIP = &Property{Name: "clusterset IP", value: func(s *Site) string { return s.Export.Marks.Get("lighthouse.submariner.io/use-clusterset-ip") }}
	// Each cluster's slice of a headless Service has its own ports.
	portsUnlessHeadless = &Property{Name: PortsProperty, value: func(s *Site) string { return either(s.Service.Headless, "", portsWithAppProtocol.value(s)) }}

	noPortLeft = regexp.MustCompile(`(?m)intersection of all the ports: *\.?$`)
	brokerURL  = regexp.MustCompile(`https?://([^/"\s]+)/apis?/(?:[^"\s]*/)?namespaces/([^/"\s]+)/`)
	brokerWord = regexp.MustCompile(`(?i)-broker\b|\bunauthorized\b|provide credentials`)
)

// addAgent learns from the agent's environment what a ServiceDiscovery would say, since dumps rarely have that.
func (c *Cluster) addAgent(component *Component, env kinds.Labels) {
	id := env.Get("SUBMARINER_CLUSTERID")
	if c.submariner != nil || component.Duty&Publishing == 0 || id == "" {
		return
	}
	c.submariner = &kinds.Identity{Cluster: id, Globalnet: env.Get("SUBMARINER_GLOBALNET_ENABLED") == "true",
		Set: kinds.BrokerSet(env.Get("BROKER_K8S_APISERVER"), env.Get("BROKER_K8S_REMOTENAMESPACE"))}
}

// Broker says where a cluster's exports go.
type Broker struct{ Server, Namespace string }

// Broker is the cluster's own, as far as its ServiceDiscovery tells.
func (c *Cluster) Broker() Broker {
	if c.submariner == nil {
		return Broker{}
	}
	at := strings.LastIndexByte(c.submariner.Set, '/')
	return Broker{c.submariner.Set[:max(0, at)], c.submariner.Set[at+1:]}
}

// BrokerError returns the broker that an export's error is about. Its fields are empty where neither the error nor the cluster names it.
func (c *Cluster) BrokerError(status Status) (Broker, bool) {
	if status.Problem != Failing || status.Conflicted() {
		return Broker{}, false
	}
	known, text := c.Broker(), status.Condition.Message
	if url := brokerURL.FindStringSubmatch(text); url != nil {
		return Broker{url[1], url[2]}, url[2] == known.Namespace || strings.HasSuffix(url[2], "broker")
	}
	names := known.Server != "" && strings.Contains(text, known.Server) || known.Namespace != "" && strings.Contains(text, `"`+known.Namespace+`"`)
	return known, names || status.Condition.Reason == "ExportFailed" && brokerWord.MatchString(text)
}

// Imported names the Service that an import stands for. Lighthouse keeps internal copies under
// other names in its own namespace, which before 0.15 are the only ones; those on a broker stand
// for nothing in that cluster.
func Imported(imported *kinds.Import) (service kinds.Key, ok bool) {
	if strings.HasSuffix(imported.Namespace, "-k8s-broker") {
		return kinds.Key{}, false
	}
	namespace := imported.Marks.Get("lighthouse.submariner.io/sourceNamespace")
	if namespace == "" || namespace == imported.Namespace {
		return imported.Key, true
	}
	name := cmp.Or(imported.Marks.Get("lighthouse.submariner.io/sourceName"), imported.Marks.Get(kinds.ImportName))
	// ACM calls the broker's namespace SET-broker. In any other, the aggregate's name gives it away.
	if strings.HasSuffix(imported.Namespace, "-broker") || imported.Name == name+"-"+namespace {
		return kinds.Key{}, false
	}
	if name != "" {
		return kinds.Key{Namespace: namespace, Name: name}, true
	}
	name, _, found := strings.Cut(imported.Name, "-"+namespace+"-")
	return kinds.Key{Namespace: namespace, Name: name}, found
}

// Unaggregated reports whether one of Lighthouse's internal copies is from 0.15 or later, when DNS answers only for the aggregate.
func Unaggregated(internal *kinds.Import) bool {
	return internal.Marks.Has(kinds.ImportName) && !internal.Marks.Has("lighthouse.submariner.io/sourceName")
}

// OnlyBroker reports whether the cluster hosts a broker, and is no member itself.
func (c *Cluster) OnlyBroker() bool {
	return slices.Contains(c.Mentions, onBroker) && len(c.Mentions) == 1 && c.submariner == nil &&
		!slices.ContainsFunc(c.controllers, func(found controller) bool { return found.Duty&Publishing != 0 && !found.General })
}

// onBroker is what a broker's imports mention. They name the members, and the broker need not be one.
var onBroker = Mention{API: kinds.SIGExports}

func byLighthouse(slice *kinds.EndpointSlice) bool {
	return strings.HasSuffix(slice.ManagedBy, "submariner.io")
}

// HoldsClusterIP reports whether a copy has the Service's one address, as Lighthouse's do from 0.16, and not its pods'.
func HoldsClusterIP(slice *kinds.EndpointSlice) bool {
	return byLighthouse(slice) && len(slice.Endpoints) == 1 && slice.Endpoints[0].Pod == "" && slice.Endpoints[0].Node == ""
}

// globalIP reports whether an address is in the reserved range from which Globalnet allocates by default.
func globalIP(address string) bool {
	ip, err := netip.ParseAddr(address)
	return err == nil && netip.MustParsePrefix("240.0.0.0/4").Contains(ip)
}

// DNSConfig names the ConfigMap to which the operator writes its forwarding rule, if it was given one.
func (c *Cluster) DNSConfig() kinds.Key {
	if c.submariner == nil {
		return kinds.Key{}
	}
	return c.submariner.DNSConfig
}
