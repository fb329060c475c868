package text

import (
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// Wrap breaks l into lines of at most width cells, at spaces where it can.
func (l Line) Wrap(width int) []Line {
	width = max(width, 2)
	var lines []Line
	for full := l.Width(); full > width; full = l.Width() {
		head := ansi.Truncate(l.String(), width+1, "")
		end := ansi.StringWidth(ansi.Truncate(head, width, ""))
		next := end
		if space := strings.LastIndexByte(head, ' '); space > 0 && strings.TrimSpace(head[:space]) != "" {
			end = ansi.StringWidth(head[:space])
			next = end + 1
		}
		lines = append(lines, l.Cut(0, end))
		l = l.Cut(max(next, 1), full)
	}
	if len(l) > 0 {
		lines = append(lines, l)
	}
	return lines
}

// Paragraph is Wrap, except that an empty line stays.
func (l Line) Paragraph(width int) []Line {
	if len(l) == 0 {
		return []Line{nil}
	}
	return l.Wrap(width)
}

// Hang wraps body beside lead, and indents its later lines to match.
func Hang(lead, body Line, width int) []Line {
	return Beside([]Line{lead}, lead.Width(), body.Wrap(width-lead.Width()))
}

// Paragraphs wraps text whose line breaks are meant.
func (style Style) Paragraphs(s string, width int) []Line {
	var lines []Line
	for line := range strings.Lines(s) {
		lines = append(lines, style.Of(strings.TrimRight(line, "\r\n")).Paragraph(width)...)
	}
	return lines
}

// Beside sets right next to left, which takes leftWidth cells.
func Beside(left []Line, leftWidth int, right []Line) []Line {
	lines := Pad(left, max(len(left), len(right)))
	for i := range lines {
		lines[i] = lines[i].Fit(leftWidth)
		if i < len(right) {
			lines[i] = append(lines[i], right[i]...)
		}
	}
	return lines
}

// Pad returns exactly height lines.
func Pad(lines []Line, height int) []Line {
	padded := make([]Line, max(height, 0))
	copy(padded, lines)
	return padded
}

// Head returns at most n lines, and ends the last with an ellipsis if more followed.
func Head(lines []Line, n, width int) []Line {
	if len(lines) <= n {
		return lines
	}
	if n <= 0 {
		return nil
	}
	return append(slices.Clone(lines[:n-1]), Cat(lines[n-1], Faint.Of(" …")).Clip(width))
}

// Stack puts the blocks that are not empty one under another, with a blank line between them.
func Stack(blocks ...[]Line) []Line {
	var lines []Line
	for _, block := range blocks {
		if len(block) > 0 && len(lines) > 0 {
			lines = append(lines, nil)
		}
		lines = append(lines, block...)
	}
	return lines
}

// Table aligns cells in columns two blanks apart. Where they exceed width, the widest give way.
func Table(rows [][]Line, width int) []Line {
	var wanted []int
	for _, row := range rows {
		for column, cell := range row {
			if column == len(wanted) {
				wanted = append(wanted, 0)
			}
			wanted[column] = max(wanted[column], cell.Width())
		}
	}
	widths := Share(width-2*(len(wanted)-1), wanted...)
	lines := make([]Line, len(rows))
	for i, row := range rows {
		for column, cell := range row {
			if column == len(row)-1 {
				lines[i] = append(lines[i], cell.Clip(width-lines[i].Width())...)
			} else if wanted[column] > 0 {
				lines[i] = Cat(lines[i], cell.Elide(widths[column]).Fit(widths[column]+2))
			}
		}
	}
	return lines
}

// Share divides total fairly: nobody gets more than they want, and the modest are served in full.
func Share(total int, wanted ...int) []int {
	shares := make([]int, len(wanted))
	for given := true; given; {
		given = false
		for i := range shares {
			if total > 0 && shares[i] < wanted[i] {
				shares[i]++
				total--
				given = true
			}
		}
	}
	return shares
}

// Overlay draws top over base with its corner at x, y, and dims what stays visible of base.
func Overlay(base, top []Line, x, y int) []Line {
	lines := make([]Line, len(base))
	for row, line := range base {
		lines[row] = line.Dimmed()
		if row >= y && row-y < len(top) {
			over := top[row-y]
			lines[row] = Cat(lines[row].Cut(0, x).Fit(x), over, lines[row].Cut(x+over.Width(), line.Width()))
		}
	}
	return lines
}
