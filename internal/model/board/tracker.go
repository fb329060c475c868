package board

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"hash/maphash"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
)

const (
	// pause is the longest calm within one incident.
	pause = 2 * time.Minute
	// spread is how long after the last one another cluster or workload may fail, and be part of the same incident.
	spread = 6 * time.Hour
	// datingError is how far an effect may seem to precede its cause, whose start is often an estimate.
	datingError = time.Minute
)

// tracker keeps findings in their incidents. It takes the events of one time together, as the engine
// publishes them, so that their order does not matter. Its work follows the events, and not the size of the board.
type tracker struct {
	// changed holds the findings that events have touched since the last settle.
	changed map[string]change
	// members holds each finding's latest membership, for a while after it has ended too.
	members map[string]*member
	// byID holds the groups that are open or may still resume, and groups those that are remembered as well.
	byID   map[string]*group
	groups []*group
	// claims is keyed by the hash of a subject, which is a quarter of its size.
	claims  map[uint64][]*claim
	touched []*group
	swept   time.Time
	keepAll bool
}

// change holds a finding as it was at the last settle, and as it was resolved. Either may be nil.
type change struct {
	before, resolved *event.Finding
	// predecessor is the finding that this one replaces.
	predecessor string
}

// claim ties a subject to the group whose roots are about it.
type claim struct {
	group   *group
	holders int
	// newest is the latest start among those roots, and released is when the last of them ended.
	newest, released time.Time
}

func (c *claim) expired(now time.Time) bool { return c.holders == 0 && now.Sub(c.released) > pause }

func (b *Board) note(id string, resolved *event.Finding) {
	c, known := b.changed[id]
	if !known {
		c.before = b.findings[id]
	}
	c.resolved = resolved
	if b.changed == nil {
		b.changed = map[string]change{}
	}
	b.changed[id] = c
}

// settle brings the incidents up to date with the findings.
func (b *Board) settle() {
	if len(b.changed) == 0 {
		return
	}
	if n := len(b.changed); len(b.groups) == 0 && len(b.members) == 0 {
		b.members, b.byID, b.claims = make(map[string]*member, n), make(map[string]*group, n), make(map[uint64][]*claim, n)
	}
	var open, gone []*event.Finding
	for id, c := range b.changed {
		if f := b.findings[id]; f != nil && (f.Severity != event.Info || f.CausedBy != "" || b.members[id] != nil || b.effects[id] != nil) {
			open = append(open, f)
		} else if f == nil && b.openMember(id) != nil {
			gone = append(gone, cmp.Or(c.resolved, c.before))
		}
	}
	for _, f := range gone {
		if c, changed := b.changed[f.ReplacedBy]; changed {
			c.predecessor = max(c.predecessor, f.ID)
			b.changed[f.ReplacedBy] = c
		}
		m := b.members[f.ID]
		b.leave(m)
		m.group.endUnseen = f.Ended.IsZero()
	}
	slices.SortFunc(open, func(x, y *event.Finding) int {
		if order := x.Since.Compare(y.Since); order != 0 {
			return order
		}
		return cmp.Or(cmp.Compare(x.Object.Name, y.Object.Name), cmp.Compare(x.Context, y.Context), cmp.Compare(x.ID, y.ID))
	})
	for _, f := range open {
		if _, waiting := b.changed[f.ID]; waiting {
			b.place(f, false)
		}
	}
	for _, f := range gone {
		b.placeEffects(f.ID)
	}
	b.changed = nil
	b.conclude()
}

func (b *Board) openMember(id string) *member {
	if m := b.members[id]; m != nil && m.finding != nil {
		return m
	}
	return nil
}

// place puts a finding in its cause's group, or else in that of its subject. What is only info has none of its
// own, unless it is needed as a cause.
func (b *Board) place(f *event.Finding, needed bool) {
	c, changed := b.changed[f.ID]
	if delete(b.changed, f.ID); !changed {
		c.before = f
	}
	m := b.members[f.ID]
	if m == nil || m.finding == nil && b.now.Sub(m.until) > pause {
		m = b.members[c.predecessor]
	}
	needed = needed || f.Severity != event.Info || m != nil && (m.finding != nil || m.group.ended.IsZero()) || b.effects[f.ID] != nil
	var g *group
	cause := b.Cause(f)
	if cause != nil && b.Root(f) != f {
		if _, waiting := b.changed[cause.ID]; waiting || needed && b.openMember(cause.ID) == nil {
			b.place(cause, needed)
		}
		if above := b.openMember(cause.ID); above != nil {
			g = above.group
		}
	} else if cause = nil; needed {
		g = b.groupOfRoot(f, m)
	}
	if g == nil {
		return
	}
	if f.Severity != event.Info && g.over(b.now) {
		g = b.renew(g)
	}
	if joined := b.enter(g, f, cause, m, c.before); joined {
		b.placeEffects(f.ID)
	}
}

func (b *Board) placeEffects(id string) {
	for _, effect := range b.Effects(id) {
		// In a cycle of causes, each finding is a root and has been placed as one.
		if b.Cause(effect) == nil || b.Root(effect) != effect {
			b.place(effect, false)
		}
	}
}

// groupOfRoot keeps a finding in the incident that it was in, so that the incident outlasts its cause.
func (b *Board) groupOfRoot(f *event.Finding, was *member) *group {
	if was != nil && !was.parts(f, b.now) {
		return was.group
	}
	for _, subject := range subjectsOf(f) {
		for _, c := range b.claims[subject.hash()] {
			if !c.expired(b.now) && f.Since.Sub(c.newest).Abs() <= spread {
				return c.group.current()
			}
		}
	}
	subject := subjectOf(f)
	id := subject.id("")
	for salt := f.Context; b.byID[id] != nil && (b.byID[id].open > 0 || !b.byID[id].over(b.now)); salt += "+" {
		id = subject.id(salt)
	}
	return b.newGroup(id, f)
}

