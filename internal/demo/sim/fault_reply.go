package sim

import (
	"fmt"
	"net/http"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Page answers new matching requests with a gateway's HTML page and any status, until mend is called.
func (c *Cluster) Page(match Match, code int) (mend func()) {
	return c.faults.add(&rule{match: match, effect: showsPage, code: code})
}

// HoldBodies plays a proxy that buffers: the matching replies get their headers, and nothing
// more until release is called.
func (c *Cluster) HoldBodies(match Match) (release func()) {
	return c.faults.add(&rule{match: match, effect: holdsBody})
}

// Delay makes new matching requests wait before they are answered, until mend is called.
func (c *Cluster) Delay(match Match, d time.Duration) (mend func()) {
	return c.faults.add(&rule{match: match, effect: delays, delay: d})
}

// HideCustom leaves the custom resources out of discovery, and answers 404 for them, until show is called.
func (c *Cluster) HideCustom() (show func()) {
	return c.faults.add(&rule{effect: hidesCustom})
}

// Restart breaks every request, and then plays a server that is starting until started is called:
// /readyz fails, built-in objects are served, and custom resources are not known yet.
func (c *Cluster) Restart() (started func()) {
	show := c.HideCustom()
	ready := c.faults.add(&rule{match: func(r Request) bool { return r.Path == "/readyz" }, effect: notReady})
	c.Cut(nil)
	return func() {
		show()
		ready()
	}
}

// intercept applies the faults that change a reply, and reports whether one has answered the request.
func (c *Cluster) intercept(x *exchange) (answered bool, err *apierrors.StatusError) {
	f := &c.faults
	if slow := f.find(x.Request, delays); slow != nil {
		select {
		case <-time.After(slow.delay):
		case <-x.http.Context().Done():
		}
	}
	x.reply = &holdingWriter{ResponseWriter: x.reply, exchange: x, faults: f}
	if page := f.find(x.Request, showsPage); page != nil {
		x.write(page.code, "text/html; charset=utf-8", fmt.Appendf(nil, "<html><body><h1>%d</h1></body></html>", page.code))
		return true, nil
	}
	if err := f.failure(x.Request); err != nil {
		return true, err
	}
	if f.find(x.Request, notReady) != nil {
		x.write(http.StatusInternalServerError, "text/plain; charset=utf-8", []byte("[+]ping ok\n[-]poststarthook/crd-informer-synced failed: reason withheld\n"))
		return true, nil
	}
	if f.find(x.Request, hidesCustom) != nil {
		return c.withoutCustom(x)
	}
	return false, nil
}

func (c *Cluster) withoutCustom(x *exchange) (answered bool, err *apierrors.StatusError) {
	custom := func(group string) bool {
		return slices.ContainsFunc(c.kinds(), func(k *kind) bool { return k.custom && k.Group == group })
	}
	switch {
	case x.Path == "/apis":
		groups := slices.DeleteFunc(c.groups(), func(g metav1.APIGroup) bool { return custom(g.Name) })
		x.writeJSON(http.StatusOK, mustJSON(metav1.APIGroupList{TypeMeta: metaType("APIGroupList"), Groups: groups}))
		return true, nil
	case custom(x.Group):
		return true, notServed(x.Request)
	}
	return false, nil
}

// holdingWriter keeps back a reply's body while HoldBodies matches its request.
type holdingWriter struct {
	http.ResponseWriter

	exchange *exchange
	faults   *faults
}

func (w *holdingWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }

func (w *holdingWriter) Write(p []byte) (int, error) {
	for ctx := w.exchange.http.Context(); ; {
		holder := w.faults.find(w.exchange.Request, holdsBody)
		if holder == nil || len(p) == 0 {
			return w.ResponseWriter.Write(p)
		}
		_ = http.NewResponseController(w.ResponseWriter).Flush()
		select {
		case <-holder.lifted:
		case <-ctx.Done():
			return 0, ctx.Err()
		}
	}
}
