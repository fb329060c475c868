package routes

import (
	"cmp"
	"fmt"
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

type addressless struct {
	service *kinds.Service
	// complaint is the controller's error, and evidence where that stands.
	complaint, evidence string
	why                 signatures.Result
	working, lost       bool
	// hosts is why the pods that hold its ports on the nodes do not run, where the controller makes such pods.
	hosts rule.Explanation
}

func judgeLoadBalancer(j *rule.Judgement, key kinds.Key) {
	s := joins.ServiceOf(j.Cluster, key)
	if s == nil || s.Object == nil || s.Object.Type != corev1.ServiceTypeLoadBalancer || s.Object.Addressed || s.Object.ExternalIPs || s.Object.Deleting() ||
		mcs.IsFederationAPI(s.Object) {
		return
	}
	a := addressless{service: s.Object, lost: s.History.LostAddress, working: len(j.Events(loadBalancerWork, &s.Object.Meta)) > 0}
	f := event.Finding{Reason: reasons.LoadBalancerPending, Severity: event.Warning, Object: s.Ref(), Cause: causes.LoadBalancerControllerSilent,
		Since: cmp.Or(j.SawBegin(addresslessWatch, kinds.Services), health.Since(j, balancer(s.Object).Written, s.Object.Created))}
	if events := j.Events(loadBalancerErrors, &s.Object.Meta); len(events) > 0 {
		a.complaint, a.evidence = events[0].Message, quote.Event(events[0])
	} else if c := balancer(s.Object).Refusal; c != nil {
		a.complaint, a.evidence = words.Join(": ", c.Reason, c.Message), "It has "+quote.Condition(*c)+"."
	}
	recognised := false
	if a.complaint != "" {
		a.why, recognised = signatures.Match(signatures.LoadBalancer, a.complaint)
		f.Cause = cmp.Or(a.why.Cause, causes.LoadBalancerFailed)
	} else if a.hosts = whyNoHosts(j, s.Object); a.hosts.Found() {
		a.hosts.Explain(&f)
	} else if a.working {
		f.Cause = event.Unexplained
	}
	switch {
	case a.lost:
		f.Severity, f.Loss = event.Critical, event.Loss{State: event.Down, Desired: s.Selected, Outlook: event.OutlookUnknown}
	case (!recognised || a.why.Passes) && j.InGraceSince(f.Since):
		f.Severity = event.Info
	}
	j.Alarm(f, a, rule.Basis{Resource: kinds.Services, Key: key})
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

func whyNoHosts(j *rule.Judgement, s *kinds.Service) rule.Explanation {
	for _, w := range hostsOf.Get(j.Cluster, s.Name) {
		if namespace := w.Labels.Get("svccontroller.k3s.cattle.io/svcnamespace"); namespace != "" && namespace != s.Namespace {
			continue
		}
		if groups := pods.WhyEach(j, health.OfWorkload(j, w.Namespace, kinds.Owner{Kind: w.Kind, Name: w.Name}).Unready); len(groups) > 0 {
			why := groups[0].Explanation
			why.Because = "the pods of DaemonSet " + w.String() + ", which would take its traffic on the nodes, do not run: " + why.Because
			why.Evidence, why.CausedBy = append([]string{groups[0].Line()}, why.Evidence...), cmp.Or(j.AlarmOn(kinds.DaemonSets.Ref(&w.Meta)), why.CausedBy)
			return why
		}
	}
	return rule.Explanation{}
}

func (a addressless) Word(kubectl rule.Kubectl) rule.Text {
	s := a.service
	t := rule.Text{Brief: "load balancer has no address", Evidence: []string{"Its status.loadBalancer is empty."}, Check: kubectl(s.Namespace, "describe", "service", s.Name)}
	because := "no load balancer controller has answered it"
	t.Advice = "Check that the cloud controller manager runs. A cluster outside a cloud needs a controller such as MetalLB, or a NodePort Service."
	switch {
	case a.complaint != "":
		t.Brief = "no address: " + cmp.Or(a.why.Brief, "the controller fails")
		because = cmp.Or(a.why.Because, "its controller reports: "+strings.TrimSuffix(a.complaint, "."))
		t.Evidence, t.Advice = append(t.Evidence, a.evidence), cmp.Or(a.why.Advice, "Fix what the controller's error names. It retries by itself.")
	case a.hosts.Found():
		t.Summary = fmt.Sprintf("The LoadBalancer %s has no external address", s.Key)
		return a.hosts.Tell(t)
	case !a.working && balancer(s).Class != "":
		because = "no controller has answered for its loadBalancerClass " + balancer(s).Class
		t.Advice = "Install or start the controller for that class, or correct it. The cloud's own controller ignores a Service that names a class."
	case a.working:
		because, t.Advice = "its controller has begun and not finished, which is unexplained", "Read the cloud controller manager's log."
	}
	if a.lost {
		t.Evidence = append(t.Evidence, "It had an address before.")
	}
	t.Summary = fmt.Sprintf("The LoadBalancer %s has no external address, because %s.", s.Key, because)
	return t
}
