package kinds

import (
	"hash/maphash"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"k8s.io/utils/ptr"

	"github.com/kubectl-fleet/kubectl-fleet/internal/text/safe"
)

// maxMessage bounds what we keep of a cluster's free text.
const maxMessage = 1024

// Converter makes slim objects from API objects, and lets them share repeated values. Its memory
// is bounded. It is not safe for concurrent use.
//
// A slim object may keep the maps and slices of its source, so give each source its own.
type Converter struct {
	strings []string
	misses  int
	// Lists are sorted by name, so replicas follow each other and a small table finds most of them.
	shapes [64]*Shape
	// The rest are the latest of their sort, which the next object is likely to repeat.
	ports      []Port
	mounts     []VolumeMount
	modes      []corev1.PersistentVolumeAccessMode
	probes     recent[Probe]
	placements recent[Placement]
	affinities recent[corev1.NodeSelector]

	packed []byte
}

// A fleet has thousands of Converters, and most see few objects, so the table of strings starts small. Both sizes are powers of two.
const fewStrings, manyStrings = 16, 512

// NewConverter returns a Converter.
func NewConverter() *Converter { return &Converter{strings: make([]string, fewStrings)} }

// FromJSON converts one encoded object.
func (c *Converter) FromJSON(r Resource, data []byte) (Object, error) {
	if err := CheckJSON(data); err != nil {
		return nil, err
	}
	return r.Info().fromJSON(c, data)
}

// share returns an equal string that earlier objects already hold, if it remembers one.
func (c *Converter) share(s string) string {
	if s == "" {
		return ""
	}
	slot := c.slot(maphash.String(digestSeed, s))
	if *slot != s {
		*slot = s
		c.misses++
	}
	return *slot
}

func (c *Converter) slot(hash uint64) *string {
	if c.misses == 4*fewStrings && len(c.strings) == fewStrings {
		c.strings = make([]string, manyStrings)
	}
	return &c.strings[hash&uint64(len(c.strings)-1)]
}

// shareSlice returns held if it equals items, and otherwise a copy of them, so that items can stay on the stack.
func shareSlice[T comparable](held, items []T) []T {
	if slices.Equal(held, items) {
		return held
	}
	return slices.Clip(append([]T(nil), items...))
}

// recent holds the last few different values, the latest first.
type recent[T any] [4]*T

// share returns an equal value that an earlier object holds, or else value.
func (r *recent[T]) share(value *T) *T {
	if value == nil {
		return nil
	}
	for _, held := range r {
		if reflect.DeepEqual(held, value) {
			return held
		}
	}
	*r = recent[T]{value, r[0], r[1], r[2]}
	return value
}

func (c *Converter) shareCondition(condition Condition) Condition {
	condition.Type, condition.Status = c.share(condition.Type), metav1.ConditionStatus(c.share(string(condition.Status)))
	condition.Reason, condition.Message = c.share(condition.Reason), c.share(condition.Message)
	return condition
}

func (c *Converter) labels(labels map[string]string) Labels {
	c.packed = appendLabels(c.packed[:0], labels)
	return Labels(c.sharePacked())
}

// sharePacked is share for the bytes in c.packed.
func (c *Converter) sharePacked() string {
	slot := c.slot(maphash.Bytes(digestSeed, c.packed))
	if *slot != string(c.packed) {
		*slot = string(c.packed)
		c.misses++
	}
	return *slot
}

func (c *Converter) meta(m *metav1.ObjectMeta) Meta {
	meta := Meta{
		Key:     Key{Namespace: c.share(m.Namespace), Name: m.Name},
		UID:     string(m.UID),
		Version: ParseVersion(m.ResourceVersion),
		Created: TimeOf(m.CreationTimestamp.Time),
	}
	if m.DeletionTimestamp != nil {
		meta.Deleted = TimeOf(m.DeletionTimestamp.Time) - Time(ptr.Deref(m.DeletionGracePeriodSeconds, 0))
	}
	return meta
}

func (c *Converter) owner(reference *metav1.OwnerReference) Owner {
	if reference == nil {
		return Owner{}
	}
	return Owner{Kind: c.share(reference.Kind), Name: c.share(reference.Name)}
}

func optionalTime(t *metav1.Time) Time { return TimeOf(ptr.Deref(t, metav1.Time{}).Time) }

// conditionOf takes the fields of a condition, of which each API has a type of its own.
func conditionOf[Type, Status ~string](conditionType Type, status Status, reason, text string, since metav1.Time) Condition {
	return Condition{Type: string(conditionType), Status: metav1.ConditionStatus(status), Reason: reason, Message: message(text), Since: TimeOf(since.Time)}
}

// message is the one way in for a cluster's free text.
func message(text string) string {
	// A credential that is cut in two would not be recognised, so more is masked than is kept.
	text = safe.Mask(safe.Clip(text, 4*maxMessage))
	if len(text) <= maxMessage {
		return text
	}
	// An error ends with its cause, so it is the middle that goes.
	return safe.Clip(text, maxMessage/2) + strings.ToValidUTF8(text[len(text)-maxMessage/2:], "")
}

func protocolOf(p corev1.Protocol) corev1.Protocol {
	// Returning the constant lets the decoded string be freed.
	if p == "" || p == corev1.ProtocolTCP {
		return corev1.ProtocolTCP
	}
	return p
}

var kubeletPath = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`/kubelet/(pods|plugins)/[\w.~/-]+`) })

// storageError is message for a text that may come from a mount. That repeats the kubelet's long paths,
// and says what went wrong only at its end, which must not be what is cut off.
func storageError(text string) string {
	if len(text) > maxMessage {
		text = kubeletPath().ReplaceAllString(text, "/kubelet/$1/…")
	}
	return message(text)
}
