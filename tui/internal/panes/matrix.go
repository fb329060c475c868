package panes

import (
	"fmt"
	"slices"

	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/reasons"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/board"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
	"github.com/kubectl-fleet/kubectl-fleet/tui/internal/match"
	"github.com/kubectl-fleet/kubectl-fleet/tui/internal/text"
)

// Service is one row of the export matrix.
type Service struct {
	Object event.Ref
	cells  []*event.Export
	// unsettled is set when a cell is pending or has failed.
	unsettled bool
}

// Cell returns the cell of a Service's row at a Cursor's Column.
func (r Row) Cell(column int) *event.Export {
	cells := r.Service.cells
	return cells[((r.firstCell+column)%len(cells)+len(cells))%len(cells)]
}

func (v *Service) in(context string) *event.Export {
	if i := slices.IndexFunc(v.cells, func(c *event.Export) bool { return c.Context == context }); i >= 0 {
		return v.cells[i]
	}
	return nil
}

type services struct {
	sorted []*Service
	byName map[board.ServiceName]*Service
	// contexts holds those that export or import anything.
	contexts    []string
	longestPath int
}

func gatherServices(cells []*event.Export) *services {
	all := &services{byName: map[board.ServiceName]*Service{}}
	for _, cell := range cells {
		service := all.byName[board.ServiceOf(cell.Object)]
		if service == nil {
			service = &Service{Object: cell.Object}
			all.byName[board.ServiceOf(cell.Object)] = service
			all.sorted = append(all.sorted, service)
			all.longestPath = max(all.longestPath, len(cell.Object.Path()))
		}
		service.cells = append(service.cells, cell)
		service.unsettled = service.unsettled || cell.State != event.CellExported && cell.State != event.CellImported
		if i, found := slices.BinarySearch(all.contexts, cell.Context); !found {
			all.contexts = slices.Insert(all.contexts, i, cell.Context)
		}
	}
	return all
}

// matrix lays the listed findings over the Services.
type matrix struct {
	*services
	findings map[*Service][]*event.Finding
	// failing and troubled hold the Services and the contexts that have findings, in the findings' order.
	failing  []*Service
	troubled []string
}

func newMatrix(all *services, findings []*event.Finding) *matrix {
	m := &matrix{services: all, findings: map[*Service][]*event.Finding{}}
	seen := map[string]bool{}
	for _, f := range findings {
		service := all.byName[board.ServiceOf(f.Object)]
		if service == nil || f.Reason == reasons.ControlPlaneDown || f.Reason == reasons.MemberNotReady || f.Reason == reasons.ExportPathDown {
			continue
		}
		if m.findings[service] == nil {
			m.failing = append(m.failing, service)
		}
		m.findings[service] = append(m.findings[service], f)
		if !seen[f.Context] {
			seen[f.Context], m.troubled = true, append(m.troubled, f.Context)
		}
	}
	return m
}

// rows lists the Services in scope: those with findings, those that are otherwise unwell, and then the healthy ones, which it counts.
func (m *matrix) rows(s *Scene, scope Scope, endpoints *List) (rows []Row, healthy int) {
	for _, service := range m.failing {
		first := slices.Index(service.cells, service.in(m.findings[service][0].Context))
		rows = append(rows, Row{Service: service, firstCell: max(first, 0)})
	}
	if scope.Incident != "" || len(m.sorted) == 0 {
		return rows, 0
	}
	short := map[*Service]bool{}
	for _, f := range endpoints.findings[:endpoints.recent()] {
		if service := m.byName[board.ServiceOf(f.Object)]; service != nil && f.Severity != event.Info {
			short[service] = true
		}
	}
	var well []Row
	for _, service := range m.sorted {
		switch {
		case m.findings[service] != nil || !scope.holdsService(s, service):
		case service.unsettled || short[service]:
			rows = append(rows, Row{Service: service})
		default:
			well = append(well, Row{Service: service})
		}
	}
	return append(rows, well...), len(well)
}

func (scope Scope) holdsService(s *Scene, service *Service) bool {
	if scope.Namespace != "" && service.Object.Namespace != scope.Namespace || scope.Context != "" && service.in(scope.Context) == nil {
		return false
	}
	return s.Query.Admits(func(word match.Word) bool {
		// Leaving one cluster out is no reason to hide the Service in the others.
		inContext := func(c *event.Export) bool { return !word.Excludes() && s.inContext(word, c.Context) }
		return word.InName(service.Object.Namespace, "/", service.Object.Name) || slices.ContainsFunc(service.cells, inContext)
	})
}

// symbol is how one cluster stands towards a Service.
func (m *matrix) symbol(s *Scene, service *Service, context string) text.Line {
	if !s.seen(context) {
		return text.Warning.Of("◌")
	}
	if i := slices.IndexFunc(m.findings[service], func(f *event.Finding) bool { return f.Context == context }); i >= 0 {
		return s.mark(m.findings[service][i])
	}
	symbol, _ := s.cellLook(service.in(context))
	return symbol
}

func (s *Scene) cellLook(cell *event.Export) (symbol text.Line, standing string) {
	if cell == nil {
		return text.Border.Of("·"), "absent"
	}
	switch trouble := s.Board.Trouble(cell.Context, board.ServiceOf(cell.Object)); {
	case cell.State == event.CellExported && trouble != "":
		return Mark(trouble), "exported, but the Service has a " + string(trouble) + " finding"
	case cell.State == event.CellExported && cell.Serving:
		return text.Good.Of("✔"), "exported, serving"
	case cell.State == event.CellExported:
		return text.Soft.Of("•"), "exported, no ready backend"
	case cell.State == event.CellImported:
		return text.Soft.Of("○"), "imported"
	case cell.State == event.CellPending:
		return text.Accent.Of("…"), "pending"
	}
	return text.Critical.Of("✖"), string(cell.State)
}

// serviceDetail lists a Service's clusters by how they stand.
func (s *Scene) serviceDetail(service *Service, width int) (lines []text.Line) {
	lead := func(cell *event.Export) text.Line {
		symbol, standing := s.cellLook(cell)
		if !s.seen(cell.Context) {
			symbol, standing = text.Warning.Of("◌"), "not seen"
		}
		return text.Cat(symbol, text.Soft.Of(" "+standing+": "))
	}
	for _, alike := range words.Group(service.cells, func(cell *event.Export) string { return lead(cell).String() }) {
		var contexts []text.Line
		for _, cell := range alike {
			name := s.Context(cell.Context)
			if cell.ImportDelay > 0 && s.seen(cell.Context) {
				name = text.Cat(name, text.Faint.Of(fmt.Sprintf(" (import delay %gs)", cell.ImportDelay)))
			}
			contexts = append(contexts, name)
		}
		lines = append(lines, text.Hang(lead(alike[0]), text.Join(text.Faint.Of(", "), contexts...), width)...)
	}
	return lines
}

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
