package engine

import (
	"iter"

	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/sets"
)

// Joiner keeps what no Index can: tallies, or a join of several kinds. It is usable from its zero value.
// Every getter that a rule may call must Read a Topic that Update touches.
type Joiner interface {
	// Update follows one object from old to current, either of which may be nil.
	Update(c *Cluster, r kinds.Resource, key kinds.Key, old, current kinds.Object)
}

// Memory makes a Joiner of a type that follows no object.
type Memory struct{}

// Update does nothing.
func (Memory) Update(*Cluster, kinds.Resource, kinds.Key, kinds.Object, kinds.Object) {}

// Join finds one Joiner in any cluster.
type Join[P Joiner] struct{ slot int }

type joinDeclaration struct {
	resources []kinds.Resource
	create    func() Joiner
}

// NewJoin declares a join over some resources. Joins are updated in the order of their declaration,
// so one can rely on those of the packages that it imports.
func NewJoin[T any, P interface {
	*T
	Joiner
}](resources ...kinds.Resource) Join[P] {
	return NewJoinOf(resources, func() P { return new(T) })
}

// NewJoinOf is NewJoin for a Joiner whose zero value is not enough.
func NewJoinOf[P Joiner](resources []kinds.Resource, create func() P) Join[P] {
	declared.joins = append(declared.joins, joinDeclaration{resources, func() Joiner { return create() }})
	return Join[P]{len(declared.joins) - 1}
}

// Of returns the cluster's Joiner.
func (x Join[P]) Of(c *Cluster) P { return c.joins[x.slot].(P) }

// FleetJoiner is what rules keep about all clusters together.
type FleetJoiner interface {
	// Prepare is called before each Evaluate, with the clusters whose coverage has changed since the last.
	// No object changes from then until that Evaluate ends.
	Prepare(clusters iter.Seq[*Cluster], reconsidered sets.Set[*Cluster])
}

// FleetJoin finds one FleetJoiner from any cluster.
type FleetJoin[P FleetJoiner] struct{ slot int }

// NewFleetJoin declares a join that clusters share.
func NewFleetJoin[T any, P interface {
	*T
	FleetJoiner
}]() FleetJoin[P] {
	declared.fleet = append(declared.fleet, func() FleetJoiner { return P(new(T)) })
	return FleetJoin[P]{len(declared.fleet) - 1}
}

// Of returns the join of the cluster's fleet.
func (x FleetJoin[P]) Of(c *Cluster) P { return c.engine.fleet[x.slot].(P) }
