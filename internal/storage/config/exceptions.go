package config

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/reasons"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/storage/mutes"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
)

// mute selects findings that are known, and should not fail status.
type mute struct {
	mutes.Selector
	until time.Time
}

// ConfiguredMutes is the number of mutes in the file.
func (c *Config) ConfiguredMutes() int { return len(c.mutes) }

// Muted reports whether a finding is muted at a time, by the file or by a lasting mute. Every output
// asks here. It is safe for concurrent use.
func (c *Config) Muted(f *event.Finding, now time.Time) bool {
	for i := range c.mutes {
		if m := &c.mutes[i]; m.Selects(f) && (m.until.IsZero() || now.Before(m.until)) {
			return true
		}
	}
	return c.Lasting != nil && c.Lasting.Muted(f)
}

// Chronic reports whether a finding has lasted so long that it is no news.
func (c *Config) Chronic(f *event.Finding, now time.Time) bool {
	return f.OlderThan(cmp.Or(c.Thresholds.Chronic, event.DefaultChronic), now)
}

// LeavesOut reports whether the file excludes a namespace. Nothing excludes what has no namespace.
func (c *Config) LeavesOut(namespace string) bool {
	return namespace != "" && slices.ContainsFunc(c.ExcludeNamespaces, func(glob string) bool { return new(words.NewGlob(glob)).Matches(namespace) })
}

func (p *parser) excludedNamespace(node *yaml.Node) error {
	var pattern string
	err := glob(&pattern)(node)
	p.ExcludeNamespaces = append(p.ExcludeNamespaces, pattern)
	return err
}

// acceptedGap selects resources that the user's role is known not to see.
type acceptedGap struct {
	context func(string) bool
	// resources are plural names, or "*".
	resources []string
}

// Accepts reports whether a gap is expected. Only a refusal can be: a resource that times out is
// trouble, whatever the user's role.
func (c *Config) Accepts(context string, gap event.Gap) bool {
	return gap.Reason == event.CauseForbidden && slices.ContainsFunc(c.acceptedGaps, func(a acceptedGap) bool {
		return (slices.Contains(a.resources, gap.Resource) || slices.Contains(a.resources, "*")) && a.context(context)
	})
}

func (p *parser) someOrAll(contexts []string) func(string) bool {
	if len(contexts) == 0 {
		return func(string) bool { return true }
	}
	return p.Matcher(contexts)
}

func glob(to *string) decoder {
	return scalar(func(node *yaml.Node) error {
		*to = node.Value
		if _, err := path.Match(node.Value, ""); err != nil {
			return mistakeAt(node, fmt.Sprintf("%q is not a valid glob", node.Value))
		}
		return nil
	})
}

func (p *parser) mute(node *yaml.Node) error {
	var m mutes.Mute
	err := fields(map[string]decoder{
		"reason":    oneOf(&m.Reason, "reason", reasons.All()),
		"contexts":  p.contexts(&m.Contexts),
		"namespace": glob(&m.Namespace),
		"name":      glob(&m.Name),
		"until":     moment(&m.Until),
	})(node)
	if err == nil && m.CoversAll() {
		return mistakeAt(node, "this mute would hide every finding; give it a reason, contexts, a namespace or a name")
	}
	p.mutes = append(p.mutes, mute{m.Selector(p.Matcher), m.Until})
	return err
}

func (p *parser) acceptedGap(node *yaml.Node) error {
	known := []string{"*"}
	for _, info := range kinds.Resources {
		if info.Access == kinds.Required && !slices.Contains(known, info.Plural) {
			known = append(known, info.Plural)
		}
	}
	var contexts, resources []string
	err := fields(map[string]decoder{
		"contexts": p.contexts(&contexts),
		"resources": list(func(item *yaml.Node) error {
			resources = append(resources, item.Value)
			return oneOf(new(string), "resource", known)(item)
		}),
	})(node)
	if err == nil && len(resources) == 0 {
		return mistakeAt(node, `an accepted gap needs "resources"`)
	}
	p.acceptedGaps = append(p.acceptedGaps, acceptedGap{p.someOrAll(contexts), resources})
	return err
}
