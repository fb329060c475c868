package kinds

import (
	"encoding/json"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds/mask"
)

// Typed is a built-in API object.
type Typed interface {
	runtime.Object
	metav1.Object
	Reset()
	Unmarshal(protobuf []byte) error
	Marshal() ([]byte, error)
}

// Protobuf is how a resource with a generated Go type is read.
type Protobuf struct {
	// New returns an empty API object, and Convert slims one.
	New     func() Typed
	Convert func(*Converter, Typed) Object
	// Mask keeps the fields that Convert reads.
	Mask func() *mask.Mask
}

// These are parts of masks, as mask.For takes them.
const (
	// identityMeta is kept of every kind.
	identityMeta   = "ObjectMeta{Name Namespace UID ResourceVersion CreationTimestamp DeletionTimestamp DeletionGracePeriodSeconds} "
	labelMeta      = "ObjectMeta{Labels} "
	ownerMeta      = "ObjectMeta{OwnerReferences{Kind Name UID Controller}} "
	editMeta       = "ObjectMeta{Generation ManagedFields{Manager Subresource Time}} "
	annotationMeta = "ObjectMeta{Finalizers Annotations[!" + corev1.LastAppliedConfigAnnotation + "]} "
	fullMeta       = labelMeta + ownerMeta + editMeta + annotationMeta
	// allFields is for kinds that are few or small. It drops only the field lists of managedFields, and the last applied configuration.
	allFields       = "* " + fullMeta
	conditionFields = "{Type Status Reason Message LastTransitionTime}"
)

// declareTyped declares a resource that is read as protobuf. A test fails if convert reads a field
// that fields drops.
func declareTyped[T any, API interface {
	*T
	Typed
}, Slim Object](r Resource, info ResourceInfo, convert func(*Converter, API) Slim, fields string) {
	info.Protobuf = &Protobuf{
		New:     func() Typed { return API(new(T)) },
		Convert: func(c *Converter, typed Typed) Object { return convert(c, typed.(API)) },
		Mask:    mask.For[T](identityMeta + fields),
	}
	info.fromJSON = func(c *Converter, data []byte) (Object, error) {
		typed := API(new(T))
		if err := utiljson.Unmarshal(data, typed); err != nil {
			return nil, fmt.Errorf("not a valid %s: %w", info.Kind, err)
		}
		return convert(c, typed), nil
	}
	declare(r, info)
}

// declareConfigMap declares one ConfigMap whose data is parsed.
func declareConfigMap[Slim Object](r Resource, key Key, access Access, convert func(*Converter, *corev1.ConfigMap) Slim) {
	declareTyped(r, ResourceInfo{Plural: "configmaps", Kind: "ConfigMap", Namespaced: true, Namespace: key.Namespace, Name: key.Name, Access: access}, convert, allFields)
}

// declareJSON declares a resource whose Go type we do not depend on: a custom one, or a built-in
// one such as APIService. T embeds jsonObject and names the fields that are read, so that any
// other, such as a token, is never decoded. Vendors and versions differ, so a field of an
// unexpected shape is left out rather than refused.
func declareJSON[T any, API interface {
	*T
	meta() Meta
}, Slim Object](r Resource, info ResourceInfo, convert func(API) Slim) {
	info.fromJSON = func(_ *Converter, data []byte) (Object, error) {
		object := API(new(T))
		var oddShape *json.UnmarshalTypeError
		if err := json.Unmarshal(data, object); err != nil && !errors.As(err, &oddShape) {
			return nil, fmt.Errorf("reading a %s: %w", info.Kind, err)
		}
		if object.meta().Name == "" {
			return nil, fmt.Errorf("a %s has no metadata.name", info.Kind)
		}
		return convert(object), nil
	}
	declare(r, info)
}

func declare(r Resource, info ResourceInfo) {
	if Resources[r].Plural != "" {
		panic("kinds: " + info.Plural + " is declared with the constant of " + Resources[r].Plural)
	}
	if info.Versions == nil {
		info.Versions = []string{"v1"}
	}
	Resources[r] = info
}
