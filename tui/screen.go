package tui

import (
	"fmt"
	"slices"

	tea "charm.land/bubbletea/v2"

	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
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
	for _, open := range slices.Backward(m.modes) {
		if o, ok := open.(overlay); ok {
			lines = m.drawOverlay(o, lines)
			break
		}
	}
	return append(lines, m.footer())
}

func (m *model) headlines() []text.Line {
	lines, ids := m.scene.Headlines(&m.listing, m.scope.Incident, m.width, min(m.height/11, panes.MostHeadlines))
	for i, id := range ids {
		m.regions = append(m.regions, region{y: 1 + i, width: m.width, height: 1, pane: noPane, click: func(_, _ int) tea.Cmd {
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
	m.regions = append(m.regions, region{0, y, m.width, len(lines), cardRegion, func(_, line int) tea.Cmd {
		return m.clickRow(rows, line, true)
	}})
	return lines
}

func (m *model) drawPane(pane int, box text.Box, x, y, width, height int) []text.Line {
	m.fold(pane, height)
	box.Focused = pane == m.focus && !m.onCard
	frame := panes.Frame{Box: box, Width: width, Height: height, Order: m.orders[pane], Zoomed: m.zoomed}
	lines, rows := m.scene.Pane(&m.listing.Lists[pane], &m.cursors[pane], frame)
	m.regions = append(m.regions, region{x, y, width, len(lines), pane, func(_, line int) tea.Cmd {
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
		subject = panes.About(m.scene.LeastSeen(), event.Ref{})
	}
	body := []text.Line{text.Faint.Of("The selected row's cause and advice appear here.")}
	if subject.Key() != "" {
		box.Title, body = m.scene.Title(subject), m.scene.Preview(subject, m.width-text.Inset, height)
	}
	return box.Draw(text.Pad(text.Indent(body), height), m.width)
}

func (m *model) header() text.Line {
	badges := []text.Line{(text.Accent | text.Bold | text.Badge).Of(" fleet ")}
	if m.options.Label != "" {
		badges = append(badges, (text.Warning | text.Bold | text.Badge).Of(" "+m.options.Label+" "))
	}
	left := text.Cat(badges...)
	right := text.Cat(text.Join(text.Space(2), m.readOnlyBadge(), m.recordingBadge(), m.clockFace()), text.Space(1))
	room := m.width - left.Width() - right.Width() - 2
	counts := panes.Counts(&m.listing.Counts)
	middle := text.Join(text.Space(3), m.scene.Coverage(room), counts)
	if middle.Width() > room {
		middle = m.scene.Coverage(room)
	}
	return text.Spread(text.Cat(left, text.Space(1), middle), right, m.width)
}

func (m *model) readOnlyBadge() text.Line {
	if m.player.timeline != nil {
		return nil
	}
	if context, _ := m.selected().Target(); m.readOnly(context) != "" {
		return text.Soft.Of("read-only")
	}
	return nil
}

func (m *model) recordingProblem() error {
	if m.options.Recording == nil {
		return nil
	}
	return m.options.Recording()
}

func (m *model) recordingBadge() text.Line {
	switch {
	case m.options.Recording == nil:
		return nil
	case m.recordingProblem() != nil:
		return (text.Warning | text.Bold).Of("▲ rec")
	}
	return text.Cat(text.Critical.Of("●"), text.Soft.Of(" rec"))
}

// clockFace leaves out the seconds when live, since they alone would redraw an idle screen.
func (m *model) clockFace() text.Line {
	now := m.scene.Now.UTC()
	switch {
	case m.player.timeline != nil:
		return m.playerFace()
	case m.scene.Saved:
		return text.Soft.Of("at " + now.Format("2006-01-02 15:04Z"))
	}
	return text.Soft.Of(now.Format("15:04Z"))
}
