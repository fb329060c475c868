package panes

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/kubectl-fleet/kubectl-fleet/internal/model/board"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/tui/internal/text"
)

// Card presents one incident in rows that each lead to a finding: the cause, the impact, and what else it has set off.
type Card struct {
	*board.Incident
	what   string
	impact []board.Impact
	others []*event.Finding
}

func (s *Scene) newCard(incident *board.Incident) *Card {
	c := &Card{Incident: incident, what: incident.Parts(s.Name).What, impact: incident.Impact()}
	listed := map[string]bool{incident.Root.ID: true}
	for _, row := range c.impact {
		listed[row.Finding.ID] = true
	}
	c.others = slices.DeleteFunc(incident.Findings(), func(f *event.Finding) bool { return listed[f.ID] || f.Severity == event.Info })
	slices.SortFunc(c.others, board.Compare)
	return c
}

// Len is the number of rows.
func (c *Card) Len() int { return 1 + len(c.impact) + len(c.others) }

// At returns a row's finding, and a key that stays the same while its object does. The cause's key is empty.
func (c *Card) At(row int) (f *event.Finding, key string) {
	switch row = min(row, c.Len()-1); {
	case row <= 0:
		return c.Root, ""
	case row <= len(c.impact):
		impact := &c.impact[row-1]
		return impact.Finding, impact.Context + " " + impact.Object.Title()
	}
	f = c.others[row-1-len(c.impact)]
	return f, f.ID
}

// Follow moves a cursor to where its row has gone. If the row is no more, a neighbour takes over.
func (c *Card) Follow(cursor *Cursor) {
	if _, key := c.At(cursor.Index); key != cursor.Key {
		for row := range c.Len() {
			if _, key := c.At(row); key == cursor.Key {
				cursor.Index = row
				break
			}
		}
	}
	c.Move(cursor, cursor.Index)
}

// Move selects the row nearest to index.
func (c *Card) Move(cursor *Cursor, index int) {
	cursor.Index = max(0, min(index, c.Len()-1))
	_, cursor.Key = c.At(cursor.Index)
}

// cardStory is what the card says between its cause and its impact, in at most height lines.
func (s *Scene) cardStory(c *Card, width, height int) []text.Line {
	root := c.Root
	var after []text.Line
	if c.After != nil {
		after = labelled("After", text.Faint, []text.Line{text.Soft.Of(c.After.Object.Path() + ": " + c.After.Why() + ", which has ended").Clip(width - labelWidth)})
	}
	summary := labelled("", text.Plain, text.Plain.Paragraphs(s.prose(root.Summary), width-labelWidth))
	blocks := [][]text.Line{s.caveat(root, width), summary, after, s.changesInBrief(root.Changes, width), s.onlyHere(root, width), s.advice(root, width)}
	wanted := make([]int, len(blocks))
	for i, block := range blocks {
		wanted[i] = len(block)
	}
	var lines []text.Line
	for i, share := range text.Share(height, wanted...) {
		lines = append(lines, text.Head(blocks[i], share, width)...)
	}
	// Half a command is worse than none.
	if command := fix(root, width); len(lines)+len(command) <= height {
		lines = append(lines, command...)
	}
	return lines
}

// CardHeight is the number of lines that would show all of a card in a box of some width.
func (s *Scene) CardHeight(c *Card, width int) int {
	return c.Len() + len(s.cardStory(c, width-text.Inset, unwrapped))
}

