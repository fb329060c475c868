package traffic

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/causes"
	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/reasons"
	"github.com/kubectl-fleet/kubectl-fleet/internal/explain/calls"
	"github.com/kubectl-fleet/kubectl-fleet/internal/explain/netpol"
	"github.com/kubectl-fleet/kubectl-fleet/internal/health"
	"github.com/kubectl-fleet/kubectl-fleet/internal/joins"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/rule"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
)

// denial is the flows that one finding is about. All are denied.
type denial struct {
	verdicts []calls.Verdict
	// needed is set when one is surely in use: it is a route's, or its caller fails.
	needed   bool
	evidence []string
}

func (d *denial) add(v calls.Verdict, evidence string) {
	if v.Answer != netpol.Denied || slices.ContainsFunc(d.verdicts, func(other calls.Verdict) bool { return other.From == v.From && other.To.Service == v.To.Service }) {
		return
	}
	const mostListed = 5
	if d.verdicts = append(d.verdicts, v); len(d.evidence) < mostListed {
		d.evidence = append(d.evidence, evidence)
	}
}

// addCall leaves out a call that only an init container made, before its pod started.
func (d *denial) addCall(j *rule.Judgement, caller joins.Caller, direction kinds.Direction) {
	v := calls.FlowOf(caller).Check(j.Cluster, direction)
	if v.Answer != netpol.Denied || caller.Zone == kinds.ClustersetZone {
		return
	}
	if fails := calls.Fails(j, caller); fails || !caller.Init {
		d.needed = d.needed || fails
		d.add(v, fmt.Sprintf("%s names Service %s in %s.", calls.Name(caller.Workload, caller.Service.Namespace), caller.Service.Name, caller.Where()))
	}
}

// judgeInbound finds a Service that its routes or callers may not reach.
func judgeInbound(j *rule.Judgement, key kinds.Key) {
	var d denial
	flows := 0
	for _, route := range joins.FrontendsOf(j.Cluster, key) {
		v, known := calls.Route(j.Cluster, route.Frontend, key)
		if known && v.Answer == netpol.Denied {
			d.needed = true
			d.add(v, fmt.Sprintf("%s %s sends requests to it, through the ingress controller %s.", route.Ref().Kind, route.Ref().Name, v.From.Key))
		} else {
			flows++
		}
	}
	if joins.PoliciesIn.Count(j.Cluster, kinds.Key{Namespace: key.Namespace}) > 0 {
		for _, caller := range joins.CallersOf(j.Cluster, key) {
			d.addCall(j, caller, kinds.Inbound)
			if !slices.ContainsFunc(d.verdicts, func(v calls.Verdict) bool { return v.From == caller.Workload }) {
				flows++
			}
		}
	}
	if len(d.verdicts) == 0 {
		return
	}
	s := joins.ServiceOf(j.Cluster, key)
	f := event.Finding{Object: s.Ref(), Severity: event.Critical, Loss: event.LossOf(0, s.Selected, event.Stuck)}
	if flows > 0 {
		f.Loss.State, f.Loss.Ready = event.Degraded, s.ReadyPods
	}
	sources := words.ListAtMost(d.sources(), 2)
	d.report(j, f, "NetworkPolicy blocks "+sources, fmt.Sprintf("Service %s cannot be reached from %s", key, words.List(d.sources())))
}

func (c caller) judgeOutbound() {
	if !c.j.Branch(reasons.TrafficDenied).Sees(c.w.Namespace, kinds.NetworkPolicies) || c.j.Failing() || joins.PoliciesIn.Count(c.j.Cluster, kinds.Key{Namespace: c.w.Namespace}) == 0 {
		return
	}
	var d denial
	for _, call := range c.calls {
		d.addCall(c.j, joins.Caller{Workload: c.w, Call: call}, kinds.Outbound)
	}
	if len(d.verdicts) == 0 {
		return
	}
	var callees []string
	for _, v := range d.verdicts {
		callees = append(callees, v.To.Service.Name)
	}
	f := event.Finding{Object: c.w.Ref()}
	c.rate(&f, true)
	d.report(c.j, f, "NetworkPolicy blocks its calls to "+words.ListAtMost(callees, 2),
		fmt.Sprintf("%s %s cannot reach %s %s", c.w.Kind, c.w.Key, words.Agree(len(callees), "Service", "Services"), words.List(callees)))
}

// judgeDNS gives one finding for the namespace, on the first policy that lacks the rule.
func judgeDNS(j *rule.Judgement, key kinds.Key) {
	if joins.PoliciesIn.Count(j.Cluster, key) == 0 || shutsDNSOff(j, key.Namespace) || !slices.ContainsFunc(joins.PoliciesIn.Get(j.Cluster, key), func(p *kinds.NetworkPolicy) bool { return p.Isolates[kinds.Outbound] }) {
		return
	}
	var d denial
	for _, w := range joins.WorkloadsIn.Get(j.Cluster, key.Namespace) {
		flow, asks := calls.ToDNS(j.Cluster, w)
		if !asks || w.Wanted == 0 {
			continue
		}
		if v := flow.Check(j.Cluster, kinds.Outbound); v.Answer == netpol.Denied {
			if need := needsNames(j, &v); need != "" {
				d.add(v, calls.Name(w, key.Namespace)+" "+need+".")
				d.needed = d.needed || len(health.OfWorkload(j, w.Namespace, w.AsOwner()).Unready) > 0
			}
		}
	}
	if len(d.verdicts) > 0 {
		f := event.Finding{Object: kinds.NetworkPolicies.Ref(&d.verdicts[0].Policies[0].Meta), Severity: event.Critical, Figures: event.Figures{Affected: len(d.verdicts)}}
		d.report(j, f, "blocks DNS for "+words.ListAtMost(d.sources(), 2), words.List(d.sources())+" in namespace "+key.Namespace+" cannot look up names")
	}
}

