package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/reasons"
	"github.com/kubectl-fleet/kubectl-fleet/internal/demo/fixture"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/testing/controlplane"
)

// canary is in every variable and ConfigMap of these tests. The test's kubelet cannot start an image with a $.
const canary, brokenImage = "canary-7f3a", "registry.example/app:$TAG"

// releases is a cluster with controllers and one node, on which workloads are rolled out with kubectl.
type releases struct {
	mendable
	kubectlPath string
}

func TestRollouts(t *testing.T) {
	t.Parallel()
	c := controlplane.Start(t, controlplane.Options{Name: "east", Controllers: true, Scheduler: true, Users: []string{"mender"}})
	c.StartKubelet(t, fixture.Node("worker", "a"))
	f := releases{mendable{east: c}, controlplane.RequireTool(t, "kubectl")}
	for name, test := range map[string]func(*testing.T){
		"two bad rollouts and a restart": f.twoBadRollouts,
		"StatefulSet":                    f.statefulSet,
		"DaemonSet":                      f.daemonSet,
		"a group, killed":                f.killedGroup,
		"a proxy that lies":              f.lyingProxy,
		"changes":                        f.changes,
		"wait":                           f.waitForRollout,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t)
		})
	}
}

func (f releases) kubectl(t *testing.T, o *operator, args string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), f.kubectlPath, strings.Fields(args)...)
	cmd.Env = o.Env
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("kubectl %s: %v\n%s", args, err, output)
	}
	return string(output)
}

// serve makes Deployments with their Services, and returns an operator in their namespace once they serve.
func (f releases) serve(t *testing.T, ns string, names ...string) *operator {
	t.Helper()
	for _, name := range names {
		d := fixture.Deployment(ns, name, 1)
		container := &d.Spec.Template.Spec.Containers[0]
		container.Env = []corev1.EnvVar{{Name: "TOKEN", Value: canary}}
		container.EnvFrom = []corev1.EnvFromSource{{ConfigMapRef: &corev1.ConfigMapEnvSource{LocalObjectReference: corev1.LocalObjectReference{Name: name}}}}
		f.east.Create(t, &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: ns, Name: name}, Data: map[string]string{"key": canary}}, d, fixture.Service(ns, name))
	}
	for _, name := range names {
		waitForReadyEndpoints(t, f.east, ns, name, 1)
	}
	return newOperator(t, within(ns, f.east.Context()))
}

func (f releases) breakImage(t *testing.T, o *operator, ns, kind, name, image string) {
	t.Helper()
	f.kubectl(t, o, fmt.Sprintf("set image %s/%s app=%s", kind, name, image))
	f.waitForPod(t, ns, "a pod with "+image, func(pod *corev1.Pod) bool {
		return strings.HasPrefix(pod.Name, name) && pod.Spec.Containers[0].Image == image && len(pod.Status.ContainerStatuses) > 0
	})
}

func (f releases) isBroken(t *testing.T, ns, name string) bool {
	t.Helper()
	d, err := f.east.Client.AppsV1().Deployments(ns).Get(t.Context(), name, metav1.GetOptions{})
	must(t, err)
	return strings.HasPrefix(d.Spec.Template.Spec.Containers[0].Image, brokenImage)
}

// nextSecond lets the cluster's clock, which counts whole seconds, tell two steps apart.
func nextSecond() { time.Sleep(time.Until(time.Now().Truncate(time.Second).Add(time.Second))) }

func (f releases) twoBadRollouts(t *testing.T) {
	const ns = "two-bad"
	admin := f.serve(t, ns, "web")
	f.breakImage(t, admin, ns, "deployment", "web", brokenImage)
	f.breakImage(t, admin, ns, "deployment", "web", brokenImage+"2")
	f.kubectl(t, admin, "rollout restart deployment/web")
	f.kubectl(t, admin, "set env deployment/web TOKEN=new-"+canary)
	eventually(t, "the controller to see the last template", func() bool {
		d, err := f.east.Client.AppsV1().Deployments(ns).Get(t.Context(), "web", metav1.GetOptions{})
		return err == nil && d.Status.ObservedGeneration == d.Generation
	})
	o := newOperator(t, within(ns, f.east.As("mender")))
	role := o.run(t, "rbac", "--actions").expect(t, 0).Stdout
	f.east.CreateYAML(t, role)
	f.east.Grant(t, "mender", "kubectl-fleet-act", "")
	eventually(t, "the offer of a rollback", func() bool {
		found := o.status(t, "-n", ns).find(reasons.RolloutStuck, ns+"/web")
		return found != nil && found.Offers(event.Rollback) && found.Rollback.Number == 1 && strings.Contains(found.Fix, "--to-revision=1")
	})
	o.run(t, "status", "-n", ns).expect(t, 3, "kubectl fleet rollback deployment/web --to-revision=1")
	o.run(t, "rollback", "web", "--to-revision", "2", "--yes").expect(t, 1, "harmful", "Go back to revision 1")
	o.run(t, "rollback", "web", "--yes", "--read-only").expect(t, 1, "is read-only")
	o.run(t, "rollback", "web").expect(t, 1, "passed the server's dry run", "--yes")
	done := o.run(t, "rollback", "web", "--yes").expect(t, 0, "Verdict: helps", "- image: "+brokenImage, "env changed: TOKEN", "Recovered.")
	entry, err := os.ReadFile(o.journalFiles(t)[0])
	if must(t, err); strings.Contains(done.String()+string(entry), canary) || f.isBroken(t, ns, "web") {
		t.Errorf("have %s\n%s", done, entry)
	}
	if o.run(t, "undo", "--yes").expect(t, 0, "Undone."); !f.isBroken(t, ns, "web") {
		t.Error("undo did not bring the release back")
	}
}

