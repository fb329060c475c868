package tui

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/kubectl-fleet/kubectl-fleet/internal/model/pod"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/safe"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
	"github.com/kubectl-fleet/kubectl-fleet/tui/internal/keys"
	"github.com/kubectl-fleet/kubectl-fleet/tui/internal/panes"
	"github.com/kubectl-fleet/kubectl-fleet/tui/internal/text"
)

const (
	// otherRunKey switches between a container's current and previous run.
	otherRunKey                    = "v"
	followKey                      = "f"
	earlierMatchKey, laterMatchKey = "n", "N"
	// followEvery is how often a followed log's end is read again.
	followEvery    = 2 * time.Second
	longestLogLine = 2000
)

var runNames = map[bool]string{false: "current run", true: "previous run"}

// logView is the dialog of one container's log. It opens at the end.
type logView struct {
	pager
	context   string
	pod       pod.Pod
	container int
	previous  bool
	lines     []string
	following bool
	// sought is what the search looks for, and found the line at which it stands, or -1.
	sought string
	found  int
	// starts holds where each line begins among the wrapped ones, as last drawn.
	starts []int
	// reveal makes the next frame scroll to the line found. atEnd is set while the last line is in sight.
	reveal, atEnd bool
}

func (m *model) needsLogs() string {
	return cmp.Or(m.needsPods(), unless(m.options.Logs != nil, "There are no logs to read here"))
}

// openLogs shows the selected pod's log, or else that of the worst pod behind the subject.
func (m *model) openLogs() tea.Cmd {
	contextName, object := m.subject().Target()
	v := &logView{context: contextName, found: -1}
	v.dialog = dialog{width: 200, toggle: keys.Logs, passes: []keys.Name{keys.Describe, keys.Open, keys.Note, keys.Help}}
	v.title = text.Bold.Of("Log of " + object.Path())
	v.tell(reading)
	m.open(v)
	return askFor(m, &v.dialog, m.podsOf(contextName, object), func(pods []pod.Pod, err error) tea.Cmd {
		switch {
		case err != nil:
			v.tell(failure(err))
		case len(pods) == 0:
			v.tell(text.Soft.Of("It has no pods, and so no log."))
		default:
			v.pod = pods[0]
			return v.choose(m, 0)
		}
		return nil
	})
}

func (v *logView) tell(note text.Line) {
	v.lines, v.found, v.atEnd = nil, -1, true
	v.body = note.Wrap
}

func (v *logView) current() pod.Container {
	if len(v.pod.Containers) == 0 {
		return pod.Container{}
	}
	return v.pod.Containers[v.container%len(v.pod.Containers)]
}

// choose turns to a container, and to its previous run if it has crashed.
func (v *logView) choose(m *model, container int) tea.Cmd {
	v.container = container
	return v.read(m, v.current().Crashed, true)
}

// read asks for one run. With orCurrent, a previous run whose log is gone gives way to the current one.
func (v *logView) read(m *model, previous, orCurrent bool) tea.Cmd {
	v.previous, v.following = previous, v.following && !previous
	v.title = text.Join(text.Faint.Of(" · "), text.Bold.Of(v.pod.Name), m.scene.Context(v.context), text.Plain.Of(v.current().Name), text.Accent.Of(runNames[previous]))
	v.tell(reading)
	return v.fetch(m, orCurrent)
}

func (v *logView) fetch(m *model, orCurrent bool) tea.Cmd {
	request := pod.LogRequest{Namespace: v.pod.Namespace, Pod: v.pod.Name, Container: v.current().Name, Previous: v.previous}
	question := func(ctx context.Context) (string, error) { return m.options.Logs(ctx, v.context, request) }
	return askFor(m, &v.dialog, question, func(log string, err error) tea.Cmd {
		switch {
		case err != nil && request.Previous && orCurrent:
			return v.read(m, false, false)
		case err != nil:
			v.tell(failure(err))
		case strings.TrimSpace(log) == "":
			v.tell(text.Soft.Of("The log is empty. The pod is " + v.pod.Status + "."))
		default:
			v.showLog(log)
		}
		if !v.following {
			return nil
		}
		return m.after(followEvery, &v.dialog, func() tea.Cmd {
			if !v.following {
				return nil
			}
			return v.fetch(m, false)
		})
	})
}

func (v *logView) showLog(log string) {
	old := v.lines
	lines := strings.Split(strings.TrimRight(log[max(0, len(log)-pod.LogBytes):], "\r\n"), "\n")
	v.lines = lines[max(0, len(lines)-pod.LogLines):]
	for i, line := range v.lines {
		// Colours and tabs are common in logs, and would otherwise be shown as escapes.
		v.lines[i] = safe.Clip(strings.ReplaceAll(ansi.Strip(strings.TrimRight(line, "\r")), "\t", "    "), longestLogLine)
	}
	// Somebody who has scrolled up is reading, so the text holds still until they are back at its end.
	if !v.atEnd {
		v.lines = old
		return
	}
	v.found, v.body = -1, wrappedOnce(v.wrap)
	v.steer(keys.Bottom)
}

