package tui

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
	"github.com/kubectl-fleet/kubectl-fleet/tui/internal/keys"
	"github.com/kubectl-fleet/kubectl-fleet/tui/internal/panes"
	"github.com/kubectl-fleet/kubectl-fleet/tui/internal/text"
)

// mode is a dialog or a prompt. While it is on top, it takes the keys.
type mode interface {
	press(m *model, key tea.KeyPressMsg) tea.Cmd
	// draw returns the screen above the footer, given how it looks without this mode.
	draw(m *model, under []text.Line) []text.Line
	footer(m *model) text.Line
}

// paster is a mode with a field that takes pasted text. Everywhere else a paste does nothing.
type paster interface {
	paste(m *model, msg tea.PasteMsg)
}

// scroller is a mode that the mouse wheel moves.
type scroller interface{ scroll(lines int) }

// selector is a mode with a subject of its own for keys to act on.
type selector interface {
	subject(m *model) panes.Subject
}

func (m *model) top() mode {
	if len(m.modes) == 0 {
		return nil
	}
	return m.modes[len(m.modes)-1]
}

func (m *model) open(dialog mode) tea.Cmd {
	m.modes = append(m.modes, dialog)
	return nil
}

func (m *model) close(dialog mode) tea.Cmd {
	m.modes = slices.DeleteFunc(m.modes, func(other mode) bool { return other == dialog })
	return nil
}

// dialogWidth is the width of a dialog that would like wanted cells. A sliver of the panes on
// either side would only distract, so a nearly full dialog takes the whole width.
func (m *model) dialogWidth(wanted int) int {
	if m.width-wanted < 12 {
		return m.width
	}
	return wanted
}

// dialogRows is the most lines that fit inside a dialog, below the header.
func dialogRows(under []text.Line) int { return len(under) - 3 }

func (m *model) overlay(under []text.Line, box text.Box, body []text.Line, width int) []text.Line {
	box.Focused = true
	// Strips of the panes above and below would read as part of the dialog.
	if rows := dialogRows(under); width == m.width && (rows-len(body) <= 4 || m.height < 30 || m.onCard) {
		body = text.Pad(body, rows)
	}
	lines := box.Draw(body, width)
	return append(under[:1:1], text.Overlay(under[1:], lines, (m.width-width)/2, (len(under)-1-len(lines))/3)...)
}

// window scrolls through more lines or rows than fit.
type window struct{ at, page int }

func (w *window) scroll(lines int) { w.at = max(0, w.at+lines) }

// steer handles the keys that move, and reports whether name is one.
func (w *window) steer(name keys.Name) bool {
	const far = 1 << 30
	step, moves := map[keys.Name]int{
		keys.Down: 1, keys.Up: -1, keys.PageDown: w.page, keys.PageUp: -w.page, keys.Top: -far, keys.Bottom: far,
	}[name]
	w.scroll(step)
	return moves
}

// show returns the lines in sight from w.at on, and where they are in the whole.
func (w *window) show(lines []text.Line, height int) (shown []text.Line, position text.Line) {
	height = max(height, 1)
	w.page, w.at = max(height-1, 1), max(0, min(w.at, len(lines)-height))
	if len(lines) <= height {
		return lines, nil
	}
	if below := len(lines) - w.at - height; below > 0 {
		return lines[w.at : w.at+height], (text.Accent | text.Bold).Of("↓ " + words.Count(below, "more line"))
	}
	return lines[w.at:], text.Soft.Of("↑ end")
}

// around treats w.at as a cursor among count rows, and returns the range of those in sight.
func (w *window) around(count, height int) (first, last int) {
	height = max(height, 1)
	w.page, w.at = height, max(0, min(w.at, count-1))
	first = max(0, min(w.at-height/2, count-height))
	return first, min(first+height, count)
}

// pick returns the rows around the cursor, with that one selected.
func (w *window) pick(rows []text.Line, width, height int) []text.Line {
	first, last := w.around(len(rows), height)
	var shown []text.Line
	for i := first; i < last; i++ {
		shown = append(shown, text.Row(rows[i], width, i == w.at))
	}
	return shown
}

// closes reports whether a key leaves a dialog that takes no text.
func closes(name keys.Name, key tea.KeyPressMsg) bool {
	return name == keys.Back || name == keys.Quit || key.Code == tea.KeyEscape
}
