package scheduling

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/plan"
)

// PinInput is a pod of the workload that would be pinned.
type PinInput struct {
	Input
	// Kind is that of the workload, and empty for a pod that has none.
	Kind string
	// Zone is the one asked for. Empty means the one that works.
	Zone string
	// Others are the claims of a StatefulSet's other ordinals, with those kept after a scale-down.
	Others []Mount
	// Running is set when the pod has started, which shows that its volumes attach where it is.
	Running bool
}

// PinResult says whether a pin helps, and which.
type PinResult struct {
	plan.Verdict
	// Zone is the one asked for, or else the best. Key is the label under which its nodes carry it.
	// Both are empty when no zone stands out.
	Zone, Key string
	// NeedsZone is set when a pin helps, but only the operator can know the zone.
	NeedsZone bool
	// ImmediateClass is the class of a claim that needs a zonal WaitForFirstConsumer class instead of a pin.
	ImmediateClass string
	Cautions       []string
	Choices        []plan.ZoneChoice
	// Now is where the pod fits as it is.
	Now Result
}

// Pin judges pinning a workload to a zone. The scheduler already keeps a pod beside its volumes,
// so a pin helps only where it replaces a wrong constraint or supplies a zone that nothing states.
func Pin(in PinInput) PinResult {
	p := pinning{candidate: newCandidate(in.Input), in: in}
	p.Now = p.evaluate()
	// Another ordinal's claim that has no volume to stand beside is no worse off for a pin.
	others := slices.DeleteFunc(p.locateAll(in.Others), func(v Volume) bool { return v.State == Missing || v.State == Static })
	p.claims = slices.Concat(p.volumes, others)
	p.Choices = p.choices()
	if p.Zone = in.Zone; p.Zone == "" {
		p.Zone = p.bestZone()
	}
	if p.Zone != "" {
		p.Key = p.zoneKey(p.Zone)
	}
	judges := []func() plan.Verdict{p.judgeClaims, p.judgeZone, p.judgeGain}
	if p.Zone == plan.AnyZone {
		judges = []func() plan.Verdict{p.judgeUnpin}
	}
	for p.Verdict = Pinnable(in.Kind); p.Judgement == ""; judges = judges[1:] {
		p.Verdict = judges[0]()
	}
	if p.Now.Pinned && p.nodesKnown {
		p.Choices = append(p.Choices, plan.ZoneChoice{Zone: plan.AnyZone, Nodes: len(p.nodes), UsableNodes: p.unpinnedTakers().count(), Works: p.judgeUnpin().Judgement == plan.Helps})
	}
	if p.has(Missing) || p.has(Unseen) || p.has(Unbound) {
		for i := range p.Choices {
			p.Choices[i].Works = false
		}
	}
	p.caution()
	return p.PinResult
}

type pinning struct {
	candidate
	PinResult
	in PinInput
	// claims are the pod's volumes with the other ordinals'.
	claims []Volume
}

func verdict(judgement plan.Judgement, why, instead string) plan.Verdict {
	return plan.Verdict{Judgement: judgement, Why: why, Instead: instead}
}

func (p *pinning) choices() (choices []plan.ZoneChoice) {
	for _, name := range p.zoneNames(p.claims) {
		zone := p.Now.Zone(name)
		choice := plan.ZoneChoice{Zone: name, Nodes: zone.Nodes, UsableNodes: zone.Usable, Works: p.works(name)}
		for i := range p.claims {
			if v := &p.claims[i]; v.Tied && v.State != Waiting && v.allowsZone(name, p.Cluster) {
				choice.Volumes = append(choice.Volumes, v.Name)
			}
		}
		choices = append(choices, choice)
	}
	return choices
}

func (p *pinning) works(zone string) bool {
	return !slices.ContainsFunc(p.claims, func(v Volume) bool { return !v.allowsZone(zone, p.Cluster) }) && p.inZone(zone).and(p.reach).meets(p.pinnedTo(zone).open)
}

