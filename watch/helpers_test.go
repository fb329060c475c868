package watch

import (
	"context"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"
	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-fleet/kubectl-fleet/internal/demo/fixture"
	"github.com/kubectl-fleet/kubectl-fleet/internal/demo/sim"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/source/kubeconfig"
	"github.com/kubectl-fleet/kubectl-fleet/internal/testing/fakeclock"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// inFakeTime runs a test on a clock that moves only when every goroutine waits, so that its
// sleeps take no time and its deadlines are exact.
func inFakeTime(t *testing.T, name string, test func(*testing.T)) {
	t.Run(name, func(t *testing.T) { fakeclock.Test(t, test) })
}

func newPod(namespace, name string) *corev1.Pod { return fixture.Pod(namespace, name, "web", "n1") }

func newServer() *sim.Cluster {
	server := sim.New(sim.Options{Name: "eu"})
	server.Put(newPod("default", "a"), newPod("shop", "b"))
	return server
}

// quirk changes a request, or answers it in the server's place.
type quirk func(*http.Request) *http.Response

type quirkyTransport struct {
	next  http.RoundTripper
	quirk quirk
}

func (q quirkyTransport) RoundTrip(r *http.Request) (*http.Response, error) {
	if response := q.quirk(r); response != nil {
		return response, nil
	}
	return q.next.RoundTrip(r)
}

func answer(code int, body string) *http.Response {
	return &http.Response{StatusCode: code, Header: http.Header{"Content-Type": {"text/plain"}}, Body: io.NopCloser(strings.NewReader(body))}
}

// answering is a quirk for the paths that end in one of the suffixes.
func answering(code int, body string, suffixes ...string) quirk {
	return func(r *http.Request) *http.Response {
		if slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(r.URL.Path, suffix) }) {
			return answer(code, body)
		}
		return nil
	}
}

func via(name string, server *sim.Cluster, quirks ...quirk) *kubeconfig.Context {
	config := server.REST()
	for _, q := range quirks {
		config.Transport = quirkyTransport{config.Transport, q}
	}
	return kubeconfig.FromREST(name, config)
}

// view is what a reader of the batches knows about one context.
type view struct {
	connection kinds.Connection
	// coverage is the last word on each resource, such as "Listed" or "Failed Forbidden in shop".
	coverage      [kinds.ResourceCount]string
	everNotServed [kinds.ResourceCount]bool
	messages      [kinds.ResourceCount]string
	objects       [kinds.ResourceCount]map[kinds.Key]uint64
	unlisted      [kinds.ResourceCount]map[kinds.Key]uint64
	answers       map[uint64]kinds.Answer
	// log holds every change but Puts and Deletes.
	log []string
}

var opNames = map[kinds.Op]string{kinds.ListStarted: "ListStarted", kinds.Listed: "Listed", kinds.Failed: "Failed", kinds.Resumed: "Resumed", kinds.NotServed: "NotServed"}

func (v *view) apply(change kinds.Change) {
	r := change.Resource
	if v.objects[r] == nil {
		v.objects[r] = map[kinds.Key]uint64{}
	}
	switch change.Op {
	case kinds.Put:
		v.objects[r][change.Object.Metadata().Key] = change.Object.Metadata().Version
		delete(v.unlisted[r], change.Object.Metadata().Key)
	case kinds.Delete:
		delete(v.objects[r], change.Object.Metadata().Key)
	case kinds.Connected:
		v.connection = *change.Connection
		v.log = append(v.log, string(v.connection.State))
	case kinds.Dropped:
		*v = view{answers: v.answers, log: append(v.log, "dropped")}
	case kinds.Answered:
		v.answers[change.Answer.ID] = *change.Answer
	default:
		v.cover(change)
	}
}

func (v *view) cover(change kinds.Change) {
	r, word := change.Resource, opNames[change.Op]
	switch change.Op {
	case kinds.ListStarted:
		v.unlisted[r] = maps.Clone(v.objects[r])
	case kinds.Listed:
		for key := range v.unlisted[r] {
			delete(v.objects[r], key)
		}
	case kinds.NotServed:
		v.everNotServed[r] = true
	case kinds.Failed:
		word += " " + string(change.Failure.Cause)
		v.messages[r] = change.Failure.Message
	}
	if change.Namespace != "" {
		word += " in " + change.Namespace
	}
	v.coverage[r] = word
	v.log = append(v.log, r.Info().Plural+" "+word)
}

