package status

import (
	"encoding/json"
	"fmt"
	"io"
	"reflect"
	"strings"
	"testing"
	"time"

	"sigs.k8s.io/yaml"

	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/reasons"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/board"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
)

var now = time.Date(2026, 1, 5, 3, 0, 0, 0, time.UTC)

// settings mute the namespace "known", accept hidden Ingresses, and shorten one context.
type settings struct{}

func (settings) Name(context string) string               { return strings.TrimPrefix(context, "gke_project_") }
func (settings) Muted(f *event.Finding, _ time.Time) bool { return f.Object.Namespace == "known" }
func (settings) Chronic(f *event.Finding, at time.Time) bool {
	return f.OlderThan(event.DefaultChronic, at)
}
func (settings) Accepts(_ string, gap event.Gap) bool { return gap.Resource == "ingresses" }

func look(events ...event.Event) *Status {
	b := board.New()
	b.Apply(events...)
	return &Status{Board: b, Settings: settings{}, Origin: FromClusters, Now: now, FailOn: event.Warning}
}

func state(context string, s event.State, gaps ...event.Gap) event.Event {
	return event.Event{Time: now, Type: event.TypeCluster, Cluster: &event.Cluster{Context: context, State: s, Gaps: gaps}}
}

func forbidden(resource string) event.Gap {
	return event.Gap{Resource: resource, Reason: event.CauseForbidden, Rule: "list, watch " + resource}
}

func opened(reason event.Reason, severity event.Severity, kind, namespace, name, causedBy string) event.Event {
	return event.Event{Time: now, Type: event.Opened, Finding: &event.Finding{ID: name, Pane: reasons.PaneOf(reason), Reason: reason, Severity: severity,
		Context: "gke_project_eu-2", Object: event.Ref{Kind: kind, Namespace: namespace, Name: name}, Since: now.Add(-90 * time.Second),
		Brief: "brief of " + name, Summary: "Summary of " + name + ".", CausedBy: causedBy}}
}

func claim(severity event.Severity, namespace string) event.Event {
	return opened(reasons.ClaimPending, severity, "PersistentVolumeClaim", namespace, "data", "")
}

