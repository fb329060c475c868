package traffic

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/causes"
	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/reasons"
	"github.com/kubectl-fleet/kubectl-fleet/internal/explain/calls"
	"github.com/kubectl-fleet/kubectl-fleet/internal/health"
	"github.com/kubectl-fleet/kubectl-fleet/internal/joins"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/rule"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
)

// caller judges one workload.
type caller struct {
	j     *rule.Judgement
	w     *kinds.Workload
	calls []kinds.Call
}

// fault is a call that cannot work.
type fault struct {
	rule.Explanation
	// call is set where one address is at fault.
	call kinds.Call
	// proved is set when it is known to have worked before, or to be needed.
	proved bool
	// edited is when the other object that it rests on last changed, if there is one.
	edited []kinds.Time
}

// judgeCaller finds a workload whose own template, or whose own policies, keep it from reaching a Service.
func judgeCaller(j *rule.Judgement, key kinds.Key) {
	var found fault
	for w := range calls.CallerIndex.All(j.Cluster, key) {
		if w.Wanted == 0 || w.Deleting() {
			break
		}
		c := caller{j, w, slices.DeleteFunc(joins.CallsOf(j.Cluster, w), func(call kinds.Call) bool { return call.Zone == kinds.ClustersetZone })}
		for _, find := range []func() fault{c.wrongResolver, c.wrongAddress, c.redefined} {
			if found = find(); found.Found() {
				c.report(found)
				break
			}
		}
		c.judgeOutbound()
	}
	calls.BrokenCall.Give(j, found.call)
}

func (c caller) report(found fault) {
	j, w := c.j, c.w
	f := event.Finding{Reason: reasons.CallBroken, Severity: event.Warning, Object: w.Ref(), Since: health.Since(j, append(found.edited, rolledOut(c.w))...)}
	found.Explain(&f)
	c.rate(&f, found.proved)
	// The rest of a manifest may still be arriving.
	if !health.Settled(j, j.Local(rolledOut(c.w))) || !found.Lasting && j.InGrace(w.Created) {
		f.Severity, f.Loss = event.Info, event.Loss{}
	}
	j.Alarm(f, found.Tell(rule.Text{Summary: w.Kind + " " + w.String() + " cannot reach what it calls"}), rule.Basis{Resource: w.Resource(), Key: w.Key})
}

// rate also links the finding to the workload's Services.
func (c caller) rate(f *event.Finding, proved bool) {
	if proved {
		v := health.OfWorkload(c.j, c.w.Namespace, c.w.AsOwner())
		f.Severity, f.Loss = event.Critical, event.Loss{State: event.Degraded, Ready: v.Serving, Desired: v.Wanted, Outlook: event.Stuck}
		if v.Down() {
			f.Loss.State = event.Down
		}
	}
	for _, key := range joins.ServicesSelecting(c.j.Cluster, c.w.Namespace, c.w.PodLabels) {
		f.Related = append(f.Related, joins.ServiceOf(c.j.Cluster, key).Ref())
	}
}

// rolledOut is when the template last changed, or later.
func rolledOut(w *kinds.Workload) kinds.Time {
	return cmp.Or(w.Release.Completed, w.Edited.At, w.Changed)
}

// recent is also true while the finding is open, since time alone mends nothing.
func (c caller) recent(within time.Duration) bool {
	return c.j.Alarmed(reasons.CallBroken) || !health.Lasted(c.j, rolledOut(c.w), within)
}

func (c caller) service(call kinds.Call) *kinds.Service {
	return rule.Get[*kinds.Service](c.j.Cluster, kinds.Services, call.Service)
}

func (c caller) works(call kinds.Call) bool {
	s := c.service(call)
	return s != nil && calls.HasPort(s, call.Port)
}

func (c caller) fails(call kinds.Call) bool {
	return calls.Fails(c.j, joins.Caller{Workload: c.w, Call: call})
}

func hasHistory(w *kinds.Workload) bool {
	return w.Kind == "Deployment" && w.Release.Selector != "" && w.Release.Name != "1"
}

