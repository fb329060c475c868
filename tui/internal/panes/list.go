package panes

import (
	"slices"
	"strings"

	"github.com/kubectl-fleet/kubectl-fleet/internal/model/board"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/tui/internal/text"
)

// Row is what the cursor can rest on. One of its fields is set, or none in an empty pane.
type Row struct {
	Finding *event.Finding
	Hidden  *Hidden
	Service *Service
	// Cluster is a context, in a row of figures.
	Cluster string
	// Fold stands for a pane's chronic and muted findings.
	Fold *List
	// Quiet stands for a pane's figures in which all is well.
	Quiet *List
	// Found is a Service that the filter found, healthy or not.
	Found board.ServiceName
	// Object is what a dialog has selected in Cluster.
	Object event.Ref
	// firstCell is the cell of Service that the cursor starts on.
	firstCell int
}

// Key stays the same while a row's object does.
func (r Row) Key() string {
	switch {
	case r.Finding != nil:
		return r.Finding.ID
	case r.Hidden != nil:
		return "\x00hidden " + string(r.Hidden.Reason)
	case r.Service != nil:
		return "\x00service " + r.Service.Object.Path()
	case r.Fold != nil:
		return "\x00fold"
	case r.Quiet != nil:
		return "\x00quiet"
	case r.Found.Name != "":
		return "\x00found " + r.Found.Path()
	case r.Cluster != "":
		return "\x00cluster " + r.Cluster
	}
	return ""
}

// List is one pane's rows: findings, then what is hidden, then figures for what is well.
type List struct {
	Pane event.Pane
	// Folded shows the chronic and the muted findings as one row.
	Folded bool
	// QuietFolded shows the last quiet rows of overview as one.
	QuietFolded bool
	quiet       int
	// findings holds the recent ones, then those that cleared lately, then the chronic and the muted.
	findings []*event.Finding
	hidden   []*Hidden
	overview []Row
	counts   board.Counts
	// outside counts the open findings that the scope leaves out.
	outside  int
	scope    Scope
	coverage coverage
	matrix   *matrix
}

// recent counts the open findings that are neither chronic nor muted, and old those that are.
func (l *List) recent() int { return l.counts.In(board.Recent) }
func (l *List) old() int    { return l.counts.In(board.Chronic) + l.counts.In(board.Muted) }

// unfolded is the number of findings that never fold.
func (l *List) unfolded() int { return len(l.findings) - l.old() }

// findingRows is the number of rows that the findings take.
func (l *List) findingRows() int {
	if l.Folded {
		return min(len(l.findings), l.unfolded()+1)
	}
	return len(l.findings)
}

// figureRows is the number of rows that the figures take.
func (l *List) figureRows() int {
	if l.QuietFolded && l.quiet > 1 {
		return len(l.overview) - l.quiet + 1
	}
	return len(l.overview)
}

func (l *List) quietRows() []Row { return l.overview[len(l.overview)-l.quiet:] }

// FirstQuiet is the key of the first row of figures that can fold.
func (l *List) FirstQuiet() string { return l.quietRows()[0].Key() }

// IsQuiet reports whether the row with this key is one of the figures that can fold.
func (l *List) IsQuiet(key string) bool {
	return strings.HasPrefix(key, "\x00") && slices.ContainsFunc(l.quietRows(), func(r Row) bool { return r.Key() == key })
}

// Findings is the number of findings that are listed, folded or not.
func (l *List) Findings() int { return len(l.findings) }

// Folds is the number of lines that folding saves.
func (l *List) Folds() int { return max(0, l.old()-1) }

// FirstOld is the key of the first row that can fold.
func (l *List) FirstOld() string { return l.findings[l.unfolded()].ID }

// IsOld reports whether the row with this key can fold.
func (l *List) IsOld(key string) bool {
	return key != "" && slices.ContainsFunc(l.findings[l.unfolded():], func(f *event.Finding) bool { return f.ID == key })
}

// Len is the number of rows.
func (l *List) Len() int { return l.findingRows() + len(l.hidden) + l.figureRows() }

// At returns a row, or the zero Row.
func (l *List) At(i int) Row {
	findings := l.findingRows()
	switch {
	case i < 0 || i >= l.Len():
		return Row{}
	case i == findings-1 && findings < len(l.findings):
		return Row{Fold: l}
	case i < findings:
		return Row{Finding: l.findings[i]}
	case i < findings+len(l.hidden):
		return Row{Hidden: l.hidden[i-findings]}
	case i == l.Len()-1 && l.figureRows() < len(l.overview):
		return Row{Quiet: l}
	}
	return l.overview[i-findings-len(l.hidden)]
}

// Cursor is the selection in one pane.
type Cursor struct {
	// Key is the selected row's. While it is empty, the cursor stays at Index.
	Key   string
	Index int
	// Column counts steps through the clusters of a Service.
	Column int
	tops   [sections]int
}

// Follow moves the cursor to where its row has gone. If the row is no more, a neighbour takes over.
func (c *Cursor) Follow(l *List) {
	if c.Key == "" {
		c.Index = 0
		return
	}
	if l.At(c.Index).Key() == c.Key {
		return
	}
	if i := slices.IndexFunc(l.findings, func(f *event.Finding) bool { return f.ID == c.Key }); i >= 0 {
		// A row that has folded leaves the cursor on the fold.
		c.Move(l, min(i, l.findingRows()-1))
		return
	}
	for i := max(l.findingRows()-1, 0); i < l.Len(); i++ {
		if l.At(i).Key() == c.Key {
			c.Index = i
			return
		}
	}
	c.Move(l, c.Index)
}

// Move selects the row nearest to index.
func (c *Cursor) Move(l *List, index int) {
	c.Index = max(0, min(index, l.Len()-1))
	c.Key = l.At(c.Index).Key()
}

// scroll shares height among the sections, and returns the indexes of the rows in sight. The
// figures are sure of as many lines as given; below zero, they get one only to show the cursor.
func (c *Cursor) scroll(l *List, height, figures int) []int {
	sizes := l.sizes()
	heights := text.Share(height, min(sizes[0], 1), min(sizes[1], max(1, height/4)), min(sizes[2], figures))
	for i := range heights {
		if i < sections-1 || figures >= 0 {
			heights[i] += min(sizes[i]-heights[i], max(0, height-heights[0]-heights[1]-heights[2]))
		}
	}
	first := 0
	for i, size := range sizes {
		if at := c.Index - first; at >= 0 && at < size && heights[i] == 0 && height > 0 {
			if heights[0]+heights[1]+heights[2] == height {
				heights[slices.Index(heights, slices.Max(heights))]--
			}
			heights[i]++
		}
		first += size
	}
	var shown []int
	first = 0
	for i, size := range sizes {
		if at := c.Index - first; at >= 0 && at < size {
			c.tops[i] = max(min(c.tops[i], at), at-heights[i]+1)
		}
		c.tops[i] = max(0, min(c.tops[i], size-heights[i]))
		for row := range heights[i] {
			shown = append(shown, first+c.tops[i]+row)
		}
		first += size
	}
	return shown
}
