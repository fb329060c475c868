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

// verdict sums up a fleet without headlines, and adds what is under way or worth a look.
func (s *Scene) verdict(l *Listing) text.Line {
	sight := board.SightOf(s.Board.Clusters())
	v := board.Judge(&l.Counts, sight, event.Warning, board.InNamespace(s.Namespace))
	recovering := slices.IndexFunc(l.incidents, func(i board.Incident) bool { return i.Severity == event.Info && i.Tier == board.Recent })
	switch hidden := sight.Total - sight.Whole - sight.Loading; {
	case v.Standing == board.Troubled:
		// The filter hides their headlines, or their causes run in a circle, as a file's can.
		return (text.Warning | text.Bold).Of("▲ " + v.Lead)
	case recovering >= 0:
		return text.Cat((text.Accent | text.Bold).Of("… Recovering"), text.Plain.Of(": "+l.incidents[recovering].Parts(s.Name).What))
	case sight.Loading == sight.Total:
		return text.Accent.Of("… Connecting to " + words.Count(sight.Total, "cluster"))
	case hidden > 0:
		who := words.Agree(hidden, s.Name(s.LeastSeen())+" is", fmt.Sprintf("%d of %d are", hidden, sight.Total))
		return text.Cat((text.Warning | text.Bold).Of("◌ "+v.Lead), text.Plain.Of("; "+who+" not fully seen  "), s.hint(keys.Clusters, "why"))
	case v.Standing == board.Unseen:
		return text.Accent.Of("… " + v.Lead + "; " + words.Count(sight.Loading, "cluster") + " still loading")
	case v.Standing == board.OnlyChronic:
		f := l.worstChronic
		return text.Cat(Mark(event.Info), text.Bold.Of(" "+v.Lead), text.Soft.Of(fmt.Sprintf(", such as %s %s (%s): %s", s.Name(f.Context), f.Object.Path(), s.age(f), f.Why())))
	case l.Counts.In(board.Muted) > 0:
		return text.Soft.Of("⊘ " + v.Lead + v.Tally)
	}
	return text.Cat((text.Good | text.Bold).Of("✔ "+v.Lead+"."), text.Soft.Of(" "+s.Board.Checked()))
}
