package tui

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"
	"time"

	tea "charm.land/bubbletea/v2"
)

// framesPerSecond is low because the renderer goes on waking at this rate for half a second after every message.
// It draws a lone change at once, whatever the rate.
const framesPerSecond = 30

// Run shows the screen until the user quits, ctx ends, or SIGINT, SIGTERM or SIGHUP arrives, none
// of which is an error. It restores the terminal, also after a panic of its own.
//
// Ctrl-C at a login prompt raises SIGINT, and Run outlives that one; so ctx should not end on SIGINT.
func Run(ctx context.Context, options Options) error { return run(ctx, options) }

func run(ctx context.Context, options Options, settings ...tea.ProgramOption) error {
	if err := options.Validate(); err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(ctx, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()

	m, err := newModel(ctx, options, os.Getenv)
	if err != nil {
		return err
	}
	// The feed outlives ctx, since whoever publishes a last action may be waiting to send it Events.
	feeding, stopFeeding := context.WithCancel(context.WithoutCancel(ctx))
	defer stopFeeding()
	go m.feed.run(feeding, options.Events)
	defer m.interrupts.watch(stop)()

	settings = append(settings, tea.WithContext(ctx), tea.WithoutSignalHandler(), tea.WithFPS(framesPerSecond))
	if options.Input != nil {
		settings = append(settings, tea.WithInput(options.Input))
	}
	if options.Output != nil {
		settings = append(settings, tea.WithOutput(options.Output))
	}
	_, err = tea.NewProgram(m, settings...).Run()
	asked := ctx.Err() != nil && !errors.Is(err, tea.ErrProgramPanic)
	stop()
	m.windUp()
	if m.panicked != nil {
		fmt.Fprintf(os.Stderr, "%s\n", m.panicked.stack)
		return fmt.Errorf("the screen stopped: %w: %s", tea.ErrProgramPanic, m.panicked.cause)
	}
	if err == nil || asked {
		return nil
	}
	return fmt.Errorf("the screen stopped: %w", err)
}

// windUp gives cancelled actions a moment to say how far they came.
func (m *model) windUp() {
	const timeout = 3 * time.Second
	if m.rewound() {
		m.returnToNow()
	}
	done := make(chan struct{})
	go func() {
		m.jobs.running.Wait()
		close(done)
	}()
	select {
	case <-done:
	case <-time.After(timeout):
	}
}

// panicMsg carries a command's panic to Run. Bubble Tea would print it from the command's goroutine
// after letting Run return, and the process may be gone by then.
type panicMsg struct {
	cause string
	stack []byte
}

// catching makes cmd, and every command that it batches, answer a panic with a panicMsg.
func catching(cmd tea.Cmd) tea.Cmd {
	if cmd == nil {
		return nil
	}
	return func() (msg tea.Msg) {
		defer func() {
			if cause := recover(); cause != nil {
				msg = panicMsg{fmt.Sprint(cause), debug.Stack()}
			}
		}()
		msg = cmd()
		if batch, ok := msg.(tea.BatchMsg); ok {
			for i := range batch {
				batch[i] = catching(batch[i])
			}
		}
		return msg
	}
}
