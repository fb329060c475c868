// Package text lays out styled lines in terminal cells. Every string on screen passes through
// Style.Of, which makes it harmless, so no view can forget to.
package text

import (
	"fmt"
	"hash/fnv"
	"slices"
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"

	"github.com/kubectl-fleet/kubectl-fleet/internal/text/safe"
)

// longestSpan bounds the work that one absurd name or message can cause in a frame.
const longestSpan = 16 << 10

// Span is text in one style.
type Span struct {
	text  string
	width int
	style Style
}

// Text is the span's harmless text.
func (s Span) Text() string { return s.text }

// Style is how the span looks.
func (s Span) Style() Style { return s.style }

// Line is one row of cells. Its methods return new lines and leave the old ones alone.
type Line []Span

// Of returns s, which may come from anywhere, as a line in this style.
func (style Style) Of(s string) Line {
	if s == "" {
		return nil
	}
	s = strings.Map(dropEmojiJoiners, safe.Text(safe.Clip(s, longestSpan)))
	return Line{span(s, style)}
}

// Ofn is Of with formatting.
func (style Style) Ofn(format string, number int) Line { return style.Of(fmt.Sprintf(format, number)) }

// dropEmojiJoiners removes the characters on whose width terminals disagree.
func dropEmojiJoiners(r rune) rune {
	if r > unicode.MaxLatin1 && (r == '\u200d' || r == '\ufe0f' || r >= 0x1f3fb && r <= 0x1f3ff) {
		return -1
	}
	return r
}

func span(s string, style Style) Span {
	for i := range len(s) {
		if s[i] > unicode.MaxASCII {
			return Span{s, ansi.StringWidth(s), style}
		}
	}
	return Span{s, len(s), style}
}

// Repeat is a run of n copies of one of our own one-cell symbols.
func (style Style) Repeat(symbol rune, n int) Line {
	if n <= 0 {
		return nil
	}
	return Line{{strings.Repeat(string(symbol), n), n, style}}
}

// Space is n blank cells.
func Space(n int) Line { return Plain.Repeat(' ', n) }

// Cat puts lines end to end.
func Cat(lines ...Line) Line { return slices.Concat(lines...) }

// Join puts the lines that are not empty end to end, with a separator between them.
func Join(separator Line, lines ...Line) Line {
	var joined Line
	for _, line := range lines {
		if len(line) > 0 && len(joined) > 0 {
			joined = append(joined, separator...)
		}
		joined = append(joined, line...)
	}
	return joined
}

// Width is the number of cells that l takes.
func (l Line) Width() int {
	width := 0
	for _, s := range l {
		width += s.width
	}
	return width
}

// String is l without its styles.
func (l Line) String() string {
	var b strings.Builder
	for _, s := range l {
		b.WriteString(s.text)
	}
	return b.String()
}

// Cut returns the cells in [from, to). Half of a wide character becomes a blank.
func (l Line) Cut(from, to int) Line {
	var cut Line
	at := 0
	for _, s := range l {
		start, end := max(from-at, 0), min(to-at, s.width)
		at += s.width
		switch {
		case start >= end:
		case end-start == s.width:
			cut = append(cut, s)
		default:
			cut = append(cut, s.cut(start, end)...)
		}
	}
	return cut
}

func (s Span) cut(from, to int) Line {
	head := ansi.Truncate(s.text, to, "")
	kept := span(ansi.TruncateLeft(head, from, ""), s.style)
	var lead Line
	if from > 0 && ansi.StringWidth(ansi.Truncate(head, from, "")) < from {
		kept, lead = span(ansi.TruncateLeft(head, from+1, ""), s.style), s.style.Repeat(' ', 1)
	}
	return Cat(lead, Line{kept}, s.style.Repeat(' ', to-from-lead.Width()-kept.width))
}

// Clip shortens l to width, and ends it with an ellipsis if anything was lost.
func (l Line) Clip(width int) Line {
	if l.Width() <= width {
		return l
	}
	if width <= 0 {
		return nil
	}
	return Cat(l.Cut(0, width-1), l.Cut(width-1, width)[0].style.Repeat('…', 1))
}

// Elide shortens a name in the middle, since generated names differ at their ends.
func (l Line) Elide(width int) Line {
	full := l.Width()
	if full <= width || width < 6 {
		return l.Clip(width)
	}
	tail := width * 2 / 5
	return Cat(l.Clip(width-tail), l.Cut(full-tail, full))
}

// Fit clips or pads l to exactly width.
func (l Line) Fit(width int) Line {
	l = l.Clip(width)
	return Cat(l, Space(width-l.Width()))
}

// Right is Fit with the padding on the left.
func (l Line) Right(width int) Line {
	l = l.Clip(width)
	return Cat(Space(width-l.Width()), l)
}

// Centre is Fit with the padding on both sides.
func (l Line) Centre(width int) Line { return Cat(Space((width-l.Width())/2), l).Fit(width) }

// Spread puts left and right at the two ends of width, clipping left first.
func Spread(left, right Line, width int) Line {
	if len(right) == 0 {
		return left.Fit(width)
	}
	right = right.Clip(width - 1)
	return Cat(left.Fit(width-right.Width()-1), Space(min(1, width)), right)
}

// With adds attributes to all of l.
func (l Line) With(attributes Style) Line {
	l = slices.Clone(l)
	for i := range l {
		l[i].style |= attributes
	}
	return l
}

// Dimmed is l with its colours taken away.
func (l Line) Dimmed() Line {
	l = slices.Clone(l)
	for i := range l {
		l[i].style = Faint | l[i].style&Lit
	}
	return l
}

// Light marks the characters that start at the given byte offsets of l.String(), which ascend.
func (l Line) Light(offsets []int) Line {
	if len(offsets) == 0 {
		return l
	}
	var lit Line
	base := 0
	for _, s := range l {
		start, on := 0, false
		flush := func(end int) {
			if style := s.style; end > start {
				if on {
					style |= Lit
				}
				lit = append(lit, span(s.text[start:end], style))
			}
			start = end
		}
		for i := range s.text {
			if _, hit := slices.BinarySearch(offsets, base+i); hit != on {
				flush(i)
				on = hit
			}
		}
		flush(len(s.text))
		base += len(s.text)
	}
	return lit
}

// Style is one role, which a theme gives a colour, or-ed with any attributes.
type Style uint16

// The roles.
const (
	Plain Style = iota
	Soft
	Faint
	Border
	Accent
	Critical
	Warning
	Good
	// FirstHue starts a run of Hues roles that tell contexts apart.
	FirstHue
)

// Hues is the number of context colours.
const Hues = 6

// The attributes.
const (
	Bold Style = 1 << (iota + 4)
	// Lit marks what the filter matched.
	Lit
	// Band marks the selected row.
	Band
	// Badge swaps foreground and background.
	Badge
	// Styles is one more than the largest Style.
	Styles
)

// Role is the style without its attributes.
func (style Style) Role() Style { return style & (Bold - 1) }

// Hue is a context's colour. It follows the name, so that it is the same in every run.
func Hue(name string) Style {
	hash := fnv.New32a()
	_, _ = hash.Write([]byte(name)) // a hash never fails
	return FirstHue + Style(hash.Sum32()%Hues)
}
