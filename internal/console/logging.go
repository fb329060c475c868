package console

import (
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"strconv"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/go-logr/logr"
	"golang.org/x/term"
	"k8s.io/client-go/rest"
	"k8s.io/klog/v2"
	"k8s.io/klog/v2/textlogger"

	"github.com/kubectl-fleet/kubectl-fleet/internal/crash"
	"github.com/kubectl-fleet/kubectl-fleet/internal/storage/files"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/safe"
)

// LogTo sends what libraries log, API warnings included, to w. At verbosity 0 it goes nowhere.
// klog needs a logger for that: with an output alone, it still copies errors to stderr.
func (c *Console) LogTo(w io.Writer) {
	levels := flag.NewFlagSet("klog", flag.ContinueOnError)
	klog.InitFlags(levels)
	_ = levels.Set("v", strconv.Itoa(max(0, c.Verbosity)))
	if c.Verbosity <= 0 {
		klog.SetLogger(logr.Discard())
		log.SetOutput(io.Discard)
		rest.SetDefaultWarningHandler(rest.NoWarnings{})
		return
	}
	w = harmlessWriter{w}
	klog.SetLoggerWithOptions(textlogger.NewLogger(textlogger.NewConfig(textlogger.Output(w), textlogger.Verbosity(c.Verbosity))), klog.ContextualLogger(true))
	log.SetOutput(w)
	rest.SetDefaultWarningHandler(rest.WarningLogger{})
}

// harmlessWriter takes whole log entries, which can quote what a server said.
type harmlessWriter struct{ io.Writer }

func (w harmlessWriter) Write(entry []byte) (int, error) {
	_, err := io.WriteString(w.Writer, safe.Lines(string(entry)))
	return len(entry), err
}

// ClaimTerminal keeps logs and panics from spoiling the screen. Call it before any goroutine that
// may log has started.
func (c *Console) ClaimTerminal() (err error) {
	if out, ok := c.Out.(*os.File); ok {
		if state, err := term.GetState(int(out.Fd())); err == nil {
			crash.OnPanic(func() {
				_ = term.Restore(int(out.Fd()), state)
				_, _ = io.WriteString(out, leaveScreen)
			})
		}
	}
	if c.Verbosity <= 0 || Width(c.ErrOut) == 0 {
		return nil
	}
	if c.logFile, err = createLog(); err != nil {
		return fmt.Errorf("cannot make a log file for -v: %w; redirect stderr instead", err)
	}
	c.LogTo(c.logFile)
	return nil
}

// CloseLog closes the file that ClaimTerminal made, if any.
func (c *Console) CloseLog() {
	if c.logFile != nil {
		_ = c.logFile.Close()
		c.Tell("Logged to " + c.logFile.Name())
	}
}

var leaveScreen = strings.Join([]string{ansi.ResetModeSynchronizedOutput, ansi.PopKittyKeyboard(1), ansi.ResetModifyOtherKeys,
	ansi.ResetModeMouseButtonEvent, ansi.ResetModeMouseAnyEvent, ansi.ResetModeMouseExtSgr, ansi.ResetModeBracketedPaste,
	ansi.ResetModeFocusEvent, ansi.ResetStyle, ansi.ResetModeAltScreenSaveCursor, ansi.ShowCursor}, "")

func createLog() (*os.File, error) {
	dir, err := files.State("logs")
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	return os.CreateTemp(dir, "*.log")
}
