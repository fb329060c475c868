package recording

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/storage/xdg"
)

// Dir is where automatic recordings are kept. It may not exist yet.
func Dir() (string, error) {
	state, err := xdg.StateDir()
	return filepath.Join(state, "recordings"), err
}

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
	var files []string
	for _, path := range paths {
		if info, err := os.Stat(path); err != nil || !info.IsDir() {
			files = append(files, path)
			continue
		}
		entries, err := os.ReadDir(path)
		if err != nil {
			return nil, err
		}
		before := len(files)
		for _, entry := range entries {
			file := filepath.Join(path, entry.Name())
			if info, err := os.Stat(file); err == nil && info.Mode().IsRegular() && info.Size() > 0 && strings.HasSuffix(file, extension) {
				files = append(files, file)
			}
		}
		if len(files) == before {
			return nil, fmt.Errorf("there are no recordings (*%s) in %s", extension, path)
		}
	}
	return files, nil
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
