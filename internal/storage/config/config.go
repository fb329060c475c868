// Package config reads the optional configuration file. Its keys are a stored format: add to
// them, and never change one.
package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/storage/files"
	"github.com/kubectl-fleet/kubectl-fleet/internal/storage/mutes"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
)

const maxFileSize = 1 << 20

// Config is the file's content. The zero Config is what holds without a file.
// A list of contexts takes what --contexts takes.
type Config struct {
	// Contexts are used when no flag selects any. Exclude is left out of those.
	Contexts []string
	Exclude  []string
	// ExcludeNamespaces are globs for the namespaces whose findings are left out.
	ExcludeNamespaces []string
	// Groups name lists of contexts.
	Groups map[string][]string
	// Aliases maps a short name to the context that it stands for.
	Aliases     map[string]string
	Clustersets map[string][]string
	// Protect and ReadOnly are lists of contexts.
	Protect    []string
	ReadOnly   []string
	Thresholds Thresholds
	// Theme is one of Screen.Themes, or empty.
	Theme   string
	ASCII   bool
	Bell    bool
	NoMouse bool
	// Keys maps the name of a binding to the keys that replace its own.
	Keys map[string][]string

	// Path is the file that was read, and is empty when there was none.
	Path string

	// Lasting holds the mutes of the state file, which Muted honours too. It may be nil.
	Lasting *mutes.Store

	acceptedGaps []acceptedGap
	mutes        []mute
}

// Thresholds are zero where the file leaves them to their defaults.
type Thresholds struct{ Lag, Silence, Grace, Chronic time.Duration }

// Screen is what the terminal UI accepts, against which the file's theme and keys are checked.
type Screen struct {
	Themes, Bindings []string
	CheckKeys        func(keys map[string][]string) error
}

// Load reads the file at path or, when path is empty, the usual one, which need not exist.
func Load(path string, screen Screen) (_ *Config, err error) {
	optional := path == ""
	if optional {
		if path, err = files.Config("config.yaml"); err != nil {
			return &Config{}, nil //nolint:nilerr // A user with no home has no configuration.
		}
	}
	text, err := files.Read(path, maxFileSize)
	if optional && errors.Is(err, fs.ErrNotExist) {
		return &Config{}, nil
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read the configuration: %w", err)
	}
	return parse(path, text, screen)
}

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

// acceptedGap selects resources that the user's role is known not to see.
type acceptedGap struct {
	// context is nil for all.
	context func(string) bool
	// resources are plural names, or "*".
	resources []string
}

// Accepts reports whether a gap is expected. Only a refusal can be: a resource that times out is
// trouble, whatever the user's role.
func (c *Config) Accepts(context string, gap event.Gap) bool {
	return gap.Reason == event.CauseForbidden && slices.ContainsFunc(c.acceptedGaps, func(a acceptedGap) bool {
		return (slices.Contains(a.resources, gap.Resource) || slices.Contains(a.resources, "*")) && (a.context == nil || a.context(context))
	})
}
