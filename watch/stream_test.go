package watch

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubectl-fleet/kubectl-fleet/internal/demo/fixture"
	"github.com/kubectl-fleet/kubectl-fleet/internal/demo/sim"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
)

func TestWatches(t *testing.T) {
	inFakeTime(t, "a change arrives at once", func(t *testing.T) {
		server := newServer()
		r, v := watchLoaded(t, server)
		server.Remove(newPod("shop", "b"))
		r.within(time.Millisecond, "the deletion", func() bool { return v.holds(kinds.Pods) == "a" })
	})
	inFakeTime(t, "Lease renewals arrive together, however many there are", func(t *testing.T) {
		const nodes = 400
		server := newServer()
		r, v := watchLoaded(t, server)
		r.pass(time.Until(time.Now().Truncate(time.Second).Add(time.Second + leaseBeat/2)))
		held := func() int { return len(strings.Fields(v.holds(kinds.NodeLeases))) }
		before := held()
		for n := range nodes {
			server.Put(fixture.NodeLease(fixture.Node(fmt.Sprint("node-", n), "a"), time.Now()))
		}
		r.pass(leaseBeat / 4)
		expect(t, "Leases before the beat", held(), before)
		r.within(leaseBeat/2, "every Lease", func() bool { return held() == before+nodes })
	})
	inFakeTime(t, "a cut is not mentioned, and loses nothing", func(t *testing.T) {
		server := newServer()
		r, v := watchLoaded(t, server)
		for _, name := range []string{"c", "d", "e", "f"} {
			server.Cut(nil)
			server.Put(newPod("default", name))
			r.pass(time.Minute)
		}
		expect(t, "pods", v.holds(kinds.Pods), "a b c d e f")
		expect(t, "changes", v.logged(""), "")
	})
	inFakeTime(t, "410 Gone is a relist", func(t *testing.T) {
		server := newServer()
		r, v := watchLoaded(t, server)
		thaw := server.Freeze(sim.Watches("pods"))
		server.Remove(newPod("shop", "b"))
		server.Compact()
		server.Cut(sim.Watches("pods"))
		thaw()
		r.pass(time.Second)
		expect(t, "pods", v.holds(kinds.Pods), "a")
		expect(t, "changes", v.logged("pods "), "ListStarted, Listed")
	})
	inFakeTime(t, "one that cannot be reopened is a gap, and resumes", func(t *testing.T) {
		server := newServer()
		r, v := watchLoaded(t, server)
		mend := server.Fail(sim.Resource("pods"), http.StatusTooManyRequests)
		requests := record(server, sim.Resource("pods"))
		server.Cut(sim.Watches("pods"))
		server.Put(newPod("default", "c"))
		r.pass(20 * time.Second)
		for i, at := range requests()[1:] {
			expect(t, "asked again before Retry-After", at.Sub(requests()[i]) < time.Second, false)
		}
		mend()
		r.awaitCoverage(v, 10*time.Second, kinds.Pods, "Resumed")
		expect(t, "pods", v.holds(kinds.Pods), "a b c")
		expect(t, "changes", v.logged(""), "pods Failed Throttled, pods Resumed")
	})
	inFakeTime(t, "one that ends at once is a gap, and no tight loop", func(t *testing.T) {
		var watches atomic.Int32
		r, v := watchLoaded(t, newServer(), func(r *http.Request) *http.Response {
			if r.URL.Path != "/api/v1/pods" || !r.URL.Query().Has("watch") {
				return nil
			}
			watches.Add(1)
			return answer(http.StatusOK, "")
		})
		r.pass(time.Minute)
		expect(t, "pods", v.coverage[kinds.Pods], "Failed Stalled")
		expect(t, "more than 30 watches", watches.Load() > 30, false)
	})
	inFakeTime(t, "one that falls silent is renewed when bookmarks stop", func(t *testing.T) {
		server := newServer()
		r, v := watchLoaded(t, server)
		r.pass(2 * time.Minute)
		server.Stall(sim.Watches("pods"))
		server.Put(newPod("default", "c"))
		r.within(bookmarkSilence+time.Second, "the pod", func() bool { return v.holds(kinds.Pods) == "a b c" })
	})
	inFakeTime(t, "a list that hangs is a gap", func(t *testing.T) {
		server := newServer()
		thaw := server.Freeze(sim.Resource("nodes"))
		r := startWatching(t, Options{}, via("eu", server))
		r.awaitCoverage(r.views["eu"], listTimeout+time.Second, kinds.Nodes, "Failed Timeout")
		thaw()
		r.awaitCoverage(r.views["eu"], time.Second, kinds.Nodes, "Listed")
	})
	inFakeTime(t, "another cluster at the same address is listed anew", func(t *testing.T) {
		first, second := newServer(), sim.New(sim.Options{Name: "eu"})
		system := fixture.Namespace("kube-system")
		system.UID = "another"
		second.Put(system, newPod("default", "z"), newPod("default", "y"))
		var replaced atomic.Bool
		r, v := watchLoaded(t, first, func(r *http.Request) *http.Response {
			if !replaced.Load() {
				return nil
			}
			response, _ := second.REST().Transport.RoundTrip(r)
			return response
		})
		first.Refuse()
		r.awaitState(v, time.Second, event.Stale, event.CauseRefused)
		replaced.Store(true)
		r.awaitState(v, 10*time.Second, event.Live, "")
		expect(t, "pods", v.holds(kinds.Pods), "y z")
	})
	inFakeTime(t, "an export API is picked up when installed, and dropped when removed", func(t *testing.T) {
		server := newServer()
		server.Install(kinds.SIGImports)
		r, v := watchLoaded(t, server)
		server.Install(kinds.SIGExports)
		server.Put(fixture.Custom(kinds.SIGExports, "shop", "web"))
		r.within(discoveryInterval, "the export", func() bool { return v.holds(kinds.SIGExports) == "web" })
		r.pass(time.Second)
		server.HideCustom()
		server.Cut(sim.Watches("serviceexports"))
		r.awaitCoverage(v, 2*discoveryInterval+time.Second, kinds.SIGExports, "NotServed")
	})
}

