// Package actions plans, previews, applies, verifies and undoes the changes that kubectl fleet can
// make. It reads what it changes from the API server, and journals it before the first write.
package actions

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/plan"
	"github.com/kubectl-fleet/kubectl-fleet/internal/selection"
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

// scope is the contexts that a Planner reaches. It is replaced whole when the kubeconfig changes.
type scope struct {
	contexts []*kubeconfig.Context
	// clustersets maps a context to the set that the user put it in.
	clustersets map[string]string
}

// Context returns one that is in reach, or nil.
func (p *Planner) Context(name string) *kubeconfig.Context {
	for _, c := range p.scope.Load().contexts {
		if c.Name() == name {
			return c
		}
	}
	return nil
}

// Reach has actions reach the contexts that were chosen in loaded. An export's peers are also looked
// for in those that patterns, or else the configuration, select, and in every named clusterset.
func (p *Planner) Reach(loaded *kubeconfig.Config, wanted selection.Selection, patterns []string) (err error) {
	var s scope
	if s.contexts, err = loaded.Select(); err != nil {
		return err
	}
	if s.clustersets, err = wanted.Clustersets(loaded.Names()); err != nil {
		return err
	}
	settings := wanted.Config
	excluded := settings.Matcher(nil)
	if len(patterns) == 0 {
		patterns, excluded = settings.Contexts, settings.Matcher(settings.Exclude)
	}
	matched, _, err := settings.Match(patterns, loaded.Names())
	if err != nil {
		return fmt.Errorf("--contexts: %w", err)
	}
	for _, name := range loaded.Names() {
		if s.clustersets[name] == "" && (!slices.Contains(matched, name) || excluded(name)) {
			continue
		}
		peer, err := loaded.Context(name)
		if err != nil {
			return err
		}
		if !slices.Contains(s.contexts, peer) {
			s.contexts = append(s.contexts, peer)
		}
	}
	p.scope.Store(&s)
	return nil
}

// Aim fills in the context and namespace of a request for one object, and returns that context.
// Here wanted.Contexts says where an export's peers are looked for.
func (p *Planner) Aim(loaded *kubeconfig.Config, wanted selection.Selection, request *plan.Request) (_ *kubeconfig.Context, err error) {
	only := wanted
	if only.Contexts = nil; only.Context == "" {
		if only.Context, err = p.defaultContext(loaded, wanted, request.Entry); err != nil {
			return nil, err
		}
	}
	if err := only.Choose(loaded); err != nil {
		return nil, err
	}
	if err := p.Reach(loaded, wanted, wanted.Contexts); err != nil {
		return nil, err
	}
	target, object := p.scope.Load().contexts[0], &request.Target
	switch request.Context = target.Name(); {
	case object.Name == "":
	case object.Namespace == "":
		object.Namespace = target.Namespace()
	case wanted.Namespace != "" && object.Namespace != target.Namespace():
		return nil, fmt.Errorf("%s is not in namespace %s, which -n names", object.Path(), target.Namespace())
	}
	return target, nil
}

// defaultContext is that of the journal entry, else the only one that --contexts selects, else the current one.
func (p *Planner) defaultContext(loaded *kubeconfig.Config, wanted selection.Selection, entryID string) (_ string, err error) {
	if entryID != "" {
		entries, damage := p.options.Journal.Entries()
		entry, err := choose(entries, plan.Request{Entry: entryID})
		if err != nil {
			return "", errors.Join(err, damage)
		}
		return entry.Context, nil
	}
	names := loaded.Names()
	if len(wanted.Contexts) > 0 {
		if names, err = wanted.ByFlags(names, "check its spelling"); err != nil {
			return "", err
		}
	}
	switch {
	case len(names) == 1:
		return names[0], nil
	case len(wanted.Contexts) == 0 && loaded.Current() != "":
		return loaded.Current(), nil
	}
	return "", errors.New("an action changes one context; name it with --context")
}
