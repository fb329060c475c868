package recording

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"

	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
)

// smallRecording has a header, several frames of events, and checkpoints among them and at the end.
func smallRecording(tb testing.TB) (path string, events []event.Event) {
	tb.Helper()
	node := opened(second(2), "eu-1", "n1", event.Critical)
	events = []event.Event{live(t0, "eu-1"), node, note(second(4), "paged"), resolved(second(6), node),
		opened(second(8), "eu-1", "n2", event.Warning), opened(second(10), "eu-1", "n3", event.Info)}
	r := create(tb)
	r.flush(events[:5]...)
	r.wantsCheckpoint.Store(true)
	r.flushAt(second(8))
	r.flush(events[5])
	return r.finish()[0], events
}

// exercise calls all that a replay does.
func exercise(timeline *Timeline) []event.Event {
	start, end := timeline.Bounds()
	timeline.Bar(80)
	timeline.Next(start, Steps)
	timeline.Previous(end, Findings)
	timeline.Advance(timeline.Board(start), start, end).Incidents()
	return slices.Collect(timeline.Events(time.Time{}, end))
}

func TestTruncationAtEveryByte(t *testing.T) {
	path, events := smallRecording(t)
	data, recovered := read(t, path), 0
	for size := range data {
		timeline, err := openBytes(data[:size])
		if err != nil {
			if recovered > 0 {
				t.Fatalf("%d bytes do not open, though fewer did: %v", size, err)
			}
			continue
		}
		got := exercise(timeline)
		if len(got) < recovered || asJSON(got) != asJSON(events[:len(got)]) {
			t.Fatalf("%d bytes gave, after %d events from fewer:\n%s", size, recovered, asJSON(got))
		}
		if recovered = len(got); len(timeline.Damages()) != 1 {
			t.Fatalf("%d of %d bytes: damage %v", size, len(data), timeline.Damages())
		}
	}
	if recovered != len(events) {
		t.Errorf("losing the last byte left %d of %d events", recovered, len(events))
	}
}

func TestDamageAtEveryByte(t *testing.T) {
	path, events := smallRecording(t)
	data, written := read(t, path), asJSON(events)
	frames := open(t, path).tracks[0].frames
	checkpoint := frames[len(frames)-2]
	for i := range data {
		damaged := bytes.Clone(data)
		damaged[i] ^= 0x55
		timeline, err := openBytes(damaged)
		if err != nil {
			t.Fatalf("byte %d: %v", i, err)
		}
		if got := exercise(timeline); len(timeline.Damages()) == 0 && asJSON(got) != written {
			t.Fatalf("byte %d: events are missing, and no damage is reported", i)
		}
		if got := ids(timeline.Board(second(10))); int64(i) < checkpoint.offset && got != "eu-1/n2 eu-1/n3" {
			t.Fatalf("byte %d: the checkpoint did not mend the board: %q", i, got)
		}
	}
}

func TestDamageIsPlacedInTime(t *testing.T) {
	path, _ := smallRecording(t)
	data := read(t, path)
	frames := open(t, path).tracks[0].frames
	lost := frames[slices.IndexFunc(frames, func(f *frame) bool { return f.holds(Notes) })]
	clear(data[lost.offset : lost.offset+int64(lost.size)])
	timeline, err := openBytes(data)
	must(t, err)
	if damages := timeline.Damages(); len(damages) != 1 || !strings.HasSuffix(damages[0].String(), "between 2026-01-05T02:00:02Z and 2026-01-05T02:00:06Z") {
		t.Errorf("damage %v", damages)
	}
	if want := []Gap{{"eu-1", second(2), second(6), event.Stale, event.CauseNotRecorded}}; !slices.Equal(timeline.Gaps(), want) {
		t.Errorf("gaps %v, want %v", timeline.Gaps(), want)
	}
	if marks := timeline.Marks(); len(marks) != 1 || !marks[0].Time.Equal(second(4)) {
		t.Errorf("the checkpoint did not bring the note back: %v", marks)
	}
	expectEventsFollowBoards(t, timeline)
}

