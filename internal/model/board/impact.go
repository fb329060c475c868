package board

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/reasons"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
)

// Impact is one Service, or one workload that has none, in an incident.
type Impact struct {
	event.Impact
	// Finding tells of the loss, and offers what can be done about it.
	Finding *event.Finding
	// Eviction is when the pods on a lost node will be replaced, if that is known.
	Eviction time.Time
	// DownFor and DegradedFor are its totals in the incident. AtLeast is set when they lack a beginning that was not seen.
	DownFor, DegradedFor time.Duration
	AtLeast              bool
	// Recovered is set in an incident's history, once it serves in full again.
	Recovered bool
}

// Prospect says how it stands and what will happen if nobody acts: "down until eviction in 35s".
func (i Impact) Prospect(now time.Time, name func(context string) string) string {
	text := string(i.State)
	if i.State == event.Degraded {
		text += fmt.Sprintf(" (%d of %d)", i.Ready, i.Desired)
	}
	switch {
	case i.Outlook == event.Stuck && i.State == event.Down:
		text += " and staying down"
	case i.Outlook == event.Stuck:
		text += " and staying so"
	case i.Outlook == event.Recovers && i.Eviction.After(now):
		text += " until eviction in " + words.Running(i.Eviction.Sub(now))
	case i.Outlook == event.Recovers:
		text += " and recovering"
	}
	if len(i.ServedBy) > 0 {
		text += "; served by " + some(i.ServedBy, name, 2)
	}
	return text
}

// Toll says for how long it was lost: "down for 4m10s, degraded for 20s".
func (i Impact) Toll() (toll string) {
	for _, state := range []event.ImpactState{event.Down, event.Degraded} {
		if lasted := i.Lasted(state); lasted != "" {
			toll = words.Join(", ", toll, string(state)+" for "+lasted)
		}
	}
	return toll
}

// Lasted is "4m10s" or "at least 20s". It is empty for a state that was passed in a moment.
func (i Impact) Lasted(state event.ImpactState) string {
	d := i.DegradedFor
	if state == event.Down {
		d = i.DownFor
	}
	switch {
	case d < Moment && state != i.State:
		return ""
	case i.AtLeast:
		return "at least " + words.Elapsed(d)
	}
	return words.Elapsed(d)
}

// lossOf falls back on the reason and figures, since recordings of earlier releases hold no Loss.
func lossOf(f *event.Finding) event.Loss {
	if f.Loss.State != "" || f.Object.Kind != "Service" {
		return f.Loss
	}
	lacking, total := f.Figures.Affected, f.Figures.Total
	switch f.Reason {
	case reasons.NoReadyEndpoints:
		return event.LossOf(0, total, event.OutlookUnknown)
	case reasons.PortNotFound, reasons.EndpointLag, reasons.StaleEndpoint:
		if f.Severity != event.Critical {
			break
		}
		fallthrough
	case reasons.TooFewEndpoints, reasons.RolloutStuck, reasons.TrafficToLostNode:
		if total > 0 {
			return event.LossOf(max(0, total-lacking), total, event.OutlookUnknown)
		}
	}
	return event.Loss{}
}

// lostObject is what a finding's loss is of. One about a claim or a pod names the workload among its related objects.
func lostObject(f *event.Finding) event.Ref {
	if at := slices.IndexFunc(f.Related, func(r event.Ref) bool { return isWorkload(r.Kind) }); at >= 0 && f.Pane == event.Volumes {
		return f.Related[at]
	}
	return f.Object
}

// compareLoss puts down before degraded, what stays so before what recovers, and then the larger share lost.
func compareLoss(x, y event.Loss) int {
	return cmp.Or(one(y.State == event.Down)-one(x.State == event.Down), one(y.Outlook == event.Stuck)-one(x.Outlook == event.Stuck),
		cmp.Compare(x.Ready*y.Desired, y.Ready*x.Desired))
}

// Impact lists what the incident takes down, worst first. For one from History, it lists all that it did.
func (i Incident) Impact() []Impact {
	if i.group == nil {
		return nil
	}
	servedBy := map[placed][]string{}
	for _, f := range i.Effects {
		if f.Object.Kind == "ServiceExport" {
			servedBy[placed{f.Context, objectName{"Service", f.Object.Namespace, f.Object.Name}}] = f.ServedBy
		}
	}
	var rows []Impact
	for _, t := range i.group.tallies {
		row := Impact{Finding: t.present, AtLeast: t.atLeast, Recovered: t.present == nil}
		if row.DownFor, row.DegradedFor = t.totals(i.now); i.history {
			if row.Finding = t.wasDown; t.wasDown == nil || row.DownFor < Moment && row.DegradedFor >= Moment {
				row.Finding = t.wasDegraded
			}
		}
		f := row.Finding
		if f == nil || row.Recovered && row.DownFor+row.DegradedFor < Moment && len(i.group.tallies) > 1 {
			continue
		}
		row.Impact = event.Impact{Context: f.Context, Object: lostObject(f), Loss: lossOf(f), Cause: f.Cause, ServedBy: servedBy[t.place]}
		if !row.Recovered {
			row.Eviction = i.board.eviction(t.present)
		}
		rows = append(rows, row)
	}
	slices.SortFunc(rows, func(x, y Impact) int {
		longer := 0
		if i.history {
			longer = cmp.Or(one(y.State == event.Down)-one(x.State == event.Down), cmp.Compare(y.DownFor, x.DownFor), cmp.Compare(y.DegradedFor, x.DegradedFor))
		}
		return cmp.Or(longer, compareLoss(x.Loss, y.Loss), cmp.Compare(x.Object.Namespace, y.Object.Namespace),
			cmp.Compare(x.Object.Name, y.Object.Name), cmp.Compare(x.Context, y.Context), cmp.Compare(x.Object.Kind, y.Object.Kind))
	})
	return rows
}

