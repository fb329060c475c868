package nodes

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/causes"
	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/reasons"
	"github.com/kubectl-fleet/kubectl-fleet/internal/explain/nodetypes"
	"github.com/kubectl-fleet/kubectl-fleet/internal/explain/scheduling"
	"github.com/kubectl-fleet/kubectl-fleet/internal/health"
	"github.com/kubectl-fleet/kubectl-fleet/internal/joins"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/rule"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
)

// MassLoss finds a lost zone, a cluster that has lost its nodes, and nodes that have one fault between them.
var MassLoss = &rule.Rule{
	Name: "mass loss", Pane: event.Nodes, Subjects: allNodes, Judge: judgeMassLoss,
	Needs:    []kinds.Resource{kinds.Nodes},
	Requires: []event.Reason{reasons.NodeNotReady},
	Reasons:  []event.Reason{reasons.ZoneLost, reasons.AllNodesLost, reasons.NodesShareFault},
}

// Incidents tells what is under those findings when one opens or ends, and not each time that its figures change.
var Incidents = &rule.Rule{Name: "node incidents", Subjects: allNodes, Judge: func(j *rule.Judgement, _ kinds.Key) {
	var open []event.Finding
	for f := range j.FindingsIn(j.Cluster, allNodes, rule.Whole) {
		open = append(open, event.Finding{ID: f.ID, Reason: f.Reason, Severity: f.Severity, Object: f.Object, Since: f.Since, Zones: f.Zones})
	}
	if last := joins.NodeIncidents.Last(j); len(open) == 0 {
		joins.NodeIncidents.Give(j, nil)
	} else if last == nil || !slices.EqualFunc(*last, open, func(a, b event.Finding) bool { return a.ID == b.ID }) {
		joins.NodeIncidents.Give(j, &open)
	}
}}

var (
	allNodes = rule.OneSubject()
	rejected = rule.NewIndex(func(pod *kinds.Pod) []kinds.Key {
		return joins.KeyIf(pod.Node == "" && pod.Trouble != nil && pod.Trouble.Scheduled.False(), rule.Whole)
	}, kinds.Pods)
)

const (
	// zoneShare is the share of a zone at which Kubernetes itself calls it disrupted.
	zoneShare = 0.55
	// clusterShare leaves room for control plane nodes, which stay Ready when all workers are cut off.
	clusterShare = 0.7
	// Nodes that are cut off together are marked within atOnce of each other.
	atOnce = 2 * time.Minute
)

// mostlyLost needs two losses when nothing is left, and otherwise three that make up the share.
func mostlyLost(z event.Zone, share float64) bool {
	down := z.Silent + z.Lost
	return down >= 2 && z.Ready == 0 || down >= 3 && float64(down) >= share*float64(down+z.Ready)
}

// judgeMassLoss finds the one cause behind many lost nodes.
func judgeMassLoss(j *rule.Judgement, _ kinds.Key) {
	if !j.Known(kinds.Nodes, "") {
		return
	}
	var all event.Zone
	zones, struck := joins.ZoneCounts(j.Cluster), 0
	for _, z := range zones {
		all.Ready, all.Silent, all.Lost = all.Ready+z.Ready, all.Silent+z.Silent, all.Lost+z.Lost
		if z.Silent+z.Lost > 0 {
			struck++
		}
	}
	spared := slices.ContainsFunc(zones, func(z event.Zone) bool { return z.Name != "" && z.Ready > 0 && z.Silent+z.Lost == 0 })
	lostZones := slices.DeleteFunc(zones, func(z event.Zone) bool {
		return z.Name == "" || !mostlyLost(z, zoneShare) || z.Ready == all.Ready
	})
	covered := func(f joins.Fault) bool { return f.Lost }
	if mostlyLost(all, clusterShare) && (struck != len(lostZones) || struck > 1 && !spared) {
		reportAllLost(j, massLoss(j, all, causes.NodesCutOff, covered), all.Ready == 0)
	} else {
		for _, z := range lostZones {
			reportLostZone(j, z.Name, massLoss(j, z, causes.ZoneDown, func(f joins.Fault) bool { return f.Lost && f.Zone == z.Name }))
		}
		covered = func(f joins.Fault) bool {
			return f.Lost && slices.ContainsFunc(lostZones, func(z event.Zone) bool { return z.Name == f.Zone })
		}
	}
	_, groups := joins.GroupFaults(j.Cluster, func(f joins.Fault) bool { return !covered(f) })
	for _, name := range slices.Sorted(maps.Keys(groups)) {
		if groups[name].Size >= 2 {
			reportSharedFault(j, name, groups[name])
		}
	}
}

