package snapshot

import (
	"strings"

	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
)

// complete restores, from the objects around them, the links that old versions did not write and
// that people trim from what they post.
func (s *Snapshot) complete() {
	for pod := range each[*kinds.Pod](s, kinds.Pods) {
		s.findWorkload(pod)
	}
	for slice := range each[*kinds.EndpointSlice](s, kinds.EndpointSlices) {
		if slice.Managed() {
			s.findNodes(slice)
		}
	}
}

// findWorkload gives a pod to the workload that it is named after, and whose labels it has.
func (s *Snapshot) findWorkload(pod *kinds.Pod) {
	if kind := pod.Workload().Kind; kind != "" && kind != "ReplicaSet" {
		return
	}
	name := pod.Name
	if pod.Owner.Name != "" {
		name = pod.Owner.Name
	}
	for at := strings.LastIndexByte(name, '-'); at > 0; at = strings.LastIndexByte(name[:at], '-') {
		for _, r := range []kinds.Resource{kinds.Deployments, kinds.StatefulSets} {
			if w, is := s.Find(r, pod.Namespace, name[:at]).(*kinds.Workload); is && pod.Labels.Contains(w.PodLabels) {
				setOwner(pod, w.AsOwner())
				return
			}
		}
	}
}

// setOwner copies the shape, which other pods share.
func setOwner(pod *kinds.Pod, owner kinds.Owner) {
	pod.Shape = new(*pod.Shape)
	pod.Owner = owner
}

// findNodes is for endpoints without a nodeName, which slices have had only since Kubernetes 1.21.
func (s *Snapshot) findNodes(slice *kinds.EndpointSlice) {
	for i := range slice.Endpoints {
		endpoint := &slice.Endpoints[i]
		if endpoint.Node != "" {
			continue
		}
		pod, is := s.Find(kinds.Pods, slice.Namespace, endpoint.Pod).(*kinds.Pod)
		if is && (endpoint.PodUID == 0 || pod.UID == "" || endpoint.PodUID == kinds.Digest(pod.UID)) {
			endpoint.Node = pod.Node
		}
	}
}
