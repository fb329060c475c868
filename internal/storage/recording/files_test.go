package recording

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
)

func TestNamedFileIsNeverOverwritten(t *testing.T) {
	dir := t.TempDir()
	for name, siblings := range map[string][]string{
		"night.jsonl.zst": {"night-2.jsonl.zst", "night-3.jsonl.zst"}, "a.rec": {"a-2.rec"}, "bare": {"bare-2"},
	} {
		path := filepath.Join(dir, name)
		must(t, os.WriteFile(path, []byte("mine"), private))
		for _, want := range siblings {
			w, err := Create(path, Options{})
			must(t, err)
			if must(t, w.Close()); w.Path() != filepath.Join(dir, want) || string(read(t, path)) != "mine" {
				t.Errorf("wrote %s, want %s; the first file holds %q", w.Path(), want, read(t, path))
			}
		}
	}
	for _, path := range []string{dir, filepath.Join(dir, "missing", "x")} {
		if _, err := Create(path, Options{}); err == nil || !strings.Contains(err.Error(), path) {
			t.Errorf("%s: %v", path, err)
		}
	}
}

func TestTwoInstancesAndTheLatest(t *testing.T) {
	dir := t.TempDir()
	if _, err := Latest(dir); err == nil || !strings.Contains(err.Error(), "no recordings") {
		t.Errorf("an empty directory: %v", err)
	}
	rotating, other := start(t, dir, Options{SegmentSize: 1}), start(t, dir, Options{})
	rotating.flush(live(t0, "eu-1"), opened(second(1), "eu-1", "n1", event.Warning))
	other.flush(live(t0, "eu-1"))
	age(t, other.finish()[0], time.Minute)
	paths := rotating.finish()
	latest, err := Latest(dir)
	if err != nil || len(paths) < 2 || !slices.Equal(latest, paths) {
		t.Errorf("latest %v, %v; want %v", latest, err, paths)
	}
	runs, _ := List(dir)
	if matched, _ := filepath.Glob(runs[len(runs)-1].Pattern()); len(runs) != 2 || !slices.Equal(matched, paths) {
		t.Errorf("%d runs; the pattern matches %v", len(runs), matched)
	}
}

func TestUnwritableDirectoryIsAWarningUntilMended(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "state")
	must(t, os.WriteFile(dir, nil, private))
	r := start(t, dir, Options{})
	r.flush(live(t0, "eu-1"), opened(second(1), "eu-1", "n1", event.Warning))
	if !strings.Contains(r.Warning(), dir) || r.Path() != "" {
		t.Errorf("warning %q, path %q", r.Warning(), r.Path())
	}
	must(t, os.Remove(dir))
	if got := ids(open(t, r.finish()...).Board(second(1))); got != "eu-1/n1" {
		t.Errorf("findings %q", got)
	}
}

func age(t *testing.T, path string, by time.Duration) {
	must(t, os.Chtimes(path, time.Time{}, time.Now().Add(-by)))
}

func usedIn(dir string) int64 {
	used, _ := prune(dir, nil, DefaultCap, time.Time{})
	return used
}

func TestACapSparesWhatWasCopiedIn(t *testing.T) {
	dir, laptop := t.TempDir(), t.TempDir()
	recordIn := func(dir string) string {
		r := start(t, dir, Options{})
		r.flush(live(t0, "eu-1"))
		return r.finish()[0]
	}
	earlier, err := CreateIn(dir, Options{})
	must(t, err)
	earlier.Write(live(t0, "eu-1"))
	must(t, earlier.Close())
	own, visitor := earlier.Path(), recordIn(laptop)
	copied := filepath.Join(dir, filepath.Base(visitor))
	must(t, os.WriteFile(copied, read(t, visitor), private))
	age(t, copied, time.Hour)
	w, err := CreateIn(dir, Options{Cap: leastSegments, StrictCap: true})
	must(t, err)
	must(t, w.Close())
	if isRegular(own) || !isRegular(copied) || !strings.Contains(w.Warning(), "did not write") {
		t.Errorf("its earlier run's file is kept: %t; the copy is kept: %t; warning %q", isRegular(own), isRegular(copied), w.Warning())
	}
}

