package controlplane

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
)

// startTimeout is generous because the machine may be running many control planes.
const startTimeout = 4 * time.Minute

// Process is one program of a control plane.
type Process struct {
	path, log string
	args      []string
	ready     func(context.Context) bool

	cmd    *exec.Cmd
	exited chan struct{}
}

func startProcess(ctx context.Context, tool, dir string, args []string, ready func(context.Context) bool) (*Process, error) {
	path, err := Tool(ctx, tool)
	if err != nil {
		return nil, err
	}
	p := &Process{path: path, log: filepath.Join(dir, tool+".log"), args: args, ready: ready}
	return p, p.Start(ctx)
}

// Start runs the program, again if it was killed, and waits until it works.
func (p *Process) Start(ctx context.Context) error {
	log, err := os.OpenFile(p.log, os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	defer log.Close()
	cmd := exec.CommandContext(context.WithoutCancel(ctx), p.path, p.args...)
	cmd.Stdout, cmd.Stderr = log, log
	DieWithParent(cmd)
	if err := cmd.Start(); err != nil {
		return err
	}
	exited := make(chan struct{})
	p.cmd, p.exited = cmd, exited
	go func() {
		_ = cmd.Wait()
		close(exited)
	}()
	if err := p.waitUntilReady(ctx); err != nil {
		p.Kill()
		return fmt.Errorf("%s did not start: %w\n%s", filepath.Base(p.path), err, p.logTail())
	}
	return nil
}

func (p *Process) waitUntilReady(ctx context.Context) error {
	return wait.PollUntilContextTimeout(ctx, 100*time.Millisecond, startTimeout, true, func(ctx context.Context) (bool, error) {
		select {
		case <-p.exited:
			return false, errors.New(p.cmd.ProcessState.String())
		default:
			return p.ready(ctx), nil
		}
	})
}

// Kill ends the program at once, as a crash would. It does nothing to one that is not running.
func (p *Process) Kill() {
	if p == nil || p.cmd == nil {
		return
	}
	_ = p.cmd.Process.Kill()
	<-p.exited
}

// Freeze suspends the program: its connections stay open, and it answers nothing.
func (p *Process) Freeze() error { return p.cmd.Process.Signal(freezeSignal) }

// Thaw undoes Freeze.
func (p *Process) Thaw() error { return p.cmd.Process.Signal(thawSignal) }

func (p *Process) logTail() []byte {
	log, _ := os.ReadFile(p.log)
	return log[max(0, len(log)-3000):]
}

// freePort picks from below the range that outgoing connections use, so that the port is still
// free when its server starts, or starts again.
func freePort(ctx context.Context) (string, error) {
	var err error
	for range 100 {
		port := strconv.Itoa(10000 + rand.IntN(20000))
		var l net.Listener
		if l, err = new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:"+port); err == nil {
			return port, l.Close()
		}
	}
	return "", fmt.Errorf("no free port on loopback: %w", err)
}
