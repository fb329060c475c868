package snapshot

import (
	"slices"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
)

// betweenLists is how long kubectl may take from one list to the next.
const betweenLists = 15 * time.Second

// findRollouts marks the slices of each Service whose pods changed between the list of pods and that of slices.
func (s *Snapshot) findRollouts() {
	var lastPod uint64
	for pod := range each[*kinds.Pod](s, kinds.Pods) {
		lastPod = max(lastPod, pod.Version)
	}
	recent := func(at kinds.Time) bool { return !s.at.IsZero() && s.at.Sub(at.Std()) < betweenLists }
	moving := map[kinds.Key]bool{}
	for slice := range each[*kinds.EndpointSlice](s, kinds.EndpointSlices) {
		service, is := s.Find(kinds.Services, slice.Namespace, slice.Service).(*kinds.Service)
		if !is || !slice.Managed() || moving[service.Key] {
			continue
		}
		selected := func() []*kinds.Pod { return s.selected(slice.Namespace, service.Selector) }
		// Either the slice was written after all that the pod list knows, or it names a pod that was just replaced.
		changed, rewritten := s.rewritten[slice.Key]
		moving[service.Key] = rewritten && slice.Version > lastPod && (changed == 0 || s.at.IsZero() || recent(changed)) && disagrees(slice, selected()) ||
			s.absentPods(slice) > 0 && slices.ContainsFunc(selected(), func(pod *kinds.Pod) bool { return recent(pod.Created) })
	}
	for slice := range each[*kinds.EndpointSlice](s, kinds.EndpointSlices) {
		slice.SavedMidChange = slice.Managed() && moving[kinds.Key{Namespace: slice.Namespace, Name: slice.Service}]
	}
}

func disagrees(slice *kinds.EndpointSlice, pods []*kinds.Pod) bool {
	serving := map[string]uint64{}
	for _, e := range slice.Endpoints {
		if e.Ready {
			serving[e.Pod] = e.PodUID
		}
	}
	for _, pod := range pods {
		if pod.Ready && !pod.Deleting() {
			if uid, found := serving[pod.Name]; !found || uid != 0 && uid != kinds.Digest(pod.UID) {
				return true
			}
			delete(serving, pod.Name)
		}
	}
	return len(serving) > 0
}

type label struct{ namespace, key, value string }

// selected has no pods for an empty selector. It looks only at those with the selector's rarest label.
func (s *Snapshot) selected(namespace string, selector kinds.Labels) []*kinds.Pod {
	if s.podsByLabel == nil {
		s.podsByLabel = map[label][]*kinds.Pod{}
		for pod := range each[*kinds.Pod](s, kinds.Pods) {
			for key, value := range pod.Labels.All() {
				l := label{pod.Namespace, key, value}
				s.podsByLabel[l] = append(s.podsByLabel[l], pod)
			}
		}
	}
	var fewest []*kinds.Pod
	for key, value := range selector.All() {
		pods := s.podsByLabel[label{namespace, key, value}]
		if len(pods) == 0 {
			return nil
		}
		if fewest == nil || len(pods) < len(fewest) {
			fewest = pods
		}
	}
	return slices.DeleteFunc(slices.Clone(fewest), func(pod *kinds.Pod) bool { return !pod.Labels.Contains(selector) })
}
