// Package changes says what changed: just before a finding, behind a Service, or in a whole cluster. Rollouts come
// from ReplicaSets and ControllerRevisions, and edits from managedFields, so both are known when we start after them.
// What an edit replaced is known only if we watched it.
package changes

import (
	"cmp"
	"slices"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/causes"
	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/reasons"
	"github.com/kubectl-fleet/kubectl-fleet/internal/joins"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/rule"
)

const (
	// Window is how long before a finding a change is worth telling.
	Window = time.Hour
	// A finding lists at most mostChanges changes, of at most mostWorkloads workloads.
	mostChanges   = 8
	mostWorkloads = 4
	// sameEdit is how far apart two sources may date one edit.
	sameEdit = 5 * time.Second
)

// ofNodeAgents are the causes for which a finding on nodes relates the failing agent's pod first.
var ofNodeAgents = []event.FindingCause{causes.KubeProxyFailing, causes.NetworkPluginFailing, causes.DNSCacheFailing, causes.StartupAgentFailing}

// Explain adds the changes to a finding that has just been reported and, where a rollout evidently
// brought the trouble, the way back.
func Explain(j *rule.Judgement, f *event.Finding) {
	if f.Severity == event.Info || f.Object.Namespace == "" && !slices.Contains(ofNodeAgents, f.Cause) {
		return
	}
	since, proved := cmp.Or(f.Since, j.Now()), f.Since
	var earlier, edits, rollouts []event.Change
	// A file has no past, and an earlier run may have come before that of this finding's cause.
	if open := j.Opened(f.Reason); open != nil && open.Object == f.Object && !j.Saved() {
		if since, earlier = open.Since, open.Changes; !open.SinceUnknown && !open.Estimated {
			proved = open.Since
		}
	}
	source := fetching(j, j.Cluster)
	if f.Object.Group != "apps" {
		edits = source.edits(lookUp(j.Cluster, f.Object))
	}
	for _, w := range workloadsBehind(j.Cluster, f) {
		edits = append(edits, joins.EditsOf(j.Cluster, w.Resource(), w.Key)...)
		// What another finding explains needs no reads of its own, least of all in a storm.
		if f.CausedBy == "" {
			h := source.history(w)
			if rollouts = append(rollouts, explainWorkload(j, f, h, source, since, proved)...); f.OnlyHere == "" && (!w.RolledOut() || f.Reason == reasons.PodsRestarting) {
				f.OnlyHere = onlyHere(j, h)
			}
		}
	}
	edits = slices.DeleteFunc(edits, func(c event.Change) bool {
		// An autoscaler goes on scaling for as long as a finding is open, and a new object is no change to an old one.
		return c.Time.Before(since.Add(-Window)) || c.Field == event.FieldReplicas && c.Time.After(since.Add(time.Second)) || c.Field == event.FieldCreated
	})
	// What was told stays, though its revision may since have been pruned.
	f.Changes = merge(rollouts, edits, earlier)
	f.Changes = f.Changes[:min(len(f.Changes), mostChanges)]
}

// explainWorkload returns the rollouts near a finding and the edits to their ConfigMaps, and advises on a rollback.
func explainWorkload(j *rule.Judgement, f *event.Finding, h history, source reader, since, proved time.Time) (changes []event.Change) {
	if len(h.Revisions) == 0 {
		return nil
	}
	blamed, from := false, since.Add(-Window)
	if completed := h.Workload.Release.Completed; len(h.Revisions) > 1 && (completed == 0 || !j.Local(completed).Before(from)) {
		h.Now, h.Since = clusterTime(j.Cluster, j.Now()), clusterTime(j.Cluster, proved)
		h.Starting = func(pod *kinds.Pod) bool { return j.InGrace(pod.Created) }
		h.findPods()
		blamed = advise(j, f, h)
	}
	const mostRollouts = 3
	told := 0
	for ; told < min(mostRollouts, len(h.Revisions)-1); told++ {
		began := j.Local(h.Began(told))
		if began.IsZero() || began.Before(from) && (told > 0 || !blamed) {
			break
		}
		// What went before the new template that preceded the trouble is history.
		if changes = append(changes, h.rollout(told)...); !began.After(since.Add(sameEdit)) && !h.restarts(told) && !blamed {
			told++
			break
		}
	}
	// Pods read a ConfigMap as they start, so an edit can wait long for the rollout or crash that shows it.
	unread := rule.Earlier(from, j.Local(h.Revisions[told].Created))
	return append(changes, slices.DeleteFunc(source.configEdits(h), func(c event.Change) bool { return c.Time.Before(unread) })...)
}

