package watch

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/demo/fixture"
	"github.com/kubectl-fleet/kubectl-fleet/internal/demo/sim"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/source/kubeconfig"
)

func TestALostServerIsStaleWithin15sAndLiveWithin10sOfItsReturn(t *testing.T) {
	for name, c := range map[string]struct {
		begin func(*sim.Cluster) (end func())
		state event.State
		cause event.Cause
	}{
		"frozen":     {func(s *sim.Cluster) func() { return s.Freeze(nil) }, event.Stale, event.CauseTimeout},
		"down":       {(*sim.Cluster).Refuse, event.Stale, event.CauseRefused},
		"failing":    {func(s *sim.Cluster) func() { return s.Fail(nil, http.StatusServiceUnavailable) }, event.Stale, event.CauseServerError},
		"throttling": {func(s *sim.Cluster) func() { return s.Fail(nil, http.StatusTooManyRequests) }, event.Stale, event.CauseThrottled},
	} {
		inFakeTime(t, name, func(t *testing.T) {
			server := newServer()
			r, v := watchLoaded(t, server)
			// Each round meets the probes at another point of their cycle.
			for round := range 20 {
				v.log = nil
				end := c.begin(server)
				r.awaitState(v, 15*time.Second, c.state, c.cause)
				server.Put(newPod("default", fmt.Sprint("new-", round)))
				r.pass(time.Duration(round) * 1700 * time.Millisecond)
				end()
				r.awaitState(v, 10*time.Second, event.Live, "")
				expect(t, "pods held on return", len(v.objects[kinds.Pods]), round+3)
				expect(t, "changes in coverage", v.logged("pods "), "")
				r.pass(time.Duration(round) * 300 * time.Millisecond)
			}
		})
	}
}

func TestFirstConnection(t *testing.T) {
	inFakeTime(t, "a server that never answers is unreachable, and delays no other", func(t *testing.T) {
		dead := newServer()
		dead.Freeze(nil)
		r := startWatching(t, Options{}, via("dead", dead), via("eu", sim.New(sim.Options{Name: "other"})))
		r.within(time.Millisecond, "the other cluster", r.views["eu"].loaded)
		expect(t, "meanwhile", r.views["dead"].logged(""), "connecting")
		r.awaitState(r.views["dead"], 15*time.Second, event.Unreachable, event.CauseTimeout)
	})
	inFakeTime(t, "a dead context is retried for ever, and quietly", func(t *testing.T) {
		server := newServer()
		accept := server.Refuse()
		r := startWatching(t, Options{}, via("eu", server))
		r.pass(2 * time.Minute)
		r.views["eu"].log = nil
		r.pass(time.Hour)
		expect(t, "changes", r.views["eu"].logged(""), "")
		accept()
		r.within(maxRetry, "the load", r.views["eu"].loaded)
	})
	inFakeTime(t, "a 401 needs a login, and is asked rarely", func(t *testing.T) {
		server := newServer()
		mend := server.Fail(nil, http.StatusUnauthorized)
		requests := record(server, func(sim.Request) bool { return true })
		r := startWatching(t, Options{}, via("eu", server))
		r.awaitState(r.views["eu"], time.Millisecond, event.LoginNeeded, event.CauseUnauthorized)
		r.pass(10 * time.Minute)
		if n := len(requests()); n > 70 {
			t.Errorf("%d requests in ten minutes", n)
		}
		mend()
		r.Reconnect("eu")
		r.within(time.Millisecond, "the retry that was asked for", r.views["eu"].loaded)
	})
	inFakeTime(t, "brief throttling is waited out as Retry-After says", func(t *testing.T) {
		server := newServer()
		time.AfterFunc(3500*time.Millisecond, server.Fail(nil, http.StatusTooManyRequests))
		probes := record(server, func(r sim.Request) bool { return r.Path == "/readyz" })
		r := startWatching(t, Options{}, via("eu", server))
		r.within(10*time.Second, "the load", r.views["eu"].loaded)
		expect(t, "ever unreachable", strings.Contains(r.views["eu"].logged(""), "unreachable"), false)
		for i, at := range probes()[1:] {
			expect(t, "asked again too soon", at.Sub(probes()[i]) < time.Second, false)
		}
	})
	inFakeTime(t, "two hundred contexts start in waves, and none is late", func(t *testing.T) {
		server := newServer()
		server.Freeze(nil)
		requests := record(server, func(sim.Request) bool { return true })
		var contexts []*kubeconfig.Context
		for i := range 200 {
			contexts = append(contexts, via(fmt.Sprint(i), server))
		}
		r := startWatching(t, Options{}, contexts...)
		r.pass(pollInterval / 2)
		expect(t, "the first wave", len(requests()), concurrentLoads)
		r.pass(15*time.Second - pollInterval/2)
		for name, v := range r.views {
			expect(t, name, v.connection.State, event.Unreachable)
		}
	})
}

