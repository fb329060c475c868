package tui

import (
	"fmt"
	"slices"

	tea "charm.land/bubbletea/v2"

	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/tui/internal/keys"
	"github.com/kubectl-fleet/kubectl-fleet/tui/internal/panes"
	"github.com/kubectl-fleet/kubectl-fleet/tui/internal/text"
)

const (
	leastWidth, leastHeight = 48, 14
	// gridWidth is the width from which half a screen holds a finding's name and its cause.
	// Below it the panes are stacked.
	gridWidth = 140
)

// draw lays out a frame, and notes the regions that take a click.
func (m *model) draw() []text.Line {
	m.regions = m.regions[:0]
	if m.width == 0 {
		return nil
	}
	if m.width < leastWidth || m.height < leastHeight {
		message := fmt.Sprintf("The window is %dx%d; fleet needs at least %dx%d.", m.width, m.height, leastWidth, leastHeight)
		return text.Head(slices.Concat(text.Warning.Of(message).Wrap(m.width), panes.Counts(&m.listing.Counts).Wrap(m.width)), m.height, m.width)
	}
	lines := append([]text.Line{m.header()}, m.headlines()...)
	foot := m.timelineBar(m.height - 3)
	const leastForPanes = 9
	status := m.statusLines()
	foot = append(status[:max(0, min(len(status), m.height-1-len(lines)-len(foot)-leastForPanes))], foot...)
	lines = slices.Concat(lines, m.drawPanes(len(lines), m.height-1-len(lines)-len(foot)), foot)
	// A prompt takes only the footer, and leaves the dialog that opened it in sight.
	for _, dialog := range slices.Backward(m.modes) {
		if _, isPrompt := dialog.(*prompt); !isPrompt {
			lines = dialog.draw(m, lines)
			break
		}
	}
	return append(lines, m.footer())
}

func (m *model) headlines() []text.Line {
	lines, ids := m.scene.Headlines(&m.listing, m.scope.Incident, m.width, min(m.height/11, panes.MostHeadlines))
	for i, id := range ids {
		m.regions = append(m.regions, region{y: 1 + i, width: m.width, height: 1, pane: noPane, click: func(m *model, _, _ int) tea.Cmd {
			if m.onCard && id == m.scope.Incident {
				id = ""
			}
			m.selectIncident(id)
			return nil
		}})
	}
	return lines
}

// drawPanes fills height lines from row y with the panes and, under them, the incident's card or the preview of the selected row.
func (m *model) drawPanes(y, height int) []text.Line {
	below := 0
	switch {
	case m.onCard && (m.zoomed || height < 15):
		return m.drawCard(y, height-2, false)
	case height >= 24:
		below = min(height*3/10, 10)
	case height >= 15:
		below = 3
	}
	if m.onCard {
		below = max(below, min(m.scene.CardHeight(m.listing.Card, m.width), height*3/5, height-2-2*len(event.Panes)))
	}
	shared := m.width < gridWidth || m.zoomed
	if below > 0 {
		height -= below + 2
	}
	open := shared && below > 0
	if !open {
		height--
	}
	m.foldQuiet()
	var lines []text.Line
	switch {
	case m.zoomed:
		lines = m.drawPane(m.focus, text.Box{Open: open}, 0, y, m.width, height-1)
	case shared:
		for i, rows := range m.arrange(height, stacked).heights {
			box := text.Box{Under: i > 0, Open: open || i < len(event.Panes)-1}
			lines = append(lines, m.drawPane(i, box, 0, y+len(lines), m.width, rows)...)
		}
	default:
		left, columns := m.width/2, m.arrange(height+1, grids).columns
		lines = text.Beside(m.drawColumn(columns[0], 0, y, left), left, m.drawColumn(columns[1], left, y, m.width-left))
	}
	if m.onCard {
		return append(lines, m.drawCard(y+len(lines), below, shared)...)
	}
	return append(lines, m.preview(below, shared)...)
}

func (m *model) drawColumn(column []int, x, y, width int) (lines []text.Line) {
	for _, pane := range column {
		lines = append(lines, m.drawPane(pane, text.Box{}, x, y+len(lines), width, m.layout.heights[pane])...)
	}
	return lines
}

func (m *model) drawCard(y, height int, under bool) []text.Line {
	lines, rows := m.scene.DrawCard(m.listing.Card, &m.card, panes.Frame{Box: text.Box{Under: under, Focused: true}, Width: m.width, Height: height})
	m.regions = append(m.regions, region{0, y, m.width, len(lines), cardRegion, func(m *model, _, line int) tea.Cmd {
		return m.clickRow(rows, line, true)
	}})
	return lines
}

// clickRow selects the row on a box's line, and opens it if it was selected already.
func (m *model) clickRow(rows []int, line int, wasFocused bool) tea.Cmd {
	if line < 1 || line > len(rows) || rows[line-1] < 0 {
		return nil
	}
	if wasFocused && m.row() == rows[line-1] {
		return m.run(keys.Details)
	}
	m.move(rows[line-1])
	return nil
}

func (m *model) drawPane(pane int, box text.Box, x, y, width, height int) []text.Line {
	m.fold(pane, height)
	box.Focused = pane == m.focus && !m.onCard
	frame := panes.Frame{Box: box, Width: width, Height: height, Order: m.orders[pane], Zoomed: m.zoomed}
	lines, rows := m.scene.Pane(&m.listing.Lists[pane], &m.cursors[pane], frame)
	m.regions = append(m.regions, region{x, y, width, len(lines), pane, func(m *model, _, line int) tea.Cmd {
		m.focusOn(pane)
		return m.clickRow(rows, line, box.Focused)
	}})
	return lines
}

func (m *model) preview(height int, under bool) []text.Line {
	if height == 0 {
		return nil
	}
	box, subject := text.Box{Under: under}, m.selected()
	if subject.Key() == "" {
		subject = panes.Subject{Row: panes.Row{Cluster: m.scene.LeastSeen()}}
	}
	body := []text.Line{text.Faint.Of("The selected row's cause and advice appear here.")}
	if subject.Key() != "" {
		box.Title, body = m.scene.Title(subject), m.scene.Preview(subject, m.width-text.Inset, height)
	}
	return box.Draw(text.Pad(text.Indent(body), height), m.width)
}
