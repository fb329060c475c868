package engine

import (
	"hash/maphash"
	"sync/atomic"

	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/sets"
)

// Topic is how a Join tracks reads of what it keeps. Its getter calls Read and its Update calls Touch, so
// the rule that calls the getter runs again when the answer changes, and knows of neither.
type Topic[K comparable] struct {
	// PerSecond, if it is set, is how many readers are woken each second. It is for what changes all the time
	// and is costly to judge, such as the room on nodes, so that the work in a storm stays level.
	PerSecond int

	// number is given at the first use, by whichever engine that is.
	number atomic.Uint32
}

var topicsNumbered atomic.Uint32

// Read notes that the running rule, if there is one, depends on a key in a cluster.
func (t *Topic[K]) Read(c *Cluster, key K) { t.read(c.engine, &c.tables, key) }

// ReadFleet is Read for a key that all clusters share.
func (t *Topic[K]) ReadFleet(c *Cluster, key K) { t.read(c.engine, &c.engine.fleetTables, key) }

func (t *Topic[K]) read(e *Engine, in *tables, key K) {
	if j := &e.judgement; j.tracking {
		if t.number.Load() == 0 {
			t.number.CompareAndSwap(0, topicsNumbered.Add(1))
		}
		j.after.follows = append(j.after.follows, follow(e.followers.open(in, t.number.Load()), key))
	}
}

// Touch runs again the rules that read a key in a cluster.
func (t *Topic[K]) Touch(c *Cluster, key K) { t.touch(c.engine, c.tables, key) }

// TouchFleet runs again the rules, in any cluster, that read a key with ReadFleet.
func (t *Topic[K]) TouchFleet(c *Cluster, key K) { t.touch(c.engine, c.engine.fleetTables, key) }

func (t *Topic[K]) touch(e *Engine, in tables, key K) {
	table := in.of(t.number.Load())
	if len(e.followers[table]) == 0 {
		return
	}
	f := follow(table, key)
	if t.PerSecond > 0 {
		e.pace(f, t.PerSecond)
		return
	}
	readers := e.followers.of(f)
	for r := range readers.All() {
		r.wakeUp()
	}
}

// Readers is how many judgements have read a key.
func (t *Topic[K]) Readers(c *Cluster, key K) int {
	readers := c.engine.followers.of(follow(c.tables.of(t.number.Load()), key))
	return readers.Len()
}

// Untracked runs reads that a Topic of the caller's already stands for.
func Untracked(c *Cluster, read func()) {
	j := &c.engine.judgement
	was := j.tracking
	j.tracking = false
	read()
	j.tracking = was
}

// followed is one key of a topic in a cluster: the number of its table, then the key's hash. A collision would
// only run a rule once too often.
type followed uint64

var keySeed = maphash.MakeSeed()

func follow[K comparable](table uint32, key K) followed {
	return followed(table)<<32 | followed(uint32(maphash.Comparable(keySeed, key)))
}

// judges reports whether the running rule's own subject is this one. Reads of it need no record, since
// a subject is judged whenever it changes, so a rule that looks no further leaves nothing behind.
func (c *Cluster) judges(subjects *Subjects, key kinds.Key) bool {
	j := &c.engine.judgement
	return j.tracking && j.rule.Subjects == subjects && j.Cluster == c && j.key == key
}

// followers has a table for each topic in each cluster, so that the many changes which nothing follows do not have
// their keys hashed. The first table stays empty, and stands for a topic that was never read.
type followers []sets.Multi[uint32, *record]

// tables gives the places in followers of one cluster's tables, or of the fleet's, by the topic's number.
type tables []uint32

func (in tables) of(topic uint32) uint32 {
	if int(topic) >= len(in) {
		return 0
	}
	return in[topic]
}

func (all *followers) open(in *tables, topic uint32) uint32 {
	if in.of(topic) == 0 {
		*in = append(*in, make(tables, max(0, int(topic)+1-len(*in)))...)
		(*in)[topic], *all = uint32(len(*all)), append(*all, nil)
	}
	return (*in)[topic]
}

func (all followers) of(f followed) sets.Bag[*record] { return all[f>>32][uint32(f)] }

// set files a record under what it now follows, in place of what it did. Both lists are sorted.
func (all followers) set(r *record, follows []followed) {
	for old := r.follows; len(old)+len(follows) > 0; {
		switch {
		case len(old) == 0 || len(follows) > 0 && follows[0] < old[0]:
			all[follows[0]>>32].Add(uint32(follows[0]), r)
			follows = follows[1:]
		case len(follows) == 0 || old[0] < follows[0]:
			all[old[0]>>32].Remove(uint32(old[0]), r)
			old = old[1:]
		default:
			old, follows = old[1:], follows[1:]
		}
	}
}
