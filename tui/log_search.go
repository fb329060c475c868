package tui

import (
	"regexp"

	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
	"github.com/kubectl-fleet/kubectl-fleet/tui/internal/text"
)

// pattern matches what is sought, in any case, or nothing.
func (v *logView) pattern() *regexp.Regexp {
	if v.sought == "" {
		return regexp.MustCompile(`\z.`)
	}
	return regexp.MustCompile("(?i)" + regexp.QuoteMeta(v.sought))
}

func (v *logView) wrap(width int) (wrapped []text.Line) {
	pattern := v.pattern()
	v.starts = v.starts[:0]
	for i, logged := range v.lines {
		line := text.Plain.Of(logged)
		var lit []int
		for _, span := range pattern.FindAllStringIndex(line.String(), -1) {
			for at := span[0]; at < span[1]; at++ {
				lit = append(lit, at)
			}
		}
		if line = line.Light(lit); i == v.found {
			line = line.With(text.Band)
		}
		v.starts = append(v.starts, len(wrapped))
		rows := line.Wrap(width)
		wrapped = append(wrapped, text.Pad(rows, max(len(rows), 1))...)
	}
	return wrapped
}

// search goes to the last match, since a log's end is what matters.
func (v *logView) search(_ *model, sought string) {
	v.sought = sought
	v.seek(-1, -1)
}

// seek goes from one line to the next that matches, in either direction and around the ends.
func (v *logView) seek(from, step int) {
	count, pattern := len(v.lines), v.pattern()
	if count == 0 {
		return
	}
	if from < 0 {
		from = count
	}
	v.found, v.body = -1, wrappedOnce(v.wrap)
	for i := 1; i <= count; i++ {
		if at := (from + step*i + count) % count; pattern.MatchString(v.lines[at]) {
			v.found, v.reveal = at, true
			return
		}
	}
}

func (v *logView) draw(m *model, under []text.Line) []text.Line {
	width, height := m.dialogWidth(v.width), dialogRows(under)
	lines := v.body(m, width-text.Inset)
	if v.reveal && v.found >= 0 {
		v.at, v.reveal = v.starts[v.found]-height/2, false
	}
	shown, position := v.show(lines, height)
	v.atEnd = v.at+len(shown) >= len(lines)
	var notes []text.Line
	if v.sought != "" {
		matches, pattern := 0, v.pattern()
		for _, line := range v.lines {
			if pattern.MatchString(line) {
				matches++
			}
		}
		notes = append(notes, text.Accent.Of("“"+v.sought+"” in "+words.Count(matches, "line")))
	}
	if v.following && v.atEnd {
		notes = append(notes, text.Good.Of("following"))
	} else if v.following {
		notes = append(notes, text.Warning.Of("paused while you scroll"))
	}
	return m.overlay(under, text.Box{Title: v.title, Hints: text.Join(text.Faint.Of(" · "), notes...), Position: position}, text.Indent(shown), width)
}
