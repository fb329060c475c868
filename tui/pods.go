package tui

import (
	"cmp"
	"context"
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
	dialog
	context string
	object  event.Ref
	pods    []pod.Pod
	// note stands in for the pods while there are none to show.
	note text.Line
}

func (m *model) needsPods() string {
	context, object := m.subject().Target()
	return cmp.Or(unless(m.player.timeline == nil, "Pods and logs are not recorded"), unless(m.options.Inventory != nil, "There is no cluster to ask here"),
		unless(context != "" && object.Name != "", "Select a finding or a Service's cluster first"),
		unless(object.Namespace != "" || object.Kind == "Node", "It has no pods of its own; try a finding that it leads to"))
}

func (m *model) podsOf(contextName string, object event.Ref) func(context.Context) ([]pod.Pod, error) {
	return func(ctx context.Context) ([]pod.Pod, error) {
		return m.options.Inventory.Pods(ctx, contextName, object)
	}
}

func (m *model) openPods() tea.Cmd {
	l := &podList{note: reading}
	l.dialog = dialog{width: 132, toggle: keys.Pods, own: map[keys.Name]func() tea.Cmd{keys.Details: m.runner(keys.Logs)},
		passes: []keys.Name{keys.Logs, keys.Describe, keys.Open, keys.WhatIf, keys.Note, keys.Help}}
	l.context, l.object = m.subject().Target()
	m.open(l)
	return keepAsking(m, &l.dialog, m.podsOf(l.context, l.object), func(pods []pod.Pod, err error) {
		if l.note = text.Soft.Of("It has no pods."); err != nil {
			l.note = failure(err)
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
	return panes.About(context, event.Ref{Kind: "Pod", Namespace: p.Namespace, Name: p.Name})
}

func (l *podList) subject(*model) panes.Subject { return podSubject(l.context, l.selected()) }

func (l *podList) draw(m *model, width, height int) (text.Box, []text.Line) {
	box := text.Box{Title: m.scene.In("Pods of "+l.object.Title(), l.context)}
	if cluster := m.scene.Board.Cluster(l.context); cluster != nil && !cluster.State.Seen() {
		box.Aside = text.Warning.Of("◌ as last seen")
	}
	if len(l.pods) == 0 {
		return box, text.Indent(l.note.Wrap(width))
	}
	first, last := l.around(len(l.pods), height-1)
	box.Position = l.position(len(l.pods))
	return box, l.table(m.scene.PodTable(l.pods[first:last], width), first, width)
}

func (l *podList) footer(m *model) text.Line {
	return m.dialogHints(append([]text.Line{m.moveHint("select")}, m.hints(keys.Logs, keys.Describe, keys.Open, keys.WhatIf)...)...)
}
