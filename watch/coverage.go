package watch

import (
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
)

// reportedState is what the reader of the batches last learned about a resource.
type reportedState uint8

const (
	reportedNothing reportedState = iota
	reportedListing
	reportedCurrent
	reportedFailed
	reportedNotServed
	reportedEmptied
)

// coverage batches one resource's changes, and tells the reader whenever the resource stops or
// starts being current.
type coverage struct {
	cluster  *cluster
	resource kinds.Resource

	// lock is held while a batch waits for the reader, which keeps the changes in order.
	lock      waitLock
	pending   []kinds.Change
	at        time.Time
	namespace string
	reported  reportedState
	// behind is set from the start of a session until its watch has caught up.
	behind   bool
	onLoaded func()
}

func (c *coverage) begin(onLoaded func()) {
	c.lock.Lock()
	defer c.lock.Unlock()
	c.behind, c.onLoaded = true, onLoaded
}

// object queues a Put or a Delete.
func (c *coverage) object(op kinds.Op, object kinds.Object) {
	c.lock.Lock()
	defer c.lock.Unlock()
	c.queue(kinds.Change{Op: op, Object: object})
	if len(c.pending) >= batchSize {
		c.send()
	}
}

func (c *coverage) flush() {
	c.lock.Lock()
	defer c.lock.Unlock()
	c.send()
}

// listStarted begins a list. clusterWideDenial is the failure in all namespaces that made it a narrow one.
func (c *coverage) listStarted(namespace string, clusterWideDenial *kinds.Failure) {
	c.lock.Lock()
	defer c.lock.Unlock()
	c.enter(namespace, clusterWideDenial)
	c.reported = reportedListing
	c.queue(kinds.Change{Op: kinds.ListStarted, Namespace: namespace})
	c.send()
}

func (c *coverage) listed() {
	c.lock.Lock()
	defer c.lock.Unlock()
	c.conclude(reportedCurrent, kinds.Change{Op: kinds.Listed, Namespace: c.namespace})
}

// caughtUp is for a watch that has gone on from its resourceVersion.
func (c *coverage) caughtUp() {
	c.lock.Lock()
	defer c.lock.Unlock()
	if c.reported == reportedFailed {
		c.conclude(reportedCurrent, kinds.Change{Op: kinds.Resumed, Namespace: c.namespace})
	}
	c.loaded()
}

func (c *coverage) failed(namespace string, failure, clusterWideDenial *kinds.Failure) {
	c.lock.Lock()
	defer c.lock.Unlock()
	c.enter(namespace, clusterWideDenial)
	c.conclude(reportedFailed, kinds.Change{Op: kinds.Failed, Namespace: namespace, Failure: failure})
}

func (c *coverage) notServed() {
	c.lock.Lock()
	defer c.lock.Unlock()
	if c.reported != reportedNotServed {
		c.conclude(reportedNotServed, kinds.Change{Op: kinds.NotServed})
	}
	c.loaded()
}

// markNotCurrent reports a failure, but only if the resource was last reported as current.
func (c *coverage) markNotCurrent(failure *kinds.Failure) {
	c.lock.Lock()
	defer c.lock.Unlock()
	if c.reported == reportedCurrent {
		c.conclude(reportedFailed, kinds.Change{Op: kinds.Failed, Namespace: c.namespace, Failure: failure})
	}
}

// markIfBehind is markNotCurrent for a watch that has not caught up since its session began.
func (c *coverage) markIfBehind() {
	c.lock.Lock()
	defer c.lock.Unlock()
	if c.behind && (c.reported == reportedCurrent || c.reported == reportedEmptied) {
		c.conclude(reportedFailed, kinds.Change{Op: kinds.Failed, Namespace: c.namespace, Failure: catchingUp})
	}
}

var catchingUp = &kinds.Failure{Cause: event.CauseLoading, Message: "catching up"}

// undecided reports whether nothing has been reported yet, or a list has begun and not ended.
func (c *coverage) undecided() bool {
	c.lock.Lock()
	defer c.lock.Unlock()
	return c.reported == reportedNothing || c.reported == reportedListing
}

// waitingForReader reports whether a batch is waiting for the reader.
func (c *coverage) waitingForReader() bool { return c.lock.Held() }

// reset notes that the reader has emptied the resource, or forgotten the cluster altogether.
func (c *coverage) reset(reported reportedState) {
	c.lock.Lock()
	defer c.lock.Unlock()
	c.pending, c.namespace, c.reported = nil, "", reported
}

// enter moves to another namespace, and reports the previous one as no longer current.
func (c *coverage) enter(namespace string, clusterWideDenial *kinds.Failure) {
	switch {
	case namespace == c.namespace:
	case c.namespace != "" && clusterWideDenial != nil:
		// The context's namespace has changed, and nothing will catch up in the old one.
		c.queue(kinds.Change{Op: kinds.Failed, Namespace: c.namespace, Failure: clusterWideDenial})
	case c.reported == reportedCurrent:
		c.queue(kinds.Change{Op: kinds.Failed, Namespace: c.namespace, Failure: catchingUp})
	}
	if clusterWideDenial != nil {
		c.queue(kinds.Change{Op: kinds.Failed, Failure: clusterWideDenial})
	}
	c.namespace = namespace
}

func (c *coverage) conclude(state reportedState, change kinds.Change) {
	c.reported = state
	c.queue(change)
	c.send()
	c.loaded()
}

func (c *coverage) loaded() {
	c.behind = false
	c.onLoaded()
}

func (c *coverage) queue(change kinds.Change) {
	if len(c.pending) == 0 {
		c.at = time.Now()
	}
	if len(c.pending) == 1 && c.reported == reportedListing {
		c.pending = append(make([]kinds.Change, 0, batchSize), c.pending...)
	}
	change.Resource = c.resource
	c.pending = append(c.pending, change)
}

func (c *coverage) send() {
	if len(c.pending) > 0 {
		c.cluster.sendAt(c.at, c.pending)
		c.pending = nil
	}
}
