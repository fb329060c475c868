package main

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"github.com/kubectl-fleet/kubectl-fleet/actions"
	"github.com/kubectl-fleet/kubectl-fleet/internal/demo"
	"github.com/kubectl-fleet/kubectl-fleet/internal/fleet"
	"github.com/kubectl-fleet/kubectl-fleet/internal/storage/config"
	"github.com/kubectl-fleet/kubectl-fleet/internal/storage/journal"
	"github.com/kubectl-fleet/kubectl-fleet/internal/storage/recording"
)

func newDemoCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Try it on a simulated fleet, with no cluster",
		Long: `Runs the real watch, diagnosis and actions on a fleet that is simulated inside the
process. It reads no kubeconfig, opens no port, and leaves your journal and recordings
alone. With no terminal on stdout, or with -o, it prints the simulated fleet's status.`,
		Example: `  kubectl fleet demo

  # What scripts would get
  kubectl fleet demo -o json

  # Make a recording to try replay and report on
  kubectl fleet demo --record demo.jsonl.zst`,
		Args: noArguments,
		RunE: func(cmd *cobra.Command, _ []string) error { return a.runDemo(cmd.Context()) },
	}
	a.addViewFlags(cmd)
	cmd.Flags().StringVar(&a.cluster.Context, "context", "", "Use only the simulated context with this `name`")
	cmd.Flags().StringArrayVar(&a.cluster.Contexts, "contexts", nil, "Simulated contexts to use, as a `list` of patterns")
	cmd.Flags().StringVarP(&a.cluster.Namespace, "namespace", "n", "", "Use only the namespace with this `name`")
	// The demo leaves no recording unless --record asks for one, so this changes nothing.
	cmd.Flags().BoolVar(&a.view.noRecord, "no-record", false, "")
	_ = cmd.Flags().MarkHidden("no-record")
	return cmd
}

func (a *app) runDemo(ctx context.Context) error {
	// The rest of the configuration is about real contexts, whose names the demo may happen to share.
	c := a.config
	a.config = &config.Config{Theme: c.Theme, ASCII: c.ASCII, Bell: c.Bell, NoMouse: c.NoMouse, Keys: c.Keys}
	shows, err := a.showsView()
	if err != nil {
		return err
	}
	if shows {
		if err := a.ClaimTerminal(); err != nil {
			return err
		}
	}
	contexts, stop := demo.Start(context.WithoutCancel(ctx))
	defer stop()
	for i, c := range contexts {
		if a.write.readOnly {
			contexts[i] = c.ReadOnlyCopy()
		}
	}
	f, err := fleet.Simulated(contexts, a.selection())
	if err != nil {
		return err
	}
	if !shows {
		return a.printStatus(a.query().LookAt(ctx, f))
	}
	planner := actions.New(actions.Options{Contexts: contexts, Protected: a.protected(), Journal: journal.InMemory()})
	if a.view.record != "" {
		return a.viewAndRecord(ctx, f, planner)
	}
	// Rewinding needs a recording. The demo can do without both.
	dir, err := os.MkdirTemp("", "kubectl-fleet-demo-")
	if err != nil {
		return a.viewLive(ctx, f, planner, nil)
	}
	defer os.RemoveAll(dir)
	recorder := recording.Start(dir, a.recordingOptions())
	defer recorder.Close()
	return a.viewLive(ctx, f, planner, recorder)
}
