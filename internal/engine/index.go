package engine

import (
	"iter"
	"maps"

	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/sets"
)

// Index files objects under the keys that one function gives them. Reads of it are tracked. Most are read only
// for trouble, so one whose keys are not subjects stays empty in each cluster until it is first read there.
type Index[K comparable, T Indexable] struct {
	keysOf    func(T) []K
	resources []kinds.Resource
	join      Join[*filed[K, T]]
	changed   Topic[K]
	anyKey    Topic[kinds.Key]
	subjects  *Subjects
	// subjectOf is set with subjects.
	subjectOf func(K) kinds.Key
}

// Indexable is a pointer to a slim object.
type Indexable interface {
	comparable
	kinds.Object
}

type filed[K comparable, T Indexable] struct {
	index   *Index[K, T]
	objects sets.Multi[K, T]
	filled  bool
}

// NewIndex declares an index over some resources. keysOf must depend on the object alone, and returns
// nothing for one that is of no interest, which then costs no memory.
func NewIndex[K comparable, T Indexable](keysOf func(T) []K, resources ...kinds.Resource) *Index[K, T] {
	x := &Index[K, T]{keysOf: keysOf, resources: resources}
	x.join = NewJoinOf(resources, func() *filed[K, T] { return &filed[K, T]{index: x, filled: x.subjects != nil} })
	return x
}

// Update implements Joiner.
func (f *filed[K, T]) Update(c *Cluster, _ kinds.Resource, _ kinds.Key, old, current kinds.Object) {
	if f.filled && current != nil {
		f.file(c, current.(T), true)
	}
	if f.filled && old != nil {
		f.file(c, old.(T), false)
	}
}

func (x *Index[K, T]) objectsIn(c *Cluster) sets.Multi[K, T] {
	f := x.join.Of(c)
	if !f.filled {
		f.filled = true
		for _, r := range x.resources {
			for _, object := range c.objects[r] {
				f.file(c, object.(T), true)
			}
		}
	}
	return f.objects
}

func (f *filed[K, T]) file(c *Cluster, object T, member bool) {
	x := f.index
	for _, key := range x.keysOf(object) {
		before := len(f.objects)
		// It is there already if it has a key twice, or if another join's Update has just had the index filled.
		if member {
			f.objects.Remove(key, object)
		}
		if f.objects.Put(key, object, member); len(f.objects) != before {
			x.anyKey.Touch(c, Whole)
		}
		if x.changed.Touch(c, key); x.subjects != nil {
			Mark(c, x.subjects, x.subjectOf(key))
		}
	}
}

func (x *Index[K, T]) read(c *Cluster, key K) sets.Bag[T] {
	if x.subjects == nil || !c.judges(x.subjects, x.subjectOf(key)) {
		x.changed.Read(c, key)
	}
	return x.objectsIn(c)[key]
}

// Get returns the objects under a key, by name.
func (x *Index[K, T]) Get(c *Cluster, key K) []T {
	objects := x.read(c, key)
	if objects.Len() == 0 {
		return nil
	}
	return kinds.ByName(objects.All())
}

// All yields the objects under a key in no order, for a caller that may stop early or only counts.
func (x *Index[K, T]) All(c *Cluster, key K) iter.Seq[T] {
	objects := x.read(c, key)
	return objects.All()
}

// Count is how many objects are under a key.
func (x *Index[K, T]) Count(c *Cluster, key K) int {
	objects := x.read(c, key)
	return objects.Len()
}

// Keys yields, in no order, the keys that have an object.
func (x *Index[K, T]) Keys(c *Cluster) iter.Seq[K] {
	x.anyKey.Read(c, Whole)
	return maps.Keys(x.objectsIn(c))
}

// EveryKey declares the keys of an index as subjects. Each is judged when an object under it changes.
func EveryKey[T Indexable](x *Index[kinds.Key, T]) *Subjects {
	if x.subjects == nil {
		x.subjects, x.subjectOf = NewSubjects(x.Keys), func(key kinds.Key) kinds.Key { return key }
	}
	return x.subjects
}
