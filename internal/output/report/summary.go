package report

import (
	"fmt"
	"slices"

	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
)

func (r *Report) summarize() []string {
	return slices.DeleteFunc([]string{r.incidentSentence(), r.alreadyWrongSentence(), r.remark, r.impactSentence(), r.actionSentence(),
		r.openSentence(), r.backgroundSentence(), r.gapSentence()}, func(sentence string) bool { return sentence == "" })
}

func (r *Report) incidentSentence() string {
	switch {
	case len(r.Incidents) == 0 && r.single && len(r.AlreadyWrong) > 0:
		return fmt.Sprintf("One incident: %s. %s.", r.AlreadyWrong[0].Headline, words.Capital(r.course(r.AlreadyWrong[0].Span)))
	case len(r.Incidents) == 0 && r.single:
		return ""
	case len(r.Incidents) == 0 && slices.ContainsFunc(r.background, func(i *Incident) bool { return !i.AlreadyWrong }):
		return "No incident was seen to begin that is not muted."
	case len(r.Incidents) == 0 && len(r.Gaps)+len(r.Damage) > 0:
		return "No incident began in what could be observed."
	case len(r.Incidents) == 0:
		return "No incident began."
	}
	worst, lead := r.Incidents[0], "One incident"
	if len(r.Incidents) > 1 {
		lead = words.Count(len(r.Incidents), "incident") + ". The worst"
	}
	return fmt.Sprintf("%s: %s. %s.", lead, worst.Headline, words.Capital(r.course(worst.Span)))
}

func (r *Report) alreadyWrongSentence() string {
	if len(r.AlreadyWrong) == 0 || r.single {
		return ""
	}
	if len(r.AlreadyWrong) == 1 {
		return "Already wrong when recording began: " + r.AlreadyWrong[0].Headline + "."
	}
	return fmt.Sprintf("Already wrong when recording began: %s; and %d more.", r.AlreadyWrong[0].Headline, len(r.AlreadyWrong)-1)
}

func (r *Report) actionSentence() string {
	if len(r.Actions) == 0 {
		return ""
	}
	outcomes := words.Each(r.Actions, func(a *Action) string { return fmt.Sprintf("%s on %s (%s)", a.Name, a.Object.Path(), a.recovery()) })
	return words.Count(len(r.Actions), "action") + ": " + words.List(outcomes) + "."
}

// recovery is Result with hindsight: the findings can have cleared after the action stopped waiting.
func (a *Action) recovery() string {
	switch {
	case a.Outcome == event.Recovered:
		return "recovered after " + a.TimeToRecovery.String()
	case !a.Recovered.IsZero():
		return "applied; its findings cleared after " + a.TimeToRecovery.String()
	case a.Outcome == event.Applied || a.Outcome == event.Unrecovered:
		return "applied; no recovery was seen"
	}
	return string(a.Outcome)
}

// pressing returns what was still open and above info.
func (r *Report) pressing() int {
	if first := slices.IndexFunc(r.StillOpen, func(p Problem) bool { return p.Finding.Severity.Rank() < event.Warning.Rank() }); first >= 0 {
		return first
	}
	return len(r.StillOpen)
}

func (r *Report) openSentence() string {
	switch {
	case r.pressing() > 0:
		return "Still open at the end: " + words.Count(r.pressing(), "finding") + " above info."
	case len(r.Incidents)+len(r.AlreadyWrong) > 0 && len(r.background) > 0:
		return "None of that was open at the end."
	case len(r.Incidents)+len(r.AlreadyWrong) > 0:
		return "Nothing above info was open at the end."
	}
	return ""
}

func (r *Report) gapSentence() string {
	names := r.gapNames(r.Gaps)
	slices.Sort(names)
	switch names = slices.Compact(names); {
	case len(names) > 0:
		return "Not fully observed, so problems may be missing: " + words.List(names) + "."
	case len(r.Damage) > 0:
		return "The recording is incomplete: see the gaps in observation."
	case len(r.Clusters) == 0:
		return "No cluster was observed."
	}
	return "Every cluster was observed throughout."
}
