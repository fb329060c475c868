package watch

import (
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/source/kubeconfig"
	"github.com/kubectl-fleet/kubectl-fleet/internal/source/login"
	"github.com/kubectl-fleet/kubectl-fleet/internal/source/wire"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/safe"
)

const (
	maxMessageBytes = 300
	maxRetryAfter   = 5 * time.Minute
)

var (
	errStalled  = errors.New("the watch fell behind the server, and is being restarted")
	errCutShort = errors.New("the server closes the watch as soon as it is opened")
)

// silenceError is a server that kept us waiting too long.
type silenceError struct{ waited time.Duration }

func (e *silenceError) Error() string { return fmt.Sprintf("no answer within %s", e.waited) }

func isSilence(err error) bool {
	_, silent := errors.AsType[*silenceError](err)
	return silent
}

// statusError is the server's refusal, as an HTTP status or in a watch.
type statusError struct {
	code       int
	message    string
	retryAfter time.Duration
	// page is set for HTML, which no API server sends.
	page bool
	// date is the reply's Date header.
	date string
}

func (e *statusError) Error() string {
	status := strings.TrimSpace(fmt.Sprintf("%d %s", e.code, http.StatusText(e.code)))
	if e.message == "" || strings.EqualFold(e.message, http.StatusText(e.code)) {
		return status
	}
	return status + ": " + e.message
}

func newStatusError(r *reply, body []byte) *statusError {
	e := &statusError{code: r.status, retryAfter: parseRetryAfter(r.header), date: r.header.Get("Date")}
	if e.page = r.isPage(); e.page {
		e.message = "a web page came in place of the API's reply, probably from a gateway or proxy"
	} else if status := wire.Status(body, r.contentType()); status != nil {
		e.message = status.Message
	} else if strings.HasPrefix(r.contentType(), "text/plain") {
		// A failed /readyz lists every check, and most have passed.
		for line := range strings.Lines(string(body)) {
			if !strings.HasPrefix(line, "[+]") {
				e.message += strings.TrimPrefix(line, "[-]")
			}
		}
	}
	e.message = strings.ReplaceAll(strings.TrimSpace(e.message), "\n", "; ")
	return e
}

// refusalOf is zero for any other error.
func refusalOf(err error) statusError {
	if refusal, answered := errors.AsType[*statusError](err); answered {
		return *refusal
	}
	return statusError{}
}

func statusOf(err error) int             { return refusalOf(err).code }
func retryAfter(err error) time.Duration { return refusalOf(err).retryAfter }
func isWebPage(err error) bool           { return refusalOf(err).page }

// fromWatch makes a watch's ERROR event the same kind of error as an HTTP status.
func fromWatch(err error) error {
	status, is := errors.AsType[*apierrors.StatusError](err)
	if !is {
		return err
	}
	e := &statusError{code: int(status.ErrStatus.Code), message: status.ErrStatus.Message}
	if apierrors.IsResourceExpired(err) || apierrors.IsGone(err) {
		e.code = http.StatusGone
	}
	if details := status.ErrStatus.Details; details != nil {
		e.retryAfter = min(time.Duration(details.RetryAfterSeconds)*time.Second, maxRetryAfter)
	}
	return e
}

func parseRetryAfter(header http.Header) time.Duration {
	value := header.Get("Retry-After")
	if seconds, err := strconv.ParseInt(value, 10, 32); err == nil {
		return min(time.Duration(seconds)*time.Second, maxRetryAfter)
	}
	until, err := http.ParseTime(value)
	if err != nil {
		return 0
	}
	now, err := http.ParseTime(header.Get("Date"))
	if err != nil {
		now = time.Now()
	}
	return min(until.Sub(now), maxRetryAfter)
}

// mustRelist reports whether the server cannot go on from our resourceVersion: it has forgotten
// it, or has been restored to a time before it.
func mustRelist(err error) bool {
	return statusOf(err) == http.StatusGone || statusOf(err) != 0 && strings.Contains(err.Error(), "Too large resource version")
}

// explain gives the cause of a failure, and plain words for it.
func explain(err error) (event.Cause, string) {
	if failed, ok := errors.AsType[*url.Error](err); ok {
		err = failed.Err
	}
	if failed, ok := errors.AsType[*login.Error](err); ok {
		return event.CausePlugin, failed.Message
	}
	cause, words := classify(err)
	return cause, safe.Clip(words, maxMessageBytes)
}

func failureOf(err error) *kinds.Failure {
	cause, message := explain(err)
	return &kinds.Failure{Cause: cause, Message: message}
}

func classify(err error) (event.Cause, string) {
	_, broken := errors.AsType[*kubeconfig.Error](err)
	switch status, words := statusOf(err), err.Error(); {
	case broken:
		return event.CauseKubeconfig, words
	case isSilence(err):
		return event.CauseTimeout, "timeout: " + words
	case errors.Is(err, errStalled) || errors.Is(err, errCutShort) || errors.Is(err, errBuffered):
		return event.CauseStalled, words
	case status == http.StatusUnauthorized:
		return event.CauseUnauthorized, "the server refuses the credentials (" + words + ")"
	case isWebPage(err) && status != http.StatusTooManyRequests:
		return event.CauseServerError, words
	case status == http.StatusForbidden:
		return event.CauseForbidden, words
	case status == http.StatusTooManyRequests:
		return event.CauseThrottled, "throttled: " + words
	case status != 0 || errors.Is(err, wire.ErrMalformed):
		return event.CauseServerError, words
	}
	return classifyNetwork(err)
}

func classifyNetwork(err error) (event.Cause, string) {
	var (
		dns         *net.DNSError
		certificate *tls.CertificateVerificationError
		operation   *net.OpError
		timeout     net.Error
		words, via  = err.Error(), ""
	)
	if errors.As(err, &operation) && operation.Op == "proxyconnect" {
		via = "proxy: "
	}
	switch {
	case errors.As(err, &dns):
		return event.CauseDNS, fmt.Sprintf("%sDNS cannot resolve %s: %s", via, dns.Name, dns.Err)
	case errors.As(err, &certificate):
		return event.CauseTLS, via + "TLS: " + strings.TrimPrefix(certificate.Err.Error(), "x509: ")
	case errors.Is(err, http.ErrSchemeMismatch) || strings.Contains(words, "tls: "):
		return event.CauseTLS, "TLS: " + strings.ReplaceAll(words, "tls: ", "")
	case strings.Contains(words, "connection refused") || strings.Contains(words, "actively refused"):
		return event.CauseRefused, via + "connection refused"
	case errors.As(err, &timeout) && timeout.Timeout():
		return event.CauseTimeout, "timeout: " + words
	case errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, net.ErrClosed):
		return event.CauseNetwork, "the connection was closed"
	case operation != nil:
		// The whole error names our own port, and would differ at every attempt.
		return event.CauseNetwork, via + operation.Err.Error()
	}
	return event.CauseNetwork, words
}

// isCut reports whether err is a connection that ended, as proxies make them do.
func isCut(err error) bool {
	cause, _ := explain(err)
	return cause == event.CauseNetwork
}
