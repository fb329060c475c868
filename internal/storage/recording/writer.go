package recording

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/crash"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/board"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
)

const (
	flushInterval     = 400 * time.Millisecond
	heartbeatInterval = 5 * time.Second
	// heartbeatDelay dates a heartbeat back, so that an Event still on its way keeps its own time.
	heartbeatDelay = 500 * time.Millisecond
	// diskTimeout is how long Close and Timeline wait for a disk that does not answer.
	diskTimeout = 20 * time.Second

	// A checkpoint follows as many events as the last one held, once they are checkpointEvents or
	// span checkpointSoon. To limit what damage can cost, an eighth of them earns one after
	// checkpointLate, and at the end.
	checkpointEvents        = 1500
	checkpointSoon   moment = 30 * 1000
	checkpointLate   moment = 10 * 60 * 1000

	// queuedJobs holds about a minute of flushes, or 200,000 events, for a disk that stalls.
	queuedJobs = 128
)

var errDiskStalled = errors.New("the disk does not keep up")

// Options tune a Writer. The zero value is the default.
type Options struct {
	// Recorder is the program's version, for the header.
	Recorder string
	// Namespace is set when only that one is watched.
	Namespace string
	// Excluded are the globs of the namespaces that are left out.
	Excluded []string
	// Cap is the disk space above which automatic recordings are pruned; DefaultCap by default.
	Cap int64
	// StrictCap prunes recent files too, and early enough that the open one fits, as a volume needs.
	StrictCap bool
	// SegmentSize is the size at which an automatic recording moves on to a new file.
	SegmentSize int64
	// Folded says which findings are chronic or muted, and so stay out of a replay's bar. It is called from another goroutine.
	Folded func(f *event.Finding, now time.Time) bool
	// Now is the clock that the Events' times come from.
	Now func() time.Time
}

// Writer records Events. Its methods are safe for concurrent use, and only Close and Timeline
// wait for the disk.
//
// One goroutine folds Events into a board and never touches the disk; another writes. So however the
// disk fails, the board stays right, and one checkpoint resumes the recording.
type Writer struct {
	*output

	input   chan []event.Event
	syncs   chan chan struct{}
	jobs    chan job
	closing chan struct{}
	close   func() error

	board      *board.Board
	pending    []event.Event
	latest     moment
	started    bool
	dropped    bool
	ending     bool
	checkpoint struct {
		at          moment
		size, since int
	}
}

// job is what the disk is given at once: events, and then perhaps a checkpoint.
type job struct {
	events       []event.Event
	at           moment
	checkpoint   bool
	snapshot     []event.Event
	afterDropped bool
	written      chan struct{}
}

// Start begins an automatic recording in dir, which rotates and is pruned. It cannot fail: when
// nothing can be written, Warning says why, and the Writer keeps trying.
func Start(dir string, options Options) *Writer {
	out := newOutput(options)
	out.dir = dir
	out.fail(out.openNext())
	return newWriter(out)
}

// CreateIn is Start for a folder that the user named: one that cannot be written to is an error,
// unless the disk is only full.
func CreateIn(dir string, options Options) (*Writer, error) {
	out := newOutput(options)
	out.dir, out.shared = dir, true
	return out.create()
}

// Create begins a recording in the file that the user named or, if that exists, in a numbered
// sibling. A full disk is a Warning, not an error.
func Create(path string, options Options) (*Writer, error) {
	out := newOutput(options)
	out.named = path
	return out.create()
}

func (o *output) create() (*Writer, error) {
	err := o.openNext()
	if err != nil && !isFull(err) {
		return nil, fmt.Errorf("cannot record: %w", err)
	}
	o.fail(err)
	return newWriter(o), nil
}

func newWriter(out *output) *Writer {
	w := &Writer{
		output: out, board: board.New(), input: make(chan []event.Event, 4096),
		syncs: make(chan chan struct{}), jobs: make(chan job, queuedJobs), closing: make(chan struct{}),
	}
	finished := make(chan error, 1)
	w.close = sync.OnceValue(func() error {
		close(w.closing)
		select {
		case err := <-finished:
			return err
		case <-time.After(diskTimeout):
			return errDiskStalled
		}
	})
	go w.fold()
	go func() { finished <- out.run(w.jobs) }()
	return w
}

