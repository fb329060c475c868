package panes

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/model/board"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
	"github.com/kubectl-fleet/kubectl-fleet/tui/internal/keys"
	"github.com/kubectl-fleet/kubectl-fleet/tui/internal/match"
	"github.com/kubectl-fleet/kubectl-fleet/tui/internal/text"
)

// Headline is an incident in one line.
type Headline struct {
	*board.Incident
	// parts is worded when it is first drawn, since that walks the whole incident.
	parts board.Parts
}

// Telling the incidents walks all their findings. Past busyBoard findings, it is done once a second.
const busyBoard = 2000

// refreshHeadlines reports whether it told the incidents anew.
func (l *Listing) refreshHeadlines(s *Scene, old stamp) bool {
	at, revision := &l.headlineAt, l.made.revision
	force := old.board != s.Board || old.mutes != l.made.mutes || !old.period.Equal(l.made.period) ||
		old.scope.Filter != l.made.scope.Filter && strings.Contains(old.scope.Filter+l.made.scope.Filter, "!") ||
		old.scope.Incident != l.made.scope.Incident && l.made.scope.Incident != "" && l.find(l.made.scope.Incident) == nil
	// Where a Service is still healthy depends on its other clusters.
	changes := revision.Findings + revision.Services + revision.Clusters
	if !force && at.changes == changes {
		return false
	}
	if !force && s.Board.Open() > busyBoard && s.Now.Sub(at.time).Abs() < time.Second {
		s.Ticking = true
		return false
	}
	at.changes, at.time = changes, s.Now
	l.incidents, l.Headlines = s.Triage.Incidents(s.Board), nil
	for i := range l.incidents {
		if incident := &l.incidents[i]; incident.Severity != event.Info && incident.Tier == board.Recent && !s.excluded(incident) {
			l.Headlines = append(l.Headlines, &Headline{Incident: incident})
		}
	}
	l.recovered = s.recoveries()
	return true
}

// excluded reports whether the filter's "!" words hide a whole incident. No other narrowing hides a
// headline, so that an outage is seen whatever the user is looking at.
func (s *Scene) excluded(incident *board.Incident) bool {
	shown := func(f *event.Finding) bool {
		return !slices.ContainsFunc(s.Query, func(word match.Word) bool { return word.Excludes() && s.matches(word, f) })
	}
	return !slices.ContainsFunc(incident.Members, shown) && !slices.ContainsFunc(incident.Effects, shown)
}

// HeadlineOf returns the index of an incident's headline, or -1.
func (l *Listing) HeadlineOf(id string) int {
	return slices.IndexFunc(l.Headlines, func(h *Headline) bool { return h.ID == id })
}

// find returns the open incident that has an ID or has taken over from it, or nil.
func (l *Listing) find(id string) *board.Incident {
	at := slices.IndexFunc(l.incidents, func(i board.Incident) bool { return i.ID == id })
	if at < 0 {
		at = slices.IndexFunc(l.incidents, func(i board.Incident) bool { return i.Answers(id) })
	}
	if at < 0 {
		return nil
	}
	return &l.incidents[at]
}

// Findings returns all of the incident that a finding is part of.
func (l *Listing) Findings(s *Scene, f *event.Finding) []*event.Finding {
	if id := s.Board.IncidentOf(f.ID); id != "" {
		if incident := l.find(id); incident != nil {
			return incident.Findings()
		}
	}
	return []*event.Finding{f}
}

func (l *Listing) openCard(s *Scene, id string) {
	if l.Card, l.members = nil, nil; id == "" {
		return
	}
	if incident := l.find(id); incident != nil {
		l.Card, l.members = s.newCard(incident), make(map[string]bool, incident.Size())
		for _, f := range incident.Findings() {
			l.members[f.ID] = true
		}
	}
}

// justRecovered is how long a recovery keeps its line when open incidents could fill them all.
const justRecovered = time.Minute