// parts reports whether a finding that has no open cause leaves its incident.
func (m *member) parts(f *event.Finding, now time.Time) bool {
	if m.causedBy == "" {
		return f.Shared != "" && f.Shared != m.shared
	}
	// Replacement pods that are starting or find no room belong to the loss that made them necessary.
	// What was wrong before it, or broke by a later edit, does not.
	edited := len(f.Changes) > 0 && f.Changes[0].Time.After(m.group.began) && f.Cause != event.Unexplained && f.Cause != m.worst.Cause
	return m.predates || f.Severity != event.Info && f.CausedBy == "" && (edited || f.Since.Sub(m.from) > spread && now.Sub(m.from) > spread)
}

func (b *Board) claim(m *member, f *event.Finding) {
	for _, subject := range subjectsOf(f) {
		claims := slices.DeleteFunc(b.claims[subject.hash()], func(c *claim) bool { return c.expired(b.now) })
		at := slices.IndexFunc(claims, func(c *claim) bool { return c.group.current() == m.group })
		if at < 0 {
			at, claims = len(claims), append(claims, &claim{group: m.group})
		}
		c := claims[at]
		c.holders, c.newest = c.holders+1, event.Later(c.newest, f.Since)
		b.claims[subject.hash()], m.claims = claims, append(m.claims, c)
	}
}

func (b *Board) release(m *member) {
	for _, c := range m.claims {
		c.holders, c.released = c.holders-1, b.now
	}
	m.claims = m.claims[:0]
}

// sweep forgets what can no longer resume, and the oldest incidents that have ended.
func (b *Board) sweep() {
	if b.now.Sub(b.swept) < Linger && len(b.groups) < 2*len(b.findings)+4*maxEnded || b.keepAll {
		return
	}
	b.swept = b.now
	kept := 0
	for i, g := range slices.Backward(b.groups) {
		if g.open > 0 && g.next == nil {
			g.members = slices.DeleteFunc(g.members, func(m *member) bool {
				m.forgotten = m.finding == nil && b.now.Sub(m.until) > Shift
				return m.forgotten
			})
			continue
		}
		if kept++; g.next != nil && !g.renewed || g.over(b.now) && !g.alarmed || b.now.Sub(g.ended) > Shift || kept > maxEnded {
			b.forget(g)
			b.groups[i] = nil
		}
	}
	b.groups = slices.DeleteFunc(b.groups, func(g *group) bool { return g == nil })
	maps.DeleteFunc(b.members, func(_ string, m *member) bool { return m.finding == nil && (m.forgotten || m.group.forgotten) })
	maps.DeleteFunc(b.claims, func(_ uint64, claims []*claim) bool {
		return !slices.ContainsFunc(claims, func(c *claim) bool { return !c.expired(b.now) })
	})
}

func (b *Board) forget(g *group) {
	if g.forgotten = true; b.byID[g.id] == g {
		delete(b.byID, g.id)
	}
}

// objectName is what an object is called in every cluster.
type objectName struct{ kind, namespace, name string }

func nameOf(f *event.Finding) objectName {
	return objectName{f.Object.Kind, f.Object.Namespace, f.Object.Name}
}

// placed is an object in one cluster or, without a context, in all.
type placed struct {
	context string
	objectName
}

var placeSeed = maphash.MakeSeed()

func (p placed) hash() uint64 { return maphash.Comparable(placeSeed, p) }

func placeOf(f *event.Finding) placed { return placed{f.Context, nameOf(f)} }

func isWorkload(kind string) bool {
	switch kind {
	case "Service", "Deployment", "StatefulSet", "DaemonSet":
		return true
	}
	return false
}

// subjectOf is what a finding with no cause is about. Findings with one subject are one incident. It holds
// no reason and no time, so that separate runs agree on it while the trouble changes.
func subjectOf(f *event.Finding) placed {
	switch o := f.Object; {
	case f.Shared != "":
		return placed{objectName: objectName{kind: "shared", name: f.Shared}}
	case isWorkload(o.Kind):
		return placed{objectName: objectName{"workload", o.Namespace, o.Name}}
	case o.Namespace == "" && o.Kind != "Zone":
		// Two clusters can share a zone, but nodes of one name are different machines.
		return placeOf(f)
	}
	return placed{objectName: nameOf(f)}
}

// subjectsOf adds the workload and the first pod behind a Service, since several Services can select them.
func subjectsOf(f *event.Finding) []placed {
	subjects := []placed{subjectOf(f)}
	if f.Shared != "" || f.Object.Kind != "Service" || lossOf(f).State == "" {
		return subjects
	}
	for i, r := range f.Related {
		behind := placed{objectName: objectName{"workload", r.Namespace, r.Name}}
		switch {
		case i == 0 && r.Kind == "Pod":
			subjects = append(subjects, placed{f.Context, objectName{r.Kind, r.Namespace, r.Name}})
		case r.Kind != "Service" && isWorkload(r.Kind) && !slices.Contains(subjects, behind):
			subjects = append(subjects, behind)
		}
	}
	return subjects
}

func (p placed) id(salt string) string {
	sum := sha256.Sum256([]byte(strings.Join([]string{p.context, p.kind, p.namespace, p.name, salt}, "\x00")))
	return hex.EncodeToString(sum[:6])
}
