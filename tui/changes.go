package tui

import (
	"cmp"
	"context"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
	"github.com/kubectl-fleet/kubectl-fleet/tui/internal/keys"
	"github.com/kubectl-fleet/kubectl-fleet/tui/internal/match"
	"github.com/kubectl-fleet/kubectl-fleet/tui/internal/panes"
	"github.com/kubectl-fleet/kubectl-fleet/tui/internal/text"
)

// lookBacks are how far the list of changes can reach.
var lookBacks = []time.Duration{time.Hour, 12 * time.Hour, 7 * 24 * time.Hour}

// changeList is the dialog of what changed in the fleet, or in the context and namespace in scope.
type changeList struct {
	dialog
	lookBack int
	// log is nil until the answer has come.
	log    *event.Changelog
	filter string
	shown  []event.Change
}

func (m *model) needsChanges() string {
	return cmp.Or(unless(m.player.timeline == nil, "A recording holds only the changes that its findings list"), unless(m.options.Changes != nil, "There is no cluster to ask here"))
}

func (m *model) openChanges() tea.Cmd {
	l := &changeList{}
	l.dialog = dialog{width: 160, toggle: keys.Changes,
		passes: []keys.Name{keys.Service, keys.Pods, keys.Logs, keys.Describe, keys.Open, keys.Note, keys.Help},
		own: map[keys.Name]func() tea.Cmd{
			keys.NextPane:  func() tea.Cmd { return l.read(m, l.further()) },
			keys.Reconnect: func() tea.Cmd { return l.read(m, l.lookBack) },
			keys.Filter:    func() tea.Cmd { return m.openSearch("/", l.filter, func(filter string) { l.narrow(m, filter) }) },
			keys.Details:   m.runner(keys.Describe),
		}}
	m.open(l)
	return l.read(m, 0)
}

func (l *changeList) further() int { return (l.lookBack + 1) % len(lookBacks) }

func (l *changeList) read(m *model, lookBack int) tea.Cmd {
	l.log, l.shown, l.lookBack = nil, nil, lookBack
	since := m.scene.Now.Add(-lookBacks[lookBack])
	question := func(ctx context.Context) (event.Changelog, error) { return m.options.Changes(ctx, since), nil }
	return askFor(m, &l.dialog, question, func(log event.Changelog, _ error) tea.Cmd {
		l.log = &log
		l.narrow(m, l.filter)
		return nil
	})
}

func (l *changeList) narrow(m *model, filter string) {
	if l.filter, l.at = filter, 0; l.log == nil {
		return
	}
	query := match.Parse(filter)
	l.shown = slices.DeleteFunc(slices.Clone(l.log.Changes), func(c event.Change) bool {
		return !m.scope.Reaches(c.Context, c.Object) || !query.Admits(func(w match.Word) bool {
			return w.InName(c.Object.Path()) || w.InName(m.scene.Name(c.Context)) || w.InProse(c.Object.Kind+" "+c.Manager+" "+c.Tell(""))
		})
	})
}

func (l *changeList) subject(*model) panes.Subject {
	if len(l.shown) == 0 {
		return panes.Subject{}
	}
	change := l.shown[min(l.at, len(l.shown)-1)]
	return panes.About(change.Context, change.Object)
}

func (l *changeList) draw(m *model, width, height int) (text.Box, []text.Line) {
	box := text.Box{Title: text.Bold.Of("Changes in the last " + words.Span(lookBacks[l.lookBack]))}
	if l.log == nil {
		return box, text.Indent(reading.Wrap(width))
	}
	if hidden := len(l.log.Changes) - len(l.shown); hidden > 0 {
		box.Aside = text.Accent.Ofn("%d filtered out", hidden)
	}
	body := text.Indent(text.Head(m.scene.Unread(l.log.Unread, width), height/4, width))
	if len(l.shown) == 0 {
		return box, append(body, text.Soft.Of(" No change was seen."))
	}
	// The selected change is told whole below, since a row may cut it.
	const told = 2
	first, last := l.around(len(l.shown), height-len(body)-told-2)
	box.Position = l.position(len(l.shown))
	return box, slices.Concat(body, l.table(m.scene.ChangeTable(l.shown[first:last], width), first, width),
		inset(m.scene.Change(l.shown[l.at]).Wrap(width), width, told))
}

func (l *changeList) footer(m *model) text.Line {
	hints := []text.Line{m.moveHint("select"), m.hint(keys.Filter), m.hintAs(keys.NextPane, "last "+words.Span(lookBacks[l.further()]))}
	return m.dialogHints(slices.Concat(hints, m.hints(keys.Describe), m.leads(), []text.Line{m.hintAs(keys.Reconnect, "reload")})...)
}
