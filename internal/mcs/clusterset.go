package mcs

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
)

// Mention is a controller's reference to a cluster of its set.
type Mention struct {
	API  kinds.Resource
	Name string
	// Winner is set when the name comes from a conflict message.
	Winner bool
}

// MentionsOf lists the clusters that an import, an export or a global Service's slice names.
func MentionsOf(r kinds.Resource, object kinds.Object) []Mention {
	var mentions []Mention
	switch o := object.(type) {
	case *kinds.Export:
		if winner := ReadStatus(o).Winner; winner != "" {
			mentions = append(mentions, Mention{API: r, Name: winner, Winner: true})
		}
	case *kinds.EndpointSlice:
		if o.SourceCluster != "" && o.Imports == "" {
			mentions = append(mentions, Mention{API: GlobalServices, Name: o.SourceCluster})
		}
	case *kinds.Import:
		if _, ours := Imported(o); !ours {
			return []Mention{onBroker}
		}
		for api, imports := range ImportsOf {
			for _, name := range o.Clusters {
				if imports == r {
					mentions = append(mentions, Mention{API: api, Name: name})
				}
			}
		}
	}
	return mentions
}

// fit grades how surely a mention means this cluster: 0 is not at all.
func (c *Cluster) fit(m Mention) int {
	if m.Winner && strings.HasPrefix(c.Context, "gke_") {
		if parts := gkeCluster.FindStringSubmatch(m.Name); parts != nil {
			if c.Context == "gke_"+strings.Join(parts[1:], "_") {
				return 3
			}
			return 0
		}
	}
	name := m.Name
	if m.API == kinds.GKEExports {
		name = path.Base(name)
	}
	switch id := c.ID(m.API); {
	case id != "" && id == name:
		return 2
	// A context's name is only the user's label. It is trusted where the controller has already
	// reported a conflict, because a wrong guess there cannot invent one.
	case m.Winner && c.Context == name && (id == "" || m.API == kinds.GKEExports):
		return 1
	}
	return 0
}

// mayBeCalledAnything reports whether we lack the name that conflict messages give this cluster.
// GKE's give the cluster's own name, which need not be that of its membership.
func (c *Cluster) mayBeCalledAnything(api kinds.Resource) bool {
	if api == kinds.GKEExports {
		return !strings.HasPrefix(c.Context, "gke_")
	}
	return c.ID(api) == ""
}

// resolve returns the index of the one cluster that a mention means, or -1.
func resolve(m Mention, clusters []*Cluster) int {
	found, best := -1, 0
	for i, c := range clusters {
		switch fit := c.fit(m); {
		case fit > best:
			found, best = i, fit
		case fit == best && found >= 0 && !sameCluster(c, clusters[found]):
			found = -1
		}
	}
	return found
}

func sameCluster(a, b *Cluster) bool { return a.uid != "" && a.uid == b.uid }

// apart reports whether there is evidence that two clusters are in different sets.
func apart(api kinds.Resource, a, b *Cluster) bool {
	differ := func(x, y string) bool { return x != "" && y != "" && x != y }
	return a.Declared != b.Declared ||
		a.Declared == "" && (differ(a.property.Set, b.property.Set) || differ(a.vendor(api).Set, b.vendor(api).Set))
}

// Group divides clusters into the sets that share the exports of one API. A cluster joins others
// only on evidence, and never against any: when in doubt it stays alone. Sets and their members
// are ordered by context.
func Group(api kinds.Resource, clusters []*Cluster) [][]*Cluster {
	clusters = slices.SortedFunc(slices.Values(clusters), func(a, b *Cluster) int { return cmp.Compare(a.Context, b.Context) })
	g := grouping{api: api, setOf: map[*Cluster]*[]*Cluster{}}
	for _, c := range clusters {
		g.setOf[c] = &[]*Cluster{c}
	}
	g.joinBy(clusters, func(c *Cluster) string { return c.Declared })
	g.joinBy(clusters, func(c *Cluster) string { return c.vendor(api).Set })
	reused := reusedSetNames(clusters)
	g.joinBy(clusters, func(c *Cluster) string {
		if reused[c.property.Set] {
			return ""
		}
		return c.property.Set
	})
	if api == kinds.SIGExports {
		g.joinBy(clusters, func(c *Cluster) string { return hubOf(c, clusters) })
	}
	meant := map[Mention]int{}
	for _, c := range clusters {
		for _, m := range slices.SortedFunc(slices.Values(c.Mentions), func(a, b Mention) int { return cmp.Compare(a.Name, b.Name) }) {
			if m.API != api || m == onBroker {
				continue
			}
			if _, done := meant[m]; !done {
				meant[m] = resolve(m, clusters)
			}
			if meant[m] >= 0 {
				g.join(c, clusters[meant[m]])
			}
		}
	}
	var sets [][]*Cluster
	for _, c := range clusters {
		if set := *g.setOf[c]; set[0] == c {
			sets = append(sets, set)
		}
	}
	return sets
}

