package changes

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-fleet/kubectl-fleet/internal/joins"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/rule"
)

// Survey lists changes in a cluster, in no order. It is for views: nothing is tracked.
type Survey func(c *rule.Cluster, read Read) []event.Change

// surveyor is one run of a Survey.
type surveyor struct {
	reader
	since time.Time
	// scalings files each namespace's Events about workloads by object, once they have been read.
	scalings map[Need]map[string][]*kinds.CoreEvent
}

func newSurveyor(c *rule.Cluster, read Read, since time.Time) *surveyor {
	return &surveyor{reader{c, read}, since, map[Need]map[string][]*kinds.CoreEvent{}}
}

// Everything surveys a whole cluster.
func Everything(since time.Time) Survey {
	return func(c *rule.Cluster, read Read) []event.Change {
		s, parts := newSurveyor(c, read, since), [][]event.Change{slices.Collect(joins.Deletions(c))}
		for _, r := range joins.EditedResources {
			for object := range rule.Every[kinds.Object](c, r) {
				parts = append(parts, slices.DeleteFunc(s.object(r, object), s.tooOld))
			}
		}
		return slices.DeleteFunc(slices.Concat(parts...), s.tooOld)
	}
}

// Behind surveys a Service with its routes, workloads and policies, or one workload. It adds the last edit of their ConfigMaps, however old.
func Behind(object event.Ref, since time.Time) Survey {
	return func(c *rule.Cluster, read Read) (all []event.Change) {
		s, refs := newSurveyor(c, read, since), []event.Ref{object}
		if object.Kind == "Service" {
			for _, frontend := range joins.FrontendsOf(c, kinds.KeyOf(object)) {
				refs = append(refs, frontend.Ref())
			}
		}
		for _, ref := range refs {
			if r, held := lookUp(c, ref); held != nil && ref.Group != "apps" {
				all = append(all, s.object(r, held)...)
			}
		}
		var configs []event.Change
		for _, w := range workloadsBehind(c, &event.Finding{Object: object}) {
			for _, policy := range joins.PoliciesIn.Get(c, kinds.Key{Namespace: w.Namespace}) {
				if policy.Pods.Matches(w.PodLabels) {
					all = append(all, s.object(kinds.NetworkPolicies, policy)...)
				}
			}
			if all = append(all, s.object(w.Resource(), w)...); len(s.history(w).Revisions) > 0 {
				configs = append(configs, s.configEdits(s.history(w))...)
			}
		}
		return merge(slices.DeleteFunc(all, s.tooOld), configs)
	}
}

func (s *surveyor) tooOld(c event.Change) bool { return c.Time.Before(s.since) }

// mayBeRecent is true of an unset time.
func (s *surveyor) mayBeRecent(t kinds.Time) bool { return t == 0 || !s.Local(t).Before(s.since) }

func (s *surveyor) object(r kinds.Resource, object kinds.Object) []event.Change {
	meta := object.Metadata()
	known := joins.EditsOf(s.Cluster, r, meta.Key)
	switch o := object.(type) {
	case *kinds.Node:
		return s.node(o, known)
	case *kinds.Workload:
		known = merge(s.rollouts(o), known, s.scaling(o))
	}
	all := s.withLastEdit(slices.Clone(known), r, object)
	if !slices.ContainsFunc(all, func(c event.Change) bool { return c.Field == event.FieldCreated }) && meta.Created != 0 && s.mayBeRecent(meta.Created) {
		all = append(all, event.Change{Time: event.Stamp(s.Local(meta.Created)), Object: r.Ref(meta), Field: event.FieldCreated})
	}
	return all
}

func (s *surveyor) rollouts(w *kinds.Workload) (all []event.Change) {
	if w.Release.Name == "1" || !s.mayBeRecent(w.Release.Completed) || !s.mayBeRecent(w.Written) {
		return nil
	}
	h := s.history(w)
	if len(h.Revisions) > 1 {
		h.findPods()
	}
	for i := range len(h.Revisions) - 1 {
		if began := h.Began(i); began != 0 && s.mayBeRecent(began) {
			all = append(all, h.rollout(i)...)
		}
	}
	return all
}

// The controllers' words. Before 1.25 a Deployment's Event gives no earlier count, and until 1.32 it gives that last.
var (
	scaledSet   = regexp.MustCompile(`^Scaled (?:up|down) replica set \S+ (?:from (\d+) )?to (\d+)(?: from (\d+))?`)
	ordinalStep = regexp.MustCompile(`(?i)^(delete Pod|create Claim) \S+-(\d+) `)
)

