package snapshot

import (
	"slices"

	json "github.com/go-json-experiment/json/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
)

// readTrimmedStatus works out what the conditions of a pod said before they were cut out, from the rest
// of its status. It reports whether the pod has started, or may have, and nothing in it tells if it is Ready.
func readTrimmedStatus(pod *kinds.Pod, traces *Traces) (readinessUnknown bool) {
	if pod.Trouble == nil || pod.Trouble.ReadyCondition.Type != "" {
		return false
	}
	var status struct {
		Phase, HostIP                            string
		Conditions                               []struct{ Status string }
		ContainerStatuses, InitContainerStatuses []struct{ Ready bool }
	}
	_ = json.Unmarshal(traces.Status, &status) // The converter has accepted it, or there is none.
	placed := pod.Node != "" || pod.Families != 0 || status.HostIP != "" || pod.Phase == kinds.Running || len(status.ContainerStatuses) > 0
	if placed && pod.Node == "" && pod.Trouble.Scheduled.Type == "" {
		pod.Trouble.Scheduled = kinds.Condition{Type: "PodScheduled", Status: metav1.ConditionTrue}
	}
	switch {
	case !placed || status.Phase == "Pending" || slices.ContainsFunc(status.Conditions, func(c struct{ Status string }) bool { return c.Status == "False" }):
		return false
	case len(status.ContainerStatuses) == 0:
		return len(status.InitContainerStatuses) == 0
	case slices.ContainsFunc(status.ContainerStatuses, func(c struct{ Ready bool }) bool { return !c.Ready }):
		return false
	case len(pod.Trouble.UnmetGates) > 0:
		return true
	}
	markReady(pod)
	return false
}

func markReady(pod *kinds.Pod) { pod.Ready, pod.Phase, pod.Trouble = true, kinds.Running, nil }

// settleReadiness asks the objects around each pod of unknown readiness. A pod of which none tells is
// left out, since it would pass for not Ready. It returns the namespaces that thereby lack a pod.
func (s *Snapshot) settleReadiness() (namespaces []string) {
	if len(s.readinessUnknown) == 0 {
		return nil
	}
	ready, removed := map[kinds.Key]bool{}, map[string]bool{}
	for e := range each[*kinds.CoreEvent](s, kinds.Events) {
		if e.Warning && e.AboutKind == "Pod" {
			ready[e.About] = false
		} else if e.AboutKind == "Node" && e.Reason != "RegisteredNode" && !s.isNode(e.About.Name) {
			removed[e.About.Name] = true
		}
	}
	for slice := range each[*kinds.EndpointSlice](s, kinds.EndpointSlices) {
		for _, e := range slice.Endpoints {
			ready[kinds.Key{Namespace: slice.Namespace, Name: e.Pod}] = e.Serving
		}
	}
	pods := s.Objects[kinds.Pods]
	s.Objects[kinds.Pods], s.index[kinds.Pods], s.podsByLabel = nil, nil, nil
	for _, object := range pods {
		if pod := object.(*kinds.Pod); s.readinessUnknown[pod] && !pod.Deleting() && !removed[pod.Node] && !s.onLostNode(pod) {
			isReady, told := ready[pod.Key]
			if !told {
				isReady, told = s.readinessByWorkload(pod)
			}
			if !told {
				namespaces = append(namespaces, pod.Namespace)
				continue
			}
			if isReady {
				markReady(pod)
			}
		}
		s.Put(kinds.Pods, object)
	}
	return namespaces
}

// onLostNode is true of a pod that cannot be serving, and that the finding about its node must count.
func (s *Snapshot) onLostNode(pod *kinds.Pod) bool {
	node, is := s.Find(kinds.Nodes, "", pod.Node).(*kinds.Node)
	return is && node.Ready().Type != "" && !node.Ready().True()
}

func (s *Snapshot) readinessByWorkload(pod *kinds.Pod) (ready, told bool) {
	for _, r := range []kinds.Resource{kinds.Deployments, kinds.StatefulSets} {
		if w, is := s.Find(r, pod.Namespace, pod.Workload().Name).(*kinds.Workload); is && w.Kind == pod.Workload().Kind {
			return true, w.Wanted > 0 && w.Ready >= w.Wanted
		}
	}
	return false, false
}
