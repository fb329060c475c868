package mcs

import (
	"slices"
	"strings"

	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
)

// Karmada collects and propagates exports through its own API server.
var Karmada = &Dialect{
	Name:       "Karmada",
	identities: []kinds.Resource{kinds.KarmadaClusters},
	signs:      signs{marks: named("karmada.io/")},
	installed:  func(c *Cluster, running bool) bool { return running || c.IsHub() },
	controllers: []*Component{
		{Duty: bothWays | WatchingMembers, Effect: "nothing is propagated to or collected from member clusters",
			names:      named("karmada-apiserver", "karmada-controller-manager", "karmada-agent", "karmada-etcd"),
			namespaces: named("karmada-system"), parts: named("etcd")},
		{Effect: "changes on the Karmada API server may not take effect",
			names: named("karmada-aggregated-apiserver", "karmada-scheduler", "karmada-webhook", "karmada-kube-controller-manager")},
	},
	Members: &Members{Resource: kinds.KarmadaClusters, Faults: federationFaults},
	Reacts:  prompt, Exports: usual, Deletes: usual, Syncs: usual,
	Compares: standard,
	// A copy is named imported-CLUSTER-SLICE, and only the hub knows a cluster's name.
	copiedFrom: func(slice *kinds.EndpointSlice, service kinds.Key, source *Site) bool {
		return strings.HasPrefix(slice.Name, "imported-"+source.Cluster.Context+"-"+service.Name+"-") ||
			slices.ContainsFunc(source.Slices, func(own *kinds.EndpointSlice) bool { return strings.HasSuffix(slice.Name, "-"+own.Name) })
	},
	ImportAdvice: "Read the log of karmada-controller-manager, and check that both clusters are Ready on the Karmada API server.",
	Nudge:        true, WhenLast: "the import and its derived Service stay, with no endpoints",
}

// IsHub reports whether the context is a Karmada API server, whose objects are templates that nothing runs.
func (c *Cluster) IsHub() bool { return len(c.memberIDs) > 0 }

// hubOf names the one Karmada API server that lists the cluster.
func hubOf(c *Cluster, clusters []*Cluster) string {
	found := ""
	for _, hub := range clusters {
		if slices.ContainsFunc(hub.memberIDs, func(id string) bool { return id != "" && (id == c.uid || id == c.property.Cluster) }) {
			if found != "" {
				return ""
			}
			found = hub.Context
		}
	}
	return found
}

// awaitsKarmada reports whether the site has an import with no slice at all, though a source has backends.
// Karmada lists no sources, and ignores a headless import.
func (s *Site) awaitsKarmada(source *Site) bool {
	return s != source && s.Import != nil && s.Import.Type == "ClusterSetIP" && s.Copies == nil && s.SlicesKnown &&
		source.SlicesKnown && !source.NoBackends && s.Dialect() == Karmada && !s.Cluster.IsHub()
}
