package traffic

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/causes"
	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/reasons"
	"github.com/kubectl-fleet/kubectl-fleet/internal/explain/calls"
	"github.com/kubectl-fleet/kubectl-fleet/internal/health"
	"github.com/kubectl-fleet/kubectl-fleet/internal/joins"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/rule"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
)

var missingWatch = rule.NewStopwatch()

// judgeMissing finds a Service that has callers, and is gone.
func judgeMissing(j *rule.Judgement, key kinds.Key, deleted bool) {
	orphan := orphanNamed(j, key)
	if orphan == nil && !deleted {
		return
	}
	callers, failing := calls.Needing(j, key)
	if len(callers) == 0 || !j.Known(kinds.Services, key.Namespace) || tornDown(j, key.Namespace, callers) {
		return
	}
	if _, found := rule.Lookup[*kinds.Service](j, kinds.Services, key); found != rule.Absent ||
		deleted && !j.Alarmed(reasons.ServiceMissing) && j.Branch(reasons.ServiceMissing).Settles(missingWatch, health.Blip, "Service "+key.String()+" has only just been deleted") {
		return
	}
	f := event.Finding{Reason: reasons.ServiceMissing, Severity: event.Critical, Object: kinds.Services.Ref(&kinds.Meta{Key: key}), Related: calls.Related(callers)}
	names := calls.Names(callers)
	t := rule.Text{
		Brief: "does not exist, and is called by " + words.ListAtMost(names, 2), Evidence: calls.NamedBy(callers),
		Summary: fmt.Sprintf("%s %s Service %s, which does not exist", words.List(names), words.Agree(len(names), "calls", "call"), key),
		Advice:  "Create the Service again from its manifest or chart. If it is meant to be gone, change its callers.", Check: j.Kubectl(key.Namespace, "get", "services"),
	}
	if deleted {
		t.Evidence = append(t.Evidence, "It was deleted while we watched.")
	}
	why := fullQuota(j, key.Namespace)
	why.Cause, why.Lasting = cmp.Or(why.Cause, causes.ServiceDeleted), why.Lasting || deleted
	var began kinds.Time
	var wanted int
	if orphan != nil {
		began, wanted = orphan.Created, int(orphan.Wanted)
		f.Related = slices.Insert(f.Related, 0, orphan.Ref())
		t.Evidence = append(t.Evidence, fmt.Sprintf("%s runs, and no Service selects its pods.", calls.Name(orphan, key.Namespace)))
		if !why.Lasting && !failing && !listensFor(j, orphan, callers) {
			f.Severity = event.Warning
		}
	}
	if health.Grade(j, &f, why, began); f.Severity != event.Info {
		f.Loss = event.LossOf(0, wanted, event.Stuck)
	}
	j.Report(f, why.Tell(t))
}

// tornDown reports whether a namespace is being deleted, with all the callers in it.
func tornDown(j *rule.Judgement, namespace string, callers []joins.Caller) bool {
	return health.NamespaceGoes(j, namespace) && !slices.ContainsFunc(callers, func(c joins.Caller) bool { return c.Workload.Namespace != namespace })
}

// orphanNamed returns the workload that has a missing Service's name, if it wants pods and no Service selects them.
func orphanNamed(j *rule.Judgement, service kinds.Key) *kinds.Workload {
	stem := words.Stem(service.Name)
	for _, name := range []string{service.Name, stem, stem + "-deployment", stem + "-app"} {
		for _, r := range joins.WorkloadResources {
			w := rule.Get[*kinds.Workload](j.Cluster, r, kinds.Key{Namespace: service.Namespace, Name: name})
			if w != nil && w.Wanted > 0 && !w.Deleting() && !slices.ContainsFunc(joins.ServicesSelecting(j.Cluster, w.Namespace, w.PodLabels), func(key kinds.Key) bool {
				return !rule.Get[*kinds.Service](j.Cluster, kinds.Services, key).Headless
			}) {
				return w
			}
		}
	}
	return nil
}

// listensFor reports whether a workload's pods declare a port that is called, or any if the callers name none.
func listensFor(j *rule.Judgement, w *kinds.Workload, callers []joins.Caller) bool {
	pods := joins.PodsOf(j.Cluster, w.Namespace, w.AsOwner())
	return len(pods) > 0 && slices.ContainsFunc(pods[0].Declared, func(declared kinds.ContainerPort) bool {
		return slices.ContainsFunc(callers, func(c joins.Caller) bool { return c.Port == declared.Number || c.Port == 0 || c.Port == 80 })
	})
}

// fullQuota explains a missing Service by a quota that admits no more. A refused create leaves no other trace.
func fullQuota(j *rule.Judgement, namespace string) rule.Explanation {
	quotas, _ := rule.Fetch[*kinds.ResourceQuota](j, rule.Query{Resource: kinds.ResourceQuotas, Namespace: namespace})
	for _, quota := range quotas {
		for _, name := range []corev1.ResourceName{corev1.ResourceServices, "count/services"} {
			if hard, limited := quota.Hard[name]; limited && hard.Cmp(quota.Used[name]) <= 0 {
				return rule.Explanation{Cause: causes.QuotaExceeded, Brief: "does not exist: quota on Services is used up", Lasting: true, Shared: "quota " + quota.String(),
					Because: fmt.Sprintf("ResourceQuota %s allows no more than %s Services, and so probably refused it", quota.Name, hard.String()),
					Advice:  "Raise the quota or delete a Service that is not needed, and then create this one.", Check: j.Kubectl(namespace, "describe", "resourcequota", quota.Name)}
			}
		}
	}
	return rule.Explanation{}
}
