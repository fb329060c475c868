package engine

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
)

// Judgement is one run of a rule on one subject. It is valid only during that run.
type Judgement struct {
	*Cluster
	rule *Rule
	// place is the rule's in Engine.rules.
	place int
	key   kinds.Key
	// before is the subject's record, and is empty if it has none. after gathers the new one, in lists that are reused.
	before *record
	after  struct {
		outcome
		rarities
	}
	wake     time.Time
	reported []event.Finding
	tracking bool
	recurs   bool
	holding  bool
	deferred bool
	holds    []event.Reason
}

var noRecord = record{rarities: &rarities{}}

func (j *Judgement) run(c *Cluster, place int, key kinds.Key) {
	j.Cluster, j.rule, j.place, j.key, j.holding, j.recurs, j.deferred = c, c.engine.rules[place], place, key, false, false, false
	j.before = cmp.Or(c.records[place][key], &noRecord)
	if j.Sees(key.Namespace, j.rule.Needs...) {
		j.tracking = true
		j.rule.Judge(j, key)
		j.tracking = false
	}
	// Nearly every run is on a healthy subject, and leaves nothing to file or to clear.
	if j.before != &noRecord || len(j.reported)+len(j.holds) > 0 || j.needsRecord() {
		j.conclude()
		clear(j.reported)
		j.after.reset()
		j.after.rarities, j.reported, j.holds, j.wake = rarities{}, j.reported[:0], nil, time.Time{}
	}
}

// Report states a finding, and has its facts word it. Its ID, pane and context are filled in. Since
// is on our clock, and is set only to what is proved.
func (j *Judgement) Report(f event.Finding, facts Facts) {
	if j.rule.ReadsPeers && !j.HasFinding() && j.awaitsFleet() {
		j.deferred = true
		return
	}
	t := facts.Word(j.Kubectl)
	f.Brief, f.Summary, f.Evidence, f.Inferred, f.Advice, f.Check, f.Fix = t.Brief, t.Summary, t.Evidence, t.Inferred, t.Advice, t.Check, t.Fix
	if !slices.Contains(j.rule.Reasons, f.Reason) {
		panic(fmt.Sprintf("the rule %s reports %q, and does not declare it", j.rule.Name, f.Reason))
	}
	j.reported = append(j.reported, f)
}

// Failing reports whether, as far as this run has come, the subject has a finding above info.
func (j *Judgement) Failing() bool {
	return slices.ContainsFunc(j.reported, func(f event.Finding) bool { return f.Severity != event.Info }) ||
		slices.ContainsFunc(j.holds, func(reason event.Reason) bool { return j.Alarmed(reason) })
}

// Reported is what this run has reported so far. It must not be modified.
func (j *Judgement) Reported() []event.Finding { return j.reported }

// Emit sends a conclusion that is no finding.
func (j *Judgement) Emit(e event.Event) { j.engine.emit(e) }

// Opened returns this rule's open finding on the subject with one of these reasons, or nil.
func (j *Judgement) Opened(reasons ...event.Reason) *event.Finding {
	for _, open := range j.before.findings {
		if open.clearedAt.IsZero() && slices.Contains(reasons, open.finding.Reason) {
			return open.finding
		}
	}
	return nil
}

// HasFinding reports whether the rule has any open on the subject.
func (j *Judgement) HasFinding() bool { return len(j.before.findings) > 0 }

// Alarmed reports whether that finding is open, and above info.
func (j *Judgement) Alarmed(reasons ...event.Reason) bool {
	open := j.Opened(reasons...)
	return open != nil && open.Severity != event.Info
}

// Suspect says that the subject may be about to get a finding, so that `status` waits for the answer.
func (j *Judgement) Suspect(doubt string) { j.after.doubt = doubt }