func reportLostZone(j *rule.Judgement, zone string, m manyNodes) {
	m.Reason, m.Object, m.Zones = reasons.ZoneLost, event.Ref{Kind: "Zone", Name: zone}, []string{zone}
	t := m.lossText(j)
	t.Brief = "lost zone " + zone
	t.Summary = fmt.Sprintf("Zone %s is lost: %d of its %d nodes are down, while other zones are up.", zone, m.Figures.Affected, m.Figures.Total)
	t.Inferred = []string{"Unplanned losses in one zone point at the zone, or at its network."}
	t.Advice = "Check the provider's status, and add capacity in the other zones. Pods whose volumes are in this zone cannot move until it is back."
	if m.example != nil && m.example.Cause == causes.MachineStopped {
		m.Cause, t.Evidence = causes.MachineStopped, append(t.Evidence, "The cloud provider says that their machines are stopped.")
	} else {
		m.explain(&t)
	}
	j.Report(m.Finding, t)
}

func reportAllLost(j *rule.Judgement, m manyNodes, noneReady bool) {
	m.Reason, m.Object = reasons.AllNodesLost, j.Ref()
	t, share := m.lossText(j), fmt.Sprintf("%d of %d nodes", m.Figures.Affected, m.Figures.Total)
	if m.example != nil {
		t.Brief, t.Summary = share+" down: "+m.example.Brief, share+" are down, most or all for one cause."
		m.explain(&t)
		t.Summary = words.Join(" ", t.Summary, m.contrast(j))
		j.Report(m.Finding, t)
		return
	}
	t.Brief = "lost contact with " + share
	t.Summary = "The control plane has lost contact with " + share + " at once. Suspect the path from the nodes to the API server, not the nodes."
	t.Advice = "Check the API server's load balancer, the firewall rules and whether the kubelets' certificates have expired. Do not delete nodes."
	if span := m.spread(j); span > 0 {
		m.Cause, t.Summary = causes.KubeletSilent, "The control plane has lost contact with "+share+", one after another over "+words.Span(span)+"."
		t.Advice = "Look for what reaches the nodes in turn: a workload that exhausts each node that it moves to, an update, or credentials that expire. Do not delete nodes."
	}
	t.Summary = words.Join(" ", t.Summary, m.contrast(j))
	if j.Count(kinds.ControllerLeases) > 0 && j.FindingOf(joins.Controller, rule.Whole) == nil {
		t.Evidence = append(t.Evidence, "The controller manager still renews its Lease, so the API server accepts writes.")
	}
	t.Inferred = []string{"The pods may still be running, but Kubernetes marks them not Ready and empties their Services."}
	if noneReady {
		t.Inferred = append(t.Inferred, "It starts no eviction while every node is down.")
	} else {
		t.Inferred = append(t.Inferred, "It evicts from a zone that has no Ready node at the normal rate, and slowly or not at all from one that is mostly lost.")
	}
	j.Report(m.Finding, t)
}

func reportSharedFault(j *rule.Judgement, name string, g joins.NodeGroup) {
	// Nodes may be silent, or report what we do not know, for different reasons. Only their type can show that it is one.
	contrast := manyNodes{names: g.First}.contrast(j)
	if contrast == "" && (name == string(causes.KubeletSilent) || name == string(causes.KubeletFault)) {
		return
	}
	m := over(j, g, event.Figures{Affected: g.Size, Total: j.Count(kinds.Nodes)})
	if m.example == nil {
		return
	}
	m.Reason, m.Severity, m.Object = reasons.NodesShareFault, event.Warning, event.Ref{Kind: "NodeGroup", Name: name}
	if g.Critical > 0 || float64(g.Closed) >= clusterShare*float64(m.Figures.Total) {
		m.Severity = event.Critical
	}
	share := fmt.Sprintf("%d of %d nodes", g.Size, m.Figures.Total)
	t := rule.Text{Brief: share + ": " + m.example.Brief, Summary: words.Join(" ", share+" have the same fault.", contrast), Evidence: []string{"The nodes are " + m.list + "."}}
	if m.explain(&t); g.Closed > 0 {
		if waiting := rejected.Count(j.Cluster, rule.Whole); waiting > 0 {
			t.Evidence = append(t.Evidence, fmt.Sprintf("%s in the cluster %s for a node.", words.Count(waiting, "pod"), words.Agree(waiting, "waits", "wait")))
		}
	}
	j.Report(m.Finding, t)
}

