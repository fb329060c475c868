// Package fleet watches and diagnoses a set of contexts, and keeps that set up to date with the kubeconfig.
package fleet

import (
	"slices"
	"strings"
	"sync"

	"github.com/kubectl-fleet/kubectl-fleet/internal/output/status"
	"github.com/kubectl-fleet/kubectl-fleet/internal/selection"
	"github.com/kubectl-fleet/kubectl-fleet/internal/source/kubeconfig"
)

// Fleet is the contexts to watch, real or simulated.
type Fleet struct {
	Origin status.Origin
	// Kubeconfig is nil for a simulated fleet.
	Kubeconfig *kubeconfig.Config
	selection  selection.Selection
	// clustersets belongs to the engine once that runs.
	clustersets map[string]string

	mu       sync.Mutex
	contexts []*kubeconfig.Context
}

// FromKubeconfig is the fleet of the contexts that were chosen in loaded.
func FromKubeconfig(loaded *kubeconfig.Config, wanted selection.Selection) (_ *Fleet, err error) {
	f := &Fleet{Origin: status.FromClusters, Kubeconfig: loaded, selection: wanted}
	if f.contexts, err = loaded.Select(); err != nil {
		return nil, err
	}
	f.clustersets, err = wanted.Clustersets(loaded.Names())
	return f, err
}

// Simulated is the fleet of those of the demo's contexts that the flags choose.
func Simulated(contexts []*kubeconfig.Context, wanted selection.Selection) (*Fleet, error) {
	f := &Fleet{Origin: status.FromDemo, selection: wanted, contexts: slices.Clone(contexts)}
	selected, err := wanted.ByFlags(f.Names(), "choose among "+strings.Join(f.Names(), ", "))
	f.contexts = slices.DeleteFunc(f.contexts, func(c *kubeconfig.Context) bool { return !slices.Contains(selected, c.Name()) })
	return f, err
}

// InAllNamespaces is the same fleet without its limit to one namespace.
func (f *Fleet) InAllNamespaces() *Fleet {
	wide := &Fleet{Origin: f.Origin, Kubeconfig: f.Kubeconfig, selection: f.selection, clustersets: f.clustersets, contexts: f.watched()}
	wide.selection.Namespace = ""
	return wide
}

func (f *Fleet) watched() []*kubeconfig.Context {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.contexts
}

// Names lists the contexts that are watched now.
func (f *Fleet) Names() (names []string) {
	for _, c := range f.watched() {
		names = append(names, c.Name())
	}
	return names
}

// Context returns a watched context. One that a recording or an open screen still names may have been dropped.
func (f *Fleet) Context(name string) *kubeconfig.Context {
	for _, c := range f.watched() {
		if c.Name() == name {
			return c
		}
	}
	return kubeconfig.Missing(name)
}
