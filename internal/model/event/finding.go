package event

import (
	"cmp"
	"reflect"
	"slices"
	"strings"
	"time"
)

// Pane is the family that a finding belongs to.
type Pane string

// The panes.
const (
	Exports   Pane = "exports"
	Endpoints Pane = "endpoints"
	Volumes   Pane = "volumes"
	Nodes     Pane = "nodes"
)

// Panes lists the panes in screen order.
var Panes = [4]Pane{Exports, Endpoints, Volumes, Nodes}

// Index is the place in Panes, or -1 for a pane of a later release.
func (p Pane) Index() int { return slices.Index(Panes[:], p) }

// Severity says how urgent a finding is.
type Severity string

// The severities.
const (
	Info     Severity = "info"
	Warning  Severity = "warning"
	Critical Severity = "critical"
)

// Severities lists them, worst first.
var Severities = []Severity{Critical, Warning, Info}

// Rank orders severities: 1 for info up to 3 for critical, and 0 for anything else.
func (s Severity) Rank() int {
	return slices.Index([]Severity{Info, Warning, Critical}, s) + 1
}

// The names of the actions, as findings offer them and as the command line spells them.
const (
	PinZone  = "pin-zone"
	ReExport = "re-export"
	Rollback = "rollback"
	Undo     = "undo"
)

// Reason names a kind of problem. The package reasons declares them all.
type Reason string

// FindingCause is a stable word for why a finding's problem happened, such as OOMKilled.
type FindingCause string

// Unexplained is the cause of a symptom that nothing accounts for.
const Unexplained FindingCause = "Unexplained"

