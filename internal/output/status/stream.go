package status

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/kubectl-fleet/kubectl-fleet/internal/model/board"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/safe"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
)

// Stream prints events as they happen, one a line.
type Stream struct {
	Out      io.Writer
	Settings Settings
	Style    Style
	// Contexts are all that will be told of, so that their names can be shortened.
	Contexts []string

	name func(context string) string
	news newsFilter
	// said holds the last line about each cluster.
	said map[string]string
}

// WriteJSON prints every event.
func (s *Stream) WriteJSON(events []event.Event) error {
	var lines bytes.Buffer
	encoder := newEncoder(&lines)
	for _, e := range events {
		if e.Finding != nil {
			e.Finding = forOutput(e.Finding, s.Settings, e.Time)
		}
		line := struct {
			event.Event
			Cluster *cluster `json:"cluster,omitempty"`
		}{Event: e}
		if e.Cluster != nil {
			c := markAccepted(e.Cluster, s.Settings)
			line.Cluster = &cluster{Cluster: c, Message: c.Message, Gaps: c.Gaps}
		}
		if err := encoder.Encode(line); err != nil {
			return err
		}
	}
	return s.write(safe.JSON(lines.Bytes()))
}

// WriteText prints findings and the states of clusters. It leaves out figures, and changes that
// would say nothing new, such as a retry that failed again.
func (s *Stream) WriteText(events []event.Event) error {
	if s.said == nil {
		s.said, s.name = map[string]string{}, words.ContextNames(s.Contexts, s.Settings.Name)
	}
	p := page{Style: s.Style}
	for _, e := range events {
		var state span
		var about string
		switch {
		case e.Finding != nil && s.news.isNews(e, s.Settings.Muted(e.Finding, e.Time)):
			state, about = s.finding(e)
		case e.Cluster != nil:
			if state, about = s.cluster(markAccepted(e.Cluster, s.Settings)); s.said[e.Cluster.Context] == state.text+about {
				continue
			}
			s.said[e.Cluster.Context] = state.text + about
		default:
			continue
		}
		p.line(span{e.Time.UTC().Format("2006-01-02T15:04:05Z"), faint}, span{text: fmt.Sprintf("  %-8s  ", e.Type)},
			span{fmt.Sprintf("%-12s", state.text), state.tone}, span{text: "  " + about})
	}
	return s.write([]byte(p.String()))
}

func (s *Stream) write(lines []byte) error {
	if len(lines) == 0 {
		return nil
	}
	_, err := s.Out.Write(lines)
	return err
}

func (s *Stream) finding(e event.Event) (state span, about string) {
	f := e.Finding
	mark := severityMark(f.Severity)
	about = fmt.Sprintf("%s  %s  %s  ", s.name(f.Context), f.Reason, f.Object.Short())
	if e.Type == event.Resolved {
		watched := cmp.Or(f.Ended, e.Time).Sub(f.Since)
		lasted := age(f, watched)
		if f.SinceUnknown {
			lasted = "at least " + words.Age(watched)
		}
		return span{"✔ " + string(f.Severity), green}, about + "after " + lasted
	}
	about += f.Summary
	if len(f.Changes) > 0 && f.Severity != event.Info {
		about += " Changed: " + changeAgo(f.Changes[0], e.Time) + "."
	}
	if f.Count > 1 {
		about += fmt.Sprintf(" (×%d)", f.Count)
	}
	if s.Settings.Muted(f, e.Time) {
		about, mark.tone = about+" (muted)", faint
	}
	return span{mark.text + " " + string(f.Severity), mark.tone}, about
}

func (s *Stream) cluster(c *event.Cluster) (state span, about string) {
	details := hiddenIn(c, false)
	if c.SameAs != "" {
		details = []string{"the same cluster as " + s.name(c.SameAs)}
	} else if c.State == event.Connecting {
		details = nil
	}
	return span{string(c.State), stateTone(c)}, strings.TrimSpace(s.name(c.Context) + "  " + strings.Join(details, "; "))
}

