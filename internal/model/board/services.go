package board

import (
	"cmp"
	"maps"
	"slices"

	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
)

// ServiceName is what a Service is called in every cluster.
type ServiceName struct{ Namespace, Name string }

// ServiceOf is the name of a Service, or of the one that goes by the name of another object.
func ServiceOf(object event.Ref) ServiceName { return ServiceName{object.Namespace, object.Name} }

func (b *Board) setService(service *event.Service) {
	b.revision.Services++
	name := ServiceName{service.Namespace, service.Name}
	if service.Gone {
		if delete(b.services[name], service.Context); len(b.services[name]) == 0 {
			delete(b.services, name)
		}
		return
	}
	if b.services[name] == nil {
		b.services[name] = map[string]*event.Service{}
	}
	b.services[name][service.Context] = service
}

// Service returns one Service in each cluster that has it, by context.
func (b *Board) Service(name ServiceName) []*event.Service {
	return slices.SortedFunc(maps.Values(b.services[name]), func(x, y *event.Service) int { return cmp.Compare(x.Context, y.Context) })
}

// ServiceNames returns the names of the Services that the Board holds, in order.
func (b *Board) ServiceNames() []ServiceName {
	return slices.SortedFunc(maps.Keys(b.services), func(x, y ServiceName) int {
		return cmp.Or(cmp.Compare(x.Namespace, y.Namespace), cmp.Compare(x.Name, y.Name))
	})
}

// Services returns all that the Board holds of Services, by name and then by context.
func (b *Board) Services() []*event.Service {
	var all []*event.Service
	for _, name := range b.ServiceNames() {
		all = append(all, b.Service(name)...)
	}
	return all
}

// Path is "namespace/name".
func (n ServiceName) Path() string { return n.Namespace + "/" + n.Name }

// ExportState says how a context stands towards a multi-cluster Service, and is empty if in no way.
func (b *Board) ExportState(context string, name ServiceName) (state event.CellState) {
	for key, cell := range b.exports {
		// A cluster can have a cell for each of two APIs, and an export says more than an import.
		if key.context == context && key.name == name.Name && key.namespace == name.Namespace && (state == "" || state == event.CellImported) {
			state = cell.State
		}
	}
	return state
}

type trouble struct{ warning, critical int }

func (b *Board) countTrouble(f *event.Finding, by int) {
	if f.Object.Kind != "Service" && f.Pane != event.Nodes || f.Severity == event.Info {
		return
	}
	key := placed{f.Context, nameOf(f)}
	counts := b.troubled[key]
	if f.Severity == event.Critical {
		counts.critical += by
	} else {
		counts.warning += by
	}
	if b.troubled[key] = counts; counts == (trouble{}) {
		delete(b.troubled, key)
	}
}

// Trouble is the worst severity above info among a Service's findings in a context, or else empty.
func (b *Board) Trouble(context string, name ServiceName) event.Severity {
	switch counts := b.troubled[placed{context, objectName{"Service", name.Namespace, name.Name}}]; {
	case counts.critical > 0:
		return event.Critical
	case counts.warning > 0:
		return event.Warning
	}
	return ""
}

// Exports returns the matrix cells, ordered by Service and then by context.
func (b *Board) Exports() []*event.Export {
	return slices.SortedFunc(maps.Values(b.exports), func(x, y *event.Export) int {
		return cmp.Or(cmp.Compare(x.Object.Namespace, y.Object.Namespace), cmp.Compare(x.Object.Name, y.Object.Name),
			cmp.Compare(x.Object.Group, y.Object.Group), cmp.Compare(x.Context, y.Context))
	})
}
