package watch

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/crash"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/source/kubeconfig"
)

// cluster supervises one context: it probes the server, and runs a session of watches for as
// long as that answers.
type cluster struct {
	client
	watcher *Watcher
	// streams has none for a resource that is read on demand.
	streams      []*stream
	discovery    *discovery
	checks       *checker
	wake         signal
	reconnecting atomic.Bool
	sending      waitLock
	// refused is set by a stream that got a 401.
	refused       atomic.Bool
	lastReadiness atomic.Uint32
	// bufferedStreams counts the streams whose watches were shown to deliver nothing.
	bufferedStreams atomic.Int32
	// abortProbe ends the latest probe, which may be waiting on a connection that died in our sleep.
	abortProbe atomic.Pointer[context.CancelFunc]
	// standing decides which of the contexts that reach one cluster watches it.
	standing atomic.Pointer[standing]

	// narrowed is set once a stream has fallen back to the context's namespace.
	narrowed atomic.Bool
	cancel   context.CancelFunc
	running  sync.WaitGroup

	// The rest belongs to run.
	namespace    string
	session      *session
	reported     kinds.Connection
	probePath    string
	clockOffset  time.Duration
	lastContact  time.Time
	failures     int
	failingSince time.Time
	everSeen     bool
}

func newCluster(w *Watcher, context *kubeconfig.Context) *cluster {
	c := &cluster{client: client{context: context}, namespace: context.Namespace(), watcher: w, wake: newSignal(), sending: newWaitLock(), probePath: "/readyz"}
	c.standing.Store(&standing{})
	c.discovery = &discovery{cluster: c, changed: make(chan struct{})}
	c.checks = newChecker(c)
	for resource := range kinds.ResourceCount {
		if resource.Info().Access != kinds.OnDemand {
			c.streams = append(c.streams, newStream(c, resource))
		}
	}
	return c
}

// streamOf is nil for a resource that is not watched.
func (c *cluster) streamOf(resource kinds.Resource) *stream {
	for _, s := range c.streams {
		if s.resource == resource {
			return s
		}
	}
	return nil
}

func (c *cluster) start(ctx context.Context) {
	ctx, c.cancel = context.WithCancel(ctx)
	c.running.Go(func() { c.run(ctx) })
	c.running.Go(func() { c.checks.run(ctx) })
}

func (c *cluster) run(ctx context.Context) {
	defer crash.Guard()
	defer c.disconnect()
	for ctx.Err() == nil {
		if c.reconnecting.Swap(false) && c.reported.State == event.Live {
			c.disconnect()
			c.report(kinds.Connection{State: event.Stale, Cause: event.CauseStalled, Message: "reconnecting after a pause", SameAs: c.reported.SameAs})
		}
		c.reload()
		c.followNamespace()
		began := time.Now()
		err := c.visit(ctx)
		switch {
		case ctx.Err() != nil:
		case err == nil:
			c.failures = 0
			// However many watches ask for a probe, there is at most one per retry interval.
			if sleep(ctx, firstRetry/2, nil) {
				sleep(ctx, jitter(probeInterval)-firstRetry/2, c.wake)
			}
		case c.reconnecting.Load():
		default:
			c.waitUntil(ctx, c.fail(err, began), retryAfter(err))
		}
	}
}

func (c *cluster) retryStreams() {
	c.checks.forgetRefusals()
	for _, s := range c.streams {
		s.retry.send()
	}
}

func (c *cluster) forceReconnect() {
	c.reconnecting.Store(true)
	if abort := c.abortProbe.Load(); abort != nil {
		(*abort)()
	}
	c.wake.send()
}

