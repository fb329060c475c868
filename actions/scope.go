package actions

import (
	"errors"
	"fmt"
	"slices"

	"github.com/kubectl-fleet/kubectl-fleet/internal/model/plan"
	"github.com/kubectl-fleet/kubectl-fleet/internal/selection"
	"github.com/kubectl-fleet/kubectl-fleet/internal/source/kubeconfig"
)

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
