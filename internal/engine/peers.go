package engine

import (
	"iter"
	"maps"

	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
)

// arrivals is touched, for the fleet, when a context gets further with its first load or gives up.
var arrivals Topic[kinds.Key]

// Fleet yields every cluster in no order. A rule that calls it runs again when the coverage of any changes.
func (c *Cluster) Fleet() iter.Seq[*Cluster] {
	coverageTopic.ReadFleet(c, Whole)
	return maps.Values(c.engine.clusters)
}

// Deferred reports whether this run has held a finding back until the fleet has loaded.
func (j *Judgement) Deferred() bool { return j.deferred }

// awaitsFleet reports whether any context has yet to load, and runs the rule again when that may have
// changed. It ends LoadingWait after this cluster's own lists, so a context that hangs hides nothing.
func (j *Judgement) awaitsFleet() bool {
	deadline := Later(j.firstLive, j.loadedAt).Add(LoadingWait)
	if j.Saved() || j.Options().OneLook || !deadline.After(j.Now()) {
		return false
	}
	for _, c := range j.engine.clusters {
		if c.arriving() {
			arrivals.ReadFleet(j.Cluster, Whole)
			j.WakeAt(deadline)
			return true
		}
	}
	return false
}

func (c *Cluster) arriving() bool {
	if c.connection.State != event.Live {
		return c.connection.State == event.Connecting && c.firstLive.IsZero()
	}
	_, loading := c.stillLoading()
	return loading
}
