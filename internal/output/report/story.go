package report

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
)

// What a story has room for. JSON has everything.
const (
	maxLines    = 4
	maxBranches = 12
	maxSiblings = 5
)

// incidentSection tells the first incidents as stories, and lists the rest.
func (r *Report) incidentSection(s section, incidents []*Incident, stories int) section {
	s.Columns = []string{"Severity", "Also", "Course", "ID"}
	for n, i := range incidents {
		if n < stories {
			s.Stories = append(s.Stories, r.story(i))
		} else {
			s.Rows = append(s.Rows, []cell{severityCell(i.Severity), {Text: i.Headline}, {Text: r.course(i.Span)}, {Text: i.ID}})
		}
	}
	return s
}

// story tells what changed, the first symptom, the cause, the impact, the actions and the recovery.
func (r *Report) story(i *Incident) story {
	root, f := i.Root, i.told.Root
	entry := story{Title: i.Headline, Badge: string(i.Severity), Lead: words.Capital(r.course(i.Span)) + "."}
	if i.Began.IsZero() && f.OlderThan(0, r.From) {
		entry.Lead += " The cluster's own timestamps suggest " + words.Timestamp(f.Since) + "."
	}
	if root.Times > 1 {
		entry.Lead += fmt.Sprintf(" It opened %d times.", root.Times)
	}
	entry.addOr("What changed", r.edits(i), "No change was seen before it.")
	entry.add("First symptom", r.firstSymptom(i))
	entry.add("Cause", words.Join(". ", words.Join(": ", string(f.Cause), subject(f)), f.Summary))
	entry.add("Observed", f.Evidence...)
	entry.add("Inferred", f.Inferred...)
	entry.addOr("Impact", words.Each(i.Impact, r.impactLine), "No Service or workload was seen to be down or degraded.")
	if len(i.HealthyIn) > 0 {
		entry.add("Healthy throughout", words.List(r.names(i.HealthyIn)))
	}
	if room := maxBranches; len(i.problems) > 1 {
		entry.Facts = append(entry.Facts, fact{Label: "Chain of causes", Chain: r.branches(i.roots(), f.Context, &room)})
	}
	if done := r.done(i); r.single && len(done) > 0 {
		entry.add("What was done", words.Count(len(done), "action")+", listed below.")
	} else {
		entry.addOr("What was done", done, "Nothing was recorded.")
	}
	entry.add("Recovery", r.recovery(i))
	if open := slices.IndexFunc(i.problems, func(p *Problem) bool { return p.Ended.IsZero() }); open >= 0 && i.Ended.IsZero() {
		entry.add("Advice", i.problems[open].latest.Advice)
		entry.add("Fix", i.problems[open].latest.Fix)
	}
	if !r.Redacted {
		entry.add("ID", i.ID)
	}
	return entry
}

func (s *story) add(label string, lines ...string) {
	if len(lines) > maxLines {
		lines = append(slices.Clone(lines[:maxLines-1]), fmt.Sprintf("and %d more", len(lines)-maxLines+1))
	}
	if strings.Join(lines, "") != "" {
		s.Facts = append(s.Facts, fact{Label: label, Lines: lines})
	}
}

func (s *story) addOr(label string, lines []string, otherwise string) {
	if len(lines) == 0 {
		lines = []string{otherwise}
	}
	s.add(label, lines...)
}

func (r *Report) names(contexts []string) []string { return words.Each(contexts, r.name) }

func (r *Report) edits(i *Incident) (lines []string) {
	for _, e := range i.edits {
		if e.before {
			lines = append(lines, fmt.Sprintf("%s in %s: %s", r.clock(e.Time), r.name(e.context), e.describe()))
		}
	}
	return lines
}

// firstSymptom is the first thing above info that was noticed, as it read then.
func (r *Report) firstSymptom(i *Incident) string {
	var first reading
	var of *Problem
	for _, p := range i.problems {
		for _, g := range slices.Concat(p.openings, p.steps) {
			if g.severity != event.Info && (of == nil || g.at.Before(first.at)) {
				first, of = g, p
			}
		}
	}
	if of == nil {
		return ""
	}
	when := r.clock(first.at)
	if first.at.Before(r.From) || of.AlreadyWrong && first == of.openings[0] {
		when = "Before " + r.clock(r.From)
	}
	return fmt.Sprintf("%s in %s: %s", when, r.name(of.Finding.Context), first.describe(of))
}

func (r *Report) done(i *Incident) (lines []string) {
	actions := slices.DeleteFunc(slices.Clone(r.Actions), func(a *Action) bool {
		return !slices.ContainsFunc(i.problems, func(p *Problem) bool { return p.concerns(a.Context, a.Object, a.Started) })
	})
	for _, d := range r.interventions([]*Incident{i}, actions) {
		lines = append(lines, words.Join("; ", fmt.Sprintf("%s in %s: %s", r.clock(d.at), r.name(d.context), d.what), d.result))
	}
	return lines
}

func (r *Report) recovery(i *Incident) string {
	var open []string
	for _, p := range i.problems {
		if p.Ended.IsZero() {
			open = append(open, p.Finding.Context)
		}
	}
	if count := len(open); count > 0 && i.Ended.IsZero() {
		slices.Sort(open)
		return fmt.Sprintf("Not by the end: %s still open in %s.", words.Count(count, "finding"), words.List(r.names(slices.Compact(open))))
	}
	return "It " + r.ending(i.Span) + "."
}

// branches takes what it shows from room, which the whole chain shares.
func (r *Report) branches(problems []*Problem, context string, room *int) []branch {
	shown := min(len(problems), maxSiblings, max(*room, 1))
	*room -= shown
	var branches []branch
	if left := len(problems) - shown; left > 0 {
		*room--
		branches = []branch{{Text: fmt.Sprintf("and %d more", left)}}
	}
	for n, p := range problems[:shown] {
		b := branch{Severity: p.Finding.Severity, Text: describe(p.Finding), When: r.when(p)}
		if p.cause != nil && b.When == r.when(p.cause) {
			b.When = "as its cause"
		}
		if p.Finding.Context != context {
			b.Text += " (in " + r.name(p.Finding.Context) + ")"
		}
		if effects := len(p.family()) - 1; effects > 0 && *room <= 0 {
			b.Text += ", with " + words.Count(effects, "effect")
		} else if effects > 0 {
			b.Effects = r.branches(p.Effects, p.Finding.Context, room)
		}
		branches = slices.Insert(branches, n, b)
	}
	return branches
}

func (r *Report) when(p *Problem) string {
	onset, ending := r.onset(p.Span), r.ending(p.Span)
	if p.earlier != nil {
		onset = "from " + r.clock(p.Noticed)
		ending = r.ending(Span{Began: p.Noticed, Ended: p.Ended, EndUnobserved: p.EndUnobserved})
	}
	if p.Became != "" {
		ending = fmt.Sprintf("became %s at %s", p.Became, r.clock(p.Ended))
	}
	if p.Times > 1 {
		ending += fmt.Sprintf(", %d times in all", p.Times)
	}
	return onset + ", " + ending
}

// clock leaves out the date when it is that of the whole report.
func (r *Report) clock(t time.Time) string {
	day := t.UTC().Format(time.DateOnly)
	if day == r.From.Format(time.DateOnly) && day == r.Until.Format(time.DateOnly) {
		return t.UTC().Format(time.TimeOnly)
	}
	return t.UTC().Format(time.DateTime)
}

func subject(f *event.Finding) string { return string(f.Reason) + " on " + f.Object.Title() }

func describe(f *event.Finding) string { return words.Join(": ", subject(f), f.Brief) }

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
