package watch

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/demo/fixture"
	"github.com/kubectl-fleet/kubectl-fleet/internal/demo/sim"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
)

func serverWithExport(options sim.Options) *sim.Cluster {
	options.Name = "eu"
	server := sim.New(options)
	server.Install(kinds.SIGExports)
	server.Put(newPod("default", "a"), newPod("shop", "b"), fixture.Service("shop", "web"), fixture.Custom(kinds.SIGExports, "shop", "web"))
	return server
}

func TestOnlyHealthyDiscoveryRemovesAnAPI(t *testing.T) {
	for name, begin := range map[string]func(*sim.Cluster) (end func()){
		"a server that is starting": (*sim.Cluster).Restart,
		"a 404 for the resource":    func(s *sim.Cluster) func() { return s.Fail(sim.Resource("serviceexports"), http.StatusNotFound) },
		"a 404 for everything":      func(s *sim.Cluster) func() { return s.Page(nil, http.StatusNotFound) },
		"a login page":              func(s *sim.Cluster) func() { return s.Page(nil, http.StatusOK) },
		"a 304 for everything":      func(s *sim.Cluster) func() { return s.Page(nil, http.StatusNotModified) },
		"a 404 for all but the core API": func(s *sim.Cluster) func() {
			return s.Page(func(r sim.Request) bool { return strings.HasPrefix(r.Path, "/apis") }, http.StatusNotFound)
		},
	} {
		for _, loaded := range []bool{false, true} {
			inFakeTime(t, fmt.Sprint(name, ", loaded=", loaded), func(t *testing.T) {
				server := serverWithExport(sim.Options{})
				r := startWatching(t, Options{}, via("eu", server))
				v := r.views["eu"]
				if loaded {
					r.within(time.Second, "the load", v.loaded)
				}
				end := begin(server)
				server.Cut(nil)
				r.pass(3 * time.Minute)
				if v.loaded() {
					expect(t, "meanwhile", v.coverage[kinds.SIGExports], "Failed ServerError")
				}
				end()
				r.pass(2 * deniedRetry)
				expect(t, "afterwards", v.holds(kinds.SIGExports), "web")
				expect(t, "ever taken for removed", v.everNotServed[kinds.SIGExports], false)
				expect(t, "an API that is absent", v.coverage[kinds.GKEExports], "NotServed")
				expect(t, "the resource", strings.HasPrefix(v.coverage[kinds.SIGExports], "Failed"), false)
			})
		}
	}
	inFakeTime(t, "a moment's omission by a ready server", func(t *testing.T) {
		server := serverWithExport(sim.Options{})
		r, v := watchLoaded(t, server)
		for range 20 {
			show := server.HideCustom()
			server.Cut(nil)
			r.pass(removalDelay - time.Second)
			show()
			r.pass(3 * discoveryInterval)
		}
		expect(t, "taken for removed", strings.Contains(v.logged(""), "NotServed"), false)
	})
	inFakeTime(t, "never a built-in one", func(t *testing.T) {
		_, v := watchLoaded(t, newServer(), answering(http.StatusNotFound, "", "/leases", "/persistentvolumeclaims", "/events"))
		for _, resource := range []kinds.Resource{kinds.NodeLeases, kinds.PVCs, kinds.Events} {
			expect(t, resource.Info().Plural, v.coverage[resource], "Failed ServerError")
		}
	})
	inFakeTime(t, "without discovery, what is served is still watched", func(t *testing.T) {
		_, v := watchLoaded(t, serverWithExport(sim.Options{}), answering(http.StatusForbidden, "", "/apis"))
		expect(t, "coverage", v.coverage[kinds.SIGExports]+", "+v.coverage[kinds.GKEExports], "Listed, Failed ServerError")
	})
	inFakeTime(t, "other JSON is no discovery", func(t *testing.T) {
		_, v := watchLoaded(t, serverWithExport(sim.Options{}), answering(http.StatusOK, `{"login":"required"}`, "/apis"))
		expect(t, "coverage", v.coverage[kinds.SIGExports], "Failed ServerError")
	})
}

