package sim

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"
	"sort"
	"strconv"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/uuid"
)

type key struct{ namespace, name string }

func keyOf(object Object) key { return key{object.GetNamespace(), object.GetName()} }

// record is one version of an object. It is kept encoded, which costs the garbage collector
// little and makes a protobuf list a plain copy.
type record struct {
	key

	uid     types.UID
	created metav1.Time
	version uint64
	labels  labels.Set
	encoded []byte
	// decoded is filled on first use, under the cluster's lock.
	decoded Object
}

// change is one write. before is nil for a creation; for a deletion, after is the object's last state.
type change struct {
	before, after *record
	deleted       bool
}

// table holds the objects of one kind. The cluster's lock guards it.
type table struct {
	kind    *kind
	records map[key]*record
	// sorted is nil after a write. A slice that has been handed out is never changed.
	sorted []*record
	// paging holds the snapshots of lists that have pages left, by resourceVersion.
	paging map[uint64][]*record

	// history holds every change after the version compacted.
	history   []change
	compacted uint64
	// written is closed by the next write. It is nil while nobody waits.
	written chan struct{}
}

func newTable(k *kind) *table {
	return &table{kind: k, records: map[key]*record{}, paging: map[uint64][]*record{}}
}

func (t *table) shared(r *record) Object {
	if r.decoded == nil {
		r.decoded = t.kind.mustDecode(r.encoded)
	}
	return r.decoded
}

func (t *table) inOrder() []*record {
	if t.sorted == nil {
		t.sorted = slices.SortedFunc(maps.Values(t.records), func(a, b *record) int {
			return cmp.Or(cmp.Compare(a.namespace, b.namespace), cmp.Compare(a.name, b.name))
		})
	}
	return t.sorted
}

func (t *table) wake() {
	if t.written != nil {
		close(t.written)
		t.written = nil
	}
}

// since returns the changes after version, and a channel that is closed when there are more.
func (t *table) since(version uint64) ([]change, <-chan struct{}) {
	if t.written == nil {
		t.written = make(chan struct{})
	}
	first := sort.Search(len(t.history), func(i int) bool { return t.history[i].after.version > version })
	return t.history[first:], t.written
}

// newRecord gives an object a resourceVersion and, if it has none, a UID and a creation time.
func (c *Cluster) newRecord(t *table, object Object, version string) *record {
	if object.GetUID() == "" {
		object.SetUID(uuid.NewUUID())
	}
	object.SetCreationTimestamp(cmp.Or(object.GetCreationTimestamp(), metav1.NewTime(c.Now())))
	object.SetResourceVersion(version)
	return &record{key: keyOf(object), uid: object.GetUID(), created: object.GetCreationTimestamp(), labels: maps.Clone(object.GetLabels()), encoded: t.kind.encode(object)}
}

func (c *Cluster) nextVersion() string { return strconv.FormatUint(c.version+1, 10) }

// commit stores a record as the next version or, if deleted, removes the object with that as its last state.
func (c *Cluster) commit(t *table, r *record, deleted bool) {
	c.version++
	before := t.records[r.key]
	if r.version, t.records[r.key], t.sorted = c.version, r, nil; deleted {
		delete(t.records, r.key)
	}
	if kept := c.options.History; len(t.history) >= 2*kept {
		t.compacted, t.history = t.history[kept-1].after.version, slices.Clone(t.history[kept:])
	}
	t.history = append(t.history, change{before, r, deleted})
	t.wake()
}

func (c *Cluster) put(t *table, object Object) {
	if before := t.records[keyOf(object)]; before != nil {
		object.SetUID(cmp.Or(object.GetUID(), before.uid))
		object.SetCreationTimestamp(cmp.Or(object.GetCreationTimestamp(), before.created))
	}
	c.commit(t, c.newRecord(t, object, c.nextVersion()), false)
}

// replace writes an edited copy of stored, and ends a deletion that only a finalizer held up.
func (c *Cluster) replace(t *table, stored *record, object Object) {
	switch grace := object.GetDeletionGracePeriodSeconds(); {
	case bytes.Equal(t.kind.encode(object), stored.encoded):
	case object.GetDeletionTimestamp() != nil && len(object.GetFinalizers()) == 0 && (grace == nil || *grace == 0):
		c.remove(t, stored)
	default:
		c.put(t, object)
	}
}

func (c *Cluster) remove(t *table, stored *record) {
	c.commit(t, c.newRecord(t, t.kind.mustDecode(stored.encoded), c.nextVersion()), true)
}

// versionToCome keeps room in an encoded object for the resourceVersion that it gets when it is written.
const versionToCome = "yet-to-come"

// Encoded is a write whose costly part has been done, so that a benchmark does not measure it. It is good for one Write.
type Encoded struct {
	table     *table
	record    *record
	versionAt int
	deleted   bool
}

// Encode prepares to put an object or, if deleted, to remove it with this as its last state.
func (c *Cluster) Encode(object Object, deleted bool) Encoded {
	c.mutex.Lock()
	t := c.tableOf(object)
	c.mutex.Unlock()
	r := c.newRecord(t, object, versionToCome)
	return Encoded{t, r, bytes.Index(r.encoded, []byte(versionToCome)), deleted}
}

// Write makes the changes, in order.
func (c *Cluster) Write(changes ...Encoded) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for _, e := range changes {
		copy(e.record.encoded[e.versionAt:], fmt.Sprintf("%0*d", len(versionToCome), c.version+1))
		c.commit(e.table, e.record, e.deleted)
	}
}
