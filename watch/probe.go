package watch

import (
	"context"
	"net/http"
	"regexp"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
)

// clockTolerance covers the Date header's whole seconds, and the time that it spends in transit.
const clockTolerance = 2 * time.Second

// readiness is what the last probe said of a server that answers.
type readiness uint32

const (
	ready readiness = iota
	unready
	// starting servers serve built-in objects before they know their custom resources.
	starting
)

// startupCheck matches the checks of /readyz that fail only while a server starts.
var startupCheck = regexp.MustCompile(`poststarthook/|informer-sync|autoregister-completion`)

func (c *cluster) readiness() readiness { return readiness(c.lastReadiness.Load()) }

func readinessOf(probeErr error) readiness {
	switch {
	case statusOf(probeErr) < http.StatusInternalServerError:
		return ready
	case startupCheck.MatchString(probeErr.Error()):
		return starting
	}
	return unready
}

// probe asks whether the server still answers. A dead connection looks just like a quiet watch.
func (c *cluster) probe(ctx context.Context) error {
	ctx, abort := context.WithCancel(ctx)
	defer abort()
	c.abortProbe.Store(&abort)
	err := c.ping(ctx)
	if err != nil && isCut(err) && ctx.Err() == nil {
		err = c.ping(ctx)
	}
	c.lastReadiness.Store(uint32(readinessOf(err)))
	switch status := statusOf(err); {
	case status == http.StatusForbidden || status == http.StatusNotFound:
		// It is an answer all the same, but not one to leave in an audit log every few seconds. A gateway's
		// page may pass, and only /readyz tells a server that is starting from one that has lost an API.
		if !isWebPage(err) {
			c.probePath = "/version"
		}
		return nil
	case status >= http.StatusInternalServerError && retryAfter(err) == 0 && c.readAnything(ctx) == nil:
		// A server can fail one of its checks and still serve, and that is when we are needed.
		return nil
	case isSilence(err) && c.session != nil && c.heard.after(time.Now().Add(-answerTimeout/4)):
		// On a slow link, the probe queues behind our own lists.
		return nil
	}
	return err
}

func (c *cluster) ping(ctx context.Context) error {
	sent := time.Now()
	r, err := c.get(ctx, request{path: c.probePath, accept: "application/json, */*", timeout: answerTimeout, anyPage: true})
	// A server that fails or refuses the probe is still watched, and its timestamps need correcting.
	if refusal := refusalOf(err); !refusal.page {
		c.readClock(refusal.date, sent)
	}
	if err != nil {
		return err
	}
	defer r.finish()
	c.readClock(r.header.Get("Date"), r.sent)
	return nil
}

func (c *cluster) readClock(header string, sent time.Time) {
	if date, err := http.ParseTime(header); err == nil {
		c.clockOffset = newOffset(c.clockOffset, date, sent, time.Now())
	}
}

// newOffset keeps the old offset while a reply, stamped between sent and received, agrees with it.
func newOffset(old time.Duration, date, sent, received time.Time) time.Duration {
	trip := received.Sub(sent)
	measured := date.Add(time.Second / 2).Sub(sent.Add(trip / 2))
	if (measured - old).Abs() <= clockTolerance+trip/2 {
		return old
	}
	return measured.Round(100 * time.Millisecond)
}

// checkLogin follows a stream's 401, since a gateway may answer the probe without a login.
func (c *cluster) checkLogin(ctx context.Context) error {
	if c.refused.Swap(false) {
		if err := c.readAnything(ctx); statusOf(err) == http.StatusUnauthorized {
			return err
		}
	}
	return nil
}

func (c *cluster) readAnything(ctx context.Context) error {
	_, err := c.read(ctx, selectAll(kinds.Services, c.context.Namespace()), 1, answerTimeout/4)
	return err
}
