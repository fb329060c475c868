package actions

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"path"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"

	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/source/kubeconfig"
	"github.com/kubectl-fleet/kubectl-fleet/internal/source/scheme"
)

const (
	defaultTimeout = 20 * time.Second
	pageSize       = "500"
)

// client reads and writes one cluster.
type client struct {
	*kubeconfig.Context
	rest    *rest.RESTClient
	timeout time.Duration
}

func connect(ctx context.Context, target *kubeconfig.Context, timeout time.Duration) (*client, error) {
	if err := target.Authenticate(ctx); err != nil {
		return nil, err
	}
	config, err := target.RESTConfig()
	if err != nil {
		return nil, err
	}
	config.NegotiatedSerializer = scheme.Codecs.WithoutConversion()
	config.ContentType, config.AcceptContentTypes = runtime.ContentTypeJSON, runtime.ContentTypeJSON
	config.QPS, config.WarningHandler = -1, rest.NoWarnings{}
	restClient, err := rest.UnversionedRESTClientFor(config)
	return &client{target, restClient, cmp.Or(timeout, defaultTimeout)}, err
}

// request leaves the name to the rest package, which refuses one that would leave its path segment.
func (c *client) request(method string, at endpoint, key kinds.Key) *rest.Request {
	prefix := path.Join("/apis", at.group, at.version)
	if at.group == "" {
		prefix = "/api/" + at.version
	}
	request := c.rest.Verb(method).AbsPath(prefix).NamespaceIfScoped(key.Namespace, key.Namespace != "").Resource(at.plural).Timeout(c.timeout)
	if key.Name != "" {
		request.Name(key.Name)
	}
	return request
}

func fetch[T any](ctx context.Context, request *rest.Request) (*T, error) {
	body, err := send(ctx, request)
	if err != nil {
		return nil, err
	}
	value := new(T)
	if err := json.Unmarshal(body, value); err != nil {
		return nil, fmt.Errorf("the server's answer cannot be read: %w", err)
	}
	return value, nil
}

func get[T any](ctx context.Context, c *client, at endpoint, key kinds.Key) (*T, error) {
	return fetch[T](ctx, c.request("GET", at, key))
}

// pages lists a page at a time, so that a large cluster is never held whole.
func (c *client) pages(at endpoint, namespace, selector string, read func(*rest.Request) (next string, err error)) (err error) {
	for next := ""; ; {
		request := c.request("GET", at, kinds.Key{Namespace: namespace}).Param("limit", pageSize)
		if selector != "" {
			request.Param("labelSelector", selector)
		}
		if next != "" {
			request.Param("continue", next)
		}
		if next, err = read(request); err != nil || next == "" {
			return err
		}
	}
}

// each lists a built-in kind, as protobuf.
func each[T runtime.Object](ctx context.Context, c *client, r kinds.Resource, namespace, selector string, visit func(T)) error {
	return c.pages(endpointOf(r), namespace, selector, func(request *rest.Request) (string, error) {
		list, err := request.SetHeader("Accept", runtime.ContentTypeProtobuf+", "+runtime.ContentTypeJSON).Do(ctx).Get()
		if err != nil {
			return "", err
		}
		page, err := meta.ListAccessor(list)
		if err != nil {
			return "", err
		}
		return page.GetContinue(), meta.EachListItem(list, func(item runtime.Object) error {
			if typed, ok := item.(T); ok {
				visit(typed)
			}
			return nil
		})
	})
}

// eachObject is each for items that must stay JSON.
func (c *client) eachObject(ctx context.Context, at endpoint, namespace, selector string, visit func(*object) error) error {
	return c.pages(at, namespace, selector, func(request *rest.Request) (string, error) {
		page, err := fetch[struct {
			Metadata metav1.ListMeta
			Items    []object
		}](ctx, request)
		if err != nil {
			return "", err
		}
		for _, item := range page.Items {
			item.at = at
			if err := visit(&item); err != nil {
				return "", err
			}
		}
		return page.Metadata.Continue, nil
	})
}

