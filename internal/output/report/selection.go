package report

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/storage/recording"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
)

// How much of the time around one incident its report covers.
const (
	prelude   = 5 * time.Minute
	aftermath = 5 * time.Minute
)

// selection is the part of a recording that a report is about. A nil set selects everything.
type selection struct {
	contexts, findings map[string]bool
	namespace          string
	// incident is the one that was asked for, as the first pass found it. rootID is its root's ID in this pass.
	incident *Incident
	rootID   string
	// remark says why nothing was selected, or what else could have been.
	remark string
}

func (s selection) has(e event.Event) bool {
	in := func(context string) bool { return s.contexts == nil || s.contexts[context] }
	switch {
	case e.Finding != nil:
		return in(e.Finding.Context) && (s.findings == nil || s.findings[e.Finding.ID])
	case e.Cluster != nil:
		return in(e.Cluster.Context)
	case e.Lag != nil:
		return in(e.Lag.Context)
	case e.Action != nil:
		return in(e.Action.Context) && (s.namespace == "" || s.namespace == e.Action.Object.Namespace)
	}
	return true
}

// choose reads the recording once more for an incident or a namespace, since what belongs to one
// is known only when causes have been linked. It narrows options to the incident's times.
func choose(ctx context.Context, timeline *recording.Timeline, options *Options) (selection, error) {
	s := selection{namespace: options.Namespace}
	if options.Contexts != nil {
		s.contexts = map[string]bool{}
		for _, context := range options.Contexts {
			s.contexts[context] = true
		}
	}
	if options.Incident == "" && options.Namespace == "" {
		return s, nil
	}
	plain := *options
	plain.Redact = false
	whole, err := read(ctx, timeline, plain, s)
	if err != nil {
		return s, err
	}
	problems := whole.problems
	if options.Incident != "" {
		if s.incident, s.remark, err = whole.find(options.Incident); err != nil {
			return s, err
		}
		problems, s.contexts = s.incident.problems, map[string]bool{}
		for _, f := range s.incident.told.Findings() {
			s.contexts[f.Context] = true
		}
		from, until := s.incident.Root.start(), cmp.Or(s.incident.Ended, whole.Until)
		for _, p := range problems {
			from = event.Earlier(from, p.start())
		}
		for _, stay := range s.incident.told.Stays() {
			from = event.Earlier(from, stay.From)
		}
		options.Since, options.Until = event.Later(whole.From, from.Add(-prelude)), event.Earlier(whole.Until, until.Add(aftermath))
		// What was asked for by name is told, however old or muted.
		options.Muted, options.Chronic = nil, nil
	}
	if s.keep(problems, options.Redact); s.incident != nil && s.namespace == "" {
		// The board needs also the findings that lasted a moment, or were trouble before.
		for _, f := range s.incident.told.Findings() {
			s.findings[f.ID] = true
		}
	}
	return s, nil
}

// keep selects the problems in the namespace, with their causes wherever those are.
func (s *selection) keep(problems []*Problem, redact bool) {
	s.findings = map[string]bool{}
	var others []string
	for _, p := range problems {
		if namespace := p.Finding.Object.Namespace; s.namespace != "" && namespace != s.namespace {
			others = append(others, namespace)
			continue
		}
		for ; p != nil; p = p.cause {
			s.findings[p.Finding.ID] = true
		}
	}
	slices.Sort(others)
	if nearest, similar := words.Nearest(s.namespace, slices.Compact(others)); len(s.findings) == 0 && similar && !redact {
		s.remark = fmt.Sprintf("No finding is in namespace %q. Some are in %q.", s.namespace, nearest)
	}
}

