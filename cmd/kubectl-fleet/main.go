// Command kubectl-fleet is the kubectl plugin. It holds flags, subcommands and wiring.
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/signal"
	"slices"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"k8s.io/cli-runtime/pkg/genericiooptions"

	"github.com/kubectl-fleet/kubectl-fleet/internal/console"
	"github.com/kubectl-fleet/kubectl-fleet/internal/storage/config"
	"github.com/kubectl-fleet/kubectl-fleet/internal/storage/mutes"
	"github.com/kubectl-fleet/kubectl-fleet/tui"
)

func main() {
	endings := []os.Signal{os.Interrupt, syscall.SIGTERM}
	// Asking for SIGHUP would undo nohup.
	if !signal.Ignored(syscall.SIGHUP) {
		endings = append(endings, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), endings...)
	// The first signal asks for a clean end. A second one gets the default treatment, and kills.
	context.AfterFunc(ctx, stop)
	os.Exit(run(ctx, os.Args[1:], genericiooptions.IOStreams{In: os.Stdin, Out: os.Stdout, ErrOut: os.Stderr}))
}

// exitCode is an error that ends the program with that code, and prints nothing.
type exitCode int //nolint:errname // It reads best where it is returned: exitCode(3).

func (c exitCode) Error() string { return fmt.Sprintf("exit code %d", int(c)) }

// run is the whole program. Any error but an exitCode becomes one line on stderr, and exit code 1.
func run(ctx context.Context, args []string, streams genericiooptions.IOStreams) int {
	a := &app{Console: console.Console{IOStreams: streams}}
	root := newRootCommand(a)
	// Cobra reads os.Args when it is given nil.
	root.SetArgs(append([]string{}, args...))
	err := root.ExecuteContext(ctx)
	a.CloseLog()
	if code, ok := errors.AsType[exitCode](err); ok {
		return int(code)
	}
	if err != nil {
		a.Tell("error: " + err.Error())
		return 1
	}
	return 0
}

// app is what the commands of one run share. Only one command runs, so they bind the same fields.
type app struct {
	console.Console

	configPath string
	// config is loaded before any command runs. Without a file it is empty.
	config *config.Config

	cluster     clusterFlags
	write       writeFlags
	screen      screenFlags
	view        viewFlags
	look        lookFlags
	thresholds  config.Thresholds
	noLogs      bool
	showVersion bool

	// flags are those of the command that runs.
	flags   *pflag.FlagSet
	started time.Time
}

// The annotations of a command that must work while the configuration is broken, and of one that
// fails where others warn, when the mutes cannot be read.
const withoutConfig, editsMutes = "without-config", "edits-mutes"

func (a *app) prepare(cmd *cobra.Command, _ []string) (err error) {
	a.LogTo(a.ErrOut)
	a.flags, a.started = cmd.Flags(), time.Now()
	if a.showVersion || cmd.Annotations[withoutConfig] != "" || cmd.Name() == "help" || cmd.Name() == cobra.ShellCompRequestCmd {
		a.config = &config.Config{}
		return nil
	}
	if a.config, err = a.loadConfig(); err != nil {
		return err
	}
	a.Mono = cmp.Or(a.screen.theme, a.config.Theme) == "mono"
	if a.config.Lasting, err = mutes.User(a.config.Matcher); cmd.Annotations[editsMutes] != "" {
		return err
	}
	// A user with no home has no mutes.
	if store := a.config.Lasting; store != nil {
		store.OnDamage(func(err error) { a.Tell("warning: " + err.Error()) })
		_, _ = store.State() // reports damage also where nothing is found
	}
	return nil
}

func (a *app) loadConfig() (*config.Config, error) {
	return config.Load(a.configPath, config.Screen{
		Themes: tui.Themes(), Bindings: slices.Sorted(maps.Keys(tui.Bindings())),
		CheckKeys: func(keys map[string][]string) error { return tui.Options{Keys: keys}.Validate() },
	})
}
