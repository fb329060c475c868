// Package live runs the one loop that turns a watch's changes into events.
package live

import (
	"context"
	"slices"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/crash"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
)

// Source is a running watch. Check and Reconnect must not block.
type Source interface {
	Batches() <-chan kinds.Batch
	Check(kinds.Check)
	Reconnect(contexts ...string)
}

// Engine draws the conclusions.
type Engine interface {
	Apply(kinds.Batch)
	Evaluate(now time.Time) ([]event.Event, []kinds.Check)
	NextDeadline() (time.Time, bool)
	Undecided() map[string]string
	Interrupted(now time.Time)
}

const (
	// Queued changes are applied for as long as the last evaluation took, within these bounds, so
	// that one cluster's busy rules do not keep the others' changes out.
	shortestDrain, longestDrain = 10 * time.Millisecond, 100 * time.Millisecond
	// queuedDeliveries is how many evaluations a reader may be behind before diagnosis waits for it.
	queuedDeliveries = 8192
)

// Loop is run once, by Run or by Look. It drops nothing: a reader that stays away for long slows
// the watch, whose own queue is bounded.
type Loop struct {
	source    Source
	engine    Engine
	published chan event.Event
	calls     chan func()
	stopped   chan struct{}
	pauses    pauseDetector
	latest    time.Time
}

// New returns a Loop that is not yet running.
func New(source Source, engine Engine) *Loop {
	const typedAhead = 64
	return &Loop{source: source, engine: engine, published: make(chan event.Event, typedAhead), calls: make(chan func()), stopped: make(chan struct{})}
}

// Publish puts an action or a note into the stream. It may be called from any goroutine.
func (l *Loop) Publish(e event.Event) {
	select {
	case l.published <- e:
	case <-l.stopped:
	}
}

// Do has f run between two evaluations, where it may touch the engine. It returns once f has
// begun, or the loop or ctx has ended.
func (l *Loop) Do(ctx context.Context, f func()) {
	select {
	case l.calls <- f:
	case <-l.stopped:
	case <-ctx.Done():
	}
}

// Run hands events to deliver, until ctx ends or deliver fails. Their times never decrease. What was
// published before ctx ended is delivered. Diagnosis goes on meanwhile, on a goroutine of its own, so
// deliver must not touch the engine.
func (l *Loop) Run(ctx context.Context, deliver func([]event.Event) error) (err error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	queue := make(chan []event.Event, queuedDeliveries)
	go func() {
		defer crash.Guard()
		defer close(queue)
		l.run(ctx, 0, l.engine.Apply, func(events []event.Event) (more bool) {
			if len(events) > 0 {
				queue <- events
			}
			return true
		})
	}()
	for events := range queue {
		for range len(queue) {
			events = append(events, <-queue...)
		}
		if err != nil {
			continue
		}
		if err = deliver(events); err != nil {
			cancel()
		}
	}
	return err
}

// run calls conclude after every evaluation and, unless wake is 0, evaluates at least that often.
func (l *Loop) run(ctx context.Context, wake time.Duration, apply func(kinds.Batch), conclude func([]event.Event) (more bool)) {
	defer close(l.stopped)
	go l.pauses.run(l.stopped)
	timer := time.NewTimer(0)
	defer timer.Stop()
	batches, took := l.source.Batches(), time.Duration(0)
	for {
		var events []event.Event
		select {
		case <-ctx.Done():
		case batch, open := <-batches:
			if !open {
				batches = nil
				continue
			}
			apply(batch)
		case e := <-l.published:
			events = append(events, stamped(e))
		case f := <-l.calls:
			f()
		case <-timer.C:
		}
		drain(batches, min(max(took, shortestDrain), longestDrain), apply)
		events = l.takePublished(events)
		if ctx.Err() != nil {
			conclude(l.ordered(events))
			return
		}
		began := time.Now()
		events = append(events, l.evaluate()...)
		took = time.Since(began)
		if !conclude(l.ordered(events)) {
			return
		}
		l.setTimer(timer, wake)
	}
}

func drain(batches <-chan kinds.Batch, budget time.Duration, apply func(kinds.Batch)) {
	for start := time.Now(); len(batches) > 0 && time.Since(start) < budget; {
		apply(<-batches)
	}
}

func (l *Loop) evaluate() []event.Event {
	now := time.Now()
	if l.pauses.wasInterrupted(now) {
		// Every timer is overdue, and nothing that we hold is known to be current.
		l.engine.Interrupted(now)
		l.source.Reconnect()
	}
	events, checks := l.engine.Evaluate(now)
	for _, check := range checks {
		l.source.Check(check)
	}
	return events
}

func (l *Loop) setTimer(timer *time.Timer, wake time.Duration) {
	deadline, due := l.engine.NextDeadline()
	switch {
	case due && (wake == 0 || time.Until(deadline) < wake):
		timer.Reset(time.Until(deadline))
	case wake > 0:
		timer.Reset(wake)
	default:
		timer.Stop()
	}
}

func (l *Loop) takePublished(events []event.Event) []event.Event {
	for len(l.published) > 0 {
		events = append(events, stamped(<-l.published))
	}
	return events
}

func stamped(e event.Event) event.Event {
	e.Time = event.Stamp(time.Now())
	return e
}

// ordered keeps times from going back when the wall clock does.
func (l *Loop) ordered(events []event.Event) []event.Event {
	for i := range events {
		if events[i].Time.Before(l.latest) {
			events[i].Time = l.latest
		}
		l.latest = events[i].Time
	}
	return events
}

// Filtered is an Engine without the events that Omits picks.
type Filtered struct {
	Engine
	Omits func(event.Event) bool
}

// Evaluate implements Engine.
func (f Filtered) Evaluate(now time.Time) ([]event.Event, []kinds.Check) {
	events, checks := f.Engine.Evaluate(now)
	return slices.DeleteFunc(events, f.Omits), checks
}
