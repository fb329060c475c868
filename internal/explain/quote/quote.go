// Package quote words what objects say, for a finding's evidence.
package quote

import (
	"fmt"
	"strconv"

	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
)

// Since is " since TIME", or nothing for an unset time.
func Since(t kinds.Time) string {
	if t == 0 {
		return ""
	}
	return " since " + words.Timestamp(t.Std())
}

// Condition is "Ready=False (reason: message)".
func Condition(c kinds.Condition) string {
	text := c.Type + "=" + string(c.Status)
	if detail := words.Join(": ", c.Reason, c.Message); detail != "" {
		text += " (" + detail + ")"
	}
	return text
}

// Event is "Event Reason: message".
func Event(e *kinds.CoreEvent) string { return fmt.Sprintf("Event %s: %s", e.Reason, e.Message) }

// Names gives the objects' names.
func Names[T kinds.Object](objects []T) []string {
	names := make([]string, len(objects))
	for i, object := range objects {
		names[i] = object.Metadata().Name
	}
	return names
}

// Paths gives "namespace/name" for each object.
func Paths[T kinds.Object](objects []T) []string {
	paths := make([]string, len(objects))
	for i, object := range objects {
		paths[i] = object.Metadata().String()
	}
	return paths
}

// Ports is "80 (http) and 443".
func Ports(s *kinds.Service) string {
	ports := make([]string, len(s.Ports))
	for i, port := range s.Ports {
		if ports[i] = strconv.Itoa(int(port.Port)); port.Name != "" {
			ports[i] += " (" + port.Name + ")"
		}
	}
	return words.List(ports)
}

// PodRefs refers to as many of the pods as a finding can.
func PodRefs(pods []*kinds.Pod) []event.Ref {
	var refs []event.Ref
	for _, pod := range pods[:min(len(pods), event.MaxRelated)] {
		refs = append(refs, kinds.Pods.Ref(&pod.Meta))
	}
	return refs
}
