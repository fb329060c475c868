package report

import (
	"strings"
	"time"
	"unicode"

	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
)

// clock leaves out the date when it is that of the whole report.
func (r *Report) clock(t time.Time) string {
	day := t.UTC().Format(time.DateOnly)
	if day == r.From.Format(time.DateOnly) && day == r.Until.Format(time.DateOnly) {
		return t.UTC().Format(time.TimeOnly)
	}
	return t.UTC().Format(time.DateTime)
}

func inWords(reason event.Reason) string {
	var text strings.Builder
	for i, letter := range reason {
		if i > 0 && unicode.IsUpper(letter) {
			text.WriteByte(' ')
		}
		text.WriteRune(unicode.ToLower(letter))
	}
	return text.String()
}

func subject(f *event.Finding) string { return string(f.Reason) + " on " + f.Object.Title() }

func describe(f *event.Finding) string {
	if f.Brief == "" {
		return subject(f)
	}
	return subject(f) + ": " + f.Brief
}

func (r *Report) onset(s Span) string {
	switch {
	case s.AlreadyWrong && !s.Began.IsZero():
		return "began at about " + r.clock(s.Began) + ", before recording"
	case s.AlreadyWrong:
		return "already wrong when recording began"
	case s.Estimated:
		return "began at about " + r.clock(s.Began)
	}
	return "began at " + r.clock(s.Began)
}

func (r *Report) ending(s Span) string {
	switch {
	case s.Ended.IsZero():
		return "still open at the end"
	case s.Continued:
		return "went on under another cause from " + r.clock(s.Ended)
	case s.EndUnobserved:
		return "ended unobserved before " + r.clock(s.Ended)
	case s.Began.IsZero():
		return "ended at " + r.clock(s.Ended)
	}
	return "ended at " + r.clock(s.Ended) + " after " + words.Elapsed(s.Ended.Sub(s.Began))
}

func (r *Report) course(s Span) string { return r.onset(s) + ", " + r.ending(s) }
