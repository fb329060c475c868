package journal

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/kubectl-fleet/kubectl-fleet/internal/storage/files"
)

// Journal is a set of entries. Each has a file to itself that is replaced whole, so that a crash
// tears none, and two processes need no lock.
type Journal struct {
	mu sync.Mutex
	// held is nil for a journal on disk.
	held map[string]Entry
}

// User is the user's journal, under XDG_STATE_HOME. Nothing is created until an entry is written.
func User() *Journal { return &Journal{} }

// InMemory is a journal that ends with the process.
func InMemory() *Journal { return &Journal{held: map[string]Entry{}} }

// Write adds or replaces an entry, and returns once it would survive a power cut.
func (j *Journal) Write(entry Entry) error {
	entry.Version = formatVersion
	if j.held != nil {
		j.mu.Lock()
		defer j.mu.Unlock()
		j.held[entry.ID] = entry
		return nil
	}
	if err := writeFile(entry); err != nil {
		return fmt.Errorf("cannot write the journal: %w", err)
	}
	return nil
}

func writeFile(entry Entry) error {
	dir, err := files.State("journal")
	if err != nil {
		return err
	}
	data, err := json.MarshalIndent(entry, "", "  ")
	if err != nil {
		return err
	}
	return files.Replace(filepath.Join(dir, entry.ID+".json"), append(data, '\n'))
}

// Entries returns all that can be read, the newest first, and an error that names what cannot.
func (j *Journal) Entries() ([]Entry, error) {
	entries, err := j.read()
	slices.SortFunc(entries, func(a, b Entry) int { return cmp.Or(b.Time.Compare(a.Time), cmp.Compare(b.ID, a.ID)) })
	return entries, err
}

// Group returns the group that an ID names, with its contexts. With no ID it is that of the latest action that may be
// in effect, in one context or, if none is named, in any. It is empty where there is no such group.
func (j *Journal) Group(id, context string) (group string, contexts []string) {
	// Whoever undoes an entry reports the damage.
	entries, _ := j.Entries()
	if at := slices.IndexFunc(entries, func(e Entry) bool { return e.Undoable() && (context == "" || e.Context == context) }); id == "" && at >= 0 {
		id = entries[at].Group
	}
	for _, e := range entries {
		if id != "" && e.Group == id && !slices.Contains(contexts, e.Context) {
			group, contexts = id, append(contexts, e.Context)
		}
	}
	return group, contexts
}

func (j *Journal) read() ([]Entry, error) {
	if j.held != nil {
		j.mu.Lock()
		defer j.mu.Unlock()
		return slices.Collect(maps.Values(j.held)), nil
	}
	dir, err := files.State("journal")
	if err != nil {
		return nil, err
	}
	listed, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var entries []Entry
	for _, file := range listed {
		id, isEntry := strings.CutSuffix(file.Name(), ".json")
		if !isEntry {
			continue
		}
		entry, problem := readFile(filepath.Join(dir, file.Name()), id)
		if problem == nil {
			entries = append(entries, entry)
		}
		err = errors.Join(err, problem)
	}
	return entries, err
}

func readFile(path, id string) (Entry, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return Entry{}, err
	}
	entry, err := decode(data)
	if err != nil {
		return Entry{}, fmt.Errorf("journal entry %s %w", path, err)
	}
	// The ID becomes a file's name when the entry is next written.
	if entry.ID != id {
		return Entry{}, fmt.Errorf("journal entry %s is not named after its ID, %q", path, entry.ID)
	}
	return entry, nil
}
