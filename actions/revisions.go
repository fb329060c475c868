package actions

import (
	"context"
	"fmt"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kubectl-fleet/kubectl-fleet/internal/explain/rollout"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
)

// revisioned are the kinds that keep revisions, in the order in which a bare name is looked for.
var revisioned = []string{"Deployment", "StatefulSet", "DaemonSet"}

// findRevisioned looks in the target's kind or, if it has none, in each that keeps revisions.
func (c *client) findRevisioned(ctx context.Context, target event.Ref) (*object, error) {
	var found []*object
	var failure error
	for _, kind := range revisioned {
		if target.Kind != "" && target.Kind != kind || target.Group != "" && target.Group != endpoints[kind].group {
			continue
		}
		switch o, err := c.object(ctx, endpoints[kind], kinds.KeyOf(target)); {
		case err == nil:
			found = append(found, o)
		case !apierrors.IsNotFound(err) && !apierrors.IsForbidden(err):
			return nil, err
		case target.Kind != "" || apierrors.IsForbidden(err):
			failure = err
		}
	}
	switch {
	case len(found) == 1:
		return found[0], found[0].is(target)
	case len(found) > 1:
		return nil, fmt.Errorf("%s is both a %s and a %s; name one as KIND/NAME", target.Path(), found[0].at.kind, found[1].at.kind)
	case failure != nil:
		return nil, failure
	case target.Kind != "":
		return nil, fmt.Errorf("%s %s cannot be rolled back: only a Deployment, StatefulSet or DaemonSet of group apps can", target.Kind, target.Path())
	}
	return nil, fmt.Errorf("context %s has no Deployment, StatefulSet or DaemonSet %s", c.Name(), target.Path())
}

// revisions is a workload's history, with the workload and each revision as the server has them.
type revisions struct {
	rollout.History
	object *object
	stored map[*kinds.Revision]*object
}

func slimWorkload(o *object) (*kinds.Workload, error) {
	r, _ := kinds.Lookup(o.at.group, o.at.kind, o.Namespace, o.Name) // Each revisioned kind is declared.
	return slim[*kinds.Workload](r, o)
}

// startingFor is how long a pod that shows no error is taken to be starting, which is the findings' default.
const startingFor = 3 * 60

func (c *client) revisions(ctx context.Context, o *object) (*revisions, error) {
	w, err := slimWorkload(o)
	if err != nil {
		return nil, err
	}
	now := kinds.TimeOf(time.Now())
	h := &revisions{object: o, stored: map[*kinds.Revision]*object{}, History: rollout.History{
		Workload: w, Now: now, Starting: func(pod *kinds.Pod) bool { return pod.Created > now-startingFor },
	}}
	r, selector, converter := kinds.ControllerRevisions, w.Release.Selector.String(), kinds.NewConverter()
	if w.Kind == "Deployment" {
		r = kinds.ReplicaSets
	}
	err = c.eachObject(ctx, endpointOf(r), w.Namespace, selector, func(item *object) error {
		converted, err := converter.FromJSON(r, item.body)
		if err == nil {
			revision := kinds.AsRevision(converted)
			h.Revisions, h.stored[revision] = append(h.Revisions, revision), item
		}
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("cannot list the revisions of %s: %w", o, err)
	}
	h.Revisions = rollout.Own(w, h.Revisions)
	err = each(ctx, c, kinds.Pods, w.Namespace, selector, func(pod *corev1.Pod) {
		if slim := converter.Pod(pod); isLive(pod) && slim.Workload() == w.AsOwner() {
			h.Pods = append(h.Pods, slim)
		}
	})
	if err != nil {
		return nil, fmt.Errorf("cannot list the pods of %s: %w", o, err)
	}
	return h, nil
}

// find returns the newest revision that matches, or nil.
func (h *revisions) find(matches func(*kinds.Revision) bool) *kinds.Revision {
	if at := slices.IndexFunc(h.Revisions, matches); at >= 0 {
		return h.Revisions[at]
	}
	return nil
}

// patchTo gives the workload a revision's template.
func (h *revisions) patchTo(r *kinds.Revision) mergePatch {
	template := h.stored[r].template()
	if h.Workload.Kind != "Deployment" {
		template = fieldAt(h.stored[r].body, "data", "spec", "template")
	}
	template = without(without(template, "$patch"), "metadata", "labels", appsv1.DefaultDeploymentUniqueLabelKey)
	return mergePatch{}.turning(h.object.template(), template, h.object.templatePath()...)
}

// isAt reports whether the workload has the template of a revision, which may be nil.
func (h *revisions) isAt(r *kinds.Revision) bool { return r != nil && len(h.patchTo(r)) == 0 }
