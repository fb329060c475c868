package rules

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/reasons"
	"github.com/kubectl-fleet/kubectl-fleet/internal/engine"
	"github.com/kubectl-fleet/kubectl-fleet/internal/inventory"
	"github.com/kubectl-fleet/kubectl-fleet/internal/joins"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/board"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/pod"
)

// changesOf words a finding's changes, for scenarios to look in.
func changesOf(f *event.Finding) (lines []string) {
	for _, c := range f.Changes {
		lines = append(lines, strings.TrimSpace(c.Verb()+" "+c.Difference()+" "+c.ChangeCause))
	}
	return lines
}

// release gives the objects of the scenario bad-rollout in a context, with the release broken or running.
func release(t *testing.T, context string, broken bool) []item {
	t.Helper()
	s := loadScenarios(t)["bad-rollout"]
	v := s.NearMiss
	if broken {
		v = &s.variant
	}
	items, err := s.items(v, false)
	if err != nil {
		t.Fatal(err)
	}
	for i := range items {
		items[i].context = context
	}
	return items
}

func edited[T any, P interface {
	*T
	kinds.Object
}](items []item, r kinds.Resource, edit func(P)) item {
	i := items[slices.IndexFunc(items, func(i item) bool { return i.resource == r })]
	object := P(new(*engine.As[P](i.object)))
	edit(object)
	object.Metadata().Version++
	return item{i.context, r, object}
}

func TestEditsThatWeWatchedAreToldWithoutReadingHistory(t *testing.T) {
	r, healthy := newRig(engine.Options{}), release(t, mainContext, false)
	withoutHistory := func(items []item) []item {
		return slices.DeleteFunc(items, func(i item) bool {
			return i.resource == kinds.ReplicaSets || i.resource == kinds.Deployments || i.resource == kinds.Services
		})
	}
	deployment := edited(healthy, kinds.Deployments, func(w *kinds.Workload) { w.Release.Images = []kinds.ContainerImage{{Name: "app", Image: "web:v1"}} })
	service := edited(healthy, kinds.Services, func(*kinds.Service) {})
	// The scenario's pods fail from 4 minutes before the epoch.
	r.now = epoch.Add(-6 * time.Minute)
	r.connect(mainContext, append(withoutHistory(healthy), deployment, service), nil)
	r.pass(time.Minute)
	if r.fetches > 0 {
		t.Errorf("a healthy Service cost %d reads", r.fetches)
	}
	r.put(edited([]item{service}, kinds.Services, func(s *kinds.Service) { s.Ports = []kinds.Port{{Port: 80, Target: 9090, Protocol: "TCP"}} }))
	r.pass(time.Second)
	r.put(edited([]item{deployment}, kinds.Deployments, func(w *kinds.Workload) {
		w.Wanted, w.Release.Images = 2, []kinds.ContainerImage{{Name: "app", Image: "web:v2"}}
	}))
	r.pass(time.Minute)
	r.put(withoutHistory(release(t, mainContext, true))...)
	r.pass(time.Minute)
	want := []string{"rolled out v1 → v2", "scaled 1 → 2", "ports changed 80:80 → 80:9090"}
	if have := changesOf(r.one(t, reasons.NoReadyEndpoints)); !slices.Equal(have, want) {
		t.Errorf("have %q", have)
	}
}

func TestASavedFindingsChangesDoNotDependOnWhenItsCauseWasFound(t *testing.T) {
	items := release(t, mainContext, true)
	var lost []item
	for _, i := range items {
		if pod, is := i.object.(*kinds.Pod); is {
			lost = append(lost, nodeItem(pod.Node, "a", "Unknown"))
			pod.ReadySince = 0
		}
	}
	late, early := newRig(engine.Options{Saved: true}), newRig(engine.Options{Saved: true})
	late.connect(mainContext, items, nil)
	if late.evaluate(); len(late.one(t, reasons.NoReadyEndpoints).Changes) == 0 {
		t.Fatal("the rollout is not told while it is the cause")
	}
	early.connect(mainContext, items, nil)
	for _, r := range []*rig{late, early} {
		for _, node := range lost {
			r.put(node)
		}
		r.evaluate()
	}
	got, want := late.one(t, reasons.NoReadyEndpoints), early.one(t, reasons.NoReadyEndpoints)
	if got.CausedBy == "" || !slices.Equal(got.Changes, want.Changes) {
		t.Errorf("caused by %q, with the changes %q; want a cause, and %q", got.CausedBy, changesOf(got), changesOf(want))
	}
}

