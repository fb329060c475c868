package whatif

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/kubectl-fleet/kubectl-fleet/internal/health"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/forecast"
)

// Ask answers a question about the surveyed clusters. It ends early, with an error, when ctx does.
func Ask(ctx context.Context, q forecast.Question, surveys []*Survey) (forecast.Answer, error) {
	a := forecast.Answer{Unseen: map[string][]string{}}
	var known []string
	for _, s := range surveys {
		if q.Context != "" && s.context != q.Context {
			continue
		}
		places := s.places(q.Kind)
		names := slices.Sorted(maps.Keys(places))
		known = append(known, names...)
		losses := slices.Collect(slices.Chunk(names, 1))
		if len(q.Names) > 0 {
			losses = [][]string{slices.DeleteFunc(names, func(name string) bool { return !slices.Contains(q.Names, name) })}
		}
		if unseen := s.unseen(q); len(unseen) > 0 {
			a.Unseen[s.context] = unseen
		}
		for _, lost := range losses {
			if err := ctx.Err(); err != nil {
				return a, err
			}
			if len(lost) > 0 && s.podsSeen {
				a.Scenarios = append(a.Scenarios, s.lose(q, lost, places))
			}
		}
	}
	if a.Missing = slices.DeleteFunc(slices.Clone(q.Names), func(name string) bool { return slices.Contains(known, name) }); len(a.Missing) > 0 {
		a.Known = slices.Compact(slices.Sorted(slices.Values(known)))
	}
	dropFallenPeers(q, a.Scenarios)
	for i := range a.Scenarios {
		finish(&a.Scenarios[i], surveys)
	}
	forecast.Sort(a.Scenarios)
	return a, nil
}

// places gives the nodes of each zone, node or cluster.
func (s *Survey) places(kind forecast.Kind) map[string][]string {
	places := map[string][]string{}
	if kind == forecast.Cluster {
		places[s.context] = nil
	}
	for _, node := range s.nodes {
		name := s.context
		switch kind {
		case forecast.Zone:
			name = node.Zone()
		case forecast.Node:
			name = node.Name
		}
		if name != "" {
			places[name] = append(places[name], node.Name)
		}
	}
	return places
}

func (s *Survey) unseen(q forecast.Question) (unseen []string) {
	if s.cluster == nil && q.Kind != forecast.Cluster {
		unseen = append(unseen, "nodes")
	}
	if !s.podsSeen {
		unseen = append(unseen, "pods")
	}
	if q.Drain && !s.budgetsKnown {
		unseen = append(unseen, "poddisruptionbudgets")
	}
	return unseen
}

// loseCluster leaves out what only the cluster itself needs.
func (s *Survey) loseCluster(scenario *forecast.Scenario) {
	for _, t := range s.targets {
		if t.ready > 0 && !health.SystemNamespace(t.ref.Namespace) {
			row := s.row(t, 0)
			row.Outlook, row.Why = event.Stuck, "nothing moves it to another cluster"
			scenario.Impact = append(scenario.Impact, row)
		}
	}
}

func (s *Survey) row(t *target, ready int) forecast.Impact {
	row := forecast.Impact{Impact: event.Impact{Context: s.context, Object: t.ref, Loss: event.LossOf(ready, t.desired, event.Recovers)}}
	if row.State == event.Down {
		row.ServedBy, row.Callers = slices.Clone(t.servedBy), slices.Clip(t.callers)
	}
	return row
}

// dropFallenPeers keeps a cluster from counting as a stand-in where the same loss takes the Service down there too.
// Clusters share zones, so even in a ranking a zone is lost in all of them at once.
func dropFallenPeers(q forecast.Question, scenarios []forecast.Scenario) {
	type fall struct{ loss, context, object string }
	keyOf := func(s *forecast.Scenario, context string, row *forecast.Impact) fall {
		if len(q.Names) > 0 {
			return fall{"", context, row.Object.Path()}
		}
		return fall{s.Names[0], context, row.Object.Path()}
	}
	type rowIn struct {
		*forecast.Scenario
		row *forecast.Impact
	}
	fallen, down := map[fall]bool{}, []rowIn(nil)
	for i := range scenarios {
		for k := range scenarios[i].Impact {
			if s, row := &scenarios[i], &scenarios[i].Impact[k]; row.State == event.Down && row.Object.Kind == "Service" {
				fallen[keyOf(s, s.Context, row)], down = true, append(down, rowIn{s, row})
			}
		}
	}
	for _, d := range down {
		d.row.ServedBy = slices.DeleteFunc(d.row.ServedBy, func(peer string) bool { return fallen[keyOf(d.Scenario, peer, d.row)] })
	}
}

// finish adds what depends on whether another cluster still serves.
func finish(scenario *forecast.Scenario, surveys []*Survey) {
	own := surveys[slices.IndexFunc(surveys, func(s *Survey) bool { return s.context == scenario.Context })]
	for i := range scenario.Impact {
		row := &scenario.Impact[i]
		if row.State != event.Down || len(row.ServedBy) > 0 {
			continue
		}
		for _, caller := range own.target(row.Object).fleetCallers {
			if !slices.Contains(row.Callers, caller) {
				row.Callers = append(row.Callers, caller)
			}
		}
		if scenario.Kind == forecast.Cluster {
			var elsewhere []string
			for _, s := range surveys {
				if t := s.target(row.Object); s != own && t != nil && t.ready > 0 {
					elsewhere = append(elsewhere, s.context)
				}
			}
			row.Remedy = cmp.Or(row.Remedy, clusterRemedy(row.Object, elsewhere))
		}
	}
}

// target finds the one with a reference's kind and name, which may be from another cluster.
func (s *Survey) target(ref event.Ref) *target { return s.byName[nameOf(ref)] }

func nameOf(ref event.Ref) event.Ref {
	return event.Ref{Kind: ref.Kind, Namespace: ref.Namespace, Name: ref.Name}
}
