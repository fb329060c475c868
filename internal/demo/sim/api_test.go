package sim_test

import (
	"fmt"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"github.com/kubectl-fleet/kubectl-fleet/internal/demo/fixture"
	"github.com/kubectl-fleet/kubectl-fleet/internal/demo/sim"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/testing/controlplane"
)

var must = controlplane.Must

// TestTheAPIBehavesLikeARealOne puts the same questions to the simulator and to kube-apiserver.
func TestTheAPIBehavesLikeARealOne(t *testing.T) {
	simulated := func() *sim.Cluster {
		c := sim.New(sim.Options{Name: "sim"})
		c.Install(kinds.GKEExports)
		return c
	}
	for name, connect := range map[string]func(*testing.T) *rest.Config{
		"in memory": func(*testing.T) *rest.Config { return simulated().REST() },
		"in JSON": func(*testing.T) *rest.Config {
			config := simulated().REST()
			config.ContentType = runtime.ContentTypeJSON
			return config
		},
		"on loopback": func(t *testing.T) *rest.Config { return listen(t, simulated()) },
		"real": func(t *testing.T) *rest.Config {
			c := controlplane.Start(t, controlplane.Options{Name: "real", StreamingLists: true})
			c.InstallAPIs(t, kinds.GKEExports)
			return c.REST(controlplane.Admin)
		},
	} {
		t.Run(name, func(t *testing.T) {
			config := connect(t)
			client := kubernetes.NewForConfigOrDie(config)
			checkLists(t, client)
			checkWatches(t, client)
			checkWrites(t, client)
			checkCustomResources(t, config)
		})
	}
}

func listen(t *testing.T, c *sim.Cluster) *rest.Config {
	served, stop := controlplane.Serve(c.Name(), c)
	t.Cleanup(stop)
	return served.REST()
}

func createPod(t *testing.T, client kubernetes.Interface, name, app, node string) *corev1.Pod {
	pod, err := client.CoreV1().Pods("default").Create(t.Context(), fixture.Pod("default", name, app, node), metav1.CreateOptions{})
	must(t, err)
	return pod
}

func checkLists(t *testing.T, client kubernetes.Interface) {
	for i, app := range []string{"web", "db", "web", "web"} {
		createPod(t, client, fmt.Sprint("p", i), app, fmt.Sprint("n", i%2))
	}
	list := func(options metav1.ListOptions, want ...string) string {
		t.Helper()
		pods, err := client.CoreV1().Pods("").List(t.Context(), options)
		must(t, err)
		var got []string
		for _, pod := range pods.Items {
			got = append(got, pod.Name)
		}
		if !slices.Equal(got, want) {
			t.Errorf("list %+v gave %v, want %v", options, got, want)
		}
		return pods.Continue
	}
	list(metav1.ListOptions{LabelSelector: "app=web", FieldSelector: "spec.nodeName!=n1"}, "p0", "p2")
	token := list(metav1.ListOptions{Limit: 3}, "p0", "p1", "p2")
	createPod(t, client, "p4", "late", "")
	list(metav1.ListOptions{Limit: 3, Continue: token}, "p3")
	if _, err := client.CoreV1().Pods("").List(t.Context(), metav1.ListOptions{FieldSelector: "spec.colour=red"}); !apierrors.IsBadRequest(err) {
		t.Errorf("an unknown field gave %v", err)
	}
}

func expectEvent(t *testing.T, stream watch.Interface, eventType watch.EventType, name string) {
	t.Helper()
	got := <-stream.ResultChan()
	// A real server sends further bookmarks when it likes.
	for got.Type == watch.Bookmark && eventType != watch.Bookmark {
		got = <-stream.ResultChan()
	}
	if object, ok := got.Object.(metav1.Object); !ok || got.Type != eventType || object.GetName() != name {
		t.Fatalf("got %s %v, want %s %q", got.Type, got.Object, eventType, name)
	}
}

