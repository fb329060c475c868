package event

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
)

// State says how well a cluster is seen.
type State string

// The cluster states.
const (
	Connecting  State = "connecting"
	Live        State = "live"
	Partial     State = "partial"
	Stale       State = "stale"
	Unreachable State = "unreachable"
	LoginNeeded State = "login-needed"
	// Removed is the last word on a context that is no longer watched. Its findings go with it, and are not resolved.
	Removed State = "removed"
)

// Seen reports whether findings in this state are current.
func (s State) Seen() bool { return s == Live || s == Partial }

// Cause is why a cluster, or a resource in it, is not seen.
type Cause string

// The causes.
const (
	CauseDNS          Cause = "DNS"
	CauseRefused      Cause = "Refused"
	CauseTLS          Cause = "TLS"
	CauseTimeout      Cause = "Timeout"
	CauseNetwork      Cause = "Network"
	CauseUnauthorized Cause = "Unauthorized"
	CauseForbidden    Cause = "Forbidden"
	CauseThrottled    Cause = "Throttled"
	CauseServerError  Cause = "ServerError"
	CauseKubeconfig   Cause = "Kubeconfig"
	CausePlugin       Cause = "CredentialPlugin"
	CauseStalled      Cause = "Stalled"
	CauseLoading      Cause = "Loading"
	CauseNotInDump    Cause = "NotInDump"
	CauseUndecided    Cause = "Undecided"
	CauseNotRecorded  Cause = "NotRecorded"
	CauseBehind       Cause = "Behind"
	// CauseUnreadable is for a kind that saved files hold, but in a form that could not be read.
	CauseUnreadable Cause = "Unreadable"
)

// Cluster is the state of one context.
type Cluster struct {
	Context string `json:"context"`
	State   State  `json:"state"`
	Cause   Cause  `json:"cause,omitempty"`
	Message string `json:"message,omitempty"`
	Gaps    []Gap  `json:"gaps,omitempty"`
	// Unchecked are the optional resources that are not seen. They leave the cluster live.
	Unchecked []Gap `json:"unchecked,omitempty"`
	// Server is the API server's address, without credentials.
	Server string `json:"server,omitempty"`
	// Since is when the cluster entered this state.
	Since time.Time `json:"since,omitzero"`
	// LastSeen is when the data was last known to be current. It is set only while the cluster
	// is not seen; clocks on its findings stand still at that time.
	LastSeen  time.Time `json:"lastSeen,omitzero"`
	NextRetry time.Time `json:"nextRetry,omitzero"`
	// SameAs names the context that watches this same cluster. Such a context has no findings
	// of its own, and is left out of counts.
	SameAs string `json:"sameAs,omitempty"`
}

// Whole reports whether nothing in the cluster is hidden.
func (c *Cluster) Whole() bool { return c.State == Live && len(c.Gaps) == 0 }

// Gap is a resource that is not seen, wholly or in part.
type Gap struct {
	Resource string `json:"resource"`
	Group    string `json:"group,omitempty"`
	Reason   Cause  `json:"reason"`
	// Visible lists the namespaces in which the resource is seen all the same.
	Visible []string `json:"visibleNamespaces,omitempty"`
	Message string   `json:"message,omitempty"`
	// Panes are the panes that are incomplete because of this gap.
	Panes []Pane `json:"panes,omitempty"`
	// Rule is the RBAC rule that would close a Forbidden gap.
	Rule string `json:"rule,omitempty"`
	// Since is when the resource stopped being current, if it ever was.
	Since     time.Time `json:"since,omitzero"`
	NextRetry time.Time `json:"nextRetry,omitzero"`
	// Accepted is set on output for gaps that the configuration accepts.
	Accepted bool `json:"accepted,omitempty"`
}

