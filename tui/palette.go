package tui

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/plan"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
	"github.com/kubectl-fleet/kubectl-fleet/tui/internal/keys"
	"github.com/kubectl-fleet/kubectl-fleet/tui/internal/panes"
	"github.com/kubectl-fleet/kubectl-fleet/tui/internal/text"
	"github.com/kubectl-fleet/kubectl-fleet/tui/internal/theme"
)

func (m *model) openPalette() tea.Cmd {
	choices := slices.Concat(m.commandChoices(), m.contextChoices(), m.namespaceChoices())
	for _, name := range theme.Names {
		choices = append(choices, choice{name: "theme " + name, about: "change the colours", run: do(func() { m.look.choose(name) })})
	}
	p := newPicker("Commands, Services, contexts and namespaces", choices)
	p.literal = m.timeChoice
	return m.openWithServices(p)
}

func (m *model) commandChoices() []choice {
	var choices []choice
	for _, group := range m.keys.Groups {
		for _, binding := range group.Bindings {
			if name := binding.Name; !group.Dialog && name != keys.Palette && m.available(name) {
				choices = append(choices, choice{name: string(name), about: binding.Help, key: m.keys.Key(name), run: m.runner(name)})
			}
		}
	}
	return choices
}

func (m *model) scopeChoice(kind, name, about string, change func(*panes.Scope)) choice {
	return choice{kind: kind, name: name, about: about, run: do(func() {
		scope := m.scope
		change(&scope)
		m.narrow(scope)
	})}
}

func (m *model) contextChoices() []choice {
	var views, undos []choice
	for _, cluster := range m.scene.Board.Clusters() {
		context, name := cluster.Context, m.scene.Name(cluster.Context)
		about := "show only this cluster"
		if name != context {
			about = "show only " + context
		}
		views = append(views, m.scopeChoice("context", name, about, func(s *panes.Scope) { s.Context = cmp.Or(cluster.SameAs, context) }))
		if m.readOnly(context) == "" {
			undos = append(undos, choice{name: "undo in " + name, about: "undo the latest action in this cluster", run: func() tea.Cmd {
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
		choices = append(choices, m.scopeChoice("namespace", namespace, about, func(s *panes.Scope) { s.Namespace = namespace }))
	}
	return choices
}

func (m *model) openHelp() tea.Cmd {
	return m.open(newPager(text.Bold.Of("Keys"), 132, keys.Help, m.help))
}

func (m *model) help(width int) []text.Line {
	const keyWidth = 13
	columns := 1
	if width >= 112 {
		columns = 2
	}
	width /= columns
	var blocks [][]text.Line
	for _, group := range m.keys.Groups {
		var rows [][]text.Line
		for _, binding := range group.Bindings {
			shown := binding.Keys[:min(len(binding.Keys), 2)]
			rows = append(rows, []text.Line{(text.Accent | text.Bold).Of(strings.Join(shown, " ")).Fit(keyWidth), text.Plain.Of(binding.Help)})
		}
		blocks = append(blocks, append([]text.Line{text.Bold.Of(group.Title)}, text.Table(rows, width-1)...))
	}
	var symbols [][]text.Line
	for _, entry := range keys.Legend {
		symbols = append(symbols, []text.Line{entry.Symbols.Fit(keyWidth), text.Plain.Of(entry.Meaning)})
	}
	const mostUsed = 2
	blocks = slices.Insert(blocks, mostUsed, append([]text.Line{text.Bold.Of("Symbols")}, text.Table(symbols, width-1)...))
	if columns == 1 {
		return text.Stack(blocks...)
	}
	return text.Beside(text.Stack(blocks[:mostUsed+1]...), width, text.Stack(blocks[mostUsed+1:]...))
}