// Headlines draws exactly height lines, so that the panes stay still: the incidents around the selected one, or
// the fleet's state in a sentence, and then what has recovered. It also returns the ID of the incident on each line.
func (s *Scene) Headlines(l *Listing, selected string, width, height int) (lines []text.Line, ids []string) {
	room := height
	if height > 1 && len(l.recovered) > 0 && s.Now.Sub(l.recovered[0].at) < justRecovered {
		room--
	}
	at := l.HeadlineOf(selected)
	first := max(0, at-room+1)
	shown := l.Headlines[first:min(first+room, len(l.Headlines))]
	for i, h := range shown {
		var hint text.Line
		if more := len(l.Headlines) - len(shown); more > 0 && i == len(shown)-1 {
			hint = s.hint(keys.Incident, fmt.Sprintf("+%d more", more))
		} else if i == 0 && at < 0 && width >= 100 {
			hint = s.hint(keys.Incident, "impact")
		}
		lines, ids = append(lines, text.Row(s.headline(h, hint, width-2), width-2, first+i == at)), append(ids, h.ID)
	}
	if len(shown) == 0 {
		lines = append(lines, text.Cat(space, s.verdict(l)).Clip(width))
	}
	for _, r := range l.recovered[:min(len(l.recovered), height-len(lines))] {
		lines = append(lines, text.Cat(space, r.line, dot, text.Faint.Of(wholeMinutes(s.Now.Sub(r.at))+" ago")).Clip(width))
	}
	advice := text.Indent(text.Warning.Of(board.NamespaceHint(s.Board.Clusters(), s.Namespace)).Wrap(width - 2))
	return text.Pad(append(lines, text.Head(advice, height-len(lines), width)...), height), ids
}

func (s *Scene) incidentAge(incident *board.Incident) string {
	if incident.BeganUnknown {
		return "age unknown"
	}
	if isBack(incident) {
		return "again, " + s.age(incident.Root)
	}
	dated := *incident.Root
	dated.Since, dated.SinceUnknown = incident.Began, false
	return s.age(&dated)
}

func (s *Scene) headline(h *Headline, hint text.Line, width int) text.Line {
	if h.parts.What == "" {
		h.parts = h.Parts(s.Name)
	}
	mark, parts := Mark(h.Severity), h.parts
	room := width - mark.Width() - 1
	if len(hint) > 0 {
		room -= hint.Width() + 1
	}
	age := text.Soft.Of(s.incidentAge(h.Incident))
	// A wide screen can afford to say how old it is, whatever else must go.
	if width >= 100 {
		room -= age.Width() + 1 + newBadge.Width() + 1
	}
	if text.Plain.Of(parts.String()).Width() > room {
		parts.What = s.shortZones(h.Root.Context, parts.What)
	}
	// Where it still works is the next thing that the reader needs, so the cause gives way to that.
	if text.Plain.Of(parts.String()).Width() > room {
		parts.Elsewhere = parts.Short
	}
	var elsewhere text.Line
	if parts.Elsewhere != "" {
		elsewhere = text.Plain.Of("; " + parts.Elsewhere)
	}
	room -= elsewhere.Width()
	line := (Tone(h.Severity) | text.Bold).Of(parts.What)
	if impact := text.Cat(text.Faint.Of(" → "), text.Plain.Of(parts.Impact)); parts.Impact != "" && (len(h.Members) == 1 || line.Width()+impact.Width() <= room) {
		line = text.Cat(line.Elide(max(room*3/5, room-impact.Width())), impact)
	}
	line = text.Cat(mark, space, line.Clip(room), elsewhere)
	before := dot
	if marked := text.Cat(line, space, newBadge); s.isNew(h.Lead) && marked.Width()+hint.Width() < width {
		line, before = marked, space
	}
	if aged := text.Cat(line, before, age); aged.Width()+hint.Width()+min(len(hint), 1) <= width {
		line = aged
	}
	line = text.Spread(line, hint, width)
	if _, current := s.lastSeen(h.Root); !current {
		return line.Dimmed()
	}
	return line
}

