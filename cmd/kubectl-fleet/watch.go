package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/kubectl-fleet/kubectl-fleet/internal/console"
	"github.com/kubectl-fleet/kubectl-fleet/internal/live"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/output/metrics"
	"github.com/kubectl-fleet/kubectl-fleet/internal/output/status"
	"github.com/kubectl-fleet/kubectl-fleet/internal/recorder"
	"github.com/kubectl-fleet/kubectl-fleet/internal/storage/recording"
)

func newWatchCommand(a *app) *cobra.Command {
	output := "text"
	var unattended recorderFlags
	cmd := &cobra.Command{
		Use:   "watch",
		Short: "Print events as they happen, one per line",
		Long: `Prints each finding as it opens, changes and resolves, and each change in what can be
seen, until it is stopped. It needs no terminal. With --record-dir and --metrics it is the
recorder to leave running, which pages through Prometheus.`,
		Example: `  # Follow critical findings that are not muted
  kubectl fleet watch -o json | jq 'select(.type != "resolved" and .finding.severity == "critical" and .finding.muted != true)'

  # Record through the night
  kubectl fleet watch --record night.jsonl.zst > /dev/null

  # Record for months, and serve metrics on 127.0.0.1:9797
  kubectl fleet watch --record-dir recordings --record-cap 5Gi --metrics 9797 > /dev/null`,
		Args: noArguments,
		RunE: func(cmd *cobra.Command, _ []string) error { return a.runWatch(cmd.Context(), output, unattended) },
	}
	addChoice(cmd, &output, "output", "o", "Print events in this form", "text", "json")
	a.addRecordFlag(cmd)
	unattended.addTo(cmd)
	a.addASCIIFlag(cmd)
	a.addThresholdFlags(cmd)
	a.addClusterFlags(cmd)
	return cmd
}

func (a *app) runWatch(ctx context.Context, output string, unattended recorderFlags) (err error) {
	a.warnOfInterrupted()
	f, err := a.realFleet(a.selection())
	if err != nil {
		return err
	}
	for _, path := range f.Kubeconfig.EmptyFiles() {
		a.Warn("the kubeconfig " + path + " is missing or empty, so no cluster of it is watched")
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	console.OutliveReaders()
	console.AfterReaderLeaves(a.Out, cancel)

	recorder, err := a.startRecorder(ctx, unattended)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, recorder.Stop()) }()

	stream, muted := status.Stream{Out: a.Out, Settings: a.config, Style: a.textStyle(), Contexts: f.Names()}, status.MuteFollower{Muted: a.config.Muted}
	write := stream.WriteText
	if output == "json" {
		write = stream.WriteJSON
	}
	f.Kubeconfig.KeepRetryingLogins()
	live.PaceCollector(live.Tight)
	session := f.Start(ctx, a.diagnosisOptions(), nil)
	defer session.Stop()
	session.FollowKubeconfig(ctx, func() {})
	session.FollowShellActions(ctx)
	err = recorder.Run(ctx, session.Loop, func(events []event.Event, ticked time.Time) error {
		if muted.Take(events); !ticked.IsZero() {
			events = append(events, muted.Changes(ticked)...)
		}
		return write(events)
	})
	if err == nil || console.ReaderLeft(err) {
		return nil
	}
	return fmt.Errorf("cannot print the events: %w", err)
}

// recorderFlags make watch an unattended recorder.
type recorderFlags struct {
	dir, cap, metrics string
	limit             int
}

func (r *recorderFlags) addTo(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&r.dir, "record-dir", "", "Record into this `folder`, in files that rotate and are pruned")
	flags.StringVar(&r.cap, "record-cap", "", "Keep --record-dir under this `size`, such as 5Gi (default 1Gi, or the last seven days if that is more)")
	flags.StringVar(&r.metrics, "metrics", "", "Serve /metrics and /healthz at this `address`; a bare port binds to loopback")
	flags.IntVar(&r.limit, "metrics-limit", metrics.DefaultLimit, "How many findings get a series of their own, worst first")
	_ = cmd.MarkFlagDirname("record-dir")
}

func (a *app) startRecorder(ctx context.Context, flags recorderFlags) (_ *recorder.Recorder, err error) {
	var listener net.Listener
	switch {
	case a.flags.Changed("metrics-limit") && (flags.limit < 1 || flags.metrics == ""):
		return nil, errors.New("--metrics-limit takes a number above zero, and needs --metrics")
	case a.flags.Changed("metrics"):
		// This comes first, so that an address in use leaves no recording behind.
		if listener, err = metrics.Listen(ctx, flags.metrics); err != nil {
			return nil, fmt.Errorf("--metrics: %w", err)
		}
	}
	writer, err := a.openWriter(flags)
	if err != nil {
		if listener != nil {
			_ = listener.Close()
		}
		return nil, err
	}
	return recorder.Start(writer, listener, metrics.Options{Settings: a.config, Version: version(), Limit: flags.limit}, a.Tell), nil
}

// openWriter returns nil when no recording is asked for.
func (a *app) openWriter(flags recorderFlags) (*recording.Writer, error) {
	options := a.recordingOptions()
	switch {
	case a.flags.Changed("record-dir") && flags.dir == "":
		return nil, errors.New("--record-dir needs a folder")
	case flags.dir != "" && a.view.record != "":
		return nil, errors.New("--record and --record-dir cannot be combined; use one of them")
	case flags.dir == "" && flags.cap != "":
		return nil, errors.New("--record-cap needs --record-dir")
	case a.view.record != "":
		return recording.Create(a.view.record, options)
	case flags.dir == "":
		return nil, nil
	case flags.cap != "":
		size, err := resource.ParseQuantity(flags.cap)
		if err != nil || size.Value() < recording.LeastCap {
			return nil, fmt.Errorf("--record-cap: want a size of 1Mi or more, such as 500Mi or 5Gi, not %q", flags.cap)
		}
		options.Cap, options.StrictCap = size.Value(), true
	}
	return recording.CreateIn(flags.dir, options)
}
