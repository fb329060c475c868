package status

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/model/board"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
)

// These keep one backlog, or one bad image, from burying the other findings. The wide form has no limits.
const (
	mostHeadlines = 8
	mostEffects   = 20
	mostImpacts   = 6
	// Of the findings that share a reason and a cause, mostAlike are listed and mostExplained explained.
	mostAlike     = 12
	mostExplained = 4
)

// tableMargin is where the REASON column starts.
const tableMargin = "            "

func (t *text) findings() {
	if t.Board.Open() == 0 {
		return
	}
	problems := t.triage().Problems(t.Board)
	t.news = slices.ContainsFunc(problems, func(i board.Incident) bool { return i.Tier == board.Recent && i.Severity != event.Info })
	t.headlines(problems)
	t.rows = []row{header("SEVERITY  ", "REASON", "CONTEXT", "OBJECT", "AGE", "CAUSE")}
	for _, group := range t.groups(problems) {
		t.addGroup(group)
	}
	t.gap()
	t.table(t.rows)
	if t.estimated {
		t.line(span{"~ estimated from the cluster's timestamps", faint})
	}
	if t.ageless {
		t.line(span{"? nothing shows when it began, so it may be new", faint})
	}
}

// headlines tells the incidents, if any has more to it than its row. A lone finding is then among them, or
// a lesser incident would seem to be all there is.
func (t *text) headlines(problems []board.Incident) {
	problems = slices.DeleteFunc(slices.Clone(problems), func(i board.Incident) bool { return i.ID == "" || t.inBackground(i.Tier) })
	if !slices.ContainsFunc(problems, func(i board.Incident) bool { return i.Size() > 1 || len(i.HealthyIn) > 0 }) {
		return
	}
	t.gap()
	for n, incident := range problems {
		if n == mostHeadlines && !t.Wide {
			t.line(span{"  and " + words.Count(len(problems)-n, "more incident"), faint})
			return
		}
		mark, parts := severityMark(incident.Severity), incident.Parts(t.name)
		t.paragraph("", span{mark.text + " ", mark.tone}, span{parts.String(), bold})
		if parts.Impact != "" {
			t.impact(incident.Impact())
		}
	}
}

func (t *text) impact(rows []board.Impact) {
	shown := t.limit(len(rows), mostImpacts)
	if shown == len(rows)-1 {
		shown++
	}
	for _, row := range rows[:shown] {
		t.paragraph("    ", span{text: t.name(row.Context) + " " + row.Object.Path() + ": "}, span{text: row.Prospect(t.Now, t.name)})
	}
	t.more("    ", len(rows)-shown)
}

func (t *text) inBackground(tier board.Tier) bool {
	return !t.Wide && (tier == board.Muted || tier == board.Chronic && t.news)
}

// groups brings together the problems of one finding that share their rank, reason and cause.
func (t *text) groups(problems []board.Incident) [][]board.Incident {
	type likeness struct {
		rank   int
		reason event.Reason
		cause  event.FindingCause
		// apart is set for a problem of several findings, which is like no other.
		apart *event.Finding
	}
	return words.Group(problems, func(problem board.Incident) likeness {
		if problem.Size() > 1 {
			return likeness{apart: problem.Root}
		}
		return likeness{rank: t.triage().Rank(problem.Lead), reason: problem.Root.Reason, cause: problem.Root.Cause}
	})
}

func (t *text) addGroup(group []board.Incident) {
	listed, contexts := 0, []string{}
	for n, problem := range group {
		// An effect whose cause has ended has no row to stand under.
		tops := slices.DeleteFunc(problem.Findings(), func(f *event.Finding) bool { return t.Board.Root(f) != f })
		for i, f := range tops {
			switch listed++; {
			case listed > mostAlike && !t.Wide:
				contexts = append(contexts, t.name(f.Context))
			case i == 0 && n < mostExplained:
				t.addTree(f, "", "", explained)
			case listed <= mostExplained:
				t.addTree(f, "", "", withFix)
			default:
				t.addTree(f, "", "", rowOnly)
			}
		}
	}
	if more := len(contexts); more > 0 {
		slices.Sort(contexts)
		like := "like these"
		if cause := group[0].Root.Cause; cause != "" {
			like += " (" + string(cause) + ")"
		}
		t.addNote(fmt.Sprintf("and %d more %s in %s; -o wide lists them", more, like, words.ListAtMost(slices.Compact(contexts), 3)))
	}
}

func (t *text) addNote(note string) {
	t.rows = append(t.rows, row{below: func() { t.line(span{tableMargin + note, faint}) }})
}

// detail is how much the short form says under a row.
type detail int

const (
	rowOnly detail = iota
	withFix
	explained
)

// addTree adds f after branch, and its effects after stem.
func (t *text) addTree(f *event.Finding, branch, stem string, says detail) {
	// In a cycle of causes each finding is its own root.
	effects := t.triage().Sort(slices.DeleteFunc(t.Board.Effects(f.ID), func(effect *event.Finding) bool { return t.Board.Root(effect) == effect }))
	margin := stem + "  "
	if len(effects) > 0 {
		margin = stem + "│ "
	}
	t.addRow(f, branch, margin, says)
	for i, effect := range effects {
		// An effect that has its own action is explained like a cause.
		if says = rowOnly; len(effect.Actions) > 0 {
			says = explained
		}
		switch left := len(effects) - i; {
		case left == 1:
			t.addTree(effect, stem+"└ ", stem+"  ", says)
		case i == mostEffects && !t.Wide:
			t.addNote(fmt.Sprintf("%s└ and %d more; -o wide lists them", stem, left))
			return
		default:
			t.addTree(effect, stem+"├ ", stem+"│ ", says)
		}
	}
}

func (t *text) addRow(f *event.Finding, branch, margin string, says detail) {
	mark := severityMark(f.Severity)
	severity, body := span{mark.text + " " + string(f.Severity), mark.tone}, plain
	cause := cmp.Or(f.Brief, f.Summary)
	if f.Count > 1 {
		cause += fmt.Sprintf(" (×%d)", f.Count)
	}
	if c := t.Board.Cluster(f.Context); c != nil && !c.State.Seen() {
		cause, body = cause+" (as last seen)", faint
	}
	tier := t.triage().Tier(f)
	switch {
	case tier == board.Muted:
		cause, body, severity.tone = cause+" (muted)", faint, faint
	case tier == board.Chronic && t.news:
		cause, body = cause+" (chronic)", faint
	}
	lasted := age(f, t.Board.Age(f, t.Now))
	t.estimated, t.ageless = t.estimated || f.Estimated && !f.SinceUnknown, t.ageless || f.SinceUnknown
	r := row{cells: []span{severity, {branch + string(f.Reason), body}, {t.name(f.Context), body},
		{f.Object.Short(), body}, {lasted, body}, {cause, body}}}
	switch {
	case !t.Wide && (t.inBackground(tier) || f.Severity == event.Info):
	case t.Wide || says == explained:
		r.below = func() { t.explain(f, tableMargin+margin) }
	case says == withFix:
		r.below = func() { t.fixes(f, tableMargin+margin) }
	}
	t.rows = append(t.rows, r)
}

func age(f *event.Finding, lasted time.Duration) string {
	switch {
	case f.SinceUnknown:
		return "?"
	case f.Estimated:
		return "~" + words.Age(lasted)
	}
	return words.Age(lasted)
}
