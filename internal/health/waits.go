package health

import (
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/rule"
)

// The waits that more than one rule has. One that follows from a single component's own timing stays beside its rule.
const (
	// Blip is how long a pod that served may be unready, for no lasting reason, before anything is said. A kubelet
	// that restarts reports all its probed pods as unready until it has probed them again.
	Blip = 7 * time.Second
	// Settling is how long the objects of one manifest, or the steps of one rollout, may take to follow each other.
	Settling = 10 * time.Second
	// OrdinaryStart is how long a pod that shows no error is left alone, so that a healthy rollout reads no Events.
	OrdinaryStart = 20 * time.Second
	// SetUp is how long a chart's Secret, ConfigMap or service account may follow its workload.
	SetUp = 30 * time.Second
	// AutoscalerReaction is how long an autoscaler may take to answer a pod that has no node.
	AutoscalerReaction = time.Minute
	// Recovery is how far a run must outlast twice the one that crashed, for its container to have recovered.
	Recovery = 30 * time.Second
	// LoopRun is the length of a run after which the kubelet forgets earlier crashes.
	LoopRun = 10 * time.Minute
	// JustChanged is how long an edit counts as a second sign for what is otherwise often harmless.
	JustChanged = time.Hour
)

// LoopRestarts is how many restarts make a loop. Pods often restart once or twice as they first wait for a database.
const LoopRestarts = 3

// Lasted reports whether something that began at a time on the cluster's clock has gone on for d, and otherwise
// runs the rule again when it has. An unset time counts as long ago, so that a trimmed object hides nothing.
func Lasted(j *rule.Judgement, since kinds.Time, d time.Duration) bool {
	return since == 0 || j.Passed(j.Local(since).Add(d))
}

// Settled is Lasted for Settling, and a time on our clock. A shorter grace period shortens it.
func Settled(j *rule.Judgement, since time.Time) bool {
	return j.Passed(since.Add(min(Settling, j.Options().Grace)))
}

// JustEdited reports whether an object is proved to have been edited within JustChanged, and not just made.
func JustEdited(j *rule.Judgement, object *kinds.Meta, edit kinds.Edit) bool {
	return edit.At.Std().Sub(object.Created.Std()) > Settling && !Lasted(j, edit.At, JustChanged)
}

// Overstayed reports whether a deleted pod is still there well after its grace period.
func Overstayed(j *rule.Judgement, pod *kinds.Pod) bool {
	const cleanUp = 30 * time.Second
	return Lasted(j, pod.Deleted, time.Duration(pod.GraceSeconds)*time.Second+cleanUp)
}
