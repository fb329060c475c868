package exports

import (
	"cmp"

	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/causes"
	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/reasons"
	"github.com/kubectl-fleet/kubectl-fleet/internal/joins/clustersets"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/mcs"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/rule"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
)

// stopped returns the finding that explains why a cluster does not do a duty.
func stopped(j *rule.Judgement, c *rule.Cluster, d *mcs.Dialect, duty mcs.Duty) *event.Finding {
	if down := controllerDown(j, c, d, duty); down != nil || d != mcs.Lighthouse {
		return down
	}
	return alarmIn(j, c, brokerLink, rule.Whole)
}

// controllerDown returns the finding of a workload that the dialect needs for a duty.
func controllerDown(j *rule.Judgement, c *rule.Cluster, dialect *mcs.Dialect, duty mcs.Duty) *event.Finding {
	return firstDown(j, c, func(component *mcs.Component, _ string) bool {
		return component.Dialect == dialect && component.Duty&duty != 0
	})
}

func firstDown(j *rule.Judgement, c *rule.Cluster, needed func(component *mcs.Component, name string) bool) *event.Finding {
	for _, u := range clustersets.Controllers(c) {
		for f := range j.FindingsIn(c, clustersets.ControlPlanes, kinds.Key{Namespace: u.Ref.Namespace}) {
			if f.Severity != event.Info && (f.Object == u.Ref && needed(u.Component, u.Ref.Name) || f.Cause == causes.NoGatewayNode && needed(mcs.SubmarinerGateway, "")) {
				return f
			}
		}
	}
	return nil
}

// alarmIn returns a subject's first finding above info, in any cluster.
func alarmIn(j *rule.Judgement, c *rule.Cluster, subjects *rule.Subjects, key kinds.Key) *event.Finding {
	for f := range j.FindingsIn(c, subjects, key) {
		if f.Severity != event.Info {
			return f
		}
	}
	return nil
}

// causedBy points from an effect to its root, which may be in another cluster, or nil.
func causedBy(root *event.Finding) rule.Explanation {
	switch {
	case root == nil:
		return rule.Explanation{}
	case root.Reason == reasons.ControlPlaneDown:
		name := root.Object.Path() + " in " + root.Context
		return rule.Explanation{Cause: causes.ControllerDown, CausedBy: root, Inferred: []string{"The controller " + name + " is down (" + root.Brief + ")."}, Advice: "Get " + name + " running."}
	}
	return rule.Explanation{Cause: cmp.Or(root.Cause, event.Unexplained), CausedBy: root,
		Inferred: []string{"The cause is in " + root.Context + ": " + root.Brief + "."}, Advice: "In " + root.Context + ": " + root.Advice}
}

// explained lets an explanation, if there is one, give a finding its cause and its advice.
func explained(f event.Finding, t rule.Text, why rule.Explanation) (event.Finding, rule.Text) {
	if why.Found() {
		why.Explain(&f)
		t.Evidence, t.Inferred, t.Advice = append(t.Evidence, why.Evidence...), append(t.Inferred, why.Inferred...), why.Advice
	}
	return f, t
}

// blocker is what is known to stop the export's controller.
func (x *exportCase) blocker() rule.Explanation {
	root := stopped(x.Judgement, x.Cluster, x.Dialect, mcs.Publishing)
	for _, member := range x.view.Members {
		root = cmp.Or(root, controllerDown(x.Judgement, member, x.Dialect, mcs.Relaying))
	}
	why, missing := causedBy(root), x.site.Cluster.MissingProperties(x.Dialect)
	if why.Cause == causes.ControllerDown {
		why.Inferred = []string{"The controller " + root.Object.Path() + " is down (" + root.Brief + "), so nothing handles the export."}
		why.Advice = "Get " + root.Object.Path() + " running."
	} else if root == nil && missing != nil {
		why = rule.Explanation{
			Cause: causes.ClusterPropertyMissing, Evidence: []string{"There is no ClusterProperty " + words.List(missing) + "."},
			Inferred: []string{"The " + x.Dialect.Name + " controller ignores every export until both ClusterProperties exist."},
			Advice:   "Create the ClusterProperty " + words.List(missing) + ".",
		}
		if x.site.Cluster.FormerID {
			why.Inferred = append(why.Inferred, "It no longer reads id.k8s.io, which is the former name of cluster.clusterset.k8s.io.")
		}
	}
	return why
}
