package panes

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kubectl-fleet/kubectl-fleet/internal/model/board"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
	"github.com/kubectl-fleet/kubectl-fleet/tui/internal/keys"
	"github.com/kubectl-fleet/kubectl-fleet/tui/internal/text"
)

// coverage counts clusters by how much of one pane they show.
type coverage struct {
	whole                    []string
	partial, loading, unseen int
}

// Hidden is what a pane cannot see for one reason, in all clusters.
type Hidden struct {
	Reason   event.Cause
	Contexts []string
	gaps     []event.Gap
}

func cover(clusters []*event.Cluster, pane event.Pane) (coverage, []*Hidden) {
	var c coverage
	var hidden []*Hidden
	for _, cluster := range clusters {
		if cluster.State == event.Connecting {
			c.loading++
			continue
		}
		if !cluster.State.Seen() {
			c.unseen++
			continue
		}
		whole := true
		for _, gap := range cluster.Gaps {
			if slices.Contains(gap.Panes, pane) {
				hidden, whole = addGap(hidden, cluster.Context, gap), false
			}
		}
		if whole {
			c.whole = append(c.whole, cluster.Context)
		} else {
			c.partial++
		}
	}
	return c, hidden
}

func addGap(all []*Hidden, context string, gap event.Gap) []*Hidden {
	i := slices.IndexFunc(all, func(h *Hidden) bool { return h.Reason == gap.Reason })
	if i < 0 {
		i, all = len(all), append(all, &Hidden{Reason: gap.Reason})
	}
	h := all[i]
	if !slices.Contains(h.Contexts, context) {
		h.Contexts = append(h.Contexts, context)
	}
	if !slices.ContainsFunc(h.gaps, func(g event.Gap) bool { return g.Resource == gap.Resource && g.Group == gap.Group }) {
		h.gaps = append(h.gaps, gap)
	}
	return all
}

// tellAlike words only the reason that some gaps share, and the first few of their resources.
func tellAlike(gaps []event.Gap, few int) string {
	return event.Gap{Reason: gaps[0].Reason}.Tell(words.Some(event.Resources(gaps), few))
}

func (s *Scene) hiddenRow(h *Hidden, width int) text.Line {
	where := text.Soft.Of(words.Some(s.names(h.Contexts), 1)).Elide(max(width/5, 12))
	line := text.Cat(text.Warning.Of("◌ "), where, text.Space(2), text.Warning.Of(tellAlike(h.gaps, 2)))
	if rule := h.gaps[0].Rule; rule != "" {
		line = text.Cat(line, dot, text.Soft.Of("needs "+rule))
	}
	return line
}

func (s *Scene) hiddenDetail(h *Hidden, width int) []text.Line {
	lines := text.Plain.Of(fmt.Sprintf("This pane is incomplete for %s. Problems there would not show.",
		words.Some(s.names(h.Contexts), 12))).Wrap(width)
	for _, gap := range h.gaps {
		lines = append(lines, s.gapLines(gap, width)...)
	}
	return append(lines, text.Warning.Of(board.NamespaceHint([]*event.Cluster{{Gaps: h.gaps}}, s.Namespace)).Wrap(width)...)
}

func (s *Scene) gapLines(gap event.Gap, width int) []text.Line {
	told := gap.Tell(strings.TrimSuffix(gap.Resource+"."+gap.Group, "."))
	facts := []text.Line{text.Warning.Of(told)}
	if !gap.Since.IsZero() {
		facts = append(facts, text.Soft.Of("data "+s.ago(gap.Since)+" old"))
	}
	if gap.Rule != "" {
		facts = append(facts, text.Cat(text.Soft.Of("needs "), text.Plain.Of(gap.Rule)))
	} else if gap.Reason != event.CauseNotInDump && !strings.Contains(told, gap.Message) {
		facts = append(facts, text.Soft.Of(gap.Message))
	}
	if !gap.NextRetry.IsZero() {
		facts = append(facts, text.Soft.Of("retry "+s.retry(gap.NextRetry)))
	}
	return text.Hang(text.Warning.Of("◌ "), text.Join(dot, facts...), width)
}

// calm is the line of a pane without open findings. It says "well" only of what was seen.
func (s *Scene) calm(l *List) text.Line {
	c := l.coverage
	var parts []text.Line
	switch {
	case l.old() == 0 && (l.outside > 0 || len(s.Query) > 0):
		why := "no match"
		if len(l.overview) > 0 && l.overview[0].Found.Name != "" {
			why = "no finding matches"
		}
		if l.scope == (Scope{Incident: l.scope.Incident}) {
			why = "nothing of this incident"
		}
		parts = append(parts, text.Soft.Of(why))
		if l.outside > 0 {
			parts = append(parts, s.hint(keys.Back, fmt.Sprintf("shows %d more", l.outside)))
		}
	case l.old() > 0:
		parts = append(parts, text.Soft.Of("nothing new"))
	case len(c.whole) > 0:
		where := words.Count(len(c.whole), "cluster")
		if len(c.whole) == 1 {
			where = s.Name(c.whole[0])
		}
		parts = append(parts, text.Cat(text.Good.Of("✔ "), text.Soft.Of(s.wellness(l)+" in "+where)))
	case c.partial > 0:
		parts = append(parts, text.Soft.Of("nothing found in the part that is seen"))
	}
	if c.loading > 0 {
		parts = append(parts, text.Accent.Of("… loading "+words.Count(c.loading, "cluster")))
	}
	if c.unseen > 0 {
		parts = append(parts, text.Warning.Of("◌ "+words.Count(c.unseen, "cluster")+" not seen"))
	}
	if len(parts) == 0 {
		return text.Accent.Of("… waiting for clusters")
	}
	return text.Join(dot, parts...)
}

func (s *Scene) wellness(l *List) string {
	switch l.Pane {
	case event.Exports:
		if len(l.overview) == 0 && l.scope == (Scope{}) {
			return "nothing exported"
		}
		return "no failing export"
	case event.Endpoints:
		return "no Service in trouble"
	case event.Volumes:
		return "no stuck volume"
	}
	return "no lost node"
}
