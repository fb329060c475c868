package tui

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/plan"
	"github.com/kubectl-fleet/kubectl-fleet/internal/output/preview"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
	"github.com/kubectl-fleet/kubectl-fleet/tui/internal/keys"
	"github.com/kubectl-fleet/kubectl-fleet/tui/internal/panes"
	"github.com/kubectl-fleet/kubectl-fleet/tui/internal/text"
)

func (a *actionDialog) draw(m *model, width, height int) (text.Box, []text.Line) {
	question := append([]text.Line{rule(width)}, text.Head(a.question(m, width), 4, width)...)
	shown, position := a.show(a.body(width), height-len(question))
	title := cmp.Or(a.preview.Title, strings.TrimSpace(a.request.Action+" "+a.request.Target.Path()))
	return text.Box{Title: text.Bold.Of(title), Position: position}, text.Indent(slices.Concat(shown, question))
}

// question is the part that stays in sight however the preview scrolls.
func (a *actionDialog) question(m *model, width int) []text.Line {
	name := m.scene.Name(a.toType())
	ask := func(lead text.Line) []text.Line {
		if lead.Width() > width/2 {
			return append(lead.Wrap(width), a.entry.line(width))
		}
		return []text.Line{text.Cat(lead, a.entry.line(width-lead.Width()))}
	}
	switch {
	case a.stage == planning:
		return []text.Line{text.Accent.Of("… Planning from fresh reads; nothing is written")}
	case a.stage == typingZone:
		return ask(text.Bold.Of("Zone: "))
	case a.stage == typingContext:
		lines := ask(text.Cat(text.Plain.Of("Type "), (text.Warning | text.Bold).Of(name), text.Plain.Of(" to confirm: ")))
		if a.mistyped {
			lines = append(lines, text.Critical.Of("✖ That is not the context's name; nothing was changed."))
		}
		return lines
	case a.err != nil:
		return []text.Line{text.Soft.Of("Nothing was changed.")}
	case a.forceable():
		return []text.Line{text.Cat((text.Critical | text.Bold).Of("Refused. "), m.hintAs(keys.Force, "overrides the verdict, and asks again"))}
	case !a.appliable():
		return []text.Line{text.Cat((text.Critical | text.Bold).Of("Refused. "), text.Soft.Of("Nothing was changed."))}
	}
	then := "applies it"
	if a.preview.TypeContext {
		then = "goes on to confirm by name"
	}
	var forced text.Line
	if a.request.Force {
		forced = (text.Critical | text.Bold).Of("Forced. ")
	}
	if a.preview.Members != nil {
		accepted := slices.DeleteFunc(slices.Clone(a.preview.Members), func(member plan.Preview) bool { return member.Refusal != "" })
		return text.Cat(forced, text.Bold.Of("Apply to "+words.Count(len(accepted), "object")+"?  "), m.hintAs(keys.Confirm, then)).Wrap(width)
	}
	return text.Cat(forced, text.Bold.Of("Apply in "), m.scene.Context(a.request.Context).With(text.Bold), text.Bold.Of("?  "),
		m.hintAs(keys.Confirm, then)).Wrap(width)
}

// body has the cautions at the top, where the command has them beside its question, since the end may be scrolled out of sight.
func (a *actionDialog) body(width int) []text.Line {
	var head []text.Line
	if a.preview.Members == nil {
		head = text.Cat(text.Faint.Of("Context "), text.Hue(a.request.Context).Of(a.request.Context).With(text.Bold), text.Soft.Of("  "+a.preview.Server)).Wrap(width)
	}
	if a.remark != "" {
		head = append(head, marked("▲", text.Warning, a.remark, width)...)
	}
	if a.err != nil {
		return text.Stack(head, marked("✖", text.Critical, a.err.Error(), width))
	}
	if a.planned == nil {
		return head
	}
	p := a.preview
	blocks := [][]text.Line{append(head, previewLines(slices.Concat(preview.Verdict(p), preview.Cautions(p)), width)...), a.choices(width)}
	for _, part := range append(preview.Writes(p), preview.Checks(p), preview.Appendix(p)) {
		blocks = append(blocks, previewLines(part, width))
	}
	return text.Stack(blocks...)
}

