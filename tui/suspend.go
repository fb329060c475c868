package tui

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/safe"
	"github.com/kubectl-fleet/kubectl-fleet/tui/internal/text"
)

// interruptGrace covers the time between a guest dying of Ctrl-C and our own SIGINT being read.
const interruptGrace = time.Second

// interrupts decides whom a SIGINT is meant for: a guest that has the terminal, or the screen.
type interrupts struct {
	mu sync.Mutex
	// cancelGuest is set while there is a guest.
	cancelGuest context.CancelFunc
	guestLeft   time.Time
}

// watch calls quit for each SIGINT that is not a guest's, until stop is called.
func (i *interrupts) watch(quit func()) (stop func()) {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt)
	go func() {
		for range signals {
			i.mu.Lock()
			if i.cancelGuest != nil {
				i.cancelGuest()
			} else if time.Since(i.guestLeft) > interruptGrace {
				quit()
			}
			i.mu.Unlock()
		}
	}()
	return func() {
		signal.Stop(signals)
		close(signals)
	}
}

func (i *interrupts) setGuest(cancel context.CancelFunc) {
	i.mu.Lock()
	defer i.mu.Unlock()
	i.cancelGuest, i.guestLeft = cancel, time.Now()
}

// guest is work that has the terminal while the screen is suspended.
type guest struct {
	run            func(g *guest) error
	stdin          io.Reader
	stdout, stderr io.Writer
}

func (g *guest) Run() error            { return g.run(g) }
func (g *guest) SetStdin(r io.Reader)  { g.stdin = r }
func (g *guest) SetStdout(w io.Writer) { g.stdout = w }
func (g *guest) SetStderr(w io.Writer) { g.stderr = w }

// suspend lends the terminal to work, whose context ends on Ctrl-C. Afterwards it says success,
// which may be empty, or failure with the error.
func (m *model) suspend(work func(context.Context, *guest) error, success text.Line, failure string) tea.Cmd {
	return tea.Exec(&guest{run: func(g *guest) error {
		ctx, cancel := context.WithCancel(m.ctx)
		defer cancel()
		m.interrupts.setGuest(cancel)
		defer m.interrupts.setGuest(nil)
		return work(ctx, g)
	}}, func(err error) tea.Msg { return m.report(err, success, failure) })
}

func (m *model) login() tea.Cmd {
	contextName := m.lost(event.LoginNeeded)[0]
	name := m.scene.Name(contextName)
	return m.suspend(func(ctx context.Context, g *guest) error {
		if _, err := fmt.Fprintf(g.stdout, "Logging in to %s. Ctrl-C gives up and returns to fleet.\n", safe.Text(name)); err != nil {
			return err
		}
		return m.options.Login(ctx, contextName, g.stdin, g.stdout, g.stderr)
	}, text.Good.Of("✔ Logged in; reconnecting to "+name), "The login to "+name+" failed")
}

// openElsewhere waits for Enter after a program that only prints, whose output would otherwise
// vanish under the screen at once.
func (m *model) openElsewhere() tea.Cmd {
	contextName, suspects := m.subject().Suspects()
	command, err := m.options.Open(contextName, suspects[0])
	if err != nil {
		return m.complain("Cannot open it", err)
	}
	program := filepath.Base(command.Path)
	return m.suspend(func(_ context.Context, g *guest) error {
		command.Stdin, command.Stdout, command.Stderr = g.stdin, g.stdout, g.stderr
		if err := command.Start(); err != nil {
			return err
		}
		defer context.AfterFunc(m.ctx, func() { _ = command.Process.Signal(syscall.SIGTERM) })() // it may have ended already
		if err := command.Wait(); err != nil || !strings.HasPrefix(program, "k9s") {
			return errors.Join(err, awaitEnter(m.ctx, g))
		}
		return nil
	}, nil, program+" failed")
}

func awaitEnter(ctx context.Context, g *guest) error {
	if _, err := fmt.Fprint(g.stdout, "\nPress Enter to return to fleet. "); err != nil {
		return err
	}
	pressed := make(chan struct{})
	go func() {
		defer close(pressed)
		bufio.NewScanner(g.stdin).Scan()
	}()
	select {
	case <-pressed:
	case <-ctx.Done():
	}
	return nil
}
