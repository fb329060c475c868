package controlplane

import (
	"context"
	"fmt"
	"sync"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/retry"

	"github.com/kubectl-fleet/kubectl-fleet/internal/demo/fixture"
)

// Kubelet plays the kubelets of a cluster's nodes: it renews their Leases, starts the pods that are
// bound to them, and finishes deletions. It leaves alone a pod that already has conditions of its
// own beyond PodScheduled, so a test can write any status.
type Kubelet struct {
	cluster *Cluster

	mutex     sync.Mutex
	nodes     map[string]*kubeletNode
	addresses int
}

type kubeletNode struct {
	silent    bool
	heartbeat time.Time
}

// StartKubelet creates nodes, from fixture.Node, and runs them until the test ends.
func (c *Cluster) StartKubelet(t testing.TB, nodes ...*corev1.Node) *Kubelet {
	t.Helper()
	k := &Kubelet{cluster: c, nodes: map[string]*kubeletNode{}}
	k.AddNodes(t, nodes...)
	var running sync.WaitGroup
	running.Go(func() { wait.UntilWithContext(t.Context(), k.renewLeases, 200*time.Millisecond) })
	running.Go(func() { wait.UntilWithContext(t.Context(), k.watchPods, 200*time.Millisecond) })
	t.Cleanup(running.Wait)
	return k
}

// AddNodes creates more nodes.
func (k *Kubelet) AddNodes(t testing.TB, nodes ...*corev1.Node) {
	t.Helper()
	for _, node := range nodes {
		now := time.Now()
		Must(t, k.cluster.AddNode(t.Context(), node))
		k.mutex.Lock()
		k.nodes[node.Name] = &kubeletNode{heartbeat: now}
		k.mutex.Unlock()
	}
}

// Silence stops a node's kubelet just after a heartbeat, and returns the time of that heartbeat.
func (k *Kubelet) Silence(t testing.TB, node string) time.Time {
	t.Helper()
	k.mutex.Lock()
	defer k.mutex.Unlock()
	Must(t, k.renew(t.Context(), node))
	k.nodes[node].silent = true
	return k.nodes[node].heartbeat
}

// Revive undoes Silence: the node and its pods are Ready again.
func (k *Kubelet) Revive(t testing.TB, node string) {
	t.Helper()
	k.mutex.Lock()
	k.nodes[node].silent = false
	err := k.renew(t.Context(), node)
	k.mutex.Unlock()
	Must(t, err)
	k.cluster.SetStatus(t, fixture.Node(node, ""))
	pods, err := k.cluster.Client.CoreV1().Pods("").List(t.Context(), metav1.ListOptions{FieldSelector: "spec.nodeName=" + node})
	Must(t, err)
	for i := range pods.Items {
		if pod := &pods.Items[i]; pod.DeletionTimestamp == nil && pod.Status.Phase == corev1.PodRunning {
			k.cluster.SetPodReady(t, pod.Namespace, pod.Name, true)
		} else {
			k.syncPod(t.Context(), pod)
		}
	}
}

// AddNode creates a node and its Lease.
func (c *Cluster) AddNode(ctx context.Context, node *corev1.Node) error {
	node, err := c.Client.CoreV1().Nodes().Create(ctx, node, metav1.CreateOptions{})
	if err == nil {
		_, err = c.Client.CoordinationV1().Leases(corev1.NamespaceNodeLease).Create(ctx, fixture.NodeLease(node, time.Now()), metav1.CreateOptions{})
	}
	return err
}

// RenewLease is a node's heartbeat.
func (c *Cluster) RenewLease(ctx context.Context, node string, now time.Time) error {
	patch := fmt.Appendf(nil, `{"spec":{"renewTime":%q}}`, now.UTC().Format(metav1.RFC3339Micro))
	_, err := c.Client.CoordinationV1().Leases(corev1.NamespaceNodeLease).Patch(ctx, node, types.MergePatchType, patch, metav1.PatchOptions{})
	return err
}

// SetPodReady changes the readiness of a running pod.
func (c *Cluster) SetPodReady(t testing.TB, namespace, name string, ready bool) {
	t.Helper()
	pods := c.Client.CoreV1().Pods(namespace)
	Must(t, retry.RetryOnConflict(retry.DefaultRetry, func() error {
		pod, err := pods.Get(t.Context(), name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		fixture.SetReady(pod, ready, time.Now())
		_, err = pods.UpdateStatus(t.Context(), pod, metav1.UpdateOptions{})
		return err
	}))
}

// renewLeases ignores errors, as the API server may be down on purpose; the next round tries again.
func (k *Kubelet) renewLeases(ctx context.Context) {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	for name, node := range k.nodes {
		if !node.silent && time.Since(node.heartbeat) >= fixture.HeartbeatInterval {
			_ = k.renew(ctx, name)
		}
	}
}

func (k *Kubelet) renew(ctx context.Context, node string) error {
	now := time.Now()
	err := k.cluster.RenewLease(ctx, node, now)
	if err == nil {
		k.nodes[node].heartbeat = now
	}
	return err
}

func (k *Kubelet) watchPods(ctx context.Context) {
	// Starting from "0" gives the present pods first, so a broken watch loses nothing.
	pods, err := k.cluster.Client.CoreV1().Pods("").Watch(ctx, metav1.ListOptions{ResourceVersion: "0"})
	if err != nil {
		return
	}
	defer pods.Stop()
	for change := range pods.ResultChan() {
		if pod, ok := change.Object.(*corev1.Pod); ok && change.Type != "DELETED" {
			k.syncPod(ctx, pod)
		}
	}
}

// syncPod ignores conflicts, since the write that caused one brings the pod here again.
func (k *Kubelet) syncPod(ctx context.Context, pod *corev1.Pod) {
	k.mutex.Lock()
	node := k.nodes[pod.Spec.NodeName]
	running := node != nil && !node.silent
	k.addresses++
	address := fixture.PodIP(k.addresses)
	k.mutex.Unlock()

	pods := k.cluster.Client.CoreV1().Pods(pod.Namespace)
	switch {
	case !running:
	case pod.DeletionTimestamp != nil:
		options := metav1.NewPreconditionDeleteOptions(string(pod.UID))
		options.GracePeriodSeconds = new(int64)
		_ = pods.Delete(ctx, pod.Name, *options)
	case pod.Status.Phase == corev1.PodPending && len(pod.Status.Conditions) <= 1:
		fixture.Start(pod, address, time.Now())
		_, _ = pods.UpdateStatus(ctx, pod, metav1.UpdateOptions{})
	}
}
