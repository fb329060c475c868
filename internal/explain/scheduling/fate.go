package scheduling

import (
	"cmp"
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/causes"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/plan"
)

// Fate is what becomes of a workload's pods on lost nodes, if nobody acts. It recovers only if all of them come back.
type Fate struct {
	Outlook event.Outlook
	// Back is how many are sure to.
	Back int
	// Constraint is what stops the others, or may. It is empty where only Doubt speaks.
	Constraint
	// Volume is the one that ties a pod down, and Zones are those that it is pinned to, if either is the cause.
	Volume *Volume
	Zones  []string
	Doubt  Doubt
}

// Doubt is why an outlook is unknown.
type Doubt uint8

// The doubts.
const (
	NoDoubt Doubt = iota
	// Contested pods compete with others, and chance decides.
	Contested
	// NodesMayBeDeleted is for a rule between pods that is met only while the lost Nodes are listed, or only once they are not.
	NodesMayBeDeleted
	// AutoscalerMayHelp and MayPreempt are for a pod that is stuck as things stand.
	AutoscalerMayHelp
	MayPreempt
	// OwnController is for a pod whose controller is not one of Kubernetes' own.
	OwnController
	// NotModelled is another scheduler, a ResourceClaim, or affinity to namespaces by their labels.
	NotModelled
	// NotSeen is a volume, or other namespaces' pods.
	NotSeen
)

// replacers are the controllers that replace a pod as soon as it is being deleted.
var replacers = []string{"ReplicaSet", "ReplicationController", "Deployment", "Job"}

// neverReplaced is the cause for a pod on a lost node that gets no replacement, and so needs no room.
func (f *forecast) neverReplaced(pod *kinds.Pod) event.FindingCause {
	switch {
	case pod.Node == "":
	case pod.Owner.Kind == "":
		return causes.PodWithoutController
	// The pods of a Node that has been deleted are collected.
	case f.Drain || !f.lists(pod.Node):
	case pod.Owner.Kind == "StatefulSet":
		return causes.PodNeverConfirmedDead
	case pod.Tolerates == kinds.Forever:
		return causes.PodNeverEvicted
	}
	return ""
}

func (f *forecast) fateOf(w *prospects) Fate {
	back := w.fewest
	for _, d := range w.lost {
		if fate := f.tiedDown(d); fate.Cause != "" {
			fate.Back = back
			return fate
		}
	}
	fate := f.placementFate(w)
	for _, d := range w.lost {
		if cause := f.neverReplaced(d.pod); cause != "" {
			return Fate{Outlook: event.Stuck, Back: back, Constraint: Constraint{Cause: cause, Holder: d.pod.Name}}
		}
		if v := f.heldVolume(d); v != nil && fate.Outlook != event.Stuck {
			return Fate{Outlook: event.Stuck, Constraint: Constraint{Cause: causes.VolumeNodeLost, Holder: d.pod.Name}, Volume: v}
		}
		if doubt := f.doubtAbout(d); doubt != NoDoubt && fate.Outlook == event.Recovers {
			fate = Fate{Outlook: event.OutlookUnknown, Doubt: doubt}
		}
	}
	return fate
}

// tiedDown is the fate of a pod that only the lost nodes can take, whatever nodes are added. It has no cause for any other.
func (f *forecast) tiedDown(d displaced) Fate {
	lost := func(zones []string) bool { return len(zones) > 0 && len(intersect(zones, f.Zones)) == len(zones) }
	for i := range d.volumes {
		v := &d.volumes[i]
		if v.State != Bound || !v.Tied || !v.reach.within(f.closed) {
			continue
		}
		if len(v.Nodes) > 0 {
			return Fate{Outlook: event.Stuck, Constraint: Constraint{Cause: causes.VolumeNodeGone}, Volume: v}
		}
		if lost(v.Zones) || !f.MayAddNodes {
			return Fate{Outlook: event.Stuck, Constraint: Constraint{Cause: causes.ZoneHasNoNode}, Volume: v}
		}
	}
	if len(d.selectors) == 0 || !d.selection.within(f.closed) {
		return Fate{}
	}
	p, zones := d.placement, []string(nil)
	if HasZoneConstraint(p) {
		zones = d.podZones(nil)
	}
	if f.MayAddNodes && !lost(zones) && len(NodesNamedBy(p)) == 0 {
		return Fate{}
	}
	fate := Fate{Outlook: event.Stuck, Constraint: Constraint{Cause: causes.NodeSelectorMismatch, Detail: SpellSelection(p)}}
	if !d.pinnedTo(plan.AnyZone).selection.within(f.closed) {
		fate.Zones = zones
	}
	if p.Affinity != nil && !f.withLabels(p.NodeSelector).within(f.closed) {
		fate.Cause = causes.NodeAffinityMismatch
	}
	return fate
}

