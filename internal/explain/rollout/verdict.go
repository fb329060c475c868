package rollout

import (
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
)

// Verdict says whether to roll back. At most one of Target and Candidate is set.
type Verdict struct {
	// Target is known to have served, differs from the newest revision, and that one is evidently to blame.
	Target *kinds.Revision
	// Serves is set when the target still has pods that serve.
	Serves bool
	// Candidate would be the target, if anything showed that it served.
	Candidate *kinds.Revision
	// Restart is set when the newest revision only restarted a template that had served.
	Restart bool
	// Why gives the evidence, in whole sentences.
	Why string
}

// Judge looks for the revision to go back to.
func (h *History) Judge() Verdict {
	if len(h.Revisions) < 2 {
		return Verdict{Why: "No earlier revision is kept."}
	}
	current := h.Revisions[0]
	// Where most of the new pods work, it is not their template that is wrong.
	pods := h.PodsOf(current)
	if refused := h.Workload.Failure != "" && len(pods) == 0; !refused && 2*len(h.Failing(current)) <= len(pods) {
		return Verdict{Why: fmt.Sprintf("Nothing shows that revision %d is at fault.", current.Number)}
	}
	standings := make([]Standing, len(h.Revisions))
	templateServed := false
	for i, r := range h.Revisions[1:] {
		standings[i+1] = h.StandingOf(r)
		if record := standings[i+1].Record; r.Template == current.Template && record >= Served {
			if templateServed = true; record == Serves || i == 0 {
				return Verdict{Restart: true, Why: fmt.Sprintf("Revision %d only restarted the template of revision %d, which %s.", current.Number, r.Number, standings[i+1].Evidence)}
			}
		}
	}
	for i, r := range h.Revisions {
		if standings[i].Record == Serves {
			return h.goBack(r, standings[i])
		}
	}
	if templateServed || h.Reused(current) {
		return Verdict{Why: fmt.Sprintf("Revision %d went back to an earlier template and fails too, so the cause is probably not in the template.", current.Number)}
	}
	return h.judgeByRecords(standings)
}

// judgeByRecords is for a rollout that left no pod that serves.
func (h *History) judgeByRecords(standings []Standing) Verdict {
	verdict := Verdict{Why: "No earlier revision that differs is known to have served."}
	var passedOver *kinds.Revision
	for i, r := range h.Revisions {
		switch {
		case r.Template == h.Revisions[0].Template, standings[i].Record == Failed:
		case !h.troubleFollowsOneOf(i):
			return Verdict{Why: "The trouble did not begin with a rollout."}
		case standings[i].Record == Served:
			return h.goBack(r, standings[i])
		// Going far back past revisions that may have been good would lose their work.
		case passedOver != nil && passedOver.Template != r.Template:
			return verdict
		case r.Number == 1 || h.firstReplaced(r)-r.Created >= hour:
			verdict.Candidate, verdict.Why = r, fmt.Sprintf("Nothing shows that revision %d served.", r.Number)
			return verdict
		default:
			passedOver = r
		}
	}
	return verdict
}

// troubleFollowsOneOf reports whether the trouble began with the rollout of one of the n newest revisions.
func (h *History) troubleFollowsOneOf(n int) bool {
	trouble := h.troubleBegan()
	for i, r := range h.Revisions[:n] {
		began := h.Began(i)
		// A restart of a template that had stood is no new template.
		if began == 0 || r.Template == h.Revisions[i+1].Template && h.Began(i+1) < began-hour {
			continue
		}
		if trouble >= began-shutdown && trouble <= began+soonAfter || trouble == 0 && i == 0 {
			return true
		}
	}
	return false
}

func (h *History) goBack(target *kinds.Revision, standing Standing) Verdict {
	current := h.Revisions[0]
	failing := h.Failing(current)
	placed := func(pod *kinds.Pod) bool { return pod.Node != "" }
	if len(failing) > 0 && !slices.ContainsFunc(failing, placed) && samePlacement(target, current) {
		return Verdict{Why: fmt.Sprintf("The new pods find no node, and those of revision %d ask for the same.", target.Number)}
	}
	return Verdict{Target: target, Serves: standing.Record == Serves,
		Why: fmt.Sprintf("The pods of revision %d fail, and revision %d %s.", current.Number, target.Number, standing.Evidence)}
}

func samePlacement(a, b *kinds.Revision) bool {
	sameNeeds := func(x, y kinds.TemplateContainer) bool { return x.Resources == y.Resources && x.Ports == y.Ports }
	return a.Parts.Get(kinds.PartPlacement) == b.Parts.Get(kinds.PartPlacement) && a.Parts.Get(kinds.PartVolumes) == b.Parts.Get(kinds.PartVolumes) &&
		slices.EqualFunc(a.Containers, b.Containers, sameNeeds)
}

// Record is what is known of how a revision did.
type Record int

// The records.
const (
	Unproved Record = iota
	Failed
	// Served has no pod left, and Serves has.
	Served
	Serves
)

// Standing is a revision's record, with its evidence, which follows "Revision N".
type Standing struct {
	Record   Record
	Evidence string
}

// StandingOf judges an earlier revision. One that shares its template with a revision that failed has failed too.
func (h *History) StandingOf(r *kinds.Revision) Standing {
	trouble := h.troubleBegan()
	own := h.standing(slices.Index(h.Revisions, r), trouble)
	for i, twin := range h.Revisions {
		if i > 0 && twin != r && twin.Template == r.Template && own.Record != Serves && h.standing(i, trouble).Record == Failed {
			return Standing{Failed, fmt.Sprintf("has the template of revision %d, which failed", twin.Number)}
		}
	}
	return own
}

