package pods

import (
	"fmt"
	"slices"

	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/causes"
	"github.com/kubectl-fleet/kubectl-fleet/internal/health"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/rule"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
)

// WhyRestarting explains the restarts of a pod that is Ready at this instant. It returns the zero value
// if none of its containers had a short run. Whether they are recent and many enough to speak of is the
// caller's to judge, by pod.Restarts. Lasting says that the next run will end as the last did.
func WhyRestarting(j *rule.Judgement, pod *kinds.Pod) rule.Explanation {
	if pod.Restarts == nil || len(pod.Restarts.Containers) == 0 {
		return rule.Explanation{}
	}
	latest := &pod.Restarts.Containers[0]
	for i := range pod.Restarts.Containers {
		if c := &pod.Restarts.Containers[i]; c.Last.Ended > latest.Last.Ended || c.Last.Ended == latest.Last.Ended && c.Restarts > latest.Restarts {
			latest = c
		}
	}
	return (&podExplainer{j: j, pod: pod, mayFetch: true}).exit(latest)
}

// betweenRestarts is true of a running container that has yet to outlive its last run.
func (q *podExplainer) betweenRestarts(c *kinds.Container) bool {
	length, stated := c.Last.Length()
	if c.Restarts == 0 || c.Last.Reason == "" || EndedWithNode(q.j, q.pod, c) {
		return false
	}
	if !stated || c.Running == 0 {
		return c.Restarts >= health.LoopRestarts
	}
	return !health.Lasted(q.j, c.Running, min(2*length, health.LoopRun)+health.Recovery)
}

// exit explains how a container's last run ended.
func (q *podExplainer) exit(c *kinds.Container) rule.Explanation {
	length, stated := c.Last.Length()
	short := !stated || length < health.LoopRun
	looping := c.Reason == "CrashLoopBackOff" || c.Restarts >= health.LoopRestarts && short
	var why rule.Explanation
	var killer *failingProbe
	switch {
	case EndedWithNode(q.j, q.pod, c):
		return q.afterReboot(c)
	case c.Last.Reason == "OOMKilled":
		why = q.outOfMemory(c)
		why.Lasting = short && c.Restarts > 0 && c.Limits.Memory > 0
	case c.Last.Reason == "StartError", c.Last.Reason == "ContainerCannotRun":
		why = q.startError(c, c.Last.Reason, c.Last.Message)
		why.Lasting, why.Check = why.Lasting || looping, q.describe()
		return why
	case q.hookKilled(c):
		why = q.startError(c, "PostStartHookError", "")
		why.Detail, why.Lasting, why.Check = exitDetail(c), looping, q.describe()
		return why
	default:
		if killer = q.killer(c); killer != nil {
			why = killer.word()
		} else {
			why = wordExit(c, looping)
		}
	}
	why.Detail, why.Lasting, why.Check = exitDetail(c), why.Lasting || looping, q.logs(c, !c.Ended)
	if stated {
		why.Evidence = append(why.Evidence, fmt.Sprintf("In pod %s, its last run lasted %s and ended at %s.", q.pod.Name, words.Span(length), words.Timestamp(c.Last.Ended.Std())))
	}
	if c.Last.Reason == "" || killer != nil && killer.certain {
		return why
	}
	return q.withLog(c, true, killer, why)
}

// hookKilled reports whether the kubelet ended the last run because its postStart hook failed. In back-off only an Event says
// so. A hook also fails when its program crashes under it, and the exit code is then the program's own.
func (q *podExplainer) hookKilled(c *kinds.Container) bool {
	since := q.believedSince(c.Last.Started)
	return stoppedOnRequest(c) && c.Last.ExitCode != 2 && slices.ContainsFunc(q.events(), func(e *kinds.CoreEvent) bool {
		return e.Reason == "FailedPostStartHook" && concerns(e, c) && notBefore(e, since)
	})
}

func restarts(c *kinds.Container) string {
	if c.Restarts == 0 {
		return ""
	}
	return words.Count(int(c.Restarts), "restart")
}

func exitDetail(c *kinds.Container) string {
	last := ""
	if c.Last.Reason != "" {
		last = fmt.Sprintf("%s with exit code %d", c.Last.Reason, c.Last.ExitCode)
	}
	if c.Ended {
		return nameOf(c) + ": " + words.Join(", ", last, restarts(c))
	}
	if last != "" {
		last = "last ended " + last
	}
	return nameOf(c) + ": " + words.Join(", ", c.Reason, last, restarts(c))
}

// exitCodes gives what the shell's and the signals' codes mean.
var exitCodes = map[int32]string{126: "its command cannot be executed", 127: "command not found", 132: "SIGILL, an instruction that this CPU lacks",
	134: "SIGABRT", 135: "SIGBUS", 137: "SIGKILL", 139: "SIGSEGV", 143: "SIGTERM"}

func wordExit(c *kinds.Container, looping bool) rule.Explanation {
	code, verb, brief := c.Last.ExitCode, " has stopped", "exited"
	if looping {
		verb, brief = " keeps crashing", "crash loop"
	}
	why := rule.Explanation{Cause: causes.ContainerCrashed, Advice: "Read the last run's log."}
	if c.Init && !c.Sidecar {
		brief = nameOf(c) + " fails"
	}
	switch {
	case c.Last.Reason == "":
		why.Brief, why.Because = brief, nameOf(c)+verb+parenthesis(words.Join(", ", c.Reason, restarts(c)))
		return why
	case code == 0 && c.Last.Reason == "Completed":
		why.Cause, why.Brief = causes.ContainerCompleted, "exits with code 0"
		why.Because = nameOf(c) + " ends by itself with exit code 0, where it should keep running" + parenthesis(restarts(c))
		why.Advice = "Check the container's command and arguments: the program must stay in the foreground. Work that ends belongs in a Job."
		return why
	case code == 126 || code == 127:
		why.Cause, why.Advice = causes.CommandNotFound, "Correct the container's command, or the image. The last run's log names what is missing."
	case code == 137:
		why.Advice = "Something killed it. Look for a process of its that ran out of memory, in the last run's log and the node's kernel log."
	}
	why.Brief = fmt.Sprintf("%s, exit code %d", brief, code)
	why.Because = fmt.Sprintf("%s%s with exit code %d%s", nameOf(c), verb, code, parenthesis(words.Join("; ", exitCodes[code], restarts(c))))
	return why
}
