package e2e

import (
	"context"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kubectl-fleet/kubectl-fleet/internal/demo/fixture"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/testing/controlplane"
)

var exportAPIs = map[string]kinds.Resource{"sig": kinds.SIGExports, "gke": kinds.GKEExports, "azure": kinds.AzureExports, "lighthouse": kinds.LighthouseExports}

// noService is how each API says that the Service is missing.
var noService = map[kinds.Resource][2]string{
	kinds.SIGExports:        {"Valid", "NoService"},
	kinds.GKEExports:        {"Exported", "NoMatchingService"},
	kinds.AzureExports:      {"Valid", "ServiceNotFound"},
	kinds.LighthouseExports: {"Initialized", "ServiceUnavailable"},
}

// staleExport makes a Service, and an export whose status says that there is none.
func (f mendable) staleExport(t *testing.T, resource kinds.Resource, namespace, name string, finalizers ...string) *unstructured.Unstructured {
	t.Helper()
	f.east.Create(t, fixture.Service(namespace, name))
	service, err := f.east.Client.CoreV1().Services(namespace).Get(t.Context(), name, metav1.GetOptions{})
	must(t, err)
	export := fixture.Custom(resource, namespace, name, fixture.Condition(noService[resource][0], metav1.ConditionFalse, noService[resource][1], "no such Service"))
	export.SetLabels(map[string]string{"team": "shop"})
	export.SetAnnotations(map[string]string{"argocd.argoproj.io/tracking-id": "shop:export", corev1.LastAppliedConfigAnnotation: secretValue})
	export.SetOwnerReferences([]metav1.OwnerReference{{APIVersion: "v1", Kind: "Service", Name: name, UID: service.UID}})
	export.SetFinalizers(finalizers)
	must(t, unstructured.SetNestedStringMap(export.Object, map[string]string{"tier": "front"}, "spec", "exportedLabels"))
	f.east.Create(t, export)
	return f.exportNow(t, export)
}

// exportNow returns an empty object if the export is absent.
func (f mendable) exportNow(t *testing.T, export *unstructured.Unstructured) *unstructured.Unstructured {
	t.Helper()
	now, err := f.east.Resource(export).Get(t.Context(), export.GetName(), metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return &unstructured.Unstructured{}
	}
	must(t, err)
	return now
}

func (f mendable) expectReExported(t *testing.T, before *unstructured.Unstructured) {
	t.Helper()
	now := f.exportNow(t, before)
	if now.GetUID() == "" || now.GetUID() == before.GetUID() || now.Object["status"] != nil || len(now.GetFinalizers()) > 0 {
		t.Fatalf("want a new export, got %v", now.Object)
	}
	expectEqual(t, before.Object["spec"], now.Object["spec"])
	expectEqual(t, before.GetLabels(), now.GetLabels())
	expectEqual(t, before.GetAnnotations(), now.GetAnnotations())
	expectEqual(t, before.GetOwnerReferences(), now.GetOwnerReferences())
}

// release is the controller's removal of its finalizer.
func (f mendable) release(t *testing.T, export *unstructured.Unstructured) {
	t.Helper()
	_, err := f.east.Resource(export).Patch(t.Context(), export.GetName(), types.MergePatchType, []byte(`{"metadata":{"finalizers":null}}`), metav1.PatchOptions{})
	must(t, err)
}

// startAction runs the binary in the background, with both its outputs in one transcript.
func (o *operator) startAction(t *testing.T, args ...string) (child, *os.Process, *transcript) {
	t.Helper()
	cmd, output := o.command(t.Context(), args...), &transcript{}
	cmd.Stdout, cmd.Stderr = output, output
	must(t, cmd.Start())
	return supervise(t, cmd), cmd.Process, output
}

func (f mendable) everyDialect(t *testing.T) {
	const ns = "every-dialect"
	o := newOperator(t, within(ns, f.east.Context()))
	for name, resource := range exportAPIs {
		before := f.staleExport(t, resource, ns, name)
		r := o.run(t, "re-export", name, "--yes", "--wait", "200ms").expect(t, 0, "Verdict: helps", "Argo CD", "not recovered")
		if strings.Contains(r.Stdout, secretValue) {
			t.Errorf("the preview shows the last-applied annotation: %s", r)
		}
		f.expectReExported(t, before)
		o.run(t, "undo", "--yes").expect(t, 0, "cannot restore the export's age")
		f.expectReExported(t, before)
	}
	f.east.Create(t, fixture.Custom(kinds.GKEExports, ns, "sig"))
	o.run(t, "re-export", "sig", "--dry-run").expect(t, 1, "several APIs", "serviceexports.net.gke.io/sig")
}

