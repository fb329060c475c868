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
	"github.com/kubectl-fleet/kubectl-fleet/internal/explain/quote"
	"github.com/kubectl-fleet/kubectl-fleet/internal/joins"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/rule"
	"github.com/kubectl-fleet/kubectl-fleet/internal/sets"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
)

// walker follows a request through one Service, or through a workload that has none. A hop is broken only where a
// finding says so, so that the walk and the panes never disagree.
type walker struct {
	c   *rule.Cluster
	row *event.Service
	// service is nil for a workload, and for a Service that is gone.
	service   *joins.Service
	workloads []*kinds.Workload
	pods      []*kinds.Pod
}

// Walk describes a Service with the way of its requests. Failing that it takes a workload of that name which has no
// Service, or a Service that is gone and still needed. It returns nil where the cluster has none of these.
func Walk(c *rule.Cluster, key kinds.Key) *event.Service {
	w := walker{c: c, row: describe(c, key), service: joins.ServiceOf(c, key)}
	switch {
	case w.service != nil:
		w.workloads, w.pods = joins.WorkloadsBehind(c, w.service), activePods(w.service.Pods())
	case isMissed(c, key):
		w.row = &event.Service{Context: c.Name(), Namespace: key.Namespace, Name: key.Name, Images: []string{}, Missing: true, Routes: routeNames(c, key)}
	default:
		workload := withoutService(c, key)
		if workload == nil {
			return nil
		}
		w.workloads, w.pods = []*kinds.Workload{workload}, activePods(joins.PodsOf(c, key.Namespace, workload.AsOwner()))
		w.row = describeWorkload(c, workload, w.pods)
	}
	w.row.Path, w.row.Calls = []event.Hop{}, []event.Hop{}
	if w.row.Kind == "" {
		w.routes(key)
		w.policy(key)
		w.serviceHop()
	} else if len(w.pods) > 0 && len(w.pods[0].Declared) > 0 {
		w.add(unseen(event.RoleService, serviceRef(key), fmt.Sprintf("does not exist, though the pods declare port %d", w.pods[0].Declared[0].Number)))
	}
	if !w.row.Missing && !w.row.ExternalName {
		w.podHops()
		w.nodes()
		w.dns()
		w.calls()
		w.hints()
	}
	return w.row
}

// Names yields all that Walk answers for, some more than once.
func Names(c *rule.Cluster) (names []kinds.Key) {
	names = joins.ServiceNames(c)
	for key := range joins.NamedServices(c) {
		if isMissed(c, key) {
			names = append(names, key)
		}
	}
	for _, r := range joins.WorkloadResources {
		for key := range c.Keys(r) {
			if withoutService(c, key) != nil {
				names = append(names, key)
			}
		}
	}
	return names
}

// isMissed reports whether a Service does not exist, though a route names it or a finding says that it should.
func isMissed(c *rule.Cluster, key kinds.Key) bool {
	return !c.Has(kinds.Services, key) && c.Known(kinds.Services, key.Namespace) &&
		(len(joins.FrontendsOf(c, key)) > 0 || len(c.FindingsOn(serviceRef(key))) > 0)
}

func withoutService(c *rule.Cluster, key kinds.Key) *kinds.Workload {
	for _, r := range joins.WorkloadResources {
		if w := rule.Get[*kinds.Workload](c, r, key); w != nil && len(joins.ServicesSelecting(c, key.Namespace, w.PodLabels)) == 0 {
			return w
		}
	}
	return nil
}

func serviceRef(key kinds.Key) event.Ref { return kinds.Services.Ref(&kinds.Meta{Key: key}) }

// alarm returns an object's worst finding above info that passes a test, or nil.
func (w *walker) alarm(object event.Ref, wanted func(*event.Finding) bool) *event.Finding {
	for _, f := range w.c.FindingsOn(object) {
		if f.Severity != event.Info && wanted(f) {
			return f
		}
	}
	return nil
}

func anyFinding(*event.Finding) bool { return true }

func takesDown(f *event.Finding) bool {
	return f.Reason != reasons.TrafficDenied && (f.Severity == event.Critical || f.Loss.State == event.Down)
}

// hop is sound with a detail, unless there is a finding.
func hop(role event.HopRole, object event.Ref, detail string, f *event.Finding) event.Hop {
	if f != nil {
		return event.Hop{Role: role, Object: object, State: event.HopBroken, Detail: cmp.Or(f.Brief, string(f.Reason)), ID: f.ID}
	}
	return event.Hop{Role: role, Object: object, State: event.HopOK, Detail: detail}
}

