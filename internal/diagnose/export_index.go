package diagnose

import (
	"slices"

	"github.com/kubectl-fleet/kubectl-fleet/internal/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/mcs"
	"github.com/kubectl-fleet/kubectl-fleet/internal/slim"
)

// exportAPI indexes mcs.ExportAPIs. Each has a topic of its own, since one cluster can serve several.
type exportAPI uint8

const exportAPICount = exportAPI(len(mcs.ExportAPIs))

func (a exportAPI) exports() slim.Resource { return mcs.ExportAPIs[a] }
func (a exportAPI) topic() topic           { return firstExportTopic + topic(a) }

func (a exportAPI) imports() (slim.Resource, bool) {
	r, has := mcs.ImportsOf[a.exports()]
	return r, has
}

// exportAPIOf takes an export or import resource.
func exportAPIOf(r slim.Resource) exportAPI {
	return exportAPI(slices.IndexFunc(mcs.ExportAPIs[:], func(exports slim.Resource) bool { return r == exports || r == mcs.ImportsOf[exports] }))
}

// exportIndex is what the export rules read.
type exportIndex struct {
	// identity is rebuilt before an Evaluate when what it comes from has changed.
	identity *mcs.Cluster
	mentions map[mcs.Mention]int
	apis     [exportAPICount]apiIndex
	// copies files imported slices under the Service that they stand for.
	copies index[slim.Key, *slim.EndpointSlice]
	// badProbes are the exports that GKE refuses for their probes.
	badProbes     set[slim.Key]
	controlPlanes controlPlaneIndex
}

type apiIndex struct {
	// set is nil until the fleet has an object of the API.
	set *clusterset
	// imports files each import under the Service that it stands for.
	imports index[slim.Key, *slim.Import]
	cells   map[slim.Key]cell
}

// cell is what was last concluded about one Service in this cluster.
type cell struct {
	told event.Export
	// compared is set while its conflict rests on other clusters' objects alone.
	compared bool
}

// indexExports follows any object that the exports pane reads.
func (c *cluster) indexExports(r slim.Resource, key slim.Key, old, current slim.Object) {
	switch r {
	case slim.Pods:
		c.indexControllerPod(as[*slim.Pod](old), as[*slim.Pod](current))
	case slim.Deployments, slim.StatefulSets:
		c.indexController(as[*slim.Workload](old), as[*slim.Workload](current))
	case slim.Services:
		c.indexFederationAPI(as[*slim.Service](old), as[*slim.Service](current))
		for a := range exportAPICount {
			if c.objects[a.exports()][key] != nil {
				c.markInSet(a, key)
			}
		}
	case slim.EndpointSlices:
		c.indexCopy(as[*slim.EndpointSlice](old), as[*slim.EndpointSlice](current))
	case slim.Namespaces:
		if key.Name == "kube-system" {
			c.identityChanged()
		}
	case slim.KubeFedClusters:
		c.markIndexed(kubeFedMemberTopic, key)
	case slim.KarmadaClusters:
		c.markIndexed(karmadaMemberTopic, key)
		if old == nil || current == nil || as[*slim.Member](old).ID != as[*slim.Member](current).ID {
			c.identityChanged()
		}
	case slim.ClusterProperties, slim.GKEMemberships, slim.ServiceDiscoveries, slim.CiliumConfigs:
		c.identityChanged()
	case slim.SIGExports, slim.GKEExports, slim.AzureExports, slim.LighthouseExports, slim.SIGImports, slim.GKEImports, slim.AzureImports:
		// The new object goes in first, so that a mention which stays is never counted down to nothing.
		c.indexExportObject(r, current, +1)
		c.indexExportObject(r, old, -1)
		if r == slim.GKEExports {
			c.indexBadProbe(key, as[*slim.Export](current))
		}
	default:
	}
}

func (c *cluster) indexExportObject(r slim.Resource, object slim.Object, by int) {
	if object == nil {
		return
	}
	a := exportAPIOf(r)
	if !c.engine.fleet.inUse[a] {
		c.engine.fleet.inUse[a] = true
		c.identityChanged()
	}
	for _, mention := range mcs.MentionsOf(r, object) {
		if c.exports.mentions == nil {
			c.exports.mentions = map[mcs.Mention]int{}
		}
		before := c.exports.mentions[mention]
		if c.exports.mentions[mention] += by; before+by == 0 {
			delete(c.exports.mentions, mention)
		}
		if before == 0 || before+by == 0 {
			c.identityChanged()
		}
	}
	key := object.Metadata().Key
	if imported, isImport := object.(*slim.Import); isImport {
		if key, isImport = mcs.Imported(imported); !isImport {
			return
		}
		if by > 0 {
			c.exports.apis[a].imports.add(key, imported)
		} else {
			c.exports.apis[a].imports.remove(key, imported)
		}
	}
	c.markInSet(a, key)
}

func (c *cluster) indexBadProbe(key slim.Key, export *slim.Export) {
	if bad := export != nil && mcs.ReadStatus(export).Problem == mcs.BadProbe; bad != c.exports.badProbes.has(key) {
		c.exports.badProbes.put(key, bad)
		c.engine.touch(subject{topic: badProbesTopic})
	}
}

func (c *cluster) indexCopy(old, current *slim.EndpointSlice) {
	for _, slice := range [...]*slim.EndpointSlice{old, current} {
		if slice == nil || slice.Imports == "" {
			continue
		}
		key := slim.Key{Namespace: slice.Namespace, Name: slice.Imports}
		if slice == old {
			c.exports.copies.remove(key, slice)
		} else {
			c.exports.copies.add(key, slice)
		}
		if old == nil || current == nil || old.Imports != current.Imports || old.SourceCluster != current.SourceCluster {
			c.markIndexed(exportAPIOf(slim.SIGExports).topic(), key)
		}
	}
}

// exportedBackendsChanged marks a Service's exports, unless they are healthy and still have a
// backend: the churn of a rollout then costs them nothing.
func (c *cluster) exportedBackendsChanged(key slim.Key) {
	for a := range exportAPICount {
		if c.objects[a.exports()][key] == nil {
			continue
		}
		if told := c.exports.apis[a].cells[key].told; told.State != event.CellExported || !told.Serving || c.backendsOf(key) != present {
			c.mark(a.topic(), key)
		}
	}
}

// markInSet has one Service judged in every cluster of this one's set.
func (c *cluster) markInSet(a exportAPI, key slim.Key) {
	c.markIndexed(a.topic(), key)
	if s := c.exports.apis[a].set; s != nil {
		for _, member := range s.members {
			member.markIndexed(a.topic(), key)
		}
	}
}

// markExports marks each Service that the cluster has a part in, or should import.
func (c *cluster) markExports(a exportAPI) {
	x := &c.exports.apis[a]
	if x.set != nil {
		for _, member := range x.set.members {
			for key := range member.objects[a.exports()] {
				c.mark(a.topic(), key)
			}
		}
	}
	for key := range x.imports {
		c.mark(a.topic(), key)
	}
	for key := range x.cells {
		c.mark(a.topic(), key)
	}
}

// importOf returns the Service's own import, or else one of Lighthouse's copies.
func (c *cluster) importOf(a exportAPI, key slim.Key) *slim.Import {
	imports := byName(c.exports.apis[a].imports.get(key))
	if len(imports) == 0 {
		return nil
	}
	return imports[max(0, slices.IndexFunc(imports, func(i *slim.Import) bool { return i.Key == key }))]
}
