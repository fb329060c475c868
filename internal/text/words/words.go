// Package words puts counts, lists and times into sentences, the same way everywhere.
package words

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Count is "1 pod" or "3 pods".
func Count(n int, noun string) string {
	return strconv.Itoa(n) + " " + noun + Agree(n, "", "s")
}

// Agree picks the form that goes with n.
func Agree(n int, one, many string) string {
	if n == 1 {
		return one
	}
	return many
}

// List is "a, b and c", or "a, b, c, d, e and 7 more".
func List(names []string) string { return ListAtMost(names, 5) }

// ListAtMost is List with another limit. It never says "1 more", since the name is no longer.
func ListAtMost(names []string, most int) string {
	switch last := len(names) - 1; {
	case last <= 0:
		return strings.Join(names, "")
	case last > most:
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	default:
		return strings.Join(names[:last], ", ") + " and " + names[last]
	}
}

// Some is a list for a narrow cell: "a, b +3".
func Some(names []string, few int) string {
	if len(names) <= few {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s +%d", strings.Join(names[:few], ", "), len(names)-few)
}

// Each words every item. It never returns nil.
func Each[T any](items []T, word func(T) string) []string {
	worded := make([]string, len(items))
	for i, item := range items {
		worded[i] = word(item)
	}
	return worded
}

// Group gathers the items that have the same key, so that one sentence can tell of them. It keeps their order.
func Group[T any, K comparable](items []T, key func(T) K) (groups [][]T) {
	position := map[K]int{}
	for _, item := range items {
		k := key(item)
		at, known := position[k]
		if !known {
			at, groups = len(groups), append(groups, nil)
			position[k] = at
		}
		groups[at] = append(groups[at], item)
	}
	return groups
}

// ListOf is ListAtMost for a list of which only the start is at hand.
func ListOf(first []string, total, most int) string {
	if total > len(first) && len(first) >= most {
		return fmt.Sprintf("%s and %d more", strings.Join(first[:most], ", "), total-most)
	}
	return ListAtMost(first, most)
}

// Join joins the parts that are not empty.
func Join(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(parts), func(part string) bool { return part == "" }), separator)
}

// ContainsAny reports whether text has one of the fragments, in any case.
func ContainsAny(text string, fragments ...string) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc(fragments, func(fragment string) bool { return strings.Contains(text, strings.ToLower(fragment)) })
}

// Capital begins a text as a sentence begins.
func Capital(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	if size == 0 {
		return ""
	}
	return string(unicode.ToUpper(first)) + text[size:]
}
