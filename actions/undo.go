package actions

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/plan"
	"github.com/kubectl-fleet/kubectl-fleet/internal/storage/journal"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
)

// undo is the plan to take back one journal entry.
type undo struct{ *change }

// findEntry comes before connecting, since the entry names the context.
func (a undo) findEntry() (err error) {
	request := &a.preview.Request
	entries, damage := a.planner.options.Journal.Entries()
	if a.entry, err = choose(entries, *request); err != nil {
		return errors.Join(err, damage)
	}
	if request.Entry == "" && damage != nil {
		a.warn("This may not be the latest action, because part of the journal cannot be read: %v", damage)
	}
	request.Context, request.Entry = a.entry.Context, a.entry.ID
	return nil
}

func (a undo) plan(ctx context.Context) error {
	entry := a.entry
	a.preview.Object = entry.Object
	a.preview.Title = fmt.Sprintf("Undo %s of %s %s (%s, %s)", entry.Action, entry.Object.Kind, entry.Object.Path(), entry.Summary, entry.Time.Format("2006-01-02 15:04:05Z"))
	switch {
	case entry.State == journal.Undone:
		a.preview.Refusal = "This action has already been undone."
	case !entry.Undoable():
		a.preview.Refusal = "This action changed nothing, so there is nothing to undo."
	case entry.Rollback != nil:
		return a.rollForward(ctx)
	case entry.Pin != nil:
		return a.unpin(ctx)
	default:
		return a.restoreExport(ctx)
	}
	return nil
}

// original reads the entry's workload, which must be of one of some kinds. It returns nil if that is gone, or on an error.
func (a undo) original(ctx context.Context, known []string) (*object, error) {
	ref := a.entry.Object
	if !slices.Contains(known, ref.Kind) {
		return nil, a.unknownKind()
	}
	o, err := a.client.object(ctx, endpoints[ref.Kind], kinds.KeyOf(ref))
	if apierrors.IsNotFound(err) || err == nil && string(o.UID) != ref.UID {
		a.gone()
		return nil, nil
	}
	return o, err
}

func (a undo) unknownKind() error {
	return fmt.Errorf("entry %s is about a %s of %s, which this release does not know", a.entry.ID, a.entry.Object.Kind, a.entry.Object.Group)
}

// Undoable is that of plan.Planner.
func (p *Planner) Undoable() ([]plan.Entry, error) {
	entries, damage := p.options.Journal.Entries()
	var undoable []plan.Entry
	for _, e := range entries {
		if e.Undoable() && p.Context(e.Context) != nil {
			undoable = append(undoable, summarize(e))
		}
	}
	return undoable, damage
}

func summarize(e journal.Entry) plan.Entry {
	return plan.Entry{ID: e.ID, Group: e.Group, Time: e.Time, Action: e.Action, Context: e.Context, Object: e.Object, Via: e.Via, Interrupted: e.State == journal.Begun}
}

func choose(entries []journal.Entry, request plan.Request) (journal.Entry, error) {
	if request.Entry != "" {
		i := slices.IndexFunc(entries, func(e journal.Entry) bool { return e.ID == request.Entry })
		switch {
		case i < 0:
			return journal.Entry{}, fmt.Errorf("the journal has no entry %q; see \"kubectl fleet undo --list\"", request.Entry)
		case request.Context != "" && request.Context != entries[i].Context:
			return journal.Entry{}, fmt.Errorf("entry %s belongs to context %s, not %s", request.Entry, entries[i].Context, request.Context)
		}
		return entries[i], nil
	}
	entries = slices.DeleteFunc(entries, func(e journal.Entry) bool {
		return !e.Undoable() || request.Context != "" && e.Context != request.Context || request.Target.Name != "" && !summarize(e).Concerns(request.Target)
	})
	if len(entries) == 0 {
		where := "in " + cmp.Or(request.Context, "any context")
		if request.Target.Name != "" {
			where = "on " + request.Target.Path() + " " + where
		}
		return journal.Entry{}, fmt.Errorf("there is nothing to undo %s; see \"kubectl fleet undo --list\"", where)
	}
	return entries[0], nil
}

// nothingToDo makes a plan that only closes the entry.
func (a undo) nothingToDo(why string) {
	a.warn("%s Confirming changes nothing, and closes the journal entry.", why)
	a.run = func(context.Context, func(string)) (string, error) { return why + " Nothing was changed.", nil }
}

func (a undo) gone() {
	a.cannot(fmt.Sprintf("%s %s has since been deleted or replaced.", a.entry.Object.Kind, a.entry.Object.Path()))
}

// cannot refuses an undo. An action that was interrupted can be closed instead, or it would be announced at every start.
func (a undo) cannot(why string) {
	if a.entry.State == journal.Begun && a.entry.Server == a.client.Server() {
		a.nothingToDo(why)
		return
	}
	a.preview.Refusal = why
}

