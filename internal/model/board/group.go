package board

import (
	"cmp"
	"slices"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
)

// Moment is the time below which a state is a step on the way to another, and is not told of afterwards.
const Moment = 3 * time.Second

// group is the findings of one incident, from the first to the last.
type group struct {
	id string
	// formerIDs are those of the incidents that turned out to be part of this one.
	formerIDs []string
	// first is the finding that the group was made for.
	first *event.Finding
	// members holds those that have left too.
	members []*member
	tallies []*tally
	// tallyAt is made once there are several, since most incidents have one.
	tallyAt map[placed]*tally
	// open counts the members that have not left, and active those that keep the incident from ending.
	open, active int

	noticed, began, ended time.Time
	// alarmed is set once a member is above info, which makes the group an incident.
	alarmed, beganUnknown bool
	// endUnseen is set when its last finding went without being seen to recover, and continued when that went to another group.
	endUnseen, continued bool

	// heir is the group that a member last moved to.
	heir *group
	// next is the group that absorbed this one or, if renewed is set, took its ID and open members after it had ended.
	next                        *group
	renewed, touched, forgotten bool
}

// member is one finding's stay in one group.
type member struct {
	group *group
	// finding is nil once it has left.
	finding     *event.Finding
	from, until time.Time
	// causedBy and shared are the last that it named.
	causedBy, shared string
	// predates is set when it was trouble before its cause began.
	predates          bool
	active, forgotten bool
	claims            []*claim
	tally             *tally

	// worst is how it read at its worst, and lasted is how long that state had held. steady is when its present state began.
	worst  *event.Finding
	lasted time.Duration
	steady time.Time
}

func (g *group) current() *group {
	for g.next != nil {
		g = g.next
	}
	return g
}

// over reports whether it has ended, and can no longer resume.
func (g *group) over(now time.Time) bool { return !g.ended.IsZero() && now.Sub(g.ended) > pause }

func (b *Board) newGroup(id string, first *event.Finding) *group {
	g := &group{id: id, first: first, noticed: b.now}
	b.byID[id], b.groups = g, append(b.groups, g)
	return g
}

// renew starts another incident under a cause that stayed open as info, such as a cordoned node.
func (b *Board) renew(old *group) *group {
	id := old.id
	if holder := b.byID[id]; holder != nil && holder != old && holder.open > 0 {
		id = subjectOf(old.first).id(b.now.String())
	}
	g := b.newGroup(id, old.first)
	old.next, old.renewed = g, true
	for _, m := range old.members {
		if f := m.finding; f != nil {
			b.enter(g, f, b.Cause(f), m, f)
		}
	}
	return g
}

func (b *Board) touch(g *group) {
	if !g.touched {
		g.touched, b.touched = true, append(b.touched, g)
	}
}

// enter takes the latest version of a finding into a group. was is its membership so far, or its predecessor's,
// and before is its version so far. It reports whether the finding is new to the group.
func (b *Board) enter(g *group, f, cause *event.Finding, was *member, before *event.Finding) (joined bool) {
	m := b.members[f.ID]
	moved := m != nil && m.finding != nil && m.group != g
	if moved {
		if b.leave(m); cause != nil || m.causedBy == "" {
			m.group.heir, m.group.endUnseen, m.group.continued = g, true, true
		}
	}
	if m == nil || m.group != g {
		m = &member{group: g, from: b.now, worst: f}
		if was != nil && was.group == g {
			m.causedBy, m.predates = was.causedBy, was.predates
		} else if since := f.Since; cause != nil && g.alarmed && !g.beganUnknown {
			if moved && was != nil && was.group.alarmed {
				since = was.group.began
			}
			m.predates = g.began.Sub(since) > datingError
		}
		b.members[f.ID], g.members = m, append(g.members, m)
	}
	if joined = m.finding == nil; joined {
		g.open++
		m.until, m.steady = time.Time{}, b.now
	} else if m.weigh(b.now); gistOf(m.finding) != gistOf(f) {
		m.steady = b.now
	}
	onset := b.onset(f, before)
	m.finding, m.shared = f, cmp.Or(f.Shared, m.shared)
	if b.release(m); cause != nil {
		m.causedBy = cause.ID
	} else if m.causedBy == "" {
		b.claim(m, f)
	}
	if f.Severity != event.Info && !m.predates {
		b.date(g, f, onset)
	}
	// What has fallen to info and still lacks pods is recovering, and has not recovered.
	lacking := lossOf(f).State != "" && g.alarmed && g.ended.IsZero()
	b.setActive(m, f.Severity != event.Info || lacking)
	if moved {
		onset = b.now
	}
	b.count(m, onset)
	return joined
}

