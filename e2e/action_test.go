package e2e

import (
	"bytes"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/kubectl-fleet/kubectl-fleet/internal/demo/fixture"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/testing/controlplane"
)

// mendable is the fleet that the actions are tried on. East has controllers, a scheduler, a node in
// each of zones a and b and a cordoned one in c; west only holds exports.
type mendable struct{ east, west *controlplane.Cluster }

func TestActions(t *testing.T) {
	t.Parallel()
	clusters := controlplane.StartAll(t,
		controlplane.Options{Name: "east", Controllers: true, Scheduler: true, Audit: true, Users: []string{"refused", "reader", "deleter", "mender", "tenant"}},
		controlplane.Options{Name: "west"})
	f := mendable{clusters[0], clusters[1]}
	cordoned := fixture.Node("c1", "c")
	cordoned.Spec.Unschedulable = true
	f.east.StartKubelet(t, fixture.Node("a1", "a"), fixture.Node("b1", "b"), cordoned)
	f.east.Create(t, fixture.StorageClass("zonal", storagev1.VolumeBindingWaitForFirstConsumer), fixture.StorageClass("eager", storagev1.VolumeBindingImmediate))
	f.east.InstallAPIs(t, kinds.SIGExports, kinds.GKEExports, kinds.AzureExports, kinds.LighthouseExports)
	f.west.InstallAPIs(t, kinds.GKEExports)
	for name, test := range map[string]func(*testing.T){
		"pinned Deployment":      f.pinnedDeployment,
		"pinned StatefulSet":     f.pinnedStatefulSet,
		"pinned CronJob":         f.pinnedCronJob,
		"pin refusals":           f.pinRefusals,
		"concurrent edits":       f.concurrentEdits,
		"undo after edits":       f.undoAfterEdits,
		"every dialect":          f.everyDialect,
		"nudge":                  f.nudge,
		"export refusals":        f.exportRefusals,
		"finalizer":              f.finalizer,
		"killed at each step":    f.killedAtEachStep,
		"repeated writes":        f.repeatedWrites,
		"login page":             f.loginPage,
		"groups":                 f.groups,
		"reader leaves":          f.readerLeaves,
		"kubectl's flags":        f.kubectlFlags,
		"piped kubeconfig":       f.pipedKubeconfig,
		"may delete, not create": f.mayDeleteNotCreate,
		"read-only":              f.readOnly,
		"least rights":           f.leastRights,
		"confirmation":           f.confirmation,
		"equivalent commands":    f.equivalentCommands,
		"keys":                   f.keys,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t)
		})
	}
}

// within is a context whose default namespace is the test's own.
func within(namespace string, context controlplane.Context) controlplane.Context {
	context.Namespace = namespace
	return context
}

// intercepted is east behind a proxy that hands each real write to onWrite, which may forward it,
// even twice. If it does not, the answer is a login page.
func (f mendable) intercepted(t *testing.T, namespace string, onWrite func(method string, forward func())) controlplane.Context {
	t.Helper()
	target, err := url.Parse(f.east.Server)
	must(t, err)
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.Transport, err = rest.TransportFor(f.east.REST(controlplane.Admin))
	must(t, err)
	proxy.ErrorLog = log.New(io.Discard, "", 0)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodGet || r.URL.Query().Has("dryRun") || strings.HasSuffix(r.URL.Path, "reviews") {
			proxy.ServeHTTP(w, r)
			return
		}
		// The answer is held until onWrite returns, so that it can act between a write and its answer.
		answer := httptest.NewRecorder()
		_, _ = answer.WriteString("<html>Sign in</html>")
		body, _ := io.ReadAll(r.Body)
		onWrite(r.Method, func() {
			answer, r.Body = httptest.NewRecorder(), io.NopCloser(bytes.NewReader(body))
			proxy.ServeHTTP(answer, r)
		})
		w.Header().Set("Content-Type", answer.Header().Get("Content-Type"))
		w.WriteHeader(answer.Code)
		_, _ = answer.Body.WriteTo(w)
	}))
	t.Cleanup(server.Close)
	return controlplane.Context{Name: "east", Namespace: namespace, Cluster: api.Cluster{Server: server.URL}}
}

// expectNoWrites checks east's audit log for a user, who must have been seen reading. Dry runs count.
func (f mendable) expectNoWrites(t *testing.T, user string) {
	t.Helper()
	requests, err := f.east.Requests()
	must(t, err)
	reads := 0
	for _, r := range requests {
		switch {
		case r.User.Name != user || r.Object.Resource == "selfsubjectaccessreviews":
		case r.Verb == "get" || r.Verb == "list" || r.Verb == "watch":
			reads++
		default:
			t.Errorf("%s sent %s %s", user, r.Verb, r.URI)
		}
	}
	if reads == 0 {
		t.Errorf("the audit log has no read by %s", user)
	}
}

