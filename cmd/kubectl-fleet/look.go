package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/kubectl-fleet/kubectl-fleet/internal/console"
	"github.com/kubectl-fleet/kubectl-fleet/internal/fleet"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/forecast"
	"github.com/kubectl-fleet/kubectl-fleet/internal/output/status"
	"github.com/kubectl-fleet/kubectl-fleet/internal/query"
	"github.com/kubectl-fleet/kubectl-fleet/internal/selection"
)

func newStatusCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "status",
		Short: "Check the fleet once, print the result and exit",
		Long: `Prints what is wrong, as a tree of causes, and what could not be seen. A suspected problem,
such as a pod that its EndpointSlice does not list yet, is watched for up to 30 seconds.

It ends within --request-timeout, or on Ctrl-C, with what it has. Without that flag it
waits for clusters while any list makes progress, for 5 minutes at most.

Exit codes:
  0  nothing above info, and everything was seen
  3  a warning or critical finding (see --fail-on); muted findings do not count
  4  none found, but something could not be seen or decided
  1  the command could not run`,
		Example: `  # Everything, with evidence
  kubectl fleet status -o wide

  # Gate a pipeline on the production contexts
  kubectl fleet status --contexts 'prod-*' --fail-on critical --request-timeout 1m

  # Only what began in the last hour
  kubectl fleet status --newer-than 1h

  # Diagnose saved objects, as a fleet of two
  kubectl fleet status -f eu-1=eu-1.yaml -f eu-2=eu-2.tar.gz`,
		Args: a.morePaths(noArguments),
		RunE: func(cmd *cobra.Command, _ []string) error { return a.printStatus(a.query().Look(cmd.Context())) },
	}
	a.addStatusFlags(cmd)
	a.addLookFlags(cmd, "the status")
	return cmd
}

func newServiceCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "service [NAMESPACE/]NAME",
		Aliases: []string{"svc"},
		Short:   "Show one Service in every cluster, healthy or not",
		Long: `Prints a row for each cluster that has the Service: pods ready of desired, image, last
rollout, restarts, routes, export and findings. What differs from the other clusters has a *.

Then it checks each hop of a request: route, ingress controller, NetworkPolicy, Service, pods,
their nodes, DNS, and the Services that it calls.

NAMESPACE/NAME must match exactly. NAME alone may be a part of a name, or its letters in order.
A workload that has no Service is found too. With -n only that namespace is read, which is
quicker but leaves the hops outside it unseen.

The exit codes are those of "status", for the findings on this Service and its path. It is 1 if
there is no such Service.`,
		Example: `  # Is checkout down everywhere, and what changed?
  kubectl fleet service checkout

  # In saved objects
  kubectl fleet svc shop/checkout -f eu-1=eu-1.yaml -f eu-2=eu-2.yaml -o json`,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return usageError(cmd, errors.New("name a Service"))
			}
			return a.morePaths(func(cmd *cobra.Command, more []string) error {
				if len(more) > 0 {
					return usageError(cmd, fmt.Errorf("service takes one name, but also got %q", more[0]))
				}
				return nil
			})(cmd, args[1:])
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.print(a.query().Service(cmd.Context(), args[0]))
		},
	}
	a.addLookFlags(cmd, "the Service")
	a.addThresholdFlags(cmd)
	return cmd
}

func newChangesCommand(a *app) *cobra.Command {
	since := time.Hour
	cmd := &cobra.Command{
		Use:   "changes",
		Short: "List what changed in the fleet, latest first",
		Long: `Lists rollouts, restarts, scaling, edits to Services, routes and policies, and node cordons
and taints, each with its field manager. It reads them from the objects, so it need not have
been running. It names variables, and never shows their values.

It exits 0, or 4 if a cluster or a part of its history could not be read.`,
		Example: `  # What happened before the page?
  kubectl fleet changes --since 30m

  # In objects saved with --show-managed-fields
  kubectl fleet changes -f dump.yaml -o json`,
		Args: a.morePaths(noArguments),
		RunE: func(cmd *cobra.Command, _ []string) error { return a.print(a.query().Changes(cmd.Context(), since)) },
	}
	cmd.Flags().Var(&positiveDuration{duration{&since}}, "since", "How far to look back")
	a.addLookFlags(cmd, "the changes")
	return cmd
}

