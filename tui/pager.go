package tui

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/tui/internal/keys"
	"github.com/kubectl-fleet/kubectl-fleet/tui/internal/panes"
	"github.com/kubectl-fleet/kubectl-fleet/tui/internal/text"
)

// pager is a dialog of text that scrolls.
type pager struct {
	dialog
	title text.Line
	body  func(width int) []text.Line
}

func newPager(title text.Line, width int, toggle keys.Name, body func(width int) []text.Line) *pager {
	return &pager{dialog{width: width, toggle: toggle}, title, body}
}

// wrappedOnce makes a body of a long text, which is laid out anew only for another width.
func wrappedOnce(wrap func(width int) []text.Line) func(int) []text.Line {
	var lines []text.Line
	wrappedTo := 0
	return func(width int) []text.Line {
		if width != wrappedTo {
			lines, wrappedTo = wrap(width), width
		}
		return lines
	}
}

func (p *pager) draw(_ *model, width, height int) (text.Box, []text.Line) {
	shown, position := p.show(p.body(width), height)
	return text.Box{Title: p.title, Position: position}, text.Indent(shown)
}

func (p *pager) footer(m *model) text.Line { return m.dialogHints(m.moveHint("scroll")) }

// details is the pager for one row. Keys that act on a row act on that one, however the panes move.
type details struct {
	pager
	row panes.Subject
}

var rowBindings = []keys.Name{keys.PinZone, keys.ReExport, keys.Rollback, keys.Undo, keys.Describe, keys.Open, keys.Copy, keys.CopyCheck, keys.CopyFix,
	keys.Pods, keys.Logs, keys.WhatIf, keys.Mute, keys.Note, keys.Help}

func (m *model) openDetails() tea.Cmd {
	d := &details{row: m.subject()}
	switch {
	case d.row.Fold != nil:
		m.cursor().Key, d.row.Fold.Folded = d.row.Fold.FirstOld(), false
		return nil
	case d.row.Quiet != nil:
		m.cursor().Key, d.row.Quiet.QuietFolded = d.row.Quiet.FirstQuiet(), false
		return nil
	case d.row.Found.Name != "":
		return m.showService(d.row.Found)
	}
	d.width, d.toggle, d.body = 120, keys.Details, func(width int) []text.Line { return m.scene.Detail(d.row, width) }
	return m.open(d)
}

func (d *details) subject(m *model) panes.Subject {
	if f := d.row.Finding; f != nil {
		d.row.Finding = cmp.Or(m.scene.Board.Finding(f.ID), f)
	}
	if selected := m.selected(); selected.Key() == d.row.Key() {
		d.row = selected
	}
	return d.row
}

func (d *details) press(m *model, key tea.KeyPressMsg) tea.Cmd {
	switch name := m.keys.Find(key.String()); {
	case d.closes(name, key):
		m.close()
	case d.steer(name):
	case slices.Contains(rowBindings, name) || name == keys.Service:
		return m.run(name)
	case name == keys.Incident && d.row.Finding != nil && m.scene.Board.IncidentOf(d.row.Finding.ID) != "":
		m.modes = nil
		m.selectIncident(m.scene.Board.IncidentOf(d.row.Finding.ID))
	case name != "":
		m.modes = nil
		return m.run(name)
	}
	return nil
}

func (d *details) draw(m *model, width, height int) (text.Box, []text.Line) {
	d.title = m.scene.Title(d.subject(m))
	return d.pager.draw(m, width, height)
}

func (d *details) footer(m *model) text.Line {
	return m.dialogHints(slices.Concat(m.remedies(), m.hints(keys.CopyFix), m.leads(), []text.Line{m.moveHint("scroll")},
		m.hints(keys.Copy, keys.CopyCheck, keys.Describe, keys.Open, keys.Mute, keys.Note))...)
}

// description is the dialog of an object's YAML and Events. It steps through the subject's suspects.
type description struct {
	pager
	context string
	objects []event.Ref
	shown   int
}

func (m *model) describe() tea.Cmd {
	d := &description{}
	d.dialog = dialog{width: 140, toggle: keys.Describe, passes: []keys.Name{keys.Open},
		own: map[keys.Name]func() tea.Cmd{keys.NextPane: func() tea.Cmd { return d.read(m, d.next()) }}}
	d.context, d.objects = m.subject().Suspects()
	m.open(d)
	return d.read(m, 0)
}

func (d *description) read(m *model, at int) tea.Cmd {
	d.shown, d.at, d.body = at, 0, reading.Wrap
	d.title = m.scene.In(d.objects[at].Title(), d.context)
	question := func(ctx context.Context) (string, error) { return m.options.Describe(ctx, d.context, d.objects[at]) }
	return askFor(m, &d.dialog, question, func(yaml string, err error) tea.Cmd {
		d.body = wrappedOnce(func(width int) []text.Line {
			if err != nil {
				return text.Stack(text.Critical.Paragraphs("✖ "+err.Error(), width), yamlLines(yaml, width))
			}
			return yamlLines(yaml, width)
		})
		return nil
	})
}

func (d *description) subject(*model) panes.Subject {
	return panes.About(d.context, d.objects[d.shown])
}

func (d *description) next() int { return (d.shown + 1) % len(d.objects) }

func (d *description) footer(m *model) text.Line {
	hints := []text.Line{m.moveHint("scroll")}
	if len(d.objects) > 1 {
		hints = append(hints, m.hintAs(keys.NextPane, d.objects[d.next()].Kind))
	}
	return m.dialogHints(append(hints, m.hints(keys.Open)...)...)
}

var yamlKey = regexp.MustCompile(`^[ -]*[\w./-]+:( |$)`)

func yamlLines(yaml string, width int) []text.Line {
	var lines []text.Line
	for line := range strings.Lines(yaml) {
		line = strings.TrimRight(line, "\r\n")
		key := yamlKey.FindString(line)
		lines = append(lines, text.Cat(text.Accent.Of(key), text.Plain.Of(line[len(key):])).Paragraph(width)...)
	}
	return lines
}
