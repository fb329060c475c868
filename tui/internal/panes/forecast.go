package panes

import (
	"fmt"

	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/forecast"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
	"github.com/kubectl-fleet/kubectl-fleet/tui/internal/text"
)

// Forecast draws the answer to a what-if, after what it could not take into account.
func (s *Scene) Forecast(q forecast.Question, answer forecast.Answer, width int) []text.Line {
	const mostScenarios = 50
	var doubts []text.Line
	doubt := func(sentence string) {
		doubts = append(doubts, text.Hang(text.Warning.Of("◌ "), text.Warning.Of(sentence), width)...)
	}
	for _, name := range answer.Missing {
		doubt(fmt.Sprintf("No %s in sight is named %q.", q.Kind, name))
	}
	for _, limit := range answer.Limits(s.Name) {
		doubt(limit)
	}
	if unseen := s.unseen(q.Context); len(unseen) > 0 {
		doubt("Not seen now: " + words.Some(unseen, 8))
	}
	blocks := [][]text.Line{doubts}
	for i := range min(len(answer.Scenarios), mostScenarios) {
		blocks = append(blocks, s.scenario(q, &answer.Scenarios[i], width))
	}
	switch more := len(answer.Scenarios) - mostScenarios; {
	case more > 0:
		blocks = append(blocks, text.Soft.Ofn(`And %d milder, which "kubectl fleet what-if -o wide" lists.`, more).Wrap(width))
	case len(answer.Scenarios)+len(answer.Missing) == 0:
		blocks = append(blocks, text.Soft.Of("No "+string(q.Kind)+" is in sight.").Wrap(width))
	}
	return text.Stack(blocks...)
}

func (s *Scene) scenario(q forecast.Question, scenario *forecast.Scenario, width int) []text.Line {
	const indent, mostRows = 4, 100
	mark := text.Good.Of("✔")
	if severity := scenario.Severity(); severity != "" {
		mark = Mark(severity)
	}
	lines := text.Hang(text.Cat(mark, space), text.Bold.Of(scenario.Headline(q, s.Name)), width)
	note := func(label, sentence string) {
		if sentence != "" {
			lines = append(lines, text.Hang(text.Cat(text.Space(indent), text.Faint.Of(label)), text.Soft.Of(sentence), width)...)
		}
	}
	row := func(parts ...text.Line) {
		lines = append(lines, text.Hang(text.Space(2), text.Cat(parts...), width)...)
	}
	note("Warning: ", scenario.Warning)
	for _, blocker := range scenario.Blockers {
		row(text.Critical.Of("Blocked by "), text.Plain.Of(blocker.Tell(words.List)))
		note("Remedy: ", blocker.Remedy)
	}
	for i := range min(len(scenario.Impact), mostRows) {
		impact := &scenario.Impact[i]
		state := text.Critical.Of(string(impact.State))
		if impact.State != event.Down {
			state = text.Warning.Of(fmt.Sprintf("%s (%d of %d)", impact.State, impact.Ready, impact.Desired))
		}
		row(state, text.Faint.Of(" "+impact.Object.Kind+" "), s.path(impact.Object), text.Plain.Of(": "+impact.Prospect()))
		for _, n := range impact.Notes(s.Name, words.List) {
			note(n.Label, n.Text)
		}
	}
	if more := len(scenario.Impact) - mostRows; more > 0 {
		note("", fmt.Sprintf("and %d more", more))
	}
	return lines
}
