package scheduling

import (
	"math/rand/v2"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
)

// Outage is the loss of some nodes. Those that are not Ready already are lost with them.
type Outage struct {
	Nodes []string
	// Zones are those that are lost whole, so that no node can be added there.
	Zones []string
	// Drain is set when the nodes are cordoned and their pods evicted. Otherwise they stop answering.
	Drain bool
	// MayAddNodes is set when something may add nodes, and RoomUnseen when some namespaces' pods cannot be seen.
	MayAddNodes, RoomUnseen bool
	// OnlyOutlook is for a caller that reads no more of each Fate.
	OnlyOutlook bool
}

// displaced is a pod whose replacement needs a node.
type displaced struct {
	// candidate does not reach the lost nodes.
	candidate
	workload int
}

// in is the same pod in a trial.
func (d displaced) in(trial *Cluster) candidate {
	if d.mindsOtherPods() || len(trial.placed) > 0 {
		d.profile = d.with(trial, d.placement)
	}
	return d.candidate
}

// takersIn builds no filters for a pod from which the others can take only room, as most are.
func (d displaced) takersIn(trial *Cluster) nodeSet {
	if d.mindsOtherPods() || len(trial.repellingHere(d.pod)) > 0 || slices.ContainsFunc(d.pod.Declared, func(p kinds.ContainerPort) bool { return p.HostPort != 0 }) {
		return d.in(trial).takers()
	}
	takers := d.takers()
	for q := range demandsOf(d.pod.Shape) {
		takers = takers.without(trial.short(demand{q, false}))
	}
	return takers
}

// forecast gathers what the trials of one outage show.
type forecast struct {
	*Cluster
	Outage
	closed     nodeSet
	aftermaths []aftermath
	pods       []displaced
	workloads  []prospects
	random     *rand.Rand
}

// prospects are one workload's.
type prospects struct {
	// lost are its pods on the lost nodes, and replaced those of them that get a replacement.
	lost, replaced []displaced
	// fewest and most are how many of those found a node, over all trials.
	fewest, most int
	// contested is set if it took the last room on a node that another pod then lacked.
	contested bool
	// blocker is what stopped it in some trial.
	blocker *Explanation
	alone   [drained + 1]*solo
}

// solo is how a workload fares when its pods are placed before all others.
type solo struct {
	placed int
	// blocker is what stops blocked, the first pod that finds no node. wanted is the nodes that its pods could have had.
	blocker *Explanation
	blocked displaced
	wanted  nodeSet
}

// Forecast says what becomes of each workload's pods on the lost nodes. They are placed together, since they compete
// for the room, and in several ways, since the scheduler's order is chance. Where the ways disagree, the outlook is unknown.
// An Input with no Placement has its pod's. A pod with no node counts as a replacement that has been made.
func (c *Cluster) Forecast(o Outage, workloads [][]Input) []Fate {
	f := &forecast{Cluster: c, Outage: o, closed: c.named(o.Nodes...).or(c.notReady), aftermaths: []aftermath{drained},
		workloads: make([]prospects, len(workloads)), random: rand.New(rand.NewPCG(1, 1))} //nolint:gosec // The same question must get the same answer.
	for i, pods := range workloads {
		w := &f.workloads[i]
		w.lost, w.replaced = make([]displaced, 0, len(pods)), make([]displaced, 0, len(pods))
		for _, in := range pods {
			if in.Cluster = c; in.Placement == nil {
				in.Placement = c.placementOf(in.Pod)
			}
			d := displaced{newCandidate(in), i}
			d.reach = d.reach.without(f.closed)
			if w.lost = append(w.lost, d); f.neverReplaced(d.pod) == "" {
				w.replaced = append(w.replaced, d)
			}
		}
		w.fewest, f.pods = len(w.replaced), append(f.pods, w.replaced...)
	}
	if !o.Drain && slices.ContainsFunc(f.pods, displaced.mindsOtherPods) {
		f.aftermaths = []aftermath{unreachable, deleted}
	}
	f.runTrials()
	fates := make([]Fate, len(workloads))
	for i := range fates {
		fates[i] = f.fateOf(&f.workloads[i])
	}
	return fates
}

func (f *forecast) runTrials() {
	// A pod that has either no node at all, or more than the others could fill, needs no trial.
	if !slices.ContainsFunc(f.pods, func(d displaced) bool {
		takers := d.open.countIn(d.reach)
		return d.mindsOtherPods() || takers > 0 && takers <= len(f.pods)
	}) {
		for _, d := range f.pods {
			if w := &f.workloads[d.workload]; d.open.meets(d.reach) {
				w.most++
			} else {
				w.fewest--
			}
		}
		return
	}
	// Among many pods, chance evens out.
	const many, extremes = 200, 4
	for i, s := range strategies {
		tight := false
		for _, after := range f.aftermaths {
			tight = f.try(s, after) || tight
		}
		if i == 0 && !tight || i+1 == extremes && len(f.pods) > many {
			break
		}
	}
}

