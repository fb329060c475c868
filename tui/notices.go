package tui

import (
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/kubectl-fleet/kubectl-fleet/tui/internal/keys"
	"github.com/kubectl-fleet/kubectl-fleet/tui/internal/text"
)

const (
	toastLife = 6 * time.Second
	// bellRest keeps a storm of findings from becoming a storm of bells.
	bellRest = 5 * time.Second
)

// notices are what the screen has to say about itself.
type notices struct {
	// toast takes the footer's place until toastEnd, or the next key.
	toast    text.Line
	toastEnd time.Time
	// warnings stay above the footer, all but the first dismissed of them.
	warnings  []string
	dismissed int
	rang      time.Time
}

func (m *model) say(line text.Line) {
	m.notices.toast, m.notices.toastEnd = line, m.clock().Add(toastLife)
}

// report is the message that says how some work has ended. success may be empty.
func (m *model) report(err error, success text.Line, failure string) tea.Msg {
	return result(func() tea.Cmd {
		if err != nil {
			return m.complain(failure, err)
		}
		m.say(success)
		return nil
	})
}

// complain shows an error whole: in the footer if it fits, and else in a dialog.
func (m *model) complain(what string, err error) tea.Cmd {
	if line := text.Critical.Of("✖ " + what + ": " + err.Error()); line.Width() < m.width {
		m.say(line)
		return nil
	}
	return m.open(newPager((text.Critical | text.Bold).Of("✖ "+what), 100, "", func(width int) []text.Line {
		return text.Plain.Paragraphs(err.Error(), width)
	}))
}

func (m *model) toastLine() text.Line {
	if !m.clock().Before(m.notices.toastEnd) {
		m.notices.toast = nil
	}
	return m.notices.toast
}

func (m *model) findInterrupted() tea.Cmd {
	planner := m.options.Planner
	if planner == nil {
		return nil
	}
	return func() tea.Msg {
		interrupted := planner.Interrupted()
		return result(func() tea.Cmd {
			m.notices.warnings = append(m.notices.warnings, interrupted...)
			return nil
		})
	}
}

// statusLines go between the panes and the footer, most urgent first.
func (m *model) statusLines() []text.Line {
	var lines []text.Line
	if err := m.recordingProblem(); err != nil {
		lines = append(lines, text.Warning.Of("▲ Recording: "+err.Error()).Clip(m.width-2))
	}
	if err := m.mutes.problem; err != nil {
		lines = append(lines, text.Head(text.Hang(text.Warning.Of("▲ "), text.Warning.Of(err.Error()), m.width-2), 2, m.width-2)...)
	}
	lines = append(lines, m.jobLines()...)
	if pending := m.notices.warnings[m.notices.dismissed:]; len(pending) > 0 {
		const most = 3
		hints := text.Cat(m.hintAs(keys.Back, "dismiss"), text.Space(2), m.hintAs(keys.Activity, "all"))
		if len(pending) > 1 {
			hints = text.Cat(hints, text.Soft.Ofn(" %d", len(pending)))
		}
		warning := text.Cat(text.Warning.Of(pending[0]), text.Space(2), hints)
		lines = append(lines, text.Head(text.Hang(text.Warning.Of("▲ "), warning, m.width-2), most, m.width-2)...)
	}
	return text.Indent(lines)
}

// ring sounds the bell if a finding that is not muted has become critical.
func (m *model) ring() tea.Cmd {
	defer clear(m.feed.critical)
	if !m.options.Bell || m.clock().Sub(m.notices.rang) < bellRest {
		return nil
	}
	for id := range m.feed.critical {
		if !m.scene.Muted(m.feed.board.Finding(id)) {
			m.notices.rang = m.clock()
			return tea.Raw("\a")
		}
	}
	return nil
}
