package routes

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/causes"
	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/reasons"
	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/signatures"
	"github.com/kubectl-fleet/kubectl-fleet/internal/explain/quote"
	"github.com/kubectl-fleet/kubectl-fleet/internal/health"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/rule"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
)

// Ingresses finds an Ingress that names what does not exist, or that no controller takes.
var Ingresses = &rule.Rule{
	Name: "ingresses", Pane: event.Endpoints, Subjects: rule.EveryObject(kinds.Ingresses), Judge: judgeIngress,
	Needs:   []kinds.Resource{kinds.Ingresses, kinds.Services},
	Reads:   []kinds.Resource{kinds.IngressClasses},
	Reasons: []event.Reason{reasons.RouteBroken},
}

var ingressErrors = rule.WatchEvents(kinds.Ingresses, "FailedBuildModel", "FailedDeployModel", "FailedLoadGroupID", "Rejected", "Translate", "BadConfig")

func judgeIngress(j *rule.Judgement, key kinds.Key) {
	ingress := rule.Get[*kinds.Ingress](j.Cluster, kinds.Ingresses, key)
	if ingress == nil || ingress.Deleting() || judgeBackends(j, kinds.Ingresses, ingress) || ingress.Addressed {
		return
	}
	f := event.Finding{Reason: reasons.RouteBroken, Severity: event.Warning, Object: kinds.Ingresses.Ref(&ingress.Meta), Since: health.Since(j, ingress.Written, ingress.Created)}
	var t rule.Text
	if refusal := refusalOf(j, ingress); refusal != nil {
		why, _ := signatures.Match(signatures.LoadBalancer, refusal.Message)
		f.Cause, t = cmp.Or(why.Cause, causes.RouteNotAccepted), rule.Text{
			Brief:    cmp.Or(why.Brief, "not accepted: "+refusal.Reason),
			Summary:  fmt.Sprintf("Ingress %s has no address, because %s.", key, cmp.Or(why.Because, "its controller reports: "+refusal.Message)),
			Evidence: []string{quote.Event(refusal)}, Advice: cmp.Or(why.Advice, "Fix what the Event names."), Check: j.Kubectl(key.Namespace, "describe", "ingress", key.Name),
		}
	} else if classes, lacks := lacksClass(j, ingress); lacks {
		f.Cause, t = causes.IngressClassMissing, wordMissingClass(j, ingress, classes)
	} else {
		return
	}
	if j.InGrace(ingress.Created) {
		f.Severity = event.Info
	}
	j.Alarm(f, t, rule.Basis{Resource: kinds.Ingresses, Key: key})
}

// refusalOf is the controller's latest complaint. Some give theirs a reason that is too common to watch, such as Sync.
func refusalOf(j *rule.Judgement, ingress *kinds.Ingress) *kinds.CoreEvent {
	if events := j.Events(ingressErrors, &ingress.Meta); len(events) > 0 {
		return events[0]
	}
	if !j.WorthFetching((ingress.Claimed || ingress.AnnotatedClass != "") && !j.InGrace(ingress.Created)) {
		return nil
	}
	events, _ := j.FetchEvents("Ingress", &ingress.Meta)
	if at := slices.IndexFunc(events, func(e *kinds.CoreEvent) bool { return e.Warning }); at >= 0 {
		return events[at]
	}
	return nil
}

// lacksClass also names the classes that there are.
func lacksClass(j *rule.Judgement, in *kinds.Ingress) (classes []string, lacks bool) {
	if in.AnnotatedClass != "" || in.Claimed || !j.Sees("", kinds.IngressClasses) || !j.Known(kinds.IngressClasses, "") || j.Unserved(kinds.IngressClasses) {
		return nil, false
	}
	for _, class := range kinds.ByName(rule.Every[*kinds.IngressClass](j.Cluster, kinds.IngressClasses)) {
		if class.Name == in.Class || class.Default && in.Class == "" {
			return nil, false
		}
		classes = append(classes, class.Name)
	}
	// Where there is no class at all, a controller such as GKE's takes the Ingresses that name none.
	return classes, in.Class != "" || len(classes) > 0
}

func wordMissingClass(j *rule.Judgement, in *kinds.Ingress, classes []string) rule.Text {
	t := rule.Text{
		Brief:    "no IngressClass " + in.Class,
		Summary:  fmt.Sprintf("No controller has taken Ingress %s: its ingressClassName %s does not exist.", in.Key, in.Class),
		Evidence: []string{"It has no address.", "The cluster has " + words.Agree(len(classes), "the class ", "the classes ") + words.List(classes) + "."},
		Advice:   "Set its ingressClassName to a class that exists, or install that class's controller.", Check: j.Kubectl("", "get", "ingressclasses"),
	}
	if len(classes) == 0 {
		t.Evidence[1] = "The cluster has no IngressClass."
	}
	if in.Class == "" {
		t.Brief, t.Summary = "no ingressClassName", fmt.Sprintf("No controller has taken Ingress %s: it has no ingressClassName, and no IngressClass is the default.", in.Key)
	}
	return t
}
