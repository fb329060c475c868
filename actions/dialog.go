package actions

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/console"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/board"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/plan"
	"github.com/kubectl-fleet/kubectl-fleet/internal/output/preview"
	"github.com/kubectl-fleet/kubectl-fleet/internal/source/kubeconfig"
	"github.com/kubectl-fleet/kubectl-fleet/internal/storage/journal"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/safe"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
)

// Dialog takes an action from its preview to its outcome, a line at a time.
type Dialog struct {
	*console.Console

	Planner     *Planner
	DryRun, Yes bool
	Wait        time.Duration
	// Confirmed is called before the first write, with each context that will be changed.
	Confirmed func(*kubeconfig.Context)
	// Announce is told of each action when it is made, and when its outcome is known.
	Announce func(event.Action)
}

func (d *Dialog) report(action event.Action) {
	if d.Announce(action); action.Outcome != event.Failed {
		d.Show(preview.Outcome(action))
	}
}

// Run makes one action. If the object changes after the preview, it asks again.
func (d *Dialog) Run(ctx context.Context, request plan.Request) error {
	const attempts = 5
	var confirmed *plan.Preview
	for range attempts {
		planned, err := d.Planner.Plan(ctx, request)
		if err != nil {
			return err
		}
		shown := planned.Preview()
		if proceed, err := d.decide(ctx, shown, confirmed); !proceed {
			return err
		}
		d.Confirmed(d.Planner.Context(shown.Request.Context))
		applied, err := planned.Apply(ctx, d.Tell)
		if applied.ID != "" {
			d.report(applied)
		}
		if err == nil && applied.Name != event.Undo {
			d.verify(ctx, planned, applied)
		}
		if !errors.Is(err, plan.ErrChanged) {
			return err
		}
		d.Tell("Something changed since the preview, and nothing was written. Planning again.")
		confirmed = &shown
	}
	return errors.New("the object keeps changing, so nothing was written")
}

func (d *Dialog) verify(ctx context.Context, planned plan.Plan, applied event.Action) {
	d.Show(preview.Line{Label: "To undo:", Text: d.Planner.kubectl("fleet", "undo", applied.ID)})
	if d.Wait > 0 {
		d.Tell(fmt.Sprintf("Waiting up to %s for recovery.", d.Wait))
	}
	if verified := planned.Verify(ctx, applied, d.Wait); verified != applied {
		d.report(verified)
	}
}

// RunAll takes an action on every finding that offers it, on the board of some contexts.
func (d *Dialog) RunAll(ctx context.Context, request plan.Request, found *board.Board, contexts []string) error {
	unseen := slices.DeleteFunc(contexts, func(name string) bool { return found.Cluster(name).State.Seen() })
	requests := plan.RequestsFor(request.Action, found.Findings()...)
	switch {
	case len(unseen) > 0 && len(requests) == 0:
		return fmt.Errorf("no finding offers %s, but %s could not be seen", request.Action, words.List(unseen))
	case len(unseen) > 0:
		d.Warn("not seen, and so left out: " + words.List(unseen))
	case len(requests) == 0:
		return d.Say("No finding offers " + request.Action + ", so nothing was changed.")
	}
	return d.runGroup(ctx, request.ApplyTo(requests))
}

// UndoGroup takes back what is left of a group in some contexts.
func (d *Dialog) UndoGroup(ctx context.Context, request plan.Request, group string, contexts []string) error {
	entries, damage := d.Planner.Undoable()
	requests := slices.DeleteFunc(plan.UndoRequests(entries, group), func(r plan.Request) bool { return !slices.Contains(contexts, r.Context) })
	if len(requests) == 0 {
		return errors.Join(fmt.Errorf("nothing of group %s is left to undo in the selected contexts", group), damage)
	}
	return d.runGroup(ctx, request.ApplyTo(requests))
}

func (d *Dialog) runGroup(ctx context.Context, requests []plan.Request) error {
	group, err := plan.NewGroup(ctx, d.Planner, requests)
	if err != nil {
		return err
	}
	shown := group.Preview()
	if proceed, err := d.decide(ctx, shown, nil); !proceed {
		return err
	}
	for _, member := range shown.Members {
		if member.Refusal == "" {
			d.Confirmed(d.Planner.Context(member.Request.Context))
		}
	}
	// It is said first, for a run that is killed.
	if shown.Request.Action != event.Undo {
		d.Show(preview.Line{Label: "To undo them all:", Text: d.Planner.kubectl("fleet", "undo", group.ID)})
	}
	return group.Apply(ctx, d.Wait, d.Tell, d.report)
}

// decide shows a preview, and reports whether to apply it. Earlier is the one that was confirmed and then overtaken, if any.
func (d *Dialog) decide(ctx context.Context, shown plan.Preview, earlier *plan.Preview) (bool, error) {
	d.Show(append(preview.Whole(shown), preview.Line{})...)
	switch {
	case shown.Forceable:
		return false, errors.New("refused: " + shown.Refusal + " Nothing was changed; --force overrides this.")
	case shown.Refusal != "":
		return false, errors.New("refused: " + shown.Refusal + " Nothing was changed.")
	case d.DryRun:
		d.Show(preview.Line{Text: "Dry run: nothing was changed."})
		return false, nil
	case d.Yes && earlier != nil && (earlier.Object != shown.Object || !slices.Equal(earlier.Steps, shown.Steps)):
		return false, errors.New("somebody has just changed what this would write, and --yes does not cover that; nothing was changed")
	case d.Yes:
		return true, nil
	case !d.CanAsk():
		return false, errors.New("there is no terminal to confirm on, so nothing was changed; add --yes")
	case !d.confirms(ctx, shown):
		return false, errors.New("not confirmed, so nothing was changed")
	}
	return true, nil
}

func (d *Dialog) confirms(ctx context.Context, shown plan.Preview) bool {
	question, accepted := "Apply? [y/N]", []string{"y", "Y", "yes"}
	if shown.TypeContext {
		question, accepted = fmt.Sprintf("Type the context's name (%s) to apply:", shown.ToType), []string{shown.ToType}
		if len(shown.Members) > 0 {
			question = fmt.Sprintf("Type %q to apply:", safe.Text(shown.ToType))
		}
	}
	answer := d.Ask(ctx, question)
	return ctx.Err() == nil && slices.Contains(accepted, answer)
}

// ListJournal prints the entries, the newest first: all of them, or those of a context that has one of these names.
func ListJournal(out *console.Console, names ...string) error {
	entries, damage := journal.User().Entries()
	if damage != nil {
		out.Warn(damage.Error())
	}
	rows := [][]string{{"ID", "TIME", "CONTEXT", "ACTION", "OBJECT", "STATE", "CHANGE"}}
	for _, e := range entries {
		if e.State == journal.Begun {
			e.State = "interrupted"
		}
		if e.Group != "" {
			e.Summary += ", in group " + e.Group
		}
		if len(names) == 0 || slices.Contains(names, e.Context) {
			rows = append(rows, []string{e.ID, e.Time.Format(time.RFC3339), e.Context, e.Action, strings.ToLower(e.Object.Kind) + "/" + e.Object.Path(), string(e.State), e.Summary})
		}
	}
	if len(rows) == 1 {
		out.Tell("The journal has no entries.")
		return nil
	}
	return out.Table(rows)
}
