package engine

import (
	"cmp"
	"maps"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/sets"
)

// The default thresholds.
const (
	DefaultLagThreshold     = 5 * time.Second
	DefaultSilenceThreshold = 25 * time.Second
	DefaultGrace            = 3 * time.Minute
)

// Options tune an Engine. A zero duration means the default.
type Options struct {
	// LagThreshold is how long a pod and its slice may disagree.
	LagThreshold time.Duration
	// SilenceThreshold is how long a node with the usual 40 s Lease may go without renewing it.
	SilenceThreshold time.Duration
	// Grace is how long something that normally passes stays at info.
	Grace time.Duration
	// TimeSlice is about how long one Evaluate may take. Saved objects are judged in one go.
	TimeSlice time.Duration
	// Clustersets maps a context to the name of the set that the user put it in.
	Clustersets map[string]string
	// ConnectionFlags, such as --kubeconfig and --server, are repeated in suggested commands. Without them,
	// the context's name can mean another cluster than the one that was read.
	ConnectionFlags []string
	// NoLogs says that containers' logs and termination messages are not to be read.
	NoLogs bool
	// LeavesOut reports whether the user does not want to hear of a namespace. It may be nil.
	LeavesOut func(namespace string) bool
	// Saved says that the objects come from files: nothing can be timed or read again, so ages
	// come from the objects' own timestamps.
	Saved bool
	// OneLook says that only the last conclusions are read. None is then held back for the fleet to load,
	// since a timeout may come first.
	OneLook bool
	// Unnamed is a context that no kubeconfig has, such as that of saved objects. Commands for it name no context.
	Unnamed string
}

// Engine is not safe for concurrent use.
type Engine struct {
	options  Options
	rules    []*Rule
	families []family
	// rulesOf has the places of each family's rules, by Subjects.slot.
	rulesOf [][]int
	panes   [kinds.ResourceCount][]event.Pane

	// now is that of the latest Evaluate, and receivedAt that of the latest batch.
	now, receivedAt time.Time
	clusters        map[string]*Cluster
	fleet           []FleetJoiner
	// reconsidered is for the next Prepare.
	reconsidered sets.Set[*Cluster]
	// pending holds the clusters with marked subjects, and reading those with reads to send.
	pending, reading sets.Set[*Cluster]
	followers        followers
	fleetTables      tables
	rounds           map[followed]*round
	runs             run
	timers           queue
	ledger           ledger
	// spareMarks are emptied sets, kept since most passes have few marks and a new map for each would be most of their cost.
	spareMarks []sets.Set[kinds.Key]
	// judgement is reused for every run of a rule.
	judgement Judgement
	// asked holds what to do with the answer to each Check.
	asked     map[uint64]func(*kinds.Answer)
	lastCheck uint64
	events    []event.Event
	checks    []kinds.Check
}

// New returns an Engine that knows no cluster yet.
func New(rules []*Rule, options Options) *Engine {
	options.LagThreshold = cmp.Or(options.LagThreshold, DefaultLagThreshold)
	options.SilenceThreshold = cmp.Or(options.SilenceThreshold, DefaultSilenceThreshold)
	options.Grace = cmp.Or(options.Grace, DefaultGrace)
	options.TimeSlice = cmp.Or(options.TimeSlice, defaultTimeSlice)
	rules = inOrder(rules)
	e := &Engine{
		options: options, rules: rules, families: familiesOf(rules), panes: panesOf(rules),
		clusters:  map[string]*Cluster{},
		followers: followers{nil},
		rounds:    map[followed]*round{},
		asked:     map[uint64]func(*kinds.Answer){},
	}
	e.rulesOf = make([][]int, declared.subjects)
	for _, f := range e.families {
		e.rulesOf[f.subjects.slot] = f.rules
	}
	for _, create := range declared.fleet {
		e.fleet = append(e.fleet, create())
	}
	return e
}

