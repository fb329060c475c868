package routes

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/causes"
	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/reasons"
	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/signatures"
	"github.com/kubectl-fleet/kubectl-fleet/internal/explain/pods"
	"github.com/kubectl-fleet/kubectl-fleet/internal/explain/quote"
	"github.com/kubectl-fleet/kubectl-fleet/internal/health"
	"github.com/kubectl-fleet/kubectl-fleet/internal/joins"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/mcs"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/rule"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
)

// LoadBalancers finds a Service that nothing outside can reach.
var LoadBalancers = &rule.Rule{
	Name: "load balancers", Pane: event.Endpoints, Subjects: joins.Services, Judge: judgeLoadBalancer,
	Needs:   []kinds.Resource{kinds.Services},
	Reasons: []event.Reason{reasons.LoadBalancerPending},
}

var (
	loadBalancerErrors = rule.WatchEvents(kinds.Services, "SyncLoadBalancerFailed", "CreatingLoadBalancerFailed", "AllocationFailed",
		"UnAvailableLoadBalancer", "FailedBuildModel", "FailedDeployModel")
	loadBalancerWork = rule.WatchEvents(kinds.Services, "EnsuringLoadBalancer")
	addresslessWatch = rule.NewStopwatch()
)

func judgeLoadBalancer(j *rule.Judgement, key kinds.Key) {
	s := joins.ServiceOf(j.Cluster, key)
	if s == nil || s.Object == nil || s.Object.Type != corev1.ServiceTypeLoadBalancer || s.Object.Addressed || s.Object.ExternalIPs || s.Object.Deleting() ||
		mcs.IsFederationAPI(s.Object) {
		return
	}
	f := event.Finding{Reason: reasons.LoadBalancerPending, Severity: event.Warning, Object: s.Ref(),
		Since: cmp.Or(j.SawBegin(addresslessWatch, kinds.Services), health.Since(j, balancer(s.Object).Written, s.Object.Created))}
	why := whyNoAddress(j, s.Object)
	switch why.Explain(&f); {
	case s.History.LostAddress:
		f.Severity, f.Loss = event.Critical, event.Loss{State: event.Down, Desired: s.Selected, Outlook: event.OutlookUnknown}
		why.Evidence = append(slices.Clip(why.Evidence), "It had an address before.")
	case !why.Lasting && j.InGraceSince(f.Since):
		f.Severity = event.Info
	}
	j.Alarm(f, why.Tell(rule.Text{
		Brief: "load balancer has no address", Summary: fmt.Sprintf("The LoadBalancer %s has no external address", key),
		Evidence: []string{"Its status.loadBalancer is empty."}, Check: j.Kubectl(key.Namespace, "describe", "service", key.Name),
	}), rule.Basis{Resource: kinds.Services, Key: key})
}

func whyNoAddress(j *rule.Judgement, s *kinds.Service) rule.Explanation {
	if events := j.Events(loadBalancerErrors, &s.Meta); len(events) > 0 {
		return controllerError(events[0].Message, quote.Event(events[0]))
	}
	if c := balancer(s).Refusal; c != nil && c.Reason+c.Message != "" {
		return controllerError(words.Join(": ", c.Reason, c.Message), "It has "+quote.Condition(*c)+".")
	}
	switch why := whyNoHosts(j, s); {
	case why.Found():
		return why
	case len(j.Events(loadBalancerWork, &s.Meta)) > 0:
		return rule.Explanation{Cause: event.Unexplained, Because: "its controller has begun and not finished, which is unexplained", Advice: "Read the cloud controller manager's log."}
	case balancer(s).Class != "":
		return rule.Explanation{Cause: causes.LoadBalancerControllerSilent, Because: "no controller has answered for its loadBalancerClass " + balancer(s).Class,
			Advice: "Install or start the controller for that class, or correct it. The cloud's own controller ignores a Service that names a class."}
	}
	return rule.Explanation{Cause: causes.LoadBalancerControllerSilent, Because: "no load balancer controller has answered it", Advice: installController}
}

const installController = "Check that the cloud controller manager runs. A cluster outside a cloud needs a controller such as MetalLB, or a NodePort Service."

func controllerError(message, evidence string) rule.Explanation {
	match, recognised := signatures.Match(signatures.LoadBalancer, message)
	return rule.Explanation{
		Cause: cmp.Or(match.Cause, causes.LoadBalancerFailed), Lasting: recognised && !match.Passes, Brief: "no address: " + cmp.Or(match.Brief, "the controller fails"),
		Because: cmp.Or(match.Because, "its controller reports: "+strings.TrimSuffix(message, ".")), Evidence: []string{evidence},
		Advice: cmp.Or(match.Advice, "Fix what the controller's error names. It retries by itself."),
	}
}

func balancer(s *kinds.Service) *kinds.Balancer { return cmp.Or(s.Balancer, &kinds.Balancer{}) }

// hostsOf files the DaemonSets that ServiceLB makes, "svclb-NAME" with the start of a UID, under their Service's name.
var hostsOf = rule.NewIndex(func(w *kinds.Workload) []string {
	name, is := strings.CutPrefix(w.Name, "svclb-")
	if !is {
		return nil
	}
	return []string{name, name[:max(0, strings.LastIndexByte(name, '-'))]}
}, kinds.DaemonSets)

// whyNoHosts is why the pods that hold its ports on the nodes do not run, where the controller makes such pods.
func whyNoHosts(j *rule.Judgement, s *kinds.Service) rule.Explanation {
	for _, w := range hostsOf.Get(j.Cluster, s.Name) {
		if namespace := w.Labels.Get("svccontroller.k3s.cattle.io/svcnamespace"); namespace != "" && namespace != s.Namespace {
			continue
		}
		if groups := pods.WhyEach(j, health.OfWorkload(j, w.Namespace, w.AsOwner()).Unready); len(groups) > 0 {
			why := groups[0].Explanation
			why.Because = "the pods of DaemonSet " + w.String() + ", which would take its traffic on the nodes, do not run: " + why.Because
			why.Evidence, why.CausedBy = append([]string{groups[0].Line()}, why.Evidence...), cmp.Or(j.AlarmOn(kinds.DaemonSets.Ref(&w.Meta)), why.CausedBy)
			why.Lasting, why.Advice = false, cmp.Or(why.Advice, installController)
			return why
		}
	}
	return rule.Explanation{}
}
