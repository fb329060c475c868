package watch

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/crash"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/source/wire"
)

// quietAttempts is how often a cut connection or a server error is tried before it is reported.
const quietAttempts = 3

// stream keeps one resource of one cluster current.
type stream struct {
	cluster  *cluster
	resource kinds.Resource
	coverage coverage
	progress progress
	// retry ends a backoff early.
	retry signal

	// The rest belongs to run.
	decoder *wire.Decoder
	tried   selection
	// listed is what we last listed. It can be watched from resourceVersion while resumable.
	listed          selection
	resumable       bool
	resourceVersion string
	listedAt        time.Time
	// allLoaded closes when the session's streams have all loaded or failed.
	allLoaded <-chan struct{}
	// clusterWideDenial is why we read only the context's namespace. It is nil unless we do.
	clusterWideDenial *kinds.Failure
	askedWider        time.Time
	failures          int
	failingSince      time.Time
	// notFound counts the 404s since the last list.
	notFound int
	// listIdle is how long a list may deliver nothing.
	listIdle time.Duration
	delivery delivery
}

func newStream(c *cluster, resource kinds.Resource) *stream {
	return &stream{cluster: c, resource: resource, retry: newSignal(), coverage: coverage{cluster: c, resource: resource, lock: newWaitLock()}}
}

func (s *stream) run(ctx context.Context, allLoaded <-chan struct{}) {
	defer crash.Guard()
	s.failures, s.allLoaded = 0, allLoaded
	for ctx.Err() == nil {
		if err := s.attempt(ctx); err != nil && ctx.Err() == nil {
			s.recover(ctx, err)
		}
	}
}

// selection is what to read now.
func (s *stream) selection() selection {
	namespace := s.cluster.watcher.options.Namespace
	if s.clusterWideDenial != nil {
		namespace = s.cluster.context.Namespace()
	}
	wanted := selectAll(s.resource, namespace)
	if s.resource == kinds.Events {
		wanted.eventFilter = s.cluster.watcher.eventFilter
	}
	return wanted
}

// scope is a selection's namespace as a Change names it.
func scope(s selection) string {
	if s.resource.Info().Namespace != "" {
		return ""
	}
	return s.namespace
}

// attempt lists if it must, and then watches until that ends.
func (s *stream) attempt(ctx context.Context) error {
	wanted := s.selection()
	if s.resource.Info().Custom {
		versions, changed, err := s.cluster.discovery.versions(ctx, s.resource)
		switch {
		case err != nil && !s.resumable:
			return err
		case err == nil && len(versions) == 0:
			s.forget()
			s.coverage.notServed()
			awaitEither(ctx, changed)
			return nil
		case s.resumable && (err != nil || slices.Contains(versions, s.listed.version)):
			wanted.version = s.listed.version
		default:
			// Where the versions are a guess, each gets its turn.
			wanted.version = versions[s.notFound%len(versions)]
		}
	}
	s.tried, s.resumable = wanted, s.resumable && wanted == s.listed
	if err := s.verifyDelivery(ctx); err != nil {
		return err
	}
	if !s.resumable {
		if err := s.list(ctx, wanted); err != nil {
			return err
		}
	}
	return s.watch(ctx)
}

// forget makes the stream start again from a first list.
func (s *stream) forget() {
	s.setBuffered(false)
	s.decoder, s.listed, s.resumable, s.clusterWideDenial, s.delivery = nil, selection{}, false, nil, delivery{}
}

// recover decides what a failure means, tells the reader if it matters, and waits.
func (s *stream) recover(ctx context.Context, err error) {
	if s.failures++; s.failures == 1 {
		s.failingSince = time.Now()
	}
	failure := failureOf(err)
	wait := max(backoff(s.failures, firstRetry, maxRetry), retryAfter(err))
	quiet := false

	switch status := statusOf(err); {
	case mustRelist(err):
		s.resumable = false
		if s.failures < quietAttempts {
			s.coverage.listStarted(scope(s.tried), nil)
			return
		}
	case errors.Is(err, errStalled):
		// A new watch usually does. If it stalls at the same place, the fault is in the server's.
		s.resumable, wait = !s.progress.stalledTwice(), 0
		s.delivery.doubted = true
	case errors.Is(err, errBuffered):
		s.coverage.failed(scope(s.tried), failure, s.clusterWideDenial)
		sleep(ctx, backoff(s.failures, maxRetry, deniedRetry/2), s.retry)
		return
	case status == http.StatusNotFound:
		s.awaitServed(ctx, err, failure)
		return
	case status == http.StatusForbidden:
		// What we may not watch cannot be tested, and must not speak for the others.
		s.setBuffered(false)
		s.denied(ctx, err, failure)
		return
	case failure.Cause == event.CauseThrottled:
		quiet = s.coverage.undecided() && time.Since(s.failingSince)+wait < throttleGrace
	case status != 0 && status != http.StatusUnauthorized || errors.Is(err, wire.ErrMalformed):
		quiet = s.coverage.undecided() && s.failures < quietAttempts
		wait = max(backoff(s.failures, firstRetry, deniedRetry/2), retryAfter(err))
	default:
		// The whole connection may be at fault. If so, the probe says that once for all streams.
		if status == http.StatusUnauthorized {
			s.cluster.refused.Store(true)
		}
		s.cluster.wake.send()
		if failure.Cause == event.CauseNetwork && s.failures == 1 {
			return
		}
		if !sleep(ctx, firstRetry, nil) {
			return
		}
		wait = max(wait-firstRetry, 0)
		quiet = s.coverage.undecided() && s.failures < quietAttempts && failure.Cause != event.CauseTimeout
	}
	if !quiet {
		failure.NextRetry = time.Now().Add(wait)
		s.coverage.failed(scope(s.selection()), failure, s.clusterWideDenial)
	}
	sleep(ctx, retryAfter(err), nil)
	sleep(ctx, wait-retryAfter(err), s.retry)
}

// awaitServed follows a 404. It is a gap until the resource is back, or discovery says that it is gone.
func (s *stream) awaitServed(ctx context.Context, refusal error, failure *kinds.Failure) {
	s.notFound++
	if s.resource.Info().Custom {
		if s.coverage.undecided() && s.notFound < len(s.resource.Info().Versions) {
			return
		}
		failure.Message += "; discovery does not confirm that the API is absent"
	}
	s.coverage.failed(scope(s.tried), failure, s.clusterWideDenial)
	sleep(ctx, s.refusedWait(refusal, firstRetry, deniedRetry/2), s.retry)
}
