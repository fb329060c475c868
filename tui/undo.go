package tui

import (
	"fmt"
	"slices"

	tea "charm.land/bubbletea/v2"

	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/plan"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
	"github.com/kubectl-fleet/kubectl-fleet/tui/internal/text"
)

// cannotUndo allows a read-only row, since the list may have actions elsewhere.
func cannotUndo(m *model) string {
	context, _ := m.subject().Target()
	return unless(m.readOnly("") == "", m.readOnly(context))
}

// undo previews taking back the latest action on the selected row. With none, the user picks from
// the journal: a fix that worked takes its row away, and a guess could be in another cluster.
func (m *model) undo() tea.Cmd {
	context, objects := m.subject().Suspects()
	planner := m.options.Planner
	return func() tea.Msg {
		entries, damage := planner.Undoable()
		entries = slices.DeleteFunc(entries, func(e plan.Entry) bool { return planner.ReadOnly(e.Context) })
		return result(func(m *model) tea.Cmd {
			if i := slices.IndexFunc(entries, func(e plan.Entry) bool { return e.Context == context && slices.ContainsFunc(objects, e.Concerns) }); i >= 0 {
				return m.openUndo(entries[i], entries)
			}
			return m.listUndoable(entries, damage)
		})
	}
}

// openUndo takes back together what was done together.
func (m *model) openUndo(e plan.Entry, entries []plan.Entry) tea.Cmd {
	one := only(plan.Request{Action: event.Undo, Context: e.Context, Entry: e.ID})
	if group := plan.UndoRequests(entries, e.Group); len(group) > 1 {
		return m.openAction(reach{fmt.Sprintf("all %d of the group", len(group)), group}, one)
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
			kind: words.Running(m.clock().Sub(e.Time)) + " ago", run: func(m *model) tea.Cmd { return m.openUndo(e, entries) },
		}
	}
	title := "Undo which action?" + unless(damage == nil, " Part of the journal cannot be read")
	return m.openPicker(title, choices)
}
