// Command bench measures the built binary beside its peers and its floors, and prints ratios from
// one run. It reads /proc, so it needs Linux. Run it with `make bench` on a quiet machine.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"runtime/pprof"
	"slices"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/kubectl-fleet/kubectl-fleet/internal/testing/controlplane"
)

// bench is one run: its settings, and the results so far.
type bench struct {
	scale              float64
	rate, repeats      int
	rest, burst, churn time.Duration
	dataDir, binary    string
	storm, profile     string

	scratch string

	report report
}

var scenarios = map[string]func(*bench, context.Context) error{
	"real":           func(b *bench, ctx context.Context) error { return b.realCluster(ctx, false) },
	"real-streaming": func(b *bench, ctx context.Context) error { return b.realCluster(ctx, true) },
	"fleet":          (*bench).largeFleet,
	"changes":        (*bench).fastChanges,
	"growth":         (*bench).tenTimesTheObjects,
	"start":          (*bench).firstFrame,
	"bad-day":        (*bench).badDay,
	"outage":         (*bench).outageBesideStorm,
	"go":             (*bench).goBenchmarks,
	"churn":          (*bench).longChurn,
}

func main() {
	var b bench
	run := flag.String("run", "real,real-streaming,fleet,changes,growth,start,bad-day,outage,go,churn", "the scenarios to run, in order")
	serve := flag.Bool("serve", false, "be the simulator's process; the harness passes this to itself")
	flag.Float64Var(&b.scale, "scale", 1, "multiplies the numbers of objects and clusters")
	flag.IntVar(&b.rate, "rate", 10000, "changes a second in the changes scenario; churn makes a tenth of that")
	flag.IntVar(&b.repeats, "repeats", 5, "runs of each short measurement, of which the median counts")
	flag.DurationVar(&b.rest, "rest", time.Minute, "how long CPU and API load at rest are measured")
	flag.DurationVar(&b.burst, "burst", 30*time.Second, "how long the changes scenario lasts")
	flag.DurationVar(&b.churn, "churn", 20*time.Minute, "how long the churn scenario lasts")
	flag.StringVar(&b.dataDir, "data", "", "a directory that keeps the real control plane's objects between runs")
	flag.StringVar(&b.binary, "binary", "", "the kubectl-fleet to measure (default: build this checkout)")
	flag.StringVar(&b.storm, "storm", "", "run only the storms of bad-day whose names contain this")
	flag.StringVar(&b.profile, "cpuprofile", "", "write a CPU profile of this process, in which bad-day runs, to this file")
	flag.Parse()
	if *serve {
		serveSimulator()
		return
	}
	if err := b.run(strings.Split(*run, ",")); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func (b *bench) run(names []string) error {
	for _, name := range names {
		if scenarios[name] == nil {
			return fmt.Errorf("there is no scenario %q; choose from %s", name, strings.Join(slices.Sorted(maps.Keys(scenarios)), ", "))
		}
	}
	if b.scale <= 0 || b.rate < 1 || b.repeats < 1 || min(b.rest, b.burst, b.churn) < time.Second {
		return errors.New("-scale, -rate and -repeats must be positive, and each duration at least a second")
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	var err error
	if b.scratch, err = os.MkdirTemp("", "fleet-bench-"); err != nil {
		return err
	}
	defer os.RemoveAll(b.scratch)
	if b.profile != "" {
		file, err := os.Create(b.profile)
		if err != nil {
			return err
		}
		defer file.Close()
		if err := pprof.StartCPUProfile(file); err != nil {
			return err
		}
		defer pprof.StopCPUProfile()
	}
	if b.binary == "" {
		if b.binary, err = controlplane.BuildPlugin(ctx, b.scratch); err != nil {
			return err
		}
	}
	fmt.Printf("%s/%s, %d cores, %s, scale %g\n", runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), runtime.Version(), b.scale)
	var failures []error
	for _, name := range names {
		if err := scenarios[name](b, ctx); err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", name, err))
		}
		if ctx.Err() != nil {
			break
		}
	}
	b.report.conclude()
	return errors.Join(failures...)
}

// scaled applies -scale to a full-size count.
func (b *bench) scaled(count int) int { return max(1, int(float64(count)*b.scale)) }

// goBenchmarks runs what is measured inside one package: a key with 50,000 findings open, the
// cost of one change, decoding, recording and reading dumps.
func (b *bench) goBenchmarks(ctx context.Context) error {
	b.report.heading("Go benchmarks: a key should take under 50 ms, and one change should cost the same at every size")
	root, err := controlplane.ModuleRoot(ctx)
	if err != nil {
		return err
	}
	cmd := exec.CommandContext(ctx, "go", "test", "-run=^$", "-bench=.", "-benchmem", "-p=1",
		"./tui", "./internal/rules", "./internal/source/wire", "./internal/storage/recording", "./internal/offline", "./internal/whatif", "./internal/output/...")
	cmd.Dir, cmd.Stdout, cmd.Stderr = root, os.Stdout, os.Stderr
	return cmd.Run()
}

// writers is enough to keep the API server busy while etcd syncs.
const writers = 32

func inParallel(ctx context.Context, count int, do func(context.Context, int) error) error {
	group, working := errgroup.WithContext(ctx)
	group.SetLimit(writers)
	for n := 0; n < count && working.Err() == nil; n++ {
		group.Go(func() error { return do(working, n) })
	}
	return errors.Join(group.Wait(), ctx.Err())
}

// atRate calls do with 0, 1, 2 and so on, perSecond times a second, until ctx ends. It catches up after a delay.
func atRate(ctx context.Context, perSecond float64, do func(n int)) {
	ticker := time.NewTicker(2 * time.Millisecond)
	defer ticker.Stop()
	for start, n := time.Now(), 0; ctx.Err() == nil; <-ticker.C {
		for ; float64(n) < time.Since(start).Seconds()*perSecond && ctx.Err() == nil; n++ {
			do(n)
		}
	}
}