func TestRights(t *testing.T) {
	outsideDefault := func(r sim.Request) bool { return r.Resource != "" && r.Namespace != "default" }
	inFakeTime(t, "the context's namespace is the fall-back, until more is granted", func(t *testing.T) {
		server := newServer()
		grant := server.Fail(outsideDefault, http.StatusForbidden)
		r := startWatching(t, Options{}, via("eu", server))
		v := r.views["eu"]
		lists := record(server, func(r sim.Request) bool { return r.Verb == "list" })
		r.pass(time.Second)
		before := len(lists())
		r.pass(10 * time.Minute)
		expect(t, "lists at rest", len(lists()), before)
		expect(t, "changes", v.logged("pods "), "Failed Forbidden, ListStarted in default, Listed in default")
		expect(t, "pods", v.holds(kinds.Pods), "a")
		expect(t, "nodes", v.coverage[kinds.Nodes], "Failed Forbidden")
		expect(t, "leases", v.coverage[kinds.NodeLeases], "Failed Forbidden")
		grant()
		r.awaitCoverage(v, deniedRetry, kinds.Pods, "Listed")
		r.awaitCoverage(v, deniedRetry, kinds.Nodes, "Listed")
		expect(t, "pods", v.holds(kinds.Pods), "a b")
	})
	inFakeTime(t, "a chosen namespace is the only one read", func(t *testing.T) {
		r := startWatching(t, Options{Namespace: "shop"}, via("eu", newServer()))
		v := r.views["eu"]
		r.within(time.Second, "the load", v.loaded)
		expect(t, "pods", v.coverage[kinds.Pods]+": "+v.holds(kinds.Pods), "Listed in shop: b")
		expect(t, "leases", v.coverage[kinds.NodeLeases], "Listed")
	})
	inFakeTime(t, "a right to list but not to watch is a gap", func(t *testing.T) {
		server := newServer()
		grant := server.Fail(sim.Watches("nodes"), http.StatusForbidden)
		r, v := watchLoaded(t, server)
		r.awaitCoverage(v, pollInterval, kinds.Nodes, "Failed Forbidden")
		v.log = nil
		r.pass(10 * time.Minute)
		expect(t, "changes", v.logged("nodes ")+v.coverage[kinds.Nodes], "Failed Forbidden")
		grant()
		r.Reconnect("eu")
		r.awaitCoverage(v, time.Second, kinds.Nodes, "Resumed")
	})
	inFakeTime(t, "lists that may not be watched are current together, once", func(t *testing.T) {
		server := newServer()
		server.Fail(sim.Watches(""), http.StatusForbidden)
		thaw := server.Freeze(sim.Resource("pods"))
		r := startWatching(t, Options{}, via("eu", server))
		v := r.views["eu"]
		r.pass(3 * time.Second)
		thaw()
		r.awaitCoverage(v, time.Second, kinds.Pods, "Listed")
		r.pass(pollInterval / 2)
		expect(t, "nodes and pods", v.coverage[kinds.Nodes]+", "+v.coverage[kinds.Pods], "Listed, Listed")
		r.awaitCoverage(v, pollInterval, kinds.Nodes, "Failed Forbidden")
		r.awaitCoverage(v, 2*pollInterval, kinds.Pods, "Failed Forbidden in default")
	})
	inFakeTime(t, "but not for as long as another list hangs", func(t *testing.T) {
		server := newServer()
		server.Fail(sim.Watches("nodes"), http.StatusForbidden)
		defer server.Freeze(sim.Resource("pods"))()
		r := startWatching(t, Options{}, via("eu", server))
		r.awaitCoverage(r.views["eu"], longestUnwatched+time.Second, kinds.Nodes, "Failed Forbidden")
	})
}