// holds names the objects of a resource.
func (v *view) holds(r kinds.Resource) string {
	var names []string
	for key := range v.objects[r] {
		names = append(names, key.Name)
	}
	slices.Sort(names)
	return strings.Join(names, " ")
}

func (v *view) loaded() bool {
	for r := range kinds.ResourceCount {
		if word := v.coverage[r]; r.Info().Access != kinds.OnDemand && (word == "" || strings.HasPrefix(word, "ListStarted")) {
			return false
		}
	}
	return v.connection.State == event.Live
}

// reader runs a Watcher and reads its batches, but only while the test waits.
type reader struct {
	*Watcher
	t     *testing.T
	views map[string]*view
}

func startWatching(t *testing.T, options Options, contexts ...*kubeconfig.Context) *reader {
	r := &reader{Watcher: New(contexts, options), t: t, views: map[string]*view{}}
	for _, c := range contexts {
		r.views[c.Name()] = &view{answers: map[uint64]kinds.Answer{}}
	}
	ctx, cancel := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() { r.Run(ctx) })
	t.Cleanup(func() {
		cancel()
		running.Wait()
	})
	return r
}

// watchLoaded returns once the one context has loaded, with its log cleared.
func watchLoaded(t *testing.T, server *sim.Cluster, quirks ...quirk) (*reader, *view) {
	t.Helper()
	r := startWatching(t, Options{}, via("eu", server, quirks...))
	v := r.views["eu"]
	r.within(10*time.Second, "the first load", v.loaded)
	r.pass(time.Second)
	v.log = nil
	return r, v
}

func (r *reader) read(limit time.Duration, done func() bool) bool {
	timeout := time.NewTimer(limit)
	defer timeout.Stop()
	for !done() {
		select {
		case batch := <-r.Batches():
			if len(batch.Changes) > batchSize+2 {
				r.t.Errorf("a batch of %d", len(batch.Changes))
			}
			for _, change := range batch.Changes {
				r.views[batch.Context].apply(change)
			}
		case <-timeout.C:
			return false
		}
	}
	return true
}

func (r *reader) pass(d time.Duration) { r.read(d, func() bool { return false }) }

func (r *reader) within(limit time.Duration, what string, done func() bool) {
	r.t.Helper()
	if !r.read(limit, done) {
		var state strings.Builder
		for name, v := range r.views {
			fmt.Fprintf(&state, "\n%s: %+v\n%q", name, v.connection, v.log[max(0, len(v.log)-40):])
		}
		r.t.Fatalf("%s did not come within %s%s", what, limit, state.String())
	}
}

func (r *reader) awaitState(v *view, limit time.Duration, state event.State, cause event.Cause) {
	r.t.Helper()
	r.within(limit, fmt.Sprint(state, " ", cause), func() bool { return v.connection.State == state && v.connection.Cause == cause })
}

func (r *reader) awaitCoverage(v *view, limit time.Duration, resource kinds.Resource, word string) {
	r.t.Helper()
	r.within(limit, resource.Info().Plural+" "+word, func() bool { return v.coverage[resource] == word })
}

func expect[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

// logged is the log's entries that begin with prefix, without it and without repeats.
func (v *view) logged(prefix string) string {
	var entries []string
	for _, entry := range v.log {
		if rest, found := strings.CutPrefix(entry, prefix); found {
			entries = append(entries, rest)
		}
	}
	return strings.Join(slices.Compact(entries), ", ")
}

// record notes when each matching request arrives from now on.
func record(server *sim.Cluster, match sim.Match) (times func() []time.Time) {
	var mu sync.Mutex
	var seen []time.Time
	server.Observe(func(r sim.Request) {
		mu.Lock()
		defer mu.Unlock()
		if match(r) {
			seen = append(seen, time.Now())
		}
	})
	return func() []time.Time {
		mu.Lock()
		defer mu.Unlock()
		return slices.Clone(seen)
	}
}
