package joins

import (
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/engine"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
)

// DrainWindow is how long a Service that has caught up is remembered, to measure the rate of draining.
const DrainWindow = 15 * time.Second

// LateSince is given for each Service whose slices are late through no fault of its own.
var LateSince = engine.NewResult[time.Time]()

type backlogTally struct {
	engine.Memory
	waiting int
	// drained holds when each Service caught up, earliest first.
	drained []time.Time
}

var (
	backlogOf      = engine.NewJoin[backlogTally]().Of
	backlogChanged engine.Topic[kinds.Key]
)

func init() {
	LateSince.Tally(func(c *engine.Cluster, _ kinds.Key, old, current time.Time) {
		switch b := backlogOf(c); {
		case old.IsZero():
			b.waiting++
		case current.IsZero():
			b.waiting, b.drained = b.waiting-1, append(b.drained, engine.ReceivedAt(c))
		}
		backlogChanged.Touch(c, engine.Whole)
	})
}

// Backlog counts the Services that are late, and those that have caught up within DrainWindow.
func Backlog(j *engine.Judgement) (waiting, drained int) {
	backlogChanged.Read(j.Cluster, engine.Whole)
	b := backlogOf(j.Cluster)
	for len(b.drained) > 0 && j.Now().Sub(b.drained[0]) >= DrainWindow {
		b.drained = b.drained[1:]
	}
	return b.waiting, len(b.drained)
}
