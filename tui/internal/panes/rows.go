package panes

import (
	"slices"
	"strings"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/reasons"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/board"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
	"github.com/kubectl-fleet/kubectl-fleet/tui/internal/keys"
	"github.com/kubectl-fleet/kubectl-fleet/tui/internal/text"
)

// findingCells are the parts of a finding's row.
type findingCells struct {
	mark, context, object, reason, why, tags, age text.Line
	// shortWhy stands in where why would be cut off.
	shortWhy text.Line
	dimmed   bool
}

func (s *Scene) cells(f *event.Finding) findingCells {
	_, current := s.lastSeen(f)
	c := findingCells{
		mark: s.mark(f), context: s.Context(f.Context), object: s.path(f.Object), tags: s.tags(f),
		reason: s.Query.LightProse(text.Faint.Of(string(f.Reason))),
		age:    text.Soft.Of(s.age(f)), dimmed: !current || s.Muted(f),
	}
	// Only causes are coloured, so that the eye goes to them and not to their many effects.
	lead, style := text.Line(nil), Tone(f.Severity)
	if s.Board.Cause(f) != nil {
		lead, style = text.Faint.Of("↳ "), text.Plain
	}
	if s.Triage.Tier(f) == board.Chronic {
		style = text.Soft
	}
	if isCluster(f) {
		c.object = text.Soft.Of("whole cluster")
	}
	reach, shortReach := s.reach(f)
	c.why = text.Cat(lead, s.Query.LightProse(style.Of(f.Why())), text.Faint.Of(reach))
	c.shortWhy = text.Cat(lead, s.Query.LightProse(style.Of(s.shortZones(f.Context, f.Why()))), text.Faint.Of(shortReach))
	if !f.Ended.IsZero() {
		c.why, c.dimmed = text.Soft.Of(lasted(f)+" "+s.age(f)), false
		c.shortWhy = c.why
		c.age = text.Faint.Of(wholeMinutes(s.Now.Sub(f.Ended)) + " ago")
	}
	return c
}

func lasted(f *event.Finding) string {
	switch f.Reason {
	case reasons.TrafficToLostNode:
		return "resolved; traffic exposed"
	case reasons.NodeSilent:
		return "resolved; silent for"
	}
	return "resolved; lost for"
}

func (s *Scene) mark(f *event.Finding) text.Line {
	switch {
	case !f.Ended.IsZero():
		return text.Good.Of("✔")
	case s.Muted(f):
		return text.Faint.Of("⊘")
	}
	return Mark(f.Severity)
}

// reach adds what the brief leaves out, in full and in short: a volume's zones, the Services that
// a node exposes, or the finding's cause.
func (s *Scene) reach(f *event.Finding) (full, short string) {
	if f.Pane == event.Volumes && len(f.Zones) > 0 && !strings.Contains(f.Brief, f.Zones[0]) {
		full = " · zone " + strings.Join(f.Zones, ", ")
		return full, s.shortZones(f.Context, full)
	}
	if services := s.exposed(f); len(services) > 0 {
		return " → " + words.Some(services, 2), " → " + words.Some(services, 1)
	}
	if root := s.Board.Root(f); root != f && (isCluster(root) || root.Object.Name == f.Object.Name) {
		return " · due to " + string(root.Reason), ""
	} else if root != f {
		return " · due to " + root.Object.Name, ""
	}
	return "", ""
}

// isCluster reports whether a finding is about a whole cluster, and so has no object worth naming.
func isCluster(f *event.Finding) bool { return f.Object.Namespace == "" && f.Object.Name == f.Context }

func (s *Scene) exposed(f *event.Finding) []string {
	if f.Object.Kind != "Node" {
		return nil
	}
	var services []string
	add := func(object event.Ref) {
		if object.Kind == "Service" && !slices.Contains(services, object.Path()) {
			services = append(services, object.Path())
		}
	}
	for _, effect := range s.effectsOf(f) {
		add(effect.Object)
	}
	for _, related := range f.Related {
		add(related)
	}
	return services
}

