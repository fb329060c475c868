package engine

import (
	"iter"
	"unique"

	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
)

// Result is a conclusion that one rule reaches for each of its subjects, and that others read. It is how
// rules build on each other with no shared state. The zero value of T is no result.
type Result[T comparable] struct {
	join    Join[*results[T]]
	changed Topic[kinds.Key]
	tallies []func(c *Cluster, key kinds.Key, old, current T)
}

type results[T comparable] struct {
	Memory
	// byKey shares equal values, such as those of a zone's healthy nodes.
	byKey map[kinds.Key]unique.Handle[T]
}

func (x *results[T]) of(key kinds.Key) (value T) {
	if held, found := x.byKey[key]; found {
		return held.Value()
	}
	return value
}

// NewResult declares one. A rule that reads it names, in Requires, a reason of the rule that gives it.
func NewResult[T comparable]() *Result[T] { return &Result[T]{join: NewJoin[results[T]]()} }

// Tally has a Join told of every change, so that it can keep counts. It is for declarations, before any engine runs.
func (r *Result[T]) Tally(changed func(c *Cluster, key kinds.Key, old, current T)) {
	r.tallies = append(r.tallies, changed)
}

// Give states the result for the subject that is being judged. It stands until the rule gives another.
func (r *Result[T]) Give(j *Judgement, value T) {
	var none T
	x := r.join.Of(j.Cluster)
	old := x.of(j.key)
	switch {
	case old == value:
		return
	case value == none:
		delete(x.byKey, j.key)
	case x.byKey == nil:
		x.byKey = map[kinds.Key]unique.Handle[T]{j.key: unique.Make(value)}
	default:
		x.byKey[j.key] = unique.Make(value)
	}
	Untracked(j.Cluster, func() {
		for _, tally := range r.tallies {
			tally(j.Cluster, j.key, old, value)
		}
	})
	r.changed.Touch(j.Cluster, j.key)
	if j.key != Whole {
		r.changed.Touch(j.Cluster, Whole)
	}
}

// Last is what the rule gave for its own subject when it last ran.
func (r *Result[T]) Last(j *Judgement) T { return r.join.Of(j.Cluster).of(j.key) }

// Of returns a subject's result.
func (r *Result[T]) Of(c *Cluster, key kinds.Key) T {
	r.changed.Read(c, key)
	return r.join.Of(c).of(key)
}

// All yields every result, in no order.
func (r *Result[T]) All(c *Cluster) iter.Seq2[kinds.Key, T] {
	r.changed.Read(c, Whole)
	return func(yield func(kinds.Key, T) bool) {
		for key, held := range r.join.Of(c).byKey {
			if !yield(key, held.Value()) {
				return
			}
		}
	}
}
