package live

import (
	"fmt"
	"maps"
	"slices"

	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
)

// NamespaceSearch looks in every cluster for the one namespace that was asked for.
type NamespaceSearch struct {
	wanted string
	// found is set if a cluster has it, or an object in it.
	found bool
	// others are the namespaces that there are.
	others map[string]bool
	// watching has the contexts that no other stands in for, and listed those that have listed their namespaces.
	watching, listed map[string]bool
}

// SearchNamespace begins with these batches, such as one for each saved cluster.
func SearchNamespace(wanted string, batches []kinds.Batch) *NamespaceSearch {
	s := &NamespaceSearch{wanted: wanted, found: wanted == "", others: map[string]bool{}, watching: map[string]bool{}, listed: map[string]bool{}}
	for _, batch := range batches {
		s.note(batch)
	}
	return s
}

func (s *NamespaceSearch) note(batch kinds.Batch) {
	for _, change := range batch.Changes {
		switch {
		case s.found:
			return
		case change.Op == kinds.Connected:
			s.watching[batch.Context] = change.Connection.SameAs == ""
		case change.Op == kinds.Listed && change.Resource == kinds.Namespaces:
			s.listed[batch.Context] = true
		case change.Op == kinds.Put && change.Resource == kinds.Namespaces:
			s.others[change.Object.Metadata().Name] = true
			s.found = s.others[s.wanted]
		case change.Op == kinds.Put:
			s.found = change.Object.Metadata().Namespace == s.wanted
		}
	}
}

// Verdict keeps a slip in -n from passing for a namespace with no problems. It only warns when some cluster may have it.
func (s *NamespaceSearch) Verdict() (warning string, err error) {
	if s.found || len(s.listed) == 0 {
		return "", nil
	}
	hint := "list them with `kubectl get namespaces`"
	if nearest, similar := words.Nearest(s.wanted, slices.Sorted(maps.Keys(s.others))); similar {
		hint = fmt.Sprintf("did you mean %q?", nearest)
	} else if nearest != "" {
		hint = fmt.Sprintf("the nearest is %q, and `kubectl get namespaces` lists them", nearest)
	}
	for context, watching := range s.watching {
		if watching && !s.listed[context] {
			return fmt.Sprintf("no cluster whose namespaces could be read has %q; %s", s.wanted, hint), nil
		}
	}
	return "", fmt.Errorf("no cluster has the namespace %q; %s", s.wanted, hint)
}
