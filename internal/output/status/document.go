package status

import (
	"bytes"
	"encoding/json"
	"io"
	"slices"
	"time"

	"sigs.k8s.io/yaml"

	"github.com/kubectl-fleet/kubectl-fleet/internal/model/board"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/safe"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
)

// document is what scripts read. Add to its names, and never change one.
type document struct {
	APIVersion string           `json:"apiVersion"`
	Time       time.Time        `json:"time"`
	Origin     Origin           `json:"origin"`
	Namespace  string           `json:"namespace,omitempty"`
	Clusters   []cluster        `json:"clusters"`
	Incidents  []incident       `json:"incidents"`
	Findings   []*event.Finding `json:"findings"`
}

// envelope begins the documents that answer another question than status does.
type envelope struct {
	APIVersion string    `json:"apiVersion"`
	Time       time.Time `json:"time"`
	Clusters   []cluster `json:"clusters"`
}

func (s *Status) envelope() envelope {
	e := envelope{"fleet/v1", event.Stamp(s.Now), []cluster{}}
	for _, c := range s.clusters() {
		e.Clusters = append(e.Clusters, cluster{c, c.Message, c.Gaps, s.Board.Summary(c.Context)})
	}
	return e
}

// cluster always has a message and gaps, so that a script need not test for them.
type cluster struct {
	*event.Cluster
	Message string         `json:"message"`
	Gaps    []event.Gap    `json:"gaps"`
	Summary *event.Summary `json:"summary,omitempty"`
}

type incident struct {
	ID           string         `json:"id"`
	Root         string         `json:"root"`
	Severity     event.Severity `json:"severity"`
	Headline     string         `json:"headline"`
	Since        time.Time      `json:"since"`
	SinceUnknown bool           `json:"sinceUnknown,omitempty"`
	Chronic      bool           `json:"chronic,omitempty"`
	Muted        bool           `json:"muted,omitempty"`
	// Members holds Root, and the other findings that have no cause. Effects holds the rest.
	Members []string `json:"members"`
	Effects []string `json:"effects"`
	Impact  []impact `json:"impact"`
}

type impact struct {
	event.Impact
	Finding  string    `json:"finding"`
	Eviction time.Time `json:"eviction,omitzero"`
}

func incidentEntry(i board.Incident) incident {
	entry := incident{ID: i.ID, Root: i.Root.ID, Severity: i.Severity, Headline: i.Headline(func(context string) string { return context }),
		Since: i.Began, SinceUnknown: i.BeganUnknown, Chronic: i.Tier == board.Chronic, Muted: i.Tier == board.Muted,
		Members: idsOf(i.Members), Effects: idsOf(i.Effects), Impact: []impact{}}
	slices.Sort(entry.Effects)
	for _, row := range i.Impact() {
		entry.Impact = append(entry.Impact, impact{row.Impact, row.Finding.ID, row.Eviction})
	}
	return entry
}

func idsOf(findings []*event.Finding) []string {
	return words.Each(findings, func(f *event.Finding) string { return f.ID })
}

func (s *Status) document() document {
	e := s.envelope()
	d := document{e.APIVersion, e.Time, s.Origin, s.Namespace, e.Clusters, []incident{}, s.Board.CausesFirst()}
	for _, i := range s.triage().Incidents(s.Board) {
		d.Incidents = append(d.Incidents, incidentEntry(i))
	}
	for i, f := range d.Findings {
		d.Findings[i] = forOutput(f, s.Settings, s.Now)
	}
	return d
}

// WriteJSON prints the fleet/v1 document.
func (s *Status) WriteJSON(w io.Writer) error { return writeJSON(w, s.document()) }

func writeJSON[Document any](w io.Writer, d Document) error {
	var encoded bytes.Buffer
	encoder := newEncoder(&encoded)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(d); err != nil {
		return err
	}
	_, err := w.Write(safe.JSON(encoded.Bytes()))
	return err
}

// WriteYAML prints the document that asJSON would, as YAML.
func WriteYAML(w io.Writer, asJSON func(io.Writer) error) error {
	var encoded bytes.Buffer
	if err := asJSON(&encoded); err != nil {
		return err
	}
	text, err := yaml.JSONToYAML(encoded.Bytes())
	if err != nil {
		return err
	}
	// YAML escapes control characters, but takes bidi controls for printable ones.
	_, err = io.WriteString(w, safe.Lines(string(text)))
	return err
}

func newEncoder(w io.Writer) *json.Encoder {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder
}
