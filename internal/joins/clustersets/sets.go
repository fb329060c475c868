// Package clustersets ties clusters into the sets that share Services, and sets one Service's objects in all of them
// side by side. Every getter is tracked, also where it reads another cluster.
package clustersets

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/engine"
	"github.com/kubectl-fleet/kubectl-fleet/internal/joins"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/mcs"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/sets"
)

// API is one way of sharing Services. Each has sets and subjects of its own, since a cluster can serve several.
type API struct {
	mcs.API
	// Subjects are the Services that a cluster has a part in, or should import.
	Subjects *engine.Subjects
	// Cells are given by the rule that judges them.
	Cells *engine.Result[Cell]
	// imports files each import under the Service that it stands for.
	imports *engine.Index[kinds.Key, *kinds.Import]
	slot    int
}

// Cell is what was last concluded about one Service in one cluster.
type Cell struct {
	event.Export
	// Compared is set while its conflict rests on other clusters' objects alone.
	Compared bool
	// BehindSince is when we saw its import fall behind.
	BehindSince time.Time
}

var (
	// APIs has those with export objects, and then Annotated.
	APIs []*API
	// Standard is the API of Kubernetes' SIG.
	Standard *API
	// Annotated is for Services that are shared by a label or an annotation.
	Annotated *API
)

func init() {
	for slot, exports := range append(slices.Clone(mcs.ExportAPIs), mcs.GlobalServices) {
		a := &API{API: mcs.API{Exports: exports}, Cells: engine.NewResult[Cell](), slot: slot}
		a.Subjects = engine.NewSubjects(func(c *engine.Cluster) iter.Seq[kinds.Key] { return slices.Values(a.services(c)) })
		if a.Imports, a.HasImports = mcs.ImportsOf[exports]; a.HasImports {
			a.imports = engine.NewIndex(func(i *kinds.Import) []kinds.Key {
				key, ours := mcs.Imported(i)
				return joins.KeyIf(ours, key)
			}, a.Imports)
		}
		APIs = append(APIs, a)
	}
	Standard, Annotated = apiOf(kinds.SIGExports), apiOf(mcs.GlobalServices)
}

// apiOf takes an export or import resource.
func apiOf(r kinds.Resource) *API {
	return APIs[slices.IndexFunc(APIs, func(a *API) bool { return r == a.Exports || a.HasImports && r == a.Imports })]
}

type fleet struct {
	// clusters are in order of name, without those that another context watches.
	clusters []*engine.Cluster
	// annotated counts what refers to each of Annotated's subjects.
	annotated map[kinds.Key]int
	// changed are the clusters whose identity is not what their sets last saw.
	changed sets.Set[*engine.Cluster]
	// views last for one Evaluate, during which no object changes.
	views map[viewKey]*View
}

var (
	fleetOf = engine.NewFleetJoin[fleet]().Of
	// regrouped is touched in a cluster whose identity or set has changed, and for the fleet when any has.
	regrouped engine.Topic[kinds.Key]
)

// IdentityOf is what a cluster says about itself.
func IdentityOf(c *engine.Cluster) *mcs.Cluster {
	regrouped.Read(c, engine.Whole)
	return memberOf(c).identity
}

// Members are the clusters of c's set by name, with c. A context that another one watches has none.
func (a *API) Members(c *engine.Cluster) []*engine.Cluster {
	regrouped.Read(c, engine.Whole)
	return a.members(c)
}

func (a *API) members(c *engine.Cluster) []*engine.Cluster {
	if all := memberOf(c).sets; all != nil {
		return all[a.slot]
	}
	return nil
}

// Peers are the Members besides c.
func (a *API) Peers(c *engine.Cluster) []*engine.Cluster {
	return slices.DeleteFunc(slices.Clone(a.Members(c)), func(member *engine.Cluster) bool { return member == c })
}

// Fleet has every cluster, by name.
func Fleet(c *engine.Cluster) []*engine.Cluster {
	regrouped.ReadFleet(c, engine.Whole)
	return fleetOf(c).clusters
}

// Prepare brings the sets up to date, and marks the Services of each one that a change has reached.
func (f *fleet) Prepare(all iter.Seq[*engine.Cluster], reconsidered sets.Set[*engine.Cluster]) {
	for c := range reconsidered {
		f.changed.Add(c)
	}
	changed := f.changed
	if f.views, f.changed = nil, nil; len(changed) == 0 {
		return
	}
	for c := range changed {
		if memberOf(c).identity = identify(c); memberOf(c).sets == nil || engine.SameAs(c) != "" {
			memberOf(c).sets = make([][]*engine.Cluster, len(APIs))
		}
		regrouped.Touch(c, engine.Whole)
		regrouped.TouchFleet(c, engine.Whole)
	}
	contexts := slices.SortedFunc(all, func(a, b *engine.Cluster) int { return cmp.Compare(a.Name(), b.Name()) })
	f.clusters = slices.DeleteFunc(slices.Clone(contexts), func(c *engine.Cluster) bool { return engine.SameAs(c) != "" })
	owners := map[*mcs.Cluster]*engine.Cluster{}
	for _, c := range f.clusters {
		identity := memberOf(c).identity
		owners[identity], identity.Declared = c, c.Options().Clustersets[c.Name()]
		// The user may have put a cluster in a set under its other name.
		for _, twin := range contexts {
			if engine.SameAs(twin) == c.Name() {
				identity.Declared = cmp.Or(identity.Declared, c.Options().Clustersets[twin.Name()])
			}
		}
	}
	for _, a := range APIs {
		for _, group := range mcs.Group(a.Exports, slices.Collect(maps.Keys(owners))) {
			members := make([]*engine.Cluster, len(group))
			for i, identity := range group {
				members[i] = owners[identity]
			}
			if !slices.Equal(a.members(members[0]), members) || slices.ContainsFunc(members, changed.Has) {
				a.assign(members)
			}
		}
	}
}

func (a *API) assign(members []*engine.Cluster) {
	for _, c := range members {
		// What it expected from its former peers must be judged too.
		former := a.services(c)
		memberOf(c).sets[a.slot] = members
		regrouped.Touch(c, engine.Whole)
		for _, key := range append(former, a.services(c)...) {
			engine.Mark(c, a.Subjects, key)
		}
	}
}

func (a *API) services(c *engine.Cluster) (keys []kinds.Key) {
	for key := range a.Cells.All(c) {
		keys = append(keys, key)
	}
	if a == Annotated {
		return slices.AppendSeq(keys, maps.Keys(fleetOf(c).annotated))
	}
	if a.HasImports {
		keys = slices.AppendSeq(keys, a.imports.Keys(c))
	}
	if a == Standard {
		keys = slices.AppendSeq(keys, Copies.Keys(c))
	}
	for _, member := range a.members(c) {
		keys = slices.AppendSeq(keys, member.Keys(a.Exports))
	}
	return keys
}

// ServedBy gives the other contexts from which a Service that this cluster exports is served now.
func ServedBy(c *engine.Cluster, key kinds.Key) (contexts []string) {
	for _, a := range APIs {
		own := a.Cells.Of(c, key).State
		for _, peer := range a.Peers(c) {
			cell := a.Cells.Of(peer, key)
			if own != "" && own != event.CellImported && cell.State == event.CellExported && cell.Serving && peer.Usable(kinds.Services, key.Namespace) {
				contexts = append(contexts, peer.Name())
			}
		}
	}
	slices.Sort(contexts)
	return slices.Compact(contexts)
}
