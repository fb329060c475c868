package tui

import (
	"fmt"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/storage/recording"
	"github.com/kubectl-fleet/kubectl-fleet/tui/internal/keys"
	"github.com/kubectl-fleet/kubectl-fleet/tui/internal/panes"
	"github.com/kubectl-fleet/kubectl-fleet/tui/internal/text"
)

func (m *model) playerFace() text.Line {
	p := m.player
	word, state := " replay ", "‖ paused"
	if m.rewound() {
		word = " rewound "
	}
	if _, end := p.timeline.Bounds(); p.playing {
		state = "▶"
	} else if p.at.Equal(end) {
		state = "■ end"
	}
	layout := "15:04:05Z"
	if m.width >= 100 {
		layout = "2006-01-02 " + layout
	}
	return text.Join(text.Space(1), (text.Warning | text.Bold | text.Badge).Of(word),
		text.Accent.Of(fmt.Sprintf("%s %dx", state, speeds[p.speed])), text.Bold.Of(p.at.UTC().Format(layout)))
}

func (m *model) replayHints() []text.Line {
	if m.player.timeline == nil {
		return nil
	}
	pair := func(back, forward keys.Name, label string) text.Line {
		return panes.Hint(m.keys.Key(back)+" "+m.keys.Key(forward), label)
	}
	var now text.Line
	if m.rewound() {
		now = m.hintAs(keys.Now, "back to now")
	}
	play := "play"
	if m.player.playing {
		play = "pause"
	}
	return []text.Line{now, m.hintAs(keys.Play, play), pair(keys.Rewind, keys.Forward, "seek"), pair(keys.Slower, keys.Faster, "speed"),
		m.hint(keys.NextFinding), m.hint(keys.NextMark), m.hint(keys.Step)}
}

// timelineBar draws two lines from row y: the playhead among the actions and notes, and under
// them the worst severity at each time.
func (m *model) timelineBar(y int) []text.Line {
	p := &m.player
	if p.timeline == nil {
		return nil
	}
	start, end := p.timeline.Bounds()
	layout := "15:04:05"
	if end.Sub(start) >= 24*time.Hour {
		layout = "Jan 02 15:04"
	}
	from, until := text.Faint.Of(" "+start.UTC().Format(layout)+" "), text.Faint.Of(" "+end.UTC().Format(layout)+" ")
	width := m.width - from.Width() - until.Width()
	if len(p.bar) != width {
		p.bar = p.timeline.Bar(width)
	}
	head := p.timeline.Cell(p.at, width)
	var marks, bar text.Line
	for i, cell := range p.bar {
		mark := markOf(cell)
		if i == head {
			mark = text.Bold.Of("▼")
		}
		marks, bar = append(marks, mark...), append(bar, barOf(cell)...)
	}
	m.regions = append(m.regions, region{from.Width(), y, width, 2, noPane, func(x, _ int) tea.Cmd {
		return m.seek(start.Add(end.Sub(start) / time.Duration(2*width) * time.Duration(2*x+1)))
	}})
	return []text.Line{text.Cat(text.Space(from.Width()), marks), text.Cat(from, bar, until)}
}

func markOf(cell recording.Cell) text.Line {
	switch {
	case cell.Marks&recording.Actions != 0:
		return text.Accent.Of("◆")
	case cell.Marks&recording.Notes != 0:
		return text.Accent.Of("✎")
	case cell.Gap && cell.Recorded:
		return text.Border.Of("╱")
	case cell.Marks&recording.Findings != 0:
		return text.Faint.Of("·")
	}
	return text.Space(1)
}

func barOf(cell recording.Cell) text.Line {
	switch {
	case !cell.Recorded:
		return text.Faint.Of("╱")
	case cell.Severity == event.Critical:
		return text.Critical.Of("▅")
	case cell.Severity == event.Warning:
		return text.Warning.Of("▃")
	case cell.Gap:
		return text.Faint.Of("▁")
	}
	return text.Good.Of("▁")
}

// announce tells the first event of some kinds at a time, and selects its finding.
func (m *model) announce(at time.Time, kinds recording.Kind) {
	var notable []event.Event
	for e := range m.player.timeline.Events(at.Add(-time.Nanosecond), at) {
		mark := e.Action != nil || e.Note != nil
		if kinds == recording.Steps && m.eventLine(e) != nil || kinds == recording.Findings && e.Type == event.Opened || kinds&recording.Notes != 0 && mark {
			notable = append(notable, e)
		}
	}
	if len(notable) == 0 {
		return
	}
	line := m.eventLine(notable[0])
	if len(notable) > 1 {
		line = text.Cat(line, text.Soft.Ofn(", and %d more", len(notable)-1))
	}
	m.say(line)
	if f := notable[0].Finding; f != nil && notable[0].Type != event.Resolved && slices.Contains(event.Panes[:], f.Pane) {
		m.focus = f.Pane.Index()
		m.cursor().Key = f.ID
	}
}

func (m *model) eventLine(e event.Event) text.Line {
	switch {
	case e.Finding != nil:
		return text.Join(text.Space(1), panes.Mark(e.Finding.Severity), text.Bold.Of(string(e.Type)), m.scene.Context(e.Finding.Context),
			text.Plain.Of(e.Finding.Object.Path()), text.Soft.Of(string(e.Finding.Reason)))
	case e.Cluster != nil:
		return text.Cat(m.scene.Context(e.Cluster.Context), text.Plain.Of(" is "+string(e.Cluster.State)))
	case e.Export != nil:
		return text.Cat(m.scene.Context(e.Export.Context), text.Plain.Of(" "+e.Export.Object.Path()+" is "+string(e.Export.State)))
	case e.Action != nil || e.Note != nil:
		return m.markLine(e)
	}
	return nil
}

// timeChoice reads a time of day, typed into the palette, as a place in the recording.
func (m *model) timeChoice(typed string) (choice, bool) {
	if m.player.timeline == nil {
		return choice{}, false
	}
	for _, layout := range []string{"15:04:05", "15:04"} {
		if t, err := time.Parse(layout, strings.TrimSuffix(typed, "Z")); err == nil {
			const day = 24 * time.Hour
			to := m.player.at.Truncate(day).Add(t.Sub(t.Truncate(day)))
			// Near midnight the time that is meant lies on the day before or after.
			if start, end := m.player.timeline.Bounds(); to.After(end) && !to.Add(-day).Before(start) {
				to = to.Add(-day)
			} else if to.Before(start) && !to.Add(day).After(end) {
				to = to.Add(day)
			}
			return choice{name: typed, about: "go to this time (UTC)", run: func() tea.Cmd { return m.seek(to) }}, true
		}
	}
	return choice{}, false
}
