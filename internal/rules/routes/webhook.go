package routes

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/causes"
	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/reasons"
	"github.com/kubectl-fleet/kubectl-fleet/internal/explain/quote"
	"github.com/kubectl-fleet/kubectl-fleet/internal/health"
	"github.com/kubectl-fleet/kubectl-fleet/internal/joins"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/rule"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
)

// Webhooks finds the admission webhooks of one kind that fail closed and have no backend.
func Webhooks(r kinds.Resource) *rule.Rule {
	return &rule.Rule{
		Name: r.Info().Plural, Pane: event.Endpoints, Subjects: rule.EveryObject(r), Requires: []event.Reason{reasons.NoReadyEndpoints},
		Needs:   []kinds.Resource{r, kinds.Services, kinds.EndpointSlices},
		Judge:   func(j *rule.Judgement, key kinds.Key) { judgeWebhooks(j, r, key) },
		Reasons: []event.Reason{reasons.WebhookDown},
	}
}

// APIServices finds an aggregated API that is not served.
var APIServices = &rule.Rule{
	Name: "API services", Pane: event.Endpoints, Subjects: rule.EveryObject(kinds.APIServices), Judge: judgeAPIService,
	Requires: []event.Reason{reasons.NoReadyEndpoints},
	Needs:    []kinds.Resource{kinds.APIServices, kinds.Services, kinds.EndpointSlices},
	Reasons:  []event.Reason{reasons.APIServiceDown},
}

var noBackendsWatch = rule.NewStopwatch()

// whyUnanswered explains a backend that is missing or empty, and fills in f for that. Otherwise it returns nil.
func whyUnanswered(j *rule.Judgement, r kinds.Resource, frontend kinds.Frontend, ref kinds.BackendRef, f *event.Finding) *rule.Explanation {
	if dead, _ := deadBackends(j, ref); len(dead) > 0 {
		dead[0].start(j, frontend, f)
		why := dead[0].explain(j, r)
		why.Because = "it calls " + why.Because
		return &why
	}
	s := joins.ServiceOf(j.Cluster, ref.Service)
	if s == nil || s.Object == nil || s.Object.Selector == "" || s.Ready() > 0 || s.ReadyPods > 0 || !j.Known(kinds.Pods, s.Key.Namespace) || isIdle(j, s) {
		return nil
	}
	f.Cause, f.Related = causes.NoBackends, []event.Ref{s.Ref()}
	if root := j.FindingOf(joins.Services, ref.Service, reasons.NoReadyEndpoints); root != nil {
		if f.Cause, f.CausedBy, f.Since = root.Cause, root.ID, health.SinceOf(root); root.Severity == event.Info {
			f.Severity = event.Info
		}
		return &rule.Explanation{Brief: "no backend (" + root.Brief + ")", Because: fmt.Sprintf("its Service %s has no ready endpoint (%s)", ref.Service, root.Brief),
			Advice: root.Advice, Check: root.Check}
	}
	f.Since = cmp.Or(j.SawBegin(noBackendsWatch, kinds.Pods, kinds.Services), health.Since(j, s.SlicesChanged(), frontend.Metadata().Created, s.Object.Created))
	if !health.Settled(j, f.Since) {
		f.Severity = event.Info
	}
	return &rule.Explanation{Brief: "no backend", Because: fmt.Sprintf("its Service %s has no pods", ref.Service),
		Advice: "Start its workload again.", Check: j.Kubectl(ref.Service.Namespace, "get", "deployments,pods")}
}

func isIdle(j *rule.Judgement, s *joins.Service) bool {
	return s != nil && health.IdleWithoutNodes(j, s, slices.Collect(s.Unready.All()))
}

// judgeWebhooks reports the worst of a configuration's webhooks.
func judgeWebhooks(j *rule.Judgement, r kinds.Resource, key kinds.Key) {
	webhooks := rule.Get[*kinds.Webhooks](j.Cluster, r, key)
	if webhooks == nil || webhooks.Deleting() {
		return
	}
	var worst event.Finding
	var t rule.Text
	for i, ref := range webhooks.Backends {
		f := event.Finding{Reason: reasons.WebhookDown, Severity: event.Critical, Object: r.Ref(&webhooks.Meta)}
		why := whyUnanswered(j, r, webhooks, ref, &f)
		if why == nil {
			continue
		}
		blocks, most := blockedBy(j, webhooks.Scopes[i])
		if most.Rank() < f.Severity.Rank() {
			f.Severity = most
		}
		if f.Severity.Rank() > worst.Severity.Rank() {
			why.Advice += " If its server was uninstalled, delete the " + f.Object.Kind + "."
			worst, t = f, why.Tell(rule.Text{Summary: "The admission webhook " + ref.Via + " fails closed and cannot answer",
				Evidence: []string{fmt.Sprintf("%s %s has failurePolicy: Fail for %s, and calls Service %s.", f.Object.Kind, key.Name, ref.Via, ref.Service)}})
			t.Summary += " " + blocks
		}
	}
	if worst.Severity != "" {
		j.Alarm(worst, t, rule.Basis{Resource: r, Key: key})
	}
}

