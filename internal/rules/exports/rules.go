// Package exports has the rules for multi-cluster Services, and for what carries them.
package exports

import (
	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/reasons"
	"github.com/kubectl-fleet/kubectl-fleet/internal/joins"
	"github.com/kubectl-fleet/kubectl-fleet/internal/joins/clustersets"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/mcs"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/rule"
)

// Rules judge the control planes, their members, the path between clusters, and the Services.
func Rules() []*rule.Rule {
	controllers := []event.Reason{reasons.ControlPlaneDown}
	rules := []*rule.Rule{{
		Name: "control planes", Pane: event.Exports, Subjects: clustersets.ControlPlanes, Judge: judgeControlPlane, Reasons: controllers,
		Needs: []kinds.Resource{kinds.Pods, kinds.Deployments, kinds.StatefulSets},
	}}
	add := func(name string, reason event.Reason, subjects *rule.Subjects, judge func(*rule.Judgement, kinds.Key), needs ...kinds.Resource) {
		rules = append(rules, &rule.Rule{Name: name, Pane: event.Exports, Subjects: subjects, Needs: needs, Reasons: []event.Reason{reason}, Requires: controllers, Judge: judge})
	}
	add("Klusterlets", reasons.MemberNotReady, klusterlets, judgeKlusterlet, kinds.Klusterlets)
	for _, hub := range mcs.Hubs() {
		judge := func(j *rule.Judgement, key kinds.Key) { judgeMember(j, hub, key) }
		add(hub.Name+" members", reasons.MemberNotReady, rule.EveryObject(hub.Members.Resource), judge, hub.Members.Resource)
	}
	add("Submariner's broker", reasons.ExportPathDown, brokerLink, judgeBroker, kinds.SIGExports)
	add("Submariner's tunnels", reasons.ExportPathDown, tunnels, judgeTunnels, kinds.SubmarinerGateways)
	add("clusterset.local", reasons.ExportPathDown, rule.EveryKey(imported), judgeDNS, kinds.SIGImports)
	add("Cilium's mesh", reasons.ExportPathDown, rule.EveryObject(kinds.CiliumConfigs), judgeMeshIdentity, kinds.CiliumConfigs)
	add("Istio's roots", reasons.ExportPathDown, rule.EveryKey(istiods), judgeMeshRoots, kinds.Services)
	add("Linkerd's Links", reasons.ExportPathDown, rule.EveryObject(kinds.LinkerdLinks), judgeLink, kinds.LinkerdLinks, kinds.Services, kinds.EndpointSlices)
	for _, a := range clustersets.APIs {
		r := &rule.Rule{
			Name: qualified(a.Exports), Pane: event.Exports, Subjects: a.Subjects, ReadsPeers: true, Reasons: exportReasons,
			Reads: []kinds.Resource{a.Exports, kinds.Services, kinds.EndpointSlices}, Requires: []event.Reason{reasons.ControlPlaneDown, reasons.ExportPathDown},
			Judge: func(j *rule.Judgement, key kinds.Key) { judgeExport(j, a, key) },
		}
		if a.HasImports {
			r.Reads = append(r.Reads, a.Imports)
		} else if a == clustersets.Annotated {
			r.Name, r.Judge, r.Needs = "global and mirrored Services", judgeAnnotated, []kinds.Resource{kinds.Services, kinds.EndpointSlices, kinds.Pods}
		}
		rules = append(rules, r)
	}
	return rules
}

var exportReasons = []event.Reason{reasons.ExportConflict, reasons.ExportInvalid, reasons.ExportStale, reasons.ExportPending, reasons.ExportStuckDeleting, reasons.ExportNoBackends, reasons.ImportMissing, reasons.ImportStale}

// wholeIf is the keys of an index that only selects objects.
func wholeIf(selected bool) []kinds.Key { return joins.KeyIf(selected, rule.Whole) }

// qualified names a resource with its group, since several groups have serviceexports.
func qualified(r kinds.Resource) string { return r.Info().Plural + "." + r.Info().Group }
