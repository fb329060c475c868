package traffic

import (
	"fmt"
	"slices"

	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/reasons"
	"github.com/kubectl-fleet/kubectl-fleet/internal/joins"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/rule"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
)

// TellDependents is an amendment. Where the cluster's DNS or an ingress controller is down, it says what goes with it.
func TellDependents(j *rule.Judgement, f *event.Finding) {
	if f.Loss.State != event.Down || f.Severity == event.Info || f.Reason == reasons.TrafficDenied {
		return
	}
	key := kinds.KeyOf(f.Object)
	var workloads []*kinds.Workload
	switch {
	case f.Object.Kind == "Service" && joins.IsClusterDNS(key):
		f.Foundation = event.ClusterDNS
		f.Summary += " It is the cluster's DNS, so no pod can look up a Service or an outside host."
		f.Inferred = append(slices.Clip(f.Inferred), "Connections that are open stay open, so pods can look healthy while their new requests fail.")
		return
	case f.Object.Kind == "Service":
		// A controller has Services for its webhook and its metrics too.
		if s := joins.ServiceOf(j.Cluster, key); s != nil && s.Object != nil && !words.ContainsAny(key.Name, "admission", "metrics", "webhook", "dashboard") {
			workloads = joins.WorkloadsBehind(j.Cluster, s)
		}
	case f.Object.Group == "apps":
		if w := joins.HeldWorkload(j.Cluster, key.Namespace, kinds.Owner{Kind: f.Object.Kind, Name: key.Name}); w != nil {
			workloads = append(workloads, w)
		}
	}
	routes := joins.RoutesThrough(j.Cluster, workloads)
	if len(routes) == 0 {
		return
	}
	var names []string
	for _, route := range routes {
		names, f.Related = append(names, route.Ref().Path()), append(slices.Clip(f.Related), route.Ref())
	}
	f.Foundation = event.IngressController
	f.Summary += fmt.Sprintf(" It is the ingress controller of %s, which %s no requests: %s.", words.Count(len(routes), "route"), words.Agree(len(routes), "takes", "take"), words.List(names))
}
