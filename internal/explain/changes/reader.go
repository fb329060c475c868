package changes

import (
	"slices"

	"github.com/kubectl-fleet/kubectl-fleet/internal/explain/rollout"
	"github.com/kubectl-fleet/kubectl-fleet/internal/joins"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/rule"
)

// Need is a read of objects that are not watched.
type Need struct {
	rule.Query
	// Owner is the workload whose revisions are wanted or, for Events, the kind that they are about.
	Owner kinds.Owner
}

// Read answers a Need, with nothing while it has no answer.
type Read func(Need) []kinds.Object

// reader finds changes in one cluster.
type reader struct {
	*rule.Cluster
	read Read
}

// fetching reads for a rule, in its own cluster or another.
func fetching(j *rule.Judgement, c *rule.Cluster) reader {
	return reader{c, func(need Need) []kinds.Object {
		objects, _ := rule.FetchIn[kinds.Object](j, c, need.Query)
		return objects
	}}
}

// history is one workload's. It has its pods only once findPods has been called.
type history struct {
	*rollout.History
	cluster *rule.Cluster
}

func revisionsNeed(w *kinds.Workload) Need {
	query := rule.Query{Resource: kinds.ControllerRevisions, Namespace: w.Namespace, Selector: w.Release.Selector, Edition: kinds.Digest(w.Release.Name)}
	if w.Kind == "Deployment" {
		query.Resource = kinds.ReplicaSets
	}
	return Need{query, w.AsOwner()}
}

func (r reader) history(w *kinds.Workload) history {
	var revisions []*kinds.Revision
	for _, object := range r.read(revisionsNeed(w)) {
		revisions = append(revisions, kinds.AsRevision(object))
	}
	return history{&rollout.History{Workload: w, Revisions: rollout.Own(w, revisions)}, r.Cluster}
}

func (h history) findPods() {
	w := h.Workload
	h.Pods = slices.DeleteFunc(joins.PodsOf(h.cluster, w.Namespace, w.AsOwner()), func(pod *kinds.Pod) bool { return !joins.Active(pod) })
}

func (h history) restarts(i int) bool { return h.Revisions[i].Template == h.Revisions[i+1].Template }

// rollout describes the i-th newest.
func (h history) rollout(i int) []event.Change {
	current, old, w, began := h.Revisions[i], h.Revisions[i+1], h.Workload, h.Began(i)
	changes := rollout.Difference(old, current)
	manager := w.ManagerAt(began)
	for k := range changes {
		changes[k].Time, changes[k].Object, changes[k].Manager = event.Stamp(h.cluster.Local(began)), w.Ref(), manager
	}
	// The annotation is copied to every later revision until somebody rewrites it.
	if current.ChangeCause != old.ChangeCause {
		changes[0].ChangeCause = current.ChangeCause
	}
	return changes
}

// configEdits returns the last edit of each ConfigMap that the newest revision uses.
func (r reader) configEdits(h history) (edits []event.Change) {
	const mostConfigMaps = 6
	names := h.Revisions[0].ConfigMaps
	for _, name := range names[:min(len(names), mostConfigMaps)] {
		for _, object := range r.read(Need{Query: rule.Query{Resource: kinds.ConfigMaps, Namespace: h.Workload.Namespace, Name: name}}) {
			// One that came with its workload is no change to it.
			if edit, dated := r.lastEdit(kinds.ConfigMaps, object); dated && (edit.Field != event.FieldCreated || object.Metadata().Created > h.Revisions[0].Created) {
				edits = append(edits, edit)
			}
		}
	}
	return edits
}

// edits returns what we saw change in an object, which may be nil, and its last edit if we did not see that.
func (r reader) edits(resource kinds.Resource, object kinds.Object) []event.Change {
	if object == nil {
		return nil
	}
	return r.withLastEdit(slices.Clone(joins.EditsOf(r.Cluster, resource, object.Metadata().Key)), resource, object)
}

func (r reader) withLastEdit(known []event.Change, resource kinds.Resource, object kinds.Object) []event.Change {
	edit, dated := r.lastEdit(resource, object)
	if !dated || edit.Field != event.FieldCreated && slices.ContainsFunc(known, func(c event.Change) bool {
		return c.Time.Sub(edit.Time).Abs() <= sameEdit || c.Manager == edit.Manager && c.Time.After(edit.Time)
	}) {
		return known
	}
	return append(known, edit)
}

// lastEdit is an object's latest write, of which only the time and the manager are known.
func (r reader) lastEdit(resource kinds.Resource, object kinds.Object) (_ event.Change, dated bool) {
	edit, meta := kinds.LastEdit(object), object.Metadata()
	change := event.Change{Time: event.Stamp(r.Local(edit.At)), Object: resource.Ref(meta), Field: event.FieldEdited, Manager: edit.Manager}
	if edit.At <= meta.Created {
		change.Field = event.FieldCreated
	}
	return change, edit.At != 0
}
