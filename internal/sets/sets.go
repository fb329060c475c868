// Package sets has the small containers that indexes are made of. All are usable from their zero value.
package sets

import (
	"iter"
	"maps"
	"slices"
)

// Set holds each item once.
type Set[T comparable] map[T]struct{}

// Add puts an item in.
func (s *Set[T]) Add(item T) {
	if *s == nil {
		*s = Set[T]{}
	}
	(*s)[item] = struct{}{}
}

// Remove frees an emptied set, since a map never gives memory back.
func (s *Set[T]) Remove(item T) {
	if delete(*s, item); len(*s) == 0 {
		*s = nil
	}
}

// Put adds or removes an item.
func (s *Set[T]) Put(item T, member bool) {
	if member {
		s.Add(item)
	} else {
		s.Remove(item)
	}
}

// Has reports whether an item is in.
func (s *Set[T]) Has(item T) bool {
	_, found := (*s)[item]
	return found
}

// All yields the items in no order.
func (s *Set[T]) All() iter.Seq[T] { return maps.Keys(*s) }

// Bag is a set for the many places that nearly always hold one item or a few, where a map each would
// be most of our memory. It becomes a map when it grows. T's zero value is not an item.
type Bag[T comparable] struct {
	first T
	rest  *overflow[T]
}

type overflow[T comparable] struct {
	few  []T
	many Set[T]
}

// A list of up to mostFew is searched about as fast as a map is, in a quarter of the memory.
const mostFew = 128

// Add takes an item that is not in the bag.
func (b *Bag[T]) Add(item T) {
	var none T
	switch r := b.rest; {
	case b.first == none:
		b.first = item
	case r == nil:
		b.rest = &overflow[T]{few: []T{item}}
	case r.many == nil && len(r.few) < mostFew:
		r.few = append(r.few, item)
	default:
		for _, old := range r.few {
			r.many.Add(old)
		}
		r.few = nil
		r.many.Add(item)
	}
}

// Remove takes an item out, if it is in.
func (b *Bag[T]) Remove(item T) {
	var none T
	r := b.rest
	switch {
	case b.first == item:
		b.first = none
	case r == nil:
	case r.many != nil:
		r.many.Remove(item)
	default:
		if at := slices.Index(r.few, item); at >= 0 {
			r.few[at] = r.few[len(r.few)-1]
			r.dropLast()
		}
	}
	if r == nil {
		return
	}
	if b.first == none && len(r.few) > 0 {
		b.first = r.few[len(r.few)-1]
		r.dropLast()
	}
	if len(r.few)+len(r.many) == 0 {
		b.rest = nil
	}
}

func (r *overflow[T]) dropLast() { r.few = slices.Delete(r.few, len(r.few)-1, len(r.few)) }

// Put adds or removes an item.
func (b *Bag[T]) Put(item T, member bool) {
	if member {
		b.Add(item)
	} else {
		b.Remove(item)
	}
}

// Has reports whether an item is in.
func (b *Bag[T]) Has(item T) bool {
	var none T
	return item != none && (b.first == item || b.rest != nil && (slices.Contains(b.rest.few, item) || b.rest.many.Has(item)))
}

// Any is one of the items, or the zero value if there are none.
func (b *Bag[T]) Any() (item T) {
	for item = range b.All() {
		break
	}
	return item
}

// Len is the number of items.
func (b *Bag[T]) Len() (n int) {
	var none T
	if b.first != none {
		n = 1
	}
	if b.rest != nil {
		n += len(b.rest.few) + len(b.rest.many)
	}
	return n
}

// All yields the items in no order.
func (b *Bag[T]) All() iter.Seq[T] {
	return func(yield func(T) bool) {
		var none T
		if b.first != none && !yield(b.first) || b.rest == nil {
			return
		}
		rest := b.rest
		for _, item := range rest.few {
			if !yield(item) {
				return
			}
		}
		for item := range rest.many {
			if !yield(item) {
				return
			}
		}
	}
}

// Multi maps a key to the items filed under it.
type Multi[K, T comparable] map[K]Bag[T]

// Add files an item that is not under that key yet.
func (m *Multi[K, T]) Add(key K, item T) {
	if *m == nil {
		*m = Multi[K, T]{}
	}
	items := (*m)[key]
	items.Add(item)
	(*m)[key] = items
}

// Remove takes an item from under a key.
func (m *Multi[K, T]) Remove(key K, item T) {
	items := (*m)[key]
	if items.Remove(item); items.Len() == 0 {
		delete(*m, key)
	} else {
		(*m)[key] = items
	}
}

// Put adds or removes an item.
func (m *Multi[K, T]) Put(key K, item T, member bool) {
	if member {
		m.Add(key, item)
	} else {
		m.Remove(key, item)
	}
}

// Get yields the items under a key, in no order.
func (m *Multi[K, T]) Get(key K) iter.Seq[T] {
	items := (*m)[key]
	return items.All()
}
