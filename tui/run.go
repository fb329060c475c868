package tui

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	tea "charm.land/bubbletea/v2"
)

// Run shows the screen until the user quits, ctx ends, or SIGINT, SIGTERM or SIGHUP arrives, none
// of which is an error. It restores the terminal, also after a panic of its own.
//
// Ctrl-C at a login prompt raises SIGINT, and Run outlives that one; so ctx should not end on SIGINT.
func Run(ctx context.Context, options Options) error {
	if err := options.Validate(); err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(ctx, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()

	m, err := newModel(ctx, options, os.Getenv)
	if err != nil {
		return err
	}
	go m.feed.run(ctx, options.Events)

	settings := []tea.ProgramOption{tea.WithContext(ctx)}
	if options.Input != nil {
		settings = append(settings, tea.WithInput(options.Input))
	}
	if options.Output != nil {
		settings = append(settings, tea.WithOutput(options.Output))
	}
	_, err = tea.NewProgram(m, settings...).Run()
	if err == nil || errors.Is(err, tea.ErrInterrupted) || ctx.Err() != nil && !errors.Is(err, tea.ErrProgramPanic) {
		return nil
	}
	return fmt.Errorf("the screen stopped: %w", err)
}
