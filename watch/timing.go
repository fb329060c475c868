package watch

import (
	"context"
	"math/rand/v2"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/crash"
)

const (
	// probeInterval plus answerTimeout is how long a frozen server can pass for live.
	probeInterval = 4 * time.Second
	answerTimeout = 8 * time.Second
	// listTimeout is how long a list may deliver nothing. It grows when that proves too short.
	listTimeout = 20 * time.Second

	firstRetry = 500 * time.Millisecond
	maxRetry   = 5 * time.Second
	// deniedRetry is the longest wait after a 403.
	deniedRetry = time.Minute
	// optionalRetry is the longest wait after a 403 or 404 on a resource that we can do without.
	optionalRetry = 10 * time.Minute
	// longestUnwatched is how long a list that we may not watch passes for current.
	longestUnwatched = 10 * time.Second
	// throttleGrace is how long a first connection or list may be throttled before we say so.
	throttleGrace = 10 * time.Second

	// settleTime is how long a resumed watch gets to catch up, or to answer 410.
	settleTime = 300 * time.Millisecond
	// stallTime is how long a watch gets to deliver what a confirming read has shown.
	stallTime = 2 * time.Second
	// bookmarkSilence is when a watch, which should send a bookmark a minute, is tested and renewed.
	bookmarkSilence = 90 * time.Second
	// eventSilence is the same for Events, whose stall hides no finding.
	eventSilence = time.Hour

	// firstDeliveryTest is how soon a new cluster's first quiet watch is tested for a proxy that holds it.
	firstDeliveryTest = 10 * time.Second

	discoveryInterval = 10 * time.Second
	// removalDelay is how long a ready server must leave out an API before it counts as removed.
	removalDelay = 7 * time.Second
	// pollInterval is how often a waiting cluster looks at the kubeconfig, a login or its first load.
	pollInterval = time.Second
)

// backoff is the wait after so many failures in a row: doubling from first to most.
func backoff(failures int, first, most time.Duration) time.Duration {
	return jitter(min(first<<min(max(failures-1, 0), 16), most))
}

// jitter takes off up to a quarter, so that clusters which failed together do not retry together.
func jitter(d time.Duration) time.Duration {
	return d - rand.N(d/4+1)
}

// signal wakes one waiter, now or at its next wait.
type signal chan struct{}

func newSignal() signal { return make(signal, 1) }

func (s signal) send() {
	select {
	case s <- struct{}{}:
	default:
	}
}

// waitLock is a lock that is held across waits. Unlike a mutex, it lets a test's fake clock advance.
type waitLock chan struct{}

func newWaitLock() waitLock { return make(waitLock, 1) }

func (t waitLock) Lock()      { t <- struct{}{} }
func (t waitLock) Unlock()    { <-t }
func (t waitLock) Held() bool { return len(t) > 0 }

// sleep reports whether it ran its course, rather than ending with ctx or wake, which may be nil.
func sleep(ctx context.Context, d time.Duration, wake <-chan struct{}) bool {
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-timer.C:
		return true
	case <-ctx.Done():
	case <-wake:
	}
	return false
}

func awaitEither(ctx context.Context, done <-chan struct{}) {
	select {
	case <-ctx.Done():
	case <-done:
	}
}

// after runs f after d, unless stop is called first. stop waits for an f that has begun.
func after(d time.Duration, f func()) (stop func()) {
	done := make(chan struct{})
	timer := time.AfterFunc(d, func() {
		defer close(done)
		f()
	})
	return func() {
		if !timer.Stop() {
			<-done
		}
	}
}

// every runs f at each interval until stop, which waits for it.
func every(ctx context.Context, interval time.Duration, f func(context.Context)) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	done := make(chan struct{})
	go func() {
		defer crash.Guard()
		defer close(done)
		for sleep(ctx, interval, nil) {
			f(ctx)
		}
	}()
	return func() {
		cancel()
		<-done
	}
}
