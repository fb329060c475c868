// Package query takes one look at clusters or saved files, and answers a command's question from it.
package query

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/console"
	"github.com/kubectl-fleet/kubectl-fleet/internal/engine"
	"github.com/kubectl-fleet/kubectl-fleet/internal/fleet"
	"github.com/kubectl-fleet/kubectl-fleet/internal/inventory"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/live"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/offline"
	"github.com/kubectl-fleet/kubectl-fleet/internal/output/status"
	"github.com/kubectl-fleet/kubectl-fleet/internal/selection"
	"github.com/kubectl-fleet/kubectl-fleet/internal/source/dump"
)

// Query says where to look, and for how long.
type Query struct {
	*console.Console

	Selection selection.Selection
	Diagnosis engine.Options
	// Clusters loads the fleet. It is not called when there are Files, which are judged as of At.
	Clusters func(selection.Selection) (*fleet.Fleet, error)
	Files    []string
	At       string
	// Timeout counts from Started, and is 0 for none.
	Started          time.Time
	Timeout, Observe time.Duration
	FailOn           event.Severity

	// listsOnly is for a question that prints no finding.
	listsOnly bool
	// whileConnected, if it is set, is called at the end of a look at clusters.
	whileConnected func(*fleet.Session)
}

// Look is what was seen, and the objects behind it.
type Look struct {
	*status.Status

	inventory *inventory.Inventory
}

// Look looks once at the clusters or the files.
func (q *Query) Look(ctx context.Context) (Look, error) {
	if len(q.Files) == 0 {
		f, err := q.Clusters(q.Selection)
		if err != nil {
			return Look{}, err
		}
		return q.LookAt(ctx, f)
	}
	if q.Observe > 0 {
		return Look{}, errors.New("saved objects do not change, so --observe cannot be used with -f")
	}
	if q.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadline(ctx, q.Started.Add(q.Timeout))
		defer cancel()
	}
	saved, err := q.ReadFiles(ctx)
	if err != nil {
		return Look{}, err
	}
	return q.seen(status.Status{Board: saved.Board(), Origin: status.FromFiles, Now: saved.At, SaveCommand: dump.SaveCommand}, saved.Inventory), nil
}

func (q *Query) seen(s status.Status, held *inventory.Inventory) Look {
	s.Settings, s.FailOn, s.Namespace, s.ConnectionFlags = q.Selection.Config, q.FailOn, q.Selection.Namespace, q.Diagnosis.ConnectionFlags
	return Look{&s, held}
}

// printMargin is the part of the Timeout that is kept for printing.
const printMargin = 250 * time.Millisecond

// LookAt looks once at a fleet that is already loaded.
func (q *Query) LookAt(ctx context.Context, f *fleet.Fleet) (Look, error) {
	options := live.LookOptions{Contexts: f.Names(), Namespace: q.Selection.Namespace, Observe: q.Observe, ListsOnly: q.listsOnly}
	if q.Timeout > 0 {
		options.Deadline = q.Started.Add(q.Timeout - min(printMargin, q.Timeout/10))
		if q.Timeout <= q.Observe {
			q.Warn(fmt.Sprintf("--request-timeout %s cuts --observe %s short", q.Timeout, q.Observe))
		}
	}
	line := q.progressLine()
	if line.Width() > 0 && q.Verbosity == 0 {
		options.Progress = func(p live.Progress) { line.Look(p, len(options.Contexts)) }
	}
	live.PaceCollector(live.OneLook)
	session := q.start(ctx, f)
	defer session.Stop()
	result := session.Loop.Look(ctx, options)
	line.Erase()
	if err := q.checkNamespace(result.Namespace); err != nil {
		return Look{}, err
	}
	if q.whileConnected != nil {
		q.whileConnected(session)
	}
	return q.seen(status.Status{Board: result.Board, Origin: f.Origin, Now: time.Now(), Undecided: result.Undecided}, session.Inventory), nil
}

func (q *Query) start(ctx context.Context, f *fleet.Fleet) *fleet.Session {
	options := q.Diagnosis
	options.OneLook = true
	return f.Start(ctx, options, nil)
}

func (q *Query) progressLine() *live.ProgressLine {
	return &live.ProgressLine{Out: q.ErrOut, Width: func() int { return console.Width(q.ErrOut) }, Started: q.Started, Name: q.Selection.Config.Name}
}

func (q *Query) checkNamespace(search *live.NamespaceSearch) error {
	warning, err := search.Verdict()
	if warning != "" {
		q.Warn(warning)
	}
	return err
}

// ReadFiles diagnoses the Files. It reads on a goroutine of its own, since a read of stdin does not end with ctx.
func (q *Query) ReadFiles(ctx context.Context) (offline.Diagnosis, error) {
	var saved offline.Diagnosis
	done := make(chan error, 1)
	go func() {
		var err error
		saved, err = q.diagnoseFiles()
		done <- err
	}()
	select {
	case err := <-done:
		return saved, err
	case <-ctx.Done():
		if errors.Is(ctx.Err(), context.DeadlineExceeded) {
			return offline.Diagnosis{}, fmt.Errorf("the files were not diagnosed within --request-timeout %s", q.Timeout)
		}
		return offline.Diagnosis{}, errors.New("interrupted while reading the files")
	}
}

func (q *Query) diagnoseFiles() (offline.Diagnosis, error) {
	at, err := parseInstant(q.At)
	if err != nil {
		return offline.Diagnosis{}, err
	}
	live.PaceCollector(live.Tight)
	line := q.progressLine()
	fleet, err := dump.Open(q.Files, q.In, line.Reading)
	if line.Erase(); err != nil {
		return offline.Diagnosis{}, err
	}
	var names []string
	for _, files := range fleet {
		names = append(names, files.Context)
	}
	selected, err := q.Selection.ByFlags(names, "a file's context is the one given as -f CONTEXT=PATH")
	if err != nil {
		return offline.Diagnosis{}, err
	}
	fleet = slices.DeleteFunc(fleet, func(files *dump.Saved) bool { return !slices.Contains(selected, files.Context) })
	var batches []kinds.Batch
	for _, files := range fleet {
		batches = append(batches, files.Batch)
	}
	if err := q.checkNamespace(live.SearchNamespace(q.Selection.Namespace, batches)); err != nil {
		return offline.Diagnosis{}, err
	}
	options := q.Diagnosis
	if options.Clustersets, err = q.Selection.Clustersets(names); err != nil {
		return offline.Diagnosis{}, err
	}
	return offline.Diagnose(fleet, at, options, q.Selection), nil
}

// parseInstant reads --at. A time without a zone is in UTC, like those in the files.
func parseInstant(text string) (time.Time, error) {
	if text == "" {
		return time.Time{}, nil
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateTime, "2006-01-02 15:04", time.DateOnly} {
		if at, err := time.Parse(layout, text); err == nil {
			return at, nil
		}
	}
	return time.Time{}, fmt.Errorf("--at %q is not a time; write one such as 2026-01-05T02:57:10Z", text)
}
