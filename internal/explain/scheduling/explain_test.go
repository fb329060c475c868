package scheduling

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/causes"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
)

// podOf makes pod web from the fields of its spec, in YAML's flow style.
func podOf(tb testing.TB, name, spec string) *kinds.Pod {
	tb.Helper()
	var p corev1.Pod
	app, _, _ := strings.Cut(name, "-")
	if err := yaml.UnmarshalStrict(fmt.Appendf(nil, "{metadata: {namespace: shop, name: %s, labels: {app: %s}}, spec: {%s}}", name, app, spec), &p); err != nil {
		tb.Fatal(err)
	}
	return kinds.NewConverter().Pod(&p)
}

func clusterOf(nodes []Node, pods ...*kinds.Pod) *Cluster {
	for _, node := range nodes {
		if node.used > 0 {
			pods = append(pods, &kinds.Pod{Shape: &kinds.Shape{Requests: kinds.Amount{MilliCPU: node.used}}, Node: node.Name})
		}
	}
	return NewCluster(func(yield func(*kinds.Node) bool) {
		for _, node := range nodes {
			if !yield(node.Node) {
				return
			}
		}
	}, slices.Values(pods))
}

func taintedWith(key string) func(*Node) {
	return func(n *Node) {
		n.Taints = append(n.Taints, corev1.Taint{Key: key, Effect: corev1.TaintEffectNoSchedule})
	}
}

func labelledWith(key, value string) func(*Node) {
	return func(n *Node) {
		labels := n.Labels.Map()
		labels[key] = value
		n.Labels = kinds.LabelsOf(labels)
	}
}

func requesting(resources string) string {
	return "containers: [{name: app, resources: {requests: {" + resources + "}}}]"
}

func rule(kind, app, key string) string {
	return fmt.Sprintf("affinity: {%s: {requiredDuringSchedulingIgnoredDuringExecution: [{labelSelector: {matchLabels: {app: %s}}, topologyKey: %s}]}}", kind, app, key)
}

func spreadOver(key string) string {
	return "topologySpreadConstraints: [{maxSkew: 1, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: web}}, topologyKey: " + key + "}]"
}

func digest(e *Explanation) string {
	if e == nil {
		return "fits"
	}
	words := fmt.Sprintf("%s %s on %d", e.Cause, e.Detail, e.Count)
	if e.Wanted > 0 {
		words += fmt.Sprintf(" wants %d free %d of %d", e.Wanted, e.Free, e.Allocatable)
	}
	if e.Holder != "" {
		words += fmt.Sprintf(" by %s %t", e.Holder, e.Theirs)
	}
	if e.Spare.Count > 0 {
		words += fmt.Sprintf(" spare %d %s", e.Spare.Count, e.Spare.Cause)
	}
	return strings.Join(append(strings.Fields(words), e.Present...), " ")
}