func judgeAPIService(j *rule.Judgement, key kinds.Key) {
	api := rule.Get[*kinds.APIService](j.Cluster, kinds.APIServices, key)
	if api == nil || api.Deleting() || len(api.Backends) == 0 || api.Available.True() {
		return
	}
	ref, available := api.Backends[0], api.Available
	f := event.Finding{Reason: reasons.APIServiceDown, Severity: event.Warning, Object: kinds.APIServices.Ref(&api.Meta)}
	why := whyUnanswered(j, kinds.APIServices, api, ref, &f)
	if why == nil {
		if !available.False() || isIdle(j, joins.ServiceOf(j.Cluster, ref.Service)) {
			return
		}
		began := max(api.Created, available.Since)
		if f.Cause, f.Since = causes.BackendUnreachable, j.Local(began); available.Reason != "FailedDiscoveryCheck" {
			f.Cause = causes.NoBackends
		}
		if j.InGrace(began) {
			f.Severity = event.Info
		}
		why = &rule.Explanation{Brief: "not available: " + available.Reason, Check: j.Kubectl("", "describe", "apiservice", key.Name),
			Because: strings.TrimSuffix("the API server reports "+words.Join(": ", available.Reason, available.Message), "."),
			Advice:  "Check that the control plane can reach the pods' port through any firewall or NetworkPolicy, and read their log."}
	}
	if why.Advice += " If its server was uninstalled, delete the APIService."; available.Type != "" {
		why.Evidence = []string{"It has " + quote.Condition(available) + quote.Since(available.Since) + "."}
	}
	j.Alarm(f, why.Tell(rule.Text{
		Summary: "The API " + key.Name + " is not served", Evidence: []string{fmt.Sprintf("The APIService points at Service %s.", ref.Service)},
		Inferred: []string{"Its clients fail, such as autoscalers for a metrics API, and no namespace can finish deleting."},
	}), rule.Basis{Resource: kinds.APIServices, Key: key})
}

// blockedBy says which writes a webhook that cannot answer refuses, and how bad that is at most. Only one that
// is asked about pods keeps workloads from running.
func blockedBy(j *rule.Judgement, scope kinds.WebhookScope) (string, event.Severity) {
	text, most := "Writes to "+words.ListAtMost(scope.Resources, 3), event.Warning
	if scope.Pods {
		most = event.Critical
	}
	if selector := selectorOf(scope.Namespaces); !selector.Empty() && j.Known(kinds.Namespaces, "") {
		var names []string
		for namespace := range rule.Every[*kinds.Namespace](j.Cluster, kinds.Namespaces) {
			// The API server sets this label, which an old or trimmed object may lack.
			has := labels.Merge(namespace.Labels.Map(), labels.Set{corev1.LabelMetadataName: namespace.Name})
			if leavesOut := j.Options().LeavesOut; selector.Matches(has) && (leavesOut == nil || !leavesOut(namespace.Name)) {
				names = append(names, namespace.Name)
			}
		}
		if slices.Sort(names); len(names) == 0 {
			return "Its namespaceSelector matches no namespace in view, so it refuses nothing there.", event.Info
		}
		text += " in " + words.Agree(len(names), "namespace ", "namespaces ") + words.ListAtMost(names, 3)
	} else if !selector.Matches(labels.Set{}) {
		text, most = text+" in namespaces with "+selector.String(), event.Warning
	}
	if selector := selectorOf(scope.Objects); !selector.Matches(labels.Set{}) {
		if text += ", if they have " + selector.String() + ","; !selectsWorkload(j, selector) {
			most = event.Warning
		}
	}
	return text + " are refused.", most
}

// selectorOf takes an unset or invalid selector for one that matches all, so that nothing is hidden.
func selectorOf(selector *metav1.LabelSelector) labels.Selector {
	if parsed, err := metav1.LabelSelectorAsSelector(selector); err == nil && selector != nil {
		return parsed
	}
	return labels.Everything()
}

func selectsWorkload(j *rule.Judgement, selector labels.Selector) bool {
	for _, r := range joins.WorkloadResources {
		for w := range rule.Every[*kinds.Workload](j.Cluster, r) {
			if selector.Matches(labels.Set(w.PodLabels.Map())) {
				return true
			}
		}
	}
	return false
}