// placementOf unpacks a placement once for all the pods that have it, but for one that names the pod's own node.
func (c *Cluster) placementOf(pod *kinds.Pod) *kinds.Placement {
	if pod.Node != "" {
		if p := c.placements.get(pod.Packed, pod.Placement); !slices.ContainsFunc(termsOf(p), func(t corev1.NodeSelectorTerm) bool { return len(t.MatchFields) > 0 }) {
			return p
		}
	}
	return pod.Placement()
}

// LostZones gives the zones that have no Ready node.
func (c *Cluster) LostZones() (names []string) {
	for _, zone := range c.zones {
		if zone.nodes.within(c.notReady) {
			names = append(names, zone.name)
		}
	}
	return names
}

func (d displaced) mindsOtherPods() bool {
	return len(d.spread)+len(d.affinity)+len(d.conflicts) > 0
}

// try places all the pods in one way. It reports whether another way could end differently, which it cannot where
// each pod has either no node at all, or more than the others could fill.
func (f *forecast) try(s strategy, after aftermath) (tight bool) {
	trial, placed := f.newTrial(f.closed, after), make([]int, len(f.workloads))
	defer trial.endTrial()
	var seated []displaced
	// A pod that finds no node is tried again once others have moved, as its affinity or spread may then be met.
	for waiting, progress := s.order(f.pods, f.random), true; progress; {
		before := len(seated)
		waiting = slices.DeleteFunc(waiting, func(d displaced) bool {
			takers := d.takersIn(trial)
			if takers.empty() {
				return false
			}
			tight = tight || takers.count() <= len(f.pods) || len(d.placement.Attraction) > 0
			trial.add(d.pod, s.choose(trial, takers, f.random))
			placed[d.workload]++
			seated = append(seated, d)
			return true
		})
		if progress = len(seated) > before && len(waiting) > 0; !progress {
			tight = f.blame(trial, waiting, seated, placed) || tight
		}
	}
	for i := range f.workloads {
		w := &f.workloads[i]
		w.fewest, w.most = min(w.fewest, placed[i]), max(w.most, placed[i])
	}
	return tight
}

// blame notes what stopped the pods that are left, and which workloads might have been left in their place.
// It reports whether any was crowded out.
func (f *forecast) blame(trial *Cluster, left, seated []displaced, placed []int) bool {
	wanted := f.none
	for _, d := range left {
		w := &f.workloads[d.workload]
		if alone := f.alone(w, trial.trial.aftermath); alone.placed > placed[d.workload] {
			if wanted = wanted.or(alone.wanted); w.blocker == nil {
				w.blocker = f.blockerOf(d, trial)
			}
		}
	}
	for i, d := range seated {
		w := &f.workloads[d.workload]
		if !w.contested && wanted.has(trial.placed[i].node) && d.takersIn(trial).empty() {
			if w.contested = true; w.blocker == nil {
				w.blocker = f.blockerOf(d, trial)
			}
		}
	}
	return !wanted.empty()
}

// undescribed stands for a blocker that nobody will read.
var undescribed = &Explanation{}

func (f *forecast) blockerOf(d displaced, trial *Cluster) *Explanation {
	// Whether an autoscaler can help after the loss of a zone depends on the blocker.
	if f.OnlyOutlook && (!f.MayAddNodes || len(f.Zones) == 0) {
		return undescribed
	}
	return d.in(trial).explain(f.all.without(f.closed))
}

func (f *forecast) alone(w *prospects, after aftermath) *solo {
	if w.alone[after] != nil {
		return w.alone[after]
	}
	trial, s := f.newTrial(f.closed, after), &solo{wanted: f.none}
	defer trial.endTrial()
	for _, d := range w.replaced {
		if takers := d.takersIn(trial); !takers.empty() {
			trial.add(d.pod, strategies[0].choose(trial, takers, f.random))
			s.placed, s.wanted = s.placed+1, s.wanted.or(takers)
		} else if s.blocker == nil {
			s.blocker, s.blocked = f.blockerOf(d, trial), d
		}
	}
	w.alone[after] = s
	return s
}

// Crowded reports whether the pods on the nodes that are not Ready need most of the room that the others have left.
// It is for a caller that forecasts one workload at a time, and so cannot see them compete.
func (c *Cluster) Crowded() bool {
	if c.crowded == nil {
		needed := map[string]int64{}
		for _, pod := range c.placed {
			if c.notReady.has(pod.node) && pod.IsWork() && !pod.Deleting() {
				for q := range demandsOf(pod.Shape) {
					needed[q.Name] += q.Value
				}
			}
		}
		open, crowded := c.all, false
		for _, b := range c.barriersTo(nil) {
			open = open.without(b.nodes)
		}
		for resource, amount := range needed {
			free := 0.0
			for i := range open.all() {
				free += float64(max(0, c.room(resource).free[i]))
			}
			// Pods do not fill nodes to the brim.
			crowded = crowded || float64(amount) > 0.8*free
		}
		c.crowded = &crowded
	}
	return *c.crowded
}
