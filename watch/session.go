package watch

import (
	"context"
	"sync"
)

// session is one stretch of watching, from a successful probe to a failed one. The streams
// outlive it, and go on in the next from their resourceVersions.
type session struct {
	cancel  context.CancelFunc
	running sync.WaitGroup
	// loaded closes when every stream has either loaded or failed.
	loaded chan struct{}
}

func (c *cluster) startSession(ctx context.Context, onLoaded func()) *session {
	ctx, cancel := context.WithCancel(ctx)
	s := &session{cancel: cancel, loaded: make(chan struct{})}
	s.running.Go(func() { c.discovery.run(ctx) })
	var loading sync.WaitGroup
	for _, stream := range c.streams {
		loading.Add(1)
		done := sync.OnceFunc(loading.Done)
		stream.coverage.begin(done)
		s.running.Go(func() {
			defer done()
			stream.run(ctx, s.loaded)
		})
	}
	s.running.Go(func() {
		loading.Wait()
		close(s.loaded)
		onLoaded()
	})
	return s
}

// awaitCatchUp returns when it is safe to call the cluster live again: each stream has delivered
// what it missed, or is marked as not current.
func (c *cluster) awaitCatchUp(ctx context.Context) {
	sleep(ctx, pollInterval, c.session.loaded)
	for _, stream := range c.streams {
		stream.coverage.markIfBehind()
	}
}

func (c *cluster) endSession() {
	if c.session != nil {
		c.session.cancel()
		c.session.running.Wait()
		c.session = nil
	}
}
