package joins

import (
	"cmp"
	"iter"
	"maps"
	"slices"

	"github.com/kubectl-fleet/kubectl-fleet/internal/engine"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/sets"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
)

var (
	// WorkloadResources are those whose pod templates are watched.
	WorkloadResources = []kinds.Resource{kinds.Deployments, kinds.StatefulSets, kinds.DaemonSets}
	routeResources    = []kinds.Resource{kinds.Ingresses, kinds.HTTPRoutes, kinds.GRPCRoutes, kinds.TLSRoutes, kinds.TCPRoutes}

	calleesOf = engine.NewJoin[calleeIndex](slices.Concat(WorkloadResources, routeResources,
		[]kinds.Resource{kinds.Services, kinds.NetworkPolicies, kinds.MutatingWebhooks, kinds.ValidatingWebhooks, kinds.APIServices})...).Of
	// Callees are the names of the Services that a workload or a frontend names, whether or not they exist.
	Callees *engine.Subjects
)

func init() { Callees = engine.NewSubjects(NamedServices, kinds.Services) }

// Frontend is a route, a webhook configuration or an APIService: an object that sends requests to Services.
type Frontend struct {
	Resource kinds.Resource
	kinds.Frontend
}

// Ref names it in a finding.
func (f Frontend) Ref() event.Ref { return f.Resource.Ref(f.Metadata()) }

// Caller is a workload, with one place in its template that names a Service.
type Caller struct {
	Workload *kinds.Workload
	kinds.Call
}

// calleeIndex files workloads and frontends under the Services that they name.
type calleeIndex struct {
	workloads sets.Multi[kinds.Key, *kinds.Workload]
	frontends sets.Multi[kinds.Key, Frontend]
	// deleted are the Services that we saw go, for as long as something names them.
	deleted sets.Set[kinds.Key]
	// policies files NetworkPolicies under their namespace.
	policies sets.Multi[string, kinds.Key]
}

// Update implements engine.Joiner.
func (x *calleeIndex) Update(c *engine.Cluster, r kinds.Resource, key kinds.Key, old, current kinds.Object) {
	if r == kinds.NetworkPolicies {
		x.filePolicy(c, key, current != nil)
		return
	}
	// An object can name one Service in several places, so each is filed afresh.
	for _, object := range [...]kinds.Object{current, old} {
		switch o := object.(type) {
		case *kinds.Service:
			x.deleted.Put(key, current == nil)
			x.changed(c, key)
		case *kinds.Workload:
			for _, call := range o.Network.Calls {
				x.workloads.Remove(call.Service, o)
				x.workloads.Put(call.Service, o, object == current)
				x.changed(c, call.Service)
			}
		case kinds.Frontend:
			for _, ref := range o.BackendRefs() {
				x.frontends.Remove(ref.Service, Frontend{r, o})
				x.frontends.Put(ref.Service, Frontend{r, o}, object == current)
				x.changed(c, ref.Service)
				engine.Mark(c, Services, ref.Service)
			}
		}
	}
}

// filePolicy marks every name when a namespace gets its first policy or loses its last, so that none has to follow that.
func (x *calleeIndex) filePolicy(c *engine.Cluster, policy kinds.Key, exists bool) {
	before := len(x.policies)
	x.policies.Remove(policy.Namespace, policy)
	if x.policies.Put(policy.Namespace, policy, exists); len(x.policies) != before && !engine.AllMarked(c) {
		for service := range NamedServices(c) {
			engine.Mark(c, Callees, service)
		}
	}
}

// changed forgets the deletion of a Service that nothing names.
func (x *calleeIndex) changed(c *engine.Cluster, service kinds.Key) {
	if x.deleted.Has(service) && !x.callee(service).Named() {
		x.deleted.Remove(service)
	}
	engine.Mark(c, Callees, service)
}

func (x *calleeIndex) callee(service kinds.Key) Callee {
	_, called := x.workloads[service]
	_, routed := x.frontends[service]
	_, guarded := x.policies[service.Namespace]
	return Callee{Called: called, Routed: routed, Deleted: x.deleted.Has(service), Guarded: called && guarded || routed && len(x.policies) > 0}
}

// NamedServices yields, in no order and some twice, the members of Callees. It is not tracked.
func NamedServices(c *engine.Cluster) iter.Seq[kinds.Key] {
	x := calleesOf(c)
	return slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(x.workloads)), maps.Keys(x.frontends)))
}

// Callee is how a Service's name is used.
type Callee struct {
	// Called is set when a workload names it, and Routed when a frontend does.
	Called, Routed bool
	// Deleted is set when we saw the Service go while it was named.
	Deleted bool
	// Guarded is set when a NetworkPolicy may bear on those requests: one in its namespace or, for a route, in that of any controller.
	Guarded bool
}

// Named reports whether anything sends requests to it.
func (c Callee) Named() bool { return c.Called || c.Routed }

// CalleeOf answers for any name.
func CalleeOf(c *engine.Cluster, service kinds.Key) Callee {
	engine.ReadSubject(c, Callees, service)
	return calleesOf(c).callee(service)
}

// CallersOf returns, by name, the workloads that want pods and name a Service, which need not exist. One that names it
// in several places is there once for each. Calls to the clusterset's Service of that name are included: see Call.Zone.
// A workload that the Service selects is naming itself or its peers, and is left out.
func CallersOf(c *engine.Cluster, service kinds.Key) (callers []Caller) {
	engine.ReadSubject(c, Callees, service)
	for _, w := range kinds.ByName(calleesOf(c).workloads.Get(service)) {
		for _, call := range w.Network.Calls {
			if call.Service == service && w.Wanted > 0 && !w.Deleting() && !callsItself(c, w, call) {
				callers = append(callers, Caller{w, call})
			}
		}
	}
	return callers
}

// CallsOf returns the addresses that a workload names, without those of its own Services. w may be nil.
func CallsOf(c *engine.Cluster, w *kinds.Workload) []kinds.Call {
	if w == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(w.Network.Calls), func(call kinds.Call) bool { return callsItself(c, w, call) })
}

func callsItself(c *engine.Cluster, w *kinds.Workload, call kinds.Call) bool {
	if call.Service.Namespace != w.Namespace {
		return false
	}
	s := engine.Get[*kinds.Service](c, kinds.Services, call.Service)
	return s == nil && call.Service.Name == w.Name || s != nil && s.Selector != "" && w.PodLabels.Contains(s.Selector)
}

// FrontendsOf returns what sends requests to a Service, in a fixed order.
func FrontendsOf(c *engine.Cluster, service kinds.Key) []Frontend {
	engine.ReadSubject(c, Services, service)
	return slices.SortedFunc(calleesOf(c).frontends.Get(service), func(a, b Frontend) int {
		return cmp.Or(cmp.Compare(a.Resource, b.Resource), a.Metadata().Compare(b.Metadata().Key))
	})
}

// UsedBy is a line of evidence, if anything sends requests to the Service.
func UsedBy(frontends []Frontend) []string {
	if len(frontends) == 0 {
		return nil
	}
	names := make([]string, len(frontends))
	for i, f := range frontends {
		names[i] = f.Resource.Info().Kind + " " + f.Metadata().Name
	}
	return []string{"Requests come to it from " + words.List(names) + "."}
}
