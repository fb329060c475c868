package panes

import (
	"fmt"
	"slices"

	"github.com/kubectl-fleet/kubectl-fleet/internal/model/board"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
	"github.com/kubectl-fleet/kubectl-fleet/tui/internal/keys"
	"github.com/kubectl-fleet/kubectl-fleet/tui/internal/text"
)

// Counts shows those that are not zero.
func Counts(c *board.Counts) text.Line {
	var parts []text.Line
	for _, severity := range event.Severities {
		if count := c.Of(board.Recent, severity); count > 0 {
			parts = append(parts, text.Cat(Mark(severity), (Tone(severity)|text.Bold).Ofn("%d", count)))
		}
	}
	if count := c.In(board.Chronic); count > 0 {
		parts = append(parts, text.Soft.Ofn("%d chronic", count))
	}
	if count := c.In(board.Muted); count > 0 {
		parts = append(parts, text.Faint.Ofn("⊘%d muted", count))
	}
	return text.Join(space, parts...)
}

func (s *Scene) title(l *List, frame Frame) text.Line {
	style := text.Plain | text.Bold
	if frame.Box.Focused {
		style |= text.Accent
	}
	return text.Join(space, text.Accent.Of(s.Keys.Key(keys.Name(l.Pane))), style.Of(words.Capital(string(l.Pane))), Counts(&l.counts))
}

func (s *Scene) aside(l *List, cursor *Cursor, frame Frame, shown []int) text.Line {
	var parts []text.Line
	if frame.Order != WorstFirst {
		parts = append(parts, text.Accent.Of(frame.Order.String()))
	}
	if l.outside > 0 && !l.isCalm() {
		parts = append(parts, text.Faint.Ofn("%d filtered out", l.outside))
	}
	if unseen := l.coverage.unseen; unseen > 0 && !l.isCalm() {
		parts = append(parts, text.Cat(text.Warning.Of("◌ "), text.Faint.Of(words.Count(unseen, "cluster")+" unseen")))
	}
	findingsShown, _ := slices.BinarySearch(shown, l.findingRows())
	switch {
	case frame.Box.Focused && len(shown) < l.Len():
		parts = append(parts, text.Soft.Of(fmt.Sprintf("%d/%d", cursor.Index+1, l.Len())))
	case findingsShown < l.findingRows():
		parts = append(parts, text.Soft.Ofn("+%d more", l.findingRows()-findingsShown))
	}
	return text.Join(dot, parts...)
}
