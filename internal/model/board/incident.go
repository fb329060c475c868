package board

import (
	"cmp"
	"slices"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
)

// Incident is one cause with all that follows from it, in however many clusters it shows. Like all that a
// Board returns, it must not be used after the next Apply, except for its fields.
type Incident struct {
	// ID stays the same from the first impact to the last recovery. It is empty for a problem that is only info.
	ID string
	// Root is the first of Members, which are the findings that have no cause, worst and newest first.
	Root    *event.Finding
	Members []*event.Finding
	// Effects holds the other findings, in no order. One whose cause has ended can be among them.
	Effects []*event.Finding
	// Lead is the member or effect that most deserves attention. Severity and Tier are its own.
	Lead     *event.Finding
	Severity event.Severity
	Tier     Tier
	// HealthyIn lists the other contexts in which Root's Service has all its pods.
	HealthyIn []string
	// After is the cause, when that has ended and its effects have not.
	After *event.Finding
	// Began is the first impact or, with BeganUnknown, when it was first seen.
	Began        time.Time
	BeganUnknown bool
	// Ended is zero while it is open. With EndUnseen it was not seen to recover: it was found gone, or, with
	// Continued too, went on under another cause.
	Ended                time.Time
	EndUnseen, Continued bool

	rank    int
	board   *Board
	group   *group
	now     time.Time
	history bool
}

// Size is the number of findings in the incident.
func (i Incident) Size() int { return max(len(i.Members), 1) + len(i.Effects) }

// Findings returns the members, and then the effects.
func (i Incident) Findings() []*event.Finding { return slices.Concat(i.Members, i.Effects) }

// First is the finding that the incident got its ID from, as it read then.
func (i Incident) First() *event.Finding {
	if i.group == nil {
		return i.Root
	}
	return i.group.first
}

// Answers reports whether the incident has or had this ID, or another run could have given it that.
func (i Incident) Answers(id string) bool {
	return i.group != nil && (i.ID == id || slices.Contains(i.group.formerIDs, id) || slices.ContainsFunc(i.group.members, func(m *member) bool {
		return subjectOf(m.worst).id("") == id || subjectOf(m.worst).id(m.worst.Context) == id
	}))
}

// Incidents is Triage.Incidents for a reader who has muted nothing, and to whom all is news.
func (b *Board) Incidents() []Incident { return Triage{}.Incidents(b) }

// Incidents returns the open incidents: new before old, then worst and widest first.
func (t Triage) Incidents(b *Board) []Incident { return sorted(t.open(b)) }

// Problems is Incidents together with what is only info, so that it holds every finding once.
func (t Triage) Problems(b *Board) []Incident {
	problems := t.open(b)
	apart := func(f *event.Finding) bool { return b.IncidentOf(f.ID) == "" }
	for _, f := range b.findings {
		if apart(f) && (b.Root(f) == f || !apart(b.Cause(f))) {
			found := []*event.Finding{f}
			for i := 0; i < len(found); i++ {
				found = append(found, slices.DeleteFunc(b.Effects(found[i].ID), func(e *event.Finding) bool { return !apart(e) || b.Root(e) == e })...)
			}
			problems = append(problems, Incident{Root: f, Members: found[:1:1], Effects: found[1:], Lead: f, Severity: f.Severity, Tier: t.Tier(f),
				Began: f.Since, BeganUnknown: f.SinceUnknown, rank: t.leadRank(f)})
		}
	}
	return sorted(problems)
}

func (t Triage) open(b *Board) []Incident {
	b.settle()
	incidents := make([]Incident, 0, min(len(b.groups), len(b.findings)))
	var members []*member
	for _, g := range b.groups {
		if g.active == 0 {
			continue
		}
		members = members[:0]
		for _, m := range g.members {
			if m.finding != nil {
				members = append(members, m)
			}
		}
		incidents = append(incidents, t.incident(b, g, members))
	}
	return incidents
}

func sorted(incidents []Incident) []Incident {
	order := make([]*Incident, len(incidents))
	for i := range incidents {
		order[i] = &incidents[i]
	}
	slices.SortFunc(order, func(x, y *Incident) int {
		// Within a tier and severity, what everything depends on goes first, whichever began later.
		if order := cmp.Or(x.rank/3-y.rank/3, one(x.Root.Foundation == "")-one(y.Root.Foundation == "")); order != 0 {
			return order
		}
		if order := cmp.Or(x.rank-y.rank, len(y.Effects)+len(y.Members)-len(x.Effects)-len(x.Members), y.Lead.Since.Compare(x.Lead.Since)); order != 0 {
			return order
		}
		return cmp.Compare(x.Root.ID, y.Root.ID)
	})
	result := make([]Incident, len(order))
	for i, incident := range order {
		result[i] = *incident
	}
	return result
}

func (t Triage) incident(b *Board, g *group, members []*member) Incident {
	i := Incident{ID: g.id, Began: g.began, BeganUnknown: g.beganUnknown, rank: 2 * Ranks, board: b, group: g, now: event.Later(t.Now, b.now)}
	var roots, orphans []ranked
	for _, m := range members {
		f := ranked{m.finding, t.leadRank(m.finding)}
		if i.Lead == nil || f.compare(ranked{i.Lead, i.rank}) < 0 {
			i.Lead, i.rank = f.Finding, f.rank
		}
		switch {
		case b.Root(f.Finding) != f.Finding && b.IncidentOf(f.CausedBy) == g.id:
			i.Effects = append(i.Effects, f.Finding)
		case m.causedBy != "":
			orphans = append(orphans, f)
		default:
			roots = append(roots, f)
		}
	}
	if len(roots) == 0 {
		roots, orphans, i.After = orphans, nil, t.told(b, g).Root
	}
	for _, f := range orphans {
		i.Effects = append(i.Effects, f.Finding)
	}
	slices.SortFunc(roots, ranked.compare)
	for _, f := range roots {
		i.Members = append(i.Members, f.Finding)
	}
	i.Root, i.Severity, i.Tier = i.Members[0], i.Lead.Severity, TierOf(i.rank%Ranks)
	if i.After != nil && i.After.Object == i.Root.Object {
		i.After = nil
	}
	i.HealthyIn = b.healthyElsewhere(&i)
	return i
}

