// Package panes draws a board: the four panes, the header and the details of a row.
package panes

import (
	"regexp"
	"slices"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/model/board"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
	"github.com/kubectl-fleet/kubectl-fleet/tui/internal/keys"
	"github.com/kubectl-fleet/kubectl-fleet/tui/internal/match"
	"github.com/kubectl-fleet/kubectl-fleet/tui/internal/text"
)

// Scene is what one frame is drawn from.
type Scene struct {
	Board *board.Board
	Now   time.Time
	// Name is how a context is shown.
	Name   func(context string) string
	Keys   *keys.Map
	Query  match.Query
	Triage board.Triage
	// Services holds the names of all Services, once a search has asked for them.
	Services []board.ServiceName
	// Writable reports whether actions may run in a context.
	Writable func(context string) bool
	// Namespace is the only one that is watched, if it is set.
	Namespace string
	// Saved is set for saved objects, of which nothing is live.
	Saved bool
	// Aging is set by drawing a clock that shows seconds, and Ticking by one in which each second matters.
	Aging, Ticking bool
}

// Muted reports whether the user has muted a finding.
func (s *Scene) Muted(f *event.Finding) bool { return s.Triage.Tier(f) == board.Muted }

// markedNew is how long a finding carries the mark of a new arrival.
const markedNew = 5 * time.Minute

func (s *Scene) isNew(f *event.Finding) bool {
	return !f.SinceUnknown && s.Now.Sub(f.Since) < markedNew && f.Severity != event.Info && f.Ended.IsZero() && !s.Muted(f)
}

var newBadge = (text.Accent | text.Bold | text.Badge).Of("new")

// effectsOf lists what a finding directly causes, new before old.
func (s *Scene) effectsOf(f *event.Finding) []*event.Finding {
	return s.Triage.Sort(s.Board.Effects(f.ID))
}

// generatedName matches what could be a context that the EKS or GKE tools wrote.
var generatedName = regexp.MustCompile(`\b(arn:aws|gke_)[\w:/.-]*\w`)

// prose shortens the long context names in a sentence. An alias for a plain word such as "prod"
// is not applied, since there the word may mean something else.
func (s *Scene) prose(sentence string) string {
	return generatedName.ReplaceAllStringFunc(sentence, s.Name)
}

// Context is a context's name in its colour.
func (s *Scene) Context(context string) text.Line {
	return s.Query.LightName(text.Hue(context).Of(s.Name(context)))
}

// In is the title of something in a context.
func (s *Scene) In(what, context string) text.Line {
	return text.Cat(text.Bold.Of(what), text.Faint.Of(" in "), s.Context(context))
}

// inContext matches the name on screen fuzzily, and the long one behind it only closely.
func (s *Scene) inContext(word match.Word, context string) bool {
	name := s.Name(context)
	return word.InName(name) || name != context && word.InProse(context)
}

func (s *Scene) names(contexts []string) []string { return words.Each(contexts, s.Name) }

func (s *Scene) path(object event.Ref) text.Line {
	line := text.Plain.Of(object.Name)
	if object.Namespace != "" {
		line = text.Cat(text.Soft.Of(object.Namespace+"/"), line)
	}
	return s.Query.LightName(line)
}

// fitPath shortens an object's path to width, at the namespace's cost first.
func (s *Scene) fitPath(object event.Ref, width int) text.Line {
	const leastNamespace = 5
	if over := s.path(object).Width() - width; over > 0 {
		namespace := text.Plain.Of(object.Namespace)
		object.Namespace = namespace.Clip(max(namespace.Width()-over, leastNamespace)).String()
	}
	return s.path(object).Elide(width)
}

// when writes a time, with its date unless that is the scene's.
func (s *Scene) when(t time.Time) string { return words.When(t, s.Now) }

// running writes a duration that changes as time passes.
func (s *Scene) running(d time.Duration) string {
	s.Ticking, s.Aging = s.Ticking || d < Period, s.Aging || d < words.SecondsShownUntil
	return words.Running(d)
}

func (s *Scene) ago(t time.Time) string { return s.running(s.Now.Sub(t)) }

func (s *Scene) seen(context string) bool {
	cluster := s.Board.Cluster(context)
	return cluster == nil || cluster.State.Seen()
}

// lastSeen returns the time up to which a finding is known to hold, and whether that is now.
func (s *Scene) lastSeen(f *event.Finding) (time.Time, bool) {
	cluster := s.Board.Cluster(f.Context)
	if cluster == nil {
		return s.Now, true
	}
	if !cluster.State.Seen() {
		return f.Since.Add(s.Board.Age(f, s.Now)), false
	}
	for _, gap := range cluster.Gaps {
		if gap.Since.After(f.Since) && slices.Contains(gap.Panes, f.Pane) {
			return gap.Since, false
		}
	}
	return s.Now, true
}

// age is how long a finding has lasted. The clock stops while the finding is not seen.
func (s *Scene) age(f *event.Finding) string {
	if f.Since.IsZero() || f.SinceUnknown {
		return "?"
	}
	estimate := ""
	if f.Estimated {
		estimate = "~"
	}
	if !f.Ended.IsZero() {
		return estimate + words.Running(f.Ended.Sub(f.Since))
	}
	if until, current := s.lastSeen(f); !current {
		return "‖" + words.Running(until.Sub(f.Since))
	}
	return estimate + s.ago(f.Since)
}

// Mark is a severity's symbol in its colour.
func Mark(severity event.Severity) text.Line {
	switch severity {
	case event.Critical:
		return text.Critical.Of("✖")
	case event.Warning:
		return text.Warning.Of("▲")
	}
	return text.Soft.Of("•")
}

// Tone is a severity's colour.
func Tone(severity event.Severity) text.Style { return Mark(severity)[0].Style() }

// Hint shows a key with what it does.
func Hint(key, label string) text.Line {
	return text.Cat((text.Accent | text.Bold).Of(key), text.Soft.Of(" "+label))
}

func (s *Scene) hint(name keys.Name, label string) text.Line { return Hint(s.Keys.Key(name), label) }

var (
	space = text.Space(1)
	dot   = text.Faint.Of(" · ")
)
