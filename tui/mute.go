package tui

import (
	"cmp"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/storage/mutes"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
	"github.com/kubectl-fleet/kubectl-fleet/tui/internal/keys"
	"github.com/kubectl-fleet/kubectl-fleet/tui/internal/text"
)

// muting is what the screen knows of mutes.
type muting struct {
	store *mutes.Store
	// some is set while the store holds a mute, so that a busy board need not ask it of every finding.
	some     bool
	revision int
	problem  error
	// overruled holds the findings that the user unmuted against the configuration, for this run.
	overruled map[string]bool
}

func (u *muting) refresh() {
	revision, problem := u.store.State()
	if u.problem = problem; revision != u.revision {
		u.revision, u.some = revision, len(u.store.List()) > 0
	}
}

func (m *model) muted(f *event.Finding, now time.Time) bool {
	if m.mutes.some && m.mutes.store.Muted(f) {
		return true
	}
	return (f.Muted || m.options.Muted != nil && m.options.Muted(f, now)) && !m.mutes.overruled[f.ID]
}

func (m *model) toggleMute() tea.Cmd {
	f := m.subject().Finding
	switch covering := m.mutes.store.Covering(f); {
	case !m.scene.Muted(f):
		return m.open(newMuteDialog(m.muteScopes(f)))
	case len(covering) == 0:
		m.mutes.overruled[f.ID] = true
		m.say(text.Soft.Of("Unmuted " + f.Object.Path() + " until you quit; the configuration file mutes it"))
		return nil
	default:
		return m.pickMute("Lift which mute of "+f.Object.Path()+"?", covering)
	}
}

func (m *model) openMutes() tea.Cmd {
	return m.pickMute("Mutes; enter lifts one", m.mutes.store.List())
}

func (m *model) needsMutes() string {
	return unless(m.mutes.some, "No mute was made with "+m.keys.Key(keys.Mute)+" or the mute command")
}

func (m *model) pickMute(title string, list []mutes.Mute) tea.Cmd {
	var choices []choice
	for _, mute := range list {
		scope := mute.Scope(m.scene.Name)
		choices = append(choices, choice{name: "until " + muteEnd(mute.Until), about: strings.TrimSuffix(scope+": "+mute.Comment, ": "), run: func() tea.Cmd {
			return m.editMutes("Cannot unmute", "Unmuted "+scope, func(store *mutes.Store) error {
				_, err := store.Lift(mute.ID)
				return err
			})
		}})
	}
	return m.open(newPicker(title, choices))
}

func muteEnd(until time.Time) string { return until.UTC().Format("Jan 2 15:04Z") }

// editMutes writes beside the screen, since it may have to wait for another instance's lock.
func (m *model) editMutes(failure, success string, edit func(*mutes.Store) error) tea.Cmd {
	done, store := make(chan error, 1), m.mutes.store
	m.jobs.running.Go(func() { done <- edit(store) })
	return func() tea.Msg { return m.report(<-done, text.Soft.Of(success), failure) }
}

// muteScope is one thing that a mute could cover.
type muteScope struct {
	mute        mutes.Mute
	what, where string
	covers      int
}

// muteScopes offers the finding, its namespace and its reason, each here and in every cluster.
func (m *model) muteScopes(f *event.Finding) (scopes []muteScope) {
	offer := func(what string, mute mutes.Mute) {
		here, everywhere := muteScope{mute, what, "in " + m.scene.Name(f.Context), 0}, muteScope{mute, what, "in every cluster", 0}
		here.mute.Contexts = []string{f.Context}
		for other := range m.scene.Board.All() {
			if !mute.Selects(other) {
				continue
			}
			if everywhere.covers++; other.Context == f.Context {
				here.covers++
			}
		}
		scopes = append(scopes, here, everywhere)
	}
	offer("this finding", mutes.Mute{Reason: f.Reason, Namespace: f.Object.Namespace, Name: f.Object.Name})
	if f.Object.Namespace != "" {
		offer("namespace "+f.Object.Namespace, mutes.Mute{Namespace: f.Object.Namespace})
	}
	offer("any "+string(f.Reason), mutes.Mute{Reason: f.Reason})
	return scopes
}

// muteDialog asks what to mute. Its field takes how long, and then a comment.
type muteDialog struct {
	menu
	scopes []muteScope
}

func newMuteDialog(scopes []muteScope) *muteDialog {
	d := &muteDialog{scopes: scopes}
	d.menu = menu{dialog{width: 76}, newField(""), "mute", "cancel", func() {}, d.mute}
	return d
}

func (d *muteDialog) terms() (length time.Duration, comment string) {
	comment = strings.TrimSpace(d.value())
	first, rest, _ := strings.Cut(comment, " ")
	length, err := mutes.ParseLength(first)
	if err == nil {
		comment = strings.TrimSpace(rest)
	}
	return cmp.Or(length, mutes.DefaultLength), comment
}

func (d *muteDialog) mute(m *model) tea.Cmd {
	m.close()
	scope := d.scopes[min(d.at, len(d.scopes)-1)]
	length, comment := d.terms()
	scope.mute.Comment = comment
	confirmation := "⊘ Muted " + scope.what + " " + scope.where + " until " + muteEnd(m.clock().Add(length)) + "; " + m.keys.Key(keys.Mutes) + " lists mutes"
	return m.editMutes("Cannot mute", confirmation, func(store *mutes.Store) error {
		_, err := store.Add(scope.mute, length)
		return err
	})
}

func (d *muteDialog) draw(m *model, width, _ int) (text.Box, []text.Line) {
	var rows [][]text.Line
	for _, scope := range d.scopes {
		rows = append(rows, []text.Line{text.Plain.Of(scope.what), text.Plain.Of(scope.where), text.Soft.Of("covers " + words.Count(scope.covers, "finding") + " now")})
	}
	length, comment := d.terms()
	terms := text.Soft.Of("   until " + muteEnd(m.clock().Add(length)))
	if comment == "" {
		terms = text.Cat(terms, text.Faint.Of("; type how long and why, as in: 7d the team knows"))
	}
	body := slices.Concat(d.pick(text.Table(rows, width), width, len(rows)), []text.Line{nil, d.entry(width), terms})
	first := d.scopes[0].mute
	title := "Mute " + string(first.Reason) + " " + event.Ref{Namespace: first.Namespace, Name: first.Name}.Path()
	return text.Box{Title: text.Bold.Of(title)}, body
}
