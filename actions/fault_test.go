package actions

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kubectl-fleet/kubectl-fleet/internal/demo/fixture"
	"github.com/kubectl-fleet/kubectl-fleet/internal/demo/sim"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/plan"
	"github.com/kubectl-fleet/kubectl-fleet/internal/source/kubeconfig"
	"github.com/kubectl-fleet/kubectl-fleet/internal/storage/journal"
	"github.com/kubectl-fleet/kubectl-fleet/internal/testing/fakeclock"
)

// fault is what a gateway does with one request: it passes it on some times, and answers with the
// last reply unless it has one of its own.
type fault struct {
	passes int
	code   int
	body   string
	hangUp bool
}

const loginPage = "<html><body>Sign in</body></html>"

var noFault, repeated = fault{passes: 1}, fault{passes: 2}

type gateway struct {
	next http.RoundTripper
	mu   sync.Mutex
	pick func(*http.Request) fault
}

func (g *gateway) set(pick func(*http.Request) fault) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.pick = pick
}

func (g *gateway) RoundTrip(r *http.Request) (response *http.Response, err error) {
	g.mu.Lock()
	f := noFault
	if g.pick != nil {
		f = g.pick(r)
	}
	g.mu.Unlock()
	var sent, answer []byte
	if r.Body != nil {
		sent, _ = io.ReadAll(r.Body)
	}
	for range f.passes {
		again := r.Clone(r.Context())
		again.Body = io.NopCloser(bytes.NewReader(sent))
		if response, err = g.next.RoundTrip(again); err != nil {
			return nil, err
		}
		answer, _ = io.ReadAll(response.Body)
		response.Body.Close()
	}
	if f.hangUp {
		return nil, io.ErrUnexpectedEOF
	}
	if f.code != 0 {
		answer = []byte(f.body)
		response = &http.Response{StatusCode: f.code, Header: http.Header{"Content-Type": {"text/html"}}}
		if strings.HasPrefix(f.body, "{") {
			response.Header.Set("Content-Type", "application/json")
		}
	}
	response.Body = io.NopCloser(bytes.NewReader(answer))
	return response, nil
}

// behindGateway runs test on a fake clock, since some faults are waited out.
func behindGateway(t *testing.T, name string, test func(*bench, *gateway)) {
	t.Run(name, func(t *testing.T) {
		fakeclock.Test(t, func(t *testing.T) {
			b := benchOf(t)
			config := b.REST()
			g := &gateway{next: config.Transport}
			config.Transport = g
			b.Planner = New(Options{Contexts: []*kubeconfig.Context{kubeconfig.FromREST("east", config)}, Journal: journal.InMemory()})
			test(b, g)
		})
	})
}

func on(method string, f fault) func(*http.Request) fault {
	return func(r *http.Request) fault {
		if r.Method == method {
			return f
		}
		return noFault
	}
}

// state is what the actions of the bench change, in words.
func (b *bench) state() string {
	export, found := sim.Get(b.Cluster, b.export)
	switch {
	case !found:
		return "lost"
	case export.GetUID() != b.export.GetUID():
		return "re-exported"
	case export.GetAnnotations()[nudgeAnnotation] != "":
		return "nudged " + export.GetAnnotations()[nudgeAnnotation]
	case b.zone() == "a":
		return "pinned"
	case b.image("api") != badImage:
		return "rolled back"
	}
	return "untouched"
}

var actionsAndStates = []struct {
	request plan.Request
	state   string
}{
	{reExportWeb, "re-exported"},
	{pinPG, "pinned"},
	{plan.Request{Action: event.ReExport, Context: "east", Target: reExportWeb.Target, Nudge: true}, "nudged 1"},
	{rollBack("api"), "rolled back"},
}

