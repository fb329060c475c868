package tui

import (
	"fmt"
	"slices"

	tea "charm.land/bubbletea/v2"

	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
	"github.com/kubectl-fleet/kubectl-fleet/tui/internal/keys"
	"github.com/kubectl-fleet/kubectl-fleet/tui/internal/panes"
	"github.com/kubectl-fleet/kubectl-fleet/tui/internal/text"
)

// clusters is the dialog that tells how well each cluster is seen.
type clusters struct {
	window
	// shown holds the contexts as last drawn.
	shown []string
}

func (m *model) openClusters() tea.Cmd { return m.open(&clusters{}) }

func (c *clusters) subject(*model) panes.Subject {
	if len(c.shown) == 0 {
		return panes.Subject{}
	}
	return panes.Subject{Row: panes.Row{Cluster: c.shown[min(c.at, len(c.shown)-1)]}}
}

func (c *clusters) press(m *model, key tea.KeyPressMsg) tea.Cmd {
	switch name, context := m.keys.Find(key.String()), c.subject(m).Cluster; {
	case closes(name, key) || name == keys.Clusters:
		return m.close(c)
	case c.steer(name), context == "":
	case name == keys.Details:
		return m.open(&pager{title: m.scene.Context(context), width: 120, toggle: keys.Details, body: func(m *model, width int) []text.Line {
			return m.scene.Detail(c.subject(m), width)
		}})
	case name == keys.Filter:
		m.close(c)
		m.narrow(panes.Scope{Context: context})
	case name == keys.Login || name == keys.Reconnect || name == keys.Undo || name == keys.Help:
		return m.run(name)
	}
	return nil
}

func (c *clusters) draw(m *model, under []text.Line) []text.Line {
	all, selected := m.scene.ClustersWorstFirst(), c.subject(m).Cluster
	c.shown = c.shown[:0]
	for _, cluster := range all {
		c.shown = append(c.shown, cluster.Context)
	}
	c.at = max(0, slices.Index(c.shown, selected))

	width := m.dialogWidth(120)
	inner, room := width-text.Inset, dialogRows(under)
	table := m.scene.ClusterTable(all, inner)
	listed := min(len(all), room-2-max(3, room/3))
	body := append(text.Indent(table[:1]), c.pick(table[1:], inner, listed)...)
	if len(all) > 0 {
		height := min(room-len(body)-1, 12)
		about := text.Pad(text.Head(m.scene.Connection(all[c.at], inner), height, inner), height)
		body = append(body, text.Indent(append([]text.Line{text.Border.Repeat('─', inner)}, about...))...)
	}
	position := text.Soft.Of(fmt.Sprintf("%d/%d", min(c.at+1, len(all)), len(all)))
	return m.overlay(under, text.Box{Title: text.Bold.Of("Clusters"), Position: position}, body, width)
}

func (c *clusters) footer(m *model) text.Line {
	hints := slices.Concat([]text.Line{m.moveHint("select")}, m.hints(keys.Login, keys.Reconnect, keys.Details),
		[]text.Line{m.hintAs(keys.Filter, "show only this")})
	return m.hintLine(hints, m.hintAs(keys.Back, "close"))
}

// lost lists the contexts in one of some states, the subject's first.
func (m *model) lost(states ...event.State) []string {
	selected, _ := m.subject().Target()
	var contexts []string
	for _, cluster := range m.feed.board.Clusters() {
		if !slices.Contains(states, cluster.State) {
			continue
		}
		if cluster.Context == selected {
			contexts = slices.Insert(contexts, 0, selected)
		} else {
			contexts = append(contexts, cluster.Context)
		}
	}
	return contexts
}

func cannotLogin(m *model) string {
	return unless(m.options.Login != nil && len(m.lost(event.LoginNeeded)) > 0, "No cluster needs a login")
}

func cannotReconnect(m *model) string {
	return unless(m.options.Reconnect != nil && len(m.lost(event.Unreachable, event.Stale, event.Partial)) > 0, "No connection is lost")
}

func (m *model) reconnect() tea.Cmd {
	contexts, reconnect := m.lost(event.Unreachable, event.Stale, event.Partial), m.options.Reconnect
	m.say(text.Soft.Of("Retrying " + words.Count(len(contexts), "cluster")))
	return func() tea.Msg {
		for _, context := range contexts {
			reconnect(context)
		}
		return nil
	}
}
