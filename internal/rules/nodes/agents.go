package nodes

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/causes"
	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/reasons"
	"github.com/kubectl-fleet/kubectl-fleet/internal/explain/pods"
	"github.com/kubectl-fleet/kubectl-fleet/internal/explain/quote"
	"github.com/kubectl-fleet/kubectl-fleet/internal/health"
	"github.com/kubectl-fleet/kubectl-fleet/internal/joins"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/rule"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
)

// Parts of the names of the pods that prepare all nodes from one place.
var (
	networkOperators = []string{"tigera-operator", "cilium-operator"}
	cloudControllers = []string{"cloud-controller", "cloud-provider", "cloud-node-manager", "vsphere-cpi", "ccm-"}
	controllerPods   = rule.NewIndex(func(pod *kinds.Pod) []kinds.Key {
		return joins.KeyIf(pod.Phase != kinds.Finished && (named(pod.Name, cloudControllers) || named(pod.Name, networkOperators)), rule.Whole)
	}, kinds.Pods)
)

const fixThatPod = "Fix that pod, and the node follows. "

func named(name string, parts []string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(name, part) })
}

func isNetworkPlugin(name string) bool { return health.RoleOf(name) == health.NetworkPlugin }

// agents gives the node's own pods, those of DaemonSets or of no controller, whose workload has a wanted name.
func (v *visit) agents(wanted func(name string) bool) []*kinds.Pod {
	return slices.DeleteFunc(joins.PodsOn(v.Cluster, v.n), func(pod *kinds.Pod) bool {
		return pod.IsWork() && pod.Owner.Name != "" || !wanted(health.AgentName(pod))
	})
}

// controllers gives the pods with such a name, except those that serve only another node.
func (v *visit) controllers(parts []string) []*kinds.Pod {
	return slices.DeleteFunc(controllerPods.Get(v.Cluster, rule.Whole), func(pod *kinds.Pod) bool {
		return !named(pod.Name, parts) || pod.Node != v.n.Name && strings.Contains(pod.Name, "cloud-node-manager")
	})
}

// failing explains the node by the worst of the pods that it depends on, if one does not run.
func (v *visit) failing(candidates []*kinds.Pod, cause event.FindingCause, role string) rule.Explanation {
	var worst *kinds.Pod
	var reason rule.Explanation
	for _, pod := range candidates {
		why := pods.WhyItself(v.Judgement, pod, v.mayRead())
		// Kubernetes marks all pods of a node that is not Ready, and those off the host's network cannot start there.
		if why.Brief != "" && !pod.Trouble.ContainersReady && why.Cause != causes.PodNetworkFailed && (worst == nil || pods.Outranks(why, reason)) {
			worst, reason = pod, why
		}
	}
	if worst == nil {
		return rule.Explanation{}
	}
	return rule.Explanation{Cause: cause, Shared: health.AgentName(worst), Brief: health.AgentName(worst) + " fails: " + reason.Brief, Lasting: reason.Lasting,
		Because:  fmt.Sprintf("the pod of %s, %s, does not run: %s", role, worst, reason.Because),
		Evidence: append([]string{"Pod " + worst.String() + ": " + reason.Detail}, reason.Evidence...),
		Advice:   fixThatPod + reason.Advice, Check: reason.Check, Related: []event.Ref{kinds.Pods.Ref(&worst.Meta)}}
}

// whyNoNetwork sharpens what the node says of its network.
func (v *visit) whyNoNetwork(said rule.Explanation, clues []rule.Explanation) rule.Explanation {
	for _, clue := range clues {
		if clue.Cause == causes.PodCIDRMissing || clue.Cause == causes.RouteMissing && said.Cause == causes.RouteMissing {
			return clue
		}
	}
	if said.Cause == causes.RouteMissing {
		return rule.FirstOf(v.failingCloudController, func() rule.Explanation { return said })
	}
	plugins := v.agents(isNetworkPlugin)
	if why := v.failing(plugins, causes.NetworkPluginFailing, "its network plugin (CNI)"); why.Found() {
		// A plugin reaches the API server through kube-proxy.
		if proxy := v.failing(v.agents(func(name string) bool { return name == "kube-proxy" }), causes.NetworkPluginFailing, "kube-proxy"); proxy.Found() {
			why.Evidence, why.Related = append(why.Evidence, proxy.Evidence...), append(why.Related, proxy.Related...)
		}
		return why
	}
	if len(plugins) > 0 {
		said.Evidence = append(said.Evidence, "The network plugin's pod "+plugins[0].String()+" shows no fault.")
		said.Check = v.Kubectl(plugins[0].Namespace, "logs", plugins[0].Name, "--all-containers")
		return said
	}
	if why := v.failing(v.controllers(networkOperators), causes.NetworkPluginFailing, "the operator that installs its network plugin (CNI)"); why.Found() {
		return why
	}
	if why := v.missingPlugin(); why.Found() {
		return why
	}
	return said
}

