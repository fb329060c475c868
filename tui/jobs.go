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
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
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

// startJob applies and verifies a plan. It publishes from its own goroutine, so that an action is
// recorded even while the screen is suspended or closing.
func (m *model) startJob(confirmed plan.Plan) tea.Cmd {
	j := &job{preview: confirmed.Preview(), progress: "applying", writing: true}
	m.jobs.all = append(m.jobs.all, j)
	ctx, options, publish, progress := m.ctx, m.options, m.publisher(), make(latest, 1)
	m.jobs.running.Add(1)
	apply := func() tea.Msg {
		defer m.jobs.running.Done()
		defer close(progress)
		applied, err := confirmed.Apply(ctx, progress.tell)
		if err != nil {
			applied.Outcome, applied.Message = event.Failed, cmp.Or(applied.Message, err.Error())
		}
		publish(applied)
		return result(func(m *model) tea.Cmd {
			if err != nil || options.Wait <= 0 || j.preview.Request.Action == event.Undo {
				return m.finish(j, applied, err)
			}
			m.settle(j, applied)
			j.progress = "applied; waiting up to " + words.Running(options.Wait) + " for recovery"
			return func() tea.Msg {
				verified := confirmed.Verify(ctx, applied, options.Wait)
				if ctx.Err() == nil {
					publish(verified)
				}
				return result(func(m *model) tea.Cmd {
					j.action, j.ended = verified, m.clock()
					return nil
				})
			}
		})
	}
	return tea.Batch(apply, j.follow(progress))
}

// startGroup applies and verifies a group's members, one at a time.
func (m *model) startGroup(group *plan.Group) tea.Cmd {
	j := &job{preview: group.Preview(), progress: "applying", writing: true}
	m.jobs.all = append(m.jobs.all, j)
	ctx, wait, publish, progress := m.ctx, m.options.Wait, m.publisher(), make(latest, 1)
	if j.preview.Request.Action == event.Undo {
		wait = 0
	}
	m.jobs.running.Add(1)
	apply := func() tea.Msg {
		defer m.jobs.running.Done()
		defer close(progress)
		var last event.Action
		made := map[string]bool{}
		tell := func(step string) { progress.tell(fmt.Sprintf("%d applied · %s", len(made), step)) }
		err := group.Apply(ctx, wait, tell, func(action event.Action) {
			last, made[action.ID] = action, true
			tell("waiting for " + action.Object.Path() + " to recover")
			publish(action)
		})
		// Each member has its own line among the actions, so this one says how far the group came.
		last.Message = "the last of " + words.Count(len(made), "object")
		return result(func(m *model) tea.Cmd { return m.finish(j, last, err) })
	}
	return tea.Batch(apply, j.follow(progress))
}

func (m *model) publisher() func(event.Action) {
	publish, clock := m.options.Publish, m.clock
	return func(action event.Action) {
		if publish != nil && action.ID != "" {
			publish(event.Event{Time: event.Stamp(clock()), Type: event.TypeAction, Action: &action})
		}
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
		return result(func(*model) tea.Cmd {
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
		again := &actionDialog{remark: "It changed since the preview, so nothing was written. This is a new plan."}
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
	return m.openPicker("An action is still writing", []choice{
		{name: "stay", about: "let it finish", run: func(*model) tea.Cmd { return nil }},
		{name: "quit", about: "leave it half done; undo can restore the object", run: func(*model) tea.Cmd { return tea.Quit }},
	})
}