// unstated reports whether a disk may be in a zone that no object gives.
func (p *pinning) unstated() bool {
	bound := func(v Volume) bool { return v.State == Bound }
	placed := func(v Volume) bool { return bound(v) && len(v.Zones)+len(v.Nodes) > 0 }
	return (p.pod.InlineDisk || slices.ContainsFunc(p.volumes, bound)) && !slices.ContainsFunc(p.volumes, placed)
}

func (p *pinning) bestZone() string {
	// A guess would be acted on by whoever forces the pin.
	if p.unstated() || (p.has(Missing) || p.has(Unseen)) && len(p.Now.VolumeZones) == 0 {
		return ""
	}
	working := slices.DeleteFunc(slices.Clone(p.Choices), func(c plan.ZoneChoice) bool { return !c.Works })
	// A zone that the pod already allows comes first, since it overrules nobody.
	if allowed := slices.DeleteFunc(slices.Clone(working), func(c plan.ZoneChoice) bool { return !allowsZone(p.placement, c.Zone) }); len(allowed) > 0 {
		working = allowed
	}
	if len(working) > 0 {
		return slices.MaxFunc(working, func(a, b plan.ZoneChoice) int { return cmp.Compare(a.UsableNodes, b.UsableNodes) }).Zone
	}
	if zones := slices.Concat(sharedZones(p.claims), p.Now.VolumeZones); len(zones) > 0 {
		return zones[0]
	}
	return ""
}

// zoneKey picks the label that most of the zone's nodes carry or, for an empty zone, most of all nodes.
func (c *Cluster) zoneKey(zone string) string {
	return c.zoneKeys.get(zone, func() string {
		best, most := corev1.LabelTopologyZone, [2]int{}
		for _, key := range kinds.ZoneKeys {
			inside := c.labelled(key, zone).count()
			count := [2]int{inside, c.label(key).nodes.count() - c.labelled(key, "").count() - inside}
			if count[0] > most[0] || most[0] == 0 && count[1] > most[1] {
				best, most = key, count
			}
		}
		return best
	})
}

// Pinnable is the verdict on a kind of workload that cannot be pinned, and otherwise empty.
func Pinnable(kind string) plan.Verdict {
	switch kind {
	case "Deployment", "StatefulSet", "CronJob":
		return plan.Verdict{}
	case "":
		return verdict(plan.Impossible, "The pod has no workload, and a pod's placement cannot be edited.", "Create the pod again with the right zone.")
	case "Job":
		return verdict(plan.Impossible, "A Job's placement cannot be edited once it has started.", "Create the Job again with the right zone, or pin its CronJob for later runs.")
	}
	return verdict(plan.Impossible, fmt.Sprintf("Only a Deployment, StatefulSet or CronJob can be pinned, and this is a %s.", kind),
		"Set the zone where its pods are defined.")
}

func (p *pinning) judgeClaims() plan.Verdict {
	if p.Now.Outcome == VolumesInDifferentZones {
		return verdict(plan.Useless, "The pod's volumes are in different zones, so no zone suits them all: "+whereabouts(p.volumes)+".",
			"Copy one volume into the other's zone from a snapshot, or create it again under a WaitForFirstConsumer class.")
	}
	if _, spanning := shared(p.claims, func(v *Volume) []string { return v.Zones }); spanning {
		return verdict(plan.Harmful, "One template serves every replica, and their volumes span zones: "+whereabouts(p.claims)+". A pin would strand some as they restart.",
			"Let the template allow all these zones: the scheduler keeps each replica beside its own volume.")
	}
	for _, v := range p.claims {
		if found := p.judgeClaim(v); found.Judgement != "" {
			return found
		}
	}
	return plan.Verdict{}
}

