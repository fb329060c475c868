package actions

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kubectl-fleet/kubectl-fleet/internal/demo/fixture"
	"github.com/kubectl-fleet/kubectl-fleet/internal/demo/sim"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/plan"
	"github.com/kubectl-fleet/kubectl-fleet/internal/source/kubeconfig"
	"github.com/kubectl-fleet/kubectl-fleet/internal/storage/journal"
	"github.com/kubectl-fleet/kubectl-fleet/internal/testing/fakeclock"
)

const goodImage, badImage = "app:1", "app:2"

func rollBack(name string) plan.Request {
	return plan.Request{Action: event.Rollback, Context: "east", Target: event.Ref{Namespace: "db", Name: name}}
}

// badRollout adds a Deployment whose first revision serves, and whose second crashes.
func (b *bench) badRollout(name string) {
	d := fixture.Deployment("db", name, 1)
	b.Put(d)
	for i, image := range []string{goodImage, badImage} {
		number := fmt.Sprint(i + 1)
		d.Annotations = map[string]string{kinds.RevisionAnnotation: number}
		container := &d.Spec.Template.Spec.Containers[0]
		container.Image, container.Env = image, []corev1.EnvVar{{Name: "PASSWORD", Value: "canary-" + number}}
		d.Spec.Template.Annotations = map[string]string{"only-in-" + number: "x"}
		set := &appsv1.ReplicaSet{Spec: appsv1.ReplicaSetSpec{Template: *d.Spec.Template.DeepCopy()}}
		set.Spec.Template.Labels[appsv1.DefaultDeploymentUniqueLabelKey] = number
		set.ObjectMeta = metav1.ObjectMeta{Namespace: "db", Name: name + "-" + number, Labels: set.Spec.Template.Labels, Annotations: d.Annotations,
			OwnerReferences: []metav1.OwnerReference{*metav1.NewControllerRef(d, appsv1.SchemeGroupVersion.WithKind("Deployment"))}}
		pod := fixture.Pod("db", set.Name+"-x", name, "a1")
		pod.Labels, pod.OwnerReferences = set.Labels, []metav1.OwnerReference{*metav1.NewControllerRef(set, appsv1.SchemeGroupVersion.WithKind("ReplicaSet"))}
		if fixture.Start(pod, fixture.PodIP(i), time.Now()); image == badImage {
			fixture.Crash(pod, time.Now().Add(time.Minute))
		}
		b.Put(d, set, pod)
	}
}

func (b *bench) deployment(name string) *appsv1.Deployment {
	d, _ := sim.Get(b.Cluster, fixture.Deployment("db", name, 1))
	return d
}

func (b *bench) image(name string) string {
	return b.deployment(name).Spec.Template.Spec.Containers[0].Image
}

func TestARollbackReplacesTheWholeTemplateAndKeepsNoValue(t *testing.T) {
	b := newBench(t)
	before := b.deployment("api").Spec.Template
	planned := b.plan(rollBack("api"))
	applied, err := planned.Apply(t.Context(), nil)
	if got := b.deployment("api").Spec.Template; err != nil || planned.Preview().Verdict.Judgement != plan.Helps || got.Spec.Containers[0].Env[0].Value != "canary-1" ||
		len(got.Annotations) != 1 || got.Annotations["only-in-1"] == "" || len(got.Labels) != 1 {
		t.Fatalf("got %v, %+v and %+v", err, planned.Preview(), got)
	}
	entries, _ := b.Planner.(*Planner).options.Journal.Entries()
	undo := b.plan(undoLatest)
	if told := fmt.Sprintf("%+v %+v %+v %s", planned.Preview(), undo.Preview(), applied, encode(entries)); strings.Contains(told, "canary") || !strings.Contains(told, "PASSWORD") {
		t.Errorf("got %s", told)
	}
	if b.apply(undoLatest); string(encode(b.deployment("api").Spec.Template)) != string(encode(before)) {
		t.Errorf("undo left %+v", b.deployment("api").Spec.Template)
	}
}

func TestRollbackRefusals(t *testing.T) {
	for name, c := range map[string]struct {
		edit     func(*appsv1.Deployment)
		revision int64
		says     string
	}{
		"paused":           {edit: func(d *appsv1.Deployment) { d.Spec.Paused = true }, says: "rollout resume"},
		"not yet observed": {edit: func(d *appsv1.Deployment) { d.Spec.Template.Spec.Hostname = "x" }, says: "has not made a revision"},
		"no such revision": {revision: 9, says: "revisions 2 and 1"},
		"already there":    {revision: 2, says: "already at revision 2"},
		"an operator's": {edit: func(d *appsv1.Deployment) {
			d.OwnerReferences = []metav1.OwnerReference{{Kind: "Cache", Name: "main", Controller: new(true)}}
		}, says: "Cache main controls"},
	} {
		t.Run(name, func(t *testing.T) {
			b, request := newBench(t), rollBack("api")
			if request.Revision = c.revision; c.edit != nil {
				sim.Edit(b.Cluster, b.deployment("api"), c.edit)
			}
			if got := b.plan(request).Preview(); got.Refusal == "" || !strings.Contains(got.Refusal+got.Verdict.Instead, c.says) {
				t.Errorf("got %+v", got)
			}
		})
	}
}

