package panes

import (
	"fmt"
	"slices"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/model/board"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
	"github.com/kubectl-fleet/kubectl-fleet/tui/internal/keys"
	"github.com/kubectl-fleet/kubectl-fleet/tui/internal/text"
)

// statesWorstFirst puts first what the user can and must mend.
var statesWorstFirst = []event.State{event.LoginNeeded, event.Unreachable, event.Stale, event.Partial, event.Connecting, event.Live}

func stateLook(state event.State) (symbol string, style text.Style) {
	switch state {
	case event.Live:
		return "✔", text.Good
	case event.Connecting:
		return "…", text.Accent
	case event.Unreachable:
		return "✖", text.Critical
	case event.LoginNeeded:
		return "▲", text.Warning
	}
	return "◌", text.Warning
}

func stateLine(state event.State) text.Line {
	symbol, style := stateLook(state)
	return style.Of(symbol + " " + string(state))
}

// states groups the clusters, leaving out contexts that repeat another.
func (s *Scene) states() (states map[event.State][]*event.Cluster, total int) {
	states = map[event.State][]*event.Cluster{}
	for _, cluster := range s.Board.Clusters() {
		if cluster.SameAs == "" {
			states[cluster.State] = append(states[cluster.State], cluster)
			total++
		}
	}
	return states, total
}

// Coverage says how much of the fleet is seen, in the fullest form that fits width.
func (s *Scene) Coverage(width int) text.Line {
	states, total := s.states()
	if s.Saved {
		return text.Bold.Of(words.Count(total, "cluster"))
	}
	live, style := len(states[event.Live]), text.Plain
	if live == total && total > 0 {
		style = text.Good
	}
	head := (style | text.Bold).Of(fmt.Sprintf("%d/%d live", live, total))
	full, counted := head, head
	for _, state := range statesWorstFirst[:len(statesWorstFirst)-1] {
		clusters := states[state]
		if len(clusters) == 0 {
			continue
		}
		standing := string(state)
		if state == event.LoginNeeded {
			standing = words.Agree(len(clusters), "needs login", "need login")
		}
		_, style := stateLook(state)
		part := style.Of(fmt.Sprintf("%d %s", len(clusters), standing))
		counted = text.Cat(counted, dot, part)
		if only := clusters[0]; len(clusters) == 1 {
			part = style.Of(s.Name(only.Context) + " " + standing)
			if lost := state == event.Unreachable || state == event.Stale; lost && !only.Since.IsZero() {
				part = text.Cat(part, text.Soft.Of(" "+wholeMinutes(s.Now.Sub(only.Since))))
			}
		}
		full = text.Cat(full, dot, part)
	}
	for _, line := range []text.Line{full, counted} {
		if line.Width() <= width {
			return line
		}
	}
	return text.Cat(head, dot, text.Warning.Ofn("%d not fully seen", total-live))
}

// wholeMinutes keeps a dead context from redrawing the screen every second.
func wholeMinutes(d time.Duration) string {
	switch {
	case d < time.Minute:
		return "<1m"
	case d < time.Hour:
		return fmt.Sprintf("%dm", int(d.Minutes()))
	}
	return words.Running(d)
}

// ClustersWorstFirst lists every context.
func (s *Scene) ClustersWorstFirst() []*event.Cluster {
	clusters := s.Board.Clusters()
	slices.SortStableFunc(clusters, func(a, b *event.Cluster) int {
		return slices.Index(statesWorstFirst, a.State) - slices.Index(statesWorstFirst, b.State)
	})
	return clusters
}

// LeastSeen returns the context that most needs attention, or "" when all are live.
func (s *Scene) LeastSeen() string {
	for _, cluster := range s.ClustersWorstFirst() {
		if cluster.State != event.Live && cluster.SameAs == "" {
			return cluster.Context
		}
	}
	return ""
}

