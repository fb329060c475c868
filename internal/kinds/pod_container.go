package kinds

import (
	"cmp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// Container is a container that is not ready, or that restarts.
type Container struct {
	Name, Image string
	// Reason and Message are those of its waiting or terminated state. They are empty while it runs.
	Reason, Message string
	Restarts        int32
	// Init is set for an init container, Sidecar if that keeps running, and Ended when Reason is that of a terminated state.
	Init, Sidecar, Ended bool
	// Starting is set until its startup probe has passed, where the status says so.
	Starting bool
	// Running is when its present run began.
	Running Time
	// Last is the latest run that has ended. Its Reason is empty if there is none.
	Last Run
	// Limits are zero where there is none.
	Limits                       Amount
	Liveness, Readiness, Startup *Probe
	// Files is set once it has run, or failed to start.
	Files Files
	// Saved is set by the reader of a bundle.
	Saved SavedLogs
}

// Run is one run of a container, which has ended.
type Run struct {
	// Message is set when the runtime wrote the termination message, and Output when the program did.
	Reason, Message string
	Output          *TerminationMessage
	ExitCode        int32
	Started, Ended  Time
}

// Length is how long it ran, and false if that is not stated.
func (r Run) Length() (time.Duration, bool) {
	return time.Duration(r.Ended-r.Started) * time.Second, r.Started > 0 && r.Ended >= r.Started
}

// Probe is a liveness, readiness or startup probe, with its defaults filled in.
type Probe struct {
	// Protocol is HTTP, HTTPS, gRPC, TCP or exec.
	Protocol string
	// Port is zero for exec, and when the container has no port called PortName.
	Port           int32
	PortName, Path string
	// Delay, Period and Timeout are in seconds.
	Delay, Period, Timeout, Failures int32
}

// Restarts is how a pod's containers have restarted.
type Restarts struct {
	Count int32
	// Latest is when a run last ended, or zero if the status does not say.
	Latest Time
	// Containers is set on a Ready pod, to those whose last run was shorter than ShortRun. Trouble has those of an unready one.
	Containers []Container
}

// ShortRun is the length below which a container's run counts as cut short. Many healthy pods have one
// old restart after a long run, and nothing more is kept of those.
const ShortRun = time.Hour

func hasRestarted(status *corev1.PodStatus) bool {
	for _, statuses := range [...][]corev1.ContainerStatus{status.InitContainerStatuses, status.ContainerStatuses} {
		for i := range statuses {
			if statuses[i].RestartCount > 0 {
				return true
			}
		}
	}
	return false
}

func (c *Converter) restarts(p *corev1.Pod, ready bool) *Restarts {
	restarts := &Restarts{}
	for _, container := range c.containers(p, func(s *corev1.ContainerStatus) bool { return s.RestartCount > 0 }) {
		if ready && container.Init && !container.Sidecar {
			continue
		}
		restarts.Count, restarts.Latest = restarts.Count+container.Restarts, max(restarts.Latest, cmp.Or(container.Last.Ended, container.Running))
		if length, stated := container.Last.Length(); ready && (!stated || length < ShortRun) {
			restarts.Containers = append(restarts.Containers, container)
		}
	}
	if restarts.Count == 0 {
		return nil
	}
	return restarts
}

// containers gives init containers first.
func (c *Converter) containers(p *corev1.Pod, wanted func(*corev1.ContainerStatus) bool) (containers []Container) {
	add := func(statuses []corev1.ContainerStatus, specs []corev1.Container, init bool) {
		for i := range statuses {
			if !wanted(&statuses[i]) {
				continue
			}
			spec := &corev1.Container{}
			if at := slices.IndexFunc(specs, func(s corev1.Container) bool { return s.Name == statuses[i].Name }); at >= 0 {
				spec = &specs[at]
			}
			container := c.container(spec, &statuses[i])
			container.Init, container.Sidecar = init, init && isSidecar(spec)
			if container.Last.Reason != "" || container.Running != 0 || container.Reason == "CreateContainerError" {
				container.Files = c.files(p, spec)
			}
			containers = append(containers, container)
		}
	}
	add(p.Status.InitContainerStatuses, p.Spec.InitContainers, true)
	add(p.Status.ContainerStatuses, p.Spec.Containers, false)
	return containers
}

func isSidecar(init *corev1.Container) bool {
	return init.RestartPolicy != nil && *init.RestartPolicy == corev1.ContainerRestartPolicyAlways
}

func (c *Converter) container(spec *corev1.Container, status *corev1.ContainerStatus) Container {
	container := Container{
		Name: c.share(status.Name), Image: c.share(cmp.Or(spec.Image, status.Image)), Restarts: status.RestartCount,
		Starting: status.Started != nil && !*status.Started, Limits: amountOf(spec.Resources.Limits),
		Last:     c.run(cmp.Or(status.State.Terminated, status.LastTerminationState.Terminated)),
		Liveness: c.probe(spec.LivenessProbe, spec), Readiness: c.probe(spec.ReadinessProbe, spec), Startup: c.probe(spec.StartupProbe, spec),
	}
	switch state := status.State; {
	case state.Waiting != nil:
		container.Reason, container.Message = c.share(state.Waiting.Reason), c.share(message(state.Waiting.Message))
	case state.Terminated != nil:
		container.Reason, container.Ended = container.Last.Reason, true
	case state.Running != nil:
		container.Running = TimeOf(state.Running.StartedAt.Time)
	}
	return container
}

func (c *Converter) run(ended *corev1.ContainerStateTerminated) Run {
	if ended == nil {
		return Run{}
	}
	run := Run{Reason: c.share(cmp.Or(ended.Reason, "Terminated")), ExitCode: ended.ExitCode, Started: TimeOf(ended.StartedAt.Time), Ended: TimeOf(ended.FinishedAt.Time)}
	if run.Reason == "StartError" || run.Reason == "ContainerCannotRun" {
		run.Message = c.share(message(ended.Message))
	} else if ended.Message != "" && run.Reason == "Error" {
		run.Output = &TerminationMessage{text: ended.Message}
	}
	return run
}

func (c *Converter) probe(p *corev1.Probe, container *corev1.Container) *Probe {
	if p == nil {
		return nil
	}
	probe := &Probe{Protocol: "exec", Delay: p.InitialDelaySeconds, Period: cmp.Or(p.PeriodSeconds, 10),
		Timeout: cmp.Or(p.TimeoutSeconds, 1), Failures: cmp.Or(p.FailureThreshold, 3)}
	switch {
	case p.HTTPGet != nil:
		// A query may hold a token.
		path, _, _ := strings.Cut(p.HTTPGet.Path, "?")
		probe.Protocol, probe.Path = c.share(string(cmp.Or(p.HTTPGet.Scheme, corev1.URISchemeHTTP))), c.share(path)
	case p.TCPSocket != nil:
		probe.Protocol = "TCP"
	case p.GRPC != nil:
		probe.Protocol = "gRPC"
	}
	number, name := probePort(p, container)
	probe.Port, probe.PortName = number, c.share(name)
	return c.probes.share(probe)
}

// probePort gives a Probe's Port and PortName.
func probePort(p *corev1.Probe, container *corev1.Container) (number int32, name string) {
	var port intstr.IntOrString
	switch {
	case p == nil:
	case p.HTTPGet != nil:
		port = p.HTTPGet.Port
	case p.TCPSocket != nil:
		port = p.TCPSocket.Port
	case p.GRPC != nil:
		return p.GRPC.Port, ""
	}
	for _, declared := range container.Ports {
		if port.StrVal != "" && declared.Name == port.StrVal {
			return declared.ContainerPort, port.StrVal
		}
	}
	if number = int32(port.IntValue()); number != 0 {
		return number, ""
	}
	return 0, port.StrVal
}
