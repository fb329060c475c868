package joins

import (
	"cmp"
	"maps"
	"slices"

	"github.com/kubectl-fleet/kubectl-fleet/internal/engine"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
)

var (
	// groupsChanged is touched with a namespace when its selectors change, or a group there gets its first active pod or loses
	// its last. It is then also touched with each of that group's labels as the name.
	groupsChanged engine.Topic[kinds.Key]
	// groupChanged is touched with a namespace and a group's labels when an active pod joins or leaves it.
	groupChanged engine.Topic[kinds.Key]
)

// countInGroup counts a pod in or out, unless it differs only in its status from the version that it replaces or gives way to.
func countInGroup(c *engine.Cluster, g *LabelGroup, pod, other *kinds.Pod, by int) {
	if !mayServe(pod) || mayServe(other) && other.Shape == pod.Shape && other.Created == pod.Created {
		return
	}
	if g.active += by; engine.AllMarked(c) {
		return
	}
	groupChanged.Touch(c, kinds.Key{Namespace: pod.Namespace, Name: string(g.Labels)})
	if g.active == max(0, by) {
		groupsChanged.Touch(c, kinds.Key{Namespace: pod.Namespace})
		for rest := g.Labels; rest != ""; {
			var label kinds.Labels
			label, rest = rest.Cut()
			groupsChanged.Touch(c, engine.Named(string(label)))
		}
	}
}

// Sample is one running pod, which stands for all that have its labels. For one that may be named, ask OldestLike.
type Sample struct {
	*kinds.Pod
	// Selected is set when some Service selects them.
	Selected bool
}

// OldestLike returns the oldest running pod with the labels of a Sample.
func OldestLike(c *engine.Cluster, sample *kinds.Pod) *kinds.Pod {
	groupChanged.Read(c, kinds.Key{Namespace: sample.Namespace, Name: string(sample.Labels)})
	return EndpointsOf(c).Namespaces[sample.Namespace].Groups[sample.Labels].oldest()
}

// mayServe leaves out the pods of Jobs, for which no Service is meant.
func mayServe(pod *kinds.Pod) bool { return Active(pod) && pod.Owner.Kind != "Job" }

func (g *LabelGroup) oldest() (oldest *kinds.Pod) {
	for pod := range g.Pods.All() {
		if mayServe(pod) && (oldest == nil || cmp.Or(cmp.Compare(pod.Created, oldest.Created), cmp.Compare(pod.Name, oldest.Name)) < 0) {
			oldest = pod
		}
	}
	return oldest
}

// PodsNear returns the pods that a Service which selects nothing may have been meant for, some more than once. Of a
// namespace with very many sets of labels, it returns those that share a label or a workload's name with the Service.
func PodsNear(j *engine.Judgement, s *Service) (samples []Sample) {
	const most = MostCompared
	x, namespace, selector := EndpointsOf(j.Cluster), s.Key.Namespace, s.Object.Selector
	first, _ := selector.Cut()
	groupsChanged.Read(j.Cluster, kinds.Key{Namespace: namespace})
	groupsChanged.Read(j.Cluster, engine.Named(string(first)))
	own := x.Namespaces[namespace]
	var near []*LabelGroup
	if len(own.Groups) <= most {
		near = slices.Collect(maps.Values(own.Groups))
	} else {
		near = own.sharingALabel(selector, most)
		if w := engine.Get[*kinds.Workload](j.Cluster, kinds.Deployments, s.Key); w != nil {
			near = append(near, own.sharingALabel(w.PodLabels, most)...)
		}
	}
	if len(x.Namespaces) <= most {
		for name, other := range x.Namespaces {
			if groups := other.withLabel[first]; name != namespace && groups.Len() > 0 && groups.Len() <= most {
				groupsChanged.Read(j.Cluster, kinds.Key{Namespace: name})
				near = append(near, slices.DeleteFunc(slices.Collect(groups.All()), func(g *LabelGroup) bool { return !g.Labels.Contains(selector) })...)
			}
		}
	}
	for _, g := range near {
		if pod := g.oldest(); pod != nil {
			samples = append(samples, Sample{pod, g.Services.Len() > 0})
		}
	}
	return samples
}

func (x *SelectorIndex) sharingALabel(labels kinds.Labels, most int) (found []*LabelGroup) {
	for labels != "" {
		var label kinds.Labels
		label, labels = labels.Cut()
		if groups := x.withLabel[label]; groups.Len() <= most {
			found = slices.AppendSeq(found, groups.All())
		}
	}
	return found
}
