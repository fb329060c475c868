package recording

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/safe"
)

// Timeline is one or more recordings, merged. It is safe for concurrent use, and holds the files
// as they were when it opened them.
type Timeline struct {
	files []*os.File
	// tracks are in the order of their rank.
	tracks     []*track
	turns      map[string][]*turn
	start, end moment
	// joints are the times at which the board changes other than by a recorded event.
	joints  []moment
	marks   []event.Event
	gaps    []Gap
	damages []Damage
	growing bool
	decoded cache
}

// Open merges files into one Timeline. What cannot be read is left out and listed by Damages. It is
// an error if nothing can be read. Where files overlap, each context and time comes from one of them.
func Open(paths ...string) (*Timeline, error) {
	t := &Timeline{}
	var scanners []*scanner
	seen := map[string]bool{}
	for _, path := range paths {
		if seen[filepath.Clean(path)] {
			continue
		}
		seen[filepath.Clean(path)] = true
		s, err := t.openFile(path)
		if err != nil {
			t.Close()
			return nil, err
		}
		scanners = append(scanners, s)
	}
	if err := t.load(scanners); err != nil {
		t.Close()
		return nil, err
	}
	return t, nil
}

func (t *Timeline) openFile(path string) (*scanner, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a regular file: name the recordings themselves", safe.Text(path))
	}
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	t.files = append(t.files, f)
	growing := !tryLock(f, shared)
	t.growing = t.growing || growing
	info, err := f.Stat()
	if err != nil {
		return nil, err
	}
	return &scanner{path: path, source: f, size: info.Size(), growing: growing}, nil
}

func (t *Timeline) load(scanners []*scanner) error {
	var segments []*segment
	var unreadable []error
	for _, s := range scanners {
		if err := s.scan(); err != nil {
			return fmt.Errorf("%s: %w", safe.Text(s.path), err)
		}
		if !slices.ContainsFunc(s.segments, func(s *segment) bool { return len(s.frames) > 0 }) {
			s.damages = []Damage{{Path: s.path, Problem: whyEmpty(s)}}
			unreadable = append(unreadable, errors.New(s.damages[0].String()))
		}
		segments = append(segments, s.segments...)
	}
	if t.tracks = tracksOf(segments); len(t.tracks) == 0 {
		if len(unreadable) == 0 {
			return errors.New("nothing has been recorded")
		}
		return errors.Join(unreadable...)
	}
	for _, s := range scanners {
		// A copy that was made while the recorder ran ends abruptly, and lacks nothing that the original has.
		if len(s.segments) == 0 || slices.ContainsFunc(s.segments, func(s *segment) bool { return !s.copied }) {
			t.damages = append(t.damages, s.damages...)
		}
	}
	return t.merge()
}

func (t *Timeline) merge() error {
	rankTracks(t.tracks)
	t.start = lastMoment
	for _, track := range t.tracks {
		t.start, t.end = min(t.start, track.frames[0].first), max(t.end, track.frames[len(track.frames)-1].last)
		for _, s := range track.stretches {
			t.joints = append(t.joints, s.start, s.end+1)
		}
	}
	if err := t.survey(); err != nil {
		return err
	}
	t.assignTurns()
	t.findGaps()
	slices.Sort(t.joints)
	t.joints = slices.DeleteFunc(slices.Compact(t.joints), func(at moment) bool { return at > t.end })
	return nil
}

func whyEmpty(s *scanner) string {
	switch {
	case s.size == 0:
		return "the file is empty"
	case len(s.segments) > 0:
		return "it has a header, and no events that can be read"
	}
	return "not a kubectl fleet recording, or too damaged to read"
}

// Close releases the files.
func (t *Timeline) Close() {
	for _, f := range t.files {
		_ = f.Close() // They were only read.
	}
}

// Bounds are the first and last times that were recorded.
func (t *Timeline) Bounds() (start, end time.Time) { return t.start.time(), t.end.time() }

// Damages lists what could not be read.
func (t *Timeline) Damages() []Damage { return t.damages }

// Growing reports whether a recorder still had one of the files open.
func (t *Timeline) Growing() bool { return t.growing }

// Marks returns every action and note, oldest first.
func (t *Timeline) Marks() []event.Event { return t.marks }

