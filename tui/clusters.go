package tui

import (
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
	dialog
	// shown is as last drawn.
	shown []*event.Cluster
}

func (m *model) openClusters() tea.Cmd {
	c := &clusters{}
	c.dialog = dialog{width: 120, toggle: keys.Clusters, passes: []keys.Name{keys.Login, keys.Reconnect, keys.Undo, keys.Help},
		own: map[keys.Name]func() tea.Cmd{
			keys.Details: func() tea.Cmd { return c.details(m) },
			keys.Filter: do(func() {
				m.close()
				m.narrow(panes.Scope{Context: c.subject(m).Cluster})
			}),
		}}
	return m.open(c)
}

func (c *clusters) subject(*model) panes.Subject {
	if len(c.shown) == 0 {
		return panes.Subject{}
	}
	return panes.About(c.shown[min(c.at, len(c.shown)-1)].Context, event.Ref{})
}

func (c *clusters) details(m *model) tea.Cmd {
	u := c.subject(m)
	if u.Cluster == "" {
		return nil
	}
	return m.open(newPager(m.scene.Context(u.Cluster), 120, keys.Details, func(width int) []text.Line { return m.scene.Detail(u, width) }))
}

func (c *clusters) draw(m *model, width, height int) (text.Box, []text.Line) {
	selected := c.subject(m).Cluster
	c.shown = m.scene.ClustersWorstFirst()
	c.at = max(0, slices.IndexFunc(c.shown, func(cluster *event.Cluster) bool { return cluster.Context == selected }))
	table := m.scene.ClusterTable(c.shown, width)
	body := append(text.Indent(table[:1]), c.pick(table[1:], width, min(len(c.shown), height-2-max(3, height/3)))...)
	if len(c.shown) > 0 {
		body = append(body, inset(m.scene.Connection(c.shown[c.at], width), width, min(height-len(body)-1, 12))...)
	}
	return text.Box{Title: text.Bold.Of("Clusters"), Position: c.position(len(c.shown))}, body
}

func (c *clusters) footer(m *model) text.Line {
	return m.dialogHints(slices.Concat([]text.Line{m.moveHint("select")}, m.hints(keys.Login, keys.Reconnect, keys.Details),
		[]text.Line{m.hintAs(keys.Filter, "show only this")})...)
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

func (m *model) cannotLogin() string {
	return unless(m.options.Login != nil && len(m.lost(event.LoginNeeded)) > 0, "No cluster needs a login")
}

func (m *model) cannotReconnect() string {
	return unless(m.options.Reconnect != nil && len(m.lost(event.Unreachable, event.Stale, event.Partial)) > 0, "No connection is lost")
}

func (m *model) reconnect() tea.Cmd {
	contexts := m.lost(event.Unreachable, event.Stale, event.Partial)
	m.say(text.Soft.Of("Retrying " + words.Count(len(contexts), "cluster")))
	return func() tea.Msg {
		for _, context := range contexts {
			m.options.Reconnect(context)
		}
		return nil
	}
}
