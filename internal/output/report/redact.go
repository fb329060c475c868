package report

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/reasons"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
)

// The words that pass through redaction. Any other word in their place could be a name.
var (
	plainKinds, plainResources = kindNames()

	plainActions  = []string{event.PinZone, event.Rollback, event.ReExport, event.Undo}
	plainOutcomes = []event.Outcome{event.Applied, event.Recovered, event.Unrecovered, event.Failed}
	plainStates   = []event.State{event.Connecting, event.Live, event.Partial, event.Stale, event.Unreachable, event.LoginNeeded, event.Removed}
	// causeWord is the form of our words for causes. No Kubernetes name has it.
	causeWord = regexp.MustCompile(`^([A-Z][A-Za-z0-9]*)?$`)
)

// kindNames gives the declared kinds, and those that a finding may name though they are not read.
func kindNames() (names, plurals []string) {
	names = []string{"Endpoints", "Zone", "NodeGroup", "DaemonSet", "ReplicaSet", "Job", "CronJob"}
	for _, info := range &kinds.Resources {
		names, plurals = append(names, info.Kind), append(plurals, info.Plural)
	}
	return names, append(plurals, "daemonsets", "replicasets")
}

// redactor builds each event anew from numbers, times, known words and aliases. Nothing is copied
// by default, so a field that is added to Events later cannot leak.
type redactor struct {
	aliases map[string]map[string]string
}

func newRedactor(contexts []string) *redactor {
	r := &redactor{aliases: map[string]map[string]string{}}
	for _, context := range contexts {
		r.context(context)
	}
	return r
}

// alias numbers names as they come. No Kubernetes name has an underscore, so none is mistaken for one.
func (r *redactor) alias(family, name string) string {
	if name == "" {
		return ""
	}
	if r.aliases[family] == nil {
		r.aliases[family] = map[string]string{}
	}
	known := r.aliases[family]
	if known[name] == "" {
		known[name] = fmt.Sprintf("%s_%d", family, len(known)+1)
	}
	return known[name]
}

func (r *redactor) context(name string) string { return r.alias("cluster", name) }

func plain[Word ~string](r *redactor, word Word, known []Word) Word {
	if slices.Contains(known, word) {
		return word
	}
	return Word(r.alias("other", string(word)))
}

func plainCause[Word ~string](r *redactor, word Word) Word {
	if causeWord.MatchString(string(word)) {
		return word
	}
	return plain(r, word, nil)
}

func (r *redactor) event(e event.Event) event.Event {
	out := event.Event{Time: e.Time, Type: e.Type}
	switch e.Type {
	case event.Opened, event.Changed, event.Resolved:
		out.Finding = r.finding(e.Finding)
	case event.TypeCluster:
		out.Cluster = r.cluster(e.Cluster)
	case event.TypeLag:
		out.Lag = &event.Lag{Context: r.context(e.Lag.Context), Start: e.Lag.Start, Histogram: e.Lag.Histogram}
	case event.TypeAction:
		a := e.Action
		out.Action = &event.Action{ID: r.alias("action", a.ID), Name: plain(r, a.Name, plainActions), Context: r.context(a.Context),
			Object: r.ref(a.Object), Started: a.Started, Outcome: plain(r, a.Outcome, plainOutcomes)}
	case event.TypeService:
		s, ref := e.Service, r.ref(e.Service.Ref())
		out.Service = &event.Service{Context: r.context(s.Context), Namespace: ref.Namespace, Name: ref.Name, Ready: s.Ready, Desired: s.Desired,
			LastRollout: s.LastRollout, Unknown: s.Unknown}
		for _, image := range s.Images {
			out.Service.Images = append(out.Service.Images, r.alias("value", image))
		}
	case event.TypeNote:
		out.Note = &event.Note{}
	}
	return out
}

