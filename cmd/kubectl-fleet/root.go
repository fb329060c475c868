package main

import (
	"fmt"

	"github.com/spf13/cobra"
)

const displayName = "kubectl fleet"

// The groups in which help lists the commands.
const (
	groupLook   = "look"
	groupAct    = "act"
	groupReview = "review"
	groupSetUp  = "setup"
)

func newRootCommand(a *app) *cobra.Command {
	root := &cobra.Command{
		Use:   "kubectl-fleet",
		Short: "See what is broken in all your clusters, and why",
		Long: `A live view of the outages in every context of your kubeconfig: in Services and workloads,
multi-cluster exports, volumes and nodes. It names the cause, offers a fix where one can help,
and records what it saw. With no terminal on stdout, or with -o, --fail-on or --observe,
it does what "status" does instead.`,
		Example: `  # Try it on a simulated fleet
  kubectl fleet demo

  # Watch the production contexts, but not the canaries
  kubectl fleet --contexts 'prod-*,^*-canary'

  # Browse objects that somebody saved
  kubectl fleet -f dump.yaml`,
		Annotations:       map[string]string{cobra.CommandDisplayNameAnnotation: displayName},
		Args:              a.morePaths(noUnknownCommand),
		SilenceErrors:     true,
		SilenceUsage:      true,
		PersistentPreRunE: a.prepare,
		RunE:              func(cmd *cobra.Command, _ []string) error { return a.runRoot(cmd.Context()) },
	}
	root.SetIn(a.In)
	root.SetOut(a.Out)
	root.SetErr(a.ErrOut)
	root.PersistentFlags().StringVar(&a.configPath, "config", "", "Configuration `file` (default $XDG_CONFIG_HOME/kubectl-fleet/config.yaml)")
	root.PersistentFlags().IntVarP(&a.Verbosity, "v", "v", 0, "Log `level`, as in kubectl. Under the live view, logs go to a file")
	root.PersistentFlags().BoolVar(&a.write.readOnly, "read-only", false, "Refuse every write to a cluster")
	root.Flags().BoolVar(&a.view.noRecord, "no-record", false, "Do not record")
	// Cobra has a --version of its own, whose text only text/template can change.
	root.Flags().BoolVar(&a.showVersion, "version", false, "Print the plugin's version")
	a.addViewFlags(root)
	a.addFileFlags(root)
	a.addClusterFlags(root)

	addGroup(root, groupLook, "Diagnose:", newStatusCommand(a), newServiceCommand(a), newChangesCommand(a), newWhatIfCommand(a), newWaitCommand(a), newWatchCommand(a), newDemoCommand(a))
	addGroup(root, groupAct, "Fix:", newRollbackCommand(a), newPinZoneCommand(a), newReExportCommand(a), newUndoCommand(a), newMuteCommand(a), newUnmuteCommand(a))
	addGroup(root, groupReview, "Review:", newReplayCommand(a), newReportCommand(a), newRecordingsCommand(a))
	addGroup(root, groupSetUp, "Set up:", newRBACCommand(a), newCompletionCommand(a), newVersionCommand(a))
	setUpHelp(root)
	return root
}

func addGroup(root *cobra.Command, id, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: id, Title: title})
	for _, cmd := range commands {
		cmd.GroupID = id
		root.AddCommand(cmd)
		if cmd.ValidArgsFunction == nil && cmd.ValidArgs == nil {
			cmd.ValidArgsFunction = cobra.NoFileCompletions
		}
		// A shell alias may give --kubeconfig to every command, also to those that read none.
		if cmd.Flags().Lookup("kubeconfig") == nil {
			cmd.Flags().String("kubeconfig", "", "")
			_ = cmd.Flags().MarkHidden("kubeconfig")
		}
	}
}

// noUnknownCommand replaces Cobra's message, which takes several lines.
func noUnknownCommand(root *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	root.SuggestionsMinimumDistance = 2
	if similar := root.SuggestionsFor(args[0]); len(similar) > 0 {
		return fmt.Errorf("unknown command %q; did you mean %q?", args[0], displayName+" "+similar[0])
	}
	return usageError(root, fmt.Errorf("unknown command %q", args[0]))
}

// usageError adds the next step to a mistake on the command line.
func usageError(cmd *cobra.Command, err error) error {
	return fmt.Errorf("%w; see %q", err, cmd.CommandPath()+" --help")
}

// noArguments is cobra.NoArgs with a message that fits a command without subcommands.
func noArguments(cmd *cobra.Command, args []string) error {
	if len(args) > 0 {
		return usageError(cmd, fmt.Errorf("%s takes no arguments, but got %q", cmd.Name(), args[0]))
	}
	return nil
}
