package tui

import (
	"cmp"
	"strings"

	"github.com/charmbracelet/colorprofile"

	"github.com/kubectl-fleet/kubectl-fleet/tui/internal/theme"
)

// look chooses the theme from the options and from what the terminal tells.
type look struct {
	theme   *theme.Theme
	chosen  string
	ascii   bool
	dark    bool
	profile colorprofile.Profile
}

func newLook(options Options, getenv func(string) string) look {
	l := look{chosen: cmp.Or(options.Theme, theme.Auto), ascii: options.ASCII || theme.NeedsASCII(getenv), profile: colorprofile.TrueColor}
	if getenv("NO_COLOR") != "" {
		l.chosen = theme.Mono
	}
	// Terminals that do not answer the query for their background may still set this.
	l.dark = !strings.HasSuffix(getenv("COLORFGBG"), ";15") && !strings.HasSuffix(getenv("COLORFGBG"), ";7")
	l.choose(l.chosen)
	return l
}

func (l *look) choose(name string) {
	l.chosen = name
	switch {
	case name == theme.Mono || l.profile < colorprofile.ANSI:
		name = theme.Mono
	case l.profile == colorprofile.ANSI:
		name = theme.ANSI
	case name == theme.Auto && l.dark:
		name = theme.Dark
	case name == theme.Auto:
		name = theme.Light
	}
	l.theme = theme.New(name, l.ascii)
}
