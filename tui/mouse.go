package tui

import (
	tea "charm.land/bubbletea/v2"

	"github.com/kubectl-fleet/kubectl-fleet/tui/internal/keys"
)

// region is a part of the last frame that takes a click, at a position inside it.
type region struct {
	x, y, width, height int
	// pane is an index, noPane or cardRegion.
	pane  int
	click func(x, y int) tea.Cmd
}

const noPane, cardRegion = -1, -2

func (m *model) regionAt(mouse tea.Mouse) (region, bool) {
	for _, r := range m.regions {
		if mouse.X >= r.x && mouse.X < r.x+r.width && mouse.Y >= r.y && mouse.Y < r.y+r.height {
			return r, true
		}
	}
	return region{}, false
}

// page is how far a page key moves in the focused pane.
func (m *model) page() int {
	for _, r := range m.regions {
		if r.pane == m.focus && !m.onCard || r.pane == cardRegion {
			return max(1, r.height-2)
		}
	}
	return 1
}

func (m *model) click(mouse tea.Mouse) tea.Cmd {
	r, found := m.regionAt(mouse)
	if !found || mouse.Button != tea.MouseLeft || m.top() != nil {
		return nil
	}
	m.steer()
	return r.click(mouse.X-r.x, mouse.Y-r.y)
}

func (m *model) wheel(mouse tea.Mouse) tea.Cmd {
	step := map[tea.MouseButton]int{tea.MouseWheelUp: -1, tea.MouseWheelDown: 1}[mouse.Button]
	if o, ok := m.top().(overlay); ok {
		o.base().scroll(step)
	} else if r, found := m.regionAt(mouse); found && r.pane != noPane && m.top() == nil {
		if m.steer(); r.pane != cardRegion {
			m.focusOn(r.pane)
		}
		m.move(m.row() + step)
	}
	return nil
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
