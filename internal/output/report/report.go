// Package report turns a recording into a draft postmortem.
package report

import (
	"bufio"
	"encoding/json"
	"io"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/model/board"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/safe"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
)

// Report is all that the three formats say. Its JSON names are for scripts: add to them, and never change one.
type Report struct {
	APIVersion string    `json:"apiVersion"`
	Kind       string    `json:"kind"`
	From       time.Time `json:"from"`
	Until      time.Time `json:"until"`
	Redacted   bool      `json:"redacted,omitempty"`
	Summary    Summary   `json:"summary"`
	Clusters   []Cluster `json:"clusters"`
	// Incidents began, or spread to another cluster, while recording; AlreadyWrong did not.
	Incidents    []*Incident `json:"incidents"`
	AlreadyWrong []*Incident `json:"alreadyWrong"`
	Timeline     []Entry     `json:"timeline"`
	Services     []Service   `json:"services"`
	Lag          []Lag       `json:"lag"`
	Actions      []*Action   `json:"actions"`
	Notes        []Note      `json:"notes"`
	StillOpen    []Problem   `json:"stillOpen"`
	Gaps         []*Gap      `json:"gaps"`
	Damage       []string    `json:"damage"`

	// scope says in words what the report was narrowed to, and single that this is one incident.
	scope  string
	single bool
	remark string
	// background is set in a foreground, to the incidents that it leaves out.
	background []*Incident
	name       func(context string) string
	problems   []*Problem
	lagCharts  map[string]*lagChart
}

// Summary counts problems by the worst severity that they reached, and tells the story in a few sentences.
type Summary struct {
	Text      []string `json:"text"`
	Incidents int      `json:"incidents"`
	Critical  int      `json:"critical"`
	Warning   int      `json:"warning"`
	Info      int      `json:"info"`
	// Chronic and Muted problems are in no other count.
	Chronic int `json:"chronic"`
	Muted   int `json:"muted"`
}

// Cluster is a context that was recorded.
type Cluster struct {
	Context string `json:"context"`
	Server  string `json:"server,omitempty"`
}

// Incident is a problem with no known cause, those like it, and all that they caused.
type Incident struct {
	// ID is the one that status and the metrics give it. A later incident on the same subject has it again.
	ID       string         `json:"id"`
	Headline string         `json:"headline"`
	Severity event.Severity `json:"severity"`
	Span
	Chronic bool     `json:"chronic,omitempty"`
	Muted   bool     `json:"muted,omitempty"`
	Members []string `json:"members"`
	// HealthyIn lists the other contexts in which Root's Service had all its pods throughout.
	HealthyIn []string `json:"healthyIn,omitempty"`
	Impact    []Impact `json:"impact"`
	Root      *Problem `json:"root"`
	// Alike holds the other members.
	Alike []*Problem `json:"alike,omitempty"`

	// problems holds every member and effect, causes first.
	problems []*Problem
	edits    []edit
	told     board.Incident
}

// Span is how long something lasted, as far as it was seen.
type Span struct {
	// AlreadyWrong is set when it was so when recording began. Began is then set only for an incident that provably began just before.
	AlreadyWrong bool      `json:"alreadyWrong,omitempty"`
	Began        time.Time `json:"began,omitzero"`
	// Estimated is set when Began comes from the cluster's own timestamps.
	Estimated bool `json:"beganEstimated,omitempty"`
	// Ended is absent while it is still open. With EndUnobserved, it is when it was found gone.
	Ended         time.Time `json:"ended,omitzero"`
	EndUnobserved bool      `json:"endUnobserved,omitempty"`
	// Continued is set when an incident ended because its findings went on in another.
	Continued bool `json:"continued,omitempty"`
}

