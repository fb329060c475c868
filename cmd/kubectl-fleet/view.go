package main

import (
	"cmp"
	"context"
	"errors"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/kubectl-fleet/kubectl-fleet/actions"
	"github.com/kubectl-fleet/kubectl-fleet/internal/fleet"
	"github.com/kubectl-fleet/kubectl-fleet/internal/launch"
	"github.com/kubectl-fleet/kubectl-fleet/internal/live"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/board"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/source/describe"
	"github.com/kubectl-fleet/kubectl-fleet/internal/storage/recording"
	"github.com/kubectl-fleet/kubectl-fleet/tui"
)

// viewFlags shape the live view, and what is recorded of it.
type viewFlags struct {
	record   string
	noRecord bool
	wait     time.Duration
}

func (a *app) addRecordFlag(cmd *cobra.Command) {
	cmd.Flags().StringVar(&a.view.record, "record", "", "Record to this `file`, or to a numbered sibling if it exists")
}

// addViewFlags gives cmd the flags of a command that shows the live view, or else prints a status.
func (a *app) addViewFlags(cmd *cobra.Command) {
	a.view.wait = defaultWait
	cmd.Flags().Var(&duration{&a.view.wait}, "wait", "How long to wait for recovery after an action; 0 skips it")
	a.addRecordFlag(cmd)
	a.addOutputFlag(cmd, "the status")
	a.addStatusFlags(cmd)
	a.addScreenFlags(cmd)
	a.addWriteFlags(cmd)
}

// showsView reports whether to show the view. Otherwise the command prints a status.
func (a *app) showsView() (bool, error) {
	shows := a.HasScreen() && a.look.output == "" && a.look.observe == 0 && !a.flags.Changed("fail-on")
	switch {
	case a.view.record == "":
		return shows, nil
	case a.view.noRecord:
		return false, errors.New("--record and --no-record cannot be combined; use one of them")
	case len(a.look.paths) > 0:
		return false, errors.New("saved objects do not change, so --record cannot be used with -f")
	case !shows:
		return false, errors.New(`--record needs the live view; without one, use "kubectl fleet watch --record"`)
	}
	return true, nil
}

func (a *app) runRoot(ctx context.Context) error {
	switch shows, err := a.showsView(); {
	case a.showVersion:
		return a.printVersion()
	case err != nil:
		return err
	case !shows:
		return a.printStatus(a.query().Look(ctx))
	case len(a.look.paths) > 0:
		return a.viewFiles(ctx)
	}
	if err := a.ClaimTerminal(); err != nil {
		return err
	}
	f, err := a.realFleet(a.selection())
	if err != nil {
		return err
	}
	planner := a.newPlanner()
	if err := planner.Reach(f.Kubeconfig, a.selection(), a.cluster.Contexts); err != nil {
		return err
	}
	return a.viewAndRecord(ctx, f, planner)
}

func (a *app) recordingOptions() recording.Options {
	folded := func(f *event.Finding, now time.Time) bool { return a.config.Chronic(f, now) || a.config.Muted(f, now) }
	return recording.Options{Recorder: version(), Namespace: a.namespace(), Excluded: a.config.ExcludeNamespaces, Folded: folded}
}

// viewAndRecord records to the file that --record names, or else among the automatic recordings.
func (a *app) viewAndRecord(ctx context.Context, f *fleet.Fleet, planner *actions.Planner) (err error) {
	if a.view.noRecord {
		return a.viewLive(ctx, f, planner, nil)
	}
	var recorder *recording.Writer
	if a.view.record != "" {
		if recorder, err = recording.Create(a.view.record, a.recordingOptions()); err != nil {
			return err
		}
	} else if dir, err := recording.Dir(); err == nil {
		recorder = recording.Start(dir, a.recordingOptions())
	} else {
		a.Warn("not recording: " + err.Error())
		return a.viewLive(ctx, f, planner, nil)
	}
	err = a.viewLive(ctx, f, planner, recorder)
	if err := recorder.Close(); err != nil {
		a.Warn(err.Error())
	}
	if path := recorder.Path(); path != "" {
		_ = a.Say("Recorded to " + path)
	}
	return err
}

