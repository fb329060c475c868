package report

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
)

// What a page shows of each list. JSON has everything.
const (
	maxStories, maxOldStories = 10, 3
	// A table has this many rows for each incident, up to maxRows.
	timelineRows, tableRows = 20, 6
	maxRows                 = 1000
	// listedRows is for a list of incidents.
	listedRows = 25
	impactRows = 15
)

func (r *Report) room(rows int) int {
	if r.single {
		return rows
	}
	return min(maxRows, rows*(len(r.Incidents)+min(len(r.AlreadyWrong), maxOldStories)+1))
}

// section is what Markdown and HTML both lay out. All its strings are plain text, so that each
// format escapes in one place.
type section struct {
	ID, Title string
	// Empty is shown when there is nothing else.
	Empty   string
	Intro   string
	Bullets []string
	Stories []story
	Columns []string
	Rows    [][]cell
	More    string
	Diffs   []diff
	// Fold, if set, stands for the section until the reader opens it.
	Fold string

	// left counts the rows that there was no room for.
	left int
}

// cell has a Style for HTML: a severity, a sort of entry, "time", "name" or "number".
type cell struct{ Text, Style string }

// diff is what an action wrote.
type diff struct{ Title, Text string }

// story is an incident.
type story struct {
	Title, Badge string
	Lead         string
	Facts        []fact
}

type fact struct {
	Label string
	Lines []string
	Chain []branch
}

// branch is a link in a chain of causes.
type branch struct {
	Severity   event.Severity
	Text, When string
	Effects    []branch
}

func (s section) isEmpty() bool { return len(s.Bullets)+len(s.Stories)+len(s.Rows) == 0 }

func (r *Report) title() string { return "Incident review, " + r.From.Format("2 January 2006") }

func (r *Report) subtitle() string {
	text := fmt.Sprintf("Draft from a kubectl fleet recording of %s, %s to %s (%s). All times are UTC.",
		words.Count(len(r.Clusters), "cluster"), words.Timestamp(r.From), words.Timestamp(r.Until), words.Elapsed(r.Until.Sub(r.From)))
	if r.scope != "" {
		text += " It covers only " + r.scope + "."
	}
	if r.Redacted {
		text += " Redacted: names are replaced, and free text is omitted."
	}
	return text
}

func (r *Report) sections() []section {
	summary := section{ID: "summary", Title: "Summary", Bullets: r.Summary.Text}
	if r.single {
		return slices.DeleteFunc([]section{summary, r.incidentSection(section{ID: "incidents", Title: "Incident"}, slices.Concat(r.Incidents, r.AlreadyWrong), 1),
			r.impactSection().cut(impactRows), r.actionSection().cut(tableRows + 2), r.timelineSection().cut(timelineRows + 2), r.gapSection().cut(tableRows / 2)}, section.isEmpty)
	}
	sections := []section{summary,
		r.incidentSection(section{ID: "incidents", Title: "Incidents", Empty: "None was seen to begin."}, r.Incidents, maxStories).cut(listedRows),
		r.incidentSection(section{ID: "already-wrong", Title: "Already wrong when recording began", Empty: "Nothing that was seen.",
			Intro: "The recording does not show how these began."}, r.AlreadyWrong, maxOldStories).cut(listedRows),
		r.impactSection().cut(listedRows), r.actionSection().cut(maxRows), r.timelineSection().cut(maxRows),
		r.serviceSection().cut(min(listedRows, r.room(tableRows))), r.lagSection().cut(r.room(tableRows)), r.noteSection().cut(maxRows),
		r.openSection().cut(r.room(tableRows)), r.gapSection().cut(maxRows),
	}
	if len(r.background) > 0 {
		sections = append(sections, r.backgroundSection().cut(listedRows))
	}
	return sections
}

// cut keeps the first rows, and says how many more there are.
func (s section) cut(rows int) section {
	if len(s.Rows) > rows {
		s.Rows, s.left = s.Rows[:rows], s.left+len(s.Rows)-rows
	}
	if s.left > 0 {
		s.More = fmt.Sprintf("And %d more, which -o json has.", s.left)
	}
	return s
}

func (r *Report) clusterCell(context string) cell {
	if context == "" {
		return cell{}
	}
	return cell{r.name(context), "name"}
}

func severityCell(severity event.Severity) cell { return cell{string(severity), string(severity)} }

func (r *Report) serviceSection() section {
	s := section{ID: "services", Title: "Affected Services", Empty: "None that was seen.",
		Intro:   "A Service counts as exposed through each finding on it, or on its export, that reached a warning or worse. Overlaps count once.",
		Columns: []string{"Service", "Cluster", "Worst", "From", "Exposed", "Why"}}
	for _, service := range r.Services {
		from, exposed := r.clock(service.From), service.exposure()
		if service.AlreadyWrong {
			from = "before recording"
		}
		reasons := words.Each(service.Reasons, func(reason event.Reason) string { return string(reason) })
		s.Rows = append(s.Rows, []cell{{service.Namespace + "/" + service.Name, "name"}, r.clusterCell(service.Context),
			severityCell(service.Severity), {from, "time"}, {Text: exposed}, {Text: strings.Join(reasons, ", ")}})
	}
	return s
}

func (r *Report) lagSection() section {
	s := section{ID: "lag", Title: "Endpoint lag", Empty: "No endpoint change was timed.",
		Intro:   "Percentiles of the time from a pod's change until its EndpointSlice showed it. Each is the upper bound of a histogram bucket.",
		Columns: []string{"Cluster", "Changes", "p50", "p90", "p99", "Max"}}
	for _, lag := range r.Lag {
		row := []cell{r.clusterCell(lag.Context), {strconv.Itoa(lag.Changes), "number"}}
		for _, figure := range []Seconds{lag.P50, lag.P90, lag.P99, lag.Max} {
			row = append(row, cell{figure.String(), "number"})
		}
		s.Rows = append(s.Rows, row)
	}
	return s
}

func (r *Report) noteSection() section {
	s := section{ID: "notes", Title: "Notes", Empty: "None was recorded.", Columns: []string{"Time (UTC)", "Note"}}
	for _, note := range r.Notes {
		s.Rows = append(s.Rows, []cell{{r.clock(note.Time), "time"}, {Text: r.freeText(note.Text)}})
	}
	return s
}

func (r *Report) openSection() section {
	s := section{ID: "still-open", Title: "Still open", Empty: "Nothing that was seen.", Columns: []string{"Severity", "Cluster", "Finding", "Since"}}
	for _, p := range r.StillOpen {
		s.Rows = append(s.Rows, []cell{severityCell(p.Finding.Severity), r.clusterCell(p.Finding.Context), {Text: describe(p.Finding)}, {Text: r.onset(p.Span)}})
	}
	return s
}

func (r *Report) gapSection() section {
	s := section{ID: "gaps", Title: "Gaps in observation", Empty: "None.", Bullets: r.Damage, Columns: []string{"From", "Until", "For", "Cluster", "Why"}}
	for _, group := range r.groupedGaps() {
		gap := group[0]
		why := gap.describe()
		if gap.Message != "" && gap.Cause != event.CauseNotRecorded {
			why += ": " + gap.Message
		}
		s.Rows = append(s.Rows, []cell{{r.clock(gap.From), "time"}, {r.clock(gap.Until), "time"}, {words.Elapsed(gap.Until.Sub(gap.From)), "time"},
			{r.gapClusters(group), "name"}, {Text: why}})
	}
	return s
}
