// Package snapshot judges a cluster's saved objects as a whole. They were listed one kind after another, dated by
// many clocks, and perhaps filtered or trimmed, and none of that is a fault of the cluster.
package snapshot

import (
	"cmp"
	"iter"
	"regexp"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
)

// Snapshot holds one cluster's objects. Settle fills in what they imply, so nothing else holds them before it.
type Snapshot struct {
	Objects [kinds.ResourceCount][]kinds.Object
	index   [kinds.ResourceCount]map[kinds.Key]int
	// podsByLabel is made when it is first needed.
	podsByLabel map[label][]*kinds.Pod
	clocks
	at time.Time
	// rewritten has the EndpointSlices that changed after they were made, and when, if they say.
	rewritten map[kinds.Key]kinds.Time
	// readinessUnknown has the pods for which readTrimmedStatus says so.
	readinessUnknown map[*kinds.Pod]bool
}

// New returns an empty Snapshot.
func New() *Snapshot {
	return &Snapshot{clocks: clocks{stamps{}, stamps{}, stamps{}}, rewritten: map[kinds.Key]kinds.Time{}, readinessUnknown: map[*kinds.Pod]bool{}}
}

// Traces are the fields of any saved object that tell what it is, and who wrote it and when. Slim objects do not keep most of them.
type Traces struct {
	Metadata struct {
		Name, Namespace, Continue string
		Generation                int64
		Annotations               struct {
			Mirror  string `json:"kubernetes.io/config.mirror"`
			Trigger string `json:"endpoints.kubernetes.io/last-change-trigger-time"`
		}
	}
	Status                                jsontext.Value
	Spec                                  struct{ RenewTime, HolderIdentity string }
	Source, DeprecatedSource              struct{ Host, Component string }
	ReportingComponent, ReportingInstance string
	Count                                 int
}

// Omission is a list that lacks some objects, in one namespace or in all if that is empty.
type Omission struct {
	Resource  kinds.Resource
	Namespace string
	// Why is the message of the gap.
	Why string
}

// Note learns from an object's Traces, before it is Put. For a Lease that diagnosis does not use, object is nil.
func (s *Snapshot) Note(r kinds.Resource, object kinds.Object, traces *Traces) {
	s.noteTimes(r, object, traces)
	switch object := object.(type) {
	case *kinds.EndpointSlice:
		if traces.Metadata.Generation > 1 {
			s.rewritten[object.Key] = kinds.TimeOf(ParseTime(traces.Metadata.Annotations.Trigger))
		}
	case *kinds.Pod:
		// Old versions gave a static pod no owner.
		if object.Owner.Kind == "" && traces.Metadata.Annotations.Mirror != "" {
			setOwner(object, kinds.Owner{Kind: "Node", Name: object.Node})
		}
		if readTrimmedStatus(object, traces) {
			s.readinessUnknown[object] = true
		}
	}
}

// Settle returns when the objects were saved, or zero if they do not tell, and which lists are not whole.
func (s *Snapshot) Settle() (at time.Time, omissions []Omission) {
	s.complete()
	s.setTime()
	omissions = s.findFilters()
	for _, namespace := range s.settleReadiness() {
		omissions = append(omissions, Omission{kinds.Pods, namespace, event.SingleObjects})
	}
	s.findRollouts()
	return cmp.Or(s.at, s.estimateTime()), omissions
}

// Put keeps an object. Of one that was saved twice it keeps the later state.
func (s *Snapshot) Put(r kinds.Resource, object kinds.Object) {
	meta := object.Metadata()
	if s.index[r] == nil {
		s.index[r] = map[kinds.Key]int{}
	}
	at, again := s.index[r][meta.Key]
	if !again {
		s.index[r][meta.Key] = len(s.Objects[r])
		s.Objects[r] = append(s.Objects[r], object)
	} else if meta.Version >= s.Objects[r][at].Metadata().Version {
		s.Objects[r][at] = object
	}
}

func each[T kinds.Object](s *Snapshot, resources ...kinds.Resource) iter.Seq[T] {
	return func(yield func(T) bool) {
		for _, r := range resources {
			for _, object := range s.Objects[r] {
				if typed, is := object.(T); is && !yield(typed) {
					return
				}
			}
		}
	}
}

// Find returns nil for an object that was not saved.
func (s *Snapshot) Find(r kinds.Resource, namespace, name string) kinds.Object {
	if at, found := s.index[r][kinds.Key{Namespace: namespace, Name: name}]; found {
		return s.Objects[r][at]
	}
	return nil
}

// filledIn finds a value in a status. That of a generated manifest has only empty ones.
var filledIn = regexp.MustCompile(`:\s*(?:"[^"]|[1-9]|true|false)`)

// WasApplied looks for anything that only a cluster writes, since people trim most of it from what they post.
func WasApplied(object kinds.Object, traces *Traces) bool {
	switch object := object.(type) {
	case *kinds.Node, *kinds.CoreEvent, *kinds.Lease:
		return true
	case *kinds.EndpointSlice:
		if object.Managed() {
			return true
		}
	}
	meta := object.Metadata()
	return meta.UID != "" || meta.Version != 0 || meta.Created != 0 || meta.Deleting() || filledIn.Match(traces.Status)
}
