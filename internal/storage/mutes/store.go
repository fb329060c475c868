package mutes

import (
	"crypto/rand"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/storage/files"
)

// recheck is how long the file is trusted not to have changed. No timer runs: a reader looks again.
const recheck = time.Second

// Store holds the mutes that are in force by the wall clock, whatever time a recording or a dump is
// of. It is safe for concurrent use.
type Store struct {
	// path is empty for a store in memory.
	path    string
	matcher Matcher

	mu       sync.Mutex
	active   []entry
	revision int
	checked  time.Time
	read     os.FileInfo
	problem  error
	report   func(error)
	// verdicts holds what Muted said under the revision verdictsOf, since the screen asks about every finding at each key.
	verdicts   map[subject]bool
	verdictsOf int
}

const mostVerdicts = 100_000

// subject is all that a mute selects by.
type subject struct {
	id, context, namespace, name string
	reason                       event.Reason
}

type entry struct {
	Mute
	selector Selector
	// severity is that of its one finding, when this process first saw that muted.
	severity event.Severity
}

// User is the user's store, under XDG_STATE_HOME. Nothing is created until a mute is added.
func User(matcher Matcher) (*Store, error) {
	path, err := files.State("mutes.json")
	if err != nil {
		return nil, err
	}
	return &Store{path: path, matcher: matcher}, nil
}

// InMemory is a store that ends with the process. Its contexts are plain names.
func InMemory() *Store {
	return &Store{matcher: func(names []string) func(string) bool {
		return func(context string) bool { return slices.Contains(names, context) }
	}}
}

// OnDamage has report called whenever the file is found damaged anew. It must not call the Store.
func (s *Store) OnDamage(report func(error)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.report = report
}

// State returns a number that changes whenever the mutes do, and why the file cannot be read, if so.
func (s *Store) State() (revision int, problem error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.refresh()
	return s.revision, s.problem
}

// refresh takes in what other instances wrote, and drops what has ended.
func (s *Store) refresh() {
	if time.Since(s.checked) < recheck {
		return
	}
	s.checked = time.Now()
	if s.path != "" {
		s.reread()
	}
	held := len(s.active)
	if s.active = slices.DeleteFunc(s.active, func(e entry) bool { return !s.checked.Before(e.Until) }); len(s.active) != held {
		s.revision++
	}
}

func (s *Store) reread() {
	info, _ := os.Stat(s.path) // reading it says what is wrong
	unchanged := info == nil && s.read == nil || os.SameFile(info, s.read) && info.ModTime().Equal(s.read.ModTime()) && info.Size() == s.read.Size()
	if unchanged && s.revision > 0 {
		return
	}
	var mutes []Mute
	mutes, s.problem = readFile(s.path)
	s.read = info
	s.hold(mutes)
	if s.problem != nil && s.report != nil {
		s.report(s.problem)
	}
}

func (s *Store) hold(mutes []Mute) {
	severities := map[string]event.Severity{}
	for _, e := range s.active {
		severities[e.ID] = e.severity
	}
	s.active = nil
	for _, mute := range mutes {
		s.active = append(s.active, entry{mute, mute.Selector(s.matcher), severities[mute.ID]})
	}
	s.revision++
}

func (e *entry) covers(f *event.Finding) bool {
	return e.selector.Selects(f) && (e.Finding == "" || !e.outgrownBy(f))
}

// outgrownBy reports whether a finding has become more severe since it was muted. A process that did
// not see it before can tell from Since, which moves forward when things get worse.
func (e *entry) outgrownBy(f *event.Finding) bool {
	if e.severity == "" {
		if f.Severity == event.Critical && !f.SinceUnknown && f.Since.After(e.Created) {
			return true
		}
		e.severity = f.Severity
	}
	return f.Severity.Rank() > e.severity.Rank()
}

// Muted reports whether any mute covers a finding.
func (s *Store) Muted(f *event.Finding) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.refresh(); len(s.active) == 0 {
		return false
	}
	if s.verdicts == nil || s.verdictsOf != s.revision || len(s.verdicts) > mostVerdicts {
		s.verdicts, s.verdictsOf = map[subject]bool{}, s.revision
	}
	key := subject{f.ID, f.Context, f.Object.Namespace, f.Object.Name, f.Reason}
	muted, known := s.verdicts[key]
	if known {
		return muted
	}
	steady := true
	for i := 0; i < len(s.active) && !muted; i++ {
		// Whether a mute by ID holds depends on the severity too.
		muted, steady = s.active[i].covers(f), steady && (f.ID == "" || s.active[i].Finding != f.ID)
	}
	if steady {
		s.verdicts[key] = muted
	}
	return muted
}

// Covering returns the mutes that cover a finding.
func (s *Store) Covering(f *event.Finding) []Mute {
	return s.where(func(e *entry) bool { return e.covers(f) })
}

// List returns the mutes, oldest first.
func (s *Store) List() []Mute { return s.where(func(*entry) bool { return true }) }

func (s *Store) where(wanted func(*entry) bool) (mutes []Mute) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.refresh()
	for i := range s.active {
		if wanted(&s.active[i]) {
			mutes = append(mutes, s.active[i].Mute)
		}
	}
	return mutes
}

// Add starts a mute that lasts for length, and returns it with its ID and times.
func (s *Store) Add(mute Mute, length time.Duration) (Mute, error) {
	const idLength = 6
	mute.ID, mute.Created = strings.ToLower(rand.Text()[:idLength]), event.Stamp(time.Now())
	mute.Until = mute.Created.Add(length)
	if err := mute.check(); err != nil {
		return Mute{}, err
	}
	return mute, s.edit(func(mutes []Mute) ([]Mute, error) { return append(mutes, mute), nil })
}

// Lift ends the mutes with these IDs, or those of the findings with these IDs: all of them, or none.
func (s *Store) Lift(ids ...string) (lifted []Mute, err error) {
	err = s.edit(func(mutes []Mute) (kept []Mute, _ error) {
		for _, id := range ids {
			if id == "" || !slices.ContainsFunc(mutes, func(m Mute) bool { return m.ID == id || m.Finding == id }) {
				return nil, fmt.Errorf("no mute has the ID %q", id)
			}
		}
		for _, mute := range mutes {
			if slices.Contains(ids, mute.ID) || slices.Contains(ids, mute.Finding) {
				lifted = append(lifted, mute)
			} else {
				kept = append(kept, mute)
			}
		}
		return kept, nil
	})
	return lifted, err
}

func (s *Store) edit(change func([]Mute) ([]Mute, error)) error {
	if s.path == "" {
		return s.editMemory(change)
	}
	err := editFile(s.path, func(mutes []Mute) ([]Mute, error) {
		return change(slices.DeleteFunc(mutes, func(m Mute) bool { return !time.Now().Before(m.Until) }))
	})
	s.mu.Lock()
	defer s.mu.Unlock()
	s.checked, s.read = time.Time{}, nil
	return err
}

func (s *Store) editMemory(change func([]Mute) ([]Mute, error)) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	var mutes []Mute
	for _, e := range s.active {
		mutes = append(mutes, e.Mute)
	}
	mutes, err := change(mutes)
	if err == nil {
		s.hold(mutes)
	}
	return err
}
