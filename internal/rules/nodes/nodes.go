// Package nodes has the rules for nodes that are lost, sick or leaving.
//
// Health, in this file, sorts a node into lost.go, leaving.go, or the checks of a Ready node, which start in
// unusable.go. The explainers are in explain.go, agents.go, pressure.go and drain.go.
package nodes

import (
	"cmp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/causes"
	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/reasons"
	"github.com/kubectl-fleet/kubectl-fleet/internal/explain/pods"
	"github.com/kubectl-fleet/kubectl-fleet/internal/health"
	"github.com/kubectl-fleet/kubectl-fleet/internal/joins"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/rule"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
)

// Rules are those of nodes, in no order.
var Rules = []*rule.Rule{Health, MassLoss, Incidents, Exposure, pods.Scheduler}

// Health finds a node that is lost, sick, joining or leaving.
var Health = &rule.Rule{
	Name: "node health", Pane: event.Nodes, Subjects: joins.Nodes, Judge: judgeNode,
	Needs:    []kinds.Resource{kinds.Nodes},
	Reads:    []kinds.Resource{kinds.Pods, kinds.EndpointSlices, kinds.NodeLeases, kinds.Events},
	Requires: []event.Reason{reasons.ControllerStalled},
	Reasons: []event.Reason{reasons.NodeSilent, reasons.NodeNotReady, reasons.NodeDeleted, reasons.NodeLeaving, reasons.DrainBlocked,
		reasons.NodeUnderPressure, reasons.NodeUnusable, reasons.NodeCannotStartPods, reasons.NodeProblem,
		reasons.NodeAgentDown, reasons.NodeFailsProbes, reasons.NodeFlapping},
}

const (
	// joinGrace is how long a new node may take to become Ready.
	joinGrace = 10 * time.Minute
	// stopGrace is how long pods may stay on a node that has stopped as announced.
	stopGrace = 5 * time.Minute
	// After parkedAfter, a node that is down and has no work is not part of an outage.
	parkedAfter = time.Hour
	// usualLease is the duration that SilenceThreshold is meant for. A kubelet renews four times in it.
	usualLease = 40 * time.Second
)

var endpointsAlone = rule.NewStopwatch()

// visit is one look at one node.
type visit struct {
	*rule.Judgement
	n *joins.Node
	// notice is the sign that it is leaving, and fault that of the first finding above info.
	notice joins.Notice
	fault  joins.Fault
	// unreadyPods are those that the index of that name has for a Ready node.
	unreadyPods []*kinds.Pod
	// alive is set when its kubelet says that it is not Ready, and so is still there to say it.
	alive bool
	// unsure is set when a need is not met. How the node is counted then stays as it is, like its findings.
	unsure bool
}

func judgeNode(j *rule.Judgement, key kinds.Key) {
	n := joins.BeatingNode(j.Cluster, key)
	if n == nil || n.Unused() {
		joins.NodeStates.Give(j, joins.NodeState{})
		return
	}
	v, state := visit{Judgement: j, n: n, notice: n.Notice}, joins.NodeStates.Last(j)
	if n.Object == nil && !j.Known(kinds.Nodes, "") {
		v.examineLeaseAlone()
		return
	}
	if !j.Usable(kinds.Nodes, "") {
		return
	}
	if h := v.examine(); !v.unsure {
		state = joins.NodeState{Health: h, Zone: v.zone(), Fault: v.fault, DropsTraffic: h >= joins.Silent && !v.alive}
	}
	state.Notice = v.notice
	joins.NodeStates.Give(j, state)
}

func (v *visit) zone() string {
	if v.n.Last == nil {
		return ""
	}
	return v.n.Last.Zone()
}

func (v *visit) cannotTell() joins.Health {
	v.unsure = true
	return joins.Uncounted
}

// examine reports a node's findings and says how to count it.
func (v *visit) examine() joins.Health {
	n := v.n
	if n.Object == nil {
		return v.examineAbsent()
	}
	condition := n.Object.Ready()
	// A node that has stopped reporting loses the condition that announced its shutdown.
	if current := noticeOf(v.Judgement, n.Object); condition.True() || current.Departure > v.notice.Departure || bootOf(n.Object) != v.notice.Boot {
		v.notice = current
	}
	if !condition.True() && !trimmedAndHealthy(v.Judgement, n.Object) {
		return v.examineUnready(condition)
	}
	p, since := joins.TakePulse(v.Judgement, kinds.NodeLeases, &n.Heartbeat, leaseTimeouts(v.Cluster, n), v.Opened(reasons.NodeSilent) != nil)
	switch {
	case p == joins.Unsure && n.Health == joins.Silent:
		v.Sees("", kinds.NodeLeases)
		return v.cannotTell()
	case p == joins.Stopped && joins.ClockIsBehind(v.Cluster, n.Heartbeat.Lease):
		v.reportSlowClock()
	case p == joins.Stopped:
		return v.examineSilent(since)
	}
	// A node that is being removed loses its agents one by one, which is no fault.
	if v.notice.Departure < joins.ScaledDown {
		v.examineUsability()
	}
	if v.notice.Departure == joins.Staying {
		return joins.Ready
	}
	// A failed update keeps its node cordoned, which is then no plan.
	if !upgradeFailed(n.Object) || v.notice.Departure > joins.Cordoned {
		v.reportLeaving(joins.LoadOf(v.Cluster, n))
	}
	return joins.Passing
}

