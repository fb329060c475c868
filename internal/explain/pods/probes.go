package pods

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/causes"
	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/signatures"
	"github.com/kubectl-fleet/kubectl-fleet/internal/health"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/rule"
)

// The probes, as the kubelet's Events name them.
const (
	liveness  = "liveness"
	readiness = "readiness"
	startup   = "startup"
)

// failingProbe is what is known of a probe that fails.
type failingProbe struct {
	kind      string
	container *kinds.Container
	// spec is empty where the pod's spec is not known.
	spec kinds.Probe
	// failure is its most telling Unhealthy Event, and match what was recognised in that.
	failure *kinds.CoreEvent
	match   signatures.Result
	// kills is set when it ended the last run, and inferred when only the run's length and exit code say so.
	kills, inferred bool

	cause event.FindingCause
	// serves are the ports that the container is known to use, and sign is why the port or protocol is taken to be wrong.
	serves []int32
	sign   string
	// certain is set when something that works contradicts this probe, or it leaves no time at all.
	certain bool
	// guessed is set when the only sign of a wrong port is that it is not declared.
	guessed bool
	// recovered is set when the present run has outlived the last.
	recovered bool
}

func specOf(c *kinds.Container, kind string) *kinds.Probe {
	switch kind {
	case liveness:
		return c.Liveness
	case readiness:
		return c.Readiness
	}
	return c.Startup
}

// allowance is the least time from a container's start until a probe that always fails kills it.
func allowance(p *kinds.Probe) time.Duration {
	return time.Duration(p.Delay+(p.Failures-1)*p.Period) * time.Second
}

// endsAtFirstChance reports whether the last run lasted just as long as a probe that never passed would let it.
func endsAtFirstChance(c *kinds.Container, p *kinds.Probe) bool {
	const slack, usualGrace = 8 * time.Second, 30 * time.Second
	length, stated := c.Last.Length()
	if !stated || p == nil {
		return false
	}
	longest := allowance(p) + time.Duration(p.Period+max(p.Timeout, p.Failures*(p.Timeout-p.Period)))*time.Second + slack
	if c.Last.ExitCode == 137 {
		longest += usualGrace
	}
	return length >= allowance(p)-2*time.Second && length <= longest
}

var probedPort = regexp.MustCompile(`(?:\d\.\d+|\]|localhost|["( ]):(\d{2,5})\b`)

func portIn(message string) int32 {
	found := probedPort.FindStringSubmatch(message)
	if found == nil {
		return 0
	}
	port, _ := strconv.ParseInt(found[1], 10, 32)
	return int32(port)
}

// failuresOf gives the Unhealthy Events of one probe since a time. One that names no container is told by its port.
func failuresOf(events []*kinds.CoreEvent, c *kinds.Container, kind string, since kinds.Time) (found []*kinds.CoreEvent) {
	spec := specOf(c, kind)
	for _, e := range events {
		if e.Reason != "Unhealthy" || !concerns(e, c) || !notBefore(e, since) || !strings.Contains(strings.ToLower(e.Message), kind+" probe ") {
			continue
		}
		if port := portIn(e.Message); e.FieldPath != "" || spec == nil || spec.Port == 0 || port == 0 || port == spec.Port {
			found = append(found, e)
		}
	}
	return found
}

