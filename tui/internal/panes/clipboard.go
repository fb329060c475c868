package panes

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kubectl-fleet/kubectl-fleet/internal/model/board"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
	"github.com/kubectl-fleet/kubectl-fleet/tui/internal/text"
)

const unwrapped = 1 << 12

// Plain is lines as text, to paste where others will read it.
func Plain(lines []text.Line) string {
	var b strings.Builder
	for _, line := range lines {
		b.WriteString(strings.TrimRight(line.String(), " ") + "\n")
	}
	return b.String()
}

// FindingText is a finding as plain text.
func (s *Scene) FindingText(f *event.Finding) string {
	return Plain(slices.Concat([]text.Line{text.Plain.Of(fmt.Sprintf("%s: %s %s in %s", f.Reason, f.Object.Kind, f.Object.Path(), f.Context)), s.facts(f)},
		s.caveat(f, unwrapped), text.Plain.Paragraphs(f.Summary, unwrapped), s.causes(f, unwrapped), s.changes(f, unwrapped), s.comparison(f, unwrapped),
		s.evidence(f, unwrapped), labelled("Advice", text.Plain, text.Plain.Paragraphs(f.Advice, unwrapped)), fix(f, unwrapped), check(f, unwrapped)))
}

// Handover tells all that is open and not muted, whatever the scope: what is recent with its
// changes and fixes, and what is chronic in a line each.
func (s *Scene) Handover() []text.Line {
	// Terminals refuse to copy much more.
	const mostProblems = 200
	head := []text.Line{text.Plain.Of("Handover at " + s.Now.UTC().Format("2006-01-02 15:04Z") + ": " + s.Coverage(unwrapped).String())}
	var recent, chronic []text.Line
	muted, listed, omitted := 0, 0, 0
	for _, problem := range s.Triage.Problems(s.Board) {
		switch {
		case problem.Tier == board.Muted:
			muted += problem.Size()
		case listed == mostProblems:
			omitted++
		case problem.Tier == board.Recent:
			recent, listed = append(recent, s.handOver(problem)...), listed+1
		default:
			chronic, listed = append(chronic, s.handOver(problem)[0]), listed+1
		}
	}
	if recent == nil {
		recent = []text.Line{text.Plain.Of("Nothing new is open.")}
	}
	if chronic != nil {
		chronic = slices.Insert(chronic, 0, text.Plain.Of("Chronic:"))
	}
	var left []text.Line
	if omitted > 0 {
		left = append(left, text.Plain.Ofn(`And %d more, which "kubectl fleet status" lists.`, omitted))
	}
	if muted > 0 {
		left = append(left, text.Plain.Of("Left out: "+words.Count(muted, "muted finding")+"."))
	}
	return text.Stack(head, recent, chronic, left)
}

func (s *Scene) handOver(problem board.Incident) []text.Line {
	root := problem.Root
	lines := []text.Line{text.Cat(Mark(problem.Severity), text.Plain.Of(" "+problem.Headline(s.Name)+" ("+s.incidentAge(&problem)+")"))}
	if problem.Severity == event.Info {
		return lines
	}
	details := slices.Concat(s.caveat(root, unwrapped), text.Plain.Paragraphs(root.Summary, unwrapped), s.changes(root, unwrapped))
	const mostFixes = 10
	for _, member := range problem.Members[:min(len(problem.Members), mostFixes)] {
		details = append(details, fix(member, unwrapped)...)
	}
	return append(lines, text.Beside(nil, 2, details)...)
}
