package engine

import (
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/sets"
)

// LoadingWait is how long a cluster's first lists may take before we judge what has arrived.
// Judging after each one would repeat the work, and show causes that the next list corrects.
const LoadingWait = 3 * time.Second

// coverage is what we know of a cluster, and since when.
type coverage struct {
	connection kinds.Connection
	resources  [kinds.ResourceCount]resourceCoverage
	// steadySince is when the connection last became live. No timer counts from before it.
	steadySince time.Time
	// firstLive is when it first did.
	firstLive time.Time
	// loadedAt is when the latest of the first lists ended. Until then, rules may have been held.
	loadedAt time.Time
	// settled is set once every resource that a pane needs has been listed, or has failed.
	settled bool
}

type resourceCoverage struct {
	// scopes is keyed by namespace, with "" for all of them.
	scopes map[string]*scope
	// listedAt is when the latest list ended. What it brought happened at some unknown earlier time.
	listedAt time.Time
	lists    int
	// everywhere is set while the resource is known in all namespaces, which every rule asks about.
	everywhere bool
	// unlisted holds the objects that a running list has not brought yet.
	unlisted sets.Set[kinds.Key]
}

type scope struct {
	known, listing bool
	// unserved is set when the resource is empty because the cluster has no such API.
	unserved bool
	// failure stays until a list has ended, so that retries do not make the gap flicker.
	failure *kinds.Failure
	// lostAt is when the scope stopped being known, if it ever was.
	lostAt time.Time
}

func (c *Cluster) connect(connection kinds.Connection) {
	before := c.connection
	c.connection = connection
	c.stateChanged()
	if connection.SameAs != "" && before.SameAs == "" {
		c.forget()
	}
	if connection.State == before.State && connection.SameAs == before.SameAs {
		return
	}
	if connection.State == event.Live {
		c.steadySince = c.receivedAt
		if c.firstLive.IsZero() {
			c.firstLive = c.receivedAt
		}
	}
	arrivals.TouchFleet(c, Whole)
	c.reconsider()
}

// forget empties a context that another one now watches in its place.
func (c *Cluster) forget() {
	for r := range kinds.ResourceCount {
		c.cover(&kinds.Change{Op: kinds.NotServed, Resource: r})
	}
}

func (c *Cluster) cover(change *kinds.Change) {
	r, namespace := change.Resource, change.Namespace
	resource, wasLoading := &c.resources[r], c.loading(r)
	if resource.scopes == nil {
		resource.scopes = map[string]*scope{}
	}
	s := resource.scopes[namespace]
	if s == nil {
		s = &scope{}
		resource.scopes[namespace] = s
	}
	wasKnown, wasUnserved := s.known, s.unserved
	switch change.Op {
	case kinds.ListStarted:
		s.known, s.listing = false, true
		c.startList(r, namespace)
	case kinds.NotServed:
		c.startList(r, namespace)
		fallthrough
	case kinds.Listed:
		*s = scope{known: true, unserved: change.Op == kinds.NotServed}
		c.endList(r, namespace)
	case kinds.Failed:
		s.known, s.listing, s.failure = false, false, change.Failure
	default:
		*s = scope{known: true}
	}
	resource.everywhere = resource.scopes[""] != nil && resource.scopes[""].known
	if wasLoading && !c.loading(r) {
		c.loadedAt = c.receivedAt
		arrivals.TouchFleet(c, Whole)
	}
	if wasKnown && !s.known {
		s.lostAt = c.receivedAt
	}
	c.stateChanged()
	if wasKnown != s.known || wasUnserved != s.unserved || wasLoading && change.Op == kinds.Failed {
		c.reconsider()
	}
}

func (c *Cluster) startList(r kinds.Resource, namespace string) {
	for key := range c.objects[r] {
		if namespace == "" || key.Namespace == namespace {
			c.resources[r].unlisted.Add(key)
		}
	}
}

