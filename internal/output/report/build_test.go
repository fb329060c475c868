package report

import (
	"fmt"
	"strings"
	"testing"

	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/reasons"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
)

func TestNight(t *testing.T) {
	r := build(t, Options{}, night())
	expectText(t, render(t, r.WriteMarkdown),
		"- One incident: eu-2 lost zone eu-west-b → 1 Service down, 1 volume. Began at 02:51:00, ended at 02:57:00 after 6m00s.",
		`
  - ZoneLost on Zone eu-west-b: lost zone eu-west-b (critical; began at 02:51:00, ended at 02:56:40 after 5m40s)
    - NodeSilent on Node worker-7: silent (critical; as its cause)
      - TrafficToLostNode on Service shop/checkout: 1 of 3 endpoints (critical; began at 02:51:00, ended at 02:51:55 after 55s)
`,
		"**Warning.** Already wrong when recording began, still open at the end. The cluster's own timestamps suggest 2026-01-04T02:50:00Z.",
		"| 02:52:30 |  | note | paged Robin |",
		"| shop/checkout | eu-2 | critical | 02:51:00 | 6m00s | TrafficToLostNode, NoReadyEndpoints |",
		"| shop/web | us-1 | warning | before recording | 10m00s so far (1m00s not observed) | ExportConflict |",
		"| eu-2 | 3 | 10ms | 41s | 41s | 41s |",
		"| 02:53:20 | eu-2 | pin-zone on StatefulSet store/postgres | recovered after 12s |", "| shop/checkout | eu-2 | 5m20s | 40s | down |  |", "```diff\n-zone: eu-west-b\n+zone: eu-west-a\n```",
		"| warning | us-1 | ExportConflict on ServiceExport shop/web: ports differ | already wrong when recording began |",
		"| 02:55:00 | 02:56:00 | 1m00s | us-1 | unreachable (timeout) |")
	if len(r.Incidents) != 1 || len(r.AlreadyWrong) != 1 || !r.AlreadyWrong[0].Began.IsZero() || len(r.Gaps) != 1 || len(r.Actions) != 1 {
		t.Error(render(t, r.WriteJSON))
	}
	if page := render(t, r.WriteMarkdown); strings.Contains(page, "shop/cart") || r.Summary.Info != 1 {
		t.Errorf("an ordinary rollout should be counted, and not told:\n%s", page)
	}
}

func TestSinceAndUntilCut(t *testing.T) {
	r := build(t, Options{Since: second(130), Until: second(205)}, night())
	page := render(t, r.WriteMarkdown)
	// The zone's loss was recorded, so it keeps its beginning though that is cut off.
	expectText(t, page, "Began at 02:51:00, still open at the end.", "| 1m15s so far | NoReadyEndpoints |", "applied; no recovery was seen", "paged Robin")
	for _, outside := range []string{"TrafficToLostNode", "all clear", "unreachable", "| 41s |", "| 02:51:00 | eu-2 |"} {
		if strings.Contains(page, outside) {
			t.Errorf("%q is outside the times:\n%s", outside, page)
		}
	}
	for want, options := range map[string]Options{
		"is after --until": {Since: second(9), Until: second(5)}, "the recording runs from": {Since: second(601)}, "nothing was recorded": {Until: second(-1)},
	} {
		if _, err := Build(t.Context(), timelineOf(t, night()), options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error %v, want %q", err, want)
		}
	}
}

func TestQuietRecordingHasEverySectionAndNoNulls(t *testing.T) {
	pages := everyFormat(t, build(t, Options{}, []event.Event{state(0, "eu-1", event.Live, "")}))
	for _, format := range []string{"markdown", "html"} {
		expectText(t, pages[format], "No incident began.", "Every cluster was observed throughout.", "Summary", "Incidents", "Already wrong when recording began",
			"Timeline", "Affected Services", "Endpoint lag", "Actions", "Notes", "Still open", "Gaps in observation")
	}
	if strings.Contains(pages["json"], "null") || strings.Contains(pages["html"], "NaN") {
		t.Error(pages)
	}
}

func TestWhatWasHiddenIsNeverAnAllClear(t *testing.T) {
	partial := state(0, "eu-1", event.Partial, "")
	partial.Cluster.Gaps = []event.Gap{{Resource: "nodes", Reason: event.CauseForbidden}}
	expectText(t, render(t, build(t, Options{}, []event.Event{partial, note(5, "end")}).WriteMarkdown),
		"No incident began in what could be observed.", "| 5s | eu-1 | forbidden: nodes |")
}

func TestRestartKeepsOneProblemAndAdmitsTheGap(t *testing.T) {
	stays := finding(10, "eu-1", reasons.PortNotFound, event.Critical, "Service/shop/stays", "")
	goes := finding(10, "eu-1", reasons.PortNotFound, event.Warning, "Service/shop/goes", "")
	again := stays
	again.Estimated = true
	r := build(t, Options{},
		[]event.Event{state(0, "eu-1", event.Live, ""), opened(10, stays), opened(10, goes), note(20, "restarting")},
		[]event.Event{state(80, "eu-1", event.Connecting, ""), state(81, "eu-1", event.Live, ""), opened(81, again), resolved(100, again)})
	expectText(t, render(t, r.WriteMarkdown), "2 incidents.", "Began at 02:50:10, ended at 02:51:40 after 1m30s",
		"Began at 02:50:10, ended unobserved before 02:51:21", "| 1m30s (1m00s not observed) |", "| 02:50:20 | 02:51:20 | 1m00s | eu-1 | not recorded |")
}

