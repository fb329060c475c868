// Package watch turns kubeconfig contexts into a stream of changes. It lists and watches every
// context on its own, keeps no copy of the objects, and says at all times what it cannot see.
package watch

import (
	"context"
	"fmt"
	"io"
	"slices"
	"sync/atomic"

	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/source/kubeconfig"
)

const (
	// queuedBatches and batchSize bound what waits for the reader. Beyond that, servers wait.
	queuedBatches = 64
	batchSize     = 256
	// concurrentLoads is how many clusters load at a time.
	concurrentLoads = 32
)

// Options narrow what is watched.
type Options struct {
	// Namespace is the only one read. When it is empty all are, or where that is forbidden,
	// the context's own.
	Namespace string
	// EventReasons must be watched. Reasons that make up most of a cluster's Events, such as
	// Pulled, are left out at the server unless they are among them.
	EventReasons []string
}

// Watcher watches a fleet. Its methods are safe for concurrent use.
type Watcher struct {
	options     Options
	eventFilter string
	batches     chan kinds.Batch
	loadSlots   chan struct{}
	// current is replaced, and never modified.
	current atomic.Pointer[[]*cluster]
	wanted  atomic.Pointer[[]*kubeconfig.Context]
	changed signal
	stopped <-chan struct{}
}

// New makes a Watcher. Of contexts that see one cluster equally well, the earlier is preferred.
func New(contexts []*kubeconfig.Context, options Options) *Watcher {
	w := &Watcher{
		options:     options,
		eventFilter: eventFilter(options.EventReasons),
		batches:     make(chan kinds.Batch, queuedBatches),
		loadSlots:   make(chan struct{}, concurrentLoads),
		changed:     newSignal(),
	}
	clusters := make([]*cluster, len(contexts))
	for i, c := range contexts {
		clusters[i] = newCluster(w, c)
	}
	w.current.Store(&clusters)
	return w
}

// Batches delivers the changes, and is closed when Run returns. It begins with every context
// reported as connecting. A slow reader loses nothing and causes no timeout.
func (w *Watcher) Batches() <-chan kinds.Batch { return w.batches }

// Run watches until ctx ends. It returns when every connection is closed and every credential
// plugin is gone. Call it once.
func (w *Watcher) Run(ctx context.Context) {
	defer close(w.batches)
	w.stopped = ctx.Done()
	for started := w.clusters(); ctx.Err() == nil; started = w.applyWanted(ctx) {
		for _, c := range started {
			c.report(kinds.Connection{State: event.Connecting})
		}
		for _, c := range started {
			c.start(ctx)
		}
	}
	for _, c := range w.clusters() {
		c.running.Wait()
	}
}

// SetContexts changes what is watched, and returns at once. A context that stays is not disturbed.
// The last change of one that goes is Dropped.
func (w *Watcher) SetContexts(contexts []*kubeconfig.Context) {
	w.wanted.Store(new(slices.Clone(contexts)))
	w.changed.send()
}

// applyWanted waits for SetContexts, drops what has gone, and returns what is to be started.
func (w *Watcher) applyWanted(ctx context.Context) (added []*cluster) {
	if awaitEither(ctx, w.changed); ctx.Err() != nil {
		return nil
	}
	var next []*cluster
	for _, wanted := range *w.wanted.Load() {
		c := w.named(wanted.Name())
		if c == nil || c.context != wanted {
			c = newCluster(w, wanted)
			added = append(added, c)
		}
		next = append(next, c)
	}
	for _, c := range *w.current.Swap(&next) {
		if !slices.Contains(next, c) {
			c.cancel()
			c.running.Wait()
			c.send(kinds.Change{Op: kinds.Dropped})
			c.wakeDuplicates()
		}
	}
	return added
}

func (w *Watcher) clusters() []*cluster { return *w.current.Load() }

// named is nil for a context that is not watched.
func (w *Watcher) named(name string) *cluster {
	for _, c := range w.clusters() {
		if c.context.Name() == name {
			return c
		}
	}
	return nil
}

// Check asks for a confirming read or a fetch in a watched context, and returns at once. The answer
// comes in a batch.
func (w *Watcher) Check(check kinds.Check) {
	if c := w.named(check.Context); c != nil {
		c.checks.add(check)
	}
}

// Reconnect retries the named contexts now. With none named, it distrusts every connection, as one
// should after the machine has slept: each cluster is stale until it has caught up on a new one.
func (w *Watcher) Reconnect(contexts ...string) {
	for _, c := range w.clusters() {
		if len(contexts) == 0 {
			c.forceReconnect()
		} else if slices.Contains(contexts, c.context.Name()) {
			c.wake.send()
			c.retryStreams()
		}
	}
}

// Login runs a context's credential plugin on the given terminal, and then reconnects whichever
// contexts were waiting for it.
func (w *Watcher) Login(ctx context.Context, name string, stdin io.Reader, stderr io.Writer) error {
	c := w.named(name)
	if c == nil {
		return fmt.Errorf("context %q is not being watched", name)
	}
	err := c.context.Login(ctx, stdin, stderr)
	for _, other := range w.clusters() {
		other.wake.send()
	}
	return err
}

func (w *Watcher) send(batch kinds.Batch) {
	select {
	case w.batches <- batch:
	case <-w.stopped:
	}
}
