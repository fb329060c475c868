package engine

import (
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
)

var (
	claimsByClass = NewIndex(func(c *kinds.PVC) []string { return []string{c.Class} }, kinds.PVCs)
	toyResult     = NewResult[bool]()
	toyEvents     = WatchEvents(kinds.Pods, "Toy")
)

func TestEveryKindOfReadRunsItsRuleAgain(t *testing.T) {
	giver := &Rule{Name: "giver", Subjects: EveryObject(kinds.PVCs), Reasons: []event.Reason{"Other"}, Judge: func(j *Judgement, key kinds.Key) {
		if toyResult.Give(j, j.Has(kinds.PVCs, key)); j.Has(kinds.PVCs, key) {
			j.Report(event.Finding{Reason: "Other", Severity: event.Warning, Object: event.Ref{Kind: "Claim", Name: key.Name}}, Text{})
		}
	}}
	claim := Named("data")
	for name, present := range map[string]func(*Judgement) bool{
		"Get":   func(j *Judgement) bool { return Get[*kinds.PVC](j.Cluster, kinds.PVCs, claim) != nil },
		"Has":   func(j *Judgement) bool { return j.Has(kinds.PVCs, claim) },
		"Count": func(j *Judgement) bool { return j.Count(kinds.PVCs) > 0 },
		"Keys":  func(j *Judgement) bool { return len(slices.Collect(j.Keys(kinds.PVCs))) > 0 },
		"Every": func(j *Judgement) bool { return len(slices.Collect(Every[*kinds.PVC](j.Cluster, kinds.PVCs))) > 0 },
		"Lookup": func(j *Judgement) bool {
			_, found := Lookup[*kinds.PVC](j, kinds.PVCs, claim)
			return found != Absent
		},
		"Index.Get":  func(j *Judgement) bool { return len(claimsByClass.Get(j.Cluster, "fast")) > 0 },
		"Index.Keys": func(j *Judgement) bool { return len(slices.Collect(claimsByClass.Keys(j.Cluster))) > 0 },
		"Result.Of":  func(j *Judgement) bool { return toyResult.Of(j.Cluster, claim) },
		"Result.All": func(j *Judgement) bool { return len(maps.Collect(toyResult.All(j.Cluster))) > 0 },
		"FindingOf":  func(j *Judgement) bool { return j.FindingOf(giver.Subjects, claim) != nil },
		"AlarmOn":    func(j *Judgement) bool { return j.AlarmOn(event.Ref{Kind: "Claim", Name: claim.Name}) != nil },
		"Events":     func(j *Judgement) bool { return len(j.Events(toyEvents, &kinds.Meta{Key: claim})) > 0 },
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, []*Rule{giver, toyRule(func(j *Judgement, pod *kinds.Pod) {
				if !present(j) {
					j.Report(on(pod, event.Warning), Text{})
				}
			})}, "a")
			r.pass(time.Minute)
			r.want("a", event.Warning)
			pvc, e := &kinds.PVC{Meta: r.meta("data"), Class: "fast"}, &kinds.CoreEvent{Meta: r.meta("e"), About: claim, AboutKind: "Pod", Reason: "Toy"}
			r.put(kinds.PVCs, pvc)
			r.put(kinds.Events, e)
			r.pass(time.Second)
			r.want("a", "")
			r.send("main", kinds.Change{Op: kinds.Delete, Resource: kinds.PVCs, Object: pvc}, kinds.Change{Op: kinds.Delete, Resource: kinds.Events, Object: e})
			r.pass(time.Second)
			r.want("a", event.Warning)
		})
	}
}

func TestAChangeToAFindingRunsItsReadersAgain(t *testing.T) {
	giver := &Rule{Name: "giver", Subjects: EveryObject(kinds.PVCs), Reasons: []event.Reason{"Other"}, Judge: func(j *Judgement, key kinds.Key) {
		if claim := Get[*kinds.PVC](j.Cluster, kinds.PVCs, key); key.Name == "twin" {
			j.ToldBy(Named("data"))
		} else {
			j.Report(event.Finding{Reason: "Other", Severity: event.Severity(claim.Class), Object: event.Ref{Kind: "Claim", Name: key.Name}}, Text{})
		}
	}}
	for name, read := range map[string]func(*Judgement) *event.Finding{
		"by subject": func(j *Judgement) *event.Finding { return j.FindingOf(giver.Subjects, Named("data")) },
		"by object":  func(j *Judgement) *event.Finding { return j.AlarmOn(event.Ref{Kind: "Claim", Name: "data"}) },
		"by a twin":  func(j *Judgement) *event.Finding { return j.FindingOf(giver.Subjects, Named("twin")) },
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, []*Rule{giver, toyRule(func(j *Judgement, pod *kinds.Pod) {
				if f := read(j); f != nil {
					j.Report(on(pod, f.Severity), Text{})
				}
			})}, "a")
			r.put(kinds.PVCs, &kinds.PVC{Meta: r.meta("twin")})
			for _, severity := range []event.Severity{event.Warning, event.Critical} {
				r.put(kinds.PVCs, &kinds.PVC{Meta: r.meta("data"), Class: string(severity)})
				r.pass(time.Minute)
				r.want("a", severity)
			}
		})
	}
}

