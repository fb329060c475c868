package engine

import (
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
)

const (
	// SteadySpell is how long a finding must have been milder before its severity falls.
	SteadySpell = 10 * time.Second
	// A rule's timestamp that is older than longAgo cannot be the start of what we have just watched begin.
	longAgo = time.Hour
)

// level is how bad a finding is.
type level struct{ severity, affected int }

func levelOf(f *event.Finding) level { return level{f.Severity.Rank(), f.Figures.Affected} }

func (l level) exceeds(other level) bool {
	return l.severity > other.severity || l.severity == other.severity && l.affected > other.affected
}

// Recurs says that the symptom comes and goes, as a crash loop does, so that seeing it appear does not make it new.
func (j *Judgement) Recurs() { j.recurs = true }

// stirredAt is when we watched the subject stop being quiet. It is zero if it was not quiet when we first looked.
func (j *Judgement) stirredAt() time.Time {
	if !j.before.quiet() {
		return j.before.stirred
	}
	if j.work.sweeping || !j.Watching(j.rule.Needs...) {
		return time.Time{}
	}
	return j.Now()
}

// quiet reports whether the last run found nothing, and waited for nothing.
func (r *record) quiet() bool { return r == &noRecord || r.idle }

// date sets Since on a finding that opens. Old must be proved, by the rule's timestamps or by what we watched.
func (j *Judgement) date(f *event.Finding) {
	now, longestWait := j.Now(), 2*j.Options().Grace
	stirred := j.stirredAt()
	sawBegin := !stirred.IsZero() && now.Sub(stirred) <= longestWait
	switch {
	case f.Since.After(now):
		f.Since = now
	case f.Since.IsZero() && sawBegin:
		f.Since = stirred
	case f.Since.IsZero():
		// With no record of its start, it is news only if every wait that began before we looked is over.
		f.Since, f.SinceUnknown = now, j.Saved() || j.work.sweeping || now.Sub(WatchedSince(j.Cluster, j.rule.Needs...)) <= longestWait
	case sawBegin && stirred.Sub(f.Since) > longAgo && stirred.Sub(WatchedSince(j.Cluster)) > time.Minute && !j.recurs && !j.rule.ReadsPeers && f.CausedBy == "":
		f.Since = stirred
	}
	f.Estimated = f.Estimated || f.SinceUnknown || j.Saved() || f.Since.Before(j.steadySince)
	f.Since = event.Stamp(f.Since)
}

// redate sets Since on a finding that stays open. Getting worse starts the clock again.
func (j *Judgement) redate(f, known *event.Finding, open *entry) {
	now, proved, was := j.Now(), f.Since, levelOf(known)
	if !open.worst.exceeds(was) {
		open.worst, open.worstAt = was, now
	}
	onset := event.OneOnset
	if known.Severity == event.Info {
		// The end of a grace period is no news of its own.
		onset = longAgo
	}
	// What swings between two levels is no worse each time.
	worse := levelOf(f).exceeds(was) && (levelOf(f).exceeds(open.worst) || now.Sub(open.worstAt) > flapWindow)
	f.Since, f.Estimated, f.SinceUnknown = known.Since, known.Estimated, known.SinceUnknown
	restarts := worse && f.Severity != event.Info && (now.Sub(known.Since) > onset || known.SinceUnknown && known.Severity != event.Info)
	anew := !proved.After(now) && proved.Sub(known.Since) > onset
	switch {
	case restarts && j.Watching():
		f.Since, f.Estimated, f.SinceUnknown = event.Stamp(now), false, false
	case restarts && anew, anew && !j.recurs && !proved.After(j.steadySince), known.SinceUnknown && !proved.IsZero() && !proved.After(now):
		// It is proved to have got worse or begun again while we were away, or the proof of its age has arrived.
		f.Since, f.Estimated, f.SinceUnknown = event.Stamp(proved), true, false
	case restarts:
		// It got worse while we were away, and nothing says when.
		f.Since, f.Estimated, f.SinceUnknown = event.Stamp(now), true, true
	}
	if restarts {
		open.worst, open.worstAt = levelOf(f), now
	}
}

// steady lets severity rise at once, and fall only after a steady spell.
func (j *Judgement) steady(f *event.Finding, open *entry) {
	known := open.finding
	if known == nil || j.Saved() || f.Severity.Rank() >= known.Severity.Rank() {
		open.milderSince = time.Time{}
		return
	}
	if open.milderSince.IsZero() {
		open.milderSince = j.Now()
	}
	switch {
	case j.Passed(open.milderSince.Add(min(SteadySpell, j.Options().Grace))):
		open.milderSince = time.Time{}
	case f.Figures == known.Figures && known.CausedBy == f.CausedBy && open.clearedAt.IsZero():
		// Nothing has improved but the explanation, which would otherwise flicker.
		*f = *known
	default:
		f.Severity = known.Severity
	}
}
