package actions

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/kubectl-fleet/kubectl-fleet/internal/explain/rollout"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/plan"
	"github.com/kubectl-fleet/kubectl-fleet/internal/storage/journal"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
)

// rollback is the plan to give a workload the template of one of its revisions.
type rollback struct {
	*change
	*revisions
	from, to *kinds.Revision
}

func (a *rollback) plan(ctx context.Context) error {
	request := a.preview.Request
	ref, err := a.client.resolve(ctx, request.Target)
	if err != nil {
		return err
	}
	w, err := a.client.findRevisioned(ctx, ref)
	if err != nil {
		return err
	}
	if a.revisions, err = a.client.revisions(ctx, w); err != nil {
		return err
	}
	a.about(w)
	a.preview.Title = "Roll back " + w.String()
	if a.preview.Verdict = a.judge(request.Revision); a.to == nil {
		return nil
	}
	a.preview.Title += fmt.Sprint(" to revision ", a.to.Number)
	a.entry.Via, a.entry.Summary = request.Target, fmt.Sprintf("revision %d back to %d", a.from.Number, a.to.Number)
	a.entry.Rollback = &journal.Rollback{From: a.from.Name, To: a.to.Name}
	a.describe(fmt.Sprintf("Gave %s the template of revision %d.", w, a.to.Number))
	if a.Workload.Wanted > 0 {
		a.recovery = a.recovered
	}
	return nil
}

// judge chooses the revision, which it leaves nil if there is none to go to.
func (a *rollback) judge(wanted int64) plan.Verdict {
	w := a.object
	impossible := func(instead, format string, args ...any) plan.Verdict {
		return plan.Verdict{Judgement: plan.Impossible, Why: fmt.Sprintf(format, args...), Instead: instead}
	}
	switch {
	case a.Workload.Rollout.Paused:
		return impossible("Resume it first: "+a.kubectl("rollout", "resume", "deployment/"+w.Name), "%s is paused, so no template would reach its pods.", w)
	case len(a.Revisions) == 0 || !a.isAt(a.Revisions[0]):
		return impossible("Try again in a moment.", "The controller has not made a revision of the present template of %s.", w)
	case len(a.Revisions) == 1:
		return impossible("", "%s keeps no earlier revision.", w)
	}
	a.from = a.Revisions[0]
	verdict := a.Judge()
	if a.to = verdict.Target; wanted != 0 {
		a.to = a.find(func(r *kinds.Revision) bool { return r.Number == wanted })
	} else if a.to == nil {
		a.to = a.find(func(r *kinds.Revision) bool { return r.Template != a.from.Template })
	}
	switch {
	case a.to == nil && wanted != 0:
		return impossible("", "%s has no revision %d. It keeps %s.", w, wanted, a.numbers())
	case a.to == nil:
		return impossible("Look at what a pod reads as it starts: its ConfigMaps, its Secrets, and an image tag that may have moved.", "The revisions of %s differ only by restarts.", w)
	case a.to == a.from:
		a.to = nil
		return impossible("", "%s is already at revision %d.", w, wanted)
	}
	return a.weigh(verdict, wanted != 0)
}

func (a *rollback) weigh(verdict rollout.Verdict, named bool) plan.Verdict {
	owner, standing := a.Workload.Owner, a.StandingOf(a.to)
	evidence := fmt.Sprintf("Revision %d %s.", a.to.Number, standing.Evidence)
	switch {
	case standing.Record == rollout.Failed:
		instead := a.deletion(a.Stuck())
		if verdict.Target != nil {
			instead = fmt.Sprintf("Go back to revision %d.", verdict.Target.Number)
		}
		return plan.Verdict{Judgement: plan.Harmful, Why: evidence, Instead: instead}
	case a.to.Template == a.from.Template:
		return plan.Verdict{Judgement: plan.Useless, Why: fmt.Sprintf("Revision %d differs from revision %d only by a restart.", a.to.Number, a.from.Number)}
	case owner.Kind != "":
		return plan.Verdict{Judgement: plan.Useless, Why: fmt.Sprintf("%s %s controls %s, and would put its template back.", owner.Kind, owner.Name, a.object),
			Instead: fmt.Sprintf("Revert the change in that %s.", owner.Kind)}
	case a.to == verdict.Target:
		return plan.Verdict{Judgement: plan.Helps, Why: verdict.Why}
	case named:
		// A release can be wrong with every pod Ready, and whoever names a revision may know that.
		a.warn("The objects do not show that this helps. %s", evidence)
		return plan.Verdict{}
	}
	return plan.Verdict{Judgement: plan.Unknown, Why: verdict.Why, Instead: fmt.Sprintf("Name the revision that you know to be good (--to-revision). It keeps %s.", a.numbers())}
}

func (a *rollback) numbers() string {
	var numbers []string
	for _, r := range a.Revisions {
		numbers = append(numbers, strconv.FormatInt(r.Number, 10))
	}
	return words.Agree(len(numbers), "revision ", "revisions ") + words.List(numbers)
}

