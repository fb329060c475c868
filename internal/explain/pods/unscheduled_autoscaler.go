package pods

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/causes"
	"github.com/kubectl-fleet/kubectl-fleet/internal/explain/quote"
	"github.com/kubectl-fleet/kubectl-fleet/internal/explain/scheduling"
	"github.com/kubectl-fleet/kubectl-fleet/internal/health"
	"github.com/kubectl-fleet/kubectl-fleet/internal/joins"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/rule"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
)

const (
	// provisionTime is how long cluster-autoscaler and Karpenter wait, by default, for a new machine to register.
	provisionTime = 15 * time.Minute
	// registrationTime is well above what a launched machine takes to register, when it does.
	registrationTime = 5 * time.Minute
)

var (
	// triggeredGroup finds pool-1 in "[{pool-1 1->2 (max: 10)}]". On GKE it ends a URL.
	triggeredGroup = regexp.MustCompile(`([^\s{/]+) \d+->\d+`)
	nominatedClaim = regexp.MustCompile(`nodeclaim/([a-z0-9.-]+)`)
	namedPool      = regexp.MustCompile(`(?i)(?:nodepool|provisioner)(?:=| ")([a-z0-9.-]+)`)
	failedGroup    = regexp.MustCompile(`group (?:\S*/)?([^\s/:]+)`)
	atLimit        = regexp.MustCompile(`(?i)max .*(reached|limit)|exceeds? limits|limits? (have been )?(exceeded|exhausted|reached)|exceeded quota`)
	backedOff      = regexp.MustCompile(`(?i)back.?off|not ready for scale-up|failed scale-up`)
)

// ScaleUp is the latest word of cluster-autoscaler or Karpenter on a pod that has no node. The zero value is silence.
type ScaleUp struct {
	// Coming is set while a node may be on its way, and Refused if none that could be added would take the pod.
	Coming, Refused bool
	// Failure is found if a node was tried for and did not come, or is not allowed. Its Evidence is set in every case.
	Failure rule.Explanation
}

// ScaleUpFor reads the pod's Events on demand only if mayFetch is set.
func ScaleUpFor(j *rule.Judgement, pod *kinds.Pod, mayFetch bool) ScaleUp {
	return (&podExplainer{j: j, pod: pod, mayFetch: mayFetch}).scaleUp()
}

func isKarpentersRefusal(e *kinds.CoreEvent) bool {
	return e.Reason == "FailedScheduling" && strings.HasPrefix(e.Message, "Failed to schedule pod")
}

func asksForNode(e *kinds.CoreEvent) bool {
	return e.Reason == "TriggeredScaleUp" || e.Reason == "Nominated"
}

func (q *podExplainer) scaleUp() (s ScaleUp) {
	events := q.j.Events(joins.AutoscalerEvents, &q.pod.Meta)
	if refusal := first(q.eventsOnceLate(), isKarpentersRefusal); refusal != nil && (len(events) == 0 || refusal.Last > events[0].Last) {
		events = slices.Insert(events, 0, refusal)
	}
	if len(events) == 0 {
		return s
	}
	latest, group := events[0], q.groupOf(events)
	switch {
	case asksForNode(latest):
		s.Failure = q.overdueNode(events, group)
		s.Coming = !s.Failure.Found()
	case latest.Reason != "NotTriggerScaleUp" && !isKarpentersRefusal(latest):
		s.Failure = scaleUpFailed(group, latest.Message)
	case backedOff.MatchString(latest.Message):
		s.Failure = q.backOff(group, latest)
	case atLimit.MatchString(latest.Message):
		s.Failure = q.limitReached(group, latest)
	default:
		s.Refused = true
	}
	s.Failure.Evidence = slices.Insert(s.Failure.Evidence, 0, quote.Event(latest))
	return s
}

func submatch(pattern *regexp.Regexp, text string) string {
	if match := pattern.FindStringSubmatch(text); match != nil {
		return match[1]
	}
	return ""
}

// groupOf is the node group that the Events name or, failing that, the one that the pod selects.
func (q *podExplainer) groupOf(events []*kinds.CoreEvent) string {
	for _, e := range events {
		if group := cmp.Or(submatch(triggeredGroup, e.Message), submatch(namedPool, e.Message)); group != "" {
			return group
		}
	}
	return strings.Join(scheduling.GroupsNamedBy(q.pod.Trouble.Placement), " or ")
}

func nodeGroup(name string) string {
	if name == "" {
		return ""
	}
	return "node group " + name
}

func scaleUpFailed(group, text string) rule.Explanation {
	scaleUp := words.Join(" of ", "scale-up", nodeGroup(group))
	return rule.Explanation{Cause: causes.ScaleUpFailed, Brief: scaleUp + " failed", Because: "the " + scaleUp + " has failed" + parenthesis(Excerpt(text)), Shared: nodeGroup(group),
		Advice: "Look at " + cmp.Or(nodeGroup(group), "the node groups") + " at your provider: its quota, the stock of its machine type, and the boot log of a new machine. Another group or type may still grow."}
}

// groupFailure is the failure of a node group, or of any if none is named, that an Event has reported since a time.
func (q *podExplainer) groupFailure(group string, since kinds.Time) rule.Explanation {
	failures := joins.NodeGroupFailures.Get(q.j.Cluster, rule.Whole)
	slices.SortStableFunc(failures, func(a, b *kinds.CoreEvent) int { return cmp.Compare(b.Last, a.Last) })
	e := first(failures, func(e *kinds.CoreEvent) bool { return e.Last >= since && strings.Contains(e.Message, group) })
	if e == nil {
		return rule.Explanation{}
	}
	why := scaleUpFailed(cmp.Or(group, submatch(failedGroup, e.Message)), e.Message)
	why.Evidence = []string{quote.Event(e)}
	return why
}

