// Package preview words what an action will do, once, for the command and the screen to style.
package preview

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/plan"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
)

// Tone says how a line should look.
type Tone int

// The tones.
const (
	Plain Tone = iota
	Heading
	Good
	Caution
	Bad
	// Hint is what to do instead.
	Hint
	// Verbatim is a command or a manifest, which may have several lines and must stay fit to paste.
	Verbatim
)

// Line is one paragraph. Its text is as the cluster gave it, and not yet safe for a terminal.
type Line struct {
	Tone Tone
	// Label, if there is one, ends with a colon, or is a step's number.
	Label, Text string
}

func (l Line) String() string { return words.Join(" ", l.Label, l.Text) }

// Verdict says whether the action helps, why it is refused, and what to do instead.
func Verdict(p plan.Preview) (lines []Line) {
	v := p.Verdict
	if v.Why != "" {
		tone := map[plan.Judgement]Tone{plan.Helps: Good, plan.Useless: Caution, plan.Unknown: Caution, plan.Harmful: Bad, plan.Impossible: Bad}[v.Judgement]
		lines = append(lines, Line{tone, "Verdict:", fmt.Sprintf("%s. %s", v.Judgement, v.Why)})
	}
	if p.Refusal != "" && (v.Why == "" || !strings.Contains(p.Refusal, strings.TrimSuffix(v.Why, "."))) {
		lines = append(lines, Line{Bad, "Refused:", p.Refusal})
	}
	if v.Instead != "" {
		lines = append(lines, Line{Hint, "Instead:", v.Instead})
	}
	return lines
}

// Cautions are the warnings, and the pods that will restart.
func Cautions(p plan.Preview) (lines []Line) {
	const mostPods = 12
	for _, warning := range p.Warnings {
		lines = append(lines, Line{Caution, "Warning:", warning})
	}
	if len(p.Restarts) > 0 {
		lines = append(lines, Line{Caution, "Pods that will restart:", words.ListAtMost(p.Restarts, mostPods)})
	}
	return lines
}

// Appendix is the manifest that would help, and the commands that do the same.
func Appendix(p plan.Preview) (lines []Line) {
	if p.Advice != "" {
		lines = append(lines, Line{}, Line{Tone: Heading, Text: "Advice:"}, Line{Tone: Verbatim, Text: strings.TrimSuffix(p.Advice, "\n")})
	}
	if p.Equivalent != "" && p.Refusal == "" {
		lines = append(lines, Line{}, Line{Tone: Heading, Text: "The same with kubectl:"}, Line{Tone: Verbatim, Text: p.Equivalent})
	}
	return lines
}

// Zone is one row of the zone picker: whether the workload fits, how many nodes are usable, and which volumes are there.
func Zone(z plan.ZoneChoice) (fits, nodes, volumes string) {
	const mostVolumes = 3
	if fits = "does not fit"; z.Works {
		fits = "fits"
	}
	if volumes = "no volume"; len(z.Volumes) > 0 {
		volumes = words.Count(len(z.Volumes), "volume") + ": " + words.ListAtMost(z.Volumes, mostVolumes)
	}
	return fits, fmt.Sprintf("%d of %s usable", z.UsableNodes, words.Count(z.Nodes, "node")), volumes
}

func zones(p plan.Preview) (lines []Line) {
	width := 0
	for _, z := range p.Zones {
		width = max(width, len(z.Zone))
	}
	for _, z := range p.Zones {
		mark := " "
		if z.Zone == p.Request.Zone {
			mark = ">"
		}
		fits, nodes, volumes := Zone(z)
		lines = append(lines, Line{Text: fmt.Sprintf("%s %-*s  %-12s  %s, %s", mark, width, z.Zone, fits, nodes, volumes)})
	}
	return lines
}

// Diff gives each line of a write its tone.
func Diff(diff string) (lines []Line) {
	for line := range strings.Lines(diff) {
		lines = append(lines, Line{Tone: map[byte]Tone{'+': Good, '-': Bad}[line[0]], Text: strings.TrimSuffix(line, "\n")})
	}
	return lines
}

func steps(p plan.Preview) (lines []Line) {
	for i, step := range p.Steps {
		lines = append(lines, Line{Heading, fmt.Sprintf("%d.", i+1), step.Description})
		lines = append(lines, Diff(step.Diff)...)
		if step.Problem != "" {
			lines = append(lines, Line{Bad, "Problem:", step.Problem})
		}
	}
	return lines
}

// Writes has a part for the steps of an action, or one for each member of a group.
func Writes(p plan.Preview) [][]Line {
	parts := [][]Line{steps(p)}
	for _, member := range p.Members {
		if member.Refusal != "" {
			member.Steps, member.Warnings, member.Restarts, member.Title = nil, nil, nil, "Left out: "+member.Title
		}
		parts = append(parts, slices.Concat(heading(member), Cautions(member), steps(member)))
	}
	return parts
}

// Checks says that the writes would go through, if they would.
func Checks(p plan.Preview) []Line {
	if len(p.Steps)+len(p.Members) == 0 || p.Refusal != "" {
		return nil
	}
	return []Line{{Text: "Every step is permitted, and passed the server's dry run."}}
}

// Whole is all of a preview, of one action or of a group, with an empty Line between its parts.
func Whole(p plan.Preview) []Line {
	closing := append(Checks(p), Cautions(p)...)
	if p.CanNudge && !p.Request.Nudge && p.Verdict.Judgement == plan.Helps {
		closing = append(closing, Line{Hint, "Gentler:", "--nudge has this controller look again, and deletes nothing."})
	}
	lines := heading(p)
	for _, part := range slices.Concat([][]Line{zones(p)}, Writes(p), [][]Line{closing}) {
		if len(part) > 0 {
			lines = append(append(lines, Line{}), part...)
		}
	}
	return append(lines, Appendix(p)...)
}

func heading(p plan.Preview) []Line {
	lines := []Line{{Tone: Heading, Text: p.Title}}
	if where := p.Request.Context; where != "" {
		if p.Server != "" {
			where += " (" + p.Server + ")"
		}
		lines = append(lines, Line{Label: "Context:", Text: where})
	}
	return append(lines, Verdict(p)...)
}

// Outcome says how far an action has come.
func Outcome(action event.Action) Line {
	return Line{Text: words.Capital(action.Result()) + ". " + action.Message}
}