// earlier returns the ReplicaSets of a Deployment's earlier templates, latest first.
func (c caller) earlier() []*kinds.Workload {
	if !hasHistory(c.w) {
		return nil
	}
	sets, _ := rule.Fetch[*kinds.Workload](c.j, rule.Query{Resource: kinds.ReplicaSets, Namespace: c.w.Namespace, Selector: c.w.Release.Selector, Edition: kinds.Digest(c.w.Release.Name)})
	sets = slices.DeleteFunc(sets, func(set *kinds.Workload) bool { return set.Owner != c.w.AsOwner() })
	slices.SortFunc(sets, func(a, b *kinds.Workload) int {
		return cmp.Or(cmp.Compare(b.Revision.Number, a.Revision.Number), cmp.Compare(b.Created, a.Created))
	})
	return sets[min(1, len(sets)):]
}

func (c caller) wrongResolver() fault {
	if bypasses, certain := calls.BypassesClusterDNS(c.j.Cluster, c.w); !bypasses || !certain {
		return fault{}
	}
	for _, call := range c.calls {
		if c.service(call) == nil || call.Service.Name == "kubernetes" {
			continue
		}
		// On the host's network a policy that is left unsaid is often harmless, as for an agent with an address that it never uses.
		changed := c.recent(health.JustChanged) && (!c.w.Network.HostNetwork || slices.ContainsFunc(c.earlier(), func(set *kinds.Workload) bool { return set.Network.Settings().DNSPolicy == "" }))
		if fails := c.fails(call); fails || changed {
			found := fault{Explanation: resolverOf(c.j, c.w), proved: fails}
			found.Evidence = []string{fmt.Sprintf("It names Service %s in %s.", call.Service, call.Where())}
			return found
		}
	}
	return fault{}
}

// redefined needs more than the repetition, since charts override their defaults that way.
func (c caller) redefined() fault {
	settings := c.w.Network.Settings()
	if len(settings.Redefined) == 0 || !c.recent(health.JustChanged) {
		return fault{}
	}
	earlier := c.earlier()
	for _, name := range settings.Redefined {
		evidence := "The revision before defined it at most once."
		isNew := len(earlier) > 0 && !slices.Contains(earlier[0].Network.Settings().Redefined, name)
		replaced := slices.ContainsFunc(c.calls, func(call kinds.Call) bool { return call.Variable == name && c.works(call) })
		lost := slices.IndexFunc(settings.Shadowed, func(call kinds.Call) bool { return call.Variable == name && c.works(call) })
		if lost >= 0 {
			evidence = fmt.Sprintf("The definition that loses names Service %s.", settings.Shadowed[lost].Service)
		}
		// With no Service lost it is only a suspicion, which ends when the rollout is no longer recent.
		isNew = isNew && (lost >= 0 || !health.Lasted(c.j, rolledOut(c.w), health.JustChanged))
		if !replaced && (isNew || lost >= 0 && len(earlier) == 0) {
			return fault{Explanation: rule.Explanation{Cause: causes.VariableRedefined, Brief: "variable " + name + " is defined twice", Lasting: true,
				Because: "its latest rollout defines the variable " + name + " twice, and the last value wins", Evidence: []string{evidence},
				Advice: "Remove the definition that is not meant.", Check: c.checkEnv()}}
		}
	}
	return fault{}
}

func (c caller) checkEnv() string {
	return c.j.Kubectl(c.w.Namespace, "describe", strings.ToLower(c.w.Kind), c.w.Name)
}

func resolverOf(j *rule.Judgement, w *kinds.Workload) rule.Explanation {
	settings := w.Network.Settings()
	setting, resolver, remedy := "dnsPolicy "+string(settings.DNSPolicy), "the node's resolver", corev1.DNSClusterFirst
	if w.Network.HostNetwork {
		remedy = corev1.DNSClusterFirstWithHostNet
	}
	switch settings.DNSPolicy {
	case corev1.DNSClusterFirst:
		setting = "hostNetwork with " + setting
	case corev1.DNSNone:
		resolver = words.List(settings.Nameservers)
	}
	return rule.Explanation{
		Cause: causes.WrongDNSPolicy, Brief: setting + " resolves no Service", Lasting: true,
		Because: fmt.Sprintf("%s sends its queries to %s, and not to the cluster's DNS", setting, resolver),
		Advice:  fmt.Sprintf("Set dnsPolicy to %s in the pod template.", remedy),
		Check:   j.Kubectl(w.Namespace, "get", strings.ToLower(w.Kind), w.Name, "-o", "jsonpath={.spec.template.spec.dnsPolicy} {.spec.template.spec.dnsConfig}"),
	}
}