func TestExplain(t *testing.T) {
	master := node("a0", taintedWith("node-role.kubernetes.io/control-plane"), func(n *Node) { n.Allocatable.MilliCPU = 64000 })
	cordonedMaster := node("a0", cordoned, labelledWith("kubernetes.io/role", "master"))
	gpu := func(n *Node) { n.OtherAllocatable = []kinds.Quantity{{Name: "example.com/gpu", Value: 1}} }
	two := []Node{master, node("a1"), node("b1")}
	on := func(name, node, spec string) *kinds.Pod { return podOf(t, name, "nodeName: "+node+", "+spec) }
	busy := func(node string) *kinds.Pod { return on("batch-"+node, node, requesting("cpu: 900m")) }
	const hostPort = "containers: [{name: app, ports: [{containerPort: 80, hostPort: 80}]}]"
	apart := rule("podAntiAffinity", "web", hostKey)
	for name, c := range map[string]struct {
		spec  string
		nodes []Node
		pods  []*kinds.Pod
		want  string
	}{
		"room":                     {requesting("cpu: 1"), two, nil, "fits"},
		"no nodes":                 {"", nil, nil, "NoNodes on 0"},
		"gate":                     {"schedulingGates: [{name: queue}]", two, nil, "SchedulingGated queue on 0"},
		"larger than every worker": {requesting("cpu: 16"), two, nil, "InsufficientCPU cpu on 2 wants 16000 free 1000 of 1000"},
		"full":                     {requesting("cpu: 200m"), two, []*kinds.Pod{busy("a1"), busy("b1")}, "InsufficientCPU cpu on 2 wants 200 free 100 of 1000"},
		"memory on all, CPU on one": {requesting("cpu: 200m, memory: 600"), two,
			[]*kinds.Pod{on("x", "a1", requesting("cpu: 1, memory: 500")), on("y", "b1", requesting("memory: 700"))}, "InsufficientMemory memory on 2 wants 600 free 500 of 1000"},
		"pod count":                {"", []Node{node("a1", func(n *Node) { n.MaxPods = 1 })}, []*kinds.Pod{busy("a1")}, "TooManyPods pods on 1 wants 1 free 0 of 1"},
		"no such device":           {requesting("example.com/gpu: 1"), two, nil, "InsufficientResource example.com/gpu on 3 wants 1 free 0 of 0"},
		"device is taken":          {requesting("example.com/gpu: 1"), []Node{node("a1"), node("b1", gpu)}, []*kinds.Pod{on("x", "b1", requesting("example.com/gpu: 1"))}, "InsufficientResource example.com/gpu on 1 wants 1 free 0 of 1"},
		"device is behind a taint": {requesting("example.com/gpu: 1"), []Node{node("a1"), node("a2"), node("b1", gpu, taintedWith("nvidia.com/gpu"))}, nil, "UntoleratedTaint nvidia.com/gpu:NoSchedule on 1"},
		"selector":                 {"nodeSelector: {pool: fats, " + zoneKey + ": a}", []Node{node("a1", labelledWith("pool", "fast"))}, nil, "NodeSelectorMismatch pool=fats on 1 pool=fast"},
		"affinity": {"affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: env, operator: In, values: [x, z]}]}]}}}",
			two, nil, "NodeAffinityMismatch env in (x,z) on 3"},
		"the selected pool is tainted":   {"nodeSelector: {" + zoneKey + ": b}", []Node{node("a1"), node("a2"), node("b1", tainted)}, nil, "UntoleratedTaint gpu:NoSchedule on 1"},
		"workers tainted":                {"", []Node{cordonedMaster, node("a1", tainted)}, nil, "UntoleratedTaint gpu:NoSchedule on 1"},
		"workers cordoned":               {"", []Node{master, node("a1", cordoned), node("b1", tainted), node("b2", tainted)}, nil, "NodesCordoned on 1"},
		"only a control plane":           {"", []Node{master}, nil, "UntoleratedTaint node-role.kubernetes.io/control-plane:NoSchedule on 1"},
		"not Ready":                      {"", []Node{master, node("a1", notReady, taintedWith(corev1.TaintNodeUnreachable))}, nil, "NodesNotReady on 1"},
		"most nodes cordoned, rest full": {requesting("cpu: 200m"), []Node{node("a1"), node("a2", cordoned), node("a3", cordoned)}, []*kinds.Pod{busy("a1")}, "NodesCordoned on 2"},
		"one cordoned, rest full": {requesting("cpu: 200m"), []Node{node("a1"), node("a2"), node("a3", cordoned)}, []*kinds.Pod{busy("a1"), busy("a2")},
			"InsufficientCPU cpu on 2 wants 200 free 100 of 1000 spare 1 NodesCordoned"},
		"host port":     {hostPort, two, []*kinds.Pod{on("x", "a1", hostPort), on("z", "b1", hostPort)}, "HostPortConflict 80/TCP on 2 by shop/x false"},
		"anti-affinity": {apart, two, []*kinds.Pod{on("web-1", "a1", apart), on("web-2", "b1", apart)}, "PodAntiAffinityConflict app=web on 2 by shop/web-1 false"},
		"the node without a replica is full": {apart + ", " + requesting("cpu: 200m"), two, []*kinds.Pod{on("web-1", "a1", apart), busy("b1")},
			"InsufficientCPU cpu on 1 wants 200 free 100 of 1000"},
		"another pod's anti-affinity":     {"", []Node{node("a1"), node("a2")}, []*kinds.Pod{on("db-0", "a1", rule("podAntiAffinity", "web", zoneKey))}, "PodAntiAffinityConflict app=web on 2 by shop/db-0 true"},
		"affinity to nothing":             {rule("podAffinity", "cache", hostKey), two, nil, "PodAffinityUnmet app=cache on 3"},
		"affinity to itself":              {rule("podAffinity", "web", hostKey), two, nil, "fits"},
		"affinity to a cordoned node":     {rule("podAffinity", "cache", hostKey), []Node{node("a1"), node("b1", cordoned)}, []*kinds.Pod{on("cache-0", "b1", "")}, "NodesCordoned on 1"},
		"spread counts the control plane": {spreadOver(hostKey), two, []*kinds.Pod{on("web-1", "a1", ""), on("web-2", "b1", "")}, "TopologySpreadUnmet app=web on 2"},
		"spread over a missing label":     {spreadOver("rack"), two, nil, "TopologySpreadUnmet app=web on 2"},
	} {
		t.Run(name, func(t *testing.T) {
			if got := digest(clusterOf(c.nodes, c.pods...).Explain(podOf(t, "web-9", c.spec), nil)); got != c.want {
				t.Errorf("got  %s\nwant %s", got, c.want)
			}
		})
	}
}

