// Package forecast holds the questions and answers of what-if as plain data, for the screen and the text outputs alike.
package forecast

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
)

// Kind is what is lost.
type Kind string

// The kinds.
const (
	Zone    Kind = "zone"
	Node    Kind = "node"
	Cluster Kind = "cluster"
)

// Question asks what the loss of some zones, nodes or clusters would do.
type Question struct {
	Kind Kind
	// Names are lost together, in each cluster that has any of them. With none, each is lost in turn.
	Names []string
	// Context, if it is set, is the only one in which anything is lost.
	Context string
	// Drain empties the nodes in good order. Otherwise they stop answering.
	Drain bool
}

// Answer has a scenario for each loss, worst first.
type Answer struct {
	Scenarios []Scenario
	// Missing are the names that no cluster in sight has, and Known those that there are, if any is missing.
	Missing, Known []string
	// Unseen says, by context, what could not be read and so limits the answer.
	Unseen map[string][]string
}

// Scenario is one loss in one cluster.
type Scenario struct {
	Context string   `json:"context"`
	Kind    Kind     `json:"kind"`
	Names   []string `json:"names"`
	// Nodes and Pods count what is lost, without the pods that belong to their node.
	Nodes    int       `json:"nodes"`
	Pods     int       `json:"pods"`
	Impact   []Impact  `json:"impact"`
	Blockers []Blocker `json:"blockers"`
	// Warning is about the cluster as a whole.
	Warning string `json:"warning,omitempty"`
}

// Impact is an incident's, with the words. State and Ready are for the moment of the loss.
type Impact struct {
	event.Impact
	// Returning is how many of the lost pods are sure to come back.
	Returning int `json:"returning"`
	// Why explains an outlook other than recovers.
	Why string `json:"why,omitempty"`
	// Remedy is the smallest change after which this loss would not take it down, or leave it stuck.
	Remedy string `json:"remedy,omitempty"`
	// Callers are the workloads that name it, when it goes down.
	Callers []event.Ref `json:"callers,omitempty"`
}

// Blocker is a budget or a pod at which a drain would stop.
type Blocker struct {
	Object event.Ref          `json:"object"`
	Cause  event.FindingCause `json:"cause"`
	// Pods are those that would stay.
	Pods   []event.Ref `json:"pods"`
	Why    string      `json:"why"`
	Remedy string      `json:"remedy"`
}

// Title is "zone a", or "nodes n1 and n2".
func (s *Scenario) Title() string {
	return words.Agree(len(s.Names), string(s.Kind), string(s.Kind)+"s") + " " + words.List(s.Names)
}

// Headline is "If zone a in eu-1 is lost: 3 down, 2 degraded". The function name gives a context's name for display.
func (s *Scenario) Headline(q Question, name func(context string) string) string {
	title := s.Title() + " in " + name(s.Context)
	if s.Kind == Cluster {
		title = "cluster " + name(s.Context)
	}
	return fmt.Sprintf("If %s %s %s: %s", title, words.Agree(len(s.Names), "is", "are"), q.Fate(), s.Tally())
}

// Severity is critical for an alarming loss, a warning for one that degrades, and otherwise empty.
func (s *Scenario) Severity() event.Severity {
	switch tally := s.Tally(); {
	case tally.Alarming():
		return event.Critical
	case tally.Degraded > 0 || s.Warning != "":
		return event.Warning
	}
	return ""
}

// Limits has a sentence for each context in Unseen.
func (a *Answer) Limits(name func(context string) string) []string {
	return words.Each(slices.Sorted(maps.Keys(a.Unseen)), func(context string) string {
		return name(context) + ": " + words.List(a.Unseen[context]) + " could not be read, so this answer leaves out what depends on them."
	})
}

// Fate is "lost" or "drained".
func (q Question) Fate() string {
	if q.Drain {
		return "drained"
	}
	return "lost"
}

// Tally counts a scenario's rows. Each is in one of the first three.
type Tally struct {
	// StaysDown goes down, is not sure to come back, and is served from no other cluster. Down is the rest that goes down.
	StaysDown, Down, Degraded int
	// Stuck are the degraded ones that stay so.
	Stuck, Blockers int
}

