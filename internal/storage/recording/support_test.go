package recording

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"
	"go.uber.org/goleak"

	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/reasons"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/board"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
)

func TestMain(m *testing.M) {
	goleak.VerifyTestMain(m, goleak.IgnoreCurrent(), goleak.IgnoreAnyFunction("os/signal.loop"), goleak.IgnoreAnyFunction("os/signal.NotifyContext.func1"))
}

var t0 = time.Date(2026, 1, 5, 2, 0, 0, 0, time.UTC)

func second(n float64) time.Time { return t0.Add(time.Duration(n * float64(time.Second))) }

func live(at time.Time, context string) event.Event {
	return event.Event{Time: at, Type: event.TypeCluster, Cluster: &event.Cluster{Context: context, State: event.Live, Since: at}}
}

func note(at time.Time, text string) event.Event {
	return event.Event{Time: at, Type: event.TypeNote, Note: &event.Note{Text: text}}
}

func opened(at time.Time, context, name string, severity event.Severity) event.Event {
	return event.Event{Time: at, Type: event.Opened, Finding: &event.Finding{
		ID: context + "/" + name, Pane: event.Nodes, Reason: reasons.NodeSilent, Severity: severity, Context: context,
		Object: event.Ref{Kind: "Node", Name: name}, Since: at, Evidence: []string{}, Actions: []string{},
	}}
}

func resolved(at time.Time, open event.Event) event.Event {
	f := *open.Finding
	f.Ended = at
	return event.Event{Time: at, Type: event.Resolved, Finding: &f}
}

// recorder is a Writer on a clock that follows its events.
type recorder struct {
	*Writer
	tb  testing.TB
	now atomic.Int64
}

func (r *recorder) clock() time.Time { return time.UnixMilli(r.now.Load()) }

func create(tb testing.TB) *recorder {
	tb.Helper()
	r := &recorder{tb: tb}
	var err error
	if r.Writer, err = Create(filepath.Join(tb.TempDir(), "night.jsonl.zst"), Options{Now: r.clock}); err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() { _ = r.Close() })
	return r
}

func start(tb testing.TB, dir string, options Options) *recorder {
	tb.Helper()
	r := &recorder{tb: tb}
	options.Now = r.clock
	r.Writer = Start(dir, options)
	tb.Cleanup(func() { _ = r.Close() })
	return r
}

// flush writes events, and waits until they are in the file.
func (r *recorder) flush(events ...event.Event) {
	r.tb.Helper()
	r.Write(events...)
	r.flushAt(events[len(events)-1].Time)
}

func (r *recorder) flushAt(now time.Time) {
	r.tb.Helper()
	// The first wait keeps the clock behind the events that are still queued.
	must(r.tb, r.sync())
	r.now.Store(now.UnixMilli())
	must(r.tb, r.sync())
}

func (r *recorder) finish() []string {
	r.tb.Helper()
	must(r.tb, r.Close())
	return r.files()
}

func record(tb testing.TB, events ...event.Event) string {
	tb.Helper()
	r := create(tb)
	r.flush(events...)
	return r.finish()[0]
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func open(tb testing.TB, paths ...string) *Timeline {
	tb.Helper()
	timeline, err := Open(paths...)
	must(tb, err)
	tb.Cleanup(timeline.Close)
	return timeline
}

func openBytes(data []byte) (*Timeline, error) {
	timeline := &Timeline{}
	return timeline, timeline.load([]*scanner{{path: "file", source: bytes.NewReader(data), size: int64(len(data))}})
}

func read(tb testing.TB, path string) []byte {
	tb.Helper()
	data, err := os.ReadFile(path)
	must(tb, err)
	return data
}

// zstdcat decompresses as a tool that knows nothing of recordings does.
func zstdcat(tb testing.TB, path string) string {
	tb.Helper()
	decoder, err := zstd.NewReader(bytes.NewReader(read(tb, path)), zstd.WithDecoderConcurrency(1))
	must(tb, err)
	defer decoder.Close()
	text, err := io.ReadAll(decoder)
	must(tb, err)
	return string(text)
}

func compress(text string) []byte { return compressor().EncodeAll([]byte(text), nil) }

func asJSON(events []event.Event) string {
	var text strings.Builder
	for _, e := range events {
		encoded, _ := json.Marshal(e)
		text.Write(append(encoded, '\n'))
	}
	return text.String()
}

func fold(events []event.Event, until time.Time) *board.Board {
	b := board.New()
	b.Apply(within(events, -1, momentOf(until))...)
	return b
}

func expectBoard(tb testing.TB, what string, got, want *board.Board) {
	tb.Helper()
	if g, w := asJSON(got.Snapshot()), asJSON(want.Snapshot()); g != w {
		gotLines, wantLines := strings.Split(g, "\n"), strings.Split(w, "\n")
		i := 0
		for gotLines[i] == wantLines[i] {
			i++
		}
		tb.Fatalf("%s: the boards differ at line %d:\n got %s\nwant %s", what, i, gotLines[i], wantLines[i])
	}
}

func ids(b *board.Board) string {
	var names []string
	for _, f := range b.Findings() {
		names = append(names, f.ID)
	}
	return strings.Join(names, " ")
}

func eventually(tb testing.TB, what string, done func() bool) {
	tb.Helper()
	for deadline := time.Now().Add(30 * time.Second); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			tb.Fatalf("timed out waiting until %s", what)
		}
	}
}

