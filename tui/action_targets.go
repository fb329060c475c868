package tui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/plan"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
	"github.com/kubectl-fleet/kubectl-fleet/tui/internal/text"
)

// targetSet is a set of objects for one action to cover.
type targetSet struct {
	label    string
	requests []plan.Request
}

func only(request plan.Request) targetSet { return targetSet{"only this one", []plan.Request{request}} }

// remedy is the command for an action. advice is for when the subject is nothing that it applies to.
func (m *model) remedy(action, advice string) command {
	return command{
		run: func() tea.Cmd { return m.openAction(m.targets(action)...) },
		unavailable: func() string {
			if m.onCause() && len(m.offers(action)) > 0 {
				return ""
			}
			context, _ := m.subject().Target()
			_, found := m.requestFor(action)
			return cmp.Or(m.readOnly(context), unless(found, advice))
		},
	}
}

// onCause reports whether the keys act on the card's first row, which stands for the whole incident.
func (m *model) onCause() bool { return m.onCard && m.card.Index == 0 && len(m.modes) == 0 }

// offers returns the requests that the subject's findings offer.
func (m *model) offers(action string) []plan.Request {
	switch f := m.subject().Finding; {
	case f == nil:
		return nil
	case m.onCause():
		return m.writable(action, m.listing.Card.Findings())
	default:
		return plan.RequestsFor(action, m.scene.Remedial(f))
	}
}

// writable leaves out the findings that are muted, or in a read-only context, and repeats of one request.
func (m *model) writable(action string, findings []*event.Finding) []plan.Request {
	findings = slices.DeleteFunc(findings, func(f *event.Finding) bool {
		return !f.Offers(action) || m.scene.Muted(f) || m.readOnly(f.Context) != ""
	})
	listed := map[plan.Request]bool{}
	return slices.DeleteFunc(plan.RequestsFor(action, findings...), func(r plan.Request) bool {
		defer func() { listed[r] = true }()
		return listed[r]
	})
}

// requestFor is the action on the subject alone. A pin or a re-export may be tried where no finding offers it, since its preview gives a verdict.
func (m *model) requestFor(action string) (plan.Request, bool) {
	subject := m.subject()
	if subject.Finding != nil {
		if offered := plan.RequestsFor(action, m.scene.Remedial(subject.Finding)); len(offered) > 0 {
			return offered[0], true
		}
	}
	context, object := subject.Target()
	fits := action == event.PinZone && slices.Contains([]string{"Pod", "PersistentVolumeClaim", "Service", "Deployment", "StatefulSet", "CronJob"}, object.Kind) ||
		action == event.ReExport && subject.Pane == event.Exports && strings.HasPrefix(object.Kind, "Service")
	return plan.Request{Action: action, Context: context, Target: object}, fits && context != ""
}

// targets lists what an action could cover: the subject, its incident, and all that the panes show. From the card's cause, the incident comes first.
func (m *model) targets(action string) (targets []targetSet) {
	widest := 0
	// On a card's cause, what a finding offers goes before what may merely be tried on the root.
	if request, found := m.requestFor(action); found && (!m.onCause() || len(m.offers(action)) == 0 || slices.Contains(m.offers(action), request)) {
		targets, widest = append(targets, only(request)), 1
	}
	widen := func(label string, findings []*event.Finding) {
		if requests := m.writable(action, findings); len(requests) > widest {
			targets, widest = append(targets, targetSet{fmt.Sprintf(label, len(requests)), requests}), len(requests)
		}
	}
	const ofIncident = "all %d of the incident"
	if m.onCause() {
		widen(ofIncident, m.listing.Card.Findings())
		slices.Reverse(targets)
	} else if f := m.subject().Finding; f != nil {
		widen(ofIncident, m.listing.Findings(&m.scene, f))
	}
	// Unrelated rollouts each deserve their own look.
	if action != event.Rollback {
		widen("all %d shown", m.listing.Shown())
	}
	return targets
}

// cannotUndo allows a read-only row, since the list may have actions elsewhere.
func (m *model) cannotUndo() string {
	context, _ := m.subject().Target()
	return unless(m.readOnly("") == "", m.readOnly(context))
}

// undo previews taking back the latest action on the selected row. With none, the user picks from
// the journal: a fix that worked takes its row away, and a guess could be in another cluster.
func (m *model) undo() tea.Cmd {
	context, objects := m.subject().Suspects()
	return beside(m.options.Planner.Undoable, func(entries []plan.Entry, damage error) tea.Cmd {
		entries = slices.DeleteFunc(entries, func(e plan.Entry) bool { return m.options.Planner.ReadOnly(e.Context) })
		if i := slices.IndexFunc(entries, func(e plan.Entry) bool { return e.Context == context && slices.ContainsFunc(objects, e.Concerns) }); i >= 0 {
			return m.openUndo(entries[i], entries)
		}
		return m.listUndoable(entries, damage)
	})
}

// openUndo takes back together what was done together.
func (m *model) openUndo(e plan.Entry, entries []plan.Entry) tea.Cmd {
	one := only(plan.Request{Action: event.Undo, Context: e.Context, Entry: e.ID})
	if group := plan.UndoRequests(entries, e.Group); len(group) > 1 {
		return m.openAction(targetSet{fmt.Sprintf("all %d of the group", len(group)), group}, one)
	}
	return m.openAction(one)
}

func (m *model) listUndoable(entries []plan.Entry, damage error) tea.Cmd {
	switch {
	case len(entries) > 0:
	case damage != nil:
		return m.complain("The journal cannot be read", damage)
	default:
		m.say(text.Warning.Of("There is nothing to undo"))
		return nil
	}
	choices := make([]choice, len(entries))
	for i, e := range entries {
		choices[i] = choice{
			name: e.Object.Path(), about: e.Action + " in " + m.scene.Name(e.Context) + unless(e.Group == "", ", in a group") + unless(!e.Interrupted, ", interrupted"),
			kind: words.Running(m.clock().Sub(e.Time)) + " ago", run: func() tea.Cmd { return m.openUndo(e, entries) },
		}
	}
	title := "Undo which action?" + unless(damage == nil, " Part of the journal cannot be read")
	return m.open(newPicker(title, choices))
}