func printed(t *testing.T, write func(io.Writer) error) string {
	var out strings.Builder
	if err := write(&out); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func asText(t *testing.T, s *Status, style Style) string {
	return printed(t, func(w io.Writer) error { return s.WriteText(w, style) })
}

func TestExitCodeAndVerdict(t *testing.T) {
	live := state("eu-1", event.Live)
	twin := state("eu-1-admin", event.Live)
	twin.Cluster.SameAs = "eu-1"
	old := claim(event.Critical, "db")
	old.Finding.Since = now.Add(-2 * event.DefaultChronic)
	for name, c := range map[string]struct {
		status    *Status
		failOn    event.Severity
		undecided map[string]string
		code      int
		says      string
	}{
		"all well":            {status: look(live), code: 0, says: "✔ No problems. Fully seen: 1 of 1 cluster."},
		"one cluster, twice":  {status: look(live, twin), code: 0, says: "✔ No problems. Fully seen: 1 of 1 cluster."},
		"info":                {status: look(live, claim(event.Info, "db")), code: 0, says: "✔ No problems (1 info)."},
		"info, on request":    {status: look(live, claim(event.Info, "db")), failOn: event.Info, code: 3, says: "1 info. Fully"},
		"a warning":           {status: look(live, claim(event.Warning, "db")), code: 3, says: "1 warning. Fully"},
		"a warning, let pass": {status: look(live, claim(event.Warning, "db")), failOn: event.Critical, code: 0, says: "1 warning. Fully"},
		"muted":               {status: look(live, claim(event.Critical, "known")), code: 0, says: "✔ No problems (1 muted)."},
		"only chronic":        {status: look(live, old), code: 3, says: "1 critical (1 chronic). Fully"},
		"a finding and a dead cluster": {status: look(live, state("us-1", event.Unreachable), claim(event.Critical, "db")), code: 3,
			says: "1 critical. Fully seen: 1 of 2 clusters."},
		"a dead cluster":   {status: look(live, state("us-1", event.Stale)), code: 4, says: "No problems found in what could be seen. Fully seen: 1 of 2"},
		"nothing seen":     {status: look(state("us-1", event.LoginNeeded)), code: 4, says: "Nothing is known"},
		"no clusters":      {status: look(), code: 4, says: "Nothing is known"},
		"still connecting": {status: look(live, state("us-1", event.Connecting)), code: 4, says: "us-1: connecting"},
		"a gap":            {status: look(state("eu-1", event.Partial, forbidden("nodes"), forbidden("ingresses"))), code: 4, says: "Forbidden: nodes"},
		"one role in two clusters": {status: look(state("a", event.Partial, forbidden("nodes")), state("b", event.Stale), state("c", event.Partial, forbidden("nodes"))),
			code: 4, says: "? a, c: partial\n    Forbidden: nodes\n? b: stale\n"},
		"an accepted gap": {status: look(state("eu-1", event.Partial, forbidden("ingresses"))), code: 0, says: "Forbidden (accepted): ingresses"},
		"a kind that was not saved": {status: look(state("dump", event.Partial, event.Gap{Resource: "nodes", Reason: event.CauseNotInDump})), code: 0,
			says: "Not in the files: nodes"},
		"undecided": {status: look(live), undecided: map[string]string{"eu-1": "shop/web is late"}, code: 4, says: "Undecided: shop/web is late"},
	} {
		t.Run(name, func(t *testing.T) {
			if c.status.Undecided = c.undecided; c.failOn != "" {
				c.status.FailOn = c.failOn
			}
			text := asText(t, c.status, Style{})
			if code := c.status.ExitCode(); code != c.code || !strings.Contains(text, c.says) || strings.Contains(text, "✔") != strings.Contains(c.says, "✔") {
				t.Errorf("want exit %d and %q, got %d:\n%s", c.code, c.says, code, text)
			}
		})
	}
}

func lostZone() *Status {
	zone := opened(reasons.ZoneLost, event.Critical, "Zone", "", "b", "")
	zone.Finding.Brief, zone.Finding.Advice, zone.Finding.Estimated = "lost zone b", "Ask the provider.", true
	pod := opened(reasons.PinnedToWrongZone, event.Warning, "Pod", "db", "pg 0", "")
	pod.Finding.Actions, pod.Finding.Count = []string{event.PinZone}, 3
	pod.Finding.Evidence, pod.Finding.Inferred, pod.Finding.Check = []string{"It asks for a."}, []string{"It needs c."}, "kubectl get pod"
	return look(state("gke_project_eu-2", event.Live), state("us-1", event.Partial, forbidden("nodes"), forbidden("leases")), zone, pod,
		opened(reasons.NodeNotReady, event.Critical, "Node", "", "node-1", "b"),
		opened(reasons.TrafficToLostNode, event.Critical, "Service", "shop", "web", "node-1"),
		opened(reasons.NoNodeInVolumeZone, event.Warning, "PersistentVolumeClaim", "db", "数据", "b"))
}

func TestTextShowsTheTreeOfCauses(t *testing.T) {
	const want = `✖ eu-2 lost zone b → 1 Service, 1 volume
▲ eu-2 db/pg 0: brief of pg 0

SEVERITY    REASON                 CONTEXT  OBJECT            AGE   CAUSE
✖ critical  ZoneLost               eu-2     zone b            ~90s  lost zone b
            │ Summary of b.
            │ Advice: Ask the provider.
✖ critical  ├ NodeNotReady         eu-2     node node-1       90s   brief of node-1
✖ critical  │ └ TrafficToLostNode  eu-2     service shop/web  90s   brief of web
▲ warning   └ NoNodeInVolumeZone   eu-2     pvc db/数据       90s   brief of 数据
▲ warning   PinnedToWrongZone      eu-2     pod db/pg 0       90s   brief of pg 0 (×3)
              Summary of pg 0.
              Fix: kubectl fleet pin-zone 'pod/pg 0' -n db --context gke_project_eu-2
~ estimated from the cluster's timestamps

Not seen:
? us-1: partial
    Forbidden: nodes, leases
"kubectl fleet rbac" prints a role that sees everything.

3 critical, 2 warning. Fully seen: 1 of 2 clusters.
`
	if got := asText(t, lostZone(), Style{}); got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

func TestWideAddsEvidenceAndClusters(t *testing.T) {
	text := asText(t, lostZone(), Style{Wide: true, ASCII: true})
	for _, want := range []string{"Summary of web.", "Observed: It asks for a.", "Inferred: It needs c.", "Check: kubectl get pod",
		"us-1     partial  ?  ", "Needs: list, watch nodes", "x critical  | ` TrafficToLostNode"} {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in:\n%s", want, text)
		}
	}
}

func TestSavedObjectsOfferNoCommandThatWrites(t *testing.T) {
	s := lostZone()
	s.Origin = FromFiles
	if text := asText(t, s, Style{}); strings.Contains(text, "kubectl fleet pin-zone") || !strings.Contains(text, "pin-zone can help") {
		t.Errorf("got:\n%s", text)
	}
}

func TestSuggestedCommandsKeepToTheNamedKubeconfig(t *testing.T) {
	s, expired := lostZone(), state("sso", event.LoginNeeded)
	s.ConnectionFlags, expired.Cluster.Cause = []string{"--kubeconfig", "my config"}, event.CausePlugin
	s.Board.Apply(expired)
	text := asText(t, s, Style{})
	if !strings.Contains(text, "eu-2 --kubeconfig 'my config'\n") || !strings.Contains(text, "To log in: kubectl version --context sso --kubeconfig 'my config'\n") {
		t.Errorf("got:\n%s", text)
	}
}

func TestLongBranchesAreCutOnlyInTheShortForm(t *testing.T) {
	s := look(opened(reasons.EndpointBacklog, event.Critical, "Cluster", "", "eu-2", ""))
	for i := range 100 {
		s.Board.Apply(opened(reasons.EndpointLag, event.Warning, "Service", "shop", fmt.Sprint("web-", i), "eu-2"))
	}
	short, wide := asText(t, s, Style{}), asText(t, s, Style{Wide: true})
	if strings.Count(short, "EndpointLag") != 20 || !strings.Contains(short, "and 80 more") || strings.Count(wide, "EndpointLag") != 100 {
		t.Errorf("got:\n%s", short)
	}
}

func TestFindingsThatCauseEachOtherAreBothListed(t *testing.T) {
	s := look(opened(reasons.NodeNotReady, event.Critical, "Node", "", "x", "y"), opened(reasons.NodeNotReady, event.Critical, "Node", "", "y", "x"))
	if text := asText(t, s, Style{}); strings.Count(text, "NodeNotReady") != 2 {
		t.Errorf("got:\n%s", text)
	}
}

func TestDocumentKeepsItsShape(t *testing.T) {
	const want = `{"apiVersion": "fleet/v1", "time": "2026-01-05T03:00:00Z", "origin": "clusters", 
	"incidents": [{"id": "980a8ee4f82d", "root": "data", "severity": "warning", "headline": "gke_project_eu-2 known/data: brief of data",
		"since": "2026-01-05T02:58:30Z", "muted": true, "members": ["data"], "effects": [], "impact": []}],
	"clusters": [{"context": "eu-1", "state": "live", "message": "", "gaps": []},
		{"context": "eu-3", "state": "partial", "message": "undecided: late", "gaps": [{"resource": "findings", "reason": "Undecided", "message": "late"}]}],
	"findings": [{"id": "data", "pane": "volumes", "reason": "ClaimPending", "severity": "warning", "context": "gke_project_eu-2",
		"object": {"kind": "PersistentVolumeClaim", "namespace": "known", "name": "data"}, "since": "2026-01-05T02:58:30Z",
		"brief": "brief of data", "summary": "Summary of data.", "evidence": [], "advice": "", "actions": [], "muted": true}]}`
	s := look(state("eu-1", event.Live), state("eu-3", event.Live), claim(event.Warning, "known"))
	s.Undecided = map[string]string{"eu-3": "late"}
	for _, got := range []string{printed(t, s.WriteJSON), printed(t, func(w io.Writer) error { return WriteYAML(w, s.WriteJSON) })} {
		if !reflect.DeepEqual(normalized(t, got), normalized(t, strings.ReplaceAll(want, "\t", " "))) {
			t.Errorf("got:\n%s", got)
		}
	}
	if empty := printed(t, look().WriteJSON); strings.Contains(empty, "null") || !json.Valid([]byte(empty)) {
		t.Errorf("got:\n%s", empty)
	}
}

func normalized(t *testing.T, document string) []byte {
	encoded, err := yaml.YAMLToJSON([]byte(document))
	if err != nil {
		t.Fatal(err)
	}
	return encoded
}

func TestNoFormatLetsOutsideTextDriveTheTerminal(t *testing.T) {
	const hostile = "a\x1b[2J\u009b\u202e\x7f\rb"
	finding, cluster := opened(reasons.ClaimLost, event.Critical, hostile, hostile, hostile, ""), state(hostile, event.Stale, forbidden(hostile))
	finding.Finding.Context, finding.Finding.Check, finding.Finding.Evidence, cluster.Cluster.Message = hostile, hostile, []string{hostile}, hostile
	s := look(finding, cluster, opened(reasons.ClaimLost, event.Critical, "Pod", "db", "pg", hostile))
	var out strings.Builder
	stream := Stream{Out: &out, Settings: settings{}}
	for _, write := range []func([]event.Event) error{stream.WriteText, stream.WriteJSON} {
		if err := write([]event.Event{finding, cluster}); err != nil {
			t.Fatal(err)
		}
	}
	for _, text := range []string{asText(t, s, Style{Wide: true, Width: 80}), printed(t, s.WriteJSON), printed(t, func(w io.Writer) error { return WriteYAML(w, s.WriteJSON) }), out.String()} {
		if !strings.Contains(text, "[2J") || strings.ContainsAny(text, "\x1b\u009b\u202e\x7f\r") {
			t.Errorf("got %q", text)
		}
	}
}

func TestStreamTellsEachChangeOnce(t *testing.T) {
	down := state("us-1", event.Unreachable)
	down.Cluster.Message = "connection refused"
	resolved := claim(event.Warning, "db")
	resolved.Type = event.Resolved
	var out strings.Builder
	stream := Stream{Out: &out, Settings: settings{}}
	err := stream.WriteText([]event.Event{down, down, {Type: event.TypeSummary, Summary: &event.Summary{}},
		claim(event.Warning, "db"), resolved, claim(event.Warning, "known")})
	const want = `2026-01-05T03:00:00Z  cluster   unreachable   us-1  connection refused
2026-01-05T03:00:00Z  opened    ▲ warning     eu-2  ClaimPending  pvc db/data  Summary of data.
2026-01-05T03:00:00Z  resolved  ✔ warning     eu-2  ClaimPending  pvc db/data  after 90s
2026-01-05T03:00:00Z  opened    ▲ warning     eu-2  ClaimPending  pvc known/data  Summary of data. (muted)
`
	if err != nil || out.String() != want {
		t.Errorf("got %v:\n%s", err, out.String())
	}
}

func TestStreamedJSONHasTheDocumentsShapes(t *testing.T) {
	var out strings.Builder
	stream := Stream{Out: &out, Settings: settings{}}
	err := stream.WriteJSON([]event.Event{state("eu-1", event.Live), claim(event.Warning, "known")})
	first, second, _ := strings.Cut(out.String(), "\n")
	if err != nil || first != `{"time":"2026-01-05T03:00:00Z","type":"cluster","cluster":{"context":"eu-1","state":"live","message":"","gaps":[]}}` ||
		!strings.Contains(second, `"since":"2026-01-05T02:58:30Z","muted":true,"brief":`) || !strings.HasSuffix(second, `"evidence":[],"advice":"","actions":[]}}`+"\n") {
		t.Errorf("got %v:\n%s", err, out.String())
	}
}
