package tui

import (
	"fmt"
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
	footer(m *model) text.Line
}

// overlay is a mode that is drawn in a box over the panes.
type overlay interface {
	base() *dialog
	// draw returns the box, and the lines in it with their margins. width and height are the room for text.
	draw(m *model, width, height int) (text.Box, []text.Line)
}

// paster is a mode with a field that takes pasted text. Everywhere else a paste does nothing.
type paster interface {
	paste(msg tea.PasteMsg)
}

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

func (m *model) open(top mode) tea.Cmd {
	m.modes = append(m.modes, top)
	return nil
}

func (m *model) close() { m.modes = m.modes[:len(m.modes)-1] }

// drawOverlay returns the screen above the footer, given how it looks without the overlay.
func (m *model) drawOverlay(o overlay, under []text.Line) []text.Line {
	width, height := o.base().width, len(under)-3
	// A sliver of the panes on either side would only distract.
	if m.width-width < 12 {
		width = m.width
	}
	box, body := o.draw(m, width-text.Inset, height)
	// Strips of the panes above and below would read as part of the dialog.
	if width == m.width && (height-len(body) <= 4 || m.height < 30 || m.onCard) {
		body = text.Pad(body, height)
	}
	box.Focused = true
	lines := box.Draw(body, width)
	return append(under[:1:1], text.Overlay(under[1:], lines, (m.width-width)/2, (len(under)-1-len(lines))/3)...)
}

// dialog is what every overlay has. Its press is for those that take no text.
type dialog struct {
	window
	// width is what it would like, with its borders.
	width int
	// toggle is the binding that opened it, and closes it too.
	toggle keys.Name
	// own holds the bindings that mean something else here. passes are those that act on its subject as on a row.
	own    map[keys.Name]func() tea.Cmd
	passes []keys.Name
	// asked numbers its questions, so that a slow answer cannot replace a later one.
	asked int
}

func (d *dialog) base() *dialog { return d }

func (d *dialog) press(m *model, key tea.KeyPressMsg) tea.Cmd {
	switch name := m.keys.Find(key.String()); {
	case d.closes(name, key):
		m.close()
	case d.steer(name):
	case d.own[name] != nil:
		return d.own[name]()
	case slices.Contains(d.passes, name):
		return m.run(name)
	}
	return nil
}

func (d *dialog) closes(name keys.Name, key tea.KeyPressMsg) bool {
	return name == keys.Back || name == keys.Quit || name == d.toggle && name != "" || key.Code == tea.KeyEscape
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

// table marks the cursor in a heading and the rows from first on. A long list lays out only the rows that around gives.
func (w *window) table(lines []text.Line, first, width int) []text.Line {
	for i, line := range lines {
		lines[i] = text.Row(line, width, i > 0 && first+i-1 == w.at)
	}
	return lines
}

// position is where the cursor is among count rows.
func (w *window) position(count int) text.Line {
	return text.Soft.Of(fmt.Sprintf("%d/%d", min(w.at+1, count), count))
}

// inset is exactly height lines about the selected row, under a rule.
func inset(lines []text.Line, width, height int) []text.Line {
	return text.Indent(append([]text.Line{rule(width)}, text.Pad(text.Head(lines, height, width), height)...))
}

func rule(width int) text.Line { return text.Border.Repeat('─', width) }
