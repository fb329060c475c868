package watch

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/crash"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
)

var errStarting = &statusError{code: http.StatusServiceUnavailable, message: "the API server is starting, and may not list all its APIs yet"}

// served lists the versions in which each custom resource may be read, the preferred one first.
type served [kinds.ResourceCount][]string

// discovery learns which custom resources a cluster has. It asks again with an ETag, which
// costs an empty reply while nothing changes, and needs no right to read their definitions.
//
// It alone may say that an API is not served. A 404 may not: gateways and starting servers send them.
type discovery struct {
	cluster *cluster

	// These belong to run. listed is the server's last reply, and etag its ETag.
	listed       *served
	etag         string
	missingSince [kinds.ResourceCount]time.Time

	mu     sync.Mutex
	served *served
	// complete is set once a server that had started has listed its APIs.
	complete bool
	err      error
	changed  chan struct{}
}

func (d *discovery) run(ctx context.Context) {
	defer crash.Guard()
	clear(d.missingSince[:])
	for failures := 0; ; {
		health := d.cluster.readiness()
		found, err := d.fetch(ctx)
		if ctx.Err() != nil {
			return
		}
		if err != nil || health != ready {
			clear(d.missingSince[:])
		}
		longest := discoveryInterval
		switch status := statusOf(err); {
		case err == nil:
			d.publish(found, health)
		case status == http.StatusNotFound || status == http.StatusForbidden || status == http.StatusNotAcceptable:
			d.guess()
			longest = deniedRetry
		default:
			d.fail(err)
		}
		wait := jitter(discoveryInterval)
		if failures++; err != nil || health == starting {
			wait = max(backoff(failures, firstRetry, longest), retryAfter(err))
		} else {
			failures = 0
		}
		if !sleep(ctx, wait, nil) {
			return
		}
	}
}

// versions waits for the first result, and has none for an API that is known not to be served.
// changed closes when there is a different result.
func (d *discovery) versions(ctx context.Context, resource kinds.Resource) (versions []string, changed <-chan struct{}, err error) {
	for ctx.Err() == nil {
		d.mu.Lock()
		found, complete, failure, next := d.served, d.complete, d.err, d.changed
		d.mu.Unlock()
		switch {
		case found != nil && (complete || len(found[resource]) > 0):
			return found[resource], next, nil
		case failure != nil:
			return nil, next, fmt.Errorf("discovery: %w", failure)
		}
		awaitEither(ctx, next)
	}
	return nil, nil, ctx.Err()
}

// publish believes at once in an API that is listed. One that was served before is removed only
// when a ready server has left it out for removalDelay.
func (d *discovery) publish(found *served, health readiness) {
	d.mu.Lock()
	defer d.mu.Unlock()
	next, now := *found, time.Now()
	for r := range next {
		missing := &d.missingSince[r]
		if len(next[r]) > 0 || d.served == nil || len(d.served[r]) == 0 {
			*missing = time.Time{}
			continue
		}
		if missing.IsZero() && health == ready {
			*missing = now
		}
		if missing.IsZero() || now.Sub(*missing) < removalDelay {
			next[r] = d.served[r]
		}
	}
	complete := d.complete || health != starting
	if !complete {
		d.err = errStarting
	}
	if d.served == nil || complete != d.complete || !slices.EqualFunc(next[:], d.served[:], slices.Equal) {
		d.served, d.complete = &next, complete
		d.announce()
		for _, s := range d.cluster.streams {
			if s.resource.Info().Custom {
				s.retry.send()
			}
		}
	}
}

// guess assumes that every known version is served, if discovery has never worked.
func (d *discovery) guess() {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.served != nil {
		return
	}
	d.served = &served{}
	for r := range kinds.ResourceCount {
		if r.Info().Custom {
			d.served[r] = r.Info().Versions
		}
	}
	d.announce()
}

// fail keeps the last result, if there is one.
func (d *discovery) fail(err error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.err = err; d.served == nil {
		d.announce()
	}
}

func (d *discovery) announce() {
	close(d.changed)
	d.changed = make(chan struct{})
}
