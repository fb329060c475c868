package tui

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/plan"
	"github.com/kubectl-fleet/kubectl-fleet/internal/output/preview"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
	"github.com/kubectl-fleet/kubectl-fleet/tui/internal/keys"
	"github.com/kubectl-fleet/kubectl-fleet/tui/internal/text"
)

// outcomeLife is how long a finished action stays above the footer.
const outcomeLife = 30 * time.Second

// jobs are the confirmed actions. They run beside the screen, which stays usable.
type jobs struct {
	all []*job
	// last is the latest action that undo could reverse.
	last *event.Action
	// running counts the goroutines that have something to publish before the program ends.
	running sync.WaitGroup
}

type job struct {
	preview  plan.Preview
	progress string
	// writing is set until the last write is made. action is set from then on.
	writing bool
	action  event.Action
	ended   time.Time
}

// startJob makes some writes beside the screen, and hands their result to done. write publishes
// for itself, so that an action is recorded even while the screen is suspended or closing.
func (m *model) startJob(preview plan.Preview, write func(progress func(string)) (event.Action, error), done func(*job, event.Action, error) tea.Cmd) tea.Cmd {
	j, progress := &job{preview: preview, progress: "applying", writing: true}, make(latest, 1)
	m.jobs.all = append(m.jobs.all, j)
	m.jobs.running.Add(1)
	return tea.Batch(beside(func() (event.Action, error) {
		defer m.jobs.running.Done()
		defer close(progress)
		return write(progress.tell)
	}, func(action event.Action, err error) tea.Cmd { return done(j, action, err) }), j.follow(progress))
}

// recoveryWait is zero for an undo, after which nothing is expected to recover.
func (m *model) recoveryWait(preview plan.Preview) time.Duration {
	if preview.Request.Action == event.Undo {
		return 0
	}
	return m.options.Wait
}

// applyPlan applies and verifies a plan.
func (m *model) applyPlan(confirmed plan.Plan) tea.Cmd {
	wait := m.recoveryWait(confirmed.Preview())
	return m.startJob(confirmed.Preview(), func(progress func(string)) (event.Action, error) {
		applied, err := confirmed.Apply(m.ctx, progress)
		if err != nil {
			applied.Outcome, applied.Message = event.Failed, cmp.Or(applied.Message, err.Error())
		}
		m.publish(applied)
		return applied, err
	}, func(j *job, applied event.Action, err error) tea.Cmd {
		if err != nil || wait <= 0 {
			return m.finish(j, applied, err)
		}
		m.settle(j, applied)
		j.progress = "applied; waiting up to " + words.Running(wait) + " for recovery"
		return func() tea.Msg {
			verified := confirmed.Verify(m.ctx, applied, wait)
			if m.ctx.Err() == nil {
				m.publish(verified)
			}
			return result(do(func() { j.action, j.ended = verified, m.clock() }))
		}
	})
}

// applyGroup applies and verifies a group's members, one at a time.
func (m *model) applyGroup(group *plan.Group) tea.Cmd {
	return m.startJob(group.Preview(), func(progress func(string)) (last event.Action, err error) {
		made := map[string]bool{}
		tell := func(step string) { progress(fmt.Sprintf("%d applied · %s", len(made), step)) }
		err = group.Apply(m.ctx, m.recoveryWait(group.Preview()), tell, func(action event.Action) {
			last, made[action.ID] = action, true
			tell("waiting for " + action.Object.Path() + " to recover")
			m.publish(action)
		})
		// Each member has its own line among the actions, so this one says how far the group came.
		last.Message = "the last of " + words.Count(len(made), "object")
		return last, err
	}, m.finish)
}

func (m *model) publish(action event.Action) {
	if m.options.Publish != nil && action.ID != "" {
		m.options.Publish(event.Event{Time: event.Stamp(m.clock()), Type: event.TypeAction, Action: &action})
	}
}

// latest holds the newest word of progress from one sender, who never waits for the screen.
type latest chan string

func (l latest) tell(progress string) {
	select {
	case <-l:
	default:
	}
	l <- progress
}

func (j *job) follow(progress <-chan string) tea.Cmd {
	return func() tea.Msg {
		waitingFor, open := <-progress
		if !open {
			return nil
		}
		return result(func() tea.Cmd {
			if j.writing {
				j.progress = waitingFor
			}
			return j.follow(progress)
		})
	}
}

// settle notes that a job makes no more writes.
func (m *model) settle(j *job, action event.Action) {
	j.writing, j.action = false, action
	if action.ID == "" {
		return
	}
	if m.jobs.last = &action; j.preview.Request.Action == event.Undo {
		m.jobs.last = nil
	}
}

