package watch

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/demo/sim"
	"github.com/kubectl-fleet/kubectl-fleet/internal/engine"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/board"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/source/kubeconfig"
	"github.com/kubectl-fleet/kubectl-fleet/internal/testing/controlplane"
)

func TestSetContexts(t *testing.T) {
	inFakeTime(t, "one comes and one goes, and the one that stays is not disturbed", func(t *testing.T) {
		leaving := sim.New(sim.Options{Name: "us"})
		eu, us, ap := via("eu", newServer()), via("us", leaving), via("ap", sim.New(sim.Options{Name: "ap"}))
		r := startWatching(t, Options{}, eu, us)
		r.views["ap"] = &view{}
		r.pass(time.Minute)
		r.views["eu"].log, r.views["us"].log = nil, nil
		r.SetContexts([]*kubeconfig.Context{ap, eu})
		r.within(time.Second, "the new one", r.views["ap"].loaded)
		requests := record(leaving, func(sim.Request) bool { return true })
		r.Check(kinds.Check{Context: "us", Resource: kinds.Pods, Name: "a"})
		r.pass(time.Minute)
		expect(t, "the one that left", r.views["us"].logged(""), "dropped")
		expect(t, "requests to it", len(requests()), 0)
		expect(t, "the one that stayed", r.views["eu"].logged(""), "")
	})
	inFakeTime(t, "a duplicate takes over from one that goes", func(t *testing.T) {
		server := newServer()
		a, b := via("a", server), via("b", server)
		r := startWatching(t, Options{}, a, b)
		r.pass(time.Minute)
		expect(t, "roles", r.roles(), "a: b:a")
		r.SetContexts([]*kubeconfig.Context{b})
		r.within(probeInterval, "the pods", func() bool { return r.views["b"].holds(kinds.Pods) == "a b" })
	})
	inFakeTime(t, "findings leave with their context unresolved, and return with it", func(t *testing.T) {
		all := contextsOf(newSet())
		w, loop, stop := diagnose(t.Context(), engine.Options{}, all...)
		defer stop()
		var mu sync.Mutex
		b := board.New()
		ctx, cancel := context.WithCancel(t.Context())
		var running sync.WaitGroup
		running.Go(func() {
			_ = loop.Run(ctx, func(events []event.Event) error {
				mu.Lock()
				defer mu.Unlock()
				b.Apply(events...)
				for _, e := range events {
					if e.Type == event.Resolved && e.Finding.Context == "west" {
						t.Errorf("resolved at %s: %+v", e.Time, e.Finding)
					}
				}
				return nil
			})
		})
		defer running.Wait()
		defer cancel()
		aboutWest := func() (types []string) {
			time.Sleep(time.Minute)
			mu.Lock()
			defer mu.Unlock()
			for _, e := range b.Snapshot() {
				if e.Finding != nil && e.Finding.Context == "west" || e.Cluster != nil && e.Cluster.Context == "west" ||
					e.Export != nil && e.Export.Context == "west" || e.Summary != nil && e.Summary.Context == "west" || e.Service != nil && e.Service.Context == "west" {
					types = append(types, string(e.Type))
				}
			}
			return types
		}
		before := aboutWest()
		expect(t, "findings at first", slices.Contains(before, "opened"), true)
		w.SetContexts(all[:2])
		expect(t, "what is left", strings.Join(aboutWest(), " "), "")
		w.SetContexts(all)
		expect(t, "what has returned", strings.Join(aboutWest(), " "), strings.Join(before, " "))
	})
}

func TestALimitedUserChangesNamespace(t *testing.T) {
	cluster := newServer()
	cluster.Fail(func(r sim.Request) bool { return r.Resource != "" && r.Namespace != "default" && r.Namespace != "shop" }, http.StatusForbidden)
	server, stop := controlplane.Serve("eu", cluster)
	defer stop()
	path := filepath.Join(t.TempDir(), "config")
	use := func(namespace string) {
		text := fmt.Appendf(nil, `
clusters: [{name: c, cluster: {server: %q, insecure-skip-tls-verify: true}}]
contexts: [{name: eu, context: {cluster: c, namespace: %s}}]`, server.Cluster.Server, namespace)
		if err := os.WriteFile(path, text, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	use("default")
	config, err := kubeconfig.Load(kubeconfig.Options{Kubeconfig: path})
	if err != nil {
		t.Fatal(err)
	}
	eu, _ := config.Context("eu")
	r := startWatching(t, Options{}, eu)
	v := r.views["eu"]
	r.awaitCoverage(v, time.Minute, kinds.Pods, "Listed in default")
	use("shop")
	r.Reconnect("eu")
	r.within(time.Minute, "the new namespace alone", func() bool { return v.coverage[kinds.Pods] == "Listed in shop" && v.holds(kinds.Pods) == "b" })
	expect(t, "what was said after the old one was dropped", strings.Contains(strings.Join(v.log[slices.Index(v.log, "dropped"):], ","), "in default"), false)
}