// Gaps returns the times when a cluster was not observed, by when they began.
func (t *Timeline) Gaps() []Gap { return t.gaps }

// Contexts returns every context that was recorded, by name.
func (t *Timeline) Contexts() []string {
	var all []string
	for _, track := range t.tracks {
		all = slices.AppendSeq(all, maps.Keys(track.stateChanges))
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// ParseTime reads a time as people name one in a recording: a date and time, a time of day, "+10m"
// from the start, or "10m" before the end. Without a zone it is UTC, as on screen. The result may
// be outside the Timeline.
func (t *Timeline) ParseTime(text string) (time.Time, error) {
	start, end := t.Bounds()
	if span, err := time.ParseDuration(text); err == nil {
		if strings.HasPrefix(text, "+") {
			return start.Add(span), nil
		}
		return end.Add(-span.Abs()), nil
	}
	if day, err := time.Parse(time.DateOnly, text); err == nil {
		return day, nil
	}
	for _, clock := range []string{"15:04:05Z07:00", "15:04Z07:00", "15:04:05", "15:04"} {
		if at, err := time.Parse("2006-01-02T"+clock, strings.Replace(text, " ", "T", 1)); err == nil {
			return at.UTC(), nil
		}
		if at, err := time.Parse(clock, text); err == nil {
			return nearestDay(at, start, end), nil
		}
	}
	return time.Time{}, fmt.Errorf("%q is not a time; use 2026-01-05T02:57:10Z, 02:57 (UTC), +10m (after the start) or 10m (before the end)", text)
}

// nearestDay dates a time of day: the last that falls between start and end, or else the nearest.
func nearestDay(clock, start, end time.Time) time.Time {
	const day = 24 * time.Hour
	clock = clock.UTC()
	at := end.Truncate(day).Add(clock.Sub(clock.Truncate(day)))
	if at.After(end) {
		at = at.Add(-day)
	}
	if next := at.Add(day); next.Sub(end) < start.Sub(at) {
		return next
	}
	return at
}

var severityOfRank = [worstRank + 1]event.Severity{"", event.Info, event.Warning, event.Critical}

// Cell is one of the equal slices of time in a timeline bar.
type Cell struct {
	// Severity is that of the worst finding that was open, and is empty when there was none.
	Severity event.Severity
	// Marks holds those of Findings, Actions and Notes that happened.
	Marks Kind
	// Recorded is set when a recorder was running for some of the time.
	Recorded bool
	// Gap is set when some cluster was not observed for some of the time.
	Gap bool
}

// Bar cuts the whole Timeline into width cells. It reads no events, but visits every frame: keep
// its result for as long as the width stays.
func (t *Timeline) Bar(width int) []Cell {
	if width <= 0 {
		return nil
	}
	cells := make([]Cell, width)
	paint := func(from, until moment, brush func(*Cell)) {
		for i := t.cell(from, width); i <= t.cell(until, width); i++ {
			brush(&cells[i])
		}
	}
	severity := func(from, until moment, rank int) {
		paint(from, until, func(c *Cell) { c.Severity = severityOfRank[max(rank, c.Severity.Rank())] })
	}
	for _, track := range t.tracks {
		for _, s := range track.stretches {
			paint(s.start, s.end, func(c *Cell) { c.Recorded = true })
			frames := track.frames[s.frames.from:s.frames.to]
			for i, f := range frames {
				if len(t.tracks) > 1 && !t.takes(track, f.first) {
					continue
				}
				severity(f.first, f.last, f.peak)
				if i+1 < len(frames) {
					severity(f.last, frames[i+1].first, f.final)
				}
				if f.holds(Findings) {
					cells[t.cell(f.first, width)].Marks |= Findings
				}
			}
		}
	}
	for _, mark := range t.marks {
		cells[t.Cell(mark.Time, width)].Marks |= kindOf(mark)
	}
	for _, gap := range t.gaps {
		paint(momentOf(gap.From), momentOf(gap.Until)-1, func(c *Cell) { c.Gap = true })
	}
	return cells
}

// Cell returns which of a Bar's cells holds a time.
func (t *Timeline) Cell(at time.Time, width int) int { return t.cell(momentOf(at), width) }

func (t *Timeline) cell(at moment, width int) int {
	return int((min(max(at, t.start), t.end) - t.start) * moment(width) / (t.end - t.start + 1))
}