// Ref names a Kubernetes object. Group is empty for the core API.
type Ref struct {
	Group     string `json:"group,omitempty"`
	Kind      string `json:"kind"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
	UID       string `json:"uid,omitempty"`
}

// Path is "namespace/name", or the name alone for a cluster-scoped object.
func (r Ref) Path() string {
	if r.Namespace == "" {
		return r.Name
	}
	return r.Namespace + "/" + r.Name
}

// Title is "Deployment shop/web".
func (r Ref) Title() string { return r.Kind + " " + r.Path() }

// ShortKind is the kind as one types it for kubectl.
func (r Ref) ShortKind() string {
	return cmp.Or(shortKinds[r.Kind], strings.ToLower(r.Kind))
}

var shortKinds = map[string]string{"PersistentVolumeClaim": "pvc", "PersistentVolume": "pv"}

// Short is "pvc db/data".
func (r Ref) Short() string { return r.ShortKind() + " " + r.Path() }

// Finding is one problem, with its cause. Its text holds no running clock: readers derive those
// from Since and Deadline.
type Finding struct {
	ID     string `json:"id"`
	Pane   Pane   `json:"pane"`
	Reason Reason `json:"reason"`
	// Cause is a stable word for why it happened.
	Cause    FindingCause `json:"cause,omitempty"`
	Severity Severity     `json:"severity"`
	Context  string       `json:"context"`
	Object   Ref          `json:"object"`
	Since    time.Time    `json:"since"`
	// Estimated is set when we did not see the problem begin, and Since comes from the cluster's timestamps.
	Estimated bool `json:"sinceEstimated,omitempty"`
	// SinceUnknown is set when nothing proves the problem's age. Since is then when we first saw it.
	SinceUnknown bool `json:"sinceUnknown,omitempty"`
	// Muted is set on output for findings that the user has muted.
	Muted bool `json:"muted,omitempty"`
	// Chronic is set on output for findings that are older than the user's threshold.
	Chronic bool `json:"chronic,omitempty"`
	// Count is how many times a flapping problem has opened; it is absent the first time.
	Count int32 `json:"count,omitempty"`
	// Brief is the cause in a few words, for a row: "no node in zone b". It does not repeat Object's name.
	Brief   string `json:"brief,omitempty"`
	Summary string `json:"summary"`
	// Evidence holds only what was observed. Inferred holds what we conclude from it.
	Evidence []string `json:"evidence"`
	Inferred []string `json:"inferred,omitempty"`
	// LogLines are the last error lines of a container's log. They may hold anything, so they are shown to the person
	// at the terminal, and never encoded, recorded or copied.
	LogLines []string `json:"-"`
	Advice   string   `json:"advice"`
	// Check is a shell-quoted kubectl command that shows the evidence.
	Check string `json:"check,omitempty"`
	// Fix is a complete command that mends it. We never run it.
	Fix      string   `json:"fix,omitempty"`
	CausedBy string   `json:"causedBy,omitempty"`
	Actions  []string `json:"actions"`
	Related  []Ref    `json:"related,omitempty"`
	// Changes are what changed on the objects concerned shortly before, latest first.
	Changes []Change `json:"changes,omitempty"`
	// OnlyHere says where the same workload serves, and what differs here.
	OnlyHere string `json:"onlyHere,omitempty"`
	// Rollback is where that action goes back to, if the finding offers it.
	Rollback *Revision `json:"rollback,omitempty"`
	// Zones are the zones of the node, or of the volumes.
	Zones []string `json:"zones,omitempty"`
	// ServedBy lists the other contexts that still serve an export.
	ServedBy   []string    `json:"servedBy,omitempty"`
	Comparison *Comparison `json:"comparison,omitempty"`
	Figures    Figures     `json:"figures,omitzero"`
	// Loss is set on a finding that takes a Service or a workload down, or degrades it.
	Loss Loss `json:"loss,omitzero"`
	// Shared names what is at fault, where other findings can have the very same cause and it has no finding
	// of its own: "registry docker.io", "quota shop/compute". Findings that share it are one incident.
	Shared string `json:"shared,omitempty"`
	// Foundation is set when what is down is something that many others depend on. It then leads the headline.
	Foundation Foundation `json:"foundation,omitempty"`
	// Deadline is when pods will be evicted.
	Deadline time.Time `json:"deadline,omitzero"`
	// Ended is set on the finding of a resolved event.
	Ended time.Time `json:"ended,omitzero"`
	// ReplacedBy is set with Ended when the problem goes on as another finding, as when a silent
	// node becomes not Ready.
	ReplacedBy string `json:"replacedBy,omitempty"`
}

// MaxRelated bounds a finding's related objects.
const MaxRelated = 50

// Offers reports whether the named action can help.
func (f *Finding) Offers(action string) bool { return slices.Contains(f.Actions, action) }

// Why is the cause in the fewest words that the finding has.
func (f *Finding) Why() string { return cmp.Or(f.Brief, f.Summary, string(f.Reason)) }

// DefaultChronic is the age from which a finding is chronic, unless the user sets another.
const DefaultChronic = 24 * time.Hour

// OneOnset is how far apart failures may be and still be one beginning. What gets worse within it keeps its clock.
const OneOnset = 5 * time.Minute

// OlderThan reports whether the finding is known to have begun more than age before now.
func (f *Finding) OlderThan(age time.Duration, now time.Time) bool {
	return !f.Since.IsZero() && !f.SinceUnknown && now.Sub(f.Since) > age
}

// Figures are the numbers in a finding. Affected of Total counts pods or endpoints of a Service,
// nodes of a zone or cluster, or the Services in a backlog.
type Figures struct {
	Affected       int     `json:"affected,omitempty"`
	Total          int     `json:"total,omitempty"`
	DrainPerSecond float64 `json:"drainPerSecond,omitempty"`
}

// Comparison sets the disagreeing properties of one export side by side.
type Comparison struct {
	// Winner is the context, or the cluster as the controller names it. It is empty when unknown.
	Winner     string     `json:"winner,omitempty"`
	Properties []Property `json:"properties,omitempty"`
}

// Property is one thing that the exporting clusters disagree on.
type Property struct {
	Name   string  `json:"name"`
	Values []Value `json:"values,omitempty"`
}

// Value is what one context has for a Property.
type Value struct {
	Context string `json:"context"`
	Value   string `json:"value"`
}

// Equal reports whether two findings, either of which may be nil, say the same. Every run of a rule asks, so it does without reflection.
func (f *Finding) Equal(g *Finding) bool {
	if f == nil || g == nil {
		return f == g
	}
	return f.Summary == g.Summary && f.Brief == g.Brief && f.ID == g.ID && f.Pane == g.Pane && f.Reason == g.Reason && f.Cause == g.Cause &&
		f.Severity == g.Severity && f.Context == g.Context && f.Object == g.Object && f.Since.Equal(g.Since) && f.Estimated == g.Estimated &&
		f.Advice == g.Advice && f.Check == g.Check && f.Fix == g.Fix && f.CausedBy == g.CausedBy && f.Figures == g.Figures &&
		f.SinceUnknown == g.SinceUnknown && f.Loss == g.Loss && f.OnlyHere == g.OnlyHere && f.Shared == g.Shared &&
		f.Deadline.Equal(g.Deadline) && f.Count == g.Count && f.Ended.Equal(g.Ended) && f.ReplacedBy == g.ReplacedBy && f.Muted == g.Muted && f.Chronic == g.Chronic &&
		slices.Equal(f.Evidence, g.Evidence) && slices.Equal(f.Inferred, g.Inferred) && slices.Equal(f.Actions, g.Actions) && slices.Equal(f.Related, g.Related) &&
		slices.Equal(f.LogLines, g.LogLines) && slices.Equal(f.Changes, g.Changes) && slices.Equal(f.Zones, g.Zones) && slices.Equal(f.ServedBy, g.ServedBy) &&
		f.Foundation == g.Foundation && reflect.DeepEqual(f.Rollback, g.Rollback) && reflect.DeepEqual(f.Comparison, g.Comparison)
}