// storm makes events of every type, with findings of a realistic size.
type storm struct {
	random   *rand.Rand
	now      time.Time
	contexts []string
	objects  int
	open     map[string]event.Event
}

func newStorm(seed uint64, objects int, contexts ...string) *storm {
	return &storm{random: rand.New(rand.NewPCG(seed, 5)), now: t0, contexts: contexts, objects: objects, open: map[string]event.Event{}}
}

func (s *storm) begin() []event.Event {
	var events []event.Event
	for _, context := range s.contexts {
		events = append(events, live(s.now, context))
	}
	return events
}

// next returns n events, of which runs share one time.
func (s *storm) next(n int, pause time.Duration) []event.Event {
	events := make([]event.Event, n)
	for i := range events {
		if s.random.IntN(4) == 0 {
			s.now = event.Stamp(s.now.Add(time.Duration(s.random.Int64N(int64(pause)))))
		}
		events[i] = s.event()
	}
	return events
}

func (s *storm) event() event.Event {
	n := s.random.IntN(s.objects)
	context, name := s.contexts[n%len(s.contexts)], fmt.Sprintf("checkout-%d", n)
	e := event.Event{Time: s.now}
	switch roll := s.random.IntN(1000); {
	case roll < 2:
		return note(s.now, fmt.Sprint("note ", s.random.Uint32()))
	case roll < 4:
		e.Type, e.Action = event.TypeAction, &event.Action{ID: fmt.Sprint(s.random.Uint32()), Name: event.PinZone, Context: context, Outcome: event.Applied, Diff: "+zone: b"}
	case roll < 8:
		e.Type, e.Cluster = event.TypeCluster, &event.Cluster{Context: context, State: []event.State{event.Live, event.Stale}[roll%2], Since: s.now}
	case roll < 40:
		e.Type, e.Summary = event.TypeSummary, &event.Summary{Context: context, Pods: s.random.IntN(5000)}
	case roll < 80:
		e.Type, e.Lag = event.TypeLag, &event.Lag{Context: context, Start: s.now.Truncate(event.LagInterval), Histogram: event.Histogram{roll, n}}
	case roll < 100:
		e.Type, e.Export = event.TypeExport, &event.Export{Context: context, Object: event.Ref{Kind: "ServiceExport", Name: fmt.Sprint(n % 5)},
			State: []event.CellState{event.CellExported, event.CellGone}[roll%2]}
	default:
		return s.finding(context, name)
	}
	return e
}

func (s *storm) finding(context, name string) event.Event {
	previous, isOpen := s.open[name]
	if isOpen && s.random.IntN(3) > 0 {
		delete(s.open, name)
		return resolved(s.now, previous)
	}
	e := opened(s.now, context, name, severityOfRank[1+s.random.IntN(worstRank)])
	f := e.Finding
	if s.random.IntN(10) > 0 {
		f.Pane, f.Reason = event.Endpoints, reasons.EndpointLag
	}
	f.Object = event.Ref{Kind: "Service", Namespace: "shop", Name: name, UID: fmt.Sprintf("%016x-%016x", s.random.Uint64(), s.random.Uint64())}
	f.Brief, f.Summary = "3 of 8 pods unpublished", "Pods of shop/"+name+" are Ready, and its EndpointSlices do not list them yet."
	f.Evidence = []string{fmt.Sprintf("Pod %s-%08x became Ready and is in no EndpointSlice.", name, s.random.Uint32())}
	f.Advice, f.Check = "Check the endpoint controller's queue and its rate limits.", "kubectl --context "+context+" -n shop get endpointslices"
	if isOpen {
		e.Type = event.Changed
	}
	s.open[name] = e
	return e
}
