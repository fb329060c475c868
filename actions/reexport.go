package actions

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/mcs"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/plan"
	"github.com/kubectl-fleet/kubectl-fleet/internal/storage/journal"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
)

// nudgeAnnotation counts nudges. A time would make each plan's diff differ from the one that was confirmed.
const nudgeAnnotation = "kubectl-fleet/nudge"

// reExport is the plan to have an export judged afresh.
type reExport struct {
	*change
	export  *export
	site    *siteReader
	peers   []mcs.Site
	outlook mcs.Outlook
	// ungrouped are the contexts that export the same name, and may or may not be peers.
	ungrouped []string
}

func (a *reExport) plan(ctx context.Context) error {
	c := a.client
	apis, err := c.discover(ctx)
	if err != nil {
		return err
	}
	if a.export, err = c.findExport(ctx, apis, a.preview.Request.Target); err != nil {
		return err
	}
	a.about(a.export.object)
	a.site = &siteReader{client: c, Site: a.planner.newSite(c.Name(), a.export.api), apis: apis, key: a.export.key()}
	if err := a.read(ctx); err != nil {
		return err
	}
	a.outlook = mcs.ReExport(a.site.Site, a.peers)
	a.preview.Verdict, a.preview.CanNudge = a.outlook.Verdict, a.outlook.Dialect.Nudge
	if a.preview.Request.Nudge {
		a.describeNudge()
	} else {
		a.describeReplacement()
	}
	if a.reportsBack() {
		a.recovery = a.recovered
	}
	return nil
}

func (a *reExport) read(ctx context.Context) error {
	site := a.site
	site.Export = a.export.slimmed
	site.Cluster.Add(site.API, site.Export)
	if err := site.readIdentity(ctx); err != nil {
		return err
	}
	if err := site.readControllers(ctx); unlessForbidden(err) != nil {
		return err
	} else if err != nil {
		a.warn("Workloads cannot be listed in all namespaces, so it is not known whether the export's controller is running.")
	}
	site.readService(ctx)
	site.readBackends(ctx)
	others := a.planner.readOthers(ctx, site.Name(), site.API, site.key)
	a.choosePeers(others)
	return ctx.Err()
}

// choosePeers leaves out a context that cannot be read, unless something suggests that it is a
// peer: most kubeconfigs have a dead one, and --force must not become a habit.
func (a *reExport) choosePeers(others []mcs.Site) {
	a.peers = mcs.Peers(a.site.Site, others)
	if a.ungrouped = mcs.UngroupedExporters(a.site.Site, others); len(a.ungrouped) > 0 {
		a.warn("It is also exported from %s. These clusters are ungrouped: nothing shows whether they share a clusterset with %s, so their exports were not weighed. "+
			"If they do, group them with --clusterset NAME=PATTERN, or under clustersets in the configuration.", words.List(a.ungrouped), a.site.Name())
	}
	var unread []mcs.Site
	var names []string
	for _, other := range others {
		if other.Unreadable && !slices.ContainsFunc(a.peers, func(peer mcs.Site) bool { return peer.Cluster == other.Cluster }) {
			unread, names = append(unread, other), append(names, other.Cluster.Context)
		}
	}
	switch unseen := mcs.ReExport(a.site.Site, a.peers).Unseen; {
	case len(unread) == 0:
	case len(unseen) > 0:
		a.peers = append(a.peers, unread...)
		a.warn("%s shares this export and was not found, so it may be among those that cannot be read: %s.", words.List(unseen), words.List(names))
	default:
		a.warn("Not read, and not known to share this export: %s. If any does, say so with --clusterset.", words.List(names))
	}
}

// assess judges an export in the target's place, beside the peers as they were when planning.
func (a *reExport) assess(e *export) mcs.Assessment {
	site := a.site.Site
	site.Export = e.slimmed
	sites := []*mcs.Site{&site}
	for i := range a.peers {
		sites = append(sites, &a.peers[i])
	}
	return mcs.Share(sites).Assess(&site)
}

func (a *reExport) describeReplacement() {
	e, dialect := a.export, a.outlook.Dialect
	a.preview.Title = "Re-export " + e.key().String()
	a.entry.Summary, a.entry.Export = "delete and create", e.manifest()
	a.writes = []*write{
		{Step: plan.Step{Description: fmt.Sprintf("Delete %s %s, and wait until it is gone", e.at, e.key()), Diff: a.lost()}, verb: verbDelete, object: e.object},
		creation(e.at, e.key(), e.manifest()),
	}
	a.warn("This cluster's endpoints leave the multi-cluster Service until the new export is accepted.")
	if a.outlook.Only && len(a.ungrouped) > 0 {
		a.warn("If none of the ungrouped clusters shares its clusterset, this is the last export, and when it is deleted %s.", dialect.WhenLast)
	} else {
		a.preview.Warnings = append(a.preview.Warnings, a.outlook.Warnings()...)
	}
	if len(e.Finalizers) > 0 {
		a.warn("Finalizer %s holds the delete %s. It is waited for, however long that takes, and never removed.", strings.Join(e.Finalizers, ", "), holdsFor(dialect, e))
	}
	a.warnOfOwners(e.object, true)
	a.run = a.replace
}

