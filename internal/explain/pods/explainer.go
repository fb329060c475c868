package pods

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/causes"
	"github.com/kubectl-fleet/kubectl-fleet/internal/explain/logs"
	"github.com/kubectl-fleet/kubectl-fleet/internal/explain/scheduling"
	"github.com/kubectl-fleet/kubectl-fleet/internal/health"
	"github.com/kubectl-fleet/kubectl-fleet/internal/joins"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/rule"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/safe"
)

// podExplainer explains one pod, and reads its evidence at most once.
type podExplainer struct {
	j   *rule.Judgement
	pod *kinds.Pod
	// mayFetch allows reading its Events, and fetched says that this was done.
	mayFetch, fetched bool
	// skipsLog is set once enough of the same finding's pods have had theirs read.
	skipsLog bool
	read     []*kinds.CoreEvent
}

// events gives the pod's Events, latest first, as far as they have arrived.
func (q *podExplainer) events() []*kinds.CoreEvent {
	if !q.fetched && q.mayFetch {
		q.read, _ = q.j.FetchEvents("Pod", &q.pod.Meta)
		q.fetched = true
	}
	return q.read
}

// eventsOnceLate is events for a state that every healthy pod passes through.
func (q *podExplainer) eventsOnceLate() []*kinds.CoreEvent {
	if q.isLate() {
		return q.events()
	}
	return nil
}

func (q *podExplainer) isLate() bool {
	return q.j.WorthFetching(q.fetched || q.pod.Restarts != nil || health.Lasted(q.j, q.began(), health.OrdinaryStart))
}

// believedSince is how old an Event may be, and still explain a run that began at a time.
func (q *podExplainer) believedSince(began kinds.Time) kinds.Time {
	const lag = 15 * 60
	if kinds.WarningsRationed(q.events()) {
		return 0
	}
	return began - lag
}

// leftOpen are the causes that say how a container fails, and not why. A log never overrides any other.
var leftOpen = []event.FindingCause{causes.ContainerCrashed, causes.ContainerCompleted, causes.CommandNotFound, causes.InitContainerWaiting,
	causes.ProbeFailing, causes.ProbeUnhealthy, causes.ProbeNoListener, causes.ProbeTimeout, causes.ProbeTooEarly}

// withLog sharpens why with the log of the container's last ended run, or else of its present one once that is late.
// p is the probe that fails, if one does.
func (q *podExplainer) withLog(c *kinds.Container, ended bool, p *failingProbe, why rule.Explanation) rule.Explanation {
	// A log comes from the kubelet, so asking a lost node only waits.
	if !q.mayFetch || q.skipsLog || !slices.Contains(leftOpen, why.Cause) || !ended && !q.isLate() || joins.LossOf(q.j, q.pod.Node) != nil {
		return why
	}
	q.events() // counts this pod among the few whose evidence is read
	return logs.Explain(q.j, logs.Run{Pod: q.pod, Container: c, Ended: ended, Refused: q.neverAnswered(p)}, why)
}

// began is when the pod's present trouble did, as near as its status says.
func (q *podExplainer) began() kinds.Time {
	began := max(q.pod.Created, q.pod.ReadySince)
	if t := q.pod.Trouble; t != nil {
		began = max(began, t.Scheduled.Since)
	}
	return began
}

func (q *podExplainer) describe() string {
	return q.j.Kubectl(q.pod.Namespace, "describe", "pod", q.pod.Name)
}

func (q *podExplainer) logs(c *kinds.Container, previous bool) string {
	args := []string{"logs", q.pod.Name, "-c", c.Name}
	if previous {
		args = append(args, "--previous")
	}
	return q.j.Kubectl(q.pod.Namespace, args...)
}

func first(events []*kinds.CoreEvent, wanted func(*kinds.CoreEvent) bool) *kinds.CoreEvent {
	if at := slices.IndexFunc(events, wanted); at >= 0 {
		return events[at]
	}
	return nil
}

// concerns is true also of an Event that names no container.
func concerns(e *kinds.CoreEvent, c *kinds.Container) bool {
	return e.FieldPath == "" || c.Name == "" || strings.HasSuffix(e.FieldPath, "{"+c.Name+"}")
}

// notBefore is true also of an Event that has no time.
func notBefore(e *kinds.CoreEvent, t kinds.Time) bool { return e.Last == 0 || e.Last >= t }

func nameOf(c *kinds.Container) string {
	switch {
	case c.Name == "":
		return "its container"
	case c.Init && !c.Sidecar:
		return "init container " + c.Name
	}
	return "container " + c.Name
}

func parenthesis(text string) string {
	if text == "" {
		return ""
	}
	return " (" + text + ")"
}

// Excerpt fits an error into a summary. Errors wrap their causes, so it keeps the end.
func Excerpt(text string) string { return ExcerptOf(text, 160) }

// ExcerptOf is Excerpt with another limit.
func ExcerptOf(text string, most int) string {
	text = strings.TrimRight(safe.Text(text), ". ")
	for len(text) > most {
		_, rest, found := strings.Cut(text, ": ")
		if !found || len(rest) < most/4 {
			return safe.Clip(text, most)
		}
		text = rest
	}
	return text
}

// amount words a quantity of a resource: "250m", "16", "14.9Gi".
func amount(resource string, value int64) string {
	if resource == scheduling.CPU {
		if value < 1000 && value > 0 {
			return fmt.Sprintf("%dm", value)
		}
		return strconv.FormatFloat(float64(value)/1000, 'f', -1, 64)
	}
	if resource == scheduling.Memory || resource == "ephemeral-storage" || strings.HasPrefix(resource, "hugepages-") {
		for i, unit := range []string{"Ti", "Gi", "Mi", "Ki"} {
			if size := int64(1) << (40 - 10*i); value >= size {
				return strconv.FormatFloat(math.Floor(100*float64(value)/float64(size))/100, 'f', -1, 64) + unit
			}
		}
	}
	return strconv.FormatInt(value, 10)
}
