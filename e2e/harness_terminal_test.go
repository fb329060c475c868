package e2e

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"
	"golang.org/x/term"
)

// Keys that are not their own text.
const (
	keyEnter  = "\r"
	keyEscape = "\x1b"
)

// terminal is the binary running in a pseudo-terminal, and the screen that it draws.
type terminal struct {
	child

	// Output is every byte that the program wrote.
	Output transcript

	keyboard, tty *os.File
	modes         *term.State

	mutex    sync.Mutex
	emulator *vt.Emulator
}

// open starts the binary in a terminal of this size. The last screen is logged if the test fails.
func (o *operator) open(t *testing.T, width, height int, args ...string) *terminal {
	t.Helper()
	keyboard, tty, err := pty.Open()
	must(t, err)
	s := &terminal{keyboard: keyboard, tty: tty, emulator: vt.NewEmulator(width, height)}
	var copying sync.WaitGroup
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("the screen:\n%s", s.screen())
		}
		_ = tty.Close()
		_ = keyboard.Close()
		_ = s.emulator.Close()
		copying.Wait()
	})
	s.resize(t, width, height)
	s.modes, err = term.GetState(int(tty.Fd()))
	must(t, err)
	copying.Go(func() { _, _ = io.Copy(s, keyboard) })
	// The emulator answers the program's queries, such as for the background colour.
	copying.Go(func() { _, _ = io.Copy(keyboard, s.emulator) })

	cmd := o.command(t.Context(), args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = tty, tty, tty
	controlTerminal(cmd)
	must(t, cmd.Start())
	s.child = supervise(t, cmd)
	return s
}

func (s *terminal) Write(p []byte) (int, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	_, _ = s.Output.Write(p)
	return s.emulator.Write(p)
}

// screen returns the text now shown.
func (s *terminal) screen() string {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.emulator.String()
}

// press types keys, or text.
func (s *terminal) press(t *testing.T, keys string) {
	t.Helper()
	_, err := s.keyboard.WriteString(keys)
	must(t, err)
}

func (s *terminal) resize(t *testing.T, width, height int) {
	t.Helper()
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.emulator.Resize(width, height)
	must(t, pty.Setsize(s.tty, &pty.Winsize{Cols: uint16(width), Rows: uint16(height)}))
}

// waitForText waits until the screen shows all the texts at once, even after the program has ended.
func (s *terminal) waitForText(t *testing.T, texts ...string) {
	t.Helper()
	eventually(t, fmt.Sprintf("the screen to show %q", texts), func() bool { return containsAll(s.screen(), texts) })
}

// waitForNoText waits until the running program no longer shows text.
func (s *terminal) waitForNoText(t *testing.T, text string) {
	t.Helper()
	s.until(t, fmt.Sprintf("%q to leave the screen", text), func() bool { return !strings.Contains(s.screen(), text) })
}

// expectRestored checks that the program has ended, and has left the terminal as it found it.
func (s *terminal) expectRestored(t *testing.T) {
	t.Helper()
	s.wait(t)
	eventually(t, "the main screen and the cursor to be back", func() bool {
		s.mutex.Lock()
		defer s.mutex.Unlock()
		return !s.emulator.IsAltScreen() && !s.emulator.CursorHidden()
	})
	modes, err := term.GetState(int(s.tty.Fd()))
	must(t, err)
	if *modes != *s.modes {
		t.Errorf("the terminal's modes were left at %+v, not %+v", *modes, *s.modes)
	}
}
