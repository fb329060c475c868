package main

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// markerInterval is the pause between measurements of the time from a change to the screen.
const markerInterval = 47 * time.Millisecond

// churning is the screen, recording as it does by default, on a fleet whose pods are being replaced.
type churning struct {
	*program

	fleet   *simulatedFleet
	before  usage
	markers int
}

func (b *bench) underChurn(ctx context.Context, rate int, prepared time.Duration, measure func(*churning) error) error {
	return b.simulate(ctx, b.fullFleet(), func(f *simulatedFleet) error {
		if err := f.rpc.Call("Simulator.PrepareChurn", int(float64(rate)*prepared.Seconds()), nil); err != nil {
			return err
		}
		p, err := f.home.open(ctx, allLive(f.Clusters), b.binary)
		if err != nil {
			return err
		}
		defer p.stop()
		c := &churning{program: p, fleet: f}
		if err := errors.Join(f.rpc.Call("Simulator.StartChurn", rate, nil), f.rpc.Call("Simulator.Lists", true, nil)); err != nil {
			return err
		}
		if c.before, err = p.usage(); err != nil {
			return err
		}
		if err := measure(c); err != nil {
			return err
		}
		return b.reportDelivery(c, rate)
	})
}

// changeToScreen returns how long a change in the next cluster takes to be drawn.
func (c *churning) changeToScreen() (time.Duration, error) {
	marker := Marker{Cluster: c.markers % c.fleet.Clusters, Name: fmt.Sprintf("m%05d", c.markers)}
	c.markers++
	var written time.Time
	if err := c.fleet.rpc.Call("Simulator.Mark", marker, &written); err != nil {
		return 0, err
	}
	if _, err := c.await(marker.Name); err != nil {
		return 0, err
	}
	return time.Since(written), c.fleet.rpc.Call("Simulator.Unmark", marker, nil)
}

// reportDelivery shows that nothing was dropped: a watch delivers in order, so if a last marker
// comes from every cluster and nothing was listed again, every change before it came too.
func (b *bench) reportDelivery(c *churning, rate int) error {
	var changes, relists int
	if err := c.fleet.rpc.Call("Simulator.StopChurn", true, &changes); err != nil {
		return err
	}
	after, err := c.usage()
	if err != nil {
		return err
	}
	for range c.fleet.Clusters {
		if _, err := c.changeToScreen(); err != nil {
			return err
		}
	}
	if err := c.fleet.rpc.Call("Simulator.Lists", true, &relists); err != nil {
		return err
	}
	made := float64(changes) / after.at.Sub(c.before.at).Seconds()
	b.report.target("changes delivered", fmt.Sprintf("%d, at %.0f a second, with %d relists", changes, made, relists),
		fmt.Sprintf("%d a second, no relists", rate), relists == 0 && made >= 0.98*float64(rate))
	b.report.note("CPU meanwhile", fmt.Sprintf("%.0f%% of a core", after.cpuPercentSince(c.before)))
	b.report.target("peak memory under churn", fmt.Sprintf("%.0f MiB, from %.0f MiB before", after.peak, c.before.peak), "under 1024 MiB", after.peak < 1024)
	return nil
}

func (b *bench) fastChanges(ctx context.Context) error {
	b.report.heading("%d changes a second for %s, recording on: %s", b.rate, b.burst, b.fullFleet())
	return b.underChurn(ctx, b.rate, b.burst+time.Second, func(c *churning) error {
		var waits []time.Duration
		for start := time.Now(); time.Since(start) < b.burst; time.Sleep(markerInterval) {
			wait, err := c.changeToScreen()
			if err != nil {
				return err
			}
			waits = append(waits, wait.Round(time.Millisecond))
		}
		p99 := percentile(waits, 99)
		measured := fmt.Sprintf("p99 %s; p50 %s, worst %s of %d", p99, percentile(waits, 50), percentile(waits, 100), len(waits))
		b.report.target("change to screen", measured, "p99 under 100 ms", p99 < 100*time.Millisecond)
		return nil
	})
}

// longChurn compares the highest memory of two quarters, as garbage collection makes any single
// reading rise and fall. The first quarter is left out for warming up.
func (b *bench) longChurn(ctx context.Context) error {
	const readings = 100
	rate := max(1, b.rate/10)
	b.report.heading("%d changes a second for %s: %s", rate, b.churn, b.fullFleet())
	return b.underChurn(ctx, rate, 0, func(c *churning) error {
		var highest [4]float64
		for i := range readings {
			used, err := c.usageAfter(ctx, b.churn/readings)
			if err != nil {
				return err
			}
			quarter := i * len(highest) / readings
			highest[quarter] = max(highest[quarter], used.memory)
		}
		b.report.note("highest memory in each quarter", fmt.Sprintf("%.0f MiB", highest))
		b.report.atMost("memory, last quarter against second", highest[3], highest[1], "%.0f MiB", 1.1)
		return nil
	})
}
