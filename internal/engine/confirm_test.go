package engine

import (
	"testing"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
)

func alarmRule() *Rule {
	return toyRule(func(j *Judgement, pod *kinds.Pod) {
		j.Alarm(on(pod, event.Critical), Text{}, Basis{kinds.Pods, pod.Key})
	})
}

func TestAnAlarmWaitsForItsConfirmation(t *testing.T) {
	r := newRig(t, []*Rule{alarmRule()}, "a")
	r.silent = true
	r.pass(time.Second)
	if r.want("a", ""); r.Undecided()["main"] == "" {
		t.Error("status would not wait for the read")
	}
	r.answer(r.unanswered)
	r.pass(0)
	r.want("a", event.Critical)
}

func TestAConfirmationFromBeforeAReconnectDoesNotCount(t *testing.T) {
	r := newRig(t, []*Rule{alarmRule()}, "a")
	r.silent = true
	r.pass(time.Second)
	early := r.unanswered
	r.setState("main", event.Stale)
	r.pass(time.Second)
	r.setState("main", event.Live)
	r.answer(early)
	r.pass(time.Second)
	r.want("a", "")
	r.answer(r.unanswered[len(early):])
	r.pass(0)
	r.want("a", event.Critical)
}

func TestFindingsStayWhileANeedIsLost(t *testing.T) {
	rule := alarmRule()
	rule.Needs = []kinds.Resource{kinds.Pods}
	r := newRig(t, []*Rule{rule}, "a")
	r.pass(time.Second)
	r.send("main", kinds.Change{Op: kinds.ListStarted, Resource: kinds.Pods}, kinds.Change{Op: kinds.Delete, Resource: kinds.Pods, Object: &kinds.Pod{Meta: r.meta("a")}})
	r.pass(time.Minute)
	r.want("a", event.Critical)
	r.send("main", kinds.Change{Op: kinds.Listed, Resource: kinds.Pods})
	r.pass(0)
	r.want("a", "")
}

func TestAnAbsenceIsConfirmedOnceForEachConnection(t *testing.T) {
	r := newRig(t, []*Rule{toyRule(func(j *Judgement, pod *kinds.Pod) {
		if _, presence := Lookup[*kinds.Node](j, kinds.Nodes, Named(pod.Node)); presence == Absent {
			j.Report(on(pod, event.Critical), Text{})
		}
	})}, "web")
	r.pass(time.Minute)
	r.putPod("web")
	if r.pass(time.Minute); r.reads != 1 {
		t.Fatalf("%d reads while the watch stood, want 1", r.reads)
	}
	r.setState("main", event.Stale)
	r.pass(time.Second)
	r.setState("main", event.Live)
	r.pass(time.Minute)
	if r.want("web", event.Critical); r.reads != 2 {
		t.Errorf("%d reads after a reconnection, want 2", r.reads)
	}
}
