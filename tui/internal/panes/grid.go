package panes

import (
	"slices"

	"github.com/kubectl-fleet/kubectl-fleet/internal/event"
	"github.com/kubectl-fleet/kubectl-fleet/tui/internal/text"
)

// grid lays out the export matrix. With few clusters each has a named column. With many, only
// those in trouble do, and the rest are tallied; a zoomed pane then staggers all the names.
type grid struct {
	*matrix
	scene       *Scene
	width       int
	objectWidth int
	named       []string
	widths      []int
	others      []string
	othersWidth int
	// staggered is the number of lines over which the column names are spread.
	staggered int
}

const (
	longestColumnName = 10
	tallyWidth        = 8
)

// newGrid fits the matrix to some rows. The context current keeps its column whatever else must go.
func (s *Scene) newGrid(l *List, rows []Row, current string, width int, zoomed bool) *grid {
	g := &grid{matrix: l.matrix, scene: s, width: width, staggered: 1}
	whyWidth := 0
	var troubled []string
	for _, row := range rows {
		if f := row.Finding; f != nil {
			c := s.cells(f)
			whyWidth = max(whyWidth, text.Join(space, c.context, c.shortWhy, c.tags, c.age).Width())
			if g.serviceOf(f) == nil {
				continue
			}
			troubled = append(troubled, f.Context)
			g.objectWidth = max(g.objectWidth, c.object.Width())
		} else if row.Service != nil {
			g.objectWidth = max(g.objectWidth, s.path(row.Service.Object).Width())
		}
	}
	g.objectWidth = max(len("SERVICE"), min(g.objectWidth, width*3/10))
	room := width - g.objectWidth - 4
	budget := max(room-whyWidth, min(room/3, 24))
	if !g.name(g.contexts, budget) {
		if zoomed {
			g.stagger(current, room)
		} else {
			g.condense(append([]string{current}, troubled...), budget)
		}
	}
	return g
}

// name gives each of the contexts a named column, if they all fit.
func (g *grid) name(contexts []string, budget int) bool {
	widths := make([]int, len(contexts))
	for i, context := range contexts {
		widths[i] = min(g.scene.Context(context).Width(), longestColumnName) + 1
		budget -= widths[i]
	}
	if budget >= 0 {
		g.named, g.widths = contexts, widths
	}
	return budget >= 0
}

func (g *grid) condense(wanted []string, budget int) {
	for _, context := range wanted {
		if at, found := slices.BinarySearch(g.named, context); !found && slices.Contains(g.contexts, context) {
			g.name(slices.Insert(slices.Clone(g.named), at, context), budget-tallyWidth-1)
		}
	}
	g.others = slices.DeleteFunc(slices.Clone(g.contexts), func(c string) bool { return slices.Contains(g.named, c) })
	for _, width := range g.widths {
		budget -= width
	}
	if g.othersWidth = tallyWidth; len(g.others) < budget {
		g.othersWidth = max(len(g.others), tallyWidth)
	}
}

func (g *grid) stagger(current string, room int) {
	longest := 0
	for _, context := range g.contexts {
		longest = min(max(longest, g.scene.Context(context).Width()), longestColumnName)
	}
	const step = 2
	count := min(len(g.contexts), max(1, (room-longest+step)/step))
	first := max(0, slices.Index(g.contexts, current)-count+1)
	g.named, g.widths = g.contexts[first:first+count], slices.Repeat([]int{step}, count)
	g.staggered = longest/step + 1
}

func (g *grid) heading() []text.Line {
	lines := make([]text.Line, g.staggered)
	lines[g.staggered-1] = text.Faint.Of("  SERVICE")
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
		format := "%d more"
		if len(g.named) == 0 {
			format = "all %d"
		}
		lines[0] = text.Cat(lines[0].Fit(x), text.Faint.Ofn(format, len(g.others)))
	} else if left := len(g.contexts) - len(g.named); left > 0 {
		lines[0] = text.Cat(text.Faint.Ofn("  %d more: h l", left).Fit(g.objectWidth+4), lines[0].Cut(g.objectWidth+4, g.width))
	}
	return lines
}

// row draws a finding or a quiet Service. The cell of the context current is highlighted.
func (g *grid) row(row Row, current string) text.Line {
	s, service := g.scene, row.Service
	c := findingCells{mark: space}
	if f := row.Finding; f != nil {
		if service = g.serviceOf(f); service == nil {
			return s.findingRows([]*event.Finding{f}, g.width)[0]
		}
		c = s.cells(f)
		where := c.context.Elide(2 * longestColumnName)
		c.why, c.shortWhy = text.Cat(where, space, c.why), text.Cat(where, space, c.shortWhy)
	}
	line := text.Cat(c.mark, space, s.path(service.Object).Elide(g.objectWidth).Fit(g.objectWidth+2))
	for i, context := range g.named {
		symbol := g.symbol(s, service, context)
		if context == current {
			symbol = symbol.With(text.Badge)
		}
		line = text.Cat(line, symbol.Centre(g.widths[i]-1), space)
	}
	if len(g.others) > 0 {
		line = text.Cat(line, g.rest(service).Fit(g.othersWidth), space)
	}
	if line = text.Cat(line, space); g.width-line.Width() < 16 {
		c = findingCells{dimmed: c.dimmed}
	}
	return c.finish(line, g.width)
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
	for _, symbol := range "✖▲◌•…✔○" {
		alike := slices.DeleteFunc(slices.Clone(strip), func(s text.Span) bool { return s.Text() != string(symbol) })
		if len(alike) > 0 {
			tally = append(tally, alike[0].Style().Ofn(string(symbol)+"%d", len(alike)))
		}
	}
	for len(tally) > 1 && text.Join(space, tally...).Width() > g.othersWidth {
		tally = tally[:len(tally)-1]
	}
	return text.Join(space, tally...)
}
