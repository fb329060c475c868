package volumes

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"iter"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/causes"
	"github.com/kubectl-fleet/kubectl-fleet/internal/explain/scheduling"
	"github.com/kubectl-fleet/kubectl-fleet/internal/joins"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/rule"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
)

// candidate is an existing volume that a claim could be meant for. It fits if it has no misfits.
type candidate struct {
	claim   *kinds.PVC
	volume  *kinds.PV
	misfits []event.FindingCause
}

func (c candidate) fits() bool { return c.volume != nil && len(c.misfits) == 0 }

func selects(claim *kinds.PVC, volume *kinds.PV) bool {
	return claim.Selector == nil || scheduling.Selects(claim.Selector, volume.Labels)
}

func compare(claim *kinds.PVC, volume *kinds.PV) candidate {
	c := candidate{claim: claim, volume: volume}
	other := volume.Claim.Name != "" && (volume.Claim != claim.Key || volume.ClaimUID != "" && claim.UID != "" && volume.ClaimUID != claim.UID)
	released := volume.Phase == corev1.VolumeReleased || volume.Phase == corev1.VolumeFailed || other && volume.Claim == claim.Key
	// A volume that names the claim is bound whatever its class and labels.
	reserved := volume.Claim == claim.Key && claim.Volume == ""
	for _, test := range []struct {
		cause event.FindingCause
		fails bool
	}{
		{causes.VolumeBeingDeleted, volume.Deleting()},
		{causes.VolumeReleased, released},
		{causes.VolumeBoundElsewhere, !released && (other || volume.Phase == corev1.VolumeBound && volume.Claim != claim.Key)},
		{causes.StorageClassMismatch, !reserved && volume.Class != claim.Class},
		{causes.AttributesClassMismatch, volume.AttributesClass != claim.AttributesClass},
		{causes.VolumeTooSmall, volume.Bytes < claim.Bytes},
		{causes.AccessModeMismatch, slices.ContainsFunc(claim.Modes, func(mode corev1.PersistentVolumeAccessMode) bool { return !slices.Contains(volume.Modes, mode) })},
		{causes.VolumeModeMismatch, volume.Block != claim.Block},
		{causes.VolumeSelectorMismatch, !reserved && claim.Volume == "" && !selects(claim, volume)},
	} {
		if test.fails {
			c.misfits = append(c.misfits, test.cause)
		}
	}
	return c
}

func closestOf(claim *kinds.PVC, volumes []*kinds.PV) (best candidate) {
	for _, volume := range volumes {
		if c := compare(claim, volume); best.volume == nil || cmp.Or(len(c.misfits)-len(best.misfits), bySize(best.volume, volume)) < 0 {
			best = c
		}
	}
	return best
}

// explainStatic is for a claim that only a volume made by hand can serve.
func (k *claimCase) explainStatic(c candidate) rule.Explanation {
	switch {
	case c.fits():
		return rule.Explanation{Cause: causes.StorageInProgress, Brief: "binding", Because: "volume " + c.volume.Name + " suits it, and has not been bound to it yet",
			Advice: "Binding takes seconds. If it does not, read the claim's Events and check that the controller manager runs."}
	case c.volume != nil:
		return k.explainMisfit(c)
	}
	why := rule.Explanation{Cause: causes.NoFreeVolume, Brief: "no free volume", Because: "there is no free PersistentVolume, and none will be made for it",
		Advice: "Create a PersistentVolume of its class, size and access modes, or create the claim again with a class that provisions.", Check: k.Kubectl("", "get", "pv")}
	if !k.Known(kinds.PVs, "") {
		why.Brief, why.Because = "no volume fits", "nothing provisions it, and no free PersistentVolume has been found that fits it"
		if why.Evidence = []string{"No PersistentVolume can be seen."}; k.claim.Volume != "" {
			why.Because = "the volume " + k.claim.Volume + " that it names does not exist, is taken or does not fit"
		}
	}
	return why
}

func (k *claimCase) explainNamedVolume() rule.Explanation {
	volume, found := rule.Lookup[*kinds.PV](k.Judgement, kinds.PVs, rule.Named(k.claim.Volume))
	switch {
	case found == rule.Present:
		c := compare(k.claim, volume)
		why := k.explainStatic(c)
		why.Lasting = !c.fits()
		return why
	case found == rule.Absent && !k.justCreated("claim", &k.claim.Meta):
		return rule.Explanation{Cause: causes.VolumeNotFound, Lasting: true, Brief: "named volume is missing",
			Because: "it names the volume " + k.claim.Volume + ", which does not exist",
			Advice:  "Create that PersistentVolume, or create the claim again without volumeName.", Check: k.Kubectl("", "get", "pv")}
	case k.Known(kinds.PVs, ""):
		return rule.Explanation{}
	}
	return k.explainStatic(candidate{})
}

