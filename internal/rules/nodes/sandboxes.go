package nodes

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/causes"
	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/reasons"
	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/signatures"
	"github.com/kubectl-fleet/kubectl-fleet/internal/explain/quote"
	"github.com/kubectl-fleet/kubectl-fleet/internal/joins"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/rule"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
)

const (
	// One pod that gets no sandbox says little about its node.
	fewestUnstarted = 2
	// The kubelet sends at most one Event in five minutes for a pod that has had many.
	sandboxErrorLife = 12 * time.Minute
)

var (
	sandboxErrors = rule.WatchEvents(kinds.Pods, "FailedCreatePodSandBox", "FailedCreatePodContainer")
	// ofTheNode are the causes that no change to a pod would mend.
	ofTheNode = []event.FindingCause{causes.PodIPsExhausted, causes.PodNetworkFailed, causes.SandboxImageUnavailable, causes.SandboxFailed,
		causes.RuntimeSlow, causes.RuntimeUnreachable, causes.NodeDiskFull, causes.ImageCorrupt}
)

// awaitsSandbox is a pod that has a node, and no container that was ever started.
func awaitsSandbox(pod *kinds.Pod) bool {
	return pod.Phase == kinds.Pending &&
		!slices.ContainsFunc(pod.Trouble.Containers, func(c kinds.Container) bool { return c.Reason != "ContainerCreating" && c.Reason != "PodInitializing" })
}

// examineSandboxes finds a node that is given pods and cannot start them. No condition shows that.
func (v *visit) examineSandboxes() {
	unstarted := v.unready(awaitsSandbox)
	if len(unstarted) < fewestUnstarted {
		return
	}
	var why rule.Explanation
	var waiting []*kinds.Pod
	var since time.Time
	for _, pod := range unstarted {
		if e, match := v.sandboxError(pod); e != nil {
			if !why.Found() {
				why = v.ofSandbox(e, match)
			}
			waiting, since = append(waiting, pod), rule.Earlier(since, v.Local(max(pod.Created, e.First)))
		}
	}
	if len(waiting) >= fewestUnstarted {
		v.reportUnstarted(waiting, why, since)
	}
}

func (v *visit) ofSandbox(e *kinds.CoreEvent, match signatures.Result) rule.Explanation {
	return rule.Explanation{Cause: match.Cause, Shared: string(match.Cause), Brief: match.Brief, Advice: match.Advice,
		Because:  strings.Replace(match.Because, "the pod's node", "this node", 1),
		Evidence: []string{quote.Event(e)}, Check: v.Kubectl(e.About.Namespace, "describe", "pod", e.About.Name)}
}

func (v *visit) reportUnstarted(waiting []*kinds.Pod, why rule.Explanation, since time.Time) {
	f := event.Finding{Reason: reasons.NodeCannotStartPods, Severity: event.Warning, Since: since, Figures: event.Figures{Affected: len(waiting)},
		Related: quote.PodRefs(waiting)}
	v.alarmOn(waiting[0], f, why, rule.Text{
		Brief:    "cannot start pods: " + why.Brief,
		Summary:  fmt.Sprintf("Node %s is Ready and cannot start %s, because %s.", v.n.Name, words.Count(len(waiting), "pod"), why.Because),
		Evidence: []string{"Waiting for a sandbox: " + words.List(quote.Paths(waiting)) + "."},
		Inferred: []string{"The scheduler does not know of this, and still sends pods there."},
	})
}

// sandboxError gives a pod's latest error if that is the node's, and has gone on for longer than the grace period.
// On a new node the first tries often fail, and the pod then waits only for its image.
func (v *visit) sandboxError(pod *kinds.Pod) (*kinds.CoreEvent, signatures.Result) {
	events := v.Events(sandboxErrors, &pod.Meta)
	if len(events) == 0 {
		return nil, signatures.Result{}
	}
	latest, first := events[0], events[0].First
	for _, e := range events {
		first = min(first, e.First)
	}
	if latest.Last.Std().Sub(first.Std()) < v.Options().Grace || v.provedFor(latest.Last, sandboxErrorLife) {
		return nil, signatures.Result{}
	}
	match, _ := signatures.Match(signatures.Sandbox, latest.Message)
	if !slices.Contains(ofTheNode, match.Cause) {
		return nil, match
	}
	return latest, match
}

// endedByReboot is a container that the runtime found gone when it started, and that has not run since.
func endedByReboot(c kinds.Container) bool {
	return c.Ended && c.Last.Reason == "Unknown" && c.Last.ExitCode == 255
}

// notBackFromReboot gives the pods that the node has not started again, if they are enough to blame it.
func (v *visit) notBackFromReboot() []*kinds.Pod {
	// A pod with a claim may be waiting for its volume.
	waiting := v.unready(func(pod *kinds.Pod) bool {
		return slices.ContainsFunc(pod.Trouble.Containers, endedByReboot) && len(pod.Claims) == 0 && !v.InGrace(pod.ReadySince)
	})
	if len(waiting) < fewestUnstarted {
		return nil
	}
	return waiting
}

// examineReboot finds a node that has come back, and has not started its pods again.
func (v *visit) examineReboot() {
	waiting := v.notBackFromReboot()
	if len(waiting) == 0 || v.settingUp() {
		return
	}
	why := rule.Explanation{Cause: causes.SandboxFailed, Brief: "none has started since a reboot", Because: "they have had no sandbox since the node restarted",
		Advice: "Read a pod's Events, and the journals of the kubelet and the container runtime. The network plugin is the usual cause.",
		Check:  v.Kubectl(waiting[0].Namespace, "describe", "pod", waiting[0].Name)}
	if e, match := v.sandboxError(waiting[0]); e != nil {
		why = v.ofSandbox(e, match)
	}
	v.reportUnstarted(waiting, why, v.Local(waiting[0].ReadySince))
}

var sandboxErrorsOn = rule.NewIndex(func(e *kinds.CoreEvent) []string {
	return joins.KeyIf(sandboxErrors.Selects(e), e.Host)
}, kinds.Events)

// lastSandboxError explains a silent node by a fault that kept it from starting pods just before. A kubelet may reach the
// API server through a proxy that is one of them. The pod network and images are no such fault.
func (v *visit) lastSandboxError(since kinds.Time) rule.Explanation {
	for _, e := range sandboxErrorsOn.Get(v.Cluster, v.n.Name) {
		if e.Last < since-kinds.Time(lead.Seconds()) {
			continue
		}
		match, _ := signatures.Match(signatures.Sandbox, e.Message)
		if !match.Generic && slices.Contains([]event.FindingCause{causes.SandboxFailed, causes.RuntimeUnreachable, causes.NodeDiskFull}, match.Cause) {
			return v.ofSandbox(e, match)
		}
	}
	return rule.Explanation{}
}
