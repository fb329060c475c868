package tui

import (
	"cmp"
	"maps"
	"slices"

	tea "charm.land/bubbletea/v2"

	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/plan"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
	"github.com/kubectl-fleet/kubectl-fleet/tui/internal/keys"
	"github.com/kubectl-fleet/kubectl-fleet/tui/internal/panes"
	"github.com/kubectl-fleet/kubectl-fleet/tui/internal/theme"
)

func (m *model) openPalette() tea.Cmd {
	choices := slices.Concat(m.commandChoices(), m.contextChoices(), m.namespaceChoices())
	for _, name := range theme.Names {
		choices = append(choices, choice{name: "theme " + name, about: "change the colours", run: do(func(m *model) { m.look.choose(name) }).run})
	}
	return m.openWithServices(&picker{field: newField(""), title: "Commands, Services, contexts and namespaces", choices: choices, literal: m.timeChoice})
}

func (m *model) commandChoices() []choice {
	var choices []choice
	for _, group := range m.keys.Groups {
		for _, binding := range group.Bindings {
			if name := binding.Name; !group.Dialog && name != keys.Palette && m.available(name) {
				choices = append(choices, choice{name: string(name), about: binding.Help, key: m.keys.Key(name),
					run: func(m *model) tea.Cmd { return m.run(name) }})
			}
		}
	}
	return choices
}

func scopeChoice(kind, name, about string, change func(*panes.Scope)) choice {
	return choice{kind: kind, name: name, about: about, run: do(func(m *model) {
		scope := m.scope
		change(&scope)
		m.narrow(scope)
	}).run}
}

func (m *model) contextChoices() []choice {
	var views, undos []choice
	for _, cluster := range m.scene.Board.Clusters() {
		context, name := cluster.Context, m.scene.Name(cluster.Context)
		about := "show only this cluster"
		if name != context {
			about = "show only " + context
		}
		views = append(views, scopeChoice("context", name, about, func(s *panes.Scope) { s.Context = cmp.Or(cluster.SameAs, context) }))
		if m.readOnly(context) == "" {
			undos = append(undos, choice{name: "undo in " + name, about: "undo the latest action in this cluster", run: func(m *model) tea.Cmd {
				return m.openAction(only(plan.Request{Action: event.Undo, Context: context}))
			}})
		}
	}
	return append(views, undos...)
}

func (m *model) namespaceChoices() []choice {
	findings := map[string]int{}
	for _, cell := range m.scene.Board.Exports() {
		findings[cell.Object.Namespace] = 0
	}
	for f := range m.scene.Board.All() {
		findings[f.Object.Namespace]++
	}
	delete(findings, "")
	var choices []choice
	for _, namespace := range slices.Sorted(maps.Keys(findings)) {
		about := "show only this namespace: " + words.Count(findings[namespace], "finding")
		choices = append(choices, scopeChoice("namespace", namespace, about, func(s *panes.Scope) { s.Namespace = namespace }))
	}
	return choices
}
