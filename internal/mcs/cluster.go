package mcs

import (
	"cmp"
	"slices"

	"github.com/kubectl-fleet/kubectl-fleet/internal/slim"
)

// ClusterResources are what Cluster.Add learns from, besides exports and imports. Of Namespaces
// only kube-system matters. Any that cannot be read may be left out.
var ClusterResources = []slim.Resource{
	slim.Namespaces, slim.Deployments, slim.StatefulSets,
	slim.ClusterProperties, slim.GKEMemberships, slim.ServiceDiscoveries, slim.KarmadaClusters, slim.CiliumConfigs,
}

// Cluster is what one context says about itself.
type Cluster struct {
	Context string
	// Declared is the clusterset that the user put the context in, if any.
	Declared string
	// PropertiesKnown is set when the ClusterProperties were listed, or are not served.
	PropertiesKnown bool
	// Mentions are the clusters that this one's imports and conflict messages name.
	Mentions []Mention

	uid                     string
	property, azure         slim.Identity
	gke, submariner, cilium *slim.Identity
	memberIDs               []string
	controllers             []controller
}

type controller struct {
	*Component
	workload *slim.Workload
}

// Add learns what it can from an object of the cluster, and ignores any that says nothing.
func (c *Cluster) Add(r slim.Resource, object slim.Object) {
	switch o := object.(type) {
	case *slim.Namespace:
		if o.Name == "kube-system" {
			c.uid = o.UID
		}
	case *slim.Workload:
		if component := ComponentOf(o.Namespace, o.Name, o.PodLabels); component != nil {
			c.controllers = append(c.controllers, controller{component, o})
			c.azure.Set = cmp.Or(c.azure.Set, o.Env.Get("HUB_SERVER_URL"))
			c.azure.Cluster = cmp.Or(c.azure.Cluster, o.Env.Get("MEMBER_CLUSTER_NAME"))
		}
	case *slim.Member:
		if r == slim.KarmadaClusters {
			c.memberIDs = append(c.memberIDs, o.ID)
		}
	case *slim.Identity:
		c.addIdentity(r, o)
	default:
		for _, mention := range MentionsOf(r, object) {
			if !slices.Contains(c.Mentions, mention) {
				c.Mentions = append(c.Mentions, mention)
			}
		}
	}
}

func (c *Cluster) addIdentity(r slim.Resource, identity *slim.Identity) {
	switch r {
	case slim.GKEMemberships:
		if identity.Set != "" {
			c.gke = identity
		}
	case slim.ServiceDiscoveries:
		c.submariner = identity
	case slim.CiliumConfigs:
		c.cilium = identity
	default:
		c.property.Set = cmp.Or(c.property.Set, identity.Set)
		// The former name of the cluster id gives way to the present one.
		if identity.Cluster != "" && (c.property.Cluster == "" || identity.Name != "id.k8s.io") {
			c.property.Cluster = identity.Cluster
		}
	}
}

// vendor is the set and the name that the implementation of an API has for this cluster.
func (c *Cluster) vendor(api slim.Resource) slim.Identity {
	switch {
	case api == slim.AzureExports:
		return c.azure
	case api == slim.GKEExports && c.gke != nil:
		return *c.gke
	case api == slim.GKEExports:
	case c.submariner != nil:
		return *c.submariner
	case c.cilium != nil && (!c.cilium.Disabled || c.property.Cluster == ""):
		return *c.cilium
	}
	return slim.Identity{}
}

// ID is the name by which the controllers of an API know this cluster, or "".
func (c *Cluster) ID(api slim.Resource) string {
	return cmp.Or(c.vendor(api).Cluster, c.property.Cluster)
}

// IsHub reports whether the context is a Karmada API server, whose objects are templates that nothing runs.
func (c *Cluster) IsHub() bool { return len(c.memberIDs) > 0 }

// CiliumExportsOff reports whether the cluster's Cilium is known to leave exports alone.
func (c *Cluster) CiliumExportsOff() bool { return c.cilium != nil && c.cilium.Disabled }

// MissingProperties names the ClusterProperties that the dialect needs and the cluster is known to lack.
func (c *Cluster) MissingProperties(d *Dialect) []string {
	var missing []string
	if d.NeedsProperties && c.PropertiesKnown {
		if c.property.Cluster == "" {
			missing = append(missing, "cluster.clusterset.k8s.io")
		}
		if c.property.Set == "" {
			missing = append(missing, "clusterset.k8s.io")
		}
	}
	return missing
}

// Down returns a workload that the dialect needs for exporting, and that has no ready replica.
func (c *Cluster) Down(d *Dialect) *slim.Workload {
	var first *slim.Workload
	for _, found := range c.controllers {
		if found.Dialect == d && found.Duty&Publishing != 0 && found.workload.Ready == 0 && (first == nil || found.workload.Name < first.Name) {
			first = found.workload
		}
	}
	return first
}

// Site is one cluster's part in one multi-cluster Service.
type Site struct {
	Cluster *Cluster
	// API is the export resource.
	API slim.Resource
	// Unreadable is set when we cannot tell whether the cluster exports the Service.
	Unreadable bool
	// Export and Import are nil where there is none.
	Export *slim.Export
	Import *slim.Import
	// Service is nil when it is absent or, with ServiceUnknown, could not be read.
	Service        *slim.Service
	ServiceUnknown bool
	// NoBackends is set when the Service is known to have nothing ready.
	NoBackends bool
	// BadProbe is the Shape.BadProbe of any pod that the Service selects.
	BadProbe string

	// detected is set by Share, and spares each peer's judgement from looking for the dialect again.
	detected *Dialect
}
