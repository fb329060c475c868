// Package mutes keeps the mutes made with the mute command and on screen, in a state file that all
// of a user's running instances share. The file is a stored format: add to its names, and never change one.
package mutes

import (
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/reasons"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
)

// DefaultLength is about a shift.
const DefaultLength = 8 * time.Hour

const (
	longest        = 366 * 24 * time.Hour
	longestComment = 2000
)

// Mute covers the findings that match all its fields that are set.
type Mute struct {
	ID string `json:"id"`
	// Finding is one finding's ID. Such a mute does not cover the finding once it is more severe than it was.
	Finding string `json:"finding,omitempty"`
	// Contexts are patterns, as --contexts takes them.
	Contexts []string `json:"contexts,omitempty"`
	// Namespace and Name are globs.
	Namespace string       `json:"namespace,omitempty"`
	Name      string       `json:"name,omitempty"`
	Reason    event.Reason `json:"reason,omitempty"`
	Comment   string       `json:"comment,omitempty"`
	Created   time.Time    `json:"created"`
	Until     time.Time    `json:"until"`
}

// Selects reports whether a finding matches every field but Contexts, whose patterns only the
// configuration can read.
func (m *Mute) Selects(f *event.Finding) bool { return new(m.Selector(nil)).Selects(f) }

// Matcher reports whether patterns select a context.
type Matcher func(patterns []string) func(context string) bool

// Selector is a Mute, made quick to try.
type Selector struct {
	finding         string
	reason          event.Reason
	namespace, name words.Glob
	// inContext is nil for every context.
	inContext func(string) bool
}

// Selector reads Contexts with matcher, and ignores them if that is nil.
func (m *Mute) Selector(matcher Matcher) Selector {
	s := Selector{finding: m.Finding, reason: m.Reason, namespace: words.NewGlob(m.Namespace), name: words.NewGlob(m.Name)}
	if matcher != nil && len(m.Contexts) > 0 {
		s.inContext = matcher(m.Contexts)
	}
	return s
}

// Selects reports whether a finding matches every field that is set.
func (s *Selector) Selects(f *event.Finding) bool {
	return (s.finding == "" || s.finding == f.ID) && (s.reason == "" || s.reason == f.Reason) &&
		s.namespace.Matches(f.Object.Namespace) && s.name.Matches(f.Object.Name) && (s.inContext == nil || s.inContext(f.Context))
}

// CoversAll reports whether no field narrows the mute.
func (m *Mute) CoversAll() bool {
	return m.Finding == "" && m.Namespace == "" && m.Name == "" && m.Reason == "" && len(m.Contexts) == 0
}

// Scope says what the mute covers: "ClaimPending, namespace sandbox, in eu-1".
func (m *Mute) Scope(name func(context string) string) string {
	var parts []string
	for _, part := range [][2]string{{"finding ", m.Finding}, {"", string(m.Reason)}, {"namespace ", m.Namespace}, {"name ", m.Name}} {
		if part[1] != "" {
			parts = append(parts, part[0]+part[1])
		}
	}
	var contexts []string
	for _, context := range m.Contexts {
		contexts = append(contexts, name(context))
	}
	if len(contexts) > 0 {
		parts = append(parts, "in "+strings.Join(contexts, ","))
	} else if m.Finding == "" {
		parts = append(parts, "in every cluster")
	}
	return strings.Join(parts, ", ")
}

func (m *Mute) check() error {
	if m.CoversAll() {
		return errors.New("this mute would cover every finding; give it a finding, a namespace, a reason, a name or contexts")
	}
	for _, glob := range []string{m.Namespace, m.Name} {
		if _, err := path.Match(glob, ""); err != nil {
			return fmt.Errorf("%q is not a valid glob", glob)
		}
	}
	if len(m.Comment) > longestComment {
		return fmt.Errorf("the comment is longer than the limit of %d bytes", longestComment)
	}
	if m.Until.IsZero() {
		return errors.New("a mute needs an end")
	}
	return nil
}

var days = regexp.MustCompile(`^(\d{1,4})d$`)

// ParseLength reads how long a mute lasts: a Go duration, or whole days such as 7d.
func ParseLength(text string) (time.Duration, error) {
	length, err := time.ParseDuration(text)
	if count := days.FindStringSubmatch(text); count != nil {
		n, _ := strconv.Atoi(count[1]) // the pattern admits only digits
		length, err = time.Duration(n)*24*time.Hour, nil
	}
	if err != nil || length <= 0 || length > longest {
		return 0, fmt.Errorf("want a length of time up to 366d, such as 30m, 8h or 7d, not %q", text)
	}
	return length, nil
}

var findingID = regexp.MustCompile(`^[0-9a-f]{16}$`)

// ReasonNames lists the reasons that a mute can name.
func ReasonNames() (names []string) {
	for _, reason := range reasons.All() {
		names = append(names, string(reason))
	}
	return names
}

// CheckTyped refuses the slips that would make a typed mute cover nothing, or too much. A stored
// mute is not held to it, since its reason may be another release's.
func (m *Mute) CheckTyped() error {
	if m.Finding != "" && !findingID.MatchString(m.Finding) {
		return fmt.Errorf(`%q is not a finding's ID, as "status -o json" gives it; for an object's name, use --name`, m.Finding)
	}
	if known := ReasonNames(); m.Reason != "" && !slices.Contains(known, string(m.Reason)) {
		nearest, _ := words.Nearest(string(m.Reason), known)
		return fmt.Errorf("unknown reason %q; the nearest valid one is %q", m.Reason, nearest)
	}
	if slices.ContainsFunc(m.Contexts, func(pattern string) bool { return strings.Trim(pattern, ", ") == "" }) {
		return errors.New("--contexts is empty; leave it out to match everything")
	}
	return nil
}
