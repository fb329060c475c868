// Package summary paces the events that carry a cluster's figures, and no finding.
package summary

import (
	"reflect"
	"slices"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/engine"
	"github.com/kubectl-fleet/kubectl-fleet/internal/joins"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
)

// Rule tells a change in the nodes at once, and all else at the end of its interval. Intervals
// are aligned, so that a whole fleet's figures share one frame of a recording.
var Rule = &engine.Rule{Name: "summary", Subjects: joins.Summary, Judge: summarise}

type state struct {
	published *event.Summary
	// due is set when an object was added or removed since the last summary.
	due bool
	// next is the end of the current interval, while something waits for it.
	next time.Time
}

var states = engine.NewJoin[state](kinds.Pods, kinds.Services, kinds.PVCs, kinds.Nodes, kinds.NodeLeases)

func (s *state) Update(c *engine.Cluster, _ kinds.Resource, _ kinds.Key, old, current kinds.Object) {
	if (old == nil || current == nil) && !s.due {
		s.due = true
		engine.Mark(c, joins.Summary, engine.Whole)
	}
}

func summarise(j *engine.Judgement, _ kinds.Key) {
	s, delays := states.Of(j.Cluster), &joins.EndpointsOf(j.Cluster).Delays
	ended := !s.next.IsZero() && !j.Now().Before(s.next)
	if ended && len(*delays) > 0 {
		start := event.Stamp(s.next.Add(-event.LagInterval))
		j.Emit(event.Event{Type: event.TypeLag, Lag: &event.Lag{Context: j.Name(), Start: start, Histogram: *delays}})
		*delays = nil
	}
	summary := &event.Summary{
		Context: j.Name(), Pods: j.Count(kinds.Pods), Services: j.Count(kinds.Services), Claims: j.Count(kinds.PVCs),
		Zones:        joins.ZoneCounts(j.Cluster),
		NoHeartbeats: j.Count(kinds.Nodes) > 0 && j.Known(kinds.NodeLeases, "") && j.Count(kinds.NodeLeases) == 0,
	}
	// Until the cluster is announced as live, what it holds is still arriving.
	if s.published == nil || ended || !engine.Settled(j.Cluster) || !slices.Equal(s.published.Zones, summary.Zones) {
		if !reflect.DeepEqual(s.published, summary) {
			s.published = summary
			j.Emit(event.Event{Type: event.TypeSummary, Summary: summary})
		}
		s.due = false
	}
	if ended {
		s.next = time.Time{}
	}
	if now := j.Now(); s.next.IsZero() && (s.due || len(*delays) > 0) {
		s.next = now.Add(now.Truncate(event.LagInterval).Add(event.LagInterval).Sub(now))
	}
	j.WakeAt(s.next)
}
