package live

import (
	"sync"
	"time"
)

const (
	beatInterval = time.Second
	// longestPause is above what a busy machine causes, and below the default lag threshold.
	longestPause = 4 * time.Second
)

// pauseDetector notices that the process did not run for a while. It beats on a goroutine of its own, so
// that a long evaluation or a slow reader is not taken for that.
type pauseDetector struct {
	mu          sync.Mutex
	last        time.Time
	interrupted bool
}

func (p *pauseDetector) run(stop <-chan struct{}) {
	for ticks := time.Tick(beatInterval); ; {
		p.beat(time.Now())
		select {
		case <-stop:
			return
		case <-ticks:
		}
	}
}

// beat compares both clocks: the monotonic one runs on through SIGSTOP, but on most systems
// only the wall clock runs on through a laptop's sleep.
func (p *pauseDetector) beat(now time.Time) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.last.IsZero() && max(now.Sub(p.last), now.Round(0).Sub(p.last.Round(0)).Abs()) > longestPause {
		p.interrupted = true
	}
	p.last = now
}

// wasInterrupted reports each pause once. It beats first, since after a pause its caller may well
// wake before the detector's own goroutine.
func (p *pauseDetector) wasInterrupted(now time.Time) bool {
	p.beat(now)
	p.mu.Lock()
	defer p.mu.Unlock()
	interrupted := p.interrupted
	p.interrupted = false
	return interrupted
}
