package recording

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// folderIDFile outlasts a recorder's restarts, which its host name and process do not.
const folderIDFile = ".folder-id"

// folderID makes the folder if it must. Its path identifies the user's own. Recorders on many machines
// have the same path, so a shared folder also gets a random seed.
func folderID(dir string, shared bool) (string, error) {
	dir, err := filepath.Abs(dir)
	if err == nil {
		err = os.MkdirAll(dir, 0o700)
	}
	var seed []byte
	if path := filepath.Join(dir, folderIDFile); err == nil && shared {
		if seed, err = os.ReadFile(path); errors.Is(err, fs.ErrNotExist) || err == nil && len(seed) == 0 {
			seed = []byte(rand.Text())
			err = os.WriteFile(path, seed, private)
		}
	}
	sum := sha256.Sum256(append(seed, dir...))
	return hex.EncodeToString(sum[:8]), err
}

// prune removes the oldest segments that are ours and were written before a time, while all take more
// than limit. It returns what they still take, and how much of that it passed over as not ours.
func prune(dir string, ours func(header) bool, limit int64, before time.Time) (used, foreign int64) {
	segments, _ := segmentsIn(dir) // A directory that cannot be read shows when it is written to.
	slices.SortStableFunc(segments, func(a, b fs.FileInfo) int { return a.ModTime().Compare(b.ModTime()) })
	for _, segment := range segments {
		used += segment.Size()
	}
	for _, segment := range segments {
		if used <= limit || !segment.ModTime().Before(before) {
			break
		}
		path := filepath.Join(dir, segment.Name())
		switch h, idle := inspect(path); {
		case idle && !ours(h):
			foreign += segment.Size()
		case idle && os.Remove(path) == nil:
			used -= segment.Size()
		}
	}
	return used, foreign
}

// inspect reads a file's header, and reports whether nobody is writing or replaying it.
func inspect(path string) (h header, idle bool) {
	f, err := os.Open(path)
	if err != nil {
		return h, false
	}
	defer f.Close()
	return firstHeader(f), tryLock(f, exclusive)
}

// wroteHere is false for a file that the user named, and for a copy from elsewhere. A file from a
// release that noted no folder counts as written here only in the user's own folder of recordings.
func (o *output) wroteHere(h header) bool {
	return h.Automatic && (h.Folder == "" && !o.shared || h.Folder != "" && h.Folder == o.header.Folder)
}

func (o *output) prune() {
	if o.dir == "" {
		return
	}
	notice := ""
	limit, before, kept := o.options.Cap, time.Now().Add(-spared), "recordings of the last 7 days"
	if o.options.StrictCap {
		limit, before, kept = limit-o.options.SegmentSize, lastMoment.time(), "recordings that are open"
	}
	switch used, foreign := prune(o.dir, o.wroteHere, limit, before); {
	case foreign > o.options.Cap/2:
		notice = fmt.Sprintf("files in %s that this recorder did not write take %s of the cap of %s, and are never pruned; move them away", o.dir, Size(foreign), Size(o.options.Cap))
	case used > o.options.Cap:
		notice = fmt.Sprintf("%s take %s, over the cap of %s", kept, Size(used), Size(o.options.Cap))
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	o.overCap = notice
}
