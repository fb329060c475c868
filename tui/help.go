package tui

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/kubectl-fleet/kubectl-fleet/tui/internal/keys"
	"github.com/kubectl-fleet/kubectl-fleet/tui/internal/text"
)

func (m *model) openHelp() tea.Cmd {
	return m.open(&pager{title: text.Bold.Of("Keys"), width: 132, toggle: keys.Help, body: (*model).help})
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
