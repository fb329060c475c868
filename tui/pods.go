package tui

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	tea "charm.land/bubbletea/v2"

	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/pod"
	"github.com/kubectl-fleet/kubectl-fleet/tui/internal/keys"
	"github.com/kubectl-fleet/kubectl-fleet/tui/internal/panes"
	"github.com/kubectl-fleet/kubectl-fleet/tui/internal/text"
)

// podList is the dialog of the pods behind an object.
type podList struct {
	window
	context string
	object  event.Ref
	pods    []pod.Pod
	// note stands in for the pods while there are none to show.
	note text.Line
}

func needsPods(m *model) string {
	context, object := m.subject().Target()
	return cmp.Or(unless(m.player.timeline == nil, "Pods and logs are not recorded"), unless(m.options.Inventory != nil, "There is no cluster to ask here"),
		unless(context != "" && object.Name != "", "Select a finding or a Service's cluster first"),
		unless(object.Namespace != "" || object.Kind == "Node", "It has no pods of its own; try a finding that it leads to"))
}

func (m *model) podsOf(contextName string, object event.Ref) func(context.Context) ([]pod.Pod, error) {
	inventory := m.options.Inventory
	return func(ctx context.Context) ([]pod.Pod, error) { return inventory.Pods(ctx, contextName, object) }
}

func (m *model) openPods() tea.Cmd {
	l := &podList{note: text.Accent.Of("… reading")}
	l.context, l.object = m.subject().Target()
	m.open(l)
	return keepAsking(m, l, m.podsOf(l.context, l.object), func(pods []pod.Pod, err error) {
		if l.note = text.Soft.Of("It has no pods."); err != nil {
			l.note = text.Critical.Of("✖ " + err.Error())
		}
		selected := l.selected()
		if at := slices.IndexFunc(pods, func(p pod.Pod) bool { return p.Name == selected.Name && p.Namespace == selected.Namespace }); at >= 0 {
			l.at = at
		}
		l.pods = pods
	})
}

func (l *podList) selected() pod.Pod {
	if len(l.pods) == 0 {
		return pod.Pod{}
	}
	return l.pods[min(l.at, len(l.pods)-1)]
}

func podSubject(context string, p pod.Pod) panes.Subject {
	return panes.Subject{Row: panes.Row{Cluster: context, Object: event.Ref{Kind: "Pod", Namespace: p.Namespace, Name: p.Name}}}
}

func (l *podList) subject(*model) panes.Subject { return podSubject(l.context, l.selected()) }

func (l *podList) press(m *model, key tea.KeyPressMsg) tea.Cmd {
	switch name := m.keys.Find(key.String()); {
	case closes(name, key) || name == keys.Pods:
		return m.close(l)
	case l.steer(name):
	case name == keys.Details:
		return m.run(keys.Logs)
	case slices.Contains([]keys.Name{keys.Logs, keys.Describe, keys.Open, keys.WhatIf, keys.Note, keys.Help}, name):
		return m.run(name)
	}
	return nil
}

func (l *podList) draw(m *model, under []text.Line) []text.Line {
	width := m.dialogWidth(132)
	inner := width - text.Inset
	box := text.Box{Title: text.Cat(text.Bold.Of("Pods of "+l.object.Title()), text.Faint.Of(" in "), m.scene.Context(l.context))}
	if cluster := m.scene.Board.Cluster(l.context); cluster != nil && !cluster.State.Seen() {
		box.Aside = text.Warning.Of("◌ as last seen")
	}
	if len(l.pods) == 0 {
		return m.overlay(under, box, text.Indent(l.note.Wrap(inner)), width)
	}
	// Only the rows around the cursor are laid out, since a Service can have thousands.
	first, last := l.around(len(l.pods), dialogRows(under)-1)
	var body []text.Line
	for i, line := range m.scene.PodTable(l.pods[first:last], inner) {
		body = append(body, text.Row(line, inner, i > 0 && first+i-1 == l.at))
	}
	box.Position = text.Soft.Of(fmt.Sprintf("%d/%d", l.at+1, len(l.pods)))
	return m.overlay(under, box, body, width)
}

func (l *podList) footer(m *model) text.Line {
	return m.hintLine(slices.Concat([]text.Line{m.moveHint("select")}, m.hints(keys.Logs, keys.Describe, keys.Open, keys.WhatIf)), m.hintAs(keys.Back, "close"))
}