// infoPause is how long an info finding that has passed may come and go again untold, as it does
// for each pod of a rollout.
const infoPause = 5 * time.Minute

// newsFilter passes the events about findings that a person would want a line for. A rollout changes
// a finding's figures and pod names dozens of times, and its meaning once or twice.
type newsFilter struct {
	open map[string]*lastPrinted
	// passed holds when info findings were last resolved.
	passed map[string]time.Time
	swept  time.Time
}

// lastPrinted is what has been printed of one open finding.
type lastPrinted struct {
	severity event.Severity
	muted    bool
	// gists are kept, since a crashing pod goes round the same few.
	gists []string
}

func (n *newsFilter) isNews(e event.Event, muted bool) bool {
	if n.open == nil {
		n.open, n.passed = map[string]*lastPrinted{}, map[string]time.Time{}
	}
	if e.Time.Sub(n.swept) > infoPause {
		maps.DeleteFunc(n.passed, func(_ string, at time.Time) bool { return e.Time.Sub(at) > infoPause })
		n.swept = e.Time
	}
	f := e.Finding
	before := n.open[f.ID]
	switch {
	case e.Type == event.Resolved:
		if delete(n.open, f.ID); f.Severity == event.Info {
			n.passed[f.ID] = e.Time
		}
		return before != nil || f.Severity != event.Info
	case before == nil && f.Severity == event.Info && e.Time.Sub(n.passed[f.ID]) <= infoPause:
		return false
	case before == nil, e.Type == event.Opened:
		// A finding opens a second time when its context is removed and returns.
		before = &lastPrinted{}
		n.open[f.ID] = before
	}
	news := before.severity != f.Severity || before.muted != muted
	before.severity, before.muted = f.Severity, muted
	if gist := gistOf(f); f.Severity != event.Info && !slices.Contains(before.gists, gist) {
		before.gists, news = append(before.gists, gist), true
	}
	return news
}

// gistOf is why a finding is open, whether all is lost, and whether a change is known to precede it.
func gistOf(f *event.Finding) string {
	why := string(f.Cause)
	if f.Cause == "" {
		why = strings.Join(strings.FieldsFunc(f.Brief, unicode.IsDigit), "")
	}
	return fmt.Sprint(why, f.Figures.Total > 0 && f.Figures.Affected == f.Figures.Total, len(f.Changes) > 0)
}

// MuteFollower tells a stream when a mute begins or ends, since no event would.
type MuteFollower struct {
	Muted func(f *event.Finding, now time.Time) bool
	open  map[string]printedFinding
}

type printedFinding struct {
	finding *event.Finding
	muted   bool
}

// Take follows the events that are printed.
func (m *MuteFollower) Take(events []event.Event) {
	if m.open == nil {
		m.open = map[string]printedFinding{}
	}
	for _, e := range events {
		switch e.Type {
		case event.Opened, event.Changed:
			m.open[e.Finding.ID] = printedFinding{e.Finding, m.Muted(e.Finding, e.Time)}
		case event.Resolved:
			delete(m.open, e.Finding.ID)
		case event.TypeCluster:
			if e.Cluster.State == event.Removed {
				maps.DeleteFunc(m.open, func(_ string, printed printedFinding) bool { return printed.finding.Context == e.Cluster.Context })
			}
		}
	}
}

// Changes returns a changed event for each open finding that has been muted or unmuted since it was printed.
func (m *MuteFollower) Changes(now time.Time) []event.Event {
	var events []event.Event
	for _, printed := range m.open {
		if m.Muted(printed.finding, now) != printed.muted {
			events = append(events, event.Event{Time: now, Type: event.Changed, Finding: printed.finding})
		}
	}
	slices.SortFunc(events, func(a, b event.Event) int { return board.Compare(a.Finding, b.Finding) })
	m.Take(events)
	return events
}