// lost is what a delete takes away for good. Status is left out, or each update of it would change the plan.
func (a *reExport) lost() string {
	return diff(fmt.Sprintf("uid: %s\ncreationTimestamp: %s\n", a.export.UID, a.export.CreationTimestamp.UTC().Format(time.RFC3339)), "")
}

func holdsFor(dialect *mcs.Dialect, e *export) string {
	switch {
	case !slices.Contains(e.Finalizers, dialect.Finalizer):
		return "until its controller lets go"
	case dialect.Deletes == time.Hour:
		return "for up to an hour on " + dialect.Name
	}
	return fmt.Sprintf("for up to %.0f minutes on %s", dialect.Deletes.Minutes(), dialect.Name)
}

func (a *reExport) describeNudge() {
	e, dialect, verdict := a.export, a.outlook.Dialect, &a.preview.Verdict
	a.preview.Title = "Nudge export " + e.key().String()
	nudge := &journal.Nudge{Annotation: nudgeAnnotation, Before: e.Annotations[nudgeAnnotation]}
	var count int
	_, _ = fmt.Sscan(nudge.Before, &count)
	nudge.After = fmt.Sprint(count + 1)
	a.entry.Summary, a.entry.Nudge = "nudge", nudge
	a.only(annotationWrite(e, nudge.Annotation, nudge.Before, nudge.After), "Nudged export "+e.key().String()+"."+a.unverifiable())
	assessment := a.assess(e)
	retrying := assessment.Conflict == nil && (assessment.Problem == mcs.Waiting || assessment.Problem == mcs.Failing)
	switch {
	case verdict.Judgement == plan.Harmful:
		verdict.Judgement, verdict.Why = plan.Useless, "A nudge would change nothing, and a re-export would do harm. "+verdict.Why
	case verdict.Judgement == plan.Useless && retrying && dialect.Nudge:
		*verdict = plan.Verdict{Judgement: plan.Helps, Why: "The controller has not finished with this export, and a nudge has it try again now."}
	case verdict.Judgement != plan.Helps:
	case dialect == mcs.Lighthouse:
		*verdict = plan.Verdict{Judgement: plan.Useless, Why: dialect.Name + " ignores changes to an export's annotations.", Instead: "Re-export without --nudge."}
	default:
		verdict.Why = "The status blames something that is no longer so, and a nudge has the controller look again."
		if !dialect.Nudge {
			a.warn("This export's controller is not known to react to a nudge.")
		}
	}
}

// annotationWrite changes one annotation of an export. An empty value is an absent one.
func annotationWrite(e *export, key, from, to string) *write {
	text := func(value string) string {
		if value == "" {
			return "annotations:\n"
		}
		return toYAML(map[string]map[string]string{"annotations": {key: value}})
	}
	return &write{
		Step: plan.Step{Description: fmt.Sprintf("Annotate %s %s", e.at, e.key()), Diff: diff(text(from), text(to))},
		verb: verbPatch, object: e.object, patch: mergePatch{}.with(encodeUnlessEmpty(to), "metadata", "annotations", key),
	}
}

// reportsBack is whether the controller leaves any sign on an export that it has handled.
func (a *reExport) reportsBack() bool {
	return a.outlook.Dialect.WritesStatus || a.outlook.Dialect.AckByFinalizer || len(a.export.slimmed.Conditions) > 0
}

func (a *reExport) unverifiable() string {
	if a.reportsBack() {
		return ""
	}
	return " Its controller writes no status, so recovery cannot be seen from here."
}

func (a *reExport) recovered(ctx context.Context) (bool, string) {
	e, err := a.client.export(ctx, a.export.api, a.export.at, a.export.key())
	if err != nil {
		return false, err.Error()
	}
	dialect, assessment := a.outlook.Dialect, a.assess(e)
	status := assessment.Status
	switch {
	case status.Conflicted():
		return false, "The controller reports " + mcs.Describe(status.Conflict)
	case status.Problem != mcs.None && status.Condition.Type != "":
		return false, "The controller reports " + mcs.Describe(status.Condition)
	case assessment.Problem == mcs.None && (published(e, status) || dialect.AckByFinalizer && slices.Contains(e.Finalizers, dialect.Finalizer)):
		return true, "The controller has accepted export " + e.key().String() + "."
	case status.Accepted():
		return false, "The controller calls the export valid, but has not reported it Ready or Synced."
	}
	return false, fmt.Sprintf("The controller has not accepted the export yet, which can take %.0f minutes.", dialect.Exports.Minutes())
}

