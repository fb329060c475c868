package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/testing/controlplane"
	"github.com/kubectl-fleet/kubectl-fleet/internal/testing/pseudoterm"
)

const (
	longestWait = 10 * time.Minute
	// clockTick is the unit of CPU time in /proc.
	clockTick = 10 * time.Millisecond
)

// home is a user's directory that holds only a kubeconfig.
type home string

func (b *bench) newHome(contexts ...controlplane.Context) (home, error) {
	dir, err := os.MkdirTemp(b.scratch, "home-")
	if err != nil {
		return "", err
	}
	return home(dir), controlplane.WriteKubeconfig(filepath.Join(dir, ".kube", "config"), contexts...)
}

func (h home) command(ctx context.Context, path string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, path, args...)
	cmd.Env = []string{"HOME=" + string(h), "TERM=xterm-256color", "LANG=C.UTF-8", "USER=bench"}
	controlplane.DieWithParent(cmd)
	return cmd
}

// run runs a program to its end. Anything but exit 0 is an error: the clusters here are healthy.
func (h home) run(ctx context.Context, path string, args ...string) error {
	if out, err := h.command(ctx, path, args...).CombinedOutput(); err != nil {
		return fmt.Errorf("%s %s: %w\n%s", filepath.Base(path), strings.Join(args, " "), err, out[:min(len(out), 2000)])
	}
	return nil
}

// program is a full-screen program that is being measured.
type program struct {
	*pseudoterm.Terminal

	cmd     *exec.Cmd
	started time.Time
	// shown is how long it took to show what open waited for.
	shown  time.Duration
	exited chan struct{}
}

// open starts a program, and waits until its screen matches a pattern.
func (h home) open(ctx context.Context, pattern, path string, args ...string) (*program, error) {
	p := &program{cmd: h.command(ctx, path, args...), started: time.Now(), exited: make(chan struct{})}
	var err error
	if p.Terminal, err = pseudoterm.Start(p.cmd, 180, 50, io.Discard); err != nil {
		return nil, err
	}
	go func() {
		_ = p.cmd.Wait()
		close(p.exited)
	}()
	if p.shown, err = p.await(pattern); err != nil {
		p.stop()
	}
	return p, err
}

func (p *program) stop() {
	_ = p.cmd.Process.Kill()
	<-p.exited
	p.Close()
}

// await returns how long after the program's start its screen matched.
func (p *program) await(pattern string) (time.Duration, error) {
	wanted, timeout := regexp.MustCompile(pattern), time.After(longestWait)
	for !wanted.MatchString(p.Screen()) {
		select {
		case <-p.Drawn():
		case <-p.exited:
			return 0, fmt.Errorf("the program ended before it showed %q:\n%s", pattern, p.Screen())
		case <-timeout:
			return 0, fmt.Errorf("the program never showed %q:\n%s", pattern, p.Screen())
		}
	}
	return time.Since(p.started), nil
}

func allLive(clusters int) string { return fmt.Sprintf(`\b%d/%[1]d live`, clusters) }

// usage is what a process has used so far. Memory is resident, in MiB.
type usage struct {
	at           time.Time
	cpu          time.Duration
	memory, peak float64
}

func (p *program) usage() (usage, error) {
	u, err := usageOf(p.cmd.Process.Pid)
	if err != nil {
		return u, fmt.Errorf("cannot measure the program: %w\n%s", err, p.Screen())
	}
	return u, nil
}

func usageOf(pid int) (usage, error) {
	dir := fmt.Sprintf("/proc/%d/", pid)
	stat, statErr := os.ReadFile(dir + "stat")
	status, statusErr := os.ReadFile(dir + "status")
	if err := errors.Join(statErr, statusErr); err != nil {
		return usage{}, err
	}
	u := usage{at: time.Now()}
	// User and system time are the 12th and 13th fields after the program's name.
	for _, field := range strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))[11:13] {
		ticks, _ := strconv.Atoi(field)
		u.cpu += time.Duration(ticks) * clockTick
	}
	for line := range strings.Lines(string(status)) {
		var kibibytes float64
		if _, err := fmt.Sscanf(line, "VmRSS: %f", &kibibytes); err == nil {
			u.memory = kibibytes / 1024
		} else if _, err := fmt.Sscanf(line, "VmHWM: %f", &kibibytes); err == nil {
			u.peak = kibibytes / 1024
		}
	}
	return u, nil
}

// cpuPercentSince is the share of one core that was used between two readings.
func (u usage) cpuPercentSince(earlier usage) float64 {
	return 100 * (u.cpu - earlier.cpu).Seconds() / u.at.Sub(earlier.at).Seconds()
}

// usageAfter reads the usage when a time has passed.
func (p *program) usageAfter(ctx context.Context, wait time.Duration) (usage, error) {
	select {
	case <-ctx.Done():
		return usage{}, ctx.Err()
	case <-time.After(wait):
		return p.usage()
	}
}
