package panes

import (
	"slices"

	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
	"github.com/kubectl-fleet/kubectl-fleet/tui/internal/text"
)

// grid lays out the export matrix. With few clusters each has a named column. With many, a tall
// pane staggers their names; a short one names only those in trouble, and packs the rest.
type grid struct {
	*matrix
	scene       *Scene
	objectWidth int
	named       []string
	widths      []int
	others      []string
	othersWidth int
	// staggered is the number of lines over which the column names are spread.
	staggered int
}

const (
	longestColumnName = 12
	// tallyWidth holds counts of the clusters that have no cell of their own.
	tallyWidth  = 16
	staggerStep = 2
)

// newGrid fits the matrix to a pane. The context current keeps its column whatever else must go.
func (s *Scene) newGrid(l *List, current string, width int, frame Frame) *grid {
	g := &grid{matrix: l.matrix, scene: s, staggered: 1}
	longest := 0
	for _, context := range g.contexts {
		longest = min(max(longest, s.Context(context).Width()), longestColumnName)
	}
	g.objectWidth = max(len("SERVICE"), min(g.longestPath, width*3/10))
	room, lines := width-g.objectWidth-4, longest/staggerStep+1
	switch columns := max(1, (room-longest)/staggerStep+1); {
	case g.name(g.contexts, room):
	case frame.Height >= 2*lines+4 && (frame.Zoomed || columns >= len(g.contexts)):
		columns = min(columns, len(g.contexts))
		first := max(0, slices.Index(g.contexts, current)-columns+1)
		g.named, g.widths, g.staggered = g.contexts[first:first+columns], slices.Repeat([]int{staggerStep}, columns), lines
	default:
		g.condense(append([]string{current}, g.troubled...), room)
	}
	return g
}

// name gives each of the contexts a named column, if they all fit.
func (g *grid) name(contexts []string, room int) bool {
	widths := make([]int, len(contexts))
	for i, context := range contexts {
		widths[i] = min(g.scene.Context(context).Width(), longestColumnName) + 1
		room -= widths[i]
	}
	if room >= -1 {
		g.named, g.widths = contexts, widths
	}
	return room >= -1
}

func (g *grid) condense(wanted []string, room int) {
	for _, context := range wanted {
		at, taken := slices.BinarySearch(g.named, context)
		if !taken && slices.Contains(g.contexts, context) && !g.name(slices.Insert(slices.Clone(g.named), at, context), room-tallyWidth) {
			break
		}
	}
	g.others = slices.DeleteFunc(slices.Clone(g.contexts), func(c string) bool { return slices.Contains(g.named, c) })
	for _, width := range g.widths {
		room -= width
	}
	g.othersWidth = room
}

func (g *grid) heading() []text.Line {
	lines := make([]text.Line, g.staggered)
	lines[g.staggered-1] = text.Faint.Of("  SERVICE")
	if left := len(g.contexts) - len(g.named) - len(g.others); left > 0 {
		lines[0] = text.Faint.Ofn("  +%d", left)
	}
	x := g.objectWidth + 4
	for i, context := range g.named {
		name := g.scene.Context(context).Elide(longestColumnName)
		lines[i%g.staggered] = text.Cat(lines[i%g.staggered].Fit(x), name)
		for below := i%g.staggered + 1; below < g.staggered; below++ {
			if lines[below].Width() <= x {
				lines[below] = text.Cat(lines[below].Fit(x), text.Border.Of("│"))
			}
		}
		x += g.widths[i]
	}
	if len(g.others) > 0 {
		label := words.Count(len(g.others), "other")
		if len(g.named) == 0 {
			label = words.Count(len(g.others), "cluster")
		}
		lines[0] = text.Cat(lines[0].Fit(x), text.Faint.Of(label))
	}
	return lines
}

// row draws a Service, with the cell of the context current highlighted.
func (g *grid) row(service *Service, current string) text.Line {
	line := text.Cat(text.Space(2), g.scene.fitPath(service.Object, g.objectWidth).Fit(g.objectWidth+2))
	for i, context := range g.named {
		symbol := g.symbol(g.scene, service, context)
		if cell := service.in(context); cell != nil && cell.ImportDelay >= 1 && g.scene.seen(context) {
			if timed := text.Cat(symbol, text.Faint.Ofn("%ds", int(cell.ImportDelay))); timed.Width() < g.widths[i] {
				symbol = timed
			}
		}
		if context == current {
			symbol = symbol.With(text.Badge)
		}
		line = append(append(line, symbol.Centre(g.widths[i]-1)...), space...)
	}
	return append(line, g.rest(service)...)
}

// rest shows the clusters without a column: a cell each where that fits, or else a tally, worst first.
func (g *grid) rest(service *Service) text.Line {
	var strip text.Line
	for _, context := range g.others {
		strip = append(strip, g.symbol(g.scene, service, context)...)
	}
	if len(strip) <= g.othersWidth {
		return strip
	}
	var tally []text.Line
	for _, symbol := range "✖▲◌•⊘…✔○" {
		alike := slices.DeleteFunc(slices.Clone(strip), func(s text.Span) bool { return s.Text() != string(symbol) })
		if len(alike) > 0 {
			tally = append(tally, alike[0].Style().Ofn(string(symbol)+"%d", len(alike)))
		}
	}
	return text.Join(space, tally...)
}
