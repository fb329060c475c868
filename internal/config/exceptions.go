package config

import (
	"slices"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/kubectl-fleet/kubectl-fleet/internal/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/slim"
)

// Mute selects findings that are known, and should not fail status. An empty field selects all.
type Mute struct {
	Reason   event.Reason
	Contexts []string
	// Namespace and Name are globs.
	Namespace, Name string
	Until           time.Time
}

// AcceptedGap selects resources that the user's role is known not to see.
type AcceptedGap struct {
	Contexts []string
	// Resources are plural names, or "*".
	Resources []string
}

func (p *parser) mute(node *yaml.Node) error {
	var reasons []event.Reason
	for _, pane := range event.Panes {
		reasons = append(reasons, event.Reasons[pane]...)
	}
	var m Mute
	var comment string
	err := fields(map[string]decoder{
		"reason":    oneOf(&m.Reason, "reason", reasons),
		"contexts":  p.contexts(&m.Contexts),
		"namespace": text(&m.Namespace),
		"name":      text(&m.Name),
		"until":     moment(&m.Until),
		"comment":   text(&comment),
	})(node)
	if err == nil && m.Reason == "" && m.Namespace == "" && m.Name == "" && len(m.Contexts) == 0 {
		return mistakeAt(node, "this mute would hide every finding; give it a reason, contexts, a namespace or a name")
	}
	p.Mutes = append(p.Mutes, m)
	return err
}

func (p *parser) acceptedGap(node *yaml.Node) error {
	resources := []string{"*"}
	for _, info := range slim.Resources {
		if len(info.Panes) > 0 && !slices.Contains(resources, info.Plural) {
			resources = append(resources, info.Plural)
		}
	}
	var gap AcceptedGap
	err := fields(map[string]decoder{
		"contexts": p.contexts(&gap.Contexts),
		"resources": list(func(item *yaml.Node) error {
			gap.Resources = append(gap.Resources, item.Value)
			return oneOf(new(string), "resource", resources)(item)
		}),
	})(node)
	if err == nil && len(gap.Resources) == 0 {
		return mistakeAt(node, `an accepted gap needs "resources"`)
	}
	p.AcceptedGaps = append(p.AcceptedGaps, gap)
	return err
}
