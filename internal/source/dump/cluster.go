package dump

import (
	"bufio"
	"maps"
	"runtime"
	"slices"

	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/source/dump/snapshot"
)

// cluster is all that the files of one context hold.
type cluster struct {
	*Saved
	*budget
	coverage
	*snapshot.Snapshot
	paths      []string
	buffer     *bufio.Reader
	converters []*kinds.Converter

	// applied is set once any object shows that a cluster has held it. manifests are the lists in which none does.
	applied   bool
	manifests []*list
	// documents counts objects and lists, of known kinds or not.
	documents int
	// wrongOutput is the error for the first file that held a table or the output of describe.
	wrongOutput error
}

const maxWorkers = 8

func newCluster(context string, b *budget) *cluster {
	c := &cluster{Saved: &Saved{Batch: kinds.Batch{Context: context}, Logs: Logs{}}, budget: b, buffer: bufio.NewReaderSize(nil, bufferSize),
		coverage: coverage{collected: map[string]bool{}}, Snapshot: snapshot.New()}
	for range min(runtime.GOMAXPROCS(0), maxWorkers) {
		c.converters = append(c.converters, kinds.NewConverter())
	}
	return c
}

func (c *cluster) keep(d *decoded) {
	c.documents++
	d.in.note(d.groupKind(), d.Metadata.Namespace)
	if d.object != nil || d.Kind == "Lease" {
		c.Note(d.resource, d.object, &d.Traces)
	}
	if d.object == nil {
		return
	}
	d.in.manifests = append(d.in.manifests, d.resourceObject)
	if d.in.applied = d.in.applied || snapshot.WasApplied(d.object, &d.Traces); d.in.applied {
		for _, o := range d.in.manifests {
			c.Put(o.resource, o.object)
		}
		c.applied, d.in.manifests = true, d.in.manifests[:0]
	}
}

// admitManifests takes the objects that show no sign of a cluster. Beside others that do, they may have been
// trimmed, unless the cluster's own list lacks them. Alone, they were never applied, and nothing about them is a fault.
func (c *cluster) admitManifests() {
	for _, l := range c.manifests {
		for _, o := range l.manifests {
			meta := o.object.Metadata()
			switch {
			case c.Find(o.resource, meta.Namespace, meta.Name) != nil:
			case !c.applied || meta.Namespace != "" && c.covered[o.resource].has(meta.Namespace):
				c.PassedOver.NeverApplied++
			default:
				c.Put(o.resource, o.object)
			}
		}
	}
	for _, l := range c.manifests {
		if c.applied && l.count > 1 {
			c.cover(l, scopeOf(l.namespaces))
		}
	}
}

// settle draws the conclusions that need all the files.
func (c *cluster) settle() {
	c.admitManifests()
	c.widenCoverage()
	var omissions []snapshot.Omission
	c.At, omissions = c.Settle()
	for _, s := range omissions {
		if c.covered[s.Resource].has(s.Namespace) {
			c.doubt([]kinds.Resource{s.Resource}, s.Namespace, kinds.Failure{Cause: event.CauseNotInDump, Message: s.Why})
		}
	}
	c.narrowCoverage()
}

// changes are those that a watch of the cluster would have begun with.
func (c *cluster) changes(expected [kinds.ResourceCount]bool) []kinds.Change {
	size := 0
	for _, objects := range c.Objects {
		size += len(objects) + 3
	}
	connection := &kinds.Connection{State: event.Live}
	if c.PassedOver.NeverApplied > 0 && !c.applied {
		connection.Message = "these are manifests that were never applied"
	}
	changes := append(make([]kinds.Change, 0, size), kinds.Change{Op: kinds.Connected, Connection: connection})
	for r := range kinds.ResourceCount {
		listed := slices.Sorted(maps.Keys(c.covered[r].namespaces))
		switch {
		case c.covered[r].all:
			listed = []string{""}
		case expected[r]:
			changes = append(changes, kinds.Change{Op: kinds.Failed, Resource: r, Failure: c.absence(r, listed)})
		default:
			changes = append(changes, kinds.Change{Op: kinds.NotServed, Resource: r})
		}
		for _, namespace := range listed {
			changes = append(changes, kinds.Change{Op: kinds.ListStarted, Resource: r, Namespace: namespace})
		}
		for _, object := range c.Objects[r] {
			changes = append(changes, kinds.Change{Op: kinds.Put, Resource: r, Object: object})
		}
		for _, namespace := range listed {
			changes = append(changes, kinds.Change{Op: kinds.Listed, Resource: r, Namespace: namespace})
		}
	}
	return changes
}

func (c *cluster) absence(r kinds.Resource, listed []string) *kinds.Failure {
	failure := &kinds.Failure{Cause: event.CauseNotInDump, Message: "not in the dump"}
	switch {
	case c.doubts[r].failure != nil:
		return c.doubts[r].failure
	case len(listed) > 0:
		failure.Message = "the dump covers only some namespaces"
	case len(c.Objects[r]) > 0:
		failure.Message = event.SingleObjects
	}
	return failure
}
