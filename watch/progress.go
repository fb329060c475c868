package watch

import (
	"context"
	"sync"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
)

// progress is the resourceVersion that a stream has reached. A confirming read compares it with the server's.
type progress struct {
	mu       sync.Mutex
	version  uint64
	advanced time.Time
	// changed is when it last delivered more than a bookmark.
	changed time.Time
	// watched is the API version, and empty until a watch has been opened.
	watched string
	// interrupt ends the watch, and is nil while none is open.
	interrupt context.CancelCauseFunc
	opened    time.Time
	// stalls counts the restarts since the stream last advanced.
	stalls int
}

func (p *progress) advance(resourceVersion string, changed bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.version, p.advanced, p.stalls = kinds.ParseVersion(resourceVersion), time.Now(), 0
	if changed {
		p.changed = p.advanced
	}
}

func (p *progress) watching(apiVersion string, interrupt context.CancelCauseFunc) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.watched, p.interrupt, p.opened = apiVersion, interrupt, time.Now()
}

func (p *progress) reached() uint64 {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.version
}

func (p *progress) apiVersion() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.watched
}

// restartIfStalled follows a check, made at asked, which showed that the server holds something
// else than the reader did. newest is the highest version that it found.
func (p *progress) restartIfStalled(asked time.Time, newest uint64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	// With nothing newer on the server, either an object was deleted, or the change was on its way.
	onItsWay := newest <= p.version && p.changed.After(asked.Add(-stallTime))
	if p.interrupt != nil && !onItsWay && p.advanced.Before(asked) && p.opened.Before(asked) {
		p.stalls++
		p.interrupt(errStalled)
		p.interrupt = nil
	}
}

// stop ends the open watch, if there is one.
func (p *progress) stop(cause error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.interrupt != nil {
		p.interrupt(cause)
		p.interrupt = nil
	}
}

func (p *progress) stalledTwice() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.stalls > 1
}
