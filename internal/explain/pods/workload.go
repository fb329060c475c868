package pods

import (
	"cmp"
	"strings"

	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/causes"
	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/signatures"
	"github.com/kubectl-fleet/kubectl-fleet/internal/explain/quote"
	"github.com/kubectl-fleet/kubectl-fleet/internal/health"
	"github.com/kubectl-fleet/kubectl-fleet/internal/joins"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/rule"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
)

var failedCreate = rule.WatchEvents(kinds.StatefulSets, "FailedCreate")

// WhyNoPods explains a workload that has fewer pods than it wants. Events from before since, which is
// when it fell short, are not evidence. It returns the zero value if nothing is known to stop its pods.
func WhyNoPods(j *rule.Judgement, w *kinds.Workload, since kinds.Time) rule.Explanation {
	text, detail := w.Failure, "ReplicaFailure: "+w.Failure
	if e := latestRefusal(j, w, since); e != nil {
		text, detail = e.Message, quote.Event(e)
	}
	if text == "" {
		why := recentEviction(j, w.Namespace, w.AsOwner())
		// Every scale-up is short of pods for a moment, and reads nothing.
		if why.Brief == "" && w.Actual < w.Wanted && j.Passed(j.Local(since).Add(health.OrdinaryStart)) {
			return fullQuota(j, w)
		}
		return why
	}
	why := rule.Explanation{Cause: causes.PodCreateFailed, Brief: "cannot create pods", Because: "its pods cannot be created" + parenthesis(Excerpt(text)),
		Detail: detail, Advice: "Fix what the message names.", Lasting: true}
	if match, found := signatures.Match(signatures.PodCreate, text); found {
		why = recognised(match, detail)
		addRefuser(j, w, match, &why)
	}
	why.Check = cmp.Or(why.Check, j.Kubectl(w.Namespace, "describe", strings.ToLower(w.Kind), w.Name))
	return why
}

// latestRefusal is a FailedCreate Event that no created pod has followed.
func latestRefusal(j *rule.Judgement, w *kinds.Workload, since kinds.Time) *kinds.CoreEvent {
	var events []*kinds.CoreEvent
	switch {
	case w.Kind == "Deployment":
		return replicaSetRefusal(j, w, since)
	case w.Kind == "StatefulSet" && w.Actual < w.Wanted:
		events = j.Events(failedCreate, &w.Meta)
	case w.Actual < w.Wanted:
		events, _ = j.FetchEvents(w.Kind, &w.Meta)
	}
	return first(events, func(e *kinds.CoreEvent) bool { return e.Reason == "FailedCreate" && notBefore(e, since) })
}

// replicaSetRefusal is newer than a Deployment's ReplicaFailure, which keeps the first error of a run of them.
func replicaSetRefusal(j *rule.Judgement, w *kinds.Workload, since kinds.Time) *kinds.CoreEvent {
	if !j.WorthFetching(w.Failure != "") {
		return nil
	}
	if w.Failure != "" {
		since = 0
	}
	replicaSets, _ := rule.Fetch[*kinds.Workload](j, rule.Query{Resource: kinds.ReplicaSets, Namespace: w.Namespace, Selector: w.PodLabels})
	var latest *kinds.CoreEvent
	for _, set := range replicaSets {
		if set.Owner.Name != w.Name || set.Actual >= set.Wanted {
			continue
		}
		if events := j.Events(joins.RefusedReplicas, &set.Meta); len(events) > 0 && notBefore(events[0], since) && (latest == nil || events[0].Last > latest.Last) {
			latest = events[0]
		}
	}
	return latest
}

// addRefuser adds what can be seen of the thing that refuses the pods.
func addRefuser(j *rule.Judgement, w *kinds.Workload, match signatures.Result, why *rule.Explanation) {
	switch match.Cause {
	case causes.QuotaExceeded, causes.QuotaNeedsRequests:
		why.Check = j.Kubectl(w.Namespace, strings.Fields("describe resourcequota "+match.Value("quota"))...)
		if addQuota(j, w.Namespace, match, why); match.Value("quota") != "" {
			why.Shared = "quota " + w.Namespace + "/" + match.Value("quota")
		}
	case causes.LimitRangeViolated:
		addLimitRange(j, w.Namespace, match, why)
	case causes.ServiceAccountMissing:
		// Under any other name it is as likely to be a slip in the template.
		if name := match.Value("name"); !match.Passes && strings.HasPrefix(name, w.Name) {
			why.Fix = j.Kubectl(w.Namespace, "create", "serviceaccount", name)
		}
		// A chart's service account often comes a moment after its workload.
		why.Lasting = why.Lasting && (w.Created == 0 || j.Passed(j.Local(w.Created).Add(health.SetUp)))
	case causes.WebhookUnavailable:
		addWebhook(j, w, match, why)
	}
	if webhook := match.Value("webhook"); webhook != "" && why.CausedBy == nil {
		why.Shared = "webhook " + webhook
	}
}

func addWebhook(j *rule.Judgement, w *kinds.Workload, match signatures.Result, why *rule.Explanation) {
	key, webhook := kinds.Key{Namespace: match.Value("namespace"), Name: match.Value("service")}, match.Value("webhook")
	why.Check = j.Kubectl("", "get", "mutatingwebhookconfigurations,validatingwebhookconfigurations")
	if key.Name == "" {
		return
	}
	s := rule.Get[*kinds.Service](j.Cluster, kinds.Services, key)
	if s == nil || key.Namespace != w.Namespace || s.Selector == "" || !w.PodLabels.Contains(s.Selector) {
		why.CausedBy = rule.Alarming(j.FindingOf(joins.Services, key))
		return
	}
	if words.ContainsAny(why.Because, "certificate") {
		return
	}
	why.Cause, why.Brief = causes.WebhookBlocksItself, "webhook "+webhook+" blocks its own pods"
	why.Because = "the admission webhook " + webhook + " fails closed and must admit its own pods, so it cannot come back"
	why.Advice = "Exempt namespace " + w.Namespace + " with a namespaceSelector in the webhook's configuration, or set its failurePolicy to Ignore until a pod is Ready."
}

// RefusedReplicaSet returns one that the Service selects and that cannot create its pods, or nil. ReplicaSets are too many to watch,
// and a Deployment speaks for its own. For those of other owners, such as Argo Rollouts, a FailedCreate Event is the sign to read them.
func RefusedReplicaSet(j *rule.Judgement, s *joins.Service) *kinds.Workload {
	if !j.WorthFetching(joins.RefusalNear(j.Cluster, s)) || !j.Known(kinds.Pods, s.Key.Namespace) {
		return nil
	}
	replicaSets, _ := rule.Fetch[*kinds.Workload](j, rule.Query{Resource: kinds.ReplicaSets, Namespace: s.Key.Namespace, Selector: s.Object.Selector})
	for _, w := range replicaSets {
		if w.Failure != "" && w.Actual < w.Wanted && !w.Deleting() {
			return w
		}
	}
	return nil
}
