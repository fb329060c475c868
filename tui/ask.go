package tui

import (
	"context"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/kubectl-fleet/kubectl-fleet/tui/internal/text"
)

const (
	askTimeout = 30 * time.Second
	// askAgain is how often an open list of pods or of a Service's clusters is brought up to date.
	askAgain = time.Second
)

var reading = text.Accent.Of("… reading")

func failure(err error) text.Line { return text.Critical.Of("✖ " + err.Error()) }

// result is a message from work that a key started. It runs inside Update.
type result func() tea.Cmd

// beside runs work beside the screen, and gives its answer to take inside Update. Of the model,
// work may read only what never changes: ctx, options and clock.
func beside[Answer any](work func() (Answer, error), take func(Answer, error) tea.Cmd) tea.Cmd {
	return func() tea.Msg {
		answer, err := work()
		return result(func() tea.Cmd { return take(answer, err) })
	}
}

// ask is beside, with a time limit.
func ask[Answer any](m *model, question func(context.Context) (Answer, error), take func(Answer, error) tea.Cmd) tea.Cmd {
	return beside(func() (Answer, error) {
		ctx, cancel := context.WithTimeout(m.ctx, askTimeout)
		defer cancel()
		return question(ctx)
	}, take)
}

// askFor drops the answer if the dialog has since closed, or asked something else.
func askFor[Answer any](m *model, d *dialog, question func(context.Context) (Answer, error), take func(Answer, error) tea.Cmd) tea.Cmd {
	d.asked++
	asked := d.asked
	return ask(m, question, func(answer Answer, err error) tea.Cmd {
		if !m.awaits(d, asked) {
			return nil
		}
		return take(answer, err)
	})
}

// after calls then after a wait, on the same condition.
func (m *model) after(wait time.Duration, d *dialog, then result) tea.Cmd {
	asked := d.asked
	return tea.Tick(wait, func(time.Time) tea.Msg {
		return result(func() tea.Cmd {
			if !m.awaits(d, asked) {
				return nil
			}
			return then()
		})
	})
}

func (m *model) awaits(d *dialog, asked int) bool {
	return d.asked == asked && slices.ContainsFunc(m.modes, func(open mode) bool {
		o, ok := open.(overlay)
		return ok && o.base() == d
	})
}

// keepAsking repeats a question for as long as its dialog is open.
func keepAsking[Answer any](m *model, d *dialog, question func(context.Context) (Answer, error), take func(Answer, error)) tea.Cmd {
	return askFor(m, d, question, func(answer Answer, err error) tea.Cmd {
		if take(answer, err); m.scene.Saved {
			return nil
		}
		return m.after(askAgain, d, func() tea.Cmd { return keepAsking(m, d, question, take) })
	})
}