func (o *operator) journalFiles(t *testing.T) []string {
	t.Helper()
	files, err := filepath.Glob(filepath.Join(o.StateHome, "kubectl-fleet", "journal", "*"))
	must(t, err)
	return files
}

var undoHint = regexp.MustCompile(`kubectl fleet undo (\S+)`)

func (r result) entryID(t *testing.T) string {
	t.Helper()
	match := undoHint.FindStringSubmatch(r.Stdout + r.Stderr)
	if match == nil {
		t.Fatalf("no command to undo with in %s", r)
	}
	return match[1]
}

func (f mendable) waitForPod(t *testing.T, namespace, what string, matches func(*corev1.Pod) bool) (found corev1.Pod) {
	t.Helper()
	eventually(t, what, func() bool {
		pods, err := f.east.Client.CoreV1().Pods(namespace).List(t.Context(), metav1.ListOptions{})
		must(t, err)
		for _, found = range pods.Items {
			if found.DeletionTimestamp == nil && matches(&found) {
				return true
			}
		}
		return false
	})
	return found
}

func isUnschedulable(pod *corev1.Pod) bool {
	for _, condition := range pod.Status.Conditions {
		if condition.Type == corev1.PodScheduled && condition.Reason == corev1.PodReasonUnschedulable {
			return true
		}
	}
	return false
}

func (f mendable) readOnly(t *testing.T) {
	const ns = "read-only"
	f.east.Grant(t, "reader", "cluster-admin", "")
	f.wronglyPinned(t, ns)
	f.staleExport(t, kinds.SIGExports, ns, "web")
	o := newOperator(t, within(ns, f.east.As("reader")))
	for _, args := range []string{"pin-zone deploy/db --yes", "pin-zone deploy/db --yes --force", "pin-zone deploy/db --dry-run", "re-export web --yes --force", "re-export web --nudge --yes"} {
		o.run(t, append(strings.Fields(args), "--read-only")...).expect(t, 1, "is read-only")
	}
	screen := o.open(t, 120, 35, "--read-only", "-n", ns)
	screen.waitForText(t, "PinnedToWrongZone")
	screen.press(t, "3p")
	screen.waitForText(t, "east is read-only")
	screen.press(t, "yq")
	screen.wait(t)

	admin := newOperator(t, within(ns, f.east.Context()))
	admin.Env = append(admin.Env, "XDG_STATE_HOME="+o.StateHome)
	id := admin.run(t, "pin-zone", "deploy/db", "--yes", "--wait", "0").expect(t, 0).entryID(t)
	o.run(t, "undo", id, "--yes", "--read-only").expect(t, 1, "is read-only")
	f.expectNoWrites(t, "reader")
}

func (f mendable) leastRights(t *testing.T) {
	const ns = "least-rights"
	o := newOperator(t, within(ns, f.east.As("mender")))
	role := o.run(t, "rbac", "--actions").expect(t, 0).Stdout
	f.east.CreateYAML(t, role)
	for _, name := range regexp.MustCompile(`(?m)^  name: (\S+)`).FindAllStringSubmatch(role, -1) {
		f.east.Grant(t, "mender", name[1], "")
	}
	f.wronglyPinned(t, ns)
	f.stuckStatefulSet(t, ns, "a")
	job := f.stuckCronJob(t, ns)
	targets := []string{"pin-zone pvc/data", "pin-zone sts/pg", "pin-zone pod/" + job.Name, "re-export sig --nudge"}
	for name, resource := range exportAPIs {
		f.staleExport(t, resource, ns, name)
		targets = append(targets, "re-export "+name)
	}
	for _, args := range targets {
		applied := o.run(t, append(strings.Fields(args), "--yes", "--wait", "0")...).expect(t, 0, "Verdict: helps", "Applied.")
		if strings.Contains(applied.Stdout, "cannot be listed") {
			t.Errorf("%s could not see all that it needs: %s", args, applied)
		}
		o.run(t, "undo", "--yes").expect(t, 0, "Undone.")
	}
}

