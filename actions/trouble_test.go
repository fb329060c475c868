package actions

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/demo/sim"
	"github.com/kubectl-fleet/kubectl-fleet/internal/source/kubeconfig"
	"github.com/kubectl-fleet/kubectl-fleet/internal/storage/journal"
)

// spoiler answers the first real request of one method with its own status, and Retry-After.
type spoiler struct {
	next    http.RoundTripper
	method  string
	code    int
	reaches bool
	spent   bool
}

func (s *spoiler) RoundTrip(r *http.Request) (*http.Response, error) {
	if s.spent || r.Method != s.method || r.URL.Query().Has("dryRun") {
		return s.next.RoundTrip(r)
	}
	if s.spent = true; s.reaches {
		response, err := s.next.RoundTrip(r)
		if err != nil {
			return nil, err
		}
		response.Body.Close()
	}
	return &http.Response{StatusCode: s.code, Header: http.Header{"Retry-After": {"1"}}, Body: io.NopCloser(strings.NewReader(""))}, nil
}

func (b *bench) through(s *spoiler) {
	config := b.REST()
	s.next, config.Transport = config.Transport, s
	b.Planner = New(Options{Contexts: []*kubeconfig.Context{kubeconfig.FromREST("east", config)}, Journal: journal.InMemory()})
}

func TestADeleteWithNoGoodAnswerLosesNoExport(t *testing.T) {
	for name, c := range map[string]struct {
		spoiler
		replaced bool
	}{
		"made, and timed out": {spoiler{code: http.StatusGatewayTimeout, reaches: true}, true},
		"only timed out":      {spoiler{code: http.StatusGatewayTimeout}, false},
		"throttled":           {spoiler{code: http.StatusTooManyRequests}, true},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBench(t)
			c.method = http.MethodDelete
			b.through(&c.spoiler)
			_, err := b.plan(reExportWeb).Apply(t.Context(), nil)
			now, found := sim.Get(b.Cluster, b.export)
			if !found || (err == nil) != c.replaced || (now.GetUID() != b.export.GetUID()) != c.replaced {
				t.Errorf("got %v, and the export is %v", err, now)
			}
		})
	}
}

func TestOtherContextsLoginsThatHangAreNotWaitedOut(t *testing.T) {
	b := newBench(t)
	users, contexts := "users:\n", "contexts:\n"
	for i := range 5 {
		users += fmt.Sprintf("- {name: u%d, user: {exec: {apiVersion: client.authentication.k8s.io/v1beta1, command: sleep, args: ['60%[1]d']}}}\n", i)
		contexts += fmt.Sprintf("- {name: c%d, context: {cluster: c, user: u%[1]d}}\n", i)
	}
	path := filepath.Join(t.TempDir(), "config")
	if err := os.WriteFile(path, []byte("clusters: [{name: c, cluster: {server: 'https://c.invalid'}}]\n"+users+contexts), 0o600); err != nil {
		t.Fatal(err)
	}
	config, err := kubeconfig.Load(kubeconfig.Options{Kubeconfig: path})
	if err != nil {
		t.Fatal(err)
	}
	others, err := config.Select()
	if err != nil {
		t.Fatal(err)
	}
	p := New(Options{Contexts: append(others, kubeconfig.FromREST("east", b.REST())), Journal: journal.InMemory()})
	p.loginTimeout = 100 * time.Millisecond
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	planned, err := p.Plan(ctx, reExportWeb)
	if err != nil || !strings.Contains(strings.Join(planned.Preview().Warnings, ""), "c0, c1, c2, c3 and c4") {
		t.Errorf("got %v and %v", planned, err)
	}
}
