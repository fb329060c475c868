package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
)

// takeMarks lists the notes and actions within the report's times.
func (b *builder) takeMarks(marks []event.Event) {
	byID := map[string]*Action{}
	for _, mark := range marks {
		if mark.Time.Before(b.From) || mark.Time.After(b.Until) || !b.selection.has(mark) {
			continue
		}
		if mark = b.filter(mark); mark.Action != nil && b.selection.incident != nil && byID[mark.Action.ID] == nil &&
			!slices.ContainsFunc(b.problems, func(p *Problem) bool {
				return p.concerns(mark.Action.Context, mark.Action.Object, cmp.Or(mark.Action.Started, mark.Time))
			}) {
			continue
		}
		if mark.Type == event.TypeNote {
			b.Notes = append(b.Notes, Note{mark.Time, mark.Note.Text})
			b.tell(Entry{Time: mark.Time, Type: "note", Text: b.freeText(mark.Note.Text)})
			continue
		}
		made := *mark.Action
		action := byID[made.ID]
		if action == nil || made.ID == "" {
			action = &Action{Action: event.Action{Started: mark.Time}}
			byID[made.ID], b.Actions = action, append(b.Actions, action)
		}
		action.update(made, mark.Time)
		b.tell(Entry{Time: mark.Time, Type: "action", Context: made.Context, Text: made.Name + " " + made.Object.Title() + ": " + string(made.Outcome)})
	}
	for _, action := range b.Actions {
		if action.Outcome == event.Applied || action.Outcome == event.Unrecovered {
			action.Recovered = b.cleared(action)
		}
		if !action.Recovered.IsZero() {
			action.TimeToRecovery = seconds(action.Recovered.Sub(action.Started))
		}
	}
}

func (a *Action) update(made event.Action, at time.Time) {
	if made.Started.IsZero() {
		made.Started = a.Started
	}
	if made.Diff == "" {
		made.Diff = a.Diff
	}
	if a.Action = made; made.Outcome == event.Recovered {
		a.Recovered = at
	}
}

// cleared is when the last of the findings that offered an action on its object was seen to end.
// It is zero if there were none, or if one did not.
func (b *builder) cleared(action *Action) time.Time {
	var last time.Time
	for _, p := range b.problems {
		if !slices.Contains(p.offered, action.Name) || !p.concerns(action.Context, action.Object, action.Started) {
			continue
		}
		if p.Ended.IsZero() || p.EndUnobserved || p.Became != "" {
			return time.Time{}
		}
		last = event.Later(last, p.Ended)
	}
	return last
}

// concerns reports whether a write at a time was to one of the problem's objects, while it was open.
func (p *Problem) concerns(context string, written event.Ref, at time.Time) bool {
	f := p.Finding
	if f.Context != context || p.Noticed.After(at) || !p.Ended.IsZero() && !p.Ended.After(at) {
		return false
	}
	target := func(ref event.Ref) bool { return ref.Kind == written.Kind && ref.Path() == written.Path() }
	return f.Object.Path() == written.Path() || slices.ContainsFunc(f.Related, target) ||
		slices.ContainsFunc(p.changes, func(c event.Change) bool { return target(c.Object) })
}

// intervention is an action, or an edit that somebody made by other means while an incident was open.
type intervention struct {
	at                    time.Time
	context, what, result string
}

// interventions lists what was done about some incidents, and any other actions, in order.
func (r *Report) interventions(incidents []*Incident, actions []*Action) (interventions []intervention) {
	// An action shows as an edit too, soon after.
	const echo = 10 * time.Second
	for _, a := range actions {
		interventions = append(interventions, intervention{a.Started, a.Context, a.Name + " on " + a.Object.Title(), a.recovery()})
	}
	for _, i := range incidents {
		for _, e := range i.edits {
			if !e.before && !slices.ContainsFunc(actions, func(a *Action) bool {
				return a.Context == e.context && a.Object.Namespace == e.Object.Namespace && e.Time.Sub(a.Started).Abs() < echo
			}) {
				interventions = append(interventions, intervention{at: e.Time, context: e.context, what: e.describe()})
			}
		}
	}
	slices.SortStableFunc(interventions, func(x, y intervention) int { return x.at.Compare(y.at) })
	return interventions
}

func (r *Report) actionSection() section {
	s := section{ID: "actions", Title: "Actions", Empty: "None was recorded.", Columns: []string{"Time (UTC)", "Cluster", "What was done", "Result"}}
	for _, d := range r.interventions(slices.Concat(r.Incidents, r.AlreadyWrong), r.Actions) {
		s.Rows = append(s.Rows, []cell{{r.clock(d.at), "time"}, r.clusterCell(d.context), {Text: d.what}, {Text: d.result}})
	}
	for _, a := range r.Actions {
		if a.Diff+a.Message != "" && !r.single {
			title := fmt.Sprintf("%s %s on %s (journal entry %s)", r.clock(a.Started), a.Name, a.Object.Title(), a.ID)
			s.Diffs = append(s.Diffs, diff{words.Join(": ", title, a.Message), strings.TrimRight(a.Diff, "\n")})
		}
	}
	return s
}

func (r *Report) freeText(text string) string {
	if r.Redacted {
		return "(text omitted)"
	}
	return text
}
