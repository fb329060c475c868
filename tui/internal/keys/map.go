package keys

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// Map is the table with the user's changes.
type Map struct {
	Groups       []Group
	byName       map[Name]Binding
	main, dialog map[string]Name
}

var keyPattern = regexp.MustCompile(`^(ctrl\+)?(alt\+)?(shift\+)?([^\s\pC]|enter|esc|tab|space|backspace|delete|insert|` +
	`up|down|left|right|home|end|pgup|pgdown|f[1-9]|f1[0-2])$`)

// New replaces the keys of the named bindings. An empty list leaves a binding to the palette.
func New(remapped map[string][]string) (*Map, error) {
	m := &Map{Groups: Defaults(), byName: map[Name]Binding{}, main: map[string]Name{}, dialog: map[string]Name{}}
	unused := maps.Clone(remapped)
	var last []*Binding
	for _, group := range m.Groups {
		for i := range group.Bindings {
			binding, owners := &group.Bindings[i], m.dialog
			if !group.Dialog {
				owners = m.main
				if keys, ok := remapped[string(binding.Name)]; ok {
					binding.Keys = keys
					delete(unused, string(binding.Name))
				}
			}
			if _, chosen := remapped[string(binding.Name)]; !chosen && slices.Contains(yielding, binding.Name) {
				last = append(last, binding)
				continue
			}
			if err := claim(owners, *binding); err != nil {
				return nil, err
			}
			m.byName[binding.Name] = *binding
		}
	}
	for _, binding := range last {
		m.claimIfFree(binding)
	}
	if len(unused) > 0 {
		return nil, fmt.Errorf("no binding is named %q; docs/keys.md lists the names", slices.Sorted(maps.Keys(unused))[0])
	}
	return m, nil
}

// yielding bindings give up a default key that the user has bound to something else, so that a
// configuration written before they existed stays valid.
var yielding = []Name{Service, Pods, Logs, Mutes, CopyFix, Handover, Rollback, WhatIf, Changes}

func (m *Map) claimIfFree(binding *Binding) {
	binding.Keys = slices.DeleteFunc(slices.Clone(binding.Keys), func(key string) bool {
		owner, taken := m.main[key]
		return taken && !share(owner, binding.Name)
	})
	for _, key := range binding.Keys {
		m.main[key] = binding.Name
	}
	m.byName[binding.Name] = *binding
}

// share reports whether two bindings may have one key: moving right applies only in the matrix.
func share(a, b Name) bool { return a == Right && b == Logs || a == Logs && b == Right }

func claim(owners map[string]Name, binding Binding) error {
	writes := slices.Contains(Remedies, binding.Name) || binding.Name == Undo
	for _, key := range binding.Keys {
		owner, taken := owners[key]
		switch {
		case !keyPattern.MatchString(key):
			return fmt.Errorf("%s: %q is not a key; write one such as x, X, ctrl+x, f5 or space", binding.Name, key)
		case strings.HasPrefix(key, "shift+") && len(key) == len("shift+x"):
			return fmt.Errorf("%s: write the character that %s types, such as X", binding.Name, key)
		case key == "ctrl+c":
			return fmt.Errorf("%s: ctrl+c always quits", binding.Name)
		case writes && slices.Contains([]string{"ctrl+h", "ctrl+j", "ctrl+k", "ctrl+l", "ctrl+d"}, key):
			return fmt.Errorf("%s: %s is too easily pressed for tmux or the shell to start an action", binding.Name, key)
		case taken && share(owner, binding.Name):
			owners[key] = Logs
			continue
		case taken && owner != binding.Name:
			return fmt.Errorf("%q is bound to both %s and %s; give one of them another key", key, owner, binding.Name)
		}
		owners[key] = binding.Name
	}
	return nil
}

// Find returns what a key does on the main screen, or "".
func (m *Map) Find(key string) Name { return m.main[key] }

// FindInMatrix is Find with the cursor in the export matrix.
func (m *Map) FindInMatrix(key string) Name {
	if slices.Contains(m.byName[Right].Keys, key) {
		return Right
	}
	return m.main[key]
}

// FindInDialog is Find with the action dialog's own keys first.
func (m *Map) FindInDialog(key string) Name {
	if name, ok := m.dialog[key]; ok {
		return name
	}
	return m.main[key]
}

// Binding returns the named binding.
func (m *Map) Binding(name Name) Binding { return m.byName[name] }

// Key is what a hint tells the user to press for the named binding.
func (m *Map) Key(name Name) string {
	if keys := m.byName[name].Keys; len(keys) > 0 {
		return keys[0]
	}
	return ":" + string(name)
}
