package text

import "hash/fnv"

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
