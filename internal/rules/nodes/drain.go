package nodes

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/causes"
	"github.com/kubectl-fleet/kubectl-fleet/internal/explain/quote"
	"github.com/kubectl-fleet/kubectl-fleet/internal/joins"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/rule"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
)

const (
	// drainGrace is how long an obstacle that can go away may hold a drain.
	drainGrace = 10 * time.Minute
	// longDrain is how long a drain may take when nothing is seen to hold it.
	longDrain = 30 * time.Minute
)

var (
	// drainEvents are Karpenter's, AKS's, the machine config operator's and the autoscaler's.
	drainEvents  = rule.WatchEvents(kinds.Nodes, "FailedDraining", "Drain", "FailedToDrain", "ScaleDownFailed")
	leavingSince = rule.NewStopwatch()
	heldAfterEnd = rule.NewIndex(func(pod *kinds.Pod) []string {
		return joins.KeyIf(pod.Phase == kinds.Finished && pod.Deleting(), pod.Node)
	}, kinds.Pods)
)

// drain is what is left on a node that is leaving.
type drain struct {
	*visit
	work, terminating []*kinds.Pod
	// since is zero if nothing says when it began, and seen is then when we first looked.
	since, seen time.Time
	// evident is unset for a bare cordon, which is all that kubectl drain leaves, and may be meant to stay.
	evident bool
	// complaint is the latest Event of whoever drains it.
	complaint *kinds.CoreEvent
}

func (v *visit) drainOf(l joins.Load, notice joins.Notice) drain {
	d := drain{visit: v, work: l.Work, terminating: slices.Concat(l.Stuck, heldAfterEnd.Get(v.Cluster, v.n.Name)), evident: notice.Departure > joins.Cordoned}
	if events := v.Events(drainEvents, &v.n.Object.Meta); len(events) > 0 && !v.provedFor(events[0].Last, drainGrace) {
		d.complaint, d.evident, notice.Since = events[0], true, cmp.Or(notice.Since, events[0].First)
	}
	if d.since = v.Local(notice.Since); notice.Since == 0 {
		d.since = v.SawBegin(leavingSince, kinds.Nodes)
	}
	d.seen = cmp.Or(d.since, v.FirstSeen(leavingSince.Of("seen")))
	return d
}

// obstacle gives what has held the node for too long, and since when. It has no cause if nothing has.
func (d drain) obstacle() (rule.Explanation, time.Time) {
	if d.InGraceSince(d.since) {
		return rule.Explanation{}, d.since
	}
	if why, since, found := d.budget(); found {
		return why, since
	}
	for _, pod := range d.terminating {
		if (d.evident || len(d.work) == 0) && d.provedFor(pod.Deleted, drainGrace+time.Duration(pod.GraceSeconds)*time.Second) {
			return d.stuckPod(pod), rule.Later(d.since, d.Local(pod.Deleted))
		}
	}
	switch object := d.n.Object; {
	case len(d.work)+len(d.terminating) == 0 && len(object.Finalizers) > 0 && d.provedFor(object.Deleted, longDrain):
		return rule.Explanation{Cause: causes.NodeFinalizer, Shared: string(causes.NodeFinalizer), Brief: "held by a finalizer",
			Because: "it is empty, and the finalizer " + words.List(object.Finalizers) + " still holds it",
			Advice:  "Read the log of the controller that owns the finalizer. It may wait for a volume to detach, or for the machine to end."}, d.Local(object.Deleted)
	case !d.evident || len(d.work) == 0 || !d.Passed(d.seen.Add(longDrain)):
		return rule.Explanation{}, d.since
	}
	return d.remainingPod(), d.since
}

// budget finds a PodDisruptionBudget that refuses an eviction. A bare cordon is taken for a drain only if every pod that is left is refused.
func (d drain) budget() (why rule.Explanation, since time.Time, found bool) {
	budgetsIn := map[string][]*kinds.PDB{}
	for _, pod := range d.work {
		budgets, read := budgetsIn[pod.Namespace]
		if !read {
			budgets, _ = rule.Fetch[*kinds.PDB](d.Judgement, rule.Query{Resource: kinds.PDBs, Namespace: pod.Namespace})
			budgetsIn[pod.Namespace] = budgets
		}
		refusing := kinds.Refusers(pod, slices.DeleteFunc(slices.Clone(budgets), func(b *kinds.PDB) bool { return !b.Covers(pod) }))
		if len(refusing) == 0 && !d.evident {
			return rule.Explanation{}, since, false
		}
		if len(refusing) == 0 || found {
			continue
		}
		why, since = d.refusal(pod, refusing), rule.Later(d.since, d.Local(refusing[0].Condition.Since))
		if why.Lasting {
			found = true
		} else {
			// A budget is used up for a while in every drain, as the pods that have left start elsewhere.
			found = d.Passed(since.Add(drainGrace))
		}
	}
	return why, since, found
}

