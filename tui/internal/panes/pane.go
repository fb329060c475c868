package panes

import (
	"fmt"
	"slices"

	"github.com/kubectl-fleet/kubectl-fleet/internal/model/board"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
	"github.com/kubectl-fleet/kubectl-fleet/tui/internal/keys"
	"github.com/kubectl-fleet/kubectl-fleet/tui/internal/text"
)

// A pane's findings, hidden resources and figures scroll apart, so that none pushes another out of sight.
const sections = 3

func (l *List) sizes() [sections]int {
	return [sections]int{l.findingRows(), len(l.hidden), l.figureRows()}
}

func (l *List) hasMatrix() bool {
	return l.matrix != nil && len(l.overview) > 0 && l.At(l.Len()-l.figureRows()).Quiet == nil
}

func (l *List) isCalm() bool {
	return l.recent() == 0 && (len(l.hidden) == 0 || len(l.coverage.whole) > 0 || l.outside > 0)
}

// Heights returns the lines that a pane needs for what is new, and those that would show all but
// what can fold.
func (l *List) Heights() (needed, wanted int) {
	fixed := 0
	if l.isCalm() {
		fixed++
	}
	if l.hasMatrix() {
		fixed++
	}
	cleared, fold := l.unfolded()-l.recent(), min(l.old(), 1)
	fixed += l.recent() + fold + len(l.hidden)
	figures := min(len(l.overview), 1)
	if l.Pane == event.Endpoints && l.quiet == len(l.overview) {
		figures = 0
	}
	return fixed + min(cleared, 1) + figures, fixed + cleared + l.figureRows()
}

// Frame says where and how a pane is drawn.
type Frame struct {
	Box           text.Box
	Width, Height int
	Order         Order
	Zoomed        bool
}

// Pane draws a list in its box, scrolled to its cursor. Height counts the lines inside the box.
// For each of those, rows holds the index of its Row, or -1.
func (s *Scene) Pane(l *List, cursor *Cursor, frame Frame) (lines []text.Line, rows []int) {
	width := frame.Width - text.Inset
	var top []text.Line
	if l.isCalm() {
		top = append(top, s.calm(l))
	}
	room := frame.Height - len(top)
	caption := l.caption(frame.Height, width)
	// A pane keeps a third of its lines for figures, however many findings it has, except that failing
	// Services go before lag where there are only a few lines.
	figures := (room - len(caption)) / 3
	if l.Pane == event.Endpoints && room < 6 && l.recent() >= room {
		figures = 0
	}
	var matrix *grid
	current := ""
	if row := l.At(cursor.Index); l.hasMatrix() {
		if row.Service != nil && frame.Box.Focused {
			current = row.Cell(cursor.Column).Context
		}
		matrix = s.newGrid(l, current, width, frame)
		// The matrix means little without its heading, and so comes with it or not at all.
		heading, above := matrix.heading(), min(l.findingRows()+len(l.hidden), 2)
		if figures = -1; room > len(heading)+above || row.Service != nil && room > len(heading) {
			caption, figures = heading, max(1, (room-len(heading))/3)
		}
	}
	room -= len(caption)
	shown := cursor.scroll(l, room, figures)
	stories, spare := s.stories(l.rowsAt(shown), room-len(shown), width)
	var body []text.Line
	add := func(row int, lines ...text.Line) {
		for _, line := range lines {
			body, rows = append(body, text.Row(line, width, frame.Box.Focused && row == cursor.Index)), append(rows, row)
		}
	}
	add(-1, top...)
	firstFigure, _ := slices.BinarySearch(shown, l.findingRows()+len(l.hidden))
	for i, line := range s.draw(l, shown, matrix, cursor.Index, current, width) {
		// Figures sit at the foot of the pane, where they stay put as findings come and go.
		if i == firstFigure {
			add(-1, append(make([]text.Line, max(spare, 0)), caption...)...)
		}
		add(shown[i], append([]text.Line{line}, stories[i]...)...)
	}
	frame.Box.Title, frame.Box.Aside = s.title(l, frame), s.aside(l, cursor, frame, shown)
	return frame.Box.Draw(text.Pad(body, frame.Height), frame.Width), rows
}

// caption parts the figures from the findings, in a pane that can spare a line.
func (l *List) caption(height, width int) []text.Line {
	const leastHeight = 9
	if height < leastHeight || l.Pane != event.Nodes || len(l.overview) == 0 {
		return nil
	}
	return []text.Line{text.Cat(text.Faint.Of("  nodes by zone "), text.Border.Repeat('─', width)).Cut(0, width)}
}

// stories spends a pane's spare lines on the summaries of its causes: on all of them, or on none.
func (s *Scene) stories(rows []Row, spare, width int) (stories [][]text.Line, left int) {
	const indent, longest = 4, 3
	stories = make([][]text.Line, len(rows))
	wanted, causes := make([]int, len(rows)), 0
	for i, row := range rows {
		if f := row.Finding; spare > 1 && f != nil && f.Ended.IsZero() && s.Board.Cause(f) == nil && s.Triage.Tier(f) == board.Recent {
			stories[i] = text.Faint.Of(s.prose(f.Summary)).Wrap(width - indent)
			wanted[i] = min(len(stories[i]), longest)
			causes++
		}
	}
	if 2*causes >= spare {
		clear(wanted)
	}
	for i, share := range text.Share(spare-1, wanted...) {
		stories[i] = text.Beside(nil, indent, text.Head(stories[i], share, width-indent))
		spare -= share
	}
	return stories, spare
}

