package recording

import (
	"cmp"
	"slices"
	"sort"

	"github.com/kubectl-fleet/kubectl-fleet/internal/model/board"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
)

// missedHeartbeats is how many heartbeats must be missing before silence counts as not recording.
const missedHeartbeats = 3

// historyEvents is how many events a seek may decode, where a checkpoint would have spared it that.
const historyEvents = 2000

// track is what one recorder saw: the segments of one run, in order.
type track struct {
	path   string
	frames []*frame
	// checkpoints are the runs of frames that rebuild the board.
	checkpoints  []frameRange
	stretches    []*stretch
	stateChanges map[string][]stateChange
	// wholeClusters is set when the recorder is known to have watched every namespace.
	wholeClusters bool
	header        header
}

type frameRange struct{ from, to int }

// stretch is a time through which a track is unbroken.
type stretch struct {
	track      *track
	frames     frameRange
	start, end moment
}

// tracksOf joins segments by run. A segment that was given twice, whole or in part, counts once.
func tracksOf(segments []*segment) []*track {
	segments = slices.DeleteFunc(segments, func(s *segment) bool { return len(s.frames) == 0 })
	slices.SortStableFunc(segments, func(a, b *segment) int {
		return cmp.Or(cmp.Compare(a.header.Run, b.header.Run), cmp.Compare(a.header.Segment, b.header.Segment),
			cmp.Compare(b.last()-b.first(), a.last()-a.first()), cmp.Compare(b.events(), a.events()), cmp.Compare(len(b.frames), len(a.frames)))
	})
	var tracks []*track
	var run *track
	var previous *segment
	for _, s := range segments {
		sameRun := previous != nil && s.header.Run != "" && s.header.Run == previous.header.Run
		switch {
		case sameRun && s.header.Segment == previous.header.Segment:
			if s.copied = !previous.holed && s.first() >= previous.first() && s.last() <= previous.last(); !s.copied {
				tracks = append(tracks, newTrack(s))
			}
			continue
		case sameRun && s.first() >= previous.last():
			whole := s.header.Segment == previous.header.Segment+1 && previous.frames[len(previous.frames)-1].kinds&ending != 0
			s.frames[0].afterLoss = s.frames[0].afterLoss || !whole
			run.extend(s)
		default:
			run = newTrack(s)
			tracks = append(tracks, run)
		}
		previous = s
	}
	return tracks
}

func newTrack(s *segment) *track {
	t := &track{path: s.path, stateChanges: map[string][]stateChange{}, header: s.header,
		wholeClusters: s.header.Run != "" && s.header.Namespace == "" && len(s.header.Excluded) == 0}
	t.extend(s)
	return t
}

// covers reports whether the recorder watched a namespace.
func (t *track) covers(namespace string) bool {
	return namespace == "" || cmp.Or(t.header.Namespace, namespace) == namespace &&
		!slices.ContainsFunc(t.header.Excluded, func(glob string) bool { return new(words.NewGlob(glob)).Matches(namespace) })
}

// records reports whether the recorder was running at a time, and ever had a context.
func (t *track) records(context string, at moment) bool {
	s := t.stretchAt(at)
	return s != nil && at <= s.end && t.stateChanges[context] != nil
}

func (t *track) recordedFor() (total moment) {
	for _, s := range t.stretches {
		total += s.end - s.start
	}
	return total
}