func newWhatIfCommand(a *app) *cobra.Command {
	var q forecast.Question
	kinds := []string{string(forecast.Zone), string(forecast.Node), string(forecast.Cluster)}
	cmd := &cobra.Command{
		Use:   "what-if zone|node|cluster [NAME...]",
		Short: "Predict what the loss of a zone, node or cluster would take down",
		Long: `Takes the nodes away from the present state, and says what goes down or is degraded, what
comes back by itself, and what is stuck and why. Several names are lost together. With no
name each is lost in turn, worst first, which lists the fleet's single points of failure.
It writes nothing.

It exits 3 if anything goes down or a drain would block, and otherwise as "status" does.`,
		Example: `  # The fleet's single points of failure
  kubectl fleet what-if zone

  # Before maintenance
  kubectl fleet what-if node worker-3 worker-4 --drain --context prod-eu

  # In saved objects
  kubectl fleet what-if zone eu-west-1a -f prod-eu.yaml -o json`,
		Args: func(cmd *cobra.Command, args []string) error {
			switch {
			case len(args) == 0:
				return usageError(cmd, errors.New("say what is lost: zone, node or cluster"))
			case !slices.Contains(kinds, args[0]):
				return usageError(cmd, fmt.Errorf("%q is not zone, node or cluster", args[0]))
			}
			return a.morePaths(cobra.NoArgs)(cmd, nil)
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			q.Kind, q.Names = forecast.Kind(args[0]), args[1:]
			return a.print(a.query().WhatIf(cmd.Context(), q))
		},
	}
	cmd.Flags().BoolVar(&q.Drain, "drain", false, "Drain the nodes in good order, and name the budgets and pods that would block that")
	a.addLookFlags(cmd, "the answer")
	a.addThresholdFlags(cmd)
	cmd.ValidArgsFunction = func(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
		if len(args) > 0 {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		return kinds, cobra.ShellCompDirectiveNoFileComp
	}
	return cmd
}

func newWaitCommand(a *app) *cobra.Command {
	var image string
	timeout := 5 * time.Minute
	cmd := &cobra.Command{
		Use:   "wait [NAMESPACE/]NAME",
		Short: "Wait until a Service or workload is rolled out and serving in every cluster",
		Long: `Waits until it is rolled out, serves, has no finding and, if it is exported, is imported,
in every selected cluster that has it. It prints a line whenever a cluster gets further.

Exit codes:
  0  it is done everywhere
  3  the time ran out
  4  the time ran out, and a cluster was not seen
  1  the command could not run`,
		Example: `  # In a pipeline, after the release was pushed
  kubectl fleet wait shop/checkout --image v2.42.0 --contexts 'prod-*' --timeout 10m`,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) != 1 {
				return usageError(cmd, errors.New("name one Service or workload"))
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			q := a.query()
			q.Clusters = a.realFleet
			code, err := q.Wait(cmd.Context(), args[0], image, timeout)
			return cmp.Or(err, error(exitCode(code)))
		},
	}
	cmd.Flags().StringVar(&image, "image", "", "Also wait until the name of one of its images has this `text`")
	cmd.Flags().Var(&positiveDuration{duration{&timeout}}, "timeout", "How long to wait")
	a.addThresholdFlags(cmd)
	a.addClusterFlags(cmd)
	return cmd
}

// query looks at the clusters or the files that the flags name.
func (a *app) query() *query.Query {
	return &query.Query{
		Console: &a.Console, Selection: a.selection(), Diagnosis: a.diagnosisOptions(), Files: a.look.paths, At: a.look.at,
		Started: a.started, Timeout: a.cluster.requestTimeout, Observe: a.look.observe, FailOn: event.Severity(a.look.failOn),
		Clusters: func(wanted selection.Selection) (*fleet.Fleet, error) {
			a.warnOfInterrupted()
			return a.realFleet(wanted)
		},
	}
}

func (a *app) printStatus(look query.Look, err error) error {
	if err == nil && a.look.newerThan > 0 {
		look.KeepNewerThan(a.look.newerThan)
	}
	return a.print(look, err)
}

// printable is the outcome of a look.
type printable interface {
	WriteJSON(io.Writer) error
	WriteText(io.Writer, status.Style) error
	ExitCode() int
}

// print takes the two results of a query, and ends the command.
func (a *app) print(s printable, err error) error {
	if err != nil {
		return err
	}
	switch a.look.output {
	case "json":
		err = s.WriteJSON(a.Out)
	case "yaml":
		err = status.WriteYAML(a.Out, s.WriteJSON)
	default:
		err = s.WriteText(a.Out, a.textStyle())
	}
	if err != nil {
		return fmt.Errorf("cannot print the result: %w", err)
	}
	return exitCode(s.ExitCode())
}

func (a *app) textStyle() status.Style {
	return status.Style{Wide: a.look.output == "wide", Width: console.Width(a.Out), Color: a.Color(), ASCII: a.ascii()}
}
