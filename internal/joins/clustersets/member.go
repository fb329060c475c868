package clustersets

import (
	"maps"
	"slices"

	"github.com/kubectl-fleet/kubectl-fleet/internal/engine"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/mcs"
)

// member follows one cluster's objects. It marks the Services that they bear on in the whole set, so that a healthy
// export costs no record however many peers it has.
type member struct {
	// identity and sets, which has one for each API, are made by Prepare.
	identity *mcs.Cluster
	sets     [][]*engine.Cluster
	mentions map[mcs.Mention]int
}

var memberOf = engine.NewJoin[member](slices.Concat([]kinds.Resource{kinds.Services, kinds.EndpointSlices, kinds.LinkerdLinks},
	mcs.ClusterResources, mcs.ExportAPIs, slices.Collect(maps.Values(mcs.ImportsOf)))...).Of

func identityChanged(c *engine.Cluster) { fleetOf(c).changed.Add(c) }

// Update implements engine.Joiner.
func (m *member) Update(c *engine.Cluster, r kinds.Resource, key kinds.Key, old, current kinds.Object) {
	switch r {
	case kinds.Deployments, kinds.StatefulSets:
	case kinds.Namespaces:
		if key.Name == "kube-system" {
			identityChanged(c)
		}
	case kinds.KarmadaClusters:
		if old == nil || current == nil || engine.As[*kinds.Member](old).ID != engine.As[*kinds.Member](current).ID {
			identityChanged(c)
		}
	case kinds.ClusterProperties, kinds.GKEMemberships, kinds.ServiceDiscoveries, kinds.CiliumConfigs:
		identityChanged(c)
	default:
		if r == kinds.EndpointSlices {
			sliceChanged(c, engine.As[*kinds.EndpointSlice](old), engine.As[*kinds.EndpointSlice](current))
		}
		// The new object goes in first, so that what stays is never counted down to nothing.
		m.count(c, r, current, +1)
		m.count(c, r, old, -1)
	}
}

func (m *member) count(c *engine.Cluster, r kinds.Resource, object kinds.Object, by int) {
	for _, mention := range mcs.MentionsOf(r, object) {
		if tally(&m.mentions, mention, by) {
			identityChanged(c)
		}
	}
	switch o := object.(type) {
	case *kinds.Export:
		apiOf(r).markSet(c, o.Key)
	case *kinds.Import:
		if key, ours := mcs.Imported(o); ours {
			apiOf(r).markSet(c, key)
		}
	case *kinds.Service:
		markExported(c, o.Key, true)
		if o.Marks == "" {
			return
		}
		if remote, mirrors := mcs.Mirrored(o); mirrors {
			countAnnotated(c, remote, by)
		} else if mcs.LinkerdExports(o) || o.Marks.Has(kinds.CiliumGlobal) && !o.Marks.Has(kinds.ImportName) {
			countAnnotated(c, o.Key, by)
		}
	case *kinds.Link:
		for key := range o.Mirrors {
			countAnnotated(c, key, by)
		}
	case *kinds.EndpointSlice:
		for _, key := range mcs.CopyOf(o) {
			for _, a := range APIs[:Annotated.slot] {
				// What a cluster publishes is what the others' copies are compared with.
				if m.identity == nil || o.SourceCluster == m.identity.ID(kinds.SIGExports) {
					a.markSet(c, key)
				} else {
					engine.Mark(c, a.Subjects, key)
				}
			}
		}
	}
}

func sliceChanged(c *engine.Cluster, old, current *kinds.EndpointSlice) {
	alike := old != nil && current != nil && old.Service == current.Service && old.ServiceUID == current.ServiceUID &&
		old.Deleted == current.Deleted && (old.Copy == nil) == (current.Copy == nil) && HasReady(old) == HasReady(current)
	for _, slice := range [...]*kinds.EndpointSlice{old, current} {
		if slice != nil && (!alike || slice == current) {
			markExported(c, kinds.Key{Namespace: slice.Namespace, Name: slice.Service}, !alike)
		}
	}
}

// markExported marks a Service that the cluster exports. With surely unset, only its pods have changed. That matters
// only if some cluster has copies of their addresses, so most rollouts cost an export nothing.
func markExported(c *engine.Cluster, key kinds.Key, surely bool) {
	copiesPods := func(member *engine.Cluster) bool {
		// Most members have none, and counting costs far less than listing.
		return Copies.Count(member, key) > 0 && slices.ContainsFunc(Copies.Get(member, key), func(slice *kinds.EndpointSlice) bool { return !mcs.HoldsClusterIP(slice) })
	}
	for _, a := range APIs[:Annotated.slot] {
		if c.Has(a.Exports, key) && (surely || slices.ContainsFunc(a.members(c), copiesPods)) {
			a.markSet(c, key)
		}
	}
}

func (a *API) markSet(c *engine.Cluster, key kinds.Key) {
	engine.Mark(c, a.Subjects, key)
	for _, member := range a.members(c) {
		engine.Mark(member, a.Subjects, key)
	}
}

func countAnnotated(c *engine.Cluster, key kinds.Key, by int) {
	if tally(&fleetOf(c).annotated, key, by) {
		for _, other := range fleetOf(c).clusters {
			engine.Mark(other, Annotated.Subjects, key)
		}
	}
}

// IsAnnotated reports whether any cluster shares a Service of this name by a label or an annotation, or mirrors it.
func IsAnnotated(c *engine.Cluster, key kinds.Key) bool {
	engine.ReadSubject(c, Annotated.Subjects, key)
	return fleetOf(c).annotated[key] > 0 && engine.SameAs(c) == ""
}

// tally reports whether the key has come or gone.
func tally[K comparable](counts *map[K]int, key K, by int) bool {
	if *counts == nil {
		*counts = map[K]int{}
	}
	before := (*counts)[key]
	if (*counts)[key] += by; before+by == 0 {
		delete(*counts, key)
	}
	return before == 0 || before+by == 0
}

func identify(c *engine.Cluster) *mcs.Cluster {
	identity := &mcs.Cluster{Context: c.Name(), Mentions: slices.Collect(maps.Keys(memberOf(c).mentions)), PropertiesKnown: c.Known(kinds.ClusterProperties, "")}
	for _, r := range mcs.ClusterResources {
		switch r {
		case kinds.Namespaces:
			identity.Add(r, engine.Get[kinds.Object](c, r, engine.Named("kube-system")))
		case kinds.Deployments, kinds.StatefulSets:
		default:
			for _, object := range kinds.ByName(engine.Every[kinds.Object](c, r)) {
				identity.Add(r, object)
			}
		}
	}
	for _, controller := range Controllers(c) {
		identity.Add(kinds.Deployments, controller.outline())
	}
	return identity
}
