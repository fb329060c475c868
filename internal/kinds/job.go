package kinds

import (
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
)

func init() {
	declareTyped(Jobs, ResourceInfo{Group: "batch", Plural: "jobs", Kind: "Job", Namespaced: true, Access: Optional},
		(*Converter).job, ownerMeta+"Spec{Suspend} Status{Active Conditions"+conditionFields+"}")
	declareTyped(CronJobs, ResourceInfo{Group: "batch", Plural: "cronjobs", Short: "cj", Kind: "CronJob", Namespaced: true, Access: Optional},
		(*Converter).cronJob, "Spec{Suspend Schedule} Status{LastScheduleTime LastSuccessfulTime}")
}

// Job is one run of work that ends.
type Job struct {
	Meta
	Owner Owner
	// Failure is the Failed condition of one that has given up.
	Failure             *Condition
	Active              int32
	Complete, Suspended bool
}

func (c *Converter) job(j *batchv1.Job) *Job {
	job := &Job{Meta: c.meta(&j.ObjectMeta), Active: j.Status.Active, Suspended: ptr.Deref(j.Spec.Suspend, false)}
	job.Owner = c.owner(metav1.GetControllerOfNoCopy(j))
	for _, condition := range j.Status.Conditions {
		switch {
		case condition.Status != corev1.ConditionTrue:
		case condition.Type == batchv1.JobComplete:
			job.Complete = true
		case condition.Type == batchv1.JobFailed:
			job.Failure = new(conditionOf(condition.Type, condition.Status, condition.Reason, condition.Message, condition.LastTransitionTime))
		}
	}
	return job
}

// CronJob makes Jobs on a schedule.
type CronJob struct {
	Meta
	Schedule string
	// Scheduled is when it last made a Job, and Succeeded when one last ended well.
	Scheduled, Succeeded Time
	Suspended            bool
}

func (c *Converter) cronJob(j *batchv1.CronJob) *CronJob {
	return &CronJob{Meta: c.meta(&j.ObjectMeta), Schedule: c.share(j.Spec.Schedule), Suspended: ptr.Deref(j.Spec.Suspend, false),
		Scheduled: optionalTime(j.Status.LastScheduleTime), Succeeded: optionalTime(j.Status.LastSuccessfulTime)}
}
