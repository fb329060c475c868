package tui

import (
	"cmp"
	"context"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/kubectl-fleet/kubectl-fleet/internal/model/board"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/storage/mutes"
	"github.com/kubectl-fleet/kubectl-fleet/tui/internal/keys"
	"github.com/kubectl-fleet/kubectl-fleet/tui/internal/match"
	"github.com/kubectl-fleet/kubectl-fleet/tui/internal/panes"
)

// model is the whole screen's state. Update draws each frame, and View only hands it over.
type model struct {
	// ctx ends with the program, and so bounds the work that keys start.
	ctx      context.Context
	options  Options
	keys     *keys.Map
	commands map[keys.Name]command
	feed     *feed
	clock    func() time.Time
	look     look

	// serviceNames is as of the last search.
	serviceNames []board.ServiceName

	width, height int
	scene         panes.Scene
	listing       panes.Listing
	scope         panes.Scope
	orders        panes.Orders
	cursors       [len(event.Panes)]panes.Cursor
	focus         int
	// onCard is set while the incident's card has the focus, and takes the preview's place.
	onCard bool
	card   panes.Cursor
	layout layout
	zoomed bool
	// steered is set once the user has moved or acted. Until then the selection follows the worst new problem.
	steered bool
	// touched is when a key or the mouse was last used.
	touched time.Time
	// modes are the open dialogs, the one that takes the keys last.
	modes []mode

	mutes      muting
	player     player
	jobs       jobs
	notices    notices
	interrupts interrupts
	panicked   *panicMsg

	frame   string
	regions []region
	// wakeAt is when the one timer that counts will fire.
	wakeAt time.Time
}

type wakeMsg time.Time

func newModel(ctx context.Context, options Options, getenv func(string) string) (*model, error) {
	keyMap, err := keys.New(options.Keys)
	if err != nil {
		return nil, err
	}
	m := &model{
		ctx: ctx, options: options, keys: keyMap, feed: newFeed(options.Contexts), clock: time.Now,
		look: newLook(options, getenv), notices: notices{warnings: slices.Clone(options.Warnings)},
	}
	m.commands = m.newCommands()
	m.mutes = muting{store: cmp.Or(options.Mutes, mutes.InMemory()), overruled: map[string]bool{}}
	if options.Replay != nil {
		m.startReplay()
	}
	return m, nil
}

func (m *model) Init() tea.Cmd {
	return catching(tea.Batch(tea.RequestBackgroundColor, m.feed.next(m.ctx), m.findInterrupted(), m.announceShown()))
}

// announceShown goes by the clock, since Bubble Tea does not say when it has written a frame.
func (m *model) announceShown() tea.Cmd {
	shown := m.options.Shown
	if shown == nil {
		return nil
	}
	return tea.Tick(frameGap, func(time.Time) tea.Msg {
		shown()
		return nil
	})
}

func (m *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	m.feed.mu.Lock()
	defer m.feed.mu.Unlock()
	if m.scene.Board == nil {
		m.refresh()
	}
	// The message meets the rows as they were last drawn, which is what the user aimed at.
	cmd := m.handle(msg)
	m.feed.fold()
	m.refresh()
	m.frame = m.look.theme.Render(m.draw())
	return m, catching(tea.Batch(cmd, m.ring(), m.sleep()))
}

func (m *model) handle(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case changedMsg:
		return m.feed.next(m.ctx)
	case wakeMsg:
		if time.Time(msg).Equal(m.wakeAt) {
			m.wakeAt = time.Time{}
		}
		return m.play()
	case result:
		return msg()
	case panicMsg:
		m.panicked = &msg
		return tea.Quit
	case tea.WindowSizeMsg:
		m.width, m.height = msg.Width, msg.Height
	case tea.BackgroundColorMsg:
		m.look.dark = msg.IsDark()
		m.look.choose(m.look.chosen)
	case tea.ColorProfileMsg:
		m.look.profile = msg.Profile
		m.look.choose(m.look.chosen)
	case tea.KeyPressMsg:
		return m.press(msg)
	case tea.PasteMsg:
		if field, ok := m.top().(paster); ok {
			field.paste(msg)
		}
	case tea.MouseWheelMsg:
		return m.wheel(msg.Mouse())
	case tea.MouseClickMsg:
		return m.click(msg.Mouse())
	}
	return nil
}

