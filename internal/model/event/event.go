// Package event defines the conclusions that flow from diagnosis to the screen, to scripts and
// into recordings. Its JSON names are a stored format: add to them, and never change one.
//
// An Event is a whole-value upsert, and is not modified once it has been sent.
package event

import "time"

// Type says which payload an Event carries. Readers skip types that they do not know.
type Type string

// The event types.
const (
	Opened      Type = "opened"
	Changed     Type = "changed"
	Resolved    Type = "resolved"
	TypeCluster Type = "cluster"
	TypeSummary Type = "summary"
	TypeLag     Type = "lag"
	TypeExport  Type = "export"
	TypeService Type = "service"
	TypeAction  Type = "action"
	TypeNote    Type = "note"
)

// Event is one conclusion. Exactly one payload is set.
type Event struct {
	Time    time.Time `json:"time"`
	Type    Type      `json:"type"`
	Finding *Finding  `json:"finding,omitempty"`
	Cluster *Cluster  `json:"cluster,omitempty"`
	Summary *Summary  `json:"summary,omitempty"`
	Lag     *Lag      `json:"lag,omitempty"`
	Export  *Export   `json:"export,omitempty"`
	Service *Service  `json:"service,omitempty"`
	Action  *Action   `json:"action,omitempty"`
	Note    *Note     `json:"note,omitempty"`
}

// Stamp is the form in which events hold a time: UTC, to the millisecond, with no monotonic
// reading, so that a value is the same before and after it has been recorded.
func Stamp(t time.Time) time.Time {
	return t.UTC().Truncate(time.Millisecond)
}

// Later is the later of two times.
func Later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

// Earlier is the earlier of two times.
func Earlier(a, b time.Time) time.Time {
	if b.Before(a) {
		return b
	}
	return a
}

// CellState is how one cluster stands towards one multi-cluster Service.
type CellState string

// The cell states. CellGone removes the cell.
const (
	CellExported CellState = "exported"
	CellImported CellState = "imported"
	CellPending  CellState = "pending"
	CellFailing  CellState = "failing"
	CellGone     CellState = "gone"
)

// Export is one cell of the service-by-cluster matrix.
type Export struct {
	Context string `json:"context"`
	// Object is the ServiceExport, or the ServiceImport where the cluster only imports.
	Object  Ref       `json:"object"`
	State   CellState `json:"state"`
	Dialect string    `json:"dialect,omitempty"`
	// Serving is set when the Service has a ready backend in this cluster.
	Serving bool `json:"serving,omitempty"`
	// ImportDelay is how long the last change that we saw in another cluster took to arrive here, in seconds.
	ImportDelay float64 `json:"importDelaySeconds,omitempty"`
}

// Outcome is how far an action has come.
type Outcome string

// The outcomes of an action.
const (
	Applied     Outcome = "applied"
	Recovered   Outcome = "recovered"
	Unrecovered Outcome = "unrecovered"
	Failed      Outcome = "failed"
)

// Action is a write that the operator made. A later Event with the same ID updates it.
type Action struct {
	ID      string    `json:"id"`
	Name    string    `json:"name"`
	Context string    `json:"context"`
	Object  Ref       `json:"object"`
	Started time.Time `json:"started"`
	Outcome Outcome   `json:"outcome"`
	Diff    string    `json:"diff,omitempty"`
	Message string    `json:"message,omitempty"`
}

// Result words the outcome.
func (a *Action) Result() string {
	switch {
	case a.Outcome == Unrecovered:
		return "applied, but not recovered yet"
	case a.Outcome == Applied && a.Name == Undo:
		return "undone"
	}
	return string(a.Outcome)
}

// Note is a remark that the operator typed.
type Note struct {
	Text string `json:"text"`
}
