package tui

import (
	"slices"

	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/tui/internal/panes"
	"github.com/kubectl-fleet/kubectl-fleet/tui/internal/text"
)

func (m *model) cursor() *panes.Cursor { return &m.cursors[m.focus] }

func (m *model) list() *panes.List { return &m.listing.Lists[m.focus] }

// move selects a row of the card or of the focused pane.
func (m *model) move(index int) {
	if m.onCard {
		m.listing.Card.Move(&m.card, index)
	} else {
		m.cursor().Move(m.list(), index)
	}
}

func (m *model) row() int {
	if m.onCard {
		return m.card.Index
	}
	return m.cursor().Index
}

func (m *model) focusOn(pane int) {
	m.focus, m.onCard = pane, false
	m.move(m.cursor().Index)
}

// cycle moves the focus through the panes and, if there is one, the card after them.
func (m *model) cycle(step int) {
	at, stops := m.focus, len(event.Panes)
	if m.listing.Card != nil {
		stops++
	}
	if m.onCard {
		at = len(event.Panes)
	}
	if at = (at + step + stops) % stops; at == len(event.Panes) {
		m.onCard = true
	} else {
		m.focusOn(at)
	}
}

// subject is what keys act on: an open dialog's subject, or else the selected row.
func (m *model) subject() panes.Subject {
	for _, open := range slices.Backward(m.modes) {
		if dialog, ok := open.(selector); ok {
			return dialog.subject(m)
		}
	}
	return m.selected()
}

func (m *model) selected() panes.Subject {
	if m.onCard {
		f, _ := m.listing.Card.At(m.card.Index)
		return panes.Subject{Row: panes.Row{Finding: f}, Pane: f.Pane}
	}
	return panes.Subject{Row: m.list().At(m.cursor().Index), Pane: m.list().Pane, Column: m.cursor().Column}
}

// narrow changes the scope. If the selected row is then out of sight, the worst one left takes over.
func (m *model) narrow(scope panes.Scope) {
	before := m.cursors
	m.scope, m.steered, m.onCard = scope, true, false
	m.refresh()
	for i := range m.cursors {
		if m.cursors[i].Key != before[i].Key {
			m.cursors[i] = panes.Cursor{}
		}
	}
	if m.cursor().Key == "" || m.selected().Finding == nil {
		m.selectWorst()
		m.cursor().Follow(m.list())
	}
	m.move(m.cursor().Index)
}

// selectWorst goes to the worst problem in scope, or else to a Service that the filter found.
func (m *model) selectWorst() {
	pane, key, found := m.listing.Worst(&m.scene)
	if endpoints := event.Endpoints.Index(); !found && m.listing.Lists[endpoints].At(0).Found.Name != "" {
		pane, found = endpoints, true
	}
	if found || !m.steered {
		m.focus, m.cursors[pane].Key = pane, key
	}
}

// followIncident keeps the incident in scope until its last recovery, whatever its ID becomes.
func (m *model) followIncident() {
	switch card := m.listing.Card; {
	case card != nil:
		m.scope.Incident = card.ID
		card.Follow(&m.card)
	case m.scope.Incident != "":
		m.scope.Incident, m.onCard, m.steered = "", false, false
		m.say(text.Soft.Of("That incident is over; showing everything again"))
		m.relist()
	}
}

// nextIncident steps through the incidents, and after the last shows everything again.
func (m *model) nextIncident() {
	headlines := m.listing.Headlines
	next := 1 + m.listing.HeadlineOf(m.scope.Incident)
	if next < len(headlines) {
		m.selectIncident(headlines[next].ID)
	} else {
		m.selectIncident("")
	}
}

func (m *model) selectIncident(id string) {
	m.card = panes.Cursor{}
	m.narrow(panes.Scope{Incident: id})
	if card := m.listing.Card; card != nil {
		if pane := card.Root.Pane.Index(); pane >= 0 {
			m.focus, m.cursors[pane].Key = pane, card.Root.ID
		}
		m.onCard = true
	}
}

// back undoes one narrowing of the view. With none left, the selection follows the worst problem again.
func (m *model) back() {
	switch {
	case m.scope.Filter != "":
		m.scope.Filter = ""
	case m.zoomed:
		m.zoomed = false
	case m.scope != panes.Scope{}:
		m.scope, m.onCard = panes.Scope{}, false
	case m.rewound():
		m.returnToNow()
	default:
		m.notices.dismissed, m.steered = len(m.notices.warnings), false
	}
}

func (m *model) nextOrder() {
	m.orders[m.focus] = m.orders[m.focus].Next()
	m.say(text.Soft.Of("Sorted " + m.orders[m.focus].String()))
}
