package engine

import (
	"fmt"
	"hash/maphash"
	"slices"
	"time"

	"golang.org/x/time/rate"

	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
)

// The limits on one cluster's confirming reads.
const (
	ConfirmationsPerSecond = 5
	ConfirmationBurst      = 15
)

const (
	// A confirmation counts for confirmationLife, and expires if it takes as long to come.
	confirmationLife = 10 * time.Second
	// A read that confirmed nothing is tried again after readRetry.
	readRetry = time.Second
	// When the budget is spent, as in a backlog, this many confirmations in a row show that the whole watch is current.
	trustedStreak = 3
)

// confirmation is a read that bypasses the watch. A stalled watch looks just like lag, silence or
// a missing object, and only such a read tells them apart.
type confirmation struct {
	check      kinds.Check
	askedAt    time.Time
	answeredAt time.Time
	confirmed  bool
	// failure is kept through retries until a read is answered, so that the gap does not flicker.
	failure  *kinds.Failure
	failedAt time.Time
}

type readBudget struct {
	limiter *rate.Limiter
	// outstanding is bounded, or a slow server's queue would grow until every answer came too late to count.
	outstanding int
	// streaks holds, for each resource, when its latest unbroken confirmations were asked for.
	streaks [kinds.ResourceCount][]time.Time
	// wantedUntil is when the last subject that waits for the budget will have tried again.
	wantedUntil time.Time
}

func newReadBudget() readBudget {
	return readBudget{limiter: rate.NewLimiter(ConfirmationsPerSecond, ConfirmationBurst)}
}

// Presence is the answer to a look-up.
type Presence uint8

// The answers. Unknown opens nothing and resolves nothing.
const (
	Unknown Presence = iota
	Present
	Absent
)

// Lookup finds an object. It answers Absent only once the server has said so too, since
// the object may be on its way on another watch. Until then, the rule's findings are held.
func Lookup[T kinds.Object](j *Judgement, r kinds.Resource, key kinds.Key) (T, Presence) {
	var none T
	if object := j.get(r, key); object != nil && j.Usable(r, key.Namespace) {
		return As[T](object), Present
	}
	if !j.Sees(key.Namespace, r) || !j.Known(r, key.Namespace) {
		return none, Unknown
	}
	// Once confirmed, an absence stands for as long as the watch does.
	absence := Stopwatch{maphash.Comparable(keySeed, Basis{r, key})}
	confirmed, found := j.before.stopwatches.started(absence)
	if !found || confirmed.Before(WatchedSince(j.Cluster, r)) {
		if confirmed = j.Now(); !j.UpToDate(r, key) {
			return none, Unknown
		}
	}
	j.after.stopwatches.start(absence, confirmed)
	return none, Absent
}

// Basis is an object that a finding rests on.
type Basis struct {
	Resource kinds.Resource
	Key      kinds.Key
}

// Alarm is Report for a finding that a stalled watch could cause. It goes above info only once the
// server has confirmed its basis.
func (j *Judgement) Alarm(f event.Finding, facts Facts, basis ...Basis) {
	if j.MayAlarm(&f, basis...) {
		j.Report(f, facts)
	}
}

// MayAlarm reports whether f is info, is open already, or has its basis confirmed.
func (j *Judgement) MayAlarm(f *event.Finding, basis ...Basis) bool {
	if f.Severity == event.Info || j.Alarmed(f.Reason) {
		return true
	}
	confirmed := true
	for _, b := range basis {
		confirmed = j.UpToDate(b.Resource, b.Key) && confirmed
	}
	return confirmed
}

// UpToDate reports whether the server has confirmed that an object is as we hold it, or as absent.
func (j *Judgement) UpToDate(r kinds.Resource, key kinds.Key) bool {
	check := kinds.Check{Resource: r, Namespace: key.Namespace, Name: key.Name}
	if object := j.objects[r][key]; object != nil {
		check.Held = object.Metadata().Version
	}
	return j.Confirmed(check)
}

// Confirmed reports whether the server has lately answered check with what we held. If not, it asks,
// holds the rule's findings, and runs the rule again with the answer.
func (j *Judgement) Confirmed(check kinds.Check) bool {
	if j.Saved() {
		return true
	}
	watched := WatchedSince(j.Cluster, check.Resource)
	read := j.confirmationOf(check)
	trusted := (read == nil || read.confirmed) && j.trusts(check.Resource, watched)
	switch {
	case read != nil && read.answeredAt.IsZero():
		if read.failure == nil && j.Passed(read.askedAt.Add(confirmationLife)) {
			read.fail(&kinds.Failure{Cause: event.CauseTimeout, Message: "no answer"}, j.Now())
		}
	case read != nil && read.confirmed && j.Now().Sub(read.answeredAt) < confirmationLife && !read.askedAt.Before(watched):
		j.keep(read)
		return true
	case read != nil && !read.confirmed && !j.Passed(read.answeredAt.Add(readRetry)):
	// While others wait, a watch that is known to be current leaves them the budget, or a finding with two bases would starve.
	case trusted && j.Now().Before(j.reads.wantedUntil):
		return true
	case j.reads.outstanding < ConfirmationBurst && j.reads.limiter.AllowN(j.Now(), 1):
		read = j.askToConfirm(check, read)
	case trusted:
		return true
	default:
		j.awaitBudget(check.Resource)
	}
	j.Branch().hold()
	if read != nil {
		if j.keep(read); read.failure != nil {
			j.after.failed = read
		}
	}
	// A refusal will not pass while `status` waits, and is a gap.
	if refused := read != nil && read.failure != nil && read.failure.Cause == event.CauseForbidden; !refused && j.after.doubt == "" {
		j.Suspect(describeCheck(check) + " is not confirmed by a direct read yet")
	}
	return false
}

