package tui

import (
	"cmp"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/kubectl-fleet/kubectl-fleet/internal/model/board"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/storage/recording"
	"github.com/kubectl-fleet/kubectl-fleet/tui/internal/keys"
	"github.com/kubectl-fleet/kubectl-fleet/tui/internal/text"
)

const (
	playStep = 100 * time.Millisecond
	seekStep = 10 * time.Second
)

var speeds = []int{1, 2, 5, 10, 30, 100, 300, 1000}

// player shows a recording: the one to replay, or the live view's own after a rewind.
type player struct {
	// timeline is nil while the view is live.
	timeline *recording.Timeline
	board    *board.Board
	at       time.Time
	playing  bool
	speed    int
	// advanced is the wall time up to which playing has moved at.
	advanced time.Time
	// opening is set while the live recording is being opened. Keys pressed meanwhile wait in queued.
	opening bool
	queued  []func() tea.Cmd
	bar     []recording.Cell
}

func (m *model) rewound() bool { return m.player.timeline != nil && m.options.Replay == nil }

func (m *model) startReplay() {
	timeline := m.options.Replay
	at, end := timeline.Bounds()
	at = event.Later(at, event.Earlier(m.options.At, end))
	m.player = player{timeline: timeline, board: timeline.Board(at), at: at, playing: m.options.At.IsZero(), advanced: m.clock()}
}

func (m *model) replayControls() map[keys.Name]func() tea.Cmd {
	// by seeks ten seconds, or some tenths of the recording if that is further.
	by := func(sign, tenths int64) func() tea.Cmd {
		return func() tea.Cmd {
			start, end := m.player.timeline.Bounds()
			return m.seek(m.player.at.Add(time.Duration(sign) * max(end.Sub(start)/10*time.Duration(tenths), seekStep)))
		}
	}
	jump := func(forward bool, kinds recording.Kind, what string) func() tea.Cmd {
		return do(func() { m.jump(forward, kinds, what) })
	}
	return map[keys.Name]func() tea.Cmd{
		keys.Rewind:          by(-1, 0),
		keys.Forward:         by(1, 0),
		keys.RewindFar:       by(-1, 1),
		keys.ForwardFar:      by(1, 1),
		keys.Start:           func() tea.Cmd { return m.seek(time.Time{}) },
		keys.Now:             do(m.returnToNow),
		keys.Play:            do(m.togglePlay),
		keys.Faster:          do(func() { m.player.speed = min(m.player.speed+1, len(speeds)-1) }),
		keys.Slower:          do(func() { m.player.speed = max(m.player.speed-1, 0) }),
		keys.Step:            jump(true, recording.Steps, "later event"),
		keys.StepBack:        jump(false, recording.Steps, "earlier event"),
		keys.NextFinding:     jump(true, recording.Findings, "later finding"),
		keys.PreviousFinding: jump(false, recording.Findings, "earlier finding"),
		keys.NextMark:        jump(true, recording.Actions|recording.Notes, "later action or note"),
		keys.PreviousMark:    jump(false, recording.Actions|recording.Notes, "earlier action or note"),
	}
}

// replayCommand opens the recording first where it must. In the live view, only a control that rewinds may.
func (m *model) replayCommand(run func() tea.Cmd, rewinds bool) command {
	return command{
		run: func() tea.Cmd {
			if m.player.timeline == nil || m.player.opening {
				return m.reopen(run)
			}
			return run()
		},
		unavailable: func() string {
			if m.player.timeline != nil || m.player.opening {
				return ""
			}
			return cmp.Or(unless(m.options.Rewind != nil, "Nothing is being recorded, so there is nothing to rewind"),
				unless(rewinds, "This is now; "+m.keys.Key(keys.Rewind)+" rewinds"))
		},
	}
}

// reopen reads the live recording up to the present, and then goes on with then.
func (m *model) reopen(then func() tea.Cmd) tea.Cmd {
	m.player.queued = append(m.player.queued, then)
	if m.player.opening {
		return nil
	}
	m.player.opening = true
	return beside(m.options.Rewind, func(timeline *recording.Timeline, err error) tea.Cmd {
		old := m.player
		m.returnToNow()
		if err != nil {
			return m.complain("Cannot rewind", err)
		}
		if !old.opening {
			timeline.Close()
			return nil
		}
		if old.timeline == nil {
			_, old.at = timeline.Bounds()
		}
		m.player = player{timeline: timeline, board: timeline.Board(old.at), at: old.at, playing: old.playing, speed: old.speed, advanced: m.clock()}
		var cmds []tea.Cmd
		for _, next := range old.queued {
			if m.player.timeline != nil {
				cmds = append(cmds, next())
			}
		}
		return tea.Batch(cmds...)
	})
}

func (m *model) returnToNow() {
	if replay := m.options.Replay; replay != nil {
		_, end := replay.Bounds()
		m.moveTo(end)
		return
	}
	if m.player.timeline != nil {
		m.player.timeline.Close()
	}
	m.player = player{}
}

// moveTo shows the board of a time, kept within the recording.
func (m *model) moveTo(to time.Time) {
	p := &m.player
	start, end := p.timeline.Bounds()
	if to.Before(start) {
		to = start
	}
	if !to.Before(end) {
		to, p.playing = end, false
	}
	p.board, p.at = p.timeline.Advance(p.board, p.at, to), to
}

// seek is moveTo, except that a rewind runs on into what was recorded meanwhile, and then into now.
func (m *model) seek(to time.Time) tea.Cmd {
	if _, end := m.player.timeline.Bounds(); to.Before(end) || !m.rewound() {
		m.moveTo(to)
		return nil
	}
	return m.reopen(func() tea.Cmd {
		if _, end := m.player.timeline.Bounds(); to.Before(end) {
			m.moveTo(to)
		} else {
			m.returnToNow()
		}
		return nil
	})
}

func (m *model) togglePlay() {
	p := &m.player
	if start, end := p.timeline.Bounds(); !p.playing && p.at.Equal(end) && !m.rewound() {
		m.moveTo(start)
	}
	p.playing, p.advanced = !p.playing, m.clock()
}

func (m *model) play() tea.Cmd {
	p := &m.player
	if !p.playing || p.opening {
		return nil
	}
	// After a suspension, play on from the same place.
	elapsed := min(m.clock().Sub(p.advanced), time.Second)
	p.advanced = m.clock()
	return m.seek(p.at.Add(elapsed * time.Duration(speeds[p.speed])))
}

// jump pauses at the nearest event of some kinds, and tells what happened there.
func (m *model) jump(forward bool, kinds recording.Kind, what string) {
	p := &m.player
	find := p.timeline.Previous
	if forward {
		find = p.timeline.Next
	}
	to, found := find(p.at, kinds)
	if !found {
		m.say(text.Soft.Of("There is no " + what))
		return
	}
	p.playing = false
	m.moveTo(to)
	m.refresh()
	m.announce(to, kinds)
}
