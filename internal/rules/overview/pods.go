package overview

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/kubectl-fleet/kubectl-fleet/internal/joins"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/pod"
	"github.com/kubectl-fleet/kubectl-fleet/internal/rule"
)

// PodsBehind returns the pods that an object selects, owns, runs or is mounted by, worst first.
func PodsBehind(c *rule.Cluster, object event.Ref) ([]pod.Pod, error) {
	key := kinds.KeyOf(object)
	var service *joins.Service
	var held []*kinds.Pod
	where := func(wanted func(*kinds.Pod) bool) {
		for p := range rule.Every[*kinds.Pod](c, kinds.Pods) {
			if wanted(p) {
				held = append(held, p)
			}
		}
	}
	switch kind := object.Kind; {
	case strings.HasPrefix(kind, "Service"):
		if service = joins.ServiceOf(c, key); service != nil {
			held = service.Pods()
		}
	case kind == "Pod":
		if p := rule.Get[*kinds.Pod](c, kinds.Pods, key); p != nil {
			held = append(held, p)
		}
	case kind == "Node":
		where(func(p *kinds.Pod) bool { return p.Node == key.Name })
	case kind == "PersistentVolumeClaim":
		where(func(p *kinds.Pod) bool { return p.Namespace == key.Namespace && slices.Contains(p.Claims, key.Name) })
	case object.Group == "apps":
		held = joins.PodsOf(c, key.Namespace, kinds.Owner{Kind: kind, Name: key.Name})
	default:
		return nil, fmt.Errorf("%s %s has no pods of its own; try a finding that it leads to or follows from", kind, object.Path())
	}
	if len(held) == 0 && !c.Known(kinds.Pods, key.Namespace) {
		return nil, fmt.Errorf("the pods of %s are not seen", object.Path())
	}
	pods := make([]pod.Pod, len(held))
	for i, p := range held {
		pods[i] = pod.Pod{Namespace: p.Namespace, Name: p.Name, Node: p.Node, Restarts: restartsOf(p), Created: c.Local(p.Created)}
		pods[i].Status, pods[i].Health = statusOf(p)
		pods[i].Containers, pods[i].Image = containersOf(p, mainContainer(service, p))
	}
	slices.SortFunc(pods, pod.WorstFirst)
	return pods, nil
}

func isStarting(c kinds.Container) bool {
	return c.Restarts == 0 && slices.Contains([]string{"", "ContainerCreating", "PodInitializing"}, c.Reason)
}

// suspects are the containers that are not ready or that restart, those that have failed first.
func suspects(p *kinds.Pod) []kinds.Container {
	var failed, starting []kinds.Container
	for _, c := range p.TroubledContainers() {
		switch {
		case c.Init && c.Reason == "Completed":
		case isStarting(c):
			starting = append(starting, c)
		default:
			failed = append(failed, c)
		}
	}
	return append(failed, starting...)
}

func statusOf(p *kinds.Pod) (string, pod.Health) {
	switch containers := suspects(p); {
	case p.Failure != nil:
		return p.Failure.Reason, pod.Leaving
	case p.Phase == kinds.Finished:
		return "Finished", pod.Leaving
	case p.Deleting():
		return "Terminating", pod.Leaving
	case p.Ready:
		return "Running", pod.Ready
	case p.Node == "":
		return "Pending", pod.NotReady
	case len(containers) == 0:
		return "NotReady", pod.NotReady
	case isStarting(containers[0]):
		return cmp.Or(containers[0].Reason, "NotReady"), pod.NotReady
	case containers[0].Init:
		return "Init:" + cmp.Or(containers[0].Reason, "Running"), pod.Failing
	default:
		return cmp.Or(containers[0].Reason, "NotReady"), pod.Failing
	}
}

func containersOf(p *kinds.Pod, main int) (containers []pod.Container, image string) {
	add := func(c pod.Container, itsImage string) {
		if !slices.ContainsFunc(containers, func(other pod.Container) bool { return other.Name == c.Name }) {
			containers, image = append(containers, c), cmp.Or(image, itsImage)
		}
	}
	for _, c := range suspects(p) {
		// While a container lies ended, its current log is that of the crash.
		add(pod.Container{Name: c.Name, Crashed: c.Restarts > 0 && !c.Ended}, c.Image)
	}
	for i := range p.Images {
		c := p.Images[(main+i)%len(p.Images)]
		add(pod.Container{Name: c.Name}, c.Image)
	}
	return containers, image
}
