package live

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/crash"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/board"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
)

const (
	// Without a timeout, loading may take longestLoad, so long as it never stands still for longestStall.
	// That is long enough for a credential plugin to run out of its own time, and say why.
	longestLoad  = 5 * time.Minute
	longestStall = 35 * time.Second
	// suspectWait is how long suspects are watched.
	suspectWait = 30 * time.Second
	// throttleWait is how long a server that says "too many requests" is given to relent.
	throttleWait = 10 * time.Second
	lookInterval = 50 * time.Millisecond
	// lastEvaluation is how long an evaluation that is under way may outlast the look.
	lastEvaluation = 100 * time.Millisecond
)

// LookOptions bound one look.
type LookOptions struct {
	Contexts []string
	// Namespace is the only one that is watched, if any.
	Namespace string
	// Observe is how long to keep watching after the last cluster has loaded.
	Observe time.Duration
	// ListsOnly ends the look without waiting for suspects.
	ListsOnly bool
	// Deadline, unless it is zero, ends the look with what it has.
	Deadline time.Time
	// Progress, unless it is nil, is told again and again what the look waits for.
	Progress func(Progress)
}

// Progress is what a look still waits for.
type Progress struct {
	// Loading lists the contexts that have not settled.
	Loading []string
	// Objects counts those listed so far.
	Objects int
	// Observing is what is left of LookOptions.Observe.
	Observing time.Duration
	// Undecided describes the suspects, by context.
	Undecided map[string]string
}

// Result is what a look saw.
type Result struct {
	Board     *board.Board
	Undecided map[string]string
	// Namespace is what the clusters say of LookOptions.Namespace.
	Namespace *NamespaceSearch
}

// Look runs the loop until every cluster has loaded or failed, and its suspects are decided. When
// time runs out or ctx ends, it returns what it has, and the board says what is missing.
func (l *Loop) Look(ctx context.Context, options LookOptions) Result {
	if !options.Deadline.IsZero() {
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadline(ctx, options.Deadline)
		defer cancel()
	}
	k := newLook(options, l.engine)
	go func() {
		defer crash.Guard()
		l.run(ctx, lookInterval, k.apply, k.step)
	}()
	select {
	case <-l.stopped:
		return k.end(false)
	case <-ctx.Done():
	}
	select {
	case <-l.stopped:
		return k.end(false)
	case <-time.After(lastEvaluation):
		return k.end(true)
	}
}

type look struct {
	LookOptions
	engine Engine

	// mu is never held while the engine works.
	mu       sync.Mutex
	ended    bool
	board    *board.Board
	clusters map[string]*clusterLook
	// suspects is what the engine last reported as undecided.
	suspects map[string]string
	// rechecking is set once every cluster has been decided a first time.
	rechecking bool
	namespaces *NamespaceSearch
	objects    int
	// advanced is when loading last made progress, and loaded when the last cluster came into view.
	started, advanced, loaded time.Time
}

// clusterLook is how far the look at one cluster has come.
type clusterLook struct {
	answered, failed, seen bool
	// decided stays set when new suspects appear, or the look at a busy cluster would never end.
	decided bool
	listing [kinds.ResourceCount]bool
}

func newLook(options LookOptions, engine Engine) *look {
	now := time.Now()
	k := &look{LookOptions: options, engine: engine, board: board.New(), clusters: map[string]*clusterLook{}, started: now, advanced: now}
	k.namespaces = SearchNamespace(options.Namespace, nil)
	for _, name := range options.Contexts {
		k.clusters[name] = &clusterLook{}
		k.board.Apply(event.Event{Type: event.TypeCluster, Cluster: &event.Cluster{Context: name, State: event.Connecting}})
	}
	return k
}

func (k *look) apply(batch kinds.Batch) {
	k.noteProgress(batch)
	k.engine.Apply(batch)
}

// noteProgress counts only lists: heartbeats go on arriving while a list hangs.
func (k *look) noteProgress(batch kinds.Batch) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.ended {
		return
	}
	k.namespaces.note(batch)
	s, before := k.clusters[batch.Context], k.objects
	for _, change := range batch.Changes {
		switch change.Op {
		case kinds.Connected:
			s.answered = s.answered || change.Connection.State == event.Live
		case kinds.ListStarted, kinds.Listed, kinds.Failed:
			s.listing[change.Resource] = change.Op == kinds.ListStarted
		case kinds.Put:
			if s.listing[change.Resource] {
				k.objects++
			}
		}
	}
	if k.objects > before {
		k.advanced = time.Now()
	}
}

