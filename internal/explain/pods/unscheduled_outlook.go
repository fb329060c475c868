package pods

import (
	"slices"

	"github.com/kubectl-fleet/kubectl-fleet/internal/explain/scheduling"
	"github.com/kubectl-fleet/kubectl-fleet/internal/health"
	"github.com/kubectl-fleet/kubectl-fleet/internal/joins"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/rule"
)

// OutlookOf says whether the pods that are on lost nodes, or have no node, will be back if nobody acts. It is empty if there
// are none such. They are placed as what-if places them, but for one Service or workload at a time.
func OutlookOf(j *rule.Judgement, v *health.Verdict) event.Outlook {
	outage := scheduling.Outage{OnlyOutlook: true}
	displaced := make([]scheduling.Input, 0, len(v.Unready))
	// unsure is set by a pod with trouble of its own, and by a node that Kubernetes still takes for Ready.
	unsure := false
	for _, pod := range slices.Concat(v.Unready, v.Leaving) {
		lost := joins.LossOf(j, pod.Node) != nil
		// Any other controller has made the replacement of a terminating pod already.
		if !pod.IsWork() || !lost && pod.Node != "" || pod.Deleting() && pod.Owner.Kind != "StatefulSet" {
			unsure = unsure || !pod.Deleting() && !j.InGrace(pod.Created)
			continue
		}
		displaced = append(displaced, joins.ReplacementOf(j.Cluster, pod))
		if lost {
			node := joins.NodeOf(j.Cluster, pod.Node)
			outage.Nodes, unsure = append(outage.Nodes, pod.Node), unsure || node != nil && node.Object != nil && node.Object.Ready().True()
		}
	}
	if len(displaced) == 0 {
		return ""
	}
	nodes := joins.Snapshot(j)
	if nodes == nil {
		return event.OutlookUnknown
	}
	outage.Zones, outage.RoomUnseen = nodes.LostZones(), !j.Known(kinds.Pods, "")
	fate := nodes.Forecast(outage, [][]scheduling.Input{displaced})[0]
	if fate.Outlook == event.Stuck {
		if status, known := rule.Fetch[*kinds.AutoscalerStatus](j, joins.AutoscalerStatus); joins.MayAddNodes(j.Cluster, nodes, status, known) {
			outage.MayAddNodes = true
			fate = nodes.Forecast(outage, [][]scheduling.Input{displaced})[0]
		}
	}
	if fate.Outlook == event.Recovers && (unsure || nodes.Crowded()) {
		return event.OutlookUnknown
	}
	return fate.Outlook
}