// eviction is the nearest deadline up a finding's chain of causes.
func (b *Board) eviction(f *event.Finding) time.Time {
	for root := b.Root(f); f.Deadline.IsZero() && f != root; {
		f = b.Cause(f)
	}
	return f.Deadline
}

// tally adds up how long one object is down and degraded in one incident. Findings that overlap count once.
type tally struct {
	place   placed
	holders []*member
	// present is the finding with the worst loss, and has been so since at. It is nil while the object serves in full.
	present        *event.Finding
	from, at       time.Time
	down, degraded time.Duration
	atLeast        bool
	// wasDown and wasDegraded are the findings that told of each state at its worst.
	wasDown, wasDegraded *event.Finding
}

func (g *group) tallyOf(place placed) *tally {
	if len(g.tallies) > 0 && g.tallies[0].place == place {
		return g.tallies[0]
	}
	t := g.tallyAt[place]
	if t != nil {
		return t
	}
	t = &tally{place: place}
	if g.tallies = append(g.tallies, t); len(g.tallies) == 2 {
		g.tallyAt = map[placed]*tally{}
	}
	if g.tallyAt != nil {
		g.tallyAt[place] = t
	}
	return t
}

// count takes in a member's present loss, which began at onset.
func (b *Board) count(m *member, onset time.Time) {
	if m.tally != nil {
		m.tally.holders = slices.DeleteFunc(m.tally.holders, func(holder *member) bool { return holder == m })
	}
	t := m.tally
	if m.tally = nil; m.active && lossOf(m.finding).State != "" {
		lost := lostObject(m.finding)
		t = m.group.tallyOf(placed{m.finding.Context, objectName{lost.Kind, lost.Namespace, lost.Name}})
		m.tally, t.holders = t, append(t.holders, m)
	}
	if t == nil {
		return
	}
	var worst *event.Finding
	for _, holder := range t.holders {
		if worst == nil || cmp.Or(compareLoss(lossOf(holder.finding), lossOf(worst)), Compare(holder.finding, worst)) < 0 {
			worst = holder.finding
		}
	}
	switch {
	case t.from.IsZero() && worst != nil:
		// An old beginning dates the finding, but not each state that it has been through.
		if t.atLeast = worst.SinceUnknown || b.now.Sub(onset) > spread; t.atLeast {
			onset = b.now
		}
		t.from, t.at = onset, onset
	case worst != m.finding || t.present != nil && (lossOf(t.present).State == event.Down || !onset.After(t.at)):
		onset = b.now
	}
	t.advance(onset)
	t.set(worst)
}

func (t *tally) advance(to time.Time) {
	t.down, t.degraded = t.totals(to)
	t.at = event.Later(t.at, to)
}

func (t *tally) totals(now time.Time) (down, degraded time.Duration) {
	switch more := max(0, now.Sub(t.at)); {
	case t.present == nil:
		return t.down, t.degraded
	case lossOf(t.present).State == event.Down:
		return t.down + more, t.degraded
	default:
		return t.down, t.degraded + more
	}
}

func (t *tally) set(f *event.Finding) {
	if t.present = f; f != nil {
		t.remember(f)
	}
}

func (t *tally) remember(f *event.Finding) {
	was := &t.wasDegraded
	if lossOf(f).State == event.Down {
		was = &t.wasDown
	}
	if *was == nil || cmp.Or(compareLoss(lossOf(f), lossOf(*was)), one(f.Cause == event.Unexplained)-one((*was).Cause == event.Unexplained)) < 0 {
		*was = f
	}
}

func (t *tally) restart(at time.Time) {
	t.from, t.at, t.down, t.degraded, t.atLeast = at, at, 0, 0, false
}

// merge adds what another incident counted. The two may overlap, so the sum is kept within the time that has passed.
func (t *tally) merge(other *tally, now time.Time) {
	t.advance(now)
	t.from, t.atLeast = event.Earlier(cmp.Or(t.from, other.from), other.from), other.atLeast
	t.down = min(t.down+other.down, now.Sub(t.from))
	t.degraded = min(t.degraded+other.degraded, now.Sub(t.from)-t.down)
	for _, f := range []*event.Finding{other.wasDown, other.wasDegraded} {
		if f != nil {
			t.remember(f)
		}
	}
}