func (f mendable) nudge(t *testing.T) {
	const ns = "nudge"
	before := f.staleExport(t, kinds.AzureExports, ns, "web")
	f.staleExport(t, kinds.LighthouseExports, ns, "deaf")
	o := newOperator(t, within(ns, f.east.Context()))
	o.run(t, "re-export", "deaf", "--nudge", "--yes").expect(t, 1, "ignores")
	o.run(t, "re-export", "web", "--dry-run").expect(t, 0, "--nudge")
	o.run(t, "re-export", "web", "--nudge", "--yes", "--wait", "0").expect(t, 0, "Nudged")
	if now := f.exportNow(t, before); now.GetUID() != before.GetUID() || len(now.GetAnnotations()) != len(before.GetAnnotations())+1 {
		t.Fatalf("want the same export with one more annotation, got %v", now.Object)
	}
	o.run(t, "undo", "--yes").expect(t, 0)
	expectEqual(t, before.GetAnnotations(), f.exportNow(t, before).GetAnnotations())
}

func (f mendable) exportRefusals(t *testing.T) {
	const ns = "export-refusals"
	initialized := fixture.Condition("Initialized", metav1.ConditionTrue, "", "")
	winner := fixture.Custom(kinds.GKEExports, ns, "web", initialized, fixture.Condition("Exported", metav1.ConditionTrue, "", ""))
	loser := fixture.Custom(kinds.GKEExports, ns, "web", initialized, fixture.Condition("Exported", metav1.ConditionFalse, "Conflict",
		`Conflicting "Project". Using from oldest service export in cluster "projects/alpha/locations/us-east1/clusters/one"`))
	f.east.Create(t, fixture.Service(ns, "web"), winner)
	// West has the only controller, since one that is down would hold up the other tests in east.
	f.west.InstallAPIs(t, kinds.LighthouseExports)
	orphan := fixture.Custom(kinds.LighthouseExports, ns, "orphan", fixture.Condition("Initialized", metav1.ConditionFalse, "ServiceUnavailable", ""))
	f.west.Create(t, fixture.Service(ns, "web"), loser, fixture.Service(ns, "orphan"), orphan, fixture.Deployment("submariner-operator", "submariner-lighthouse-agent", 1))
	stale := f.staleExport(t, kinds.SIGExports, ns, "stale")
	versions := func() (all []string) {
		for export, cluster := range map[*unstructured.Unstructured]*controlplane.Cluster{winner: f.east, stale: f.east, loser: f.west, orphan: f.west} {
			now, err := cluster.Resource(export).Get(t.Context(), export.GetName(), metav1.GetOptions{})
			must(t, err)
			all = append(all, cluster.Name+now.GetResourceVersion())
		}
		slices.Sort(all)
		return all
	}
	before := versions()

	locked := f.west.Context()
	locked.Name, locked.User.Token = "locked", "expired"
	o := newOperator(t, f.east.Context(), f.west.Context(), locked)
	for args, texts := range map[string][]string{
		"web --context east":                   {"harmful", "one project"},
		"web --context west":                   {"useless", "one project"},
		"orphan --context west":                {"harmful", "submariner-lighthouse-agent is down"},
		"stale --clusterset prod=east,locked":  {"unknown", "locked", "--force"},
		"absent":                               {"not found"},
		"web --context east --nudge":           {"useless"},
		"web --context west --contexts locked": {"useless"},
	} {
		o.run(t, append([]string{"re-export", "-n", ns, "--yes"}, strings.Fields(args)...)...).expect(t, 1, texts...)
	}
	o.run(t, "re-export", "stale", "-n", ns, "--dry-run").expect(t, 0, "not known to share this export: locked")
	expectEqual(t, before, versions())
	o.run(t, "re-export", "stale", "-n", ns, "--clusterset", "prod=east,locked", "--yes", "--force", "--wait", "0").expect(t, 0)
	f.expectReExported(t, stale)
}

func (f mendable) finalizer(t *testing.T) {
	const ns, finalizer = "finalizer", "serviceexport.net.gke.io"
	before := f.staleExport(t, kinds.GKEExports, ns, "web", finalizer)
	running, _, output := newOperator(t, within(ns, f.east.Context())).startAction(t, "re-export", "web", "--yes", "--wait", "100s")
	running.until(t, "progress", func() bool { return containsAll(output.String(), []string{"up to an hour", "Waiting for finalizer"}) })
	expectEqual(t, []string{finalizer}, f.exportNow(t, before).GetFinalizers())
	f.release(t, before)
	running.until(t, "the new export", func() bool { return strings.Contains(output.String(), "Applied.") })
	f.expectReExported(t, before)
	f.east.SetStatus(t, fixture.Custom(kinds.GKEExports, ns, "web", fixture.Condition("Initialized", metav1.ConditionTrue, "", ""), fixture.Condition("Exported", metav1.ConditionTrue, "", "")))
	if code := running.wait(t); code != 0 || !strings.Contains(output.String(), "Recovered.") {
		t.Fatalf("exit %d: %s", code, output)
	}
}

