package traffic

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"

	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/reasons"
	"github.com/kubectl-fleet/kubectl-fleet/internal/explain/calls"
	"github.com/kubectl-fleet/kubectl-fleet/internal/health"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/rule"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
)

// doubt says why a denial may do no harm, or is empty.
func (d *denial) doubt(j *rule.Judgement) string {
	first := &d.verdicts[0]
	// A caller's rollout does not count, or a denial that is meant would raise an alarm at each.
	fresh := !j.SawBegin(denialWatch, kinds.NetworkPolicies).IsZero() || j.Alarmed(reasons.TrafficDenied) || slices.ContainsFunc(d.verdicts, func(v calls.Verdict) bool {
		return !health.Lasted(j, max(v.From.Created, v.Policies[0].Created, v.Policies[0].Edited.At), health.JustChanged)
	})
	runs := func(plugin string) bool { return plugins.Count(j.Cluster, plugin) > 0 }
	switch {
	case runs(flannel) && !runs(amazonVPC) && !runs(enforcer):
		return "The network plugin is flannel, which does not enforce NetworkPolicies."
	case runs(amazonVPC) && !runs(enforcer) && !fresh:
		return "The network plugin is the Amazon VPC CNI, which enforces NetworkPolicies only if that is turned on."
	case opensMeshPort(first):
		return "A policy opens a service mesh's own port, through which the requests may come."
	case !d.needed && !slices.ContainsFunc(d.verdicts, func(v calls.Verdict) bool { return !excludesByName(&v) }):
		return "A policy leaves these pods out by their labels, so it is probably meant."
	case !d.needed && !fresh && d.longStanding(j):
		return "The policies are over a day old and the callers are Ready, so it may be meant, or the address may be unused."
	}
	return pluginPolicies(j, first.Policies[0].Namespace)
}

var (
	denialWatch = rule.NewStopwatch()
	plugins     = rule.NewIndex(func(w *kinds.Workload) []string {
		for _, name := range []string{flannel, amazonVPC} {
			if strings.Contains(w.Name, name) && !strings.Contains(w.Name, "termination") {
				return []string{name}
			}
		}
		if words.ContainsAny(w.Name, "calico", "canal", "cilium", "anetd", "kube-router", "antrea", "weave", "ovn", "azure-npm", "network-polic") {
			return []string{enforcer}
		}
		return nil
	}, kinds.DaemonSets)
)

// The first two plugins do not enforce policies by themselves, and enforcer stands for any that does.
const flannel, amazonVPC, enforcer = "flannel", "aws-node", "enforcer"

// opensMeshPort knows Istio's tunnel and Linkerd's inbound proxy.
func opensMeshPort(v *calls.Verdict) bool {
	return anyRule(v, func(r kinds.PolicyRule) bool {
		return slices.ContainsFunc(r.Ports, func(p kinds.PolicyPort) bool { return p.First == 15008 || p.First == 4143 })
	})
}

// excludesByName reports whether a rule has a NotIn that names a label of the peer.
func excludesByName(v *calls.Verdict) bool {
	_, pod := v.Example.Ends(v.Direction)
	return anyRule(v, func(r kinds.PolicyRule) bool {
		return slices.ContainsFunc(r.Peers, func(peer kinds.PolicyPeer) bool {
			if peer.Pods == nil {
				return false
			}
			requirements, _ := peer.Pods.Requirements()
			return slices.ContainsFunc(requirements, func(r labels.Requirement) bool { return r.Operator() == selection.NotIn && !r.Matches(pod.Labels) })
		})
	})
}

func anyRule(v *calls.Verdict, test func(kinds.PolicyRule) bool) bool {
	return slices.ContainsFunc(v.Policies, func(p *kinds.NetworkPolicy) bool { return slices.ContainsFunc(p.Rules[v.Direction], test) })
}

// longStanding is true where old policies list whom they allow, and these callers are not among them. Policies that
// allow nobody at all to a Service that has callers are not taken to be meant.
func (d *denial) longStanding(j *rule.Judgement) bool {
	return !slices.ContainsFunc(d.verdicts, func(v calls.Verdict) bool {
		return !anyRule(&v, func(kinds.PolicyRule) bool { return true }) || slices.ContainsFunc(v.Policies, func(p *kinds.NetworkPolicy) bool {
			return !health.Lasted(j, max(p.Created, p.Edited.At), event.DefaultChronic)
		})
	})
}

// pluginPolicies says that we cannot tell, where a plugin's own policies could allow the flow. Files seldom hold those
// kinds, so there only one that is present counts.
func pluginPolicies(j *rule.Judgement, namespace string) (doubt string) {
	for _, r := range kinds.PluginPolicyResources {
		query := rule.Query{Resource: r}
		if r.Info().Namespaced {
			query.Namespace = namespace
		}
		switch found, known := rule.Fetch[*kinds.PluginPolicy](j, query); {
		case len(found) > 0:
			return fmt.Sprintf("We cannot tell: %s.%s %s may allow it, and we do not evaluate that kind.", r.Info().Kind, r.Info().Group, found[0].Name)
		case !known && !j.Saved() && doubt == "":
			doubt = fmt.Sprintf("We cannot tell: %s.%s could allow it, and have not been read.", r.Info().Plural, r.Info().Group)
		}
	}
	return doubt
}