// Problem is a finding through its life, as it read at its worst.
type Problem struct {
	Finding *event.Finding `json:"finding"`
	Span
	Noticed time.Time `json:"noticed"`
	// Became is the reason under which the problem went on after Ended, as when a silent node is confirmed lost.
	Became event.Reason `json:"became,omitempty"`
	// Times is how often it opened, when it flapped.
	Times   int        `json:"times,omitempty"`
	Effects []*Problem `json:"effects,omitempty"`

	latest *event.Finding
	// since is the finding's first Since, which moves on when it gets worse.
	since    time.Time
	incident *Incident
	// fleeting is set when it lasted only a moment, and repeat when it is the later part of another problem.
	fleeting, repeat bool
	periods          []period
	// openings has one reading for each period, and steps one for each new severity or cause.
	openings, steps []reading
	changes         []event.Change
	offered         []string
	causeID         string
	linkedAt        time.Time
	cause           *Problem
	// earlier is what this problem was before.
	earlier *Problem
	// countedBefore is the part of the finding's Count that belongs to earlier problems.
	countedBefore int
}

// Entry is one line of the timeline.
type Entry struct {
	Time     time.Time      `json:"time"`
	Type     string         `json:"type"`
	Context  string         `json:"context,omitempty"`
	Severity event.Severity `json:"severity,omitempty"`
	Text     string         `json:"text"`
	// Folded is set for an entry about a chronic or muted problem.
	Folded bool `json:"folded,omitempty"`

	// like is shared by entries that one line can stand for.
	like string
	// key is set for an entry that even a short timeline keeps.
	key bool
}

// Service is a Service that had a warning or worse, on itself or on its export.
type Service struct {
	Context   string         `json:"context"`
	Namespace string         `json:"namespace"`
	Name      string         `json:"name"`
	Severity  event.Severity `json:"severity"`
	Reasons   []event.Reason `json:"reasons"`
	From      time.Time      `json:"from"`
	// Exposed counts overlapping problems once, and only within the report's times. For Unobserved
	// of it the cluster was not seen, and may have been well.
	Exposed      Seconds `json:"exposedSeconds"`
	Unobserved   Seconds `json:"unobservedSeconds,omitempty"`
	AlreadyWrong bool    `json:"alreadyWrong,omitempty"`
	StillExposed bool    `json:"stillExposed,omitempty"`
}

// Lag gives upper bounds on how long one cluster took to publish endpoint changes.
type Lag struct {
	Context string  `json:"context"`
	Changes int     `json:"changes"`
	P50     Seconds `json:"p50Seconds"`
	P90     Seconds `json:"p90Seconds"`
	P99     Seconds `json:"p99Seconds"`
	Max     Seconds `json:"maxSeconds"`
}

// Action is a write that the operator made, with its last outcome.
type Action struct {
	event.Action
	// Recovered is when recovery was verified or, later than the action waited, when its findings cleared.
	Recovered      time.Time `json:"recovered,omitzero"`
	TimeToRecovery Seconds   `json:"timeToRecoverySeconds,omitempty"`
}

// Note is a remark that the operator typed.
type Note struct {
	Time time.Time `json:"time"`
	Text string    `json:"text,omitempty"`
}

// Gap is a time when a cluster or, if Resource is set, one resource in it was not observed.
type Gap struct {
	Context  string      `json:"context"`
	Resource string      `json:"resource,omitempty"`
	From     time.Time   `json:"from"`
	Until    time.Time   `json:"until"`
	State    event.State `json:"state"`
	Cause    event.Cause `json:"cause,omitempty"`
	Message  string      `json:"message,omitempty"`
}

// Seconds is a duration as JSON holds it.
type Seconds float64

func seconds(d time.Duration) Seconds { return Seconds(d.Milliseconds()) / 1000 }

func (s Seconds) String() string {
	return words.Elapsed(time.Duration(float64(s) * float64(time.Second)))
}

// Write writes the report as "html", "json" or else Markdown.
func (r *Report) Write(w io.Writer, format string) error {
	write, out := r.WriteMarkdown, bufio.NewWriter(w)
	switch format {
	case "html":
		write = r.WriteHTML
	case "json":
		write = r.WriteJSON
	}
	if err := write(out); err != nil {
		return err
	}
	return out.Flush()
}

// WriteJSON writes the whole report, however long.
func (r *Report) WriteJSON(w io.Writer) error {
	encoded, err := json.MarshalIndent(r, "", "  ")
	if err != nil {
		return err
	}
	_, err = w.Write(append(safe.JSON(encoded), '\n'))
	return err
}
