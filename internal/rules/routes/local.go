package routes

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/causes"
	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/reasons"
	"github.com/kubectl-fleet/kubectl-fleet/internal/health"
	"github.com/kubectl-fleet/kubectl-fleet/internal/joins"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/rule"
	"github.com/kubectl-fleet/kubectl-fleet/internal/sets"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
)

// LocalTraffic finds nodes on which a Service with a Local traffic policy does not answer.
var LocalTraffic = &rule.Rule{
	Name: "local traffic", Pane: event.Endpoints, Subjects: joins.Services, Judge: judgeLocalTraffic,
	Needs:   []kinds.Resource{kinds.Services, kinds.Pods},
	Reasons: []event.Reason{reasons.LocalTrafficDropped},
}

var uncoveredWatch = rule.NewStopwatch()

func judgeLocalTraffic(j *rule.Judgement, key kinds.Key) {
	s := joins.ServiceOf(j.Cluster, key)
	if s == nil || s.Object == nil || s.ReadyPods == 0 || s.Object.Headless {
		return
	}
	balanced := s.Object.ExternalLocal && s.Object.Type == corev1.ServiceTypeLoadBalancer && !s.Object.NEG && !balancer(s.Object).PodTargets
	if !balanced && !s.Object.InternalLocal || !j.Sees("", kinds.Nodes) || !j.Known(kinds.Nodes, "") {
		return
	}
	var nodes []string
	f := event.Finding{Reason: reasons.LocalTrafficDropped, Severity: event.Critical, Object: s.Ref(), Cause: causes.NoLocalBackend}
	if balanced {
		// Whether the controller of another class heeds the label is not known.
		if nodes = onlyOnExcludedNodes(j, s); balancer(s.Object).Class != "" {
			f.Severity = event.Warning
		}
	}
	external := len(nodes) > 0
	if !external && s.Object.InternalLocal && j.Known(kinds.Pods, "") {
		f.Severity, nodes = event.Warning, workersWithoutBackend(j, s)
	}
	if len(nodes) == 0 {
		return
	}
	f.Figures = event.Figures{Affected: len(nodes), Total: j.Count(kinds.Nodes)}
	// A DaemonSet's rollout uncovers one node after another.
	if f.Since = cmp.Or(j.SawBegin(uncoveredWatch.Of(nodes[0]), kinds.Pods, kinds.Services, kinds.Nodes), health.Since(j, 0, s.Object.Created, s.Object.Edited.At)); j.InGraceSince(f.Since) {
		f.Severity = event.Info
	}
	j.Alarm(f, wordLocalTraffic(j, s.Object, nodes, external), rule.Basis{Resource: kinds.Services, Key: key})
}

func onlyOnExcludedNodes(j *rule.Judgement, s *joins.Service) []string {
	var nodes sets.Set[string]
	for _, b := range s.Backends {
		if !joins.Active(b.Pod) || !b.Pod.Ready {
			continue
		}
		// A node that is being drained gets the label too, and has its own finding.
		node := rule.Get[*kinds.Node](j.Cluster, kinds.Nodes, rule.Named(b.Pod.Node))
		if node == nil || !node.Labels.Has(corev1.LabelNodeExcludeBalancers) || node.Labels.Get(corev1.LabelNodeExcludeBalancers) == "false" ||
			j.FindingOf(joins.Nodes, node.Key, reasons.NodeLeaving) != nil {
			return nil
		}
		nodes.Add(b.Pod.Node)
	}
	return slices.Sorted(nodes.All())
}

// workersWithoutBackend counts any pod as a backend, since one that does not serve is another rule's.
func workersWithoutBackend(j *rule.Judgement, s *joins.Service) (names []string) {
	var covered sets.Set[string]
	for _, b := range s.Backends {
		if b.Pod != nil && b.Pod.Phase != kinds.Finished {
			covered.Add(b.Pod.Node)
		}
	}
	for n := range joins.EveryNode(j.Cluster) {
		if covered.Has(n.Name) || n.Object == nil || !n.Object.Ready().True() || n.Notice.Departure != joins.Staying || n.Object.Labels.Has("node-role.kubernetes.io/control-plane") {
			continue
		}
		for pod := range n.Pods.All() {
			if pod.IsWork() && !health.SystemNamespace(pod.Namespace) {
				if !j.InGrace(n.Object.Created) {
					names = append(names, n.Name)
				}
				break
			}
		}
	}
	slices.Sort(names)
	return names
}

// wordLocalTraffic takes the nodes that lack a backend or, for external traffic, the only ones that have one.
func wordLocalTraffic(j *rule.Judgement, s *kinds.Service, names []string, external bool) rule.Text {
	nodes := words.Agree(len(names), "node ", "nodes ") + words.List(names)
	check := j.Kubectl(s.Namespace, "get", "pods", "-l", s.Selector.String(), "-o", "wide")
	if external {
		return rule.Text{
			Brief:    "externalTrafficPolicy Local, pods only on excluded nodes",
			Summary:  fmt.Sprintf("The load balancer cannot reach %s: its externalTrafficPolicy is Local, and its pods run only on %s, which load balancers leave out.", s.Key, nodes),
			Evidence: []string{"Each of those nodes has the label " + corev1.LabelNodeExcludeBalancers + "."},
			Advice:   "Run the pods on other nodes, remove that label, or set externalTrafficPolicy to Cluster.", Check: check,
		}
	}
	return rule.Text{
		Brief:    fmt.Sprintf("internalTrafficPolicy Local, no pod on %s", words.Count(len(names), "node")),
		Summary:  fmt.Sprintf("Clients on %s cannot reach %s: its internalTrafficPolicy is Local, and it has no pod there.", nodes, s.Key),
		Evidence: []string{"Ordinary pods run on " + nodes + ", and none that the Service selects."},
		Advice:   "Run the Service's pods on every node that has clients, as a DaemonSet that tolerates their taints, or set internalTrafficPolicy to Cluster.", Check: check,
	}
}
