package words

import (
	"math"
	"slices"
	"strings"
	"unicode"
)

// Nearest returns the candidate that is spelt most like word, and whether the two are alike
// enough for word to be a slip of the hand.
func Nearest(word string, candidates []string) (nearest string, similar bool) {
	const longestCompared = 100
	word = strings.ToLower(word[:min(len(word), longestCompared)])
	least := -1
	for _, candidate := range candidates {
		if edits := Distance(word, strings.ToLower(candidate)); least < 0 || edits < least {
			nearest, least = candidate, edits
		}
	}
	return nearest, least >= 0 && least <= max(1, len(word)/3)
}

// Distance counts the insertions, deletions, replacements and swaps that turn a into b.
func Distance(a, b string) int {
	// Three rows of the table are enough, and those of a name fit on the stack.
	var room [3][64]int
	older, above, row := slices.Grow(room[0][:0], len(b)+1), slices.Grow(room[1][:0], len(b)+1), slices.Grow(room[2][:0], len(b)+1)
	for i := range len(a) + 1 {
		older, above, row = above, row, older[:len(b)+1]
		for j := range row {
			switch {
			case i == 0 || j == 0:
				row[j] = i + j
			case a[i-1] == b[j-1]:
				row[j] = above[j-1]
			case i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1]:
				row[j] = 1 + min(older[j-2], above[j], row[j-1])
			default:
				row[j] = 1 + min(above[j-1], above[j], row[j-1])
			}
		}
	}
	return row[len(b)]
}

var punctuation = strings.NewReplacer("-", "", "_", "", ".", "")

// Misspelt reports whether two names are a slip of the hand apart. Those that differ only in a number are two things.
func Misspelt(a, b string) bool {
	const shortest = 4
	if math.Abs(float64(len(a)-len(b))) > 3 {
		return false
	}
	a, b = punctuation.Replace(strings.ToLower(a)), punctuation.Replace(strings.ToLower(b))
	if a == b {
		return true
	}
	letters := func(r rune) rune {
		if unicode.IsDigit(r) {
			return -1
		}
		return r
	}
	if max(len(a), len(b)) < shortest || strings.Map(letters, a) == strings.Map(letters, b) {
		return false
	}
	return Distance(a, b) <= min(2, max(1, len(a)/5))
}

// Stem is a name without the ending that says what kind of object it names.
func Stem(name string) string {
	for _, ending := range []string{"-service", "-svc", "-deployment", "-deploy", "-headless", "-external", "-nodeport", "-lb", "-app"} {
		name = strings.TrimSuffix(name, ending)
	}
	return name
}
