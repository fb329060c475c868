package panes

import (
	"slices"

	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
	"github.com/kubectl-fleet/kubectl-fleet/tui/internal/text"
)

// side is the contexts that agree on every property, so that thirty clusters make two or three columns.
type side struct {
	contexts []string
	values   []string
}

func sides(comparison *event.Comparison) []side {
	var contexts []string
	values := map[string][]string{}
	for i, property := range comparison.Properties {
		for _, value := range property.Values {
			if values[value.Context] == nil {
				contexts = append(contexts, value.Context)
				values[value.Context] = make([]string, len(comparison.Properties))
			}
			values[value.Context][i] = value.Value
		}
	}
	if i := slices.Index(contexts, comparison.Winner); i > 0 {
		contexts = slices.Insert(slices.Delete(contexts, i, i+1), 0, comparison.Winner)
	}
	var all []side
	for _, context := range contexts {
		if i := slices.IndexFunc(all, func(s side) bool { return slices.Equal(s.values, values[context]) }); i >= 0 {
			all[i].contexts = append(all[i].contexts, context)
		} else {
			all = append(all, side{[]string{context}, values[context]})
		}
	}
	return all
}

// comparison sets conflicting values side by side, the winner first.
func (s *Scene) comparison(f *event.Finding, width int) []text.Line {
	if f.Comparison == nil {
		return nil
	}
	width -= labelWidth
	rows, winnerShown := [][]text.Line{{nil}}, false
	for _, property := range f.Comparison.Properties {
		rows = append(rows, []text.Line{text.Soft.Of(property.Name)})
	}
	for _, side := range sides(f.Comparison) {
		heading, style := text.Bold.Of(words.Some(s.names(side.contexts), 2)), text.Warning
		if side.contexts[0] == f.Comparison.Winner {
			heading, style, winnerShown = text.Cat(text.Good.Of("★ "), heading, text.Good.Of(" wins")), text.Good, true
		}
		rows[0] = append(rows[0], heading)
		for i, value := range side.values {
			rows[i+1] = append(rows[i+1], style.Of(value))
		}
	}
	if len(rows[0]) == 1 {
		rows = rows[1:]
	}
	lines := text.Table(rows, width)
	if winner := f.Comparison.Winner; winner != "" && !winnerShown {
		lines = append(lines, text.Good.Of("★ "+s.Name(winner)+" wins").Wrap(width)...)
	}
	return labelled("Conflict", text.Faint, lines)
}