func (f releases) statefulSet(t *testing.T) {
	const ns = "stateful"
	set := fixture.StatefulSet(ns, "pg", 2, "")
	set.Spec.VolumeClaimTemplates = nil
	f.east.Create(t, set, fixture.Service(ns, "pg"))
	waitForReadyEndpoints(t, f.east, ns, "pg", 2)
	o := newOperator(t, within(ns, f.east.Context()))
	f.breakImage(t, o, ns, "statefulset", "pg", brokenImage)
	o.run(t, "rollback", "sts/pg", "--yes", "--wait", "1s").expect(t, 0, "pod pg-1 must be deleted", "not recovered yet")
	eventually(t, "the advice to delete the pod", func() bool {
		out := o.run(t, "status", "-n", ns).Stdout
		return strings.Contains(out, "delete pod pg-1") && !strings.Contains(out, "rollout undo")
	})
	o.run(t, "rollback", "pg", "--yes").expect(t, 1, "harmful", "delete pod pg-1")
	f.kubectl(t, o, "delete pod pg-1 --wait=false")
	waitForReadyEndpoints(t, f.east, ns, "pg", 2)
}

func (f releases) daemonSet(t *testing.T) {
	const ns = "daemons"
	spec := fixture.Deployment(ns, "agent", 1).Spec
	f.east.Create(t, &appsv1.DaemonSet{ObjectMeta: metav1.ObjectMeta{Namespace: ns, Name: "agent"}, Spec: appsv1.DaemonSetSpec{Selector: spec.Selector, Template: spec.Template}})
	f.waitForPod(t, ns, "a Ready agent", fixture.IsReady)
	o := newOperator(t, within(ns, f.east.Context()))
	f.breakImage(t, o, ns, "daemonset", "agent", brokenImage)
	o.run(t, "rollback", "ds/agent", "--yes").expect(t, 1, "unknown", "--to-revision")
	o.run(t, "rollback", "ds/agent", "--to-revision", "1", "--yes").expect(t, 0, "Recovered.")
}

// breakAll rolls out a broken image, and waits until each workload's finding offers the way back.
func (f releases) breakAll(t *testing.T, o *operator, ns string, names ...string) {
	t.Helper()
	for _, name := range names {
		f.breakImage(t, o, ns, "deployment", name, brokenImage)
	}
	var preview result
	defer func() {
		if t.Failed() {
			t.Logf("%s\n%s\n%s", preview, o.run(t, "status", "-n", ns), f.kubectl(t, o, "get deploy,rs,pods -o yaml"))
		}
	}()
	eventually(t, "the offers", func() bool {
		preview = o.run(t, "rollback", "--all", "-n", ns, "--dry-run")
		return strings.Contains(preview.Stdout, fmt.Sprint("rollback: ", len(names), " objects"))
	})
}

func (f releases) countBroken(t *testing.T, ns string, names ...string) int {
	t.Helper()
	return len(slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !f.isBroken(t, ns, name) }))
}

func (f releases) killedGroup(t *testing.T) {
	const ns = "killed-group"
	names := []string{"api", "cart", "pay"}
	admin := f.serve(t, ns, names...)
	for reached, left := range map[bool]int{false: 2, true: 1} {
		f.breakAll(t, admin, ns, names...)
		victim, writes := make(chan *os.Process, 1), &atomic.Int32{}
		o := newOperator(t, f.intercepted(t, ns, func(_ string, forward func()) {
			fatal := writes.Add(1) == 2
			if !fatal || reached {
				forward()
			}
			if fatal {
				_ = (<-victim).Kill()
			}
		}))
		running, process, output := o.startAction(t, "rollback", "--all", "-n", ns, "--yes", "--wait", "0")
		victim <- process
		expectEqual(t, -1, running.wait(t))
		expectEqual(t, left, f.countBroken(t, ns, names...))
		o.run(t, "status", "-n", ns).expect(t, 3, "was interrupted")
		o.run(t, "undo", result{Stdout: output.String()}.entryID(t), "--yes").expect(t, 0, "undo: 2 objects")
		expectEqual(t, len(names), f.countBroken(t, ns, names...))
		if next := o.run(t, "status", "-n", ns); strings.Contains(next.Stderr, "was interrupted") {
			t.Errorf("have %s", next)
		}
	}
}

