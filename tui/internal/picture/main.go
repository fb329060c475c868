// Command picture runs a program on a pseudo-terminal and draws its screen as SVG.
//
//	picture [-size 120x35] [-light] STEP... -- PROGRAM [ARG...]
//
// A step is see=TEXT, which waits for the text; type=TEXT, in which \r is Enter and \x1b is
// Escape; size=COLUMNSxROWS; or save=FILE.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/vt"

	"github.com/kubectl-fleet/kubectl-fleet/internal/testing/pseudoterm"
)

const (
	stepTimeout = 2 * time.Minute
	// settling is how long the screen must have been still before it counts as one whole frame.
	settling = 150 * time.Millisecond
)

type session struct {
	*pseudoterm.Terminal

	// running ends with the program.
	running context.Context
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
	width, height, err := parseSize(size)
	if err != nil {
		return err
	}
	screen := vt.NewEmulator(width, height)
	ink, paper := "#d5dbeb", "#161925"
	if light {
		ink, paper = "#1f2433", "#fbfbfd"
	}
	screen.SetDefaultForegroundColor(lipgloss.Color(ink))
	screen.SetDefaultBackgroundColor(lipgloss.Color(paper))

	program := exec.Command(args[split+1], args[split+2:]...)
	program.Env = append(os.Environ(), "TERM=xterm-256color", "COLORTERM=truecolor", "LC_ALL=C.UTF-8", "NO_COLOR=", "TMUX=")
	terminal, err := pseudoterm.StartOn(program, screen, io.Discard)
	if err != nil {
		return err
	}
	defer terminal.Close()
	running, ended := context.WithCancel(context.Background())
	s := session{terminal, running}
	var exit error
	go func() {
		defer ended()
		exit = program.Wait()
	}()
	for _, step := range args[:split] {
		if err = s.take(step); err != nil {
			break
		}
	}
	_ = program.Process.Signal(syscall.SIGTERM) // It may have ended by itself.
	<-running.Done()
	return errors.Join(err, exit)
}

func parseSize(size string) (width, height int, err error) {
	if _, err := fmt.Sscanf(size, "%dx%d", &width, &height); err != nil || min(width, height) < 1 {
		return 0, 0, fmt.Errorf("%q is not a size such as 80x24", size)
	}
	return width, height, nil
}

func (s session) take(step string) error {
	verb, value, _ := strings.Cut(step, "=")
	if verb == "see" {
		return s.await(value)
	}
	if err := s.await(""); err != nil {
		return err
	}
	// The program gets this long to react, before its screen can count as still.
	defer time.Sleep(settling)
	switch verb {
	case "save":
		return os.WriteFile(value, []byte(s.Inspect(drawSVG)), 0o644)
	case "type":
		typed, err := strconv.Unquote(`"` + value + `"`)
		if err != nil {
			return fmt.Errorf("%s: %w", step, err)
		}
		return s.Press(typed)
	case "size":
		width, height, err := parseSize(value)
		if err != nil {
			return err
		}
		return s.Resize(width, height)
	}
	return fmt.Errorf("unknown step %q", step)
}

// await returns as soon as a still screen shows wanted.
func (s session) await(wanted string) error {
	for deadline := time.Now().Add(stepTimeout); ; {
		ended := s.running.Err() != nil
		select {
		case <-s.Drawn():
			ended = false
		case <-time.After(settling):
			if strings.Contains(s.Screen(), wanted) {
				return nil
			}
		}
		if ended || time.Now().After(deadline) {
			return fmt.Errorf("the screen never came to rest showing %q:\n%s", wanted, strings.TrimSpace(s.Screen()))
		}
	}
}
