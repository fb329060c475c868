package calls

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-fleet/kubectl-fleet/internal/explain/netpol"
	"github.com/kubectl-fleet/kubectl-fleet/internal/explain/quote"
	"github.com/kubectl-fleet/kubectl-fleet/internal/joins"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/rule"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
)

// Flow is the requests of one workload to a port of a Service.
type Flow struct {
	From *kinds.Workload
	To   kinds.BackendRef
}

// FlowOf is a caller's.
func FlowOf(caller joins.Caller) Flow {
	return Flow{From: caller.Workload, To: kinds.BackendRef{Service: caller.Service, Port: caller.Port}}
}

// Verdict is what the NetworkPolicies at one end make of a Flow.
type Verdict struct {
	Flow
	Direction kinds.Direction
	// Answer is Denied only if every pair of pods is, on every port that may be meant.
	netpol.Answer
	// Policies select the pods at that end, and Example is one connection that they do not allow.
	Policies []*kinds.NetworkPolicy
	Example  netpol.Connection
}

// Check decides a flow. With no pod at one end there is nothing to deny.
func (f Flow) Check(c *rule.Cluster, d kinds.Direction) Verdict {
	v, namespace := Verdict{Flow: f, Direction: d, Answer: netpol.Allowed}, f.To.Service.Namespace
	if d == kinds.Outbound {
		namespace = f.From.Namespace
	}
	if !c.Known(kinds.NetworkPolicies, namespace) {
		v.Answer = netpol.Unsure
		return v
	}
	policies := joins.PoliciesIn.Get(c, kinds.Key{Namespace: namespace})
	// Most policies are about another direction or other callers, and the Service's pods need not then be followed.
	if !slices.ContainsFunc(policies, func(p *kinds.NetworkPolicy) bool {
		return p.Isolates[d] && (d == kinds.Inbound || p.Pods.Matches(f.From.PodLabels))
	}) {
		return v
	}
	targets := f.targets(c)
	// The template answers for nearly every flow, and then the caller's pods need not be followed.
	if len(targets) == 0 || v.decide(policies, []kinds.Labels{f.From.PodLabels}, targets) {
		return v
	}
	var sources []kinds.Labels
	for _, pod := range joins.PodsOf(c, f.From.Namespace, f.From.AsOwner()) {
		if joins.Active(pod) && !slices.Contains(sources, pod.Labels) {
			sources = append(sources, pod.Labels)
		}
	}
	if len(sources) == 0 {
		v.Answer = netpol.Allowed
	} else if !v.decide(policies, sources, targets) && f.usesHostNetwork(c) {
		// Plugins differ in what they make of a node's own address.
		v.Answer = netpol.Unsure
	}
	return v
}

// decide reports whether any pair is allowed.
func (v *Verdict) decide(policies []*kinds.NetworkPolicy, sources []kinds.Labels, targets []netpol.Connection) bool {
	v.Answer, v.Policies = netpol.Denied, nil
	for _, connection := range targets {
		for _, connection.From.Labels = range sources {
			answer, isolating := netpol.Decide(policies, v.Direction, &connection)
			if v.Answer = max(v.Answer, answer); answer == netpol.Allowed {
				return true
			}
			if v.Policies == nil {
				v.Policies, v.Example = isolating, connection
			}
		}
	}
	return false
}

// targets has a connection, without its source's labels, to each port of one pod of each set of labels.
func (f Flow) targets(c *rule.Cluster) (connections []netpol.Connection) {
	s := joins.ServiceOf(c, f.To.Service)
	if s == nil || s.Object == nil {
		return nil
	}
	end := func(namespace string) netpol.Pod {
		return netpol.Pod{Namespace: namespace, Home: rule.Get[*kinds.Namespace](c, kinds.Namespaces, rule.Named(namespace))}
	}
	from, to := end(f.From.Namespace), end(s.Key.Namespace)
	for _, pod := range examplePods(s) {
		to.Labels, to.Ports = pod.Labels, pod.Declared
		for _, port := range f.ports(s.Object) {
			if at := slices.IndexFunc(pod.Declared, func(declared kinds.ContainerPort) bool { return joins.Targets(&port, &declared) }); at >= 0 {
				port.Target = pod.Declared[at].Number
			}
			if port.Target != 0 {
				connections = append(connections, netpol.Connection{From: from, To: to, Protocol: port.Protocol, Port: port.Target})
			}
		}
	}
	return connections
}

