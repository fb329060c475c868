package exports

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/causes"
	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/reasons"
	"github.com/kubectl-fleet/kubectl-fleet/internal/explain/quote"
	"github.com/kubectl-fleet/kubectl-fleet/internal/health"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/mcs"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/plan"
	"github.com/kubectl-fleet/kubectl-fleet/internal/rule"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
)

var invalidCauses = map[mcs.Problem]event.FindingCause{
	mcs.NoService: causes.ServiceMissing, mcs.WrongType: causes.ServiceTypeRefused, mcs.BadProbe: causes.ProbeRefused,
	mcs.Ignored: causes.AnnotationInvalid, mcs.Refused: causes.ExportRefused,
}

func (x *exportCase) judgeInvalid() {
	f, t := x.finding(reasons.ExportInvalid, invalidCauses[x.Problem])
	f.Since = x.Local(max(x.site.Export.Created, x.Status.Condition.Since))
	if x.Status.Condition.Reason == mcs.BadWeight {
		f.Cause = causes.AnnotationInvalid
	}
	if x.Problem == mcs.NoService {
		if x.Status.Problem != mcs.NoService {
			// Deleting a Service together with its export passes through this state.
			f.Since = x.began(noServiceWatch, x.site.Export.Created)
			if _, found := rule.Lookup[*kinds.Service](x.Judgement, kinds.Services, x.site.ServiceKey()); found != rule.Absent {
				return
			}
			if !x.Alarmed(reasons.ExportInvalid) && x.Branch(reasons.ExportInvalid, reasons.ExportStale).Awaits(f.Since.Add(mcs.SIG.Reacts)) {
				x.awaitController(mcs.SIG)
				return
			}
		}
		if !health.Lasted(x.Judgement, x.site.Export.Created, applyingTogether) {
			f.Severity, x.underway = event.Info, true
		}
	}
	var proof kinds.Time
	if x.Status.Problem == x.Problem {
		proof = x.Status.Condition.Since
	} else if x.Problem == mcs.WrongType {
		proof = x.site.Service.Edited.At
	}
	f.Since = provedOr(x.Judgement, f.Since, proof)
	x.wordInvalid(&t)
	t.Summary += stillServed(f.ServedBy)
	x.Report(f, t)
}

// applyingTogether is how long a tool may take between an export and its Service.
const applyingTogether = time.Minute

func (x *exportCase) wordInvalid(t *rule.Text) {
	if x.Status.Problem != mcs.None {
		t.Evidence = []string{statusEvidence(x.Status.Condition)}
	}
	switch x.Problem {
	case mcs.NoService:
		x.wordNoService(t)
		t.Check = x.Kubectl(x.key.Namespace, "get", "services")
	case mcs.WrongType:
		x.wordWrongType(t)
	case mcs.BadProbe:
		t.Brief = "readiness probe refused"
		t.Summary = x.key.String() + " is not exported: GKE refuses the readiness probe of its pods."
		if x.site.BadProbe != "" {
			t.Evidence = append(t.Evidence, "A selected pod's readiness probe: "+x.site.BadProbe+".")
		}
		t.Inferred = []string{"One such probe can also stall the exports of other Services, across the fleet."}
		t.Advice = "Keep the probe's timeout within its period, both at most 300 s, and its thresholds at most 10."
	case mcs.Ignored:
		mark := x.Dialect.NeedsMark.String()
		t.Brief, t.Advice = "annotation missing", "Annotate the export."
		t.Summary = fmt.Sprintf("%s is not exported: %s ignores an export without the annotation %s.", x.key, x.controller(), mark)
		t.Evidence = append(t.Evidence, "The export lacks the annotation "+mark+".")
		t.Fix = x.Kubectl(x.key.Namespace, "annotate", "--overwrite", qualified(x.api.Exports), x.key.Name, mark)
	default:
		x.wordRefusal(t)
	}
}

func (x *exportCase) wordRefusal(t *rule.Text) {
	reason := cmp.Or(x.Status.Condition.Reason, "no reason given")
	t.Brief, t.Advice = "refused: "+reason, cmp.Or(x.Status.Advice, "Fix what the condition's message names.")
	t.Summary = fmt.Sprintf("%s is not exported: %s refuses it (%s).", x.key, x.controller(), reason)
	if x.InEffect {
		t.Summary = fmt.Sprintf("%s stays exported as it was, but %s refuses the export as it is now (%s), and passes on no change.", x.key, x.controller(), reason)
	}
	if weight, set := x.site.Export.Marks.Lookup(x.Dialect.WeightMark); set && reason == mcs.BadWeight {
		t.Brief = "invalid weight"
		t.Evidence = append(t.Evidence, fmt.Sprintf("Its weight is %q.", weight))
	}
}

