package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/kubectl-fleet/kubectl-fleet/internal/model/board"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
)

// Impact is a Service, or a workload that has none, that an incident took down or degraded. Its state and figures are the worst that lasted.
type Impact struct {
	event.Impact
	Down     Seconds `json:"downSeconds"`
	Degraded Seconds `json:"degradedSeconds"`
	// AtLeast is set when those lack a beginning that was not seen. For Unobserved of them, the cluster was not seen and may have been well.
	AtLeast    bool    `json:"atLeast,omitempty"`
	Unobserved Seconds `json:"unobservedSeconds,omitempty"`
	Recovered  bool    `json:"recovered"`

	told board.Impact
}

func (b *builder) impactOf(i *Incident) []Impact {
	type key struct{ context, kind, path string }
	periods := map[key][]period{}
	for _, p := range i.problems {
		if f := p.Finding; len(b.blind[f.Context]) > 0 {
			at := key{f.Context, f.Object.Kind, f.Object.Path()}
			periods[at] = append(periods[at], b.periodsOf(p)...)
		}
	}
	rows := []Impact{}
	for _, row := range i.told.Impact() {
		blind := min(shared(union(periods[key{row.Context, row.Object.Kind, row.Object.Path()}]), b.blind[row.Context]), row.DownFor+row.DegradedFor)
		rows = append(rows, Impact{row.Impact, seconds(row.DownFor), seconds(row.DegradedFor), row.AtLeast, seconds(blind), row.Recovered, row})
	}
	return rows
}

func (i *Incident) timeDown() (total Seconds) {
	for _, row := range i.Impact {
		total += row.Down
	}
	return total
}

// remarks says what the two times leave unsaid.
func (r *Report) remarks(row Impact) string {
	var parts []string
	if !row.Recovered {
		parts = append(parts, "not recovered by the end")
	}
	if row.Unobserved > 0 {
		parts = append(parts, row.Unobserved.String()+" of it not observed")
	}
	if len(row.ServedBy) > 0 {
		parts = append(parts, "served by "+words.List(r.names(row.ServedBy)))
	}
	return words.Join("; ", parts...)
}

func (r *Report) impactLine(row Impact) string {
	return words.Join("; ", fmt.Sprintf("%s in %s: %s", row.Object.Path(), r.name(row.Context), row.told.Toll()), r.remarks(row))
}

func (r *Report) impacts() (rows []Impact) {
	for _, i := range slices.Concat(r.Incidents, r.AlreadyWrong) {
		rows = append(rows, i.Impact...)
	}
	return rows
}

func (r *Report) impactSection() section {
	s := section{ID: "impact", Title: "Impact", Empty: "No Service or workload was seen to be down or degraded.",
		Intro:   "Down is when no pod served, or traffic went only to dead nodes. Degraded is when some served, and fewer than were wanted.",
		Columns: []string{"Service or workload", "Cluster", "Down", "Degraded", "At worst", "Remarks"}}
	for _, row := range r.impacts() {
		lasted := func(state event.ImpactState, style string) cell {
			if text := row.told.Lasted(state); text != "" {
				return cell{text, style}
			}
			return cell{}
		}
		worst := string(row.State)
		if row.Desired > 0 {
			worst = fmt.Sprintf("%d of %d", row.Ready, row.Desired)
		}
		s.Rows = append(s.Rows, []cell{{row.Object.Path(), "name"}, r.clusterCell(row.Context), lasted(event.Down, "critical"), lasted(event.Degraded, "warning"),
			{worst, "time"}, {Text: r.remarks(row)}})
	}
	return s
}

// impactSentence names what was down longest. What was already wrong counts only if nothing began, since it would always be the longest.
func (r *Report) impactSentence() string {
	rows := (&Report{Incidents: r.Incidents}).impacts()
	if len(r.Incidents) == 0 {
		rows = r.impacts()
	}
	if len(rows) == 0 {
		return ""
	}
	longest := slices.MaxFunc(rows, func(x, y Impact) int {
		return cmp.Or(cmp.Compare(x.State, y.State), cmp.Compare(x.Down, y.Down), cmp.Compare(x.Degraded, y.Degraded))
	})
	return words.Agree(len(rows), "Impact: ", "The worst impact: ") + r.impactLine(longest) + "."
}

func isService(kind string) bool {
	return kind == "Service" || kind == "ServiceExport" || kind == "ServiceImport"
}

func (r *Report) servicesOf(all []*Problem) []Service {
	services := []Service{}
	type key struct{ context, namespace, name string }
	problems := map[key][]*Problem{}
	for _, p := range all {
		if f := p.Finding; isService(f.Object.Kind) && f.Severity.Rank() >= event.Warning.Rank() {
			service := key{f.Context, f.Object.Namespace, f.Object.Name}
			problems[service] = append(problems[service], p)
		}
	}
	unobserved := r.unobserved()
	for service, found := range problems {
		s := Service{Context: service.context, Namespace: service.namespace, Name: service.name}
		if exposed := r.expose(&s, found); len(exposed) > 0 {
			s.From, s.Exposed, s.Unobserved = exposed[0].from, seconds(length(exposed)), seconds(shared(exposed, unobserved[s.Context]))
			services = append(services, s)
		}
	}
	slices.SortFunc(services, func(x, y Service) int {
		return cmp.Or(cmp.Compare(y.Severity.Rank(), x.Severity.Rank()), cmp.Compare(y.Exposed, x.Exposed),
			cmp.Compare(x.Context, y.Context), cmp.Compare(x.Namespace, y.Namespace), cmp.Compare(x.Name, y.Name))
	})
	return services
}

// expose sums up a Service's problems in s, and returns when it had any.
func (r *Report) expose(s *Service, problems []*Problem) []period {
	var periods []period
	for _, p := range problems {
		periods = append(periods, r.periodsOf(p)...)
		if p.Finding.Severity.Rank() > s.Severity.Rank() {
			s.Severity = p.Finding.Severity
		}
		if !slices.Contains(s.Reasons, p.Finding.Reason) {
			s.Reasons = append(s.Reasons, p.Finding.Reason)
		}
		s.AlreadyWrong, s.StillExposed = s.AlreadyWrong || p.AlreadyWrong, s.StillExposed || p.Ended.IsZero()
	}
	return union(periods)
}

// periodsOf returns when p was open, within the report's times.
func (r *Report) periodsOf(p *Problem) []period {
	var periods []period
	for _, lasted := range p.periods {
		if clipped, inside := r.clip(lasted); inside {
			periods = append(periods, clipped)
		}
	}
	return periods
}

func (s Service) exposure() string {
	text := s.Exposed.String()
	if s.StillExposed {
		text += " so far"
	}
	if s.Unobserved > 0 {
		text += " (" + s.Unobserved.String() + " not observed)"
	}
	return text
}
