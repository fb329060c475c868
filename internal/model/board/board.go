// Package board folds Events into what is true now. Every view reads only a Board, so a replay
// shows what the operator saw.
package board

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
)

// What a Board keeps of the past. A recording keeps all of it.
const (
	// LagWindow is how far back lag figures reach.
	LagWindow = 5 * time.Minute
	// Linger is how long a loss stays visible after it has cleared.
	Linger = 15 * time.Minute
	// Shift is how long an incident is remembered after it has ended.
	Shift = 12 * time.Hour

	maxResolved = 500
	maxEnded    = 500
	maxMarks    = 200
)

// Board is not safe for concurrent use. What its methods return is shared: read it, and do not
// keep it across Apply.
type Board struct {
	now      time.Time
	findings map[string]*event.Finding
	panes    map[event.Pane]*ranking
	effects  map[string]map[string]struct{}
	// troubled counts the findings above info of each Service, and of each object in the nodes' pane.
	troubled  map[placed]trouble
	resolved  []*event.Finding
	clusters  map[string]*event.Cluster
	summaries map[string]*event.Summary
	lags      map[string][]*event.Lag
	exports   map[cellKey]*event.Export
	services  map[ServiceName]map[string]*event.Service
	marks     []event.Event
	revision  Revision
	tracker
}

// Revision counts the changes to each part of a Board, so that a view can keep what it derived.
type Revision struct {
	Findings, Clusters, Summaries, Lags, Exports, Services, Marks uint64
}

type cellKey struct{ group, namespace, name, context string }

// New returns an empty Board.
func New() *Board {
	b := &Board{
		findings:  map[string]*event.Finding{},
		panes:     map[event.Pane]*ranking{},
		effects:   map[string]map[string]struct{}{},
		troubled:  map[placed]trouble{},
		clusters:  map[string]*event.Cluster{},
		summaries: map[string]*event.Summary{},
		lags:      map[string][]*event.Lag{},
		exports:   map[cellKey]*event.Export{},
		services:  map[ServiceName]map[string]*event.Service{},
	}
	for _, pane := range event.Panes {
		b.panes[pane] = &ranking{}
	}
	return b
}

// Apply folds events in. It skips those of unknown type, and those that lack their payload.
func (b *Board) Apply(events ...event.Event) {
	for _, e := range events {
		if e.Time.After(b.now) {
			b.settle()
			b.now = e.Time
		}
		switch {
		case (e.Type == event.Opened || e.Type == event.Changed) && e.Finding != nil:
			b.open(e.Finding)
		case e.Type == event.Resolved && e.Finding != nil:
			b.resolve(e.Finding)
		case e.Type == event.TypeCluster && e.Cluster != nil && e.Cluster.State == event.Removed:
			b.drop(e.Cluster.Context)
		case e.Type == event.TypeCluster && e.Cluster != nil:
			b.clusters[e.Cluster.Context] = e.Cluster
			b.revision.Clusters++
		case e.Type == event.TypeSummary && e.Summary != nil:
			b.summaries[e.Summary.Context] = e.Summary
			b.revision.Summaries++
		case e.Type == event.TypeLag && e.Lag != nil:
			b.addLag(e.Lag)
		case e.Type == event.TypeExport && e.Export != nil:
			b.setCell(e.Export)
		case e.Type == event.TypeService && e.Service != nil:
			b.setService(e.Service)
		case e.Type == event.TypeAction && e.Action != nil, e.Type == event.TypeNote && e.Note != nil:
			b.marks = newest(append(b.marks, e), maxMarks)
			b.revision.Marks++
		}
	}
}

func newest[T *event.Lag | *event.Finding | event.Event](items []T, limit int) []T {
	return items[max(0, len(items)-limit):]
}

func (b *Board) addLag(lag *event.Lag) {
	b.lags[lag.Context] = newest(append(b.lags[lag.Context], lag), int(LagWindow/event.LagInterval))
	b.revision.Lags++
}