func (x *exportCase) wordNoService(t *rule.Text) {
	t.Brief = "no such Service"
	t.Summary = x.key.String() + " exports nothing: this cluster has no Service of that name."
	t.Advice = "Create the Service, with the export's name and namespace, or delete the export."
	if x.site.ServiceKey() != x.key {
		t.Summary = x.key.String() + " exports nothing: this cluster has no Service " + x.site.ServiceKey().Name + ", which its annotation names."
		t.Advice = "Create that Service, or correct the annotation " + x.Dialect.ServiceMark + "."
	}
	if x.site.ServiceUnknown {
		t.Summary = x.key.String() + " exports nothing: " + x.controller() + " finds no Service of that name."
		t.Inferred = []string{"The namespace's Services cannot be seen. If this one does exist, the status is stale and re-exporting fixes it."}
	} else {
		t.Evidence = append(t.Evidence, "There is no Service "+x.site.ServiceKey().String()+".")
	}
	if x.underway {
		t.Inferred = append(t.Inferred, "The export is new, and its Service may be on its way.")
	}
}

func (x *exportCase) wordWrongType(t *rule.Text) {
	t.Brief = "Service type refused"
	t.Summary = x.key.String() + " is not exported: " + x.controller() + " refuses the Service's type."
	t.Advice = "Export a plain ClusterIP Service. If this one must keep its type, add a second Service for the same pods, and export that."
	if x.site.Service == nil {
		return
	}
	why := x.Dialect.Refuses(x.site.Service)
	if why == "" {
		t.Evidence = append(t.Evidence, "The Service is "+describeType(x.site.Service)+".")
		return
	}
	t.Brief = "Service " + why
	t.Summary = fmt.Sprintf("%s cannot be exported: the Service %s, which %s refuses.", x.key, why, x.controller())
	t.Evidence = append(t.Evidence, "The Service "+why+".")
	if strings.Contains(why, "twice") {
		t.Advice = "Give each port of the Service a number of its own, or split it into one Service per protocol."
	}
}

func describeType(s *kinds.Service) string {
	if s.Headless {
		return "headless"
	}
	return "of type " + cmp.Or(string(s.Type), "ClusterIP")
}

// judgeStale is for a status that blames something which is no longer so.
func (x *exportCase) judgeStale() {
	f, t := x.finding(reasons.ExportStale, causes.StatusStale)
	blamed, service := x.Status.Condition, x.site.Service
	var claim, truth string
	// ended is when the problem did, which for a conflict nothing says.
	var ended kinds.Time
	switch x.Status.Problem {
	case mcs.NoService:
		ended = service.Created
		t.Brief, claim, truth = "stale: the Service exists", "that the Service is missing, but it exists", "The Service exists"+quote.Since(service.Created)+"."
	case mcs.WrongType:
		ended = service.Edited.At
		t.Brief, claim = "stale: the type is fine now", "that the Service's type is refused, but it is "+describeType(service)+" now"
		truth = "The Service is " + describeType(service) + "."
	default:
		t.Brief, claim = "stale: the conflict is over", "that it loses a conflict, but the winner has left"
		blamed, truth = x.Status.Conflict, "No cluster of the set has an export that differs."
	}
	t.Evidence = []string{statusEvidence(blamed), truth}
	t.Summary = fmt.Sprintf("%s is not exported: its status still says %s.%s", x.key, claim, stillServed(f.ServedBy))
	if x.InEffect {
		t.Summary = fmt.Sprintf("%s is exported and gets its traffic, but its status still says %s.", x.key, claim)
	}
	if f, t = explained(f, t, x.blocker()); t.Inferred == nil {
		t.Inferred = []string{"The controller missed the change, and does not look again by itself."}
	}
	began := x.began(staleWatch, max(service.Created, ended, blamed.Since, x.site.Export.Created))
	f.Since = provedOr(x.Judgement, began, ended, blamed.Since)
	if !x.Alarmed(reasons.ExportStale) && !x.noticed(began, x.Dialect) {
		f.Severity, t.Inferred = event.Info, []string{"The controller may yet catch up: it can take " + words.Span(x.Dialect.Reacts) + "."}
	} else if !x.InEffect && f.ServedBy == nil && len(x.view.Unseen) == 0 {
		f.Severity = event.Critical
	}
	// A peer that is missing from a dump is no obstacle: the action reads the peers afresh.
	if outlook := x.view.ReExport(x.site); outlook.Judgement == plan.Helps || outlook.Judgement == plan.Unknown && x.Saved() {
		f.Actions, t.Advice = []string{event.ReExport}, "Re-export, so that the controller judges the Service afresh."
		if x.InEffect {
			t.Advice = "Re-export at a quiet time to clear the status: this cluster's backends leave the Service meanwhile."
		} else if x.Dialect.Nudge {
			t.Advice += " Try the nudge first: it deletes nothing."
		}
	} else {
		t.Advice = cmp.Or(t.Advice, "Re-exporting usually fixes this, but is not offered. "+outlook.Why)
	}
	x.reportConfirmed(f, t)
}
