package joins

import (
	"maps"
	"slices"

	"github.com/kubectl-fleet/kubectl-fleet/internal/engine"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
)

// NodeState is what the rule that judges Nodes concludes of one.
type NodeState struct {
	Health Health
	Zone   string
	Notice Notice
	Fault  Fault
	// DropsTraffic is set when its ready endpoints cannot be trusted to answer.
	DropsTraffic bool
}

// Health is how a node is counted.
type Health uint8

// The ways in which a node is counted. Passing is joining or leaving.
const (
	Uncounted Health = iota
	Ready
	Passing
	Silent
	Lost
)

// Fault files a node that has a finding above info with others like it. The zero value is none.
type Fault struct {
	Severity event.Severity
	// Shared names the cause, and is empty where nothing shows that another node has the same one.
	Shared, Zone string
	// Lost is set when it counts towards the loss of its zone, and Closed when it takes no pods.
	Lost, Closed bool
}

// NodeStates are given by the rule that judges Nodes. The getters here count them, at a cost that does not grow with the nodes.
var NodeStates = engine.NewResult[NodeState]()

var (
	zonesChanged, faultsChanged engine.Topic[kinds.Key]
	// faultyPassed is touched with each value that nodeTable.faulty takes or leaves.
	faultyPassed engine.Topic[int]
)

func init() { NodeStates.Tally(countNode) }

func countNode(c *engine.Cluster, key kinds.Key, old, current NodeState) {
	x := nodeIndex.Of(c)
	if old.Health != current.Health || old.Zone != current.Zone {
		x.countInZone(old, -1)
		x.countInZone(current, +1)
		zonesChanged.Touch(c, engine.Whole)
	}
	if old.Fault != current.Fault {
		x.refile(c, key.Name, old.Fault, current.Fault)
	}
	n, lost := x.node(key.Name), current.Health >= Silent
	if lost != (old.Health >= Silent) {
		nodesChanged.Touch(c, engine.Whole)
	}
	n.Health, n.Faulty, n.Notice, n.WasLost = current.Health, current.Fault != Fault{}, current.Notice, lost
	if n.dropsTraffic != current.DropsTraffic {
		n.dropsTraffic = current.DropsTraffic
		for slice := range n.slices.All() {
			x.countOnLost(c, slice, n.dropsTraffic)
		}
	}
	nodeChanged.Touch(c, key)
	x.prune(n)
}

func (x *nodeTable) countInZone(s NodeState, by int) {
	if s.Health == Uncounted {
		return
	}
	zone := x.zones[s.Zone]
	*[...]*int{Ready: &zone.Ready, Passing: &zone.Passing, Silent: &zone.Silent, Lost: &zone.Lost}[s.Health] += by
	zone.Name = s.Zone
	if x.zones[s.Zone] = zone; zone.Total() == 0 {
		delete(x.zones, s.Zone)
	}
}

func (x *nodeTable) refile(c *engine.Cluster, name string, old, current Fault) {
	before := x.faulty
	if at, found := slices.BinarySearch(x.faults[old], name); found {
		if x.faults[old], x.faulty = slices.Delete(x.faults[old], at, at+1), x.faulty-1; len(x.faults[old]) == 0 {
			delete(x.faults, old)
		}
	}
	if current != (Fault{}) {
		at, _ := slices.BinarySearch(x.faults[current], name)
		x.faults[current], x.faulty = slices.Insert(x.faults[current], at, name), x.faulty+1
	}
	if faultsChanged.Touch(c, engine.Whole); x.faulty != before {
		faultyPassed.Touch(c, before)
		faultyPassed.Touch(c, x.faulty)
	}
}

// ZoneCounts counts each zone's nodes, in the order of the zones' names.
func ZoneCounts(c *engine.Cluster) (zones []event.Zone) {
	zonesChanged.Read(c, engine.Whole)
	x := nodeIndex.Of(c)
	for _, name := range slices.Sorted(maps.Keys(x.zones)) {
		zones = append(zones, x.zones[name])
	}
	return zones
}

// FewFaulty reports whether at most so many nodes have a Fault, if the one that is being judged has one.
func FewFaulty(j *engine.Judgement, most int) bool {
	faultyPassed.Read(j.Cluster, most)
	faulty := nodeIndex.Of(j.Cluster).faulty
	return faulty < most || faulty == most && NodeStates.Last(j).Fault != Fault{}
}

// NodeGroup is some of the nodes that have a Fault.
type NodeGroup struct {
	// First holds as many names, in order, as a finding can refer to.
	First                  []string
	Size, Critical, Closed int
}

// GroupFaults gives the nodes whose faults are wanted: all of them, and by the cause that they share.
func GroupFaults(c *engine.Cluster, wanted func(Fault) bool) (all NodeGroup, byCause map[string]NodeGroup) {
	faultsChanged.Read(c, engine.Whole)
	byCause = map[string]NodeGroup{}
	for f, names := range nodeIndex.Of(c).faults {
		if !wanted(f) {
			continue
		}
		if all = all.with(f, names); f.Shared != "" {
			byCause[f.Shared] = byCause[f.Shared].with(f, names)
		}
	}
	return all, byCause
}

func (g NodeGroup) with(f Fault, names []string) NodeGroup {
	g.First = append(g.First, names[:min(len(names), event.MaxRelated)]...)
	slices.Sort(g.First)
	g.First, g.Size = g.First[:min(len(g.First), event.MaxRelated)], g.Size+len(names)
	if f.Severity == event.Critical {
		g.Critical += len(names)
	}
	if f.Closed {
		g.Closed += len(names)
	}
	return g
}

// Departure is how a node is going.
type Departure uint8

// The departures, from the weakest sign to the strongest.
const (
	Staying Departure = iota
	Cordoned
	Drained
	ScaledDown
	ShuttingDown
	Preempted
)

var departureWords = [...]struct{ brief, sentence string }{
	Cordoned:     {"cordoned", "is cordoned"},
	Drained:      {"being drained", "is being drained"},
	ScaledDown:   {"being scaled down", "is being removed by an autoscaler"},
	ShuttingDown: {"shutting down", "is shutting down"},
	Preempted:    {"preemption notice", "is about to be taken away by its provider"},
}

// Brief is for a row.
func (d Departure) Brief() string { return departureWords[d].brief }

// Sentence follows the node's name.
func (d Departure) Sentence() string { return departureWords[d].sentence }

// Forced reports whether the node goes whether or not its pods have moved.
func (d Departure) Forced() bool { return d >= ShuttingDown }

// Notice is a sign that a node is leaving, with the evidence for it.
type Notice struct {
	Departure
	Evidence string
	// Since is when it was given, if the sign says.
	Since kinds.Time
	// Boot identifies the Node and the boot that it was given for, since a preempted machine can come back under its old name.
	Boot [2]string
}
