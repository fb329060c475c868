package recording

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/model/board"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/safe"
)

// maxDamages is where a file is given up on, so that noise is refused quickly.
const maxDamages = 1000

// Damage is a part of a file that could not be read.
type Damage struct {
	Path    string
	Problem string
	// From and Until are the readable times on either side. Either is zero at that end of the file.
	From, Until time.Time
}

func (d Damage) String() string { return safe.Text(d.Path) + ": " + d.Describe() }

// Describe leaves out the path.
func (d Damage) Describe() string {
	switch {
	case d.From.IsZero() && d.Until.IsZero():
		return d.Problem
	case d.From.IsZero():
		return fmt.Sprintf("%s, before %s", d.Problem, d.Until.Format(time.RFC3339))
	case d.Until.IsZero():
		return fmt.Sprintf("%s; nothing is known after %s", d.Problem, d.From.Format(time.RFC3339))
	}
	return fmt.Sprintf("%s, between %s and %s", d.Problem, d.From.Format(time.RFC3339), d.Until.Format(time.RFC3339))
}

// segment is a header and what follows it. Files joined with cat hold several.
type segment struct {
	header header
	path   string
	frames []*frame
	// holed is set when damage has cost frames before its last, and copied when another file holds all of it.
	holed, copied bool
}

func (s *segment) first() moment { return s.frames[0].first }
func (s *segment) last() moment  { return s.frames[len(s.frames)-1].last }
func (s *segment) events() int   { return eventsIn(s.frames) }

// scanner finds the frames of one file.
type scanner struct {
	path   string
	source io.ReaderAt
	size   int64
	// growing is set while a recorder has the file open.
	growing bool

	window       []byte
	windowOffset int64

	segments  []*segment
	damages   []Damage
	last      moment
	lost      bool
	unindexed unindexedReader
	err       error
}

func (s *scanner) scan() error {
	s.unindexed.board = board.New()
	defer s.unindexed.close()
	if text := bytes.TrimLeft(s.peek(0, 64), " \t\r\n"); len(text) > 0 && text[0] == '{' {
		s.readLines(io.NewSectionReader(s.source, 0, s.size))
	} else {
		s.scanFrames()
	}
	if s.err != nil {
		return s.err
	}
	if len(bytes.TrimSpace(s.unindexed.partial)) > 0 {
		s.damaged("the last line is torn")
	}
	if len(s.segments) > 0 && !s.lost && !s.growing {
		s.checkEnded()
	}
	return nil
}

func (s *scanner) scanFrames() {
	badFrom, attempts := int64(-1), 0
	for offset := int64(0); offset < s.size && s.err == nil; {
		if size, f := s.indexedAt(offset); f != nil {
			s.damagedBytes(&badFrom, offset)
			s.unindexed.board = nil
			s.add(f)
			offset += size
		} else if size, whole := s.unindexedAt(offset); whole {
			s.damagedBytes(&badFrom, offset)
			s.readFrame(offset, size)
			offset += size
		} else {
			if size > 0 {
				// A frame that was cut short still has whole lines.
				s.readFrame(offset, size)
				s.unindexed.partial = nil
			}
			if badFrom < 0 {
				badFrom = offset
			}
			if offset = s.nextMagic(offset + 1); attempts >= 2*maxDamages {
				offset = s.size
			}
			attempts++
		}
	}
	if badFrom >= 0 && !s.growing {
		s.damaged(fmt.Sprintf("the last %d bytes are torn or damaged", s.size-badFrom))
	}
}

func (s *scanner) damagedBytes(from *int64, until int64) {
	if *from >= 0 {
		s.damaged(fmt.Sprintf("bytes %d to %d are damaged", *from, until))
		*from = -1
	}
}

func (s *scanner) damaged(problem string) {
	if !s.lost && len(s.damages) < maxDamages {
		damage := Damage{Path: s.path, Problem: problem}
		if s.last > 0 {
			damage.From = s.last.time()
		}
		s.damages = append(s.damages, damage)
	}
	s.lost = true
}

func (s *scanner) checkEnded() {
	last := s.segments[len(s.segments)-1]
	if n := len(last.frames); last.header.Run != "" && (n == 0 || last.frames[n-1].kinds&ending == 0) {
		s.damaged("it ends abruptly: the recorder was killed, or the file was cut short")
	}
}

func (s *scanner) begin(h header) {
	s.segments = append(s.segments, &segment{header: h, path: s.path})
	s.last = 0
}

func (s *scanner) add(f *frame) {
	if f.first < s.last {
		s.damaged("some frames are out of order")
		return
	}
	if len(s.segments) == 0 {
		s.begin(header{})
	}
	if s.lost && s.damages[len(s.damages)-1].Until.IsZero() {
		s.damages[len(s.damages)-1].Until = f.first.time()
	}
	current := s.segments[len(s.segments)-1]
	f.afterLoss = s.lost || f.kinds&resumption != 0
	current.frames, current.holed = append(current.frames, f), current.holed || s.lost
	s.last, s.lost = f.last, false
}

// indexedAt returns the frame whose index is at offset, if both are intact, and their joint size.
func (s *scanner) indexedAt(offset int64) (int64, *frame) {
	head := s.peek(offset, skippableHeader)
	if len(head) < skippableHeader || string(head[:4]) != indexMagic {
		return 0, nil
	}
	length := binary.LittleEndian.Uint32(head[4:])
	if length < checksumSize || length > maxIndex {
		return 0, nil
	}
	const fieldsAt = skippableHeader + checksumSize
	frameAt := skippableHeader + int(length)
	if head = s.peek(offset, frameAt); len(head) < frameAt {
		return 0, nil
	}
	x, ok := parseIndex(head[fieldsAt:])
	if !ok {
		return 0, nil
	}
	all := s.peek(offset, frameAt+x.size)
	if len(all) < frameAt+x.size || binary.LittleEndian.Uint32(all[skippableHeader:]) != checksum(all[fieldsAt:frameAt], all[frameAt:]) {
		return 0, nil
	}
	return int64(len(all)), &frame{index: x, source: s.source, offset: offset + int64(frameAt)}
}

// nextMagic is where the next frame of either sort may begin.
func (s *scanner) nextMagic(offset int64) int64 {
	const stride = 4 << 10
	for ; offset < s.size && s.err == nil; offset += stride {
		chunk := s.peek(offset, stride+len(zstdMagic)-1)
		for i := range max(0, len(chunk)-len(zstdMagic)+1) {
			if magic := string(chunk[i : i+len(zstdMagic)]); magic == indexMagic || magic == zstdMagic {
				return offset + int64(i)
			}
		}
	}
	return s.size
}

// peek returns up to n bytes at offset. They are valid until the next call.
func (s *scanner) peek(offset int64, n int) []byte {
	const readAhead = 256 << 10
	if offset >= s.size {
		return nil
	}
	end := min(offset+int64(n), s.size)
	if offset < s.windowOffset || end > s.windowOffset+int64(len(s.window)) {
		size := int(min(int64(max(n, readAhead)), s.size-offset))
		if cap(s.window) < size {
			s.window = make([]byte, size)
		}
		read, err := s.source.ReadAt(s.window[:size], offset)
		if err != nil && !errors.Is(err, io.EOF) {
			s.err = err
		}
		s.window, s.windowOffset = s.window[:read], offset
	}
	return s.window[offset-s.windowOffset : min(end-s.windowOffset, int64(len(s.window)))]
}
