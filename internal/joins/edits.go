package joins

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-fleet/kubectl-fleet/internal/engine"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
)

// The bounds on what is remembered of one object, and of one cluster.
const (
	mostEdits     = 8
	mostDeletions = 200
)

// EditedResources are those whose edits are followed.
var EditedResources = []kinds.Resource{kinds.Services, kinds.Deployments, kinds.StatefulSets, kinds.DaemonSets, kinds.Nodes,
	kinds.NetworkPolicies, kinds.Ingresses, kinds.Gateways, kinds.HTTPRoutes, kinds.GRPCRoutes, kinds.TLSRoutes, kinds.TCPRoutes}

// edits holds the last change to each field of the objects that we saw edited, and the latest deletions.
type edits struct {
	byObject  map[editedObject][]event.Change
	deletions []event.Change
}

type editedObject struct {
	resource kinds.Resource
	key      kinds.Key
}

var (
	editsJoin    = engine.NewJoin[edits](EditedResources...)
	editsChanged engine.Topic[editedObject]
)

// EditsOf returns the edits to an object that we watched, the latest first. They must not be modified.
func EditsOf(c *engine.Cluster, r kinds.Resource, key kinds.Key) []event.Change {
	editsChanged.Read(c, editedObject{r, key})
	return editsJoin.Of(c).byObject[editedObject{r, key}]
}

// Deletions yields those that we watched. It is for views, and is not tracked.
func Deletions(c *engine.Cluster) iter.Seq[event.Change] {
	return slices.Values(editsJoin.Of(c).deletions)
}

// Update implements engine.Joiner.
func (x *edits) Update(c *engine.Cluster, r kinds.Resource, key kinds.Key, old, current kinds.Object) {
	at := editedObject{r, key}
	// What a list brings happened at some unknown time.
	watched := old != nil && !c.Saved() && c.Known(r, key.Namespace)
	if old == nil || current == nil || old.Metadata().UID != current.Metadata().UID {
		if x.byObject[at] != nil {
			delete(x.byObject, at)
			editsChanged.Touch(c, at)
		}
		// Nodes come and go all day, by nobody's edit.
		if watched && r != kinds.Nodes {
			deletion := event.Change{Time: event.Stamp(engine.ReceivedAt(c)), Object: r.Ref(old.Metadata()), Field: event.FieldDeleted}
			x.deletions = append(x.deletions[max(0, len(x.deletions)-mostDeletions+1):], deletion)
		}
		return
	}
	if !watched {
		return
	}
	made := editsBetween(old, current)
	if len(made) == 0 {
		return
	}
	for i := range made {
		made[i].Time, made[i].Object = event.Stamp(engine.ReceivedAt(c)), r.Ref(current.Metadata())
	}
	for _, earlier := range x.byObject[at] {
		if !slices.ContainsFunc(made, func(edit event.Change) bool { return edit.Field == earlier.Field && edit.Time.After(earlier.Time) }) {
			made = append(made, earlier)
		}
	}
	if x.byObject == nil {
		x.byObject = map[editedObject][]event.Change{}
	}
	x.byObject[at] = made[:min(len(made), mostEdits)]
	editsChanged.Touch(c, at)
}

func editsBetween(old, current kinds.Object) []event.Change {
	switch current := current.(type) {
	case *kinds.Service:
		return serviceEdits(old.(*kinds.Service), current)
	case *kinds.Workload:
		return workloadEdits(old.(*kinds.Workload), current)
	case *kinds.Node:
		return nodeEdits(old.(*kinds.Node), current)
	}
	return nil
}

func serviceEdits(old, current *kinds.Service) (made []event.Change) {
	if old.Selector != current.Selector {
		made = append(made, event.Change{Field: event.FieldSelector, Before: old.Selector.String(), After: current.Selector.String(), Manager: current.Edited.Manager})
	}
	if slices.Equal(old.Ports, current.Ports) {
		return made
	}
	if before, after := describePorts(old), describePorts(current); before != after {
		made = append(made, event.Change{Field: event.FieldPorts, Before: before, After: after, Manager: current.Edited.Manager})
	}
	return made
}

// describePorts is "80:8080, dns 53:53/UDP".
func describePorts(s *kinds.Service) string {
	var ports []string
	for _, port := range s.Ports {
		text := strings.TrimSpace(fmt.Sprintf("%s %d:%s", port.Name, port.Port, cmp.Or(port.TargetName, strconv.Itoa(int(port.Target)))))
		if port.Protocol != corev1.ProtocolTCP {
			text += "/" + string(port.Protocol)
		}
		ports = append(ports, text)
	}
	return strings.Join(ports, ", ")
}

// workloadEdits has images too, for a user who may not read ReplicaSets.
func workloadEdits(old, current *kinds.Workload) (made []event.Change) {
	for _, container := range current.Release.Images {
		at := slices.IndexFunc(old.Release.Images, func(c kinds.ContainerImage) bool { return c.Name == container.Name })
		if at >= 0 && old.Release.Images[at].Image != container.Image {
			made = append(made, event.Change{Field: event.FieldImage, Before: old.Release.Images[at].Image, After: container.Image, Manager: current.Edited.Manager})
		}
	}
	// A DaemonSet's count follows the nodes, and is nobody's edit.
	if old.Wanted != current.Wanted && current.Kind != "DaemonSet" {
		made = append(made, event.Change{Field: event.FieldReplicas, Before: strconv.Itoa(int(old.Wanted)), After: strconv.Itoa(int(current.Wanted)),
			Manager: cmp.Or(current.Release.ScaledBy, current.Edited.Manager)})
	}
	return made
}

func nodeEdits(old, current *kinds.Node) (made []event.Change) {
	if old.Unschedulable != current.Unschedulable {
		made = append(made, Cordon(current))
	}
	if len(old.Taints)+len(current.Taints) == 0 {
		return made
	}
	if before, after := ChosenTaints(old), ChosenTaints(current); before != after {
		made = append(made, event.Change{Field: event.FieldTaints, Before: before, After: after, Manager: current.Tainted.Manager})
	}
	return made
}

// Cordon is the change that made a node unschedulable, or schedulable, without its time or object.
func Cordon(node *kinds.Node) event.Change {
	return event.Change{Field: event.FieldCordon, Before: strconv.FormatBool(!node.Unschedulable), After: strconv.FormatBool(node.Unschedulable), Manager: node.Cordoned.Manager}
}

// IsChosen is false for a taint that only mirrors a node's condition or its cordon.
func IsChosen(taint corev1.Taint) bool {
	return !strings.HasPrefix(taint.Key, "node.kubernetes.io/") || taint.Key == corev1.TaintNodeOutOfService
}

// ChosenTaints lists those of a node.
func ChosenTaints(node *kinds.Node) string {
	chosen := map[string]bool{}
	for _, taint := range node.Taints {
		if IsChosen(taint) {
			chosen[taint.ToString()] = true
		}
	}
	return strings.Join(slices.Sorted(maps.Keys(chosen)), ", ")
}
