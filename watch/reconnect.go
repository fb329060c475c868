package watch

import (
	"context"
	"errors"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/source/login"
)

// fail reports a failed visit, and returns when the next is due. That is the zero time if only
// the user can help.
func (c *cluster) fail(err error, began time.Time) time.Time {
	c.disconnect()
	if c.failures++; c.failures == 1 {
		c.failingSince = began
	}
	report := kinds.Connection{State: event.Unreachable}
	report.Cause, report.Message = explain(err)
	// Counted from the attempt's start, so that a timeout is followed by another attempt at once.
	report.NextRetry = began.Add(backoff(c.failures, firstRetry, maxRetry))
	if earliest := time.Now().Add(max(retryAfter(err), 0)); earliest.After(report.NextRetry) {
		report.NextRetry = earliest
	}

	var failed *login.Error
	switch {
	case errors.As(err, &failed):
		report.State, report.NextRetry = event.LoginNeeded, failed.NextRetry
	case report.Cause == event.CauseUnauthorized:
		report.State, report.NextRetry = event.LoginNeeded, time.Now().Add(backoff(c.failures, firstRetry*2, deniedRetry/2))
	case report.Cause == event.CauseKubeconfig:
		report.NextRetry = time.Time{}
	case c.everSeen:
		report.State = event.Stale
	case report.Cause == event.CauseThrottled && report.NextRetry.Sub(c.failingSince) < throttleGrace:
		report.State = event.Connecting
	}
	if successor := c.substitute(); successor != nil {
		report.SameAs = successor.context.Name()
		c.forget(reportedEmptied)
	}
	next := report.NextRetry
	if !next.IsZero() && time.Until(next) <= maxRetry && time.Since(c.failingSince) > time.Minute {
		// A context can be dead for days, and must not fill a recording with the times of its retries.
		report.NextRetry, report.Message = time.Time{}, report.Message+"; retrying every few seconds"
	}
	c.report(report)
	return next
}

// waitUntil returns early when the kubeconfig changes or we are woken, but never before the
// server's Retry-After.
func (c *cluster) waitUntil(ctx context.Context, next time.Time, atLeast time.Duration) {
	sleep(ctx, atLeast, nil)
	for next.IsZero() || time.Now().Before(next) {
		wait := pollInterval
		if !next.IsZero() {
			wait = min(wait, time.Until(next))
		}
		if !sleep(ctx, wait, c.wake) {
			return
		}
		if c.reload() {
			return
		}
	}
}

// reload takes up a changed kubeconfig, which may mean other rights or another cluster.
func (c *cluster) reload() bool {
	if !c.context.Reload() {
		return false
	}
	c.failures = 0
	c.markDisconnected()
	c.retryStreams()
	return true
}

// followNamespace starts afresh when a context that sees only its own namespace is given another.
// Nothing would ever update or resolve what was found in the old one.
func (c *cluster) followNamespace() {
	if _, broken := c.context.RESTConfig(); broken != nil {
		return
	}
	namespace := c.context.Namespace()
	if namespace != c.namespace && c.narrowed.Swap(false) {
		c.disconnect()
		c.forget(reportedNothing)
		c.send(kinds.Change{Op: kinds.Dropped})
		c.reported = kinds.Connection{}
		c.report(kinds.Connection{State: event.Connecting})
	}
	c.namespace = namespace
}
