package tui

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/reasons"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/board"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/pod"
	"github.com/kubectl-fleet/kubectl-fleet/internal/storage/mutes"
)

// messyFleet has 50 old problems, as every real one does.
func messyFleet() []event.Event {
	events := healthy("eu-1", "eu-2", "us-1")
	for i := range 50 {
		f := finding(reasons.NoReadyEndpoints, event.Critical, "eu-1", "Service", fmt.Sprintf("sandbox/old-%02d", i), "0 of 1 ready")
		if f.Since = f.Since.Add(-time.Duration(157-i) * 24 * time.Hour); i%3 == 0 {
			f.Reason, f.Pane, f.Object.Kind = reasons.ClaimPending, event.Volumes, "PersistentVolumeClaim"
		}
		events = append(events, opened(f))
	}
	return events
}

func badRollout(context string) *event.Finding {
	f := finding(reasons.NoReadyEndpoints, event.Critical, context, "Service", "shop/checkout", "0 of 13 ready")
	f.Since, f.Cause, f.Fix = event.Stamp(time.Now()), "CrashLoop", "kubectl --context "+context+" rollout undo deployment/checkout"
	f.Changes = []event.Change{{Time: f.Since.Add(-37 * time.Second), Object: ref("Deployment", "shop/checkout"), Field: event.FieldImage,
		Before: "shop/checkout:v2.41.0", After: "shop/checkout:v2.42.0", ChangeCause: "new tax engine"}}
	return f
}

// fakeInventory is an Inventory in which checkout is broken everywhere but in us-1.
type fakeInventory struct{ asked atomic.Int32 }

func checkoutIn(context string) *event.Service {
	s := &event.Service{Context: context, Namespace: "shop", Name: "checkout", Desired: 13, Images: []string{"shop/checkout:v2.42.0"}, Restarts: 40}
	if context == "us-1" {
		s.Ready, s.Images, s.Restarts = 13, []string{"shop/checkout:v2.41.0"}, 0
	}
	return s
}

func (*fakeInventory) ServiceNames(context.Context) ([]board.ServiceName, error) {
	return []board.ServiceName{{Namespace: "shop", Name: "checkout"}, {Namespace: "web", Name: "thumbnails"}, {Namespace: "jobs", Name: "worker"}}, nil
}

func (f *fakeInventory) Service(_ context.Context, name board.ServiceName) ([]*event.Service, error) {
	if name.Name == "worker" {
		return []*event.Service{{Context: "us-1", Namespace: "jobs", Name: name.Name, Kind: "Deployment", Ready: 1, Desired: 1, Walk: event.Walk{
			Path: []event.Hop{{Role: event.RolePods, State: event.HopOK, Detail: "1 of 1 ready"}, {Role: event.RoleDNS, State: event.HopUnknown, Detail: "not seen"}},
			Calls: []event.Hop{{Role: event.RoleCall, Object: ref("Service", "shop/checkout"), State: event.HopBroken, Detail: "none ready", ID: badRollout("us-1").ID},
				{Role: event.RoleCall, Object: ref("Service", "web/thumbnails"), State: event.HopOK}},
			Hints: []string{"It has no readiness probe."},
		}}}, nil
	}
	if f.asked.Add(1); name.Name == "thumbnails" {
		return []*event.Service{{Context: "us-1", Namespace: "web", Name: name.Name, Ready: 2, Desired: 2}}, nil
	}
	return []*event.Service{checkoutIn("eu-1"), checkoutIn("eu-2"), checkoutIn("us-1")}, nil
}

func (*fakeInventory) AddChanges(_ context.Context, now time.Time, rows []*event.Service) {
	for _, row := range rows {
		if row.Name == "thumbnails" {
			row.Changes = []event.Change{{Time: now.Add(-20 * time.Minute), Object: ref("ConfigMap", "web/sizes"), Field: event.FieldEdited, Manager: "helm"}}
		}
	}
}

