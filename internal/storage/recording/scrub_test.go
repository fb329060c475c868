package recording

import (
	"strings"
	"testing"

	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
)

func TestNothingSecretReachesTheFile(t *testing.T) {
	finding := opened(t0, "eu-1", "n1", event.Warning)
	finding.Finding.Evidence = []string{`Get "https://bot:SECRET@storage.example/v1?token=SECRET": kept-evidence`}
	finding.Finding.Changes = []event.Change{{ChangeCause: "kubectl set env deploy/web DB_PASSWORD=SECRET"}}
	events := []event.Event{finding, {Time: t0, Type: event.TypeAction, Action: &event.Action{
		Message: "kept-message: login needed: SECRET\nSECRET",
		Diff: ` metadata:
   annotations:
-    kubectl.kubernetes.io/last-applied-configuration: |
-      {"env":"SECRET"}
+    kept: annotation
   containers:
   - env:
     - name: PASSWORD
       value: SECRET

     image: kept-image
   - name: second
+    env: [{name: A, value: SECRET}]
   - name: kept-container
`}}}
	for _, c := range []event.Cluster{
		{State: event.LoginNeeded, Message: "SECRET", Gaps: []event.Gap{{Reason: event.CauseUnauthorized, Message: "SECRET"}}},
		{State: event.Stale, Cause: event.CausePlugin, Message: "SECRET"},
		{State: event.Partial, Message: "pods: SECRET", Gaps: []event.Gap{{Reason: event.CausePlugin, Message: "SECRET"}, {Reason: event.CauseForbidden, Message: "kept-gap"}}},
		{State: event.Unreachable, Server: "https://admin:SE@CRET@kept-host:6443/k8s?key=SECRET", Message: "proxy socks5://u:SECRET@kept-proxy refused"},
		{State: event.Live, Server: "admin:SECRET@kept-bare-host", Unchecked: []event.Gap{{Message: "the webhook said token=SECRET"}}},
	} {
		events = append(events, event.Event{Time: t0, Type: event.TypeCluster, Cluster: &c})
	}
	onScreen := asJSON(events)
	r := create(t)
	r.flush(events...)
	r.wantsCheckpoint.Store(true)
	text := zstdcat(t, r.finish()[0])
	if strings.Contains(text, "CRET") || strings.Contains(text, "last-applied") {
		t.Errorf("the file holds what it must not:\n%s", text)
	}
	for _, kept := range []string{"kept-evidence", "kept-message", "kept: annotation", "kept-image", "kept-container", "kept-gap", "https://kept-host:6443/k8s", "kept-proxy", "kept-bare-host"} {
		if !strings.Contains(text, kept) {
			t.Errorf("%q was removed too", kept)
		}
	}
	if asJSON(events) != onScreen {
		t.Error("the events that the screen shares were modified")
	}
}