func (l *List) rowsAt(indexes []int) []Row {
	rows := make([]Row, len(indexes))
	for i, index := range indexes {
		rows[i] = l.At(index)
	}
	return rows
}

func (s *Scene) draw(l *List, shown []int, matrix *grid, selected int, current string, width int) []text.Line {
	var findings []*event.Finding
	var clusters []Row
	var middle, last []text.Line
	for i, row := range l.rowsAt(shown) {
		switch {
		case row.Fold != nil:
			middle = append(middle, s.foldRow(l))
		case row.Quiet != nil:
			last = append(last, s.quietRow(l, width))
		case row.Found.Name != "":
			middle = append(middle, s.foundRow(row.Found, width))
		case row.Hidden != nil:
			middle = append(middle, s.hiddenRow(row.Hidden, width))
		case row.Service != nil && shown[i] == selected:
			middle = append(middle, matrix.row(row.Service, current))
		case row.Service != nil:
			middle = append(middle, matrix.row(row.Service, ""))
		case row.Finding != nil:
			findings = append(findings, row.Finding)
		default:
			clusters = append(clusters, row)
		}
	}
	return slices.Concat(s.findingRows(findings, width), middle, s.clusterFigures(l.Pane, clusters, width), last)
}

// Counts shows those that are not zero.
func Counts(c *board.Counts) text.Line {
	var parts []text.Line
	for _, severity := range event.Severities {
		if count := c.Of(board.Recent, severity); count > 0 {
			parts = append(parts, text.Cat(Mark(severity), (Tone(severity)|text.Bold).Ofn("%d", count)))
		}
	}
	if count := c.In(board.Chronic); count > 0 {
		parts = append(parts, text.Soft.Ofn("%d chronic", count))
	}
	if count := c.In(board.Muted); count > 0 {
		parts = append(parts, text.Faint.Ofn("⊘%d muted", count))
	}
	return text.Join(space, parts...)
}

func (s *Scene) title(l *List, frame Frame) text.Line {
	style := text.Plain | text.Bold
	if frame.Box.Focused {
		style |= text.Accent
	}
	return text.Join(space, text.Accent.Of(s.Keys.Key(keys.Name(l.Pane))), style.Of(words.Capital(string(l.Pane))), Counts(&l.counts))
}

func (s *Scene) aside(l *List, cursor *Cursor, frame Frame, shown []int) text.Line {
	var parts []text.Line
	if frame.Order != WorstFirst {
		parts = append(parts, text.Accent.Of(frame.Order.String()))
	}
	if l.outside > 0 && !l.isCalm() {
		parts = append(parts, text.Faint.Ofn("%d filtered out", l.outside))
	}
	if unseen := l.coverage.unseen; unseen > 0 && !l.isCalm() {
		parts = append(parts, text.Cat(text.Warning.Of("◌ "), text.Faint.Of(words.Count(unseen, "cluster")+" unseen")))
	}
	findingsShown, _ := slices.BinarySearch(shown, l.findingRows())
	switch {
	case frame.Box.Focused && len(shown) < l.Len():
		parts = append(parts, text.Soft.Of(fmt.Sprintf("%d/%d", cursor.Index+1, l.Len())))
	case findingsShown < l.findingRows():
		parts = append(parts, text.Soft.Ofn("+%d more", l.findingRows()-findingsShown))
	}
	return text.Join(dot, parts...)
}

// foldRow stands for a pane's chronic and muted findings.
func (s *Scene) foldRow(l *List) text.Line {
	old := l.counts
	clear(old[board.Recent][:])
	return text.Cat(text.Faint.Of("▸ "), Counts(&old), text.Space(2), s.hint(keys.Details, "unfolds").Dimmed())
}

func (s *Scene) foldDetail(l *List, width int) []text.Line {
	const most = 12
	old := l.findings[l.unfolded():]
	return s.findingRows(old[:min(len(old), most)], width)
}

// quietRow stands for the healthy exports, or for the lag of the clusters that keep up.
func (s *Scene) quietRow(l *List, width int) text.Line {
	if l.Pane == event.Exports {
		return text.Cat(text.Faint.Of("▸ "), text.Soft.Of(words.Count(l.quiet, "exported Service")+" with no finding"), text.Space(2), s.hint(keys.Details, "unfolds").Dimmed())
	}
	var contexts []string
	for _, row := range l.quietRows() {
		if s.seen(row.Cluster) {
			contexts = append(contexts, row.Cluster)
		}
	}
	lead := text.Cat(text.Faint.Of("▸ lag "), text.Soft.Of(words.Count(len(contexts), "cluster")), text.Space(2))
	return text.Cat(lead, s.lagFigures(width-lead.Width(), contexts...))
}

func (s *Scene) quietDetail(l *List, width int) []text.Line {
	const most = 12
	rows := l.quietRows()
	if l.Pane == event.Endpoints {
		return append(lagMeaning(width), s.clusterFigures(l.Pane, rows[:min(len(rows), most)], width)...)
	}
	names := words.Each(rows, func(row Row) string { return row.Service.Object.Path() })
	return text.Soft.Of(words.Some(names, 4*most)).Wrap(width)
}