type ranked struct {
	*event.Finding
	rank int
}

func (x ranked) compare(y ranked) int {
	return cmp.Or(x.rank-y.rank, y.Since.Compare(x.Since), cmp.Compare(x.ID, y.ID))
}

// leadRank keeps a pod that is merely starting from making an old incident look new, or a mild one.
func (t Triage) leadRank(f *event.Finding) int {
	if f.Severity == event.Info {
		return Ranks + t.Rank(f)
	}
	return t.Rank(f)
}

func (b *Board) healthyElsewhere(i *Incident) []string {
	root := i.Root.Object
	if root.Kind != "Service" || len(b.services) == 0 ||
		slices.ContainsFunc(i.Members, func(f *event.Finding) bool { return nameOf(f) != nameOf(i.Root) }) {
		return nil
	}
	var contexts []string
	name := ServiceName{root.Namespace, root.Name}
	for context, service := range b.services[name] {
		cluster := b.clusters[context]
		if service.Healthy() && cluster != nil && cluster.State.Seen() && cluster.SameAs == "" && b.Trouble(context, name) == "" {
			contexts = append(contexts, context)
		}
	}
	slices.Sort(contexts)
	return contexts
}

// IncidentOf returns the ID of the open incident that has a finding, or else nothing.
func (b *Board) IncidentOf(finding string) string {
	if b.settle(); b.openMember(finding) == nil || b.members[finding].group.active == 0 {
		return ""
	}
	return b.members[finding].group.id
}

// RememberAll makes the Board keep every incident that ends, for a reader of a whole recording.
func (b *Board) RememberAll() { b.keepAll = true }

// History returns every incident that the Board remembers, open or ended, in the order in which they were noticed.
// Each holds all the findings that it has had, as they read at their worst.
func (t Triage) History(b *Board) []Incident {
	return t.remembered(b, func(*group) bool { return true })
}

// Ended returns the incidents of History that ended within a time before Now, latest first.
func (t Triage) Ended(b *Board, within time.Duration) []Incident {
	ended := t.remembered(b, func(g *group) bool { return !g.ended.IsZero() && t.Now.Sub(g.ended) <= within })
	slices.SortStableFunc(ended, func(x, y Incident) int { return y.Ended.Compare(x.Ended) })
	return ended
}

func (t Triage) remembered(b *Board, wanted func(*group) bool) (incidents []Incident) {
	b.settle()
	for _, g := range b.groups {
		if g.alarmed && (g.next == nil || g.renewed) && wanted(g) {
			incidents = append(incidents, t.told(b, g))
		}
	}
	return incidents
}

// told is an incident as a whole.
func (t Triage) told(b *Board, g *group) Incident {
	i := Incident{ID: g.id, Began: g.began, BeganUnknown: g.beganUnknown, Ended: g.ended, EndUnseen: g.endUnseen && !g.ended.IsZero(),
		Continued: g.continued && !g.ended.IsZero(), Tier: Muted, board: b, group: g, now: event.Later(t.Now, b.now), history: true}
	members, has := make([]*member, len(g.members)), map[string]bool{}
	for n, m := range g.members {
		members[n], has[m.worst.ID] = new(*m), true
		members[n].weigh(i.now)
	}
	slices.SortStableFunc(members, func(x, y *member) int { return cmp.Or(compareWorst(y, x), x.from.Compare(y.from)) })
	seen := map[string]bool{}
	for _, m := range members {
		f := m.worst
		if seen[f.ID] {
			continue
		}
		if seen[f.ID] = true; has[m.causedBy] && m.causedBy != f.ID {
			i.Effects = append(i.Effects, f)
		} else {
			i.Members = append(i.Members, f)
		}
		// What was new when it was noticed stays news, however long it then lasted.
		if f.Severity != event.Info {
			i.Tier = min(i.Tier, Triage{Now: m.from, Muted: t.Muted, Chronic: t.Chronic}.Tier(f))
		}
	}
	if len(i.Members) == 0 {
		i.Members, i.Effects = i.Effects[:1:1], i.Effects[1:]
	}
	i.Root, i.Lead = i.Members[0], members[0].worst
	i.Severity = i.Lead.Severity
	return i
}

// Stay is the time for which a finding was part of an incident. Until is zero while it still is.
type Stay struct {
	Finding     string
	From, Until time.Time
}

// Stays lists when each finding joined and left.
func (i Incident) Stays() []Stay {
	stays := make([]Stay, len(i.group.members))
	for n, m := range i.group.members {
		stays[n] = Stay{m.worst.ID, m.from, m.until}
	}
	return stays
}

// Noticed is when an open finding became part of its incident, or else the Board's time.
func (b *Board) Noticed(f *event.Finding) time.Time {
	if b.settle(); b.openMember(f.ID) != nil {
		return b.members[f.ID].from
	}
	return b.now
}