func (a *app) viewFiles(ctx context.Context) error {
	saved, err := a.query().ReadFiles(ctx)
	if err != nil {
		return err
	}
	events := make(chan []event.Event, 1)
	events <- saved.Events
	close(events)
	return a.runScreen(ctx, tui.Options{Events: events, Label: "saved objects", At: saved.At, Logs: saved.Logs, Inventory: saved.Inventory,
		Changes: saved.Inventory.Changes, WhatIf: saved.WhatIf})
}

// viewLive shows a fleet until the user quits. The recorder may be nil.
func (a *app) viewLive(ctx context.Context, f *fleet.Fleet, planner *actions.Planner, recorder *recording.Writer) error {
	// Only the screen says when to stop: Ctrl-C at a login prompt ends ctx, and not the view.
	ctx = context.WithoutCancel(ctx)
	// A wave of handshakes and lists takes every core, so the first frame goes first.
	shown := make(chan struct{})
	options := tui.Options{Shown: func() { close(shown) }}
	live.PaceCollector(live.Tight)
	session := f.Start(ctx, a.diagnosisOptions(), shown)
	defer session.Stop()
	events := session.Events(ctx, func(batch ...event.Event) {
		if recorder != nil {
			recorder.Write(batch...)
		}
	})
	session.FollowShellActions(ctx)
	// After an error, the planner keeps the contexts that it had.
	session.FollowKubeconfig(ctx, func() { _ = planner.Reach(f.Kubeconfig, a.selection(), a.cluster.Contexts) })

	if f.Kubeconfig == nil {
		options.Label = "demo"
	} else {
		options.Open = launch.Viewer{ConnectionFlags: a.cluster.Args(), ReadOnly: a.readOnly()}.Command
	}
	options.Reconnect = func(name string) { session.Watcher.Reconnect(name) }
	options.Events, options.Contexts, options.Wait, options.Publish = events, f.Names(), a.view.wait, session.Loop.Publish
	options.Login = func(ctx context.Context, name string, stdin io.Reader, _, stderr io.Writer) error {
		return session.Watcher.Login(ctx, name, stdin, stderr)
	}
	options.Describe = func(ctx context.Context, name string, object event.Ref) (string, error) {
		config, err := f.Context(name).RESTConfig()
		if err != nil {
			return "", err
		}
		return describe.Object(ctx, config, object)
	}
	options.Namespace, options.Inventory = a.namespace(), session.Inventory
	options.Changes, options.WhatIf = session.Inventory.Changes, session.WhatIf
	options.Planner, options.Logs = planner, f.Logs
	// The demo's own recording is only for rewinding.
	if recorder != nil && (f.Kubeconfig != nil || a.view.record != "") {
		options.Recording = func() error {
			if warning := recorder.Warning(); warning != "" {
				return errors.New(warning)
			}
			return nil
		}
	}
	if recorder != nil {
		options.Rewind = func() (*recording.Timeline, error) {
			dir, err := recording.Dir()
			if err != nil || f.Kubeconfig == nil {
				return recorder.Timeline()
			}
			return recorder.Timeline(recording.Recent(dir, time.Now().Add(-board.Shift), options.Contexts)...)
		}
	}
	return a.runScreen(ctx, options)
}

// runScreen shows the terminal UI as the flags and the configuration want it.
func (a *app) runScreen(ctx context.Context, options tui.Options) error {
	options.Theme, options.Keys, options.Muted = cmp.Or(a.screen.theme, a.config.Theme), a.config.Keys, a.config.Muted
	options.ASCII, options.Bell = a.ascii(), a.either("bell", a.screen.bell, a.config.Bell)
	options.NoMouse = a.either("no-mouse", a.screen.noMouse, a.config.NoMouse)
	options.Warnings = a.Warnings
	options.Aliases = map[string]string{}
	for alias, context := range a.config.Aliases {
		options.Aliases[context] = alias
	}
	options.Output, options.Mutes, options.Chronic = a.Out, a.config.Lasting, a.config.Thresholds.Chronic
	if a.config.Lasting != nil {
		a.config.Lasting.OnDamage(nil) // the screen says so itself
	}
	// The screen has its own handling of signals, since Ctrl-C at a login must not end it.
	return tui.Run(context.WithoutCancel(ctx), options)
}
