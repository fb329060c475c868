package recording

import (
	"cmp"
	"maps"
	"slices"
	"sync"

	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
)

// turn says where one context's story comes from, until the next turn begins.
type turn struct {
	from moment
	// source gives the findings and figures, and stateSource the cluster's state. They differ when the
	// recorder that saw the cluster last has stopped, and one that cannot see it runs.
	source      *track
	stateSource *stretch
	// lastSeen is when source lost sight of the cluster, where it is not the stateSource.
	lastSeen moment
	// sameAs is set while source has this cluster only under that other name.
	sameAs string
	// duplicates is set where the source changes.
	duplicates func() map[string]moment
}

func (t *turn) began() moment { return t.from }

// turnAt is nil before any recorder had the context.
func (t *Timeline) turnAt(context string, at moment) *turn {
	return lastBy(t.turns[context], at, (*turn).began)
}

// rankTracks puts first the recordings to prefer: the longest, whatever order the files came in.
func rankTracks(tracks []*track) {
	slices.SortStableFunc(tracks, func(a, b *track) int {
		return cmp.Or(cmp.Compare(b.recordedFor(), a.recordedFor()), cmp.Compare(a.frames[0].first, b.frames[0].first),
			cmp.Compare(eventsIn(eventFrames(b.frames)), eventsIn(eventFrames(a.frames))), cmp.Compare(a.path, b.path))
	})
}

// assignTurns decides, for each context and time, which recording to take.
func (t *Timeline) assignTurns() {
	t.turns = map[string][]*turn{}
	for _, names := range t.clusters() {
		choice := chooser{timeline: t, names: names}
		for _, track := range t.tracks {
			if slices.ContainsFunc(names, func(name string) bool { return track.stateChanges[name] != nil }) {
				choice.tracks = append(choice.tracks, track)
			}
		}
		for _, at := range choice.moments() {
			choice.choose(at)
		}
	}
	for context, turns := range t.turns {
		for i, next := range turns {
			if t.joints = append(t.joints, next.from); i > 0 && next.source != turns[i-1].source {
				next.duplicates = t.duplicatesOnce(context, turns[i-1].source, next)
			}
		}
	}
}

// clusters groups the contexts that some recorder found to be one cluster. A group takes its turns
// together, or one problem would show under each name.
func (t *Timeline) clusters() [][]string {
	contexts := t.Contexts()
	first := map[string]string{}
	for _, context := range contexts {
		first[context] = context
	}
	for _, track := range t.tracks {
		for context, stateChanges := range track.stateChanges {
			for _, s := range stateChanges {
				if a, b := first[context], first[s.sameAs]; b != "" && a != b && len(t.tracks) > 1 {
					for name, group := range first {
						if group == max(a, b) {
							first[name] = min(a, b)
						}
					}
				}
			}
		}
	}
	groups := map[string][]string{}
	for _, context := range contexts {
		groups[first[context]] = append(groups[first[context]], context)
	}
	return slices.Collect(maps.Values(groups))
}

// beginTurn replaces any turns from that time on.
func (t *Timeline) beginTurn(context string, next *turn) {
	turns := t.turns[context]
	turns = turns[:countBy(turns, next.from-1, (*turn).began)]
	if n := len(turns) - 1; n < 0 || turns[n].source != next.source || turns[n].stateSource != next.stateSource || turns[n].sameAs != next.sameAs {
		turns = append(turns, next)
	}
	t.turns[context] = turns
}

// admit returns a track's event, or the part of its board, as the merged timeline has it at a time.
func (t *Timeline) admit(from *track, e event.Event, at moment) (event.Event, bool) {
	if len(t.tracks) == 1 {
		return e, true
	}
	context, namespace := placeOf(e)
	current := t.turnAt(context, at)
	switch {
	case kindOf(e)&(Actions|Notes) != 0:
		return e, false
	case current == nil:
		return e, true
	case e.Type == event.TypeCluster:
		if current.stateSource.track != current.source {
			cluster := *e.Cluster
			if cluster.SameAs = cmp.Or(current.sameAs, cluster.SameAs); current.lastSeen > 0 {
				cluster.LastSeen = current.lastSeen.time()
			}
			e.Cluster = &cluster
		}
		return e, from == current.stateSource.track
	}
	if !current.source.covers(namespace) {
		// What the chosen recorder left out comes from the best of those that did not.
		at := slices.IndexFunc(t.tracks, func(other *track) bool { return other.covers(namespace) && other.records(context, at) })
		return e, at >= 0 && t.tracks[at] == from
	}
	return e, from == current.source && !t.isDuplicate(context, e.Finding, at)
}

// A duplicate is a finding that one recorder saw end, and that the recorder which takes over still
// holds for a moment: its clock differs, or it has only just reconnected. Left in, it would be a
// second incident.

func (t *Timeline) isDuplicate(context string, f *event.Finding, at moment) bool {
	for _, recent := range slices.Backward(during(t.turns[context], at-settling-1, at, (*turn).began)) {
		if f != nil && recent.duplicates != nil {
			return at <= recent.duplicates()[f.ID]
		}
	}
	return false
}

