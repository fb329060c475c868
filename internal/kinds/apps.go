package kinds

import (
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
)

func init() {
	api := func(plural, short, kind string, access Access) ResourceInfo {
		return ResourceInfo{Group: appsv1.GroupName, Plural: plural, Short: short, Kind: kind, Namespaced: true, Access: access}
	}
	declareTyped(Deployments, api("deployments", "", "Deployment", Required), (*Converter).Deployment, workloadFields+"Spec{Replicas Paused}")
	declareTyped(StatefulSets, api("statefulsets", "", "StatefulSet", Required), (*Converter).StatefulSet,
		workloadFields+"Spec{Replicas UpdateStrategy Ordinals PodManagementPolicy}")
	declareTyped(DaemonSets, api("daemonsets", "ds", "DaemonSet", Optional), (*Converter).DaemonSet, workloadFields+"Spec{UpdateStrategy}")
	declareTyped(ReplicaSets, api("replicasets", "rs", "ReplicaSet", OnDemand), (*Converter).replicaSet, allFields)
}

// Deployment converts a Deployment.
func (c *Converter) Deployment(d *appsv1.Deployment) *Workload {
	w := c.workload("Deployment", &d.ObjectMeta, &d.Spec.Template, d.Spec.Replicas)
	w.Actual, w.Ready, w.Updated = d.Status.Replicas, max(d.Status.ReadyReplicas, d.Status.AvailableReplicas), d.Status.UpdatedReplicas
	w.Rollout.Paused, w.Observed = d.Spec.Paused, d.Status.ObservedGeneration > 0 || len(d.Status.Conditions) > 0
	w.Release = c.release(d.Annotations[RevisionAnnotation], &d.ObjectMeta, d.Status.ObservedGeneration, d.Spec.Selector, &d.Spec.Template)
	for _, condition := range d.Status.Conditions {
		since := TimeOf(condition.LastTransitionTime.Time)
		w.Changed = max(w.Changed, since)
		if condition.Type == appsv1.DeploymentProgressing && condition.Reason == "ProgressDeadlineExceeded" {
			w.Stalled = conditionOf(condition.Type, condition.Status, condition.Reason, condition.Message, condition.LastTransitionTime)
		}
		switch {
		case condition.Type == appsv1.DeploymentReplicaFailure && condition.Status == corev1.ConditionTrue:
			w.Failure = message(condition.Message)
		case condition.Type == appsv1.DeploymentAvailable && condition.Status == corev1.ConditionFalse:
			w.Release.Unavailable = since
		case condition.Type == appsv1.DeploymentProgressing && condition.Status == corev1.ConditionTrue:
			if w.Release.Progressing = since; condition.Reason == "NewReplicaSetAvailable" {
				w.Release.Completed = TimeOf(condition.LastUpdateTime.Time)
			}
		}
	}
	return w
}

// StatefulSet converts a StatefulSet.
func (c *Converter) StatefulSet(s *appsv1.StatefulSet) *Workload {
	w := c.workload("StatefulSet", &s.ObjectMeta, &s.Spec.Template, s.Spec.Replicas)
	w.Actual, w.Ready, w.Updated = s.Status.Replicas, max(s.Status.ReadyReplicas, s.Status.AvailableReplicas), s.Status.UpdatedReplicas
	w.Rollout, w.Observed = RolloutOf(s), s.Status.ObservedGeneration > 0
	w.Release = c.release(s.Status.UpdateRevision, &s.ObjectMeta, s.Status.ObservedGeneration, s.Spec.Selector, &s.Spec.Template)
	w.Release.Settled = c.share(s.Status.CurrentRevision)
	w.Release.OnDelete = s.Spec.UpdateStrategy.Type == appsv1.OnDeleteStatefulSetStrategyType
	w.Release.Ordered = s.Spec.PodManagementPolicy != appsv1.ParallelPodManagement
	return w
}

// RolloutOf reads a StatefulSet's partition.
func RolloutOf(s *appsv1.StatefulSet) (r Rollout) {
	if rolling := s.Spec.UpdateStrategy.RollingUpdate; rolling != nil {
		r.Partition = ptr.Deref(rolling.Partition, 0)
	}
	if s.Spec.Ordinals != nil {
		r.FirstOrdinal = s.Spec.Ordinals.Start
	}
	return r
}

// DaemonSet converts a DaemonSet.
func (c *Converter) DaemonSet(d *appsv1.DaemonSet) *Workload {
	w := c.workload("DaemonSet", &d.ObjectMeta, &d.Spec.Template, &d.Status.DesiredNumberScheduled)
	w.Actual, w.Ready, w.Updated = d.Status.CurrentNumberScheduled, d.Status.NumberReady, d.Status.UpdatedNumberScheduled
	w.Observed = d.Status.ObservedGeneration > 0
	w.Release = c.release(d.Annotations[appsv1.DeprecatedTemplateGeneration], &d.ObjectMeta, d.Status.ObservedGeneration, d.Spec.Selector, &d.Spec.Template)
	w.Release.OnDelete = d.Spec.UpdateStrategy.Type == appsv1.OnDeleteDaemonSetStrategyType
	return w
}

func (c *Converter) replicaSet(r *appsv1.ReplicaSet) *Workload {
	w := c.workload("ReplicaSet", &r.ObjectMeta, &r.Spec.Template, r.Spec.Replicas)
	w.Actual, w.Ready, w.Updated = r.Status.Replicas, r.Status.ReadyReplicas, r.Status.Replicas
	number, _ := strconv.ParseInt(r.Annotations[RevisionAnnotation], 10, 64) // 0 for one that no Deployment made
	w.Revision = c.revision(&r.ObjectMeta, number, &r.Spec.Template)
	for _, condition := range r.Status.Conditions {
		if condition.Type == appsv1.ReplicaSetReplicaFailure && condition.Status == corev1.ConditionTrue {
			w.Failure, w.Changed = message(condition.Message), max(w.Changed, TimeOf(condition.LastTransitionTime.Time))
		}
	}
	return w
}