func TestAServiceIsToldOfEverywhereOnlyAroundAFinding(t *testing.T) {
	r, name := newRig(engine.Options{}), board.ServiceName{Namespace: "shop", Name: "web"}
	r.connect("eu", release(t, "eu", false), nil)
	r.connect("us", release(t, "us", false), nil)
	if r.pass(time.Minute); len(r.board.Services()) > 0 {
		t.Fatalf("a quiet fleet tells of %+v", r.board.Services()[0])
	}
	r.put(release(t, "eu", true)...)
	r.pass(time.Minute)
	if rows := r.board.Service(name); len(rows) != 2 || rows[0].Ready != 0 || rows[0].Desired != 1 || rows[0].Restarts != 5 ||
		!slices.Equal(rows[0].Images, []string{"web:v2.42.0"}) || !rows[0].LastRollout.Equal(epoch.Add(-4*time.Minute)) || !rows[1].Healthy() {
		t.Fatalf("have %d rows: %+v", len(rows), r.board.Services())
	}
	if healthy := (board.Triage{}).Problems(r.board)[0].HealthyIn; !slices.Equal(healthy, []string{"us"}) {
		t.Errorf("it is healthy in %v", healthy)
	}
	r.put(release(t, "eu", false)...)
	if r.pass(time.Minute); !r.board.Service(name)[0].Healthy() {
		t.Error("the recovery is not told")
	}
	if r.pass(joins.TrackedFor); len(r.board.Services()) > 0 {
		t.Error("it is still tracked")
	}
}

func TestThePodsBehindAServiceNameTheLogToRead(t *testing.T) {
	r := newRig(engine.Options{})
	r.connect(mainContext, release(t, mainContext, true), nil)
	inventory := &inventory.Inventory{Engine: r.engine}
	for _, object := range []event.Ref{{Kind: "Service", Namespace: "shop", Name: "web"}, {Group: "apps", Kind: "Deployment", Namespace: "shop", Name: "web"}, {Kind: "Node", Name: "n1"}} {
		pods, err := inventory.Pods(t.Context(), mainContext, object)
		if err != nil || len(pods) != 1 || pods[0].Status != "CrashLoopBackOff" || pods[0].Health != pod.Failing ||
			!slices.Equal(pods[0].Containers, []pod.Container{{Name: "app", Crashed: true}}) {
			t.Errorf("%s: have %+v, and %v", object.Kind, pods, err)
		}
	}
}

func TestServicesAreFoundAfterAContextIsDroppedAndAddedAgain(t *testing.T) {
	inventory := &inventory.Inventory{Engine: NewEngine(engine.Options{})}
	web := serviceItem("web")
	added := kinds.Change{Op: kinds.Put, Resource: web.resource, Object: web.object}
	for _, step := range []struct {
		change kinds.Change
		rows   int
	}{{added, 1}, {kinds.Change{Op: kinds.Dropped}, 0}, {added, 1}} {
		inventory.Apply(kinds.Batch{Context: mainContext, Changes: []kinds.Change{step.change}})
		names, _ := inventory.ServiceNames(t.Context())
		rows, _ := inventory.Service(t.Context(), board.ServiceName(web.object.Metadata().Key))
		if len(names) != step.rows || len(rows) != step.rows {
			t.Fatalf("have %v and %d rows, want %d of each", names, len(rows), step.rows)
		}
	}
}