// trimmedAndHealthy is for a saved node without its Ready condition, which Kubernetes would have
// given it within a minute. Its taints are then all there is to go by.
func trimmedAndHealthy(j *rule.Judgement, object *kinds.Node) bool {
	return j.Saved() && object.Ready().Type == "" && !j.InGrace(object.Created) &&
		taintOf(object, "", corev1.TaintNodeUnreachable, corev1.TaintNodeNotReady) == nil
}

func leaseTimeouts(c *rule.Cluster, n *joins.Node) joins.LeaseTimeouts {
	silence := c.Options().SilenceThreshold
	if lease := n.Heartbeat.Lease; lease != nil && lease.Duration > 0 {
		silence = time.Duration(float64(silence) * float64(lease.Duration) / float64(usualLease))
	}
	return joins.LeaseTimeouts{Late: silence * 3 / 5, Silent: silence}
}

// seesLoad reports whether what is on a node can be believed, as far as we may see it at all.
func (v *visit) seesLoad() bool { return v.Sees("", kinds.Pods, kinds.EndpointSlices) }

// examineLeaseAlone is for a cluster whose Nodes cannot be seen. An empty node may have left as planned, so it is passed over.
func (v *visit) examineLeaseAlone() {
	n := v.n
	if n.Heartbeat.Lease == nil {
		return
	}
	p, since := joins.TakePulse(v.Judgement, kinds.NodeLeases, &n.Heartbeat, leaseTimeouts(v.Cluster, n), v.Opened(reasons.NodeSilent) != nil)
	if p != joins.Stopped {
		v.Sees("", kinds.NodeLeases)
		return
	}
	l := joins.LoadOf(v.Cluster, n)
	if len(l.Work)+len(l.Stuck) == 0 || len(l.Stuck) == 0 && joins.ClockIsBehind(v.Cluster, n.Heartbeat.Lease) {
		return
	}
	t := rule.Text{Brief: "silent", Summary: "Node " + n.Name + " has stopped its heartbeats.", Check: v.showLease(),
		Evidence: []string{"Its Lease was last renewed at " + words.Timestamp(n.Heartbeat.Lease.Renewed) + ". The Node itself cannot be seen."},
		Advice:   "Have somebody who may read Nodes see whether the machine is still there."}
	f := v.loss(reasons.NodeSilent, l, &t)
	f.Since = since
	v.file(f, rule.Explanation{Cause: causes.KubeletSilent}, t, false)
}

func (v *visit) examineSilent(since time.Time) joins.Health {
	n, l := v.n, joins.LoadOf(v.Cluster, v.n)
	switch {
	case v.notice.Departure != joins.Staying && !v.seesLoad():
		return v.cannotTell()
	case virtual(n) && len(l.Work)+len(l.Exposed) == 0:
		return joins.Uncounted
	case v.planned(l):
		v.reportLeaving(l)
		return joins.Passing
	case v.Opened(reasons.NodeSilent) == nil && !v.UpToDate(kinds.Nodes, n.Object.Key):
		return v.cannotTell()
	}
	v.reportSilent(l, since)
	return joins.Silent
}

func (v *visit) examineUnready(condition kinds.Condition) joins.Health {
	n, l := v.n, joins.LoadOf(v.Cluster, v.n)
	idle := len(l.Work)+len(l.Exposed) == 0
	switch {
	case (n.Health != joins.Ready || v.notice.Departure != joins.Staying) && !v.seesLoad():
		return v.cannotTell()
	case virtual(n) && (idle || joining(n, l) && v.InGrace(n.Object.Created)):
		return joins.Uncounted
	case idle && len(l.Stuck) == 0 && v.parked(condition):
		v.reportParked(l, condition)
		return joins.Uncounted
	case v.planned(l) && v.overstays(l, condition):
		v.reportUnready(l, condition, true)
		return joins.Passing
	// A kubelet that says it is shutting down is still there to stop its pods in good order.
	case v.planned(l) || v.notice.Forced() && condition.False() && !v.n.WasLost && !v.provedFor(condition.Since, noticeLife):
		v.reportLeaving(l)
		return joins.Passing
	case joining(n, l):
		return v.examineJoining(condition)
	}
	v.reportUnready(l, condition, false)
	return joins.Lost
}