func (*fakeInventory) Pods(_ context.Context, _ string, object event.Ref) ([]pod.Pod, error) {
	pods := []pod.Pod{
		{Namespace: "shop", Name: "checkout-new", Status: "CrashLoopBackOff", Restarts: 4, Containers: []pod.Container{{Name: "app", Crashed: true}, {Name: "proxy"}}},
		{Namespace: "shop", Name: "checkout-old", Status: "Running", Health: pod.Ready, Containers: []pod.Container{{Name: "app"}}},
	}
	return slices.DeleteFunc(pods, func(p pod.Pod) bool { return object.Kind == "Pod" && object.Name != p.Name }), nil
}

func TestANewOutageTakesTheHeadlineFromFiftyOldOnes(t *testing.T) {
	story(t, func(s *stage) {
		s.start(Options{}, messyFleet()...)
		s.sees("Nothing new; 50 chronic findings", "▸ 33 chronic", "▸ 17 chronic")
		s.lacks("✔ No problems")
		s.press("? ?")
		s.happen(opened(badRollout("eu-2")))
		s.fits()
		if headline := strings.Split(s.screen(), "\n")[1]; !matches(headline, "✖ eu-2 shop/checkout: 0 of 13 ready new") {
			s.Fatalf("the headline is %q", headline)
		}
		s.sees("✖1 50 chronic", "▌✖ eu-2 shop/checkout*new", "Changed rolled out 37s ago, v2.41.0 → v2.42.0", "shop/checkout ✔ ✖ ✔")
		s.lacks("sandbox")
		s.wait(6 * time.Minute)
		s.lacks("ready new")
		s.press("j enter")
		s.sees("▌✖ eu-1 sandbox/old-01", "✖ eu-2 shop/checkout")
		s.press("k")
		s.sees("▸ 33 chronic")
	})
}

func TestAnOldWarningThatTurnsCriticalIsNews(t *testing.T) {
	story(t, func(s *stage) {
		old := lateService("eu-1", "web/front")
		old.Since = old.Since.Add(-72 * time.Hour)
		s.start(Options{}, append(healthy("eu-1"), opened(old))...)
		s.sees("Nothing new")
		worse := *old
		// The engine starts the clock again when a finding gets worse.
		worse.Severity, worse.Since = event.Critical, time.Now()
		s.happen(opened(&worse))
		s.sees("✖ eu-1 web/front: 2 pods unpublished new")
	})
}

func TestAWordAfterABangHidesOnlyWhatSpellsIt(t *testing.T) {
	story(t, func(s *stage) {
		s.start(Options{}, append(messyFleet(), opened(lateService("eu-1", "search-and/box")), opened(lateService("eu-1", "sandbox/old-news")))...)
		s.press("/")
		s.write("!sandbox")
		s.sees("▌▲ eu-1 search-and/box", "34 filtered out")
		s.lacks("old-")
	})
}

func TestOneRolloutInTwoClustersIsOneIncident(t *testing.T) {
	story(t, func(s *stage) {
		first, second := badRollout("eu-1"), badRollout("eu-2")
		s.start(Options{}, append(messyFleet(), opened(first), opened(second), opened(wrongZone("us-1")),
			event.Event{Type: event.TypeService, Service: checkoutIn("us-1")})...)
		s.sees("✖ shop/checkout in eu-1, eu-2: 0 of 13 ready; healthy in us-1")
		s.press("i")
		s.sees("one incident", "▌Cause ✖ shop/checkout in eu-1, eu-2", "✖ eu-2 shop/checkout down")
		s.panesLack("redis")
		s.happen(resolved(first))
		s.sees("one incident", "▌Cause ✖ eu-2 shop/checkout")
		s.happen(resolved(second))
		s.sees("That incident is over", "✔ shop/checkout in eu-1, eu-2 recovered after")
	})
}

