package joins

import (
	"iter"
	"slices"

	"github.com/kubectl-fleet/kubectl-fleet/internal/engine"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/sets"
)

// Digest is an index for keys that have thousands of objects and as many readers, who need only a few of them. The
// selection is made once and shared, and its readers run again only when an object that bears on it changes.
type Digest[K comparable, T engine.Indexable] struct {
	// KeysOf is as for an Index. Select must depend on nothing but the objects that it is given, and those that they name.
	KeysOf func(T) []K
	Select func(*engine.Cluster, iter.Seq[T]) []T
	// Affects reports whether the coming or going of an object can change a selection. If it is nil, any can.
	Affects func(selected []T, object T) bool
	// OnlyIdentity is for a Select, and readers, that use only the objects' names and UIDs, and so can ignore an update.
	OnlyIdentity bool

	join    engine.Join[*digested[K, T]]
	changed engine.Topic[K]
}

type digested[K comparable, T engine.Indexable] struct {
	digest  *Digest[K, T]
	objects sets.Multi[K, T]
	// selected lacks a key until it is read, and again once its readers have been woken.
	selected map[K][]T
}

// Over declares the digest, of the objects of some resources.
func (d *Digest[K, T]) Over(resources ...kinds.Resource) *Digest[K, T] {
	d.join = engine.NewJoinOf(resources, func() *digested[K, T] { return &digested[K, T]{digest: d, selected: map[K][]T{}} })
	return d
}

// Update implements engine.Joiner.
func (x *digested[K, T]) Update(c *engine.Cluster, _ kinds.Resource, _ kinds.Key, old, current kinds.Object) {
	d, keys := x.digest, [2][]K{}
	objects := [2]kinds.Object{current, old}
	for i, object := range objects {
		if object != nil {
			keys[i] = d.KeysOf(object.(T))
		}
	}
	same := d.OnlyIdentity && len(keys[0]) > 0 && slices.Equal(keys[0], keys[1]) && old.Metadata().UID == current.Metadata().UID
	for i, object := range objects {
		for _, key := range keys[i] {
			before := len(x.objects)
			x.objects.Put(key, object.(T), i == 0)
			if selected, read := x.selected[key]; before != len(x.objects) || read && !same && (d.Affects == nil || d.Affects(selected, object.(T))) {
				delete(x.selected, key)
				d.changed.Touch(c, key)
			}
		}
	}
}

// Of returns the selection under a key, which must not be modified.
func (d *Digest[K, T]) Of(c *engine.Cluster, key K) []T {
	d.changed.Read(c, key)
	x := d.join.Of(c)
	selected, known := x.selected[key]
	if objects := x.objects[key]; !known && objects.Len() > 0 {
		engine.Untracked(c, func() { selected = d.Select(c, objects.All()) })
		x.selected[key] = selected
	}
	return selected
}
