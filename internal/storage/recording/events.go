package recording

import (
	"iter"
	"reflect"
	"slices"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/model/board"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
)

// Events yields, in order, the events later than after and no later than until. They take the
// findings, clusters and exports of Board(after) to those of Board(until): where recording stops or
// resumes, events are made up for the difference. A finding that was gone when recording resumed
// is resolved with no Ended time, since nobody saw it end.
func (t *Timeline) Events(after, until time.Time) iter.Seq[event.Event] {
	return func(yield func(event.Event) bool) {
		from, to := momentOf(after), momentOf(until)
		for _, joint := range t.jointsIn(from, to) {
			for e := range t.recorded(from, joint-1) {
				if !yield(e) {
					return
				}
			}
			if !t.crossJoint(joint, yield) {
				return
			}
			from = joint
		}
		t.recorded(from, to)(yield)
	}
}

func (t *Timeline) crossJoint(joint moment, yield func(event.Event) bool) bool {
	before := t.board(joint - 1)
	for e := range t.recorded(joint-1, joint) {
		if before.Apply(e); !yield(e) {
			return false
		}
	}
	for _, e := range difference(before, t.board(joint)) {
		if e.Time = joint.time(); !yield(e) {
			return false
		}
	}
	return true
}

// difference returns the events that give before the clusters, counts, exports and findings of after.
func difference(before, after *board.Board) []event.Event {
	var events []event.Event
	for _, c := range after.Clusters() {
		if !reflect.DeepEqual(c, before.Cluster(c.Context)) {
			events = append(events, event.Event{Type: event.TypeCluster, Cluster: c})
		}
		if s := after.Summary(c.Context); s != nil && !reflect.DeepEqual(s, before.Summary(c.Context)) {
			events = append(events, event.Event{Type: event.TypeSummary, Summary: s})
		}
	}
	events = append(events, exportDifference(before.Exports(), after.Exports())...)
	events = append(events, serviceDifference(before, after)...)
	for _, f := range before.Findings() {
		if after.Finding(f.ID) == nil {
			events = append(events, event.Event{Type: event.Resolved, Finding: f})
		}
	}
	for _, f := range after.Findings() {
		if old := before.Finding(f.ID); old == nil {
			events = append(events, event.Event{Type: event.Opened, Finding: f})
		} else if !reflect.DeepEqual(old, f) {
			events = append(events, event.Event{Type: event.Changed, Finding: f})
		}
	}
	return events
}

func serviceDifference(before, after *board.Board) (events []event.Event) {
	if reflect.DeepEqual(before.Services(), after.Services()) {
		return nil
	}
	for _, s := range before.Services() {
		events = append(events, event.Event{Type: event.TypeService, Service: &event.Service{Context: s.Context, Namespace: s.Namespace, Name: s.Name, Gone: true}})
	}
	for _, s := range after.Services() {
		events = append(events, event.Event{Type: event.TypeService, Service: s})
	}
	return events
}

func exportDifference(before, after []*event.Export) []event.Event {
	had, has := map[event.Export]bool{}, map[event.Export]bool{}
	for _, cell := range after {
		has[*cell] = true
	}
	var events []event.Event
	for _, cell := range before {
		if had[*cell] = true; !has[*cell] {
			gone := event.Export{Context: cell.Context, Object: cell.Object, State: event.CellGone}
			events = append(events, event.Event{Type: event.TypeExport, Export: &gone})
		}
	}
	for _, cell := range after {
		if !had[*cell] {
			events = append(events, event.Event{Type: event.TypeExport, Export: cell})
		}
	}
	return events
}

// recorded yields the events in (after, until] that are taken from every track, merged by time.
func (t *Timeline) recorded(after, until moment) iter.Seq[event.Event] {
	if len(t.tracks) == 1 {
		return t.eventsOf(t.tracks[0], after, until)
	}
	sources := []iter.Seq[event.Event]{slices.Values(within(t.marks, after, until))}
	for _, track := range t.tracks {
		if len(track.during(after, until)) > 0 {
			sources = append(sources, t.admitted(track, t.eventsOf(track, after, until)))
		}
	}
	return mergeByTime(sources)
}

func (t *Timeline) eventsOf(from *track, after, until moment) iter.Seq[event.Event] {
	return func(yield func(event.Event) bool) {
		for _, events := range inParallel(eventFrames(from.during(after, until)), t.decoded.get) {
			for _, e := range within(events, after, until) {
				if !yield(e) {
					return
				}
			}
		}
	}
}

func (t *Timeline) admitted(from *track, events iter.Seq[event.Event]) iter.Seq[event.Event] {
	return func(yield func(event.Event) bool) {
		for e := range events {
			if e, admitted := t.admit(from, e, momentOf(e.Time)); admitted && !yield(e) {
				return
			}
		}
	}
}

func mergeByTime(sources []iter.Seq[event.Event]) iter.Seq[event.Event] {
	if len(sources) == 1 {
		return sources[0]
	}
	return func(yield func(event.Event) bool) {
		next, stop := iter.Pull(mergeByTime(sources[len(sources)/2:]))
		defer stop()
		other, more := next()
		for e := range mergeByTime(sources[:len(sources)/2]) {
			for ; more && other.Time.Before(e.Time); other, more = next() {
				if !yield(other) {
					return
				}
			}
			if !yield(e) {
				return
			}
		}
		for more && yield(other) {
			other, more = next()
		}
	}
}