func (t *track) extend(s *segment) {
	const longestHeartbeat = 24 * 60 * 60
	silence := lastMoment
	if seconds := s.header.HeartbeatSeconds; seconds > 0 {
		silence = missedHeartbeats * 1000 * moment(min(seconds, longestHeartbeat))
	}
	base := len(t.frames)
	t.frames = append(t.frames, s.frames...)
	// After a loss the board may be wrong until a checkpoint, which therefore begins a stretch of its own.
	inexact := false
	for i := base; i < len(t.frames); i++ {
		f := t.frames[i]
		inexact = inexact || f.afterLoss
		checkpoint, usable := t.checkpointAt(i)
		if usable {
			t.checkpoints = append(t.checkpoints, checkpoint)
		}
		if i == 0 || f.afterLoss || usable && inexact || f.first-t.frames[i-1].last > silence {
			next := &stretch{track: t, frames: frameRange{from: i}, start: f.first}
			if i > 0 && !f.afterLoss && f.first-t.frames[i-1].last <= silence {
				t.stretches[len(t.stretches)-1].end = f.first
			}
			t.stretches = append(t.stretches, next)
		}
		inexact = inexact && !usable
		current := t.stretches[len(t.stretches)-1]
		current.frames.to, current.end = i+1, f.last
	}
}

// checkpointAt returns the checkpoint that begins at frame i, if it is whole. At the very start,
// what is left of one is better than nothing.
func (t *track) checkpointAt(i int) (frameRange, bool) {
	first := t.frames[i]
	if !first.isCheckpoint() || first.part != 1 && i > 0 {
		return frameRange{}, false
	}
	to := i + 1
	for to < len(t.frames) && t.frames[to].isCheckpoint() && t.frames[to].first == first.first && t.frames[to].part > t.frames[to-1].part {
		to++
	}
	return frameRange{i, to}, i == 0 || to-i == first.parts
}

// during returns the frames that may have a time in (after, until].
func (t *track) during(after, until moment) []*frame {
	begun := t.frames[:t.startedBy(until)]
	return begun[countBy(begun, after, func(f *frame) moment { return f.last }):]
}

// eventFrames leaves out checkpoints, and frames that have only heartbeats.
func eventFrames(frames []*frame) []*frame {
	return slices.DeleteFunc(slices.Clone(frames), func(f *frame) bool { return !f.holds(anyEvent) })
}

func (f *frame) holds(kinds Kind) bool { return f.kinds&kinds != 0 && !f.isCheckpoint() }

// startedBy is the number of frames that begin no later than at.
func (t *track) startedBy(at moment) int {
	return countBy(t.frames, at, func(f *frame) moment { return f.first })
}

// needed returns the frames that build the board at a time: a checkpoint, and the events since.
func (t *track) needed(at moment) []*frame {
	to := t.startedBy(at)
	since := func(n int) frameRange {
		if n == 0 {
			return frameRange{}
		}
		return t.checkpoints[n-1]
	}
	n := sort.Search(len(t.checkpoints), func(i int) bool { return t.checkpoints[i].to > to })
	// A checkpoint lacks the history of incidents, so an earlier one is better, as far as it is cheap and nothing was lost since.
	events := eventsIn(eventFrames(t.frames[since(n).to:to]))
	for s := t.stretchAt(at); n > 0 && s != nil && since(n-1).from >= s.frames.from && (n > 1 || !t.frames[0].afterLoss && !t.frames[0].isCheckpoint()); n-- {
		earlier := since(n - 1)
		if events += eventsIn(eventFrames(t.frames[earlier.to:since(n).from])); events+eventsIn(t.frames[earlier.from:earlier.to]) > historyEvents {
			break
		}
	}
	return slices.Concat(t.frames[since(n).from:since(n).to], eventFrames(t.frames[since(n).to:to]))
}

// board is what this recorder showed at a time.
func (t *track) board(at moment, decoded *cache) *board.Board {
	b, needed := board.New(), t.needed(at)
	decoded.reserve(2 * len(needed))
	for f, events := range inParallel(needed, decoded.get) {
		if !f.isCheckpoint() {
			events = within(events, -1, at)
		}
		b.Apply(events...)
	}
	return b
}

// within returns those of a frame's events that are in (after, until].
func within(events []event.Event, after, until moment) []event.Event {
	return during(events, after, until, func(e event.Event) moment { return momentOf(e.Time) })
}

// stretchAt returns the latest stretch that began by at, or nil.
func (t *track) stretchAt(at moment) *stretch {
	return lastBy(t.stretches, at, func(s *stretch) moment { return s.start })
}
