package tui

import (
	"context"
	"maps"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/kubectl-fleet/kubectl-fleet/internal/model/board"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/output/service"
	"github.com/kubectl-fleet/kubectl-fleet/tui/internal/keys"
	"github.com/kubectl-fleet/kubectl-fleet/tui/internal/panes"
	"github.com/kubectl-fleet/kubectl-fleet/tui/internal/text"
)

const serviceKind = "Service"

// serviceView is the dialog of one Service in every cluster.
type serviceView struct {
	dialog
	name board.ServiceName
	// services is the inventory's answer. Until there is one, and in the past, the board's are shown.
	services []*event.Service
	answered bool
	// changes is by context, and is read once, since that asks the clusters.
	changes map[string][]event.Change
	problem error
	// shown is as last drawn, and start the context to select at first.
	shown service.Comparison
	start string
	// below scrolls the selected cluster's details, and takes the keys while onPath is set. hops is by their line.
	below  window
	onPath bool
	hops   map[int]event.Hop
}

// serviceOf returns the Service or workload that a subject is about, if any.
func serviceOf(u panes.Subject) (board.ServiceName, bool) {
	_, object := u.Target()
	return board.ServiceOf(object), strings.HasPrefix(object.Kind, "Service") ||
		slices.Contains([]string{"Deployment", "StatefulSet", "DaemonSet"}, object.Kind)
}

// openService shows the subject's Service, or else asks which one.
func (m *model) openService() tea.Cmd {
	if name, ok := serviceOf(m.subject()); ok {
		return m.showService(name)
	}
	return m.openWithServices(newPicker("Services and workloads", nil))
}

// openWithServices opens a picker at once, and adds the Services when their names have come.
func (m *model) openWithServices(p *picker) tea.Cmd {
	m.open(p)
	return m.findServices(func() {
		for _, name := range m.serviceNames {
			p.choices = append(p.choices, choice{kind: serviceKind, name: name.Path(), about: "show it in every cluster",
				run: func() tea.Cmd { return m.showService(name) }})
		}
		p.search()
	})
}

// inventory is nil in the past, of which only the board knows.
func (m *model) inventory() Inventory {
	if m.player.timeline != nil {
		return nil
	}
	return m.options.Inventory
}

func (m *model) findServices(then func()) tea.Cmd {
	inventory := m.inventory()
	if inventory == nil {
		m.serviceNames = m.scene.Board.ServiceNames()
		then()
		return nil
	}
	return ask(m, inventory.ServiceNames, func(names []board.ServiceName, err error) tea.Cmd {
		if err != nil {
			return m.complain("Cannot list the Services", err)
		}
		m.serviceNames = names
		then()
		return nil
	})
}

func (m *model) showService(name board.ServiceName) tea.Cmd {
	v := &serviceView{dialog: dialog{width: 140, toggle: keys.Service}, name: name, changes: map[string][]event.Change{}}
	v.start, _ = m.subject().Target()
	m.open(v)
	inventory := m.inventory()
	if inventory == nil {
		return nil
	}
	question := func(ctx context.Context) ([]*event.Service, error) { return inventory.Service(ctx, name) }
	now := m.scene.Now
	history := func(ctx context.Context) ([]*event.Service, error) {
		services, err := question(ctx)
		inventory.AddChanges(ctx, now, services)
		return services, err
	}
	return tea.Batch(keepAsking(m, &v.dialog, question, func(services []*event.Service, err error) { v.services, v.problem, v.answered = services, err, true }),
		ask(m, history, func(services []*event.Service, _ error) tea.Cmd {
			for _, service := range services {
				v.changes[service.Context] = service.Changes
			}
			return nil
		}))
}

func (v *serviceView) subject(m *model) panes.Subject {
	if len(v.shown.Rows) == 0 {
		return panes.Subject{}
	}
	row := v.shown.Rows[min(v.at, len(v.shown.Rows)-1)]
	u := panes.About(row.Context, row.Ref())
	if hop, found := v.hop(); found {
		if u.Finding = m.scene.Board.Finding(hop.ID); hop.Object.Name != "" {
			u.Object = hop.Object
		}
	} else if len(row.Findings) > 0 && row.Findings[0].Object.Kind == u.Object.Kind && row.Findings[0].Object.Name == row.Name {
		u.Finding = row.Findings[0]
	}
	return u
}

