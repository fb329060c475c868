// Package status prints a board, or a stream of events, for a person or a script, and says which
// exit code the board deserves.
package status

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/model/board"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
)

// The exit codes of a status that could run.
const (
	ExitClear    = 0
	ExitFindings = 3
	ExitUnseen   = 4
)

// Origin is where the objects came from.
type Origin string

// The origins.
const (
	FromClusters Origin = "clusters"
	FromFiles    Origin = "files"
	FromDemo     Origin = "demo"
)

// Settings add the user's names for contexts.
type Settings interface {
	board.Settings
	// Name is how a context is shown to a person. JSON and YAML keep the real name.
	Name(context string) string
}

// Status is one look at a board.
type Status struct {
	Board    *board.Board
	Settings Settings
	Origin   Origin
	// Now is the time at which ages are judged.
	Now time.Time
	// FailOn is the least severity that gives ExitFindings.
	FailOn event.Severity
	// Namespace is the only one that was read, if any.
	Namespace string
	// ConnectionFlags are repeated in suggested commands, so that those reach the cluster that was read.
	ConnectionFlags []string
	// SaveCommand saves what a dump lacks.
	SaveCommand string
	// Undecided describes, by context, the suspects that were neither confirmed nor cleared.
	Undecided map[string]string

	// newerThan and older are the age, and the number of findings, that KeepNewerThan left out.
	newerThan time.Duration
	older     int
}

func (s *Status) triage() board.Triage {
	return board.Triage{Now: s.Now, Muted: s.Settings.Muted, Chronic: s.Settings.Chronic}
}

// KeepNewerThan drops the findings that began more than age ago. What an old one has lately caused
// stays, and stands alone.
func (s *Status) KeepNewerThan(age time.Duration) {
	kept := board.New()
	for _, e := range s.Board.Snapshot() {
		if f := e.Finding; e.Type == event.Opened && f.OlderThan(age, s.Now) {
			s.older++
			continue
		} else if e.Type == event.Opened && s.Board.Cause(f) != nil && s.Board.Cause(f).OlderThan(age, s.Now) {
			alone := *f
			alone.CausedBy, e.Finding = "", &alone
		}
		kept.Apply(e)
	}
	s.Board, s.newerThan = kept, age
}

// ExitCode is ExitClear only when nothing counts as a problem and all was seen.
func (s *Status) ExitCode() int {
	for f := range s.Board.All() {
		if f.Severity.Rank() >= s.FailOn.Rank() && !s.Settings.Muted(f, s.Now) {
			return ExitFindings
		}
	}
	if clusters := s.clusters(); len(clusters) == 0 || slices.ContainsFunc(clusters, unseen) {
		return ExitUnseen
	}
	return ExitClear
}

// unseen reports whether a problem could hide in the cluster, in a place that the user counts on.
func unseen(c *event.Cluster) bool {
	if c.SameAs != "" {
		return false
	}
	if !c.State.Seen() || c.State == event.Partial && len(c.Gaps) == 0 {
		return true
	}
	return slices.ContainsFunc(c.Gaps, func(gap event.Gap) bool { return !gap.Accepted && gap.Reason != event.CauseNotInDump })
}

// clusters returns the board's clusters, with what is undecided as a gap.
func (s *Status) clusters() []*event.Cluster {
	clusters := s.Board.Clusters()
	for i, held := range clusters {
		c := markAccepted(held, s.Settings)
		if suspect, undecided := s.Undecided[c.Context]; undecided && c.State.Seen() {
			c.State = event.Partial
			c.Message = cmp.Or(c.Message, "undecided: "+suspect)
			c.Gaps = append(c.Gaps, event.Gap{Resource: "findings", Reason: event.CauseUndecided, Message: suspect})
		}
		clusters[i] = c
	}
	return clusters
}

// markAccepted returns a copy, since the board shares its values.
func markAccepted(held *event.Cluster, settings Settings) *event.Cluster {
	c := *held
	c.Gaps = append([]event.Gap{}, held.Gaps...)
	for i, gap := range c.Gaps {
		c.Gaps[i].Accepted = settings.Accepts(c.Context, gap)
	}
	return &c
}

// forOutput returns a copy that says whether it is muted or chronic, and whose lists are never null in JSON.
func forOutput(held *event.Finding, settings Settings, now time.Time) *event.Finding {
	f := *held
	f.Muted, f.Chronic = settings.Muted(held, now), settings.Chronic(held, now)
	if f.Evidence == nil {
		f.Evidence = []string{}
	}
	if f.Actions == nil {
		f.Actions = []string{}
	}
	return &f
}

// WriteText prints the incidents, the findings as a tree of causes, what was not seen, and a verdict.
func (s *Status) WriteText(w io.Writer, style Style) error {
	t := s.newText(style)
	if s.Origin == FromDemo {
		t.line(span{"DEMO", bold}, span{" a simulated fleet; none of this is real", plain})
	}
	t.findings()
	if style.Wide {
		t.clusterTable()
	}
	t.passedOver()
	t.coverage()
	t.unchecked()
	t.verdict()
	return t.flush(w)
}

// verdict is the last line. It gives an all-clear only when nothing at all went unseen.
func (t *text) verdict() {
	var counts board.Counts
	triage, troubled := t.triage(), false
	for _, f := range t.Board.Findings() {
		tier := triage.Tier(f)
		counts.Add(tier, f.Severity)
		troubled = troubled || tier != board.Muted && f.Severity.Rank() >= min(event.Warning.Rank(), t.FailOn.Rank())
	}
	sight, scope := board.SightOf(t.fleet), board.InNamespace(t.Namespace)
	if t.newerThan > 0 {
		scope += " newer than " + words.Span(t.newerThan)
	}
	v := board.Judge(&counts, sight, troubled, scope)
	sentence := span{fmt.Sprintf("%s%s. Fully seen: %d of %s.", v.Lead, v.Tally, sight.Whole, words.Count(sight.Total, "cluster")), bold}
	switch v.Standing {
	case board.Clear:
		sentence = span{"✔ " + sentence.text, green}
	case board.Unseen:
		sentence.tone = yellow
	}
	if t.older > 0 {
		sentence.text += " Left out: " + words.Count(t.older, "older finding") + "."
	}
	if !troubled && sight.Seen > 0 {
		sentence.text += " " + t.Board.Checked()
	}
	t.remark(sentence)
}

// text is a page about one Status.
type text struct {
	*Status
	page
	fleet []*event.Cluster
	name  func(context string) string
	rows  []row
	// estimated and ageless are set once a row has such an age.
	estimated, ageless bool
	// news is set when something above info is neither chronic nor muted. What is chronic then keeps to its row.
	news bool
}

func (s *Status) newText(style Style) *text {
	t := &text{Status: s, page: page{Style: style}, fleet: s.clusters(), name: s.Settings.Name}
	if !style.Wide {
		t.name = s.Board.ContextNames(s.Settings.Name)
	}
	return t
}