// isBack reports whether an incident had cleared for a while, so that its beginning is not how long it has been failing.
func isBack(incident *board.Incident) bool {
	root := incident.Root
	return root.Count > 1 && !root.SinceUnknown && root.Since.After(incident.Began)
}

// verdict sums up a fleet without headlines, and adds what is under way or worth a look.
func (s *Scene) verdict(l *Listing) text.Line {
	sight := board.SightOf(s.Board.Clusters())
	v := board.Judge(&l.Counts, sight, l.Counts.AboveInfo(board.Recent) > 0, board.InNamespace(s.Namespace))
	recovering := slices.IndexFunc(l.incidents, func(i board.Incident) bool { return i.Severity == event.Info && i.Tier == board.Recent })
	switch hidden := sight.Total - sight.Whole - sight.Loading; {
	case v.Standing == board.Troubled:
		// The filter hides their headlines, or their causes run in a circle, as a file's can.
		return (text.Warning | text.Bold).Of("▲ " + v.Lead)
	case recovering >= 0:
		return text.Cat((text.Accent | text.Bold).Of("… Recovering"), text.Plain.Of(": "+l.incidents[recovering].Parts(s.Name).What))
	case sight.Loading == sight.Total:
		return text.Accent.Of("… Connecting to " + words.Count(sight.Total, "cluster"))
	case hidden > 0:
		who := words.Agree(hidden, s.Name(s.LeastSeen())+" is", fmt.Sprintf("%d of %d are", hidden, sight.Total))
		return text.Cat((text.Warning | text.Bold).Of("◌ "+v.Lead), text.Plain.Of("; "+who+" not fully seen  "), s.hint(keys.Clusters, "why"))
	case v.Standing == board.Unseen:
		return text.Accent.Of("… " + v.Lead + "; " + words.Count(sight.Loading, "cluster") + " still loading")
	case v.Standing == board.OnlyChronic:
		f := l.worstChronic
		return text.Cat(Mark(event.Info), text.Bold.Of(" "+v.Lead), text.Soft.Of(fmt.Sprintf(", such as %s %s (%s): %s", s.Name(f.Context), f.Object.Path(), s.age(f), f.Why())))
	case l.Counts.In(board.Muted) > 0:
		return text.Soft.Of("⊘ " + v.Lead + v.Tally)
	}
	return text.Cat((text.Good | text.Bold).Of("✔ "+v.Lead+"."), text.Soft.Of(" "+s.Board.Checked()))
}

// MostHeadlines is the number of lines above the panes on a tall screen.
const MostHeadlines = 4

// recovery tells how an incident ended.
type recovery struct {
	line text.Line
	at   time.Time
}

// recoveries lists the latest ends of what was news. Only what was seen to recover, and is still well, is green.
func (s *Scene) recoveries() (all []recovery) {
	for _, incident := range s.Triage.Ended(s.Board, board.Linger) {
		if incident.Tier != board.Recent || s.Board.Cluster(incident.Root.Context) == nil {
			continue
		}
		line := text.Good.Of("✔ " + incident.Recovery(s.Name))
		impact := incident.Impact()
		ailing := slices.IndexFunc(impact, func(row board.Impact) bool {
			return s.Board.Trouble(row.Context, board.ServiceOf(row.Object)) != ""
		})
		if incident.EndUnseen {
			line = text.Soft.Of("◌ " + incident.Recovery(s.Name))
		} else if ailing >= 0 {
			row := impact[ailing]
			line = text.Cat(text.Warning.Of("▲ "+s.Name(row.Context)+" "+row.Object.Path()+" has other trouble"), text.Soft.Of("; "+incident.Recovery(s.Name)))
		}
		if all = append(all, recovery{line, incident.Ended}); len(all) == MostHeadlines {
			break
		}
	}
	return all
}