func (a undo) unpin(ctx context.Context) error {
	pin := a.entry.Pin
	o, err := a.original(ctx, pinnable)
	if o == nil {
		return err
	}
	w, err := workloadOf(o)
	if err != nil {
		return err
	}
	if len(pin.DeletedPods) > 0 {
		a.warn("Undo cannot bring back the Pending pods that were deleted: %s.", words.List(pin.DeletedPods))
	}
	now := placementOf(&w.spec.Template.Spec)
	restored, edited := revert(pin, now)
	if len(edited) > 0 {
		a.preview.Refusal = fmt.Sprintf("Somebody has changed %s of %s since, and undo would overwrite that.", strings.Join(edited, " and "), w)
		a.preview.Advice = "# The placement before the pin\n" + cmp.Or(placementYAML(pin.Before), "# had no constraints.\n")
		return nil
	}
	if samePlacement(now, restored) {
		a.nothingToDo(w.String() + " already has the placement that it had before.")
		return nil
	}
	pods, err := a.client.pods(ctx, w)
	if err != nil {
		return err
	}
	a.only(placementWrite(w, now, restored, partitionEdit{unset: pin.SetPartition && w.hasOnlyPartitionZero()}), "Restored the placement of "+w.String()+".")
	a.preview.Restarts = restarts(w, pods)
	a.warn("What the pin fixed may come back, and volumes that were made since stay in their zone.")
	a.warnOfOwners(o, false)
	return nil
}

// hasOnlyPartitionZero allows for the maxUnavailable of 1 that some servers fill in.
func (w *workload) hasOnlyPartitionZero() bool {
	rolling := w.spec.UpdateStrategy.RollingUpdate
	return rolling != nil && w.rollout().Partition == 0 && (rolling.MaxUnavailable == nil || rolling.MaxUnavailable.String() == "1")
}

// revert takes a pin's own changes out of a placement, and names those that somebody has edited since.
func revert(pin *journal.Pin, now journal.Placement) (restored journal.Placement, edited []string) {
	restored = journal.Placement{NodeSelector: labels.Merge(nil, now.NodeSelector), Affinity: now.Affinity}
	for _, key := range keysOfBoth(pin.Before.NodeSelector, pin.After.NodeSelector) {
		before, had := pin.Before.NodeSelector[key]
		switch after, current := pin.After.NodeSelector[key], now.NodeSelector[key]; {
		case before == after:
		case current != after && current != before:
			edited = append(edited, "nodeSelector "+key)
		case had:
			restored.NodeSelector[key] = before
		default:
			delete(restored.NodeSelector, key)
		}
	}
	if same := equality.Semantic.DeepEqual; !same(pin.Before.Affinity, pin.After.Affinity) {
		if restored.Affinity = pin.Before.Affinity; !same(now.Affinity, pin.After.Affinity) && !same(now.Affinity, pin.Before.Affinity) {
			edited = append(edited, "the node affinity")
		}
	}
	return restored, edited
}

func (a undo) restoreExport(ctx context.Context) error {
	ref := a.entry.Object
	api, known := kinds.Lookup(ref.Group, ref.Kind, ref.Namespace, ref.Name)
	if !known {
		return a.unknownKind()
	}
	apis, err := a.client.discover(ctx)
	if err != nil {
		return err
	}
	e, err := a.client.exportIn(ctx, apis, api, kinds.KeyOf(ref))
	if err != nil {
		return err
	}
	if a.entry.Nudge != nil {
		a.unnudge(e)
		return nil
	}
	return a.recreate(e, api)
}

func (a undo) unnudge(e *export) {
	nudge := a.entry.Nudge
	switch {
	case e == nil || string(e.UID) != a.entry.Object.UID:
		a.gone()
	case e.Annotations[nudge.Annotation] == nudge.Before:
		a.nothingToDo("The annotation is already as it was before.")
	case e.Annotations[nudge.Annotation] != nudge.After:
		a.preview.Refusal = fmt.Sprintf("Somebody has changed annotation %s since, and undo would overwrite that.", nudge.Annotation)
	default:
		a.only(annotationWrite(e, nudge.Annotation, nudge.After, nudge.Before), "Took the nudge off export "+e.key().String()+".")
	}
}

// recreate finishes a re-export that was cut short. One that finished left the same export, only younger.
func (a undo) recreate(e *export, api kinds.Resource) error {
	var saved metav1.PartialObjectMetadata
	if err := json.Unmarshal(a.entry.Export, &saved); err != nil {
		return fmt.Errorf("journal entry %s is damaged: %w", a.entry.ID, err)
	}
	exists := e != nil && !e.slimmed.Deleting()
	if exists && string(e.UID) == a.entry.Object.UID {
		a.nothingToDo("The export was never deleted.")
		return nil
	}
	a.warn("Undo cannot restore the export's age, which decides conflicts, or a clusterset IP that was released.")
	switch {
	case exists && a.entry.State == journal.Applied && shown(e.manifest()) != shown(a.entry.Export):
		a.preview.Refusal, a.preview.Advice = "Somebody has changed the export since, and undo would overwrite that.", shown(a.entry.Export)
	case exists:
		a.nothingToDo("The export is in place.")
	case a.entry.State == journal.Applied:
		a.preview.Refusal, a.preview.Advice = "Somebody has deleted the export since it was created again.", shown(a.entry.Export)
	case e == nil && a.entry.Server != a.client.Server() && !a.preview.Request.Force:
		a.preview.Refusal, a.preview.Forceable = fmt.Sprintf("The export was deleted from %s, and context %s now leads elsewhere.", a.entry.Server, a.entry.Context), true
	default:
		if e != nil {
			a.warn("Finalizer %s still holds the old export. It is waited for, however long that takes, and never removed.", strings.Join(e.Finalizers, ", "))
		}
		a.writes = []*write{creation(endpointAt(api, saved.GroupVersionKind().Version), kinds.KeyOf(a.entry.Object), a.entry.Export)}
		a.run = func(ctx context.Context, progress func(string)) (string, error) {
			return a.createOnceGone(ctx, a.writes[0], progress)
		}
	}
	return nil
}
