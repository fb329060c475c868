package tui

import (
	"context"
	"io"
	"os"
	"os/signal"
	"sync"
	"time"

	tea "charm.land/bubbletea/v2"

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
	}}, func(err error) tea.Msg {
		return result(func(m *model) tea.Cmd {
			if err != nil {
				return m.complain(failure, err)
			}
			m.say(success)
			return nil
		})
	})
}
