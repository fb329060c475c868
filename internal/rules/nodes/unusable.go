package nodes

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/causes"
	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/reasons"
	"github.com/kubectl-fleet/kubectl-fleet/internal/explain/pods"
	"github.com/kubectl-fleet/kubectl-fleet/internal/explain/quote"
	"github.com/kubectl-fleet/kubectl-fleet/internal/joins"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/rule"
)

const uninitializedTaint = "node.cloudprovider.kubernetes.io/uninitialized"

var (
	// Anybody may add a condition, and some are good when True, so a fault is known by its name.
	faultName = regexp.MustCompile(`(?i)problem|unhealthy|deadlock|pressure|unavailable|error|fail|corrupt|read-?only|^frequent|hung|isdown|xfsshutdown|full$|exhausted|offline|^OutOf`)
	// startupTaint matches the taints that are meant to lift by themselves.
	startupTaint = regexp.MustCompile(`(?i)not-?ready$|uninitialized$|unregistered$|startup|^node\.kubernetes\.io/(unreachable|out-of-service)$|^node\.cloudprovider\.kubernetes\.io/shutdown$|^readiness\.k8s\.io/`)

	heldSince = rule.NewStopwatch()
)

func isFault(c kinds.Condition) bool {
	if strings.HasSuffix(c.Type, "Ready") && !strings.HasSuffix(c.Type, "NotReady") {
		return c.Type != string(corev1.NodeReady) && c.False()
	}
	return c.True() && faultName.MatchString(c.Type)
}

// examineUsability finds what is wrong with a node that is Ready.
func (v *visit) examineUsability() {
	object := v.n.Object
	if len(object.Conditions) > 1 || len(object.Taints) > 0 {
		v.examineHold()
		v.examinePressure()
	}
	if upgradeFailed(object) {
		v.examineUpgrade()
	} else {
		v.examineProblems()
	}
	if unreadyPods.Count(v.Cluster, object.Name) > 0 {
		v.unreadyPods = slices.Collect(unreadyPods.All(v.Cluster, object.Name))
	}
	v.examineAgents()
	v.examineProbes()
	v.examineFlapping()
	v.examineSandboxes()
	v.examineReboot()
}

// unreadyPods leaves out the workloads that only crash, which are common and show no fault of their node.
var unreadyPods = rule.NewIndex(func(pod *kinds.Pod) []string {
	return joins.KeyIf(pod.Trouble != nil && pod.Node != "" && !pod.Deleting() && (!pod.IsWork() || !pods.OnlyCrashes(pod)), pod.Node)
}, kinds.Pods)

// unready gives the wanted ones of unreadyPods, by name. It gives none once the node has a fault, which explains them.
func (v *visit) unready(wanted func(*kinds.Pod) bool) (found []*kinds.Pod) {
	for _, pod := range v.unreadyPods {
		if !v.faulty() && wanted(pod) {
			found = append(found, pod)
		}
	}
	slices.SortFunc(found, func(a, b *kinds.Pod) int { return a.Compare(b.Key) })
	return found
}

// signOf gives a condition that is True. Saved nodes may have kept only its taint.
func signOf(object *kinds.Node, conditionType, taintKey string) (kinds.Condition, bool) {
	if c := object.Conditions.Get(conditionType); c.True() {
		return c, true
	}
	taint := taintOf(object, "", taintKey)
	return kinds.Condition{Type: conditionType, Status: "True", Since: addedAt(taint)}, taint != nil
}

// began is when a sign appeared, on our clock. For one without a date it is when we saw that, or else zero.
func (v *visit) began(sign string, dated kinds.Time) time.Time {
	if dated != 0 {
		return v.Local(dated)
	}
	return v.SawBegin(heldSince.Of(sign), kinds.Nodes)
}

