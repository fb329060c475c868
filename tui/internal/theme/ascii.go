package theme

import (
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"
)

// standIns replace our symbols cell for cell, so that the layout is the same in ASCII.
var standIns = func() map[rune]byte {
	table := map[rune]byte{}
	for standIn, symbols := range map[byte]string{
		'-': "─–—▃▄", '=': "━▅", '|': "│‖", '#': "┃▆▇■", '+': "╭╮╰╯├┤┏┓┗┛┢┪✔", 'X': "✖", '!': "▲", 'i': "•", '*': "●◆★",
		'o': "○◌", '>': "→▌▶▸›", '<': "←", '~': "…▒", '.': "·▂", '_': "▁", '^': "↑", 'v': "↓▼", 'x': "×░",
		'm': "⊘", 'n': "✎", '\\': "└↳", '/': "╱", '"': "“”", '\'': "’",
	} {
		for _, symbol := range symbols {
			table[symbol] = standIn
		}
	}
	return table
}()

func toASCII(s string) string {
	var b strings.Builder
	for s != "" {
		cluster, width := ansi.FirstGraphemeCluster(s, ansi.GraphemeWidth)
		s = s[len(cluster):]
		if first := []rune(cluster)[0]; first <= unicode.MaxASCII {
			b.WriteRune(first)
		} else if standIn, ok := standIns[first]; ok {
			b.WriteByte(standIn)
		} else {
			b.WriteString(strings.Repeat("?", width))
		}
	}
	return b.String()
}

// NeedsASCII reports whether the environment names a terminal or a locale without Unicode. No
// locale at all, as in most containers, says nothing about the terminal.
func NeedsASCII(getenv func(string) string) bool {
	if term := getenv("TERM"); term == "linux" || strings.HasPrefix(term, "vt") {
		return true
	}
	for _, name := range []string{"LC_ALL", "LC_CTYPE", "LANG"} {
		if locale := strings.ToLower(getenv(name)); locale != "" {
			return locale == "c" || locale == "posix" || strings.Contains(locale, ".") && !strings.Contains(locale, "utf")
		}
	}
	return false
}