// served is the API groups of a cluster. They are asked for because a user with few rights gets
// Forbidden, and not NotFound, from a group that does not exist.
type served struct{ metav1.APIGroupList }

func (c *client) discover(ctx context.Context) (*served, error) {
	return fetch[served](ctx, c.rest.Get().AbsPath("/apis").Timeout(c.timeout))
}

// endpoints gives the versions of a resource's group that we can read, the preferred one first.
// Not every version of a group has each of its resources.
func (s *served) endpoints(r kinds.Resource) []endpoint {
	var found []endpoint
	for _, version := range r.Info().Versions {
		wanted := schema.GroupVersion{Group: r.Info().Group, Version: version}.String()
		if slices.ContainsFunc(s.Groups, func(group metav1.APIGroup) bool {
			return slices.ContainsFunc(group.Versions, func(v metav1.GroupVersionForDiscovery) bool { return v.GroupVersion == wanted })
		}) {
			found = append(found, endpointAt(r, version))
		}
	}
	return found
}

// gatewayError is an answer that is not in the API's form, such as a login page. Whatever its
// code, it says nothing about the object. The body is not kept, since it may hold a session.
type gatewayError struct{ code int }

func (e gatewayError) Error() string {
	return fmt.Sprintf("the answer (HTTP %d) is not the Kubernetes API's, so a proxy or a login page is probably in the way", e.code)
}

// send returns the answer's body, or the server's own account of a failure. Its NotFound always
// means that the object, or its namespace, does not exist.
func send(ctx context.Context, request *rest.Request) ([]byte, error) {
	var code int
	result := request.Do(ctx).StatusCode(&code)
	body, _ := result.Raw()
	err := result.Error()
	var answer struct {
		Kind    string
		Details json.RawMessage
	}
	switch {
	case code == 0 && codeOf(err) != 0:
		// client-go makes up a Status for a reply of a type that it cannot decode.
		return nil, gatewayError{codeOf(err)}
	case code == 0:
		return nil, err
	case json.Unmarshal(body, &answer) != nil, answer.Kind == "", err != nil && answer.Kind != "Status",
		code == http.StatusNotFound && !namesTarget(answer.Details, request.URL().Path):
		return nil, gatewayError{code}
	}
	return body, err
}

// namesTarget tells the 404 for an object from that for a path, or for a gateway's own cluster object.
func namesTarget(details json.RawMessage, path string) bool {
	var about metav1.StatusDetails
	return json.Unmarshal(details, &about) == nil && about.Name != "" &&
		(strings.HasSuffix(path, "/"+about.Name) || strings.Contains(path, "/namespaces/"+about.Name+"/"))
}

// codeOf is the HTTP status of a failure, whoever sent it, or 0 if there was no answer.
func codeOf(err error) int {
	if gateway, ok := errors.AsType[gatewayError](err); ok {
		return gateway.code
	}
	if status, ok := errors.AsType[*apierrors.StatusError](err); ok {
		return int(status.ErrStatus.Code)
	}
	return 0
}

// refusedByServer is false for a timeout or a broken connection, after which a write may yet be made.
func refusedByServer(err error) bool {
	status, ok := errors.AsType[*apierrors.StatusError](err)
	return ok && status.ErrStatus.Code < http.StatusInternalServerError && status.ErrStatus.Code != http.StatusRequestTimeout
}

// absent reports whether a read failed because there is no such object, or no such resource.
// The server's 404 for a resource looks like any gateway's, so discovery decides.
func (c *client) absent(ctx context.Context, at endpoint, err error) bool {
	if apierrors.IsNotFound(err) || codeOf(err) != http.StatusNotFound {
		return apierrors.IsNotFound(err)
	}
	list, err := fetch[metav1.APIResourceList](ctx, c.rest.Get().AbsPath("/apis", at.group, at.version).Timeout(c.timeout))
	return err == nil && !slices.ContainsFunc(list.APIResources, func(r metav1.APIResource) bool { return r.Name == at.plural })
}
