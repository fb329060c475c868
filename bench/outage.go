package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/reasons"
	"github.com/kubectl-fleet/kubectl-fleet/internal/demo/fixture"
	"github.com/kubectl-fleet/kubectl-fleet/internal/demo/sim"
	"github.com/kubectl-fleet/kubectl-fleet/internal/engine"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/testing/controlplane"
)

const (
	calmContext    = "calm"
	outages        = 40
	outageInterval = 470 * time.Millisecond
)

// outageBesideStorm has `watch` follow two clusters. From the moment that it has seen the calm one, that one's Services
// fail one by one, while the other is loaded, judged and churned.
func (b *bench) outageBesideStorm(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Minute)
	defer cancel()
	trouble := storms[slices.IndexFunc(storms, func(s storm) bool { return s.name == zonalClaims })]
	stormy, calm := newScene(trouble, max(3, b.scaled(1000))), newScene(storm{}, outages)
	b.report.heading("%d outages in one cluster, while another has %d Pending pods on %d nodes, with churn", outages, stormy.apps*replicas, stormy.nodes)
	var reads atomic.Int64
	stormy.clusters[stormContext].Observe(func(r sim.Request) {
		// Only a first list is served from the cache.
		if r.Resource != "" && r.Verb != "watch" && !r.Query.Has("resourceVersion") {
			reads.Add(1)
		}
	})
	var contexts []controlplane.Context
	for name, s := range map[string]*scene{stormContext: stormy, calmContext: calm} {
		served, stop := controlplane.Serve(name, s.clusters[stormContext])
		defer stop()
		s.keepBusy(ctx)
		contexts = append(contexts, served)
	}
	h, err := b.newHome(contexts...)
	if err != nil {
		return err
	}
	cmd := h.command(ctx, b.binary, "watch", "-o", "json")
	cmd.Stderr = os.Stderr
	out, err := cmd.StdoutPipe()
	if err := errors.Join(err, cmd.Start()); err != nil {
		return err
	}
	defer func() {
		cancel()
		_ = cmd.Wait()
	}()
	started := time.Now()
	waits, opened, err := followOutages(ctx, json.NewDecoder(out), calm, trouble.reason, stormy.apps*trouble.each)
	if err != nil {
		return err
	}
	used, err := usageOf(cmd.Process.Pid)
	if err != nil {
		return err
	}
	b.report.note("its CPU time and peak memory", fmt.Sprintf("%s and %.0f MiB", used.cpu, used.peak))
	worst, elapsed := slices.Max(waits), time.Since(started).Seconds()
	b.report.target("an outage beside the storm", fmt.Sprintf("the slowest took %s, the median %s", worst, percentile(waits, 50)), "within 1 s", worst <= time.Second)
	b.report.target("the storm's findings all open", fmt.Sprintf("%.1f s after the start", opened.Sub(started).Seconds()), "within 10 s", opened.Sub(started) <= longestOpening)
	const perSecond, burst = engine.ConfirmationsPerSecond + engine.FetchesPerSecond, engine.ConfirmationBurst + engine.FetchBurst
	b.report.target("direct and on-demand reads in the storm", fmt.Sprintf("%d in %.0f s", reads.Load(), elapsed),
		fmt.Sprintf("%d at once, then %d a second", burst, perSecond), float64(reads.Load()) <= burst+perSecond*elapsed)
	return nil
}

// followOutages returns how long each outage took to be reported, and when the last of the storm's findings was.
func followOutages(ctx context.Context, lines *json.Decoder, calm *scene, reason event.Reason, findings int) (waits []time.Duration, opened time.Time, err error) {
	var failedAt [outages]atomic.Pointer[time.Time]
	failing, open := false, map[string]bool{}
	for len(waits) < outages || len(open) < findings {
		var e event.Event
		if err := lines.Decode(&e); err != nil {
			return nil, opened, fmt.Errorf("after %d outages and %d of the storm's findings: %w", len(waits), len(open), err)
		}
		switch f := e.Finding; {
		case e.Cluster != nil && e.Cluster.Context == calmContext && e.Cluster.State == event.Live && !failing:
			failing = true
			go atRate(ctx, 1/outageInterval.Seconds(), func(n int) {
				if n < outages {
					failedAt[n].Store(new(time.Now()))
					calm.crash(n)
				}
			})
		case f == nil || f.Severity == event.Info:
		case f.Context == stormContext && f.Reason == reason && !open[f.ID]:
			open[f.ID], opened = true, time.Now()
		case f.Context == calmContext && f.Reason == reasons.NoReadyEndpoints:
			var n int
			if _, err := fmt.Sscanf(f.Object.Name, "service-%d", &n); err != nil {
				return nil, opened, err
			}
			if at := failedAt[n].Swap(nil); at != nil {
				waits = append(waits, time.Since(*at).Round(time.Millisecond))
			}
		}
	}
	return waits, opened, nil
}

// keepBusy renews the Leases, and replaces the pods of a job, until ctx ends.
func (s *scene) keepBusy(ctx context.Context) {
	c := s.clusters[stormContext]
	go atRate(ctx, float64(len(s.beating))/fixture.HeartbeatInterval.Seconds(), func(n int) {
		c.Put(fixture.NodeLease(s.beating[n%len(s.beating)], time.Now()))
	})
	go atRate(ctx, float64(s.apps*replicas)/churnShare, func(n int) {
		c.Remove(s.jobPod(n))
		c.Put(s.jobPod(n + 1))
	})
}

// crash takes all of one Service's pods down.
func (s *scene) crash(app int) {
	service, pods := newService(app), make([]*corev1.Pod, replicas)
	service.Namespace = stormNamespace
	for ordinal := range pods {
		pods[ordinal] = s.newReplica(app, ordinal, false).Pod
		fixture.Crash(pods[ordinal], time.Now())
		s.add(stormContext, pods[ordinal])
	}
	s.add(stormContext, fixture.EndpointSlice(service, pods))
}
