package tui

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/plan"
	"github.com/kubectl-fleet/kubectl-fleet/tui/internal/keys"
	"github.com/kubectl-fleet/kubectl-fleet/tui/internal/text"
)

// A group gets planTimeoutEach more for each of its members.
const planTimeout, planTimeoutEach = time.Minute, 5 * time.Second

// actionStage is what an action's dialog is waiting for.
type actionStage int

const (
	planning actionStage = iota
	previewing
	typingZone
	typingContext
)

// planned is a plan.Plan or a *plan.Group.
type planned interface{ Preview() plan.Preview }

const actionWidth = 110

// actionDialog previews a plan and takes its confirmation. Its request is fixed when
// the key is pressed, and never looks at the selection again.
type actionDialog struct {
	dialog
	request plan.Request
	stage   actionStage
	// targets are the sets of objects that the action could cover, and chosen is the one in hand.
	targets []targetSet
	chosen  int
	// planned is nil until a preview has come.
	planned planned
	preview plan.Preview
	err     error
	// remark explains why the user is asked again.
	remark string
	entry  *field
	// mistyped is set when Enter met something other than the context's name.
	mistyped bool
	// cancel ends the planning under way, whose result no longer counts.
	cancel context.CancelFunc
}

// readOnly says why nothing can be written to a context, or returns "". The empty context stands for any.
func (m *model) readOnly(context string) string {
	switch {
	case m.rewound():
		return "The past is read-only; " + m.keys.Key(keys.Now) + " returns to now"
	case m.options.Planner == nil:
		return "This view is read-only"
	case context == "":
		writable := func(c *event.Cluster) bool { return !m.options.Planner.ReadOnly(c.Context) }
		return unless(slices.ContainsFunc(m.scene.Board.Clusters(), writable), "Every context is read-only: actions are disabled")
	case m.options.Planner.ReadOnly(context):
		return m.scene.Name(context) + " is read-only: actions are disabled"
	}
	return ""
}

// openAction previews the first of some sets of targets. The user can step to the others.
func (m *model) openAction(targets ...targetSet) tea.Cmd {
	a := &actionDialog{dialog: dialog{width: actionWidth}, targets: targets}
	m.open(a)
	return a.planTargets(m, 0)
}

func (a *actionDialog) planTargets(m *model, at int) tea.Cmd {
	a.chosen, a.request, a.preview, a.planned = at, a.targets[at].requests[0], plan.Preview{}, nil
	return a.start(m, nudgeFirst{m.options.Planner})
}

// nudgeFirst plans a request as a nudge, where that is honoured and no less allowed.
type nudgeFirst struct{ plan.Planner }

func (g nudgeFirst) Plan(ctx context.Context, request plan.Request) (plan.Plan, error) {
	full, err := g.Planner.Plan(ctx, request)
	if err != nil || !full.Preview().CanNudge {
		return full, err
	}
	request.Nudge = true
	if nudge, err := g.Planner.Plan(ctx, request); err == nil && (nudge.Preview().Refusal == "" || full.Preview().Refusal != "") {
		return nudge, nil
	}
	return full, nil
}

func (a *actionDialog) replan(m *model, request plan.Request) tea.Cmd {
	if a.request = request; a.isGroup() {
		return a.start(m, nudgeFirst{m.options.Planner})
	}
	return a.start(m, m.options.Planner)
}

func (a *actionDialog) isGroup() bool {
	return len(a.targets) > 0 && len(a.targets[a.chosen].requests) > 1
}

func (a *actionDialog) start(m *model, planner plan.Planner) tea.Cmd {
	if a.cancel != nil {
		a.cancel()
	}
	request, members := a.request, []plan.Request(nil)
	if a.isGroup() {
		members = request.ApplyTo(slices.Clone(a.targets[a.chosen].requests))
	}
	ctx, cancel := context.WithTimeout(m.ctx, planTimeout+time.Duration(len(members))*planTimeoutEach)
	a.stage, a.cancel = planning, cancel
	return beside(func() (planned, error) {
		if members != nil {
			return plan.NewGroup(ctx, planner, members)
		}
		return planner.Plan(ctx, request)
	}, func(p planned, err error) tea.Cmd {
		defer cancel()
		if errors.Is(ctx.Err(), context.Canceled) {
			return nil
		}
		if a.stage, a.planned, a.err, a.at = previewing, p, err, 0; err == nil {
			a.preview = p.Preview()
			a.request = a.preview.Request
		}
		return nil
	})
}