func TestAWriteThatAProxyRepeatsIsASuccess(t *testing.T) {
	for _, c := range actionsAndStates {
		behindGateway(t, c.state, func(b *bench, g *gateway) {
			g.set(func(*http.Request) fault { return repeated })
			if b.apply(c.request); b.state() != c.state || len(b.Interrupted()) > 0 {
				b.t.Errorf("it is %s, and %v", b.state(), b.Interrupted())
			}
		})
	}
}

func TestALoginPageIsNoSuccess(t *testing.T) {
	for i, method := range []string{http.MethodPost, http.MethodPatch, http.MethodPatch, http.MethodPatch} {
		behindGateway(t, actionsAndStates[i].state, func(b *bench, g *gateway) {
			planned := b.plan(actionsAndStates[i].request)
			g.set(on(method, fault{code: http.StatusOK, body: loginPage}))
			applied, err := planned.Apply(b.t.Context(), nil)
			if err == nil || !strings.Contains(err.Error(), "login page") || applied.Outcome != event.Failed || len(b.Interrupted()) != 1 {
				b.t.Fatalf("got %+v, %v and %v", applied, err, b.Interrupted())
			}
			g.set(nil)
			if b.apply(undoLatest); b.state() == "lost" || len(b.Interrupted()) > 0 {
				b.t.Errorf("it is %s, and %v", b.state(), b.Interrupted())
			}
		})
	}
}

func TestAPinThatWasMadeAndTimedOutIsApplied(t *testing.T) {
	behindGateway(t, "504", func(b *bench, g *gateway) {
		g.set(func(r *http.Request) fault {
			if r.Method == http.MethodPatch && !r.URL.Query().Has("dryRun") {
				return fault{passes: 1, code: http.StatusGatewayTimeout}
			}
			return noFault
		})
		for _, step := range []struct {
			request plan.Request
			zone    string
		}{{pinPG, "a"}, {undoLatest, "b"}} {
			if b.apply(step.request); b.zone() != step.zone {
				b.t.Errorf("after %s the zone is %s", step.request.Action, b.zone())
			}
		}
	})
}

func randomFault(random *rand.Rand) fault {
	codes := []int{200, 201, 204, 400, 401, 403, 404, 404, 408, 409, 429, 500, 502, 503, 504}
	bodies := []string{loginPage, loginPage, "", "404 page not found\n", `{"error":"sign in"}`}
	switch passes := random.IntN(3); random.IntN(6) {
	case 0, 1:
		return repeated
	case 2:
		return fault{passes: passes, hangUp: true}
	case 3:
		return fault{passes: passes, code: http.StatusNotFound,
			body: `{"kind":"Status","apiVersion":"v1","status":"Failure","reason":"NotFound","details":{"name":"c-m-east","kind":"clusters"},"code":404}`}
	default:
		return fault{passes: passes, code: codes[random.IntN(len(codes))], body: bodies[random.IntN(len(bodies))]}
	}
}

// faulty spoils a third of the requests and, in some runs, every one from some point on.
func faulty(random *rand.Rand) func(*http.Request) fault {
	left, lasting := random.IntN(20), fault{code: []int{200, 401, 404}[random.IntN(3)], body: loginPage}
	return func(*http.Request) fault {
		if left--; left < 0 {
			return lasting
		} else if random.IntN(3) == 0 {
			return randomFault(random)
		}
		return noFault
	}
}