func TestEditedRecordingsOpen(t *testing.T) {
	path, events := smallRecording(t)
	text := zstdcat(t, path)
	head, rest, _ := strings.Cut(text, "\n")
	future := `{"time":"2026-01-05T02:00:00Z","type":"forecast","note":7,"finding":[]}` + "\n"
	for name, data := range map[string][]byte{
		"decompressed":         []byte(text),
		"compressed again":     compress(text),
		"cut inside a line":    slices.Concat(compress(text[:300]), compress(text[300:])),
		"the output of watch":  []byte(asJSON(events)),
		"unknown fields":       compress(strings.ReplaceAll(text, `"type":`, `"mood":{"of":["day"]},"type":`)),
		"an unknown type":      compress(head + "\n" + future + rest),
		"an appended frame":    append(read(t, path), compress(future)...),
		"a newer minor":        compress(strings.Replace(text, `"version":1`, `"version":1.7`, 1)),
		"joined to its double": append(read(t, path), read(t, path)...),
	} {
		timeline, err := openBytes(data)
		if err != nil {
			t.Errorf("%s: %v", name, err)
		} else if got := asJSON(exercise(timeline)); got != asJSON(events) || len(timeline.Damages()) > 0 {
			t.Errorf("%s: damage %v, events:\n%s", name, timeline.Damages(), got)
		}
	}
}

func TestWhatCannotBeOpenedSaysWhy(t *testing.T) {
	path, _ := smallRecording(t)
	newer := strings.Replace(zstdcat(t, path), `"version":1`, `"version":2`, 1)
	var bomb bytes.Buffer
	encoder, err := zstd.NewWriter(&bomb, zstd.WithEncoderConcurrency(1), zstd.WithEncoderLevel(zstd.SpeedFastest))
	must(t, err)
	_, err = io.Copy(encoder, bytes.NewReader(make([]byte, 32<<20)))
	must(t, errors.Join(err, encoder.Close()))
	for want, data := range map[string][]byte{
		"format version 2, and this release reads up to version 1": compress(newer),
		"the file is empty":             nil,
		"not a kubectl fleet recording": []byte("apiVersion: v1\nkind: Config\n"),
		"or too damaged to read":        bytes.Repeat([]byte(zstdMagic), 100_000),
		"times its size":                bomb.Bytes(),
	} {
		if _, err := openBytes(data); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error %v, want %q", err, want)
		}
	}
	if _, err := Open(t.TempDir()); err == nil || !strings.Contains(err.Error(), "not a regular file") {
		t.Errorf("a directory: %v", err)
	}
}

func TestOneUnreadableFileDoesNotSpoilTheRest(t *testing.T) {
	path, _ := smallRecording(t)
	junk := filepath.Join(t.TempDir(), "junk")
	must(t, os.WriteFile(junk, []byte("junk"), private))
	if damages := open(t, junk, path).Damages(); len(damages) != 1 || damages[0].Path != junk {
		t.Errorf("damage %v", damages)
	}
}

func FuzzOpen(f *testing.F) {
	path, _ := smallRecording(f)
	f.Add(read(f, path))
	f.Add([]byte(zstdcat(f, path)))
	f.Add([]byte(`{"time":"2026-01-05T02:00:00Z","type":"checkpoint","checkpoint":{"part":-1,"parts":0,"events":[{},{"type":"note","note":{}}]}}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		// Checksums stop most mutations, so the bytes are also tried as the text of well-formed frames.
		x := index{first: momentOf(t0), last: momentOf(t0) + 5000, kinds: anyEvent}
		indexed := appendIndexed(nil, x, compress(string(data)))
		x.first, x.kinds, x.part, x.parts = x.last, anyEvent|checkpoints|resumption, 1, 1
		for _, file := range [][]byte{data, appendIndexed(indexed, x, compress(string(data)))} {
			timeline, err := openBytes(file)
			if err != nil {
				continue
			}
			if events := exercise(timeline); !slices.IsSortedFunc(events, func(a, b event.Event) int { return a.Time.Compare(b.Time) }) {
				t.Errorf("times decrease:\n%s", asJSON(events))
			}
		}
	})
}
