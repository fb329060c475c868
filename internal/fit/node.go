package fit

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/klog/v2"
)

// Why is what keeps a pod off a node.
type Why string

// The obstacles, in the order in which they are looked for. Each reads after a number of nodes.
const (
	NotReady Why = "not Ready"
	Cordoned Why = "cordoned"
	// Tainted has the taint as its detail.
	Tainted Why = "tainted"
	// NotSelected is about the pod's selector and affinity, apart from its zone.
	NotSelected Why = "not matching the pod's selector"
	// Full has "CPU", "memory" or "pods" as its detail.
	Full Why = "out of"
	// LacksLabel has the label that a volume needs, which its driver puts on nodes, as its detail.
	LacksLabel Why = "without the label"
	// AwayFromVolume has the claim as its detail: the zone is right, and the node is not.
	AwayFromVolume Why = "unable to reach"
	// Skewed is a hard spread rule over something other than zones.
	Skewed Why = "ruled out by the pod's spread rule"
)

// Obstacle is one reason that some nodes of a zone cannot take the pod.
type Obstacle struct {
	Why    Why
	Detail string
	Nodes  []string
}

// String reads like "2 tainted gpu=true:NoSchedule".
func (o Obstacle) String() string {
	return strings.TrimSpace(fmt.Sprintf("%d %s %s", len(o.Nodes), o.Why, o.Detail))
}

// Unusable words the zone's obstacles: "2 cordoned, 1 out of CPU", or "no nodes".
func (z Zone) Unusable() string {
	if z.Nodes == 0 {
		return "no nodes"
	}
	parts := make([]string, len(z.Obstacles))
	for i, obstacle := range z.Obstacles {
		parts[i] = obstacle.String()
	}
	return strings.Join(parts, ", ")
}

// hindrance is the zero value when nothing is in the way.
type hindrance struct {
	why    Why
	detail string
}

// filter judges a node by all that does not depend on zones or volumes.
func (s *scene) filter() func(*candidate) hindrance {
	selector := selectorOf(withoutZones(s.Placement))
	cordon := []corev1.Taint{{Key: corev1.TaintNodeUnschedulable, Effect: corev1.TaintEffectNoSchedule}}
	return func(node *candidate) hindrance {
		if ready := node.Ready(); ready.Type != "" && !ready.True() {
			return hindrance{why: NotReady}
		}
		if node.Unschedulable {
			if _, barred := s.untolerated(cordon); barred {
				return hindrance{why: Cordoned}
			}
		}
		if taint, barred := s.untolerated(node.Taints); barred {
			return hindrance{Tainted, taint.ToString()}
		}
		if !selects(selector, node) {
			return hindrance{why: NotSelected}
		}
		if resource := s.shortOf(node); resource != "" {
			return hindrance{Full, resource}
		}
		return hindrance{}
	}
}

func (s *scene) untolerated(taints []corev1.Taint) (corev1.Taint, bool) {
	hard := func(taint *corev1.Taint) bool { return taint.Effect != corev1.TaintEffectPreferNoSchedule }
	return schedulingv1.FindMatchingUntoleratedTaint(klog.Logger{}, taints, s.Placement.Tolerations, hard, true)
}

// shortOf takes an allocatable of zero as not stated.
func (s *scene) shortOf(node *candidate) string {
	exceeds := func(wanted, used, allocatable int64) bool {
		return wanted > 0 && allocatable > 0 && wanted > allocatable-used
	}
	switch {
	case exceeds(s.Requests.MilliCPU, node.Used.MilliCPU, node.Allocatable.MilliCPU):
		return "CPU"
	case exceeds(s.Requests.Memory, node.Used.Memory, node.Allocatable.Memory):
		return "memory"
	case exceeds(1, node.Pods, node.MaxPods):
		return "pods"
	}
	return ""
}

func (s *scene) zones() []Zone {
	if !s.NodesKnown {
		return nil
	}
	members := map[string][]candidate{}
	for i := range s.volumes {
		for _, zone := range s.volumes[i].Zones {
			members[zone] = nil
		}
	}
	for _, node := range s.nodes {
		members[node.zone] = append(members[node.zone], node)
	}
	filter, skew := s.filter(), s.skew(s.Placement)
	zones := make([]Zone, 0, len(members))
	for _, name := range slices.Sorted(maps.Keys(members)) {
		zones = append(zones, s.zone(name, members[name], filter, skew))
	}
	return zones
}

func (s *scene) zone(name string, nodes []candidate, filter func(*candidate) hindrance, skew spread) Zone {
	zone := Zone{Name: name, Nodes: len(nodes)}
	var here []*Volume
	for i := range s.volumes {
		if v := &s.volumes[i]; v.Tied && v.allowsZone(name, nodes) {
			here, zone.Volumes = append(here, v), append(zone.Volumes, v.Name)
		}
	}
	hindered := map[hindrance][]string{}
	for i := range nodes {
		node := &nodes[i]
		h := filter(node)
		if h == (hindrance{}) {
			h = outOfReach(here, node)
		}
		if h == (hindrance{}) && !skew.allows(node, false) {
			h.why = Skewed
		}
		if h == (hindrance{}) {
			zone.Usable++
		} else {
			hindered[h] = append(hindered[h], node.Name)
		}
	}
	for h, names := range hindered {
		zone.Obstacles = append(zone.Obstacles, Obstacle{Why: h.why, Detail: h.detail, Nodes: sortedSet(names)})
	}
	slices.SortFunc(zone.Obstacles, func(a, b Obstacle) int {
		return cmp.Or(len(b.Nodes)-len(a.Nodes), cmp.Compare(a.Why, b.Why), cmp.Compare(a.Detail, b.Detail))
	})
	return zone
}

func outOfReach(volumes []*Volume, node *candidate) hindrance {
	for _, v := range volumes {
		if v.admits(node) {
			continue
		}
		if i := slices.IndexFunc(v.keys, func(key string) bool { return !node.Labels.Has(key) }); i >= 0 {
			return hindrance{LacksLabel, v.keys[i]}
		}
		return hindrance{AwayFromVolume, v.Name}
	}
	return hindrance{}
}
