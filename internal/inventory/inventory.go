// Package inventory answers a person's questions from a running engine: about Services, pods, changes and losses.
package inventory

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/crash"
	"github.com/kubectl-fleet/kubectl-fleet/internal/engine"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/board"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/forecast"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/pod"
	"github.com/kubectl-fleet/kubectl-fleet/internal/rule"
	"github.com/kubectl-fleet/kubectl-fleet/internal/rules/overview"
	"github.com/kubectl-fleet/kubectl-fleet/internal/whatif"
)

// Inventory is an engine that other goroutines can ask about Services and pods while one drives it.
// Answering from what it already holds costs a healthy fleet nothing.
type Inventory struct {
	*engine.Engine
	// LeavesOut hides namespaces from ServiceNames. It may be nil.
	LeavesOut func(namespace string) bool
	// Read lists objects that are not watched. Saved objects need none.
	Read func(context.Context, kinds.Check) ([]kinds.Object, *kinds.Failure)
	// Logs reads the end of a container's log. It is nil where logs are turned off.
	Logs func(ctx context.Context, contextName string, request pod.LogRequest) (string, error)

	mu       sync.Mutex
	contexts []string
}

// Apply is the engine's.
func (v *Inventory) Apply(batch kinds.Batch) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if at, known := slices.BinarySearch(v.contexts, batch.Context); !known {
		v.contexts = slices.Insert(v.contexts, at, batch.Context)
	}
	v.Engine.Apply(batch)
}

// Evaluate is the engine's.
func (v *Inventory) Evaluate(now time.Time) ([]event.Event, []kinds.Check) {
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.Engine.Evaluate(now)
}

// Interrupted is the engine's.
func (v *Inventory) Interrupted(now time.Time) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.Engine.Interrupted(now)
}

// Undecided is the engine's.
func (v *Inventory) Undecided() map[string]string {
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.Engine.Undecided()
}

// EachCluster lets diagnosis go on between two clusters.
func (v *Inventory) EachCluster(visit func(*rule.Cluster)) {
	v.mu.Lock()
	contexts := slices.Clone(v.contexts)
	v.mu.Unlock()
	for _, name := range contexts {
		v.mu.Lock()
		// A context may have been dropped from the kubeconfig.
		if c := v.Inspect(name); c != nil {
			visit(c)
		}
		v.mu.Unlock()
	}
}

// ServiceNames returns, in order, the name of every Service in the fleet, and of every workload that has none.
func (v *Inventory) ServiceNames(context.Context) ([]board.ServiceName, error) {
	names := map[board.ServiceName]bool{}
	v.EachCluster(func(c *rule.Cluster) {
		for _, key := range overview.Names(c) {
			names[board.ServiceName(key)] = true
		}
	})
	maps.DeleteFunc(names, func(name board.ServiceName, _ bool) bool { return v.LeavesOut != nil && v.LeavesOut(name.Namespace) })
	return slices.SortedFunc(maps.Keys(names), func(a, b board.ServiceName) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	}), nil
}

// Service returns one Service in each cluster that has it, with the way of its requests.
func (v *Inventory) Service(_ context.Context, name board.ServiceName) (services []*event.Service, _ error) {
	v.EachCluster(func(c *rule.Cluster) {
		if service := overview.Walk(c, kinds.Key(name)); service != nil {
			services = append(services, service)
		}
	})
	return services, nil
}

// Pods returns the pods behind an object, worst first.
func (v *Inventory) Pods(_ context.Context, contextName string, object event.Ref) ([]pod.Pod, error) {
	v.mu.Lock()
	defer v.mu.Unlock()
	c := v.Inspect(contextName)
	if c == nil {
		return nil, fmt.Errorf("%s has not been seen yet", contextName)
	}
	return overview.PodsBehind(c, object)
}

// WhatIf foretells a loss. fetch is nil for saved objects. Diagnosis waits only while each cluster is surveyed.
func (v *Inventory) WhatIf(ctx context.Context, q forecast.Question, fetch whatif.Fetcher) (forecast.Answer, error) {
	evidence := map[string]*whatif.Evidence{}
	var reading sync.WaitGroup
	v.EachCluster(func(c *rule.Cluster) {
		e, name := new(whatif.Evidence), c.Name()
		if evidence[name] = e; c.Saved() {
			*e = whatif.SavedEvidence(c)
		} else if engine.SameAs(c) == "" && (q.Context == "" || q.Context == name) {
			var namespaces []string
			if q.Drain {
				namespaces = whatif.Namespaces(c)
			}
			reading.Go(func() {
				defer crash.Guard()
				*e = fetch.Evidence(ctx, name, namespaces)
			})
		}
	})
	reading.Wait()
	var surveys []*whatif.Survey
	v.EachCluster(func(c *rule.Cluster) {
		// Only a lost cluster's remedy looks into the others.
		wanted := q.Context == "" || q.Context == c.Name() || q.Kind == forecast.Cluster
		if e := evidence[c.Name()]; e != nil && engine.SameAs(c) == "" && wanted {
			surveys = append(surveys, whatif.Take(c, *e, v.LeavesOut))
		}
	})
	return whatif.Ask(ctx, q, surveys)
}
