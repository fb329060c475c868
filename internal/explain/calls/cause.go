package calls

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/causes"
	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/reasons"
	"github.com/kubectl-fleet/kubectl-fleet/internal/health"
	"github.com/kubectl-fleet/kubectl-fleet/internal/joins"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/rule"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
)

// A callee that failed more than laterThanCaller after its caller, or more than earlierThanCaller before it, is not the cause.
const laterThanCaller, earlierThanCaller = 2 * time.Minute, time.Hour

var (
	// vagueCauses say that a program fails, and not why.
	vagueCauses = []event.FindingCause{causes.ContainerCrashed, causes.InitContainerWaiting, causes.ProbeFailing, causes.ProbeNoListener, causes.ProbeUnhealthy,
		causes.ProbeTimeout, event.Unexplained}
	// ConnectionCauses are those that a failing callee gives its caller's log.
	ConnectionCauses = []event.FindingCause{causes.NameNotResolved, causes.DNSUnreachable, causes.ConnectionRefused, causes.ConnectionTimedOut, causes.DependencyUnavailable}
)

// Cause makes a pod's failure the effect of something broken that it calls, if its own explanation leaves room for that.
func Cause(j *rule.Judgement, pod *kinds.Pod, own rule.Explanation) rule.Explanation {
	if own.CausedBy != nil || !slices.Contains(vagueCauses, own.Cause) && !slices.Contains(ConnectionCauses, own.Cause) {
		return own
	}
	w := joins.HeldWorkload(j.Cluster, pod.Namespace, pod.Workload())
	if w == nil {
		return own
	}
	// A log that names the culprit rules out the others.
	suspected := func(culprit string) bool { return own.Shared == "" || own.Shared == culprit }
	for _, call := range joins.CallsOf(j.Cluster, w) {
		if call.Zone == kinds.ClustersetZone || !suspected("service "+call.Service.String()) || !failsIn(j, pod, call.Container) {
			continue
		}
		f := Broken(j, w, call.Service)
		if f != nil && (call.Init || own.Shared != "" || coincides(j, f, pod)) && !leadsBack(j, call.Service, w) {
			return effectOf(f, own, "needs "+call.Service.Name+": "+f.Brief, fmt.Sprintf("Service %s, named in %s, is broken (%s)", call.Service, call.Where(), f.Brief))
		}
	}
	if f := rule.Alarming(j.FindingOf(Callers, joins.WorkloadKey(w.Namespace, w.AsOwner()))); f != nil && !strings.HasPrefix(own.Shared, "host ") {
		return effectOf(f, own, f.Brief, "the workload cannot reach what it calls ("+f.Brief+")")
	}
	aboutNames := own.Cause == causes.NameNotResolved || own.Cause == causes.DNSUnreachable
	if f := BrokenDNS(j, w); f != nil && (aboutNames || own.Shared == "" && coincides(j, f, pod)) {
		return effectOf(f, own, "cannot look up names", "it cannot reach the cluster's DNS ("+f.Brief+")")
	}
	return own
}

func effectOf(f *event.Finding, own rule.Explanation, brief, because string) rule.Explanation {
	if slices.Contains(vagueCauses, own.Cause) {
		own.Cause = causes.DependencyDown
	}
	own.CausedBy, own.Shared, own.Fix, own.Lasting = f, "", "", true
	own.Brief, own.Because = brief, words.Join(", and ", own.Because, because)
	own.Advice = fmt.Sprintf("Mend %s %s first. Restarting these pods does not help.", f.Object.Kind, f.Object.Path())
	return own
}

// Broken returns the finding that keeps a workload from being served by a Service, or nil.
func Broken(j *rule.Judgement, caller *kinds.Workload, service kinds.Key) *event.Finding {
	var found *event.Finding
	for _, subjects := range []*rule.Subjects{joins.Services, joins.Callees} {
		for f := range j.FindingsIn(j.Cluster, subjects, service) {
			hits := f.Loss.State == event.Down
			if f.Reason == reasons.TrafficDenied {
				hits = slices.Contains(f.Related, caller.Ref())
			}
			if hits && f.Severity != event.Info && (found == nil || f.ID < found.ID) {
				found = f
			}
		}
	}
	return found
}

// BrokenDNS returns the finding that keeps a workload from looking up names, or nil.
func BrokenDNS(j *rule.Judgement, w *kinds.Workload) *event.Finding {
	flow, asks := ToDNS(j.Cluster, w)
	// The network plugin and the like are what the DNS itself needs.
	if !asks || health.SystemNamespace(w.Namespace) {
		return nil
	}
	for _, namespace := range []string{w.Namespace, flow.To.Service.Namespace} {
		for f := range j.FindingsIn(j.Cluster, PolicyNamespaces, kinds.Key{Namespace: namespace}) {
			if f.Severity != event.Info && (f.Foundation != "" || slices.Contains(f.Related, w.Ref())) {
				return f
			}
		}
	}
	return Broken(j, w, flow.To.Service)
}

// coincides keeps an old, unrelated fault of a callee from taking the blame for a new one of its caller, and the reverse.
func coincides(j *rule.Judgement, cause *event.Finding, pod *kinds.Pod) bool {
	failed := j.Local(health.FailingSince(j, pod))
	return cause.SinceUnknown || failed.IsZero() || cause.Since.Before(failed.Add(laterThanCaller)) && cause.Since.After(failed.Add(-earlierThanCaller))
}

// leadsBack reports whether a Service in turn calls a workload, through Services that are down. Of those that wait
// for each other, none can be called the cause.
func leadsBack(j *rule.Judgement, service kinds.Key, to *kinds.Workload) bool {
	queue := []kinds.Key{service}
	for at := 0; at < len(queue); at++ {
		s := joins.ServiceOf(j.Cluster, queue[at])
		if s == nil || s.Unready.Len() == 0 {
			continue
		}
		for _, w := range joins.WorkloadsBehind(j.Cluster, s) {
			if w == to || len(queue) > joins.MostCompared {
				return true
			}
			for _, call := range w.Network.Calls {
				if !slices.Contains(queue, call.Service) {
					queue = append(queue, call.Service)
				}
			}
		}
	}
	return false
}
