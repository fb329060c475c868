// Package config reads the optional configuration file. Its keys are a stored format: add to
// them, and never change one.
package config

import (
	"errors"
	"fmt"
	"io/fs"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/storage/files"
	"github.com/kubectl-fleet/kubectl-fleet/internal/storage/mutes"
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
