//go:build unix

package tui

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"
	"golang.org/x/term"
)

// session is the real program on a pseudo-terminal.
type session struct {
	*testing.T
	command  *exec.Cmd
	terminal *os.File
	before   *term.State
	mu       sync.Mutex
	screen   *vt.Emulator
}

func startSession(t *testing.T, role string) *session {
	t.Helper()
	t.Parallel()
	terminal, tty, err := pty.Open()
	if err != nil {
		t.Fatal(err)
	}
	s := &session{T: t, command: exec.Command(os.Args[0]), terminal: terminal, screen: vt.NewEmulator(100, 60)}
	s.before, err = term.GetState(int(tty.Fd()))
	s.command.Env = append(os.Environ(), roleVariable+"="+role, "TERM=xterm-256color", "LC_ALL=C.UTF-8")
	s.command.Stdin, s.command.Stdout, s.command.Stderr = tty, tty, tty
	s.command.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err = errors.Join(err, pty.Setsize(terminal, &pty.Winsize{Cols: 100, Rows: 60}), s.command.Start()); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = s.command.Process.Kill() // it has mostly ended
		_ = errors.Join(tty.Close(), terminal.Close())
	})
	go func() { _, _ = io.Copy(terminal, s.screen) }()
	go func() { _, _ = io.Copy(s, terminal) }()
	s.await("lost zone b")
	return s
}

func (s *session) Write(output []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.screen.Write(output)
}

func (s *session) until(what string, holds func() bool) {
	s.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(10 * time.Millisecond) {
		s.mu.Lock()
		held, screen := holds(), s.screen.String()
		s.mu.Unlock()
		if held {
			return
		}
		if time.Now().After(deadline) {
			s.Fatalf("waited in vain for %s:\n%s", what, screen)
		}
	}
}

func (s *session) await(pattern string) {
	s.Helper()
	s.until(pattern, func() bool { return matches(s.screen.String(), pattern) })
}

func (s *session) write(typed string) {
	if _, err := s.terminal.WriteString(typed); err != nil {
		s.Fatal(err)
	}
}

func (s *session) signal(signal os.Signal) {
	if err := s.command.Process.Signal(signal); err != nil {
		s.Fatal(err)
	}
}

func (s *session) endsRestored(wantCode int) {
	s.Helper()
	if err := s.command.Wait(); s.command.ProcessState.ExitCode() != wantCode {
		s.Errorf("ended with %v, want code %d", err, wantCode)
	}
	s.until("the terminal to be restored", func() bool {
		after, err := term.GetState(int(s.terminal.Fd()))
		return err == nil && *after == *s.before && !s.screen.IsAltScreen() && !s.screen.CursorHidden()
	})
}

func TestTheTerminalIsRestored(t *testing.T) {
	for name, typed := range map[string]string{"quit": "q", "ctrl+c": "\x03"} {
		t.Run(name, func(t *testing.T) {
			s := startSession(t, "plain")
			s.write(typed)
			s.endsRestored(0)
		})
	}
	for _, sig := range []os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
		t.Run(sig.String(), func(t *testing.T) {
			s := startSession(t, "plain")
			s.signal(sig)
			s.endsRestored(0)
		})
	}
	t.Run("panic", func(t *testing.T) {
		s := startSession(t, "plain")
		s.write("d")
		s.endsRestored(1)
		s.await("a fault")
	})
}

func TestLoginHasTheTerminal(t *testing.T) {
	s := startSession(t, "plain")
	s.write("L")
	s.await("code:")
	s.write("1234\r")
	s.await("4/4 live")
}

func TestInterruptingALoginReturnsToTheScreen(t *testing.T) {
	s := startSession(t, "hanging login")
	s.write("L")
	s.await("code:")
	s.signal(syscall.SIGINT)
	s.await("The login to sso failed: gave up")
	s.write("c")
	s.await("CONTEXT STATE")
}

func TestOpenKeepsPrintedOutputUntilEnter(t *testing.T) {
	s := startSession(t, "plain")
	s.write("o")
	s.await("showing west-1b")
	s.await("Press Enter")
	s.write("\r")
	s.await("lost zone b")
}
