package scheduling

import (
	"fmt"
	"math/rand/v2"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
)

func TestSelectorsAgreeWithTheLibraries(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	key, value := func() string { return fmt.Sprint("k", random.IntN(3)) }, func() string { return fmt.Sprint(random.IntN(4)) }
	var nodes []Node
	for i := range 150 {
		nodes = append(nodes, bareNode(fmt.Sprint("n", i), key(), value(), key(), value()))
	}
	cluster := clusterOf(nodes)
	requirement := func(operators int) corev1.NodeSelectorRequirement {
		at := random.IntN(operators)
		return corev1.NodeSelectorRequirement{Key: key(), Operator: []corev1.NodeSelectorOperator{"In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"}[at],
			Values: []string{value(), value()}[:[]int{2, 2, 0, 0, 1, 1}[at]]}
	}
	for range 300 {
		byName := corev1.NodeSelectorTerm{MatchFields: []corev1.NodeSelectorRequirement{in("metadata.name", "n"+value())}}
		affinity := anyOf(term(requirement(6), requirement(6)), term(), term(requirement(6), requirement(6)), byName)
		r := requirement(4)
		selector := &metav1.LabelSelector{MatchLabels: pairs(key(), value()),
			MatchExpressions: []metav1.LabelSelectorRequirement{{Key: r.Key, Operator: metav1.LabelSelectorOperator(r.Operator), Values: r.Values}}}
		official, err := metav1.LabelSelectorAsSelector(selector)
		if err != nil {
			t.Fatal(err)
		}
		matching, lazy := cluster.matching(affinity, true), nodeaffinity.NewLazyErrorNodeSelector(affinity)
		for i, node := range cluster.nodes {
			api := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: node.Name, Labels: node.Labels.Map()}}
			if want, _ := lazy.Match(api); matching.has(i) != want {
				t.Fatalf("%v on %v: want %t", affinity, api.Labels, want)
			}
			if want := official.Matches(labels.Set(api.Labels)); Selects(selector, node.Labels) != want {
				t.Fatalf("%v on %v: want %t", selector, api.Labels, want)
			}
		}
	}
}
