package recording

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/klauspost/compress/zstd"

	"github.com/kubectl-fleet/kubectl-fleet/internal/model/board"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
)

const (
	// maxWindow is that of "zstd -19".
	maxWindow = 8 << 20
	// maxExpansion is several times what real Events reach.
	maxExpansion = 500
)

// unindexedReader reads lines that have no index: the header, a recording that was filtered and
// compressed again, or the output of "watch -o json". It packs them into frames in memory.
type unindexedReader struct {
	decoder *zstd.Decoder
	packer  packer
	// partial is a line that the frame before left unfinished.
	partial  []byte
	expanded int64
	// board makes checkpoints for events that come with none. It is nil once the file turns out to be a recording.
	board       *board.Board
	size, since int
}

func (l *unindexedReader) close() {
	if l.decoder != nil {
		l.decoder.Close()
	}
}

func (l *unindexedReader) open(compressed io.Reader) (io.Reader, error) {
	if l.decoder == nil {
		decoder, err := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindow))
		if err != nil {
			return nil, err
		}
		l.decoder = decoder
	}
	return l.decoder, l.decoder.Reset(compressed)
}

// firstHeader returns the header that a file begins with, or an empty one.
func firstHeader(compressed io.Reader) (h header) {
	var unindexed unindexedReader
	defer unindexed.close()
	if text, err := unindexed.open(compressed); err == nil {
		first, _ := bufio.NewReader(text).ReadSlice('\n') // What is not a whole line does not parse.
		h, _ = parseHeader(first)
	}
	return h
}

// unindexedAt measures the zstd frame at offset. A frame that the end of the file cuts short has a size
// and is not whole; one that is damaged has neither.
func (s *scanner) unindexedAt(offset int64) (size int64, whole bool) {
	var h zstd.Header
	if h.Decode(s.peek(offset, zstd.HeaderMaxSize)) != nil {
		return 0, false
	}
	end := offset + int64(h.HeaderSize)
	if h.Skippable {
		if end += int64(h.SkippableSize); end > s.size || string(s.peek(offset, len(indexMagic))) == indexMagic {
			return 0, false
		}
		return end - offset, string(s.peek(end, len(zstdMagic))) == zstdMagic || end == s.size
	}
	const blockHeader, runLengthBlock = 3, 1
	for last := false; !last; {
		head := s.peek(end, blockHeader)
		if len(head) < blockHeader {
			return s.size - offset, false
		}
		bits := int64(head[0]) | int64(head[1])<<8 | int64(head[2])<<16
		length := bits >> 3
		if bits>>1&3 == runLengthBlock {
			length = 1
		}
		end, last = end+blockHeader+length, bits&1 == 1
	}
	if h.HasCheckSum {
		end += checksumSize
	}
	if end > s.size {
		return s.size - offset, false
	}
	if !s.verify(offset, end-offset) {
		return 0, false
	}
	return end - offset, true
}

// verify decompresses a frame once before it is believed, since its checksum comes last.
func (s *scanner) verify(offset, size int64) bool {
	text, err := s.expand(offset, size)
	if err == nil {
		_, err = io.Copy(io.Discard, text)
	}
	return err == nil
}

func (s *scanner) expand(offset, size int64) (io.Reader, error) {
	text, err := s.unindexed.open(io.NewSectionReader(s.source, offset, size))
	return &expansion{text, s}, err
}

// expansion stops a small file that decompresses to no end. It sees each frame twice.
type expansion struct {
	io.Reader
	scanner *scanner
}

func (e *expansion) Read(p []byte) (int, error) {
	n, err := e.Reader.Read(p)
	s := e.scanner
	if s.unindexed.expanded += int64(n); s.unindexed.expanded > 2*(maxFrame+maxExpansion*s.size) {
		s.err = fmt.Errorf("it decompresses to more than %d times its size; if it is a recording, open it decompressed", maxExpansion)
		return n, s.err
	}
	return n, err
}

func (s *scanner) readFrame(offset, size int64) {
	if text, err := s.expand(offset, size); err == nil {
		s.readLines(text)
	}
}

func (s *scanner) readLines(text io.Reader) {
	l := &s.unindexed
	l.packer.emit = func(x index, compressed []byte) {
		x.size = len(compressed)
		s.add(&frame{index: x, source: bytes.NewReader(compressed)})
	}
	defer l.packer.flush()
	lines := bufio.NewReader(text)
	for s.err == nil {
		chunk, err := lines.ReadSlice('\n')
		if len(l.partial) <= maxLine {
			l.partial = append(l.partial, chunk...)
		}
		if errors.Is(err, bufio.ErrBufferFull) {
			continue
		}
		if err == nil || json.Valid(l.partial) {
			s.readLine(bytes.TrimSpace(l.partial))
			l.partial = l.partial[:0]
		}
		if err != nil {
			return
		}
	}
}

func (s *scanner) readLine(text []byte) {
	if len(text) == 0 {
		return
	}
	p := &s.unindexed.packer
	var l line
	err := errors.New("too long")
	if len(text) <= maxLine {
		err = json.Unmarshal(text, &l)
	}
	at := min(max(momentOf(l.Time), s.last), lastMoment)
	if len(p.text) > 0 {
		at = max(at, p.index.last)
	}
	l.Time = at.time()
	switch {
	case l.Type == typeHeader:
		p.flush()
		s.readHeader(text)
	case err != nil && (l.Type == "" || isKnown(l.Type)):
		p.flush()
		s.damaged("some lines are not valid events")
	case at == 0:
	case l.Type == typeCheckpoint && l.Checkpoint != nil && l.Checkpoint.Parts < math.MaxInt32:
		s.unindexed.board = nil
		p.addPart(at, *l.Checkpoint, text)
	case isKnown(l.Type):
		p.add(l.Event, text)
		s.unindexed.fold(l.Event)
	}
}

func (l *unindexedReader) fold(e event.Event) {
	if l.board == nil {
		return
	}
	l.board.Apply(e)
	if l.since++; l.since >= max(l.size, checkpointEvents) {
		snapshot := l.board.Snapshot()
		l.packer.addCheckpoint(momentOf(e.Time), snapshot, false)
		l.size, l.since = len(snapshot), 0
	}
}

func (s *scanner) readHeader(text []byte) {
	h, err := parseHeader(text)
	switch {
	case errors.As(err, &versionError{}):
		s.err = err
	case err != nil:
		s.damaged("the header is not valid")
	default:
		s.unindexed.board = nil
		s.begin(h)
	}
}

func isKnown(t event.Type) bool {
	switch t {
	case event.Opened, event.Changed, event.Resolved, event.TypeCluster, event.TypeSummary, event.TypeLag,
		event.TypeExport, event.TypeService, event.TypeAction, event.TypeNote, typeHeartbeat, typeCheckpoint, typeEnd:
		return true
	}
	return false
}