func TestNoFaultOfAGatewayLosesAnExportOrMisreportsAWrite(t *testing.T) {
	outcomes := map[string]int{}
	for seed := range uint64(240) {
		c := actionsAndStates[seed%4]
		behindGateway(t, fmt.Sprint("seed ", seed), func(b *bench, g *gateway) {
			random, planned := rand.New(rand.NewPCG(seed, 0)), b.plan(c.request)
			g.set(faulty(random))
			ctx, cancel := context.WithTimeout(b.t.Context(), 10*time.Minute)
			defer cancel()
			var last string
			applied, err := planned.Apply(ctx, func(progress string) { last = progress })
			if ctx.Err() != nil {
				b.t.Fatalf("it never gave up: %s", last)
			}
			outcomes[string(applied.Outcome)]++
			switch interrupted := len(b.Interrupted()) > 0; {
			case err == nil && (b.state() != c.state || interrupted):
				b.t.Fatalf("applied, but it is %s", b.state())
			case err != nil && applied.ID == "" && (b.state() != "untouched" || interrupted):
				b.t.Fatalf("%v and nothing written, but it is %s", err, b.state())
			case err != nil && applied.ID != "" && !interrupted:
				b.t.Fatalf("%v, but nothing is left to undo", err)
			}
			// An undo that meets faults must leave the way open for the next.
			for _, pick := range []func(*http.Request) fault{faulty(random), nil} {
				g.set(pick)
				if undo, err := b.Plan(b.t.Context(), undoLatest); err == nil {
					_, _ = undo.Apply(ctx, nil)
				}
			}
			if left, _ := b.Undoable(); len(left) > 0 || b.state() != "untouched" && b.state() != "re-exported" {
				b.t.Errorf("after undo it is %s, and the journal has %v", b.state(), left)
			}
		})
	}
	if len(outcomes) != 3 {
		t.Errorf("the seeds should give applied, failed and unwritten, and gave %v", outcomes)
	}
}

func TestOnlyAPublishedExportHasRecovered(t *testing.T) {
	for step, want := range map[string]event.Outcome{"Valid": event.Unrecovered, "Ready": event.Recovered, "Synced": event.Recovered} {
		behindGateway(t, step, func(b *bench, _ *gateway) {
			planned := b.plan(reExportWeb)
			applied, err := planned.Apply(b.t.Context(), nil)
			sim.Edit(b.Cluster, b.export, func(u *unstructured.Unstructured) {
				fixture.SetConditions(u, fixture.Condition("Valid", metav1.ConditionTrue, "", ""), fixture.Condition(step, metav1.ConditionTrue, "", ""))
			})
			if got := planned.Verify(b.t.Context(), applied, time.Minute); err != nil || got.Outcome != want {
				b.t.Errorf("got %+v and %v", got, err)
			}
		})
	}
}

func TestUngroupedExportersAreNamed(t *testing.T) {
	b := newBench(t)
	west := sim.New(sim.Options{Name: "west"})
	west.Install(kinds.SIGExports)
	west.Put(fixture.Namespace("db"), fixture.Service("db", "web"), fixture.Custom(kinds.SIGExports, "db", "web"))
	contexts := []*kubeconfig.Context{kubeconfig.FromREST("east", b.REST()), kubeconfig.FromREST("west", west.REST())}
	for _, sets := range []map[string]string{nil, {"east": "a", "west": "a"}, {"east": "a", "west": "b"}} {
		b.Planner.(*Planner).scope.Store(&scope{contexts, sets})
		warnings := strings.Join(b.plan(reExportWeb).Preview().Warnings, "\n")
		warned := strings.Contains(warnings, "from west. These clusters are ungrouped") && strings.Contains(warnings, "--clusterset")
		if warned != (sets == nil) || strings.Contains(warnings, "only export") != (sets["west"] == "b") {
			t.Errorf("with %v:\n%s", sets, warnings)
		}
	}
}

func TestAGateways404IsNotAMissingObject(t *testing.T) {
	for _, c := range actionsAndStates {
		behindGateway(t, c.state, func(b *bench, g *gateway) {
			b.apply(c.request)
			g.set(func(r *http.Request) fault {
				if strings.Contains(r.URL.Path, "/namespaces/") {
					return fault{code: http.StatusNotFound, body: loginPage}
				}
				return noFault
			})
			if _, err := b.Plan(b.t.Context(), undoLatest); err == nil || !strings.Contains(err.Error(), "proxy") {
				b.t.Errorf("got %v", err)
			}
		})
	}
}
