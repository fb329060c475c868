// Package actions plans, previews, applies, verifies and undoes the changes that kubectl fleet can
// make. It reads what it changes from the API server, and journals it before the first write.
package actions

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/plan"
	"github.com/kubectl-fleet/kubectl-fleet/internal/source/kubeconfig"
	"github.com/kubectl-fleet/kubectl-fleet/internal/storage/journal"
)

// Options says where actions may reach.
type Options struct {
	// Contexts are the possible targets, and where an export's peers are looked for, until Reach replaces them.
	Contexts []*kubeconfig.Context
	// Protected says in which contexts any change needs the context's name typed. Nil means in none.
	Protected func(context string) bool
	// ConnectionFlags, such as --kubeconfig and --server, are repeated in suggested commands, so that those reach the same cluster.
	ConnectionFlags []string
	// RequestTimeout bounds each request. Zero means 20 s.
	RequestTimeout time.Duration
	// Journal defaults to the user's.
	Journal *journal.Journal
}

// Planner is a plan.Planner. It is safe for concurrent use.
type Planner struct {
	options      Options
	scope        atomic.Pointer[scope]
	loginTimeout time.Duration
}

// New returns a Planner.
func New(options Options) *Planner {
	if options.Journal == nil {
		options.Journal = journal.User()
	}
	p := &Planner{options: options, loginTimeout: loginTimeout}
	p.scope.Store(&scope{contexts: options.Contexts})
	return p
}

// ReadOnly is also true of a context that is out of reach.
func (p *Planner) ReadOnly(name string) bool {
	found := p.Context(name)
	return found == nil || found.ReadOnly()
}

// Plan is that of plan.Planner.
func (p *Planner) Plan(ctx context.Context, request plan.Request) (plan.Plan, error) {
	c, err := p.plan(ctx, request)
	if err != nil {
		return nil, err
	}
	return c, nil
}

func (p *Planner) plan(ctx context.Context, request plan.Request) (c *change, err error) {
	c = &change{planner: p, preview: plan.Preview{Request: request}}
	var describe func(context.Context) error
	switch request.Action {
	case event.PinZone:
		describe = (&pin{change: c}).plan
	case event.ReExport:
		describe = (&reExport{change: c}).plan
	case event.Rollback:
		describe = (&rollback{change: c}).plan
	case event.Undo:
		describe, err = undo{c}.plan, undo{c}.findEntry()
	default:
		err = fmt.Errorf("there is no action named %q", request.Action)
	}
	if err != nil {
		return nil, err
	}
	if err := c.connect(ctx); err != nil {
		return nil, err
	}
	if err := describe(ctx); err != nil {
		return nil, err
	}
	c.finish(ctx)
	return c, nil
}

// Interrupted is that of plan.Planner.
func (p *Planner) Interrupted() []string {
	entries, err := p.options.Journal.Entries()
	var messages []string
	for _, entry := range entries {
		if entry.State != journal.Begun {
			continue
		}
		risk := "It may be half applied. To take it back"
		if entry.Export != nil {
			risk = "The export may be gone. To restore it"
		}
		messages = append(messages, fmt.Sprintf("The %s of %s in %s was interrupted, unless it is still running elsewhere. %s, run: %s",
			entry.Action, entry.Object.Path(), entry.Context, risk, p.kubectl("fleet", "undo", entry.ID)))
	}
	if err != nil {
		messages = append(messages, "Part of the journal cannot be read: "+err.Error())
	}
	return messages
}
