package scheduling

import (
	"cmp"
	"iter"
	"math"
	"slices"

	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
)

// The resources that every node has, by their names in a pod's requests. CPU is counted in thousandths.
const (
	CPU    = "cpu"
	Memory = "memory"
	Pods   = "pods"
)

// demand is an amount of a resource, to be found free on a node or, with whole, on an empty one.
type demand struct {
	kinds.Quantity
	whole bool
}

// demandsOf yields what a pod needs some of.
func demandsOf(pod *kinds.Shape) iter.Seq[kinds.Quantity] {
	return func(yield func(kinds.Quantity) bool) {
		usual := [...]kinds.Quantity{{Name: CPU, Value: pod.Requests.MilliCPU}, {Name: Memory, Value: pod.Requests.Memory}, {Name: Pods, Value: 1}}
		for _, part := range [...][]kinds.Quantity{usual[:2], pod.OtherRequests, usual[2:]} {
			for _, q := range part {
				if q.Value > 0 && !yield(q) {
					return
				}
			}
		}
	}
}

func amountOf(resource string, usual kinds.Amount, pods int64, others []kinds.Quantity) int64 {
	switch resource {
	case CPU:
		return usual.MilliCPU
	case Memory:
		return usual.Memory
	case Pods:
		return pods
	}
	return kinds.ValueOf(others, resource)
}

func requestOf(pod *kinds.Shape, resource string) int64 {
	return amountOf(resource, pod.Requests, 1, pod.OtherRequests)
}

// room is one resource on every node.
type room struct {
	allocatable, free []int64
	// spare holds the copies that trials have given back, since a copy for each would be most of a forecast's cost.
	spare []*room
}

// lend gives a copy that a trial may change.
func (r *room) lend() *room {
	if last := len(r.spare) - 1; last >= 0 {
		lent := r.spare[last]
		r.spare = r.spare[:last]
		return lent
	}
	return &room{allocatable: r.allocatable, free: slices.Clone(r.free)}
}

// unstated is the allocatable of a node whose status does not give it.
const unstated = math.MaxInt64

func (c *Cluster) room(resource string) *room {
	return c.rooms.get(resource, func() *room {
		if c.trial != nil {
			return c.trial.before.room(resource).lend()
		}
		r := &room{allocatable: make([]int64, len(c.nodes))}
		// A node that states its CPU and not a device has none of that device.
		device := resource != CPU && resource != Memory && resource != Pods && resource != "ephemeral-storage"
		for i, n := range c.nodes {
			if r.allocatable[i] = amountOf(resource, n.Allocatable, n.MaxPods, n.OtherAllocatable); !device || n.Allocatable.MilliCPU == 0 {
				r.allocatable[i] = cmp.Or(r.allocatable[i], unstated)
			}
		}
		r.free = slices.Clone(r.allocatable)
		for _, pod := range c.placed {
			r.free[pod.node] -= requestOf(pod.Shape, resource)
		}
		return r
	})
}

// short gives the nodes that cannot meet a demand.
func (c *Cluster) short(d demand) nodeSet {
	if c.trial != nil {
		return c.shortInTrial(d)
	}
	return c.shortages.get(d, func() nodeSet {
		if d.Value > c.most(d.Name, c.all).allocatable {
			return c.all
		}
		r, set := c.room(d.Name), c.newSet()
		amounts := r.free
		if d.whole {
			amounts = r.allocatable
		}
		for i, amount := range amounts {
			if amount < d.Value {
				set.add(i)
			}
		}
		return set
	})
}

// extreme is the most of a resource that any of some nodes has.
type extreme struct {
	free, allocatable int64
	// freest is the node with the most free.
	freest string
}

type resourceOn struct {
	resource string
	nodes    setKey
}

func (c *Cluster) most(resource string, among nodeSet) extreme {
	return c.extremes.get(resourceOn{resource, among.key()}, func() (e extreme) {
		r := c.room(resource)
		for i := range among.all() {
			if e.allocatable = max(e.allocatable, r.allocatable[i]); e.freest == "" || r.free[i] > e.free {
				e.free, e.freest = max(r.free[i], 0), c.nodes[i].Name
			}
		}
		return e
	})
}
