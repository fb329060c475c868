package services

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/causes"
	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/reasons"
	"github.com/kubectl-fleet/kubectl-fleet/internal/health"
	"github.com/kubectl-fleet/kubectl-fleet/internal/joins"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/rule"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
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
	f.Since = health.Since(j, cmp.Or(s.Object.Edited.At, s.SlicesChanged()), worst.began)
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

// Word implements rule.Facts.
func (d *deadPort) Word(kubectl rule.Kubectl) rule.Text {
	s, port := d.service, d.port()
	t := rule.Text{
		Evidence: []string{
			fmt.Sprintf("Port %d targets %s/%s, which %d of %s %s.", port.Port, cmp.Or(port.TargetName, strconv.Itoa(int(port.Target))), port.Protocol,
				d.lacking, words.Count(d.selected, "selected pod"), words.Agree(d.lacking, "lacks", "lack")),
			describePorts(d.example),
		},
		Inferred: []string{"Kubernetes still lists such pods as ready, and raises no Event."},
		Check:    kubectl(s.Namespace, "get", "pod", d.example.Name, "-o", "jsonpath={.spec.containers[*].ports}"),
	}
	patch := func(field, value string) string {
		return kubectl(s.Namespace, "patch", "service", s.Name, "--type=json", "-p",
			fmt.Sprintf(`[{"op":"test","path":"/spec/ports/%[1]d/port","value":%d},{"op":"add","path":"/spec/ports/%[1]d/%[3]s","value":%s}]`, d.at, port.Port, field, value))
	}
	switch d.sign {
	case noSign:
		d.wordNamed(&t)
	case otherProtocol:
		t.Brief = fmt.Sprintf("wrong protocol: %s, pods listen on %s", port.Protocol, d.meant.Protocol)
		t.Summary = fmt.Sprintf("Port %d of %s goes nowhere: its protocol is %s, and its pods declare port %d as %s.", port.Port, s.Key, port.Protocol, d.meant.Number, d.meant.Protocol)
		t.Advice, t.Fix = "Give the Service's port the protocol that the container listens on.", patch("protocol", strconv.Quote(string(d.meant.Protocol)))
	default:
		t.Brief = fmt.Sprintf("wrong targetPort %d, pods listen on %d", port.Target, d.meant.Number)
		t.Summary = fmt.Sprintf("Port %d of %s goes nowhere: its targetPort is %d, and its pods declare %d.", port.Port, s.Key, port.Target, d.meant.Number)
		t.Inferred = append(t.Inferred, "A container may listen on a port that it does not declare, but "+signWords[d.sign]+".")
		t.Advice = "Set the Service's targetPort to the port that the container listens on."
		if !d.certain() {
			t.Brief, t.Summary = "probably "+t.Brief, strings.Replace(t.Summary, "goes nowhere", "probably goes nowhere", 1)
		}
		if !d.mendable() {
			t.Advice = fmt.Sprintf("Find out whether the pods listen on %d, with kubectl port-forward. If not, set the Service's targetPort to %d.", port.Target, d.meant.Number)
		} else {
			t.Fix = patch("targetPort", strconv.Itoa(int(d.meant.Number)))
		}
	}
	if s.Headless {
		t.Inferred = append(t.Inferred, "The Service is headless, so its clients dial the pods directly and may not need this port.")
	}
	return t
}

var signWords = [...]string{
	edited:          "the Service targeted the declared one until it was edited",
	sameName:        "the declared one has the name of the Service's port",
	sameNumber:      "the declared one has the number of the Service's own port",
	probedElsewhere: "the readiness probe asks the declared one, which the Service does not reach",
	routed:          "traffic is routed to this Service, and it reaches no declared port",
	recentEdit:      "the Service has just been edited, and reaches no declared port",
}

func (d *deadPort) wordNamed(t *rule.Text) {
	key, port := d.service.Key, d.port()
	t.Brief = "no port named " + port.TargetName
	t.Advice = fmt.Sprintf("Name the container port %q (%s), or set the Service's targetPort to a number or to a name that the pods have.", port.TargetName, port.Protocol)
	nowhere := fmt.Sprintf("Port %d of %s goes nowhere: it targets the port named %q, which ", port.Port, key, port.TargetName)
	switch {
	// The port works through the other pods, or is about to, as midway through a rollout that renames it.
	case d.served:
		t.Brief = fmt.Sprintf("%d/%d pods lack port %s", d.lacking, d.selected, port.TargetName)
		t.Summary = fmt.Sprintf("%d of the %d pods of %s do not declare the port named %q, so only the others get traffic for port %d.",
			d.lacking, d.selected, key, port.TargetName, port.Port)
	case d.lacking < d.selected:
		t.Summary = nowhere + "only pods that are not Ready declare."
	case d.cause() == causes.ProtocolMismatch:
		t.Brief += " with protocol " + string(port.Protocol)
		t.Summary = nowhere + "none of its pods declares with the protocol " + string(port.Protocol) + "."
	default:
		t.Summary = nowhere + "none of its pods declares."
	}
}

func describePorts(pod *kinds.Pod) string {
	if len(pod.Declared) == 0 {
		return fmt.Sprintf("Pod %s declares no port.", pod.Name)
	}
	names := make([]string, len(pod.Declared))
	for i, port := range pod.Declared {
		if names[i] = fmt.Sprintf("%d/%s", port.Number, port.Protocol); port.Name != "" {
			names[i] = fmt.Sprintf("%s/%s (%d)", port.Name, port.Protocol, port.Number)
		}
	}
	return fmt.Sprintf("Pod %s declares %s.", pod.Name, words.List(names))
}
