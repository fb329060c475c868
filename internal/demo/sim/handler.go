package sim

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kubectl-fleet/kubectl-fleet/internal/demo/fixture"
	"github.com/kubectl-fleet/kubectl-fleet/internal/source/scheme"
)

// maxBody is a real API server's limit.
const maxBody = 3 << 20

// errCut ends a request as a broken connection does.
var errCut = errors.New("connection cut")

// ServeHTTP answers one Kubernetes API request. It asks for no credentials.
func (c *Cluster) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if c.serve(w, r) {
		panic(http.ErrAbortHandler)
	}
}

func (c *Cluster) serve(w http.ResponseWriter, r *http.Request) (cut bool) {
	ctx, cancel := context.WithCancelCause(r.Context())
	defer cancel(nil)
	x := &exchange{Request: parseRequest(r), http: r.WithContext(ctx)}
	x.reply = &holdingWriter{w, x, &c.faults}
	defer c.faults.admit(x, cancel)()

	if c.faults.pass(x, freezes) {
		w.Header().Set("Date", c.Now().UTC().Format(http.TimeFormat))
		if err := c.answer(x); err != nil {
			x.writeError(err)
		}
	}
	return errors.Is(context.Cause(ctx), errCut)
}

func (c *Cluster) answer(x *exchange) *apierrors.StatusError {
	c.faults.apply(x, delays)
	if c.faults.apply(x, showsPage) || c.faults.apply(x, fails) || c.faults.apply(x, isStarting) {
		return nil
	}
	if x.http.Body != nil {
		var err error
		if x.body, err = io.ReadAll(http.MaxBytesReader(x.reply, x.http.Body, maxBody)); err != nil {
			return apierrors.NewBadRequest(err.Error())
		}
	}
	switch x.Resource {
	case "":
		return c.serveDiscovery(x)
	case "selfsubjectaccessreviews":
		return c.serveAccessReview(x)
	}
	if x.Resource == "pods" && x.Subresource == "log" && x.Verb == "get" {
		return c.serveLog(x)
	}
	if x.table = c.tableFor(x.Request); x.table == nil || x.Subresource != "" {
		return notServed(x.Request)
	}
	x.protobuf = strings.HasPrefix(x.http.Header.Get("Accept"), runtime.ContentTypeProtobuf) && !x.table.kind.custom
	switch x.Verb {
	case "list":
		return c.serveList(x)
	case "watch":
		return c.serveWatch(x)
	case "get", "create", "update", "patch", "delete":
		return c.serveObject(x)
	}
	return apierrors.NewMethodNotSupported(x.groupResource(), x.http.Method)
}

func (c *Cluster) tableFor(r Request) *table {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for _, t := range c.tables {
		if t.kind.plural == r.Resource && t.kind.GroupVersion() == r.groupVersion() && (t.kind.namespaced || r.Namespace == "") {
			return t
		}
	}
	return nil
}

func notServed(r Request) *apierrors.StatusError {
	return apierrors.NewGenericServerResponse(http.StatusNotFound, r.Verb, r.groupResource(), r.Name, "", 0, false)
}

// serveAccessReview allows whatever no injected fault forbids.
func (c *Cluster) serveAccessReview(x *exchange) *apierrors.StatusError {
	var review authorizationv1.SelfSubjectAccessReview
	if _, _, err := scheme.Codecs.UniversalDeserializer().Decode(x.body, nil, &review); err != nil {
		return apierrors.NewBadRequest(err.Error())
	}
	review.SetGroupVersionKind(authorizationv1.SchemeGroupVersion.WithKind("SelfSubjectAccessReview"))
	about := review.Spec.ResourceAttributes
	review.Status.Allowed = about == nil ||
		!c.faults.forbids(Request{Verb: about.Verb, Group: about.Group, Resource: about.Resource, Namespace: about.Namespace, Name: about.Name})
	x.writeJSON(http.StatusCreated, mustJSON(&review))
	return nil
}

// Request is what a request asks for, in the terms of RBAC. For a path outside the resources, such
// as /readyz or discovery, Resource is empty.
type Request struct {
	Verb, Path                            string
	Group, Version, Resource, Subresource string
	Namespace, Name                       string
	Query                                 url.Values
	// arrival numbers the requests to one cluster.
	arrival int
}

var verbs = map[string]string{
	http.MethodGet: "get", http.MethodPost: "create", http.MethodPut: "update", http.MethodPatch: "patch", http.MethodDelete: "delete",
}

func parseRequest(r *http.Request) Request {
	req := Request{Verb: verbs[r.Method], Path: r.URL.Path, Query: r.URL.Query()}
	parts := strings.Split(strings.Trim(r.URL.Path, "/"), "/")
	switch {
	case parts[0] == "api" && len(parts) >= 2:
		req.Version, parts = parts[1], parts[2:]
	case parts[0] == "apis" && len(parts) >= 3:
		req.Group, req.Version, parts = parts[1], parts[2], parts[3:]
	default:
		return req
	}
	if len(parts) > 2 && parts[0] == "namespaces" {
		req.Namespace, parts = parts[1], parts[2:]
	}
	parts = append(parts, "", "", "")
	req.Resource, req.Name, req.Subresource = parts[0], parts[1], parts[2]
	if req.Verb == "get" && req.Resource != "" && req.Name == "" {
		req.Verb = "list"
		if req.isSet("watch") {
			req.Verb = "watch"
		}
	}
	return req
}

func (r Request) isSet(parameter string) bool {
	value := r.Query.Get(parameter)
	return value == "true" || value == "1"
}

func (r Request) groupVersion() schema.GroupVersion {
	return schema.GroupVersion{Group: r.Group, Version: r.Version}
}

func (r Request) groupResource() schema.GroupResource {
	return schema.GroupResource{Group: r.Group, Resource: r.Resource}
}

// exchange is one request in progress.
type exchange struct {
	Request

	http  *http.Request
	body  []byte
	reply http.ResponseWriter
	table *table
	// protobuf is set when the reply is in that encoding rather than JSON.
	protobuf bool
}

// serveLog answers for a pod's first container, and refuses as a kubelet does.
func (c *Cluster) serveLog(x *exchange) *apierrors.StatusError {
	pod, found := Get(c, &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: x.Namespace, Name: x.Name}})
	if !found {
		return apierrors.NewNotFound(x.groupResource(), x.Name)
	}
	switch container := x.Query.Get("container"); {
	case pod.Status.Phase != corev1.PodRunning || pod.Status.StartTime == nil || len(pod.Status.ContainerStatuses) == 0:
		return apierrors.NewBadRequest(fmt.Sprintf("container %q in pod %q is waiting to start", container, pod.Name))
	case x.isSet("previous") && pod.Status.ContainerStatuses[0].RestartCount == 0:
		return apierrors.NewBadRequest(fmt.Sprintf("previous terminated container %q in pod %q not found", container, pod.Name))
	}
	x.write(http.StatusOK, "text/plain", []byte(fixture.Log(pod)))
	return nil
}
