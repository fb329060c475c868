package recording

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"io"
	"iter"
	"math"
	"runtime"
	"sync"

	"github.com/go-json-experiment/json"
	jsonv1 "github.com/go-json-experiment/json/v1"
	"github.com/klauspost/compress/zstd"

	"github.com/kubectl-fleet/kubectl-fleet/internal/crash"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
)

var decompressor = sync.OnceValue(func() *zstd.Decoder {
	decoder, err := zstd.NewReader(nil, zstd.WithDecoderMaxMemory(maxFrame))
	if err != nil {
		panic(err) // The options are constants.
	}
	return decoder
})

// inOnePass accepts what encoding/json does, without its first pass to validate. Decoding is nine
// tenths of a seek.
var inOnePass = json.JoinOptions(jsonv1.DefaultOptionsV1(), jsonv1.ReportErrorsWithLegacySemantics(false))

// frame is a compressed run of lines whose checksum held when its file was opened.
type frame struct {
	index
	source io.ReaderAt
	offset int64
	// afterLoss is set when something is missing between this frame and the one before.
	afterLoss bool
}

func (f *frame) isCheckpoint() bool { return f.kinds&checkpoints != 0 }

// text is empty if the file has been changed under us.
func (f *frame) text() []byte {
	compressed := make([]byte, f.size)
	if _, err := f.source.ReadAt(compressed, f.offset); err != nil {
		return nil
	}
	text, err := decompressor().DecodeAll(compressed, nil)
	if err != nil {
		return nil
	}
	return text
}

// decode returns the Events of known types among the lines that wanted accepts.
func (f *frame) decode(wanted func(text []byte) bool) []event.Event {
	var events []event.Event
	at := f.first
	for text := range bytes.Lines(f.text()) {
		var l line
		if !wanted(text) || json.Unmarshal(text, &l, inOnePass) != nil {
			continue
		}
		if f.isCheckpoint() && l.Checkpoint != nil {
			for _, e := range l.Checkpoint.Events {
				if kindOf(e) != 0 {
					events = append(events, e)
				}
			}
		} else if kindOf(l.Event) != 0 {
			at = min(max(at, momentOf(l.Time)), f.last)
			l.Time = at.time()
			if l.Type == event.Resolved && l.Finding.Ended.IsZero() {
				l.Finding.Ended = l.Time
			}
			events = append(events, l.Event)
		}
	}
	return events
}

func everyLine([]byte) bool { return true }

// mayBeLandmark spares the decoding of findings. It goes by the type where a line begins as ours do.
func mayBeLandmark(text []byte) bool {
	_, rest, _ := bytes.Cut(text[:min(len(text), 64)], []byte(`Z","type":"`))
	name, _, _ := bytes.Cut(rest, []byte(`"`))
	switch event.Type(name) {
	case event.Opened, event.Changed, event.Resolved, event.TypeLag, event.TypeSummary, event.TypeExport, event.TypeService:
		return false
	}
	return true
}

// cachedFrames is the least that the cache holds.
const cachedFrames = 64

// cache keeps the frames that were decoded last.
type cache struct {
	mu     sync.Mutex
	events map[*frame][]event.Event
	order  []*frame
	room   int
}

// reserve makes room for scrubbing back and forth around one checkpoint, however large the board.
func (c *cache) reserve(frames int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.room = max(c.room, frames)
}

func (c *cache) get(f *frame) []event.Event {
	c.mu.Lock()
	events, known := c.events[f]
	c.mu.Unlock()
	if known {
		return events
	}
	events = f.decode(everyLine)
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.events == nil {
		c.events = map[*frame][]event.Event{}
	}
	c.events[f], c.order = events, append(c.order, f)
	if len(c.order) > max(c.room, cachedFrames) {
		delete(c.events, c.order[0])
		c.order = c.order[1:]
	}
	return events
}

// inParallel decodes frames on every core, a few ahead, and yields their events in order.
func inParallel(frames []*frame, decode func(*frame) []event.Event) iter.Seq2[*frame, []event.Event] {
	return func(yield func(*frame, []event.Event) bool) {
		ahead := 2 * min(runtime.GOMAXPROCS(0), 8)
		var decoding []chan []event.Event
		for i, f := range frames {
			for len(decoding) < ahead && i+len(decoding) < len(frames) {
				next, result := frames[i+len(decoding)], make(chan []event.Event, 1)
				go func() {
					defer crash.Guard()
					result <- decode(next)
				}()
				decoding = append(decoding, result)
			}
			if !yield(f, <-decoding[0]) {
				return
			}
			decoding = decoding[1:]
		}
	}
}

const (
	// indexMagic is one of zstd's skippable frames, which other tools pass over.
	indexMagic = "\x5f\x2a\x4d\x18"
	zstdMagic  = "\x28\xb5\x2f\xfd"

	skippableHeader = 8
	checksumSize    = 4
	maxIndex        = 256
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// index precedes a frame and describes it, so that a file opens without being decompressed.
type index struct {
	size        int
	first, last moment
	kinds       Kind
	events      int
	// peak and final are the ranks of the worst open finding: during the frame, and after it.
	peak, final int
	// part and parts number the frames of a checkpoint.
	part, parts int
}

// appendIndexed appends the index of a compressed frame, and then the frame.
func appendIndexed(out []byte, x index, compressed []byte) []byte {
	var fields []byte
	for _, field := range []int64{int64(len(compressed)), int64(x.first), int64(x.last - x.first), int64(x.kinds),
		int64(x.events), int64(x.peak), int64(x.final), int64(x.part), int64(x.parts)} {
		fields = binary.AppendUvarint(fields, uint64(field))
	}
	out = append(out, indexMagic...)
	out = binary.LittleEndian.AppendUint32(out, uint32(checksumSize+len(fields)))
	out = binary.LittleEndian.AppendUint32(out, checksum(fields, compressed))
	return append(append(out, fields...), compressed...)
}

func checksum(fields, compressed []byte) uint32 {
	return crc32.Update(crc32.Checksum(fields, castagnoli), castagnoli, compressed)
}

// parseIndex reads the fields that it knows. A later release may append more.
func parseIndex(fields []byte) (index, bool) {
	ok := true
	next := func(limit uint64) int64 {
		value, n := binary.Uvarint(fields)
		if n <= 0 || value > limit {
			ok = false
			return 0
		}
		fields = fields[n:]
		return int64(value)
	}
	var x index
	x.size = int(next(maxFrame))
	x.first = moment(next(uint64(lastMoment)))
	x.last = x.first + moment(next(uint64(lastMoment-x.first)))
	x.kinds = Kind(next(math.MaxInt64))
	x.events = int(next(maxFrame))
	x.peak, x.final = int(next(worstRank)), int(next(worstRank))
	x.part, x.parts = int(next(math.MaxInt32)), int(next(math.MaxInt32))
	return x, ok
}
