// Package handover tells what happened in a shift, for the person who takes over.
package handover

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/model/board"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/storage/recording"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
)

// What a handover has room for, since terminals refuse to copy much more.
const (
	mostEnded   = 50
	mostImpacts = 5
	mostMarks   = 100
)

// Shift is the incidents that ended, and the notes and actions, within board.Shift of a time.
type Shift struct {
	now   time.Time
	ended []board.Incident
	marks []event.Event
}

// Of is the shift as far as a board remembers it. Call Lines before the board next changes.
func Of(b *board.Board, triage board.Triage) *Shift { return newShift(b, triage, b.Marks()) }

// Read replays the shift from recordings. It calls triage's functions on the caller's goroutine.
func Read(ctx context.Context, timeline *recording.Timeline, triage board.Triage) (*Shift, error) {
	from := triage.Now.Add(-board.Shift)
	b := timeline.Board(from)
	for e := range timeline.Events(from, triage.Now) {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		b.Apply(e)
	}
	return newShift(b, triage, timeline.Marks()), nil
}

func newShift(b *board.Board, triage board.Triage, marks []event.Event) *Shift {
	s := &Shift{now: triage.Now, ended: slices.DeleteFunc(triage.Ended(b, board.Shift), func(i board.Incident) bool { return i.Tier == board.Muted })}
	action := map[string]int{}
	for _, mark := range marks {
		if mark.Time.After(s.now) || s.now.Sub(mark.Time) > board.Shift {
			continue
		}
		// An action has one line, with its last outcome.
		if a := mark.Action; a != nil && a.ID != "" {
			if at, known := action[a.ID]; known {
				s.marks[at].Action = a
				continue
			}
			action[a.ID] = len(s.marks)
		}
		s.marks = append(s.marks, mark)
	}
	return s
}

// Lines words the shift as plain text, which is not yet safe for a terminal. It leaves out the incidents of
// clusters that present does not have, and those that it shows were only lost from sight.
func (s *Shift) Lines(present *board.Board, name func(context string) string) (lines []string) {
	open := map[string]bool{}
	for _, i := range present.Incidents() {
		open[i.ID] = true
	}
	ended := slices.DeleteFunc(slices.Clone(s.ended), func(i board.Incident) bool {
		return i.EndUnseen && open[i.ID] || present.Cluster(i.Root.Context) == nil
	})
	if len(ended) > 0 {
		lines = append(lines, "Ended in the last "+words.Span(board.Shift)+":")
	}
	for _, i := range ended[:min(len(ended), mostEnded)] {
		lines = append(lines, s.incident(i, name)...)
	}
	if more := len(ended) - mostEnded; more > 0 {
		lines = append(lines, fmt.Sprintf(`And %d earlier, which "kubectl fleet report" lists.`, more))
	}
	if len(s.marks) > 0 {
		lines = append(lines, "", "Notes and actions:")
	}
	if more := len(s.marks) - mostMarks; more > 0 {
		lines = append(lines, fmt.Sprintf("%d earlier, and then:", more))
	}
	for _, mark := range s.marks[max(0, len(s.marks)-mostMarks):] {
		if a := mark.Action; a != nil {
			lines = append(lines, fmt.Sprintf("%s %s %s in %s: %s", s.clock(mark.Time), a.Name, a.Object.Path(), name(a.Context), a.Result()))
		} else {
			lines = append(lines, s.clock(mark.Time)+" "+mark.Note.Text)
		}
	}
	if len(lines) > 0 && lines[0] == "" {
		return lines[1:]
	}
	return lines
}

func (s *Shift) incident(i board.Incident, name func(string) string) []string {
	mark, began, ended := "✔", s.clock(i.Began), "to "+s.clock(i.Ended)
	if i.BeganUnknown {
		began = "before " + began
	}
	if i.Continued {
		mark, ended = "→", ended+", and then under another cause"
	} else if i.EndUnseen {
		mark, ended = "?", "until some time before "+s.clock(i.Ended)
	}
	lines := []string{fmt.Sprintf("%s %s (%s %s)", mark, i.Headline(name), began, ended)}
	if changes := i.Root.Changes; len(changes) > 0 {
		lines = append(lines, "  "+changes[0].Object.Title()+" "+changes[0].Tell("at "+s.clock(changes[0].Time)))
	}
	// Time that nobody watched may have been healthy.
	rows := i.Impact()
	for n := 0; n < len(rows) && !i.EndUnseen; n++ {
		if n == mostImpacts {
			return append(lines, fmt.Sprintf("  and %d more", len(rows)-n))
		}
		lines = append(lines, fmt.Sprintf("  %s %s: %s", name(rows[n].Context), rows[n].Object.Path(), rows[n].Toll()))
	}
	return lines
}

func (s *Shift) clock(t time.Time) string { return words.When(t, s.now) }
