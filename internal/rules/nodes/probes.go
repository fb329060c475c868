package nodes

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/causes"
	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/reasons"
	"github.com/kubectl-fleet/kubectl-fleet/internal/explain/pods"
	"github.com/kubectl-fleet/kubectl-fleet/internal/explain/quote"
	"github.com/kubectl-fleet/kubectl-fleet/internal/health"
	"github.com/kubectl-fleet/kubectl-fleet/internal/joins"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/rule"
	"github.com/kubectl-fleet/kubectl-fleet/internal/sets"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
)

// Pods that turn unready within together of each other do so for one cause. Probes differ in period and threshold.
const together = kinds.Time(2 * time.Minute / time.Second)

// probed is a running pod whose readiness shows whether the pod network answers. DaemonSets often use the host's network.
func probed(pod *kinds.Pod) bool {
	return pod.Phase == kinds.Running && pod.Probed[0] != 0 && pod.IsWork() && !pod.Deleting()
}

// examineProbes finds a Ready node that none of its probed pods answers. No condition shows that.
func (v *visit) examineProbes() {
	failing := v.unanswering()
	if len(failing) == 0 {
		return
	}
	f := event.Finding{Reason: reasons.NodeFailsProbes, Severity: event.Critical, Since: v.Local(failing[0].ReadySince), Figures: event.Figures{Affected: len(failing)},
		Related: quote.PodRefs(failing)}
	v.alarmOn(failing[0], f, rule.Explanation{Cause: causes.PodsUnreachable, Shared: string(causes.PodsUnreachable)}, rule.Text{
		Brief:    "no pod answers its probes",
		Summary:  fmt.Sprintf("Node %s is Ready, but none of its probed pods is: %s of different workloads have stopped answering there.", v.n.Name, words.Count(len(failing), "pod")),
		Evidence: []string{"Not Ready" + quote.Since(failing[0].ReadySince) + ": " + words.List(quote.Paths(failing)) + "."},
		Inferred: []string{"Workloads that fail together on one node point at its pod network or at an overloaded machine. The scheduler still sends pods there."},
		Advice:   "Cordon the node, and move a pod to see that it recovers elsewhere. Then look at the node's load, its network plugin, and its bridge, routes and firewall.",
		Check:    v.listPods(),
	})
}

// unanswering gives the node's probed pods, earliest first, if they have stopped answering for a cause that is the node's.
// Those that were unready before are left out.
func (v *visit) unanswering() []*kinds.Pod {
	fails := func(pod *kinds.Pod) bool { return pod.Trouble != nil && !pod.Trouble.ContainersReady && probed(pod) }
	if len(v.unready(fails)) < 2 {
		return nil
	}
	all := joins.PodsOn(v.Cluster, v.n)
	if slices.ContainsFunc(all, func(pod *kinds.Pod) bool { return pod.Ready && probed(pod) }) {
		return nil
	}
	failing := slices.DeleteFunc(all, func(pod *kinds.Pod) bool { return !fails(pod) })
	slices.SortStableFunc(failing, func(a, b *kinds.Pod) int { return cmp.Compare(a.ReadySince, b.ReadySince) })
	// A pod that never was Ready did not stop.
	stopped := slices.DeleteFunc(slices.Clone(failing), func(pod *kinds.Pod) bool { return pod.ReadySince.Std().Sub(pod.Created.Std()) < health.OrdinaryStart })
	if len(stopped) < 2 {
		return nil
	}
	last := stopped[len(stopped)-1].ReadySince
	stopped = slices.DeleteFunc(stopped, func(pod *kinds.Pod) bool { return pod.ReadySince+together < last })
	onset := stopped[0].ReadySince
	// A kubelet that restarts marks them all for a moment, and after a reboot they all have to start.
	if !health.Lasted(v.Judgement, last, health.Settling) || onset <= v.n.Object.Ready().Since+kinds.Time(health.Settling.Seconds()) && v.settingUp() || !v.nodeSilences(stopped) {
		return nil
	}
	return slices.DeleteFunc(failing, func(pod *kinds.Pod) bool { return pod.ReadySince < onset })
}

// nodeSilences tells a fault of the node from one of something that its pods all depend on. It needs two workloads that get no
// answer through, and a timeout or a replica that works elsewhere. An answer, or a replica that fails with them, clears the node.
func (v *visit) nodeSilences(stopped []*kinds.Pod) bool {
	const mostRead = 3
	var seen sets.Set[kinds.Key]
	var samples []*kinds.Pod
	silent, proved := 0, false
	for _, pod := range stopped {
		key := kinds.Key{Namespace: pod.Namespace, Name: health.AgentName(pod)}
		if seen.Has(key) {
			continue
		}
		seen.Add(key)
		if samples = append(samples, pod); pod.Owner.Name == "" {
			continue
		}
		replicas := health.OfWorkload(v.Judgement, pod.Namespace, pod.Workload())
		if replicas.Serving == 0 && slices.ContainsFunc(replicas.Unready, func(other *kinds.Pod) bool { return other.Node != v.n.Name && probed(other) }) {
			return false
		}
		proved = proved || replicas.Serving > 0
	}
	for i, pod := range samples {
		switch pods.WhyItself(v.Judgement, pod, i < mostRead && v.mayRead()).Cause {
		case causes.ProbeUnhealthy:
			return false
		case causes.ProbeTimeout:
			silent, proved = silent+1, true
		case causes.ProbeFailing:
			silent++
		}
	}
	return silent >= 2 && proved
}
