package exports

import (
	"math"
	"slices"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/explain/quote"
	"github.com/kubectl-fleet/kubectl-fleet/internal/health"
	"github.com/kubectl-fleet/kubectl-fleet/internal/joins"
	"github.com/kubectl-fleet/kubectl-fleet/internal/joins/clustersets"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/mcs"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/rule"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
)

// exportCase is one Service in one cluster, while it is being judged.
type exportCase struct {
	*rule.Judgement
	mcs.Assessment
	api  *clustersets.API
	key  kinds.Key
	view *clustersets.View
	site *mcs.Site
	// underway is set while something that normally passes has not passed yet.
	underway bool
	compared bool
}

var (
	noServiceWatch  = rule.NewStopwatch()
	staleWatch      = rule.NewStopwatch()
	conflictWatch   = rule.NewStopwatch()
	noBackendsWatch = rule.NewStopwatch()
	noImportWatch   = rule.NewStopwatch()
)

func judgeExport(j *rule.Judgement, a *clustersets.API, key kinds.Key) {
	view, site := a.ViewOf(j.Cluster, key)
	if view == nil {
		publish(j, a, clustersets.Cell{}, lag{})
		return
	}
	if !j.Sees(key.Namespace, a.Exports) || site.Export == nil && a.HasImports && !j.Sees(key.Namespace, a.Imports) ||
		site.Export != nil && !j.Sees(key.Namespace, kinds.Services) {
		return
	}
	x := &exportCase{Judgement: j, api: a, key: key, view: view, site: site}
	if site.Export != nil {
		x.Assessment = view.Assess(site)
		x.judgeOwnExport()
	}
	// A cluster whose own export is at fault has that to mend first.
	if a.HasImports && (site.Export == nil || view.Working(site)) {
		x.judgeImport()
	}
	var behind lag
	if site.Import != nil || site.Copies != nil || j.Interrupted(kinds.EndpointSlices, key.Namespace) {
		behind = (&comparison{j, view, key, site, site.Dialect()}).judge(x.importRef())
	}
	publish(j, a, x.cell(), behind)
}

func (x *exportCase) judgeOwnExport() {
	switch {
	case x.site.Export.Deleting():
		x.judgeDeletion()
	case x.site.Withdrawn(), x.site.Automatic(), joins.HoldsTemplates(x.Cluster, x.key.Namespace):
	case x.Stale:
		x.judgeStale()
	case x.Problem >= mcs.NoService:
		x.judgeInvalid()
	default:
		x.judgeConflict()
		leftOut := x.Conflict != nil && x.Conflict.LeftOut
		if x.Problem != mcs.None && !leftOut {
			x.judgePending()
		} else {
			x.judgeFailureEvents()
		}
		if !leftOut {
			x.judgeBackends()
		}
	}
}

func (x *exportCase) cell() clustersets.Cell {
	published := event.Export{Context: x.Name(), Dialect: x.site.Dialect().Name, State: event.CellImported}
	switch {
	case x.site.Export != nil:
		published.Object, published.State = x.api.Exports.Ref(&x.site.Export.Meta), event.CellExported
		published.Serving = x.site.Serving
	case x.site.Import != nil || x.Failing():
		published.Object = x.importRef()
	default:
		return clustersets.Cell{}
	}
	if x.Failing() {
		published.State = event.CellFailing
	} else if reported := x.Reported(); x.underway || x.Deferred() || len(reported) > 0 && !published.Serving && reported[0].CausedBy != "" {
		published.State = event.CellPending
	}
	return clustersets.Cell{Export: published, Compared: x.compared}
}

// began is when a state started, on our clock: at its timestamp or, if we saw it start, then. Many
// changes, such as a deletion or an edit, leave no timestamp.
func (x *exportCase) began(watch rule.Stopwatch, stamp kinds.Time) time.Time {
	resources := []kinds.Resource{x.api.Exports, kinds.Services, kinds.EndpointSlices}
	if x.api.HasImports {
		resources = append(resources, x.api.Imports)
	}
	return rule.Later(x.Local(stamp), sawBegin(x.Judgement, watch, x.view.Members, resources...))
}

// noticed reports whether the controller has had time to react to something that began then.
func (x *exportCase) noticed(began time.Time, d *mcs.Dialect) bool {
	if x.Passed(began.Add(d.Reacts)) {
		return true
	}
	x.awaitController(d)
	return false
}

// awaitController has `status` wait for the controller's answer, unless that takes minutes.
func (x *exportCase) awaitController(d *mcs.Dialect) {
	if x.underway = true; d.Reacts < time.Minute {
		x.Suspect("the export " + x.key.String() + " has only just changed")
	}
}