// standFor relates nodes' findings to one that stands for them all. That began with the latest wave of them: a node
// that has been down for weeks does not make today's outage old.
func standFor(j *rule.Judgement, f *event.Finding, members []*event.Finding) {
	const oneWave = 5 * time.Minute
	for _, member := range members {
		f.Related = append(f.Related, member.Object)
	}
	dated := slices.DeleteFunc(slices.Clone(members), func(member *event.Finding) bool { return member.SinceUnknown })
	slices.SortFunc(dated, func(a, b *event.Finding) int { return b.Since.Compare(a.Since) })
	if len(dated) == 0 || len(dated) < len(members) && j.Now().Sub(dated[0].Since) > health.JustChanged {
		return
	}
	for i, member := range dated {
		if i == 0 || f.Since.Sub(member.Since) <= oneWave {
			f.Since, f.Estimated = member.Since, member.Estimated
		}
	}
}

// manyNodes is a finding over several nodes, as it is put together.
type manyNodes struct {
	event.Finding
	names []string
	list  string
	// example is the finding of one of them, where they have a cause in common.
	example *event.Finding
}

func over(j *rule.Judgement, g joins.NodeGroup, figures event.Figures) manyNodes {
	const mostNamed = 5
	m := manyNodes{Finding: event.Finding{Figures: figures}, names: g.First, list: words.ListOf(g.First, figures.Affected, mostNamed)}
	var members []*event.Finding
	for _, name := range g.First {
		if member := j.FindingOf(joins.Nodes, rule.Named(name)); member != nil {
			members, m.example = append(members, member), cmp.Or(m.example, member)
		}
	}
	standFor(j, &m.Finding, members)
	return m
}

// massLoss takes the cause of most of the lost nodes, if they have one.
func massLoss(j *rule.Judgement, z event.Zone, cause event.FindingCause, within func(joins.Fault) bool) manyNodes {
	lost, byCause := joins.GroupFaults(j.Cluster, within)
	m := over(j, lost, event.Figures{Affected: z.Silent + z.Lost, Total: z.Silent + z.Lost + z.Ready})
	m.Severity, m.Cause, m.example = event.Critical, cause, nil
	for name, g := range byCause {
		if 2*g.Size > m.Figures.Affected && name != string(causes.KubeletSilent) {
			m.example = over(j, g, m.Figures).example
		}
	}
	return m
}

// contrast compares the nodes with those that work. The control plane's often differ, and run other things.
func (m manyNodes) contrast(j *rule.Judgement) string {
	return nodetypes.Contrast(m.objects(j), func(yield func(*kinds.Node) bool) {
		for n := range joins.EveryNode(j.Cluster) {
			if n.Object != nil && n.Health == joins.Ready && !n.Faulty && !scheduling.IsControlPlane(n.Object) && !yield(n.Object) {
				return
			}
		}
	})
}

func (m manyNodes) objects(j *rule.Judgement) (objects []*kinds.Node) {
	for _, name := range m.names {
		if object := rule.Get[*kinds.Node](j.Cluster, kinds.Nodes, rule.Named(name)); object != nil {
			objects = append(objects, object)
		}
	}
	return objects
}

// spread is how far apart Kubernetes marked the nodes. It is zero if three in four were marked at once, since the rest may have been down before.
func (m manyNodes) spread(j *rule.Judgement) time.Duration {
	var marked []time.Time
	for _, object := range m.objects(j) {
		if ready := object.Ready(); !ready.True() && ready.Since != 0 {
			marked = append(marked, ready.Since.Std())
		}
	}
	slices.SortFunc(marked, time.Time.Compare)
	if len(marked) == 0 || marked[len(marked)-1].Sub(marked[len(marked)/4]) <= atOnce {
		return 0
	}
	return marked[len(marked)-1].Sub(marked[0])
}

func (m manyNodes) lossText(j *rule.Judgement) rule.Text {
	return rule.Text{Evidence: []string{"Lost or silent: " + m.list + "."}, Check: j.Kubectl("", "get", "nodes", "-L", kinds.ZoneKeys[0])}
}

// explain puts the common cause, if there is one, in place of the usual suspicion.
func (m *manyNodes) explain(t *rule.Text) {
	if e := m.example; e != nil {
		m.Cause, t.Summary, t.Inferred, t.Advice, t.Check = e.Cause, t.Summary+" "+e.Summary, nil, e.Advice, e.Check
		// The pod of an agent that fails on them all leads to the rollout that broke it.
		if len(e.Related) > 0 && e.Related[0].Kind == "Pod" {
			m.Related = slices.Insert(m.Related, 0, e.Related[0])
		}
		for _, line := range e.Evidence[:min(len(e.Evidence), 3)] {
			t.Evidence = append(t.Evidence, "Node "+e.Object.Name+": "+line)
		}
	}
}