func (k *look) step(events []event.Event) (more bool) {
	var suspects map[string]string
	if !k.ListsOnly {
		suspects = k.engine.Undecided()
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.ended {
		return false
	}
	k.board.Apply(events...)
	k.suspects = suspects
	now := time.Now()
	p := Progress{Objects: k.objects}
	for _, name := range k.Contexts {
		if k.loading(name, now) {
			p.Loading = append(p.Loading, name)
		}
	}
	if !k.loaded.IsZero() {
		p.Observing = max(0, k.loaded.Add(k.Observe).Sub(now))
	}
	timedOut := k.Deadline.IsZero() && (now.Sub(k.advanced) >= longestStall || now.Sub(k.started) >= longestLoad)
	// A finding may need two clusters, so none is decided while another is loading.
	waiting := len(p.Loading) > 0 && !timedOut || p.Observing > 0
	if waiting {
		k.undecide(false)
	} else if k.decide(); !k.rechecking && len(k.undecided()) == 0 {
		// What was concluded in the last cluster may have raised a suspect in the first.
		k.undecide(true)
		k.decide()
	}
	p.Undecided = k.undecided()
	if !waiting && (len(p.Undecided) == 0 || now.Sub(k.loaded) >= k.Observe+suspectWait) {
		return false
	}
	if k.Progress != nil {
		k.Progress(p)
	}
	return true
}

func (k *look) decide() {
	for name, c := range k.clusters {
		_, suspect := k.suspects[name]
		c.decided = c.decided || !suspect && inView(k.board.Cluster(name))
	}
}

func (k *look) undecide(rechecking bool) {
	k.rechecking = rechecking
	for _, c := range k.clusters {
		c.decided = false
	}
}

func (k *look) end(engineBusy bool) Result {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.ended = true
	undecided := k.undecided()
	for _, name := range k.Contexts {
		if engineBusy && inView(k.board.Cluster(name)) {
			undecided[name] = cmp.Or(undecided[name], "diagnosis had not finished")
		}
		k.giveUpOn(name)
	}
	return Result{Board: k.board, Undecided: undecided, Namespace: k.namespaces}
}

// loading reports whether a cluster is worth waiting for, and notes when it settles.
func (k *look) loading(name string, now time.Time) bool {
	s, c := k.clusters[name], k.board.Cluster(name)
	passing := func(cause event.Cause) bool {
		return cause == event.CauseLoading || cause == event.CauseThrottled && now.Sub(k.started) < throttleWait
	}
	switch {
	case c.State == event.Connecting:
		// A retry of a cluster that has failed once is waited for only when it gets somewhere.
		return !s.failed || slices.Contains(s.listing[:], true)
	case passing(c.Cause), c.State.Seen() && slices.ContainsFunc(c.Gaps, func(gap event.Gap) bool { return passing(gap.Reason) }):
		return true
	}
	s.failed = !c.State.Seen()
	// A failure is no progress, or a queue of logins that all hang would be waited out.
	if !s.seen && inView(c) {
		s.seen, k.loaded, k.advanced = true, now, now
	}
	return false
}

// inView leaves out a context that another one watches for, since it may yet have to take over.
func inView(c *event.Cluster) bool { return c.State.Seen() && c.SameAs == "" }

func (k *look) undecided() map[string]string {
	undecided := map[string]string{}
	maps.Copy(undecided, k.suspects)
	maps.DeleteFunc(undecided, func(name, _ string) bool { return k.clusters[name].decided || !k.board.Cluster(name).State.Seen() })
	return undecided
}

// giveUpOn says why a cluster that is still connecting was not seen.
func (k *look) giveUpOn(name string) {
	c := *k.board.Cluster(name)
	if c.State != event.Connecting {
		return
	}
	waited := time.Since(k.started).Round(100 * time.Millisecond)
	if c.Cause = cmp.Or(c.Cause, event.CauseTimeout); c.Cause == event.CausePlugin {
		c.State = event.LoginNeeded
	}
	switch {
	case k.clusters[name].answered:
		c.Message = fmt.Sprintf("still loading after %s; a longer --request-timeout waits for it", waited)
	case c.Message != "":
		c.Message = fmt.Sprintf("gave up after %s: %s", waited, c.Message)
	default:
		c.State, c.Message = event.Unreachable, fmt.Sprintf("timeout: no answer within %s", waited)
	}
	k.board.Apply(event.Event{Type: event.TypeCluster, Cluster: &c})
}