func TestAtRest(t *testing.T) {
	inFakeTime(t, "there are only probes, and nothing is emitted", func(t *testing.T) {
		server := newServer()
		r, v := watchLoaded(t, server)
		probes := 0
		reads := record(server, func(r sim.Request) bool {
			if r.Resource == "" {
				probes++
			}
			return r.Verb == "list"
		})
		r.pass(time.Hour)
		expect(t, "lists", len(reads()), 0)
		expect(t, "more than a probe every two seconds", probes > 1800, false)
		expect(t, "changes", v.logged(""), "")
	})
	inFakeTime(t, "a skewed clock is reported once", func(t *testing.T) {
		server := newServer()
		r, v := watchLoaded(t, server)
		expect(t, "the offset", v.connection.ClockOffset, 0)
		server.SetClockOffset(-time.Hour)
		r.pass(10 * time.Minute)
		expect(t, "the offset", v.connection.ClockOffset.Round(2*time.Second), -time.Hour)
		expect(t, "changes", len(v.log), 1)
	})
	for name, begin := range map[string]func(*sim.Cluster) func(){
		"is not ready": (*sim.Cluster).Restart,
		"refuses the probe": func(server *sim.Cluster) func() {
			return server.Fail(func(r sim.Request) bool { return r.Path == "/readyz" || r.Path == "/version" }, http.StatusForbidden)
		},
	} {
		inFakeTime(t, "a skewed clock is known from the start on a server that "+name, func(t *testing.T) {
			server := newServer()
			server.SetClockOffset(-time.Hour)
			defer begin(server)()
			r := startWatching(t, Options{}, via("eu", server))
			v := r.views["eu"]
			r.awaitState(v, time.Second, event.Live, "")
			expect(t, "the offset", v.connection.ClockOffset.Round(2*time.Second), -time.Hour)
		})
	}
	inFakeTime(t, "after a sleep, it is stale until it has caught up", func(t *testing.T) {
		server := newServer()
		r, v := watchLoaded(t, server)
		thaw := server.Freeze(nil)
		r.pass(probeInterval)
		server.Put(newPod("default", "c"))
		r.Reconnect()
		r.awaitState(v, firstRetry, event.Stale, event.CauseStalled)
		thaw()
		r.awaitState(v, time.Second, event.Live, "")
		expect(t, "pods", v.holds(kinds.Pods), "a b c")
	})
	inFakeTime(t, "a slow reader causes no timeout", func(t *testing.T) {
		server := newServer()
		for i := range 2 * queuedBatches * batchSize {
			server.Put(newPod("default", fmt.Sprint(i)))
		}
		r := startWatching(t, Options{}, via("eu", server))
		time.Sleep(10 * time.Minute)
		r.within(time.Second, "the load", r.views["eu"].loaded)
		expect(t, "pods", len(r.views["eu"].objects[kinds.Pods]), 2+2*queuedBatches*batchSize)
		expect(t, "changes in coverage", r.views["eu"].logged("pods "), "ListStarted, Listed")
	})
}