// Write records events. After Close it does nothing.
func (w *Writer) Write(events ...event.Event) {
	select {
	case w.input <- slices.Clone(events):
	case <-w.closing:
	}
}

// Timeline opens all that has been recorded up to now, merged with other files. The recording goes on.
func (w *Writer) Timeline(others ...string) (*Timeline, error) {
	if err := w.sync(); err != nil {
		return nil, err
	}
	return Open(slices.DeleteFunc(slices.Concat(w.files(), others), func(path string) bool { return !isRegular(path) })...)
}

// Close writes what is left. It returns an error if the end of the recording is missing.
func (w *Writer) Close() error { return w.close() }

// sync waits until all that Write was given has reached the file.
func (w *Writer) sync() error {
	written, timeout := make(chan struct{}), time.After(diskTimeout)
	select {
	case w.syncs <- written:
	case <-w.closing:
		return w.Close()
	}
	select {
	case <-written:
		return nil
	case <-timeout:
		return errDiskStalled
	}
}

func (w *Writer) fold() {
	defer crash.Guard()
	for ticks := time.Tick(flushInterval); ; {
		select {
		case events := <-w.input:
			w.take(events)
		case <-ticks:
			w.drain()
			if now := w.options.Now(); len(w.pending) == 0 && momentOf(now.Add(-heartbeatInterval)) >= w.latest {
				w.queue(event.Event{Time: now.Add(-heartbeatDelay), Type: typeHeartbeat})
			}
			w.send(w.cut())
		case written := <-w.syncs:
			w.drain()
			w.queue(event.Event{Time: w.options.Now(), Type: typeHeartbeat})
			next := w.cut()
			next.written = written
			w.send(next)
		case <-w.closing:
			w.drain()
			w.queue(event.Event{Time: w.options.Now(), Type: typeHeartbeat})
			w.ending = true
			w.lastChance()
			w.jobs <- w.cut()
			close(w.jobs)
			return
		}
	}
}

func (w *Writer) drain() {
	for range len(w.input) {
		w.take(<-w.input)
	}
}

func (w *Writer) take(events []event.Event) {
	for _, e := range events {
		if kindOf(e) == 0 {
			continue
		}
		w.board.Apply(w.queue(scrub(e)))
		w.checkpoint.since++
		if len(w.pending) >= checkpointEvents || w.checkpointDue() {
			w.send(w.cut())
		}
	}
	if !w.started {
		w.send(w.cut())
	}
}

func (w *Writer) queue(e event.Event) event.Event {
	w.latest = min(max(w.latest, momentOf(e.Time)), lastMoment)
	e.Time = w.latest.time()
	if w.checkpoint.at == 0 {
		w.checkpoint.at = w.latest
	}
	w.pending = append(w.pending, e)
	return e
}

func (w *Writer) checkpointDue() bool {
	c := w.checkpoint
	age := w.latest - c.at
	return c.since > c.size && (c.since >= checkpointEvents || age >= checkpointSoon) ||
		c.since > c.size/8 && (age >= checkpointLate || w.ending)
}

// cut makes a job of the pending events.
func (w *Writer) cut() job {
	next := job{events: w.pending, at: w.latest, afterDropped: w.dropped}
	w.pending = nil
	if len(next.events) == 0 || len(w.jobs) == cap(w.jobs) && !w.ending {
		return next
	}
	if w.takeCheckpointRequest() || w.dropped || w.checkpointDue() {
		next.checkpoint, next.snapshot = true, w.board.Snapshot()
		w.checkpoint.at, w.checkpoint.size, w.checkpoint.since = w.latest, len(next.snapshot), 0
	}
	return next
}

func (w *Writer) send(next job) {
	if len(next.events) == 0 {
		return
	}
	w.started = true
	select {
	case w.jobs <- next:
		w.dropped = w.dropped && !next.checkpoint
	default:
		w.dropped = true
	}
	w.stalled.Store(w.dropped)
}