func (p *pinning) judgeClaim(v Volume) plan.Verdict {
	switch {
	case v.State == Unseen:
		return verdict(plan.Unknown, fmt.Sprintf("Where claim %s is cannot be seen.", v.Name), "Ask for the right to read claims, volumes and storage classes.")
	case v.State == Missing:
		return verdict(plan.Useless, fmt.Sprintf("Claim %s is missing, is being deleted or has lost its volume.", v.Name), "Restore the claim or its volume first.")
	case v.State == Static:
		return verdict(plan.Useless, fmt.Sprintf("Claim %s waits for a volume made by hand, and the scheduler already looks for one in every zone.", v.Name),
			"Create a matching PersistentVolume on a usable node.")
	case v.State != Unbound:
		return plan.Verdict{}
	case v.Class == nil || v.Claim.Volume != "":
		return verdict(plan.Useless, fmt.Sprintf("Claim %s is not bound, and no storage class will make its volume.", v.Name), "Create the class or the volume that it asks for.")
	}
	p.ImmediateClass = v.Class.Name
	return verdict(plan.Useless, fmt.Sprintf("Claim %s is not bound, and its class %s binds at once, without regard to where the pod may run.", v.Name, v.Class.Name),
		"Create the claim under a WaitForFirstConsumer class that is confined to the zone.")
}

func (p *pinning) judgeZone() plan.Verdict {
	outside := slices.DeleteFunc(slices.Clone(p.claims), func(v Volume) bool { return v.allowsZone(p.Zone, p.Cluster) })
	if p.Zone != "" && len(outside) > 0 {
		return verdict(plan.Harmful, fmt.Sprintf("Pods in zone %s could not reach their volumes: %s.", p.Zone, whereabouts(outside)), "Pin to the zone that the volumes are in.")
	}
	if !p.nodesKnown {
		return verdict(plan.Unknown, "Nodes cannot be seen, so it is not known whether the zone has one that can take the pod.", "Ask for the right to list nodes.")
	}
	anyWorks := slices.ContainsFunc(p.Choices, func(c plan.ZoneChoice) bool { return c.Works })
	if p.Zone == "" && anyWorks || p.Zone != "" && p.works(p.Zone) {
		return plan.Verdict{}
	}
	for _, v := range p.volumes {
		if len(v.Nodes) > 0 {
			return verdict(plan.Useless, fmt.Sprintf("Claim %s is tied to node %s, which cannot take the pod.", v.Name, strings.Join(v.Nodes, " or ")),
				"Bring that node back or make room on it; otherwise the volume has to be made again elsewhere.")
		}
	}
	zone := p.Now.Zone(p.Zone)
	switch {
	case p.Zone == "":
		return verdict(plan.Useless, "No zone has a node that can take the pod.", "Add, free or uncordon a node.")
	case zone.Usable > 0:
		return verdict(plan.Useless, fmt.Sprintf("The pod's spread rule would keep it out of zone %s even when pinned.", p.Zone), "Relax the rule to ScheduleAnyway.")
	}
	return verdict(plan.Useless, fmt.Sprintf("Zone %s has no usable node (%s).", p.Zone, zone.Unusable), fmt.Sprintf("Add, free or uncordon a node in zone %s.", p.Zone))
}

// judgeGain is reached when the pod would have a node once pinned.
func (p *pinning) judgeGain() plan.Verdict {
	switch {
	case p.unstated() && !p.in.Running:
		p.NeedsZone = p.Zone == ""
		return verdict(plan.Helps, "The volume does not state its zone, so only a pin keeps the pod beside it.", "")
	case p.Now.Spread:
		return verdict(plan.Helps, fmt.Sprintf("The pod's spread rule keeps it out of zone %s, where its volumes are, and counts only the zones that the pod allows.", p.Zone), "")
	case p.Now.Outcome != Fits && p.Zone != "" && len(p.Now.VolumeZones) == 0:
		return verdict(plan.Helps, fmt.Sprintf("The pod has no usable node where it may run now, and no volume holds it there. Zone %s has one.", p.Zone), "")
	case p.Now.Outcome != Fits && p.Zone != "":
		return verdict(plan.Helps, fmt.Sprintf("The pod's own constraints keep it out of zone %s, which suits its volumes and has a usable node.", p.Zone), "")
	case p.has(Waiting) && !slices.ContainsFunc(p.volumes, func(v Volume) bool { return v.Tied && v.State != Waiting }):
		return verdict(plan.Helps, fmt.Sprintf("The volumes have not been made yet, so the pin has them made in zone %s.", p.Zone), "")
	}
	return verdict(plan.Useless, "The pod's zone is not what holds it back: it already has a usable node beside its volumes, and a pin only takes nodes away.",
		"If it does not start, read its Events for an attach or driver error.")
}

