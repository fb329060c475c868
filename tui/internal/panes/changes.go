package panes

import (
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
	"github.com/kubectl-fleet/kubectl-fleet/tui/internal/text"
)

// Change tells one change, with its object and its manager.
func (s *Scene) Change(change event.Change) text.Line {
	by := words.Join(" by ", change.Object.Kind+" "+change.Object.Name, change.Manager)
	return text.Cat(text.Warning.Of(change.Tell(s.ago(change.Time)+" ago")), text.Faint.Of(" · "+by))
}

// changes lists what changed just before a finding began, or since, and what sets its cluster apart.
func (s *Scene) changes(f *event.Finding, width int) (lines []text.Line) {
	for _, change := range f.Changes {
		lines = append(lines, s.Change(change).Wrap(width-labelWidth)...)
	}
	return append(labelled("Changed", text.Warning, lines), s.onlyHere(f, width)...)
}

func (s *Scene) onlyHere(f *event.Finding, width int) []text.Line {
	return labelled("Only here", text.Warning, text.Plain.Of(s.prose(f.OnlyHere)).Wrap(width-labelWidth))
}

// changesInBrief gives each change one line.
func (s *Scene) changesInBrief(changes []event.Change, width int) (lines []text.Line) {
	for _, change := range changes {
		lines = append(lines, s.Change(change).Clip(width-labelWidth))
	}
	return labelled("Changed", text.Warning, lines)
}

// ChangeTable draws a heading, and a line for each change. A narrow one leaves out the kind and the manager.
func (s *Scene) ChangeTable(changes []event.Change, width int) []text.Line {
	const kind, by = 2, 4
	rows := heading("AGO", "CONTEXT", "KIND", "OBJECT", "BY", "CHANGE")
	for _, c := range changes {
		rows = append(rows, []text.Line{text.Soft.Of(words.Age(s.Now.Sub(c.Time))), s.Context(c.Context), text.Faint.Of(c.Object.Kind), s.path(c.Object),
			text.Soft.Of(c.Manager), text.Plain.Of(c.Tell(""))})
	}
	for i := 0; i < len(rows) && width < 110; i++ {
		rows[i][kind], rows[i][by] = nil, nil
	}
	return text.Table(rows, width)
}

// Unread says what a list of changes may lack.
func (s *Scene) Unread(unread []string, width int) (lines []text.Line) {
	if unseen := s.unseen(""); len(unseen) > 0 {
		unread = append([]string{words.Some(unseen, 8)}, unread...)
	}
	for _, what := range unread {
		lines = append(lines, text.Hang(text.Warning.Of("◌ Not read: "), text.Soft.Of(s.prose(what)), width)...)
	}
	return lines
}