// visit probes the server, and if it answers, sees to it that the cluster is watched.
func (c *cluster) visit(ctx context.Context) error {
	if err := c.authenticate(ctx); err != nil {
		return err
	}
	freeLoadSlot := func() {}
	if c.reported.State == event.Connecting && c.failures == 0 {
		freeLoadSlot = c.takeLoadSlot(ctx)
	}
	defer func() { freeLoadSlot() }()

	if err := c.probe(ctx); err != nil {
		return err
	}
	if err := c.checkLogin(ctx); err != nil {
		return err
	}
	c.lastContact = time.Now()
	if err := c.identify(ctx); err != nil {
		return err
	}
	if leader := c.elect(ctx); leader != c {
		c.follow(leader)
		return nil
	}
	if c.session == nil {
		takingOver := c.reported.SameAs != ""
		if takingOver {
			c.report(kinds.Connection{State: event.Connecting})
		}
		c.session = c.startSession(ctx, freeLoadSlot)
		freeLoadSlot = func() {}
		if c.everSeen || takingOver {
			c.awaitCatchUp(ctx)
		}
	}
	c.everSeen = true
	c.report(kinds.Connection{State: event.Live})
	return nil
}

// authenticate waits for the login, and shows what the plugin says meanwhile.
func (c *cluster) authenticate(ctx context.Context) error {
	began := time.Now()
	stop := every(ctx, pollInterval, func(context.Context) {
		progress := c.context.LoginProgress()
		state := event.Connecting
		if c.everSeen {
			state = event.Stale
		}
		// Nothing probes the server while we wait, so we cannot vouch for it for long.
		if progress != "" && (c.reported.State != event.Live || time.Since(began) > probeInterval) {
			c.report(kinds.Connection{State: state, Cause: event.CausePlugin, Message: progress, SameAs: c.reported.SameAs})
		}
	})
	defer stop()
	return c.context.Authenticate(ctx)
}

// takeLoadSlot limits how many clusters load at once. The slot is freed early if the server
// is slow, so that it delays no other.
func (c *cluster) takeLoadSlot(ctx context.Context) (leave func()) {
	select {
	case c.watcher.loadSlots <- struct{}{}:
	case <-ctx.Done():
		return func() {}
	}
	joined := time.Now()
	release := sync.OnceFunc(func() { <-c.watcher.loadSlots })
	stop := every(ctx, pollInterval, func(context.Context) {
		heldUpByUs := len(c.watcher.batches) > queuedBatches/2
		if !heldUpByUs && (!c.heard.after(time.Now().Add(-pollInterval/2)) || time.Since(joined) > probeInterval) {
			release()
		}
	})
	return func() {
		stop()
		release()
	}
}

// follow leaves the cluster to another context. What we had listed is dropped downstream.
func (c *cluster) follow(leader *cluster) {
	c.endSession()
	c.forget(reportedEmptied)
	c.report(kinds.Connection{State: event.Live, SameAs: leader.context.Name()})
}

// forget is for when the reader has emptied or dropped this cluster. No session may be running.
func (c *cluster) forget(reported reportedState) {
	c.everSeen = false
	for _, s := range c.streams {
		s.coverage.reset(reported)
		s.forget()
	}
}

func (c *cluster) disconnect() {
	c.endSession()
	c.markDisconnected()
	c.context.HangUp()
	// A server that is starting refuses it even to those who may ask.
	c.probePath = "/readyz"
}

// report sends the state of the connection, if it has changed.
func (c *cluster) report(connection kinds.Connection) {
	connection.Server, connection.ClockOffset = c.context.Server(), c.clockOffset
	connection.LastContact = c.reported.LastContact
	if connection == c.reported {
		return
	}
	connection.LastContact = c.lastContact
	c.reported = connection
	c.send(kinds.Change{Op: kinds.Connected, Connection: &connection})
}

func (c *cluster) send(changes ...kinds.Change) {
	c.sendAt(time.Now(), changes)
}

// sendAt lets one batch of each cluster wait for a full queue, so that clusters take turns.
func (c *cluster) sendAt(at time.Time, changes []kinds.Change) {
	c.sending.Lock()
	defer c.sending.Unlock()
	c.watcher.send(kinds.Batch{Context: c.context.Name(), At: at, Changes: changes})
}