func (p *pinning) caution() {
	if p.Zone != plan.AnyZone && slices.ContainsFunc(p.placement.Spread, func(c corev1.TopologySpreadConstraint) bool { return IsZoneKey(c.TopologyKey) }) {
		p.Cautions = append(p.Cautions, "The pin defeats the workload's zone spread rule: every replica will run in one zone.")
	}
	if p.unstated() {
		p.Cautions = append(p.Cautions, "Nothing here can check the disk's zone: look it up at your provider. A PersistentVolume with nodeAffinity is the better fix.")
	}
}

func (p *pinning) unpinnedTakers() nodeSet { return p.pinnedTo(plan.AnyZone).open.and(p.reach) }

// judgeUnpin needs no look at the other ordinals: the scheduler keeps each pod beside the volumes that state their zone.
func (p *pinning) judgeUnpin() plan.Verdict {
	switch {
	case !p.Now.Pinned:
		return verdict(plan.Impossible, "The pod has no zone constraint to take away.", "Name a zone to pin it to.")
	case p.unstated():
		return verdict(plan.Harmful, "The volume does not state its zone, so only the pin keeps the pod beside it.", "Pin to the zone that the disk is in.")
	case !p.nodesKnown || p.has(Unseen):
		return verdict(plan.Unknown, "Nodes or volumes cannot be seen, so it is not known where else the pod could run.", "Ask for the right to list nodes, claims and volumes.")
	case p.Now.Outcome == ClaimNotReady || p.unpinnedTakers().empty():
		return verdict(plan.Useless, "No node in any zone can take the pod.", "Read the pod's finding for what else holds it back.")
	case !p.takers().empty():
		return verdict(plan.Useless, "The pod's zone is not what holds it back: it has a usable node there.", "Edit the workload, if it should no longer be pinned.")
	}
	return verdict(plan.Helps, "The pod has no usable node where it may run now, and has one once it may run in any zone.", "")
}

// ZonesClosed reports whether the pod is pinned, and each of its zones has lost all its nodes or closed them for a while.
func (r *Result) ZonesClosed() bool {
	return r.Pinned && len(r.Zones) > 0 && !slices.ContainsFunc(r.PodZones, func(name string) bool {
		zone := r.Zone(name)
		return zone.Usable > 0 || len(zone.Obstacles) > 0 && !slices.ContainsFunc(zone.Obstacles, func(c Constraint) bool { return c.Temporary }) ||
			slices.ContainsFunc(zone.Obstacles, func(c Constraint) bool { return c.Wanted > 0 || c.Holder != "" })
	})
}

// Paused is the verdict on pinning a paused Deployment. resume is the command that resumes it.
func Paused(resume string) plan.Verdict {
	return verdict(plan.Useless, "The Deployment is paused, so no pod would get the pin.", "Resume it first: "+resume)
}

// HeldBack is the verdict on pinning a StatefulSet whose Pending pod is below the partition.
func HeldBack(rollout kinds.Rollout, pod string) plan.Verdict {
	return verdict(plan.Useless, fmt.Sprintf("The update partition of %d keeps Pending pod %s on the old template.", rollout.Partition, pod),
		"Lower spec.updateStrategy.rollingUpdate.partition first.")
}
