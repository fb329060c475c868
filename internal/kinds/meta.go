package kinds

import (
	"cmp"
	"hash/fnv"
	"hash/maphash"
	"iter"
	"slices"
	"strconv"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Object is any slim object.
type Object interface{ Metadata() *Meta }

// Key identifies an object within a resource.
type Key struct{ Namespace, Name string }

func (k Key) String() string {
	if k.Namespace == "" {
		return k.Name
	}
	return k.Namespace + "/" + k.Name
}

// Meta is what every object has.
type Meta struct {
	Key
	UID string
	// Version stands for the resourceVersion. Compare it only for equality.
	Version uint64
	Created Time
	// Deleted is when deletion was requested, which for a pod is earlier than its deletionTimestamp.
	Deleted Time
}

// Metadata makes every type that embeds Meta an Object.
func (m *Meta) Metadata() *Meta { return m }

// Deleting reports whether the object has a deletionTimestamp.
func (m *Meta) Deleting() bool { return m.Deleted != 0 }

// Time is a timestamp on one of the cluster's clocks, in Unix seconds. Zero is unset.
type Time int64

// TimeOf converts t.
func TimeOf(t time.Time) Time {
	if t.IsZero() {
		return 0
	}
	return Time(t.Unix())
}

// Std converts t back.
func (t Time) Std() time.Time {
	if t == 0 {
		return time.Time{}
	}
	return time.Unix(int64(t), 0).UTC()
}

// ParseVersion turns a resourceVersion into a Meta.Version.
func ParseVersion(resourceVersion string) uint64 {
	if resourceVersion == "" {
		return 0
	}
	if n, err := strconv.ParseUint(resourceVersion, 10, 64); err == nil {
		return n
	}
	h := fnv.New64a()
	_, _ = h.Write([]byte(resourceVersion))
	return h.Sum64()
}

// Owner is an object's controller.
type Owner struct{ Kind, Name string }

// Condition is a status condition of any kind of object.
type Condition struct {
	Type    string
	Status  metav1.ConditionStatus
	Reason  string
	Message string
	Since   Time
}

// Conditions are in the order that the object has them.
type Conditions []Condition

// Get returns the last condition of a type, since old Lighthouse keeps a history. It returns the
// zero Condition if there is none.
func (cs Conditions) Get(conditionType string) Condition {
	for _, c := range slices.Backward(cs) {
		if c.Type == conditionType {
			return c
		}
	}
	return Condition{}
}

// True reports whether the status is "True".
func (c Condition) True() bool { return c.Status == metav1.ConditionTrue }

// False reports whether the status is "False".
func (c Condition) False() bool { return c.Status == metav1.ConditionFalse }

// Compare orders keys by namespace, and then by name.
func (k Key) Compare(other Key) int {
	return cmp.Or(cmp.Compare(k.Namespace, other.Namespace), cmp.Compare(k.Name, other.Name))
}

// ByName gives objects in a fixed order, so that the same state is always put in the same words.
func ByName[T Object](objects iter.Seq[T]) []T {
	return slices.SortedFunc(objects, func(a, b T) int { return a.Metadata().Compare(b.Metadata().Key) })
}

// Labelled is an object that keeps its labels, and so can be fetched by selector.
type Labelled interface{ OwnLabels() Labels }

var digestSeed = maphash.MakeSeed()

// Digest stands for a UID within this process. That of no UID is 0.
func Digest(uid string) uint64 {
	if uid == "" {
		return 0
	}
	return maphash.String(digestSeed, uid)
}