func (v *visit) missingPlugin() rule.Explanation {
	if !v.Known(kinds.Pods, "") {
		return rule.Explanation{}
	}
	why := rule.Explanation{Cause: causes.NetworkPluginMissing, Shared: string(causes.NetworkPluginMissing), Lasting: true, Check: v.Kubectl("", "get", "daemonsets", "--all-namespaces")}
	for _, set := range kinds.ByName(rule.Every[*kinds.Workload](v.Cluster, kinds.DaemonSets)) {
		if isNetworkPlugin(set.Name) {
			why.Brief, why.Because = "no "+set.Name+" pod", "its network plugin (CNI), DaemonSet "+set.String()+", has no pod on it"
			why.Advice = "See the DaemonSet's Events for why no pod is created, and check its node selector and tolerations."
			why.Check, why.Related, why.Lasting = v.Kubectl(set.Namespace, "describe", "daemonset", set.Name), []event.Ref{kinds.DaemonSets.Ref(&set.Meta)}, false
			return why
		}
	}
	if anyNodeReady(v.Cluster) {
		return rule.Explanation{}
	}
	why.Brief, why.Because = "no network plugin (CNI) installed", "no network plugin (CNI) is installed"
	why.Evidence = []string{"No node is Ready, and no pod or DaemonSet of a known network plugin is there."}
	why.Advice = "Install a network plugin (CNI), such as Calico, Cilium or Flannel."
	return why
}

// failingCloudController needs all replicas to fail, since one leader does the work.
func (v *visit) failingCloudController() rule.Explanation {
	controllers := v.controllers(cloudControllers)
	working := func(pod *kinds.Pod) bool {
		return slices.ContainsFunc(controllers, func(other *kinds.Pod) bool { return other.Ready && health.AgentName(other) == health.AgentName(pod) })
	}
	return v.failing(slices.DeleteFunc(slices.Clone(controllers), working), causes.CloudControllerDown, "the cloud controller manager")
}

func (v *visit) whyUninitialized() rule.Explanation {
	if why := v.failingCloudController(); why.Found() {
		return why
	}
	why := rule.Explanation{Cause: causes.CloudControllerDown, Shared: string(causes.CloudControllerDown), Brief: "no cloud controller has initialized it",
		Because: "no cloud controller manager has initialized it",
		Advice: "Install your provider's cloud-controller-manager, or start the kubelet without --cloud-provider=external. If the provider runs it for you, " +
			"check that the node's name, tags and providerID match its machine."}
	if controllers := v.controllers(cloudControllers); len(controllers) > 0 {
		pod := controllers[0]
		why.Because = "the cloud controller manager runs, and has not initialized it"
		why.Advice = "Read the controller's log. It needs valid credentials, and must find the machine by the node's name or providerID."
		why.Check, why.Related = v.Kubectl(pod.Namespace, "logs", pod.Name), []event.Ref{kinds.Pods.Ref(&pod.Meta)}
	}
	return why
}