// killer is the liveness or startup probe that ended a container's last run, or nil.
func (q *podExplainer) killer(c *kinds.Container) *failingProbe {
	events, since := q.events(), q.believedSince(c.Last.Started)
	for _, kind := range []string{startup, liveness} {
		spec, failures := specOf(c, kind), failuresOf(events, c, kind, since)
		if spec != nil && endedBefore(c, spec) {
			continue
		}
		killed := slices.ContainsFunc(events, func(e *kinds.CoreEvent) bool {
			return e.Reason == "Killing" && notBefore(e, since) && strings.Contains(e.Message, c.Name+" failed "+kind+" probe")
		})
		var count int32
		for _, e := range failures {
			count += e.Count
		}
		if killed || spec != nil && count >= spec.Failures && stoppedOnRequest(c) {
			return q.diagnose(&failingProbe{kind: kind, container: c, kills: true}, failures)
		}
	}
	// Events that tell of this run and not of a probe clear the probes.
	if !stoppedOnRequest(c) || slices.ContainsFunc(events, func(e *kinds.CoreEvent) bool {
		return e.Reason == "Started" && e.First <= c.Last.Started && e.Last >= c.Last.Started
	}) &&
		len(failuresOf(events, c, startup, since))+len(failuresOf(events, c, liveness, since)) == 0 {
		return nil
	}
	for _, kind := range []string{startup, liveness} {
		if endsAtFirstChance(c, specOf(c, kind)) {
			return q.diagnose(&failingProbe{kind: kind, container: c, kills: true, inferred: true}, failuresOf(events, c, kind, since))
		}
	}
	return nil
}

// endedBefore is true of a program that ended before the probe could have killed it. It has crashed, and fails its probes for that reason.
func endedBefore(c *kinds.Container, p *kinds.Probe) bool {
	length, stated := c.Last.Length()
	return stated && length < allowance(p)-2*time.Second
}

// OnlyCrashes reports whether an unready pod is in a crash loop, and no probe of its spec can have a part in its trouble.
func OnlyCrashes(pod *kinds.Pod) (crashes bool) {
	for i := range pod.Trouble.Containers {
		switch c := &pod.Trouble.Containers[i]; {
		case c.Reason == "" && cmp.Or(c.Startup, c.Liveness, c.Readiness) == nil:
		case c.Reason != "CrashLoopBackOff" || c.Startup != nil && !endedBefore(c, c.Startup) || c.Liveness != nil && !endedBefore(c, c.Liveness):
			return false
		default:
			crashes = true
		}
	}
	return crashes
}

// stoppedOnRequest is true of the exit codes that programs give when they are told to stop. Go's is 2.
func stoppedOnRequest(c *kinds.Container) bool {
	return c.Last.Reason != "" && slices.Contains([]int32{0, 2, 130, 137, 143}, c.Last.ExitCode)
}

// runningUnready is for a container that runs, and whose startup or readiness probe has not passed.
func (q *podExplainer) runningUnready(c *kinds.Container) rule.Explanation {
	const lead = 2 * 60
	events, since := q.eventsOnceLate(), q.pod.ReadySince-lead
	p := &failingProbe{kind: readiness, container: c}
	failures := failuresOf(events, c, readiness, since)
	if early := failuresOf(events, c, startup, since); c.Startup != nil && c.Starting || len(failures) == 0 && len(early) > 0 {
		p.kind, failures = startup, early
	}
	var why rule.Explanation
	if spec := specOf(c, p.kind); len(failures) == 0 && spec != nil && !health.Lasted(q.j, c.Running, time.Duration(spec.Delay+spec.Period)*time.Second) {
		why = wordDelay(c, p.kind, spec)
	} else {
		why = q.diagnose(p, failures).word()
	}
	why.Detail, why.Check = nameOf(c)+" is running and not ready", q.logs(c, false)
	if why.Cause == causes.ProbeWrongPort || why.Cause == causes.ProbeWrongProtocol {
		why.Check = q.describe()
	}
	return q.withLog(c, false, p, why)
}

// probeWithoutStatus is for a saved pod whose containers' statuses were cut out.
func (q *podExplainer) probeWithoutStatus() rule.Explanation {
	c := &kinds.Container{}
	failures := failuresOf(q.eventsOnceLate(), c, readiness, q.pod.ReadySince)
	if len(failures) == 0 {
		return rule.Explanation{}
	}
	why := q.diagnose(&failingProbe{kind: readiness, container: c}, failures).word()
	why.Detail, why.Check = "running and not ready", q.j.Kubectl(q.pod.Namespace, "logs", q.pod.Name, "--all-containers")
	return why
}
