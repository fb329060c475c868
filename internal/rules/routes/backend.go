package routes

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"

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

var deadBackendWatch = rule.NewStopwatch()

// deadBackend is a reference to a Service, or to a port of one, that does not exist.
type deadBackend struct {
	kinds.BackendRef
	// service is nil if it is the Service that is missing.
	service *kinds.Service
}

// deadBackends also reports whether a Service's absence has yet to be confirmed.
func deadBackends(j *rule.Judgement, refs ...kinds.BackendRef) (dead []deadBackend, confirming bool) {
	for _, ref := range refs {
		switch s, found := rule.Lookup[*kinds.Service](j, kinds.Services, ref.Service); {
		case found == rule.Unknown:
			confirming = confirming || j.Known(kinds.Services, ref.Service.Namespace)
		case found == rule.Absent || !hasPort(s, ref):
			dead = append(dead, deadBackend{ref, s})
		}
	}
	return dead, confirming
}

func isPort(p kinds.Port, ref kinds.BackendRef) bool {
	return ref.PortName == "" && p.Port == ref.Port || ref.PortName != "" && p.Name == ref.PortName
}

// hasPort counts only TCP, which is what every kind of frontend speaks to its backends.
func hasPort(s *kinds.Service, ref kinds.BackendRef) bool {
	return s.Type == corev1.ServiceTypeExternalName || len(s.Ports) == 0 || ref.Port == 0 && ref.PortName == "" ||
		slices.ContainsFunc(s.Ports, func(p kinds.Port) bool { return isPort(p, ref) && p.Protocol == corev1.ProtocolTCP })
}

// start gives a finding its cause and its age, and makes it info while the rest of a new manifest may still be arriving.
func (d deadBackend) start(j *rule.Judgement, frontend kinds.Frontend, f *event.Finding) {
	created, edited := frontend.Metadata().Created, frontend.LastEdit().At
	// A Service that is deleted leaves no time behind.
	var changed kinds.Time
	if f.Cause = causes.BackendServiceMissing; d.service != nil {
		f.Cause, f.Related, changed = causes.BackendPortMissing, []event.Ref{kinds.Services.Ref(&d.service.Meta)}, d.service.Edited.At
	} else {
		f.CausedBy = rule.IDOf(j.FindingOf(joins.Callees, d.Service, reasons.ServiceMissing))
	}
	saw := j.SawBegin(deadBackendWatch, kinds.Services)
	f.Since = cmp.Or(saw, health.Since(j, edited, changed, created))
	// A Service that is being replaced is gone for a moment.
	if !health.Settled(j, j.Local(max(created, edited))) || !saw.IsZero() && !j.Passed(saw.Add(health.Blip)) {
		f.Severity = event.Info
	}
}

// describe gives a row's brief, a phrase to follow "sends to", and the advice.
func (d deadBackend) describe() (brief, target, advice string) {
	if d.service == nil {
		return "no Service " + d.Service.Name, fmt.Sprintf("Service %s, which does not exist in namespace %s", d.Service.Name, d.Service.Namespace),
			"Create the Service, or send the requests to another."
	}
	port := cmp.Or(d.PortName, strconv.Itoa(int(d.Port)))
	if at := slices.IndexFunc(d.service.Ports, func(p kinds.Port) bool { return isPort(p, d.BackendRef) }); at >= 0 {
		protocol := d.service.Ports[at].Protocol
		return fmt.Sprintf("port %s of Service %s is %s", port, d.Service.Name, protocol),
			fmt.Sprintf("port %s of Service %s, which is %s and not TCP", port, d.Service, protocol),
			"Make the Service's port TCP, or name one that is. Other protocols need a LoadBalancer Service, or a route of their own kind."
	}
	return fmt.Sprintf("Service %s has no port %s", d.Service.Name, port),
		fmt.Sprintf("port %s of Service %s, which has only %s", port, d.Service, quote.Ports(d.service)),
		"Name one of the Service's own ports, and not the container's."
}

// explain also looks for the Service that was meant. Its Because follows "sends to".
func (d deadBackend) explain(j *rule.Judgement, r kinds.Resource) rule.Explanation {
	why := rule.Explanation{Check: j.Kubectl(d.Service.Namespace, "get", "services")}
	if why.Brief, why.Because, why.Advice = d.describe(); d.service != nil {
		return why
	}
	switch elsewhere, similar := joins.MeantService(j.Cluster, d.Service); {
	case similar != "":
		why.Because += " (there is one named " + similar + ")"
		why.Advice = "Correct the Service's name, or create it."
	case len(elsewhere) > 0:
		why.Because += " (there is one in " + words.Agree(len(elsewhere), "namespace ", "namespaces ") + words.ListAtMost(elsewhere, 3) + ")"
		if r == kinds.Ingresses {
			why.Advice = "An Ingress reaches only its own namespace. Move it to " + elsewhere[0] + ", or add an ExternalName Service beside it."
		}
	}
	return why
}

// judgeBackends reports whether a route has a dead backend.
func judgeBackends(j *rule.Judgement, r kinds.Resource, route kinds.Frontend) bool {
	meta := route.Metadata()
	dead, confirming := deadBackends(j, route.BackendRefs()...)
	if len(dead) == 0 {
		if confirming {
			// The alarm will need the route confirmed too, and asking now saves a round.
			j.UpToDate(r, meta.Key)
		}
		return false
	}
	first, total := dead[0], len(route.BackendRefs())
	f := event.Finding{Reason: reasons.RouteBroken, Severity: event.Critical, Object: r.Ref(meta), Figures: event.Figures{Affected: len(dead), Total: total}}
	if first.Via == "" && total > 1 {
		f.Severity = event.Warning
	}
	if first.start(j, route, &f); !j.MayAlarm(&f, rule.Basis{Resource: r, Key: meta.Key}) {
		return true
	}
	why := first.explain(j, r)
	t := rule.Text{Brief: why.Brief, Advice: why.Advice, Check: why.Check,
		Summary: fmt.Sprintf("%s %s sends %s to %s.", f.Object.Kind, f.Object.Path(), cmp.Or(first.Via, "what no rule matches"), why.Because)}
	const mostListed = 5
	for _, d := range dead[:min(len(dead), mostListed)] {
		brief, _, _ := d.describe()
		t.Evidence = append(t.Evidence, "Backend for "+cmp.Or(d.Via, "the default")+": "+brief+".")
	}
	j.Report(f, t)
	return true
}