// shutsDNSOff reports policies in the DNS's own namespace that admit the queries of no Deployment in any other.
func shutsDNSOff(j *rule.Judgement, namespace string) bool {
	if dns := joins.ClusterDNS(j.Cluster); dns == nil || dns.Namespace != namespace {
		return false
	}
	d := denial{needed: true, evidence: []string{"They select the pods of the cluster's DNS."}}
	for w := range rule.Every[*kinds.Workload](j.Cluster, kinds.Deployments) {
		flow, asks := calls.ToDNS(j.Cluster, w)
		if !asks || w.Namespace == namespace || w.Ready == 0 || w.Network.HostNetwork {
			continue
		}
		v := flow.Check(j.Cluster, kinds.Inbound)
		if v.Answer != netpol.Denied {
			return false
		}
		d.verdicts = append(d.verdicts, v)
	}
	if len(d.verdicts) == 0 {
		return false
	}
	slices.SortFunc(d.verdicts, func(a, b calls.Verdict) int { return a.From.Compare(b.From.Key) })
	f := event.Finding{Object: kinds.NetworkPolicies.Ref(&d.verdicts[0].Policies[0].Meta), Severity: event.Critical, Foundation: event.ClusterDNS}
	d.report(j, f, "blocks DNS for the whole cluster", "Pods outside "+namespace+" cannot look up names")
	return true
}

// needsNames says why a workload is taken to look up names. One that may connect nowhere and names nothing, such as a database, need not.
func needsNames(j *rule.Judgement, v *calls.Verdict) string {
	for _, call := range joins.CallsOf(j.Cluster, v.From) {
		if j.Has(kinds.Services, call.Service) {
			return "names Service " + call.Service.Name + " in " + call.Where()
		}
	}
	for _, policy := range v.Policies {
		for _, allowed := range policy.Rules[kinds.Outbound] {
			// A rule for a whole namespace is a template's, and says nothing of one workload in it.
			if !policy.Pods.Empty() && !slices.ContainsFunc(allowed.Peers, func(peer kinds.PolicyPeer) bool { return peer.Block }) {
				return "is allowed other connections, by NetworkPolicy " + policy.Name
			}
		}
	}
	if v.From.Network.EnvFrom && len(health.OfWorkload(j, v.From.Namespace, v.From.AsOwner()).Unready) > 0 {
		return "has pods that are not Ready"
	}
	return ""
}

func (d *denial) sources() (names []string) {
	for _, v := range d.verdicts {
		names = append(names, v.From.Name)
	}
	return slices.Compact(names)
}

func (d *denial) report(j *rule.Judgement, f event.Finding, brief, symptom string) {
	first := &d.verdicts[0]
	policy := first.Policies[0]
	f.Reason, f.Cause, f.Since = reasons.TrafficDenied, causes.NetworkPolicyDenies, health.Since(j, d.proofs(j)...)
	f.Shared = "NetworkPolicy " + policy.String()
	for _, v := range d.verdicts {
		f.Related = append(f.Related, v.From.Ref())
	}
	if f.Related = slices.Compact(f.Related); f.Object.Kind != "NetworkPolicy" {
		f.Related = slices.Insert(f.Related, 0, kinds.NetworkPolicies.Ref(&policy.Meta))
	}
	t := rule.Text{
		Brief: brief, Evidence: d.evidence, Check: j.Kubectl(policy.Namespace, "describe", "networkpolicy", policy.Name),
		Summary:  fmt.Sprintf("%s: %s %s no %s rule for it.", symptom, first.PolicyNames(), words.Agree(len(first.Policies), "has", "have"), first.Direction),
		Inferred: []string{"The connections are dropped, so they time out while the pods may stay Ready."},
		Advice:   "If it should be allowed, add " + first.MissingRule(j.Cluster) + ".",
	}
	if doubt := d.doubt(j); doubt != "" {
		f.Severity, f.Loss, f.Shared = event.Info, event.Loss{}, ""
		t.Brief, t.Summary, t.Inferred = strings.Replace(brief, "blocks", "may block", 1), strings.Replace(t.Summary, "cannot", "perhaps cannot", 1), []string{doubt}
	} else if !health.Settled(j, f.Since) {
		// The policies that allow may follow the one that denies.
		f.Severity, f.Loss = event.Info, event.Loss{}
	}
	j.Alarm(f, t, rule.Basis{Resource: kinds.NetworkPolicies, Key: policy.Key})
}

// proofs are when the things that the denial rests on last changed. A rule that allowed the flow may since have been
// deleted, which leaves no trace, so they show that a denial is new and never that it is old.
func (d *denial) proofs(j *rule.Judgement) []kinds.Time {
	proofs := []kinds.Time{0}
	for _, v := range d.verdicts {
		proofs = append(proofs, v.From.Created, v.From.Release.Completed)
		for _, policy := range v.Policies {
			proofs = append(proofs, policy.Created, policy.Edited.At)
		}
		if s := rule.Get[*kinds.Service](j.Cluster, kinds.Services, v.To.Service); s != nil {
			proofs = append(proofs, s.Created)
		}
	}
	return proofs
}
