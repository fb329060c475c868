package clustersets

import (
	"slices"

	"github.com/kubectl-fleet/kubectl-fleet/internal/engine"
	"github.com/kubectl-fleet/kubectl-fleet/internal/joins"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/mcs"
)

// Copies files the slices that multi-cluster controllers wrote under the Service that they stand for.
var Copies = engine.NewIndex(mcs.CopyOf, kinds.EndpointSlices)

// View is one Service across one set. The members share it, so that judging all of them costs little more than one.
type View struct {
	*mcs.Shared
	key kinds.Key
	// Sites and Members run in parallel. Another member's copies are read through Importer.
	Sites   []*mcs.Site
	Members []*engine.Cluster
}

type viewKey struct {
	api   *API
	first *engine.Cluster
	key   kinds.Key
}

// ViewOf returns a Service across the cluster's set, and the cluster's own site in it. Both are nil where
// nobody exports it and the cluster holds nothing of it.
func (a *API) ViewOf(c *engine.Cluster, key kinds.Key) (v *View, own *mcs.Site) {
	if a == Annotated {
		v = a.view(a.Members(c), key)
		return v, v.Sites[slices.Index(v.Members, c)]
	}
	engine.ReadSubject(c, a.Subjects, key)
	engine.Untracked(c, func() {
		members, f := a.members(c), fleetOf(c)
		exports := func(member *engine.Cluster) bool { return member.Has(a.Exports, key) }
		if members == nil || a.importOf(c, key) == nil && Copies.Count(c, key) == 0 && !slices.ContainsFunc(members, exports) {
			return
		}
		if f.views == nil {
			f.views = map[viewKey]*View{}
		}
		if v = f.views[viewKey{a, members[0], key}]; v == nil {
			v = a.view(members, key)
			f.views[viewKey{a, members[0], key}] = v
		}
	})
	if v == nil {
		return nil, nil
	}
	// The marks follow a namesake Service and its slices, and not pods.
	for i, site := range v.Sites {
		if site.Export != nil && (!site.SlicesKnown || site.ServiceKey() != key || checksProbes(site)) {
			joins.ServiceOf(v.Members[i], site.ServiceKey())
		}
	}
	return v, v.Sites[slices.Index(v.Members, c)]
}

func (a *API) view(members []*engine.Cluster, key kinds.Key) *View {
	v := &View{key: key, Members: members}
	for _, member := range members {
		v.Sites = append(v.Sites, a.siteOf(member, key))
	}
	v.Shared = mcs.Share(v.Sites)
	return v
}

func (a *API) siteOf(c *engine.Cluster, key kinds.Key) *mcs.Site {
	site := &mcs.Site{Cluster: IdentityOf(c), API: a.Exports, Import: a.importOf(c, key), ImportsKnown: a.HasImports && c.Known(a.Imports, key.Namespace)}
	usable := func(r kinds.Resource) bool { return c.Usable(r, key.Namespace) }
	site.InSight = usable(a.Exports) && usable(kinds.Services) && usable(kinds.EndpointSlices)
	if usable(kinds.EndpointSlices) {
		site.Slices, site.SlicesKnown = ownSlices(joins.ServiceOf(c, key)), c.Known(kinds.EndpointSlices, key.Namespace)
		for _, slice := range Copies.Get(c, key) {
			if site.Uses(slice) {
				site.Copies = append(site.Copies, slice)
			}
		}
	}
	if a != Annotated {
		if usable(a.Exports) {
			site.Export = engine.Get[*kinds.Export](c, a.Exports, key)
		}
		if site.Export == nil {
			site.Unreadable = !c.Known(a.Exports, key.Namespace)
			return site
		}
		key = site.ServiceKey()
	}
	site.Service = ServiceIn(c, key)
	site.ServiceUnknown = site.Service == nil && !c.Known(kinds.Services, key.Namespace)
	backends := BackendsOf(c, key)
	site.NoBackends, site.Serving = backends == engine.Absent, backends == engine.Present
	if site.Export != nil && site.Service != nil && checksProbes(site) {
		for _, b := range joins.ServiceOf(c, key).Backends {
			if joins.Active(b.Pod) {
				site.BadProbe = max(site.BadProbe, mcs.RefusedProbe(b.Pod, site.Service))
			}
		}
	}
	return site
}

func checksProbes(site *mcs.Site) bool {
	return site.Dialect().ChecksProbe && !mcs.ReadStatus(site.Export).Accepted()
}

// importOf returns the Service's own import, or else one of Lighthouse's copies.
func (a *API) importOf(c *engine.Cluster, key kinds.Key) *kinds.Import {
	if !a.HasImports || a.imports.Count(c, key) == 0 {
		return nil
	}
	imports := a.imports.Get(c, key)
	return imports[max(0, slices.IndexFunc(imports, func(i *kinds.Import) bool { return i.Key == key }))]
}

// ServiceIn returns a cluster's Service, unless what we hold of it cannot be believed.
func ServiceIn(c *engine.Cluster, key kinds.Key) *kinds.Service {
	if !c.Usable(kinds.Services, key.Namespace) {
		return nil
	}
	return engine.Get[*kinds.Service](c, kinds.Services, key)
}

// BackendsOf says whether a Service has a ready backend of its own: by its slices or, failing those, by its pods.
func BackendsOf(c *engine.Cluster, key kinds.Key) engine.Presence {
	switch s := joins.ServiceOf(c, key); {
	case s == nil:
	case s.Ready() > 0 && (s.Foreign == 0 || slices.ContainsFunc(ownSlices(s), HasReady)) && c.Usable(kinds.EndpointSlices, key.Namespace):
		return engine.Present
	case c.Known(kinds.EndpointSlices, key.Namespace):
		return engine.Absent
	case s.ReadyPods > 0 && c.Usable(kinds.Pods, key.Namespace):
		return engine.Present
	case s.Object != nil && s.Object.Selector != "" && !s.Object.PublishNotReady && c.Known(kinds.Pods, key.Namespace):
		return engine.Absent
	}
	return engine.Unknown
}

// ownSlices leaves out those in which Cilium lists other clusters' backends.
func ownSlices(s *joins.Service) []*kinds.EndpointSlice {
	if s == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Collect(s.Slices.All()), func(slice *kinds.EndpointSlice) bool { return slice.Copy != nil || !s.Counts(slice) })
}

// HasReady reports whether a slice has a ready endpoint.
func HasReady(slice *kinds.EndpointSlice) bool {
	return slices.ContainsFunc(slice.Endpoints, func(e kinds.Endpoint) bool { return e.Ready })
}

// Importer returns a member's site with a tracked read of its copies. A Service's marks cover only its own cluster's.
func (v *View) Importer(member int) *mcs.Site {
	Copies.Count(v.Members[member], v.key)
	return v.Sites[member]
}
