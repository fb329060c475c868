package scheduling

import (
	"encoding/binary"
	"hash/maphash"
	"iter"
	"math/bits"
)

// nodeSet has a bit for each of a Cluster's nodes, so that a filter over 2,000 nodes costs 32 words.
// Sets are shared and never changed once built.
type nodeSet []uint64

// noNodes is the empty set of any cluster of up to 16,384 nodes.
var noNodes = make(nodeSet, 256)

func (s nodeSet) add(i int)      { s[i/64] |= 1 << (i % 64) }
func (s nodeSet) has(i int) bool { return s[i/64]&(1<<(i%64)) != 0 }
func (s nodeSet) empty() bool    { return !s.meets(s) }

// and, or and without return an operand where that is the answer, as it mostly is.
func (s nodeSet) and(o nodeSet) nodeSet {
	switch {
	case s.within(o):
		return s
	case o.within(s):
		return o
	case !s.meets(o):
		return s.without(s)
	}
	return s.combine(o, func(a, b uint64) uint64 { return a & b })
}

func (s nodeSet) or(o nodeSet) nodeSet {
	switch {
	case s.within(o):
		return o
	case o.within(s):
		return s
	}
	return s.combine(o, func(a, b uint64) uint64 { return a | b })
}

func (s nodeSet) without(o nodeSet) nodeSet {
	switch {
	case !s.meets(o):
		return s
	case s.within(o) && len(s) <= len(noNodes):
		return noNodes[:len(s)]
	}
	return s.combine(o, func(a, b uint64) uint64 { return a &^ b })
}

func (s nodeSet) combine(o nodeSet, word func(a, b uint64) uint64) nodeSet {
	result := make(nodeSet, len(s))
	for i := range result {
		result[i] = word(s[i], o[i])
	}
	return result
}

func (s nodeSet) meets(o nodeSet) bool {
	for i := range s {
		if s[i]&o[i] != 0 {
			return true
		}
	}
	return false
}

func (s nodeSet) within(o nodeSet) bool {
	for i := range s {
		if s[i]&^o[i] != 0 {
			return false
		}
	}
	return true
}

func (s nodeSet) countIn(o nodeSet) (n int) {
	for i := range s {
		n += bits.OnesCount64(s[i] & o[i])
	}
	return n
}

func (s nodeSet) count() int { return s.countIn(s) }

func (s nodeSet) all() iter.Seq[int] { return s.from(0) }

// from yields the members after the first skip.
func (s nodeSet) from(skip int) iter.Seq[int] {
	return func(yield func(int) bool) {
		left := skip
		for i, word := range s {
			if n := bits.OnesCount64(word); n <= left {
				left -= n
				continue
			}
			for ; word != 0; word &= word - 1 {
				if left > 0 {
					left--
				} else if !yield(i*64 + bits.TrailingZeros64(word)) {
					return
				}
			}
		}
	}
}

// setKey stands for a set in a map. It is a 64-bit hash, and one Cluster sees some thousands of sets.
type setKey uint64

var seed = maphash.MakeSeed()

func (s nodeSet) key() setKey {
	key := make([]byte, 0, 1024)
	for _, word := range s {
		key = binary.LittleEndian.AppendUint64(key, word)
	}
	return setKey(maphash.Bytes(seed, key))
}