// Apply takes in a batch. It concludes nothing until Evaluate.
func (e *Engine) Apply(batch kinds.Batch) {
	c := e.clusters[batch.Context]
	if c == nil {
		c = newCluster(e, batch.Context)
		e.clusters[batch.Context] = c
	}
	e.receivedAt, c.receivedAt, c.work.passes = batch.At, batch.At, 0
	for i := range batch.Changes {
		if batch.Changes[i].Op == kinds.Dropped {
			e.drop(c)
			return
		}
		c.apply(&batch.Changes[i])
	}
	e.pending.Add(c)
}

// drop forgets a context that is no longer watched. Its findings go with it unresolved, since nothing says that they ended.
func (e *Engine) drop(c *Cluster) {
	removed := &event.Cluster{
		Context: c.name, State: event.Removed, Cause: event.CauseKubeconfig, Message: "no longer watched, after a change in the kubeconfig",
		Server: c.connection.Server, SameAs: c.connection.SameAs, Since: event.Stamp(c.receivedAt),
	}
	// Emptying it takes it out of the joins that clusters share.
	c.forget()
	c.connect(kinds.Connection{State: event.Removed})
	for _, records := range c.records {
		for _, r := range records {
			e.followers.set(r, nil)
			c.setFetches(r, nil)
			r.wakeAt(time.Time{})
		}
	}
	e.timers.set(&c.state.timer, time.Time{})
	delete(e.clusters, c.name)
	e.events = append(e.events, event.Event{Time: removed.Since, Type: event.TypeCluster, Cluster: removed})
}

// Evaluate judges what changed and what has fallen due, for one slice of time. Each Check must be answered by a Change.
func (e *Engine) Evaluate(now time.Time) ([]event.Event, []kinds.Check) {
	e.now = now
	clusters := maps.Values(e.clusters)
	for _, joiner := range e.fleet {
		joiner.Prepare(clusters, e.reconsidered)
	}
	e.reconsidered = nil
	for e.timers.Len() > 0 && !e.timers.next().After(now) {
		e.timers.take().holder.wakeUp()
	}
	e.judgePending()
	for c := range e.reading {
		c.sendFetches()
	}
	events, checks := e.ledger.publish(e.events, now), e.checks
	e.events, e.checks = nil, nil
	return events, checks
}

// NextDeadline is when Evaluate has work to do even if nothing changes. It has passed while work is left over.
func (e *Engine) NextDeadline() (time.Time, bool) {
	next := e.timers.next()
	for c := range e.pending {
		next = Earlier(next, Later(e.now, c.work.notBefore))
	}
	if len(e.reading) > 0 {
		next = Earlier(next, e.now.Add(time.Second/FetchesPerSecond))
	}
	return next, !next.IsZero()
}

// Undecided describes, for each context that has one, a suspect that is still being judged, timed or confirmed.
func (e *Engine) Undecided() map[string]string {
	undecided := map[string]string{}
	for name, c := range e.clusters {
		if doubt := c.undecided(); doubt != "" {
			undecided[name] = doubt
		}
	}
	return undecided
}

// Interrupted restarts every timer, because the process was not running for a while before now.
func (e *Engine) Interrupted(now time.Time) {
	for _, c := range e.clusters {
		c.steadySince = now
		c.reconsider()
	}
}

// Inspect lets a view read one context's objects and joins. It returns nil for a context that is not known.
func (e *Engine) Inspect(context string) *Cluster { return e.clusters[context] }

func (e *Engine) emit(ev event.Event) {
	ev.Time = event.Stamp(e.now)
	e.events = append(e.events, ev)
}

func (e *Engine) ask(c *Cluster, check kinds.Check, answered func(*kinds.Answer)) {
	e.lastCheck++
	check.ID, check.Context = e.lastCheck, c.name
	e.asked[check.ID] = answered
	e.checks = append(e.checks, check)
}

// Later returns the later of two times.
func Later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

// Earlier returns the earlier of two times, ignoring a zero one.
func Earlier(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}
