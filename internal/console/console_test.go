//go:build unix

package console

import (
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"github.com/creack/pty"
	"golang.org/x/term"
	"k8s.io/cli-runtime/pkg/genericiooptions"

	"github.com/kubectl-fleet/kubectl-fleet/internal/crash"
	"github.com/kubectl-fleet/kubectl-fleet/internal/testing/controlplane"
)

// crashUnderScreen is what the test's own binary does when it is started again.
func crashUnderScreen(t *testing.T) {
	c := &Console{IOStreams: genericiooptions.IOStreams{In: os.Stdin, Out: os.Stdout, ErrOut: os.Stderr}}
	c.LogTo(c.ErrOut)
	controlplane.Must(t, c.ClaimTerminal())
	_, err := term.MakeRaw(int(os.Stdout.Fd()))
	controlplane.Must(t, err)
	go func() {
		defer crash.Guard()
		panic("a bug")
	}()
	<-t.Context().Done()
}

func TestAPanicInTheBackgroundGivesTheTerminalBack(t *testing.T) {
	const role = "FLEET_TEST_CRASH"
	if os.Getenv(role) != "" {
		crashUnderScreen(t)
	}
	must := controlplane.Must
	keyboard, tty, err := pty.Open()
	must(t, err)
	defer keyboard.Close()
	output := make(chan []byte)
	go func() {
		written, _ := io.ReadAll(keyboard)
		output <- written
	}()
	before, err := term.GetState(int(tty.Fd()))
	must(t, err)

	cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	cmd.Env, cmd.Stdout, cmd.Stderr = append(os.Environ(), role+"=1"), tty, tty
	crash := cmd.Run()
	after, err := term.GetState(int(tty.Fd()))
	must(t, err)
	must(t, tty.Close())
	written := string(<-output)
	_, onMainScreen, _ := strings.Cut(written, ansi.ResetModeAltScreenSaveCursor+ansi.ShowCursor)
	if crash == nil || *after != *before || !strings.Contains(onMainScreen, "panic: a bug") {
		t.Errorf("ended with %v; modes restored: %t; wrote %q", crash, *after == *before, written)
	}
}