func (v *logView) subject(*model) panes.Subject { return podSubject(v.context, v.pod) }

func (v *logView) press(m *model, key tea.KeyPressMsg) tea.Cmd {
	switch name := m.keys.Find(key.String()); {
	case v.closes(name, key):
		m.close()
	case v.steer(name), v.pod.Name == "":
	case name == keys.NextPane:
		return v.choose(m, v.container+1)
	case key.String() == otherRunKey:
		return v.read(m, !v.previous, false)
	case key.String() == followKey:
		if v.following = !v.following; v.following {
			return v.read(m, false, false)
		}
	case name == keys.Filter:
		return m.openSearch("Search: ", v.sought, v.search)
	case key.String() == earlierMatchKey && v.sought != "":
		v.seek(v.found, -1)
	case key.String() == laterMatchKey && v.sought != "":
		v.seek(v.found, 1)
	case name == keys.Reconnect:
		return v.read(m, v.previous, false)
	case name == keys.Copy && len(v.lines) > 0:
		return m.copyText("the log", strings.Join(v.lines, "\n")+"\n")
	case slices.Contains(v.passes, name):
		return m.run(name)
	}
	return nil
}

func (v *logView) footer(m *model) text.Line {
	hints := []text.Line{m.moveHint("scroll")}
	if v.pod.Name != "" {
		if v.sought != "" {
			hints = append(hints, panes.Hint(earlierMatchKey+"/"+laterMatchKey, "earlier/later"))
		}
		hints = append(hints, m.hintAs(keys.Filter, "search"), panes.Hint(followKey, "follow"), panes.Hint(otherRunKey, runNames[!v.previous]))
		if len(v.pod.Containers) > 1 {
			hints = append(hints, m.hintAs(keys.NextPane, "container"))
		}
		hints = slices.Concat(hints, []text.Line{m.hintAs(keys.Reconnect, "reload")}, m.hints(keys.Open), []text.Line{m.hint(keys.Copy)}, m.hints(keys.Describe))
	}
	return m.dialogHints(hints...)
}

// pattern matches what is sought, in any case, or nothing.
func (v *logView) pattern() *regexp.Regexp {
	if v.sought == "" {
		return regexp.MustCompile(`\z.`)
	}
	return regexp.MustCompile("(?i)" + regexp.QuoteMeta(v.sought))
}

func (v *logView) wrap(width int) (wrapped []text.Line) {
	pattern := v.pattern()
	v.starts = v.starts[:0]
	for i, logged := range v.lines {
		line := text.Plain.Of(logged)
		var lit []int
		for _, span := range pattern.FindAllStringIndex(line.String(), -1) {
			for at := span[0]; at < span[1]; at++ {
				lit = append(lit, at)
			}
		}
		if line = line.Light(lit); i == v.found {
			line = line.With(text.Band)
		}
		v.starts = append(v.starts, len(wrapped))
		wrapped = append(wrapped, line.Paragraph(width)...)
	}
	return wrapped
}

// search goes to the last match, since a log's end is what matters.
func (v *logView) search(sought string) {
	v.sought = sought
	v.seek(-1, -1)
}

// seek goes from one line to the next that matches, in either direction and around the ends.
func (v *logView) seek(from, step int) {
	count, pattern := len(v.lines), v.pattern()
	if count == 0 {
		return
	}
	if from < 0 {
		from = count
	}
	v.found, v.body = -1, wrappedOnce(v.wrap)
	for i := 1; i <= count; i++ {
		if at := (from + step*i + count) % count; pattern.MatchString(v.lines[at]) {
			v.found, v.reveal = at, true
			return
		}
	}
}

func (v *logView) draw(_ *model, width, height int) (text.Box, []text.Line) {
	lines := v.body(width)
	if v.reveal && v.found >= 0 {
		v.at, v.reveal = v.starts[v.found]-height/2, false
	}
	shown, position := v.show(lines, height)
	v.atEnd = v.at+len(shown) >= len(lines)
	var notes []text.Line
	if v.sought != "" {
		matches, pattern := 0, v.pattern()
		for _, line := range v.lines {
			if pattern.MatchString(line) {
				matches++
			}
		}
		notes = append(notes, text.Accent.Of("“"+v.sought+"” in "+words.Count(matches, "line")))
	}
	if v.following && v.atEnd {
		notes = append(notes, text.Good.Of("following"))
	} else if v.following {
		notes = append(notes, text.Warning.Of("paused while you scroll"))
	}
	return text.Box{Title: v.title, Hints: text.Join(text.Faint.Of(" · "), notes...), Position: position}, text.Indent(shown)
}
