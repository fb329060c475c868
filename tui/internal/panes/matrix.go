package panes

import (
	"slices"

	"github.com/kubectl-fleet/kubectl-fleet/internal/event"
	"github.com/kubectl-fleet/kubectl-fleet/tui/internal/text"
)

// Service is one row of the export matrix.
type Service struct {
	Object event.Ref
	cells  []*event.Export
}

// Cell returns the cell at a Cursor's Column.
func (v *Service) Cell(column int) *event.Export {
	return v.cells[(column%len(v.cells)+len(v.cells))%len(v.cells)]
}

func (v *Service) in(context string) *event.Export {
	if i := slices.IndexFunc(v.cells, func(c *event.Export) bool { return c.Context == context }); i >= 0 {
		return v.cells[i]
	}
	return nil
}

type serviceName struct{ namespace, name string }

func nameOf(object event.Ref) serviceName { return serviceName{object.Namespace, object.Name} }

type services struct {
	sorted []*Service
	byName map[serviceName]*Service
	// contexts holds those that export or import anything.
	contexts []string
}

func gatherServices(cells []*event.Export) *services {
	all := &services{byName: map[serviceName]*Service{}}
	for _, cell := range cells {
		service := all.byName[nameOf(cell.Object)]
		if service == nil {
			service = &Service{Object: cell.Object}
			all.byName[nameOf(cell.Object)] = service
			all.sorted = append(all.sorted, service)
		}
		service.cells = append(service.cells, cell)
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
}

func newMatrix(all *services, findings []*event.Finding) *matrix {
	m := &matrix{all, map[*Service][]*event.Finding{}}
	for _, f := range findings {
		if service := m.serviceOf(f); service != nil {
			m.findings[service] = append(m.findings[service], f)
		}
	}
	return m
}

func (m *matrix) serviceOf(f *event.Finding) *Service {
	if f.Reason == event.ControlPlaneDown || f.Reason == event.MemberNotReady {
		return nil
	}
	return m.byName[nameOf(f.Object)]
}

// quietRows lists the Services in scope that no finding's row shows already.
func (m *matrix) quietRows(s *Scene, scope Scope) []Row {
	if scope.Incident != "" {
		return nil
	}
	var rows []Row
	for _, service := range m.sorted {
		if len(m.findings[service]) == 0 && scope.holdsService(s, service) {
			rows = append(rows, Row{Service: service})
		}
	}
	return rows
}

func (scope Scope) holdsService(s *Scene, service *Service) bool {
	if scope.Namespace != "" && service.Object.Namespace != scope.Namespace || scope.Context != "" && service.in(scope.Context) == nil {
		return false
	}
	for _, word := range s.Query {
		if !word.InName(service.Object.Namespace, "/", service.Object.Name) &&
			!slices.ContainsFunc(service.cells, func(c *event.Export) bool { return word.InName(s.Name(c.Context)) }) {
			return false
		}
	}
	return true
}

// symbol is how one cluster stands towards a Service.
func (m *matrix) symbol(s *Scene, service *Service, context string) text.Line {
	if service == nil {
		return space
	}
	cell := service.in(context)
	if !s.seen(context) {
		return text.Warning.Of("◌")
	}
	if i := slices.IndexFunc(m.findings[service], func(f *event.Finding) bool { return f.Context == context }); i >= 0 {
		return s.mark(m.findings[service][i])
	}
	symbol, _ := cellLook(cell)
	return symbol
}

func cellLook(cell *event.Export) (symbol text.Line, words string) {
	switch {
	case cell == nil:
		return text.Border.Of("·"), "absent"
	case cell.State == event.CellExported && cell.Serving:
		return text.Good.Of("✔"), "exported, serving"
	case cell.State == event.CellExported:
		return text.Faint.Of("✔"), "exported, no ready backend"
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
		symbol, words := cellLook(cell)
		if !s.seen(cell.Context) {
			symbol, words = text.Warning.Of("◌"), "not seen"
		}
		if contexts[words] == nil {
			order = append(order, words)
		}
		symbols[words], contexts[words] = symbol, append(contexts[words], s.Context(cell.Context))
	}
	var lines []text.Line
	for _, words := range order {
		lead := text.Cat(symbols[words], text.Soft.Of(" "+words+": "))
		lines = append(lines, text.Hang(lead, text.Join(text.Faint.Of(", "), contexts[words]...), width)...)
	}
	return lines
}