// onset is when a finding's present state began. Earlier releases kept the first Since through a fall.
func (b *Board) onset(f, before *event.Finding) time.Time {
	switch state := lossOf(f).State; {
	case before == nil:
	case before.Severity == event.Info && state == lossOf(before).State && state != "" && !before.Since.IsZero():
		return event.Earlier(before.Since, b.now)
	case f.Since.After(before.Since):
	case state != lossOf(before).State && before.Severity != event.Info, before.Severity == event.Warning && f.Severity == event.Critical:
		return b.now
	}
	if f.Since.IsZero() || !b.now.IsZero() && f.Since.After(b.now) {
		return b.now
	}
	return f.Since
}

// date moves an incident's beginning back to its first impact. Fresh trouble starts one anew that was chronic when first seen.
func (b *Board) date(g *group, f *event.Finding, onset time.Time) {
	chronic := func(since time.Time) bool { return g.noticed.Sub(since) > event.DefaultChronic }
	switch {
	case !g.alarmed:
	case chronic(g.began) && !chronic(onset) && !f.SinceUnknown:
		for _, t := range g.tallies {
			t.restart(onset)
		}
	case !onset.Before(g.began) && (!g.beganUnknown || f.SinceUnknown || onset.After(g.noticed)), chronic(onset) && !chronic(g.began):
		return
	}
	g.alarmed, g.began, g.beganUnknown = true, onset, f.SinceUnknown
}

func (b *Board) setActive(m *member, active bool) {
	switch b.touch(m.group); {
	case active && !m.active:
		m.group.active++
	case !active && m.active:
		m.group.active--
		m.group.endUnseen, m.group.continued = false, false
	}
	m.active = active
}

func (b *Board) leave(m *member) {
	m.weigh(b.now)
	m.finding, m.until = nil, b.now
	m.group.open--
	b.release(m)
	b.setActive(m, false)
	b.count(m, b.now)
}

// conclude ends, resumes and merges the groups that have changed.
func (b *Board) conclude() {
	for _, g := range b.touched {
		if g.heir != nil && g.open == 0 && g.next == nil && g.heir.current() != g {
			b.absorb(g.heir.current(), g)
		}
	}
	for _, g := range b.touched {
		if g.touched, g.heir = false, nil; g.active > 0 {
			g.ended = time.Time{}
		} else if g.ended.IsZero() && (g.alarmed || g.open == 0) {
			// A board whose events have no times still has incidents that end.
			g.ended = event.Later(b.now, time.Time{}.Add(1))
		}
	}
	b.touched = b.touched[:0]
	b.sweep()
}

// absorb makes one incident of two, when all that was left of one has been traced to the other's cause.
func (b *Board) absorb(g, old *group) {
	established := func(g *group) bool { return b.now.Sub(g.noticed) > datingError }
	if old.alarmed && established(old) && !g.beganUnknown && g.began.Sub(old.began) > datingError && g.first.Shared == "" {
		return
	}
	// The cause's own ID is the one that a fresh run gives, but one that may have paged somebody stays.
	if old.next = g; old.alarmed && established(old) && !established(g) {
		g.id, old.id, g.first = old.id, g.id, old.first
		b.byID[g.id] = g
	}
	delete(b.byID, old.id)
	g.formerIDs, g.noticed = append(append(g.formerIDs, old.formerIDs...), old.id), event.Earlier(g.noticed, old.noticed)
	if old.alarmed && old.began.Before(g.began) && g.began.Sub(old.began) <= spread {
		g.began, g.beganUnknown = old.began, old.beganUnknown
	}
	for _, m := range old.members {
		if same := b.members[m.worst.ID]; same != m && same != nil && same.group == g {
			same.from = m.from
			if compareWorst(m, same) > 0 {
				same.worst, same.lasted = m.worst, m.lasted
			}
			continue
		}
		m.group, g.members = g, append(g.members, m)
	}
	for _, t := range old.tallies {
		g.tallyOf(t.place).merge(t, b.now)
	}
}

// gist is what makes two versions of a finding the same state.
type gist struct {
	severity event.Severity
	cause    event.FindingCause
	state    event.ImpactState
}

func gistOf(f *event.Finding) gist { return gist{f.Severity, f.Cause, lossOf(f).State} }

// weigh keeps the present version if it is the worst so far.
func (m *member) weigh(now time.Time) {
	if present := (member{worst: m.finding, lasted: now.Sub(m.steady)}); m.finding != nil && compareWorst(&present, m) >= 0 {
		m.worst, m.lasted = present.worst, present.lasted
	}
}

// compareWorst is above 0 when x tells the trouble better: it lasted, was worse, and names a cause.
func compareWorst(x, y *member) int {
	grade := func(m *member) []int {
		f := m.worst
		return []int{one(f.Severity != event.Info), one(m.lasted >= Moment), f.Severity.Rank(), one(f.Cause != "" && f.Cause != event.Unexplained), f.Figures.Affected}
	}
	return cmp.Or(slices.Compare(grade(x), grade(y)), cmp.Compare(x.lasted, y.lasted))
}

func one(is bool) int {
	if is {
		return 1
	}
	return 0
}