func (k *claimCase) explainMisfit(c candidate) rule.Explanation {
	v, t := c.volume, c.wordMisfit(c.misfits[0])
	why := rule.Explanation{Cause: c.misfits[0], Brief: t.Brief, Advice: t.Advice, Check: k.Kubectl("", "describe", "pv", v.Name),
		Because: "no free PersistentVolume fits it: the closest, " + v.Name + ", " + c.flaws()}
	if c.claim.Volume != "" {
		why.Because = "its volume " + v.Name + " " + c.flaws()
	}
	// Only an earlier claim of the same name shows that the data is meant for this one.
	if len(c.misfits) == 1 && c.misfits[0] == causes.VolumeReleased && v.Claim == c.claim.Key && v.Reclaim == corev1.PersistentVolumeReclaimRetain {
		why.Fix = k.Kubectl("", "patch", "pv", v.Name, "--type", "merge", "-p", `{"spec":{"claimRef":{"uid":null,"resourceVersion":null}}}`)
	}
	return why
}

// flaws follows the volume's name.
func (c candidate) flaws() string {
	var flaws []string
	for _, misfit := range c.misfits {
		flaws = append(flaws, c.wordMisfit(misfit).Summary)
	}
	return words.List(flaws)
}

// hint is evidence for a claim that is meant to be provisioned, and that a volume made by hand nearly fits.
func (c candidate) hint() []string {
	if c.volume == nil || len(c.misfits) != 1 || c.misfits[0] == causes.VolumeBoundElsewhere {
		return nil
	}
	return []string{"Volume " + c.volume.Name + " would fit, but " + c.flaws() + "."}
}

func (c candidate) wordMisfit(misfit event.FindingCause) rule.Text {
	const agree = " A claim's spec is fixed, so it may have to be created again."
	claim, v := c.claim, c.volume
	switch misfit {
	case causes.VolumeBeingDeleted:
		return rule.Text{Brief: "volume is being deleted", Summary: "is being deleted", Advice: "Let it go, and create the PersistentVolume again."}
	case causes.VolumeReleased:
		owner := words.Join(" ", "the deleted claim", v.Claim.String())
		if v.Claim == claim.Key {
			owner = "an earlier claim of the same name"
		}
		return rule.Text{Brief: "volume is Released", Summary: "is Released, and still reserved for " + owner,
			Advice: "If its data should be this claim's, remove spec.claimRef from the volume, which makes it Available again."}
	case causes.VolumeBoundElsewhere:
		return rule.Text{Brief: "volume is bound elsewhere", Summary: "is already bound to, or reserved for, " + words.Join(" ", "another claim", v.Claim.String()),
			Advice: "A volume serves one claim. Create another PersistentVolume, or have the pods share the one claim. If that claim is gone, remove the volume's claimRef."}
	case causes.StorageClassMismatch:
		return rule.Text{Brief: "volume has another class", Summary: fmt.Sprintf("has the class %q where the claim has %q", v.Class, claim.Class),
			Advice: "Give the volume and the claim the same storageClassName. A claim that leaves it out gets the default class."}
	case causes.AttributesClassMismatch:
		return rule.Text{Brief: "volume has another attributes class", Advice: "Give the volume the claim's volumeAttributesClassName, or create the claim again with the volume's.",
			Summary: fmt.Sprintf("has the volumeAttributesClassName %q where the claim has %q", v.AttributesClass, claim.AttributesClass)}
	case causes.VolumeTooSmall:
		return rule.Text{Brief: "volume is too small", Summary: fmt.Sprintf("is smaller (%s) than the claim asks for (%s)", size(v.Bytes), size(claim.Bytes)),
			Advice: "Provide a larger volume, or ask for less." + agree}
	case causes.AccessModeMismatch:
		return rule.Text{Brief: "access modes differ", Summary: fmt.Sprintf("has the access modes %v where the claim asks for %v", v.Modes, claim.Modes),
			Advice: "Make the accessModes agree: the volume must list each one that the claim asks for." + agree}
	case causes.VolumeModeMismatch:
		mode := map[bool]corev1.PersistentVolumeMode{true: corev1.PersistentVolumeBlock, false: corev1.PersistentVolumeFilesystem}
		return rule.Text{Brief: "volume modes differ", Summary: fmt.Sprintf("has the volumeMode %s where the claim has %s", mode[v.Block], mode[claim.Block]),
			Advice: "Make the volumeMode agree." + agree}
	}
	return rule.Text{Brief: "selector matches no volume", Advice: "Label the volume to match, or correct the selector." + agree,
		Summary: fmt.Sprintf("has %s where the claim's selector is %s", cmp.Or(v.Labels.String(), "no labels"), metav1.FormatLabelSelector(claim.Selector))}
}