func (h *History) standing(i int, trouble kinds.Time) Standing {
	r := h.Revisions[i]
	pods := h.PodsOf(r)
	if failing := len(h.Failing(r)); failing > 0 && 2*failing >= len(pods) {
		return Standing{Failed, "has pods that fail"}
	}
	if slices.ContainsFunc(pods, func(pod *kinds.Pod) bool { return pod.Ready && !h.Fails(pod) }) {
		return Standing{Serves, "still has pods that serve"}
	}
	if why := h.failure(i, trouble); why != "" {
		return Standing{Failed, why}
	}
	replaced := h.firstReplaced(r)
	// A pod that keeps crashing is Ready at times, so a short spell proves little, unless nothing went before it.
	switch stood := replaced - r.Created; {
	case replaced == 0 || r.Created == 0:
	case stood >= day, stood >= hour && h.completed(r):
		return Standing{Served, "stood for " + words.Age(time.Duration(stood)*time.Second)}
	case (stood >= hour || r.Number == 1) && h.readyWhenReplaced(i, replaced):
		return Standing{Served, "was serving when it was replaced"}
	}
	if h.onlyHadMoreMemory(r) {
		return Standing{Served, "differs only in having more memory"}
	}
	return Standing{Unproved, "is not known to have served"}
}

// failure is the evidence against a revision that has no pod to show for itself.
func (h *History) failure(i int, trouble kinds.Time) string {
	r, next, release := h.Revisions[i], h.Revisions[i-1], &h.Workload.Release
	ended := h.Began(i - 1)
	outlivedIt := func(older *kinds.Revision) bool {
		return older.Name == release.Settled && !h.Reused(r) || len(h.PodsOf(older)) > 0 ||
			h.Workload.Kind == "Deployment" && ended != 0 && older.Edited.At > ended+clockSlack
	}
	switch {
	case next.Number == r.Number+1 && h.Reused(next) && next.Template != r.Template:
		return "was rolled back"
	case trouble != 0 && trouble < ended-shutdown:
		return "was the template when the trouble began, or since"
	case slices.ContainsFunc(h.Revisions[i+1:], outlivedIt):
		return "never replaced the revision before it"
	// The Progressing condition turns True again when a stalled rollout is replaced.
	case release.Progressing > r.Created+minute && release.Progressing >= ended-shutdown && release.Progressing <= ended+clockSlack:
		return "had stalled"
	}
	return ""
}

// completed reports whether all pods are known to have been Ready on a revision that stood past the progress deadline.
func (h *History) completed(r *kinds.Revision) bool {
	release := &h.Workload.Release
	return h.settledOn(r) || release.Progressing != 0 && release.Progressing <= r.Created+clockSlack
}

// settledOn leaves out a StatefulSet's first revision, which is its current one before any pod is Ready.
func (h *History) settledOn(r *kinds.Revision) bool {
	return h.Workload.Release.Settled == r.Name && slices.ContainsFunc(h.Revisions, func(other *kinds.Revision) bool { return other.Created < r.Created })
}

func (h *History) readyWhenReplaced(i int, replaced kinds.Time) bool {
	r, release := h.Revisions[i], &h.Workload.Release
	if h.Workload.Kind == "Deployment" {
		// It was available until its ReplicaSet was emptied.
		if down := release.Unavailable; r.Edited.At > r.Created {
			return down > r.Created && down >= r.Edited.At-1 && down <= replaced+clockSlack
		}
		return release.Unavailable > r.Created+clockSlack && release.Unavailable >= replaced-shutdown && release.Unavailable <= replaced+clockSlack
	}
	// A StatefulSet that keeps order replaces a pod only while all are Ready. One that a person deletes goes later.
	promptly := func(pod *kinds.Pod) bool { return pod.Created <= replaced+shutdown }
	return release.Settled == r.Name && release.Ordered && !release.OnDelete && slices.ContainsFunc(h.PodsOf(h.Revisions[i-1]), promptly)
}

// onlyHadMoreMemory is true of a revision that can do no worse than the newest, whose pods run out of memory.
func (h *History) onlyHadMoreMemory(r *kinds.Revision) (more bool) {
	current := h.Revisions[0]
	if r.Parts != current.Parts || len(r.Containers) != len(current.Containers) {
		return false
	}
	for i, was := range r.Containers {
		is := current.Containers[i]
		limit, err := resource.ParseQuantity(is.Resources.Get(kinds.MemoryLimit))
		earlierLimit, unlimited := resource.ParseQuantity(was.Resources.Get(kinds.MemoryLimit))
		more = more || err == nil && (unlimited != nil || earlierLimit.Cmp(limit) > 0) && h.runsOutOfMemory(is.Name)
		if was.Resources = is.Resources; was != is {
			return false
		}
	}
	return more
}

func (h *History) runsOutOfMemory(container string) bool {
	killed := func(c kinds.Container) bool { return c.Name == container && c.Last.Reason == "OOMKilled" }
	return slices.ContainsFunc(h.PodsOf(h.Revisions[0]), func(pod *kinds.Pod) bool {
		return pod.Trouble != nil && slices.ContainsFunc(pod.Trouble.Containers, killed) || pod.Restarts != nil && slices.ContainsFunc(pod.Restarts.Containers, killed)
	})
}
