package tui

import (
	"github.com/kubectl-fleet/kubectl-fleet/tui/internal/panes"
	"github.com/kubectl-fleet/kubectl-fleet/tui/internal/text"
)

func (m *model) header() text.Line {
	badges := []text.Line{(text.Accent | text.Bold | text.Badge).Of(" fleet ")}
	if m.options.Label != "" {
		badges = append(badges, (text.Warning | text.Bold | text.Badge).Of(" "+m.options.Label+" "))
	}
	left := text.Cat(badges...)
	right := text.Cat(text.Join(text.Space(2), m.readOnlyBadge(), m.recordingBadge(), m.clockFace()), text.Space(1))
	room := m.width - left.Width() - right.Width() - 2
	counts := panes.Counts(&m.listing.Counts)
	middle := text.Join(text.Space(3), m.scene.Coverage(room), counts)
	if middle.Width() > room {
		middle = m.scene.Coverage(room)
	}
	return text.Spread(text.Cat(left, text.Space(1), middle), right, m.width)
}

func (m *model) readOnlyBadge() text.Line {
	if m.player.timeline != nil {
		return nil
	}
	if context, _ := m.selected().Target(); m.readOnly(context) != "" {
		return text.Soft.Of("read-only")
	}
	return nil
}

func (m *model) recordingProblem() error {
	if m.options.Recording == nil {
		return nil
	}
	return m.options.Recording()
}

func (m *model) recordingBadge() text.Line {
	switch {
	case m.options.Recording == nil:
		return nil
	case m.recordingProblem() != nil:
		return (text.Warning | text.Bold).Of("▲ rec")
	}
	return text.Cat(text.Critical.Of("●"), text.Soft.Of(" rec"))
}

// clockFace leaves out the seconds when live, since they alone would redraw an idle screen.
func (m *model) clockFace() text.Line {
	now := m.scene.Now.UTC()
	switch {
	case m.player.timeline != nil:
		return m.playerFace()
	case m.scene.Saved:
		return text.Soft.Of("at " + now.Format("2006-01-02 15:04Z"))
	}
	return text.Soft.Of(now.Format("15:04Z"))
}