func checkWatches(t *testing.T, client kubernetes.Interface) {
	pods := client.CoreV1().Pods("default")
	stream, err := pods.Watch(t.Context(), metav1.ListOptions{
		LabelSelector: "app=db", SendInitialEvents: new(true), AllowWatchBookmarks: true, ResourceVersionMatch: metav1.ResourceVersionMatchNotOlderThan,
	})
	must(t, err)
	defer stream.Stop()
	expectEvent(t, stream, watch.Added, "p1")
	expectEvent(t, stream, watch.Bookmark, "")
	for _, step := range []struct {
		labels string
		want   watch.EventType
	}{{`{"app":"db"}`, watch.Added}, {`{"tier":"a"}`, watch.Modified}, {`{"app":"web"}`, watch.Deleted}} {
		_, err := pods.Patch(t.Context(), "p0", types.MergePatchType, []byte(`{"metadata":{"labels":`+step.labels+`}}`), metav1.PatchOptions{})
		must(t, err)
		expectEvent(t, stream, step.want, "p0")
	}
	must(t, pods.Delete(t.Context(), "p1", metav1.DeleteOptions{}))
	expectEvent(t, stream, watch.Modified, "p1")
}

func checkWrites(t *testing.T, client kubernetes.Interface) {
	ctx, deployments := t.Context(), client.AppsV1().Deployments("default")
	created, err := deployments.Create(ctx, fixture.Deployment("default", "web", 1), metav1.CreateOptions{})
	must(t, err)
	if _, err := deployments.Create(ctx, fixture.Deployment("default", "web", 1), metav1.CreateOptions{}); !apierrors.IsAlreadyExists(err) {
		t.Errorf("a second create gave %v", err)
	}
	scale := []byte(`[{"op":"test","path":"/spec/replicas","value":1},{"op":"replace","path":"/spec/replicas","value":2}]`)
	for _, options := range []metav1.PatchOptions{{DryRun: []string{metav1.DryRunAll}}, {}} {
		patched, err := deployments.Patch(ctx, "web", types.JSONPatchType, scale, options)
		must(t, err)
		if *patched.Spec.Replicas != 2 || patched.Generation != 2 || patched.UID != created.UID {
			t.Errorf("patch %+v gave %+v", options, patched)
		}
	}
	if _, err := deployments.Patch(ctx, "web", types.JSONPatchType, scale, metav1.PatchOptions{}); !apierrors.IsInvalid(err) {
		t.Errorf("a failed test operation gave %v", err)
	}
	if _, err := deployments.Update(ctx, created, metav1.UpdateOptions{}); !apierrors.IsConflict(err) {
		t.Errorf("a stale update gave %v", err)
	}
	if err := deployments.Delete(ctx, "web", *metav1.NewPreconditionDeleteOptions("another")); !apierrors.IsConflict(err) {
		t.Errorf("a delete of another UID gave %v", err)
	}
	must(t, deployments.Delete(ctx, "web", metav1.DeleteOptions{DryRun: []string{metav1.DryRunAll}}))
	must(t, deployments.Delete(ctx, "web", *metav1.NewPreconditionDeleteOptions(string(created.UID))))
	if _, err := deployments.Get(ctx, "web", metav1.GetOptions{}); !apierrors.IsNotFound(err) {
		t.Errorf("after the delete, get gave %v", err)
	}
}

func checkCustomResources(t *testing.T, config *rest.Config) {
	export := fixture.Custom(kinds.GKEExports, "default", "web", fixture.Condition("Exported", metav1.ConditionTrue, "", ""))
	export.SetFinalizers([]string{"net.gke.io/hold"})
	ctx, version := t.Context(), export.GroupVersionKind().GroupVersion()
	_, served, err := kubernetes.NewForConfigOrDie(config).Discovery().ServerGroupsAndResources()
	must(t, err)
	if !slices.ContainsFunc(served, func(list *metav1.APIResourceList) bool { return list.GroupVersion == version.String() }) {
		t.Errorf("discovery lacks %s", version)
	}
	exports := dynamic.NewForConfigOrDie(config).Resource(version.WithResource("serviceexports")).Namespace("default")
	created, err := exports.Create(ctx, export, metav1.CreateOptions{})
	must(t, err)
	if created.Object["status"] != nil {
		t.Errorf("create kept the status: %v", created)
	}
	must(t, exports.Delete(ctx, "web", metav1.DeleteOptions{}))
	held, err := exports.Get(ctx, "web", metav1.GetOptions{})
	must(t, err)
	held.SetFinalizers(nil)
	_, err = exports.Update(ctx, held, metav1.UpdateOptions{})
	must(t, err)
	if list, err := exports.List(ctx, metav1.ListOptions{}); err != nil || len(list.Items) != 0 {
		t.Errorf("without its finalizer the export stayed: %v, %v", list, err)
	}
}
