package recording

import (
	"iter"
	"slices"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/model/board"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
)

// Board returns a new board as it stood at a time, the events of that very time included. A cluster
// that no recorder covered then is stale, with the cause NotRecorded, and keeps its last findings.
func (t *Timeline) Board(at time.Time) *board.Board { return t.board(min(momentOf(at), t.end)) }

func (t *Timeline) board(at moment) *board.Board {
	if at < t.start {
		return board.New()
	}
	var b *board.Board
	if len(t.tracks) == 1 {
		b = t.tracks[0].board(at, &t.decoded)
	} else {
		b = t.merged(at)
	}
	for context := range t.turns {
		if current := t.turnAt(context, at); current == nil {
			b.Apply(notRecorded(event.Cluster{Context: context}, t.start))
		} else if c := b.Cluster(context); c != nil && at > current.stateSource.end {
			b.Apply(notRecorded(*c, current.stateSource.end))
		}
	}
	return b
}

func (t *Timeline) merged(at moment) *board.Board {
	b := board.New()
	b.Apply(within(t.marks, -1, at)...)
	for _, track := range t.tracks {
		if !t.takes(track, at) {
			continue
		}
		for _, e := range track.board(at, &t.decoded).Snapshot() {
			if e, admitted := t.admit(track, e, at); admitted {
				b.Apply(e)
			}
		}
	}
	return b
}

// takes reports whether anything comes from a track at a time.
func (t *Timeline) takes(from *track, at moment) bool {
	for context := range from.stateChanges {
		if current := t.turnAt(context, at); current != nil &&
			(current.source == from || current.stateSource.track == from || !current.source.wholeClusters && current.source.header.Run != "" && from.records(context, at)) {
			return true
		}
	}
	return len(from.stateChanges) == 0
}

func notRecorded(last event.Cluster, since moment) event.Event {
	if last.State.Seen() {
		last.LastSeen = since.time()
	}
	return event.Event{Time: since.time(), Type: event.TypeCluster, Cluster: &event.Cluster{
		Context: last.Context, State: event.Stale, Cause: event.CauseNotRecorded, Message: "not recorded at this time",
		Server: last.Server, SameAs: last.SameAs, Since: since.time(), LastSeen: last.LastSeen,
	}}
}

// Advance takes the board of one time to that of another, whichever way is quicker: by applying
// events to b, or by returning a new board.
func (t *Timeline) Advance(b *board.Board, from, to time.Time) *board.Board {
	after, until := momentOf(from), momentOf(to)
	if until < after || len(t.jointsIn(after, until)) > 0 {
		return t.Board(to)
	}
	saved := 0
	for _, track := range t.tracks {
		saved += eventsIn(track.needed(until)) - eventsIn(eventFrames(track.during(after, until)))
	}
	if saved < 0 {
		return t.Board(to)
	}
	for e := range t.recorded(after, until) {
		b.Apply(e)
	}
	return b
}

func eventsIn(frames []*frame) int {
	total := 0
	for _, f := range frames {
		total += f.events
	}
	return total
}

// jointsIn returns the joints in (after, until].
func (t *Timeline) jointsIn(after, until moment) []moment {
	return during(t.joints, after, until, func(at moment) moment { return at })
}

// Next returns the time of the first event of one of kinds that is later than after.
func (t *Timeline) Next(after time.Time, kinds Kind) (time.Time, bool) {
	return t.nearest(momentOf(after), t.end, kinds, slices.All, slices.Min)
}

// Previous returns the time of the last event of one of kinds that is earlier than before.
func (t *Timeline) Previous(before time.Time, kinds Kind) (time.Time, bool) {
	return t.nearest(-1, momentOf(before)-1, kinds, slices.Backward, slices.Max)
}

// nearest picks among the times in (after, until]. It decodes each track's frames, in some order, only until one has any.
func (t *Timeline) nearest(after, until moment, kinds Kind, order func([]*frame) iter.Seq2[int, *frame], pick func([]moment) moment) (time.Time, bool) {
	// Frames of events may lack the marks and the joints.
	found := timesOf(within(t.marks, after, until), kinds)
	if kinds&clusterStates != 0 {
		found = append(found, t.jointsIn(after, until)...)
	}
	for _, track := range t.tracks {
		for _, f := range order(track.during(after, until)) {
			if !f.holds(kinds) {
				continue
			}
			if times := timesOf(slices.Collect(t.admitted(track, slices.Values(within(t.decoded.get(f), after, until)))), kinds); len(times) > 0 {
				found = append(found, pick(times))
				break
			}
		}
	}
	if len(found) == 0 {
		return time.Time{}, false
	}
	return pick(found).time(), true
}

func timesOf(events []event.Event, kinds Kind) []moment {
	var times []moment
	for _, e := range events {
		if kindOf(e)&kinds != 0 {
			times = append(times, momentOf(e.Time))
		}
	}
	return times
}
