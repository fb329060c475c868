// Package keys holds the one table of bindings, from which the footer, the help, the palette and
// docs/keys.md are made.
package keys

import (
	"slices"

	"github.com/kubectl-fleet/kubectl-fleet/tui/internal/text"
)

// Name is what a binding is called in the configuration file.
type Name string

var (
	look   = &Group{Title: "Look"}
	act    = &Group{Title: "Act"}
	move   = &Group{Title: "Move"}
	replay = &Group{Title: "Replay and rewind"}
	dialog = &Group{Title: "In an action's dialog", Dialog: true}
)

// The bindings that look at the fleet.
var (
	Details  = look.bind("details", "details", "show cause, evidence and advice", "enter")
	Incident = look.bind("incident", "incident", "show the next incident and its impact", "i")
	Filter   = look.bind("filter", "filter", "filter, or find a workload; !word hides", "/")
	Service  = look.bind("service", "service", "compare a Service's clusters and paths", "S")
	Pods     = look.bind("pods", "pods", "list the pods, worst first", "P")
	Logs     = look.bind("logs", "logs", "read, search and follow a pod's log", "l")
	Changes  = look.bind("changes", "changes", "list what changed in the fleet", "C")
	WhatIf   = look.bind("what-if", "what if", "simulate a lost zone, node or cluster", "w")
	Back     = look.bind("back", "back", "close, or show everything again", "esc")
	Zoom     = look.bind("zoom", "zoom", "zoom the pane", "z")
	Sort     = look.bind("sort", "sort", "sort by severity, age, cluster or name", "s")
	Clusters = look.bind("clusters", "clusters", "show clusters and what is not seen", "c")
	Activity = look.bind("activity", "activity", "show actions and notes", "H")
	Mutes    = look.bind("mutes", "mutes", "list the mutes, to lift one", "M")
	Palette  = look.bind("palette", "commands", "find a command, workload or context", ":")
	Help     = look.bind("help", "help", "show keys and symbols", "?")
	Quit     = look.bind("quit", "quit", "quit", "q")
)

// The bindings that act on the selection.
var (
	PinZone   = act.bind("pin-zone", "pin zone", "pin the workload to a zone", "p")
	ReExport  = act.bind("re-export", "re-export", "re-export the Service", "e")
	Rollback  = act.bind("rollback", "roll back", "roll back to the revision that served", "R")
	Undo      = act.bind("undo", "undo", "undo the last action on the row", "u")
	Describe  = act.bind("describe", "yaml", "show what is broken: YAML and Events", "d")
	Open      = act.bind("open", "open", "open what is broken in k9s or kubectl", "o")
	Copy      = act.bind("copy", "copy", "copy the finding as text", "y")
	CopyCheck = act.bind("copy-check", "copy command", "copy the kubectl command that checks it", "ctrl+y")
	CopyFix   = act.bind("copy-fix", "copy fix", "copy the command that fixes it", "x")
	Handover  = act.bind("handover", "handover", "copy a handover of the last 12 hours", "Y")
	Mute      = act.bind("mute", "mute", "mute the finding, namespace or reason", "m")
	Note      = act.bind("note", "note", "add a note to the recording", "n")
	Login     = act.bind("login", "log in", "log in to a cluster that needs it", "L")
	Reconnect = act.bind("reconnect", "retry", "retry lost connections now", "r")
)

// The bindings that move the selection.
var (
	Down         = move.bind("down", "down", "next row", "j", "down")
	Up           = move.bind("up", "up", "previous row", "k", "up")
	PageDown     = move.bind("page-down", "page down", "next page", "pgdown", "ctrl+f", "ctrl+d")
	PageUp       = move.bind("page-up", "page up", "previous page", "pgup", "ctrl+b", "ctrl+u")
	Top          = move.bind("top", "top", "first row", "g", "home")
	Bottom       = move.bind("bottom", "bottom", "last row", "G", "end")
	Left         = move.bind("left", "left", "previous cluster in the export matrix", "h", "left")
	Right        = move.bind("right", "cluster", "next cluster in the export matrix", "l", "right")
	NextPane     = move.bind("next-pane", "pane", "next pane", "tab")
	PreviousPane = move.bind("previous-pane", "pane", "previous pane", "shift+tab")
	Exports      = move.bind("exports", "exports", "go to Exports", "1")
	Endpoints    = move.bind("endpoints", "endpoints", "go to Endpoints", "2")
	Volumes      = move.bind("volumes", "volumes", "go to Volumes", "3")
	Nodes        = move.bind("nodes", "nodes", "go to Nodes", "4")
)