func (m *model) finish(j *job, action event.Action, err error) tea.Cmd {
	m.settle(j, action)
	j.ended = m.clock()
	if action.ID == "" {
		m.jobs.all = slices.DeleteFunc(m.jobs.all, func(other *job) bool { return other == j })
	}
	switch request := j.preview.Request; {
	case errors.Is(err, plan.ErrChanged) && action.ID == "" && j.preview.Members == nil:
		again := &actionDialog{dialog: dialog{width: actionWidth}, remark: "It changed since the preview, so nothing was written. This is a new plan."}
		m.open(again)
		request.Force = false
		return again.replan(m, request)
	case err != nil:
		return m.complain(request.Action+" failed", err)
	}
	return nil
}

func (m *model) jobLines() []text.Line {
	m.jobs.all = slices.DeleteFunc(m.jobs.all, func(j *job) bool { return !j.ended.IsZero() && m.clock().Sub(j.ended) > outcomeLife })
	var lines []text.Line
	for i, j := range slices.Backward(m.jobs.all) {
		if request := j.preview.Request; j.ended.IsZero() {
			line := text.Cat(m.actionName(request.Action, request.Context, j.preview.Object), text.Accent.Of(j.progress))
			if j.preview.Members != nil {
				line = text.Cat(text.Plain.Of(request.Action+": "), text.Accent.Of(j.progress))
			}
			lines = append(lines, text.Head(text.Hang(text.Accent.Of("… "), line, m.width-2), 2, m.width-2)...)
		} else if i == len(m.jobs.all)-1 {
			lines = append(lines, m.outcomeLine(j.action).Clip(m.width-2))
		}
	}
	return lines
}

// quit asks first while an action is between its writes.
func (m *model) quit() tea.Cmd {
	if !slices.ContainsFunc(m.jobs.all, func(j *job) bool { return j.writing }) {
		return tea.Quit
	}
	return m.open(newPicker("An action is still writing", []choice{
		{name: "stay", about: "let it finish", run: func() tea.Cmd { return nil }},
		{name: "quit", about: "leave it half done; undo can restore the object", run: func() tea.Cmd { return tea.Quit }},
	}))
}

func (m *model) openActivity() tea.Cmd {
	return m.open(newPager(text.Bold.Of("Actions and notes"), 120, keys.Activity, m.activity))
}

// activity lists warnings, and then actions and notes, latest first.
func (m *model) activity(width int) []text.Line {
	var blocks [][]text.Line
	for _, warning := range m.notices.warnings {
		blocks = append(blocks, text.Hang(text.Warning.Of("▲ "), text.Warning.Of(warning), width))
	}
	listed := map[string]bool{}
	for _, e := range slices.Backward(m.scene.Board.Marks()) {
		if e.Action != nil && listed[e.Action.ID] {
			continue
		}
		stamp := text.Faint.Of(words.Clock(e.Time) + " ")
		block := text.Hang(stamp, m.markLine(e), width)
		if e.Action != nil {
			listed[e.Action.ID] = true
			block = append(block, text.Beside(nil, stamp.Width(), previewLines(preview.Diff(e.Action.Diff), width-stamp.Width()))...)
		}
		blocks = append(blocks, block)
	}
	if len(blocks) == 0 {
		return []text.Line{text.Soft.Of("No action or note so far.")}
	}
	return text.Stack(blocks...)
}

// markLine tells an action or a note.
func (m *model) markLine(e event.Event) text.Line {
	if e.Action == nil {
		return text.Cat(text.Accent.Of("✎ "), text.Plain.Of(e.Note.Text))
	}
	return m.outcomeLine(*e.Action)
}

func (m *model) outcomeLine(action event.Action) text.Line {
	symbol, style := "◆", text.Accent
	switch action.Outcome {
	case event.Recovered:
		symbol, style = "✔", text.Good
	case event.Unrecovered:
		symbol, style = "▲", text.Warning
	case event.Failed:
		symbol, style = "✖", text.Critical
	}
	line := text.Cat(style.Of(symbol+" "), m.actionName(action.Name, action.Context, action.Object), (style | text.Bold).Of(action.Result()))
	return text.Join(text.Faint.Of(" · "), line, text.Soft.Of(action.Message))
}

func (m *model) actionName(name, context string, object event.Ref) text.Line {
	return text.Cat(text.Plain.Of(name+" "+object.Path()+" in "), m.scene.Context(context), text.Plain.Of(": "))
}