// Backlogged reports whether a confirming read of a resource would have to wait its turn. A rule that is about
// to need one, after costly work, can stop here: its findings are held, and it runs again when there is room.
func (j *Judgement) Backlogged(r kinds.Resource) bool {
	if !j.Now().Before(j.reads.wantedUntil) || len(j.before.confirmations) > 0 || j.trusts(r, WatchedSince(j.Cluster, r)) ||
		j.reads.outstanding < ConfirmationBurst && j.reads.limiter.TokensAt(j.Now()) >= 1 {
		return false
	}
	j.awaitBudget(r)
	j.Branch().hold()
	j.Suspect(r.Info().Plural + " wait for direct reads to confirm them")
	return true
}

// trustTopics are touched when a resource's watch is shown to be current.
var trustTopics [kinds.ResourceCount]Topic[kinds.Key]

// awaitBudget runs the rule again when it may have a read, or need none. The more subjects wait, the longer
// each does, up to the time that the budget takes to fill, so that none of it goes unused.
func (j *Judgement) awaitBudget(r kinds.Resource) {
	waiting := trustTopics[r].Readers(j.Cluster, Whole)
	trustTopics[r].Read(j.Cluster, Whole)
	const interval = time.Second / ConfirmationsPerSecond
	retry := j.Now().Add(time.Duration(min(max(waiting, 1), ConfirmationBurst)) * interval)
	j.WakeAt(retry)
	j.reads.wantedUntil = Later(j.reads.wantedUntil, retry.Add(interval))
}

func (j *Judgement) keep(read *confirmation) {
	if !slices.Contains(j.after.confirmations, read) {
		j.after.confirmations = append(j.after.confirmations, read)
	}
}

func (j *Judgement) trusts(r kinds.Resource, watched time.Time) bool {
	streak := j.reads.streaks[r]
	return len(streak) == trustedStreak && j.Now().Sub(streak[0]) < confirmationLife && !streak[0].Before(watched)
}

func (j *Judgement) confirmationOf(check kinds.Check) *confirmation {
	for _, reads := range [...][]*confirmation{j.after.confirmations, j.before.confirmations} {
		for _, read := range reads {
			if k := &read.check; k.Resource == check.Resource && k.Namespace == check.Namespace && k.Name == check.Name && k.Service == check.Service {
				return read
			}
		}
	}
	return nil
}

func describeCheck(check kinds.Check) string {
	return fmt.Sprint(check.Resource.Info().Kind, " ", kinds.Key{Namespace: check.Namespace, Name: check.Name + check.Service})
}

func (read *confirmation) fail(failure *kinds.Failure, at time.Time) {
	if read.failure == nil {
		read.failedAt = at
	}
	read.failure = failure
}

func (j *Judgement) askToConfirm(check kinds.Check, prior *confirmation) *confirmation {
	c, subjects, key := j.Cluster, j.rule.Subjects, j.key
	read := &confirmation{check: check, askedAt: j.Now()}
	if prior != nil {
		read.failure, read.failedAt = prior.failure, prior.failedAt
	}
	j.WakeAt(j.Now().Add(confirmationLife))
	c.reads.outstanding++
	c.engine.ask(c, check, func(answer *kinds.Answer) {
		c.reads.outstanding--
		read.answeredAt, read.confirmed = Later(read.askedAt, c.receivedAt), answer.Verdict == kinds.Confirmed
		switch {
		case answer.Verdict != kinds.Unanswered:
			read.failure = nil
		case answer.Failure != nil:
			read.fail(answer.Failure, c.receivedAt)
		default:
			read.fail(&kinds.Failure{Cause: event.CauseTimeout, Message: "no answer"}, c.receivedAt)
		}
		streak := &c.reads.streaks[check.Resource]
		if read.confirmed {
			*streak = append((*streak)[max(0, len(*streak)+1-trustedStreak):], read.askedAt)
		} else {
			*streak = nil
		}
		if len(*streak) == trustedStreak {
			trustTopics[check.Resource].Touch(c, Whole)
		}
		c.mark(subjects, key)
	})
	return read
}
