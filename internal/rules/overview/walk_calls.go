package overview

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/causes"
	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/reasons"
	"github.com/kubectl-fleet/kubectl-fleet/internal/explain/calls"
	"github.com/kubectl-fleet/kubectl-fleet/internal/explain/netpol"
	"github.com/kubectl-fleet/kubectl-fleet/internal/joins"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/sets"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
)

func (w *walker) dns() {
	dns := joins.ClusterDNS(w.c)
	if w.service != nil && joins.IsClusterDNS(w.service.Key) {
		return
	}
	object, f := event.Ref{Kind: "Service"}, (*event.Finding)(nil)
	if dns != nil {
		object = kinds.Services.Ref(&dns.Meta)
		f = w.alarm(object, takesDown)
	}
	denied := false
	for _, workload := range w.workloads {
		f = cmp.Or(f, w.alarm(workload.Ref(), func(f *event.Finding) bool { return f.Cause == causes.WrongDNSPolicy }))
		if flow, asks := calls.ToDNS(w.c, workload); asks {
			if v := flow.CheckBothEnds(w.c); v.Answer == netpol.Denied {
				denied, f = true, cmp.Or(f, w.alarm(kinds.NetworkPolicies.Ref(&v.Policies[0].Meta), anyFinding))
			}
		}
	}
	switch {
	case f != nil:
		w.add(hop(event.RoleDNS, object, "", f))
	case dns == nil:
		w.add(unseen(event.RoleDNS, object, "the cluster's DNS is not seen"))
	case denied:
		w.add(unseen(event.RoleDNS, object, "NetworkPolicies keep the pods from it, which matters only if they look up names"))
	default:
		w.add(w.serving(event.RoleDNS, dns.Key, ""))
	}
}

// serving is the hop of a Service that exists.
func (w *walker) serving(role event.HopRole, key kinds.Key, where string) event.Hop {
	s := joins.ServiceOf(w.c, key)
	h := hop(role, s.Ref(), words.Join(", ", words.Count(max(s.Ready(), s.ReadyPods), "ready endpoint"), where), w.alarm(s.Ref(), takesDown))
	switch {
	case h.State == event.HopBroken:
	case s.Object != nil && s.Object.Type == corev1.ServiceTypeExternalName:
		return unseen(role, h.Object, words.Join(", ", "an alias for a host outside the cluster", where))
	case s.Ready()+s.ReadyPods == 0:
		h.State = event.HopUnknown
	}
	return h
}

// calls lists the Services that the workloads name and, of those that these call in turn, the broken ones.
func (w *walker) calls() {
	type step struct {
		from    *kinds.Workload
		through string
	}
	var queue []step
	var seen sets.Set[*kinds.Workload]
	enqueue := func(workloads []*kinds.Workload, through string) {
		for _, workload := range workloads {
			if !seen.Has(workload) && len(seen) < joins.MostCompared {
				seen.Add(workload)
				queue = append(queue, step{workload, through})
			}
		}
	}
	enqueue(w.workloads, "")
	for ; len(queue) > 0; queue = queue[1:] {
		from, through := queue[0].from, queue[0].through
		for _, call := range joins.CallsOf(w.c, from) {
			h, listed := w.call(from, call)
			if listed && (through == "" || h.State == event.HopBroken) {
				if through != "" {
					h.Detail += ", called by " + through
				}
				w.addCall(h)
			}
			if s := joins.ServiceOf(w.c, call.Service); s != nil && h.State == event.HopOK && !call.Init && call.Zone != kinds.ClustersetZone {
				enqueue(joins.WorkloadsBehind(w.c, s), call.Service.Name)
			}
		}
	}
	if slices.ContainsFunc(w.workloads, func(workload *kinds.Workload) bool { return workload.Network.EnvFrom }) || len(w.row.Calls) == 0 {
		w.leave("what it calls by addresses in ConfigMaps, Secrets or its code")
	}
}

// addCall keeps one hop for each Service, and a broken one before any other.
func (w *walker) addCall(h event.Hop) {
	at := slices.IndexFunc(w.row.Calls, func(other event.Hop) bool {
		return other.Object.Path() == h.Object.Path() && other.Object.Kind == h.Object.Kind
	})
	if at < 0 {
		w.row.Calls = append(w.row.Calls, h)
	} else if h.State == event.HopBroken && w.row.Calls[at].State != event.HopBroken {
		w.row.Calls[at] = h
	}
}