func TestMutesCoverANamespaceAndAreListedAndLifted(t *testing.T) {
	story(t, func(s *stage) {
		store := mutes.InMemory()
		s.start(Options{Mutes: store}, append(healthy("eu-1", "eu-2"), opened(badRollout("eu-1")), opened(badRollout("eu-2")))...)
		s.press("m")
		s.sees("this finding in eu-1 covers 1 finding", "namespace shop in every cluster covers 2 findings", "any NoReadyEndpoints in eu-1")
		s.press("down down down")
		s.write("2d they know")
		s.press("enter")
		s.sees("⊘ No problems (2 muted)")
		if list := store.List(); len(list) != 1 || list[0].Namespace != "shop" || list[0].Contexts != nil || list[0].Comment != "they know" ||
			list[0].Until.Sub(list[0].Created) != 48*time.Hour {
			s.Fatalf("the store holds %+v", list)
		}
		s.press("M")
		s.sees("namespace shop, in every cluster: they know")
		s.press("enter")
		s.sees("Endpoints ✖2")
	})
}

func TestFromAFindingToItsPodsAndTheCrashedRunsLog(t *testing.T) {
	story(t, func(s *stage) {
		logs := func(_ context.Context, _ string, r pod.LogRequest) (string, error) {
			if r.Pod == "checkout-old" {
				return "", errors.New("you may not read logs here")
			}
			return "the first line\n" + strings.Repeat("filler\n", pod.LogLines) + fmt.Sprintf("\x1b[31mpanic\x1b[0m\a in %s previous=%t\n", r.Container, r.Previous), nil
		}
		s.start(Options{Inventory: &fakeInventory{}, Logs: logs}, append(healthy("eu-1"), opened(badRollout("eu-1")))...)
		s.sees("l logs", "P pods")
		s.press("l")
		s.sees("checkout-new · eu-1 · app · previous run", "panic* in app previous=true")
		if s.fits(); strings.Contains(s.model.frame, "\a") {
			s.Fatal("the log reached the terminal as it was")
		}
		s.press("g")
		s.lacks("the first line")
		s.press("v")
		s.sees("app previous=false")
		s.press("tab")
		s.sees("proxy previous=false")
		s.press("esc P")
		s.sees("▌✖ checkout-new CrashLoopBackOff 4", "✔ checkout-old")
		s.press("j l")
		s.sees("you may not read logs here")
	})
}

func TestAnyServiceIsFoundAndComparedAcrossClusters(t *testing.T) {
	story(t, func(s *stage) {
		inventory := &fakeInventory{}
		s.start(Options{Inventory: inventory}, append(healthy("eu-1", "eu-2", "us-1"), opened(badRollout("eu-1")), opened(badRollout("eu-2")))...)
		s.press("S")
		s.fits()
		s.sees("▌✖ eu-1 0/13* v2.42.0* 40*", "✔ us-1 13/13 v2.41.0 - 0", "new tax engine")
		if strings.Count(s.screen(), "v2.42.0*") != 2 || strings.Contains(s.screen(), "v2.41.0*") {
			s.Fatalf("the bad release does not stand out:\n%s", s.screen())
		}
		s.press("esc")
		asked := inventory.asked.Load()
		if s.wait(time.Minute); inventory.asked.Load() != asked {
			s.Fatal("a closed dialog still asks")
		}
		for _, search := range []string{":", "/"} {
			s.press(search)
			s.write("thmbn")
			s.press("enter")
			if search == "/" {
				s.press("enter")
			}
			s.sees("Service web/thumbnails", "us-1 2/2", "Not in eu-1, eu-2", "edited 20m ago · ConfigMap sizes by helm")
			s.press("esc")
		}
	})
}

func TestAWorkloadWithNoServiceIsFoundAndItsPathLeadsOn(t *testing.T) {
	story(t, func(s *stage) {
		s.start(Options{Inventory: &fakeInventory{}}, append(healthy("us-1"), opened(badRollout("us-1")))...)
		for _, presses := range []string{": w o r k e r enter", "esc / w o r k enter enter"} {
			s.press(presses)
			s.fits()
			s.sees("Deployment jobs/worker", "Path ✔ pods 1 of 1 ready", "◌ dns not seen", "Calls ✖ call shop/checkout none ready", "Hints · It has no readiness probe.")
		}
		s.press("tab enter")
		s.sees("NoReadyEndpoints shop/checkout in us-1")
		s.press("esc j enter")
		s.sees("Service web/thumbnails")
	})
}