func TestUndoOfARollbackSparesALaterRelease(t *testing.T) {
	b := newBench(t)
	b.apply(rollBack("api"))
	sim.Edit(b.Cluster, b.deployment("api"), func(d *appsv1.Deployment) { d.Spec.Template.Spec.Containers[0].Image = "app:3" })
	if got := b.plan(undoLatest).Preview(); !strings.Contains(got.Refusal, "Somebody has changed") {
		t.Errorf("got %+v", got)
	}
}

func (b *bench) applyGroup(requests ...plan.Request) (id string, err error) {
	group, err := plan.NewGroup(b.t.Context(), b.Planner, requests)
	if err != nil {
		return "", err
	}
	return group.ID, group.Apply(b.t.Context(), 0, func(string) {}, func(event.Action) {})
}

// expectRolledBack allows either state for the member that a group stopped at.
func (b *bench) expectRolledBack(names []string, done int, err error) {
	for i, name := range names {
		if changed := b.image(name) == goodImage; i < done && !changed || i > done && changed || (err == nil) != (done == len(names)) {
			b.t.Fatalf("%d are done, with %v, and %s has %s", done, err, name, b.image(name))
		}
	}
}

func TestNoFaultOfAGatewayTakesAGroupPastAFailureOrOutOfReachOfItsUndo(t *testing.T) {
	names, stops := []string{"api", "cart", "pay"}, map[int]bool{}
	for seed := range uint64(60) {
		behindGateway(t, fmt.Sprint("seed ", seed), func(b *bench, g *gateway) {
			b.badRollout("cart")
			b.badRollout("pay")
			group, err := plan.NewGroup(b.t.Context(), b.Planner, []plan.Request{rollBack("api"), rollBack("cart"), rollBack("api"), rollBack("gone"), rollBack("pay")})
			if err != nil || len(group.Preview().Members) != 4 || len(group.Preview().Warnings) != 1 {
				b.t.Fatalf("got %v and %+v", err, group)
			}
			if g.set(faulty(rand.New(rand.NewPCG(seed, 1)))); seed == 0 {
				g.set(func(*http.Request) fault { return repeated })
			}
			done := 0
			err = group.Apply(b.t.Context(), 0, func(string) {}, func(action event.Action) {
				if action.Outcome == event.Applied {
					done++
				}
			})
			stops[done] = true
			b.expectRolledBack(names, done, err)
			g.set(nil)
			if left, _ := b.Undoable(); len(left) > 0 {
				_, err = b.applyGroup(plan.UndoRequests(left, group.ID)...)
			}
			if left, _ := b.Undoable(); len(left) > 0 || slices.ContainsFunc(names, func(name string) bool { return b.image(name) != badImage }) {
				b.t.Errorf("after undo, with %v, the journal has %v", err, left)
			}
		})
	}
	if len(stops) != len(names)+1 {
		t.Errorf("the seeds should stop at every member, and stopped at %v", stops)
	}
}

func TestAGroupDeletesAServicesNextExportOnlyOnceTheLastIsBack(t *testing.T) {
	for _, accepts := range []bool{true, false} {
		fakeclock.Test(t, func(t *testing.T) {
			east, west := benchOf(t), benchOf(t)
			east.Planner = New(Options{Journal: journal.InMemory(), Contexts: []*kubeconfig.Context{kubeconfig.FromREST("east", east.REST()), kubeconfig.FromREST("west", west.REST())}})
			early := make(chan bool, 1)
			time.AfterFunc(20*time.Second, func() {
				if early <- west.state() != "untouched"; accepts {
					sim.Edit(east.Cluster, east.export, func(u *unstructured.Unstructured) {
						fixture.SetConditions(u, fixture.Condition("Valid", metav1.ConditionTrue, "", ""), fixture.Condition("Ready", metav1.ConditionTrue, "", ""))
					})
				}
			})
			inWest := reExportWeb
			inWest.Context = "west"
			_, err := east.applyGroup(reExportWeb, inWest)
			if <-early || east.state() != "re-exported" || (west.state() == "re-exported") != accepts || (err == nil) != accepts {
				t.Errorf("with accepts %t, east is %s and west %s, with %v", accepts, east.state(), west.state(), err)
			}
		})
	}
}
