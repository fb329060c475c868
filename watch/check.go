package watch

import (
	"context"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/kubectl-fleet/kubectl-fleet/internal/crash"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
)

// The limits on one cluster's direct reads. The burst covers the nodes of a lost zone. Fetches get
// half of each, so that an alarm never waits for evidence about something else.
const (
	checksPerSecond = 20
	checkBurst      = 500
	checksInFlight  = 4
	// logsInFlight are apart from the others, since a log comes from a kubelet, which may hang while the API server is well.
	logsInFlight = 2
	// checkExpiry is when a waiting check is about a past state. Giving it up also bounds the queue.
	checkExpiry = 4 * answerTimeout
)

var (
	notConnected = &kinds.Failure{Cause: event.CauseNetwork, Message: "the cluster is not connected"}
	checkExpired = &kinds.Failure{Cause: event.CauseTimeout, Message: "timeout: too many direct reads are waiting"}
)

// checker answers one cluster's Checks.
type checker struct {
	cluster               *cluster
	limiter, fetchLimiter *rate.Limiter
	// ready is sent when take may have something new to give.
	ready signal

	mu                           sync.Mutex
	confirmations, fetches, logs checkQueue
	// throttled is the server's last refusal with a Retry-After, which ends at its NextRetry.
	throttled kinds.Failure
	// refusals keep a thousand pods in trouble from each asking again for what was refused.
	refusals map[refusalScope]kinds.Failure
}

type checkQueue struct {
	waiting       []queuedCheck
	running, most int
}

type queuedCheck struct {
	kinds.Check
	asked time.Time
}

type refusalScope struct {
	resource  kinds.Resource
	namespace string
	logs      bool
}

func newChecker(c *cluster) *checker {
	return &checker{
		cluster: c, ready: newSignal(), refusals: map[refusalScope]kinds.Failure{},
		limiter: rate.NewLimiter(checksPerSecond, checkBurst), fetchLimiter: rate.NewLimiter(checksPerSecond/2, checkBurst/2),
		confirmations: checkQueue{most: checksInFlight}, fetches: checkQueue{most: checksInFlight / 2}, logs: checkQueue{most: logsInFlight},
	}
}

// add never blocks, since the caller also reads the batches.
func (k *checker) add(check kinds.Check) {
	k.mu.Lock()
	defer k.mu.Unlock()
	queue := &k.confirmations
	if check.Log.Container != "" {
		queue = &k.logs
	} else if check.Fetch {
		queue = &k.fetches
	}
	queue.waiting = append(queue.waiting, queuedCheck{Check: check, asked: time.Now()})
	k.ready.send()
}

// take gives the next check that may start, and the queue to finish it in. That is nil if there is none.
func (k *checker) take() (check queuedCheck, from *checkQueue) {
	k.mu.Lock()
	defer k.mu.Unlock()
	full := k.confirmations.running+k.fetches.running == checksInFlight
	for _, queue := range []*checkQueue{&k.logs, &k.confirmations, &k.fetches} {
		if len(queue.waiting) > 0 && queue.running < queue.most && (queue == &k.logs || !full) {
			check, queue.waiting = queue.waiting[0], queue.waiting[1:]
			queue.running++
			return check, queue
		}
	}
	return check, nil
}

func (k *checker) finish(queue *checkQueue) {
	k.mu.Lock()
	defer k.mu.Unlock()
	queue.running--
	k.ready.send()
}

func (k *checker) run(ctx context.Context) {
	defer crash.Guard()
	var running sync.WaitGroup
	defer running.Wait()
	for ctx.Err() == nil {
		check, queue := k.take()
		if queue == nil {
			awaitEither(ctx, k.ready)
			continue
		}
		running.Go(func() {
			defer crash.Guard()
			answer, newest := k.answer(ctx, check)
			k.cluster.send(kinds.Change{Op: kinds.Answered, Resource: check.Resource, Answer: &answer})
			k.finish(queue)
			if answer.Verdict == kinds.Outdated {
				k.expectProgress(ctx, check, newest)
			}
		})
	}
}

// answer also returns the highest version among the objects that a confirming read found.
func (k *checker) answer(ctx context.Context, check queuedCheck) (answer kinds.Answer, newest uint64) {
	objects, failure := k.read(ctx, check)
	switch {
	case failure != nil:
		return kinds.Answer{ID: check.ID, Verdict: kinds.Unanswered, Failure: failure}, 0
	case check.Fetch:
		return kinds.Answer{ID: check.ID, Verdict: kinds.Confirmed, Objects: objects}, 0
	}
	var sum uint64
	for _, object := range objects {
		sum += object.Metadata().Version
		newest = max(newest, object.Metadata().Version)
	}
	if sum != check.Held {
		return kinds.Answer{ID: check.ID, Verdict: kinds.Outdated}, newest
	}
	return kinds.Answer{ID: check.ID, Verdict: kinds.Confirmed}, newest
}

func (k *checker) expectProgress(ctx context.Context, check queuedCheck, newest uint64) {
	stream := k.cluster.streamOf(check.Resource)
	if stream != nil && sleep(ctx, stallTime, nil) && !stream.coverage.waitingForReader() {
		stream.progress.restartIfStalled(check.asked, newest)
	}
}