// ClusterTable draws a heading, and a line for each cluster.
func (s *Scene) ClusterTable(clusters []*event.Cluster, width int) []text.Line {
	rows := heading("CONTEXT", "STATE", "DATA", "RETRY", "CAUSE")
	for _, c := range clusters {
		state, retry := stateLine(c.State), text.Faint.Of("-")
		if c.SameAs != "" {
			state = text.Faint.Of("= duplicate")
		}
		if !c.NextRetry.IsZero() {
			retry = text.Soft.Of(s.retry(c.NextRetry))
		} else if c.State == event.LoginNeeded {
			retry = s.hint(keys.Login, "login")
		}
		rows = append(rows, []text.Line{s.Context(c.Context), state, text.Soft.Of(s.dataAge(c)), retry, s.cause(c).Clip(width / 2)})
	}
	return text.Table(rows, width)
}

func (s *Scene) retry(at time.Time) string {
	if wait := at.Sub(s.Now); wait >= time.Second {
		return "in " + s.running(wait)
	}
	return "now"
}

func (s *Scene) dataAge(c *event.Cluster) string {
	switch {
	case c.SameAs != "":
		return "-"
	case s.Saved:
		return "saved"
	case c.State.Seen():
		return "current"
	case c.LastSeen.IsZero():
		return "none"
	}
	return s.ago(c.LastSeen) + " old"
}

func (s *Scene) cause(c *event.Cluster) text.Line {
	switch {
	case c.SameAs != "":
		return text.Soft.Of("same cluster as " + s.Name(c.SameAs))
	case c.State == event.Partial && len(c.Gaps) > 0:
		alike := words.Group(c.Gaps, func(g event.Gap) event.Cause { return g.Reason })[0]
		return text.Plain.Of(tellAlike(alike, 3))
	case c.Cause != "":
		return text.Plain.Of(c.Cause.Plainly())
	case c.Message == "" && len(c.Unchecked) > 0:
		return text.Faint.Of("not checked: " + words.Some(event.Resources(c.Unchecked), 3))
	}
	return text.Soft.Of(c.Message)
}

// Connection tells all that is known of how a cluster is reached.
func (s *Scene) Connection(c *event.Cluster, width int) []text.Line {
	state := stateLine(c.State)
	if !c.Since.IsZero() && !s.Saved {
		state = text.Cat(state, text.Soft.Of(" since "+s.when(c.Since)))
	}
	var realName text.Line
	if s.Name(c.Context) != c.Context {
		realName = text.Soft.Of("context " + c.Context)
	}
	lines := text.Join(dot, state, realName, text.Soft.Of(c.Server)).Wrap(width)
	lines = append(lines, text.Plain.Paragraphs(c.Message, width)...)
	for _, gap := range c.Gaps {
		lines = append(lines, s.gapLines(gap, width)...)
	}
	lines = append(lines, text.Warning.Of(board.NamespaceHint([]*event.Cluster{c}, s.Namespace)).Wrap(width)...)
	if len(c.Unchecked) > 0 {
		lines = append(lines, text.Soft.Of("More could be checked with these, which are optional:").Wrap(width)...)
	}
	for _, gap := range c.Unchecked {
		for _, line := range s.gapLines(gap, width) {
			lines = append(lines, line.Dimmed())
		}
	}
	if summary := s.Board.Summary(c.Context); summary != nil {
		if len(c.Gaps) == 0 {
			lines = append(lines, text.Soft.Of(words.Join(" · ", words.Count(summary.Nodes().Total(), "node"), words.Count(summary.Pods, "pod"),
				words.Count(summary.Services, "Service"), words.Count(summary.Claims, "claim"))).Wrap(width)...)
		}
		if summary.NoHeartbeats {
			lines = append(lines, text.Soft.Of("Its nodes have no Leases, so one that goes silent cannot be seen early.").Wrap(width)...)
		}
	}
	return lines
}

// unseen names the clusters that are out of sight: all of them, or only one context's.
func (s *Scene) unseen(only string) (names []string) {
	for _, cluster := range s.Board.Clusters() {
		if !cluster.State.Seen() && cluster.SameAs == "" && (only == "" || only == cluster.Context) {
			names = append(names, s.Name(cluster.Context))
		}
	}
	return names
}