type grouping struct {
	api   kinds.Resource
	setOf map[*Cluster]*[]*Cluster
}

func (g grouping) joinBy(clusters []*Cluster, key func(*Cluster) string) {
	earlier := map[string][]*Cluster{}
	for _, c := range clusters {
		if k := key(c); k != "" {
			for _, other := range earlier[k] {
				g.join(other, c)
			}
			earlier[k] = append(earlier[k], c)
		}
	}
}

func (g grouping) join(a, b *Cluster) {
	into, from := g.setOf[a], g.setOf[b]
	if into == from {
		return
	}
	for _, x := range *into {
		if slices.ContainsFunc(*from, func(y *Cluster) bool { return apart(g.api, x, y) }) {
			return
		}
	}
	for _, c := range *from {
		g.setOf[c] = into
	}
	*into = append(*into, *from...)
	slices.SortFunc(*into, func(a, b *Cluster) int { return cmp.Compare(a.Context, b.Context) })
}

// reusedSetNames finds the ClusterProperty set names that must stand for more than one set, as
// when staging is a copy of production: a cluster id is unique within a set.
func reusedSetNames(clusters []*Cluster) map[string]bool {
	reused := map[string]bool{}
	holder := map[[2]string]*Cluster{}
	for _, c := range clusters {
		id := [2]string{c.property.Set, c.property.Cluster}
		if other := holder[id]; other != nil && c.property.Cluster != "" && !sameCluster(c, other) {
			reused[c.property.Set] = true
		}
		holder[id] = c
	}
	return reused
}

// Peers picks, from the sites of all other contexts, those that a verdict on target must weigh:
// its clusterset, an unreadable context whose name its controller mentions, and a cluster whose
// export has lost to a winner that may well be target.
func Peers(target Site, others []Site) []Site {
	clusters := []*Cluster{target.Cluster}
	for _, other := range others {
		clusters = append(clusters, other.Cluster)
	}
	var set []*Cluster
	for _, candidate := range Group(target.API, clusters) {
		if slices.Contains(candidate, target.Cluster) {
			set = candidate
		}
	}
	var peers []Site
	for _, other := range others {
		if sameCluster(other.Cluster, target.Cluster) || apart(target.API, other.Cluster, target.Cluster) {
			continue
		}
		mentioned := other.Unreadable && slices.ContainsFunc(target.Cluster.Mentions, func(m Mention) bool {
			return m.API == target.API && other.Cluster.fit(Mention{API: m.API, Name: m.Name, Winner: true}) > 0
		})
		if slices.Contains(set, other.Cluster) || mentioned || mayHaveLostTo(other, target, clusters) {
			peers = append(peers, other)
		}
	}
	return peers
}

func mayHaveLostTo(loser, target Site, clusters []*Cluster) bool {
	if loser.Export == nil || target.Export == nil || loser.Export.Created < target.Export.Created {
		return false
	}
	winner := ReadStatus(loser.Export).Winner
	return winner != "" && resolve(Mention{API: target.API, Name: winner, Winner: true}, clusters) < 0
}

// UngroupedExporters names the other contexts that export target's Service, and that no evidence
// puts either in its clusterset or outside it.
func UngroupedExporters(target Site, others []Site) []string {
	peers := Peers(target, others)
	var contexts []string
	for _, other := range others {
		peer := slices.ContainsFunc(peers, func(p Site) bool { return p.Cluster == other.Cluster })
		if other.Export != nil && !peer && !sameCluster(other.Cluster, target.Cluster) && !apart(target.API, other.Cluster, target.Cluster) {
			contexts = append(contexts, other.Cluster.Context)
		}
	}
	return contexts
}
