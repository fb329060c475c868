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

const labelWidth = 10

func labelled(label string, style text.Style, lines []text.Line) []text.Line {
	if len(lines) == 0 {
		return nil
	}
	return text.Beside([]text.Line{style.Of(label)}, labelWidth, lines)
}

// listed is a label with the first few of some names.
func listed(label string, style text.Style, names []string, few, width int) []text.Line {
	return labelled(label, style, text.Soft.Of(words.Some(names, few)).Wrap(width-labelWidth))
}

// heading is the first row of a table.
func heading(titles ...string) [][]text.Line {
	var cells []text.Line
	for _, title := range titles {
		cells = append(cells, text.Faint.Of(title))
	}
	return [][]text.Line{cells}
}

func (s *Scene) bullets(items []string, width int) []text.Line {
	var lines []text.Line
	for _, item := range items {
		lines = append(lines, text.Hang(text.Faint.Of("· "), text.Plain.Of(s.prose(item)), width-labelWidth)...)
	}
	return lines
}

// caveat says so when a finding may no longer hold.
func (s *Scene) caveat(f *event.Finding, width int) []text.Line {
	if !f.Ended.IsZero() {
		return text.Good.Of(fmt.Sprintf("✔ At %s %s %s.", s.when(f.Ended), lasted(f), s.age(f))).Wrap(width)
	}
	if s.Board.Finding(f.ID) == nil {
		if trouble := s.Board.Trouble(f.Context, board.ServiceOf(f.Object)); trouble != "" {
			return Tone(trouble).Of("No longer open, but the Service is still in trouble under another finding.").Wrap(width)
		}
		return text.Soft.Of("No longer open.").Wrap(width)
	}
	if until, current := s.lastSeen(f); !current {
		return text.Warning.Of("◌ Not seen since " + s.when(until) + "; this may have changed.").Wrap(width)
	}
	return nil
}

func (s *Scene) facts(f *event.Finding) text.Line {
	facts := []text.Line{Tone(f.Severity).Of(string(f.Severity)), text.Soft.Of(f.Object.Kind)}
	if f.Cause != "" {
		facts = append(facts, text.Cat(text.Soft.Of("cause "), text.Plain.Of(string(f.Cause))))
	}
	if f.SinceUnknown {
		facts = append(facts, text.Soft.Of("age unknown, first seen "+s.when(f.Since)))
	} else if !f.Since.IsZero() {
		since := "since "
		if f.Estimated {
			since = "since about "
		}
		facts = append(facts, text.Soft.Of(since+s.when(f.Since)+" ("+s.age(f)+")"))
	}
	if f.Count > 1 {
		facts = append(facts, text.Warning.Ofn("flapping: opened %d times", int(f.Count)))
	}
	if left := s.eviction(f); left != "" {
		facts = append(facts, text.Warning.Of("pod eviction "+left))
	}
	if rate := f.Figures.DrainPerSecond; rate > 0 {
		facts = append(facts, text.Soft.Of(fmt.Sprintf("draining %.1f/s", rate)))
	}
	if tier := s.Triage.Tier(f); tier != board.Recent {
		facts = append(facts, text.Soft.Of(map[board.Tier]string{board.Chronic: "chronic", board.Muted: "muted"}[tier]))
	}
	return text.Join(dot, facts...)
}

func (s *Scene) mention(f *event.Finding, from *event.Finding) text.Line {
	var where text.Line
	if f.Context != from.Context {
		where = s.Context(f.Context)
	}
	name := f.Object.Path()
	if isCluster(f) {
		name = s.Name(f.Context)
	}
	return text.Join(space, s.mark(f), where, text.Plain.Of(name+":"), Tone(f.Severity).Of(f.Why()))
}

// causes lists the chain above a finding, from its root down.
func (s *Scene) causes(f *event.Finding, width int) []text.Line {
	if s.Board.Root(f) == f {
		return nil
	}
	var lines []text.Line
	for cause := s.Board.Cause(f); cause != nil; cause = s.Board.Cause(cause) {
		lines = append(lines, s.mention(cause, f).Clip(width-labelWidth))
	}
	slices.Reverse(lines)
	return labelled("Caused by", text.Faint, lines)
}

