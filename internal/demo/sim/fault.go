package sim

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

// Match picks requests. A nil Match picks them all.
type Match func(Request) bool

func (m Match) picks(r Request) bool { return m == nil || m(r) }

// Watches picks the watches of a resource, such as "pods", or all watches if it is empty.
func Watches(resource string) Match {
	return func(r Request) bool { return r.Verb == "watch" && (resource == "" || r.Resource == resource) }
}

// Resource picks every request for a resource.
func Resource(resource string) Match { return func(r Request) bool { return r.Resource == resource } }

// effect is what a rule does to the requests that it matches.
type effect uint8

const (
	fails effect = iota
	freezes
	holdsBody
	showsPage
	delays
	hidesCustom
	notReady
	refuses
)

type rule struct {
	match  Match
	effect effect
	code   int
	delay  time.Duration
	// lifted is closed when the rule ends.
	lifted chan struct{}
}

type openRequest struct {
	Request

	cancel  context.CancelCauseFunc
	stalled bool
}

type faults struct {
	mutex    sync.Mutex
	rules    []*rule
	requests map[*openRequest]struct{}
	observe  func(Request)
}

// Observe calls see with each request as it arrives, on that request's goroutine.
func (c *Cluster) Observe(see func(Request)) {
	c.faults.mutex.Lock()
	defer c.faults.mutex.Unlock()
	c.faults.observe = see
}

// Freeze holds the matching requests, and silences the matching watches, until thaw is called.
// Connections stay open, and nothing is lost.
func (c *Cluster) Freeze(match Match) (thaw func()) {
	return c.faults.add(&rule{match: match, effect: freezes})
}

// Fail answers new matching requests with an HTTP status, such as 401, 403, 429 (with Retry-After: 1)
// or 500, until mend is called. Open watches go on, as they do when a real server's rights change.
func (c *Cluster) Fail(match Match, code int) (mend func()) {
	return c.faults.add(&rule{match: match, code: code})
}

// Cut breaks the matching requests that are open now, as a proxy might.
func (c *Cluster) Cut(match Match) {
	c.faults.eachOpen(match, func(r *openRequest) { r.cancel(errCut) })
}

// Stall silences for good the matching watches that are open now. New watches work.
func (c *Cluster) Stall(match Match) {
	c.faults.eachOpen(match, func(r *openRequest) { r.stalled = true })
}

// Refuse plays a server that is down: it breaks every request, and refuses new ones until accept is
// called. On loopback the port stays open and each request is reset; Server.Close closes it.
func (c *Cluster) Refuse() (accept func()) {
	defer c.Cut(nil)
	return c.faults.add(&rule{effect: refuses})
}

// Compact forgets all history: open watches end with 410 Gone, and so do those that try to resume.
func (c *Cluster) Compact() {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.version++
	for _, t := range c.tables {
		t.history, t.compacted = nil, c.version
		clear(t.paging)
		t.wake()
	}
}

func (f *faults) add(r *rule) (remove func()) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	r.lifted = make(chan struct{})
	f.rules = append(f.rules, r)
	return sync.OnceFunc(func() {
		f.mutex.Lock()
		defer f.mutex.Unlock()
		f.rules = slices.DeleteFunc(f.rules, func(other *rule) bool { return other == r })
		close(r.lifted)
	})
}

func (f *faults) eachOpen(match Match, do func(*openRequest)) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	for r := range f.requests {
		if match.picks(r.Request) {
			do(r)
		}
	}
}

func (f *faults) open(r Request, cancel context.CancelCauseFunc) *openRequest {
	open := &openRequest{Request: r, cancel: cancel}
	f.mutex.Lock()
	if f.requests == nil {
		f.requests = map[*openRequest]struct{}{}
	}
	f.requests[open] = struct{}{}
	observe := f.observe
	f.mutex.Unlock()
	if f.find(r, refuses) != nil {
		cancel(errCut)
	}
	if observe != nil {
		observe(r)
	}
	return open
}

func (f *faults) close(r *openRequest) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	delete(f.requests, r)
}

// pass waits while the request is frozen or stalled, and reports whether it is still wanted.
func (f *faults) pass(ctx context.Context, r *openRequest) bool {
	for ctx.Err() == nil {
		f.mutex.Lock()
		stalled := r.stalled
		f.mutex.Unlock()
		if stalled {
			<-ctx.Done()
			break
		}
		holder := f.find(r.Request, freezes)
		if holder == nil {
			return true
		}
		select {
		case <-ctx.Done():
		case <-holder.lifted:
		}
	}
	return false
}

func (f *faults) find(r Request, wanted effect) *rule {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	for _, candidate := range f.rules {
		if candidate.effect == wanted && candidate.match.picks(r) {
			return candidate
		}
	}
	return nil
}

func (f *faults) forbids(r Request) bool {
	failing := f.find(r, fails)
	return failing != nil && failing.code == http.StatusForbidden
}

func (f *faults) failure(r Request) *apierrors.StatusError {
	switch failing := f.find(r, fails); {
	case failing == nil:
		return nil
	case failing.code == http.StatusForbidden:
		return apierrors.NewForbidden(r.groupResource(), r.Name, fmt.Errorf("this user cannot %s resource %q in API group %q", r.Verb, r.Resource, r.Group))
	case failing.code == http.StatusTooManyRequests:
		return apierrors.NewTooManyRequests("Too many requests, please try again later.", 1)
	default:
		return apierrors.NewGenericServerResponse(failing.code, r.Verb, r.groupResource(), r.Name, http.StatusText(failing.code), 0, false)
	}
}
