package watch

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubectl-fleet/kubectl-fleet/internal/demo/fixture"
	"github.com/kubectl-fleet/kubectl-fleet/internal/demo/sim"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
)

// readOnDemand redeclares resources for one test.
func readOnDemand(t *testing.T, resources ...kinds.Resource) {
	for _, r := range resources {
		before := r.Info().Access
		r.Info().Access = kinds.OnDemand
		t.Cleanup(func() { r.Info().Access = before })
	}
}

// fetch returns the names of what a fetch finds, or why it failed.
func (r *reader) fetch(check kinds.Check) string {
	r.t.Helper()
	v := r.views["eu"]
	check.Context, check.Fetch, check.ID = "eu", true, uint64(len(v.answers))
	r.Check(check)
	r.within(time.Minute, "the answer", func() bool { return len(v.answers) > int(check.ID) })
	answer := v.answers[check.ID]
	if answer.Verdict != kinds.Confirmed {
		return "failed: " + string(answer.Failure.Cause)
	}
	var names []string
	for _, object := range answer.Objects {
		names = append(names, object.Metadata().Name)
	}
	slices.Sort(names)
	return strings.Join(names, " ")
}

func eventAbout(name, kind, about, reason string) *corev1.Event {
	return &corev1.Event{
		ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: name}, Type: corev1.EventTypeWarning, Reason: reason, Message: "it failed",
		InvolvedObject: corev1.ObjectReference{Kind: kind, Namespace: "shop", Name: about},
	}
}