func (v *serviceView) hop() (event.Hop, bool) {
	hop, found := v.hops[v.below.at]
	return hop, found && v.onPath
}

func (v *serviceView) press(m *model, key tea.KeyPressMsg) tea.Cmd {
	hop, _ := v.hop()
	switch name := m.keys.Find(key.String()); {
	case v.closes(name, key):
		m.close()
	case name == keys.NextPane || name == keys.PreviousPane:
		v.onPath, v.below.at = !v.onPath, v.firstStop()
	case v.onPath && v.below.steer(name), !v.onPath && v.steer(name):
	case name == keys.Details && hop.Role == event.RoleCall && v.subject(m).Finding == nil:
		return m.showService(board.ServiceOf(hop.Object))
	case name == keys.Details && v.subject(m).Finding == nil:
		return m.run(keys.Pods)
	case name == keys.Details || slices.Contains(rowBindings, name):
		return m.run(name)
	}
	return nil
}

// firstStop is the line of the first broken hop, or else of the first hop.
func (v *serviceView) firstStop() int {
	lines := slices.Sorted(maps.Keys(v.hops))
	if len(lines) == 0 {
		return 0
	}
	return lines[max(0, slices.IndexFunc(lines, func(line int) bool { return v.hops[line].State == event.HopBroken }))]
}

func (v *serviceView) draw(m *model, width, height int) (text.Box, []text.Line) {
	services, selected := v.services, v.subject(m).Cluster
	for _, service := range services {
		service.Changes = v.changes[service.Context]
	}
	if !v.answered {
		services = m.scene.Board.Service(v.name)
	}
	if selected == "" {
		selected = v.start
	}
	v.shown = service.Compare(m.scene.Board, m.scene.Triage, v.name, services)
	v.at = max(0, slices.IndexFunc(v.shown.Rows, func(r service.Row) bool { return r.Context == selected }))

	box := text.Box{Title: text.Bold.Of(v.shown.Title())}
	about, hops := m.scene.ServiceRowDetail(&v.shown, v.at, width)
	if v.hops = hops; len(v.shown.Rows) == 0 {
		return box, text.Indent(v.whyEmpty(m, about, width))
	}
	table := m.scene.ServiceTable(&v.shown, width)
	body := append(text.Indent(table[:1]), v.pick(table[1:], width, min(len(v.shown.Rows), height-2-max(3, height*3/5)))...)
	height = min(height-len(body)-1, 18)
	below := inset(about, width, height)
	if v.onPath {
		below = append(below[:1], text.Pad(v.below.pick(about, width, height), height)...)
	}
	box.Position, box.Hints = v.position(len(v.shown.Rows)), text.Cat(text.Warning.Of("*"), text.Faint.Of(" differs from the other clusters"))
	return box, append(body, below...)
}

func (v *serviceView) whyEmpty(m *model, about []text.Line, width int) []text.Line {
	switch {
	case v.problem != nil:
		return failure(v.problem).Wrap(width)
	case m.inventory() == nil:
		return text.Soft.Of("A recording holds only the Services that had had a finding by this time.").Wrap(width)
	case !v.answered:
		return reading.Wrap(width)
	}
	return about
}

func (v *serviceView) footer(m *model) text.Line {
	hints := []text.Line{m.moveHint("cluster"), m.hintAs(keys.NextPane, "path")}
	if v.onPath {
		hints = []text.Line{m.moveHint("hop"), m.hintAs(keys.NextPane, "clusters")}
	}
	if v.subject(m).Finding != nil {
		hints = append(hints, m.hintAs(keys.Details, "finding"))
	}
	return m.dialogHints(slices.Concat(hints, m.remedies(), m.hints(keys.Pods, keys.Logs, keys.CopyFix, keys.Describe, keys.Open))...)
}
