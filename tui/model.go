package tui

import (
	"context"

	tea "charm.land/bubbletea/v2"

	"github.com/kubectl-fleet/kubectl-fleet/tui/internal/text"
	"github.com/kubectl-fleet/kubectl-fleet/tui/internal/theme"
)

type model struct {
	ctx   context.Context
	feed  *feed
	theme *theme.Theme
}

func newModel(ctx context.Context, options Options, getenv func(string) string) (*model, error) {
	return &model{ctx, newFeed(options.Contexts), theme.New(theme.Dark, theme.NeedsASCII(getenv))}, nil
}

func (m *model) Init() tea.Cmd { return m.feed.next(m.ctx) }

func (m *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	switch msg := msg.(type) {
	case changedMsg:
		return m, m.feed.next(m.ctx)
	case tea.KeyPressMsg:
		if msg.String() == "q" || msg.String() == "ctrl+c" {
			return m, tea.Quit
		}
	}
	return m, nil
}

func (m *model) View() tea.View {
	m.feed.mu.Lock()
	defer m.feed.mu.Unlock()
	lines := []text.Line{text.Accent.Of("fleet")}
	for _, f := range m.feed.board.Findings() {
		lines = append(lines, text.Plain.Of(f.Context+" "+f.Object.Path()+" "+string(f.Reason)+" "+f.Brief))
	}
	view := tea.NewView(m.theme.Render(lines))
	view.AltScreen = true
	return view
}
