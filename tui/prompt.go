package tui

import (
	"strings"

	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"

	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
	"github.com/kubectl-fleet/kubectl-fleet/tui/internal/panes"
	"github.com/kubectl-fleet/kubectl-fleet/tui/internal/text"
)

// longestEntry bounds what can be typed or pasted into a field.
const longestEntry = 2000

// field is a line of text being edited.
type field struct{ input textinput.Model }

func newField(value string) *field {
	f := &field{textinput.New()}
	f.input.CharLimit = longestEntry
	f.input.Focus()
	f.input.SetValue(value)
	return f
}

func (f *field) edit(msg tea.Msg) { f.input, _ = f.input.Update(msg) }

func (f *field) value() string { return f.input.Value() }

// line shows the text with its cursor, scrolled to fit.
func (f *field) line(width int) text.Line {
	runes, at := []rune(f.value()+" "), f.input.Position()
	upToCursor := text.Cat(text.Plain.Of(string(runes[:at])), text.Badge.Of(string(runes[at])))
	hidden := max(0, upToCursor.Width()-width)
	return text.Cat(upToCursor, text.Plain.Of(string(runes[at+1:]))).Cut(hidden, hidden+width)
}

// prompt is a field in the footer.
type prompt struct {
	*field
	label, accept string
	// changed is called after every edit, and with "" on cancelling. done is called on Enter.
	changed, done func(value string)
}

// openSearch opens a prompt that takes effect as it is typed.
func (m *model) openSearch(label, value string, changed func(value string)) tea.Cmd {
	return m.open(&prompt{newField(value), label, "keep", changed, func(string) {}})
}

func (p *prompt) press(m *model, key tea.KeyPressMsg) tea.Cmd {
	switch key.Code {
	case tea.KeyEnter:
		m.close()
		p.done(strings.TrimSpace(p.value()))
	case tea.KeyEscape:
		m.close()
		p.changed("")
	case tea.KeyUp, tea.KeyDown, tea.KeyTab:
		if len(m.modes) == 1 {
			return m.run(m.keys.Find(key.String()))
		}
	default:
		p.edit(key)
		p.changed(p.value())
	}
	return nil
}

func (p *prompt) paste(msg tea.PasteMsg) {
	p.edit(msg)
	p.changed(p.value())
}

func (p *prompt) footer(m *model) text.Line {
	label := (text.Accent | text.Bold).Of(p.label)
	hints := text.Cat(panes.Hint("enter", p.accept), text.Space(2), panes.Hint("esc", "cancel"))
	return text.Spread(text.Cat(label, p.line(m.width-label.Width()-hints.Width()-3)), hints, m.width-2)
}

func (m *model) openFilter() tea.Cmd {
	m.openSearch("/", m.scope.Filter, func(value string) {
		if scope := m.scope; scope.Filter != strings.TrimSpace(value) {
			scope.Filter = strings.TrimSpace(value)
			m.narrow(scope)
		}
	})
	return m.findServices(func() {
		if m.scope.Filter != "" {
			m.narrow(m.scope)
		}
	})
}

func (m *model) openNote() tea.Cmd {
	return m.open(&prompt{field: newField(""), label: "Note: ", accept: "save", changed: func(string) {}, done: m.saveNote})
}

func (m *model) saveNote(note string) {
	if note == "" {
		return
	}
	now := m.clock()
	// Publish may wait for diagnosis, and drawing must not.
	m.jobs.running.Go(func() {
		m.options.Publish(event.Event{Time: event.Stamp(now), Type: event.TypeNote, Note: &event.Note{Text: note}})
	})
	if m.options.Recording == nil && m.options.Rewind == nil {
		m.say(text.Warning.Of("✎ Noted at " + words.Clock(now) + ", but nothing is being recorded"))
	} else {
		m.say(text.Good.Of("✎ Noted at " + words.Clock(now)))
	}
}