func (b *Board) setCell(cell *event.Export) {
	key := cellKey{cell.Object.Group, cell.Object.Namespace, cell.Object.Name, cell.Context}
	if cell.State == event.CellGone {
		delete(b.exports, key)
	} else {
		b.exports[key] = cell
	}
	b.revision.Exports++
}

// drop takes out all that is known of a context, except the operator's actions and its incidents' history.
func (b *Board) drop(context string) {
	for id, f := range b.findings {
		if f.Context == context {
			b.note(id, nil)
			b.remove(id)
		}
	}
	b.resolved = slices.DeleteFunc(b.resolved, func(f *event.Finding) bool { return f.Context == context })
	for name := range b.services {
		b.setService(&event.Service{Context: context, Namespace: name.Namespace, Name: name.Name, Gone: true})
	}
	maps.DeleteFunc(b.exports, func(key cellKey, _ *event.Export) bool { return key.context == context })
	delete(b.clusters, context)
	delete(b.summaries, context)
	delete(b.lags, context)
	b.revision.Findings++
	b.revision.Clusters++
	b.revision.Summaries++
	b.revision.Lags++
	b.revision.Exports++
}

// Time is the time of the latest Event.
func (b *Board) Time() time.Time { return b.now }

// Revision changes whenever the Board does.
func (b *Board) Revision() Revision { return b.revision }

// Cluster returns a context's state, or nil.
func (b *Board) Cluster(context string) *event.Cluster { return b.clusters[context] }

// Clusters returns every context's state, by name.
func (b *Board) Clusters() []*event.Cluster {
	return slices.SortedFunc(maps.Values(b.clusters), func(x, y *event.Cluster) int { return cmp.Compare(x.Context, y.Context) })
}

// ContextNames is words.ContextNames for the Board's contexts.
func (b *Board) ContextNames(alias func(context string) string) func(context string) string {
	return words.ContextNames(slices.Collect(maps.Keys(b.clusters)), alias)
}

// Summary returns a context's counts, or nil.
func (b *Board) Summary(context string) *event.Summary { return b.summaries[context] }

// Lags returns a context's intervals within LagWindow of now, oldest first.
func (b *Board) Lags(context string, now time.Time) []*event.Lag {
	lags := b.lags[context]
	for len(lags) > 0 && now.Sub(lags[0].Start) > LagWindow {
		lags = lags[1:]
	}
	return lags
}

// Marks returns the latest action and note events, oldest first.
func (b *Board) Marks() []event.Event { return b.marks }

// Snapshot returns Events that rebuild this Board when applied to an empty one. Equal boards give
// equal snapshots. Actions and notes keep their own times; the rest carry the Board's.
func (b *Board) Snapshot() []event.Event {
	events := slices.Clone(b.marks)
	for _, cluster := range b.Clusters() {
		events = append(events, event.Event{Time: b.now, Type: event.TypeCluster, Cluster: cluster})
	}
	for _, context := range slices.Sorted(maps.Keys(b.summaries)) {
		events = append(events, event.Event{Time: b.now, Type: event.TypeSummary, Summary: b.summaries[context]})
	}
	for _, context := range slices.Sorted(maps.Keys(b.lags)) {
		for _, lag := range b.lags[context] {
			events = append(events, event.Event{Time: b.now, Type: event.TypeLag, Lag: lag})
		}
	}
	for _, cell := range b.Exports() {
		events = append(events, event.Event{Time: b.now, Type: event.TypeExport, Export: cell})
	}
	for _, service := range b.Services() {
		events = append(events, event.Event{Time: b.now, Type: event.TypeService, Service: service})
	}
	for _, f := range b.Findings() {
		events = append(events, event.Event{Time: b.now, Type: event.Opened, Finding: f})
	}
	for _, f := range b.resolved {
		events = append(events, event.Event{Time: b.now, Type: event.Resolved, Finding: f})
	}
	return events
}
