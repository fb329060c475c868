package watch

import (
	"context"
	"errors"
	"time"

	apiwatch "k8s.io/apimachinery/pkg/watch"

	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/source/wire"
)

// pageSize spares the server's memory where it reads from storage. Its cache ignores it.
const pageSize = "5000"

// Lease renewals are nearly all that a quiet fleet sends, and waking for one costs more than handling it. So they
// are taken in together, on a beat that all clusters share. A watch that is behind never waits.
const leaseBeat = 500 * time.Millisecond

var errWidened = errors.New("all namespaces may now be watched")

// list reads everything anew. Plain lists, decoded as they arrive, cost us no more memory than
// streaming lists would, take less time, and every server has them.
func (s *stream) list(ctx context.Context, wanted selection) error {
	s.listIdle = max(s.listIdle, listTimeout)
	req := wanted.request(s.listIdle)
	req.query.Set("limit", pageSize)
	if s.decoder == nil {
		// The server's cache is far faster than its storage. Only a relist must not go back in time.
		req.query.Set("resourceVersion", "0")
	}
	for started := false; ; started = true {
		r, err := s.cluster.get(ctx, req)
		if err != nil {
			return s.listFailed(err)
		}
		if !started {
			s.resumable = false
			if s.decoder == nil {
				s.decoder = wire.NewDecoder(s.resource)
			}
			s.coverage.listStarted(scope(wanted), s.clusterWideDenial)
		}
		meta, err := s.decoder.List(r, r.contentType(), func(object kinds.Object) {
			if wanted.includes(object) {
				s.delivery.offer(object)
				s.coverage.object(kinds.Put, object)
			}
		})
		if err != nil {
			r.close()
			return s.listFailed(err)
		}
		r.finish()
		if meta.Continue == "" {
			s.listed, s.listedAt, s.resumable, s.resourceVersion = wanted, time.Now(), true, meta.ResourceVersion
			s.progress.advance(meta.ResourceVersion, true)
			s.delivery.heard, s.notFound = s.listedAt, 0
			s.coverage.listed()
			return nil
		}
		req.query.Del("resourceVersion")
		req.query.Set("continue", meta.Continue)
	}
}

func (s *stream) listFailed(err error) error {
	if isSilence(err) {
		s.listIdle = min(2*s.listIdle, 4*listTimeout)
	}
	return err
}

// watch follows the resource from its resourceVersion. It returns nil when the watch should
// simply be opened again.
func (s *stream) watch(session context.Context) error {
	ctx, interrupt := context.WithCancelCause(session)
	defer interrupt(nil)
	s.progress.watching(s.listed.version, interrupt)
	defer s.progress.watching(s.listed.version, nil)
	defer s.awaitWider(ctx, func() { interrupt(errWidened) })()

	opened, events, err := s.follow(ctx)
	switch cause := context.Cause(ctx); {
	case errors.Is(cause, errWidened):
		s.clusterWideDenial = nil
		return nil
	case errors.Is(cause, errRetest):
		s.delivery.doubted = true
		return nil
	case cause != nil:
		return cause
	case opened.IsZero():
		return err
	}
	useful := events > 0 || time.Since(opened) > settleTime
	if useful {
		s.failures = 0
	}
	switch {
	case err != nil && !isSilence(err) && !isCut(err):
		return err
	case useful:
		s.coverage.caughtUp()
		// Whatever a server does, it is not asked in a tight loop.
		sleep(ctx, settleTime/10-time.Since(opened), nil)
		return nil
	case s.failures+1 < quietAttempts:
		s.failures++
		return nil
	}
	return errCutShort
}

// follow passes on one watch's events. opened is zero if the server did not accept it.
func (s *stream) follow(ctx context.Context) (opened time.Time, events int, err error) {
	stopWaiting := after(answerTimeout/2, func() { s.coverage.markNotCurrent(catchingUp) })
	r, err := s.cluster.openWatch(ctx, s.listed, s.resourceVersion, answerTimeout)
	stopWaiting()
	if err != nil {
		return opened, 0, blameProxy(err)
	}
	defer r.close()
	defer s.coverage.flush()
	defer after(settleTime, s.coverage.caughtUp)()
	opened, r.idle, r.beforeRead = time.Now(), max(s.untilDeliveryTest(), pollInterval), s.coverage.flush
	if s.resource == kinds.NodeLeases {
		r.afterWait = func() { sleep(ctx, time.Until(time.Now().Truncate(leaseBeat).Add(leaseBeat)), nil) }
	}

	err = s.decoder.Watch(r, r.contentType(), func(e wire.WatchEvent) {
		events++
		if e.ResourceVersion != "" {
			s.resourceVersion = e.ResourceVersion
		}
		s.progress.advance(s.resourceVersion, e.Type != apiwatch.Bookmark)
		switch {
		case e.Type == apiwatch.Bookmark || e.Object == nil || !s.listed.includes(e.Object):
		case e.Type == apiwatch.Deleted:
			s.coverage.object(kinds.Delete, e.Object)
		default:
			s.delivery.offer(e.Object)
			s.coverage.object(kinds.Put, e.Object)
		}
		s.delivery.heard, s.delivery.proven = time.Now(), true
		r.idle = s.longestQuiet()
	})
	return opened, events, fromWatch(err)
}