func TestANewMemberOfTheFleetIsTracked(t *testing.T) {
	r := newRig(t, []*Rule{toyRule(func(j *Judgement, pod *kinds.Pod) {
		if len(slices.Collect(j.Fleet())) == 1 {
			j.Report(on(pod, event.Warning), Text{})
		}
	})}, "a")
	r.pass(time.Minute)
	r.want("a", event.Warning)
	r.connect("peer")
	r.pass(time.Second)
	r.want("a", "")
}

func TestAFindingThatAwaitsAPeerOpensAsSoonAsThatHasLoaded(t *testing.T) {
	rule := toyRule(func(j *Judgement, pod *kinds.Pod) { j.Report(on(pod, event.Warning), Text{}) })
	rule.ReadsPeers, rule.Needs = true, []kinds.Resource{kinds.Pods}
	r := newRig(t, []*Rule{rule}, "a")
	r.setState("peer", event.Live)
	r.pass(LoadingWait / 3)
	r.want("a", "")
	r.connect("peer")
	r.pass(LoadingWait / 3)
	r.want("a", event.Warning)
}

func TestAPeersCoverageIsTracked(t *testing.T) {
	var peer *Cluster
	r := newRig(t, []*Rule{toyRule(func(j *Judgement, pod *kinds.Pod) {
		if !peer.Known(kinds.Pods, "") {
			j.Report(on(pod, event.Warning), Text{})
		}
	})}, "a")
	r.connect("peer")
	peer = r.Inspect("peer")
	r.pass(time.Minute)
	r.want("a", "")
	r.setState("peer", event.Stale)
	r.pass(time.Second)
	r.want("a", event.Warning)
}

func TestAReadOfTheSubjectLeavesNoRecord(t *testing.T) {
	r := newRig(t, []*Rule{toyRule(func(*Judgement, *kinds.Pod) {})}, "a")
	if r.pass(time.Minute); len(r.Inspect("main").records[0]) > 0 {
		t.Error("a healthy subject has a record")
	}
}

func TestAPacedTopicWakesEveryReaderAtItsRate(t *testing.T) {
	const readers, rate = 100, 10
	paced, runs := &Topic[int]{PerSecond: rate}, map[string]int{}
	r := newRig(t, []*Rule{toyRule(func(j *Judgement, pod *kinds.Pod) {
		paced.Read(j.Cluster, 0)
		runs[pod.Name]++
	})})
	for n := range readers {
		r.putPod(fmt.Sprint(n))
	}
	r.pass(time.Minute)
	clear(runs)
	for range 2 * readers / rate * 10 {
		paced.Touch(r.Inspect("main"), 0)
		r.pass(time.Second / 10)
	}
	if counts := slices.Collect(maps.Values(runs)); len(counts) != readers || slices.Max(counts) > 3 || slices.Min(counts) < 2 {
		t.Errorf("in two rounds, readers ran this often: %v", counts)
	}
	if r.pass(time.Minute); len(r.rounds) > 0 {
		t.Error("the round goes on with nothing to tell")
	}
}

func TestRulesRunAfterThoseThatTheyRequire(t *testing.T) {
	rule := func(name string, requires ...event.Reason) *Rule {
		return &Rule{Name: name, Reasons: []event.Reason{event.Reason(name)}, Requires: requires}
	}
	a, b, c := rule("a", "c"), rule("b"), rule("c", "b")
	if got := inOrder([]*Rule{a, c, b}); !slices.Equal(got, []*Rule{b, c, a}) {
		t.Errorf("the order is %s, %s, %s", got[0].Name, got[1].Name, got[2].Name)
	}
	defer func() {
		if recover() == nil {
			t.Error("a cycle was accepted")
		}
	}()
	inOrder([]*Rule{a, c, rule("b", "a")})
}
