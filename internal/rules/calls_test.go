package rules

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/reasons"
	"github.com/kubectl-fleet/kubectl-fleet/internal/engine"
	"github.com/kubectl-fleet/kubectl-fleet/internal/inventory"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/board"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/pod"
	"github.com/kubectl-fleet/kubectl-fleet/internal/rules/overview"
)

// scenarioRig holds one case of a scenario, which is the first if about is empty.
func scenarioRig(t *testing.T, name, about string) *rig {
	t.Helper()
	s := loadScenarios(t)[name]
	items, err := s.items(s.cases()[slices.IndexFunc(s.cases(), func(v *variant) bool { return strings.HasPrefix(v.About, about) })], true)
	if err != nil {
		t.Fatal(err)
	}
	r := newRig(engine.Options{Saved: true})
	r.connect(mainContext, items, nil)
	r.evaluate()
	return r
}

func TestThePathNamesTheBrokenHop(t *testing.T) {
	for _, c := range []struct{ scenario, about, name, want string }{
		{"callee-down", "Both are Ready", "front", ""},
		{"callee-down", "", "front", "pods front, call cart"},
		{"callee-down", "The cluster's DNS", "cart", "dns kube-dns"},
		{"callee-down", "The ingress controller", "cart", "controller ingress-nginx"},
		{"policy-denies", "", "cart", "policy deny"},
		{"policy-denies", "", "front", "call cart"},
		{"policy-denies", "The network plugin enforces no", "front", ""},
		{"policy-denies", "The caller may reach cart, and not", "front", "dns kube-dns"},
		{"policy-denies", "The caller may reach the DNS", "front", "call cart"},
		{"service-missing", "", "cart", "service cart"},
		{"service-missing", "", "front", "call cart"},
		{"selector-sibling", "", "carts", "service carts"},
		{"scaled-to-zero", "KEDA", "front", ""},
		{"wrong-address", "The name has a word", "front", "call cart-old"},
	} {
		r := scenarioRig(t, c.scenario, c.about)
		var broken []string
		for _, hop := range overview.Walk(r.engine.Inspect(mainContext), kinds.Key{Namespace: "shop", Name: c.name}).Hops(event.HopBroken) {
			if broken = append(broken, string(hop.Role)+" "+hop.Object.Name); r.board.Finding(hop.ID) == nil {
				t.Errorf("%+v: %+v has no finding", c, hop)
			}
		}
		if got := strings.Join(broken, ", "); got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestAServiceThatOnlyARouteStillNamesIsBroken(t *testing.T) {
	r := scenarioRig(t, "selector-sibling", "")
	r.remove(item{mainContext, kinds.Services, &kinds.Service{Meta: metaOf("shop", "carts")}})
	r.evaluate()
	if row := overview.Walk(r.engine.Inspect(mainContext), kinds.Key{Namespace: "shop", Name: "carts"}); row == nil || !row.Missing || len(row.Hops(event.HopBroken)) != 2 {
		t.Errorf("want a broken route and Service, got %+v", row)
	}
}

func TestARolloutWithNoProbeIsAHintAndNoAlarm(t *testing.T) {
	s := newShop()
	for updated, want := range []int{1, 1, 0} {
		s.put(item{mainContext, kinds.Deployments, &kinds.Workload{Meta: metaOf("shop", "web"), Kind: "Deployment", PodLabels: appLabels("web"),
			Wanted: 2, Actual: 2, Ready: 2, Updated: int32(updated), Network: kinds.Network{Unprobed: true}}})
		s.evaluate()
		s.wantNone(t)
		if hints := overview.Walk(s.engine.Inspect(mainContext), kinds.Key{Namespace: "shop", Name: "web"}).Hints; len(hints) != want {
			t.Errorf("with %d pods updated: %q", updated, hints)
		}
	}
}

func TestTheClustersDNSLeadsTheIncidents(t *testing.T) {
	b := board.New()
	for i, foundation := range []event.Foundation{event.ClusterDNS, ""} {
		b.Apply(event.Event{Type: event.Opened, Time: epoch, Finding: &event.Finding{ID: fmt.Sprint(i), Context: mainContext, Pane: event.Endpoints, Severity: event.Critical,
			Object: event.Ref{Kind: "Service", Name: fmt.Sprint(i)}, Since: epoch.Add(time.Duration(i-1) * time.Hour), Foundation: foundation}})
	}
	if first := (board.Triage{Now: epoch}).Incidents(b)[0]; first.Root.Foundation == "" {
		t.Errorf("a later outage leads: %+v", first.Root)
	}
}

// rolledOutWith is a Deployment that names a Service since a rollout some hours ago, and its two ReplicaSets.
func rolledOutWith(app string, hoursAgo int, before, now string) []item {
	template := func(name, service string) *kinds.Workload {
		call := kinds.Call{Address: kinds.Address{Service: kinds.Key{Namespace: "shop", Name: service}}, Container: "app", Variable: "URL"}
		return &kinds.Workload{Meta: metaOf("shop", name), Labels: appLabels(app), PodLabels: appLabels(app), Network: kinds.Network{Calls: []kinds.Call{call}}}
	}
	w := template(app, now)
	w.Kind, w.Wanted, w.Actual, w.Ready, w.Updated = "Deployment", 1, 1, 1, 1
	w.Release = kinds.Release{Name: "2", Selector: appLabels(app), Completed: kinds.TimeOf(epoch.Add(-time.Duration(hoursAgo) * time.Hour))}
	items := []item{{mainContext, kinds.Deployments, w}, podItem(app+"-0", app, "n1", true)}
	for i, service := range []string{before, now} {
		set := template(fmt.Sprint(app, "-", i), service)
		set.Kind, set.Owner, set.Revision = "ReplicaSet", kinds.Owner{Kind: "Deployment", Name: app}, &kinds.Revision{Number: int64(i + 1)}
		items = append(items, item{mainContext, kinds.ReplicaSets, set})
	}
	return items
}

func TestAnAddressThatManyShareIsLookedUpForAll(t *testing.T) {
	const callers = 100
	for about, c := range map[string]struct {
		// These workloads, in the order of their rollouts, named the Service web before.
		from, to int
	}{
		"it is dead in every template, and always was":     {0, 0},
		"one change reached them all":                      {0, callers},
		"newer workloads have copied the change":           {0, callers / 2},
		"one workload has joined the others":               {callers - 1, callers},
		"a few were rolled out after the one that changed": {callers - 10, callers - 9},
	} {
		s := newShop()
		for n := range callers {
			before := "collector"
			if n >= c.from && n < c.to {
				before = "web"
			}
			s.put(rolledOutWith(fmt.Sprintf("app%03d", n), 20-n/6, before, "collector")...)
		}
		s.pass(30 * time.Second)
		if open := s.open(reasons.CallBroken); len(open) != c.to-c.from {
			t.Errorf("%s: %d findings", about, len(open))
		}
		// Each witness is read once, and refreshed twice in that time.
		if c.to == 0 && s.fetches > 20*3 {
			t.Errorf("%s: %d reads", about, s.fetches)
		}
	}
}

// A record for each healthy Service is a twentieth of a large fleet's memory.
func TestAHealthyServiceLeavesNoRecord(t *testing.T) {
	ownerless, _ := largeNamespace(3, 5)
	for _, items := range [][]item{ownerless, callingNamespace(3, 0)} {
		r := newBareRig()
		r.connect(mainContext, items, nil)
		r.pass(time.Minute)
		if kept := slices.DeleteFunc(r.remembered(mainContext), func(subject string) bool { return strings.HasPrefix(subject, "node health") }); len(kept) > 0 {
			t.Errorf("the engine keeps %v", kept)
		}
	}
}

// callingNamespace gives each Service ten pods, and a Deployment that calls the next few.
func callingNamespace(services, callsEach int) []item {
	items, _ := largeNamespace(services, 10)
	for s := range services {
		app := fmt.Sprint("app", s)
		w := &kinds.Workload{Meta: metaOf("shop", app), Kind: "Deployment", PodLabels: appLabels(app), Wanted: 10, Actual: 10, Ready: 10, Updated: 10}
		for n := range callsEach {
			callee := kinds.Key{Namespace: "shop", Name: fmt.Sprint("app", (s+n+1)%services)}
			w.Network.Calls = append(w.Network.Calls, kinds.Call{Address: kinds.Address{Service: callee}, Container: "app", Variable: fmt.Sprint("URL_", n)})
		}
		items = append(items, item{mainContext, kinds.Deployments, w})
	}
	return items
}

// BenchmarkCallsMemory gives the heap of a cluster of 10,000 pods, without calls and with four for each workload.
func BenchmarkCallsMemory(b *testing.B) {
	heap := func() float64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc) / (1 << 20)
	}
	for _, callsEach := range []int{0, 4} {
		b.Run(fmt.Sprint("calls=", callsEach), func(b *testing.B) {
			for b.Loop() {
				before, r := heap(), newBareRig()
				r.connect(mainContext, callingNamespace(1000, callsEach), nil)
				r.pass(time.Second)
				b.ReportMetric(heap()-before, "MiB")
				runtime.KeepAlive(r)
			}
		})
	}
}

