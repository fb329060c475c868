package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/demo/fixture"
	"github.com/kubectl-fleet/kubectl-fleet/internal/testing/controlplane"
)

// settling is the time that a program gets after loading, before it counts as at rest.
const settling = 10 * time.Second

func (b *bench) realCluster(ctx context.Context, streaming bool) error {
	size := Size{Services: b.scaled(2000), Replicas: 5, Nodes: b.scaled(200)}
	lists := map[bool]string{true: "served", false: "refused"}[streaming]
	b.report.heading("One real control plane: %d pods of %d Deployments, %d nodes; streaming lists %s", size.pods(), size.Services, size.Nodes, lists)
	options := controlplane.Options{Name: "real", StreamingLists: streaming, Audit: true}
	if b.dataDir != "" {
		options.DataDir = filepath.Join(b.dataDir, fmt.Sprintf("%d-%s", size.Services, lists))
	}
	cluster, err := controlplane.Launch(ctx, options)
	if err != nil {
		return err
	}
	defer cluster.Stop()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	if err := populate(ctx, cluster, size); err != nil {
		return err
	}
	renew := func(ctx context.Context, n int) error {
		return cluster.RenewLease(ctx, nodeName(n%size.Nodes), time.Now())
	}
	if err := inParallel(ctx, size.Nodes, renew); err != nil {
		return err
	}
	go atRate(ctx, float64(size.Nodes)/fixture.HeartbeatInterval.Seconds(), func(n int) { _ = renew(ctx, n) })

	h, err := b.newHome(cluster.Context())
	if err != nil {
		return err
	}
	if err := b.compareStatus(ctx, h, cluster); err != nil {
		return err
	}
	return b.compareScreens(ctx, h, cluster, size)
}

func (b *bench) compareStatus(ctx context.Context, h home, cluster *controlplane.Cluster) error {
	kubectl, err := controlplane.Tool(ctx, "kubectl")
	if err != nil {
		return err
	}
	seconds, err := b.medians(
		func() error { return expectFindings(h.run(ctx, b.binary, "status")) },
		func() error { return fetchAndDrop(ctx, cluster.Context()) },
		func() error { return h.run(ctx, kubectl, "get", "-A", "pods,svc,endpointslices,nodes,pvc") })
	if err != nil {
		return err
	}
	b.report.atMost("status, against fetching and dropping", seconds[0], seconds[1], "%.2f s", 1.2)
	b.report.atMost("status, against kubectl get", seconds[0], seconds[2], "%.2f s", 1.0/10)
	return nil
}

// expectFindings takes only the exit code of a status that found problems and saw everything.
func expectFindings(err error) error {
	const problems = 3
	if exit, exited := errors.AsType[*exec.ExitError](err); exited && exit.ExitCode() == problems {
		return nil
	}
	return cmp.Or(err, errors.New("status found no problem"))
}

// restfulRun is a screen that was opened, left to load, and then left alone.
type restfulRun struct {
	loaded     time.Duration
	start, end usage
}

func (b *bench) leaveAlone(ctx context.Context, h home, loadedPattern, path string, args ...string) (run restfulRun, err error) {
	p, err := h.open(ctx, loadedPattern, path, args...)
	if err != nil {
		return run, err
	}
	defer p.stop()
	run.loaded = p.shown
	if run.start, err = p.usageAfter(ctx, min(settling, b.rest)); err != nil {
		return run, err
	}
	run.end, err = p.usageAfter(ctx, b.rest)
	return run, err
}

func (b *bench) compareScreens(ctx context.Context, h home, cluster *controlplane.Cluster, size Size) error {
	if err := breakSomething(ctx, cluster.Client); err != nil {
		return err
	}
	ours, err := b.leaveAlone(ctx, h, `1/1 live`, b.binary)
	if err != nil {
		return err
	}
	if err := b.reportLoad(cluster, ours); err != nil {
		return err
	}
	k9s, err := installK9s(ctx, h)
	if err != nil {
		return err
	}
	// k9s groups the digits of its count.
	count := strings.Join(strings.Split(fmt.Sprint(size.pods()), ""), ",?")
	theirs, err := b.leaveAlone(ctx, h, `\(all\)\[`+count+`\]`, k9s, "--all-namespaces", "--command=pods", "--readonly", "--logFile="+filepath.Join(string(h), "k9s.log"))
	if err != nil {
		return err
	}
	b.report.note("until the screen is loaded", fmt.Sprintf("%.2f s against %.2f s for k9s", ours.loaded.Seconds(), theirs.loaded.Seconds()))
	b.report.atMost("peak memory, against k9s", ours.end.peak, theirs.end.peak, "%.0f MiB", 1.0/20)
	b.report.atMost("CPU at rest, against k9s", ours.end.cpuPercentSince(ours.start), theirs.end.cpuPercentSince(theirs.start), "%.2f%%", 1.0/100)
	return nil
}

// installK9s also stops it from asking the internet for its latest release.
func installK9s(ctx context.Context, h home) (string, error) {
	dir := filepath.Join(string(h), ".config", "k9s")
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	if err := os.WriteFile(filepath.Join(dir, "config.yaml"), []byte("k9s:\n  skipLatestRevCheck: true\n"), 0o600); err != nil {
		return "", err
	}
	return controlplane.Tool(ctx, "k9s")
}

func (b *bench) reportLoad(cluster *controlplane.Cluster, run restfulRun) error {
	requests, err := cluster.Requests()
	if err != nil {
		return err
	}
	var lists, watches, others int
	for _, r := range requests {
		switch {
		case r.Time.Before(run.start.at) || r.Time.After(run.end.at):
		case r.Verb == "list":
			lists++
		case r.Verb == "watch":
			watches++
		default:
			others++
		}
	}
	measured := fmt.Sprintf("%d lists, %d new watches and %d small requests in %s", lists, watches, others, b.rest)
	b.report.target("API load at rest", measured, "no lists; a small request every 2 s at most", lists == 0 && float64(others) <= 1+b.rest.Seconds()/2)
	return nil
}
