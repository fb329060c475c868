package watch

import (
	"strings"
	"testing"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/causes"
	"github.com/kubectl-fleet/kubectl-fleet/internal/demo/fixture"
	"github.com/kubectl-fleet/kubectl-fleet/internal/demo/sim"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/pod"
	"github.com/kubectl-fleet/kubectl-fleet/internal/source/kubeconfig"
)

func TestLogs(t *testing.T) {
	read := func(t *testing.T, lastWords string) kinds.Answer {
		t.Helper()
		server, pod := newServer(), fixture.Pod("shop", "web-1", "web", "n1")
		pod.Annotations = map[string]string{fixture.CrashAnnotation: lastWords}
		fixture.Start(pod, fixture.PodIP(1), time.Now())
		server.Put(pod)
		r, v := watchLoaded(t, server)
		r.fetch(kinds.Check{Resource: kinds.Pods, Namespace: "shop", Name: "web-1", Log: kinds.LogRun{Container: "app", Previous: true}})
		return v.answers[0]
	}
	inFakeTime(t, "a log comes back as what it says", func(t *testing.T) {
		if answer := read(t, "write /data: no space left on device"); len(answer.Objects) != 1 || answer.Objects[0].(*kinds.Log).Cause != causes.DiskFull {
			t.Errorf("got %+v", answer)
		}
	})
	inFakeTime(t, "a log whose end is cut off is not believed", func(t *testing.T) {
		if answer := read(t, "no space left on device\n"+strings.Repeat("x", kinds.LogTailBytes)); answer.Verdict != kinds.Unanswered {
			t.Errorf("got %+v", answer)
		}
	})
}

func TestTheEndOfTheRunThatIsAskedFor(t *testing.T) {
	cluster := sim.New(sim.Options{Name: "eu"})
	crashing, well := fixture.Pod("shop", "crashing", "web", "n"), fixture.Pod("shop", "well", "web", "n")
	crashing.Annotations = map[string]string{fixture.CrashAnnotation: strings.Repeat("x", 2*pod.LogBytes) + " the last word"}
	fixture.Start(crashing, fixture.PodIP(1), time.Now())
	fixture.Start(well, fixture.PodIP(2), time.Now())
	cluster.Put(crashing, well)

	eu := kubeconfig.FromREST("eu", cluster.REST())
	log, err := Log(t.Context(), eu, pod.LogRequest{Namespace: "shop", Pod: "crashing", Container: "app", Previous: true})
	if err != nil || len(log) != pod.LogBytes || !strings.Contains(log, "the last word") {
		t.Errorf("have %d bytes, and %v", len(log), err)
	}
	if log, err = Log(t.Context(), eu, pod.LogRequest{Namespace: "shop", Pod: "well"}); err != nil || !strings.Contains(log, "listening") {
		t.Errorf("have %q, and %v", log, err)
	}
	if _, err = Log(t.Context(), eu, pod.LogRequest{Namespace: "shop", Pod: "well", Previous: true}); err == nil || !strings.Contains(err.Error(), "previous") {
		t.Errorf("a run that never was gives %v", err)
	}
}
