package config

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
)

// A decoder stores one YAML value. The file is walked by hand, and not unmarshalled, so that
// every mistake can name its line in the file's own words.
type decoder func(*yaml.Node) error

// mistake is an error on one line of the file.
type mistake struct {
	line int
	text string
}

func (m *mistake) Error() string { return fmt.Sprintf("line %d: %s", m.line, m.text) }

func mistakeAt(node *yaml.Node, text string) error { return &mistake{node.Line, text} }

func unknown(node *yaml.Node, what string, valid []string) error {
	nearest, _ := words.Nearest(node.Value, valid)
	return mistakeAt(node, fmt.Sprintf("unknown %s %q; the nearest valid one is %q", what, node.Value, nearest))
}

// decode follows an alias, and skips a key that has no value.
func (d decoder) decode(node *yaml.Node) error {
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	if node.ShortTag() == "!!null" {
		return nil
	}
	return d(node)
}

func entries(each func(key, value *yaml.Node) error) decoder {
	return func(node *yaml.Node) error {
		if node.Kind != yaml.MappingNode {
			return mistakeAt(node, `want "key: value" lines here`)
		}
		lines := map[string]int{}
		for pair := range slices.Chunk(node.Content, 2) {
			key := pair[0]
			if first, repeated := lines[key.Value]; repeated {
				return mistakeAt(key, fmt.Sprintf("%q is already set on line %d", key.Value, first))
			}
			lines[key.Value] = key.Line
			if err := each(key, pair[1]); err != nil {
				return err
			}
		}
		return nil
	}
}

func fields(known map[string]decoder) decoder {
	return entries(func(key, value *yaml.Node) error {
		field, ok := known[key.Value]
		if !ok {
			return unknown(key, "key", slices.Sorted(maps.Keys(known)))
		}
		return field.decode(value)
	})
}

// list also takes a single item in place of a list of one.
func list(item decoder) decoder {
	return func(node *yaml.Node) error {
		if node.Kind != yaml.SequenceNode {
			return item(node)
		}
		for _, child := range node.Content {
			if err := item.decode(child); err != nil {
				return err
			}
		}
		return nil
	}
}

// texts is a list whose items are each read by item, and appended.
func texts(to *[]string, item func(*string) decoder) decoder {
	return list(func(node *yaml.Node) error {
		*to = append(*to, "")
		return item(&(*to)[len(*to)-1])(node)
	})
}

func scalar(store decoder) decoder {
	return func(node *yaml.Node) error {
		if node.Kind != yaml.ScalarNode || node.Value == "" {
			return mistakeAt(node, "want a single value here")
		}
		return store(node)
	}
}

func text(to *string) decoder {
	return scalar(func(node *yaml.Node) error {
		*to = node.Value
		return nil
	})
}

func oneOf[Word ~string](to *Word, what string, valid []Word) decoder {
	return scalar(func(node *yaml.Node) error {
		if *to = Word(node.Value); slices.Contains(valid, *to) {
			return nil
		}
		words := make([]string, len(valid))
		for i, word := range valid {
			words[i] = string(word)
		}
		return unknown(node, what, words)
	})
}

func boolean(to *bool) decoder {
	return scalar(func(node *yaml.Node) error {
		if node.Decode(to) != nil {
			return mistakeAt(node, fmt.Sprintf("want true or false, not %q", node.Value))
		}
		return nil
	})
}

func duration(to *time.Duration) decoder {
	return scalar(func(node *yaml.Node) (err error) {
		if *to, err = time.ParseDuration(node.Value); err != nil || *to <= 0 {
			return mistakeAt(node, fmt.Sprintf("want a length of time above zero, such as 30s or 2m, not %q", node.Value))
		}
		return nil
	})
}

func moment(to *time.Time) decoder {
	return scalar(func(node *yaml.Node) (err error) {
		layout := time.DateOnly
		if strings.Contains(node.Value, "T") {
			layout = time.RFC3339
		}
		if *to, err = time.Parse(layout, node.Value); err != nil {
			return mistakeAt(node, fmt.Sprintf("want a time such as 2027-01-05 or 2027-01-05T08:00:00Z, not %q", node.Value))
		}
		return nil
	})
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
