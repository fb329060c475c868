// Package match is the fuzzy filter.
package match

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/sahilm/fuzzy"

	"github.com/kubectl-fleet/kubectl-fleet/tui/internal/text"
)

// Query is a list of words, each of which must match one field of a row or, after a "!", none.
type Query []Word

// Word is one word of a Query, in lower case.
type Word string

// Parse splits what the user typed.
func Parse(typed string) Query {
	var query Query
	for word := range strings.FieldsSeq(strings.ToLower(typed)) {
		if word != "!" {
			query = append(query, Word(word))
		}
	}
	return query
}

// Admits reports whether a row is shown. matches says whether a word is in one of its fields.
func (q Query) Admits(matches func(Word) bool) bool {
	return !slices.ContainsFunc(q, func(w Word) bool { return w.Excludes() == matches(w) })
}

// Excludes reports whether the word hides what it matches. Such a word matches only where it is
// spelt out, since a fuzzy match would hide rows that the user never meant.
func (w Word) Excludes() bool { return strings.HasPrefix(string(w), "!") }

func (w Word) spelledIn(s string) bool { return strings.Contains(strings.ToLower(s), string(w[1:])) }

// shortWord is the most letters that must be spelt out. So few are scattered through many names.
const shortWord = 4

// InName reports whether the word's letters appear in order and close together in parts, read as one name. The
// fuzzy library also scores each candidate, which is too slow for every finding on every key.
func (w Word) InName(parts ...string) bool {
	if w.Excludes() {
		return w.spelledIn(strings.Join(parts, ""))
	}
	rest := string(w)
	for _, part := range parts {
		rest, _ = consume(rest, part)
	}
	return rest == "" && w.within(strings.Join(parts, ""), len(w)-3)
}

// InProse is InName for a phrase. The letters must lie closer still, since a sentence has so many.
func (w Word) InProse(phrase string) bool {
	if w.Excludes() {
		return w.spelledIn(phrase)
	}
	return w.within(phrase, 2)
}

// within reports whether phrase holds the word with at most slack other bytes among its letters.
func (w Word) within(phrase string, slack int) bool {
	if utf8.RuneCountInString(string(w)) <= shortWord {
		slack = 0
	}
	for {
		rest, end := consume(string(w), phrase)
		if rest != "" {
			return false
		}
		start := max(0, end-len(w)-slack)
		if rest, _ = consume(string(w), phrase[start:end]); rest == "" {
			return true
		}
		phrase = phrase[start+1:]
	}
}

// consume strikes off the letters of word as it finds them in s, and returns the rest with the
// offset in s after the last letter.
func consume(word, s string) (rest string, end int) {
	for word != "" {
		size := 1
		if want := word[0]; want < utf8.RuneSelf {
			// Setting this bit folds an ASCII letter's case.
			var fold byte
			if 'a' <= want && want <= 'z' {
				fold = 'a' - 'A'
			}
			for end < len(s) && s[end]|fold != want {
				end++
			}
			if end == len(s) {
				break
			}
			end++
		} else {
			var want rune
			want, size = utf8.DecodeRuneInString(word)
			at := strings.IndexFunc(s[end:], func(r rune) bool { return unicode.ToLower(r) == want })
			if at < 0 {
				break
			}
			_, found := utf8.DecodeRuneInString(s[end+at:])
			end += at + found
		}
		word = word[size:]
	}
	return word, end
}

// LightName marks what the query matches in a name.
func (q Query) LightName(name text.Line) text.Line {
	return q.light(name, func(w Word, s string) bool { return w.InName(s) })
}

// LightProse marks what the query matches in a phrase.
func (q Query) LightProse(phrase text.Line) text.Line { return q.light(phrase, Word.InProse) }

func (q Query) light(line text.Line, matches func(Word, string) bool) text.Line {
	if len(q) == 0 {
		return line
	}
	plain := line.String()
	lower := strings.ToLower(plain)
	var offsets []int
	for _, word := range q {
		if word.Excludes() {
			continue
		}
		if at := strings.Index(lower, string(word)); at >= 0 && len(lower) == len(plain) {
			for i := range len(word) {
				offsets = append(offsets, at+i)
			}
		} else if matches(word, plain) {
			for _, found := range fuzzy.Find(string(word), []string{plain}) {
				offsets = append(offsets, found.MatchedIndexes...)
			}
		}
	}
	slices.Sort(offsets)
	return line.Light(offsets)
}
