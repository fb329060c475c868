package main

import (
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/kubectl-fleet/kubectl-fleet/internal/output/recordings"
	"github.com/kubectl-fleet/kubectl-fleet/internal/output/report"
	"github.com/kubectl-fleet/kubectl-fleet/internal/storage/recording"
	"github.com/kubectl-fleet/kubectl-fleet/tui"
)

const timeHelp = `A time is 2026-01-05T02:57:10Z, a time of day such as 02:57 (UTC), +10m after the
start of the recording, or 10m before its end.`

var completeFiles = cobra.FixedCompletions(nil, cobra.ShellCompDirectiveDefault)

func newReplayCommand(a *app) *cobra.Command {
	var at string
	cmd := &cobra.Command{
		Use:   "replay [FILE|FOLDER...]",
		Short: "Play a recording back on the same screen",
		Long: `Shows what the screen showed, with a timeline to play, step and seek in. It needs no
kubeconfig and no network. With no FILE it plays the latest recording. Several files,
or all in a FOLDER, merge into one timeline, even where they overlap.

` + timeHelp,
		Example: `  # The latest recording
  kubectl fleet replay

  # Two recorders' files, paused at the time of the page
  kubectl fleet replay europe.jsonl.zst america.jsonl.zst --at 02:57`,
		ValidArgsFunction: completeFiles,
		RunE: func(cmd *cobra.Command, paths []string) error {
			timeline, err := recording.Find(paths)
			if err != nil {
				return err
			}
			defer timeline.Close()
			options := tui.Options{Replay: timeline}
			if options.At, err = startOfReplay(timeline, at); err != nil {
				return err
			}
			a.warnOfDamage(timeline)
			if !a.HasScreen() {
				return fmt.Errorf("replay needs a terminal; %q prints a recording as text", displayName+" report")
			}
			if err := a.ClaimTerminal(); err != nil {
				return err
			}
			return a.runScreen(cmd.Context(), options)
		},
	}
	cmd.Flags().StringVar(&at, "at", "", "Start paused at this `time`")
	a.addScreenFlags(cmd)
	return cmd
}

// startOfReplay allows a second on either side, since times are shown without their fractions.
func startOfReplay(timeline *recording.Timeline, text string) (time.Time, error) {
	at, err := timeFlag(timeline, "at", text)
	start, end := timeline.Bounds()
	if err == nil && text != "" && (at.Before(start.Add(-time.Second)) || at.After(end.Add(time.Second))) {
		err = fmt.Errorf("--at %s is outside the recording, which runs from %s to %s",
			at.Format(time.RFC3339), start.Format(time.RFC3339), end.Format(time.RFC3339))
	}
	return at, err
}

func newReportCommand(a *app) *cobra.Command {
	var options report.Options
	var since, until string
	format := "markdown"
	cmd := &cobra.Command{
		Use:   "report [FILE|FOLDER...]",
		Short: "Draft a postmortem from a recording",
		Long: `Writes a draft postmortem to stdout: incidents and their causes, time down and degraded,
a timeline, endpoint lag, actions, notes, what was still open, and what was not observed.
Chronic and muted problems are folded into one section.
With no FILE it reads the latest recording. Several files, or all in a FOLDER, merge into one
timeline, even where they overlap.

` + timeHelp,
		Example: `  # The latest recording, as a page with charts
  kubectl fleet report -o html > review.html

  # One incident, short enough to paste
  kubectl fleet report --incident shop/checkout

  # One hour of the night, redacted for a vendor
  kubectl fleet report night.jsonl.zst --since 02:30 --until 03:30 --redact`,
		ValidArgsFunction: completeFiles,
		RunE: func(cmd *cobra.Command, paths []string) error {
			timeline, err := recording.Find(paths)
			if err != nil {
				return err
			}
			defer timeline.Close()
			a.warnOfDamage(timeline)
			if options.Since, err = timeFlag(timeline, "since", since); err != nil {
				return err
			}
			if options.Until, err = timeFlag(timeline, "until", until); err != nil {
				return err
			}
			if len(a.cluster.Contexts) > 0 {
				if options.Contexts, err = a.selection().ByFlags(timeline.Contexts(), "the recording does not have it"); err != nil {
					return err
				}
			}
			options.Name, options.Muted, options.Chronic = a.config.Name, a.config.Muted, a.config.Chronic
			draft, err := report.Build(cmd.Context(), timeline, options)
			if err != nil {
				return err
			}
			return draft.Write(a.Out, format)
		},
	}
	addChoice(cmd, &format, "output", "o", "Format", "markdown", "html", "json")
	cmd.Flags().StringVar(&since, "since", "", "Leave out what ended before this `time`")
	cmd.Flags().StringVar(&until, "until", "", "Leave out what happened after this `time`")
	cmd.Flags().StringVar(&options.Incident, "incident", "", "Report only the incident that has this `ID`, a finding with it, or an object of this name")
	cmd.Flags().StringVarP(&options.Namespace, "namespace", "n", "", "Report only what happened in this namespace, and its causes")
	cmd.Flags().StringArrayVar(&a.cluster.Contexts, "contexts", nil, "Report only these contexts, as a `list` of names, globs, /regex/, @groups and ^exclusions")
	cmd.Flags().BoolVar(&options.Redact, "redact", false, "Replace names and addresses consistently, and omit free text")
	return cmd
}

func (a *app) warnOfDamage(timeline *recording.Timeline) {
	const mostWarnings = 5
	damages := timeline.Damages()
	for _, damage := range damages[:min(len(damages), mostWarnings)] {
		a.Warn(damage.String())
	}
	if len(damages) > mostWarnings {
		a.Warn(fmt.Sprintf("%d more parts cannot be read; the report lists them", len(damages)-mostWarnings))
	}
}

// timeFlag is the zero time for a flag that was not given.
func timeFlag(timeline *recording.Timeline, name, text string) (time.Time, error) {
	if text == "" {
		return time.Time{}, nil
	}
	at, err := timeline.ParseTime(text)
	if err != nil {
		return at, fmt.Errorf("--%s: %w", name, err)
	}
	return at, nil
}

func newRecordingsCommand(a *app) *cobra.Command {
	format := "table"
	cmd := &cobra.Command{
		Use:   "recordings",
		Short: "List the automatic recordings",
		Long: fmt.Sprintf(`Lists what the live view has recorded, the latest first. Above %s in all, the oldest
files are removed, but never an open one or one from the last seven days. Files named with
--record are not listed, and never removed.`, recording.Size(recording.DefaultCap)),
		Example: `  kubectl fleet recordings`,
		Args:    noArguments,
		RunE: func(*cobra.Command, []string) error {
			dir, err := recording.Dir()
			if err != nil {
				return err
			}
			runs, err := recordings.List(dir)
			switch {
			case err != nil:
				return err
			case format == "json":
				return runs.WriteJSON(a.Out)
			case len(runs) == 0:
				a.Tell(fmt.Sprintf("No recordings in %s yet. %q records by default.", dir, displayName))
				return nil
			}
			if err := runs.WriteTable(a.Out); err != nil {
				return err
			}
			a.Tell(fmt.Sprintf("%s used; the cap is %s.", recording.Size(runs.Bytes()), recording.Size(recording.DefaultCap)))
			return nil
		},
	}
	addChoice(cmd, &format, "output", "o", "Format", "table", "json")
	return cmd
}
