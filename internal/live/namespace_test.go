package live

import (
	"fmt"
	"strings"
	"testing"

	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
)

func TestAMistypedNamespaceIsRefusedOnlyWhenEveryClusterLacksIt(t *testing.T) {
	connected := func(context, sameAs string, changes ...kinds.Change) kinds.Batch {
		return kinds.Batch{Context: context, Changes: append([]kinds.Change{{Op: kinds.Connected, Connection: &kinds.Connection{SameAs: sameAs}}}, changes...)}
	}
	put := func(r kinds.Resource, key kinds.Key) kinds.Change {
		return kinds.Change{Op: kinds.Put, Resource: r, Object: &kinds.Meta{Key: key}}
	}
	eu := connected("eu", "", put(kinds.Namespaces, kinds.Key{Name: "shop"}), kinds.Change{Op: kinds.Listed, Resource: kinds.Namespaces})
	for name, c := range map[string]struct {
		wanted string
		other  kinds.Batch
		want   string
	}{
		"it exists":             {"shop", connected("us", ""), "|<nil>"},
		"an object is in it":    {"shops", connected("us", "", put(kinds.Pods, kinds.Key{Namespace: "shops", Name: "p"})), "|<nil>"},
		"a cluster may have it": {"shops", connected("us", ""), `no cluster whose namespaces could be read has "shops"; did you mean "shop"?|<nil>`},
		"a second way to one":   {"shops", connected("eu-admin", "eu"), `|no cluster has the namespace "shops"; did you mean`},
	} {
		warning, err := SearchNamespace(c.wanted, []kinds.Batch{eu, c.other}).Verdict()
		if got := fmt.Sprint(warning, "|", err); !strings.HasPrefix(got, c.want) {
			t.Errorf("%s: got %s", name, got)
		}
	}
}
