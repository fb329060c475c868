package tui

import (
	"cmp"
	"context"

	tea "charm.land/bubbletea/v2"

	"github.com/kubectl-fleet/kubectl-fleet/internal/model/forecast"
	"github.com/kubectl-fleet/kubectl-fleet/tui/internal/keys"
	"github.com/kubectl-fleet/kubectl-fleet/tui/internal/text"
)

func (m *model) needsWhatIf() string {
	return cmp.Or(unless(m.player.timeline == nil, "A recording does not hold what a forecast needs"), unless(m.options.WhatIf != nil, "There is no cluster to ask here"))
}

// openWhatIf asks what is to be lost: first the selected node or zone, then the others of its cluster, and then each in the fleet.
func (m *model) openWhatIf() tea.Cmd {
	contextName, object := m.subject().Target()
	where := " in " + m.scene.Name(contextName)
	offer := func(name, about string, q forecast.Question) choice {
		return choice{name: name, about: about, run: func() tea.Cmd { return m.foretell(q) }}
	}
	named := func(kind forecast.Kind, name string) forecast.Question {
		return forecast.Question{Kind: kind, Names: []string{name}, Context: contextName}
	}
	node := object.Name
	if pods, listing := m.top().(*podList); listing {
		node = pods.selected().Node
	} else if object.Kind != "Node" {
		node = ""
	}
	var choices []choice
	if node != "" {
		drain := named(forecast.Node, node)
		drain.Drain = true
		choices = append(choices, offer("node "+node, "is lost"+where, named(forecast.Node, node)), offer("node "+node, "is drained"+where, drain))
	}
	if summary := m.scene.Board.Summary(contextName); summary != nil {
		for _, zone := range summary.Zones {
			if c := offer("zone "+zone.Name, "is lost"+where, named(forecast.Zone, zone.Name)); object.Kind == "Zone" && object.Name == zone.Name {
				choices = append([]choice{c}, choices...)
			} else if zone.Name != "" {
				choices = append(choices, c)
			}
		}
		choices = append(choices, offer("each node", "is lost in turn"+where, forecast.Question{Kind: forecast.Node, Context: contextName}),
			offer("each node", "is drained in turn"+where, forecast.Question{Kind: forecast.Node, Context: contextName, Drain: true}),
			offer("cluster "+m.scene.Name(contextName), "is lost", named(forecast.Cluster, contextName)))
	}
	for _, kind := range []forecast.Kind{forecast.Zone, forecast.Node, forecast.Cluster} {
		choices = append(choices, offer("each "+string(kind), "is lost in turn, in the whole fleet", forecast.Question{Kind: kind}))
	}
	p := newPicker("What if… (or type a node's name)", choices)
	p.fallback = func(typed string) choice {
		return offer("node "+typed, "is lost", forecast.Question{Kind: forecast.Node, Names: []string{typed}})
	}
	return m.open(p)
}

func (m *model) foretell(q forecast.Question) tea.Cmd {
	p := newPager(text.Cat(text.Bold.Of("What if"), text.Faint.Of(" · nothing is written")), 132, keys.WhatIf, text.Accent.Of("… placing the pods").Wrap)
	m.open(p)
	question := func(ctx context.Context) (forecast.Answer, error) { return m.options.WhatIf(ctx, q) }
	return ask(m, question, func(answer forecast.Answer, err error) tea.Cmd {
		p.body = wrappedOnce(func(width int) []text.Line { return m.scene.Forecast(q, answer, width) })
		if err != nil {
			p.body = failure(err).Wrap
		}
		return nil
	})
}
