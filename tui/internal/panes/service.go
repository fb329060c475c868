package panes

import (
	"slices"

	"github.com/kubectl-fleet/kubectl-fleet/internal/model/board"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/pod"
	"github.com/kubectl-fleet/kubectl-fleet/internal/output/service"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
	"github.com/kubectl-fleet/kubectl-fleet/tui/internal/keys"
	"github.com/kubectl-fleet/kubectl-fleet/tui/internal/match"
	"github.com/kubectl-fleet/kubectl-fleet/tui/internal/text"
)

// foundRows lists the Services that the filter finds, those that it spells out first.
func (s *Scene) foundRows(scope Scope) []Row {
	const most = 100
	first := slices.IndexFunc(s.Query, func(w match.Word) bool { return !w.Excludes() })
	if first < 0 {
		return nil
	}
	var near, far []Row
	for _, name := range s.Services {
		matches := func(w match.Word) bool { return w.InName(name.Namespace, "/", name.Name) }
		switch {
		case scope.Namespace != "" && name.Namespace != scope.Namespace || !s.Query.Admits(matches):
		case name.Name == string(s.Query[first]):
			near = slices.Insert(near, 0, Row{Found: name})
		case s.Query[first].InProse(name.Name):
			near = append(near, Row{Found: name})
		case len(far) < most:
			far = append(far, Row{Found: name})
		}
	}
	return append(near, far...)[:min(len(near)+len(far), most)]
}

func (s *Scene) foundRow(name board.ServiceName, width int) text.Line {
	line := text.Cat(text.Faint.Of("› "), s.path(event.Ref{Namespace: name.Namespace, Name: name.Name}))
	return text.Spread(line, s.hint(keys.Details, "in every cluster").Dimmed(), width)
}

// ServiceTable draws a heading, and a line for each cluster of a Service.
func (s *Scene) ServiceTable(c *service.Comparison, width int) []text.Line {
	shown := []service.Column{service.Ready, service.Image, service.Rollout, service.Restarts}
	for _, column := range []service.Column{service.Routes, service.Export} {
		// A narrow screen has these only where they differ. The selected row's are below the table.
		if c.Shows(column) && (width >= 110 || slices.ContainsFunc(c.Rows, func(r service.Row) bool { return r.Cells[column].Odd })) {
			shown = append(shown, column)
		}
	}
	titles := words.Each(shown, func(column service.Column) string { return service.Headings[column] })
	rows := heading(slices.Concat([]string{"  CONTEXT"}, titles, []string{"FINDINGS"})...)
	for _, row := range c.Rows {
		mark, found := s.statusCells(row)
		cells := []text.Line{text.Cat(mark, space, s.Context(row.Context))}
		for _, column := range shown {
			cells = append(cells, cellOf(row.Cells[column]))
		}
		// The other columns keep their room, and the findings get what is left.
		rows = append(rows, append(cells, found.Clip(width/3)))
	}
	return text.Table(rows, width)
}

func cellOf(cell service.Cell) text.Line {
	if cell.Odd {
		return (text.Warning | text.Bold).Of(cell.Text + "*")
	}
	return text.Soft.Of(cell.Text)
}

func (s *Scene) statusCells(row service.Row) (mark, found text.Line) {
	switch {
	case !row.Seen:
		return text.Warning.Of("◌"), text.Warning.Of("as last seen")
	case len(row.Findings) > 0:
		f := row.Findings[0]
		return s.mark(f), Tone(f.Severity).Of(words.Some(append([]string{row.Trouble()}, make([]string, len(row.Findings)-1)...), 1))
	case row.Healthy():
		return text.Good.Of("✔"), nil
	}
	return text.Soft.Of("•"), nil
}

// ServiceRowDetail tells what the table has no room for: of one cluster, and of those without a row. It also
// returns the hop of the path on each line that has one.
func (s *Scene) ServiceRowDetail(c *service.Comparison, at, width int) ([]text.Line, map[int]event.Hop) {
	unseen, absent := listed("Not seen", text.Warning, s.names(c.Unseen), 8, width), listed("Not in", text.Faint, s.names(c.Absent), 8, width)
	if at >= len(c.Rows) {
		return slices.Concat(unseen, absent), nil
	}
	row := c.Rows[at]
	var findings []text.Line
	changes := s.changesInBrief(row.Changes[:min(len(row.Changes), 3)], width)
	for _, f := range row.Findings {
		findings = append(findings, s.mention(f, f).Clip(width-labelWidth))
		if changes == nil {
			changes = s.changesInBrief(f.Changes, width)
		}
	}
	lines := slices.Concat(unseen, labelled("Findings", text.Faint, findings), changes)
	hops := map[int]event.Hop{}
	for i, hop := range slices.Concat(row.Path, row.Calls) {
		hops[len(lines)+i] = hop
	}
	var verdict []text.Line
	if len(hops) > 0 {
		verdict = labelled("", text.Plain, text.Soft.Of(service.Path{Walk: &row.Walk}.Verdict()).Wrap(width-labelWidth))
	}
	return slices.Concat(lines, s.hopLines(&row.Walk, width), labelled("Hints", text.Accent, s.bullets(row.Hints, width)), verdict, listed("Images", text.Faint, row.Images, 8, width),
		listed("Routes", text.Faint, row.Routes, 8, width), labelled("Export", text.Faint, text.Soft.Of(string(row.Export)).Wrap(width-labelWidth)), absent), hops
}

// hopLines gives each hop of the path, and then each call, one line.
func (s *Scene) hopLines(walk *event.Walk, width int) []text.Line {
	marks := map[event.HopState]text.Line{event.HopOK: text.Good.Of("✔"), event.HopBroken: Mark(event.Critical), event.HopUnknown: text.Warning.Of("◌")}
	var rows [][]text.Line
	for _, hop := range slices.Concat(walk.Path, walk.Calls) {
		detail := text.Soft.Of(hop.Detail)
		if hop.State == event.HopBroken {
			detail = text.Critical.Of(hop.Detail)
		}
		rows = append(rows, []text.Line{text.Cat(marks[hop.State], text.Plain.Of(" "+string(hop.Role))), s.path(hop.Object), detail})
	}
	lines := text.Table(rows, width-labelWidth)
	return slices.Concat(labelled("Path", text.Faint, lines[:len(walk.Path)]), labelled("Calls", text.Faint, lines[len(walk.Path):]))
}

// PodTable draws a heading, and a line for each pod.
func (s *Scene) PodTable(pods []pod.Pod, width int) []text.Line {
	rows := heading("  POD", "STATUS", "RESTARTS", "AGE", "VERSION", "NODE")
	for _, p := range pods {
		mark := map[pod.Health]text.Line{pod.Failing: Mark(event.Critical), pod.NotReady: Mark(event.Warning),
			pod.Leaving: Mark(event.Info), pod.Ready: text.Good.Of("✔")}[p.Health]
		_, version := event.SplitImage(p.Image)
		age := "?"
		if !p.Created.IsZero() {
			age = words.Age(s.Now.Sub(p.Created))
		}
		rows = append(rows, []text.Line{text.Cat(mark, text.Plain.Of(" "+p.Name)), mark[0].Style().Of(p.Status),
			text.Soft.Ofn("%d", p.Restarts), text.Soft.Of(age), text.Soft.Of(version), text.Soft.Of(p.Node).Elide(width / 4)})
	}
	// On a narrow screen the pod's whole name is worth more than its node's.
	if width < 100 {
		for i, row := range rows {
			rows[i] = row[:len(row)-1]
		}
	}
	return text.Table(rows, width)
}