// volumeGroup is volumes that an unbound claim could be meant for. label is one "key=value" of theirs, or empty.
type volumeGroup struct {
	state        volumeState
	class, label string
}

type volumeState uint8

const (
	available volumeState = iota
	released
	taken
	availableInAnyClass
)

var (
	groupedVolumes = rule.NewIndex(groupsOf, kinds.PVs)
	// Of volumes that differ only in size, the largest fits if any does, so a claim need look at no others.
	largestVolumes = (&joins.Digest[volumeGroup, *kinds.PV]{KeysOf: groupsOf, Affects: isLargest,
		Select: func(_ *rule.Cluster, volumes iter.Seq[*kinds.PV]) (largest []*kinds.PV) {
			for v := range volumes {
				if isLargest(largest, v) {
					largest = append(slices.DeleteFunc(largest, func(other *kinds.PV) bool { return alike(v, other) }), v)
				}
			}
			return largest
		}}).Over(kinds.PVs)
	// reservedVolumes name a claim, and are not bound to it.
	reservedVolumes = rule.NewIndex(func(v *kinds.PV) []kinds.Key {
		return joins.KeyIf(v.Claim.Name != "" && v.Phase != corev1.VolumeBound && !v.Deleting(), v.Claim)
	}, kinds.PVs)
)

// groupsOf leaves out the volumes that a provisioner made for a claim, which are nearly all in most clusters.
func groupsOf(v *kinds.PV) []volumeGroup {
	switch {
	case v.Deleting():
		return nil
	case v.Phase == corev1.VolumeReleased || v.Phase == corev1.VolumeFailed:
		return []volumeGroup{{released, v.Class, ""}}
	case v.Claim.Name == "" && v.Phase != corev1.VolumeBound:
		groups := []volumeGroup{{available, v.Class, ""}, {state: availableInAnyClass}}
		for key, value := range v.Labels.All() {
			groups = append(groups, volumeGroup{available, v.Class, key + "=" + value})
		}
		return groups
	}
	return joins.KeyIf(v.Provisioner == "" || v.Driver == "" && v.Affinity != nil, volumeGroup{taken, v.Class, ""})
}

func alike(a, b *kinds.PV) bool {
	return a.Block == b.Block && a.AttributesClass == b.AttributesClass && slices.Equal(a.Modes, b.Modes)
}

func isLargest(others []*kinds.PV, v *kinds.PV) bool {
	return !slices.ContainsFunc(others, func(other *kinds.PV) bool { return alike(v, other) && bySize(other, v) > 0 })
}

// bySize breaks ties by a hash, so that volumes which come or go in the order of their names seldom change the largest.
func bySize(a, b *kinds.PV) int {
	if a.Bytes != b.Bytes {
		return cmp.Compare(a.Bytes, b.Bytes)
	}
	return cmp.Or(cmp.Compare(crc32.ChecksumIEEE([]byte(a.Name)), crc32.ChecksumIEEE([]byte(b.Name))), cmp.Compare(a.Name, b.Name))
}

// closestVolume is one that fits the claim or else, if there is any, the one that it was most likely meant for.
func (k *claimCase) closestVolume() candidate {
	free, reserved := closestOf(k.claim, k.selectedVolumes()), closestOf(k.claim, reservedVolumes.Get(k.Cluster, k.key))
	if reserved.volume != nil && !free.fits() {
		return reserved
	}
	class := k.claim.Class
	for _, group := range []volumeGroup{{available, class, ""}, {released, class, ""}, {taken, class, ""}, {state: availableInAnyClass}} {
		if free.volume == nil {
			free = closestOf(k.claim, largestVolumes.Of(k.Cluster, group))
		}
	}
	return free
}

// selectedVolumes are enough of the free volumes that the claim's class and selector allow to tell whether one fits.
func (k *claimCase) selectedVolumes() []*kinds.PV {
	selector, narrowest := cmp.Or(k.claim.Selector, &metav1.LabelSelector{}), volumeGroup{available, k.claim.Class, ""}
	for _, key := range slices.Sorted(maps.Keys(selector.MatchLabels)) {
		group := volumeGroup{available, k.claim.Class, key + "=" + selector.MatchLabels[key]}
		if narrowest.label == "" || groupedVolumes.Count(k.Cluster, group) <= groupedVolumes.Count(k.Cluster, narrowest) {
			narrowest = group
		}
	}
	if len(selector.MatchLabels) <= 1 && len(selector.MatchExpressions) == 0 {
		return largestVolumes.Of(k.Cluster, narrowest)
	}
	return slices.DeleteFunc(groupedVolumes.Get(k.Cluster, narrowest), func(v *kinds.PV) bool { return !selects(k.claim, v) })
}