func (d drain) refusal(pod *kinds.Pod, budgets []*kinds.PDB) rule.Explanation {
	b := budgets[0]
	why := rule.Explanation{Cause: causes.DisruptionBudget, Shared: b.String(), Brief: "budget " + b.String() + " allows no eviction",
		Because:  fmt.Sprintf("the PodDisruptionBudget %s allows no eviction of pod %s", b, pod.Name),
		Evidence: []string{fmt.Sprintf("PodDisruptionBudget %s: %d of %d pods are healthy, and it needs %d.", words.Join(", ", b.String(), b.Rule), b.Healthy, b.Expected, b.Needed)},
		Advice:   "Get the workload's other pods Ready, and the drain goes on.",
		Check:    d.Kubectl(b.Namespace, "describe", "pdb", b.Name), Related: []event.Ref{kinds.PDBs.Ref(&b.Meta), kinds.Pods.Ref(&pod.Meta)}}
	switch {
	case len(budgets) > 1:
		why.Brief, why.Lasting = "several budgets cover one pod", true
		why.Because = fmt.Sprintf("the PodDisruptionBudgets %s cover pod %s, and Kubernetes evicts no pod that has more than one", words.List(quote.Paths(budgets)), pod.Name)
		why.Advice, why.Check = "Delete or narrow all but one of the budgets.", d.Kubectl(b.Namespace, "get", "pdb")
	case b.Condition.Reason == "SyncFailed":
		why.Lasting, why.Evidence = true, append(why.Evidence, quote.Condition(b.Condition))
		why.Advice = "Kubernetes cannot work the budget out. Fix what its condition names."
	case b.Needed >= b.Expected && b.Expected > 0:
		why.Lasting, why.Because = true, why.Because+", and never will: it needs every pod"
		why.Advice = "Add a replica, or relax the budget. If an operator owns the budget, have it move the pod, as by a switchover."
	case !pod.Ready:
		why.Advice = "The pod is not Ready itself. Fix or delete it, or set unhealthyPodEvictionPolicy: AlwaysAllow on the budget."
	}
	return why
}

func (d drain) stuckPod(pod *kinds.Pod) rule.Explanation {
	why := rule.Explanation{Cause: causes.PodStuckTerminating, Brief: "pod " + pod.String() + " does not end", Because: "pod " + pod.String() + " is stuck Terminating",
		Evidence: []string{"Pod " + pod.String() + " has been Terminating" + quote.Since(pod.Deleted) + "."},
		Advice:   "Look at the pod's finalizers and Events. Its kubelet may be unable to stop a container or to unmount a volume.",
		Check:    d.Kubectl(pod.Namespace, "get", "pod", pod.Name, "-o", "yaml"), Related: []event.Ref{kinds.Pods.Ref(&pod.Meta)}}
	if pod.Phase == kinds.Finished {
		why.Advice = "Its containers have ended, so a finalizer or a volume that does not unmount holds it. Look at the finalizer's controller."
	}
	return why
}

func (d drain) remainingPod() rule.Explanation {
	why := rule.Explanation{Cause: event.Unexplained, Brief: "pods stay, unexplained", Because: "nothing has evicted " + words.List(quote.Paths(d.work)) + ", which is unexplained",
		Advice: "Read the log of what drains the node. A pod may opt out with karpenter.sh/do-not-disrupt or safe-to-evict: \"false\", or a webhook may refuse its eviction.",
		Check:  d.listPods()}
	if at := slices.IndexFunc(d.work, func(pod *kinds.Pod) bool { return pod.Owner.Name == "" }); at >= 0 {
		pod := d.work[at]
		why.Cause, why.Brief, why.Because = causes.PodWithoutController, "pod "+pod.String()+" has no controller", "pod "+pod.String()+" is still there, and has no controller to replace it"
		why.Advice, why.Related = "Delete the pod if it can be lost, or drain with --force.", []event.Ref{kinds.Pods.Ref(&pod.Meta)}
	}
	return why
}
