package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

func parse(path string, text []byte) (*Config, error) {
	c := &Config{Path: path}
	if err := c.decode(text); err != nil {
		return nil, fmt.Errorf("%s: %s", path, strings.TrimPrefix(err.Error(), "yaml: "))
	}
	return c, nil
}

func (c *Config) decode(text []byte) error {
	documents := yaml.NewDecoder(bytes.NewReader(text))
	for seen := false; ; {
		var document yaml.Node
		if err := documents.Decode(&document); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		top := document.Content[0]
		if top.ShortTag() == "!!null" {
			continue
		}
		if seen {
			return mistakeAt(top, `a second document begins here; remove the "---" above it`)
		}
		seen = true
		if err := (&parser{Config: c}).file(top); err != nil {
			return err
		}
	}
}

// parser holds what can be checked only when the whole file has been read.
type parser struct {
	*Config
	patterns []*yaml.Node
}

func (p *parser) file(top *yaml.Node) error {
	return fields(map[string]decoder{
		"contexts":    p.contexts(&p.Contexts),
		"exclude":     p.contexts(&p.Exclude),
		"groups":      named(&p.Groups, p.contexts),
		"aliases":     entries(p.alias),
		"clustersets": named(&p.Clustersets, p.contexts),
		"protect":     p.contexts(&p.Protect),
		"readOnly":    p.contexts(&p.ReadOnly),
		"thresholds": fields(map[string]decoder{
			"lag":     duration(&p.Thresholds.Lag),
			"silence": duration(&p.Thresholds.Silence),
			"grace":   duration(&p.Thresholds.Grace),
		}),
		"acceptedGaps": list(p.acceptedGap),
		"mutes":        list(p.mute),
		"theme":        oneOf(&p.Theme, "theme", Themes),
		"ascii":        boolean(&p.ASCII),
		"bell":         boolean(&p.Bell),
		"keys":         named(&p.Keys, words),
	})(top)
}

func words(to *[]string) decoder {
	return list(scalar(func(node *yaml.Node) error {
		*to = append(*to, node.Value)
		return nil
	}))
}

func (p *parser) contexts(to *[]string) decoder {
	return list(scalar(func(node *yaml.Node) error {
		*to = append(*to, node.Value)
		p.patterns = append(p.patterns, node)
		return nil
	}))
}

func named(to *map[string][]string, value func(*[]string) decoder) decoder {
	return entries(func(name, node *yaml.Node) error {
		var items []string
		if err := value(&items).decode(node); err != nil {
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
