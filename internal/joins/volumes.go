package joins

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-fleet/kubectl-fleet/internal/engine"
	"github.com/kubectl-fleet/kubectl-fleet/internal/explain/scheduling"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/sets"
)

// consumers files unfinished pods under their claims.
type consumers struct {
	pods sets.Multi[kinds.Key, *kinds.Pod]
}

var (
	consumersOf = engine.NewJoin[consumers](kinds.Pods).Of
	// Claims are the PVCs that exist, and those that a pod names.
	Claims = engine.NewSubjects(func(c *engine.Cluster) iter.Seq[kinds.Key] {
		return slices.Values(slices.AppendSeq(slices.Collect(c.Keys(kinds.PVCs)), maps.Keys(consumersOf(c).pods)))
	}, kinds.PVCs)
	// InlineDiskPods files the Pending pods that name a disk directly under their own keys.
	InlineDiskPods = engine.NewIndex(func(pod *kinds.Pod) []kinds.Key { return KeyIf(pod.InlineDisk && pod.Phase == kinds.Pending, pod.Key) }, kinds.Pods)
	// InlineDisks are those pods as subjects.
	InlineDisks = engine.EveryKey(InlineDiskPods)
	// Attachments are filed under their volume's name.
	Attachments = engine.NewIndex(func(a *kinds.VolumeAttachment) []string { return KeyIf(a.Volume != "", a.Volume) }, kinds.VolumeAttachments)
)

// KeyIf is for an index that files an object under one key, or under none.
func KeyIf[K any](filed bool, key K) []K {
	if !filed {
		return nil
	}
	return []K{key}
}

// ClaimsOf gives the keys of a pod's claims, each once.
func ClaimsOf(pod *kinds.Pod) (keys []kinds.Key) {
	for _, name := range pod.Claims {
		if key := (kinds.Key{Namespace: pod.Namespace, Name: name}); !slices.Contains(keys, key) {
			keys = append(keys, key)
		}
	}
	return keys
}

// Update implements engine.Joiner.
func (x *consumers) Update(c *engine.Cluster, _ kinds.Resource, _ kinds.Key, old, current kinds.Object) {
	for i, pod := range [...]*kinds.Pod{engine.As[*kinds.Pod](old), engine.As[*kinds.Pod](current)} {
		if pod == nil || pod.Phase == kinds.Finished {
			continue
		}
		for _, key := range ClaimsOf(pod) {
			x.pods.Put(key, pod, i == 1)
			engine.Mark(c, Claims, key)
		}
	}
}

// ConsumersOf returns a claim's unfinished pods, oldest first.
func ConsumersOf(c *engine.Cluster, key kinds.Key) []*kinds.Pod {
	engine.ReadSubject(c, Claims, key)
	return slices.SortedFunc(consumersOf(c).pods.Get(key), func(a, b *kinds.Pod) int {
		return cmp.Or(cmp.Compare(a.Created, b.Created), cmp.Compare(a.Name, b.Name))
	})
}

// VolumeTrouble returns the worst finding that keeps a pod from its storage.
func VolumeTrouble(j *engine.Judgement, pod *kinds.Pod) *event.Finding {
	if pod.Phase != kinds.Pending {
		return nil
	}
	var worst *event.Finding
	consider := func(f *event.Finding) {
		if f != nil && (worst == nil || f.Severity.Rank() > worst.Severity.Rank() || f.ID == worst.CausedBy) {
			worst = f
		}
	}
	for _, name := range pod.Claims {
		consider(j.FindingOf(Claims, kinds.Key{Namespace: pod.Namespace, Name: name}))
	}
	if pod.InlineDisk {
		consider(j.FindingOf(InlineDisks, pod.Key))
	}
	return worst
}

// MountOf gives a claim with its volume or class.
func MountOf(c *engine.Cluster, key kinds.Key) scheduling.Mount {
	m := scheduling.Mount{Name: key.Name, Claim: engine.Get[*kinds.PVC](c, kinds.PVCs, key)}
	switch {
	case m.Claim == nil:
		m.Unseen = !c.Known(kinds.PVCs, key.Namespace)
	case m.Claim.Phase == corev1.ClaimBound:
		m.Volume = engine.Get[*kinds.PV](c, kinds.PVs, engine.Named(m.Claim.Volume))
		m.Unseen = m.Volume == nil && !c.Known(kinds.PVs, "")
	default:
		m.Class = engine.Get[*kinds.StorageClass](c, kinds.StorageClasses, engine.Named(m.Claim.Class))
		m.Unseen = m.Class == nil && m.Claim.Class != "" && !c.Known(kinds.StorageClasses, "")
	}
	return m
}

// MountsOf is MountOf for each of a pod's claims.
func MountsOf(c *engine.Cluster, pod *kinds.Pod) (mounts []scheduling.Mount) {
	for _, name := range pod.Claims {
		mounts = append(mounts, MountOf(c, kinds.Key{Namespace: pod.Namespace, Name: name}))
	}
	return mounts
}

// ReplacementOf is a pod as a forecast takes it: with the claims that its replacement will share, and the node that its template names.
func ReplacementOf(c *engine.Cluster, pod *kinds.Pod) scheduling.Input {
	// A generic ephemeral volume is named after its pod, and made again with it.
	mounts := slices.DeleteFunc(MountsOf(c, pod), func(m scheduling.Mount) bool { return pod.Node != "" && strings.HasPrefix(m.Name, pod.Name+"-") })
	for i := range mounts {
		if v := mounts[i].Volume; v != nil && pod.Node != "" {
			mounts[i].Attached = slices.ContainsFunc(Attachments.Get(c, v.Name), func(a *kinds.VolumeAttachment) bool { return a.Node == pod.Node })
		}
	}
	in := scheduling.Input{Pod: pod, Mounts: mounts}
	if w := HeldWorkload(c, pod.Namespace, pod.Workload()); w != nil && w.NamesNode {
		in.Placement = &kinds.Placement{Affinity: &corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{kinds.NodeNamed(pod.Node)}}}
	}
	return in
}