func TestChecks(t *testing.T) {
	slice := func(name, service string) *discoveryv1.EndpointSlice {
		return &discoveryv1.EndpointSlice{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: name, Labels: map[string]string{discoveryv1.LabelServiceName: service}}}
	}
	setUp := func(t *testing.T) (server *sim.Cluster, r *reader, v *view, check func(want kinds.Verdict)) {
		server = newServer()
		server.Put(slice("web-1", "web"), slice("web-2", "web"), slice("db-1", "db"))
		r, v = watchLoaded(t, server)
		r.pass(time.Minute)
		return server, r, v, func(want kinds.Verdict) {
			t.Helper()
			held := v.objects[kinds.EndpointSlices]
			id := uint64(len(v.answers))
			r.Check(kinds.Check{Context: "eu", Resource: kinds.EndpointSlices, Namespace: "shop", Service: "web", ID: id,
				Held: held[kinds.Key{Namespace: "shop", Name: "web-1"}] + held[kinds.Key{Namespace: "shop", Name: "web-2"}]})
			r.within(answerTimeout+time.Second, "the answer", func() bool { return len(v.answers) > int(id) })
			expect(t, "the verdict", v.answers[id].Verdict, want)
			expect(t, "a failure is given", v.answers[id].Failure != nil, want == kinds.Unanswered)
		}
	}
	inFakeTime(t, "a change that was on its way restarts nothing", func(t *testing.T) {
		server, r, v, check := setUp(t)
		check(kinds.Confirmed)
		server.Remove(slice("web-2", "web"))
		check(kinds.Outdated)
		r.pass(time.Minute)
		check(kinds.Confirmed)
		expect(t, "changes", v.logged(""), "")
	})
	for name, change := range map[string]func(*sim.Cluster, ...sim.Object){"an update": (*sim.Cluster).Put, "a deletion": (*sim.Cluster).Remove} {
		inFakeTime(t, "a watch that misses "+name+" is restarted", func(t *testing.T) {
			server, r, v, check := setUp(t)
			server.Stall(sim.Watches("endpointslices"))
			changed := slice("web-2", "web")
			changed.AddressType = discoveryv1.AddressTypeIPv6
			change(server, changed)
			check(kinds.Outdated)
			r.pass(stallTime + time.Second)
			expect(t, "changes", v.logged(""), "endpointslices Failed Stalled, endpointslices Resumed")
			check(kinds.Confirmed)
		})
	}
	inFakeTime(t, "a read that fails is unanswered", func(t *testing.T) {
		server, _, _, check := setUp(t)
		server.Freeze(nil)
		check(kinds.Unanswered)
	})
	inFakeTime(t, "a flood is limited, and answered in full", func(t *testing.T) {
		server, r, v, _ := setUp(t)
		reads := record(server, sim.Resource("pods"))
		for id := range uint64(5000) {
			r.Check(kinds.Check{Context: "eu", Resource: kinds.Pods, Namespace: "shop", Name: "absent", ID: id})
		}
		r.pass(time.Second)
		expect(t, "over the limit", len(reads()) > checkBurst+checksPerSecond, false)
		r.within(time.Minute, "every answer", func() bool { return len(v.answers) == 5000 })
	})
}
