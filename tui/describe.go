package tui

import (
	"context"
	"regexp"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/tui/internal/keys"
	"github.com/kubectl-fleet/kubectl-fleet/tui/internal/panes"
	"github.com/kubectl-fleet/kubectl-fleet/tui/internal/text"
)

// description is the dialog of an object's YAML and Events. It steps through the subject's suspects.
type description struct {
	pager
	context string
	objects []event.Ref
	shown   int
}

func (m *model) describe() tea.Cmd {
	d := &description{pager: pager{width: 140}}
	d.context, d.objects = m.subject().Suspects()
	m.open(d)
	return d.read(m, 0)
}

func (d *description) read(m *model, at int) tea.Cmd {
	describe, contextName, object := m.options.Describe, d.context, d.objects[at]
	d.shown, d.at = at, 0
	d.title = text.Cat(text.Bold.Of(object.Title()), text.Faint.Of(" in "), m.scene.Context(contextName))
	d.tell(text.Accent.Of("… reading"))
	question := func(ctx context.Context) (string, error) { return describe(ctx, contextName, object) }
	return ask(m, question, func(_ *model, yaml string, err error) tea.Cmd {
		if d.shown != at {
			return nil
		}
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
	return panes.Subject{Row: panes.Row{Cluster: d.context, Object: d.objects[d.shown]}}
}

func (d *description) next() int { return (d.shown + 1) % len(d.objects) }

func (d *description) press(m *model, key tea.KeyPressMsg) tea.Cmd {
	switch name := m.keys.Find(key.String()); {
	case closes(name, key) || name == keys.Describe:
		return m.close(d)
	case d.steer(name):
	case name == keys.NextPane:
		return d.read(m, d.next())
	case name == keys.Open:
		return m.run(name)
	}
	return nil
}

func (d *description) footer(m *model) text.Line {
	hints := []text.Line{m.moveHint("scroll")}
	if len(d.objects) > 1 {
		hints = append(hints, m.hintAs(keys.NextPane, d.objects[d.next()].Kind))
	}
	return m.hintLine(append(hints, m.hints(keys.Open)...), m.hintAs(keys.Back, "close"))
}

var yamlKey = regexp.MustCompile(`^[ -]*[\w./-]+:( |$)`)

func yamlLines(yaml string, width int) []text.Line {
	var lines []text.Line
	for line := range strings.Lines(yaml) {
		line = strings.TrimRight(line, "\r\n")
		key := yamlKey.FindString(line)
		wrapped := text.Cat(text.Accent.Of(key), text.Plain.Of(line[len(key):])).Wrap(width)
		lines = append(lines, text.Pad(wrapped, max(len(wrapped), 1))...)
	}
	return lines
}