func (f releases) lyingProxy(t *testing.T) {
	const ns = "lying"
	names := []string{"api", "cart", "pay"}
	f.breakAll(t, f.serve(t, ns, names...), ns, names...)
	var writes atomic.Int32
	o := newOperator(t, f.intercepted(t, ns, func(_ string, forward func()) {
		// The second write gets a login page, and all others are repeated.
		if writes.Add(1) != 2 {
			forward()
			forward()
		}
	}))
	o.run(t, "rollback", "--all", "-n", ns, "--yes", "--wait", "0").expect(t, 1, "login page", "1 of 3 not begun")
	expectEqual(t, 2, f.countBroken(t, ns, names...))
	o.run(t, "undo", "--yes").expect(t, 0, "undo: 2 objects")
	expectEqual(t, 3, f.countBroken(t, ns, names...))
}

func (f releases) changes(t *testing.T) {
	const ns = "changes"
	o := f.serve(t, ns, "rolled", "restarted", "scaled")
	spare := fixture.Node("spare", "a")
	spare.Spec.Taints = []corev1.Taint{{Key: "spare", Effect: corev1.TaintEffectNoExecute}}
	f.east.Create(t, spare)
	f.kubectl(t, o, "rollout status deployment/scaled")
	nextSecond()
	for _, args := range []string{"set env deployment/rolled TOKEN- EXTRA=" + canary, "rollout restart deployment/restarted", "scale deployment/scaled --replicas=3",
		`patch service scaled -p {"spec":{"sessionAffinity":"ClientIP"}}`, `patch configmap rolled -p {"data":{"more":"` + canary + `"}}`, "cordon spare"} {
		f.kubectl(t, o, args)
	}
	want := []string{`deployment changes/rolled +kubectl-set +env added, EXTRA`, `kubectl-set +env removed, TOKEN`, `deployment changes/restarted +kubectl-rollout +restarted`,
		`deployment changes/scaled +kubectl +scaled, \S+ → 3`, `service changes/scaled +kubectl-patch +edited`, `node spare +kubectl +cordoned`}
	lists := func(args ...string) bool {
		out := o.run(t, append([]string{"changes", "-n", ns}, args...)...).Stdout
		return !strings.Contains(out, canary) && !slices.ContainsFunc(want, func(row string) bool { return !regexp.MustCompile(row).MatchString(out) })
	}
	eventually(t, "every change", func() bool { return lists() })
	saved := filepath.Join(o.Home, "saved.yaml")
	must(t, os.WriteFile(saved, []byte(f.kubectl(t, o, "get nodes,deploy,rs,pods,svc,events,cm -o yaml --show-managed-fields")), 0o600))
	if !lists("-f", saved) {
		t.Errorf("have %s", o.run(t, "changes", "-f", saved))
	}
	var printed struct {
		Services []struct{ Changes []event.Change }
	}
	out := o.run(t, "service", ns+"/rolled", "-o", "json").Stdout
	must(t, json.Unmarshal([]byte(out), &printed))
	if strings.Contains(out, canary) || !slices.ContainsFunc(printed.Services[0].Changes, func(c event.Change) bool {
		return c.Object.Kind == "ConfigMap" && c.Field == event.FieldEdited && c.Manager == "kubectl-patch"
	}) {
		t.Errorf("have %s", out)
	}
}

func (f releases) waitForRollout(t *testing.T) {
	const ns = "waiting"
	o := f.serve(t, ns, "front")
	o.run(t, "wait", ns+"/front", "--image", ":2.0", "--timeout", "5s").expect(t, 3, `no image has ":2.0"`)
	f.breakImage(t, o, ns, "deployment", "front", brokenImage)
	o.run(t, "wait", "front", "--timeout", "5s").expect(t, 3, "east: waiting: 1/1 updated")
	if out := o.run(t, "service", ns+"/front").Stdout; !strings.Contains(out, "1/1 updated (0 ready)") {
		t.Errorf("have %s", out)
	}
	running, _, output := o.startAction(t, "wait", ns+"/front", "--image", ":2.0")
	running.until(t, "progress", func() bool { return strings.Contains(output.String(), "waiting:") })
	f.kubectl(t, o, "set image deployment/front app=registry.example/app:2.0")
	if code := running.wait(t); code != 0 || !strings.Contains(output.String(), "east: done") {
		t.Errorf("exit %d: %s", code, output)
	}
	lost := f.east.Context()
	lost.Name, lost.Cluster.CertificateAuthorityData, lost.Cluster.CertificateAuthority = "lost", nil, ""
	newOperator(t, f.east.Context(), lost).run(t, "wait", ns+"/front", "--timeout", "3s").expect(t, 4, "lost: not seen")
}