func TestHeldWatches(t *testing.T) {
	const limit = 2 * time.Minute
	expectGap := func(t *testing.T, r *reader, v *view, within time.Duration, resources ...kinds.Resource) {
		t.Helper()
		r.within(within, "a gap that names the proxy", func() bool {
			for _, resource := range resources {
				if !strings.HasPrefix(v.coverage[resource], "Failed") || !strings.Contains(v.messages[resource], "proxy") {
					return false
				}
			}
			return true
		})
	}
	for name, hold := range map[string]func(*sim.Cluster, sim.Match) func(){"bodies": (*sim.Cluster).HoldBodies, "headers too": (*sim.Cluster).Freeze} {
		for _, bookmarks := range []time.Duration{time.Minute, 1000 * time.Hour} {
			inFakeTime(t, fmt.Sprint(name, ", with bookmarks every ", bookmarks), func(t *testing.T) {
				server := serverWithExport(sim.Options{BookmarkInterval: bookmarks})
				r, v := watchLoaded(t, server)
				r.pass(20 * time.Minute)
				release := hold(server, sim.Watches(""))
				server.Remove(newPod("shop", "b"))
				expectGap(t, r, v, limit, kinds.Pods, kinds.Services, kinds.PVCs, kinds.SIGExports)
				v.log = nil
				r.pass(10 * time.Minute)
				expect(t, "taken for current meanwhile", strings.Contains(v.logged("pods "), "Resumed"), false)
				release()
				r.awaitCoverage(v, deniedRetry, kinds.Pods, "Resumed")
				r.awaitCoverage(v, deniedRetry, kinds.PVCs, "Resumed")
				expect(t, "pods", v.holds(kinds.Pods), "a")
			})
		}
	}
	inFakeTime(t, "from the start", func(t *testing.T) {
		server := serverWithExport(sim.Options{})
		server.HoldBodies(sim.Watches(""))
		r, v := watchLoaded(t, server)
		expectGap(t, r, v, 25*time.Second, kinds.Pods, kinds.Events)
	})
	inFakeTime(t, "of one resource, by a proxy that also cuts idle connections", func(t *testing.T) {
		server := serverWithExport(sim.Options{})
		r, v := watchLoaded(t, server)
		server.HoldBodies(sim.Watches("pods"))
		for range 2 {
			r.pass(40 * time.Second)
			server.Cut(sim.Watches(""))
		}
		expectGap(t, r, v, 40*time.Second, kinds.Pods)
	})
	inFakeTime(t, "a server that answers the test with an error event delivers", func(t *testing.T) {
		r, v := watchLoaded(t, serverWithExport(sim.Options{}), func(r *http.Request) *http.Response {
			if query := r.URL.Query(); !query.Has("watch") || query.Get("resourceVersion") != "0" {
				return nil
			}
			return answer(http.StatusOK, `{"type":"ERROR","object":{"kind":"Status","code":500,"message":"not supported"}}`)
		})
		r.pass(limit)
		expect(t, "changes", v.logged(""), "")
	})
	inFakeTime(t, "a quiet server without bookmarks is not taken for one, and is not listed", func(t *testing.T) {
		server := serverWithExport(sim.Options{BookmarkInterval: 1000 * time.Hour})
		r, v := watchLoaded(t, server)
		// The object that the test would watch.
		server.Remove(newPod("default", "a"))
		r.pass(limit)
		lists := record(server, func(r sim.Request) bool { return r.Verb == "list" })
		r.pass(time.Hour)
		expect(t, "lists", len(lists()), 0)
		expect(t, "changes", v.logged(""), "")
	})
}

func TestAGatewaysPageIsNotTakenForAMissingRight(t *testing.T) {
	for _, code := range []int{http.StatusForbidden, http.StatusNotFound} {
		for allowed, want := range map[bool]string{true: "Listed", false: "Failed Forbidden"} {
			inFakeTime(t, fmt.Sprint(code, ", allowed=", allowed), func(t *testing.T) {
				server, optional := newServer(), sim.Resource("apiservices")
				if !allowed {
					server.Fail(optional, http.StatusForbidden)
				}
				end := server.Page(optional, code)
				r, v := watchLoaded(t, server)
				r.pass(30 * time.Minute)
				expect(t, "meanwhile", v.coverage[kinds.APIServices], "Failed ServerError")
				end()
				r.awaitCoverage(v, 2*deniedRetry, kinds.APIServices, want)
			})
		}
	}
}
