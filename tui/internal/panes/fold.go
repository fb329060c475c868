package panes

import (
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/board"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
	"github.com/kubectl-fleet/kubectl-fleet/tui/internal/keys"
	"github.com/kubectl-fleet/kubectl-fleet/tui/internal/text"
)

// foldRow stands for a pane's chronic and muted findings.
func (s *Scene) foldRow(l *List) text.Line {
	old := l.counts
	clear(old[board.Recent][:])
	return text.Cat(text.Faint.Of("▸ "), Counts(&old), text.Space(2), s.hint(keys.Details, "unfolds").Dimmed())
}

func (s *Scene) foldDetail(l *List, width int) []text.Line {
	const most = 12
	old := l.findings[l.unfolded():]
	return s.findingRows(old[:min(len(old), most)], width)
}

// quietRow stands for the healthy exports, or for the lag of the clusters that keep up.
func (s *Scene) quietRow(l *List, width int) text.Line {
	if l.Pane == event.Exports {
		return text.Cat(text.Faint.Of("▸ "), text.Soft.Of(words.Count(l.quiet, "exported Service")+" with no finding"), text.Space(2), s.hint(keys.Details, "unfolds").Dimmed())
	}
	var contexts []string
	for _, row := range l.quietRows() {
		if s.seen(row.Cluster) {
			contexts = append(contexts, row.Cluster)
		}
	}
	lead := text.Cat(text.Faint.Of("▸ lag "), text.Soft.Of(words.Count(len(contexts), "cluster")), text.Space(2))
	return text.Cat(lead, s.lagFigures(width-lead.Width(), contexts...))
}

func (s *Scene) quietDetail(l *List, width int) []text.Line {
	const most = 12
	rows := l.quietRows()
	if l.Pane == event.Endpoints {
		return append(lagMeaning(width), s.clusterFigures(l.Pane, rows[:min(len(rows), most)], width)...)
	}
	names := make([]string, len(rows))
	for i, row := range rows {
		names[i] = row.Service.Object.Path()
	}
	return text.Soft.Of(words.Some(names, 4*most)).Wrap(width)
}