func (s *Scene) tags(f *event.Finding) text.Line {
	var tags []text.Line
	if f.Count > 1 {
		tags = append(tags, text.Warning.Ofn("×%d", int(f.Count)))
	}
	if left := s.eviction(f); left != "" {
		tags = append(tags, text.Warning.Of("evict "+left))
	}
	tags = append(tags, s.actionTags(f))
	if cause := s.Board.Cause(f); s.isNew(f) && (cause == nil || !s.isNew(cause)) {
		tags = append(tags, newBadge)
	}
	return text.Join(space, tags...)
}

// eviction is the countdown to a finding's deadline, or "" when it has none.
func (s *Scene) eviction(f *event.Finding) string {
	if f.Deadline.IsZero() || !f.Ended.IsZero() {
		return ""
	}
	until, current := s.lastSeen(f)
	switch left := f.Deadline.Sub(until); {
	case left <= 0:
		return "due"
	case !current:
		return "in ‖" + words.Running(left)
	default:
		s.Ticking = s.Ticking || left < time.Minute
		return "in " + s.running(left)
	}
}

func (s *Scene) actionTags(f *event.Finding) text.Line {
	var tags []text.Line
	for _, action := range s.offered(f) {
		tags = append(tags, (text.Accent | text.Bold).Of("["+s.Keys.Key(action)+"]"))
	}
	return text.Join(space, tags...)
}

// offered lists the actions that can help and may run.
func (s *Scene) offered(f *event.Finding) []keys.Name {
	var names []keys.Name
	for _, name := range keys.Remedies {
		if f.Offers(string(name)) && f.Ended.IsZero() && s.Writable(f.Context) {
			names = append(names, name)
		}
	}
	return names
}

// usualWhy is room for a brief and its tags. What a longer row holds beyond that gives way to the reasons.
const usualWhy = 48

func (s *Scene) findingRows(findings []*event.Finding, width int) []text.Line {
	all := make([]findingCells, len(findings))
	var context, object, reason, shortWhy, age int
	for i, f := range findings {
		c := s.cells(f)
		all[i] = c
		context, object, reason = max(context, c.context.Width()), max(object, c.object.Width()), max(reason, c.reason.Width())
		shortWhy, age = max(shortWhy, c.shortWhy.Width()+c.tags.Width()+1), max(age, c.age.Width())
	}
	gap := 1
	if width >= 70 {
		gap = 2
	}
	context = min(context, max(width/5, 8, width-3-object-shortWhy-age-2*gap))
	room := width - 2 - context - age - 2*gap - 1
	// The cause counts double against the name, which the detail box repeats in full.
	shares := text.Share(room, object, (shortWhy+1)/2, shortWhy/2)
	object = shares[0]
	lines := make([]text.Line, len(all))
	for i, c := range all {
		if c.object.Width() > object && !isCluster(findings[i]) {
			c.object = s.fitPath(findings[i].Object, object)
		}
		line := text.Cat(c.mark, space, c.context.Elide(context).Fit(context+gap), c.object.Elide(object).Fit(object+gap))
		if room-object-min(shortWhy, usualWhy) >= reason+gap {
			line = text.Cat(line, c.reason.Fit(reason+gap))
		}
		c.age = c.age.Right(age)
		lines[i] = c.finish(line, width)
	}
	return lines
}

// finish completes a row whose first columns are in start.
func (c findingCells) finish(start text.Line, width int) text.Line {
	end := text.Join(space, c.tags, c.age)
	if start.Width()+c.why.Width()+end.Width() >= width {
		c.why = c.shortWhy
	}
	line := text.Cat(start, text.Spread(c.why, end, width-start.Width()))
	if c.dimmed {
		return line.Dimmed()
	}
	return line
}