// Tally counts the rows.
func (s *Scenario) Tally() Tally {
	t := Tally{Blockers: len(s.Blockers)}
	for i := range s.Impact {
		switch row := &s.Impact[i]; {
		case row.staysDown():
			t.StaysDown++
		case row.State == event.Down:
			t.Down++
		default:
			if t.Degraded++; row.Outlook == event.Stuck {
				t.Stuck++
			}
		}
	}
	return t
}

func (i *Impact) staysDown() bool {
	return i.State == event.Down && i.Outlook != event.Recovers && i.Returning == 0 && len(i.ServedBy) == 0
}

// Alarming reports whether anything goes down, or a drain would block.
func (t Tally) Alarming() bool { return t.StaysDown+t.Down+t.Blockers > 0 }

// String reads like "3 down (1 may stay down), 2 degraded, 1 blocker".
func (t Tally) String() string {
	var parts []string
	count := func(n int, what string, some int, which string) {
		if some > 0 {
			what += fmt.Sprintf(" (%d %s)", some, which)
		}
		if n > 0 {
			parts = append(parts, fmt.Sprint(n, " ", what))
		}
	}
	count(t.StaysDown+t.Down, "down", t.StaysDown, "may stay down")
	count(t.Degraded, "degraded", t.Stuck, "stuck")
	count(t.Blockers, words.Agree(t.Blockers, "blocker", "blockers"), 0, "")
	return cmp.Or(strings.Join(parts, ", "), "nothing is affected")
}

// Prospect says what happens if nobody acts: "recovers", or "stuck: its volume is in zone a".
func (i *Impact) Prospect() string {
	outlook := string(i.Outlook)
	if i.Outlook != event.Recovers && i.Returning > 0 {
		outlook = fmt.Sprintf("%d %s back, the rest %s", i.Returning, words.Agree(i.Returning, "comes", "come"), outlook)
	}
	return words.Join(": ", outlook, i.Why)
}

// Note is a sentence under a row. Its text may be empty.
type Note struct{ Label, Text string }

// Notes says who serves it, who suffers, and what would help. The function list shortens a list to the view's room.
func (i *Impact) Notes(name func(context string) string, list func([]string) string) []Note {
	return []Note{{"Still served by: ", list(words.Each(i.ServedBy, name))}, {"Called by: ", list(words.Each(i.Callers, event.Ref.Short))}, {"Remedy: ", i.Remedy}}
}

// Tell says why the drain stops, and which pods would stay.
func (b *Blocker) Tell(list func([]string) string) string {
	why := b.Object.Short() + ": " + b.Why + "."
	if b.Object.Kind != "Pod" {
		why += " It holds " + list(words.Each(b.Pods, event.Ref.Short)) + "."
	}
	return why
}

// Sort puts the worst first, among the scenarios and within each.
func Sort(scenarios []Scenario) {
	rank := func(i *Impact) int {
		return slices.Index([]bool{i.staysDown(), i.State == event.Down, i.Outlook == event.Stuck, i.Outlook != event.Recovers, true}, true)
	}
	type ranked struct {
		Scenario
		Tally
	}
	all := make([]ranked, len(scenarios))
	for i, s := range scenarios {
		slices.SortFunc(s.Impact, func(a, b Impact) int {
			return cmp.Or(rank(&a)-rank(&b), len(b.Callers)-len(a.Callers), cmp.Compare(a.Object.Namespace, b.Object.Namespace),
				cmp.Compare(a.Object.Name, b.Object.Name), cmp.Compare(a.Object.Kind, b.Object.Kind))
		})
		all[i] = ranked{s, s.Tally()}
	}
	slices.SortFunc(all, func(a, b ranked) int {
		return cmp.Or(b.StaysDown-a.StaysDown, b.Down-a.Down, b.Tally.Blockers-a.Tally.Blockers, b.Stuck-a.Stuck, b.Degraded-a.Degraded,
			cmp.Compare(a.Context, b.Context), slices.Compare(a.Names, b.Names))
	})
	for i := range all {
		scenarios[i] = all[i].Scenario
	}
}
