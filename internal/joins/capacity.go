package joins

import (
	"slices"
	"strings"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/engine"
	"github.com/kubectl-fleet/kubectl-fleet/internal/explain/scheduling"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
)

// What rests on all nodes is judged again a few at a time, so that a storm's work stays level. Pods that come and
// go only move an explanation's figures: when one makes room, the scheduler changes the waiting pod, and that is
// judged at once. A change to a node can change the cause, and is passed on faster.
const (
	refitsAfterPods  = 25
	refitsAfterNodes = 200
)

var (
	roomChanged  = engine.Topic[kinds.Key]{PerSecond: refitsAfterPods}
	nodesChanged = engine.Topic[kinds.Key]{PerSecond: refitsAfterNodes}
)

// readCapacity stands for a read of every node, and of the room on it.
func readCapacity(c *engine.Cluster) {
	roomChanged.Read(c, engine.Whole)
	nodesChanged.Read(c, engine.Whole)
}

// snapshotLife is how long a snapshot is still used after the cluster has changed. Taking one costs a
// pass over all nodes and pods, which must not be paid for each pod that starts.
const snapshotLife = time.Second

// snapshotCache holds the scheduler's view of a cluster for as long as some rule reads it.
type snapshotCache struct {
	snapshot *scheduling.Cluster
	takenAt  time.Time
	// stale is set once a pod or a node has changed since, and nodesStale for a node.
	stale, nodesStale bool
}

var (
	snapshots = engine.NewJoin[snapshotCache](kinds.Pods, kinds.Nodes)
	fitWatch  = engine.NewStopwatch()
)

// Update implements engine.Joiner.
func (x *snapshotCache) Update(c *engine.Cluster, r kinds.Resource, _ kinds.Key, old, current kinds.Object) {
	if r == kinds.Nodes {
		a, b := engine.As[*kinds.Node](old), engine.As[*kinds.Node](current)
		if !scheduling.Alike(a, b) || a.Software != b.Software {
			x.stale, x.nodesStale = true, true
			nodesChanged.Touch(c, engine.Whole)
		}
	} else if seatOf(engine.As[*kinds.Pod](old)) != seatOf(engine.As[*kinds.Pod](current)) {
		x.stale = true
		roomChanged.Touch(c, engine.Whole)
	}
	if x.snapshot != nil && roomChanged.Readers(c, engine.Whole) == 0 && engine.ReceivedAt(c).Sub(x.takenAt) > snapshotLife {
		x.snapshot = nil
	}
}

// seat is all that the scheduler's model reads of a pod that is on a node.
type seat struct {
	node     string
	shape    *kinds.Shape
	deleting bool
}

func seatOf(pod *kinds.Pod) seat {
	if pod == nil || pod.Node == "" || pod.Phase == kinds.Finished {
		return seat{}
	}
	return seat{pod.Node, pod.Shape, pod.Deleting()}
}

// Snapshot gives the cluster's nodes and their pods as the scheduler sees them. All rules share it, and so
// what it has worked out. It is nil when nodes cannot be seen.
func Snapshot(j *engine.Judgement) *scheduling.Cluster {
	if !j.Known(kinds.Nodes, "") {
		return nil
	}
	readCapacity(j.Cluster)
	x := snapshots.Of(j.Cluster)
	expiry := x.takenAt.Add(snapshotLife)
	if x.snapshot == nil || x.stale && !j.Now().Before(expiry) {
		engine.Untracked(j.Cluster, func() {
			pods := engine.Every[*kinds.Pod](j.Cluster, kinds.Pods)
			if x.snapshot == nil || x.nodesStale {
				x.snapshot = scheduling.NewCluster(engine.Every[*kinds.Node](j.Cluster, kinds.Nodes), pods)
			} else {
				x.snapshot = x.snapshot.WithPods(pods)
			}
		})
		x.takenAt, x.stale, x.nodesStale = j.Now(), false, false
	}
	// In a storm it is stale again before all have been fitted, so only trouble that is newer than it gets a second look.
	if began := j.SawBegin(fitWatch); x.stale && (x.takenAt.Before(began) || roomChanged.Readers(j.Cluster, engine.Whole) <= refitsAfterPods) {
		j.WakeAt(expiry)
	}
	return x.snapshot
}

var (
	// AutoscalerEvents are what cluster-autoscaler and Karpenter say of a pod that has no node. Karpenter's
	// refusal is a FailedScheduling, which is too common to watch.
	AutoscalerEvents = engine.WatchEvents(kinds.Pods, "TriggeredScaleUp", "NotTriggerScaleUp", "FailedScaleUp", "Nominated", "InsufficientCapacityError")
	// groupFailures are cluster-autoscaler's, on its status ConfigMap.
	groupFailures = engine.WatchEvents(kinds.AutoscalerStatuses, "ScaleUpFailed", "ScaleUpTimedOut", "FailedToScaleUpGroup")

	// NodeGroupFailures files those Events, which say why a node group did not grow, under Whole.
	NodeGroupFailures = engine.NewIndex(func(e *kinds.CoreEvent) []kinds.Key { return KeyIf(groupFailures.Selects(e), engine.Whole) }, kinds.Events)
	autoscalerSigns   = engine.NewIndex(func(object kinds.Object) []kinds.Key {
		if w, is := object.(*kinds.Workload); is {
			return KeyIf(w.Wanted > 0 && (strings.Contains(w.Name, "cluster-autoscaler") || strings.Contains(w.Name, "karpenter")), engine.Whole)
		}
		e := object.(*kinds.CoreEvent)
		return KeyIf(AutoscalerEvents.Selects(e) || groupFailures.Selects(e), engine.Whole)
	}, kinds.Events, kinds.Deployments)
)

// HasAutoscaler reports whether any Event or Deployment shows that the cluster has one. It reads
// only the keys, so that each further Event wakes nobody.
func HasAutoscaler(c *engine.Cluster) bool { return len(slices.Collect(autoscalerSigns.Keys(c))) > 0 }

// AutoscalerStatus asks for cluster-autoscaler's status, which is the only sign of one that the provider runs.
var AutoscalerStatus = engine.Query{Resource: kinds.AutoscalerStatuses, Namespace: "kube-system", Name: "cluster-autoscaler-status"}

// MayAddNodes reports whether an autoscaler is there, or could be without our seeing it. status is the answer to AutoscalerStatus.
func MayAddNodes(c *engine.Cluster, nodes *scheduling.Cluster, status []*kinds.AutoscalerStatus, known bool) bool {
	return len(status) > 0 || HasAutoscaler(c) || nodes.Autoscaled() || !known && nodes.MayHideAutoscaler()
}