// toneLooks has the symbol that goes before a labelled line.
var toneLooks = map[preview.Tone]struct {
	symbol string
	style  text.Style
}{
	preview.Good: {"✔", text.Good}, preview.Caution: {"▲", text.Warning}, preview.Bad: {"✖", text.Critical}, preview.Hint: {"→", text.Accent},
	preview.Heading: {style: text.Bold}, preview.Plain: {style: text.Soft}, preview.Verbatim: {style: text.Soft},
}

func previewLines(worded []preview.Line, width int) (lines []text.Line) {
	for _, line := range worded {
		switch look := toneLooks[line.Tone]; {
		case line.Label == "":
			lines = append(lines, look.style.Paragraphs(line.Text, width)...)
		case look.symbol == "":
			lines = append(lines, text.Hang(look.style.Of(line.Label+" "), look.style.Of(line.Text), width)...)
		default:
			lines = append(lines, marked(look.symbol, look.style, line.String(), width)...)
		}
	}
	return lines
}

func marked(symbol string, style text.Style, message string, width int) []text.Line {
	return text.Beside([]text.Line{style.Of(symbol)}, 2, style.Paragraphs(message, width-2))
}

func radio(chosen bool, label string) text.Line {
	if chosen {
		return (text.Accent | text.Bold).Of("● " + label)
	}
	return text.Soft.Of("○ " + label)
}

// choices is the zone picker, or the choice between nudging and re-creating.
func (a *actionDialog) choices(width int) []text.Line {
	var rows [][]text.Line
	for _, zone := range a.preview.Zones {
		fits, nodes, volumes := preview.Zone(zone)
		var works text.Line
		if zone.Works {
			works = text.Good.Of("✔ " + fits)
		}
		rows = append(rows, []text.Line{radio(zone.Zone == a.request.Zone, zone.Zone), works, text.Soft.Of(nodes), text.Plain.Of(volumes)})
	}
	listed := slices.ContainsFunc(a.preview.Zones, func(z plan.ZoneChoice) bool { return z.Zone == a.request.Zone })
	if a.request.Zone != "" && !listed {
		rows = append(rows, []text.Line{radio(true, a.request.Zone), nil, text.Soft.Of("typed"), nil})
	}
	if a.preview.CanNudge {
		rows = append(rows,
			[]text.Line{radio(a.request.Nudge, "Nudge"), text.Soft.Of("have the controller look again; deletes nothing")},
			[]text.Line{radio(!a.request.Nudge, "Re-create"), text.Soft.Of("delete the export, and create it again")})
	}
	return text.Table(rows, width)
}

func (a *actionDialog) footer(m *model) text.Line {
	switch a.stage {
	case planning:
		return panes.Hint("esc", "cancel")
	case typingZone:
		return m.hintLine(nil, panes.Hint("enter", "preview"), panes.Hint("esc", "back"))
	case typingContext:
		return m.hintLine(nil, panes.Hint("enter", "apply"), panes.Hint("↑/↓", "scroll"), panes.Hint("esc", "back"))
	}
	var hints []text.Line
	when := func(offered bool, hint text.Line) {
		if offered {
			hints = append(hints, hint)
		}
	}
	when(a.appliable(), m.hint(keys.Confirm))
	when(a.forceable(), m.hint(keys.Force))
	if len(a.targets) > 1 {
		hints = append(hints, m.hintAs(keys.Widen, a.targets[a.wider()].label))
	}
	when(len(a.preview.Zones) > 1, m.hintAs(keys.NextChoice, "next zone"))
	when(a.preview.CanNudge && a.request.Nudge, m.hintAs(keys.NextChoice, "re-create instead"))
	when(a.preview.CanNudge && !a.request.Nudge, m.hintAs(keys.NextChoice, "nudge instead"))
	when(a.request.Action == event.PinZone && !a.isGroup(), m.hint(keys.TypeZone))
	when(true, m.moveHint("scroll"))
	when(a.copyable() != "", m.hint(keys.CopyCommand))
	return m.hintLine(hints, panes.Hint("esc", "cancel"))
}
