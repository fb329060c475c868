package tui

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/sahilm/fuzzy"

	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
	"github.com/kubectl-fleet/kubectl-fleet/tui/internal/match"
	"github.com/kubectl-fleet/kubectl-fleet/tui/internal/panes"
	"github.com/kubectl-fleet/kubectl-fleet/tui/internal/text"
)

// choice is one row of a picker.
type choice struct {
	kind, name, about string
	key               string
	run               func() tea.Cmd
}

// menu is a dialog with a field to type in, and rows to choose from.
type menu struct {
	dialog
	*field
	// accept and leave are what the footer calls Enter and Escape.
	accept, leave string
	// edited is called after every edit, and chosen on Enter.
	edited func()
	chosen func(m *model) tea.Cmd
}

func (u *menu) press(m *model, key tea.KeyPressMsg) tea.Cmd {
	switch key.String() {
	case "esc":
		m.close()
	case "enter":
		return u.chosen(m)
	case "down", "tab", "ctrl+n":
		u.scroll(1)
	case "up", "shift+tab", "ctrl+p":
		u.scroll(-1)
	default:
		u.edit(key)
		u.edited()
	}
	return nil
}

func (u *menu) paste(msg tea.PasteMsg) {
	u.edit(msg)
	u.edited()
}

func (u *menu) entry(width int) text.Line { return text.Cat(text.Accent.Of(" › "), u.line(width-2)) }

func (u *menu) footer(m *model) text.Line {
	return m.hintLine(nil, panes.Hint("↑/↓", "select"), panes.Hint("enter", u.accept), panes.Hint("esc", u.leave))
}

// picker is a menu of choices, narrowed by what is typed.
type picker struct {
	menu
	title   string
	choices []choice
	// literal, if it is set, may make a choice of the typed text itself, such as a time.
	literal func(typed string) (choice, bool)
	// fallback, if it is set, makes one of what matches no choice.
	fallback func(typed string) choice
	shown    []choice
}

func newPicker(title string, choices []choice) *picker {
	p := &picker{title: title, choices: choices, shown: choices}
	p.menu = menu{dialog{width: 84}, newField(""), "choose", "close", p.search, p.run}
	return p
}

func (p *picker) run(m *model) tea.Cmd {
	if p.at >= len(p.shown) {
		return nil
	}
	m.close()
	return p.shown[p.at].run()
}

// search ranks matches of names above those that need the description.
func (p *picker) search() {
	p.at, p.shown = 0, p.choices
	typed := strings.TrimSpace(p.value())
	if typed == "" {
		return
	}
	p.shown = nil
	if p.literal != nil {
		if c, ok := p.literal(typed); ok {
			p.shown = append(p.shown, c)
		}
	}
	taken := map[int]bool{}
	// Among thousands of Services, some hold any few letters in order.
	matches := slices.DeleteFunc(fuzzy.Find(typed, words.Each(p.choices, func(c choice) string { return c.name })), func(m fuzzy.Match) bool {
		return p.choices[m.Index].kind == serviceKind && !match.Word(strings.ToLower(typed)).InName(m.Str)
	})
	farService := func(m fuzzy.Match) int {
		return slices.Index([]bool{false, true}, p.choices[m.Index].kind == serviceKind && !strings.Contains(m.Str, typed))
	}
	slices.SortStableFunc(matches, func(a, b fuzzy.Match) int { return farService(a) - farService(b) })
	for _, found := range matches {
		p.shown, taken[found.Index] = append(p.shown, p.choices[found.Index]), true
	}
	query := match.Parse(typed)
	for i, c := range p.choices {
		misses := func(w match.Word) bool { return !w.InName(c.name) && !w.InProse(c.kind+" "+c.about) }
		if !taken[i] && !slices.ContainsFunc(query, misses) {
			p.shown = append(p.shown, c)
		}
	}
	if len(p.shown) == 0 && p.fallback != nil {
		p.shown = append(p.shown, p.fallback(typed))
	}
}

func (p *picker) draw(_ *model, width, height int) (text.Box, []text.Line) {
	height = min(height-2, max(len(p.choices), 1), 16)
	query, nameWidth := match.Parse(p.value()), 0
	for _, c := range p.shown {
		nameWidth = min(max(nameWidth, text.Plain.Of(c.name).Width()), width/3)
	}
	rows := make([]text.Line, len(p.shown))
	for i := max(0, p.at-height-1); i < min(len(rows), p.at+height+1); i++ {
		c := p.shown[i]
		left := text.Cat(query.LightName(text.Plain.Of(c.name)).Elide(nameWidth).Fit(nameWidth+2), text.Soft.Of(c.about))
		rows[i] = text.Spread(left, text.Join(text.Space(1), text.Faint.Of(c.kind), (text.Accent|text.Bold).Of(c.key)), width)
	}
	body := p.pick(rows, width, height)
	if len(rows) == 0 {
		body = []text.Line{text.Faint.Of(" nothing matches")}
	}
	return text.Box{Title: text.Bold.Of(p.title)}, append([]text.Line{p.entry(width), nil}, text.Pad(body, height)...)
}
