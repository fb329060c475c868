package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
)

// reading is how a finding read at one time.
type reading struct {
	at       time.Time
	severity event.Severity
	cause    event.FindingCause
	brief    string
}

func readingOf(at time.Time, f *event.Finding) reading {
	return reading{at, f.Severity, f.Cause, f.Brief}
}

func (g reading) describe(p *Problem) string { return words.Join(": ", subject(p.Finding), g.brief) }

// tellIncident tells causes first, which is the order that entries of one time keep.
func (b *builder) tellIncident(i *Incident) {
	for _, e := range i.edits {
		b.tell(Entry{Time: e.Time, Type: "edit", Context: e.context, Text: e.describe(), Folded: i.folded(), like: string(e.Field)})
	}
	for _, p := range i.problems {
		f := p.Finding
		tell := func(at time.Time, entryType string, severity event.Severity, text string) {
			b.tell(Entry{Time: at, Type: entryType, Context: f.Context, Severity: severity, Text: text, Folded: i.folded(), like: string(f.Reason),
				key: p == i.Root && len(i.problems) > 1 && len(p.periods) == 1 && entryType != "changed"})
		}
		for n, lasted := range p.periods {
			at, entryType, text := b.opening(p, n)
			tell(at, entryType, p.openings[n].severity, text)
			was := p.openings[n].severity
			for _, step := range p.stepsIn(n) {
				if text = step.describe(p); step.severity != was {
					text += " (was " + string(was) + ")"
				}
				tell(step.at, "changed", step.severity, text)
				was = step.severity
			}
			if text = closing(p, n); text != "" {
				tell(lasted.until, "resolved", "", text)
			}
		}
	}
}

// opening words the start of one of p's periods. What was learned later is dated as such.
func (b *builder) opening(p *Problem, n int) (at time.Time, entryType, text string) {
	const promptly = 2 * time.Second
	first, at := p.openings[n], p.periods[n].from
	switch {
	case n == 0 && p.earlier != nil:
		return p.Noticed, "changed", first.describe(p) + " (was " + string(p.earlier.Finding.Reason) + ")"
	case n == 0 && p.AlreadyWrong:
		entryType = "already-wrong"
	}
	if text = first.describe(p); first.at.Sub(at) > promptly {
		text = words.Join(": ", subject(p.Finding)+", noticed at "+b.clock(first.at), first.brief)
	}
	if n == 0 && p.Estimated {
		text += " (the time is an estimate)"
	}
	return at, cmp.Or(entryType, "began"), text
}

// closing words the end of one of p's periods, if it had one.
func closing(p *Problem, n int) string {
	lasted, last := p.periods[n], n == len(p.periods)-1
	switch text := subject(p.Finding) + ", after " + words.Elapsed(lasted.until.Sub(lasted.from)); {
	case lasted.until.IsZero(), last && p.Became != "":
		return ""
	case last && p.EndUnobserved:
		return subject(p.Finding) + ", at some time while it was not observed"
	case n == 0 && p.AlreadyWrong:
		return text + " or more"
	default:
		return text
	}
}

func (r *Report) timelineSection() section {
	s := section{ID: "timeline", Title: "Timeline", Empty: "Nothing happened that was above info.", Columns: []string{"Time (UTC)", "Cluster", "Event", "What"}}
	entries := r.condense(r.Timeline)
	// They are no events, and have a section of their own.
	if events := without(entries, func(e Entry) bool { return e.Type == "already-wrong" }); len(entries)-len(events) > maxOldStories {
		entries, s.Empty = events, "Nothing began or ended that was above info."
	}
	// When there is too much, what people did and the causes stay, and then how it began and how it ended.
	stays := func(e Entry) bool { return e.Type == "note" || e.Type == "action" || e.key }
	others := len(slices.DeleteFunc(slices.Clone(entries), stays))
	room := r.room(timelineRows)
	room = max(room/2, room-(len(entries)-others))
	n := 0
	for _, e := range entries {
		if !stays(e) {
			if n++; n > room-room/3 && n <= others-room/3 {
				s.left++
				continue
			}
		}
		label := words.Join(": ", strings.ReplaceAll(e.Type, "-", " "), string(e.Severity))
		s.Rows = append(s.Rows, []cell{{r.clock(e.Time), "time"}, r.clusterCell(e.Context), {label, cmp.Or(string(e.Severity), e.Type)}, {Text: e.Text}})
	}
	return s
}

// condense keeps the first two of a burst of like entries, and counts the rest on the second.
func (r *Report) condense(timeline []Entry) (entries []Entry) {
	const shown, burstLength = 2, time.Minute
	type likeness struct {
		entryType, context, like string
		severity                 event.Severity
	}
	type burst struct {
		began time.Time
		count int
		row   int
		text  string
	}
	bursts := map[likeness]*burst{}
	for _, e := range timeline {
		key := likeness{e.Type, e.Context, e.like, e.Severity}
		if bursts[key] == nil || e.like == "" || e.Time.Sub(bursts[key].began) > burstLength {
			bursts[key] = &burst{began: e.Time}
		}
		b := bursts[key]
		if b.count++; b.count <= shown {
			b.row, b.text, entries = len(entries), e.Text, append(entries, e)
		} else {
			entries[b.row].Text = fmt.Sprintf("%s; and %d more like it by %s", b.text, b.count-shown, r.clock(e.Time))
		}
	}
	return entries
}