// scaling returns a workload's latest, from its Events, since a write to the scale subresource leaves no time.
func (s *surveyor) scaling(w *kinds.Workload) []event.Change {
	if w.Kind == "DaemonSet" || !s.mayBeRecent(w.Written) {
		return nil
	}
	need := Need{Query: rule.Query{Resource: kinds.Events, Namespace: w.Namespace}, Owner: kinds.Owner{Kind: w.Kind}}
	if s.scalings[need] == nil {
		s.scalings[need] = map[string][]*kinds.CoreEvent{}
		for _, object := range s.read(need) {
			e := object.(*kinds.CoreEvent)
			s.scalings[need][e.About.Name] = append(s.scalings[need][e.About.Name], e)
		}
	}
	events := slices.DeleteFunc(slices.Clone(s.scalings[need][w.Name]), func(e *kinds.CoreEvent) bool { return e.Last < w.Created || !s.mayBeRecent(e.Last) })
	slices.SortFunc(events, func(a, b *kinds.CoreEvent) int {
		return cmp.Or(cmp.Compare(b.Last, a.Last), cmp.Compare(b.Name, a.Name))
	})
	before, at := deploymentScaling(w, events)
	if w.Kind == "StatefulSet" {
		before, at = statefulSetScaling(w, events)
	}
	if at == 0 {
		return nil
	}
	return []event.Change{{Time: event.Stamp(s.Local(at)), Object: w.Ref(), Field: event.FieldReplicas,
		Before: before, After: strconv.Itoa(int(w.Wanted)), Manager: cmp.Or(w.Release.ScaledBy, w.ManagerAt(at))}}
}

// deploymentScaling leaves out the steps of a rollout, which end when that is complete.
func deploymentScaling(w *kinds.Workload, newestFirst []*kinds.CoreEvent) (before string, at kinds.Time) {
	for _, e := range newestFirst {
		if m := scaledSet.FindStringSubmatch(e.Message); m != nil && m[2] == strconv.Itoa(int(w.Wanted)) && w.Release.Completed != 0 && e.Last > w.Release.Completed {
			return cmp.Or(m[1], m[3], "?"), e.Last
		}
	}
	return "", 0
}

// statefulSetScaling goes by pods that were deleted and are not wanted, and by claims that were made long after the set.
func statefulSetScaling(w *kinds.Workload, newestFirst []*kinds.CoreEvent) (before string, at kinds.Time) {
	const firstInstall = 10 * 60
	wanted := int(w.Wanted)
	most, least := wanted, wanted
	for _, e := range newestFirst {
		m := ordinalStep.FindStringSubmatch(e.Message)
		if m == nil {
			continue
		}
		ordinal, _ := strconv.Atoi(m[2])
		switch ordinal -= int(w.Rollout.FirstOrdinal); {
		case e.Reason == "SuccessfulDelete" && ordinal >= most:
			most, at = ordinal+1, e.Last
		case e.Reason == "SuccessfulCreate" && ordinal == least-1 && most == wanted && e.Last > w.Created+firstInstall:
			least, at = ordinal, e.Last
		}
	}
	if most > wanted {
		return strconv.Itoa(most), at
	}
	return strconv.Itoa(least), at
}

// node adds, to what we watched, the cordon and the taints that it has now.
func (s *surveyor) node(n *kinds.Node, watched []event.Change) []event.Change {
	const joining = 2 * 60
	all := slices.Clone(watched)
	add := func(change event.Change, at kinds.Time) {
		if at != 0 && !slices.ContainsFunc(watched, func(c event.Change) bool { return c.Field == change.Field }) {
			change.Time, change.Object = event.Stamp(s.Local(at)), kinds.Nodes.Ref(&n.Meta)
			all = append(all, change)
		}
	}
	cordoned, tainted := n.Cordoned.At, n.Tainted
	// The node controller takes the whole list over when it adds a taint of its own.
	if tainted.Manager == "kube-controller-manager" || tainted.Manager == "kubelet" && tainted.At < n.Created+joining {
		tainted = kinds.Edit{}
	}
	for _, taint := range n.Taints {
		switch {
		case taint.TimeAdded == nil:
		case taint.Key == corev1.TaintNodeUnschedulable:
			cordoned = kinds.TimeOf(taint.TimeAdded.Time)
		case joins.IsChosen(taint):
			tainted.At = max(tainted.At, kinds.TimeOf(taint.TimeAdded.Time))
		}
	}
	if n.Unschedulable {
		add(joins.Cordon(n), cordoned)
	}
	if taints := joins.ChosenTaints(n); taints != "" && tainted.At > n.Created {
		add(event.Change{Field: event.FieldTaints, After: taints, Manager: tainted.Manager}, tainted.At)
	}
	return all
}

// Saved answers from a cluster's saved objects, which it files once.
func Saved(c *rule.Cluster) Read {
	filed := map[Need][]kinds.Object{}
	file := func(r kinds.Resource, object kinds.Object, name string, owner kinds.Owner) {
		at := Need{rule.Query{Resource: r, Namespace: object.Metadata().Namespace, Name: name}, owner}
		filed[at] = append(filed[at], object)
	}
	for _, r := range []kinds.Resource{kinds.ReplicaSets, kinds.ControllerRevisions} {
		for object := range rule.Every[kinds.Object](c, r) {
			file(r, object, "", kinds.AsRevision(object).Owner)
		}
	}
	for e := range rule.Every[*kinds.CoreEvent](c, kinds.Events) {
		file(kinds.Events, e, "", kinds.Owner{Kind: e.AboutKind})
	}
	for config := range rule.Every[*kinds.ConfigMap](c, kinds.ConfigMaps) {
		file(kinds.ConfigMaps, config, config.Name, kinds.Owner{})
	}
	return func(need Need) []kinds.Object {
		need.Selector, need.Edition = "", 0
		return filed[need]
	}
}
