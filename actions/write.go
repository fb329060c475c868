package actions

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	authorizationv1 "k8s.io/api/authorization/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"

	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/plan"
)

// fieldManager must not start with "kubectl", as the default would: Flux reverts what such managers write.
const fieldManager = "fleet-plugin"

type verb string

const (
	verbPatch  verb = "patch"
	verbDelete verb = "delete"
	verbCreate verb = "create"
)

// write is one step of a plan.
type write struct {
	plan.Step
	verb verb
	// object is what a patch or a delete is for, as it was previewed. For a create, its body is the manifest.
	*object
	patch mergePatch
	// await is the kubectl command that waits until the next step may follow, if it has to.
	await []string
}

// do sends the write. Unless resourceVersion is empty, it holds only for that version of the
// object. It outlives ctx, so that an interrupt does not leave its outcome unknown.
//
// Only a 429 is tried again. client-go would also repeat a write that timed out.
func (w *write) do(ctx context.Context, c *client, resourceVersion string) error {
	ctx, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	for {
		_, err := send(context.WithoutCancel(ctx), w.request(c, resourceVersion, nil).MaxRetries(0))
		if codeOf(err) != http.StatusTooManyRequests {
			return err
		}
		seconds, _ := apierrors.SuggestsClientDelay(err)
		select {
		case <-ctx.Done():
			return err
		case <-time.After(time.Duration(max(seconds, 1)) * time.Second):
		}
	}
}

func (w *write) request(c *client, resourceVersion string, dryRun []string) *rest.Request {
	var request *rest.Request
	switch w.verb {
	case verbPatch:
		patch := w.patch.with(encode(w.UID), "metadata", "uid")
		if resourceVersion != "" {
			patch = patch.with(encode(resourceVersion), "metadata", "resourceVersion")
		}
		request = c.request("PATCH", w.at, w.key()).SetHeader("Content-Type", string(types.MergePatchType)).Body(encode(patch)).Param("fieldManager", fieldManager)
	case verbDelete:
		// When a delete has a body, the server reads its options there and not in the query.
		options := metav1.DeleteOptions{Preconditions: &metav1.Preconditions{UID: &w.UID}, DryRun: dryRun}
		if resourceVersion != "" {
			options.Preconditions.ResourceVersion = &resourceVersion
		}
		request = c.request("DELETE", w.at, w.key()).SetHeader("Content-Type", runtime.ContentTypeJSON).Body(encode(options))
	case verbCreate:
		request = c.request("POST", w.at, kinds.Key{Namespace: w.Namespace}).SetHeader("Content-Type", runtime.ContentTypeJSON).
			Body([]byte(w.body)).Param("fieldManager", fieldManager)
	}
	for _, stage := range dryRun {
		request.Param("dryRun", stage)
	}
	return request
}

// denied says why the user may not make the write. A review that fails decides nothing: the dry run will.
func (w *write) denied(ctx context.Context, c *client) string {
	attributes := &authorizationv1.ResourceAttributes{Verb: string(w.verb), Group: w.at.group, Version: w.at.version, Resource: w.at.plural, Namespace: w.Namespace}
	if w.verb != verbCreate {
		attributes.Name = w.Name
	}
	review := authorizationv1.SelfSubjectAccessReview{Spec: authorizationv1.SelfSubjectAccessReviewSpec{ResourceAttributes: attributes}}
	review.APIVersion, review.Kind = "authorization.k8s.io/v1", "SelfSubjectAccessReview"
	request := c.request("POST", endpoint{"authorization.k8s.io", "v1", "selfsubjectaccessreviews", review.Kind}, kinds.Key{})
	answer, err := fetch[authorizationv1.SelfSubjectAccessReview](ctx, request.SetHeader("Content-Type", runtime.ContentTypeJSON).Body(encode(review)))
	if err != nil || answer.Status.Allowed {
		return ""
	}
	return fmt.Sprintf("You may not %s %s in namespace %s: it is forbidden to this user.", w.verb, w.at, w.Namespace)
}

// rejected says why the server's dry run failed.
func (w *write) rejected(ctx context.Context, c *client) string {
	_, err := send(ctx, w.request(c, "", []string{metav1.DryRunAll}))
	// The old object still stands in the way of a create, but that is checked after rights, schema and admission.
	if err == nil || w.verb == verbCreate && apierrors.IsAlreadyExists(err) || w.verb == verbDelete && apierrors.IsNotFound(err) {
		return ""
	}
	return "The server's dry run failed: " + err.Error()
}

// poll calls done, ever less often, until it reports true or ctx ends.
func poll(ctx context.Context, done func() bool) bool {
	const first, longest = 100 * time.Millisecond, 2 * time.Second
	for pause := first; !done(); pause = min(pause*3/2, longest) {
		select {
		case <-ctx.Done():
			return false
		case <-time.After(pause):
		}
	}
	return true
}

// unchangedError is a failure after which the cluster is known to be as it was.
type unchangedError struct{ error }

func (e unchangedError) Unwrap() error { return e.error }

// partialError is a failure after the cluster has been changed.
type partialError struct{ error }

func (e partialError) Unwrap() error { return e.error }

func changedNothing(err error) bool {
	_, partial := errors.AsType[partialError](err)
	_, unchanged := errors.AsType[unchangedError](err)
	return !partial && (unchanged || errors.Is(err, plan.ErrChanged))
}

// whileUnchanged patches or deletes the version that it has just found to be as previewed.
//
// The object, read back, decides the outcome. The answer cannot: a proxy that repeats a write turns
// its success into a 404 or a conflict, and a login page is a 200.
func (w *write) whileUnchanged(ctx context.Context, c *client) error {
	const attempts = 10
	for range attempts {
		before, err := c.object(ctx, w.at, w.key())
		if apierrors.IsNotFound(err) || err == nil && before.basis() != w.basis() {
			return plan.ErrChanged
		} else if err != nil {
			return unchangedError{err}
		}
		answer := w.do(ctx, c, before.ResourceVersion)
		after, err := w.readBack(ctx, c)
		switch {
		case err == nil && w.showsIn(after, answer), apierrors.IsNotFound(err) && w.verb == verbDelete:
			return nil
		case err != nil && (answer == nil || !apierrors.IsNotFound(err)):
			return fmt.Errorf("it is not known whether the %s of %s was made, because it cannot be read back: %w", w.verb, w.key(), err)
		case answer == nil:
			return fmt.Errorf("the %s of %s was accepted, but the object does not show it", w.verb, w.key())
		case !refusedByServer(answer):
			return fmt.Errorf("the %s of %s has not been made, though it may still arrive: %w", w.verb, w.key(), answer)
		case !apierrors.IsConflict(answer) && !apierrors.IsNotFound(answer):
			return unchangedError{answer}
		}
		// A conflict is most often a status update.
	}
	return plan.ErrChanged
}

// readBack tries for as long as a request may take, and at least once even if ctx has ended.
func (w *write) readBack(ctx context.Context, c *client) (now *object, err error) {
	ctx, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	poll(ctx, func() bool {
		now, err = c.object(context.WithoutCancel(ctx), w.at, w.key())
		return err == nil || apierrors.IsNotFound(err)
	})
	return now, err
}

// showsIn reports whether the write was made. Admission may have rewritten what an accepted patch set.
func (w *write) showsIn(now *object, answer error) bool {
	if w.verb == verbDelete {
		return now.UID != w.UID || now.DeletionTimestamp != nil
	}
	return now.UID == w.UID && w.patch.showsIn(now.body) || answer == nil && now.basis() != w.basis()
}
