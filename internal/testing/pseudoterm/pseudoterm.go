// Package pseudoterm runs a program in a pseudo-terminal and keeps the screen that it draws, for
// tests and benchmarks.
package pseudoterm

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"sync"

	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"
	"golang.org/x/term"
)

// Terminal is safe for concurrent use.
type Terminal struct {
	keyboard, tty *os.File
	modes         *term.State
	copying       sync.WaitGroup
	drawn         chan struct{}

	mutex    sync.Mutex
	emulator *vt.Emulator
}

// Start starts cmd in a terminal of this size, and copies all that it writes to transcript. The
// caller waits for cmd, and then calls Close.
func Start(cmd *exec.Cmd, width, height int, transcript io.Writer) (*Terminal, error) {
	keyboard, tty, err := pty.Open()
	if err != nil {
		return nil, err
	}
	t := &Terminal{keyboard: keyboard, tty: tty, emulator: vt.NewEmulator(width, height), drawn: make(chan struct{}, 1)}
	t.copying.Go(func() { _, _ = io.Copy(io.MultiWriter(transcript, display{t}), keyboard) })
	// The emulator answers the program's queries, such as for the background colour.
	t.copying.Go(func() { _, _ = io.Copy(keyboard, t.emulator) })

	cmd.Stdin, cmd.Stdout, cmd.Stderr = tty, tty, tty
	controlTerminal(cmd)
	t.modes, err = term.GetState(int(tty.Fd()))
	if err = errors.Join(err, t.Resize(width, height)); err == nil {
		err = cmd.Start()
	}
	if err != nil {
		t.Close()
		return nil, err
	}
	return t, nil
}

// Close releases the terminal.
func (t *Terminal) Close() {
	_ = t.tty.Close()
	_ = t.keyboard.Close()
	_ = t.emulator.Close()
	t.copying.Wait()
}

type display struct{ *Terminal }

func (d display) Write(p []byte) (int, error) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	select {
	case d.drawn <- struct{}{}:
	default:
	}
	return d.emulator.Write(p)
}

// Drawn receives a value when the screen may have changed since the last one. It is for one reader.
func (t *Terminal) Drawn() <-chan struct{} { return t.drawn }

// Screen returns the text now shown.
func (t *Terminal) Screen() string {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return t.emulator.String()
}

// Press types keys, or text.
func (t *Terminal) Press(keys string) error {
	_, err := t.keyboard.WriteString(keys)
	return err
}

// Resize changes the size of the window.
func (t *Terminal) Resize(width, height int) error {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.emulator.Resize(width, height)
	return pty.Setsize(t.tty, &pty.Winsize{Cols: uint16(width), Rows: uint16(height)})
}

// Restored reports whether the main screen and the cursor are shown, and the terminal's modes,
// such as echo, are those that the program found.
func (t *Terminal) Restored() bool {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	modes, err := term.GetState(int(t.tty.Fd()))
	return err == nil && *modes == *t.modes && !t.emulator.IsAltScreen() && !t.emulator.CursorHidden()
}