func (r *redactor) ref(ref event.Ref) event.Ref {
	family := "object"
	switch {
	case isService(ref.Kind):
		family = "service"
	case ref.Kind == "PersistentVolumeClaim":
		family = "claim"
	case slices.Contains(plainKinds, ref.Kind):
		family = strings.ToLower(ref.Kind)
	}
	return event.Ref{Kind: plain(r, ref.Kind, plainKinds), Namespace: r.alias("namespace", ref.Namespace), Name: r.alias(family, ref.Name)}
}

func (r *redactor) cluster(c *event.Cluster) *event.Cluster {
	out := &event.Cluster{Context: r.context(c.Context), State: plain(r, c.State, plainStates), Cause: plainCause(r, c.Cause),
		Server: r.alias("server", c.Server), SameAs: r.context(c.SameAs)}
	for _, gap := range c.Gaps {
		out.Gaps = append(out.Gaps, event.Gap{Resource: plain(r, gap.Resource, plainResources), Reason: plainCause(r, gap.Reason)})
	}
	return out
}

func (r *redactor) finding(f *event.Finding) *event.Finding {
	out := &event.Finding{
		ID: r.alias("finding", f.ID), CausedBy: r.alias("finding", f.CausedBy), ReplacedBy: r.alias("finding", f.ReplacedBy),
		Context: r.context(f.Context), Object: r.ref(f.Object),
		Pane: plain(r, f.Pane, event.Panes[:]), Reason: plain(r, f.Reason, reasons.All()),
		Severity: plain(r, f.Severity, event.Severities),
		Since:    f.Since, Estimated: f.Estimated, SinceUnknown: f.SinceUnknown, Shared: r.alias("culprit", f.Shared), Ended: f.Ended, Deadline: f.Deadline, Count: f.Count, Figures: f.Figures,
		Cause: plainCause(r, f.Cause), Muted: f.Muted, Chronic: f.Chronic, Evidence: []string{}, Actions: []string{},
	}
	if loss := f.Loss; loss.State != "" {
		out.Loss = event.Loss{State: plain(r, loss.State, []event.ImpactState{event.Down, event.Degraded}), Ready: loss.Ready, Desired: loss.Desired,
			Outlook: plain(r, loss.Outlook, []event.Outlook{event.Recovers, event.Stuck, event.OutlookUnknown})}
	}
	for _, c := range f.Changes {
		out.Changes = append(out.Changes, event.Change{Time: c.Time, Object: r.ref(c.Object), Field: plain(r, c.Field, event.Fields),
			Before: r.alias("value", c.Before), After: r.alias("value", c.After)})
	}
	for _, action := range f.Actions {
		out.Actions = append(out.Actions, plain(r, action, plainActions))
	}
	for _, related := range f.Related {
		out.Related = append(out.Related, r.ref(related))
	}
	for _, zone := range f.Zones {
		out.Zones = append(out.Zones, r.alias("zone", zone))
	}
	for _, context := range f.ServedBy {
		out.ServedBy = append(out.ServedBy, r.context(context))
	}
	out.Brief = briefOf(out)
	return out
}

// briefOf words a finding from its fields alone: "no node in volume zone (zone_2)".
func briefOf(f *event.Finding) string {
	var details []string
	if f.Figures.Total > 0 {
		details = append(details, fmt.Sprintf("%d of %d", f.Figures.Affected, f.Figures.Total))
	} else if f.Figures.Affected > 0 {
		details = append(details, fmt.Sprintf("%d affected", f.Figures.Affected))
	}
	if details = append(details, f.Zones...); len(details) == 0 {
		return inWords(f.Reason)
	}
	return inWords(f.Reason) + " (" + strings.Join(details, ", ") + ")"
}

func inWords(reason event.Reason) string {
	var text strings.Builder
	for i, letter := range reason {
		if i > 0 && unicode.IsUpper(letter) {
			text.WriteByte(' ')
		}
		text.WriteRune(unicode.ToLower(letter))
	}
	return text.String()
}
