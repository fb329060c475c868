package joins

import (
	"strings"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/engine"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
)

// UsualControllerLease is the duration of the controller manager's Lease, unless it says otherwise.
const UsualControllerLease = 15 * time.Second

// Heartbeat times a Lease's renewals on our own clock, since its holder's may be wrong.
type Heartbeat struct {
	Lease *kinds.Lease
	// SeenAt is when we last saw it renewed, or first saw it.
	SeenAt time.Time
}

func (h *Heartbeat) update(lease *kinds.Lease, at time.Time) {
	if lease != nil && (h.Lease == nil || !h.Lease.Renewed.Equal(lease.Renewed)) {
		h.SeenAt = at
	}
	h.Lease = lease
}

// Pulse is what the rules make of a heartbeat.
type Pulse uint8

// The pulses.
const (
	Beating Pulse = iota
	Stopped
	// Unsure opens and resolves nothing.
	Unsure
)

// LeaseTimeouts says when a missing renewal is worth a second look, and when it is worth a finding.
type LeaseTimeouts struct{ Late, Silent time.Duration }

// TakePulse judges a Lease. wasStopped says that a finding is open for it, which only a renewal ends.
// It returns the time of the last renewal on our clock, which is an estimate if we did not see it.
func TakePulse(j *engine.Judgement, r kinds.Resource, h *Heartbeat, wait LeaseTimeouts, wasStopped bool) (p Pulse, since time.Time) {
	c := j.Cluster
	switch {
	case c.Interrupted(r, ""):
		return Unsure, since
	case h.Lease == nil || h.Lease.Renewed.IsZero() || !c.Usable(r, ""):
		return Beating, since
	case j.Saved():
		// A file shows no clock of ours, so heartbeats are compared only with each other.
		if NewestHeartbeat(c).Sub(h.Lease.Renewed) >= wait.Silent {
			return Stopped, h.Lease.Renewed
		}
		return Beating, since
	}
	watched := engine.WatchedSince(c, r)
	start, since := engine.Later(h.SeenAt, watched), h.SeenAt
	deadline, late := start.Add(wait.Silent), false
	if !h.SeenAt.After(watched) {
		estimate := h.Lease.Renewed.Add(-c.ClockOffset())
		since = engine.Earlier(estimate, h.SeenAt)
		late = watched.Sub(estimate) >= wait.Late
		// At start-up, a Lease that is already far behind needs to miss only one more renewal, which
		// a node with a slow clock would not. After an outage all are behind, and get their full time.
		if late && engine.FirstList(c, r) && NewestHeartbeat(c).Sub(h.Lease.Renewed) >= wait.Late {
			deadline = start.Add(wait.Late)
		}
	}
	if wasStopped && renewalOf(j, h).Equal(h.SeenAt) {
		return Stopped, since
	}
	if !j.Passed(deadline) {
		if late || j.Passed(start.Add(wait.Late)) {
			j.Suspect("the Lease " + h.Lease.String() + " is behind, and is being timed")
		}
		return Beating, since
	}
	if !j.UpToDate(r, h.Lease.Key) {
		return Unsure, since
	}
	renewalOf(j, h)
	return Stopped, since
}

var renewal = engine.NewStopwatch()

// renewalOf remembers, for as long as the rule keeps asking, which renewal was the last before a silence.
func renewalOf(j *engine.Judgement, h *Heartbeat) time.Time { return j.Remembered(renewal, h.SeenAt) }

// ControllerHeartbeat is that of the controller manager.
func ControllerHeartbeat(c *engine.Cluster) *Heartbeat {
	engine.ReadSubject(c, Controller, engine.Whole)
	return &nodeIndex.Of(c).controller
}

// LastRenewalSeen is when we last saw any node renew its Lease. Like NewestHeartbeat it is a clock, and runs no rule again.
func LastRenewalSeen(c *engine.Cluster) time.Time { return nodeIndex.Of(c).renewalSeenAt }

// NewestHeartbeat is what a Lease is compared with: the latest renewal of any, on the clock of
// whoever wrote it. One node with a fast clock must not make all others look silent, so the
// controller manager's is taken instead, unless half the nodes have left that behind too.
func NewestHeartbeat(c *engine.Cluster) time.Time {
	x := nodeIndex.Of(c)
	controller := x.controller.Lease
	switch {
	case c.Saved():
		if x.savedHeartbeat.IsZero() {
			x.savedHeartbeat = newestSavedHeartbeat(c, controller)
		}
		return x.savedHeartbeat
	case controller == nil:
		return x.newestRenewal
	}
	return engine.Later(x.newestRenewal, controller.Renewed)
}

func newestSavedHeartbeat(c *engine.Cluster, controller *kinds.Lease) (newest time.Time) {
	ahead, abreast := 0, 0
	for lease := range engine.Every[*kinds.Lease](c, kinds.NodeLeases) {
		if newest = engine.Later(newest, lease.Corrected()); controller == nil {
			continue
		}
		if lead := lease.Corrected().Sub(controller.Corrected()); lead > UsualControllerLease {
			ahead++
		} else if host, _, _ := strings.Cut(controller.Holder, "_"); lead >= -UsualControllerLease && host != lease.Name {
			abreast++
		}
	}
	// Of two nodes, the one that agrees with a controller manager on another machine has the right time.
	if controller == nil || 2*ahead >= c.Count(kinds.NodeLeases) && ahead > abreast {
		return newest
	}
	return controller.Corrected()
}

// ClockIsBehind tells, in saved objects, a slow clock from silence. Kubernetes times renewals on its own clock,
// and would long have marked a node that stopped as far back as this Lease says.
func ClockIsBehind(c *engine.Cluster, lease *kinds.Lease) bool {
	const surelyMarked = 2 * time.Minute
	newest := NewestHeartbeat(c)
	if !c.Saved() || newest.Sub(lease.Renewed) < surelyMarked {
		return false
	}
	if controller := nodeIndex.Of(c).controller.Lease; controller != nil {
		return newest.Sub(controller.Renewed) <= 2*UsualControllerLease
	}
	// Nothing shows that Kubernetes is looking, but versions give the order in which Leases were written.
	for other := range engine.Every[*kinds.Lease](c, kinds.NodeLeases) {
		if newest.Sub(other.Renewed) <= UsualControllerLease && other.Version != 0 && other.Version < lease.Version {
			return true
		}
	}
	return false
}