func TestPruning(t *testing.T) {
	const day = 24 * time.Hour
	dir := t.TempDir()
	automatic := func() *recorder {
		r := start(t, dir, Options{})
		r.flush(live(t0, "eu-1"))
		return r
	}
	oldest, old, recent, writing, replayed := automatic().finish()[0], automatic().finish()[0], automatic().finish()[0], automatic().Path(), automatic().finish()[0]
	open(t, replayed)
	named, copied := filepath.Join(dir, "20250101T000000Z-00000000-0001.jsonl.zst"), filepath.Join(dir, "keep.jsonl.zst")
	must(t, os.Rename(record(t, live(t0, "eu-1")), named))
	must(t, os.WriteFile(copied, read(t, old), private))
	for path, by := range map[string]time.Duration{oldest: 9 * day, old: 8 * day, recent: 6 * day, writing: 20 * day, replayed: 20 * day, named: 20 * day, copied: 20 * day} {
		age(t, path, by)
	}

	prune(dir, func(h header) bool { return h.Automatic }, usedIn(dir)-1, time.Now())
	if isRegular(oldest) || !isRegular(old) {
		t.Error("one byte over the cap should cost the oldest file, and no other")
	}
	r := start(t, dir, Options{Cap: 1})
	r.flush(live(t0, "eu-1"))
	if isRegular(old) || !strings.Contains(r.Warning(), "cap of") {
		t.Errorf("starting did not prune; warning %q", r.Warning())
	}
	for why, path := range map[string]string{"recent": recent, "being written": writing, "being replayed": replayed, "named": named, "a copy": copied} {
		if !isRegular(path) {
			t.Errorf("pruned a file that is %s", why)
		}
	}
}

func TestAStrictCapHoldsWhileRecording(t *testing.T) {
	const limit = 96 << 10
	dir := t.TempDir()
	s, r := newStorm(3, 20, "eu-1"), start(t, dir, Options{Cap: limit, StrictCap: true})
	events := s.begin()
	for r.flush(events...); len(r.files()) < 2*leastSegments; {
		batch := s.next(40, time.Second)
		r.flush(batch...)
		// A segment is closed by the write that fills it.
		if used := usedIn(dir); used > limit+limit/leastSegments || r.Warning() != "" {
			t.Fatalf("%s used; warning %q", Size(used), r.Warning())
		}
		events = append(events, batch...)
	}
	if first := r.finish()[0]; isRegular(first) {
		t.Error("the first segment was kept")
	}
	paths, err := Expand([]string{dir})
	must(t, err)
	if len(paths) < leastSegments/2 {
		t.Errorf("only %d segments are left", len(paths))
	}
	expectBoard(t, "what is left", open(t, paths...).Board(s.now), fold(events, s.now))
}

func TestAFolderThatWasNamed(t *testing.T) {
	dir := t.TempDir()
	other := filepath.Join(dir, "notes.txt")
	must(t, os.WriteFile(other, []byte("mine"), private))
	if _, err := Expand([]string{dir}); err == nil || !strings.Contains(err.Error(), "no recordings") {
		t.Errorf("a folder without recordings: %v", err)
	}
	if _, err := CreateIn(other, Options{}); err == nil || !strings.Contains(err.Error(), other) {
		t.Errorf("a file as the folder: %v", err)
	}
	laptop := filepath.Join(dir, "laptop.jsonl.zst")
	must(t, os.Rename(record(t, live(t0, "eu-1")), laptop))
	if paths, err := Expand([]string{dir, "absent"}); err != nil || !slices.Equal(paths, []string{laptop, "absent"}) {
		t.Errorf("%v, %v", paths, err)
	}
}
