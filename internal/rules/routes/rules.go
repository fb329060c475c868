// Package routes has the rules for what sends requests to Services: load balancers, Ingresses, Gateways, webhooks and aggregated APIs.
package routes

import (
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/rule"
)

// Rules are those of routes, in no order.
var Rules = []*rule.Rule{
	LocalTraffic, LoadBalancers, Ingresses, Gateways, APIServices,
	Routes(kinds.HTTPRoutes), Routes(kinds.GRPCRoutes), Routes(kinds.TLSRoutes), Routes(kinds.TCPRoutes),
	Webhooks(kinds.MutatingWebhooks), Webhooks(kinds.ValidatingWebhooks),
}
