package joins

import (
	"slices"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/sets"
)

// Service joins a Service to its pods and slices. Its tallies are kept up one backend at a time,
// so that a change costs the same however many pods the Service has.
type Service struct {
	Key kinds.Key
	// Object is nil while only slices name the Service.
	Object *kinds.Service
	Groups sets.Bag[*LabelGroup]
	Slices sets.Bag[*kinds.EndpointSlice]
	// Backends is keyed by pod name, and Late holds those whose pod and slices disagree.
	Backends map[string]*Backend
	Late     sets.Set[*Backend]

	// Selected counts the pods that are neither finished nor terminating, and ReadyPods the Ready ones among them.
	Selected, ReadyPods int
	// Published counts the pods that a slice lists as ready, and Foreign the ready endpoints in others' slices.
	Published, Foreign int
	// Unready are the selected pods that are not Ready, and Restarted the Ready ones with a container whose last run was short.
	Unready, Restarted sets.Bag[*kinds.Pod]
	// Lacking counts, for each port, the selected pods that do not declare its target, and Portless those that declare none.
	Lacking  []int
	Portless int
	// Workloads are those whose pod template the Service selects.
	Workloads sets.Bag[*kinds.Workload]
	History   History
}

// History is what we saw a Service lose.
type History struct {
	// FormerSelector had pods, and the present one has had none.
	FormerSelector kinds.Labels
	// FormerPorts all led to declared ports.
	FormerPorts []kinds.Port
	// LostWorkload is set when its last workload went while it wanted replicas, and LostAddress when its load balancer's address did.
	LostWorkload, LostAddress bool
}

// Backend is one pod name in one Service: what the pod says, and what the slices say.
type Backend struct {
	// Pod is nil when no pod of this name is selected.
	Pod      *kinds.Pod
	Listings []Listing
	Mismatch *Mismatch
	// room holds the usual single listing, which saves the collector an object for every pod.
	room [1]Listing
}

// Listing is one endpoint in a slice of one address family.
type Listing struct {
	*kinds.Endpoint
	family kinds.Families
}

// Mismatch is a disagreement between a pod and the slices.
type Mismatch struct {
	Name  string
	Since time.Time
	// Unpublished is a Ready pod that is not listed as such. Stale is a ready listing with no Ready pod.
	Unpublished, Stale bool
	// sliceFirst is set when the slice changed before the pod did, as happens across two watches.
	sliceFirst bool
}

// Ready is the number of backends that get traffic.
func (s *Service) Ready() int { return s.Published + s.Foreign }

// diffed reports whether a slice is compared with the Service's pods.
func (s *Service) diffed(slice *kinds.EndpointSlice) bool {
	return s.Counts(slice) && slice.Managed() && !slice.SavedMidChange && s.Object != nil && s.Object.Selector != ""
}

// Counts reports whether a slice is in use, and is this Service's and not an earlier namesake's.
func (s *Service) Counts(slice *kinds.EndpointSlice) bool {
	return !slice.Deleting() && (s.Object == nil || slice.ServiceUID == 0 || s.Object.UID == "" || slice.ServiceUID == kinds.Digest(s.Object.UID))
}

// Active reports whether there is a pod, and it is neither finished nor terminating.
func Active(pod *kinds.Pod) bool { return pod != nil && pod.Phase != kinds.Finished && !pod.Deleting() }

func (s *Service) tally(b *Backend, by int) {
	if Active(b.Pod) {
		s.Selected += by
		s.History.FormerSelector = ""
		if len(b.Pod.Declared) == 0 {
			s.Portless += by
		}
		if !b.Pod.Ready {
			s.Unready.Put(b.Pod, by > 0)
		} else if s.ReadyPods += by; b.Pod.Restarts != nil && len(b.Pod.Restarts.Containers) > 0 {
			s.Restarted.Put(b.Pod, by > 0)
		}
		for i := range s.Lacking {
			if LacksPort(b.Pod, &s.Object.Ports[i]) {
				s.Lacking[i] += by
			}
		}
	}
	if slices.ContainsFunc(b.Listings, func(l Listing) bool { return l.Ready }) {
		s.Published += by
	}
}

