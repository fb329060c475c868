// Package console is a command's three streams: what it prints, warns of and asks, outside the screen.
package console

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"text/tabwriter"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/term"
	"k8s.io/cli-runtime/pkg/genericiooptions"

	"github.com/kubectl-fleet/kubectl-fleet/internal/output/preview"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/safe"
)

// Console makes all text harmless before it reaches a stream.
type Console struct {
	genericiooptions.IOStreams

	// Verbosity is the level at which libraries log.
	Verbosity int
	// Mono turns colour off.
	Mono bool
	// Warnings have been told on stderr. The live view repeats them, since it covers stderr.
	Warnings []string

	answers *bufio.Reader
	logFile *os.File
}

// Width is the number of columns of an output stream, and 0 when it is no terminal.
func Width(stream io.Writer) int {
	file, ok := stream.(*os.File)
	if !ok || !term.IsTerminal(int(file.Fd())) {
		return 0
	}
	if width, _, err := term.GetSize(int(file.Fd())); err == nil && width > 0 {
		return width
	}
	return 80
}

// CanAsk reports whether somebody can answer a question.
func (c *Console) CanAsk() bool {
	file, ok := c.In.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// HasScreen reports whether the terminal UI can be shown.
func (c *Console) HasScreen() bool { return Width(c.Out) > 0 && os.Getenv("TERM") != "dumb" }

// Color reports whether stdout takes colour.
func (c *Console) Color() bool { return c.HasScreen() && os.Getenv("NO_COLOR") == "" && !c.Mono }

// Say writes one line to stdout.
func (c *Console) Say(line string) error {
	_, err := fmt.Fprintln(c.Out, safe.Text(line))
	return err
}

// Tell writes one line to stderr, where it stays out of piped output.
func (c *Console) Tell(line string) { _, _ = fmt.Fprintln(c.ErrOut, safe.Text(line)) }

// Warn tells of something that does not stop the command.
func (c *Console) Warn(text string) {
	c.Warnings = append(c.Warnings, text)
	c.Tell("warning: " + text)
}

var toneStyles = map[preview.Tone]ansi.Style{
	preview.Heading: ansi.Style{}.Bold(),
	preview.Good:    ansi.Style{}.ForegroundColor(ansi.Green),
	preview.Bad:     ansi.Style{}.ForegroundColor(ansi.Red),
	preview.Caution: ansi.Style{}.ForegroundColor(ansi.Yellow),
}

// Show writes a preview or an outcome to stdout.
func (c *Console) Show(lines ...preview.Line) {
	for _, line := range lines {
		text := safe.Text(line.String())
		if style := toneStyles[line.Tone]; line.Tone == preview.Verbatim {
			text = safe.Lines(line.Text)
		} else if style != nil && c.Color() {
			text = style.Styled(text)
		}
		_, _ = fmt.Fprintln(c.Out, text)
	}
}

// Table writes rows to stdout, in columns.
func (c *Console) Table(rows [][]string) error {
	table := tabwriter.NewWriter(c.Out, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		for i := range row {
			row[i] = safe.Text(row[i])
		}
		_, _ = fmt.Fprintln(table, strings.Join(row, "\t"))
	}
	return table.Flush()
}

// Ask puts a question on stderr. The answer is empty if ctx ends first.
func (c *Console) Ask(ctx context.Context, question string) string {
	_, _ = fmt.Fprint(c.ErrOut, safe.Text(question), " ")
	if c.answers == nil {
		c.answers = bufio.NewReader(c.In)
	}
	// A read cannot be interrupted, so it is left behind on a signal.
	answer := make(chan string, 1)
	go func() {
		line, _ := c.answers.ReadString('\n')
		answer <- strings.TrimSpace(line)
	}()
	select {
	case line := <-answer:
		return line
	case <-ctx.Done():
		c.Tell("")
		return ""
	}
}

// OutliveReaders keeps SIGPIPE from killing us between two writes, or before a recording is closed.
func OutliveReaders() { signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) }
