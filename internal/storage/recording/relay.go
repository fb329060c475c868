package recording

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/storage/files"
)

// relayKeeps is how long after its last use the relay's file is started afresh. By then every
// follower has read it.
const relayKeeps = time.Hour

// Relay is the path of a file that takes actions made from a shell to the recorders that are
// running, which could not otherwise know of them.
type Relay string

// Target identifies the cluster of an action, which a context's name does not.
type Target struct {
	Server string `json:"server"`
	// UID is that of namespace kube-system, if it could be read.
	UID string `json:"uid,omitempty"`
}

// announcement is one line of the relay.
type announcement struct {
	event.Event
	Target Target `json:"target"`
}

// UserRelay is the Relay in the user's state directory.
func UserRelay() (Relay, error) {
	path, err := files.State("shell-actions.jsonl")
	return Relay(path), err
}

// Announce tells every follower of an action, or of its outcome.
func (r Relay) Announce(action event.Action, target Target) error {
	encoded, err := json.Marshal(announcement{scrub(event.Event{Time: event.Stamp(time.Now()), Type: event.TypeAction, Action: &action}), target})
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(string(r)), 0o700); err != nil {
		return err
	}
	if info, err := os.Stat(string(r)); err == nil && time.Since(info.ModTime()) > relayKeeps {
		_ = os.Remove(string(r)) // If it stays, it is appended to.
	}
	f, err := os.OpenFile(string(r), os.O_WRONLY|os.O_CREATE|os.O_APPEND, private)
	if err != nil {
		return err
	}
	// The first line break ends whatever a killed writer left unfinished.
	_, err = f.WriteString("\n" + string(encoded) + "\n")
	return errors.Join(err, f.Close())
}

// Follow hands publish the actions that are announced after since, until ctx ends.
func (r Relay) Follow(ctx context.Context, since time.Time, publish func(event.Event, Target)) {
	var size int64
	var modified time.Time
	published := map[string]bool{}
	for ticks := time.Tick(flushInterval); ; {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		}
		info, err := os.Stat(string(r))
		if err != nil || info.Size() == size && info.ModTime().Equal(modified) {
			continue
		}
		size, modified = info.Size(), info.ModTime()
		for _, e := range r.read() {
			if key := e.Action.ID + " " + string(e.Action.Outcome); !e.Time.Before(event.Stamp(since)) && !published[key] {
				published[key] = true
				publish(e.Event, e.Target)
			}
		}
	}
}

func (r Relay) read() []announcement {
	text, _ := files.Read(string(r), 64<<20) // A relay that cannot be read announces nothing.
	var actions []announcement
	for line := range bytes.Lines(text) {
		var e announcement
		if json.Unmarshal(line, &e) == nil && kindOf(e.Event) == Actions {
			actions = append(actions, e)
		}
	}
	return actions
}