// placementFate is what the trials say.
func (f *forecast) placementFate(w *prospects) Fate {
	if w.fewest == len(w.replaced) && !w.contested {
		return Fate{Outlook: event.Recovers, Back: w.fewest}
	}
	var first solo
	blocked := 0
	for _, after := range f.aftermaths {
		if s := f.alone(w, after); s.blocker != nil {
			if blocked++; blocked == 1 {
				first = *s
			}
		}
	}
	fate := Fate{Outlook: event.OutlookUnknown, Back: w.fewest, Doubt: Contested}
	if blocker := cmp.Or(first.blocker, w.blocker); blocker != nil {
		fate.Constraint = blocker.Constraint
	}
	switch {
	case blocked == 0:
		fate.Back = min(fate.Back, len(w.replaced)-1)
	case blocked < len(f.aftermaths):
		fate.Doubt = NodesMayBeDeleted
	case w.most == len(w.replaced) || f.followsDisplaced(first.blocked):
	case f.mayPreempt(first.blocked):
		fate.Doubt = MayPreempt
	// A rule over zones needs another zone, which an autoscaler does not open.
	case f.MayAddNodes && (len(f.Zones) == 0 || !IsZoneKey(fate.TopologyKey)):
		fate.Doubt = AutoscalerMayHelp
	default:
		fate.Outlook, fate.Doubt = event.Stuck, NoDoubt
	}
	return fate
}

// followsDisplaced reports whether the pod's affinity is to another that moves, which may end up anywhere.
func (f *forecast) followsDisplaced(d displaced) bool {
	for i := range d.placement.Attraction {
		t := podTerm{&d.placement.Attraction[i], d.pod.Namespace}
		if slices.ContainsFunc(f.pods, func(o displaced) bool {
			return o.workload != d.workload && f.workloads[o.workload].most > 0 && t.matches(o.pod)
		}) {
			return true
		}
	}
	return false
}

// mayPreempt reports whether a node that is large enough for the pod, and open to it, has one of a lower priority.
func (f *forecast) mayPreempt(d displaced) bool {
	if f.lowest == nil {
		f.lowest = slices.Repeat([]int32{math.MaxInt32}, len(f.nodes))
		for _, pod := range f.placed {
			f.lowest[pod.node] = min(f.lowest[pod.node], pod.Priority)
		}
	}
	for i := range survivors(d.reach.and(d.selection), d.closed, d.resourceFilters(true)).all() {
		if f.lowest[i] < d.pod.Priority {
			return true
		}
	}
	return false
}

// heldVolume is one that a pod on an unreachable node keeps from its replacement. Kubernetes does not detach it,
// nor count it as free, until that pod has ended, which nothing confirms.
func (f *forecast) heldVolume(d displaced) *Volume {
	for i := range d.volumes {
		v := &d.volumes[i]
		if v.State != Bound || !f.lists(d.pod.Node) || f.Drain {
			continue
		}
		if v.Attached && Exclusive(v.Claim) || slices.Contains(v.Claim.Modes, corev1.ReadWriteOncePod) {
			return v
		}
	}
	return nil
}

// doubtAbout is why a pod that finds a node in the model may still not come back.
func (f *forecast) doubtAbout(d displaced) Doubt {
	undecidable := func(term corev1.PodAffinityTerm) bool { return !podTerm{&term, ""}.decidable() }
	switch p := d.placement; {
	case d.has(Unseen) || d.has(Missing) || d.has(Unbound) || d.has(Static) || f.RoomUnseen && len(slices.Collect(demandsOf(d.pod.Shape))) > 1:
		return NotSeen
	case p.Scheduler != "" || len(p.Devices) > 0 || slices.ContainsFunc(p.Attraction, undecidable) || slices.ContainsFunc(d.pod.AntiAffinity, undecidable):
		return NotModelled
	case d.pod.Node != "" && !f.Drain && !slices.Contains(replacers, d.pod.Owner.Kind):
		return OwnController
	}
	return NoDoubt
}