func unseen(role event.HopRole, object event.Ref, why string) event.Hop {
	return event.Hop{Role: role, Object: object, State: event.HopUnknown, Detail: why}
}

func (w *walker) add(h event.Hop) {
	if !slices.Contains(w.row.Path, h) {
		w.row.Path = append(w.row.Path, h)
	}
}

func (w *walker) leave(unchecked string) {
	if !slices.Contains(w.row.Unchecked, unchecked) {
		w.row.Unchecked = append(w.row.Unchecked, unchecked)
	}
}

func (w *walker) routes(key kinds.Key) {
	frontends := joins.FrontendsOf(w.c, key)
	var controllers []event.Hop
	for i, route := range frontends {
		// A route's finding may be about another of its backends.
		f := w.alarm(route.Ref(), func(f *event.Finding) bool {
			return f.Cause != causes.BackendServiceMissing && f.Cause != causes.BackendPortMissing || w.service == nil ||
				slices.ContainsFunc(f.Related, func(r event.Ref) bool { return r.Kind == "Service" && r.Name == key.Name })
		})
		if i >= mostListed && f == nil {
			continue
		}
		at := slices.IndexFunc(route.BackendRefs(), func(ref kinds.BackendRef) bool { return ref.Service == key })
		w.add(hop(event.RoleRoute, route.Ref(), route.BackendRefs()[at].Via, f))
		if i < mostListed {
			controllers = append(controllers, w.controllers(route)...)
		}
	}
	for _, h := range controllers {
		w.add(h)
	}
}

func (w *walker) controllers(route joins.Frontend) (hops []event.Hop) {
	switch object := route.Frontend.(type) {
	case *kinds.Route:
		for _, parent := range object.Parents {
			gateway := kinds.Gateways.Ref(&kinds.Meta{Key: parent.Key})
			if f := w.alarm(gateway, anyFinding); f != nil {
				hops = append(hops, hop(event.RoleController, gateway, "", f))
			}
		}
	case *kinds.Ingress:
	default:
		return nil
	}
	w.leave("the load balancer, DNS record and certificate in front of its routes")
	proxies := joins.ProxiesOf(w.c, route.Frontend)
	for _, proxy := range proxies {
		f := w.alarm(proxy.Ref(), takesDown)
		for _, key := range joins.ServicesSelecting(w.c, proxy.Namespace, proxy.PodLabels) {
			f = cmp.Or(f, w.alarm(serviceRef(key), func(f *event.Finding) bool { return f.Foundation != "" }))
		}
		if h := hop(event.RoleController, proxy.Ref(), readyOf(int(proxy.Ready), int(proxy.Wanted)), f); f != nil || proxy.Ready > 0 {
			hops = append(hops, h)
		} else {
			hops = append(hops, unseen(event.RoleController, h.Object, h.Detail))
		}
	}
	if len(hops) == 0 {
		hops = append(hops, unseen(event.RoleController, event.Ref{}, "runs outside the cluster, or is not one that we can find"))
	}
	return hops
}

func readyOf(ready, wanted int) string { return fmt.Sprintf("%d/%d ready", ready, wanted) }

func (w *walker) policy(key kinds.Key) {
	policies := event.Ref{Group: kinds.NetworkPolicies.Info().Group, Kind: kinds.NetworkPolicies.Info().Kind}
	for _, f := range w.c.FindingsOn(serviceRef(key)) {
		if f.Reason == reasons.TrafficDenied {
			h := hop(event.RolePolicy, f.Related[0], "", f)
			if f.Severity == event.Info {
				h.State = event.HopUnknown
			}
			w.add(h)
			return
		}
	}
	switch {
	case w.service == nil:
	case !w.c.Known(kinds.NetworkPolicies, key.Namespace):
		w.add(unseen(event.RolePolicy, policies, "NetworkPolicies are not seen"))
	default:
		w.add(w.selectingPolicies(key, policies))
	}
}

