package watch

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/source/wire"
)

const proxyAdvice = "a proxy or gateway in front of the API server is probably buffering watches"

var (
	errBuffered = errors.New("watches deliver nothing, though direct reads work: " + proxyAdvice)
	errRetest   = errors.New("another watch of this cluster is being buffered")
)

// delivery tracks whether a stream's watch events get through to us.
//
// A proxy that holds them looks like a quiet cluster, which need not send bookmarks. What tells
// them apart is a new watch of one existing object, since the server sends that object at once.
// That costs no list.
type delivery struct {
	// sample is an object that existed, and is zero while the resource is empty.
	sample kinds.Key
	// heard is the last list, event or passed test. It outlasts a watch, since proxies cut idle ones.
	heard time.Time
	// proven is set once a watch has delivered anything.
	proven bool
	// doubted asks for a test before the next watch, and held is a failed one.
	doubted, held bool
}

func (d *delivery) offer(object kinds.Object) {
	if d.sample.Name == "" {
		d.sample = object.Metadata().Key
	}
}

// longestQuiet is how long the stream may hear nothing before it is tested.
func (s *stream) longestQuiet() time.Duration {
	switch {
	case s.resource == kinds.Events:
		// Events have no bookmarks, so to renew their watch is often to list them again.
		return eventSilence
	case s.resource == kinds.Services && !s.delivery.proven:
		return firstDeliveryTest
	}
	return bookmarkSilence
}

func (s *stream) untilDeliveryTest() time.Duration {
	return s.longestQuiet() - time.Since(s.delivery.heard)
}

// verifyDelivery returns errBuffered if a watch would only seem to work. It asks nothing until there is a doubt.
func (s *stream) verifyDelivery(ctx context.Context) error {
	d := &s.delivery
	if !d.doubted && (!s.resumable || s.untilDeliveryTest() > 0) {
		return nil
	}
	held, err := s.testDelivery(ctx)
	if err != nil {
		return err
	}
	s.setBuffered(held)
	// An empty resource has nothing to test with, and goes by the others.
	if d.doubted = held || d.sample.Name == "" && s.cluster.bufferedStreams.Load() > 0; d.doubted {
		return errBuffered
	}
	d.heard, d.proven = time.Now(), true
	return nil
}

func (s *stream) testDelivery(ctx context.Context) (held bool, err error) {
	d := &s.delivery
	if d.sample.Name == "" {
		return false, nil
	}
	if arrived, err := s.sampleArrives(ctx, pollInterval); arrived || err != nil {
		return false, err
	}
	// The sample may have been deleted since.
	objects, err := s.cluster.read(ctx, s.tried, 1, answerTimeout)
	if err != nil {
		return false, err
	}
	if d.sample = (kinds.Key{}); len(objects) == 0 {
		return false, nil
	}
	d.offer(objects[0])
	arrived, err := s.sampleArrives(ctx, answerTimeout/2)
	return !arrived, err
}

func (s *stream) sampleArrives(ctx context.Context, wait time.Duration) (arrived bool, err error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	one := s.tried
	one.name = s.delivery.sample.Name
	if one.namespace == "" {
		one.namespace = s.delivery.sample.Namespace
	}
	r, err := s.cluster.openWatch(ctx, one, "0", answerTimeout)
	if err != nil {
		return false, blameProxy(err)
	}
	defer r.close()
	r.idle = wait
	err = wire.NewDecoder(s.resource).Watch(r, r.contentType(), func(wire.WatchEvent) {
		arrived = true
		cancel()
	})
	if isSilence(err) {
		return arrived, nil
	}
	// An error event has come through as well as any other.
	if arrived || statusOf(fromWatch(err)) != 0 {
		return true, nil
	}
	return false, err
}

// setBuffered notes a test's result. The first failure in a cluster makes its other streams run the test too.
func (s *stream) setBuffered(held bool) {
	if s.delivery.held == held {
		return
	}
	if s.delivery.held = held; !held {
		s.cluster.bufferedStreams.Add(-1)
	} else if s.cluster.bufferedStreams.Add(1) == 1 {
		for _, other := range s.cluster.streams {
			other.progress.stop(errRetest)
		}
	}
}

// blameProxy is for a watch that got no headers. If the whole server is silent, the probe says so first.
func blameProxy(err error) error {
	if isSilence(err) {
		return fmt.Errorf("%w to a watch: %s", err, proxyAdvice)
	}
	return err
}
