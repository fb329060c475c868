// Package overview tells how a Service stands, healthy or not, and which pods are behind an object.
// It raises no finding.
package overview

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-fleet/kubectl-fleet/internal/joins"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/rule"
)

// mostListed bounds the images and routes of one Service.
const mostListed = 12

// describe returns nil where the cluster has no such Service.
func describe(c *rule.Cluster, key kinds.Key) *event.Service {
	s := joins.ServiceOf(c, key)
	if s == nil {
		return nil
	}
	row := &event.Service{Context: c.Name(), Namespace: key.Namespace, Name: key.Name}
	pods, workloads := activePods(s.Pods()), joins.WorkloadsBehind(c, s)
	count(c, row, s, pods, workloads)
	addPods(c, row, s, pods, workloads)
	if s.Object != nil && s.Object.Type == corev1.ServiceTypeLoadBalancer {
		row.Routes = []string{"LoadBalancer"}
	}
	row.Routes = append(row.Routes, routeNames(c, key)...)
	row.ExternalName = s.Object != nil && s.Object.Type == corev1.ServiceTypeExternalName
	return row
}

func describeWorkload(c *rule.Cluster, w *kinds.Workload, pods []*kinds.Pod) *event.Service {
	row := &event.Service{Context: c.Name(), Namespace: w.Namespace, Name: w.Name, Kind: w.Kind, Ready: int(w.Ready), Desired: int(w.Wanted)}
	if c.Known(kinds.Pods, w.Namespace) {
		row.Ready = len(slices.DeleteFunc(slices.Clone(pods), func(pod *kinds.Pod) bool { return !pod.Ready }))
	}
	addPods(c, row, nil, pods, []*kinds.Workload{w})
	return row
}

// activePods puts the newest first.
func activePods(pods []*kinds.Pod) []*kinds.Pod {
	pods = slices.DeleteFunc(pods, func(pod *kinds.Pod) bool { return !joins.Active(pod) })
	slices.SortFunc(pods, func(a, b *kinds.Pod) int {
		return cmp.Or(cmp.Compare(b.Created, a.Created), cmp.Compare(a.Name, b.Name))
	})
	return pods
}

func addPods(c *rule.Cluster, row *event.Service, s *joins.Service, pods []*kinds.Pod, workloads []*kinds.Workload) {
	row.Images, row.LastRollout = imagesOf(s, pods, workloads), event.Stamp(c.Local(lastRollout(pods, workloads)))
	for _, pod := range pods {
		row.Restarts += restartsOf(pod)
	}
	for _, w := range workloads {
		if row.Updated += int(w.Updated); w.Observed && w.Actual > w.Updated+w.Rollout.Partition {
			row.RollingOut, row.UpdatedReady = true, row.UpdatedReady+updatedReady(w, pods)
		}
	}
}

// updatedReady takes the template of a workload's newest pod for the present one.
func updatedReady(w *kinds.Workload, newestFirst []*kinds.Pod) (ready int) {
	template := ""
	for _, pod := range newestFirst {
		if pod.Workload() == w.AsOwner() {
			if template = cmp.Or(template, kinds.RevisionOf(pod.Labels)); pod.Ready && kinds.RevisionOf(pod.Labels) == template {
				ready++
			}
		}
	}
	return min(ready, int(w.Updated))
}

func routeNames(c *rule.Cluster, key kinds.Key) (names []string) {
	frontends := joins.FrontendsOf(c, key)
	for _, frontend := range frontends[:min(len(frontends), mostListed)] {
		names = append(names, frontend.Ref().Kind+"/"+frontend.Ref().Name)
	}
	return names
}

func count(c *rule.Cluster, row *event.Service, s *joins.Service, pods []*kinds.Pod, workloads []*kinds.Workload) {
	// Slices say what gets traffic, unless they are not seen, or list pods that are not Ready too.
	namespace := s.Key.Namespace
	if row.Ready = s.Ready(); s.Slices.Len() == 0 && !c.Known(kinds.EndpointSlices, namespace) || s.Object != nil && s.Object.PublishNotReady && len(pods) > 0 {
		row.Ready = s.ReadyPods
	}
	for _, w := range workloads {
		// A Service that picks some of a workload's pods, such as the primary, wants only those.
		if w.PodLabels.Contains(s.Object.Selector) {
			row.Desired += int(w.Wanted)
		}
	}
	for _, pod := range pods {
		if w := joins.HeldWorkload(c, namespace, pod.Workload()); w == nil || !w.PodLabels.Contains(s.Object.Selector) {
			row.Desired++
		}
	}
	if len(pods)+len(workloads) == 0 {
		for slice := range s.Slices.All() {
			row.Desired += len(slice.Endpoints)
		}
	}
	row.Unknown = len(pods) == 0 && s.Slices.Len() == 0 && !c.Known(kinds.Pods, namespace)
}

func restartsOf(pod *kinds.Pod) int {
	if pod.Restarts == nil {
		return 0
	}
	return int(pod.Restarts.Count)
}

// mainContainer is the place of the container that the Service sends to, which may follow a sidecar.
func mainContainer(s *joins.Service, pod *kinds.Pod) int {
	if s == nil || s.Object == nil {
		return 0
	}
	for _, port := range s.Object.Ports {
		for _, declared := range pod.Declared {
			if declared.Number == port.Target || declared.Name != "" && declared.Name == port.TargetName {
				return max(0, slices.IndexFunc(pod.Images, func(c kinds.ContainerImage) bool { return c.Name == declared.Container }))
			}
		}
	}
	return 0
}

// imagesOf goes by what runs or, with no pods, by what would.
func imagesOf(s *joins.Service, pods []*kinds.Pod, workloads []*kinds.Workload) []string {
	images := []string{}
	add := func(containers ...kinds.ContainerImage) {
		for _, container := range containers {
			if container.Image != "" && len(images) < mostListed && !slices.Contains(images, container.Image) {
				images = append(images, container.Image)
			}
		}
	}
	for i, pod := range pods {
		if len(pod.Images) > 0 && (i == 0 || pod.Shape != pods[i-1].Shape) {
			add(pod.Images[mainContainer(s, pod)])
			add(pod.Images...)
		}
	}
	if len(images) == 0 {
		for _, w := range workloads {
			add(w.Release.Images...)
		}
	}
	return images
}

// lastRollout is when a Deployment says that its last one ended. For one under way, and for other
// workloads, it is when the first of the pods with the newest template was made.
func lastRollout(newestFirst []*kinds.Pod, workloads []*kinds.Workload) (last kinds.Time) {
	for _, w := range workloads {
		at, template := w.Release.Completed, ""
		for _, pod := range newestFirst {
			if w.Release.Completed != 0 || pod.Workload() != w.AsOwner() {
				continue
			}
			own := pod.Owner.Name + pod.Labels.Get("controller-revision-hash")
			if template = cmp.Or(template, own); template == own {
				at = pod.Created
			}
		}
		last = max(last, at)
	}
	return last
}