func (s *Scene) effects(f *event.Finding, width int) []text.Line {
	const most = 12
	effects := s.effectsOf(f)
	var lines []text.Line
	for _, effect := range effects[:min(len(effects), most)] {
		lines = append(lines, s.mention(effect, f).Clip(width-labelWidth))
	}
	if len(effects) > most {
		lines = append(lines, text.Cat(text.Soft.Ofn("and %d more  ", len(effects)-most), s.hint(keys.Incident, "shows them")))
	}
	return labelled("Leads to", text.Faint, lines)
}

func (s *Scene) evidence(f *event.Finding, width int) []text.Line {
	return slices.Concat(labelled("Observed", text.Faint, s.bullets(f.Evidence, width)), labelled("Inferred", text.Faint, s.bullets(f.Inferred, width)))
}

func (s *Scene) advice(f *event.Finding, width int) []text.Line {
	var hints []text.Line
	for _, action := range s.offered(s.Remedial(f)) {
		hints = append(hints, (text.Accent | text.Bold).Of("["+s.Keys.Key(action)+"] "+string(action)+" can fix this."))
	}
	return labelled("Advice", text.Accent, text.Join(space, append(hints, text.Plain.Of(f.Advice))...).Wrap(width-labelWidth))
}

// logLines may hold anything, so they are for the screen only, and never part of what is copied.
func logLines(f *event.Finding, width int) []text.Line {
	var lines []text.Line
	for _, line := range f.LogLines {
		lines = append(lines, text.Hang(text.Faint.Of("│ "), text.Plain.Of(line), width-labelWidth)...)
	}
	return labelled("Log", text.Warning, lines)
}

func fix(f *event.Finding, width int) []text.Line {
	return labelled("Fix", text.Accent, text.Good.Of(f.Fix).Wrap(width-labelWidth))
}

func check(f *event.Finding, width int) []text.Line {
	return labelled("Check", text.Faint, text.Good.Of(f.Check).Wrap(width-labelWidth))
}

func (s *Scene) relations(f *event.Finding, width int) []text.Line {
	const few = 20
	return slices.Concat(listed("Zones", text.Faint, f.Zones, few, width), listed("Served by", text.Faint, s.names(f.ServedBy), few, width),
		listed("Related", text.Faint, words.Each(f.Related, event.Ref.Title), few, width))
}

// sides gathers the contexts that agree on every property, so that thirty clusters make two or three columns. values is by context.
func sides(comparison *event.Comparison) (_ [][]string, values map[string][]string) {
	var contexts []string
	values = map[string][]string{}
	for i, property := range comparison.Properties {
		for _, value := range property.Values {
			if values[value.Context] == nil {
				contexts = append(contexts, value.Context)
				values[value.Context] = make([]string, len(comparison.Properties))
			}
			values[value.Context][i] = value.Value
		}
	}
	if i := slices.Index(contexts, comparison.Winner); i > 0 {
		contexts = slices.Insert(slices.Delete(contexts, i, i+1), 0, comparison.Winner)
	}
	return words.Group(contexts, func(context string) string { return strings.Join(values[context], "\x00") }), values
}

// comparison sets conflicting values side by side, the winner first.
func (s *Scene) comparison(f *event.Finding, width int) []text.Line {
	if f.Comparison == nil {
		return nil
	}
	width -= labelWidth
	rows, winnerShown := [][]text.Line{{nil}}, false
	for _, property := range f.Comparison.Properties {
		rows = append(rows, []text.Line{text.Soft.Of(property.Name)})
	}
	all, values := sides(f.Comparison)
	for _, side := range all {
		title, style := text.Bold.Of(words.Some(s.names(side), 2)), text.Warning
		if side[0] == f.Comparison.Winner {
			title, style, winnerShown = text.Cat(text.Good.Of("★ "), title, text.Good.Of(" wins")), text.Good, true
		}
		rows[0] = append(rows[0], title)
		for i, value := range values[side[0]] {
			rows[i+1] = append(rows[i+1], style.Of(value))
		}
	}
	if len(rows[0]) == 1 {
		rows = rows[1:]
	}
	lines := text.Table(rows, width)
	if winner := f.Comparison.Winner; winner != "" && !winnerShown {
		lines = append(lines, text.Good.Of("★ "+s.Name(winner)+" wins").Wrap(width)...)
	}
	return labelled("Conflict", text.Faint, lines)
}