// examineHold finds a node that takes no pods because something has not finished setting it up.
func (v *visit) examineHold() {
	object := v.n.Object
	var held *corev1.Taint
	var dates []time.Time
	for i := range object.Taints {
		taint := &object.Taints[i]
		if taint.Effect == corev1.TaintEffectPreferNoSchedule || !startupTaint.MatchString(taint.Key) {
			continue
		}
		// The others wait for the cloud provider's, so that one comes first.
		if dates = append(dates, v.began(taint.Key, addedAt(taint))); held == nil || taint.Key == uninitializedTaint {
			held = taint
		}
	}
	network, unavailable := signOf(object, string(corev1.NodeNetworkUnavailable), corev1.TaintNodeNetworkUnavailable)
	if unavailable {
		dates = append(dates, v.began(network.Type, network.Since))
	}
	if len(dates) == 0 {
		return
	}
	dated := slices.MinFunc(dates, time.Time.Compare)
	since := rule.Later(dated, v.Local(max(object.Created, object.Ready().Since)))
	f := event.Finding{Reason: reasons.NodeUnusable, Severity: event.Info, Since: since}
	// Only the cloud provider's taint cannot come back once it is lifted.
	if dated.IsZero() && (held == nil || held.Key != uninitializedTaint) {
		f.Since = v.unproved(since)
	}
	if v.InGraceSince(since) {
		// Every node passes through this as it joins or returns.
		return
	}
	var why rule.Explanation
	sign, evidence := network.Type, quoteDated(network)
	if held != nil {
		why, sign, evidence = v.whyTainted(held), path.Base(held.Key), "It has the taint "+held.ToString()+quote.Since(addedAt(held))+"."
	} else {
		said, _ := v.recognise(textOf(network), "")
		clues, _ := v.clues(network.Since)
		why = v.whyNoNetwork(said, clues)
	}
	if why.Lasting || v.Passed(v.Local(object.Created).Add(joinGrace)) {
		f.Severity = event.Warning
	}
	v.alarm(f, why, rule.Text{Brief: why.Brief, Evidence: []string{evidence},
		Summary: fmt.Sprintf("Node %s is Ready and takes no pods (%s), because %s.", v.n.Name, sign, why.Because)})
}

func (v *visit) examineProblems() {
	var conditions []kinds.Condition
	var worst rule.Explanation
	var since kinds.Time
	for _, c := range v.n.Object.Conditions {
		if !isFault(c) || pressures[c.Type] != "" || c.Type == string(corev1.NodeNetworkUnavailable) {
			continue
		}
		why, known := v.recognise(textOf(c), "")
		if !known {
			why = rule.Explanation{Cause: causes.NodeProblemReported, Shared: c.Type, Brief: "reports " + c.Type, Because: "a monitor reports " + pods.Excerpt(quote.Condition(c)),
				Advice: "Fix what the condition names, or drain and replace the node."}
		}
		if conditions = append(conditions, c); !worst.Found() || why.Lasting && !worst.Lasting {
			worst = why
		}
		since = max(since, c.Since)
	}
	if len(conditions) == 0 {
		return
	}
	f := event.Finding{Reason: reasons.NodeProblem, Severity: event.Warning, Since: v.began("problem", since)}
	// Monitors start before what they watch does.
	if v.InGrace(v.n.Object.Created) || !worst.Lasting && v.InGraceSince(f.Since) {
		f.Severity = event.Info
	}
	// A condition that we do not know may be harmless, and on every node.
	if worst.Cause != causes.NodeProblemReported {
		worst.Fix = v.Kubectl("", "cordon", v.n.Name)
	}
	types, evidence := quoteAll(conditions)
	v.alarm(f, worst, rule.Text{Brief: worst.Brief, Evidence: evidence,
		Summary:  fmt.Sprintf("Node %s is Ready, but %s (%s).", v.n.Name, worst.Because, types),
		Inferred: []string{"The scheduler does not look at such conditions, and still sends pods there."},
	})
}

// upgradeFailed leaves an update that waits for a drain to what holds the drain.
func upgradeFailed(object *kinds.Node) bool {
	return object.UpgradeError != "" && !object.DrainRequested
}

func (v *visit) examineUpgrade() {
	object := v.n.Object
	why := rule.Explanation{Cause: causes.NodeUpgradeFailed, Shared: string(causes.NodeUpgradeFailed), Check: v.Kubectl("", "describe", "machineconfigpools"),
		Advice: "Fix what the message names, and read the log of the node's machine-config-daemon pod. Uncordoning the node does not finish the update."}
	f := event.Finding{Reason: reasons.NodeProblem, Severity: event.Warning, Since: v.began("upgrade", v.notice.Since)}
	// The daemon tries again, and often gets over its first error.
	if v.InGraceSince(f.Since) {
		f.Severity = event.Info
	}
	t := rule.Text{Brief: "machine config update failed",
		Summary:  fmt.Sprintf("The machine config update of node %s is Degraded (%s).", v.n.Name, pods.Excerpt(object.UpgradeError)),
		Evidence: []string{"Its machine config daemon says: " + object.UpgradeError},
		Inferred: []string{"The node counts against its pool's maxUnavailable, so the other nodes' updates may wait for it."}}
	if object.Unschedulable {
		t.Summary += " The node stays cordoned."
	}
	v.alarm(f, why, t)
}
