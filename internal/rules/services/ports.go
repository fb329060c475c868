package services

import (
	"cmp"
	"slices"

	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/causes"
	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/reasons"
	"github.com/kubectl-fleet/kubectl-fleet/internal/health"
	"github.com/kubectl-fleet/kubectl-fleet/internal/joins"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/rule"
)

// Ports finds a Service port that leads nowhere. Kubernetes lists its pods as ready, and raises no Event.
var Ports = &rule.Rule{
	Name: "ports", Pane: event.Endpoints, Subjects: joins.Services, Judge: judgePorts,
	Needs:   []kinds.Resource{kinds.Services, kinds.Pods},
	Reads:   []kinds.Resource{kinds.EndpointSlices},
	Reasons: []event.Reason{reasons.PortNotFound},
}

// deadPort is a port of a Service that some of its pods lack.
type deadPort struct {
	service *kinds.Service
	// at is the port's place in the Service's.
	at                int
	lacking, selected int
	example           *kinds.Pod
	// served is set when other pods have the port, and serve or are about to.
	served bool
	// meant is the container port that was probably intended, and sign is why we think that the port is dead.
	meant *kinds.ContainerPort
	sign  portSign
	// began is when the first of the pods that lack it was made.
	began      kinds.Time
	justEdited bool
}

// certain is false where the port may well work: a program, or its sidecar, can listen on a port that it does not declare.
func (d *deadPort) certain() bool {
	return d.sign <= edited || d.justEdited || d.sign <= sameNumber && len(d.example.Images) == 1
}

// mendable reports whether the declared port is proved to be the right one. To repoint a Service that works
// would break it, or take its requests past a proxy that guards them.
func (d *deadPort) mendable() bool {
	return d.sign == edited || d.justEdited && len(d.example.Images) == 1 && slices.Contains(d.example.Probed[:], d.meant.Number)
}

func (d *deadPort) port() *kinds.Port { return &d.service.Ports[d.at] }

func judgePorts(j *rule.Judgement, key kinds.Key) {
	s := joins.ServiceOf(j.Cluster, key)
	if s == nil {
		return
	}
	if s.Object != nil && s.Object.Selector == "" {
		judgeSlicePorts(j, s)
		return
	}
	var worst *deadPort
	for at, lacking := range s.Lacking {
		port := &s.Object.Ports[at]
		if lacking == 0 || port.TargetName == "" && (lacking < s.Selected || s.Portless == s.Selected) {
			continue
		}
		if d := inspectPort(j, s, at); d != nil && (worst == nil || worst.served && !d.served || worst.served == d.served && d.lacking > worst.lacking) {
			worst = d
		}
	}
	if worst == nil {
		return
	}
	f := event.Finding{
		Reason: reasons.PortNotFound, Severity: event.Critical, Object: s.Ref(), Cause: worst.cause(),
		Related: []event.Ref{kinds.Pods.Ref(&worst.example.Meta)}, Figures: event.Figures{Affected: worst.lacking, Total: s.Selected},
	}
	f.Since = health.Since(j, cmp.Or(s.Object.Edited.At, slicesChanged(s)), worst.began)
	worst.justEdited = health.JustEdited(j, &s.Object.Meta, s.Object.Edited)
	switch {
	// Clients of a headless Service dial pods directly, whatever its ports say.
	case worst.served, s.Object.Headless:
		f.Severity = event.Info
	case !worst.certain():
		f.Severity = event.Warning
	case listensFor(s.Object, worst.example):
		f.Loss = event.Loss{State: event.Degraded, Ready: s.ReadyPods, Desired: s.Selected, Outlook: event.Stuck}
	default:
		f.Loss = event.LossOf(0, s.Selected, event.Stuck)
	}
	if j.Opened(reasons.PortNotFound) != nil || j.UpToDate(kinds.Services, key) {
		j.Report(f, worst)
	}
}

func inspectPort(j *rule.Judgement, s *joins.Service, at int) *deadPort {
	d := &deadPort{service: s.Object, at: at, lacking: s.Lacking[at], selected: s.Selected}
	for _, b := range s.Backends {
		if joins.Active(b.Pod) && joins.LacksPort(b.Pod, d.port()) {
			d.began = min(cmp.Or(d.began, b.Pod.Created), b.Pod.Created)
		}
		switch {
		case !joins.Active(b.Pod):
		case !joins.LacksPort(b.Pod, d.port()):
			d.served = d.served || b.Pod.Ready || j.InGrace(b.Pod.Created)
		case d.example == nil || cmp.Or(len(d.example.Declared)-len(b.Pod.Declared), cmp.Compare(b.Pod.Name, d.example.Name)) < 0:
			d.example = b.Pod
		}
	}
	if d.port().TargetName != "" {
		return d
	}
	if d.findSign(j, s); d.sign == noSign {
		return nil
	}
	return d
}

func (d *deadPort) cause() event.FindingCause {
	switch {
	case d.sign == otherProtocol, d.port().TargetName != "" && slices.ContainsFunc(d.example.Declared, func(p kinds.ContainerPort) bool { return p.Name == d.port().TargetName }):
		return causes.ProtocolMismatch
	case d.port().TargetName != "":
		return causes.PortNameMismatch
	}
	return causes.TargetPortMismatch
}
