package sim

import (
	"cmp"
	"errors"
	"net/http"
	"reflect"
	"time"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kubectl-fleet/kubectl-fleet/internal/source/scheme"
)

var errModified = errors.New("the object has been modified; please apply your changes to the latest version and try again")

// serveObject reads or writes one object, and replies with it.
func (c *Cluster) serveObject(x *exchange) *apierrors.StatusError {
	object, failure := c.apply(x)
	if failure != nil {
		return failure
	}
	code := http.StatusOK
	if x.Verb == "create" {
		code = http.StatusCreated
	}
	x.write(code, x.contentType(), x.render(x.table.kind.encode(object)))
	return nil
}

func (c *Cluster) apply(x *exchange) (Object, *apierrors.StatusError) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if x.Verb == "create" {
		return c.create(x)
	}
	stored := x.table.records[key{x.Namespace, x.Name}]
	if stored == nil {
		return nil, apierrors.NewNotFound(x.groupResource(), x.Name)
	}
	switch x.Verb {
	case "update":
		return c.update(x, stored, x.body)
	case "patch":
		patched, failure := x.patch(stored)
		if failure != nil {
			return nil, failure
		}
		return c.update(x, stored, patched)
	case "delete":
		return c.delete(x, stored)
	}
	return x.table.kind.mustDecode(stored.encoded), nil
}

func (x *exchange) decode(body []byte) (Object, *apierrors.StatusError) {
	k := x.table.kind
	decoder := scheme.Codecs.UniversalDeserializer()
	if k.custom {
		decoder = unstructured.UnstructuredJSONScheme
	}
	object := k.empty()
	_, sent, err := decoder.Decode(body, &k.GroupVersionKind, object)
	switch {
	case err != nil:
		return nil, apierrors.NewBadRequest(err.Error())
	case *sent != k.GroupVersionKind:
		return nil, apierrors.NewBadRequest("the body is not a " + k.String())
	case object.GetName() == "", object.GetName() != cmp.Or(x.Name, object.GetName()), x.Namespace != cmp.Or(object.GetNamespace(), x.Namespace):
		return nil, apierrors.NewBadRequest("the object's name or namespace is missing, or does not match the URL")
	}
	object.SetNamespace(x.Namespace)
	return object, nil
}

func (x *exchange) dryRun() bool { return x.Query.Has("dryRun") }

func (c *Cluster) create(x *exchange) (Object, *apierrors.StatusError) {
	sent, failure := x.decode(x.body)
	switch {
	case failure != nil:
		return nil, failure
	case x.table.records[keyOf(sent)] != nil:
		return nil, apierrors.NewAlreadyExists(x.groupResource(), sent.GetName())
	case sent.GetResourceVersion() != "":
		return nil, apierrors.NewBadRequest("resourceVersion should not be set on objects to be created")
	}
	object := x.withStatus(sent, x.table.kind.empty())
	object.SetUID("")
	object.SetCreationTimestamp(metav1.Time{})
	object.SetGeneration(1)
	if !x.dryRun() {
		c.put(x.table, object)
	}
	return object, nil
}

func (c *Cluster) update(x *exchange, stored *record, body []byte) (Object, *apierrors.StatusError) {
	sent, failure := x.decode(body)
	if failure != nil {
		return nil, failure
	}
	old := x.table.kind.mustDecode(stored.encoded)
	if cmp.Or(sent.GetResourceVersion(), old.GetResourceVersion()) != old.GetResourceVersion() || cmp.Or(sent.GetUID(), stored.uid) != stored.uid {
		return nil, apierrors.NewConflict(x.groupResource(), x.Name, errModified)
	}
	object := x.withStatus(sent, old)
	object.SetUID(stored.uid)
	object.SetResourceVersion(old.GetResourceVersion())
	object.SetCreationTimestamp(old.GetCreationTimestamp())
	object.SetDeletionTimestamp(old.GetDeletionTimestamp())
	object.SetGeneration(old.GetGeneration())
	if !reflect.DeepEqual(content(object)["spec"], content(old)["spec"]) {
		object.SetGeneration(old.GetGeneration() + 1)
	}
	if !x.dryRun() {
		c.replace(x.table, stored, object)
	}
	return object, nil
}

func content(object Object) map[string]any {
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(object.DeepCopyObject())
	must(err)
	return fields
}

// withStatus returns a copy of object that has the status of another.
func (x *exchange) withStatus(object, from Object) Object {
	fields := content(object)
	delete(fields, "status")
	if status, has := content(from)["status"]; has {
		fields["status"] = status
	}
	if x.table.kind.custom {
		return &unstructured.Unstructured{Object: fields}
	}
	merged := x.table.kind.empty()
	must(runtime.DefaultUnstructuredConverter.FromUnstructured(fields, merged))
	return merged
}

func (x *exchange) patch(stored *record) ([]byte, *apierrors.StatusError) {
	document := x.table.kind.toJSON(stored.encoded)
	var err error
	switch types.PatchType(x.http.Header.Get("Content-Type")) {
	case types.JSONPatchType:
		var operations jsonpatch.Patch
		if operations, err = jsonpatch.DecodePatch(x.body); err == nil {
			document, err = operations.Apply(document)
		}
	case types.MergePatchType:
		document, err = jsonpatch.MergePatch(document, x.body)
	default:
		return nil, apierrors.NewGenericServerResponse(http.StatusUnsupportedMediaType, x.Verb, x.groupResource(), x.Name, "", 0, false)
	}
	if err != nil {
		return nil, apierrors.NewGenericServerResponse(http.StatusUnprocessableEntity, x.Verb, x.groupResource(), x.Name, err.Error(), 0, false)
	}
	return document, nil
}

func (c *Cluster) delete(x *exchange, stored *record) (Object, *apierrors.StatusError) {
	var options metav1.DeleteOptions
	if len(x.body) > 0 {
		if _, _, err := scheme.Codecs.UniversalDeserializer().Decode(x.body, nil, &options); err != nil {
			return nil, apierrors.NewBadRequest(err.Error())
		}
	}
	object := x.table.kind.mustDecode(stored.encoded)
	if p := options.Preconditions; p != nil && (p.UID != nil && *p.UID != stored.uid || p.ResourceVersion != nil && *p.ResourceVersion != object.GetResourceVersion()) {
		return nil, apierrors.NewConflict(x.groupResource(), x.Name, errors.New("a precondition failed"))
	}
	MarkDeleted(object, options.GracePeriodSeconds, c.Now())
	if !x.dryRun() && len(options.DryRun) == 0 {
		c.replace(x.table, stored, object)
	}
	return object, nil
}

// MarkDeleted starts an object's deletion, inside Edit. The object goes once it has no finalizers
// and no grace period; only a pod on a node has one, 30 s unless grace says otherwise.
func MarkDeleted(object Object, grace *int64, now time.Time) {
	var seconds int64
	if pod, ok := object.(*corev1.Pod); ok && pod.Spec.NodeName != "" {
		seconds = *cmp.Or(grace, new(int64(corev1.DefaultTerminationGracePeriodSeconds)))
	}
	if object.GetDeletionTimestamp() == nil {
		object.SetDeletionTimestamp(&metav1.Time{Time: now.Add(time.Duration(seconds) * time.Second)})
	}
	object.SetDeletionGracePeriodSeconds(&seconds)
}
