package event

import (
	"cmp"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
)

// Field names what a Change changed.
type Field string

// The fields. A change to one of the first six is a rollout.
const (
	FieldImage     Field = "image"
	FieldResources Field = "resources"
	FieldProbes    Field = "probes"
	// FieldEnv has the names of the variables in After, and never a value. Detail says what became of them.
	FieldEnv Field = "env"
	// FieldTemplate is a rollout that changed something else. Before and After are revisions, and Detail names the parts.
	FieldTemplate Field = "template"
	// FieldRestart is a rollout that changed nothing. Before and After are revisions.
	FieldRestart  Field = "restart"
	FieldReplicas Field = "replicas"
	FieldSelector Field = "selector"
	FieldPorts    Field = "ports"
	// FieldCordon has a node's spec.unschedulable in Before and After.
	FieldCordon Field = "cordon"
	FieldTaints Field = "taints"
	// FieldEdited is a write of which only the time and the manager are known.
	FieldEdited  Field = "edited"
	FieldCreated Field = "created"
	FieldDeleted Field = "deleted"
)

// Fields lists them all.
var Fields = []Field{FieldImage, FieldResources, FieldProbes, FieldEnv, FieldTemplate, FieldRestart, FieldReplicas, FieldSelector, FieldPorts,
	FieldCordon, FieldTaints, FieldEdited, FieldCreated, FieldDeleted}

// Revision is one of a workload's.
type Revision struct {
	Object Ref   `json:"object"`
	Number int64 `json:"revision"`
}

// Change is one edit to an object.
type Change struct {
	// Context is set outside a finding.
	Context string    `json:"context,omitempty"`
	Time    time.Time `json:"time"`
	Object  Ref       `json:"object"`
	Field   Field     `json:"field"`
	Before  string    `json:"before"`
	After   string    `json:"after"`
	Detail  string    `json:"detail,omitempty"`
	// Manager is the field manager that made it, where that is known.
	Manager string `json:"manager,omitempty"`
	// ChangeCause is the rollout's kubernetes.io/change-cause annotation.
	ChangeCause string `json:"changeCause,omitempty"`
}

// Changelog is what changed in the fleet, latest first.
type Changelog struct {
	Changes []Change
	// Unread says what could not be read, and so may be missing.
	Unread []string
}

// Verb says what happened: "rolled out", or "selector changed".
func (c Change) Verb() string {
	switch c.Field {
	case FieldImage, FieldTemplate:
		return "rolled out"
	case FieldReplicas:
		return "scaled"
	case FieldRestart:
		return "restarted"
	case FieldEnv:
		return "env " + cmp.Or(c.Detail, "changed")
	case FieldCordon:
		if c.After == "true" {
			return "cordoned"
		}
		return "uncordoned"
	case FieldEdited, FieldCreated, FieldDeleted:
		return string(c.Field)
	}
	return string(c.Field) + " changed"
}

// Difference is "v2.41.0 → v2.42.0": it leaves out a repository that two images share. It is empty
// where the verb says all.
func (c Change) Difference() string {
	before, after := c.Before, c.After
	switch c.Field {
	case FieldEnv:
		return after
	case FieldRestart, FieldCordon, FieldEdited, FieldCreated, FieldDeleted:
		return ""
	case FieldTemplate:
		if c.Detail != "" {
			return c.Detail + " changed"
		}
	case FieldTaints:
		if before == "" {
			return "now " + after
		}
	case FieldImage:
		was, oldTag := SplitImage(before)
		if is, newTag := SplitImage(after); was == is {
			before, after = oldTag, newTag
		}
	}
	return cmp.Or(before, "none") + " → " + cmp.Or(after, "none")
}

// Tell words a change for every view: "rolled out 37s ago, v1 → v2 (its change-cause)". when may be empty.
func (c Change) Tell(when string) string {
	text := words.Join(", ", words.Join(" ", c.Verb(), when), c.Difference())
	if c.ChangeCause != "" {
		text += " (" + c.ChangeCause + ")"
	}
	return text
}