// find returns the incident with this ID, or else with a finding of this ID, or else on an object of this name. Of
// several it takes the worst and latest, and says so.
func (r *Report) find(id string) (found *Incident, remark string, err error) {
	all := slices.Concat(r.Incidents, r.AlreadyWrong)
	has := func(matches func(*event.Finding) bool) func(*Incident) bool {
		return func(i *Incident) bool { return slices.ContainsFunc(i.told.Findings(), matches) }
	}
	for _, matches := range []func(*Incident) bool{
		func(i *Incident) bool { return i.ID == id },
		func(i *Incident) bool { return i.told.Answers(id) },
		has(func(f *event.Finding) bool { return f.ID == id }),
		has(func(f *event.Finding) bool { return f.Object.Path() == id || f.Object.Name == id }),
	} {
		matching := without(all, func(i *Incident) bool { return !matches(i) })
		if len(matching) == 0 {
			continue
		}
		if others := len(matching) - 1; others > 0 {
			remark = fmt.Sprintf("This is the worst and latest that matches. --since and --until choose among the %s.", words.Count(others, "other"))
		}
		return slices.MinFunc(matching, func(x, y *Incident) int { return cmp.Or(r.compareWeight(x, y), y.Began.Compare(x.Began)) }), remark, nil
	}
	if len(all) == 0 {
		return nil, "", fmt.Errorf("there is no incident %q: nothing in these times rose above info", id)
	}
	return nil, "", fmt.Errorf("there is no incident %q; the report without --incident gives each one's ID, such as %q", id, all[0].ID)
}

// narrow keeps the incident that was asked for, since the same findings can have been part of another just before or after.
func (s selection) narrow(incidents []*Incident, redacted bool) []*Incident {
	if s.incident == nil {
		return incidents
	}
	distance := func(i *Incident) time.Duration {
		if !slices.ContainsFunc(i.problems, func(p *Problem) bool { return p.Finding.ID == s.rootID }) {
			return math.MaxInt64
		}
		return i.told.Began.Sub(s.incident.told.Began).Abs()
	}
	if len(incidents) == 0 {
		return nil
	}
	nearest := slices.MinFunc(incidents, func(x, y *Incident) int { return cmp.Compare(distance(x), distance(y)) })
	if !redacted {
		nearest.ID = s.incident.ID
	}
	return []*Incident{nearest}
}

// folded reports whether a problem is chronic or muted, which pages keep out of all but one section.
func (p *Problem) folded() bool {
	if p.incident != nil {
		return p.incident.folded()
	}
	return p.Finding.Chronic || p.Finding.Muted
}

func (i *Incident) folded() bool { return i.Chronic || i.Muted }

func without[T any](all []T, unwanted func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(all), unwanted)
}

// foreground is the report that Markdown and HTML show.
func (r *Report) foreground() *Report {
	shown := *r
	shown.background = without(slices.Concat(r.Incidents, r.AlreadyWrong), func(i *Incident) bool { return !i.folded() })
	shown.Incidents, shown.AlreadyWrong = without(r.Incidents, (*Incident).folded), without(r.AlreadyWrong, (*Incident).folded)
	shown.problems = without(r.problems, (*Problem).folded)
	shown.StillOpen = without(r.StillOpen, func(p Problem) bool { return p.folded() })
	shown.Timeline = without(r.Timeline, func(e Entry) bool { return e.Folded })
	shown.Services = r.servicesOf(shown.problems)
	return &shown
}

func (r *Report) backgroundSection() section {
	s := section{ID: "chronic", Title: "Chronic and muted", Fold: words.Count(len(r.background), "problem") + ", left out of the rest of this report",
		Columns: []string{"Severity", "Problem", "Why here", "Course"}}
	for _, i := range r.background {
		why := "muted"
		if !i.Muted {
			why = "for " + words.Age(r.From.Sub(i.Root.Finding.Since))
		}
		s.Rows = append(s.Rows, []cell{severityCell(i.Severity), {Text: i.Headline}, {why, "time"}, {Text: r.ending(i.Span)}})
	}
	return s
}

func (r *Report) backgroundSentence() string {
	if len(r.background) == 0 {
		return ""
	}
	return "Left out: " + words.Count(len(r.background), "chronic or muted problem") + "."
}
