package kinds

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
)

func init() {
	api := func(group string, versions ...string) ResourceInfo {
		return ResourceInfo{Group: group, Plural: "serviceimports", Kind: "ServiceImport", Versions: versions, Namespaced: true, Custom: true}
	}
	declareJSON(SIGImports, api("multicluster.x-k8s.io", "v1beta1", "v1alpha1"), (*importJSON).slim)
	declareJSON(GKEImports, api("net.gke.io", "v1", "v1alpha1"), (*importJSON).slim)
	declareJSON(AzureImports, api("networking.fleet.azure.com", "v1beta1", "v1alpha1"), (*importJSON).slim)
}

// Import is a ServiceImport of any API group. GKE and Azure may keep the spec's fields in status.
type Import struct {
	Meta
	// Clusters are the exporting clusters, as the controller names them.
	Clusters   []string
	Conditions Conditions
	// Marks holds the labels and annotations under multi-cluster vendors' prefixes.
	Marks Labels
	// NoSlices is set when the controller says that it makes no EndpointSlices for the import.
	NoSlices bool
	// Type is ClusterSetIP or Headless, and HasIP is set when it has a clusterset IP.
	Type  string
	HasIP bool
	// Ports are those that clients use.
	Ports []Port
	// Requested is set when an Azure MultiClusterService asked for it.
	Requested bool
}

type importJSON struct {
	jsonObject
	Spec struct {
		Type  string
		IPs   []string
		Ports []importPortJSON
	}
	Status struct {
		Conditions           jsonConditions
		Clusters             []struct{ Cluster looseText }
		EndpointSliceObjects string
		Ports                []importPortJSON
	}
}

type importPortJSON struct {
	Name     looseText
	Protocol corev1.Protocol
	Port     int32
}

func (o *importJSON) slim() *Import {
	imported := &Import{Meta: o.meta(), Conditions: o.Status.Conditions.slim(), Marks: o.marks(), NoSlices: o.Status.EndpointSliceObjects == "Absent"}
	imported.Type, imported.HasIP, imported.Requested = o.Spec.Type, len(o.Spec.IPs) > 0, o.hasOwner("MultiClusterService")
	for _, p := range slices.Concat(o.Spec.Ports, o.Status.Ports) {
		if port := (Port{Name: string(p.Name), Protocol: protocolOf(p.Protocol), Port: p.Port}); !slices.Contains(imported.Ports, port) {
			imported.Ports = append(imported.Ports, port)
		}
	}
	for _, source := range o.Status.Clusters {
		if source.Cluster != "" {
			imported.Clusters = append(imported.Clusters, string(source.Cluster))
		}
	}
	return imported
}
