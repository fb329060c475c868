package tui

import (
	"context"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/kubectl-fleet/kubectl-fleet/internal/model/board"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/output/handover"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/safe"
	"github.com/kubectl-fleet/kubectl-fleet/tui/internal/panes"
	"github.com/kubectl-fleet/kubectl-fleet/tui/internal/text"
)

// copyHandover takes the shift from the recordings, which reach into earlier runs, and else from the board.
func (m *model) copyHandover() tea.Cmd {
	rewind, configured, store := m.options.Rewind, m.options.Muted, m.mutes.store
	if rewind == nil || m.player.timeline != nil {
		return m.copyShift(handover.Of(m.scene.Board, m.scene.Triage), "")
	}
	m.say(text.Accent.Of("… Reading the recordings of the shift"))
	// The screen's own Triage is not for another goroutine.
	triage := board.Triage{Now: m.scene.Now, Muted: func(f *event.Finding, now time.Time) bool {
		return store.Muted(f) || configured != nil && configured(f, now)
	}}
	read := func(ctx context.Context) (*handover.Shift, error) {
		timeline, err := rewind()
		if err != nil {
			return nil, err
		}
		defer timeline.Close()
		return handover.Read(ctx, timeline, triage)
	}
	return ask(m, read, func(shift *handover.Shift, err error) tea.Cmd {
		if err != nil {
			return m.copyShift(handover.Of(m.scene.Board, m.scene.Triage), "Earlier runs are left out: "+err.Error())
		}
		return m.copyShift(shift, "")
	})
}

func (m *model) copyShift(shift *handover.Shift, caveat string) tea.Cmd {
	var past []text.Line
	for _, line := range shift.Lines(m.scene.Board, m.scene.Name) {
		past = append(past, text.Plain.Of(line))
	}
	return m.copyText("the handover", panes.Plain(text.Stack(m.scene.Handover(), past, text.Plain.Paragraphs(caveat, longestEntry))))
}

func (m *model) copyFinding() tea.Cmd {
	return m.copyText("the finding", m.scene.FindingText(m.subject().Finding))
}

// copyCommand copies the shell command that a finding has for a purpose.
func (m *model) copyCommand(purpose, what string, of func(*event.Finding) string) command {
	return command{
		run: func() tea.Cmd { return m.copyText(what, safe.Text(of(m.subject().Finding))) },
		unavailable: func() string {
			f := m.subject().Finding
			return unless(f != nil && of(f) != "", "Select a finding that has a command to "+purpose+" it")
		},
	}
}

func (m *model) copyText(what, content string) tea.Cmd {
	m.say(text.Cat(text.Good.Of("✔ Copied "+what), text.Faint.Of(" (if the terminal allows OSC 52)")))
	return tea.SetClipboard(safe.Lines(content))
}
