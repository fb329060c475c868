package main

import (
	"context"
	"errors"
	"time"

	"github.com/spf13/cobra"

	"github.com/kubectl-fleet/kubectl-fleet/actions"
	"github.com/kubectl-fleet/kubectl-fleet/internal/console"
	"github.com/kubectl-fleet/kubectl-fleet/internal/fleet"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/plan"
	"github.com/kubectl-fleet/kubectl-fleet/internal/source/kubeconfig"
	"github.com/kubectl-fleet/kubectl-fleet/internal/source/login"
	"github.com/kubectl-fleet/kubectl-fleet/internal/storage/journal"
	"github.com/kubectl-fleet/kubectl-fleet/internal/storage/recording"
)

const defaultWait = 30 * time.Second

// actionFlags are those that every action takes.
type actionFlags struct {
	request          plan.Request
	dryRun, yes, all bool
	wait             time.Duration
}

func (a *app) addActionFlags(cmd *cobra.Command, f *actionFlags) {
	a.addClusterFlags(cmd)
	a.addWriteFlags(cmd)
	flags := cmd.Flags()
	flags.VarPF((*dryRun)(&f.dryRun), "dry-run", "", "Show the preview, and change nothing").NoOptDefVal = "true"
	flags.BoolVarP(&f.yes, "yes", "y", false, "Confirm, also where the context's name would be typed; needed without a terminal")
	flags.Lookup("context").Usage = "The context to change, by `name` or alias (default the current one)"
	flags.Lookup("contexts").Usage = "Where to look for an export's peers, as a `list` of names, globs, /regex/, @groups and ^exclusions (default all)"
	flags.Lookup("namespace").Usage = "The object's namespace, by `name` (default the context's)"
	flags.Lookup("request-timeout").Usage = "The longest that one request may take (default 20s)"
	flags.Lookup("all-namespaces").Hidden = true
	f.wait = defaultWait
	flags.Var(&duration{&f.wait}, "wait", "How long to wait for recovery; 0 skips it")
	if f.request.Action == event.Undo {
		flags.BoolVar(&f.request.Force, "force", false, "Restore an export even though its context now has another address")
		// An undo has no recovery to wait for, but a script may give every action the same flags.
		flags.Lookup("wait").Hidden = true
		return
	}
	flags.BoolVar(&f.request.Force, "force", false, "Go ahead although the verdict is useless, harmful or unknown")
	flags.BoolVar(&f.all, "all", false, "Act on every finding that offers this, in the contexts and namespace that the flags select (default all)")
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		switch {
		case f.all && (len(args) > 0 || f.request.Revision != 0):
			err = errors.New("--all takes its objects from the findings, so name no object or revision")
		case f.request.Revision < 0:
			err = errors.New("--to-revision cannot be negative")
		case !f.all:
			f.request.Target, err = actions.ParseTarget(f.request.Action, args)
		}
		if err != nil {
			return usageError(cmd, err)
		}
		a.warnOfInterrupted()
		return a.act(cmd.Context(), f)
	}
}

func newPinZoneCommand(a *app) *cobra.Command {
	f := &actionFlags{request: plan.Request{Action: event.PinZone}}
	cmd := &cobra.Command{
		Use:   "pin-zone KIND/NAME",
		Short: "Pin a workload to its volumes' zone, move it out of a lost zone, or unpin it",
		Long: `Replaces the zone constraints of a Deployment, StatefulSet or CronJob, and keeps all others.
A pod, claim or Service stands for its workload. It refuses where a pin cannot help, and never
deletes a claim or a volume. It exits 0 when applied or previewed, and 1 otherwise.`,
		Example: `  # See what would change
  kubectl fleet pin-zone statefulset/pg --context eu-2 -n db --dry-run

  # Name the zone of a disk whose volume does not state it
  kubectl fleet pin-zone pvc/data --zone eu-west-1b --context eu-2 -n db

  # Let a workload that is pinned to a lost zone run in any
  kubectl fleet pin-zone deployment/web --zone any --context eu-2 -n shop`,
	}
	cmd.Flags().StringVar(&f.request.Zone, "zone", "", "The `zone` to pin to, or \"any\" to unpin (default the one that works)")
	a.addActionFlags(cmd, f)
	return cmd
}

func newReExportCommand(a *app) *cobra.Command {
	f := &actionFlags{request: plan.Request{Action: event.ReExport}}
	cmd := &cobra.Command{
		Use:   "re-export NAME",
		Short: "Delete and create a ServiceExport whose status is stale",
		Long: `Deletes a ServiceExport, waits for any finalizer, and creates it again with its spec, labels,
annotations and owners. It reads the export's peers in the other contexts, and refuses where
that would be useless or harmful. It exits 0 when applied or previewed, and 1 otherwise.`,
		Example: `  # Try --nudge first: it only sets an annotation
  kubectl fleet re-export web --nudge --context eu-2 -n shop

  # Name the API where a cluster has several
  kubectl fleet re-export serviceexport.net.gke.io/web --context eu-2 -n shop

  # Every stale export in production, one at a time
  kubectl fleet re-export --all --contexts 'prod-*'`,
	}
	cmd.Flags().BoolVar(&f.request.Nudge, "nudge", false, "Only set an annotation, so that the controller reconciles it again")
	a.addActionFlags(cmd, f)
	return cmd
}