func TestFetches(t *testing.T) {
	readOnDemand(t, kinds.Deployments, kinds.SIGImports)
	inFakeTime(t, "what is read on demand is neither listed nor watched nor mentioned", func(t *testing.T) {
		server := newServer()
		server.Install(kinds.SIGImports)
		requests := record(server, func(r sim.Request) bool { return r.Resource == "deployments" || r.Resource == "serviceimports" })
		r, v := watchLoaded(t, server)
		r.Reconnect()
		r.pass(5 * time.Minute)
		expect(t, "requests", len(requests()), 0)
		expect(t, "coverage", v.coverage[kinds.Deployments]+v.coverage[kinds.SIGImports], "")
	})
	inFakeTime(t, "objects are selected by name, labels, subject or scope", func(t *testing.T) {
		server := newServer()
		server.Put(fixture.Deployment("shop", "web", 1), fixture.Deployment("shop", "db", 1), fixture.Deployment("default", "other", 1),
			fixture.Pod("shop", "db-0", "db", "n1"), eventAbout("e1", "Pod", "b", "FailedAttachVolume"),
			eventAbout("e2", "Pod", "db-0", "FailedAttachVolume"), eventAbout("e3", "PersistentVolumeClaim", "b", "ProvisioningFailed"))
		r, _ := watchLoaded(t, server)
		expect(t, "by name", r.fetch(kinds.Check{Resource: kinds.Deployments, Namespace: "shop", Name: "db"}), "db")
		expect(t, "by a name that is absent", r.fetch(kinds.Check{Resource: kinds.Deployments, Namespace: "shop", Name: "other"}), "")
		expect(t, "a namespace", r.fetch(kinds.Check{Resource: kinds.Deployments, Namespace: "shop"}), "db web")
		expect(t, "the cluster", r.fetch(kinds.Check{Resource: kinds.Deployments}), "db other web")
		expect(t, "by labels", r.fetch(kinds.Check{Resource: kinds.Pods, Namespace: "shop", Selector: kinds.LabelsOf(newPod("", "").Labels)}), "b")
		filtered := record(server, func(r sim.Request) bool { return strings.Contains(r.Query.Get("fieldSelector"), "reason") })
		expect(t, "by subject", r.fetch(kinds.Check{Resource: kinds.Events, Namespace: "shop", AboutKind: "Pod", AboutName: "b"}), "e1")
		expect(t, "fetches that leave out a reason", len(filtered()), 0)
	})
	inFakeTime(t, "an answer is bounded", func(t *testing.T) {
		server := newServer()
		for i := range kinds.MostFetched + 5 {
			server.Put(fixture.Deployment("shop", fmt.Sprint("d", i), 1))
		}
		r, _ := watchLoaded(t, server)
		expect(t, "objects", len(strings.Fields(r.fetch(kinds.Check{Resource: kinds.Deployments}))), kinds.MostFetched)
	})
	inFakeTime(t, "an API that is not served has no objects, and is not asked", func(t *testing.T) {
		server := newServer()
		r, _ := watchLoaded(t, server)
		requests := record(server, sim.Resource("serviceimports"))
		expect(t, "before", r.fetch(kinds.Check{Resource: kinds.SIGImports}), "")
		expect(t, "requests", len(requests()), 0)
		server.Install(kinds.SIGImports)
		server.Put(fixture.Custom(kinds.SIGImports, "shop", "web"))
		r.pass(discoveryInterval)
		expect(t, "after", r.fetch(kinds.Check{Resource: kinds.SIGImports}), "web")
	})
	for code, cause := range map[int]event.Cause{http.StatusForbidden: event.CauseForbidden, http.StatusNotFound: event.CauseServerError} {
		inFakeTime(t, fmt.Sprint("a ", code, " is given as the failure, and remembered"), func(t *testing.T) {
			server := newServer()
			server.Put(fixture.Deployment("shop", "web", 1))
			r, _ := watchLoaded(t, server)
			mend := server.Fail(sim.Resource("deployments"), code)
			requests := record(server, sim.Resource("deployments"))
			for i := range 100 {
				expect(t, "the answer", r.fetch(kinds.Check{Resource: kinds.Deployments, Namespace: "shop", Name: fmt.Sprint(i)}), "failed: "+string(cause))
			}
			expect(t, "requests", len(requests()), 1)
			mend()
			r.pass(deniedRetry)
			expect(t, "later", r.fetch(kinds.Check{Resource: kinds.Deployments, Namespace: "shop"}), "web")
		})
	}
	inFakeTime(t, "a confirming read does not wait behind fetches that hang", func(t *testing.T) {
		server := newServer()
		r, v := watchLoaded(t, server)
		defer server.Freeze(sim.Resource("deployments"))()
		for id := range uint64(1000) {
			r.Check(kinds.Check{Context: "eu", Resource: kinds.Deployments, Fetch: true, ID: 1 + id})
		}
		r.pass(time.Second)
		r.Check(kinds.Check{Context: "eu", Resource: kinds.Pods, Namespace: "shop", Name: "absent"})
		r.within(time.Millisecond, "the confirmation", func() bool { return len(v.answers) == 1 })
		r.within(time.Minute, "every answer", func() bool { return len(v.answers) == 1001 })
		expect(t, "the first fetch", v.answers[1].Failure.Cause, event.CauseTimeout)
		expect(t, "the last fetch", v.answers[1000].Failure.Cause, event.CauseTimeout)
	})
}

func TestAForbiddenOptionalResourceIsSeldomAskedFor(t *testing.T) {
	inFakeTime(t, "for an hour", func(t *testing.T) {
		server := newServer()
		grant := server.Fail(sim.Resource("configmaps"), http.StatusForbidden)
		requests := record(server, sim.Resource("configmaps"))
		r, v := watchLoaded(t, server)
		r.pass(time.Hour)
		expect(t, "more than 12 requests", len(requests()) > 12, false)
		grant()
		r.awaitCoverage(v, optionalRetry, kinds.CiliumConfigs, "Listed")
	})
}

func TestNeededEventReasonsPassTheFilter(t *testing.T) {
	inFakeTime(t, "in lists and watches", func(t *testing.T) {
		server := newServer()
		right := record(server, func(r sim.Request) bool {
			filter := r.Query.Get("fieldSelector")
			return r.Resource == "events" && strings.Contains(filter, "reason!=Pulled") && !strings.Contains(filter, "FailedScheduling")
		})
		startWatching(t, Options{EventReasons: []string{"FailedScheduling"}}, via("eu", server)).pass(time.Second)
		expect(t, "requests with the right filter", len(right()), 2)
	})
}