func (a *actionDialog) appliable() bool {
	return a.stage != planning && a.err == nil && a.preview.Refusal == ""
}

func (a *actionDialog) press(m *model, key tea.KeyPressMsg) tea.Cmd {
	if a.stage == typingZone || a.stage == typingContext {
		return a.typing(m, key)
	}
	name := m.keys.FindInDialog(key.String())
	switch {
	case a.closes(name, key) || key.String() == "n":
		a.cancel()
		m.close()
	case name == keys.Widen && len(a.targets) > 1:
		return a.planTargets(m, a.wider())
	case a.steer(name), a.stage == planning:
	case name == keys.Confirm && a.appliable() && a.preview.TypeContext:
		a.stage, a.entry, a.mistyped = typingContext, newField(""), false
	case name == keys.Confirm && a.appliable():
		return a.apply(m)
	case key.Code == tea.KeyEnter && a.appliable():
		m.say(text.Cat(text.Warning.Of("Enter does not confirm.  "), a.footer(m)))
	case name == keys.Force && a.forceable():
		request := a.request
		request.Force = true
		return a.replan(m, request)
	case name == keys.NextChoice:
		return a.choose(m, 1)
	case name == keys.PreviousChoice:
		return a.choose(m, -1)
	case name == keys.TypeZone && a.request.Action == event.PinZone && !a.isGroup():
		a.stage, a.entry = typingZone, newField("")
	case name == keys.CopyCommand && a.copyable() != "":
		return m.copyText("to the clipboard", a.copyable())
	}
	return nil
}

func (a *actionDialog) wider() int { return (a.chosen + 1) % len(a.targets) }

func (a *actionDialog) toType() string { return cmp.Or(a.preview.ToType, a.request.Context) }

func (a *actionDialog) forceable() bool {
	return a.err == nil && a.preview.Refusal != "" && a.preview.Forceable
}

func (a *actionDialog) copyable() string { return cmp.Or(a.preview.Advice, a.preview.Equivalent) }

// choose steps to another zone, or between nudging and re-creating. Force is given for one
// verdict, and does not carry over.
func (a *actionDialog) choose(m *model, step int) tea.Cmd {
	request, zones := a.request, a.preview.Zones
	request.Force = false
	switch {
	case len(zones) > 0:
		at := slices.IndexFunc(zones, func(z plan.ZoneChoice) bool { return z.Zone == request.Zone })
		request.Zone = zones[(max(at+step, -1)+len(zones))%len(zones)].Zone
	case a.preview.CanNudge:
		request.Nudge = !request.Nudge
	default:
		return nil
	}
	return a.replan(m, request)
}

func (a *actionDialog) typing(m *model, key tea.KeyPressMsg) tea.Cmd {
	typed := strings.TrimSpace(a.entry.value())
	switch {
	case key.Code == tea.KeyEscape:
		a.stage = previewing
	case key.Code == tea.KeyUp:
		a.scroll(-1)
	case key.Code == tea.KeyDown:
		a.scroll(1)
	case key.Code != tea.KeyEnter:
		a.entry.edit(key)
		a.mistyped = false
	case a.stage == typingZone:
		request := a.request
		request.Zone, request.Force = typed, false
		return a.replan(m, request)
	case typed != "" && (typed == a.toType() || typed == m.scene.Name(a.toType())):
		return a.apply(m)
	default:
		a.mistyped = true
	}
	return nil
}

// paste fills in a zone. The context's name proves that the user read it, and so must be typed.
func (a *actionDialog) paste(msg tea.PasteMsg) {
	if a.stage == typingZone {
		a.entry.edit(msg)
	}
}

func (a *actionDialog) apply(m *model) tea.Cmd {
	m.close()
	if _, inDetails := m.top().(*details); inDetails {
		m.close()
	}
	if group, ok := a.planned.(*plan.Group); ok {
		return m.applyGroup(group)
	}
	return m.applyPlan(a.planned.(plan.Plan))
}
