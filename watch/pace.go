package watch

import (
	"context"
	"math/rand/v2"
	"time"
)

// pace holds every interval, so that tests can run them all faster.
type pace struct {
	// probe plus answer is how long a frozen server can pass for live.
	probe time.Duration
	// answer is how long a small request may take.
	answer time.Duration
	// listAnswer is how long a list may deliver nothing. It grows when that proves too short.
	listAnswer time.Duration
	// retry is the first wait after a failure, and maxRetry the longest.
	retry, maxRetry time.Duration
	// deniedRetry is the longest wait after a 401 or 403.
	deniedRetry time.Duration
	// patience is how long a first connection or list may be throttled before we say so.
	patience time.Duration
	// settle is how long a resumed watch gets to catch up, or to answer 410.
	settle time.Duration
	// stall is how long a watch gets to deliver what a confirming read has shown.
	stall time.Duration
	// bookmarks is the silence after which a watch that sends one a minute is renewed.
	bookmarks time.Duration
	discovery time.Duration
	// poll is how often a waiting cluster looks at the kubeconfig, a login or its place in the wave.
	poll time.Duration
}

var defaultPace = pace{
	probe:       4 * time.Second,
	answer:      8 * time.Second,
	listAnswer:  20 * time.Second,
	retry:       500 * time.Millisecond,
	maxRetry:    5 * time.Second,
	deniedRetry: time.Minute,
	patience:    10 * time.Second,
	settle:      300 * time.Millisecond,
	stall:       2 * time.Second,
	bookmarks:   150 * time.Second,
	discovery:   10 * time.Second,
	poll:        time.Second,
}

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
