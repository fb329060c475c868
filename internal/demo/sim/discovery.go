package sim

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/version"
)

// serveDiscovery answers in the form that predates aggregated discovery, which clients fall back to.
func (c *Cluster) serveDiscovery(x *exchange) *apierrors.StatusError {
	var document []byte
	switch strings.TrimSuffix(x.Path, "/") {
	case "/readyz":
		x.write(http.StatusOK, plainText, []byte("ok"))
		return nil
	case "/version":
		document = mustJSON(version.Info{Major: "1", Minor: "34", GitVersion: "v1.34.3+simulated"})
	case "/api":
		document = mustJSON(metav1.APIVersions{TypeMeta: metav1.TypeMeta{Kind: "APIVersions"}, Versions: []string{"v1"}})
	case "/apis":
		document = c.groupList(func(string) bool { return false })
	default:
		document = c.resourceList(x.Request)
	}
	if document == nil {
		return notServed(x.Request)
	}
	x.writeJSON(http.StatusOK, document)
	return nil
}

func metaType(kind string) metav1.TypeMeta { return metav1.TypeMeta{APIVersion: "v1", Kind: kind} }

func (c *Cluster) resourceList(r Request) []byte {
	list := metav1.APIResourceList{TypeMeta: metaType("APIResourceList"), GroupVersion: r.groupVersion().String()}
	for _, k := range c.kinds() {
		if k.GroupVersion() == r.groupVersion() {
			list.APIResources = append(list.APIResources, metav1.APIResource{
				Name: k.plural, SingularName: strings.ToLower(k.Kind), Kind: k.Kind, Namespaced: k.namespaced,
				Verbs: []string{"create", "delete", "get", "list", "patch", "update", "watch"},
			})
		}
	}
	if list.APIResources == nil {
		return nil
	}
	return mustJSON(list)
}

func (c *Cluster) groupList(hidden func(group string) bool) []byte {
	var groups []metav1.APIGroup
	for _, k := range c.kinds() {
		if k.Group != "" && !hidden(k.Group) && (len(groups) == 0 || groups[len(groups)-1].Name != k.Group) {
			served := metav1.GroupVersionForDiscovery{GroupVersion: k.GroupVersion().String(), Version: k.Version}
			groups = append(groups, metav1.APIGroup{Name: k.Group, Versions: []metav1.GroupVersionForDiscovery{served}, PreferredVersion: served})
		}
	}
	return mustJSON(metav1.APIGroupList{TypeMeta: metaType("APIGroupList"), Groups: groups})
}

func (c *Cluster) kinds() []*kind {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	kinds := make([]*kind, 0, len(c.tables))
	for _, t := range c.tables {
		kinds = append(kinds, t.kind)
	}
	slices.SortFunc(kinds, func(a, b *kind) int { return cmp.Or(cmp.Compare(a.Group, b.Group), cmp.Compare(a.plural, b.plural)) })
	return kinds
}