// reportConfirmed reports f once the server has confirmed the export, since a stalled watch looks
// just like a controller that does not answer.
func (x *exportCase) reportConfirmed(f event.Finding, t rule.Text) {
	if x.MayAlarm(&f, rule.Basis{Resource: x.api.Exports, Key: x.key}) {
		x.Report(f, t)
	} else {
		x.underway = true
	}
}

// finding starts a warning about the cluster's export.
func (x *exportCase) finding(reason event.Reason, cause event.FindingCause) (event.Finding, rule.Text) {
	f := event.Finding{Reason: reason, Cause: cause, Severity: event.Warning, Object: x.api.Exports.Ref(&x.site.Export.Meta)}
	for _, site := range x.view.Sites {
		if site != x.site && x.view.Working(site) && site.Serving {
			f.ServedBy = append(f.ServedBy, site.Cluster.Context)
		}
	}
	if x.site.Service != nil {
		f.Related = []event.Ref{kinds.Services.Ref(&x.site.Service.Meta)}
	}
	return f, rule.Text{Check: x.Kubectl(x.key.Namespace, "get", qualified(x.api.Exports), x.key.Name, "-o", "yaml")}
}

// controller is the subject of a sentence about the export's controller.
func (x *exportCase) controller() string {
	if x.Dialect == mcs.SIG {
		return "the controller"
	}
	return x.Dialect.Name
}

// stillServed ends a summary with who else serves the Service, if anybody is known to.
func stillServed(contexts []string) string {
	if len(contexts) == 0 {
		return ""
	}
	return " " + words.ListAtMost(contexts, 3) + " still " + words.Agree(len(contexts), "serves", "serve") + " it."
}

func hasCondition(subject string, c kinds.Condition) string {
	return subject + " has " + quote.Condition(c) + quote.Since(c.Since) + "."
}

func statusEvidence(c kinds.Condition) string { return hasCondition("The export", c) }

// lag is whether an import is behind its source, and since when if we saw that begin.
type lag struct {
	behind bool
	since  time.Time
}

// publish gives the subject's cell of the matrix, and emits it if it has changed. The zero cell removes it.
// The import's delay is carried over, and measured anew when the import has caught up.
func publish(j *rule.Judgement, a *clustersets.API, now clustersets.Cell, l lag) {
	before := a.Cells.Last(j)
	if now.State != "" {
		now.BehindSince, now.ImportDelay = l.since, before.ImportDelay
	}
	if now.State != "" && !l.behind && !before.BehindSince.IsZero() {
		// Jitter is not worth an Event for every change of a rollout, in every cluster.
		measured := max(0.1, math.Round(j.Now().Sub(before.BehindSince).Seconds()*10)/10)
		if shown := now.ImportDelay; shown == 0 || math.Abs(measured-shown) > max(0.5, shown/4) {
			now.ImportDelay = measured
		}
	}
	switch a.Cells.Give(j, now); {
	case now.Export == before.Export:
	case now.State == "":
		j.Emit(event.Event{Type: event.TypeExport, Export: &event.Export{Context: j.Name(), Object: before.Object, State: event.CellGone}})
	default:
		j.Emit(event.Event{Type: event.TypeExport, Export: new(now.Export)})
	}
}

// ifRecent is the Since of a problem that cannot be older than a time, such as an export's creation. That shows a
// problem to be new, and never that it is old: most of what breaks an export leaves no timestamp.
func ifRecent(j *rule.Judgement, earliest time.Time) time.Time {
	if j.Now().Sub(earliest) >= health.JustChanged {
		return time.Time{}
	}
	return earliest
}

// provedOr is the Since that some timestamps prove if all of them are set, and otherwise ifRecent's.
func provedOr(j *rule.Judgement, earliest time.Time, proofs ...kinds.Time) time.Time {
	if slices.Contains(proofs, 0) {
		return ifRecent(j, earliest)
	}
	return rule.Later(earliest, health.Since(j, proofs...))
}

// watched reports whether every member has been watched for long enough that a new state is new.
func watched(members []*rule.Cluster, resources ...kinds.Resource) bool {
	return !slices.ContainsFunc(members, func(member *rule.Cluster) bool { return !member.Watching(resources...) })
}

// sawBegin is Judgement.SawBegin for a state that several clusters have a part in.
func sawBegin(j *rule.Judgement, watch rule.Stopwatch, members []*rule.Cluster, resources ...kinds.Resource) time.Time {
	if watched(members, resources...) {
		return j.FirstSeen(watch)
	}
	return j.Remembered(watch, time.Time{})
}
