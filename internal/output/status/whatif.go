package status

import (
	"fmt"
	"io"
	"slices"

	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/forecast"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
)

// The table form lists so many scenarios of a ranking, and rows of a scenario. The wide form has no limit.
const mostScenarios, mostForecastRows = 10, 25

// WhatIf is the answer to a what-if, with the look that it rests on.
type WhatIf struct {
	*Status
	Question forecast.Question
	forecast.Answer
}

// ExitCode is the status's, unless something would go down or block, or could not be read.
func (w *WhatIf) ExitCode() int {
	if slices.ContainsFunc(w.Scenarios, func(s forecast.Scenario) bool { return s.Tally().Alarming() }) {
		return ExitFindings
	}
	code := w.Status.ExitCode()
	if code == ExitClear && len(w.Unseen) > 0 {
		return ExitUnseen
	}
	return code
}

// WriteJSON prints the fleet/v1 document.
func (w *WhatIf) WriteJSON(out io.Writer) error {
	return writeJSON(out, struct {
		envelope
		Scenarios []forecast.Scenario `json:"scenarios"`
		Unseen    map[string][]string `json:"unseen,omitempty"`
	}{w.envelope(), append([]forecast.Scenario{}, w.Scenarios...), w.Unseen})
}

// WriteText prints each named loss in full. Of a ranking it prints what goes down, stays stuck or blocks.
func (w *WhatIf) WriteText(out io.Writer, style Style) error {
	t := w.newText(style)
	if len(w.Question.Names) == 0 {
		t.ranking(w.Question, w.Scenarios)
	} else {
		for i := range w.Scenarios {
			t.scenario(w.Question, &w.Scenarios[i], w.Scenarios[i].Impact)
		}
	}
	if q := w.Question; !q.Drain && q.Kind != forecast.Cluster && slices.ContainsFunc(w.Scenarios, func(s forecast.Scenario) bool { return len(s.Impact) > 0 }) {
		t.remark(span{"What recovers does so once its pods are evicted, by default 5 minutes after their node stops answering.", faint})
	}
	for _, limit := range w.Limits(t.name) {
		t.gap()
		t.paragraph("", span{"? ", yellow}, span{text: limit})
	}
	if w.Status.ExitCode() == ExitFindings {
		t.gap()
		t.line(span{`There are problems already, which "kubectl fleet status" shows.`, yellow})
	}
	t.coverage()
	return t.flush(out)
}

func (t *text) ranking(q forecast.Question, scenarios []forecast.Scenario) {
	serious := 0
	for i := range scenarios {
		s := &scenarios[i]
		rows := slices.DeleteFunc(slices.Clone(s.Impact), func(row forecast.Impact) bool {
			return !t.Wide && row.State != event.Down && row.Outlook != event.Stuck
		})
		if tally := s.Tally(); tally.Alarming() || tally.Stuck > 0 || s.Warning != "" {
			serious++
		} else if !t.Wide {
			continue
		}
		if t.Wide || serious <= mostScenarios {
			t.scenario(q, s, rows)
		}
	}
	t.gap()
	switch kind := string(q.Kind); {
	case len(scenarios) == 0 && q.Kind == forecast.Zone:
		t.line(span{`No node in sight has a zone label. Try "kubectl fleet what-if node".`, plain})
	case len(scenarios) == 0:
		t.line(span{"No " + kind + " is in sight.", plain})
	case serious == 0:
		t.line(span{"✔ ", green}, span{text: fmt.Sprintf("Nothing goes down or stays stuck with the loss of any one %s, of %d.", kind, len(scenarios))})
	default:
		more := ""
		if serious > mostScenarios && !t.Wide {
			more = fmt.Sprintf(" The worst %d are shown, and -o wide lists all.", mostScenarios)
		}
		t.line(span{text: fmt.Sprintf("%d of %s cannot be %s without harm.%s", serious, words.Count(len(scenarios), kind), q.Fate(), more)})
	}
}

func (t *text) scenario(q forecast.Question, s *forecast.Scenario, impact []forecast.Impact) {
	mark := span{"✔", green}
	if severity := s.Severity(); severity != "" {
		mark = severityMark(severity)
	}
	t.gap()
	t.line(span{mark.text + " ", mark.tone}, span{s.Headline(q, t.name), bold},
		span{fmt.Sprintf("  (%s, %s)", words.Count(s.Nodes, "node"), words.Count(s.Pods, "pod")), faint})
	if s.Warning != "" {
		t.paragraph("  ", span{}, span{s.Warning, yellow})
	}
	for _, b := range s.Blockers {
		t.paragraph("  ", span{"Blocked by ", red}, span{text: b.Tell(t.list)})
		t.say("    ", "Remedy: ", b.Remedy)
	}
	if len(impact) == 0 {
		return
	}
	rows, shown := []row{header("  STATE", "OBJECT", "READY", "OUTLOOK")}, t.limit(len(impact), mostForecastRows)
	for i := range shown {
		rows = append(rows, t.forecastRow(&impact[i]))
	}
	t.table(rows)
	t.more("  ", len(impact)-shown)
}

func (t *text) forecastRow(i *forecast.Impact) row {
	state := span{"  " + string(i.State), yellow}
	if i.State == event.Down {
		state.tone = red
	}
	return row{cells: []span{state, {text: i.Object.Short()}, {text: fmt.Sprintf("%d/%d", i.Ready, i.Desired)}, {text: i.Prospect()}}, below: func() {
		for _, note := range i.Notes(t.name, t.list) {
			t.say("    ", note.Label, note.Text)
		}
	}}
}