// DrawCard draws a card in its box, scrolled to its cursor. For each line inside, rows holds the index of its row, or -1.
func (s *Scene) DrawCard(c *Card, cursor *Cursor, frame Frame) (lines []text.Line, rows []int) {
	width := frame.Width - text.Inset
	var body []text.Line
	add := func(row int, line text.Line) {
		body, rows = append(body, text.Row(line, width, row == cursor.Index)), append(rows, row)
	}
	cause := text.Cat(s.mark(c.Root), space, Tone(c.Severity).Of(c.what))
	add(0, text.Spread(text.Cat(text.Faint.Of("Cause").Fit(labelWidth), cause), s.actionTags(c.Root), width))
	// The impact is sure of two thirds of the lines.
	listed := min(len(c.impact)+min(len(c.others), 1), (frame.Height-1)*2/3)
	for _, line := range s.cardStory(c, width, frame.Height-1-listed) {
		add(-1, line)
	}
	listed = min(c.Len()-1, frame.Height-len(body))
	top := &cursor.tops[0]
	*top = max(1, min(max(min(*top, cursor.Index), cursor.Index-listed+1), c.Len()-listed))
	for i, line := range s.cardRows(c, *top, listed, width-labelWidth) {
		var label text.Line
		switch row := *top + i; {
		case row <= len(c.impact) && i == 0:
			label = text.Faint.Of("Impact")
		case row == len(c.impact)+1 || i == 0:
			label = text.Faint.Of("Also")
		}
		add(*top+i, text.Cat(label.Fit(labelWidth), line))
	}
	frame.Box.Title, frame.Box.Aside = s.cardTitle(c), text.Faint.Of(c.ID)
	if below := c.Len() - *top - listed; below > 0 {
		frame.Box.Position = (text.Accent | text.Bold).Of(fmt.Sprintf("↓ %d more", below))
	}
	return frame.Box.Draw(text.Pad(body, frame.Height), frame.Width), rows
}

func (s *Scene) cardTitle(c *Card) text.Line {
	began := "began " + s.when(c.Began) + ", " + s.ago(c.Began) + " ago"
	if c.BeganUnknown {
		began = "age unknown, first seen " + s.when(c.Began)
	}
	if isBack(c.Incident) {
		began = "back for " + s.age(c.Root) + ", first at " + s.when(c.Began)
	}
	title := text.Cat(Mark(c.Severity), (Tone(c.Severity) | text.Bold).Of(" Incident"))
	if c.Severity == event.Info {
		title = text.Cat(title, text.Good.Of(" recovering"))
	}
	return text.Join(dot, title, text.Soft.Of(began))
}

func (s *Scene) cardRows(c *Card, first, count, width int) []text.Line {
	type cells struct{ name, state, end text.Line }
	all, nameWidth := make([]cells, count), 0
	for i := range all {
		f, _ := c.At(first + i)
		object, mark, state := f.Object, s.mark(f), text.Soft.Of(f.Why())
		if row := first + i - 1; row < len(c.impact) {
			impact, severity := c.impact[row], event.Warning
			if impact.State == event.Down {
				severity = event.Critical
			}
			s.Ticking = s.Ticking || impact.Eviction.After(s.Now)
			object, mark = impact.Object, Mark(severity)
			state = text.Cat(Tone(severity).Of(impact.Prospect(s.Now, s.Name)), dot, text.Soft.Of(s.shortZones(f.Context, s.Remedial(f).Why())))
		}
		all[i] = cells{text.Join(space, mark, s.Context(f.Context), s.path(object)), state, s.actionTags(s.Remedial(f))}
		if _, current := s.lastSeen(f); !current {
			all[i].name, all[i].state = all[i].name.Dimmed(), text.Cat(text.Warning.Of("◌ "), state.Dimmed())
		}
		nameWidth = min(max(nameWidth, all[i].name.Width()), width*9/20)
	}
	lines := make([]text.Line, count)
	for i, row := range all {
		lines[i] = text.Spread(text.Cat(row.name.Elide(nameWidth).Fit(nameWidth+2), row.state), row.end, width)
	}
	return lines
}

// Remedial is the finding whose actions mend f: its own or, for a Service that waits for a volume, the volume's.
func (s *Scene) Remedial(f *event.Finding) *event.Finding {
	if cause := cmp.Or(s.Board.Cause(f), f); len(f.Actions) == 0 && cause.Pane == event.Volumes {
		return cause
	}
	return f
}