// published reports whether the export has reached the other clusters. Valid only says that it may.
func published(e *export, status mcs.Status) bool {
	// Azure Fleet has no later step: the hub's answer is the Conflict condition.
	settled := e.api == kinds.AzureExports && e.slimmed.Conditions.Get("Conflict").False()
	return status.Accepted() && (settled || slices.Contains([]string{"Ready", "Synced", "Exported"}, status.Condition.Type))
}

const (
	// reportEvery is how often a long wait says that it is still waiting.
	reportEvery = 10 * time.Second
	// gatewayTimeout is how long a gateway may answer in the server's place. A login page does not pass by itself.
	gatewayTimeout = 10 * time.Second
)

func creation(at endpoint, key kinds.Key, manifest []byte) *write {
	o := &object{at: at, body: manifest}
	o.Namespace, o.Name = key.Namespace, key.Name
	return &write{Step: plan.Step{Description: fmt.Sprintf("Create %s %s again", at, key), Diff: diff("", shown(manifest))}, verb: verbCreate, object: o}
}

func (a *reExport) replace(ctx context.Context, progress func(string)) (string, error) {
	progress("Deleting export " + a.export.key().String())
	if err := a.writes[0].whileUnchanged(ctx, a.client); err != nil {
		return "", err
	}
	message, err := a.createOnceGone(ctx, a.writes[1], progress)
	if err != nil {
		return "", partialError{err}
	}
	return message + a.unverifiable(), nil
}

// createOnceGone waits out any finalizer, and then creates the export. Meanwhile the Service is not
// exported, so it gives up only when it is told to, or when the create is turned away.
func (c *change) createOnceGone(ctx context.Context, create *write, progress func(string)) (message string, err error) {
	r := &recreation{change: c, create: create}
	began, reported := time.Now(), time.Time{}
	attempt := func() bool {
		var waitingFor string
		// An interrupt is no reason to leave an export deleted that can be created now.
		if message, waitingFor, err = r.try(context.WithoutCancel(ctx)); waitingFor != "" && time.Since(reported) >= reportEvery {
			reported = time.Now()
			progress(fmt.Sprintf("Waiting for %s (%s so far)", waitingFor, time.Since(began).Round(time.Second)))
		}
		return waitingFor == ""
	}
	if !poll(ctx, attempt) && !attempt() {
		return "", errors.New("stopped before the export was seen to be back; its delete will still complete, and may leave the Service unexported")
	}
	return message, err
}

// recreation is the attempts to create one export. Only a read that finds it ends them well.
type recreation struct {
	*change
	create *write
	// answer is the server's to the last create, if sent is set.
	sent   bool
	answer error
	// intercepted is when a gateway's answers began.
	intercepted time.Time
}

func (r *recreation) try(ctx context.Context) (message, waitingFor string, err error) {
	present, err := r.client.object(ctx, r.create.at, r.create.key())
	if apierrors.IsNotFound(err) {
		r.sent, r.answer = true, r.create.do(ctx, r.client, "")
		if present, err = r.client.object(ctx, r.create.at, r.create.key()); apierrors.IsNotFound(err) {
			err = cmp.Or(r.answer, errNotKept)
		}
	}
	if gateway, ok := errors.AsType[gatewayError](err); errors.Is(err, errNotKept) || ok && !passes(gateway.code) {
		if r.intercepted = cmp.Or(r.intercepted, time.Now()); time.Since(r.intercepted) >= gatewayTimeout {
			return "", "", fmt.Errorf("the export was deleted, and is not seen to be back: %w", err)
		}
	} else {
		r.intercepted = time.Time{}
	}
	switch {
	case refusedByServer(err) && !apierrors.IsAlreadyExists(err) && !apierrors.IsTooManyRequests(err) && !apierrors.IsUnauthorized(err):
		return "", "", fmt.Errorf("the export was deleted, and could not be created again: %w", err)
	case err != nil:
		return "", "the server to take the export: " + err.Error(), nil //nolint:nilerr // It is waited out.
	case present.DeletionTimestamp != nil:
		return "", "finalizer " + strings.Join(present.Finalizers, ", ") + " to release the export", nil
	case string(present.UID) == r.entry.Object.UID:
		return "", "the export to go", nil
	case !r.sent:
		return fmt.Sprintf("Export %s is back: another owner created it again first.", r.create.key()), "", nil
	case apierrors.IsAlreadyExists(r.answer):
		return fmt.Sprintf("Export %s is back: another owner created it again first, or a proxy repeated the request.", r.create.key()), "", nil
	}
	return fmt.Sprintf("Created export %s again.", r.create.key()), "", nil
}

var errNotKept = errors.New("the create was accepted, but there is no such export")

// passes reports whether a gateway gives this code while its server is busy or restarting.
func passes(code int) bool {
	return code >= http.StatusInternalServerError || code == http.StatusTooManyRequests || code == http.StatusRequestTimeout
}
