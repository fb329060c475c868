package scheduling

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
)

// aftermath is what becomes of the closed nodes, which matters to the rules between pods.
type aftermath uint8

const (
	// unreachable nodes still count as domains for spread, and their pods, which never end, for affinity.
	unreachable aftermath = iota
	// deleted nodes are gone with their pods.
	deleted
	// drained nodes still count as domains, and their pods are gone.
	drained
)

// trial is how a Cluster differs from the one that it was made from. It holds only the pods that it has placed
// itself, so that trying out the loss of one node does not cost a pass over all pods.
type trial struct {
	before    *Cluster
	closed    nodeSet
	aftermath aftermath
	// filled are the nodes that have been given a pod.
	filled nodeSet
	shorts memo[demand, *shortage]
}

// shortage is the nodes that cannot meet a demand, once so many of a trial's pods have been placed. It is changed in place.
type shortage struct {
	nodes  nodeSet
	placed int
}

func (c *Cluster) newTrial(closed nodeSet, after aftermath) *Cluster {
	return &Cluster{nodeIndex: c.nodeIndex, trial: &trial{before: c, closed: closed, aftermath: after, filled: c.newSet()}}
}

// endTrial gives back the rooms that it was lent, as they were.
func (c *Cluster) endTrial() {
	for resource, lent := range c.rooms {
		own := c.trial.before.room(resource)
		for i := range c.trial.filled.all() {
			lent.free[i] = own.free[i]
		}
		own.spare = append(own.spare, lent)
	}
}

// remaining gives, in a list of its own, those of the earlier pods that the scheduler still sees.
func (t *trial) remaining(pods []placed) []placed {
	return slices.DeleteFunc(slices.Clone(pods), func(pod placed) bool { return t.aftermath != unreachable && t.closed.has(pod.node) })
}

func (c *Cluster) shortInTrial(d demand) nodeSet {
	if d.whole || len(c.placed) == 0 {
		return c.trial.before.short(d)
	}
	s := c.trial.shorts.get(d, func() *shortage { return &shortage{nodes: slices.Clone(c.trial.before.short(d))} })
	free := c.room(d.Name).free
	check := func(node int) {
		if free[node] < d.Value {
			s.nodes.add(node)
		}
	}
	if news := c.placed[s.placed:]; len(news) < len(c.nodes) {
		for _, pod := range news {
			check(pod.node)
		}
	} else {
		for node := range c.trial.filled.all() {
			check(node)
		}
	}
	s.placed = len(c.placed)
	return s.nodes
}

// add puts a pod on a node of a trial, and keeps up the indexes that have been built.
func (c *Cluster) add(pod *kinds.Pod, node int) {
	// It stands for its replacement, which is not terminating.
	p := placed{&kinds.Pod{Meta: kinds.Meta{Key: pod.Key}, Shape: pod.Shape}, node}
	for q := range demandsOf(pod.Shape) {
		c.room(q.Name).free[node] -= q.Value
	}
	c.groupsOf(pod.Namespace).add(p)
	if c.repellers != nil {
		c.repellers.add(p)
	}
	if c.hostPorts != nil {
		c.addHostPorts(p)
	}
	c.placed = append(c.placed, p)
	c.trial.filled.add(node)
	c.matches, c.domains, c.skews, c.extremes, c.firsts = nil, nil, nil, nil, nil
}

// strategy is one way in which the scheduler might go about it. The order in which replacements are made is chance,
// and so is much of the scoring.
type strategy struct {
	// size is 1 to take small pods first, -1 large ones, and 0 any order.
	size int
	// fill is 1 to prefer the fullest node, -1 the emptiest, and 0 any.
	fill int
}

// strategies has the extremes first, and among them the default scoring.
var strategies = []strategy{{1, -1}, {-1, -1}, {1, 1}, {-1, 1}, {0, -1}, {0, 0}, {0, -1}, {0, 0}, {0, -1}, {0, 0}, {0, -1}, {0, 1}}

func (s strategy) order(pods []displaced, random *rand.Rand) []displaced {
	pods = slices.Clone(pods)
	random.Shuffle(len(pods), func(i, j int) { pods[i], pods[j] = pods[j], pods[i] })
	slices.SortStableFunc(pods, func(a, b displaced) int {
		x, y := a.pod.Requests, b.pod.Requests
		return s.size * cmp.Or(cmp.Compare(x.MilliCPU, y.MilliCPU), cmp.Compare(x.Memory, y.Memory))
	})
	return pods
}

// choose scores only some of the nodes, as the scheduler does in a large cluster.
func (s strategy) choose(c *Cluster, takers nodeSet, random *rand.Rand) (best int) {
	const mostScored = 32
	cpu, memory := c.room(CPU), c.room(Memory)
	skip, scored, bestScore := random.IntN(max(1, takers.count()-mostScored+1)), 0, 0.0
	for i := range takers.from(skip) {
		free := float64(cpu.free[i])/float64(cpu.allocatable[i]) + float64(memory.free[i])/float64(memory.allocatable[i])
		if score := -float64(s.fill)*free + random.Float64()/1000; scored == 0 || score > bestScore {
			best, bestScore = i, score
		}
		if scored++; scored == mostScored {
			break
		}
	}
	return best
}
