package watch

import (
	"context"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/source/kubeconfig"
)

const maxErrorBytes = 16 << 10

// client reads from one API server.
type client struct {
	context *kubeconfig.Context
	// heard is when the server last sent data.
	heard atomicTime
}

// atomicTime is a time that goroutines share. It keeps to the monotonic clock.
type atomicTime struct{ sinceStart atomic.Int64 }

var start = time.Now()

func (m *atomicTime) mark() { m.sinceStart.Store(int64(time.Since(start))) }

func (m *atomicTime) after(t time.Time) bool {
	since := m.sinceStart.Load()
	return since != 0 && since > int64(t.Sub(start))
}

// request is a GET.
type request struct {
	path   string
	query  url.Values
	accept string
	etag   string
	// anyPage accepts a web page as an answer.
	anyPage bool
	// timeout limits each silence of the server, and not the whole reply.
	timeout time.Duration
}

// reply is a successful response. The time between its Reads counts against no deadline.
type reply struct {
	header http.Header
	status int
	sent   time.Time
	// idle is how long a Read may wait.
	idle time.Duration
	// beforeRead is called whenever all that has arrived is used up.
	beforeRead func()
	// afterWait is called when data has come that a Read had to wait for, before the Read returns it.
	afterWait func()

	body     io.ReadCloser
	heard    *atomicTime
	watchdog *time.Timer
	cancel   context.CancelFunc
	expired  atomic.Bool
}

func (r *reply) Read(p []byte) (int, error) {
	if r.beforeRead != nil {
		r.beforeRead()
	}
	began := time.Now()
	r.watchdog.Reset(r.idle)
	n, err := r.body.Read(p)
	r.watchdog.Stop()
	if n > 0 && r.heard != nil {
		r.heard.mark()
	}
	if err == nil && r.afterWait != nil && time.Since(began) > time.Millisecond {
		r.afterWait()
	}
	return n, r.blame(err)
}

func (r *reply) blame(err error) error {
	if err != nil && r.expired.Load() {
		return &silenceError{r.idle}
	}
	return err
}

func (r *reply) close() {
	_ = r.body.Close()
	r.cancel()
}

// finish reads the little that is left, so that an HTTP/1.1 connection can be used again.
func (r *reply) finish() {
	_, _ = io.CopyN(io.Discard, r, maxErrorBytes)
	r.close()
}

func (r *reply) contentType() string { return r.header.Get("Content-Type") }

func (r *reply) isPage() bool { return strings.HasPrefix(r.contentType(), "text/html") }

// get returns a *statusError for a web page, and for any status but 200 or a 304 that was asked for.
func (c *client) get(ctx context.Context, req request) (*reply, error) {
	r, err := c.getOnce(ctx, req)
	if statusOf(err) == http.StatusUnauthorized {
		// If the credential had merely expired, the transport has dropped it.
		return c.getOnce(ctx, req)
	}
	return r, err
}

func (c *client) getOnce(ctx context.Context, req request) (*reply, error) {
	if err := c.context.Authenticate(ctx); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(ctx)
	httpRequest, err := http.NewRequestWithContext(ctx, http.MethodGet, c.context.URL(req.path, req.query), http.NoBody)
	if err != nil {
		cancel()
		return nil, err
	}
	httpRequest.Header.Set("Accept", req.accept)
	if req.etag != "" {
		httpRequest.Header.Set("If-None-Match", req.etag)
	}
	r := &reply{sent: time.Now(), idle: req.timeout, cancel: cancel}
	r.watchdog = time.AfterFunc(req.timeout, func() {
		r.expired.Store(true)
		cancel()
	})
	response, err := c.context.Client().Do(httpRequest) //nolint:bodyclose // The reply closes it.
	r.watchdog.Stop()
	if err != nil {
		cancel()
		return nil, r.blame(err)
	}
	r.header, r.status, r.body = response.Header, response.StatusCode, response.Body
	if ok := r.status == http.StatusOK || r.status == http.StatusNotModified && req.etag != ""; !ok || r.isPage() && !req.anyPage {
		defer r.close()
		body, _ := io.ReadAll(io.LimitReader(r, maxErrorBytes))
		return nil, newStatusError(r, body)
	}
	r.heard = &c.heard
	c.heard.mark()
	return r, nil
}
