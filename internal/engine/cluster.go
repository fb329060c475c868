package engine

import (
	"slices"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/sets"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/safe"
)

// Cluster holds one context's objects, and the joins that rules declared.
type Cluster struct {
	engine *Engine
	name   string
	// receivedAt is the time of the batch being applied.
	receivedAt  time.Time
	objects     [kinds.ResourceCount]map[kinds.Key]kinds.Object
	eventsAbout sets.Multi[kinds.Key, *kinds.CoreEvent]
	joins       []Joiner
	joinsOf     [kinds.ResourceCount][]Joiner
	// records has a map for each rule.
	records []map[kinds.Key]*record
	tables  tables
	// findingsOn files the open findings under their objects.
	findingsOn sets.Multi[objectName, *entry]
	// suspects are the records with a doubt, and unconfirmed those whose confirming read has failed.
	suspects, unconfirmed sets.Set[*record]

	coverage
	work    work
	state   state
	reads   readBudget
	fetches fetches
}

func newCluster(e *Engine, name string) *Cluster {
	c := &Cluster{engine: e, name: name, reads: newReadBudget(), fetches: newFetches(), records: make([]map[kinds.Key]*record, len(e.rules))}
	c.work.marked = make([]sets.Set[kinds.Key], declared.subjects)
	c.state.timer.holder = callback(c.stateChanged)
	c.connection.State = event.Connecting
	for _, declaration := range declared.joins {
		join := declaration.create()
		c.joins = append(c.joins, join)
		for _, r := range declaration.resources {
			c.joinsOf[r] = append(c.joinsOf[r], join)
		}
	}
	c.reconsider()
	return c
}

// Name is the context's name.
func (c *Cluster) Name() string { return c.name }

// Ref is the object of a finding that is about the whole cluster.
func (c *Cluster) Ref() event.Ref { return event.Ref{Kind: "Cluster", Name: c.name} }

// Options are the engine's.
func (c *Cluster) Options() Options { return c.engine.options }

// Saved reports whether the objects come from files.
func (c *Cluster) Saved() bool { return c.engine.options.Saved }

// ReceivedAt is when the change that is being applied arrived, on our clock.
func ReceivedAt(c *Cluster) time.Time { return c.receivedAt }

// Kubectl is a command for this context.
func (c *Cluster) Kubectl(namespace string, args ...string) string {
	if flags := c.engine.options.ConnectionFlags; len(flags) > 0 {
		end := slices.Index(args, "--") // What follows it is for a container, and not for kubectl.
		if end < 0 {
			end = len(args)
		}
		args = slices.Concat(args[:end], flags, args[end:])
	}
	if c.name == c.engine.options.Unnamed {
		return safe.Kubectl("", namespace, args...)
	}
	return safe.Kubectl(c.name, namespace, args...)
}

func (c *Cluster) apply(change *kinds.Change) {
	switch change.Op {
	case kinds.Put:
		c.put(change.Resource, change.Object)
	case kinds.Delete:
		c.remove(change.Resource, change.Object.Metadata().Key)
	case kinds.Answered:
		if answered := c.engine.asked[change.Answer.ID]; answered != nil {
			delete(c.engine.asked, change.Answer.ID)
			answered(change.Answer)
		}
	case kinds.Connected:
		c.connect(*change.Connection)
	default:
		c.cover(change)
	}
}

func (c *Cluster) put(r kinds.Resource, object kinds.Object) {
	meta := object.Metadata()
	// Saved Events of every reason are kept, since they stand in for those that would be fetched.
	if e, is := object.(*kinds.CoreEvent); is && !c.Saved() && !declared.events[eventType{e.AboutKind, e.Reason}] {
		c.remove(r, meta.Key)
		return
	}
	old := c.objects[r][meta.Key]
	if old != nil {
		delete(c.resources[r].unlisted, meta.Key)
		if sameVersion(old, object) {
			return
		}
	} else if c.objects[r] == nil {
		c.objects[r] = map[kinds.Key]kinds.Object{}
	}
	c.objects[r][meta.Key] = object
	c.changed(r, meta.Key, old, object)
}

func sameVersion(a, b kinds.Object) bool {
	x, y := a.Metadata(), b.Metadata()
	return x == y || x.Version != 0 && x.Version == y.Version && x.UID == y.UID
}

func (c *Cluster) remove(r kinds.Resource, key kinds.Key) {
	if old := c.objects[r][key]; old != nil {
		delete(c.objects[r], key)
		c.changed(r, key, old, nil)
	}
}

func (c *Cluster) changed(r kinds.Resource, key kinds.Key, old, current kinds.Object) {
	objectTopics[r].Touch(c, key)
	objectTopics[r].Touch(c, Whole)
	if old == nil || current == nil {
		memberTopics[r].Touch(c, Whole)
	}
	for _, subjects := range declared.owners[r] {
		Mark(c, subjects, key)
	}
	if r == kinds.Events {
		c.indexEvent(As[*kinds.CoreEvent](old), As[*kinds.CoreEvent](current))
	}
	c.fetches.saved[r] = nil
	for _, joiner := range c.joinsOf[r] {
		joiner.Update(c, r, key, old, current)
	}
}