func (f Flow) ports(s *kinds.Service) []kinds.Port {
	ports := slices.DeleteFunc(slices.Clone(s.Ports), func(p kinds.Port) bool {
		return f.To.Port != 0 && p.Port != f.To.Port || f.To.PortName != "" && p.Name != f.To.PortName || joins.IsClusterDNS(s.Key) && p.Protocol != corev1.ProtocolUDP
	})
	if s.Headless && f.To.Port != 0 {
		ports = append(ports, kinds.Port{Protocol: corev1.ProtocolTCP, Target: f.To.Port})
	}
	return ports
}

func examplePods(s *joins.Service) (pods []*kinds.Pod) {
	for g := range s.Groups.All() {
		for pod := range g.Pods.All() {
			if joins.Active(pod) {
				pods = append(pods, pod)
				break
			}
		}
	}
	slices.SortFunc(pods, func(a, b *kinds.Pod) int { return cmp.Compare(a.Labels, b.Labels) })
	return pods
}

func (f Flow) usesHostNetwork(c *rule.Cluster) bool {
	return slices.ContainsFunc(append(joins.WorkloadsBehind(c, joins.ServiceOf(c, f.To.Service)), f.From), func(w *kinds.Workload) bool { return w.Network.HostNetwork })
}

// ToDNS is a workload's flow to the cluster's DNS. It reports false if that is not seen, or not what the workload asks.
func ToDNS(c *rule.Cluster, w *kinds.Workload) (Flow, bool) {
	dns := joins.ClusterDNS(c)
	if dns == nil || w.Network.Settings().DNSPolicy != "" {
		return Flow{}, false
	}
	return Flow{From: w, To: kinds.BackendRef{Service: dns.Key}}, true
}

// Route is a flow from the proxies of one route. It is denied only if it is for all of them.
func Route(c *rule.Cluster, route kinds.Frontend, service kinds.Key) (worst Verdict, known bool) {
	proxies := joins.ProxiesOf(c, route)
	worst.Answer = netpol.Allowed
	for _, ref := range route.BackendRefs() {
		if ref.Service != service {
			continue
		}
		var best Verdict
		for i, proxy := range proxies {
			if v := (Flow{proxy, ref}).CheckBothEnds(c); i == 0 || v.Answer > best.Answer {
				best = v
			}
		}
		if len(proxies) > 0 && best.Answer < worst.Answer {
			worst = best
		}
	}
	return worst, len(proxies) > 0
}

// CheckBothEnds gives the worse verdict, and the callee's if they are alike.
func (f Flow) CheckBothEnds(c *rule.Cluster) Verdict {
	in, out := f.Check(c, kinds.Inbound), f.Check(c, kinds.Outbound)
	if out.Answer < in.Answer {
		return out
	}
	return in
}

// PolicyNames is "NetworkPolicy shop/a" or "NetworkPolicies shop/a and shop/b".
func (v *Verdict) PolicyNames() string {
	return words.Agree(len(v.Policies), "NetworkPolicy ", "NetworkPolicies ") + words.ListAtMost(quote.Paths(v.Policies), 3)
}

// MissingRule is the rule that would allow the flow, in words.
func (v *Verdict) MissingRule(c *rule.Cluster) string {
	own, peer := v.Example.Ends(v.Direction)
	preposition, labels := "from", cmp.Or(v.From.Release.Selector, v.From.PodLabels)
	if v.Direction == kinds.Outbound {
		preposition, labels = "to", joins.ServiceOf(c, v.To.Service).Object.Selector
	}
	text := fmt.Sprintf("an %s rule %s podSelector %s", v.Direction, preposition, labels)
	if own.Namespace != peer.Namespace {
		text += fmt.Sprintf(" with namespaceSelector %s=%s", corev1.LabelMetadataName, peer.Namespace)
	}
	return text + fmt.Sprintf(", on %s port %d", v.Example.Protocol, v.Example.Port)
}