var plainCauses = map[Cause]string{
	CauseDNS: "DNS name not found", CauseRefused: "connection refused", CauseTLS: "TLS failed",
	CauseTimeout: "timeout", CauseNetwork: "network error", CauseUnauthorized: "credentials rejected (401)",
	CauseForbidden: "forbidden", CauseThrottled: "throttled (429)", CauseServerError: "server error",
	CauseKubeconfig: "broken kubeconfig entry", CausePlugin: "credential plugin failed",
	CauseStalled: "watch stalled", CauseLoading: "still loading", CauseNotInDump: "not in the files",
	CauseUndecided: "undecided", CauseNotRecorded: "not recorded",
	CauseBehind: "diagnosis is behind", CauseUnreadable: "could not be read",
}

// Plainly words why something is not seen.
func (c Cause) Plainly() string { return cmp.Or(plainCauses[c], string(c)) }

// why is Plainly for a gap. It does not call a kind absent when the files hold some of it.
func (g Gap) why() string {
	switch g.Message {
	case SingleObjects:
		return "only some are in the files"
	case LooksFiltered:
		return "looks filtered (by -l or a proxy)"
	}
	return g.Reason.Plainly()
}

// Tell words a gap for every view: "forbidden outside shop (accepted): pods". resources stands for its own, and any with the same cause.
func (g Gap) Tell(resources string) string {
	// This keeps a gap to a line. JSON names every namespace.
	const mostVisible = 5
	cause := g.why()
	// These messages would only repeat the cause, or the resource and the user.
	if g.Message != "" && !slices.Contains([]Cause{CauseNotInDump, CauseUnreadable, CauseLoading, CauseForbidden}, g.Reason) {
		cause += " (" + g.Message + ")"
	}
	if len(g.Visible) > mostVisible {
		cause += " outside " + words.Count(len(g.Visible), "namespace")
	} else if len(g.Visible) > 0 {
		cause += " outside " + strings.Join(g.Visible, ", ")
	}
	if g.Accepted {
		cause += " (accepted)"
	}
	return cause + ": " + resources
}

// Resources names each resource of some gaps once.
func Resources(gaps []Gap) (names []string) {
	for _, gap := range gaps {
		if !slices.Contains(names, gap.Resource) {
			names = append(names, gap.Resource)
		}
	}
	return names
}

// The messages of NotInDump gaps for which the files do hold objects.
const (
	SingleObjects = "the dump has single objects, not a whole list"
	LooksFiltered = "the list looks filtered, by a selector or a proxy"
)

// PassedOver is what a context's saved files held and diagnosis did not use. Containers' logs are not counted.
type PassedOver struct {
	Files   int `json:"files"`
	Objects int `json:"objects"`
	// NeverApplied counts the manifests that no cluster has held.
	NeverApplied int `json:"neverApplied"`
	// Broken says where and why for what could not be read. Other names the files that hold no objects.
	Broken []string `json:"broken,omitempty"`
	Other  []string `json:"other,omitempty"`
}

// Summary counts what one cluster holds.
type Summary struct {
	Context  string `json:"context"`
	Pods     int    `json:"pods"`
	Services int    `json:"services"`
	Claims   int    `json:"claims"`
	Zones    []Zone `json:"zones,omitempty"`
	// NoHeartbeats is set when there are nodes and no node Leases, so that silence cannot be seen.
	NoHeartbeats bool `json:"noHeartbeats,omitempty"`
	// PassedOver is set for saved files.
	PassedOver *PassedOver `json:"passedOver,omitempty"`
}

// Zone counts the nodes of one zone by state. Nodes without a zone label have the empty name.
type Zone struct {
	Name    string `json:"name"`
	Ready   int    `json:"ready"`
	Silent  int    `json:"silent,omitempty"`
	Lost    int    `json:"lost,omitempty"`
	Passing int    `json:"passing,omitempty"` // joining or leaving
}

// Total is the number of nodes in the zone.
func (z Zone) Total() int { return z.Ready + z.Silent + z.Lost + z.Passing }

// Nodes adds up the zones.
func (s *Summary) Nodes() (all Zone) {
	for _, z := range s.Zones {
		all = Zone{Ready: all.Ready + z.Ready, Silent: all.Silent + z.Silent, Lost: all.Lost + z.Lost, Passing: all.Passing + z.Passing}
	}
	return all
}