func newRollbackCommand(a *app) *cobra.Command {
	f := &actionFlags{request: plan.Request{Action: event.Rollback}}
	cmd := &cobra.Command{
		Use:   "rollback [KIND/]NAME",
		Short: "Take a workload back to a revision that is known to have served",
		Long: `Gives a Deployment, StatefulSet or DaemonSet the pod template of an earlier revision. A pod
stands for its workload. It refuses a revision that failed, and deletes nothing: it names
the pods that you must delete. It exits 0 when applied or previewed, and 1 otherwise.`,
		Example: `  # See which revision it would go back to, and why
  kubectl fleet rollback checkout --context eu-2 -n shop --dry-run

  # A release that is wrong although its pods are Ready
  kubectl fleet rollback deployment/checkout --to-revision 41 --context eu-2 -n shop

  # Every failed rollout of a namespace, in all clusters
  kubectl fleet rollback --all -n shop`,
	}
	cmd.Flags().Int64Var(&f.request.Revision, "to-revision", 0, "The revision to go back to, by `number` (default the newest that is known to have served)")
	a.addActionFlags(cmd, f)
	return cmd
}

func newUndoCommand(a *app) *cobra.Command {
	f := &actionFlags{request: plan.Request{Action: event.Undo}}
	var list bool
	cmd := &cobra.Command{
		Use:   "undo [ID]",
		Short: "Revert an action, or finish one that was interrupted",
		Long: `Restores what an action replaced, from the journal, unless somebody has changed those fields
since. With no ID it takes the context's latest action that has not been undone.
Actions that were confirmed together are undone together, by their group's ID.`,
		Example: `  # See what was done
  kubectl fleet undo --list

  # Revert the latest action in a context
  kubectl fleet undo --context eu-2`,
		RunE: func(cmd *cobra.Command, args []string) error {
			switch {
			case len(args) > 1 || list && len(args) > 0:
				return usageError(cmd, errors.New("undo takes one ID, or --list, or neither"))
			case list && a.cluster.Context != "":
				return actions.ListJournal(&a.Console, a.cluster.Context, a.config.Aliases[a.cluster.Context])
			case list:
				return actions.ListJournal(&a.Console)
			case len(args) == 1:
				f.request.Entry = args[0]
			}
			return a.act(cmd.Context(), f)
		},
	}
	cmd.Flags().BoolVar(&list, "list", false, "Show the journal, the newest entry first")
	a.addActionFlags(cmd, f)
	return cmd
}

// act takes an action on one object or on every finding that offers it, or undoes a group.
func (a *app) act(ctx context.Context, f *actionFlags) error {
	// A shell alias may give -A to every command, and it must not move a write out of -n.
	a.cluster.allNamespaces = false
	d, wanted, group := a.dialog(ctx, f), a.selection(), ""
	if f.request.Action == event.Undo {
		var contexts []string
		if group, contexts = journal.User().Group(f.request.Entry, wanted.Context); wanted.Context == "" && len(wanted.Contexts) == 0 {
			wanted.Contexts = contexts
		}
	}
	if group == "" && !f.all {
		return a.actOnOne(ctx, d, f.request)
	}
	selected, err := a.realFleet(wanted)
	if err != nil {
		return err
	}
	if err := d.Planner.Reach(selected.Kubeconfig, wanted, nil); err != nil {
		return err
	}
	if group != "" {
		return d.UndoGroup(ctx, f.request, group, selected.Names())
	}
	look, err := a.query().LookAt(ctx, selected)
	if err != nil {
		return err
	}
	return d.RunAll(ctx, f.request, look.Board, selected.Names())
}

func (a *app) actOnOne(ctx context.Context, d *actions.Dialog, request plan.Request) error {
	loaded, err := a.readKubeconfig(a.namespace())
	if err != nil {
		return err
	}
	target, err := d.Planner.Aim(loaded, a.selection(), &request)
	if err != nil {
		return err
	}
	if _, needed := errors.AsType[*login.Error](target.Authenticate(ctx)); needed && a.CanAsk() {
		if err := target.Login(ctx, a.In, a.ErrOut); err != nil {
			return err
		}
	}
	return d.Run(ctx, request)
}

func (a *app) dialog(ctx context.Context, f *actionFlags) *actions.Dialog {
	clusters := map[string]recording.Target{}
	return &actions.Dialog{Console: &a.Console, Planner: a.newPlanner(), DryRun: f.dryRun, Yes: f.yes, Wait: f.wait,
		Confirmed: func(c *kubeconfig.Context) {
			if _, known := clusters[c.Name()]; !known {
				clusters[c.Name()] = fleet.Identify(ctx, c)
			}
			console.OutliveReaders()
		},
		Announce: func(action event.Action) {
			if err := fleet.Announce(action, clusters[action.Context]); err != nil {
				a.Warn("running recordings will lack this action: " + err.Error())
			}
		},
	}
}
