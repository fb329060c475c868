package recording

import (
	"cmp"
	"crypto/rand"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/crash"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
)

const (
	defaultSegmentSize        = 16 << 20
	segmentAge         moment = 24 * 60 * 60 * 1000
	retryInterval             = 2 * time.Second
	// leastSegments fit under a strict cap, so that pruning one loses little.
	leastSegments = 8
)

// file is the part of *os.File that recording needs, so that a test can fill the disk.
type file interface {
	io.WriteSeeker
	io.Closer
	Truncate(size int64) error
	Sync() error
}

// output is the disk side of a Writer. It has either a dir or a named file.
type output struct {
	options    Options
	dir, named string
	// shared is set for a dir that the user named, and may copy other recordings into.
	shared bool
	header header
	began  time.Time
	file   file
	size   int64
	last   moment
	packer packer
	buffer []byte
	// opening is the size of the checkpoint that the file begins with.
	opening int64
	// broken is set from the loss of an event until the next checkpoint is on disk.
	broken bool

	wantsCheckpoint, stalled atomic.Bool

	mu       sync.Mutex
	paths    []string
	err      error
	failedAt time.Time
	overCap  string
}

func newOutput(options Options) *output {
	if options.Now == nil {
		options.Now = time.Now
	}
	options.Cap = cmp.Or(options.Cap, DefaultCap)
	if options.StrictCap && options.SegmentSize == 0 {
		options.SegmentSize = min(defaultSegmentSize, options.Cap/leastSegments)
	}
	options.SegmentSize = cmp.Or(options.SegmentSize, defaultSegmentSize)
	var run [4]byte
	_, _ = rand.Read(run[:]) // It never fails.
	out := &output{options: options, began: options.Now(), header: header{
		Type: typeHeader, Format: formatName, Version: formatVersion, Run: hex.EncodeToString(run[:]),
		HeartbeatSeconds: int(heartbeatInterval / time.Second), Recorder: options.Recorder, Namespace: options.Namespace, Excluded: options.Excluded,
	}}
	out.packer.folded = options.Folded
	out.packer.emit = func(x index, compressed []byte) { out.buffer = appendIndexed(out.buffer, x, compressed) }
	return out
}

func (o *output) run(jobs <-chan job) error {
	defer crash.Guard()
	o.prune()
	for next := range jobs {
		o.write(next)
		if next.written != nil {
			close(next.written)
		}
	}
	o.fail(o.closeFile())
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.err != nil {
		return fmt.Errorf("the recording is incomplete: %w", o.err)
	}
	return nil
}

func (o *output) write(next job) {
	o.broken = o.broken || next.afterDropped
	if !o.broken {
		o.beginFile(momentOf(next.events[0].Time))
		for _, e := range next.events {
			o.packer.add(e, encode(e))
		}
		o.fail(o.commit(next.at))
	}
	// A board that outgrows a segment must not begin a new one at every write.
	full := o.size >= max(o.options.SegmentSize, 2*o.opening)
	rotate := o.dir != "" && o.size > 0 && (full || next.at-momentOf(o.header.Time) >= segmentAge)
	switch {
	case next.checkpoint:
		o.fail(o.writeCheckpoint(next, rotate))
	case rotate && !o.broken:
		o.wantsCheckpoint.Store(true)
	}
}

func (o *output) writeCheckpoint(next job, rotate bool) error {
	if rotate {
		_ = o.closeFile() // The next segment stands alone, whatever became of this one's last line.
	}
	if o.file == nil {
		o.prune()
		if err := o.openNext(); err != nil {
			return err
		}
	}
	opens := o.size == 0
	o.beginFile(next.at)
	o.packer.addCheckpoint(next.at, next.snapshot, o.broken)
	if err := o.commit(next.at); err != nil {
		return err
	}
	if opens {
		o.opening = o.size
	}
	o.broken = false
	o.mu.Lock()
	defer o.mu.Unlock()
	o.err = nil
	return nil
}

