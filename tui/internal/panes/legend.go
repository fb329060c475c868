package panes

import (
	"github.com/kubectl-fleet/kubectl-fleet/internal/event"
	"github.com/kubectl-fleet/kubectl-fleet/tui/internal/text"
)

// Legend explains the symbols.
func Legend(width int) []text.Line {
	symbols := func(lines ...text.Line) text.Line { return text.Join(space, lines...).Fit(14) }
	rows := [][]text.Line{
		{symbols(Mark(event.Critical), Mark(event.Warning), Mark(event.Info)), text.Plain.Of("critical, warning, info")},
		{symbols(text.Good.Of("✔"), text.Accent.Of("…"), text.Warning.Of("◌")), text.Plain.Of("well, still loading, not seen")},
		{symbols(text.Faint.Of("↳"), text.Faint.Of("⊘"), text.Warning.Of("×3")), text.Plain.Of("caused by another, muted, flapping")},
		{symbols(text.Soft.Of("~5m"), text.Soft.Of("‖5m")), text.Plain.Of("estimated age, clock stopped")},
		{symbols(text.Accent.Of("[p]")), text.Plain.Of("that key can fix it")},
		{symbols(text.Good.Of("✔"), text.Soft.Of("○"), text.Faint.Of("·")), text.Plain.Of("matrix: exported, imported, absent")},
		{symbols(text.Good.Of("■"), text.Warning.Of("▒"), text.Critical.Of("×"), text.Soft.Of("○")), text.Plain.Of("node: ready, silent, lost, joining or leaving")},
		{symbols(text.Accent.Of("◆"), text.Accent.Of("✎"), text.Faint.Of("╱")), text.Plain.Of("timeline: action, note, not observed")},
	}
	return text.Table(rows, width)
}