func TestFlappingIsOneProblem(t *testing.T) {
	f := finding(10, "eu-1", reasons.EndpointLag, event.Warning, "Service/shop/web", "late")
	again := f
	again.Count = 2
	r := build(t, Options{}, []event.Event{state(0, "eu-1", event.Live, ""), opened(10, f), resolved(20, f), opened(50, again), resolved(55, again)})
	if len(r.Incidents) != 1 || r.Incidents[0].Root.Times != 2 || r.Services[0].Exposed != 15 {
		t.Error(render(t, r.WriteJSON))
	}
}

func TestRecoveryAfterTheWaitStillCounts(t *testing.T) {
	events := night()
	for _, e := range events {
		if e.Action != nil && e.Action.Outcome == event.Recovered {
			e.Action.Outcome = event.Unrecovered
		}
	}
	expectText(t, render(t, build(t, Options{}, events).WriteMarkdown), "applied; its findings cleared after 12s")
}

func TestCausesInACycleAreStillTold(t *testing.T) {
	a, b := finding(5, "eu-1", reasons.NodeSilent, event.Warning, "Node//a", ""), finding(5, "eu-1", reasons.NodeSilent, event.Warning, "Node//b", "")
	a.CausedBy, b.CausedBy = b.ID, a.ID
	if r := build(t, Options{}, []event.Event{state(0, "eu-1", event.Live, ""), opened(5, a), opened(5, b)}); len(r.Incidents) != 2 {
		t.Error(render(t, r.WriteJSON))
	}
}

func TestLongListsSayWhatIsLeftOut(t *testing.T) {
	events := []event.Event{state(0, "eu-1", event.Live, "")}
	for i := range maxRows + 5 {
		events = append(events, opened(5, finding(5, "eu-1", reasons.EndpointLag, event.Warning, fmt.Sprint("Service/shop/s", i), "")))
	}
	r := build(t, Options{}, append(events, note(9, "last word")))
	expectText(t, render(t, r.WriteMarkdown), "And 970 more", "And 5 more", "; and 1003 more like it", "| note | last word |")
	if len(r.Incidents) != maxRows+5 {
		t.Errorf("JSON has %d incidents", len(r.Incidents))
	}
}

func TestASilentNodeThatIsConfirmedLostIsOneIncident(t *testing.T) {
	silent := finding(10, "eu-1", reasons.NodeSilent, event.Warning, "Node//n1", "silent")
	lost := finding(10, "eu-1", reasons.NodeNotReady, event.Critical, "Node//n1", "not ready")
	replaced := silent
	replaced.ReplacedBy = lost.ID
	r := build(t, Options{}, []event.Event{state(0, "eu-1", event.Live, ""), opened(30, silent), opened(60, lost), resolved(60, replaced), resolved(90, lost)})
	page := render(t, r.WriteMarkdown)
	expectText(t, page, "One incident: eu-1 n1: not ready. Began at 02:50:10, ended at 02:51:30", "became NodeNotReady at 02:51:00",
		"| 02:51:00 | eu-1 | changed: critical | NodeNotReady on Node n1: not ready (was NodeSilent) |")
	if strings.Contains(page, "resolved | NodeSilent") {
		t.Errorf("the node did not recover when it was confirmed lost:\n%s", page)
	}
}

func TestWhatComesBackAfterAPauseIsAnIncidentOfItsOwn(t *testing.T) {
	old := finding(-600, "eu-1", reasons.ZoneLost, event.Critical, "Zone//b", "lost zone b")
	again, late := old, old
	again.Since, again.Count, late.Since, late.Count = second(230), 2, second(400), 3
	r := build(t, Options{}, []event.Event{state(0, "eu-1", event.Live, ""), opened(0, old), resolved(20, old), opened(240, again), resolved(250, again), opened(410, late)})
	if len(r.AlreadyWrong) != 1 || len(r.Incidents) != 2 || !r.Incidents[0].Began.Equal(second(230)) || r.Incidents[1].Root.Times != 0 {
		t.Error(render(t, r.WriteMarkdown))
	}
}

func TestWhatCountsAsAlreadyWrong(t *testing.T) {
	for name, c := range map[string]struct {
		reason         event.Reason
		since, noticed int
		want           bool
	}{
		"found at once, by a clock that runs ahead": {reasons.ExportConflict, 2, 2, true},
		"silent for a while, and confirmed later":   {reasons.NodeSilent, -20, 8, true},
		"a lag that had begun":                      {reasons.EndpointLag, -3, 7, true},
		"a node that died after its last heartbeat": {reasons.NodeSilent, -6, 20, false},
		"made while recording":                      {reasons.PortNotFound, 30, 30, false},
	} {
		f := finding(c.since, "eu-1", c.reason, event.Warning, "Node//x", "")
		f.Estimated = true
		r := build(t, Options{}, []event.Event{state(0, "eu-1", event.Connecting, ""), state(2, "eu-1", event.Live, ""), opened(c.noticed, f)})
		if got := len(r.AlreadyWrong) == 1; got != c.want || len(r.Timeline) != 1 {
			t.Errorf("%s: already wrong is %v; timeline %v", name, got, r.Timeline)
		}
	}
}