// merge keeps one of each change, from the first source that has it, and puts the latest first.
func merge(sources ...[]event.Change) (all []event.Change) {
	for _, source := range sources {
		told := len(all)
		for _, change := range source {
			// Sources date one change differently, but in one source a change that was made twice has two times.
			at := slices.IndexFunc(all, func(c event.Change) bool { return alike(c, change) && c.Time.Equal(change.Time) })
			if at = max(at, slices.IndexFunc(all[:told], func(c event.Change) bool { return alike(c, change) })); at < 0 {
				all = append(all, change)
			} else {
				all[at].Manager = cmp.Or(all[at].Manager, change.Manager)
			}
		}
	}
	slices.SortStableFunc(all, func(a, b event.Change) int { return b.Time.Compare(a.Time) })
	return all
}

func alike(a, b event.Change) bool {
	return a.Object.Kind == b.Object.Kind && a.Object.Name == b.Object.Name && a.Field == b.Field && a.Before == b.Before && a.After == b.After && a.Detail == b.Detail
}

func workloadsBehind(c *rule.Cluster, f *event.Finding) (workloads []*kinds.Workload) {
	if f.Object.Kind == "Service" {
		if service := joins.ServiceOf(c, kinds.KeyOf(f.Object)); service != nil {
			return workloadsOf(c, service)
		}
	}
	objects := append([]event.Ref{f.Object}, f.Related...)
	if f.Object.Namespace == "" {
		objects = f.Related[:min(1, len(f.Related))]
	}
	for _, object := range objects {
		owner := kinds.Owner{Kind: object.Kind, Name: object.Name}
		if object.Kind == "Pod" {
			if pod := rule.Get[*kinds.Pod](c, kinds.Pods, kinds.KeyOf(object)); pod != nil {
				owner = pod.Workload()
			}
		}
		if w := joins.HeldWorkload(c, object.Namespace, owner); w != nil && len(workloads) < mostWorkloads && !slices.Contains(workloads, w) {
			workloads = append(workloads, w)
		}
	}
	return workloads
}

func workloadsOf(c *rule.Cluster, service *joins.Service) []*kinds.Workload {
	if workloads := joins.WorkloadsBehind(c, service); len(workloads) > 0 {
		return workloads[:min(len(workloads), mostWorkloads)]
	}
	// A rollout that changes the pods' labels leaves nothing but the name to go by.
	if w := joins.HeldWorkload(c, service.Key.Namespace, kinds.Owner{Kind: "Deployment", Name: service.Key.Name}); w != nil {
		return []*kinds.Workload{w}
	}
	return nil
}

// lookUp returns an object whose edits are followed, or nil.
func lookUp(c *rule.Cluster, ref event.Ref) (kinds.Resource, kinds.Object) {
	r, known := kinds.Lookup(ref.Group, ref.Kind, ref.Namespace, ref.Name)
	if !known || !slices.Contains(joins.EditedResources, r) {
		return r, nil
	}
	return r, rule.Get[kinds.Object](c, r, kinds.KeyOf(ref))
}

// clusterTime is the inverse of Cluster.Local.
func clusterTime(c *rule.Cluster, t time.Time) kinds.Time {
	if t.IsZero() {
		return 0
	}
	return kinds.TimeOf(t.Add(c.ClockOffset()))
}
