package watch

import (
	"cmp"
	"context"
	"maps"
	"net/http"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/source/kubeconfig"
)

// Read lists the built-in objects that a Check selects, once and with no Watcher. It is for what a person has just asked to see.
func Read(ctx context.Context, from *kubeconfig.Context, check kinds.Check) ([]kinds.Object, *kinds.Failure) {
	objects, err := (&client{context: from}).read(ctx, selectionOf(check), 0, answerTimeout)
	if err != nil {
		return nil, failureOf(err)
	}
	return objects, nil
}

// Fetch reads objects on demand and waits for them, within the limits that the engine's fetches have. It returns at most
// kinds.MostFetched. known is false if they could not be read.
func (w *Watcher) Fetch(ctx context.Context, check kinds.Check) (objects []kinds.Object, known bool) {
	c := w.named(check.Context)
	if c == nil {
		return nil, false
	}
	check.Fetch = true
	objects, failure := c.checks.read(ctx, queuedCheck{Check: check, asked: time.Now()})
	return objects, failure == nil
}

func (k *checker) read(ctx context.Context, check queuedCheck) (objects []kinds.Object, failure *kinds.Failure) {
	wanted := selectionOf(check.Check)
	scope := refusalScope{wanted.resource, wanted.namespace, check.Log.Container != ""}
	var err error
	switch held := k.heldBack(scope, check.Fetch); {
	case !k.cluster.standing.Load().connected:
		return nil, notConnected
	case time.Since(check.asked) > checkExpiry:
		return nil, checkExpired
	case held != nil:
		return nil, held
	case scope.logs:
		objects, err = k.fetchLog(ctx, check.Check)
	case check.Fetch:
		objects, err = k.fetch(ctx, wanted)
	default:
		if s := k.cluster.streamOf(check.Resource); s != nil {
			wanted.version = cmp.Or(s.progress.apiVersion(), wanted.version)
		}
		objects, err = k.list(ctx, wanted, 0)
	}
	if err != nil {
		return nil, k.noteFailure(err, scope, check.Fetch)
	}
	return objects, nil
}

// fetch tries each version that the cluster may serve. With none, there are no objects.
func (k *checker) fetch(ctx context.Context, wanted selection) (objects []kinds.Object, err error) {
	versions := []string{wanted.version}
	if wanted.resource.Info().Custom {
		waiting, cancel := context.WithTimeout(ctx, answerTimeout)
		defer cancel()
		if versions, _, err = k.cluster.discovery.versions(waiting, wanted.resource); err != nil {
			return nil, err
		}
	}
	for _, wanted.version = range versions {
		if err := k.fetchLimiter.Wait(ctx); err != nil {
			return nil, err
		}
		if objects, err = k.list(ctx, wanted, kinds.MostFetched); statusOf(err) != http.StatusNotFound {
			break
		}
	}
	return objects, err
}

// list is a direct read within our own limit and the server's.
func (k *checker) list(ctx context.Context, wanted selection, limit int) ([]kinds.Object, error) {
	if err := k.limiter.Wait(ctx); err != nil {
		return nil, err
	}
	objects, err := k.cluster.read(ctx, wanted, limit, answerTimeout)
	if wait := retryAfter(err); wait > 0 {
		k.mu.Lock()
		defer k.mu.Unlock()
		if until := time.Now().Add(wait); until.After(k.throttled.NextRetry) {
			k.throttled = *failureOf(err)
			k.throttled.NextRetry = until
		}
	}
	return objects, err
}

// noteFailure remembers the refusal of a fetch, which another attempt would only repeat.
func (k *checker) noteFailure(err error, scope refusalScope, fetch bool) *kinds.Failure {
	failure, status, now := failureOf(err), statusOf(err), time.Now()
	// A kubelet's 401 is passed on as if it were the server's, and each would have us log in again.
	if fetch && (status == http.StatusForbidden || scope.logs && status == http.StatusUnauthorized || !scope.logs && status == http.StatusNotFound) {
		k.mu.Lock()
		defer k.mu.Unlock()
		maps.DeleteFunc(k.refusals, func(_ refusalScope, old kinds.Failure) bool { return old.NextRetry.Before(now) })
		failure.NextRetry = now.Add(deniedRetry)
		k.refusals[scope] = *failure
	}
	return failure
}

// heldBack is the earlier failure that rules out a read for now, or nil.
func (k *checker) heldBack(scope refusalScope, fetch bool) *kinds.Failure {
	k.mu.Lock()
	defer k.mu.Unlock()
	switch now := time.Now(); {
	case now.Before(k.throttled.NextRetry):
		return new(k.throttled)
	case fetch && now.Before(k.refusals[scope].NextRetry):
		return new(k.refusals[scope])
	}
	return nil
}

func (k *checker) forgetRefusals() {
	k.mu.Lock()
	defer k.mu.Unlock()
	clear(k.refusals)
}