func (m *model) press(key tea.KeyPressMsg) tea.Cmd {
	switch key.String() {
	case "ctrl+c":
		return tea.Quit
	case "ctrl+z":
		if m.keys.Find("ctrl+z") == "" {
			return tea.Suspend
		}
	}
	m.notices.toast, m.touched = nil, m.clock()
	if top := m.top(); top != nil {
		return top.press(m, key)
	}
	name := m.keys.Find(key.String())
	if m.selected().Service != nil {
		name = m.keys.FindInMatrix(key.String())
	}
	if !slices.Contains([]keys.Name{"", keys.Help, keys.Clusters, keys.Activity, keys.Mutes, keys.Handover, keys.Note, keys.Back}, name) {
		m.steer()
	}
	return m.run(name)
}

// steer hands the selection to the user: from now on it stays with its object.
func (m *model) steer() {
	m.steered, m.touched = true, m.clock()
	m.cursor().Move(m.list(), m.cursor().Index)
}

// refresh brings the scene and its rows up to the present, or to the replay's time.
func (m *model) refresh() {
	shown, now := m.feed.board, m.clock()
	if m.player.timeline != nil {
		shown, now = m.player.board, m.player.at
	} else if !m.options.At.IsZero() {
		now = m.options.At
	}
	m.scene = panes.Scene{
		Board: shown, Now: now, Namespace: m.options.Namespace, Name: shown.ContextNames(m.alias), Keys: m.keys, Query: match.Parse(m.scope.Filter),
		Saved:  m.options.Replay == nil && !m.options.At.IsZero(),
		Triage: board.Triage{Now: now, Muted: m.muted, Chronic: m.chronic}, Services: m.serviceNames,
		Writable: func(context string) bool { return m.readOnly(context) == "" },
	}
	m.mutes.refresh()
	m.relist()
	m.followIncident()
	m.followRows()
	// A selection that was left on what is well must not keep a new problem scrolled out of sight.
	if f := m.selected().Finding; (f == nil || !f.Ended.IsZero()) && m.troubled() && !m.attended() && m.top() == nil && m.scope == (panes.Scope{}) && !m.zoomed {
		m.steered = false
	}
	if !m.steered {
		m.selectWorst()
		m.followRows()
	}
}

func (m *model) followRows() {
	for i := range m.cursors {
		m.cursors[i].Follow(&m.listing.Lists[i])
	}
}

func (m *model) relist() {
	m.listing.Refresh(&m.scene, m.scope, m.orders, m.mutes.revision+len(m.mutes.overruled))
}

func (m *model) chronic(f *event.Finding, now time.Time) bool {
	return f.OlderThan(cmp.Or(m.options.Chronic, event.DefaultChronic), now)
}

func (m *model) alias(context string) string { return cmp.Or(m.options.Aliases[context], context) }

func (m *model) attended() bool { return m.clock().Sub(m.touched) < 30*time.Second }

// sleep sets a timer for the next time that the screen changes by itself.
func (m *model) sleep() tea.Cmd {
	step := panes.Period
	// A frame each second would be most of what a screen at rest costs, so ages tick only for somebody at the keys.
	ticking := m.scene.Ticking || m.scene.Aging && m.attended()
	switch {
	case m.player.playing:
		step = playStep
	case ticking && m.player.timeline == nil && !m.scene.Saved, m.notices.toast != nil:
		step = time.Second
	}
	now := m.clock()
	at := now.Truncate(step).Add(step)
	if m.wakeAt.After(now) && !m.wakeAt.After(at) {
		return nil
	}
	m.wakeAt = at
	return tea.Tick(at.Sub(now), func(time.Time) tea.Msg { return wakeMsg(at) })
}

func (m *model) View() tea.View {
	view := tea.NewView(m.frame)
	view.AltScreen = true
	if !m.options.NoMouse {
		view.MouseMode = tea.MouseModeCellMotion
	}
	return view
}
