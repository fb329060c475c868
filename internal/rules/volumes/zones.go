package volumes

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/causes"
	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/reasons"
	"github.com/kubectl-fleet/kubectl-fleet/internal/explain/pods"
	"github.com/kubectl-fleet/kubectl-fleet/internal/explain/scheduling"
	"github.com/kubectl-fleet/kubectl-fleet/internal/health"
	"github.com/kubectl-fleet/kubectl-fleet/internal/joins"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/plan"
	"github.com/kubectl-fleet/kubectl-fleet/internal/rule"
)

// zoneConflict is the facts of a pod that has no node where its volumes are.
type zoneConflict struct {
	pod    *kinds.Pod
	nodes  *scheduling.Cluster
	result *scheduling.Result
	reason event.Reason
	cause  event.FindingCause
	zones  []string
	pin    plan.Verdict
	// obstacle, scaleUp and prospect are those of NoNodeInVolumeZone.
	obstacle rule.Explanation
	scaleUp  pods.ScaleUp
	prospect prospect
}

// prospect is what may yet bring the pod a node.
type prospect uint8

const (
	noProspect prospect = iota
	preempting
	nodeComing
	autoscalerDue
)

// closedNodes are the causes that say that the pod would fit beside its volumes, if a node there were open and had room.
var closedNodes = []event.FindingCause{causes.NodesNotReady, causes.NodesCordoned, causes.UntoleratedTaint,
	causes.InsufficientCPU, causes.InsufficientMemory, causes.InsufficientResource, causes.TooManyPods}

// judgeZones looks for a zone conflict of the waiting pod, and reports whether this claim speaks for it.
func (k *claimCase) judgeZones() bool {
	pod := k.waiting
	if pod.Trouble.Placement.Gated {
		return false
	}
	if !k.Sees("", kinds.Nodes, kinds.PVs, kinds.StorageClasses) {
		return true
	}
	in := pods.FitInput(k.Judgement, pod)
	result := scheduling.Evaluate(in)
	c := &zoneConflict{pod: pod, nodes: in.Cluster, result: &result, reason: event.Reason(result.Outcome)}
	// That the other zones are no better does not make the volume's own any less closed.
	everywhere := result.Outcome == scheduling.NotTheVolumes && blamed(&result).Tied && blamed(&result).State == scheduling.Bound
	if !result.Outcome.Conflict() && !everywhere || blamed(&result).Name != k.key.Name {
		return false
	}
	if everywhere || c.reason == reasons.NoNodeInVolumeZone {
		c.reason, c.obstacle = reasons.NoNodeInVolumeZone, pods.WhyNoNode(k.Judgement, pod, &result)
		if everywhere && !slices.Contains(closedNodes, c.obstacle.Cause) {
			return false
		}
	}
	if !pod.Trouble.Scheduled.False() && k.justCreated("pod", &pod.Meta) {
		return true
	}
	f := k.zoneFinding(c)
	switch c.reason {
	case reasons.VolumesInDifferentZones:
		// No one claim is at fault, so the finding is the pod's.
		c.cause, f.Object, f.Related = causes.VolumesApart, f.Related[0], f.Related[1:]
	case reasons.PinnedToWrongZone:
		if c.cause, c.pin = causes.ZoneExcluded, pods.PinVerdict(k.Judgement, in, otherOrdinals(k.Judgement, pod)).Verdict; c.pin.Judgement == plan.Helps {
			f.Actions = []string{event.PinZone}
		}
	default:
		if k.explainNoNode(c, &f); everywhere && f.CausedBy == "" && !c.obstacle.Lasting && k.InGrace(pod.Created) {
			f.Severity = event.Info
		}
	}
	f.Cause = c.cause
	k.alarm(f, c)
	return true
}

func (k *claimCase) zoneFinding(c *zoneConflict) event.Finding {
	f := k.finding(c.reason)
	for i := range c.result.Volumes {
		if v := &c.result.Volumes[i]; v.Tied {
			if c.zones = append(c.zones, v.Zones...); v.Claim != nil && (v.Name != k.key.Name || c.reason == reasons.VolumesInDifferentZones) {
				f.Related = append(f.Related, kinds.PVCs.Ref(&v.Claim.Meta))
			}
		}
	}
	slices.Sort(c.zones)
	c.zones = slices.Compact(c.zones)
	f.Since, f.Zones = k.Local(cmp.Or(c.pod.Trouble.Scheduled.Since, c.pod.Created)), c.zones
	return f
}

// blamed picks the one claim that a pod's conflict is filed under: the first that is tied to a
// place, preferring one that has its volume.
func blamed(result *scheduling.Result) *scheduling.Volume {
	best := &result.Volumes[0]
	for i := range result.Volumes {
		if v := &result.Volumes[i]; v.Tied && (!best.Tied || best.State != scheduling.Bound && v.State == scheduling.Bound) {
			best = v
		}
	}
	return best
}

