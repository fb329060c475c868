package recording

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
)

// maxSurvey bounds the memory that actions, notes and cluster states take while a Timeline is open.
const maxSurvey = 128 << 20

// stateChange is a change in how one recorder sees a cluster.
type stateChange struct {
	at moment
	// seenSince is when it came into sight, and lastSeen when it was last known to be in sight.
	seenSince, lastSeen moment
	state               event.State
	cause               event.Cause
	gaps                int
	sameAs              string
}

func (s stateChange) began() moment { return s.at }

// stateAt has no state before the recorder first told of the context.
func (t *track) stateAt(context string, at moment) stateChange {
	return lastBy(t.stateChanges[context], at, stateChange.began)
}

// surveyor reads the few events that are needed all at once: for marks, gaps and overlaps.
type surveyor struct {
	// marks are those of the track being read.
	marks []event.Event
	spent int
}

// survey takes the tracks in the order of their rank. Several recorders hear of one action, each at
// a time of its own, and the first counts.
func (t *Timeline) survey() error {
	var s surveyor
	taken := map[markKey]*track{}
	for _, track := range t.tracks {
		if s.readTrack(track); s.spent > maxSurvey {
			return errors.New("the recordings hold more than 128 MiB of actions, notes and cluster states: open fewer at a time")
		}
		for _, mark := range s.marks {
			key := keyOf(mark)
			if taken[key] = cmp.Or(taken[key], track); taken[key] == track {
				t.marks = append(t.marks, mark)
			}
		}
	}
	slices.SortStableFunc(t.marks, func(a, b event.Event) int { return a.Time.Compare(b.Time) })
	return nil
}

func (s *surveyor) readTrack(t *track) {
	s.marks = nil
	for i, stretch := range t.stretches {
		// After a pause, what was seen before has to settle again.
		for context := range t.stateChanges {
			if again := t.stateAt(context, stretch.start); again.state.Seen() && stretch.start > t.stretches[i-1].end {
				again.at, again.seenSince = stretch.start, stretch.start
				t.stateChanges[context] = append(t.stateChanges[context], again)
			}
		}
		for f, events := range inParallel(stretch.landmarkFrames(), func(f *frame) []event.Event { return f.decode(mayBeLandmark) }) {
			for _, e := range events {
				switch kindOf(e) {
				case clusterStates:
					s.see(t, e.Cluster, max(stretch.start, min(momentOf(e.Time), f.last)))
				case Actions, Notes:
					// A checkpoint brings back the marks that were lost with the events before it.
					if !f.isCheckpoint() || momentOf(e.Time) >= t.frames[0].first && !s.hasMark(e) {
						s.mark(e)
					}
				}
			}
			if s.spent > maxSurvey {
				return
			}
		}
	}
}

// landmarkFrames leaves out checkpoints but the opening one, since the others only repeat what came before.
func (s *stretch) landmarkFrames() []*frame {
	var frames []*frame
	opening := true
	for _, f := range s.track.frames[s.frames.from:s.frames.to] {
		if opening = opening && f.isCheckpoint(); f.holds(landmarks) || opening && f.kinds&landmarks != 0 {
			frames = append(frames, f)
		}
	}
	return frames
}

// see keeps only changes: months of retries that fail alike cost nothing.
func (s *surveyor) see(t *track, c *event.Cluster, at moment) {
	last := t.stateAt(c.Context, lastMoment)
	next := stateChange{at: last.at, state: c.State, cause: c.Cause, gaps: len(c.Gaps), sameAs: c.SameAs, lastSeen: max(0, momentOf(c.LastSeen))}
	if at = max(at, last.at); next.state.Seen() {
		next.seenSince = at
		if last.state.Seen() && last.sameAs == next.sameAs {
			next.seenSince = last.seenSince
		}
	}
	if next != last || t.stateChanges[c.Context] == nil {
		next.at = at
		t.stateChanges[c.Context] = append(t.stateChanges[c.Context], next)
		s.spent += 96 + len(c.Context) + len(c.State) + len(c.Cause) + len(c.SameAs)
	}
}

func (s *surveyor) mark(e event.Event) {
	s.marks = append(s.marks, e)
	s.spent += len(encode(e)) + 256
}

// hasMark looks only as far back as a board remembers.
func (s *surveyor) hasMark(e event.Event) bool {
	return slices.ContainsFunc(s.marks[max(0, len(s.marks)-1000):], func(mark event.Event) bool {
		return mark.Time.Equal(e.Time) && keyOf(mark) == keyOf(e)
	})
}

// markKey is the same for one note or one step of an action, whoever recorded it.
type markKey struct {
	at      moment
	text    string
	outcome event.Outcome
}

func keyOf(mark event.Event) markKey {
	switch {
	case mark.Type == event.TypeNote:
		return markKey{at: momentOf(mark.Time), text: mark.Note.Text}
	case mark.Action.ID == "":
		return markKey{momentOf(mark.Time), mark.Action.Context, mark.Action.Outcome}
	}
	return markKey{text: mark.Action.ID, outcome: mark.Action.Outcome}
}

// Gap is a time when a cluster was not observed. Its Cause is NotRecorded where no recorder covered it.
type Gap struct {
	Context     string
	From, Until time.Time
	State       event.State
	Cause       event.Cause
}

func (t *Timeline) findGaps() {
	for _, context := range t.Contexts() {
		t.gaps = append(t.gaps, gapsOf(context, t.stateChangesOf(context), t.start, t.end)...)
	}
	slices.SortStableFunc(t.gaps, func(a, b Gap) int { return a.From.Compare(b.From) })
}

// stateChangesOf joins what the stateSource of each turn saw.
func (t *Timeline) stateChangesOf(context string) []stateChange {
	var joined []stateChange
	turns := t.turns[context]
	for i, current := range turns {
		until := t.end + 1
		if i+1 < len(turns) {
			until = turns[i+1].from
		}
		recorded := current.stateSource.track.stateChanges[context]
		for _, s := range recorded[max(0, countBy(recorded, current.from, stateChange.began)-1):] {
			if s.at = max(s.at, current.from); s.at >= until || s.at > current.stateSource.end {
				break
			}
			if s.sameAs != "" || current.sameAs != "" {
				s.state = event.Live
			}
			joined = append(joined, s)
		}
		if current.stateSource.end+1 < until {
			joined = append(joined, stateChange{at: max(current.stateSource.end, current.from), state: event.Stale, cause: event.CauseNotRecorded})
		}
	}
	return joined
}

func gapsOf(context string, stateChanges []stateChange, start, end moment) []Gap {
	var gaps []Gap
	current := stateChange{at: start, state: event.Stale, cause: event.CauseNotRecorded}
	for _, next := range append(stateChanges, stateChange{at: end}) {
		if next.at = min(next.at, end); next.at > current.at && !current.state.Seen() {
			gap := Gap{context, current.at.time(), next.at.time(), current.state, current.cause}
			if n := len(gaps) - 1; n >= 0 && gaps[n].Until.Equal(gap.From) && gaps[n].State == gap.State && gaps[n].Cause == gap.Cause {
				gaps[n].Until = gap.Until
			} else {
				gaps = append(gaps, gap)
			}
		}
		current = next
	}
	return gaps
}
