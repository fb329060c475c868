// Package recording writes Events to files, and reads files back as one Timeline.
// docs/recordings.md describes the format.
package recording

import (
	"encoding/json"
	"fmt"
	"sort"
	"strconv"
	"strings"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
)

const (
	formatName    = "kubectl-fleet-recording"
	formatVersion = 1

	// frameTarget is the size, before compression, at which a frame is closed.
	frameTarget = 96 << 10
	// maxLine and maxFrame bound what a reader holds at once, whatever a file claims.
	maxLine  = 4 << 20
	maxFrame = maxLine + 2*frameTarget
)

// The types of the lines that are not Events.
const (
	typeHeader     event.Type = "header"
	typeHeartbeat  event.Type = "heartbeat"
	typeCheckpoint event.Type = "checkpoint"
	typeEnd        event.Type = "end"
)

// header is the first line of a file.
type header struct {
	Time    time.Time  `json:"time"`
	Type    event.Type `json:"type"`
	Format  string     `json:"format"`
	Version int        `json:"version"`
	// Run is shared by the segments that one process writes.
	Run     string `json:"run"`
	Segment int    `json:"segment"`
	// HeartbeatSeconds is the longest that the recorder stays silent. Zero makes no promise.
	HeartbeatSeconds int `json:"heartbeatSeconds,omitempty"`
	// Automatic is set on the files that may be pruned.
	Automatic bool `json:"automatic,omitempty"`
	// Folder identifies the folder that such a file was written in. It is pruned only there.
	Folder   string `json:"folder,omitempty"`
	Recorder string `json:"recorder,omitempty"`
	// Namespace is set when the recorder watched only that one.
	Namespace string `json:"namespace,omitempty"`
	// Excluded are the globs of the namespaces that it left out.
	Excluded []string `json:"excludedNamespaces,omitempty"`
}

// versionError is a file that only a later release can read.
type versionError struct{ Version int }

func (e versionError) Error() string {
	return fmt.Sprintf("recorded in format version %d, and this release reads up to version %d: upgrade kubectl fleet to open it",
		e.Version, formatVersion)
}

// parseHeader reads the version alone first, since a later one may change every other field.
func parseHeader(text []byte) (header, error) {
	var versioned struct {
		Version json.RawMessage `json:"version"`
	}
	if err := json.Unmarshal(text, &versioned); err != nil {
		return header{}, err
	}
	major, _, _ := strings.Cut(strings.Trim(string(versioned.Version), `"v`), ".")
	version, err := strconv.Atoi(major)
	if err != nil {
		return header{}, fmt.Errorf("the header's version: %w", err)
	}
	if version > formatVersion {
		return header{}, versionError{version}
	}
	var h header
	_ = json.Unmarshal(text, &h) // A field of the wrong type keeps its zero value, which every field allows.
	return h, nil
}

// line is any line but the header.
type line struct {
	event.Event
	Checkpoint *checkpointPart `json:"checkpoint,omitempty"`
}

// checkpointPart is one line of a checkpoint. The parts together rebuild the board from nothing.
type checkpointPart struct {
	Part  int `json:"part"`
	Parts int `json:"parts"`
	// Resumed is set when events before this checkpoint could not be written.
	Resumed bool          `json:"resumed,omitempty"`
	Events  []event.Event `json:"events"`
}

// Kind is a set of sorts of Event.
type Kind uint16

// The kinds. Their values are stored in files.
const (
	// Findings are findings that open.
	Findings Kind = 1 << iota
	Actions
	Notes
	clusterStates
	changes
	figures
	checkpoints
	resumption
	ending

	// Steps are the events worth stopping at: all but counts and lag figures.
	Steps = Findings | Actions | Notes | clusterStates | changes

	anyEvent = Steps | figures
	// landmarks are the events that opening a file reads.
	landmarks = Actions | Notes | clusterStates
)

// kindOf is 0 for an event of unknown type, and for one that lacks its payload.
func kindOf(e event.Event) Kind {
	switch {
	case e.Type == event.Opened && e.Finding != nil:
		return Findings
	case (e.Type == event.Changed || e.Type == event.Resolved) && e.Finding != nil, e.Type == event.TypeExport && e.Export != nil:
		return changes
	case e.Type == event.TypeCluster && e.Cluster != nil:
		return clusterStates
	case e.Type == event.TypeSummary && e.Summary != nil, e.Type == event.TypeLag && e.Lag != nil, e.Type == event.TypeService && e.Service != nil:
		return figures
	case e.Type == event.TypeAction && e.Action != nil:
		return Actions
	case e.Type == event.TypeNote && e.Note != nil:
		return Notes
	}
	return 0
}

// placeOf is empty for actions and notes, which belong to the operator.
func placeOf(e event.Event) (context, namespace string) {
	switch e.Type {
	case event.Opened, event.Changed, event.Resolved:
		return e.Finding.Context, e.Finding.Object.Namespace
	case event.TypeCluster:
		return e.Cluster.Context, ""
	case event.TypeSummary:
		return e.Summary.Context, ""
	case event.TypeLag:
		return e.Lag.Context, ""
	case event.TypeService:
		return e.Service.Context, e.Service.Namespace
	case event.TypeExport:
		return e.Export.Context, e.Export.Object.Namespace
	}
	return "", ""
}

// moment is a time in Unix milliseconds, the precision of Events.
type moment int64

// lastMoment is the end of the year 9999, past which JSON holds no time.
const lastMoment moment = 253402300799999

func momentOf(t time.Time) moment { return moment(t.UnixMilli()) }

func (m moment) time() time.Time { return time.UnixMilli(int64(m)).UTC() }

// countBy is how many of some items, which are in order of time, are no later than at.
func countBy[T any](items []T, at moment, timeOf func(T) moment) int {
	return sort.Search(len(items), func(i int) bool { return timeOf(items[i]) > at })
}

// lastBy is the last of those, or the zero T.
func lastBy[T any](items []T, at moment, timeOf func(T) moment) (last T) {
	if n := countBy(items, at, timeOf); n > 0 {
		return items[n-1]
	}
	return last
}

// during returns those in (after, until].
func during[T any](items []T, after, until moment, timeOf func(T) moment) []T {
	items = items[countBy(items, after, timeOf):]
	return items[:countBy(items, until, timeOf)]
}
