package tui

import (
	"cmp"

	tea "charm.land/bubbletea/v2"

	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/tui/internal/keys"
	"github.com/kubectl-fleet/kubectl-fleet/tui/internal/text"
)

// command is what a binding does on the main screen.
type command struct {
	run func() tea.Cmd
	// unavailable says why the command cannot run now. It is nil or returns "" when it can.
	unavailable func() string
}

// do is the run of a command that starts no work.
func do(change func()) func() tea.Cmd {
	return func() tea.Cmd {
		change()
		return nil
	}
}

func (m *model) newCommands() map[keys.Name]command {
	commands := map[keys.Name]command{
		keys.Left:         {run: do(func() { m.cursor().Column-- })},
		keys.Right:        {run: do(func() { m.cursor().Column++ })},
		keys.NextPane:     {run: do(func() { m.cycle(1) })},
		keys.PreviousPane: {run: do(func() { m.cycle(-1) })},

		keys.Details:  {m.openDetails, m.needsRow},
		keys.Incident: {do(m.nextIncident), m.needsIncident},
		keys.Filter:   {run: m.openFilter},
		keys.Back:     {run: do(m.back)},
		keys.Zoom:     {run: do(func() { m.zoomed = !m.zoomed })},
		keys.Sort:     {run: do(m.nextOrder)},
		keys.Clusters: {run: m.openClusters},
		keys.Activity: {run: m.openActivity},
		keys.Service:  {run: m.openService},
		keys.Pods:     {m.openPods, m.needsPods},
		keys.Logs:     {m.openLogs, m.needsLogs},
		keys.Changes:  {m.openChanges, m.needsChanges},
		keys.WhatIf:   {m.openWhatIf, m.needsWhatIf},
		keys.Mutes:    {m.openMutes, m.needsMutes},
		keys.Palette:  {run: m.openPalette},
		keys.Help:     {run: m.openHelp},
		keys.Quit:     {run: m.quit},

		keys.PinZone:   m.remedy(event.PinZone, "To pin a zone, select a pod, a claim, a workload or its Service"),
		keys.ReExport:  m.remedy(event.ReExport, "To re-export, select an export in Exports"),
		keys.Rollback:  m.remedy(event.Rollback, "To roll back, select a finding that a rollout is known to have caused"),
		keys.Undo:      {m.undo, m.cannotUndo},
		keys.Describe:  {m.describe, func() string { return m.needsCluster(m.options.Describe != nil) }},
		keys.Open:      {m.openElsewhere, func() string { return m.needsCluster(m.options.Open != nil) }},
		keys.Copy:      {m.copyFinding, m.needsFinding},
		keys.CopyCheck: m.copyCommand("check", "the command", func(f *event.Finding) string { return f.Check }),
		keys.CopyFix:   m.copyCommand("fix", "the fix, which you can read and run", func(f *event.Finding) string { return f.Fix }),
		keys.Handover:  {run: m.copyHandover},
		keys.Mute:      {m.toggleMute, m.needsFinding},
		keys.Note:      {m.openNote, m.needsRecorder},
		keys.Login:     {m.login, m.cannotLogin},
		keys.Reconnect: {m.reconnect, m.cannotReconnect},
	}
	for i, pane := range event.Panes {
		commands[keys.Name(pane)] = command{run: do(func() { m.focusOn(i) })}
	}
	for _, name := range []keys.Name{keys.Down, keys.Up, keys.PageDown, keys.PageUp, keys.Top, keys.Bottom} {
		commands[name] = command{run: do(func() {
			w := window{at: m.row(), page: m.page()}
			w.steer(name)
			m.move(w.at)
		})}
	}
	for name, run := range m.replayControls() {
		commands[name] = m.replayCommand(run, name == keys.Rewind || name == keys.RewindFar)
	}
	return commands
}

func (c command) whyNot() string {
	if c.unavailable == nil {
		return ""
	}
	return c.unavailable()
}

func (m *model) available(name keys.Name) bool {
	c, found := m.commands[name]
	return found && c.whyNot() == ""
}

// run carries out a binding, or says why it cannot.
func (m *model) run(name keys.Name) tea.Cmd {
	c, found := m.commands[name]
	if !found {
		return nil
	}
	if why := c.whyNot(); why != "" {
		m.say(text.Warning.Of(why))
		return nil
	}
	return c.run()
}

func (m *model) runner(name keys.Name) func() tea.Cmd {
	return func() tea.Cmd { return m.run(name) }
}

// unless returns why when ok is false.
func unless(ok bool, why string) string {
	if ok {
		return ""
	}
	return why
}

func (m *model) needsRow() string { return unless(m.subject().Key() != "", "Nothing is selected") }

func (m *model) needsFinding() string {
	return unless(m.subject().Finding != nil, "Select a finding first")
}

func (m *model) needsIncident() string {
	return unless(len(m.listing.Headlines) > 0 || m.scope.Incident != "", "Nothing new is wrong, so there is no incident to select")
}

func (m *model) needsRecorder() string {
	return unless(m.options.Publish != nil, "Notes can be added only to a live view")
}

func (m *model) needsCluster(connected bool) string {
	context, object := m.subject().Target()
	return cmp.Or(unless(connected, "There is no cluster to ask here"), unless(context != "" && object.Name != "", "Select an object first"))
}