// whyTainted looks for the agent that the taint is named after: ebs.csi.aws.com/agent-not-ready is ebs-csi-node's.
func (v *visit) whyTainted(taint *corev1.Taint) rule.Explanation {
	switch taint.Key {
	case uninitializedTaint:
		return v.whyUninitialized()
	case corev1.TaintNodeOutOfService:
		return rule.Explanation{Cause: causes.TaintNotLifted, Brief: "still marked out of service", Because: "it is back, and still marked out of service", Lasting: true,
			Advice: "Remove the taint, once its old pods have moved.", Fix: v.Kubectl("", "taint", "node", v.n.Name, taint.Key+"-")}
	}
	why := rule.Explanation{Cause: causes.TaintNotLifted, Shared: taint.Key, Brief: "taint " + taint.Key + " stays", Because: "nothing has lifted its taint " + taint.Key,
		Advice: "Look at the controller that owns the taint. Remove it by hand only once what it waits for is there."}
	if strings.HasPrefix(taint.Key, "node.kubernetes.io/") {
		why.Advice = "The controller manager lifts this taint. Check that it runs, and that no webhook refuses changes to Nodes."
		return why
	}
	parts := slices.DeleteFunc(strings.FieldsFunc(strings.ToLower(taint.Key), func(r rune) bool { return strings.ContainsRune("./-", r) }), func(part string) bool {
		return slices.Contains(commonInTaints, part)
	})
	agents := v.agents(func(name string) bool { return named(name, parts) })
	cause := causes.StartupAgentFailing
	if isNetworkPlugin(taint.Key) {
		cause = causes.NetworkPluginFailing
	}
	if failing := v.failing(agents, cause, "the agent that lifts its taint "+taint.Key); failing.Found() {
		return failing
	}
	if strings.Contains(taint.Key, "cilium") {
		if failing := v.failing(v.controllers(networkOperators), cause, "the operator that lifts its taint "+taint.Key); failing.Found() {
			return failing
		}
	}
	if len(agents) > 0 {
		pod := agents[0]
		why.Because = "the pod " + pod.String() + " runs, and has not lifted its taint " + taint.Key
		why.Advice = "Read that pod's log, and restart it: some agents try only once. Check that it may patch Nodes."
		why.Check, why.Related = v.Kubectl(pod.Namespace, "logs", pod.Name, "--all-containers"), []event.Ref{kinds.Pods.Ref(&pod.Meta)}
	}
	return why
}

var commonInTaints = []string{"node", "agent", "not", "ready", "notready", "io", "com", "sh", "k8s", "x", "kubernetes", "csi", "cni", "aws", "azure", "gke", "cluster", "startup"}

var agentRoles = [...]struct {
	cause        event.FindingCause
	name, effect string
}{
	health.ServiceProxy:  {causes.KubeProxyFailing, "kube-proxy", "The node's Service rules no longer follow changes, so its pods may send to endpoints that are gone."},
	health.NetworkPlugin: {causes.NetworkPluginFailing, "its network plugin (CNI)", "New pods there may get no network, and its routes and network policies no longer follow changes."},
	health.DNSCache:      {causes.DNSCacheFailing, "its DNS cache", "Pods there that ask the cache resolve no names."},
}

// examineAgents finds a kube-proxy, network plugin or DNS cache that fails while its node stays Ready.
func (v *visit) examineAgents() {
	unready := v.unready(health.IsNodeAgent)
	if len(unready) == 0 || v.settingUp() {
		return
	}
	f, t := event.Finding{Reason: reasons.NodeAgentDown, Severity: event.Warning}, rule.Text{}
	var first rule.Explanation
	var broken []*kinds.Pod
	for role := health.ServiceProxy; role <= health.DNSCache; role++ {
		for _, pod := range unready {
			// One that waits with all the others after a reboot is not their cause.
			if health.RoleOf(health.AgentName(pod)) != role || slices.Contains(v.notBackFromReboot(), pod) {
				continue
			}
			why := v.failing([]*kinds.Pod{pod}, agentRoles[role].cause, agentRoles[role].name)
			// Every update of an agent replaces its pod.
			if !why.Found() || !why.Lasting && v.InGrace(max(pod.Created, pod.ReadySince)) {
				continue
			}
			if broken = append(broken, pod); !first.Found() {
				first = why
			} else {
				first.Evidence, first.Related = append(first.Evidence, why.Evidence...), append(first.Related, why.Related...)
			}
			t.Inferred = append(t.Inferred, agentRoles[role].effect)
			if role == health.DNSCache && slices.ContainsFunc(joins.PodsOn(v.Cluster, v.n), (*kinds.Pod).IsWork) {
				f.Severity = event.Critical
			}
		}
	}
	if len(broken) == 0 {
		return
	}
	t.Brief, t.Summary, t.Inferred = first.Brief, "Node "+v.n.Name+" is Ready, but "+first.Because+".", slices.Compact(t.Inferred)
	if len(broken) > 1 {
		t.Summary += " Also failing there: " + words.List(quote.Names(broken[1:])) + "."
	}
	f.Since, first.Advice = v.Local(health.Onset(v.Judgement, broken, false)), strings.TrimPrefix(first.Advice, fixThatPod)
	if cutOff := v.unanswering(); len(cutOff) > 0 {
		f.Severity, t.Summary = event.Critical, t.Summary+" Its "+words.Count(len(cutOff), "probed pod")+" have stopped answering."
		f.Related = quote.PodRefs(cutOff)
	}
	v.alarmOn(broken[0], f, first, t)
}

// settingUp is true of a node that has only just joined or come back, whose pods wait for each other.
func (v *visit) settingUp() bool { return v.InGrace(max(v.n.Object.Created, v.n.Object.Ready().Since)) }
