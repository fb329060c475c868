// Package selection works out which contexts, clustersets and namespaces the flags and the
// configuration choose.
package selection

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kubectl-fleet/kubectl-fleet/internal/source/kubeconfig"
	"github.com/kubectl-fleet/kubectl-fleet/internal/storage/config"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
)

// Selection is what the user asked to see.
type Selection struct {
	Config *config.Config
	// Context, Contexts and Sets are the values of --context, --contexts and --clusterset.
	Context        string
	Contexts, Sets []string
	// Namespace is the only one to read, and is empty for all.
	Namespace string
	// Warn is told of a pattern in the configuration that matches nothing.
	Warn func(text string)
}

// Choose has loaded.Select give the chosen contexts.
func (s Selection) Choose(loaded *kubeconfig.Config) (err error) {
	names := loaded.Names()
	// The pod's own cluster was asked for by its flag, and may be all there is.
	if slices.ContainsFunc(names, loaded.FromFiles) {
		if names, err = s.among(names, "list them with `kubectl config get-contexts`"); err != nil {
			return err
		}
	}
	loaded.Choose(withOwnCluster(loaded, names))
	return nil
}

func withOwnCluster(loaded *kubeconfig.Config, chosen []string) []string {
	return slices.DeleteFunc(loaded.Names(), func(name string) bool { return loaded.FromFiles(name) && !slices.Contains(chosen, name) })
}

// Rechoose is Choose after a change in the kubeconfig, when a pattern may match nothing.
func (s Selection) Rechoose(loaded *kubeconfig.Config) (contexts []*kubeconfig.Context) {
	all := loaded.Names()
	names, _, _ := s.candidates(all)
	if names, _, _ = s.Config.Match(s.Contexts, names); s.Context != "" {
		names = []string{s.Config.Context(s.Context, all)}
	}
	names = withOwnCluster(loaded, names)
	loaded.Choose(names)
	for _, name := range names {
		if c, err := loaded.Context(name); err == nil {
			contexts = append(contexts, c)
		}
	}
	return contexts
}

// AskedFor tells the contexts that the user would miss, when only those in left remain: the ones that
// were named, also in a group, and the last ones that a pattern matched.
func (s Selection) AskedFor(left []string) func(name string) bool {
	if s.Context != "" {
		return func(name string) bool { return name == s.Config.Context(s.Context, left) }
	}
	patterns := s.Config.Contexts
	if s.flagsInclude(left) {
		patterns = s.Contexts
	}
	return s.Config.Matcher(s.unmatched(patterns, left, map[string]bool{}))
}

func (s Selection) unmatched(patterns, names []string, opened map[string]bool) []string {
	_, unmatched, _ := s.Config.Match(patterns, names)
	for _, pattern := range kubeconfig.SplitPatterns(patterns, names) {
		if group := strings.TrimPrefix(pattern, "@"); !opened[group] {
			opened[group] = true
			unmatched = append(unmatched, s.unmatched(s.Config.Groups[group], names, opened)...)
		}
	}
	return unmatched
}

// among chooses among a kubeconfig's contexts. The hint says how to list them.
func (s Selection) among(names []string, hint string) ([]string, error) {
	defaults, unmatched, err := s.candidates(names)
	if err != nil {
		return nil, err
	}
	if len(defaults) == 0 {
		return nil, fmt.Errorf("%s selects none of the kubeconfig's contexts; choose some with --contexts", s.Config.Path)
	}
	for _, pattern := range unmatched {
		s.Warn(fmt.Sprintf("%s: no context matches %q", s.Config.Path, pattern))
	}
	return s.ByFlags(defaults, hint)
}

// candidates are what the flags choose among. A flag that only excludes narrows the configuration's choice, and brings back nothing that it left out.
func (s Selection) candidates(names []string) (candidates, unmatched []string, err error) {
	if s.flagsInclude(names) {
		return names, nil, nil
	}
	candidates, unmatched, err = s.Config.Match(s.Config.Contexts, names)
	return slices.DeleteFunc(candidates, s.Config.Matcher(s.Config.Exclude)), unmatched, err
}

// flagsInclude reports whether the flags name contexts to use, and so replace the configuration's choice.
func (s Selection) flagsInclude(names []string) bool {
	return s.Context != "" || slices.ContainsFunc(kubeconfig.SplitPatterns(s.Contexts, names), func(pattern string) bool { return !strings.HasPrefix(pattern, "^") })
}

// ByFlags chooses among names by --context and --contexts alone.
func (s Selection) ByFlags(names []string, hint string) ([]string, error) {
	if wanted := s.Context; wanted != "" {
		if name := s.Config.Context(wanted, names); slices.Contains(names, name) {
			return []string{name}, nil
		}
		if strings.ContainsAny(wanted, "*?,^") {
			hint = "for patterns and lists, use --contexts"
		}
		return nil, fmt.Errorf("no context is named %q; %s", wanted, s.suggest(wanted, names, hint))
	}
	selected, unmatched, err := s.Config.Match(s.Contexts, names)
	switch {
	case err != nil:
		return nil, fmt.Errorf("--contexts: %w", err)
	case len(unmatched) > 0:
		return nil, fmt.Errorf("no context matches %q; %s", unmatched[0], s.suggest(unmatched[0], names, hint))
	case len(selected) == 0:
		return nil, fmt.Errorf("--contexts %q excludes every context; %s", strings.Join(s.Contexts, ","), hint)
	}
	return selected, nil
}

func (s Selection) suggest(wanted string, names []string, hint string) string {
	others := slices.DeleteFunc(slices.Concat(names, slices.Sorted(maps.Keys(s.Config.Aliases))), func(name string) bool { return name == wanted })
	if nearest, similar := words.Nearest(wanted, others); similar {
		return fmt.Sprintf("did you mean %q? Or %s", nearest, hint)
	}
	return hint
}
