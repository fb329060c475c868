package panes

import (
	"slices"

	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/reasons"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/tui/internal/keys"
	"github.com/kubectl-fleet/kubectl-fleet/tui/internal/text"
)

// Subject is the selected row, with what else it takes to name one object.
type Subject struct {
	Row
	Pane   event.Pane
	Column int
}

// About is the subject for an object in a context. Either may be empty.
func About(context string, object event.Ref) Subject {
	return Subject{Row: Row{Cluster: context, Object: object}}
}

// Target returns the context and the object that keys act on. Either may be empty.
func (u Subject) Target() (context string, object event.Ref) {
	switch {
	case u.Finding != nil:
		return u.Finding.Context, u.Finding.Object
	case u.Service != nil:
		cell := u.Cell(u.Column)
		return cell.Context, cell.Object
	case u.Found.Name != "":
		return "", event.Ref{Kind: "Service", Namespace: u.Found.Namespace, Name: u.Found.Name}
	case u.Hidden != nil:
		return u.Hidden.Contexts[0], event.Ref{}
	}
	return u.Cluster, u.Object
}

// symptoms are the reasons whose object suffers from the fault of a related one.
var symptoms = []event.Reason{reasons.NoReadyEndpoints, reasons.TooFewEndpoints, reasons.NoReadyPods, reasons.TooFewPods, reasons.RolloutStuck,
	reasons.PodsRestarting, reasons.CronJobFailing, reasons.TrafficToLostNode, reasons.NodeAgentDown}

// Suspects lists the objects worth opening for a subject, first the one that is broken. For a Service
// that lacks pods, that is a pod, or else their workload.
func (u Subject) Suspects() (context string, objects []event.Ref) {
	context, object := u.Target()
	if u.Finding == nil {
		return context, []event.Ref{object}
	}
	kinds := map[string]bool{object.Kind: true}
	for _, related := range u.Finding.Related {
		if !kinds[related.Kind] {
			kinds[related.Kind], objects = true, append(objects, related)
		}
	}
	// A zone, or a group of nodes, is no object in the API.
	if slices.Contains(symptoms, u.Finding.Reason) || object.Kind == "Zone" || object.Kind == "NodeGroup" {
		return context, append(objects, object)
	}
	return context, slices.Insert(objects, 0, object)
}

// Title names a subject.
func (s *Scene) Title(u Subject) text.Line {
	context, object := u.Target()
	where := s.In(object.Path(), context)
	switch {
	case u.Finding != nil:
		if isCluster(u.Finding) {
			where = text.Cat(text.Faint.Of("in "), s.Context(context))
		}
		return text.Cat(s.mark(u.Finding), space, (Tone(u.Finding.Severity) | text.Bold).Of(string(u.Finding.Reason)), space, where)
	case u.Service != nil:
		return text.Join(dot, where, text.Faint.Of(u.Cell(u.Column).Dialect))
	case u.Fold != nil:
		return text.Bold.Of("Chronic and muted")
	case u.Quiet != nil:
		return text.Bold.Of("Nothing wrong")
	case u.Found.Name != "":
		return text.Bold.Of(u.Found.Path())
	case u.Hidden != nil:
		return (text.Warning | text.Bold).Of("◌ Hidden: " + u.Hidden.Reason.Plainly())
	}
	return s.Context(context).With(text.Bold)
}

// Detail tells all that is known of a subject.
func (s *Scene) Detail(u Subject, width int) []text.Line {
	switch f := u.Finding; {
	case f != nil:
		return text.Stack(
			slices.Concat(s.caveat(f, width), text.Bold.Paragraphs(s.prose(f.Summary), width), s.facts(f).Wrap(width)),
			slices.Concat(s.causes(f, width), s.changes(f, width)), logLines(f, width), s.comparison(f, width),
			slices.Concat(s.advice(f, width), fix(f, width), check(f, width)), s.evidence(f, width), s.effects(f, width), s.relations(f, width))
	case u.Service != nil:
		return s.serviceDetail(u.Service, width)
	case u.Fold != nil:
		return s.foldDetail(u.Fold, width)
	case u.Quiet != nil:
		return s.quietDetail(u.Quiet, width)
	case u.Found.Name != "":
		return []text.Line{s.hint(keys.Details, "shows it in every cluster: ready, image, last rollout, findings and path")}
	case u.Hidden != nil:
		return s.hiddenDetail(u.Hidden, width)
	case u.Cluster != "":
		return s.clusterDetail(u.Cluster, u.Pane, width)
	}
	return nil
}

// Preview is the part of Detail that matters most and fits height.
func (s *Scene) Preview(u Subject, width, height int) []text.Line {
	f := u.Finding
	if f == nil {
		return text.Head(s.Detail(u, width), height, width)
	}
	const gutter = 4
	left := width
	var right []text.Line
	if width >= 140 && height >= 5 {
		left = (width - gutter) / 2
		right = text.Head(slices.Concat(logLines(f, left), s.onlyHere(f, left), s.comparison(f, left), s.evidence(f, left)), height, left)
	}
	// What changed just before is the likeliest cause, and so goes before advice when lines are few.
	behind := slices.Concat(text.Head(s.causes(f, left), 1, left), text.Head(s.changesInBrief(f.Changes, left), max(1, height/4), left))
	blocks := [][]text.Line{slices.Concat(s.caveat(f, left), text.Plain.Paragraphs(s.prose(f.Summary), left)), s.advice(f, left), behind}
	heights := text.Share(height, len(blocks[0]), len(blocks[1]), len(blocks[2]))
	if height <= 3 && len(f.Changes) == 0 {
		heights = []int{min(len(blocks[0]), height-1), 0, 0}
		heights[1] = min(len(blocks[1]), height-heights[0])
		heights[2] = height - heights[0] - heights[1]
	}
	lines := slices.Concat(text.Head(blocks[0], heights[0], left), text.Head(blocks[2], heights[2], left))
	advice := text.Head(blocks[1], heights[1], left)
	if command := fix(f, left); len(lines)+len(advice)+len(command) <= height {
		advice = slices.Concat(advice, command)
	}
	if right == nil {
		lines = append(lines, text.Head(slices.Concat(logLines(f, left), s.onlyHere(f, left), s.comparison(f, left), s.evidence(f, left)), height-len(lines)-len(advice), left)...)
	}
	lines = append(lines, advice...)
	// Half a command is worse than none.
	if command := check(f, left); len(lines)+len(command) <= height {
		lines = append(lines, command...)
	}
	if right != nil {
		right = append(right, text.Head(s.effects(f, left), height-len(right), left)...)
	}
	return text.Beside(lines, min(width, left+gutter), right)
}
