package joins

import (
	"slices"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/engine"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
)

// EndpointIndex joins Services to their pods, workloads and slices.
type EndpointIndex struct {
	Services   map[kinds.Key]*Service
	Namespaces map[string]*SelectorIndex
	// Delays counts how long slices took to follow their pods, until the summary takes them.
	Delays event.Histogram
	// asked is the Service that was last looked up, since its rules run one after another.
	asked *Service
}

var endpointIndex = engine.NewJoin[EndpointIndex](kinds.Pods, kinds.Services, kinds.EndpointSlices, kinds.Deployments, kinds.StatefulSets, kinds.DaemonSets)

// EndpointsOf returns a cluster's EndpointIndex.
func EndpointsOf(c *engine.Cluster) *EndpointIndex { return endpointIndex.Of(c) }

// Update implements engine.Joiner.
func (*EndpointIndex) Update(c *engine.Cluster, r kinds.Resource, key kinds.Key, old, current kinds.Object) {
	switch r {
	case kinds.Pods:
		indexBackend(c, engine.As[*kinds.Pod](old), engine.As[*kinds.Pod](current))
	case kinds.Services:
		indexService(c, key, engine.As[*kinds.Service](current))
	case kinds.EndpointSlices:
		indexSlice(c, engine.As[*kinds.EndpointSlice](old), engine.As[*kinds.EndpointSlice](current))
	default:
		indexWorkload(c, engine.As[*kinds.Workload](old), engine.As[*kinds.Workload](current))
	}
}

func (x *EndpointIndex) service(key kinds.Key) *Service {
	s := x.Services[key]
	if s == nil {
		if x.Services == nil {
			x.Services = map[kinds.Key]*Service{}
		}
		s = &Service{Key: key}
		x.Services[key] = s
	}
	return s
}

func (x *EndpointIndex) selectors(namespace string) *SelectorIndex {
	selectors := x.Namespaces[namespace]
	if selectors == nil {
		if x.Namespaces == nil {
			x.Namespaces = map[string]*SelectorIndex{}
		}
		selectors = newSelectorIndex()
		x.Namespaces[namespace] = selectors
	}
	return selectors
}

func (x *EndpointIndex) release(namespace string, g *LabelGroup) {
	selectors := x.Namespaces[namespace]
	if g != nil {
		selectors.release(g)
	}
	if selectors.empty() {
		delete(x.Namespaces, namespace)
	}
}

func serviceChanged(c *engine.Cluster, s *Service) {
	if s.Object == nil && s.Slices.Len() == 0 {
		delete(EndpointsOf(c).Services, s.Key)
	}
	engine.Mark(c, Services, s.Key)
}

func indexBackend(c *engine.Cluster, old, current *kinds.Pod) {
	var joined *LabelGroup
	if current != nil {
		joined = EndpointsOf(c).selectors(current.Namespace).group(current.Labels)
		joined.Pods.Add(current)
		joined.shape = current.ShareShape(joined.shape)
		countInGroup(c, joined, current, old, +1)
		for s := range joined.Services.All() {
			review(c, s, current.Name, s.setPod(current.Name, current), false)
			serviceChanged(c, s)
		}
	}
	if old == nil {
		return
	}
	left := joined
	if current == nil || current.Labels != old.Labels {
		left = EndpointsOf(c).selectors(old.Namespace).group(old.Labels)
		for s := range left.Services.All() {
			if s.backend(old.Name).Pod == old {
				review(c, s, old.Name, s.setPod(old.Name, nil), false)
				serviceChanged(c, s)
			}
		}
	}
	left.Pods.Remove(old)
	countInGroup(c, left, old, current, -1)
	EndpointsOf(c).release(old.Namespace, left)
}

func indexWorkload(c *engine.Cluster, old, current *kinds.Workload) {
	x := EndpointsOf(c)
	if current != nil {
		g := x.selectors(current.Namespace).group(current.PodLabels)
		g.Workloads.Add(current)
		for s := range g.Services.All() {
			s.Workloads.Add(current)
			s.History.LostWorkload, s.History.FormerSelector = false, ""
			serviceChanged(c, s)
		}
	}
	if old != nil {
		g := x.selectors(old.Namespace).group(old.PodLabels)
		g.Workloads.Remove(old)
		for s := range g.Services.All() {
			s.Workloads.Remove(old)
			s.History.LostWorkload = s.Workloads.Len() == 0 && old.Wanted > 0
			serviceChanged(c, s)
		}
		x.release(old.Namespace, g)
	}
}

