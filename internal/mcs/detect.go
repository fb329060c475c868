package mcs

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
)

// signs are the traces by which a controller of the standard API is known.
type signs struct {
	// marks are parts of label and annotation keys, and reasons are condition types or reasons.
	marks, reasons, messages []string
	finalizer                string
}

func (s *signs) in(marks kinds.Labels, conditions kinds.Conditions) bool {
	for key := range marks.All() {
		if containsAny(key, s.marks) {
			return true
		}
	}
	return slices.ContainsFunc(conditions, func(c kinds.Condition) bool {
		first, _, _ := strings.Cut(c.Reason, ",")
		return slices.Contains(s.reasons, c.Type) || slices.Contains(s.reasons, first) || containsAny(c.Message, s.messages)
	})
}

func containsAny(text string, parts []string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

func firstDialect(fits func(*Dialect) bool) *Dialect {
	if at := slices.IndexFunc(dialects, fits); at >= 0 {
		return dialects[at]
	}
	return nil
}

// Dialect is the implementation that handles the site's export: the one that its API group or its
// objects point to, else the one that runs in the cluster.
func (s *Site) Dialect() *Dialect {
	if s.detected != nil {
		return s.detected
	}
	return s.detect()
}

func (s *Site) detect() (found *Dialect) {
	if s.API == GlobalServices {
		return Cilium
	}
	if s.API != kinds.SIGExports {
		return firstDialect(func(d *Dialect) bool { return d.api != nil && d.api.Exports == s.API })
	}
	if e := s.Export; e != nil {
		found = cmp.Or(firstDialect(func(d *Dialect) bool { return slices.Contains(e.Finalizers, d.signs.finalizer) }),
			firstDialect(func(d *Dialect) bool { return d.signs.in(e.Marks, e.Conditions) }))
	}
	if found == nil && s.Import != nil {
		found = firstDialect(func(d *Dialect) bool { return d.signs.in(s.Import.Marks, nil) })
	}
	if found == nil {
		found = s.Cluster.Installed()
	}
	// istiod may run in another cluster. No other controller owns an export by its Service and leaves no trace.
	if found == SIG && s.Export != nil && s.Export.OwnedByService && len(s.Export.Conditions) == 0 {
		return Istio
	}
	return found
}

// Installed is the controller of the standard API that the cluster runs.
func (c *Cluster) Installed() *Dialect {
	return cmp.Or(firstDialect(func(d *Dialect) bool { return d.installed != nil && d.installed(c, c.runs(d)) }), SIG)
}

func whenRunning(_ *Cluster, running bool) bool { return running }

// runs leaves out the workloads that only carry traffic, which can be installed without service discovery.
func (c *Cluster) runs(dialect *Dialect) bool {
	return slices.ContainsFunc(c.controllers, func(found controller) bool {
		return found.Dialect == dialect && found.Duty != Carrying && !found.PerNode && (!found.General || enablesExports(found.workload.Env))
	})
}
