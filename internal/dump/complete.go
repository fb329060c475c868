package dump

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/kubectl-fleet/kubectl-fleet/internal/slim"
)

// complete restores, from the objects around them, the links that old versions did not write and
// that people trim from what they post. Nothing else holds the objects yet.
func (c *cluster) complete() {
	for _, object := range c.objects[slim.Pods] {
		if pod, is := object.(*slim.Pod); is {
			c.findWorkload(pod)
		}
	}
	for _, object := range c.objects[slim.EndpointSlices] {
		if slice, is := object.(*slim.EndpointSlice); is && slice.Managed() {
			c.findNodes(slice)
		}
	}
}

func (c *cluster) find(r slim.Resource, namespace, name string) slim.Object {
	if at, found := c.index[r][slim.Key{Namespace: namespace, Name: name}]; found {
		return c.objects[r][at]
	}
	return nil
}

// findWorkload gives a pod to the workload that it is named after, and whose labels it has.
func (c *cluster) findWorkload(pod *slim.Pod) {
	if kind := pod.Workload().Kind; kind != "" && kind != "ReplicaSet" {
		return
	}
	name := pod.Name
	if pod.Owner.Name != "" {
		name = pod.Owner.Name
	}
	for at := strings.LastIndexByte(name, '-'); at > 0; at = strings.LastIndexByte(name[:at], '-') {
		for _, r := range []slim.Resource{slim.Deployments, slim.StatefulSets} {
			if w, is := c.find(r, pod.Namespace, name[:at]).(*slim.Workload); is && pod.Labels.Contains(w.PodLabels) {
				setOwner(pod, slim.Owner{Kind: w.Kind, Name: w.Name})
				return
			}
		}
	}
}

// setOwner copies the shape, which other pods share.
func setOwner(pod *slim.Pod, owner slim.Owner) {
	pod.Shape = new(*pod.Shape)
	pod.Owner = owner
}

// findNodes is for endpoints without a nodeName, which slices have had only since Kubernetes 1.21.
func (c *cluster) findNodes(slice *slim.EndpointSlice) {
	for i := range slice.Endpoints {
		endpoint := &slice.Endpoints[i]
		if endpoint.Node != "" {
			continue
		}
		pod, is := c.find(slim.Pods, slice.Namespace, endpoint.Pod).(*slim.Pod)
		if is && (endpoint.PodUID == 0 || pod.UID == "" || endpoint.PodUID == slim.Digest(pod.UID)) {
			endpoint.Node = pod.Node
		}
	}
}

// readOldFields takes from an object what today's types have no place for.
func (d *decoded) readOldFields() {
	switch object := d.object.(type) {
	case *slim.Pod:
		if object.Owner.Kind == "" && d.Metadata.Annotations.Mirror != "" {
			setOwner(object, slim.Owner{Kind: "Node", Name: object.Node})
		}
	case *slim.Ingress:
		if strings.HasSuffix(d.APIVersion, "/v1beta1") {
			object.Services = betaBackends(d.data)
		}
	}
}

func betaBackends(ingress []byte) []string {
	type route struct{ Backend struct{ ServiceName string } }
	var old struct {
		Spec struct {
			route
			Rules []struct{ HTTP struct{ Paths []route } }
		}
	}
	// The object is valid JSON, and a field of another shape only names no Service.
	_ = json.Unmarshal(ingress, &old)
	names := []string{old.Spec.Backend.ServiceName}
	for _, rule := range old.Spec.Rules {
		for _, path := range rule.HTTP.Paths {
			names = append(names, path.Backend.ServiceName)
		}
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return name == "" })
}
