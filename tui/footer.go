package tui

import (
	"slices"
	"strings"

	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/tui/internal/keys"
	"github.com/kubectl-fleet/kubectl-fleet/tui/internal/panes"
	"github.com/kubectl-fleet/kubectl-fleet/tui/internal/text"
)

func (m *model) footer() text.Line {
	line := m.toastLine()
	if top := m.top(); line == nil && top != nil {
		line = top.footer(m)
	} else if line == nil {
		line = m.mainFooter()
	}
	return text.Cat(text.Space(1), line).Clip(m.width)
}

func (m *model) hint(name keys.Name) text.Line {
	return m.hintAs(name, m.keys.Binding(name).Label)
}

func (m *model) hintAs(name keys.Name, label string) text.Line {
	return panes.Hint(m.keys.Key(name), label)
}

// hints returns those of the named bindings that can run now.
func (m *model) hints(names ...keys.Name) []text.Line {
	var hints []text.Line
	for _, name := range names {
		if m.available(name) {
			hints = append(hints, m.hint(name))
		}
	}
	return hints
}

// hintLine shows as many hints as fit, first come first served, and always the last ones.
func (m *model) hintLine(hints []text.Line, last ...text.Line) text.Line {
	gap := text.Space(2)
	for len(hints) > 0 && text.Join(gap, slices.Concat(hints, last)...).Width() > m.width-2 {
		hints = hints[:len(hints)-1]
	}
	return text.Join(gap, slices.Concat(hints, last)...)
}

// dialogHints is the footer of a dialog that takes no text.
func (m *model) dialogHints(hints ...text.Line) text.Line {
	return m.hintLine(hints, m.hintAs(keys.Back, "close"))
}

func (m *model) moveHint(label string) text.Line {
	return panes.Hint(m.keys.Key(keys.Down)+"/"+m.keys.Key(keys.Up), label)
}

// remedies are the hints for the actions that the subject's finding offers.
func (m *model) remedies() []text.Line {
	var hints []text.Line
	for _, name := range keys.Remedies {
		if len(m.offers(string(name))) > 0 {
			hints = append(hints, m.hints(name)...)
		}
	}
	return hints
}

// leads are the hints that go on from the subject, to its pods and its other clusters.
func (m *model) leads() []text.Line {
	hints := m.hints(keys.Pods)
	if m.subject().Pane == event.Nodes {
		hints = append(m.hints(keys.WhatIf), hints...)
	}
	if m.subject().Service == nil {
		hints = append(m.hints(keys.Logs), hints...)
	}
	if _, isService := serviceOf(m.subject()); isService {
		hints = append(hints, m.hint(keys.Service))
	}
	return hints
}

func (m *model) mainFooter() text.Line {
	hints := slices.Concat([]text.Line{m.scopeChip()}, m.replayHints(), m.hints(keys.Details), m.remedies())
	nextPane := m.hint(keys.NextPane)
	if m.onCard {
		hints, nextPane = append(hints, m.hintAs(keys.Incident, "next"), m.hintAs(keys.NextPane, "panes")), nil
	} else {
		hints = append(hints, m.hints(keys.Incident)...)
	}
	if m.jobs.last != nil {
		hints = append(hints, m.hints(keys.Undo)...)
	}
	if m.selected().Service != nil {
		hints = append(hints, panes.Hint(m.keys.Key(keys.Left)+"/"+m.keys.Key(keys.Right), "cluster"))
	}
	// A cluster that is not seen comes before any lead from one that is.
	if m.scene.LeastSeen() != "" {
		hints = slices.Concat(hints, m.hints(keys.Clusters, keys.Login), m.leads(), m.hints(keys.Filter, keys.Changes))
	} else {
		hints = slices.Concat(hints, m.leads(), m.hints(keys.Filter, keys.Changes, keys.Clusters))
	}
	hints = append(append(hints, nextPane), m.hints(keys.Mute, keys.Palette, keys.Zoom)...)
	if m.player.timeline == nil {
		hints = append(hints, m.hints(keys.Rewind, keys.Note)...)
	}
	hints = append(hints, m.hints(keys.Handover, keys.Describe, keys.Copy, keys.Sort, keys.Open, keys.Quit)...)
	return m.hintLine(hints, m.hint(keys.Help))
}

// scopeChip says how the view is narrowed, so that a quiet screen is not taken for a quiet fleet.
func (m *model) scopeChip() text.Line {
	var parts []string
	for _, part := range []struct{ value, shown string }{
		{m.scope.Incident, "one incident"},
		{m.scope.Context, m.scene.Name(m.scope.Context)},
		{m.scope.Namespace, "namespace " + m.scope.Namespace},
		{m.scope.Filter, "/" + m.scope.Filter},
	} {
		if part.value != "" {
			parts = append(parts, part.shown)
		}
	}
	if m.zoomed {
		parts = append(parts, "zoomed")
	}
	if len(parts) == 0 {
		return nil
	}
	chip := (text.Accent | text.Badge).Of(" " + strings.Join(parts, " · ") + " ").Elide(m.width / 2)
	return text.Cat(chip, text.Space(1), m.hintAs(keys.Back, "clear"))
}
