// Package theme turns styled lines into what a terminal reads.
package theme

import (
	"strings"

	"charm.land/lipgloss/v2"

	"github.com/kubectl-fleet/kubectl-fleet/tui/internal/text"
)

// The themes. Auto picks among the others by what the terminal reports.
const (
	Auto  = "auto"
	Dark  = "dark"
	Light = "light"
	ANSI  = "16"
	Mono  = "mono"
)

// Names lists the themes.
var Names = []string{Auto, Dark, Light, ANSI, Mono}

// palette holds a colour for each role. Plain has none, and so is the terminal's own.
type palette struct {
	roles [text.FirstHue + text.Hues]string
	band  string
}

// Without red-green vision, Good stands apart by leaning to blue, and Critical by being darker than Warning.
// Context hues avoid both, and Warning's yellow.
var palettes = map[string]palette{
	Dark: {band: "#2b3350", roles: [...]string{"", "#a3acc2", "#78819a", "#4a5270", "#7aa2f7", "#ff7361", "#f0c850", "#45cfc0",
		"#8fb8ff", "#c4a3ff", "#7fd4f0", "#eba0dc", "#cfc0a8", "#a5cdb8"}},
	Light: {band: "#dfe7fa", roles: [...]string{"", "#4a5268", "#6f778c", "#aab1c4", "#2458d3", "#a00f0f", "#946f00", "#00756f",
		"#2a5db0", "#7040c0", "#0a6c94", "#a0308c", "#6b5a45", "#3f6b58"}},
	// The accent has no colour here: many 16-colour palettes have a blue that is unreadable on black.
	ANSI: {roles: [...]string{text.Critical: "9", text.Warning: "3", text.Good: "6", text.FirstHue + text.Hues - 1: ""}},
	Mono: {},
}

// Theme renders lines. It keeps each style's escape sequence, since asking Lip Gloss for every
// span would be most of a frame's cost.
type Theme struct {
	palette palette
	ascii   bool
	escapes [text.Styles]*escapes
}

type escapes struct{ start, end string }

// New returns the named theme, which must not be Auto.
func New(name string, ascii bool) *Theme { return &Theme{palette: palettes[name], ascii: ascii} }

// Render writes a whole screen.
func (t *Theme) Render(lines []text.Line) string {
	var b strings.Builder
	for i, line := range lines {
		if i > 0 {
			b.WriteByte('\n')
		}
		current := t.escape(text.Plain)
		for _, span := range line {
			if next := t.escape(span.Style()); next != current {
				b.WriteString(current.end)
				b.WriteString(next.start)
				current = next
			}
			if t.ascii {
				b.WriteString(toASCII(span.Text()))
			} else {
				b.WriteString(span.Text())
			}
		}
		b.WriteString(current.end)
	}
	return b.String()
}

func (t *Theme) escape(style text.Style) *escapes {
	if t.escapes[style] == nil {
		start, end, _ := strings.Cut(t.style(style).Render("#"), "#")
		t.escapes[style] = &escapes{start, end}
	}
	return t.escapes[style]
}

func (t *Theme) style(style text.Style) lipgloss.Style {
	role, has := style.Role(), func(attribute text.Style) bool { return style&attribute != 0 }
	s := lipgloss.NewStyle().Bold(has(text.Bold | text.Lit)).Underline(has(text.Lit)).Reverse(has(text.Badge))
	if has(text.Band) && t.palette.band == "" {
		// Colours in reverse video would stripe the row.
		return s.Reverse(!has(text.Badge))
	}
	if has(text.Band) {
		s = s.Background(lipgloss.Color(t.palette.band))
	}
	if has(text.Lit) {
		role = text.Warning
	}
	if colour := t.palette.roles[role]; colour != "" {
		return s.Foreground(lipgloss.Color(colour))
	}
	return s.Faint(role == text.Faint || role == text.Border).Bold(s.GetBold() || role == text.Critical || role == text.Accent)
}
