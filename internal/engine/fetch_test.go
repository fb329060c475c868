package engine

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
)

func TestEvidenceIsReadForTheNewestTroubleFirst(t *testing.T) {
	names := []string{"new"}
	for i := range 20 * FetchBurst {
		names = append(names, fmt.Sprint("old-", i))
	}
	r := newRig(t, []*Rule{toyRule(func(j *Judgement, pod *kinds.Pod) {
		f := on(pod, event.Critical)
		if f.Since = epoch.Add(-72 * time.Hour); pod.Name == "new" || pod.Name == "newer" {
			f.Since = epoch.Add(-time.Minute)
		}
		Fetch[kinds.Object](j, Query{Resource: kinds.ConfigMaps, Name: pod.Name})
		j.Report(f, Text{})
	})}, names...)
	r.silent = true
	r.pass(time.Second)
	r.putPod("newer")
	r.pass(time.Second)
	for _, name := range []string{"new", "newer"} {
		if !slices.ContainsFunc(r.unanswered, func(check kinds.Check) bool { return check.Name == name }) {
			t.Errorf("%s still waits, after %d reads", name, len(r.unanswered))
		}
	}
}

func TestEvidenceForChronicTroubleIsSeldomReadAgain(t *testing.T) {
	for age, want := range map[time.Duration][2]int{time.Minute: {4, 7}, 72 * time.Hour: {1, 2}} {
		r := newRig(t, []*Rule{toyRule(func(j *Judgement, pod *kinds.Pod) {
			f := on(pod, event.Critical)
			f.Since = epoch.Add(-age)
			Fetch[kinds.Object](j, Query{Resource: kinds.ConfigMaps, Name: pod.Name})
			j.Report(f, Text{})
		})}, "web")
		r.pass(time.Minute)
		early := r.reads
		if r.pass(5 * time.Minute); [2]int{early, r.reads} != want {
			t.Errorf("trouble of %s: %d reads in a minute and %d in six, want %v", age, early, r.reads, want)
		}
	}
}

func TestEvidenceIsReadAgainAsSoonAsChronicTroubleGetsWorse(t *testing.T) {
	severity := event.Warning
	r := newRig(t, []*Rule{toyRule(func(j *Judgement, pod *kinds.Pod) {
		f := on(pod, severity)
		f.Since = epoch.Add(-72 * time.Hour)
		Fetch[kinds.Object](j, Query{Resource: kinds.ConfigMaps, Name: pod.Name})
		j.Report(f, Text{})
	})}, "web")
	r.pass(time.Minute)
	r.putPod("web")
	if r.pass(time.Second); r.reads != 1 {
		t.Fatalf("%d reads for trouble that is as it was, want 1", r.reads)
	}
	severity = event.Critical
	r.putPod("web")
	if r.pass(time.Second); r.reads != 2 {
		t.Errorf("%d reads a second after it got worse, want 2", r.reads)
	}
}

func TestAnEditionThatShowsNoTroubleIsSeldomReadAgain(t *testing.T) {
	for edition, want := range map[uint64]int{0: 4, 7: 1} {
		r := newRig(t, []*Rule{toyRule(func(j *Judgement, pod *kinds.Pod) {
			Fetch[kinds.Object](j, Query{Resource: kinds.ReplicaSets, Name: pod.Name, Edition: edition})
		})}, "web")
		if r.pass(time.Minute); r.reads != want {
			t.Errorf("edition %d: %d reads in a minute, want %d", edition, r.reads, want)
		}
	}
}

func TestAnEditionThatCouldNotBeReadIsSoonReadAgain(t *testing.T) {
	r := newRig(t, []*Rule{toyRule(func(j *Judgement, pod *kinds.Pod) {
		Fetch[kinds.Object](j, Query{Resource: kinds.ReplicaSets, Name: pod.Name, Edition: 7})
	})}, "web")
	r.silent = true
	r.pass(time.Second)
	r.send("main", kinds.Change{Op: kinds.Answered, Answer: &kinds.Answer{ID: r.unanswered[0].ID, Verdict: kinds.Unanswered, Failure: &kinds.Failure{Cause: event.CauseTimeout}}})
	r.silent = false
	if r.pass(2 * firstRefresh); r.reads != 2 {
		t.Errorf("%d reads, want 2", r.reads)
	}
}