func indexSlice(c *engine.Cluster, old, current *kinds.EndpointSlice) {
	var from, to *Service
	if old != nil && old.Service != "" {
		from = EndpointsOf(c).service(kinds.Key{Namespace: old.Namespace, Name: old.Service})
		from.Slices.Remove(old)
		from.list(old, -1)
	}
	if current != nil && current.Service != "" {
		to = EndpointsOf(c).service(kinds.Key{Namespace: current.Namespace, Name: current.Service})
		to.Slices.Add(current)
		to.list(current, +1)
		reviewSlice(c, to, current)
	}
	if from != nil {
		reviewSlice(c, from, old)
	}
}

func reviewSlice(c *engine.Cluster, s *Service, slice *kinds.EndpointSlice) {
	for i := range slice.Endpoints {
		if b := s.Backends[slice.Endpoints[i].Pod]; b != nil {
			review(c, s, slice.Endpoints[i].Pod, b, true)
		}
	}
	serviceChanged(c, s)
}

func indexService(c *engine.Cluster, key kinds.Key, current *kinds.Service) {
	s := EndpointsOf(c).service(key)
	old := s.Object
	s.History = s.historyAfter(current)
	if old != nil && current != nil && joinsAlike(old, current) {
		s.Object = current
	} else {
		rejoin(c, s, current)
		groupsChanged.Touch(c, kinds.Key{Namespace: key.Namespace})
	}
	serviceChanged(c, s)
}

func joinsAlike(a, b *kinds.Service) bool {
	return a.UID == b.UID && a.Selector == b.Selector && a.Families == b.Families && a.PublishNotReady == b.PublishNotReady &&
		a.Deleted == b.Deleted && slices.Equal(a.Ports, b.Ports)
}

// rejoin builds a Service's backends anew, after a change to what they depend on.
func rejoin(c *engine.Cluster, s *Service, object *kinds.Service) {
	if s.Object != nil && s.Object.Selector != "" {
		EndpointsOf(c).selectors(s.Key.Namespace).removeService(s, s.Object.Selector)
		EndpointsOf(c).release(s.Key.Namespace, nil)
	}
	*s = Service{Key: s.Key, Object: object, Slices: s.Slices, History: s.History}
	if object != nil && object.Selector != "" {
		s.Lacking = make([]int, len(object.Ports))
		EndpointsOf(c).selectors(s.Key.Namespace).addService(s, object.Selector)
		for g := range s.Groups.All() {
			for pod := range g.Pods.All() {
				s.setPod(pod.Name, pod)
			}
			for w := range g.Workloads.All() {
				s.Workloads.Add(w)
				s.History.FormerSelector = ""
			}
		}
	}
	for slice := range s.Slices.All() {
		s.list(slice, +1)
		// Whether the slice counts may have changed, and with that what its nodes are exposed to.
		nodeIndex.Of(c).indexSlice(c, slice, true)
	}
	for name, b := range s.Backends {
		s.review(name, b, engine.ReceivedAt(c), false)
	}
}

// review keeps a backend's clock, and counts each delay that we saw from start to end.
func review(c *engine.Cluster, s *Service, name string, b *Backend, bySlice bool) {
	ended := s.review(name, b, engine.ReceivedAt(c), bySlice)
	if ended == nil || ended.sliceFirst == bySlice || !Comparable(c, s.Key.Namespace) || !ended.Since.After(ComparedSince(c)) {
		return
	}
	var delay time.Duration
	if bySlice {
		delay = engine.ReceivedAt(c).Sub(ended.Since)
	}
	if len(EndpointsOf(c).Delays) == 0 {
		engine.Mark(c, Summary, engine.Whole)
	}
	EndpointsOf(c).Delays = EndpointsOf(c).Delays.Add(delay)
}

// Comparable reports whether pods and slices can be compared in a namespace.
func Comparable(c *engine.Cluster, namespace string) bool {
	return c.Known(kinds.EndpointSlices, namespace) && c.Known(kinds.Pods, namespace) && c.Usable(kinds.Services, namespace)
}

// ComparedSince is from when every disagreement between pods and slices was seen to begin.
func ComparedSince(c *engine.Cluster) time.Time {
	return engine.WatchedSince(c, kinds.Pods, kinds.EndpointSlices, kinds.Services)
}
