package mcs

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
)

// Duty is a set of things that stop when a Component is down.
type Duty uint8

// The duties.
const (
	Publishing Duty = 1 << iota
	Receiving
	WatchingMembers
	// Relaying is a hub's part in every member's exports.
	Relaying
	// Carrying is of the traffic itself, and Resolving of its names.
	Carrying
	Resolving
	// Reporting is a member's heartbeat to its hub.
	Reporting
)

// Component is one workload of a federation's or multi-cluster system's control plane.
type Component struct {
	// System is the Dialect's name, unless the workload is known by another.
	System  string
	Dialect *Dialect
	Duty    Duty
	// General is set for a workload that most clusters run for other reasons than exports.
	General bool
	// PerNode is set when each pod serves its own node, so that no replica stands in for another.
	PerNode bool
	// Proxied is set when the mesh injects its proxy into the pods, which cannot talk to other clusters without it.
	Proxied bool
	// Effect completes "While it is down, …".
	Effect string

	// A workload is recognised in any namespace by its name, which unless given exactly may have a suffix, or by a label
	// of its pods; and in one of the namespaces by a part of its name.
	names             []string
	exactly           string
	label             kinds.Labels
	namespaces, parts []string
}

func label(key, value string) kinds.Labels { return kinds.LabelsOf(map[string]string{key: value}) }

func named(names ...string) []string { return names }

const (
	bothWays     = Publishing | Receiving
	nothingSyncs = "exports and imports are not updated"
)

var components = func() (all []*Component) {
	for _, d := range dialects {
		for _, c := range d.controllers {
			c.Dialect, c.System = d, cmp.Or(c.System, d.Name)
			all = append(all, c)
		}
	}
	return all
}()

// ComponentOf returns the Component that a workload, or a pod of it, is, and nil for any other.
func ComponentOf(namespace, workload string, podLabels kinds.Labels) *Component {
	app := podLabels.Get("app")
	isNamed := func(name string) bool {
		rest, starts := strings.CutPrefix(workload, name)
		return name == app || starts && (rest == "" || rest[0] == '-')
	}
	for _, c := range components {
		if slices.ContainsFunc(c.names, isNamed) || c.exactly != "" && c.exactly == workload || c.label != "" && podLabels.Contains(c.label) {
			return c
		}
		if slices.Contains(c.namespaces, namespace) && containsAny(workload, c.parts) {
			return c
		}
	}
	return nil
}

// Members says how a hub describes the clusters that have joined it.
type Members struct {
	Resource kinds.Resource
	// Faults returns the conditions that say what is wrong with a member. One that is not well and has none was never looked at.
	Faults func(*kinds.Member) (faults []kinds.Condition, well bool)
}

// Hubs are the dialects that have Members.
func Hubs() []*Dialect {
	return slices.DeleteFunc(slices.Clone(dialects), func(d *Dialect) bool { return d.Members == nil })
}
