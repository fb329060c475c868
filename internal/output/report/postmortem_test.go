package report

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/reasons"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
)

const month = 30 * 86400

func expectNone(t *testing.T, page string, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if strings.Contains(page, text) {
			t.Fatalf("%q is in:\n%s", text, page)
		}
	}
}

func TestAFallThatWasWatchedIsNotFoldedAway(t *testing.T) {
	for name, since := range map[string]int{"with Since moved on": 100, "as earlier releases recorded it": -month} {
		mild := finding(-month, "eu-1", reasons.TooFewEndpoints, event.Warning, "Service/shop/web", "9 of 10")
		fallen := finding(since, "eu-1", reasons.TooFewEndpoints, event.Critical, "Service/shop/web", "1 of 10")
		mild.Figures, fallen.Figures = event.Figures{Affected: 1, Total: 10}, event.Figures{Affected: 9, Total: 10}
		r := build(t, triaged, []event.Event{state(0, "eu-1", event.Live, ""), opened(0, mild), changed(100, fallen), note(160, name)})
		expectText(t, render(t, r.WriteMarkdown), "One incident: eu-1 shop/web: 1 of 10. Began at 02:51:40", "degraded for 1m00s")
	}
}

func TestAnEditWhileTheLaptopSleptIsNotFoldedAway(t *testing.T) {
	dated, unknown := finding(-month, "eu-1", reasons.NoReadyEndpoints, event.Critical, "Service/shop/web", "no pod"), finding(600, "eu-1", reasons.PortNotFound, event.Critical, "Service/shop/api", "no port")
	unknown.SinceUnknown = true
	r := build(t, triaged, []event.Event{state(0, "eu-1", event.Live, ""), state(60, "eu-1", event.Stale, event.CauseTimeout), state(600, "eu-1", event.Live, ""),
		opened(600, dated), opened(600, unknown), note(660, "end")})
	if page := render(t, r.WriteMarkdown); r.Summary.Incidents != 2 || r.Summary.Chronic != 0 {
		t.Error(page)
	}
}

func TestAnUnknownAgeIsNotGivenABeginning(t *testing.T) {
	f := finding(3, "eu-1", reasons.NoReadyEndpoints, event.Critical, "Service/shop/web", "no pod")
	f.SinceUnknown = true
	r := build(t, triaged, []event.Event{state(0, "eu-1", event.Live, ""), opened(3, f), resolved(63, f)})
	expectText(t, render(t, r.WriteMarkdown), "Already wrong when recording began: eu-1 shop/web", "down for at least 1m00s")
}

func TestAnOutageThatRecordingWasStartedForHasItsWholeLength(t *testing.T) {
	f := finding(-240, "eu-1", reasons.NoReadyEndpoints, event.Critical, "Service/shop/web", "no pod")
	r := build(t, Options{Incident: "web"}, []event.Event{state(0, "eu-1", event.Live, ""), opened(0, f), resolved(60, f)})
	expectText(t, render(t, r.WriteMarkdown), "One incident: eu-1 shop/web: no pod. Began at about 02:46:00, before recording, ended at 02:51:00 after 5m00s.", "down for 5m00s")
}

