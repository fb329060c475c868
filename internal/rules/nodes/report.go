package nodes

import (
	"cmp"
	"slices"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/reasons"
	"github.com/kubectl-fleet/kubectl-fleet/internal/explain/quote"
	"github.com/kubectl-fleet/kubectl-fleet/internal/health"
	"github.com/kubectl-fleet/kubectl-fleet/internal/joins"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/rule"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
)

// report states a finding on the node, with its explanation's evidence, advice and commands.
func (v *visit) report(f event.Finding, why rule.Explanation, t rule.Text) {
	v.file(f, why, v.explained(why, t), false)
}

// alarm is report once the Node is confirmed.
func (v *visit) alarm(f event.Finding, why rule.Explanation, t rule.Text) {
	if v.MayAlarm(&f, rule.Basis{Resource: kinds.Nodes, Key: v.n.Object.Key}) {
		v.report(f, why, t)
	}
}

// alarmOn is report for a fault that only pods show, once one of them is confirmed.
func (v *visit) alarmOn(pod *kinds.Pod, f event.Finding, why rule.Explanation, t rule.Text) {
	if v.MayAlarm(&f, rule.Basis{Resource: kinds.Pods, Key: pod.Key}) {
		v.report(f, why, t)
	}
}

func (v *visit) explained(why rule.Explanation, t rule.Text) rule.Text {
	t.Evidence, t.Inferred = append(t.Evidence, why.Evidence...), append(t.Inferred, why.Inferred...)
	t.Advice, t.Fix = cmp.Or(why.Advice, t.Advice), cmp.Or(why.Fix, t.Fix)
	t.Check = cmp.Or(why.Check, t.Check, v.Kubectl("", "describe", "node", v.n.Name))
	return t
}

// file puts a finding under the incident of the nodes with the same Shared cause or, if the node is lost, of its zone.
func (v *visit) file(f event.Finding, why rule.Explanation, t rule.Text, lost bool) {
	f.Cause, f.Object, f.Related = why.Cause, event.Ref{Kind: "Node", Name: v.n.Name}, append(why.Related, f.Related...)
	zone := v.zone()
	if v.n.Last != nil {
		f.Object.UID = v.n.Last.UID
	}
	if zone != "" {
		f.Zones = []string{zone}
	}
	if lost {
		f.CausedBy = rule.IDOf(joins.MassLossIn(v.Judgement, zone))
	}
	if f.Severity != event.Info && !v.faulty() {
		v.fault = joins.Fault{Severity: f.Severity, Shared: why.Shared, Zone: zone, Lost: lost,
			Closed: slices.Contains([]event.Reason{reasons.NodeNotReady, reasons.NodeUnusable, reasons.NodeUnderPressure, reasons.NodeAgentDown}, f.Reason)}
		if f.CausedBy == "" && why.Shared != "" {
			f.CausedBy = rule.IDOf(joins.NodeIncident(v.Cluster, func(incident event.Finding) bool {
				return incident.Reason == reasons.NodesShareFault && incident.Object.Name == why.Shared
			}))
		}
	}
	v.Report(f, t)
}

func (v *visit) faulty() bool { return v.fault != joins.Fault{} }

func (v *visit) listPods() string {
	return v.Kubectl("", "get", "pods", "--all-namespaces", "--field-selector", "spec.nodeName="+v.n.Name)
}

func quoteDated(c kinds.Condition) string { return quote.Condition(c) + quote.Since(c.Since) }

func quoteReady(condition kinds.Condition) string {
	if condition.Type == "" {
		return "It has no Ready condition."
	}
	return quoteDated(condition)
}

func quoteAll(conditions []kinds.Condition) (types string, evidence []string) {
	var names []string
	for _, c := range conditions {
		names, evidence = append(names, c.Type), append(evidence, quoteDated(c))
	}
	return words.List(names), evidence
}

// unproved is the Since of a problem that only cannot be older than a time. That says enough while the time is recent.
func (v *visit) unproved(earliest time.Time) time.Time {
	if v.Now().Sub(earliest) >= health.JustChanged {
		return time.Time{}
	}
	return earliest
}