func (f mendable) killedAtEachStep(t *testing.T) {
	const ns = "killed"
	for _, step := range []struct {
		name, method    string
		reached, isHeld bool
	}{
		{name: "before-delete", method: http.MethodDelete},
		{name: "after-delete", method: http.MethodDelete, reached: true},
		{name: "held-by-finalizer", method: http.MethodDelete, reached: true, isHeld: true},
		{name: "before-create", method: http.MethodPost},
		{name: "after-create", method: http.MethodPost, reached: true},
	} {
		var finalizers []string
		if step.isHeld {
			finalizers = []string{"example.com/hold"}
		}
		before := f.staleExport(t, kinds.SIGExports, ns, step.name, finalizers...)
		victim, killed := make(chan *os.Process, 1), &atomic.Bool{}
		o := newOperator(t, f.intercepted(t, ns, func(method string, forward func()) {
			fatal := method == step.method && !killed.Swap(true)
			if !fatal || step.reached {
				forward()
			}
			if fatal {
				_ = (<-victim).Kill()
			}
		}))
		running, process, _ := o.startAction(t, "re-export", step.name, "--yes")
		victim <- process
		expectEqual(t, -1, running.wait(t))

		next := o.run(t, "status", "-n", ns)
		if !strings.Contains(next.Stderr, "was interrupted") {
			t.Fatalf("%s: the next start says nothing: %s", step.name, next)
		}
		undoing, _, output := o.startAction(t, "undo", next.entryID(t), "--yes")
		if step.isHeld {
			undoing.until(t, "progress", func() bool { return strings.Contains(output.String(), "Waiting for finalizer") })
			f.release(t, before)
		}
		if code := undoing.wait(t); code != 0 {
			t.Fatalf("%s: undo exited %d: %s", step.name, code, output)
		}
		if step.name == "before-delete" {
			expectEqual(t, before, f.exportNow(t, before))
		} else {
			f.expectReExported(t, before)
		}
		o.run(t, "undo", "--list").expect(t, 0, "undone")
	}
}

func (f mendable) readerLeaves(t *testing.T) {
	const ns = "reader-leaves"
	before := f.staleExport(t, kinds.SIGExports, ns, "web", "example.com/hold")
	reader, writer, err := os.Pipe()
	must(t, err)
	defer writer.Close()
	o := newOperator(t, f.intercepted(t, ns, func(_ string, forward func()) {
		_ = reader.Close()
		forward()
	}))
	cmd := o.command(t.Context(), "re-export", "web", "--yes", "--wait", "0")
	cmd.Stdout, cmd.Stderr = writer, writer
	must(t, cmd.Start())
	running := supervise(t, cmd)
	running.until(t, "the delete", func() bool { return f.exportNow(t, before).GetDeletionTimestamp() != nil })
	f.release(t, before)
	expectEqual(t, 0, running.wait(t))
	f.expectReExported(t, before)
}

func (f mendable) pipedKubeconfig(t *testing.T) {
	const ns = "piped"
	f.staleExport(t, kinds.SIGExports, ns, "web")
	f.east.Grant(t, "tenant", "view", ns)
	admin, tenant := newOperator(t, within(ns, f.east.Context())), newOperator(t, f.east.As("tenant"))
	for args, c := range map[string]struct {
		operator *operator
		want     string
	}{
		"re-export web --dry-run":      {admin, "Verdict: helps"},
		"status -n piped --observe 1s": {admin, "ExportStale"},
		// It looks twice, since the tenant may not read other namespaces.
		"service piped/web": {tenant, "Service piped/web"},
	} {
		o, want := c.operator, c.want
		script := `rm -f pipe; mkfifo pipe; (sleep 0.2; cat "$1" > pipe) & exec "$0" --kubeconfig pipe ` + args
		ctx, cancel := context.WithTimeout(t.Context(), controlplane.Timeout)
		shell := exec.CommandContext(ctx, "sh", "-c", script, o.Binary, o.Kubeconfig)
		shell.Dir, shell.Env = o.Home, o.Env
		if output, _ := shell.CombinedOutput(); ctx.Err() != nil || !strings.Contains(string(output), want) {
			t.Errorf("%s: %v\n%s", args, ctx.Err(), output)
		}
		cancel()
	}
}

func (f mendable) mayDeleteNotCreate(t *testing.T) {
	const ns = "may-delete"
	before := f.staleExport(t, kinds.SIGExports, ns, "web")
	f.east.Create(t, &rbacv1.ClusterRole{ObjectMeta: metav1.ObjectMeta{Name: "export-deleter"}, Rules: []rbacv1.PolicyRule{
		{APIGroups: []string{"multicluster.x-k8s.io"}, Resources: []string{"serviceexports"}, Verbs: []string{"get", "delete"}},
		{APIGroups: []string{""}, Resources: []string{"services"}, Verbs: []string{"get"}},
	}})
	f.east.Grant(t, "deleter", "export-deleter", ns)
	newOperator(t, within(ns, f.east.As("deleter"))).run(t, "re-export", "web", "--yes", "--force").expect(t, 1, "may not create")
	expectEqual(t, before, f.exportNow(t, before))
	f.expectNoWrites(t, "deleter")
}