func (f mendable) confirmation(t *testing.T) {
	const ns = "confirmation"
	before := f.wronglyPinned(t, ns)
	export := f.staleExport(t, kinds.SIGExports, ns, "web")
	o := newOperator(t, within(ns, f.east.Context()))
	o.run(t, "pin-zone", "deploy/db").expect(t, 1, "--yes")
	o.run(t, "pin-zone", "deploy/db", "--dry-run").expect(t, 0, f.east.Server, "passed the server's dry run", "kubectl --context east")
	o.run(t, "re-export", "web", "--dry-run").expect(t, 0, "only export")
	answer := func(args, question, keys string, code int) {
		t.Helper()
		screen := o.open(t, 200, 100, append(strings.Fields(args), "--wait", "0")...)
		screen.waitForText(t, question)
		screen.press(t, keys)
		if got := screen.wait(t); got != code {
			t.Fatalf("%s, answered with %q: exit %d", args, keys, got)
		}
	}
	answer("pin-zone deploy/db", "[y/N]", "\r", 1)
	answer("pin-zone deploy/db", "[y/N]", "\x03", 1)
	answer("pin-zone deploy/db --protect e*", "Type the context's name", "y\r", 1)
	answer("re-export web", "Type the context's name", "y\r", 1)
	f.expectSpec(t, before)
	if f.exportNow(t, export).GetUID() != export.GetUID() || len(o.journalFiles(t)) > 0 {
		t.Fatal("something was done without being confirmed")
	}
	answer("pin-zone deploy/db", "[y/N]", "y\r", 0)
	answer("re-export web", "Type the context's name", "east\r", 0)
	f.expectReExported(t, export)

	// A journal that cannot be written stops the action before it changes anything.
	blocked := newOperator(t, within(ns, f.east.Context()))
	must(t, os.WriteFile(blocked.StateHome, nil, 0o600))
	export = f.exportNow(t, export)
	blocked.run(t, "re-export", "web", "--yes", "--force").expect(t, 1, "cannot write the journal")
	if f.exportNow(t, export).GetUID() != export.GetUID() {
		t.Fatal("the export was replaced with no journal entry")
	}
}

func (f mendable) keys(t *testing.T) {
	const ns = "keys"
	before := f.wronglyPinned(t, ns)
	screen := newOperator(t, f.east.Context()).open(t, 140, 45, "-n", ns)
	screen.waitForText(t, ns+"/d")
	screen.press(t, "3p")
	screen.waitForText(t, "Pin Deployment keys/db to zone a")
	screen.press(t, "y")
	f.waitForPod(t, ns, "a pod in zone a", func(pod *corev1.Pod) bool { return pod.Spec.NodeName == "a1" })
	screen.waitForText(t, "ecovered")
	screen.press(t, "u")
	// The list opens if the row has gone by now. If not, the preview does, where Enter does nothing.
	screen.waitForText(t, "Undo ")
	screen.press(t, "\r")
	screen.waitForText(t, "Undo pin-zone")
	screen.press(t, "y")
	eventually(t, "the old placement", func() bool {
		return f.deployment(t, ns).Spec.Template.Spec.NodeSelector[corev1.LabelTopologyZone] == "b"
	})
	f.expectSpec(t, before)
}

func (f mendable) equivalentCommands(t *testing.T) {
	const ns = "equivalent"
	kubectl := controlplane.RequireTool(t, "kubectl")
	f.stuckStatefulSet(t, ns, "a")
	export := f.staleExport(t, kinds.SIGExports, ns, "web")
	o := newOperator(t, within(ns, f.east.Context()))
	elsewhere := filepath.Join(o.Home, "my config")
	must(t, os.Rename(o.Kubeconfig, elsewhere))
	for _, args := range [][]string{{"pin-zone", "sts/pg"}, {"re-export", "web"}} {
		_, script, _ := strings.Cut(o.run(t, append(args, "--dry-run", "--kubeconfig", elsewhere)...).expect(t, 0).Stdout, "The same with kubectl:")
		script, _, _ = strings.Cut(script, "Dry run:")
		shell := exec.CommandContext(t.Context(), "sh", "-ec", script)
		shell.Env = slices.Concat(o.Env, []string{"PATH=" + filepath.Dir(kubectl)})
		if output, err := shell.CombinedOutput(); err != nil {
			t.Fatalf("%s\nfailed: %v\n%s", script, err, output)
		}
	}
	f.waitForPod(t, ns, "pg-0 in zone a", func(pod *corev1.Pod) bool { return pod.Spec.NodeName == "a1" })
	export.SetAnnotations(map[string]string{"argocd.argoproj.io/tracking-id": "shop:export"})
	f.expectReExported(t, export)
}

func (f mendable) kubectlFlags(t *testing.T) {
	const ns = "kubectl-flags"
	before := f.wronglyPinned(t, ns)
	o := newOperator(t, f.east.Context())
	pin, token := []string{"pin-zone", "deploy/db", "-n", ns, "--yes", "--wait=0"}, f.east.Token(controlplane.Admin)
	for _, flag := range []string{"--dry-run=server", "--dry-run=client"} {
		o.run(t, append(pin, flag, "-A")...).expect(t, 0, ns+"/db", "Dry run")
	}
	o.run(t, append(pin, "--dry-run=yes")...).expect(t, 1, "--dry-run")
	f.expectSpec(t, before)
	r := o.run(t, append(pin, "--server", f.east.Server, "--token", token)...).expect(t, 0)
	if strings.Count(r.Stdout, "--server="+f.east.Server+" --token=REDACTED") != 2 || strings.Contains(r.Stdout, token) {
		t.Errorf("the patch and the undo should name the server, and not the token: %s", r)
	}
}