// groupsThat gives the node groups of cluster-autoscaler's status that are in some state.
func (q *podExplainer) groupsThat(are func(kinds.NodeGroup) bool) []kinds.NodeGroup {
	status, _ := rule.Fetch[*kinds.AutoscalerStatus](q.j, joins.AutoscalerStatus)
	if len(status) == 0 {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(status[0].Groups), func(g kinds.NodeGroup) bool { return !are(g) })
}

func (q *podExplainer) backOff(group string, latest *kinds.CoreEvent) rule.Explanation {
	if why := q.groupFailure(group, 0); why.Found() {
		return why
	}
	// The failure's Event expires after an hour, and the status keeps it.
	if groups := q.groupsThat(func(g kinds.NodeGroup) bool { return g.BackedOff && strings.Contains(g.Name, group) }); len(groups) > 0 {
		return scaleUpFailed(groups[0].Name, cmp.Or(groups[0].Error, latest.Message))
	}
	return scaleUpFailed(group, latest.Message)
}

func (q *podExplainer) limitReached(group string, latest *kinds.CoreEvent) rule.Explanation {
	if group == "" && latest.Reason == "NotTriggerScaleUp" {
		if full := q.groupsThat(func(g kinds.NodeGroup) bool { return g.AtLimit }); len(full) == 1 {
			group = full[0].Name
		}
	}
	subject := cmp.Or(nodeGroup(group), "the autoscaler")
	return rule.Explanation{Cause: causes.ScaleUpLimitReached, Brief: subject + " is at its limit", Because: subject + " is at its limit" + parenthesis(Excerpt(latest.Message)),
		Shared: nodeGroup(group), Advice: "Raise that limit, if the load is meant."}
}

// overdueNode is the failure of a scale-up that no Event on the pod has yet called one, and otherwise the zero value.
func (q *podExplainer) overdueNode(events []*kinds.CoreEvent, group string) rule.Explanation {
	latest, asked := events[0], events[0].First
	if group != "" {
		if why := q.groupFailure(group, latest.Last); why.Found() {
			return why
		}
	}
	if name := submatch(nominatedClaim, latest.Message); name != "" && q.mayFetch && q.j.WorthFetching(health.Lasted(q.j, q.began(), health.AutoscalerReaction)) {
		if claims, _ := rule.Fetch[*kinds.NodeClaim](q.j, rule.Query{Resource: kinds.NodeClaims, Name: name}); len(claims) > 0 {
			group = cmp.Or(claims[0].Pool, group)
			if why := q.claimFailure(claims[0], group); why.Found() {
				return why
			}
		}
	}
	// Karpenter nominates a new machine each time that one fails.
	for _, e := range events {
		if !asksForNode(e) {
			break
		}
		asked = min(asked, e.First)
	}
	if asked == 0 || !health.Lasted(q.j, max(asked, q.pod.Created), provisionTime) {
		return rule.Explanation{}
	}
	return scaleUpFailed(group, "no node for it has come within "+words.Span(provisionTime))
}

func (q *podExplainer) claimFailure(claim *kinds.NodeClaim, group string) (why rule.Explanation) {
	launched, registered := claim.Conditions.Get("Launched"), claim.Conditions.Get("Registered")
	switch {
	case launched.Type != "" && !launched.True() && launched.Reason != "AwaitingReconciliation":
		why = scaleUpFailed(group, "NodeClaim "+claim.Name+" did not launch: "+cmp.Or(launched.Message, launched.Reason))
		why.Evidence = []string{"NodeClaim " + claim.Name + ": " + quote.Condition(launched)}
	case launched.True() && !registered.True() && health.Lasted(q.j, max(claim.Created, launched.Since), registrationTime):
		why = scaleUpFailed(group, "the machine of NodeClaim "+claim.Name+" was launched, and has not registered as a node")
		why.Advice = "Read that machine's boot log. Its image, role or network may keep it from the API server."
	default:
		return why
	}
	why.Check = q.j.Kubectl("", "describe", "nodeclaim", claim.Name)
	return why
}

// addTo leads with a failure, unless a lost node or the pod's own demands are the cause. The autoscaler
// reports a group's limit or back-off before it asks whether the group would suit the pod.
func (s ScaleUp) addTo(why *rule.Explanation, ownFault bool) {
	failure := s.Failure
	why.Evidence = append(why.Evidence, failure.Evidence...)
	switch {
	case s.Refused:
		why.Advice += " The autoscaler will not add a node, and its Event says why."
	case s.Coming && why.CausedBy == nil:
		why.Lasting, why.Advice = false, "An autoscaler is adding a node. If that does not come: "+why.Advice
	case !failure.Found():
	case why.CausedBy != nil || ownFault && failure.Shared == "":
		why.Because += "; no node is added, as " + failure.Because
	default:
		why.Cause, why.Brief, why.Because = failure.Cause, failure.Brief+": "+why.Brief, failure.Because+", and "+why.Because
		why.Advice, why.Check, why.Shared = failure.Advice+" Otherwise: "+why.Advice, failure.Check, failure.Shared
	}
}
