package watch

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/apimachinery/pkg/fields"

	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/source/wire"
)

// selection is a set of objects that can be listed or watched.
type selection struct {
	resource           kinds.Resource
	version, namespace string
	// name and service narrow it to one object, or to one Service's slices.
	name, service string
	labels        kinds.Labels
	// aboutKind and aboutName narrow Events to those about one object.
	aboutKind, aboutName string
	// eventFilter is the field selector that leaves out noisy Events.
	eventFilter string
}

// selectAll is all that we read of a resource, given the namespace that the user chose, if any.
func selectAll(resource kinds.Resource, namespace string) selection {
	info := resource.Info()
	if !info.Namespaced || info.Namespace != "" {
		namespace = info.Namespace
	}
	return selection{resource: resource, version: info.Versions[0], namespace: namespace, name: info.Name}
}

func selectionOf(check kinds.Check) selection {
	s := selectAll(check.Resource, check.Namespace)
	s.name, s.service, s.labels = cmp.Or(check.Name, s.name), check.Service, check.Selector
	s.aboutKind, s.aboutName = check.AboutKind, check.AboutName
	return s
}

func (s selection) request(timeout time.Duration) request {
	info := s.resource.Info()
	path := "/api/" + s.version
	if info.Group != "" {
		path = "/apis/" + info.Group + "/" + s.version
	}
	if s.namespace != "" {
		path += "/namespaces/" + s.namespace
	}
	query := url.Values{}
	set := func(parameter string, terms ...string) {
		if terms = slices.DeleteFunc(terms, func(term string) bool { return term == "" }); len(terms) > 0 {
			query.Set(parameter, strings.Join(terms, ","))
		}
	}
	set("fieldSelector", equals("metadata.name", s.name), equals("involvedObject.kind", s.aboutKind), equals("involvedObject.name", s.aboutName), s.eventFilter)
	set("labelSelector", equals(discoveryv1.LabelServiceName, s.service), s.labels.String())
	return request{path: path + "/" + info.Plural, query: query, accept: wire.Accept(s.resource), timeout: timeout}
}

// equals is a selector's term, and empty for an empty value.
func equals(key, value string) string {
	if value == "" {
		return ""
	}
	return fields.OneTermEqualSelector(key, value).String()
}

// eventFilter leaves out the noisy reasons, except those that are needed.
func eventFilter(needed []string) string {
	var terms []fields.Selector
	for _, reason := range kinds.UnwatchedEventReasons(needed) {
		terms = append(terms, fields.OneTermNotEqualSelector("reason", reason))
	}
	return fields.AndSelectors(terms...).String()
}

// includes repeats the selectors on our side, for servers that ignore them.
func (s selection) includes(object kinds.Object) bool {
	matches := func(wanted, value string) bool { return wanted == "" || wanted == value }
	switch o := object.(type) {
	case *kinds.EndpointSlice:
		if !matches(s.service, o.Service) {
			return false
		}
	case *kinds.CoreEvent:
		if !matches(s.aboutKind, o.AboutKind) || !matches(s.aboutName, o.About.Name) {
			return false
		}
	}
	return matches(s.name, object.Metadata().Name)
}

// read returns a few objects from storage, past every cache. A limit of 0 is none.
func (c *client) read(ctx context.Context, s selection, limit int, timeout time.Duration) ([]kinds.Object, error) {
	objects, _, err := c.readVersioned(ctx, s, limit, timeout)
	return objects, err
}

// readVersioned also returns the version that the storage has reached, or 0.
func (c *client) readVersioned(ctx context.Context, s selection, limit int, timeout time.Duration) ([]kinds.Object, uint64, error) {
	req := s.request(timeout)
	if limit > 0 {
		req.query.Set("limit", strconv.Itoa(limit))
	}
	r, err := c.get(ctx, req)
	if err != nil {
		return nil, 0, err
	}
	defer r.finish()
	var objects []kinds.Object
	meta, err := wire.NewDecoder(s.resource).List(r, r.contentType(), func(object kinds.Object) {
		if s.includes(object) && (limit == 0 || len(objects) < limit) {
			objects = append(objects, object)
		}
	})
	return objects, kinds.ParseVersion(meta.ResourceVersion), err
}

// mayWatch asks by starting a watch that matches nothing, which costs the server no list. Its
// error is nil if we may.
func (c *client) mayWatch(ctx context.Context, s selection, timeout time.Duration) error {
	if s.name == "" {
		s.name = "kubectl-fleet-access-check"
	}
	r, err := c.openWatch(ctx, s, "0", timeout)
	if err == nil {
		r.close()
	}
	return err
}

func (c *client) openWatch(ctx context.Context, s selection, resourceVersion string, timeout time.Duration) (*reply, error) {
	req := s.request(timeout)
	req.query.Set("watch", "true")
	// From "0" with bookmarks, the server takes it for a streaming list, which it refuses on an older etcd.
	if resourceVersion != "0" {
		req.query.Set("allowWatchBookmarks", "true")
	}
	req.query.Set("resourceVersion", resourceVersion)
	return c.get(ctx, req)
}
