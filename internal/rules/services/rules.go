// Package services has the rules for what lies between a Service and its pods: selector, ports and EndpointSlices.
package services

import (
	"github.com/kubectl-fleet/kubectl-fleet/internal/rule"
)

// Rules are those of Services, in no order.
var Rules = []*rule.Rule{
	ControllerManager, Empty, WideSelectors, Ports, Lag, Backlog,
}
