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
	refuses effect = iota
	freezes
	delays
	holdsBody
	// These answer in the server's place, and the first that matches wins.
	showsPage
	fails
	isStarting
)

type rule struct {
	match  Match
	effect effect
	code   int
	// apply delays or answers a request.
	apply func(*exchange)
	// lifted is closed when the rule ends.
	lifted chan struct{}
}

type faults struct {
	mutex    sync.Mutex
	rules    []*rule
	open     map[*exchange]context.CancelCauseFunc
	arrivals int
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

// HoldBodies plays a proxy that buffers: the matching replies get their headers, and nothing
// more until release is called.
func (c *Cluster) HoldBodies(match Match) (release func()) {
	return c.faults.add(&rule{match: match, effect: holdsBody})
}

// Delay makes new matching requests wait before they are answered, until mend is called.
func (c *Cluster) Delay(match Match, d time.Duration) (mend func()) {
	return c.faults.add(&rule{match: match, effect: delays, apply: func(x *exchange) {
		select {
		case <-time.After(d):
		case <-x.http.Context().Done():
		}
	}})
}

// Fail answers new matching requests with an HTTP status, such as 401, 403, 429 (with Retry-After: 1)
// or 500, until mend is called. Open watches go on, as they do when a real server's rights change.
func (c *Cluster) Fail(match Match, code int) (mend func()) {
	return c.faults.add(&rule{match: match, effect: fails, code: code, apply: func(x *exchange) { x.writeError(failure(x.Request, code)) }})
}

func failure(r Request, code int) *apierrors.StatusError {
	switch code {
	case http.StatusForbidden:
		return apierrors.NewForbidden(r.groupResource(), r.Name, fmt.Errorf("this user cannot %s resource %q in API group %q", r.Verb, r.Resource, r.Group))
	case http.StatusTooManyRequests:
		return apierrors.NewTooManyRequests("Too many requests, please try again later.", 1)
	}
	return apierrors.NewGenericServerResponse(code, r.Verb, r.groupResource(), r.Name, http.StatusText(code), 0, false)
}

// Page answers new matching requests with a gateway's HTML page and any status, until mend is called.
func (c *Cluster) Page(match Match, code int) (mend func()) {
	page := fmt.Appendf(nil, "<html><body><h1>%d</h1></body></html>", code)
	return c.faults.add(&rule{match: match, effect: showsPage, apply: func(x *exchange) { x.write(code, "text/html; charset=utf-8", page) }})
}

// HideCustom leaves the custom resources out of discovery, and answers 404 for them, until show is called.
func (c *Cluster) HideCustom() (show func()) {
	custom := func(group string) bool {
		return slices.ContainsFunc(c.kinds(), func(k *kind) bool { return k.custom && k.Group == group })
	}
	return c.faults.add(&rule{effect: isStarting, match: func(r Request) bool { return r.Path == "/apis" || custom(r.Group) }, apply: func(x *exchange) {
		if x.Path == "/apis" {
			x.writeJSON(http.StatusOK, c.groupList(custom))
		} else {
			x.writeError(notServed(x.Request))
		}
	}})
}

// Restart breaks every request, and then plays a server that is starting until started is called:
// /readyz fails, built-in objects are served, and custom resources are not known yet.
func (c *Cluster) Restart() (started func()) {
	defer c.Cut(nil)
	show := c.HideCustom()
	ready := c.faults.add(&rule{effect: isStarting, match: func(r Request) bool { return r.Path == "/readyz" }, apply: func(x *exchange) {
		x.write(http.StatusInternalServerError, plainText, []byte("[+]ping ok\n[-]poststarthook/crd-informer-synced failed: reason withheld\n"))
	}})
	return func() {
		show()
		ready()
	}
}

// Cut breaks the matching requests that are open now, as a proxy might.
func (c *Cluster) Cut(match Match) {
	c.faults.mutex.Lock()
	defer c.faults.mutex.Unlock()
	for x, cancel := range c.faults.open {
		if match.picks(x.Request) {
			cancel(errCut)
		}
	}
}

// Stall silences for good the matching watches that are open now. New watches work.
func (c *Cluster) Stall(match Match) {
	c.faults.mutex.Lock()
	latest := c.faults.arrivals
	c.faults.mutex.Unlock()
	c.Freeze(func(r Request) bool { return r.arrival <= latest && match.picks(r) })
}

// Refuse plays a server that is down: it breaks every request, and refuses new ones until accept is
// called. On loopback the port stays open and each request is reset.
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

// admit numbers a request, and lets Cut reach it until leave is called.
func (f *faults) admit(x *exchange, cancel context.CancelCauseFunc) (leave func()) {
	f.mutex.Lock()
	f.arrivals++
	x.arrival, f.open[x] = f.arrivals, cancel
	observe := f.observe
	f.mutex.Unlock()
	if f.find(x.Request, refuses) != nil {
		cancel(errCut)
	}
	if observe != nil {
		observe(x.Request)
	}
	return func() {
		f.mutex.Lock()
		defer f.mutex.Unlock()
		delete(f.open, x)
	}
}

// pass waits while a rule with this effect holds a request, and reports whether it is still wanted.
func (f *faults) pass(x *exchange, holding effect) bool {
	for ctx := x.http.Context(); ctx.Err() == nil; {
		holder := f.find(x.Request, holding)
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

// apply reports whether a rule with this effect matched a request, and has dealt with it.
func (f *faults) apply(x *exchange, wanted effect) bool {
	found := f.find(x.Request, wanted)
	if found != nil {
		found.apply(x)
	}
	return found != nil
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

// holdingWriter keeps back a reply's body while HoldBodies matches its request.
type holdingWriter struct {
	http.ResponseWriter

	exchange *exchange
	faults   *faults
}

func (w *holdingWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }

func (w *holdingWriter) Write(p []byte) (int, error) {
	if x := w.exchange; len(p) > 0 && w.faults.find(x.Request, holdsBody) != nil {
		_ = http.NewResponseController(w.ResponseWriter).Flush()
		if !w.faults.pass(x, holdsBody) {
			return 0, x.http.Context().Err()
		}
	}
	return w.ResponseWriter.Write(p)
}
