package kinds

func init() {
	declareJSON(SubmarinerGateways, ResourceInfo{Group: "submariner.io", Plural: "gateways", Kind: "Gateway",
		Namespaced: true, Namespace: "submariner-operator", Custom: true, Access: Optional}, (*submarinerGatewayJSON).slim)
}

// SubmarinerGateway is what one gateway pod says about its tunnels. It is named after its node.
type SubmarinerGateway struct {
	Meta
	// Cluster is the id of the gateway's own cluster.
	Cluster string
	// Active is unset on a standby.
	Active  bool
	Failure string
	Tunnels []Tunnel
}

// Tunnel is a gateway's connection to another cluster.
type Tunnel struct {
	Cluster string
	// Status is connected, connecting or error.
	Status, Message string
}

type submarinerEndpointJSON struct {
	ClusterID looseText `json:"cluster_id"`
}

type submarinerGatewayJSON struct {
	jsonObject
	Status struct {
		HAStatus, StatusFailure string
		LocalEndpoint           submarinerEndpointJSON
		Connections             []struct {
			Status, StatusMessage string
			Endpoint              submarinerEndpointJSON
		}
	}
}

func (o *submarinerGatewayJSON) slim() *SubmarinerGateway {
	gateway := &SubmarinerGateway{Meta: o.meta(), Cluster: string(o.Status.LocalEndpoint.ClusterID),
		Active: o.Status.HAStatus == "active", Failure: message(o.Status.StatusFailure)}
	for _, c := range o.Status.Connections {
		gateway.Tunnels = append(gateway.Tunnels, Tunnel{Cluster: string(c.Endpoint.ClusterID), Status: c.Status, Message: message(c.StatusMessage)})
	}
	return gateway
}