func TestExplainFromTheSchedulersMessage(t *testing.T) {
	const master, tail = "1 node(s) had untolerated taint {node-role.kubernetes.io/control-plane: }", ". preemption: 0/9 nodes are available: 9 No preemption victims found for incoming pod."
	for said, want := range map[string]string{
		master + ", 1 Insufficient memory, 3 Insufficient cpu" + tail:                                                         "InsufficientCPU cpu on 3 wants 200 free 0 of 0",
		master + ", 1 node(s) didn't match Pod's node affinity/selector" + tail:                                               "NodeSelectorMismatch pool=fast on 1",
		"1 node(s) were unschedulable, 3 node(s) didn't match Pod's node affinity/selector.":                                  "NodeSelectorMismatch pool=fast on 3",
		"1 node(s) were unschedulable, 3 node(s) had untolerated taint {volume: true}" + tail:                                 "UntoleratedTaint volume=true on 3",
		"3 node(s) had untolerated taint(s)" + tail:                                                                           "UntoleratedTaint on 3",
		"2 node(s) had taint {node.kubernetes.io/not-ready: }, that the pod didn't tolerate.":                                 "NodesNotReady on 2",
		"2 node(s) didn't match pod affinity/anti-affinity, 2 node(s) didn't match pod anti-affinity rules.":                  "PodAntiAffinityConflict on 2",
		"1 Too many pods, 5 node(s) didn't match pod topology spread constraints. no new claims to deallocate, preemption: x": "TooManyPods pods on 1",
		"2 Insufficient example.com/gpu.":                                                                                     "InsufficientResource example.com/gpu on 2",
		"pod has unbound immediate PersistentVolumeClaims" + tail:                                                             "fits",
	} {
		pod := podOf(t, "web-9", "nodeSelector: {pool: fast}, "+requesting("cpu: 200m"))
		pod.Trouble.Scheduled = kinds.Condition{Status: "False", Message: "0/9 nodes are available: " + said}
		if got := digest((*Cluster)(nil).Explain(pod, nil)); got != want {
			t.Errorf("%s\ngot  %s\nwant %s", said, got, want)
		}
	}
}

func TestTheSchedulerIsBelievedWhereTheObjectsFallShort(t *testing.T) {
	// Pods of other namespaces fill the node, and an extender hands out the device.
	for _, requests := range []string{"cpu: 200m", "cpu: 200m, example.com/shared: 1"} {
		pod := podOf(t, "web-9", requesting(requests))
		pod.Trouble.Scheduled = kinds.Condition{Status: "False", Message: "0/1 nodes are available: 1 Insufficient cpu."}
		if got := clusterOf([]Node{node("a1")}).Explain(pod, nil); got == nil || got.Cause != causes.InsufficientCPU || !got.Quoted {
			t.Errorf("%s: got %s", requests, digest(got))
		}
	}
}

func TestPodsOfOneShapeAreJudgedOnce(t *testing.T) {
	cluster, first := clusterOf([]Node{node("a1")}), podOf(t, "web-1", requesting("cpu: 2"))
	second, other := podOf(t, "web-2", requesting("cpu: 2")), podOf(t, "web-3", "nodeSelector: {a: b}, "+requesting("cpu: 2"))
	second.ShareShape(first.Shape)
	other.ShareShape(first.Shape)
	if e := cluster.Explain(first, nil); e != cluster.Explain(second, nil) || cluster.Explain(other, nil).Cause != causes.NodeSelectorMismatch {
		t.Error("answers are not shared by exactly the pods that ask the same")
	}
}

func TestTerminatingPodsDoNotCountTowardsSpread(t *testing.T) {
	nodes, pending := []Node{node("a1"), node("b1", cordoned)}, podOf(t, "web-9", spreadOver(zoneKey))
	replica := podOf(t, "web-1", "nodeName: a1")
	if e := clusterOf(nodes, replica).Explain(pending, nil); e == nil {
		t.Error("a running replica does not close its zone")
	}
	replica.Deleted = 1
	if e := clusterOf(nodes, replica).Explain(pending, nil); e != nil {
		t.Errorf("beside a terminating replica: %s", digest(e))
	}
}
