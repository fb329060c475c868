// Package calls follows requests from one workload to another: who needs a Service, whether NetworkPolicies let them
// through, and whether something that a failing pod calls is the cause.
package calls

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-fleet/kubectl-fleet/internal/health"
	"github.com/kubectl-fleet/kubectl-fleet/internal/joins"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/rule"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
)

var (
	// CallerIndex files, under joins.WorkloadKey, the workloads that name an address or define a variable twice.
	CallerIndex = rule.NewIndex(func(w *kinds.Workload) []kinds.Key {
		if len(w.Network.Calls)+len(w.Network.Settings().Redefined) == 0 {
			return nil
		}
		return []kinds.Key{joins.WorkloadKey(w.Namespace, w.AsOwner())}
	}, joins.WorkloadResources...)
	// Callers are its keys.
	Callers = rule.EveryKey(CallerIndex)
	// BrokenCall is given for one of Callers whose finding is about one address.
	BrokenCall = rule.NewResult[kinds.Call]()
	// PolicyNamespaces are the namespaces that have a NetworkPolicy.
	PolicyNamespaces = rule.EveryKey(joins.PoliciesIn)
)

// Needing returns the callers that need this cluster's Service now, and whether one of them is failing.
// One that names it only in an init container needs it only while a pod waits there.
func Needing(j *rule.Judgement, service kinds.Key) (callers []joins.Caller, failing bool) {
	for _, caller := range joins.CallersOf(j.Cluster, service) {
		if caller.Zone == kinds.ClustersetZone {
			continue
		}
		fails := Fails(j, caller)
		if failing = failing || fails; fails || !caller.Init {
			callers = append(callers, caller)
		}
	}
	return callers, failing
}

// Fails reports whether the container that names an address has run, in some pod, and does not work.
func Fails(j *rule.Judgement, caller joins.Caller) bool {
	return slices.ContainsFunc(health.OfWorkload(j, caller.Workload.Namespace, caller.Workload.AsOwner()).Unready, func(pod *kinds.Pod) bool {
		return failsIn(j, pod, caller.Container)
	})
}

func failsIn(j *rule.Judgement, pod *kinds.Pod, container string) bool {
	if pod.Trouble == nil {
		return false
	}
	return slices.ContainsFunc(pod.Trouble.Containers, func(c kinds.Container) bool {
		ran := slices.Contains([]string{"", "Error", "CrashLoopBackOff"}, c.Reason) && c.Last.Reason != "OOMKilled"
		return c.Name == container && ran && (c.Restarts > 0 || health.Lasted(j, pod.Created, health.OrdinaryStart))
	})
}

// Name is "Deployment web", with its namespace if that is not the reader's.
func Name(w *kinds.Workload, namespace string) string {
	if w.Namespace == namespace {
		return w.Kind + " " + w.Name
	}
	return w.Kind + " " + w.String()
}

// NamedBy is a line of evidence for each of the first few callers.
func NamedBy(callers []joins.Caller) (lines []string) {
	const mostListed = 4
	for _, caller := range callers[:min(len(callers), mostListed)] {
		lines = append(lines, fmt.Sprintf("%s names it in %s.", Name(caller.Workload, caller.Service.Namespace), caller.Where()))
	}
	if more := len(callers) - len(lines); more > 0 {
		lines = append(lines, "It is named in "+words.Count(more, "more place")+".")
	}
	return lines
}

// Names lists the callers' workloads.
func Names(callers []joins.Caller) []string {
	names := make([]string, len(callers))
	for i, caller := range callers {
		names[i] = caller.Workload.Name
	}
	return slices.Compact(names)
}

// Related are the callers' workloads.
func Related(callers []joins.Caller) []event.Ref {
	refs := make([]event.Ref, len(callers))
	for i, caller := range callers {
		refs[i] = caller.Workload.Ref()
	}
	return slices.Compact(refs)
}

// HasPort reports whether a call can reach a port of a Service. Those of a headless one or an alias do not limit it.
func HasPort(s *kinds.Service, port int32) bool {
	return port == 0 || s.Headless || s.Type == corev1.ServiceTypeExternalName || len(s.Ports) == 0 ||
		slices.ContainsFunc(s.Ports, func(p kinds.Port) bool { return p.Port == port })
}

// BypassesClusterDNS reports whether a workload's dnsPolicy sends its queries to a resolver that is not the cluster's.
// With nameservers of its own, that is known only where the cluster's DNS is seen.
func BypassesClusterDNS(c *rule.Cluster, w *kinds.Workload) (bypasses, certain bool) {
	settings := w.Network.Settings()
	if settings.DNSPolicy == "" {
		return false, true
	}
	dns := joins.ClusterDNS(c)
	for _, server := range settings.Nameservers {
		// A cache on the node, or in the pod, forwards to the cluster's DNS.
		if address, _ := netip.ParseAddr(server); address.IsLoopback() || strings.HasPrefix(server, "169.254.2") || dns != nil && dns.ClusterIP == server {
			return false, true
		}
	}
	return true, dns != nil || !slices.ContainsFunc(settings.Nameservers, func(server string) bool {
		address, _ := netip.ParseAddr(server)
		return address.IsPrivate()
	})
}