func (c *Cluster) endList(r kinds.Resource, namespace string) {
	resource := &c.resources[r]
	for key := range resource.unlisted {
		if namespace == "" || key.Namespace == namespace {
			delete(resource.unlisted, key)
			c.remove(r, key)
		}
	}
	if len(resource.unlisted) == 0 {
		resource.unlisted = nil
	}
	resource.listedAt = c.receivedAt
	resource.lists++
	if namespace == "" {
		resource.scopes = map[string]*scope{"": resource.scopes[""]}
	}
}

var coverageTopic Topic[kinds.Key]

// readCoverage is for another cluster's rule. A cluster's own are all judged again when its coverage changes.
func (c *Cluster) readCoverage() {
	if c.engine.judgement.Cluster != c {
		coverageTopic.Read(c, Whole)
	}
}

// Known reports whether we hold every object of a resource in a namespace, as it is now. For the
// empty namespace, that means in all of them.
func (c *Cluster) Known(r kinds.Resource, namespace string) bool {
	c.readCoverage()
	if c.connection.State != event.Live {
		return false
	}
	if c.resources[r].everywhere {
		return true
	}
	one := c.resources[r].scopes[namespace]
	return one != nil && one.known
}

// Unserved reports whether the cluster has no such API.
func (c *Cluster) Unserved(r kinds.Resource) bool {
	c.readCoverage()
	all := c.resources[r].scopes[""]
	return all != nil && all.unserved
}

// Usable reports whether the objects that we do hold can be believed. A saved object can, even
// when the file says nothing about its siblings.
func (c *Cluster) Usable(r kinds.Resource, namespace string) bool {
	return c.Saved() || c.Known(r, namespace)
}

// Interrupted reports whether a resource is unknown after we had seen it, or is still on its way.
// A rule that can do without a resource that is forbidden should hold in this case, or its
// conclusion would change with our view and not with the cluster.
func (c *Cluster) Interrupted(r kinds.Resource, namespace string) bool {
	if c.Usable(r, namespace) {
		return false
	}
	lost := func(s *scope) bool { return s != nil && !s.lostAt.IsZero() }
	scopes := c.resources[r].scopes
	return lost(scopes[""]) || lost(scopes[namespace]) || c.loading(r)
}

// loading reports whether a resource's first list has neither ended nor failed.
func (c *Cluster) loading(r kinds.Resource) bool {
	for _, s := range c.resources[r].scopes {
		if s.listing && s.failure == nil && s.lostAt.IsZero() {
			return true
		}
	}
	return len(c.resources[r].scopes) == 0 && r.Info().Access != kinds.OnDemand
}

// stillLoading names a resource that is loading, if there is one.
func (c *Cluster) stillLoading() (kinds.Resource, bool) {
	for r := range kinds.ResourceCount {
		if c.loading(r) {
			return r, true
		}
	}
	return 0, false
}

// WatchedSince is the earliest time from which changes to all these resources were seen as they happened.
func WatchedSince(c *Cluster, resources ...kinds.Resource) time.Time {
	since := Later(c.steadySince, c.loadedAt)
	for _, r := range resources {
		since = Later(since, c.resources[r].listedAt)
	}
	return since
}

// FirstList reports whether a resource has been listed once, with no break in the connection since we started.
func FirstList(c *Cluster, r kinds.Resource) bool {
	return c.steadySince.Equal(c.firstLive) && c.resources[r].lists == 1
}

// Settled reports whether every required resource has been listed, or has failed.
func Settled(c *Cluster) bool { return c.settled }

// SameAs names the context that watches this cluster in this one's place, if any.
func SameAs(c *Cluster) string { return c.connection.SameAs }

// judgeable reports whether rules may run. While they may not, every finding stays as it is.
func (c *Cluster) judgeable() bool {
	if c.connection.State != event.Live {
		return false
	}
	if !c.settled {
		c.settled = true
		for r := range kinds.ResourceCount {
			c.settled = c.settled && (r.Info().Access != kinds.Required || !c.loading(r))
		}
	}
	return c.settled || c.Saved() || !c.engine.now.Before(c.firstLive.Add(LoadingWait))
}
