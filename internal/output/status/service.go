package status

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/output/service"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
)

// mostServices keeps a short word from printing a whole fleet. The wide form has no limit.
const mostServices = 10

// Services is a look at some Services, each in every cluster.
type Services struct {
	*Status
	Compared []service.Comparison
}

// ExitCode counts only the findings of these Services, and of the broken hops on their paths.
func (s *Services) ExitCode() int {
	for _, compared := range s.Compared {
		for _, row := range compared.Rows {
			if slices.ContainsFunc(row.Findings, func(f *event.Finding) bool { return f.Severity != event.Info && !s.Settings.Muted(f, s.Now) }) {
				return ExitFindings
			}
			// A hop can lie in a namespace whose findings the configuration leaves out.
			if slices.ContainsFunc(row.Hops(event.HopBroken), func(h event.Hop) bool { return s.Board.Finding(h.ID) == nil }) {
				return ExitFindings
			}
		}
	}
	if slices.ContainsFunc(s.clusters(), unseen) {
		return ExitUnseen
	}
	return ExitClear
}

// serviceEntry is what scripts read. Add to its names, and never change one.
type serviceEntry struct {
	*event.Service
	// LastRollout is null where it is not known.
	LastRollout *time.Time       `json:"lastRollout"`
	Export      event.CellState  `json:"export,omitempty"`
	Changes     []event.Change   `json:"changes"`
	Findings    []*event.Finding `json:"findings"`
}

// WriteJSON prints the fleet/v1 document, with an entry for each Service in each cluster.
func (s *Services) WriteJSON(w io.Writer) error {
	d := struct {
		envelope
		Services []serviceEntry `json:"services"`
	}{s.envelope(), []serviceEntry{}}
	for _, compared := range s.Compared {
		for _, row := range compared.Rows {
			entry := serviceEntry{Service: row.Service, Changes: append([]event.Change{}, row.Changes...), Export: row.Export, Findings: []*event.Finding{}}
			if !row.LastRollout.IsZero() {
				entry.LastRollout = &row.LastRollout
			}
			for _, f := range row.Findings {
				entry.Findings = append(entry.Findings, forOutput(f, s.Settings, s.Now))
			}
			d.Services = append(d.Services, entry)
		}
	}
	return writeJSON(w, d)
}

// WriteText prints a table for each Service, what is wrong with it, and what was not seen.
func (s *Services) WriteText(w io.Writer, style Style) error {
	t := s.newText(style)
	for i := range s.Compared {
		if t.gap(); i == mostServices && !style.Wide {
			t.more("", len(s.Compared)-i)
			break
		}
		t.serviceTable(&s.Compared[i])
		t.servicePaths(&s.Compared[i])
		t.serviceFindings(&s.Compared[i])
		t.serviceChanges(&s.Compared[i])
	}
	t.coverage()
	return t.flush(w)
}

func (t *text) serviceTable(c *service.Comparison) {
	t.line(span{c.Title(), bold})
	rows, differs := []row{header(slices.Concat([]string{"  CONTEXT"}, service.Headings[:], []string{"FINDINGS"})...)}, false
	for _, r := range c.Rows {
		mark, found := span{"•", plain}, service.Nothing
		switch {
		case len(r.Findings) > 0:
			mark, found = severityMark(r.Findings[0].Severity), r.Trouble()
			if t.Settings.Muted(r.Findings[0], t.Now) {
				mark.tone, found = faint, found+" (muted)"
			}
			if more := len(r.Findings) - 1; more > 0 {
				found += fmt.Sprintf(" (+%d)", more)
			}
		case r.Healthy():
			mark = span{"✔", green}
		}
		if !r.Seen {
			mark, found = span{"?", yellow}, found+" (as last seen)"
		}
		cells := []span{{mark.text + " " + t.name(r.Context), mark.tone}}
		for column, cell := range r.Cells {
			if t.Wide && service.Column(column) == service.Image && len(r.Images) > 0 {
				cell.Text = strings.Join(r.Images, ", ")
			}
			if cells = append(cells, span{text: cell.Text}); cell.Odd {
				cells[len(cells)-1], differs = span{cell.Text + "*", yellow}, true
			}
		}
		rows = append(rows, row{cells: append(cells, span{text: found})})
	}
	t.table(rows)
	if differs {
		t.line(span{"* differs from the other clusters", faint})
	}
	t.say("", "Not in: ", t.contextList(c.Absent))
}

func (t *text) contextList(contexts []string) string { return t.list(words.Each(contexts, t.name)) }

// serviceFindings explains each cause once, and gives every cluster's own command to mend it.
func (t *text) serviceFindings(c *service.Comparison) {
	type likeness struct {
		reason event.Reason
		cause  event.FindingCause
	}
	explained := map[likeness]bool{}
	for _, r := range c.Rows {
		for i, f := range r.Findings {
			like := likeness{f.Reason, f.Cause}
			onPath := slices.ContainsFunc(r.Hops(event.HopBroken), func(h event.Hop) bool { return h.ID == f.ID })
			if !t.Wide && (i > 0 && !onPath || explained[like] && f.Fix == "") {
				continue
			}
			mark, age := severityMark(f.Severity), "for "+words.Age(t.Board.Age(f, t.Now))
			if f.SinceUnknown {
				age = "of unknown age"
			}
			t.gap()
			t.line(span{mark.text + " ", mark.tone}, span{fmt.Sprintf("%s: %s, %s, %s", t.name(f.Context), f.Reason, f.Object.Short(), age), bold})
			if explained[like] && !t.Wide {
				t.fixes(f, "  ")
			} else {
				t.explain(f, "  ")
			}
			explained[like] = true
		}
	}
}

var hopMarks = map[event.HopState]span{event.HopOK: {"✔", green}, event.HopBroken: {"✖", red}, event.HopUnknown: {"?", yellow}}

// servicePaths gives every path that is broken, and of the others the first.
func (t *text) servicePaths(c *service.Comparison) {
	for i, path := range c.Paths() {
		verdict := path.Verdict()
		if i > 0 && verdict != "" && len(path.Hints) == 0 && !t.Wide {
			continue
		}
		t.gap()
		title := "Path in " + t.name(path.Contexts[0])
		if len(path.Contexts) > 1 {
			title += ", and alike in " + t.contextList(path.Contexts[1:])
		}
		t.line(span{title, bold})
		var rows []row
		for _, hop := range slices.Concat(path.Path, path.Calls) {
			mark, object := hopMarks[hop.State], service.Nothing
			if hop.Object.Name != "" {
				object = hop.Object.Short()
			}
			rows = append(rows, row{cells: []span{{mark.text + " " + string(hop.Role), mark.tone}, {text: object}, {text: hop.Detail}}})
		}
		t.table(rows)
		t.say("", "Hint: ", path.Hints...)
		t.say("", "", verdict)
	}
}
