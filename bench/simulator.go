package main

import (
	"context"
	"fmt"
	"io"
	"net/rpc"
	"os"
	"runtime"
	"runtime/debug"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubectl-fleet/kubectl-fleet/internal/demo/fixture"
	"github.com/kubectl-fleet/kubectl-fleet/internal/demo/sim"
	"github.com/kubectl-fleet/kubectl-fleet/internal/testing/controlplane"
)

// changesInReplacement are a new pod, its Service's slice, and the old pod's deletion.
const changesInReplacement = 3

const churnGCPercent = 200

// Simulator is a fleet in a process of its own, which the harness drives by RPC over its standard streams.
type Simulator struct {
	size     Size
	clusters []*simulatedCluster

	prepared  [][changesInReplacement]sim.Encoded
	lists     atomic.Int64
	stopChurn context.CancelFunc
	churned   chan int
}

type simulatedCluster struct {
	*sim.Cluster

	nodes    []*corev1.Node
	services []*corev1.Service
	// oldest is the ordinal of each Service's oldest pod.
	oldest []int
}

// Fleet says what to simulate.
type Fleet struct {
	Clusters int
	Size     Size
}

// Marker is a pod that cannot be placed, so that its name appears on the screen.
type Marker struct {
	Cluster int
	Name    string
}

type streams struct {
	io.Reader
	io.WriteCloser
}

func serveSimulator() {
	if err := rpc.Register(new(Simulator)); err != nil {
		panic(err)
	}
	rpc.ServeConn(streams{os.Stdin, os.Stdout})
}

// Build fills the clusters, serves them on loopback and starts their heartbeats.
func (s *Simulator) Build(fleet Fleet, contexts *[]controlplane.Context) error {
	s.size, s.clusters = fleet.Size, make([]*simulatedCluster, fleet.Clusters)
	*contexts = make([]controlplane.Context, fleet.Clusters)
	err := inParallel(context.Background(), fleet.Clusters, func(_ context.Context, n int) error {
		// Together the clusters remember some seconds of the fastest churn.
		s.clusters[n] = s.newCluster(sim.Options{Name: fmt.Sprintf("cluster-%03d", n), History: max(500, 50000/fleet.Clusters)})
		(*contexts)[n], _ = controlplane.Serve(s.clusters[n].Name(), s.clusters[n]) // It serves until this process ends.
		return nil
	})
	if err != nil {
		return err
	}
	nodes := fleet.Clusters * s.size.Nodes
	renew := func(n int) {
		c := s.clusters[n%fleet.Clusters]
		c.Put(fixture.NodeLease(c.nodes[n%nodes/fleet.Clusters], time.Now()))
	}
	for n := range nodes {
		renew(n)
	}
	go atRate(context.Background(), float64(nodes)/fixture.HeartbeatInterval.Seconds(), renew)
	return nil
}

func (s *Simulator) newCluster(options sim.Options) *simulatedCluster {
	c := &simulatedCluster{Cluster: sim.New(options), oldest: make([]int, s.size.Services)}
	c.Observe(func(r sim.Request) {
		if r.Verb == "list" && r.Namespace == "" && !r.Query.Has("fieldSelector") {
			s.lists.Add(1)
		}
	})
	for n := range s.size.namespaces() {
		c.Put(fixture.Namespace(namespaceName(n)))
	}
	for n := range s.size.Nodes {
		c.nodes = append(c.nodes, newNode(n))
		c.Put(c.nodes[n])
	}
	for n := range s.size.Services {
		c.services = append(c.services, newService(n))
		c.Put(c.services[n])
		for ordinal := range s.size.Replicas {
			c.Put(s.pod(n, ordinal))
		}
		c.Put(s.slice(c, n))
	}
	for name, zone := range map[string]string{"left": "region-1a", "right": "region-1b"} {
		c.Put(fixture.BoundClaim(metav1.NamespaceDefault, name, "", zone))
	}
	return c
}

func (s *Simulator) pod(service, ordinal int) *corev1.Pod {
	pod := s.size.newPod(service, ordinal)
	pod.ManagedFields = podManagers
	return pod
}

func (s *Simulator) slice(c *simulatedCluster, service int) *discoveryv1.EndpointSlice {
	pods := make([]*corev1.Pod, s.size.Replicas)
	for i := range pods {
		pods[i] = s.size.podIdentity(service, c.oldest[service]+i)
	}
	slice := fixture.EndpointSlice(c.services[service], pods)
	slice.UID = c.services[service].UID + "-slice"
	return slice
}

// replacement encodes the nth replacement of a pod, which is in the nth cluster. Each is asked for once, in order.
func (s *Simulator) replacement(n int) [changesInReplacement]sim.Encoded {
	c, service := s.clusters[n%len(s.clusters)], n/len(s.clusters)%s.size.Services
	old := c.oldest[service]
	c.oldest[service]++
	return [...]sim.Encoded{c.Encode(s.pod(service, old+s.size.Replicas), false), c.Encode(s.slice(c, service), false), c.Encode(s.pod(service, old), true)}
}

// PrepareChurn encodes the first changes. Any more are encoded as they are made.
func (s *Simulator) PrepareChurn(changes int, _ *bool) error {
	for n := range changes / changesInReplacement {
		s.prepared = append(s.prepared, s.replacement(n))
	}
	return nil
}

// StartChurn replaces pods all over the fleet.
func (s *Simulator) StartChurn(changesPerSecond int, _ *bool) error {
	// Marking this heap takes seconds of a core that the measured program shares, and real servers
	// would not. So it is done now, and then as seldom as memory allows.
	runtime.GC()
	debug.SetGCPercent(churnGCPercent)
	ctx, cancel := context.WithCancel(context.Background())
	s.stopChurn, s.churned = cancel, make(chan int)
	go func() {
		changes := 0
		atRate(ctx, float64(changesPerSecond)/changesInReplacement, func(n int) {
			if c := s.clusters[n%len(s.clusters)]; n < len(s.prepared) {
				c.Write(s.prepared[n][:]...)
			} else {
				c.Write(new(s.replacement(n))[:]...)
			}
			changes += changesInReplacement
		})
		s.churned <- changes
	}()
	return nil
}

// StopChurn returns how many changes were made.
func (s *Simulator) StopChurn(_ bool, changes *int) error {
	s.stopChurn()
	*changes = <-s.churned
	return nil
}

// Lists returns how many whole-cluster lists have been served since the last call.
func (s *Simulator) Lists(_ bool, lists *int64) error {
	*lists = s.lists.Swap(0)
	return nil
}

// Mark adds a marker, which reaches a watcher behind every earlier change to that cluster's pods,
// and returns when it did so.
func (s *Simulator) Mark(m Marker, at *time.Time) error {
	pod := m.pod()
	*at = time.Now()
	s.clusters[m.Cluster].Put(pod)
	return nil
}

// Unmark removes a marker.
func (s *Simulator) Unmark(m Marker, _ *bool) error {
	s.clusters[m.Cluster].Remove(m.pod())
	return nil
}

func (m Marker) pod() *corev1.Pod {
	pod := fixture.Pod(metav1.NamespaceDefault, m.Name, m.Name, "", "left", "right")
	pod.Status.Phase = corev1.PodPending
	fixture.SetCondition(pod, corev1.PodCondition{Type: corev1.PodScheduled, Status: corev1.ConditionFalse, Reason: corev1.PodReasonUnschedulable}, time.Now())
	return pod
}
