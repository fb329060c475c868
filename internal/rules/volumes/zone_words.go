package volumes

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unique"

	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/causes"
	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/reasons"
	"github.com/kubectl-fleet/kubectl-fleet/internal/explain/scheduling"
	"github.com/kubectl-fleet/kubectl-fleet/internal/health"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/plan"
	"github.com/kubectl-fleet/kubectl-fleet/internal/rule"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
)

// where is "zone a", "zones a and b" or "node n1".
func where(v *scheduling.Volume) string {
	switch {
	case len(v.Nodes) > 0:
		return words.Agree(len(v.Nodes), "node ", "nodes ") + words.List(v.Nodes)
	case len(v.Zones) > 0:
		return zonesPhrase(v.Zones)
	case len(v.Regions) > 0:
		return "region " + words.List(v.Regions)
	}
	return "a place that no node's labels match"
}

func zonesPhrase(zones []string) string {
	if len(zones) == 0 {
		return "no zone"
	}
	return words.Agree(len(zones), "zone ", "zones ") + words.List(zones)
}

// isIn says where a claim's volume is, or can be made.
func isIn(v *scheduling.Volume, place string) string {
	if v.Volume == nil {
		return "claim " + v.Name + " can get a volume only in " + place
	}
	if strings.HasPrefix(place, "node") {
		return "claim " + v.Name + " is on " + place
	}
	return "claim " + v.Name + " is in " + place
}

func (c *zoneConflict) Word(kubectl rule.Kubectl) (t rule.Text) {
	switch c.reason {
	case reasons.VolumesInDifferentZones:
		t = c.wordSplit()
	case reasons.PinnedToWrongZone:
		t = c.wordWrongPin()
	default:
		t = c.wordNoNode()
		c.addProspect(&t)
	}
	// In a storm, thousands of findings can then share a few strings.
	t.Brief, t.Advice = unique.Make(t.Brief).Value(), unique.Make(t.Advice).Value()
	t.Evidence, t.Check = c.evidence(), kubectl(c.pod.Namespace, "describe", "pod", c.pod.Name)
	return t
}

// evidence states where each volume is, where the pod may go, and where the usable nodes are.
func (c *zoneConflict) evidence() []string {
	evidence := make([]string, 0, len(c.result.Volumes)+len(c.result.Zones)+2)
	for i := range c.result.Volumes {
		if v := &c.result.Volumes[i]; v.Tied && v.Volume != nil {
			evidence = append(evidence, "Claim "+v.Name+" is Bound to volume "+v.Volume.Name+", in "+where(v)+".")
		} else if v.Tied {
			evidence = append(evidence, "Claim "+v.Name+" can get its volume only in "+where(v)+".")
		}
	}
	allowed := "in any zone"
	if c.result.Pinned {
		allowed = "only in " + zonesPhrase(c.result.PodZones)
	}
	evidence = appendZones(append(evidence, "Pod "+c.pod.Name+" may run "+allowed+"."), c.result)
	return append(append(evidence, schedulerSays(c.pod)...), c.scaleUp.Failure.Evidence...)
}

func appendZones(evidence []string, result *scheduling.Result) []string {
	for i := range result.Zones {
		evidence = append(evidence, result.Zones[i].Evidence)
	}
	return evidence
}

func (c *zoneConflict) wordSplit() rule.Text {
	var places []string
	for i := range c.result.Volumes {
		if v := &c.result.Volumes[i]; v.Tied {
			places = append(places, v.Name+" in "+where(v))
		}
	}
	t := rule.Text{Brief: "volumes in " + zonesPhrase(c.zones),
		Summary:  fmt.Sprintf("Pod %s cannot run anywhere, because its volumes are apart: %s.", c.pod.Key, words.List(places)),
		Inferred: []string{"A pod needs one node that reaches all its volumes, so no pin and no new node can help."},
		Advice: "Copy one volume to the other's zone from a snapshot or, if it holds nothing yet, create its claim again. " +
			"A WaitForFirstConsumer class keeps a pod's new volumes together."}
	if len(c.zones) < 2 {
		t.Brief = "volumes on different nodes"
	}
	return t
}

func (c *zoneConflict) wordWrongPin() rule.Text {
	pod, result, volume := c.pod, c.result, blamed(c.result)
	t := rule.Text{Brief: "pinned to " + words.List(result.PodZones) + ", volume in " + words.List(result.VolumeZones),
		Summary:  "Pod " + pod.String() + " may run only in " + zonesPhrase(result.PodZones) + ", but its " + isIn(volume, where(volume)) + ".",
		Inferred: []string{"The pod's own zone constraint is what keeps it from its volume."},
		Advice:   "Pin the workload to " + zonesPhrase(result.VolumeZones) + ", in place of its present constraint."}
	if !result.Excluded && len(result.VolumeZones) > 0 {
		t.Brief = "zone label does not match"
		t.Summary = fmt.Sprintf("Pod %s cannot run: its %s, and the nodes there do not have the zone label that the pod selects.", pod.Key, isIn(volume, where(volume)))
	}
	if result.Spread {
		t.Brief = "spread rule excludes " + zonesPhrase(result.VolumeZones)
		t.Summary = fmt.Sprintf("Pod %s cannot run: its %s, and a hard spread rule keeps the pod out of there.", pod.Key, isIn(volume, where(volume)))
		t.Advice = fmt.Sprintf("Relax the spread rule to ScheduleAnyway, or pin the workload to %s, which defeats the spread.", zonesPhrase(result.VolumeZones))
	}
	if c.pin.Judgement != plan.Helps {
		t.Advice = words.Join(" ", "A pin is not offered.", c.pin.Why, cmp.Or(c.pin.Instead, t.Advice))
	}
	return t
}

