package recording

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/storage/files"
)

const (
	// DefaultCap is the disk space above which the oldest automatic recordings are pruned.
	DefaultCap = 1 << 30
	// LeastCap is the smallest cap that leaves room for a useful recording.
	LeastCap = 1 << 20
	// spared is how long a recording is kept whatever the cap, unless that is strict.
	spared = 7 * 24 * time.Hour

	extension = ".jsonl.zst"
	private   = 0o600
)

// segmentName captures what the segments of one run share: its start and its ID.
var segmentName = regexp.MustCompile(`^(\d{8}T\d{6}Z-[0-9a-f]{8})-\d{4,}\.jsonl\.zst$`)

func createSegment(dir string, began time.Time, run string, segment int) (*os.File, error) {
	name := fmt.Sprintf("%s-%s-%04d%s", began.UTC().Format("20060102T150405Z"), run, segment, extension)
	return os.OpenFile(filepath.Join(dir, name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, private)
}

// createNamed makes night.jsonl.zst or, where that exists, night-2.jsonl.zst and so on.
// A device or a pipe has nothing to overwrite, and is written as it is.
func createNamed(path string) (*os.File, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return nil, fmt.Errorf("%s is a directory", path)
	} else if err == nil && info.Mode()&(fs.ModeCharDevice|fs.ModeNamedPipe) != 0 {
		return os.OpenFile(path, os.O_WRONLY|syscall.O_NONBLOCK, 0)
	}
	suffix := filepath.Ext(path)
	if strings.HasSuffix(path, extension) {
		suffix = extension
	}
	for name, number := path, 2; ; number++ {
		f, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, private)
		if !errors.Is(err, fs.ErrExist) {
			return f, err
		}
		name = fmt.Sprintf("%s-%d%s", strings.TrimSuffix(path, suffix), number, suffix)
	}
}

func isRegular(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// segmentsIn lists the files in dir that are named like automatic recordings, in the order of their names.
func segmentsIn(dir string) ([]fs.FileInfo, error) {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var segments []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && info.Mode().IsRegular() && segmentName.MatchString(entry.Name()) {
			segments = append(segments, info)
		}
	}
	return segments, nil
}

// Size formats a number of bytes.
func Size(bytes int64) string {
	value, units := float64(bytes), []string{"KiB", "MiB", "GiB"}
	if bytes < 1<<10 {
		return fmt.Sprintf("%d B", bytes)
	}
	for value /= 1 << 10; value >= 1<<10 && len(units) > 1; value /= 1 << 10 {
		units = units[1:]
	}
	return fmt.Sprintf("%.1f %s", value, units[0])
}

// Dir is where automatic recordings are kept. It may not exist yet.
func Dir() (string, error) { return files.State("recordings") }

// Run is the segments that one process recorded automatically.
type Run struct {
	Paths []string
	Size  int64
	// Written is when its last segment was last written.
	Written time.Time
}

// Pattern names the run's files to a shell: its one path, or a glob.
func (r Run) Pattern() string {
	if len(r.Paths) == 1 {
		return r.Paths[0]
	}
	return filepath.Join(filepath.Dir(r.Paths[0]), runOf(r.Paths[0])+"-*"+extension)
}

func runOf(path string) string { return segmentName.FindStringSubmatch(filepath.Base(path))[1] }

// List returns the automatic recordings in dir, by when they were last written, oldest first.
func List(dir string) ([]Run, error) {
	segments, err := segmentsIn(dir)
	if err != nil {
		return nil, fmt.Errorf("cannot list recordings: %w", err)
	}
	var runs []Run
	previous := ""
	for _, segment := range slices.DeleteFunc(segments, func(info fs.FileInfo) bool { return info.Size() == 0 }) {
		if name := runOf(segment.Name()); name != previous {
			runs, previous = append(runs, Run{}), name
		}
		run := &runs[len(runs)-1]
		run.Paths = append(run.Paths, filepath.Join(dir, segment.Name()))
		run.Size += segment.Size()
		run.Written = segment.ModTime()
	}
	slices.SortStableFunc(runs, func(a, b Run) int { return a.Written.Compare(b.Written) })
	return runs, nil
}

// Recent returns the automatic recordings in dir that were written since a time, and have one of some
// contexts. It passes over what cannot be read, which the command recordings reports.
func Recent(dir string, since time.Time, contexts []string) (paths []string) {
	runs, _ := List(dir)
	for _, run := range runs {
		recent := slices.DeleteFunc(run.Paths, func(path string) bool {
			info, err := os.Stat(path)
			return err != nil || info.ModTime().Before(since)
		})
		if timeline, err := Open(recent...); err == nil {
			if slices.ContainsFunc(timeline.Contexts(), func(context string) bool { return slices.Contains(contexts, context) }) {
				paths = append(paths, recent...)
			}
			timeline.Close()
		}
	}
	return paths
}

// Expand replaces each folder among paths with the recordings in it.
func Expand(paths []string) ([]string, error) {
	var found []string
	for _, path := range paths {
		if info, err := os.Stat(path); err != nil || !info.IsDir() {
			found = append(found, path)
			continue
		}
		entries, err := os.ReadDir(path)
		if err != nil {
			return nil, err
		}
		before := len(found)
		for _, entry := range entries {
			file := filepath.Join(path, entry.Name())
			if info, err := os.Stat(file); err == nil && info.Mode().IsRegular() && info.Size() > 0 && strings.HasSuffix(file, extension) {
				found = append(found, file)
			}
		}
		if len(found) == before {
			return nil, fmt.Errorf("there are no recordings (*%s) in %s", extension, path)
		}
	}
	return found, nil
}

// Latest returns every segment of the run that was written last.
func Latest(dir string) ([]string, error) {
	runs, err := List(dir)
	if err != nil {
		return nil, err
	}
	if len(runs) == 0 {
		return nil, fmt.Errorf("there are no recordings in %s yet: name a file, or run \"kubectl fleet\", which records by default", dir)
	}
	return runs[len(runs)-1].Paths, nil
}

// Find opens files and folders or, without any, every segment of the latest automatic recording.
func Find(paths []string) (*Timeline, error) {
	paths, err := Expand(paths)
	if err == nil && len(paths) == 0 {
		var dir string
		if dir, err = Dir(); err == nil {
			paths, err = Latest(dir)
		}
	}
	if err != nil {
		return nil, err
	}
	return Open(paths...)
}
