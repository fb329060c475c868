package metrics

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/model/board"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
)

var (
	finding = describe("finding", "1 while a finding is open. root is true when no other finding causes it.",
		"context", "namespace", "kind", "name", "reason", "cause", "severity", "root", "muted")
	criticalEffects = describe("critical_effects", "The critical findings, not muted, that follow from a root finding.",
		"context", "namespace", "kind", "name", "reason", "cause")
	openFindings    = describe("open_findings", "The open findings, with a series of their own or not.", "context", "severity", "muted")
	omittedFindings = describe("omitted_findings", "The open findings that have no series of their own, because of the limit.", "severity")
)

var worstRank = event.Critical.Rank()

// row is an open finding, and the finding at the top of its chain of causes.
type row struct {
	*event.Finding

	root  *event.Finding
	rank  int
	muted bool
	// criticalEffects is counted for roots.
	criticalEffects int
}

// urgency puts what pages first and what is muted last, so that the limit costs no alert.
func (r *row) urgency() int {
	urgency := 2 * r.rank
	if r.criticalEffects > 0 {
		urgency = 2 * worstRank
	}
	if r.root == r.Finding {
		urgency++
	}
	if !r.muted || r.criticalEffects > 0 {
		urgency += 2 * (worstRank + 1)
	}
	return urgency
}

func (x *Exporter) collectFindings(out *scrape, rows []row) {
	type tally struct {
		context  string
		severity event.Severity
		muted    bool
	}
	now, open, effects := time.Now(), map[tally]int{}, map[*event.Finding]int{}
	for i := range rows {
		r := &rows[i]
		r.muted = x.options.Settings.Muted(r.Finding, now)
		open[tally{r.Context, r.Severity, r.muted}]++
		if r.root != r.Finding && r.Severity == event.Critical && !r.muted {
			effects[r.root]++
		}
	}
	omitted := map[event.Severity]int{event.Info: 0, event.Warning: 0, event.Critical: 0}
	for t, count := range open {
		omitted[t.severity] += count
		out.gauge(openFindings, float64(count), t.context, string(t.severity), strconv.FormatBool(t.muted))
	}
	for i := range rows {
		if r := &rows[i]; r.root == r.Finding {
			r.criticalEffects = effects[r.Finding]
		}
	}
	for _, r := range mostUrgent(rows, x.options.Limit) {
		about := []string{r.Context, r.Object.Namespace, r.Object.Kind, r.Object.Name, string(r.Reason), causeLabel(r.Finding)}
		out.gauge(finding, 1, slices.Concat(about, []string{string(r.Severity), strconv.FormatBool(r.root == r.Finding), strconv.FormatBool(r.muted)})...)
		if r.criticalEffects > 0 {
			out.gauge(criticalEffects, float64(r.criticalEffects), about...)
		}
		omitted[r.Severity]--
	}
	for severity, count := range omitted {
		out.gauge(omittedFindings, float64(count), string(severity))
	}
}

func causeLabel(f *event.Finding) string { return string(cmp.Or(f.Cause, event.Unexplained)) }

// mostUrgent keeps the newest among equals, so that old trouble never crowds out a new outage.
func mostUrgent(rows []row, limit int) (kept []*row) {
	byUrgency := make([][]*row, 4*(worstRank+1))
	for i := range rows {
		urgency := rows[i].urgency()
		byUrgency[urgency] = append(byUrgency[urgency], &rows[i])
	}
	for _, equals := range slices.Backward(byUrgency) {
		if room := limit - len(kept); len(equals) > room {
			slices.SortFunc(equals, func(x, y *row) int { return board.Newer(x.Finding, y.Finding) })
			return append(kept, equals[:room]...)
		}
		kept = append(kept, equals...)
	}
	return kept
}

var (
	incident = describe("incident", "1 while an incident is open. Its object is the first that it was seen on, so that only severity, muted and chronic change.",
		"id", "context", "namespace", "kind", "name", "severity", "muted", "chronic")
	incidentInfo = describe("incident_info", "1, with what changes as an incident goes on.", "id", "reason", "cause", "headline")
)

// incidentLabels are the label values of one incident's two series.
type incidentLabels struct{ incident, info []string }

// incidents takes the most urgent, up to the limit. The caller holds the lock.
func (x *Exporter) incidents() (all []incidentLabels) {
	// An outage that has paged must not resolve its alert by growing old, so age counts only until it was first seen.
	triage := board.Triage{Now: time.Now(), Muted: x.options.Settings.Muted,
		Chronic: func(f *event.Finding, _ time.Time) bool { return x.options.Settings.Chronic(f, x.board.Noticed(f)) }}
	incidents := triage.Incidents(x.board)
	for _, i := range incidents[:min(len(incidents), x.options.Limit)] {
		first := i.First()
		all = append(all, incidentLabels{
			[]string{i.ID, first.Context, first.Object.Namespace, first.Object.Kind, first.Object.Name, string(i.Severity),
				strconv.FormatBool(i.Tier == board.Muted), strconv.FormatBool(i.Tier == board.Chronic)},
			[]string{i.ID, string(i.Root.Reason), causeLabel(i.Root), i.Headline(func(context string) string { return context })},
		})
	}
	return all
}
