package whatif

import (
	"fmt"
	"slices"

	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/causes"
	"github.com/kubectl-fleet/kubectl-fleet/internal/explain/scheduling"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/forecast"
)

// displacement is one workload's pods on the lost nodes.
type displacement struct {
	members []*member
	fate    scheduling.Fate
}

func (s *Survey) lose(q forecast.Question, names []string, places map[string][]string) forecast.Scenario {
	scenario := forecast.Scenario{Context: s.context, Kind: q.Kind, Names: names, Impact: []forecast.Impact{}, Blockers: []forecast.Blocker{}}
	outage := scheduling.Outage{Drain: q.Drain, MayAddNodes: s.mayAddNodes && q.Kind != forecast.Cluster, RoomUnseen: s.roomUnseen}
	for _, name := range names {
		outage.Nodes = append(outage.Nodes, places[name]...)
	}
	if q.Kind == forecast.Zone {
		outage.Zones = names
	}
	moved, lost := s.displace(outage)
	for _, d := range moved {
		scenario.Pods += len(d.members)
	}
	if scenario.Nodes = len(outage.Nodes); q.Drain {
		scenario.Blockers = s.blockers(moved)
	}
	if q.Kind == forecast.Cluster {
		s.loseCluster(&scenario)
		return scenario
	}
	scenario.Impact = s.impact(q.Kind, moved, lost)
	if scenario.Warning = s.controlPlaneWarning(outage); scenario.Warning != "" {
		for i := range scenario.Impact {
			if row := &scenario.Impact[i]; row.Outlook == event.Recovers || row.Returning > 0 {
				row.Outlook, row.Returning, row.Why = event.OutlookUnknown, 0, "the control plane may be down"
			}
		}
	}
	return scenario
}

// displace forecasts the pods that have to move. lost also has those that belong to their node, which a drain leaves running.
func (s *Survey) displace(outage scheduling.Outage) (moved []*displacement, lost []*member) {
	byWorkload := map[*workload]*displacement{}
	for _, node := range outage.Nodes {
		for _, m := range s.onNode[node] {
			if m.Pod.IsWork() || !outage.Drain {
				lost = append(lost, m)
			}
			if !m.Pod.IsWork() {
				continue
			}
			d := byWorkload[m.workload]
			if d == nil {
				d = &displacement{}
				byWorkload[m.workload], moved = d, append(moved, d)
			}
			d.members = append(d.members, m)
		}
	}
	if len(moved) == 0 {
		return nil, lost
	}
	inputs := make([][]scheduling.Input, len(moved))
	for i, d := range moved {
		for _, m := range d.members {
			inputs[i] = append(inputs[i], m.Input)
		}
	}
	for i, fate := range s.cluster.Forecast(outage, inputs) {
		moved[i].fate = fate
	}
	return moved, lost
}

// hit is what a loss takes from one target.
type hit struct {
	target *target
	// ready counts its lost pods that served, and returning those that are sure to be back.
	ready, returning int
	// worst is that of its workloads with the worst fate, and nil if it loses only pods that belong to their nodes.
	worst *displacement
}

func (s *Survey) impact(kind forecast.Kind, moved []*displacement, lost []*member) []forecast.Impact {
	hits := map[*target]*hit{}
	for _, m := range lost {
		for _, t := range m.targets {
			if hits[t] == nil {
				hits[t] = &hit{target: t}
			}
			if m.Pod.Ready {
				hits[t].ready++
			}
		}
	}
	for _, d := range moved {
		d.tell(hits)
	}
	rows := make([]forecast.Impact, 0, len(hits))
	for t, h := range hits {
		row := s.row(t, t.ready-h.ready)
		switch {
		case h.ready == 0 || row.State == "" || h.worst == nil && row.State != event.Down:
			continue
		case h.worst == nil:
			row.Outlook, row.Cause, row.Why = event.Stuck, causes.NodeLost, "its pods belong to those nodes, and do not move"
			row.Remedy = "Run it on a node in another place too."
		default:
			row.Outlook, row.Cause, row.Returning = h.worst.fate.Outlook, h.worst.fate.Cause, min(h.returning, h.ready)
			row.Why, row.Remedy = why(&h.worst.fate), remedy(kind, &row, &h.worst.fate)
		}
		rows = append(rows, row)
	}
	return rows
}

// tell passes a workload's fate on to its targets. One that selects only some of its pods may have the unlucky ones.
func (d *displacement) tell(hits map[*target]*hit) {
	badness := func(d *displacement) int {
		return slices.Index([]event.Outlook{event.Recovers, event.OutlookUnknown, event.Stuck}, d.fate.Outlook)
	}
	selected := map[*hit]int{}
	for _, m := range d.members {
		for _, t := range m.targets {
			selected[hits[t]]++
		}
	}
	for h, count := range selected {
		if h.returning += max(0, count-(len(d.members)-d.fate.Back)); h.worst == nil || badness(d) > badness(h.worst) {
			h.worst = d
		}
	}
}

// controlPlaneWarning is for a loss after which no pod would be replaced at all.
func (s *Survey) controlPlaneWarning(outage scheduling.Outage) string {
	lost, total := 0, len(s.controlPlane)
	for _, node := range s.controlPlane {
		if slices.Contains(outage.Nodes, node.Name) {
			lost++
		}
	}
	if outage.Drain || lost == 0 || 2*lost < total {
		return ""
	}
	return fmt.Sprintf("This takes %d of the %d control-plane nodes. If etcd runs there it loses its quorum, and no pod is replaced.", lost, total)
}
