package tui

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/output/preview"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
	"github.com/kubectl-fleet/kubectl-fleet/tui/internal/keys"
	"github.com/kubectl-fleet/kubectl-fleet/tui/internal/text"
)

func (m *model) openActivity() tea.Cmd {
	return m.open(&pager{title: text.Bold.Of("Actions and notes"), width: 120, toggle: keys.Activity, body: (*model).activity})
}

// activity lists warnings, and then actions and notes, latest first.
func (m *model) activity(width int) []text.Line {
	var blocks [][]text.Line
	for _, warning := range m.notices.warnings {
		blocks = append(blocks, text.Hang(text.Warning.Of("▲ "), text.Warning.Of(warning), width))
	}
	listed := map[string]bool{}
	for _, e := range slices.Backward(m.scene.Board.Marks()) {
		if e.Action != nil && listed[e.Action.ID] {
			continue
		}
		stamp := text.Faint.Of(words.Clock(e.Time) + " ")
		block := text.Hang(stamp, m.markLine(e), width)
		if e.Action != nil {
			listed[e.Action.ID] = true
			block = append(block, text.Beside(nil, stamp.Width(), previewLines(preview.Diff(e.Action.Diff), width-stamp.Width()))...)
		}
		blocks = append(blocks, block)
	}
	if len(blocks) == 0 {
		return []text.Line{text.Soft.Of("No action or note so far.")}
	}
	return text.Stack(blocks...)
}

// markLine tells an action or a note.
func (m *model) markLine(e event.Event) text.Line {
	if e.Action == nil {
		return text.Cat(text.Accent.Of("✎ "), text.Plain.Of(e.Note.Text))
	}
	return m.outcomeLine(*e.Action)
}

func (m *model) outcomeLine(action event.Action) text.Line {
	symbol, style := "◆", text.Accent
	switch action.Outcome {
	case event.Recovered:
		symbol, style = "✔", text.Good
	case event.Unrecovered:
		symbol, style = "▲", text.Warning
	case event.Failed:
		symbol, style = "✖", text.Critical
	}
	line := text.Cat(style.Of(symbol+" "), m.actionName(action.Name, action.Context, action.Object), (style | text.Bold).Of(action.Result()))
	return text.Join(text.Faint.Of(" · "), line, text.Soft.Of(action.Message))
}

func (m *model) actionName(name, context string, object event.Ref) text.Line {
	return text.Cat(text.Plain.Of(name+" "+object.Path()+" in "), m.scene.Context(context), text.Plain.Of(": "))
}
