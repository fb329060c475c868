package main

import (
	"context"
	"errors"
	"fmt"
	"net/rpc"
	"os"
	"os/exec"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/testing/controlplane"
)

// simulatedFleet is the harness's end of a running Simulator.
type simulatedFleet struct {
	Fleet

	rpc      *rpc.Client
	contexts []controlplane.Context
	home     home
}

func (b *bench) fullFleet() Fleet {
	return Fleet{Clusters: b.scaled(100), Size: Size{Services: 1000, Replicas: 5, Nodes: 100}}
}

func (f Fleet) String() string {
	return fmt.Sprintf("%d clusters, %d pods, %d Services, %d nodes", f.Clusters, f.Clusters*f.Size.pods(), f.Clusters*f.Size.Services, f.Clusters*f.Size.Nodes)
}

// simulate runs measure while a separate process serves the fleet.
func (b *bench) simulate(ctx context.Context, fleet Fleet, measure func(*simulatedFleet) error) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	cmd := exec.CommandContext(ctx, self, "-serve")
	cmd.Stderr = os.Stderr
	controlplane.DieWithParent(cmd)
	requests, inErr := cmd.StdinPipe()
	replies, outErr := cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr, cmd.Start()); err != nil {
		return err
	}
	f := &simulatedFleet{Fleet: fleet, rpc: rpc.NewClient(streams{replies, requests})}
	defer func() {
		_ = f.rpc.Close()
		_ = cmd.Wait()
	}()
	if err := f.rpc.Call("Simulator.Build", fleet, &f.contexts); err != nil {
		return err
	}
	if f.home, err = b.newHome(f.contexts...); err != nil {
		return err
	}
	return measure(f)
}

// load is what it took the screen to show a fleet.
type load struct {
	first, all time.Duration
	peak       float64
}

func (b *bench) load(ctx context.Context, f *simulatedFleet) (l load, err error) {
	p, err := f.home.open(ctx, `\b[1-9]\d*/\d+ live`, b.binary)
	if err != nil {
		return l, err
	}
	defer p.stop()
	if l.all, err = p.await(allLive(f.Clusters)); err != nil {
		return l, err
	}
	used, err := p.usageAfter(ctx, time.Second)
	l.first, l.peak = p.shown, used.peak
	return l, err
}

// medianLoad loads the fleet several times, and calls between after each.
func (b *bench) medianLoad(ctx context.Context, f *simulatedFleet, between func() error) (load, error) {
	var first, all []time.Duration
	var peak []float64
	for range b.repeats {
		l, err := b.load(ctx, f)
		if err == nil {
			err = between()
		}
		if err != nil {
			return l, err
		}
		first, all, peak = append(first, l.first), append(all, l.all), append(peak, l.peak)
	}
	return load{percentile(first, 50), percentile(all, 50), percentile(peak, 50)}, nil
}

func (b *bench) largeFleet(ctx context.Context) error {
	b.report.heading("The simulator: %s", b.fullFleet())
	return b.simulate(ctx, b.fullFleet(), func(f *simulatedFleet) error {
		var floors []float64
		l, err := b.medianLoad(ctx, f, func() error {
			start := time.Now()
			defer func() { floors = append(floors, time.Since(start).Seconds()) }()
			return fetchAndDrop(ctx, f.contexts...)
		})
		if err != nil {
			return err
		}
		b.report.target("peak memory", fmt.Sprintf("%.0f MiB", l.peak), "under 1024 MiB", l.peak < 1024)
		b.report.atMost("all live, against fetching and dropping", l.all.Seconds(), percentile(floors, 50), "%.2f s", 2)
		b.report.atMost("the first cluster live, against all", l.first.Seconds(), l.all.Seconds(), "%.2f s", 0.5)
		return nil
	})
}

func (b *bench) tenTimesTheObjects(ctx context.Context) error {
	small := Fleet{Clusters: 1, Size: Size{Services: b.scaled(2000), Replicas: 5, Nodes: b.scaled(200)}}
	large := Fleet{Clusters: 1, Size: Size{Services: 10 * small.Size.Services, Replicas: 5, Nodes: 10 * small.Size.Nodes}}
	b.report.heading("Ten times the objects: %d pods against %d, in one simulated cluster", large.Size.pods(), small.Size.pods())
	var loads [2]load
	for i, fleet := range []Fleet{small, large} {
		err := b.simulate(ctx, fleet, func(f *simulatedFleet) (err error) {
			loads[i], err = b.medianLoad(ctx, f, func() error { return nil })
			return err
		})
		if err != nil {
			return err
		}
	}
	b.report.atMost("time to load ten times the objects", loads[1].all.Seconds(), loads[0].all.Seconds(), "%.2f s", 12)
	b.report.atMost("memory for ten times the objects", loads[1].peak, loads[0].peak, "%.0f MiB", 12)
	return nil
}

func (b *bench) firstFrame(ctx context.Context) error {
	fleet := Fleet{Clusters: b.scaled(100), Size: Size{Services: 100, Replicas: 5, Nodes: 10}}
	b.report.heading("Starting, with %d contexts", fleet.Clusters)
	return b.simulate(ctx, fleet, func(f *simulatedFleet) error {
		var waits []time.Duration
		for range 3 * b.repeats {
			p, err := f.home.open(ctx, `\? help`, b.binary)
			if err != nil {
				return err
			}
			p.stop()
			waits = append(waits, p.shown.Round(time.Millisecond))
		}
		median := percentile(waits, 50)
		b.report.target("start to first frame", fmt.Sprintf("%s; the slowest took %s", median, percentile(waits, 100)), "under 100 ms", median < 100*time.Millisecond)
		return nil
	})
}
