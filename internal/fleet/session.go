package fleet

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/crash"
	"github.com/kubectl-fleet/kubectl-fleet/internal/engine"
	"github.com/kubectl-fleet/kubectl-fleet/internal/inventory"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/live"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/forecast"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/pod"
	"github.com/kubectl-fleet/kubectl-fleet/internal/rules"
	"github.com/kubectl-fleet/kubectl-fleet/watch"
)

// Session is a fleet being watched. Its Loop is for the caller to run.
type Session struct {
	Watcher   *watch.Watcher
	Loop      *live.Loop
	Inventory *inventory.Inventory
	fleet     *Fleet
	stops     []func()
}

// Start begins to watch. Unless ready is nil, it connects to nothing until that is closed.
func (f *Fleet) Start(ctx context.Context, options engine.Options, ready <-chan struct{}) *Session {
	options.LeavesOut = f.selection.LeavesOut
	if options.Clustersets = f.clustersets; f.Kubeconfig != nil {
		options.Unnamed = f.Kubeconfig.Unnamed()
	}
	s := &Session{
		fleet:     f,
		Watcher:   watch.New(f.contexts, watch.Options{Namespace: f.selection.Namespace, EventReasons: engine.WatchedEventReasons()}),
		Inventory: &inventory.Inventory{Engine: rules.NewEngine(options), LeavesOut: f.selection.LeavesOut, Read: f.read},
	}
	if !options.NoLogs {
		s.Inventory.Logs = f.Logs
	}
	var diagnosis live.Engine = s.Inventory
	// The objects of an excluded namespace are still watched, since they bear on nodes and on other namespaces.
	if f.selection.Namespace == "" && len(f.selection.Config.ExcludeNamespaces) > 0 {
		diagnosis = live.Filtered{Engine: diagnosis, Omits: f.selection.Omits}
	}
	s.Loop = live.New(s.Watcher, diagnosis)
	s.background(ctx, func(ctx context.Context) {
		if ready != nil {
			select {
			case <-ready:
			case <-ctx.Done():
				return
			}
		}
		s.Watcher.Run(ctx)
	})
	return s
}

// Events runs the Loop until Stop. Each batch is given to record before it is sent.
func (s *Session) Events(ctx context.Context, record func(...event.Event)) <-chan []event.Event {
	events := make(chan []event.Event)
	s.background(ctx, func(ctx context.Context) {
		_ = s.Loop.Run(ctx, func(batch []event.Event) error {
			record(batch...)
			select {
			case events <- batch:
			case <-ctx.Done():
			}
			return nil
		})
	})
	return events
}

// Logs reads the end of a container's log in one context.
func (f *Fleet) Logs(ctx context.Context, name string, request pod.LogRequest) (string, error) {
	return watch.Log(ctx, f.Context(name), request)
}

func (f *Fleet) read(ctx context.Context, check kinds.Check) ([]kinds.Object, *kinds.Failure) {
	return watch.Read(ctx, f.Context(check.Context), check)
}

// WhatIf foretells a loss in the watched clusters. It may take seconds, and can be called while the Loop runs.
func (s *Session) WhatIf(ctx context.Context, q forecast.Question) (forecast.Answer, error) {
	return s.Inventory.WhatIf(ctx, q, s.Watcher.Fetch)
}

// Stop ends all that the session began, the latest first, and waits for it.
func (s *Session) Stop() {
	for _, stop := range slices.Backward(s.stops) {
		stop()
	}
}

func (s *Session) background(ctx context.Context, work func(context.Context)) {
	ctx, cancel := context.WithCancel(ctx)
	done := make(chan struct{})
	go func() {
		defer crash.Guard()
		work(ctx)
		close(done)
	}()
	s.stops = append(s.stops, func() {
		cancel()
		<-done
	})
}

// FollowKubeconfig watches the contexts that are added to the kubeconfig, and drops those
// that are removed. Until Stop, the fleet's Kubeconfig may be used only by changed, which is called after each change.
func (s *Session) FollowKubeconfig(ctx context.Context, changed func()) {
	f := s.fleet
	if f.Kubeconfig == nil {
		return
	}
	s.background(ctx, func(ctx context.Context) {
		// A --clusterset stays valid when a context that it names is gone.
		everNamed := f.Kubeconfig.Names()
		for ticks := time.Tick(time.Second); ; {
			select {
			case <-ctx.Done():
				return
			case <-ticks:
			}
			if !f.Kubeconfig.Refresh(time.Now(), f.selection.AskedFor) {
				continue
			}
			everNamed = slices.Compact(slices.Sorted(slices.Values(append(everNamed, f.Kubeconfig.Names()...))))
			if sets, err := f.selection.Clustersets(everNamed); err == nil {
				s.Loop.Do(ctx, func() { maps.Copy(f.clustersets, sets) })
			}
			contexts := f.selection.Rechoose(f.Kubeconfig)
			f.mu.Lock()
			f.contexts = contexts
			f.mu.Unlock()
			changed()
			s.Watcher.SetContexts(contexts)
		}
	})
}
