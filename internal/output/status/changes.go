package status

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/output/service"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
)

// Changes is a look at what changed in the fleet.
type Changes struct {
	*Status
	Within time.Duration
	event.Changelog
}

// ExitCode says only whether all was seen, since a change is no problem.
func (c *Changes) ExitCode() int {
	if len(c.Unread) > 0 || slices.ContainsFunc(c.clusters(), unseen) {
		return ExitUnseen
	}
	return ExitClear
}

// WriteJSON prints the fleet/v1 document.
func (c *Changes) WriteJSON(w io.Writer) error {
	// A script need not test for a manager.
	type entry struct {
		event.Change
		Manager string `json:"manager"`
	}
	entries := []entry{}
	for _, change := range c.Changes {
		entries = append(entries, entry{change, change.Manager})
	}
	return writeJSON(w, struct {
		envelope
		Changes []entry  `json:"changes"`
		Unread  []string `json:"unread,omitempty"`
	}{c.envelope(), entries, c.Unread})
}

// WriteText prints a row for each change, and what was not seen.
func (c *Changes) WriteText(w io.Writer, style Style) error {
	const mostRows = 100
	t := c.newText(style)
	if len(c.Changes) == 0 {
		t.line(span{text: fmt.Sprintf("No change was seen in the last %s.", words.Span(c.Within))})
	} else {
		t.changeTable(c.Changes, mostRows)
	}
	for _, unread := range c.Unread {
		t.paragraph("", span{"Not read: ", yellow}, span{text: unread})
	}
	if t.Origin == FromFiles && !slices.ContainsFunc(c.Changes, func(change event.Change) bool { return change.Manager != "" }) {
		t.paragraph("", span{}, span{"Edits and their managers show only in objects that were saved with --show-managed-fields.", faint})
	}
	t.coverage()
	return t.flush(w)
}

func (t *text) serviceChanges(c *service.Comparison) {
	const mostRows = 8
	var all []event.Change
	for _, r := range c.Rows {
		all = append(all, r.Changes...)
	}
	if len(all) == 0 {
		return
	}
	slices.SortStableFunc(all, func(a, b event.Change) int { return b.Time.Compare(a.Time) })
	t.gap()
	t.changeTable(all, mostRows)
}

// changeTable has no limit in the wide form.
func (t *text) changeTable(changes []event.Change, most int) {
	most = t.limit(len(changes), most)
	rows := []row{header("WHEN", "CONTEXT", "OBJECT", "BY", "CHANGE")}
	for _, c := range changes[:most] {
		when := words.Age(t.Now.Sub(c.Time)) + " ago"
		if t.Wide {
			when = words.Timestamp(c.Time)
		}
		rows = append(rows, row{cells: []span{{text: when}, {text: t.name(c.Context)}, {text: c.Object.Short()}, {cmp.Or(c.Manager, "-"), faint},
			{text: c.Tell("")}}})
	}
	t.table(rows)
	if more := len(changes) - most; more > 0 {
		t.line(span{fmt.Sprintf("and %d earlier; -o wide lists them", more), faint})
	}
}
