// Package offline diagnoses saved objects, all at once and at the time at which they were saved.
package offline

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/engine"
	"github.com/kubectl-fleet/kubectl-fleet/internal/inventory"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/board"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/forecast"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/pod"
	"github.com/kubectl-fleet/kubectl-fleet/internal/rules"
	"github.com/kubectl-fleet/kubectl-fleet/internal/selection"
	"github.com/kubectl-fleet/kubectl-fleet/internal/source/dump"
	"github.com/kubectl-fleet/kubectl-fleet/internal/source/dump/snapshot"
)

// Diagnosis is what was concluded from saved objects.
type Diagnosis struct {
	At        time.Time
	Events    []event.Event
	Inventory *inventory.Inventory
	files     map[string]*dump.Saved
}

// Diagnose judges the files at a time or, if that is zero, each context at its own. It takes their Changes.
func Diagnose(fleet []*dump.Saved, at time.Time, options engine.Options, wanted selection.Selection) Diagnosis {
	options.Saved, options.Unnamed, options.LeavesOut = true, dump.DefaultContext, wanted.LeavesOut
	d := Diagnosis{At: cmp.Or(at, dump.Newest(fleet), time.Now()), files: map[string]*dump.Saved{},
		Inventory: &inventory.Inventory{Engine: rules.NewEngine(options), LeavesOut: wanted.LeavesOut}}
	for _, files := range fleet {
		if !options.NoLogs {
			files.ReadLogs()
			d.Inventory.Logs = d.Logs
		}
		batch := files.Batch
		if at.IsZero() {
			dump.Align(batch, d.At)
		}
		batch.At = d.At
		d.Inventory.Apply(batch)
		d.files[batch.Context], files.Changes = files, nil
	}
	d.Events, _ = d.Inventory.Evaluate(d.At)
	d.Events = slices.DeleteFunc(d.Events, wanted.Omits)
	snapshot.Caution(d.Events)
	for _, e := range d.Events {
		if e.Summary != nil {
			e.Summary.PassedOver = &d.files[e.Summary.Context].PassedOver
		}
	}
	return d
}

// Logs reads the end of a container's log from a context's files.
func (d Diagnosis) Logs(ctx context.Context, contextName string, request pod.LogRequest) (string, error) {
	return d.files[contextName].Logs.Tail(ctx, request)
}

// Board is a new board with every conclusion on it.
func (d Diagnosis) Board() *board.Board {
	b := board.New()
	b.Apply(d.Events...)
	return b
}

// WhatIf foretells a loss among the saved objects.
func (d Diagnosis) WhatIf(ctx context.Context, q forecast.Question) (forecast.Answer, error) {
	return d.Inventory.WhatIf(ctx, q, nil)
}
