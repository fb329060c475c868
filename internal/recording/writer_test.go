package recording

import (
	"path/filepath"
	"testing"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/event"
)

func TestNoteSurvivesTheRoundTrip(t *testing.T) {
	w, err := Create(filepath.Join(t.TempDir(), "night.jsonl.zst"), Options{})
	if err != nil {
		t.Fatal(err)
	}
	w.Write(event.Event{Time: time.Now(), Type: event.TypeNote, Note: &event.Note{Text: "paged"}})
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	timeline, err := Open(w.Path())
	if err != nil {
		t.Fatal(err)
	}
	defer timeline.Close()
	_, end := timeline.Bounds()
	if marks := timeline.Board(end).Marks(); len(marks) != 1 || marks[0].Note.Text != "paged" || len(timeline.Damages()) > 0 {
		t.Fatalf("marks %v, damage %v", marks, timeline.Damages())
	}
}
