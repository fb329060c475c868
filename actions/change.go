package actions

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/plan"
	"github.com/kubectl-fleet/kubectl-fleet/internal/storage/journal"
)

// freshFor is how long a plan's reads stand. Confirmed any later, it is planned again first.
const freshFor = 500 * time.Millisecond

// change is what all actions share: refusing, checking, journalling and reporting.
type change struct {
	planner *Planner
	client  *client
	preview plan.Preview
	writes  []*write
	// entry is what goes into the journal or, for an undo, what is taken back.
	entry journal.Entry
	// basis is the part of the object that the plan rests on.
	basis string
	// run makes the writes. Once one has been made, any error is a partialError.
	run func(ctx context.Context, progress func(string)) (message string, err error)
	// recovery looks once at whether the problem is gone. It is nil when there is nothing to wait for.
	recovery func(ctx context.Context) (recovered bool, state string)

	planned time.Time
	used    atomic.Bool
}

func (c *change) connect(ctx context.Context) (err error) {
	name := c.preview.Request.Context
	found := c.planner.Context(name)
	if found == nil {
		return fmt.Errorf("there is no context named %q", name)
	}
	if c.client, err = connect(ctx, found, c.planner.options.RequestTimeout); err != nil {
		return fmt.Errorf("context %s: %w", name, err)
	}
	c.preview.Server, c.preview.ToType = c.client.Server(), name
	return nil
}

// about names the object that a new action changes.
func (c *change) about(o *object) {
	request := c.preview.Request
	c.preview.Object, c.basis = o.ref(), o.basis()
	c.entry = journal.Entry{Action: request.Action, Context: request.Context, Server: c.preview.Server, Object: o.ref(), Group: request.Group}
}

// only makes it a change of one write, with the message for when that is done.
func (c *change) only(w *write, done string) {
	c.writes, c.basis = []*write{w}, w.basis()
	c.run = func(ctx context.Context, _ func(string)) (string, error) {
		return done, w.whileUnchanged(ctx, c.client)
	}
}

func (c *change) warn(format string, args ...any) {
	c.preview.Warnings = append(c.preview.Warnings, fmt.Sprintf(format, args...))
}

// finish decides whether the plan may be applied, and has the server check each step of one that may.
func (c *change) finish(ctx context.Context) {
	preview := &c.preview
	switch judgement := preview.Verdict.Judgement; {
	case c.client.ReadOnly():
		preview.Refusal, preview.Forceable = fmt.Sprintf("Context %s is read-only.", c.client.Name()), false
	case preview.Refusal != "":
	case judgement == plan.Impossible:
		preview.Refusal = preview.Verdict.Why
	case judgement != "" && judgement != plan.Helps && !preview.Request.Force:
		preview.Refusal, preview.Forceable = preview.Verdict.Why, true
	default:
		if preview.Refusal = c.check(ctx, (*write).denied); preview.Refusal == "" {
			preview.Refusal = c.check(ctx, (*write).rejected)
		}
	}
	preview.TypeContext = c.planner.options.Protected != nil && c.planner.options.Protected(c.client.Name())
	for _, w := range c.writes {
		preview.Steps = append(preview.Steps, w.Step)
		preview.TypeContext = preview.TypeContext || w.verb == verbDelete
	}
	preview.Equivalent, c.planned = cmp.Or(preview.Equivalent, c.equivalent()), time.Now()
}

// check returns the first problem, and notes each on its step.
func (c *change) check(ctx context.Context, problem func(*write, context.Context, *client) string) (first string) {
	for _, w := range c.writes {
		if w.Problem = problem(w, ctx, c.client); first == "" {
			first = w.Problem
		}
	}
	return first
}

func (c *change) Preview() plan.Preview { return c.preview }

func (c *change) Apply(ctx context.Context, progress func(string)) (event.Action, error) {
	if c.preview.Refusal != "" {
		return event.Action{}, errors.New("refused: " + c.preview.Refusal)
	}
	if c.used.Swap(true) {
		return event.Action{}, errors.New("this plan has already been applied")
	}
	if progress == nil {
		progress = func(string) {}
	}
	if err := c.recheck(ctx); err != nil {
		return event.Action{}, err
	}
	now := time.Now()
	action := event.Action{
		ID: plan.NewID(now), Name: c.preview.Request.Action, Context: c.client.Name(), Object: c.preview.Object,
		Started: event.Stamp(now), Outcome: event.Applied, Diff: c.diff(),
	}
	undoing := action.Name == event.Undo
	if !undoing {
		c.entry.ID, c.entry.Time = action.ID, now.UTC()
		if err := c.record(journal.Begun); err != nil {
			return event.Action{}, fmt.Errorf("nothing was changed: %w", err)
		}
	}
	message, err := c.run(ctx, progress)
	switch {
	case err != nil && changedNothing(err) && undoing:
		return event.Action{}, err
	case err != nil && changedNothing(err):
		return event.Action{}, errors.Join(err, c.record(journal.Abandoned))
	case err != nil:
		err = fmt.Errorf("%w; to restore what was there, run: %s", err, c.planner.kubectl("fleet", "undo", c.entry.ID))
		action.Outcome, action.Message = event.Failed, err.Error()
		return action, err
	}
	final := journal.Applied
	if undoing {
		final = journal.Undone
	}
	if action.Message = message; c.record(final) != nil {
		action.Message += " The journal could not be updated, so the next start may call this interrupted."
	}
	return action, nil
}

// recheck plans again, since volumes, nodes and peers may have changed while the operator read the preview.
func (c *change) recheck(ctx context.Context) error {
	if time.Since(c.planned) < freshFor {
		return nil
	}
	again, err := c.planner.plan(ctx, c.preview.Request)
	if err != nil {
		return err
	}
	if again.preview.Refusal != "" || again.preview.Object != c.preview.Object || again.basis != c.basis ||
		again.preview.Verdict.Judgement != c.preview.Verdict.Judgement || !slices.Equal(again.preview.Steps, c.preview.Steps) {
		return plan.ErrChanged
	}
	return nil
}

func (c *change) record(state journal.State) error {
	c.entry.State = state
	return c.planner.options.Journal.Write(c.entry)
}

func (c *change) diff() string {
	var lines []string
	for _, w := range c.writes {
		lines = append(lines, "  # "+w.Description)
		if w.Diff != "" {
			lines = append(lines, w.Diff)
		}
	}
	return strings.Join(lines, "\n")
}

func (c *change) Verify(ctx context.Context, applied event.Action, wait time.Duration) event.Action {
	if c.recovery == nil || wait <= 0 || applied.Outcome != event.Applied {
		return applied
	}
	ctx, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	applied.Outcome, applied.Message = event.Unrecovered, "The wait ended before the cluster answered."
	if poll(ctx, func() bool {
		recovered, state := c.recovery(ctx)
		if recovered || ctx.Err() == nil {
			applied.Message = state
		}
		return recovered
	}) {
		applied.Outcome = event.Recovered
	}
	return applied
}