// call lists only a name that is known to be a Service's. Any other may be no host at all, and is not shown.
func (w *walker) call(from *kinds.Workload, call kinds.Call) (h event.Hop, listed bool) {
	ref, s := serviceRef(call.Service), joins.ServiceOf(w.c, call.Service)
	switch {
	case call.Zone == kinds.ClustersetZone:
		return w.imported(call), true
	case calls.BrokenCall.Of(w.c, joins.WorkloadKey(from.Namespace, from.AsOwner())) == call:
		if f := w.alarm(from.Ref(), func(f *event.Finding) bool { return f.Reason == reasons.CallBroken }); f != nil {
			return hop(event.RoleCall, ref, "", f), true
		}
	}
	if s == nil {
		if f := w.alarm(ref, anyFinding); f != nil {
			return hop(event.RoleCall, ref, "", f), true
		}
		if !w.c.Known(kinds.Services, call.Service.Namespace) {
			return unseen(event.RoleCall, ref, "its namespace is not seen"), call.Zone == kinds.ClusterZone
		}
		if slices.Contains(w.workloads, from) && (call.Zone == kinds.ClusterZone || call.Service.Namespace == from.Namespace) {
			w.hint(fmt.Sprintf("The address in %s is not that of a Service here. It may be unused, or lead outside the cluster.", call.Where()))
		}
		return h, false
	}
	h = w.serving(event.RoleCall, call.Service, "in "+call.Where())
	if call.Init && h.State == event.HopBroken && from.Ready >= from.Wanted {
		h.State, h.Detail = event.HopUnknown, h.Detail+"; needed only to start a pod"
	}
	if h.State != event.HopOK {
		return h, true
	}
	return w.reachable(h, joins.Caller{Workload: from, Call: call}, s), true
}

// reachable looks at what can keep one caller from a Service that serves.
func (w *walker) reachable(h event.Hop, caller joins.Caller, s *joins.Service) event.Hop {
	if s.Object != nil && !calls.HasPort(s.Object, caller.Port) {
		return unseen(h.Role, h.Object, fmt.Sprintf("%s names port %d, which it does not have", caller.Where(), caller.Port))
	}
	v := calls.FlowOf(caller).CheckBothEnds(w.c)
	if len(v.Policies) == 0 || v.Answer == netpol.Allowed {
		return h
	}
	object := h.Object
	if v.Direction == kinds.Outbound {
		object = caller.Workload.Ref()
	}
	if f := w.alarm(object, func(f *event.Finding) bool { return f.Reason == reasons.TrafficDenied }); f != nil && v.Answer == netpol.Denied {
		return hop(h.Role, h.Object, "", f)
	}
	return unseen(h.Role, h.Object, v.PolicyNames()+" may block it")
}

func (w *walker) imported(call kinds.Call) event.Hop {
	for _, r := range []kinds.Resource{kinds.SIGImports, kinds.GKEImports, kinds.AzureImports} {
		ref := r.Ref(&kinds.Meta{Key: call.Service})
		if f := w.alarm(ref, anyFinding); f != nil || w.c.Has(r, call.Service) {
			return hop(event.RoleCall, ref, "imported, in "+call.Where(), f)
		}
	}
	return unseen(event.RoleCall, kinds.SIGImports.Ref(&kinds.Meta{Key: call.Service}), "no ServiceImport is seen, for "+call.Where())
}

func (w *walker) hint(text string) {
	if !slices.Contains(w.row.Hints, text) && len(w.row.Hints) < mostListed {
		w.row.Hints = append(w.row.Hints, text)
	}
}

// hints are for what loses requests only while pods are being replaced.
func (w *walker) hints() {
	if w.service == nil || w.service.Object == nil {
		return
	}
	for _, workload := range w.workloads {
		if workload.Updated >= workload.Wanted && workload.Actual <= workload.Wanted || workload.Actual == 0 {
			continue
		}
		name := calls.Name(workload, w.row.Namespace)
		if workload.Network.Unprobed {
			w.hint(name + " is rolling out and has no readiness probe, so new pods get requests before they can answer.")
		}
		if s := w.service.Object; workload.Network.NoPreStop && (s.ExternalLocal || s.InternalLocal) {
			w.hint(name + " is rolling out with no preStop hook, and the Service's traffic policy is Local, so requests still come to a node whose pod has stopped.")
		}
	}
}