// beginFile buffers the header of a file that is still empty.
func (o *output) beginFile(at moment) {
	if o.size == 0 {
		o.header.Time = at.time()
		encoded, _ := json.Marshal(o.header) // It holds only strings, numbers and a time within range.
		o.buffer = compressor().EncodeAll(append(encoded, '\n'), o.buffer)
	}
}

// commit appends the buffered frames in one write, or leaves the file as it was.
func (o *output) commit(at moment) error {
	o.packer.flush()
	n, err := o.file.Write(o.buffer)
	o.buffer = nil
	if err != nil {
		// Should these fail too, readers find their way past the torn frame.
		if o.file.Truncate(o.size) == nil {
			_, _ = o.file.Seek(o.size, io.SeekStart)
		}
		return err
	}
	o.size, o.last = o.size+int64(n), at
	return nil
}

func (o *output) openNext() error {
	var f *os.File
	var err error
	if o.header.Automatic = o.dir != ""; o.header.Automatic {
		if o.header.Folder, err = folderID(o.dir, o.shared); err == nil {
			f, err = createSegment(o.dir, o.began, o.header.Run, o.header.Segment+1)
		}
	} else {
		f, err = createNamed(o.named)
	}
	if err != nil {
		return err
	}
	tryLock(f, exclusive)
	o.header.Segment++
	o.mu.Lock()
	defer o.mu.Unlock()
	o.file, o.paths = f, append(o.paths, f.Name())
	return nil
}

func (o *output) closeFile() error {
	if o.file == nil {
		return nil
	}
	var err error
	if !o.broken && o.size > 0 {
		end := event.Event{Time: o.last.time(), Type: typeEnd}
		o.packer.add(end, encode(end))
		err = o.commit(o.last)
		_ = o.file.Sync() // Pipes and some file systems cannot.
	}
	err = errors.Join(err, o.file.Close())
	if o.size == 0 && o.dir != "" {
		o.mu.Lock()
		_ = os.Remove(o.paths[len(o.paths)-1]) // If it stays, it is pruned in its turn.
		o.paths = o.paths[:len(o.paths)-1]
		o.mu.Unlock()
	}
	o.file, o.size = nil, 0
	return err
}

func (o *output) fail(err error) {
	if err == nil {
		return
	}
	o.broken = true
	o.mu.Lock()
	defer o.mu.Unlock()
	o.err, o.failedAt = err, time.Now()
}

// takeCheckpointRequest reports whether a checkpoint is needed, to rotate or to try a failed disk again.
func (o *output) takeCheckpointRequest() bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.err != nil && time.Since(o.failedAt) >= retryInterval {
		o.failedAt = time.Now()
		return true
	}
	return o.wantsCheckpoint.Swap(false)
}

// lastChance makes the next job try a failed disk again.
func (o *output) lastChance() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.failedAt = time.Time{}
}

func (o *output) files() []string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return slices.Clone(o.paths)
}

// Failing reports whether events are being lost. Being over the cap is a Warning, and loses none.
func (o *output) Failing() bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.err != nil || o.stalled.Load()
}

// Warning says what is wrong with the recording, and is empty when all is well. It is cheap to poll.
func (o *output) Warning() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	switch {
	case isFull(o.err):
		return "not recording: the disk is full"
	case o.err != nil:
		if pathErr, ok := errors.AsType[*fs.PathError](o.err); ok {
			return fmt.Sprintf("not recording: %v (%s)", pathErr.Err, pathErr.Path)
		}
		return "not recording: " + o.err.Error()
	case o.stalled.Load():
		return "not recording: " + errDiskStalled.Error()
	}
	return o.overCap
}

// Path is the file being written, or the last one. It is empty while none could be made.
func (o *output) Path() string {
	if paths := o.files(); len(paths) > 0 {
		return paths[len(paths)-1]
	}
	return ""
}
