package tui

import (
	"errors"
	"path/filepath"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/storage/recording"
)

func (s *stage) record() (*recording.Writer, string) {
	path := filepath.Join(s.TempDir(), "run.jsonl.zst")
	writer, err := recording.Create(path, recording.Options{})
	if err != nil {
		s.Fatal(err)
	}
	return writer, path
}

// recorded holds a finding from 00:01 to 00:03, with a note at 00:02, and ends at 00:10.
func (s *stage) recorded() *recording.Timeline {
	writer, path := s.record()
	writer.Write(healthy("us-1")...)
	time.Sleep(time.Minute)
	f := wrongZone("us-1")
	writer.Write(opened(f))
	time.Sleep(time.Minute)
	writer.Write(event.Event{Time: event.Stamp(time.Now()), Type: event.TypeNote, Note: &event.Note{Text: "paged the DBA"}})
	time.Sleep(time.Minute)
	writer.Write(resolved(f))
	time.Sleep(7 * time.Minute)
	if err := writer.Close(); err != nil {
		s.Fatal(err)
	}
	timeline, err := recording.Open(path)
	if err != nil {
		s.Fatal(err)
	}
	s.Cleanup(timeline.Close)
	return timeline
}

func TestReplayControls(t *testing.T) {
	story(t, func(s *stage) {
		s.start(Options{Replay: s.recorded()})
		s.wait(5 * time.Second)
		s.fits()
		s.sees("replay ▶ 1x 00:00:05Z", "▼*✎", "00:00:00 ▁*▅*▁ 00:10:00", "✔ No problems")
		s.press("f")
		s.sees("‖ paused 1x 00:01:00Z", "▌✖ us-1 db/redis-0", "opened us-1 db/redis-0")
		s.press("p")
		s.sees("read-only")
		s.press("a")
		s.sees("00:02:00Z", "✎ paged the DBA")
		s.press(".")
		s.sees("00:03:00Z", "resolved us-1 db/redis-0", "✔ No problems")
		s.press("[")
		s.sees("00:02:50Z", "pinned to a")
		s.press(", ,")
		s.sees("00:01:00Z")
		s.press("} ]")
		s.sees("00:02:10Z")
		s.press(":")
		s.write("00:01:30")
		s.press("enter")
		s.sees("00:01:30Z")
		s.press("0 + + + + + + + + + space")
		s.sees("▶ 1000x")
		s.wait(time.Second)
		s.sees("■ end 1000x 00:10:00Z")
		s.send(tea.MouseClickMsg{X: 20, Y: 22, Button: tea.MouseLeft})
		s.sees("00:01:45Z")
	})
}

func TestReplayStartsPausedAtAGivenTime(t *testing.T) {
	story(t, func(s *stage) {
		at := time.Now().Add(90 * time.Second)
		s.start(Options{Replay: s.recorded(), At: at})
		s.wait(time.Minute)
		s.sees("paused 1x 00:01:30Z", "db/redis-0*1m30s")
	})
}

func TestRewindingLeavesTheLiveViewRunning(t *testing.T) {
	story(t, func(s *stage) {
		writer, _ := s.record()
		defer writer.Close()
		happen := func(events ...event.Event) {
			writer.Write(events...)
			s.happen(events...)
		}
		s.start(Options{Planner: &fakePlanner{}, Recording: func() error { return nil }, Rewind: func() (*recording.Timeline, error) { return writer.Timeline() }})
		f := wrongZone("us-1")
		happen(append(healthy("us-1"), opened(f))...)
		s.wait(time.Minute)
		happen(resolved(f))
		s.wait(15 * time.Second)
		s.sees("● rec", "✔ No problems")

		s.press("[ [")
		s.sees("rewound", "● rec", "db/redis-0", "N back to now")
		s.press("3 p")
		s.sees("The past is read-only")
		happen(opened(lateService("us-1", "web/front")))
		s.lacks("web/front")
		s.press("N")
		s.sees("web/front")
		s.lacks("rewound", "✖")

		s.press("[ + + + space")
		s.wait(5 * time.Second)
		s.lacks("rewound")
	})
}

func TestNotesAndTheRecordersWarning(t *testing.T) {
	story(t, func(s *stage) {
		var problem error
		s.start(Options{Publish: s.publish, Recording: func() error { return problem }}, healthy("us-1")...)
		s.press("n")
		s.write("quit paging ")
		s.send(tea.PasteMsg{Content: "ticket\n42"})
		s.press("enter")
		s.sees("Noted at 00:00:00Z")
		s.press("H")
		s.sees("00:00:00Z ✎ quit paging ticket 42")
		problem = errors.New("no space left on device")
		s.press("esc")
		s.sees("▲ rec", "▲ Recording: no space left on device", "✔ No problems")
	})
}