func TestARolloutIsOnePostmortemWithNothingFleeting(t *testing.T) {
	stuck := finding(10, "eu-1", reasons.RolloutStuck, event.Warning, "Service/shop/web", "new pods crash")
	stuck.Cause, stuck.Loss = "OOMKilled", event.LossOf(2, 3, event.Stuck)
	stuck.Changes = []event.Change{{Time: second(8), Object: event.Ref{Kind: "Deployment", Namespace: "shop", Name: "web"}, Field: event.FieldImage, Before: "web:1", After: "web:2"}}
	annotated, blip := stuck, finding(200, "eu-1", reasons.NoReadyEndpoints, event.Critical, "Service/shop/web", "none ready")
	annotated.Changes = []event.Change{stuck.Changes[0]}
	annotated.Changes[0].ChangeCause, annotated.ReplacedBy = "new tax engine", blip.ID
	earlier := finding(-200, "eu-1", reasons.RolloutStuck, event.Warning, "Service/shop/web", "another fault")
	rollback := event.Action{ID: "a", Name: "rollback", Context: "eu-1", Object: stuck.Changes[0].Object, Started: second(190), Outcome: event.Applied}
	pin := event.Action{ID: "b", Name: event.PinZone, Context: "eu-1", Object: event.Ref{Kind: "StatefulSet", Namespace: "shop", Name: "db"}, Started: second(100), Outcome: event.Applied}
	events := []event.Event{state(-300, "eu-1", event.Live, ""), opened(-200, earlier), resolved(-190, earlier), opened(10, stuck), changed(12, annotated),
		{Time: second(100), Type: event.TypeAction, Action: &pin}, {Time: second(190), Type: event.TypeAction, Action: &rollback},
		opened(200, blip), resolved(200, annotated), resolved(201, blip), note(400, "end")}
	page := render(t, build(t, Options{Incident: "web"}, events).WriteMarkdown)
	expectText(t, page, "One incident: eu-1 shop/web: new pods crash. Began at 02:50:10, ended at 02:53:21", "choose among the 1 other", "1 → 2 (new tax engine)",
		"| shop/web | eu-1 |  | 3m10s | 2 of 3 |", "| rollback on Deployment shop/web |")
	expectNone(t, page, "critical", "none ready", "NoReadyEndpoints", "pin-zone", "another fault")
}

func TestAZonesPostmortemCountsAllTheTimeDownAndNoUnrelatedEdit(t *testing.T) {
	zone := finding(60, "eu-1", reasons.ZoneLost, event.Critical, "Zone//b", "lost zone b")
	traffic := finding(60, "eu-1", reasons.TrafficToLostNode, event.Critical, "Service/db/postgres", "1 of 1")
	empty := finding(112, "eu-1", reasons.NoReadyEndpoints, event.Critical, "Service/db/postgres", "0 of 1")
	traffic.CausedBy, traffic.Figures, empty.CausedBy = zone.ID, event.Figures{Affected: 1, Total: 1}, zone.ID
	empty.Changes = []event.Change{{Time: second(5), Object: event.Ref{Kind: "StatefulSet", Namespace: "db", Name: "postgres"}, Field: event.FieldReplicas, Before: "2", After: "1"}}
	orphan := empty
	orphan.CausedBy = ""
	r := build(t, Options{Incident: "b"}, []event.Event{state(0, "eu-1", event.Live, ""), opened(80, zone), opened(80, traffic), resolved(112, traffic), opened(113, empty),
		resolved(340, zone), changed(340, orphan), resolved(360, orphan)})
	page := render(t, r.WriteMarkdown)
	expectText(t, page, "db/postgres in eu-1: down for 5m00s", "| began: critical | ZoneLost on Zone b", "| resolved | ZoneLost on Zone b")
	expectNone(t, page, "scaled")
	expectText(t, render(t, r.WriteJSON), `"downSeconds": 300,`, `"degradedSeconds": 0,`, `"state": "down"`)
}

// BenchmarkReport has a lost node with ten effects every ten minutes, a Service that flaps throughout, and a cluster that keeps dropping out.
func BenchmarkReport(b *testing.B) {
	for _, rounds := range []int{200, 2000} {
		events := []event.Event{state(0, "eu-1", event.Live, "")}
		for n := range rounds {
			at := 600 * (n + 1)
			node := finding(at, "eu-1", reasons.NodeNotReady, event.Critical, fmt.Sprint("Node//n", n%7), "lost")
			events = append(events, opened(at, node), resolved(at+90, node), state(at+20, "eu-1", event.Stale, event.CauseTimeout), state(at+25, "eu-1", event.Live, ""))
			for i := range 10 {
				effect := finding(at, "eu-1", reasons.NoReadyEndpoints, event.Critical, fmt.Sprint("Service/shop/s", i), "none ready")
				flap := finding(at+60*i, "eu-1", reasons.EndpointLag, event.Warning, "Service/shop/flaps", "late")
				effect.CausedBy, flap.Count = node.ID, int32(10*n+i+1)
				events = append(events, opened(at+1, effect), resolved(at+100, effect), opened(at+60*i, flap), resolved(at+60*i+30, flap))
			}
		}
		timeline := timelineOf(b, inOrder(events))
		b.Run(fmt.Sprint(len(events), " events"), func(b *testing.B) {
			for b.Loop() {
				r, err := Build(b.Context(), timeline, triaged)
				if err != nil || r.WriteHTML(io.Discard) != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