// provedFor is health.Lasted for what only a stated time can show.
func (v *visit) provedFor(since kinds.Time, d time.Duration) bool {
	return since != 0 && health.Lasted(v.Judgement, since, d)
}

// parked is for an empty node that has long been off in a cluster that works, as AKS's Deallocate mode leaves them.
func (v *visit) parked(condition kinds.Condition) bool {
	return !condition.False() && v.provedFor(condition.Since, parkedAfter) && (v.Known(kinds.Pods, "") || stopped(v.n.Object)) && anyNodeReady(v.Cluster)
}

var byReadiness = rule.NewIndex(func(n *kinds.Node) []bool { return []bool{n.Ready().True()} }, kinds.Nodes)

func anyNodeReady(c *rule.Cluster) bool {
	return slices.Contains(slices.Collect(byReadiness.Keys(c)), true)
}

// joining reports whether a node has never been Ready. The API keeps no history, so beyond what we
// saw ourselves this goes by a condition that has not moved since the node registered.
func joining(n *joins.Node, l joins.Load) bool {
	const registration = 30
	condition := n.Object.Ready()
	if n.WasReady || len(l.Exposed) > 0 || slices.ContainsFunc(l.Work, func(pod *kinds.Pod) bool { return pod.Phase == kinds.Running }) {
		return false
	}
	age := cmp.Or(condition.Since, n.Object.Created) - n.Object.Created
	return condition.Type == "" || condition.Reason == "NodeStatusNeverUpdated" || condition.False() && -registration <= age && age <= registration
}

func (v *visit) examineJoining(condition kinds.Condition) joins.Health {
	object := v.n.Object
	f, why := event.Finding{Reason: reasons.NodeNotReady, Severity: event.Info, Since: v.Local(object.Created)}, rule.Explanation{Cause: causes.NodeStarting}
	if late := v.Passed(f.Since.Add(joinGrace)); late || !v.InGrace(object.Created) {
		if why = v.whyNotReady(condition); late || why.Lasting {
			f.Severity = event.Warning
		}
	}
	if !v.MayAlarm(&f, rule.Basis{Resource: kinds.Nodes, Key: object.Key}) {
		return v.cannotTell()
	}
	v.report(f, why, rule.Text{
		Brief:    cmp.Or(why.Brief, "not Ready yet"),
		Summary:  words.Join(", because ", "Node "+v.n.Name+" has not become Ready since it joined", why.Because) + ".",
		Evidence: []string{quoteReady(condition)},
		Advice:   "A new node may take " + words.Span(joinGrace) + ". After that, look at its network plugin and its kubelet's log.",
	})
	return joins.Passing
}

func (v *visit) examineAbsent() joins.Health {
	if !v.seesLoad() {
		return v.cannotTell()
	}
	n, l := v.n, joins.LoadOf(v.Cluster, v.n)
	if len(l.Work) == 0 && !l.Managed && (n.Last == nil || len(l.Exposed) == 0) || virtual(n) && len(l.Exposed) == 0 {
		return joins.Uncounted
	}
	if v.planned(l) {
		v.reportLeaving(l)
		return joins.Uncounted
	}
	// When a deleted node's DaemonSet pods are collected, their endpoints outlive them by a moment.
	if len(l.Work) == 0 && !v.n.WasLost && v.Settles(endpointsAlone, v.Options().LagThreshold, "endpoints still name the deleted node "+n.Name+", and are being timed") {
		return v.cannotTell()
	}
	if _, found := rule.Lookup[*kinds.Node](v.Judgement, kinds.Nodes, rule.Named(n.Name)); found == rule.Unknown || v.Opened(reasons.NodeDeleted) == nil && !leftBehind(v.Judgement, l) {
		return v.cannotTell()
	}
	v.reportDeleted(l)
	return joins.Lost
}

// leftBehind confirms that what seems to be on a deleted node is not just news that we have yet to get.
func leftBehind(j *rule.Judgement, l joins.Load) bool {
	if len(l.Work) > 0 {
		return j.UpToDate(kinds.Pods, l.Work[0].Key)
	}
	return j.Confirmed(l.Exposed[0].SlicesCheck())
}
