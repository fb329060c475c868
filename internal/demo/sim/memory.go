package sim

import (
	"context"
	"io"
	"net"
	"net/http"
	"sync"
	"syscall"

	"k8s.io/client-go/rest"

	"github.com/kubectl-fleet/kubectl-fleet/internal/crash"
)

// REST returns a client configuration that reaches the cluster in memory, through no port.
func (c *Cluster) REST() *rest.Config {
	// The name is reserved, so it can never be a real host.
	return &rest.Config{Host: "https://" + c.Name() + ".simulated.invalid", Transport: memoryTransport{c}, QPS: -1}
}

type memoryTransport struct{ cluster *Cluster }

func (t memoryTransport) RoundTrip(r *http.Request) (*http.Response, error) {
	if t.cluster.faults.find(Request{}, refuses) != nil {
		closeBody(r)
		return nil, &net.OpError{Op: "dial", Net: "tcp", Err: syscall.ECONNREFUSED}
	}
	ctx, cancel := context.WithCancel(r.Context())
	reader, writer := io.Pipe()
	reply := &memoryReply{header: http.Header{}, body: writer, begun: make(chan struct{})}
	failed := make(chan error, 1)
	go func() {
		defer crash.Guard()
		defer cancel()
		defer closeBody(r)
		defer context.AfterFunc(ctx, func() { writer.CloseWithError(context.Cause(ctx)) })()
		err := io.ErrUnexpectedEOF
		if cut := t.cluster.serve(reply, r.WithContext(ctx)); !cut {
			err = ctx.Err()
		}
		writer.CloseWithError(err)
		failed <- err
	}()
	var err error
	select {
	case <-reply.begun:
	case err = <-failed:
	}
	if reply.code == 0 {
		return nil, err
	}
	return &http.Response{
		StatusCode: reply.code, Status: http.StatusText(reply.code), Header: reply.header, Request: r,
		Proto: "HTTP/1.1", ProtoMajor: 1, ProtoMinor: 1, ContentLength: -1, Body: memoryBody{reader, cancel},
	}, nil
}

func closeBody(r *http.Request) {
	if r.Body != nil {
		_ = r.Body.Close()
	}
}

// memoryReply is an http.ResponseWriter whose body is a pipe.
type memoryReply struct {
	header http.Header
	code   int
	body   io.Writer
	begin  sync.Once
	begun  chan struct{}
}

func (m *memoryReply) Header() http.Header { return m.header }

func (m *memoryReply) WriteHeader(code int) {
	m.begin.Do(func() {
		m.code = code
		close(m.begun)
	})
}

func (m *memoryReply) Write(p []byte) (int, error) {
	m.WriteHeader(http.StatusOK)
	if len(p) == 0 {
		return 0, nil
	}
	return m.body.Write(p)
}

// memoryBody ends the request when it is closed.
type memoryBody struct {
	*io.PipeReader

	cancel context.CancelFunc
}

func (b memoryBody) Close() error {
	b.cancel()
	return b.PipeReader.Close()
}