func TestTheFleetsChangesAreListedFilteredAndReachFurtherBack(t *testing.T) {
	story(t, func(s *stage) {
		rollout, cordon := badRollout("eu-1").Changes[0], event.Change{Context: "eu-1", Time: time.Now().Add(-2 * time.Hour), Object: ref("Node", "n-7"), Field: event.FieldCordon, After: "true"}
		rollout.Context, rollout.Manager = "eu-1", "argocd"
		changes := func(_ context.Context, since time.Time) event.Changelog {
			return event.Changelog{Changes: slices.DeleteFunc([]event.Change{rollout, cordon}, func(c event.Change) bool { return c.Time.Before(since) }), Unread: []string{"ReplicaSets in eu-1"}}
		}
		s.start(Options{Changes: changes, Inventory: &fakeInventory{}}, append(healthy("eu-1"), cluster(event.Cluster{Context: "us-1", State: event.Unreachable}))...)
		s.press("C")
		s.fits()
		s.sees("▌37s eu-1 shop/checkout rolled out, v2.41.0 → v2.42.0", "argocd", "Not read: us-1", "Not read: ReplicaSets in eu-1")
		s.lacks("n-7")
		s.press("tab")
		s.sees("n-7 cordoned")
		s.press("/ a r g o enter")
		s.sees("1 filtered out")
		s.press("S")
		s.sees("Service shop/checkout")
	})
}

func TestTheHandoverHoldsAllThatIsOpenAndUnmuted(t *testing.T) {
	story(t, func(s *stage) {
		muted := func(f *event.Finding, _ time.Time) bool { return f.Object.Namespace == "known" }
		note := event.Event{Time: time.Now(), Type: event.TypeNote, Note: &event.Note{Text: "paged the shop team"}}
		s.start(Options{Muted: muted}, append(messyFleet(), opened(badRollout("eu-1")), opened(lateService("eu-1", "known/slow")), note)...)
		s.press("Y")
		if s.countSent("setClipboardMsg Handover*3/3 live*shop/checkout*v2.42.0*rollout undo*Chronic:*old-49*1 muted finding*paged the shop team") != 1 ||
			s.countSent("setClipboardMsg*known/slow") != 0 {
			s.Fatalf("have %v", s.sent)
		}
	})
}

func TestAPaneWithNothingToSayGivesItsSpaceAway(t *testing.T) {
	story(t, func(s *stage) {
		events := []event.Event{cluster(event.Cluster{Context: "eu-1", State: event.Live}), summary("eu-1", 0)}
		for i := range 30 {
			events = append(events, opened(lateService("eu-1", fmt.Sprintf("web/late-%02d", i))), opened(wrongZone(fmt.Sprintf("c-%02d", i))))
		}
		s.start(Options{}, events...)
		s.lacks("p50")
		s.resize(200, 50)
		s.fits()
		s.sees("nothing exported", "c-25 db/redis-0", "eu-1 web/late-25")
	})
}

func TestAKeyOfTheUsersOwnBeatsADefaultOfOurs(t *testing.T) {
	story(t, func(s *stage) {
		s.start(Options{Keys: map[string][]string{"clusters": {"P"}}}, healthy("us-1")...)
		s.press("P")
		s.sees("CONTEXT STATE")
	})
}

func TestWhatHasJustBegunShowsOnACrowdedScreen(t *testing.T) {
	story(t, func(s *stage) {
		s.start(Options{}, crowdedFleet(1000)...)
		s.resize(200, 50)
		probe := finding(reasons.ClaimLost, event.Critical, "prod-01", "Pod", "a/Ω", "lost")
		s.happen(opened(probe))
		s.sees("✖ prod-01 a/Ω: lost new", "▌✖ prod-01 a/Ω")
		s.happen(resolved(probe))
		s.panesLack("Ω")
	})
}