// deletion says how to get rid of pods that the controller will not replace, if there are any.
func (a *rollback) deletion(stuck []*kinds.Pod) string {
	if len(stuck) == 0 {
		return ""
	}
	names := rollout.Names(stuck)
	return fmt.Sprintf("This %s does not replace a failing pod by itself, so %s must be deleted: %s",
		a.Workload.Kind, words.Agree(len(names), "pod ", "pods ")+words.List(names), a.kubectl(append([]string{"delete", "pod"}, names...)...))
}

// describe plans the write from one revision to the other, for a rollback or its undo.
func (a *rollback) describe(done string) {
	w, patch, onDelete := a.object, a.patchTo(a.to), a.Workload.Release.OnDelete
	// The controller copies this to the revision, which would then be labelled with the change that it takes back.
	if cause := a.stored[a.to].Annotations[kinds.ChangeCauseAnnotation]; cause != w.Annotations[kinds.ChangeCauseAnnotation] {
		patch = patch.with(encodeUnlessEmpty(cause), "metadata", "annotations", kinds.ChangeCauseAnnotation)
	}
	// The patch may hold a variable's value, and this command does not.
	a.preview.Equivalent = a.kubectl("rollout", "undo", strings.ToLower(w.at.kind)+"/"+w.Name, fmt.Sprint("--to-revision=", a.to.Number))
	stuck := a.StuckAfter(a.to)
	for _, pod := range a.Pods {
		if !rollout.MadeFrom(pod, a.to) && !onDelete && !a.HeldBack(pod) && !slices.Contains(stuck, pod) {
			a.preview.Restarts = append(a.preview.Restarts, pod.Name)
		}
	}
	if deletion := a.deletion(stuck); deletion != "" {
		a.warn("%s", deletion)
		done += " " + deletion
	} else if onDelete {
		a.warn("The update strategy is OnDelete: running pods get the template only when they are deleted.")
	}
	a.warnOfOwners(w, false)
	step := plan.Step{Description: fmt.Sprintf("Replace the pod template of %s with that of revision %d", w, a.to.Number), Diff: revisionDiff(a.from, a.to)}
	a.only(&write{Step: step, verb: verbPatch, object: w, patch: patch}, done)
}

// revisionDiff is recorded, so it names variables and commands, and never shows them.
func revisionDiff(from, to *kinds.Revision) string {
	var lines []string
	for _, c := range rollout.Difference(from, to) {
		switch c.Field {
		case event.FieldEnv:
			lines = append(lines, fmt.Sprintf("  %s: %s (values are not shown)", c.Verb(), c.After))
		case event.FieldTemplate, event.FieldRestart:
			lines = append(lines, "  "+words.Join(": ", c.Verb(), c.Difference()))
		default:
			for _, line := range [][2]string{{"- ", c.Before}, {"+ ", c.After}} {
				if line[1] != "" {
					lines = append(lines, line[0]+string(c.Field)+": "+line[1])
				}
			}
		}
	}
	return strings.Join(lines, "\n")
}

func (a *rollback) recovered(ctx context.Context) (bool, string) {
	now, err := a.client.object(ctx, a.object.at, a.object.key())
	if err != nil {
		return false, err.Error()
	}
	if canonical(now.template()) == canonical(a.object.template()) {
		return false, "Something else has put the template back since."
	}
	w, err := slimWorkload(now)
	if err != nil {
		return false, err.Error()
	}
	state := fmt.Sprintf("%s has %d of %d pods on the template, and %d Ready.", now, w.Updated, w.Wanted, w.Ready)
	if w.RolledOut() {
		return true, state
	}
	if history, err := a.client.revisions(ctx, now); err == nil {
		state = words.Join(" ", state, a.deletion(history.Stuck()))
	}
	return false, state
}

// rollForward takes back a rollback, from the revisions that the cluster still keeps.
func (u undo) rollForward(ctx context.Context) error {
	w, err := u.original(ctx, revisioned)
	if w == nil {
		return err
	}
	history, err := u.client.revisions(ctx, w)
	if err != nil {
		return err
	}
	named := func(name string) *kinds.Revision {
		for r := range history.stored {
			if r.Name == name {
				return r
			}
		}
		return nil
	}
	a := &rollback{change: u.change, revisions: history, from: named(u.entry.Rollback.To), to: named(u.entry.Rollback.From)}
	switch {
	case a.isAt(a.to):
		u.nothingToDo(w.String() + " already has the template that it had before.")
	case !a.isAt(a.from):
		u.cannot(fmt.Sprintf("Somebody has changed the template of %s since, and undo would overwrite that.", w))
	case a.to == nil:
		u.cannot(fmt.Sprintf("The cluster no longer keeps the revision that %s had before, and the journal holds no template.", w))
	default:
		a.warn("What the rollback fixed will probably come back.")
		a.describe(fmt.Sprintf("Gave %s the template that it had before the rollback.", w))
	}
	return nil
}