func TestOddServers(t *testing.T) {
	for name, q := range map[string]quirk{
		"JSON only": func(r *http.Request) *http.Response {
			r.Header.Set("Accept", "application/json")
			return nil
		},
		"small pages": func(r *http.Request) *http.Response {
			r.URL.RawQuery = strings.NewReplacer("limit="+pageSize, "limit=1", "resourceVersion=0", "").Replace(r.URL.RawQuery)
			return nil
		},
		"no health endpoints": answering(http.StatusNotFound, "", "/readyz", "/version"),
		"a forbidden /readyz": answering(http.StatusForbidden, "", "/readyz"),
		"one failing check":   answering(http.StatusInternalServerError, "[+]etcd ok\n[-]kms failed", "/readyz"),
	} {
		inFakeTime(t, name, func(t *testing.T) {
			server := newServer()
			server.Install(kinds.GKEExports)
			r, v := watchLoaded(t, server, q)
			server.Put(newPod("default", "c"))
			r.pass(time.Minute)
			expect(t, "pods", v.holds(kinds.Pods), "a b c")
			expect(t, "an API that is served", v.coverage[kinds.GKEExports], "Listed")
			expect(t, "one that is not", v.coverage[kinds.SIGExports], "NotServed")
			expect(t, "changes", v.logged(""), "")
		})
	}
	for name, q := range map[string]quirk{
		"a web server": answering(http.StatusNotFound, "", ""),
		"a login page": answering(http.StatusOK, "<html>", ""),
	} {
		inFakeTime(t, name+" is not an empty cluster", func(t *testing.T) {
			r := startWatching(t, Options{}, via("eu", newServer(), q))
			r.awaitCoverage(r.views["eu"], 5*time.Second, kinds.Pods, "Failed ServerError")
		})
	}
	inFakeTime(t, "a login expires behind a gateway that lets anybody probe", func(t *testing.T) {
		server := newServer()
		r, v := watchLoaded(t, server)
		mend := server.Fail(func(r sim.Request) bool { return r.Path != "/readyz" }, http.StatusUnauthorized)
		server.Cut(nil)
		r.awaitState(v, 5*time.Second, event.LoginNeeded, event.CauseUnauthorized)
		mend()
		r.awaitState(v, 10*time.Second, event.Live, "")
	})
	inFakeTime(t, "a server that was restored from a backup is listed again", func(t *testing.T) {
		server, backup := newServer(), newServer()
		server.Put(newPod("default", "c"), newPod("default", "d"))
		system, _ := sim.Get(server, fixture.Namespace("kube-system"))
		backup.Put(system.DeepCopy())
		// A real server accepts a watch from a version that is yet to come, and stays silent.
		future := fmt.Sprint(server.Version())
		var restored atomic.Bool
		r, v := watchLoaded(t, server, func(r *http.Request) *http.Response {
			if !restored.Load() {
				return nil
			}
			r.URL.RawQuery = strings.Replace(r.URL.RawQuery, "resourceVersion="+future, fmt.Sprint("resourceVersion=", backup.Version()), 1)
			response, _ := backup.REST().Transport.RoundTrip(r)
			return response
		})
		server.Refuse()
		r.awaitState(v, 15*time.Second, event.Stale, event.CauseRefused)
		restored.Store(true)
		r.awaitState(v, 10*time.Second, event.Live, "")
		expect(t, "pods", v.holds(kinds.Pods), "a b")
	})
	inFakeTime(t, "a server whose storage is down says why", func(t *testing.T) {
		r := startWatching(t, Options{}, via("eu", newServer(), answering(http.StatusInternalServerError, "[+]ping ok\n[-]etcd failed\n", "")))
		r.awaitState(r.views["eu"], time.Second, event.Unreachable, event.CauseServerError)
		expect(t, "the message", r.views["eu"].connection.Message, "500 Internal Server Error: etcd failed")
	})
}
