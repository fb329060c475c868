package panes

import (
	"slices"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/model/board"
	"github.com/kubectl-fleet/kubectl-fleet/tui/internal/text"
)

// MostHeadlines is the number of lines above the panes on a tall screen.
const MostHeadlines = 4

// recovery tells how an incident ended.
type recovery struct {
	line text.Line
	at   time.Time
}

// recoveries lists the latest ends of what was news. Only what was seen to recover, and is still well, is green.
func (s *Scene) recoveries() (all []recovery) {
	for _, incident := range s.Triage.Ended(s.Board, board.Linger) {
		if incident.Tier != board.Recent || s.Board.Cluster(incident.Root.Context) == nil {
			continue
		}
		line := text.Good.Of("✔ " + incident.Recovery(s.Name))
		impact := incident.Impact()
		ailing := slices.IndexFunc(impact, func(row board.Impact) bool {
			return s.Board.Trouble(row.Context, board.ServiceOf(row.Object)) != ""
		})
		if incident.EndUnseen {
			line = text.Soft.Of("◌ " + incident.Recovery(s.Name))
		} else if ailing >= 0 {
			row := impact[ailing]
			line = text.Cat(text.Warning.Of("▲ "+s.Name(row.Context)+" "+row.Object.Path()+" has other trouble"), text.Soft.Of("; "+incident.Recovery(s.Name)))
		}
		if all = append(all, recovery{line, incident.Ended}); len(all) == MostHeadlines {
			break
		}
	}
	return all
}
