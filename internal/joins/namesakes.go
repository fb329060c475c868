package joins

import (
	"cmp"
	"slices"

	"github.com/kubectl-fleet/kubectl-fleet/internal/engine"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
)

// Namesake is a workload of the same kind, namespace and name in another cluster.
type Namesake struct {
	Cluster  *engine.Cluster
	Workload *kinds.Workload
}

// namesakes keeps nothing: it only tells the readers in other clusters when a workload begins or ceases to serve.
type namesakes struct{}

var (
	_               = engine.NewJoin[namesakes](WorkloadResources...)
	namesakeChanged engine.Topic[kinds.Key]
)

// Update implements engine.Joiner.
func (*namesakes) Update(c *engine.Cluster, _ kinds.Resource, key kinds.Key, old, current kinds.Object) {
	if servesWhole(engine.As[*kinds.Workload](old)) != servesWhole(engine.As[*kinds.Workload](current)) {
		namesakeChanged.TouchFleet(c, key)
	}
}

func servesWhole(w *kinds.Workload) bool { return w != nil && w.Wanted > 0 && w.RolledOut() }

// ServingElsewhere returns, by context, the namesakes of a workload that are rolled out and Ready.
func ServingElsewhere(c *engine.Cluster, w *kinds.Workload) (serving []Namesake) {
	namesakeChanged.ReadFleet(c, w.Key)
	fleet, r := c.Fleet(), w.Resource()
	engine.Untracked(c, func() {
		for peer := range fleet {
			if theirs := engine.Get[*kinds.Workload](peer, r, w.Key); peer != c && servesWhole(theirs) && peer.Usable(r, w.Namespace) {
				serving = append(serving, Namesake{peer, theirs})
			}
		}
	})
	slices.SortFunc(serving, func(a, b Namesake) int { return cmp.Compare(a.Cluster.Name(), b.Cluster.Name()) })
	return serving
}
