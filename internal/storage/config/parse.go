package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/reasons"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/storage/mutes"
)

func parse(path string, text []byte, screen Screen) (*Config, error) {
	c := &Config{Path: path}
	if err := c.decode(text, screen); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return c, nil
}

func (c *Config) decode(text []byte, screen Screen) error {
	documents := yaml.NewDecoder(bytes.NewReader(text))
	for seen := false; ; {
		var document yaml.Node
		if err := documents.Decode(&document); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return syntaxError(err, text)
		}
		top := document.Content[0]
		if top.ShortTag() == "!!null" {
			continue
		}
		if seen {
			return mistakeAt(top, `a second document begins here; remove the "---" above it`)
		}
		seen = true
		if err := (&parser{Config: c, screen: screen}).file(top); err != nil {
			return err
		}
	}
}

var (
	unquotedPattern = regexp.MustCompile(`(^\s*-\s|:\s|[\[,])\s*[*@]`)
	errorPrefix     = regexp.MustCompile(`^yaml: (line \d+: )?`)
)

// syntaxError explains the commonest one, for which the YAML library may not even name the line.
func syntaxError(err error, text []byte) error {
	for i, line := range strings.Split(string(text), "\n") {
		if !unquotedPattern.MatchString(line) {
			continue
		}
		if alone := yaml.Unmarshal([]byte(line), &yaml.Node{}); alone != nil && problem(alone) == problem(err) {
			return &mistake{i + 1, problem(err) + "; put a pattern that starts with * or @ in quotes"}
		}
	}
	return errors.New(strings.TrimPrefix(err.Error(), "yaml: "))
}

func problem(err error) string { return errorPrefix.ReplaceAllString(err.Error(), "") }

// parser holds what can be checked only when the whole file has been read.
type parser struct {
	*Config
	screen   Screen
	patterns []*yaml.Node
}

func (p *parser) file(top *yaml.Node) error {
	err := fields(map[string]decoder{
		"contexts":          p.contexts(&p.Contexts),
		"exclude":           p.contexts(&p.Exclude),
		"excludeNamespaces": texts(&p.ExcludeNamespaces, glob),
		"groups":            p.named(&p.Groups),
		"aliases":           entries(p.alias),
		"clustersets":       p.named(&p.Clustersets),
		"protect":           p.contexts(&p.Protect),
		"readOnly":          p.contexts(&p.ReadOnly),
		"thresholds": fields(map[string]decoder{
			"lag":     duration(&p.Thresholds.Lag),
			"silence": duration(&p.Thresholds.Silence),
			"grace":   duration(&p.Thresholds.Grace),
			"chronic": duration(&p.Thresholds.Chronic),
		}),
		"acceptedGaps": list(p.acceptedGap),
		"mutes":        list(p.mute),
		"theme":        oneOf(&p.Theme, "theme", p.screen.Themes),
		"ascii":        boolean(&p.ASCII),
		"bell":         boolean(&p.Bell),
		"noMouse":      boolean(&p.NoMouse),
		"keys":         p.keys,
	})(top)
	if err != nil {
		return err
	}
	groups := p.expansion(nil)
	for _, node := range p.patterns {
		if _, _, err := groups.match([]string{node.Value}); err != nil {
			return mistakeAt(node, err.Error())
		}
	}
	return nil
}

func (p *parser) keys(node *yaml.Node) error {
	bindings := p.screen.Bindings
	p.Keys = map[string][]string{}
	err := entries(func(name, value *yaml.Node) error {
		if !slices.Contains(bindings, name.Value) {
			return unknown(name, "binding", bindings)
		}
		keys := []string{}
		err := texts(&keys, text).decode(value)
		p.Keys[name.Value] = keys
		return err
	})(node)
	if err != nil {
		return err
	}
	// Two bindings may swap their keys, so only the whole table can be judged.
	if err = p.screen.CheckKeys(p.Keys); err == nil {
		return nil
	}
	words := strings.FieldsFunc(err.Error(), func(r rune) bool { return strings.ContainsRune(" :;", r) })
	for pair := range slices.Chunk(node.Content, 2) {
		if slices.Contains(words, pair[0].Value) {
			return mistakeAt(pair[0], err.Error())
		}
	}
	return mistakeAt(node, err.Error())
}

func (p *parser) contexts(to *[]string) decoder {
	return list(scalar(func(node *yaml.Node) error {
		*to = append(*to, node.Value)
		p.patterns = append(p.patterns, node)
		return nil
	}))
}

// named reads lists of contexts, each under a name.
func (p *parser) named(to *map[string][]string) decoder {
	return entries(func(name, node *yaml.Node) error {
		var items []string
		if err := p.contexts(&items).decode(node); err != nil {
			return err
		}
		if len(items) == 0 {
			return mistakeAt(name, fmt.Sprintf("%q is empty", name.Value))
		}
		if *to == nil {
			*to = map[string][]string{}
		}
		(*to)[name.Value] = items
		return nil
	})
}

func (p *parser) alias(name, node *yaml.Node) error {
	var context string
	if err := text(&context).decode(node); err != nil {
		return err
	}
	switch {
	case name.Value == "" || slices.Contains([]byte("^@/"), name.Value[0]) || strings.ContainsAny(name.Value, "*?[,="):
		return mistakeAt(name, fmt.Sprintf("the alias %q would be read as a pattern; use a plain name", name.Value))
	case context == "":
		return mistakeAt(name, fmt.Sprintf("the alias %q names no context", name.Value))
	case p.Name(context) != context:
		return mistakeAt(name, fmt.Sprintf("the context %q already has the alias %q", context, p.Name(context)))
	}
	if p.Aliases == nil {
		p.Aliases = map[string]string{}
	}
	p.Aliases[name.Value] = context
	return nil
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
		"contexts":  p.contexts(&contexts),
		"resources": texts(&resources, func(to *string) decoder { return oneOf(to, "resource", known) }),
	})(node)
	if err == nil && len(resources) == 0 {
		return mistakeAt(node, `an accepted gap needs "resources"`)
	}
	gap := acceptedGap{resources: resources}
	if len(contexts) > 0 {
		gap.context = p.Matcher(contexts)
	}
	p.acceptedGaps = append(p.acceptedGaps, gap)
	return err
}
