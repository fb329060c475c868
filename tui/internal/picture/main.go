// Command picture runs a program on a pseudo-terminal and draws its screen as SVG.
//
//	picture [-size 120x35] [-light] STEP... -- PROGRAM [ARG...]
//
// A step is see=TEXT, which waits for the text; type=TEXT, in which \r is Enter and \x1b is
// Escape; size=COLUMNSxROWS; or save=FILE.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"
)

const (
	stepTimeout = 2 * time.Minute
	// settling is how long the screen must have been still before it counts as one whole frame.
	settling = 150 * time.Millisecond
)

type session struct {
	terminal *os.File
	mu       sync.Mutex
	screen   *vt.Emulator
	written  time.Time
	ended    atomic.Bool
}

func main() {
	size := flag.String("size", "120x35", "columns and rows")
	light := flag.Bool("light", false, "a light terminal")
	flag.Parse()
	if err := run(*size, *light, flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "picture:", err)
		os.Exit(1)
	}
}

func run(size string, light bool, args []string) error {
	split := slices.Index(args, "--")
	if split < 0 || split == len(args)-1 {
		return errors.New("want STEP... -- PROGRAM [ARG...]")
	}
	window, err := parseSize(size)
	if err != nil {
		return err
	}
	s := &session{screen: vt.NewEmulator(int(window.Cols), int(window.Rows))}
	ink, paper := "#d5dbeb", "#161925"
	if light {
		ink, paper = "#1f2433", "#fbfbfd"
	}
	s.screen.SetDefaultForegroundColor(lipgloss.Color(ink))
	s.screen.SetDefaultBackgroundColor(lipgloss.Color(paper))

	program := exec.Command(args[split+1], args[split+2:]...)
	program.Env = append(os.Environ(), "TERM=xterm-256color", "COLORTERM=truecolor", "LC_ALL=C.UTF-8", "NO_COLOR=", "TMUX=")
	if s.terminal, err = pty.StartWithSize(program, window); err != nil {
		return err
	}
	// Both copies end with the program.
	go func() { _, _ = io.Copy(s.terminal, s.screen) }()
	go func() {
		_, _ = io.Copy(s, s.terminal)
		s.ended.Store(true)
	}()
	for _, step := range args[:split] {
		if err = s.take(step); err != nil {
			break
		}
	}
	return errors.Join(err, program.Process.Signal(syscall.SIGTERM), program.Wait())
}

func parseSize(size string) (*pty.Winsize, error) {
	var window pty.Winsize
	if _, err := fmt.Sscanf(size, "%dx%d", &window.Cols, &window.Rows); err != nil {
		return nil, fmt.Errorf("%q is not a size such as 80x24", size)
	}
	return &window, nil
}

func (s *session) Write(output []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.written = time.Now()
	return s.screen.Write(output)
}

func (s *session) take(step string) error {
	switch verb, value, _ := strings.Cut(step, "="); verb {
	case "see":
		return s.once(value, func() error { return nil })
	case "save":
		return s.once("", func() error { return os.WriteFile(value, []byte(drawSVG(s.screen)), 0o644) })
	case "type":
		typed, err := strconv.Unquote(`"` + value + `"`)
		if err != nil {
			return fmt.Errorf("%s: %w", step, err)
		}
		return s.once("", func() error {
			s.written = time.Now().Add(settling)
			_, err := s.terminal.WriteString(typed)
			return err
		})
	case "size":
		window, err := parseSize(value)
		if err != nil {
			return err
		}
		return s.once("", func() error {
			s.written = time.Now().Add(settling)
			s.screen.Resize(int(window.Cols), int(window.Rows))
			return pty.Setsize(s.terminal, window)
		})
	}
	return fmt.Errorf("unknown step %q", step)
}

// once runs then as soon as a still screen shows wanted.
func (s *session) once(wanted string, then func() error) error {
	for deadline := time.Now().Add(stepTimeout); ; time.Sleep(10 * time.Millisecond) {
		s.mu.Lock()
		screen := s.screen.String()
		if time.Since(s.written) > settling && strings.Contains(screen, wanted) {
			defer s.mu.Unlock()
			return then()
		}
		s.mu.Unlock()
		if s.ended.Load() || time.Now().After(deadline) {
			return fmt.Errorf("the screen never came to rest showing %q:\n%s", wanted, strings.TrimSpace(screen))
		}
	}
}
