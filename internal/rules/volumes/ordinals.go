package volumes

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/kubectl-fleet/kubectl-fleet/internal/explain/scheduling"
	"github.com/kubectl-fleet/kubectl-fleet/internal/joins"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/rule"
)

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
