package watch

import (
	"cmp"
	"context"
	"net/http"
	"sync"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/crash"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
)

// identity is what one connection has learned about which cluster it reaches, and with what
// rights. All but the UID is found out only when another context may reach the same one.
type identity struct {
	cluster *cluster
	server  string
	learned time.Time
	// uid is kube-system's, and empty where that cannot be read.
	uid string

	lock       waitLock
	access     *access
	sampleUIDs map[string]string
}

// access is how much of a cluster a context may watch.
type access struct {
	// score counts two for a resource seen everywhere, and one for a resource seen in one namespace.
	score   int
	allPods bool
}

const fullScore = 2 * int(kinds.ResourceCount)

// identify runs once per connection. A UID that cannot be read is no failure.
func (c *cluster) identify(ctx context.Context) error {
	if c.standing.Load().connected {
		return nil
	}
	id := &identity{cluster: c, server: c.context.Server(), learned: time.Now(), lock: newWaitLock(), sampleUIDs: map[string]string{}}
	system := selectAll(kinds.Namespaces, "")
	system.name = "kube-system"
	reached := c.reached()
	objects, stored, err := c.readVersioned(ctx, system, 1, answerTimeout)
	if len(objects) > 0 {
		id.uid = objects[0].Metadata().UID
	}
	if ctx.Err() != nil || statusOf(err) == http.StatusUnauthorized {
		return cmp.Or(ctx.Err(), err)
	}
	old := c.standing.Load().identity
	replaced := old != nil && (old.server != id.server || old.uid != "" && id.uid != "" && old.uid != id.uid)
	if restored := stored != 0 && stored < reached; replaced || restored {
		// Our resourceVersions mean nothing to it. A watch from one that is yet to come would just stay silent.
		c.endSession()
		for _, s := range c.streams {
			s.resumable = false
		}
	}
	c.changeStanding(func(s *standing) { s.identity, s.connected, s.tried = id, true, true })
	return nil
}

// reached is the newest version that we have seen. Events and extensions may have a storage of their own.
func (c *cluster) reached() (version uint64) {
	for _, s := range c.streams {
		if s.resource != kinds.Events && !s.resource.Info().Custom {
			version = max(version, s.progress.reached())
		}
	}
	return version
}

// overlaps reports whether two contexts would show the same objects. Those with rights in
// different namespaces of one cluster do not.
func (id *identity) overlaps(ctx context.Context, other *identity) bool {
	ours, theirs := id.namespace(), other.namespace()
	same := id.uid == other.uid
	if id.uid == "" || other.uid == "" {
		// An address proves nothing: gateways put many clusters behind one. A shared object does.
		same = id.server == other.server && (id.sharesObject(ctx, other, ours) || id.sharesObject(ctx, other, theirs))
	}
	return same && (ours == theirs || other.rights(ctx).allPods || id.rights(ctx).allPods)
}

func (id *identity) namespace() string { return id.cluster.context.Namespace() }

func (id *identity) sharesObject(ctx context.Context, other *identity, namespace string) bool {
	uid := id.sampleUID(ctx, namespace)
	return uid != "" && uid == other.sampleUID(ctx, namespace)
}

// sampleUID is the UID of the first Service, or else pod or claim, that can be read in a namespace.
func (id *identity) sampleUID(ctx context.Context, namespace string) string {
	id.lock.Lock()
	defer id.lock.Unlock()
	uid, known := id.sampleUIDs[namespace]
	for _, resource := range []kinds.Resource{kinds.Services, kinds.Pods, kinds.PVCs} {
		if known || uid != "" {
			break
		}
		if objects, _ := id.cluster.read(ctx, selectAll(resource, namespace), 1, stallTime); len(objects) > 0 {
			uid = objects[0].Metadata().UID
		}
	}
	id.sampleUIDs[namespace] = uid
	return uid
}

func (id *identity) rights(ctx context.Context) access {
	id.lock.Lock()
	defer id.lock.Unlock()
	if id.access == nil {
		id.access = id.cluster.measureAccess(ctx)
	}
	return *id.access
}

func (c *cluster) measureAccess(ctx context.Context) *access {
	// Rights are checked before existence, so this needs no discovery.
	denied := func(s selection) bool {
		return statusOf(c.mayWatch(ctx, s, stallTime)) == http.StatusForbidden
	}
	var points [kinds.ResourceCount]int
	var asking sync.WaitGroup
	for resource := range kinds.ResourceCount {
		asking.Go(func() {
			defer crash.Guard()
			wide := selectAll(resource, c.watcher.options.Namespace)
			if resource.Info().Access != kinds.Required || !denied(wide) {
				points[resource] = 2
			} else if wide.namespace == "" && resource.Info().Namespaced && !denied(selectAll(resource, c.context.Namespace())) {
				points[resource] = 1
			}
		})
	}
	asking.Wait()
	s := &access{allPods: points[kinds.Pods] == 2}
	for _, n := range points {
		s.score += n
	}
	return s
}

// knownScore is the score if it has been measured, and otherwise -1.
func (id *identity) knownScore() int {
	id.lock.Lock()
	defer id.lock.Unlock()
	if id.access == nil {
		return -1
	}
	return id.access.score
}