// LacksPort reports whether a port targets a name, or a number, that the pod does not declare with that protocol.
func LacksPort(pod *kinds.Pod, port *kinds.Port) bool {
	for i := range pod.Declared {
		if Targets(port, &pod.Declared[i]) {
			return false
		}
	}
	return true
}

// Targets reports whether a Service's port leads to a container's.
func Targets(port *kinds.Port, declared *kinds.ContainerPort) bool {
	if port.TargetName != "" {
		return port.TargetName == declared.Name && port.Protocol == declared.Protocol
	}
	return port.Target == declared.Number && port.Protocol == declared.Protocol
}

// compare says how a backend's pod and listings disagree.
func (s *Service) compare(b *Backend) (unpublished, stale bool) {
	pod := b.Pod
	inSlices := pod != nil && pod.Phase != kinds.Finished
	wanted := inSlices && pod.Ready && !pod.Deleting()
	var served kinds.Families
	for _, l := range b.Listings {
		same := inSlices && (l.PodUID == 0 || pod.UID == "" || l.PodUID == kinds.Digest(pod.UID))
		// With publishNotReadyAddresses every endpoint is ready, and only serving follows the pod.
		inService := l.Ready && (!s.Object.PublishNotReady || l.Serving && !l.Terminating)
		stale = stale || l.Ready && !same || inService && !wanted
		if same && inService {
			served |= l.family
		}
	}
	if !wanted || s.Object.Deleting() {
		return false, stale
	}
	if s.Object.Families == 0 {
		return pod.Families != 0 && served == 0, stale
	}
	return s.Object.Families&pod.Families&^served != 0, stale
}

// backend finds or makes the backend of a pod name.
func (s *Service) backend(name string) *Backend {
	b := s.Backends[name]
	if b == nil {
		if s.Backends == nil {
			s.Backends = map[string]*Backend{}
		}
		b = &Backend{}
		b.Listings = b.room[:0]
		s.Backends[name] = b
	}
	return b
}

func (s *Service) setPod(name string, pod *kinds.Pod) *Backend {
	b := s.backend(name)
	s.tally(b, -1)
	b.Pod = pod
	s.tally(b, +1)
	return b
}

// list adds a slice's endpoints to the backends or, with by at -1, takes them out.
func (s *Service) list(slice *kinds.EndpointSlice, by int) {
	if !s.Counts(slice) {
		return
	}
	diffed := s.diffed(slice)
	for i := range slice.Endpoints {
		endpoint := &slice.Endpoints[i]
		if !diffed || endpoint.Pod == "" {
			if endpoint.Ready {
				s.Foreign += by
			}
			continue
		}
		b := s.backend(endpoint.Pod)
		s.tally(b, -1)
		if by > 0 {
			if b.Listings = append(b.Listings, Listing{endpoint, slice.Family}); len(b.Listings) > len(b.room) {
				// The copy left behind would keep its slice alive.
				clear(b.room[:])
			}
		} else {
			b.Listings = slices.DeleteFunc(b.Listings, func(l Listing) bool { return l.Endpoint == endpoint })
		}
		s.tally(b, +1)
	}
}

// review starts or stops a backend's clock. It returns the mismatch that this ended, if any.
func (s *Service) review(name string, b *Backend, at time.Time, bySlice bool) (ended *Mismatch) {
	unpublished, stale := s.compare(b)
	m := b.Mismatch
	// A pod that swings from one kind of mismatch to the other has a new delay, not a longer one.
	if m != nil && (!unpublished || !m.Unpublished) && (!stale || !m.Stale) {
		ended, m, b.Mismatch = m, nil, nil
		s.Late.Remove(b)
	}
	if unpublished || stale {
		if m == nil {
			m = &Mismatch{Name: name, Since: at, sliceFirst: bySlice}
			b.Mismatch = m
			s.Late.Add(b)
		}
		m.Unpublished, m.Stale = unpublished, stale
	}
	if b.Pod == nil && len(b.Listings) == 0 {
		delete(s.Backends, name)
	}
	return ended
}