// explainNoNode links the conflict to a lost node or zone, or lets it pass while a node is on its way.
func (k *claimCase) explainNoNode(c *zoneConflict, f *event.Finding) {
	volume := blamed(c.result)
	c.cause = cmp.Or(c.obstacle.Cause, causes.VolumeUnreachable)
	switch {
	case c.result.Deselected != nil:
		c.cause = c.result.Deselected.Cause
		return
	case c.cause != causes.VolumeUnreachable && c.cause != causes.NoNodes:
	case len(volume.Nodes) > 0 && len(volume.Zones) == 0 && !slices.ContainsFunc(volume.Nodes, func(name string) bool { return k.Has(kinds.Nodes, rule.Named(name)) }):
		c.cause = causes.VolumeNodeGone
	case len(c.result.VolumeZones) > 0 && !slices.ContainsFunc(c.result.VolumeZones, func(zone string) bool { return c.result.Zone(zone).Nodes > 0 }):
		c.cause = causes.ZoneHasNoNode
	}
	loss, joining := k.nodesBehind(c.result)
	f.CausedBy, c.scaleUp = rule.IDOf(cmp.Or(loss, c.obstacle.CausedBy)), pods.ScaleUpFor(k.Judgement, c.pod, k.mayAskKarpenter(c))
	switch pod, failure := c.pod, c.scaleUp.Failure; {
	case f.CausedBy == "" && pod.Trouble.Nominated != "" && k.InGrace(pod.Created):
		c.prospect = preempting
	case (c.scaleUp.Coming || joining) && k.InGrace(pod.Created):
		c.prospect = nodeComing
	case f.CausedBy == "" && failure.Found() && len(volume.Nodes) == 0:
		c.cause, f.Shared = failure.Cause, failure.Shared
	case f.CausedBy == "" && len(failure.Evidence) == 0 && !health.Lasted(k.Judgement, pod.Created, health.AutoscalerReaction) && joins.HasAutoscaler(k.Cluster):
		c.prospect = autoscalerDue
	}
	if c.prospect != noProspect {
		f.Severity = event.Info
	}
}

// mayAskKarpenter says whether to read the pod's Events, which here can add only Karpenter's refusal. Where nothing
// shows an autoscaler, one pod of each workload is enough to find that out.
func (k *claimCase) mayAskKarpenter(c *zoneConflict) bool {
	first := standIns.Of(k.Cluster, workloadOf(c.pod))
	return standIn(k.Judgement, c.pod) == c.pod && k.WorthFetching(first[0].Key == c.pod.Key || c.nodes != nil && c.nodes.Autoscaled() || joins.HasAutoscaler(k.Cluster))
}

// nodesBehind gives the loss of the volumes' zone or of a node there, and whether a node is joining.
func (k *claimCase) nodesBehind(result *scheduling.Result) (loss *event.Finding, joining bool) {
	const mostNodes = 8
	nodes := slices.Clone(blamed(result).Nodes)
	for _, name := range result.VolumeZones {
		loss = cmp.Or(loss, joins.MassLossIn(k.Judgement, name))
		for _, obstacle := range result.Zone(name).Obstacles {
			if obstacle.Cause == causes.NodesNotReady && len(blamed(result).Nodes) == 0 {
				nodes = append(nodes, obstacle.Nodes[:min(len(obstacle.Nodes), mostNodes)]...)
			}
		}
	}
	for _, name := range nodes {
		if lost := joins.LossOf(k.Judgement, name); lost != nil {
			loss = cmp.Or(loss, lost)
		} else if n := joins.NodeOf(k.Cluster, name); n != nil {
			joining = joining || n.Health == joins.Passing && !n.WasReady && n.Notice.Departure == joins.Staying
		}
	}
	return loss, joining
}

// ordinals finds a StatefulSet's claims, with those that are kept after a scale-down, under their name without its number.
// It holds their volumes too, whose arrival changes the sample.
var ordinals = (&joins.Digest[kinds.Key, kinds.Object]{Select: sampleClaims,
	KeysOf: func(object kinds.Object) []kinds.Key {
		claim := object.Metadata().Key
		if v, isVolume := object.(*kinds.PV); isVolume {
			claim = v.Claim
		}
		return joins.KeyIf(stemOf(claim) != claim, stemOf(claim))
	}}).Over(kinds.PVCs, kinds.PVs)

// cutSuffixNumber splits "data-pg-12" into "data-pg-" and "12".
func cutSuffixNumber(name string) (stem, number string) {
	stem = strings.TrimRight(name, "0123456789")
	return stem, name[len(stem):]
}

func stemOf(claim kinds.Key) kinds.Key {
	claim.Name, _ = cutSuffixNumber(claim.Name)
	return claim
}

// sampleClaims picks a few of each place and state. The rest would add nothing to the judgement of a pin.
func sampleClaims(c *rule.Cluster, objects iter.Seq[kinds.Object]) (sample []kinds.Object) {
	const ofEach, most = 3, 30
	seen := map[string]int{}
	for _, object := range kinds.ByName(objects) {
		claim, isClaim := object.(*kinds.PVC)
		if !isClaim {
			continue
		}
		place := fmt.Sprint(claim.Phase, claim.Class, claim.SelectedNode, claim.Deleting())
		if v := rule.Get[*kinds.PV](c, kinds.PVs, rule.Named(claim.Volume)); v != nil {
			place += v.Affinity.String() + string(v.Topology)
		}
		// Only disks that are each on their own node reach the limit. The action itself reads them all.
		if seen[place]++; seen[place] <= ofEach && len(sample) < most {
			sample = append(sample, claim)
		}
	}
	return sample
}

// otherOrdinals gives the claims of a StatefulSet pod's siblings.
func otherOrdinals(j *rule.Judgement, pod *kinds.Pod) (others []scheduling.Mount) {
	for _, own := range pod.Claims {
		if pod.Owner.Kind != "StatefulSet" || !strings.HasSuffix(own, "-"+pod.Name) {
			continue
		}
		for _, object := range ordinals.Of(j.Cluster, stemOf(kinds.Key{Namespace: pod.Namespace, Name: own})) {
			if claim := object.(*kinds.PVC); !slices.Contains(pod.Claims, claim.Name) {
				others = append(others, joins.MountOf(j.Cluster, claim.Key))
			}
		}
	}
	return others
}
