// Package traffic finds requests that cannot arrive though the pods at both ends may be Ready. It knows only the
// addresses that pod templates and routes name. Healthy applications name many that lead nowhere, so each rule needs a second sign.
package traffic

import (
	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/reasons"
	"github.com/kubectl-fleet/kubectl-fleet/internal/explain/calls"
	"github.com/kubectl-fleet/kubectl-fleet/internal/joins"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/rule"
)

// Rules are those of requests between workloads, in no order.
var Rules = []*rule.Rule{{
	Name: "callees", Pane: event.Endpoints, Subjects: joins.Callees, Judge: judgeCallee,
	Needs: workloadsAndServices, Reasons: []event.Reason{reasons.ServiceMissing, reasons.TrafficDenied},
}, {
	Name: "callers", Pane: event.Endpoints, Subjects: calls.Callers, Judge: judgeCaller, Requires: []event.Reason{reasons.ServiceMissing},
	Needs: workloadsAndServices, Reasons: []event.Reason{reasons.CallBroken, reasons.TrafficDenied},
}, {
	Name: "DNS policies", Pane: event.Endpoints, Subjects: calls.PolicyNamespaces, Judge: judgeDNS,
	Needs: append([]kinds.Resource{kinds.NetworkPolicies}, workloadsAndServices...), Reasons: []event.Reason{reasons.TrafficDenied},
}}

var workloadsAndServices = []kinds.Resource{kinds.Services, kinds.Pods, kinds.Deployments, kinds.StatefulSets, kinds.DaemonSets}

// judgeCallee judges a name that workloads or routes send requests to.
func judgeCallee(j *rule.Judgement, key kinds.Key) {
	switch callee, exists := joins.CalleeOf(j.Cluster, key), j.Has(kinds.Services, key); {
	case exists && callee.Named():
		if j.Branch(reasons.TrafficDenied).Sees(key.Namespace, kinds.NetworkPolicies) && callee.Guarded {
			judgeInbound(j, key)
		}
	case callee.Called:
		judgeMissing(j, key, callee.Deleted)
	}
}
