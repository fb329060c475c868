package engine

import (
	"testing"

	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
)

var (
	earlyReaders = NewJoin[earlyReader](kinds.Pods)
	podsOnNode   = NewIndex(func(pod *kinds.Pod) []string { return []string{pod.Node, pod.Node} }, kinds.Pods)
)

// earlyReader reads the index before that has heard of the change.
type earlyReader struct{ reads bool }

func (r *earlyReader) Update(c *Cluster, _ kinds.Resource, _ kinds.Key, _, _ kinds.Object) {
	if r.reads {
		podsOnNode.Count(c, "n1")
	}
}

func TestAnIndexCostsNothingUntilItIsRead(t *testing.T) {
	for _, duringUpdate := range []bool{false, true} {
		r := newRig(t, nil, "a", "b")
		c := r.Inspect("main")
		if held := podsOnNode.join.Of(c).objects; len(held) > 0 {
			t.Errorf("before any read it holds %v", held)
		}
		earlyReaders.Of(c).reads = duringUpdate
		for i, name := range []string{"a", "c"} {
			if r.putPod(name); podsOnNode.Count(c, "n1") != 2+i {
				t.Errorf("read during an update: %t; after %s it holds %v", duringUpdate, name, podsOnNode.Get(c, "n1"))
			}
		}
	}
}
