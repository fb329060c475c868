package routes

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/causes"
	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/reasons"
	"github.com/kubectl-fleet/kubectl-fleet/internal/explain/quote"
	"github.com/kubectl-fleet/kubectl-fleet/internal/health"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/rule"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
)

// Gateways finds a Gateway, or a listener of one, that takes no traffic.
var Gateways = &rule.Rule{
	Name: "gateways", Pane: event.Endpoints, Subjects: rule.EveryObject(kinds.Gateways), Judge: judgeGateway,
	Needs:   []kinds.Resource{kinds.Gateways},
	Reasons: []event.Reason{reasons.GatewayNotReady},
}

// Routes finds the Gateway API routes of one kind that do not lead to their Services.
func Routes(r kinds.Resource) *rule.Rule {
	return &rule.Rule{
		Name: r.Info().Plural, Pane: event.Endpoints, Subjects: rule.EveryObject(r), Reasons: []event.Reason{reasons.RouteBroken},
		Needs: []kinds.Resource{r, kinds.Services}, Requires: []event.Reason{reasons.GatewayNotReady},
		Judge: func(j *rule.Judgement, key kinds.Key) {
			if route := rule.Get[*kinds.Route](j.Cluster, r, key); route != nil && !route.Deleting() && !judgeBackends(j, r, route) {
				judgeParents(j, r, route)
			}
		},
	}
}

// refusal is what a controller says against a Gateway or a route. Its condition is zero if it has said nothing.
type refusal struct {
	object event.Ref
	// part is "Gateway ns/name" for a route, and for a Gateway "listener NAME" or empty.
	part      string
	condition kinds.Condition
	cause     event.FindingCause
	lag       kinds.StatusLag
}

func firstFalse(conditions kinds.Conditions, types ...string) kinds.Condition {
	for _, t := range types {
		if c := conditions.Get(t); c.False() {
			return c
		}
	}
	return kinds.Condition{}
}

func causeOf(c kinds.Condition, otherwise event.FindingCause) event.FindingCause {
	return cmp.Or(map[string]event.FindingCause{
		"RefNotPermitted": causes.RefNotPermitted, "BackendNotFound": causes.BackendServiceMissing, "InvalidCertificateRef": causes.ListenerCertificateInvalid,
	}[c.Reason], otherwise)
}

// judgeParents reports the worst of what a route's parents say. One that another parent still serves is a warning.
func judgeParents(j *rule.Judgement, r kinds.Resource, route *kinds.Route) {
	var worst event.Finding
	var facts refusal
	served := false
	for _, parent := range route.Parents {
		f, x := judgeParent(j, r, route, parent)
		if served = served || f.Severity == "" && parent.Kind == "Gateway"; f.Severity.Rank() > worst.Severity.Rank() {
			worst, facts = f, x
		}
	}
	if served && worst.Severity == event.Critical && facts.condition.Type != "ResolvedRefs" && facts.cause != causes.GatewayMissing {
		worst.Severity = event.Warning
	}
	if worst.Severity != "" {
		j.Alarm(worst, facts, rule.Basis{Resource: r, Key: route.Key})
	}
}

var gatewayGoneWatch, outdatedWatch = rule.NewStopwatch(), rule.NewStopwatch()

// judgeParent returns a finding with no severity if the parent serves the route.
func judgeParent(j *rule.Judgement, r kinds.Resource, route *kinds.Route, parent kinds.RouteParent) (event.Finding, refusal) {
	x := refusal{object: r.Ref(&route.Meta), part: parent.Kind + " " + parent.String(), condition: firstFalse(parent.Conditions, "Accepted", "ResolvedRefs"), lag: parent.Lag}
	f := event.Finding{Reason: reasons.RouteBroken, Severity: event.Warning, Object: x.object, Since: health.Since(j, route.Edited.At, route.Created)}
	began := j.Local(max(route.Created, route.Edited.At))
	settled := health.Settled
	found := rule.Unknown
	if parent.Kind == "Gateway" {
		_, found = rule.Lookup[*kinds.APIGateway](j, kinds.Gateways, parent.Key)
	}
	switch partly := parent.Conditions.Get("PartiallyInvalid"); {
	// A controller leaves the status of a route alone once its Gateway has gone, and the Gateway leaves no time behind.
	case found == rule.Absent:
		x.cause, f.Severity = causes.GatewayMissing, event.Critical
		saw := j.SawBegin(gatewayGoneWatch, kinds.Gateways)
		f.Since, began = cmp.Or(saw, health.Since(j, 0, route.Edited.At, route.Created)), rule.Later(began, saw)
	case parent.Lag.Behind():
		x.cause, settled = causes.GatewayStatusOutdated, pastGrace
		began = cmp.Or(j.SawBegin(outdatedWatch, r), began)
	case x.condition.Type != "":
		x.cause, f.Severity, began = causeOf(x.condition, causes.RouteNotAccepted), event.Critical, j.Local(max(route.Created, x.condition.Since))
		f.Since = health.Since(j, x.condition.Since, route.Created)
	case partly.True():
		x.cause, x.condition, f.Since = causes.RouteNotAccepted, partly, health.Since(j, partly.Since, route.Created)
	// A mesh often writes no status.
	case len(parent.Conditions) == 0 && parent.Kind == "Gateway":
		x.cause, settled = causes.GatewayControllerSilent, pastGrace
	default:
		return event.Finding{}, x
	}
	if x.condition.Type != "ResolvedRefs" {
		f.CausedBy = rule.IDOf(rule.Alarming(j.FindingOf(Gateways.Subjects, parent.Key)))
	}
	switch f.Cause = x.cause; {
	case settled(j, began):
	case x.cause == causes.GatewayStatusOutdated:
		// Every edit is ahead of its status for a moment.
		f.Severity = ""
	default:
		f.Severity = event.Info
	}
	return f, x
}