// BenchmarkServiceCommand does what the command does: it loads a cluster, lists its names, and walks one path.
func BenchmarkServiceCommand(b *testing.B) {
	for _, services := range []int{300, 3000} {
		b.Run(fmt.Sprint("services=", services), func(b *testing.B) {
			items := callingNamespace(services, 4)
			for b.Loop() {
				r := newBareRig()
				r.connect(mainContext, items, nil)
				r.evaluate()
				held := &inventory.Inventory{Engine: r.engine}
				held.Apply(kinds.Batch{Context: mainContext, At: r.now})
				names, _ := held.ServiceNames(b.Context())
				if rows, _ := held.Service(b.Context(), names[0]); len(rows[0].Calls) != 4 {
					b.Fatalf("got %+v", rows[0])
				}
			}
		})
	}
}

func TestOnlyAReplicaThatAloneHasAnErrorIsHintedAt(t *testing.T) {
	const refused = "ERROR canary dial tcp 10.0.0.9:5432: connect: connection refused\n"
	s := newShop()
	for _, i := range []item{podItem("web-1", "web", "n1", true), podItem("web-2", "web", "n2", true)} {
		engine.As[*kinds.Pod](i.object).Images = []kinds.ContainerImage{{Name: "app"}}
		s.put(i)
	}
	for other, want := range map[string]int{"INFO served\n": 1, refused: 0} {
		held := &inventory.Inventory{Engine: s.engine, Logs: func(_ context.Context, _ string, request pod.LogRequest) (string, error) {
			return map[string]string{"web-1": refused, "web-2": other}[request.Pod], nil
		}}
		row := &event.Service{Context: mainContext, Namespace: "shop", Name: "web"}
		held.AddLogHints(t.Context(), []*event.Service{row})
		if len(row.Hints) != want || want > 0 && (!strings.Contains(row.Hints[0], "web-1") || strings.Contains(row.Hints[0], "canary")) {
			t.Errorf("where the other logs %q: %q", other, row.Hints)
		}
	}
}

func TestACalledServiceLeavesOnlyItsCallersRecord(t *testing.T) {
	r := newBareRig()
	r.connect(mainContext, callingNamespace(3, 1), nil)
	r.pass(time.Minute)
	if kept := slices.DeleteFunc(r.remembered(mainContext), func(subject string) bool { return strings.HasPrefix(subject, "node health") }); len(kept) != 3 {
		t.Errorf("the engine keeps %v", kept)
	}
}