func (w *walker) selectingPolicies(key kinds.Key, policies event.Ref) event.Hop {
	selecting := slices.DeleteFunc(joins.PoliciesIn.Get(w.c, kinds.Key{Namespace: key.Namespace}), func(p *kinds.NetworkPolicy) bool {
		return !p.Isolates[kinds.Inbound] || len(w.pods) == 0 || !p.Pods.Matches(w.pods[0].Labels)
	})
	if len(selecting) == 0 {
		return hop(event.RolePolicy, policies, "none limits who may connect", nil)
	}
	answer, flows := netpol.Allowed, 0
	for _, route := range joins.FrontendsOf(w.c, key) {
		if v, known := calls.Route(w.c, route.Frontend, key); known {
			answer, flows = min(answer, v.Answer), flows+1
		}
	}
	for _, caller := range joins.CallersOf(w.c, key) {
		answer, flows = min(answer, calls.FlowOf(caller).Check(w.c, kinds.Inbound).Answer), flows+1
	}
	first := kinds.NetworkPolicies.Ref(&selecting[0].Meta)
	if flows == 0 || answer != netpol.Allowed {
		return unseen(event.RolePolicy, first, "limits who may connect, and we cannot tell whether all that need to may")
	}
	return hop(event.RolePolicy, first, "allows the "+words.Count(flows, "known flow"), nil)
}

// aboutPods tells a finding on a Service's pods from one on the Service itself.
func (w *walker) aboutPods(f *event.Finding) bool {
	return len(w.workloads)+len(w.pods) > 0 &&
		slices.Contains([]event.Reason{reasons.NoReadyEndpoints, reasons.TooFewEndpoints, reasons.RolloutStuck, reasons.PodsRestarting}, f.Reason)
}

func (w *walker) serviceHop() {
	ref := w.row.Ref()
	f := w.alarm(ref, func(f *event.Finding) bool { return !w.aboutPods(f) && f.Reason != reasons.TrafficDenied })
	switch {
	case w.service == nil:
		h := hop(event.RoleService, ref, "does not exist", f)
		if at := slices.IndexFunc(w.row.Path, func(route event.Hop) bool { return route.ID != "" }); f == nil && at >= 0 {
			h.State, h.ID = event.HopBroken, w.row.Path[at].ID
		} else if f == nil {
			h.State = event.HopUnknown
		}
		w.add(h)
	case w.service.Object == nil:
		w.add(unseen(event.RoleService, ref, "Services are not seen"))
	case w.row.ExternalName:
		w.add(hop(event.RoleService, ref, "an alias in DNS", f))
		w.leave("the host that it is an alias for")
	default:
		s := w.service.Object
		w.add(hop(event.RoleService, ref, words.Agree(len(s.Ports), "port ", "ports ")+cmp.Or(quote.Ports(s), "none"), f))
		if s.Type == corev1.ServiceTypeLoadBalancer {
			w.leave("the cloud's load balancer, with its health checks and firewall")
		}
	}
}

func (w *walker) podHops() {
	object := event.Ref{Kind: "Pod"}
	f := w.alarm(w.row.Ref(), w.aboutPods)
	for _, workload := range slices.Backward(w.workloads) {
		object = workload.Ref()
		f = cmp.Or(f, w.alarm(object, func(f *event.Finding) bool {
			return f.Reason != reasons.TrafficDenied && (f.Reason != reasons.CallBroken || f.Cause == causes.VariableRedefined)
		}))
	}
	switch h := hop(event.RolePods, object, readyOf(w.row.Ready, w.row.Desired), f); {
	case f == nil && w.row.Unknown:
		w.add(unseen(event.RolePods, object, "pods are not seen"))
	case f == nil && w.row.Ready == 0:
		w.add(unseen(event.RolePods, object, h.Detail))
	default:
		w.add(h)
	}
	w.leave("errors that the application returns while it is Ready")
}

func (w *walker) nodes() {
	var names sets.Set[string]
	for _, pod := range w.pods {
		names.Put(pod.Node, pod.Node != "")
	}
	broken := 0
	for _, name := range slices.Sorted(names.All()) {
		node := event.Ref{Kind: "Node", Name: name}
		if f := w.alarm(node, func(f *event.Finding) bool { return f.Severity == event.Critical || reasons.IsLoss(f.Reason) }); f != nil && broken < mostListed {
			broken++
			w.add(hop(event.RoleNodes, node, "", f))
		}
	}
	switch all := (event.Ref{Kind: "Node"}); {
	case broken > 0 || len(names) == 0:
	case !w.c.Known(kinds.Nodes, ""):
		w.add(unseen(event.RoleNodes, all, "nodes are not seen"))
	default:
		w.add(hop(event.RoleNodes, all, words.ListAtMost(slices.Sorted(names.All()), 3), nil))
	}
}
