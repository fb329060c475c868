package panes

import (
	"fmt"
	"slices"

	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/reasons"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/board"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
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
	for _, word := range s.Query {
		// Leaving one cluster out is no reason to hide the Service in the others.
		inContext := func(c *event.Export) bool { return !word.Excludes() && s.inContext(word, c.Context) }
		if word.Excludes() == (word.InName(service.Object.Namespace, "/", service.Object.Name) || slices.ContainsFunc(service.cells, inContext)) {
			return false
		}
	}
	return true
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

func (s *Scene) cellLook(cell *event.Export) (symbol text.Line, words string) {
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
func (s *Scene) serviceDetail(service *Service, width int) []text.Line {
	var order []string
	symbols, contexts := map[string]text.Line{}, map[string][]text.Line{}
	for _, cell := range service.cells {
		symbol, words := s.cellLook(cell)
		if !s.seen(cell.Context) {
			symbol, words = text.Warning.Of("◌"), "not seen"
		}
		if contexts[words] == nil {
			order = append(order, words)
		}
		name := s.Context(cell.Context)
		if cell.ImportDelay > 0 && s.seen(cell.Context) {
			name = text.Cat(name, text.Faint.Of(fmt.Sprintf(" (import delay %gs)", cell.ImportDelay)))
		}
		symbols[words], contexts[words] = symbol, append(contexts[words], name)
	}
	var lines []text.Line
	for _, words := range order {
		lead := text.Cat(symbols[words], text.Soft.Of(" "+words+": "))
		lines = append(lines, text.Hang(lead, text.Join(text.Faint.Of(", "), contexts[words]...), width)...)
	}
	return lines
}