// The bindings of a replay or a rewind.
var (
	Rewind          = replay.bind("rewind", "rewind", "go back 10 s, also from the live view", "[")
	Forward         = replay.bind("forward", "forward", "go forward 10 s", "]")
	RewindFar       = replay.bind("rewind-far", "far back", "go back a tenth of the recording", "{")
	ForwardFar      = replay.bind("forward-far", "far forward", "go forward a tenth of the recording", "}")
	Play            = replay.bind("play", "play", "play or pause", "space")
	Faster          = replay.bind("faster", "faster", "play faster, up to 1000x", "+", "=")
	Slower          = replay.bind("slower", "slower", "play slower", "-")
	Step            = replay.bind("step", "step", "step to the next event", ".")
	StepBack        = replay.bind("step-back", "step back", "step to the previous event", ",")
	NextFinding     = replay.bind("next-finding", "finding", "jump to the next finding", "f")
	PreviousFinding = replay.bind("previous-finding", "finding", "jump to the previous finding", "F")
	NextMark        = replay.bind("next-mark", "action/note", "jump to the next action or note", "a")
	PreviousMark    = replay.bind("previous-mark", "action/note", "jump to the previous action or note", "A")
	Start           = replay.bind("start", "start", "go to the start", "0")
	Now             = replay.bind("now", "now", "return to now, or go to a replay's end", "N", "$")
)

// The bindings of the action dialog.
var (
	Confirm        = dialog.bind("confirm", "apply", "apply; Enter alone never does", "y")
	NextChoice     = dialog.bind("next-choice", "next", "next zone, or nudge or re-create", "tab", "right")
	PreviousChoice = dialog.bind("previous-choice", "previous", "previous choice", "shift+tab", "left")
	Widen          = dialog.bind("widen", "all", "act on one, the incident, or all shown", "a")
	TypeZone       = dialog.bind("type-zone", "type a zone", "type a zone that is not listed", "z")
	Force          = dialog.bind("force", "force", "override the verdict", "F")
	CopyCommand    = dialog.bind("copy-command", "copy", "copy the kubectl command or manifest", "c")
)

// Remedies are the bindings that start an action, which has the same name.
var Remedies = []Name{Rollback, PinZone, ReExport}

// Binding describes a key once.
type Binding struct {
	Name Name
	Keys []string
	// Label is a word or two for the footer. Help is a phrase for the help, the palette and the docs.
	Label, Help string
}

// Group is a heading with its bindings.
type Group struct {
	Title    string
	Bindings []Binding
	// Dialog groups apply inside the action dialog only, and cannot be remapped.
	Dialog bool
}

// bind adds to the group, which lists its bindings in the order of their declarations.
func (g *Group) bind(name Name, label, help string, keys ...string) Name {
	g.Bindings = append(g.Bindings, Binding{name, keys, label, help})
	return name
}

// Defaults returns the table. The caller may replace a binding's keys.
func Defaults() []Group {
	groups := []Group{*look, *act, *move, *replay, *dialog}
	for i := range groups {
		groups[i].Bindings = slices.Clone(groups[i].Bindings)
	}
	return groups
}

// Entry explains a few symbols.
type Entry struct {
	Symbols text.Line
	Meaning string
}

func explain(meaning string, symbols ...text.Line) Entry {
	return Entry{text.Join(text.Space(1), symbols...), meaning}
}

// Legend stands beside the keys in the help and the docs.
var Legend = []Entry{
	explain("critical, warning, info", text.Critical.Of("✖"), text.Warning.Of("▲"), text.Soft.Of("•")),
	explain("well, still loading, not seen", text.Good.Of("✔"), text.Accent.Of("…"), text.Warning.Of("◌")),
	explain("caused by another, muted, flapping", text.Faint.Of("↳"), text.Faint.Of("⊘"), text.Warning.Of("×3")),
	explain("age: estimated, clock stopped, unknown", text.Soft.Of("~5m"), text.Soft.Of("‖5m"), text.Soft.Of("?")),
	explain("began, or got worse, in the last 5 minutes", (text.Accent | text.Bold | text.Badge).Of("new")),
	explain("differs from the other clusters", text.Warning.Of("*")),
	explain("that key can fix it", text.Accent.Of("[p]")),
	explain("matrix: exported, imported, absent", text.Good.Of("✔"), text.Soft.Of("○"), text.Faint.Of("·")),
	explain("node: ready, silent, lost, in passing", text.Good.Of("■"), text.Warning.Of("▒"), text.Critical.Of("×"), text.Soft.Of("○")),
	explain("timeline: action, note, not observed", text.Accent.Of("◆"), text.Accent.Of("✎"), text.Faint.Of("╱")),
}
