package joins

import (
	"iter"
	"maps"
	"slices"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/engine"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/sets"
)

// The Services whose rows are emitted are bounded, so that a quiet fleet's recording stays small and a storm's finite.
const (
	// MostTracked is how many names are tracked at a time.
	MostTracked = 500
	// TrackedFor is how long a name stays tracked after its last finding has ended.
	TrackedFor = time.Hour
)

// EmittedRow is a tracked Service's row, as it was last emitted.
type EmittedRow struct {
	Service *event.Service
	At      time.Time
}

var (
	// EmittedRows is given by the rule that emits them.
	EmittedRows = engine.NewResult[EmittedRow]()
	// TrackedServices are, in every cluster, the names of the Services that have lately had a finding in any.
	TrackedServices = engine.NewSubjects(func(c *engine.Cluster) iter.Seq[kinds.Key] {
		keys := slices.Collect(maps.Keys(trackerOf(c).names))
		// A name that is no longer tracked may still have a row to withdraw.
		for key := range EmittedRows.All(c) {
			keys = append(keys, key)
		}
		return slices.Values(keys)
	})
	trackerOf = engine.NewFleetJoin[tracker]().Of
)

type tracker struct {
	clusters iter.Seq[*engine.Cluster]
	names    map[kinds.Key]*trackedName
}

// trackedName says where a name has a finding or, with none, since when.
type trackedName struct {
	troubledIn sets.Set[*engine.Cluster]
	quietSince time.Time
}

// Prepare implements engine.FleetJoiner.
func (t *tracker) Prepare(clusters iter.Seq[*engine.Cluster], _ sets.Set[*engine.Cluster]) {
	t.clusters = clusters
}

func (t *tracker) markEverywhere(key kinds.Key) {
	for c := range t.clusters {
		engine.Mark(c, TrackedServices, key)
	}
}

// TrackService is an Amendment that adds the Service of an alarm to TrackedServices.
func TrackService(j *engine.Judgement, f *event.Finding) {
	if f.Object.Kind != "Service" || f.Severity == event.Info {
		return
	}
	t, key := trackerOf(j.Cluster), kinds.KeyOf(f.Object)
	if t.names[key] == nil && len(t.names) < MostTracked {
		if t.names == nil {
			t.names = map[kinds.Key]*trackedName{}
		}
		t.names[key] = &trackedName{}
		t.markEverywhere(key)
	}
	if name := t.names[key]; name != nil && !name.troubledIn.Has(j.Cluster) {
		name.troubledIn.Add(j.Cluster)
		engine.Mark(j.Cluster, TrackedServices, key)
	}
}

// StillTracked notes when this cluster's findings end, and drops the name TrackedFor after the last in the fleet.
func StillTracked(j *engine.Judgement, key kinds.Key) bool {
	t := trackerOf(j.Cluster)
	name := t.names[key]
	if name == nil {
		return false
	}
	if name.troubledIn.Has(j.Cluster) && j.AlarmOn(kinds.Services.Ref(&kinds.Meta{Key: key})) == nil {
		name.troubledIn.Remove(j.Cluster)
		name.quietSince = j.Now()
		t.markEverywhere(key)
	}
	if len(name.troubledIn) > 0 {
		return true
	}
	exists := false
	for c := range t.clusters {
		exists = exists || ServiceOf(c, key) != nil
	}
	if exists && !j.Passed(name.quietSince.Add(TrackedFor)) {
		return true
	}
	delete(t.names, key)
	t.markEverywhere(key)
	return false
}