// duplicatesOnce finds, when first asked, the duplicates at the start of a turn and when each is resolved.
func (t *Timeline) duplicatesOnce(context string, previous *track, next *turn) func() map[string]moment {
	return sync.OnceValue(func() map[string]moment {
		ended := map[string]moment{}
		for e := range t.eventsOf(previous, next.from-settling, next.from-1) {
			if e.Type == event.Resolved {
				ended[e.Finding.ID] = momentOf(e.Time)
			}
		}
		duplicates, opened := map[string]moment{}, map[string]bool{}
		for e := range t.eventsOf(next.source, next.from-settling, next.from+settling) {
			switch f, at := e.Finding, momentOf(e.Time); {
			case f == nil || f.Context != context || duplicates[f.ID] > 0:
			case e.Type == event.Opened:
				opened[f.ID] = true
			case e.Type == event.Resolved && at >= next.from && (!opened[f.ID] || momentOf(f.Since) <= ended[f.ID]):
				duplicates[f.ID] = at
			}
		}
		if len(duplicates) > 0 {
			for _, f := range previous.board(next.from-1, &t.decoded).Findings() {
				delete(duplicates, f.ID)
			}
		}
		return duplicates
	})
}

// settling is how long a recorder that has just connected may still lack findings, since most wait
// for a threshold or a confirming read.
const settling moment = 60 * 1000

// chooser walks through time for one cluster.
type chooser struct {
	timeline *Timeline
	names    []string
	tracks   []*track

	source *track
	// since is when source became that, and lastSeen when it lost sight.
	since, lastSeen moment
}

// view is how one recorder stands towards the cluster at a time.
type view struct {
	stateChange

	track *track
	name  string
}

// moments are the times at which the choice may change.
func (c *chooser) moments() []moment {
	var moments []moment
	for _, track := range c.tracks {
		for _, s := range track.stretches {
			moments = append(moments, s.start, s.end+1)
		}
		for _, name := range c.names {
			for _, s := range track.stateChanges[name] {
				if moments = append(moments, s.at); s.state.Seen() {
					moments = append(moments, s.seenSince+settling)
				}
			}
		}
	}
	slices.Sort(moments)
	return slices.DeleteFunc(slices.Compact(moments), func(at moment) bool { return at > c.timeline.end })
}

// best is the best view among some recorders and names. The first wins a tie.
func best(tracks []*track, names []string, at moment) (found view) {
	for _, track := range tracks {
		if s := track.stretchAt(at); s == nil || at > s.end {
			continue
		}
		for _, name := range names {
			if v := (view{track.stateAt(name, at), track, name}); found.track == nil || v.compare(found, at) > 0 {
				found = v
			}
		}
	}
	return found
}

func (v view) sees() bool { return v.state.Seen() && v.sameAs == "" }

// tells is false before the recorder took the context up, and after it dropped it.
func (v view) tells() bool { return v.state != "" && v.state != event.Removed }

func (v view) compare(other view, at moment) int {
	if !v.sees() || !other.sees() {
		return cmp.Or(prefer(v.sees(), other.sees()), prefer(v.tells(), other.tells()))
	}
	return cmp.Or(prefer(v.track.wholeClusters, other.track.wholeClusters),
		prefer(at >= v.seenSince+settling, at >= other.seenSince+settling), cmp.Compare(other.gaps, v.gaps))
}

func prefer(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	}
	return -1
}

func (c *chooser) choose(at moment) {
	// A recording that ends now has nothing to add, and may have been cut within the millisecond.
	candidates := slices.DeleteFunc(slices.Clone(c.tracks), func(t *track) bool {
		s := t.stretchAt(at)
		return c.source != nil && t != c.source && s != nil && s.end == at
	})
	chosen := best(candidates, c.names, at)
	if c.source != nil {
		c.updateLastSeen(at)
	}
	switch {
	case chosen.track == nil, chosen.track == c.source:
	case chosen.sees() && c.lastSeen > 0:
		// A recorder notices a loss some seconds late. The other has that time too.
		at = max(c.lastSeen, chosen.seenSince, chosen.track.stretchAt(at).start, c.since)
		c.source, c.since, c.lastSeen = chosen.track, at, 0
	case chosen.sees(), c.source == nil:
		c.source, c.since, c.lastSeen = chosen.track, at, 0
	}
	if c.source == nil {
		return
	}
	for _, name := range c.names {
		c.timeline.beginTurn(name, c.turnOf(name, at, chosen))
	}
}

func (c *chooser) updateLastSeen(at moment) {
	switch own := best([]*track{c.source}, c.names, at); {
	case own.sees():
		c.lastSeen = 0
	case c.lastSeen > 0:
	case own.lastSeen > 0:
		c.lastSeen = min(own.lastSeen, at)
	default:
		c.lastSeen = at
	}
}

func (c *chooser) turnOf(name string, at moment, chosen view) *turn {
	next := &turn{from: at, source: c.source, stateSource: c.source.stretchAt(at)}
	own, other := best([]*track{c.source}, []string{name}, at), best(c.tracks, []string{name}, at)
	switch {
	case own.tells():
	case other.tells() && chosen.sees():
		next.stateSource, next.sameAs = other.track.stretchAt(at), chosen.name
	case other.tells():
		next.stateSource, next.lastSeen = other.track.stretchAt(at), c.lastSeen
	default:
		// The state that was told last stays, as not recorded.
		if last := c.timeline.turnAt(name, at); last != nil && (at > next.stateSource.end || c.source.stateChanges[name] == nil) {
			next.stateSource, next.lastSeen, next.sameAs = last.stateSource, last.lastSeen, last.sameAs
		}
	}
	return next
}