func (c *zoneConflict) wordNoNode() rule.Text {
	volume := blamed(c.result)
	place, obstacles, why := where(volume), []string(nil), ""
	if len(volume.Nodes) == 0 && len(c.result.VolumeZones) > 0 {
		place = zonesPhrase(c.result.VolumeZones)
	}
	for _, name := range c.result.VolumeZones {
		obstacles = append(obstacles, c.result.Zone(name).Unusable)
	}
	if obstacles = slices.Compact(obstacles); len(obstacles) > 0 {
		why = " (" + words.Join("; ", obstacles...) + ")"
	}
	noPin := "A pin changes nothing: the volume already keeps the pod there."
	if c.result.Excluded {
		noPin = "A pin alone would leave the pod Pending."
	}
	t := rule.Text{Fix: c.obstacle.Fix}
	if len(volume.Nodes) > 0 {
		t.Brief = "needs " + place
		t.Summary = "Pod " + c.pod.String() + " can run only on " + place + ", which holds its claim " + volume.Name + " and cannot take it."
		t.Advice = "Bring that node back, or make room on it. If it is gone for good, so is the data: restore it into a new claim."
	} else {
		t.Brief = "no usable node in " + place
		t.Summary = "Pod " + c.pod.String() + " needs a node in " + place + ", and none there can take it" + why + ": its " + isIn(volume, "that zone") + "."
		t.Advice = "Add, free or uncordon a node in " + place + ". " + noPin
	}
	switch {
	case c.result.Deselected != nil:
		rules := strings.TrimPrefix(c.result.Deselected.Name(), "its ")
		t.Brief = fmt.Sprintf("%s excludes its volume's %s", rules, place)
		t.Summary = fmt.Sprintf("Pod %s cannot run: its %s, and its own %s %s rules that out.", c.pod.Key, isIn(volume, place), rules, c.result.Deselected.Detail)
		t.Advice = fmt.Sprintf("Correct the %s in the pod template so that it allows %s. The volume cannot follow the pod.", rules, place)
	case c.cause == causes.VolumeNodeGone:
		t.Brief = "local volume's " + place + " is gone"
		t.Summary = fmt.Sprintf("Pod %s cannot run: its claim %s has a local volume on %s, which no longer exists.", c.pod.Key, volume.Name, place)
		t.Advice = "Bring a node of that name back, with its disk. If it is gone for good, so is the data: delete the claim and then the pod, " +
			"so that a new claim is made on another node, and restore into that."
	case c.cause == c.obstacle.Cause && c.cause != causes.VolumeUnreachable && c.cause != causes.NoNodes:
		t.Summary += " It is not scheduled, because " + c.obstacle.Because + "."
		if c.cause != causes.NodesNotReady {
			t.Brief, t.Advice = t.Brief+": "+c.obstacle.Brief, c.obstacle.Advice+" Only "+place+" will do. "+noPin
		}
	}
	if c.result.Excluded {
		t.Inferred = []string{"The pod's own zone constraint also excludes that zone, and must be corrected once there is a node."}
	}
	return t
}

func (c *zoneConflict) addProspect(t *rule.Text) {
	switch c.prospect {
	case noProspect:
		if failure := c.scaleUp.Failure; c.cause == failure.Cause {
			t.Brief, t.Advice = failure.Brief+": "+t.Brief, failure.Advice+" Otherwise: "+t.Advice
			t.Summary += " No node is added, because " + failure.Because + "."
		} else if c.scaleUp.Refused {
			t.Advice += " The autoscaler cannot choose a zone inside a multi-zone group, and an empty group must advertise the volume's exact zone label."
		}
	case preempting:
		t.Advice, t.Inferred = "Wait for the preempted pods to end.", append(t.Inferred, "The scheduler is making room on node "+c.pod.Trouble.Nominated+".")
	case nodeComing:
		t.Advice, t.Inferred = "Wait for the new node.", append(t.Inferred, "A node is on its way.")
	case autoscalerDue:
		t.Inferred = append(t.Inferred, fmt.Sprintf("This cluster has an autoscaler, which gets %s to answer.", words.Span(health.AutoscalerReaction)))
	}
}