func pastGrace(j *rule.Judgement, began time.Time) bool { return !j.InGraceSince(began) }

func judgeGateway(j *rule.Judgement, key kinds.Key) {
	gateway := rule.Get[*kinds.APIGateway](j.Cluster, kinds.Gateways, key)
	if gateway == nil || gateway.Deleting() {
		return
	}
	x := refusal{object: kinds.Gateways.Ref(&gateway.Meta), condition: firstFalse(gateway.Conditions, "Accepted", "Programmed")}
	f := event.Finding{Reason: reasons.GatewayNotReady, Severity: event.Critical, Object: x.object}
	// A listener says more exactly what is wrong.
	for _, listener := range gateway.Listeners {
		if c := firstFalse(listener.Conditions, "ResolvedRefs", "Accepted", "Programmed"); c.Type != "" && (c.Type != "Programmed" || x.condition.Type == "") {
			if x.condition.Type == "" && len(gateway.Listeners) > 1 {
				f.Severity = event.Warning
			}
			x.part, x.condition = "listener "+listener.Name, c
			break
		}
	}
	if x.cause = causeOf(x.condition, causes.GatewayNotProgrammed); x.condition.Type == "" {
		f.Severity, x.cause, x.part = event.Warning, causes.GatewayControllerSilent, "class "+gateway.Class
		if slices.ContainsFunc(gateway.Conditions, kinds.Condition.True) {
			if !gateway.Lag.Behind() || !pastGrace(j, cmp.Or(j.SawBegin(outdatedWatch, kinds.Gateways), j.Local(gateway.Edited.At))) {
				return
			}
			x.cause, x.lag = causes.GatewayStatusOutdated, gateway.Lag
		}
	}
	began := max(gateway.Created, x.condition.Since)
	f.Cause, f.Since = x.cause, health.Since(j, cmp.Or(x.condition.Since, gateway.Edited.At), gateway.Created)
	// One that has served since it was made gets no time to set itself up.
	if j.InGrace(gateway.Created) || !health.Settled(j, j.Local(began)) {
		f.Severity = event.Info
	}
	j.Alarm(f, x, rule.Basis{Resource: kinds.Gateways, Key: key})
}

func (x refusal) Word(kubectl rule.Kubectl) rule.Text {
	name, c, part := x.object.Kind+" "+x.object.Path(), x.condition, ""
	if x.part != "" {
		part = " for " + x.part
	}
	t := rule.Text{
		Brief:    words.Join(": ", c.Type+"="+string(c.Status), c.Reason),
		Summary:  fmt.Sprintf("%s does not work%s: %s.", name, part, strings.TrimSuffix(words.Join(": ", c.Reason, c.Message), ".")),
		Evidence: []string{"It has " + quote.Condition(c) + quote.Since(c.Since) + "."},
		Advice:   "Fix what the condition names.",
		Check:    kubectl(x.object.Namespace, "describe", strings.ToLower(x.object.Kind)+"s."+x.object.Group, x.object.Name),
	}
	if c.True() {
		t.Summary = strings.Replace(t.Summary, "does not work", "works only in part", 1)
	}
	switch x.cause {
	case causes.GatewayStatusOutdated:
		t.Brief, t.Summary = "status is out of date", fmt.Sprintf("The last change to %s has not taken effect%s: its controller has not answered it.", name, part)
		t.Evidence = []string{fmt.Sprintf("It is at generation %d, and its status is about generation %d.", x.lag.Generation, x.lag.Observed)}
		t.Advice = "Check that the controller runs and watches this namespace, and read its log."
	case causes.RefNotPermitted:
		t.Advice = "Add a ReferenceGrant in the namespace that is referred to. If one is there, compare its from and to with this object, and read the controller's log."
	case causes.ListenerCertificateInvalid:
		t.Advice = "Create the Secret that the listener names, with tls.crt and tls.key, or see why its issuer has not."
	case causes.GatewayMissing:
		t.Brief, t.Summary = "no "+x.part, fmt.Sprintf("%s attaches to %s, which does not exist.", name, x.part)
		t.Evidence, t.Advice = []string{"There is no " + x.part + ". Any status that the route has for it is from before."}, "Create the Gateway again, or correct the parentRef. Without a namespace, it means the route's own."
	case causes.GatewayControllerSilent:
		t.Brief, t.Summary = "no controller has answered", fmt.Sprintf("No controller has accepted %s, for %s.", name, x.part)
		t.Evidence, t.Advice = []string{"It has no condition that is True or False."}, "Check that the GatewayClass exists, and that its controller runs and watches this namespace."
	}
	return t
}
