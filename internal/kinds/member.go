package kinds

import "cmp"

func init() {
	declareJSON(KubeFedClusters, ResourceInfo{Group: "core.kubefed.io", Plural: "kubefedclusters", Kind: "KubeFedCluster", Versions: []string{"v1beta1"},
		Namespaced: true, Custom: true}, (*memberJSON).slim)
	declareJSON(KarmadaClusters, ResourceInfo{Group: "cluster.karmada.io", Plural: "clusters", Kind: "Cluster", Versions: []string{"v1alpha1"},
		Custom: true, Access: Optional}, (*memberJSON).slim)
	declareJSON(ManagedClusters, ResourceInfo{Group: "cluster.open-cluster-management.io", Plural: "managedclusters", Kind: "ManagedCluster",
		Custom: true, Access: Optional}, (*memberJSON).slim)
	declareJSON(Klusterlets, ResourceInfo{Group: "operator.open-cluster-management.io", Plural: "klusterlets", Kind: "Klusterlet",
		Custom: true, Access: Optional}, (*memberJSON).slim)
}

// Member is a cluster as a KubeFed, Karmada or Open Cluster Management hub sees it, or as its own Klusterlet does.
type Member struct {
	Meta
	// ID is Karmada's spec.id, or the name that a Klusterlet has on its hub.
	ID string
	// Endpoint is the member's API server, without credentials.
	Endpoint   string
	Conditions Conditions
	// Unaccepted is set on a ManagedCluster that the hub's administrator has not let in.
	Unaccepted bool
}

type memberJSON struct {
	jsonObject
	Spec struct {
		ID, ClusterName, APIEndpoint looseText
		HubAcceptsClient             looseText
	}
	Status struct{ Conditions jsonConditions }
}

func (o *memberJSON) slim() *Member {
	return &Member{Meta: o.meta(), ID: string(cmp.Or(o.Spec.ID, o.Spec.ClusterName)), Endpoint: hostURL(string(o.Spec.APIEndpoint)), Conditions: o.Status.Conditions.slim(),
		Unaccepted: o.Spec.HubAcceptsClient == "false"}
}
