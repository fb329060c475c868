// Package sim simulates a Kubernetes API server: enough of one for watching and for the actions,
// with faults on demand. It stores what it is given; package control adds the controllers.
package sim

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kubectl-fleet/kubectl-fleet/internal/demo/fixture"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
)

// Object is a typed API object, or an *unstructured.Unstructured of a custom resource.
type Object interface {
	runtime.Object
	metav1.Object
}

// Options configures a Cluster. Only Name is required.
type Options struct {
	Name string
	// History is how many changes to each resource a watch can be behind, 2,000 by default.
	History int
	// BookmarkInterval is the time between bookmarks, a minute by default.
	BookmarkInterval time.Duration
}

// Cluster is one simulated API server. It is an http.Handler, and safe for concurrent use.
type Cluster struct {
	options     Options
	clockOffset atomic.Int64
	faults      faults

	mutex   sync.Mutex
	version uint64
	tables  map[schema.GroupKind]*table
}

// New returns a cluster that holds only the system namespaces.
func New(options Options) *Cluster {
	options.History = cmp.Or(options.History, 2000)
	options.BookmarkInterval = cmp.Or(options.BookmarkInterval, time.Minute)
	c := &Cluster{options: options, tables: map[schema.GroupKind]*table{}}
	c.faults.open = map[*exchange]context.CancelCauseFunc{}
	for _, k := range builtinKinds {
		c.tables[k.GroupKind()] = newTable(k)
	}
	c.Put(fixture.Namespace("default"), fixture.Namespace("kube-system"), fixture.Namespace("kube-node-lease"))
	return c
}

// Name returns Options.Name.
func (c *Cluster) Name() string { return c.options.Name }

// Now is the time by the cluster's clock.
func (c *Cluster) Now() time.Time { return time.Now().Add(time.Duration(c.clockOffset.Load())) }

// SetClockOffset sets the cluster's clock ahead of the real one, or behind it.
func (c *Cluster) SetClockOffset(offset time.Duration) { c.clockOffset.Store(int64(offset)) }

// Version is the latest resourceVersion. It grows with every write.
func (c *Cluster) Version() uint64 {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.version
}

// Install starts serving custom resources, each in its preferred version.
func (c *Cluster) Install(resources ...kinds.Resource) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for _, resource := range resources {
		if k := kindOf(resource); c.tables[k.GroupKind()] == nil {
			c.tables[k.GroupKind()] = newTable(k)
		}
	}
}

// Put adds or replaces objects as they are, status included. It keeps no reference to them, and
// fills in their resourceVersion, and their UID and creation time if they have none.
func (c *Cluster) Put(objects ...Object) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for _, object := range objects {
		c.put(c.tableOf(object), object)
	}
}

// Remove deletes the objects with these kinds and names at once, whatever their finalizers.
func (c *Cluster) Remove(objects ...Object) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for _, object := range objects {
		t := c.tableOf(object)
		if stored := t.records[keyOf(object)]; stored != nil {
			c.remove(t, stored)
		}
	}
}

// Get returns the stored object with the kind and name of like. It must not be modified.
func Get[T Object](c *Cluster, like T) (stored T, found bool) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	t := c.tableOf(like)
	if r := t.records[keyOf(like)]; r != nil {
		return t.shared(r).(T), true
	}
	return stored, false
}

// List returns the objects of like's kind, by namespace and name. They must not be modified.
func List[T Object](c *Cluster, like T) []T {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	t := c.tableOf(like)
	objects := make([]T, len(t.records))
	for i, r := range t.inOrder() {
		objects[i] = t.shared(r).(T)
	}
	return objects
}

// Edit changes the stored object with the kind and name of like, if there is one, with no write
// in between. A change that alters nothing is not a write. change must not call the cluster, except Now.
func Edit[T Object](c *Cluster, like T, change func(T)) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	t := c.tableOf(like)
	if stored := t.records[keyOf(like)]; stored != nil {
		object := t.kind.mustDecode(stored.encoded).(T)
		change(object)
		c.replace(t, stored, object)
	}
}

func (c *Cluster) tableOf(object Object) *table {
	t := c.tables[groupKindOf(object)]
	if t == nil {
		panic(fmt.Sprintf("sim: %s does not serve %s", c.Name(), groupKindOf(object)))
	}
	return t
}
