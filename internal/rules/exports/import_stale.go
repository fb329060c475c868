package exports

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/causes"
	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/reasons"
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

// staleImport is an import that differs from what its source exports now.
type staleImport struct {
	mcs.Drift
	source string
	// others are further sources that are not in step.
	others []string
	stall  stall
	lost   bool
}

// stall says where changes stop, and how that is known.
type stall struct {
	// cause is ExporterNotSyncing or ImporterNotSyncing, and empty if it may be either.
	cause event.FindingCause
	root  *event.Finding
	// third is another place whose copy tells: a context, or the broker.
	third string
	// ownCurrent is set when the exporter's own copy is up to date, which does not show that it got any further.
	ownCurrent bool
}

const (
	theBroker = "the broker"
	// secondLook is how long a difference that we did not see begin must stay, since two watches are never quite in step.
	secondLook = 3 * time.Second
)

var driftWatch, secondLookWatch, behindWatch = rule.NewStopwatch(), rule.NewStopwatch(), rule.NewStopwatch()

// comparison is one cluster's imported slices against each member of its set.
type comparison struct {
	*rule.Judgement
	*clustersets.View
	key     kinds.Key
	own     *mcs.Site
	dialect *mcs.Dialect
}

func (c *comparison) drift(importer *mcs.Site, i int) mcs.Drift {
	exports, known := c.Sites[i].Exports()
	if !known {
		return mcs.Drift{}
	}
	d := importer.DriftFrom(c.Sites[i], c.key, exports)
	if d.Kind == mcs.InSync {
		return c.PortDrift(importer, c.Sites[i], c.key)
	}
	return d
}

// judge reports the worst drift that has outlasted the dialect's delay.
func (c *comparison) judge(object event.Ref) (l lag) {
	var overdue []staleImport
	f := event.Finding{Reason: reasons.ImportStale, Severity: event.Warning, Object: object}
	for i, member := range c.Members {
		if !c.Sites[i].InSight && !c.Branch(reasons.ImportStale).SeesIn(member, c.key.Namespace, kinds.EndpointSlices, kinds.Services, c.Sites[i].API) {
			continue
		}
		d := c.drift(c.own, i)
		if d.Kind == mcs.InSync {
			continue
		}
		l.behind = true
		stall := c.stallOf(i, d)
		if began, late := c.late(i, d, stall); late {
			stale := staleImport{Drift: d, source: member.Name(), stall: stall, lost: c.isLost(i, d)}
			if overdue, f.Since = append(overdue, stale), rule.Earlier(f.Since, began); stale.lost {
				f.Severity = event.Critical
			}
		}
	}
	if overdue != nil {
		c.report(f, overdue)
	}
	if l.behind {
		l.since = sawBegin(c.Judgement, behindWatch, c.Members, kinds.Services, kinds.EndpointSlices, c.own.API)
	}
	return l
}

func (c *comparison) report(f event.Finding, overdue []staleImport) {
	facts := slices.MaxFunc(overdue, func(a, b staleImport) int { return cmp.Compare(a.Kind, b.Kind) })
	for _, other := range overdue {
		if other.source != facts.source && (other.Kind != mcs.OldPorts || facts.Kind != mcs.OldPorts) {
			facts.others = append(facts.others, other.source)
		}
	}
	f.Figures = event.Figures{Affected: len(facts.Dead), Total: facts.Ready}
	f.Cause = cmp.Or(facts.stall.cause, causes.SyncStalled)
	if root := facts.stall.root; root != nil {
		f.Since = rule.Later(f.Since, health.SinceOf(root))
	}
	// A Service gets its address when it is made. A backend or an export that goes leaves no timestamp.
	if facts.Kind != mcs.OldAddress || facts.Source.Service.Created < c.own.CopiesFrom(facts.Source, c.key)[0].Created {
		f.Since = ifRecent(c.Judgement, f.Since)
	}
	f.Loss = c.loss(overdue)
	var basis []rule.Basis
	if facts.Held != nil {
		basis = append(basis, rule.Basis{Resource: mcs.ImportsOf[c.own.API], Key: c.key})
	}
	for _, slice := range c.own.CopiesFrom(facts.Source, c.key) {
		f.Related = append(f.Related, kinds.EndpointSlices.Ref(&slice.Meta))
		basis = append(basis, rule.Basis{Resource: kinds.EndpointSlices, Key: slice.Key})
	}
	f, t := explained(f, c.word(facts), causedBy(facts.stall.root))
	if facts.Kind == mcs.OldPorts && facts.stall.cause != causes.ImporterNotSyncing && facts.stall.root == nil && !c.userWrites() {
		t.Advice += " If the controller only missed the change, delete the export in " + facts.source + " and create it again, at a quiet time."
	} else if facts.Kind != mcs.OldPorts || !c.userWrites() {
		t.Advice += " Re-exporting will not help."
	}
	c.Alarm(f, t, basis...)
}

// loss counts the addresses that clients here are given, and those that lead somewhere.
func (c *comparison) loss(overdue []staleImport) event.Loss {
	given, lost, dead := 0, 0, 0
	for _, slice := range slices.Concat(c.own.Copies, c.own.Slices) {
		for _, e := range slice.Endpoints {
			// A global Service has its own backends besides.
			if e.Ready && (slice.Copy != nil || c.own.API == mcs.GlobalServices) {
				given++
			}
		}
	}
	for _, s := range overdue {
		switch {
		case s.Kind == mcs.OldPorts && s.lost:
			return event.LossOf(0, given, event.OutlookUnknown)
		// A Service that is no longer exported may still answer.
		case s.Kind != mcs.OldPorts && (s.Kind != mcs.Withdrawn || s.lost):
			dead, lost = dead+len(s.Dead), lost+s.Missing
		}
	}
	if given == 0 && !slices.ContainsFunc(overdue, func(s staleImport) bool { return s.Kind == mcs.Empty }) {
		return event.Loss{}
	}
	return event.LossOf(given-dead, max(given, given-dead+lost), event.OutlookUnknown)
}

// late starts afresh whenever the copy changes, so that a long rollout which is being followed never adds up.
func (c *comparison) late(i int, d mcs.Drift, s stall) (began time.Time, late bool) {
	// A file that was saved well after its source's may hold the newer state.
	if c.Saved() && s.root == nil && c.ClockOffset()-c.Members[i].ClockOffset() > c.dialect.Syncs+time.Minute {
		return began, false
	}
	which := fmt.Sprint(c.Members[i].Name(), " ", d.Version)
	began = c.Now()
	if !watched(c.Members, kinds.Services, kinds.EndpointSlices, c.own.API) {
		began = c.lastChange(i)
	}
	began = c.Remembered(driftWatch.Of(which), began)
	if !c.Saved() && !c.Passed(c.FirstSeen(secondLookWatch.Of(which)).Add(secondLook)) && !c.Alarmed(reasons.ImportStale) {
		if s.root != nil || c.Passed(began.Add(c.dialect.Syncs)) {
			c.Suspect("the import " + c.key.String() + " differs from its source")
		}
		return began, false
	}
	return began, s.root != nil || c.Passed(began.Add(c.dialect.Syncs))
}

// lastChange is the latest time, on our clock, that the source's objects give.
func (c *comparison) lastChange(i int) time.Time {
	var stamp kinds.Time
	if export := c.Sites[i].Export; export != nil {
		stamp = max(export.Created, export.Deleted)
	}
	if s := joins.ServiceOf(c.Members[i], c.key); s != nil && s.Object != nil {
		stamp = max(stamp, s.Object.Created, s.Object.Edited.At)
		for _, b := range s.Backends {
			if b.Pod != nil {
				stamp = max(stamp, b.Pod.ReadySince, b.Pod.Deleted)
			}
		}
	}
	for _, slice := range c.Sites[i].Slices {
		stamp = max(stamp, slice.Changed)
	}
	// A change is late only if the importer's file was saved long enough after it.
	if c.Saved() {
		return c.Local(stamp)
	}
	return c.Members[i].Local(stamp)
}

// isLost reports whether clients are sent to nothing, or have nowhere to go.
func (c *comparison) isLost(i int, d mcs.Drift) bool {
	switch d.Kind {
	case mcs.OldAddress, mcs.DeadBackends:
		return len(d.Dead) == d.Ready
	case mcs.Withdrawn:
		return d.Ready > 0 && (joins.ServiceOf(c.Members[i], c.key) == nil || clustersets.BackendsOf(c.Members[i], c.key) == rule.Absent)
	case mcs.OldPorts:
		return d.Missing == len(d.Held.Ports)
	default:
		return d.Kind == mcs.Empty && !slices.ContainsFunc(c.own.Copies, clustersets.HasReady) && (c.own.API != mcs.GlobalServices || c.own.NoBackends)
	}
}

// stallOf goes by a known fault, and else by who else holds the old state.
func (c *comparison) stallOf(i int, d mcs.Drift) stall {
	source := c.Importer(i)
	if root := stopped(c.Judgement, c.Members[i], c.dialect, mcs.Publishing); root != nil {
		return stall{cause: causes.ExporterNotSyncing, root: root}
	}
	if root := stopped(c.Judgement, c.Cluster, c.dialect, mcs.Receiving); root != nil {
		return stall{cause: causes.ImporterNotSyncing, root: root}
	}
	// These two write the exporter's own copy directly, and the others by way of their hub.
	direct := c.dialect == mcs.Lighthouse || c.dialect == mcs.Cilium
	if direct && c.drift(source, i).Kind != mcs.InSync {
		return stall{cause: causes.ExporterNotSyncing, third: source.Cluster.Context}
	}
	if c.dialect == mcs.Lighthouse && d.Kind != mcs.OldPorts {
		if broker := brokerSite(c.Cluster, c.key); broker != nil && c.drift(broker, i).Kind != mcs.InSync {
			return stall{cause: causes.ExporterNotSyncing, third: theBroker}
		} else if broker != nil {
			return stall{cause: causes.ImporterNotSyncing, third: theBroker}
		}
	}
	found := stall{ownCurrent: direct && c.holdsCopy(i, i, d)}
	for k := range c.Members {
		switch third := c.Importer(k); {
		case third == c.own || third == source && direct:
		case c.drift(third, i).Kind == d.Kind || c.drift(third, i).Kind != mcs.InSync && c.holdsCopy(k, i, d):
			found = stall{cause: causes.ExporterNotSyncing, third: third.Cluster.Context}
		case c.holdsCopy(k, i, d):
			return stall{cause: causes.ImporterNotSyncing, third: third.Cluster.Context}
		}
	}
	return found
}

// holdsCopy reports whether member k has anything from member i to compare. Of a withdrawn export, the lack of a copy
// tells too, in another cluster that imports whatever is exported.
func (c *comparison) holdsCopy(k, i int, d mcs.Drift) bool {
	third := c.Importer(k)
	switch {
	case d.Kind == mcs.OldPorts:
		return third.Import != nil && third.Import.Key == c.key && third.Import.Ports != nil
	case d.Kind == mcs.Withdrawn && k != i && c.own.API != mcs.GlobalServices && c.dialect.Imports != mcs.ByUser && third.SlicesKnown && third.ImportsKnown && third.Dialect() == c.dialect:
		if third.Import != nil || c.Members[k].Has(kinds.Namespaces, rule.Named(c.key.Namespace)) {
			return true
		}
	}
	return len(third.CopiesFrom(c.Sites[i], c.key)) > 0
}

// userWrites reports whether the import is the user's own work.
func (c *comparison) userWrites() bool {
	return c.own.API == kinds.SIGExports && c.dialect.Imports == mcs.ByUser
}

func (c *comparison) word(s staleImport) rule.Text {
	t := rule.Text{Check: c.Kubectl(c.key.Namespace, "get", "endpointslices", "-o", "wide")}
	if c.dialect == mcs.Azure {
		t.Check = c.Kubectl("fleet-system", "get", "endpointslices", "-o", "wide")
	}
	dead := words.List(s.Dead)
	held := "The slices from " + s.source + " have " + dead + " as ready."
	switch s.Kind {
	case mcs.OldAddress:
		t.Brief = "old address of " + s.source
		t.Summary = fmt.Sprintf("Clients of %s in this cluster are sent to %s, an address that the Service in %s no longer has.", c.key, dead, s.source)
		t.Evidence = []string{held, "The Service there has the ClusterIP " + s.Source.Service.ClusterIP + quote.Since(s.Source.Service.Created) + "."}
	case mcs.DeadBackends:
		t.Brief = "dead backends from " + s.source
		t.Summary = fmt.Sprintf("Clients of %s in this cluster are sent to %s in %s, where nothing is ready to serve them.", c.key, dead, s.source)
		t.Evidence = []string{held, "They are not among the Service's ready endpoints there."}
		if s.Source.NoBackends {
			t.Evidence[1] = "The Service there has no ready endpoint."
		}
	case mcs.OldPorts:
		held, exported := mcs.ImportedPorts(s.Held), mcs.PortsOf(s.Source.Service)
		t.Brief, t.Check = "old ports", c.Kubectl(c.key.Namespace, "get", qualified(mcs.ImportsOf[s.Source.API]), c.key.Name, "-o", "yaml")
		t.Summary = fmt.Sprintf("The import of %s has the ports %s, but %s exports %s.", c.key, held, s.source, exported)
		t.Evidence = []string{"The import has " + held + ".", "The Service in " + s.source + " has " + exported + ", and no conflict is reported."}
		if c.userWrites() {
			t.Brief, t.Advice = "port names differ", c.dialect.Name+" does not write imports. Give this one's ports the names that the Service's have."
			return t
		}
	case mcs.Withdrawn:
		t.Brief = "withdrawn by " + s.source
		t.Summary = fmt.Sprintf("This cluster still imports %s from %s, which no longer exports it.", c.key, s.source)
		if s.Dead == nil {
			held = "The import still has " + s.source + " as a source."
		}
		t.Evidence = []string{held, "There is no export of a Service " + c.key.String() + " in " + s.source + "."}
	case mcs.Empty:
		t.Brief = "no backends from " + s.source
		t.Summary = fmt.Sprintf("%s has ready backends in %s, but the import here has none of them.", c.key, s.source)
		t.Evidence = []string{"The slices from " + s.source + " have no ready endpoint.", "The Service there has ready endpoints."}
	default:
		t.Brief = "lacks backends from " + s.source
		t.Summary = fmt.Sprintf("Some of the backends that %s has in %s have not reached this cluster.", c.key, s.source)
		t.Evidence = []string{fmt.Sprintf("The slices from %s have %d of its %d ready endpoints.", s.source, s.Ready, s.Ready+s.Missing)}
	}
	if s.others != nil {
		t.Evidence = append(t.Evidence, "What came from "+words.List(s.others)+" is out of date too.")
	}
	importing := cmp.Or(c.dialect.ImportAdvice, mcs.SIG.ImportAdvice)
	publishing := cmp.Or(c.dialect.PublishAdvice, "Read the log of the multi-cluster controller in the exporting cluster.")
	switch s.stall.cause {
	case causes.ExporterNotSyncing:
		t.Summary += " " + s.source + " has stopped publishing."
		t.Advice = publishing
		if s.stall.third != "" {
			t.Evidence = append(t.Evidence, "The copy in "+s.stall.third+" is out of date as well.")
		}
	case causes.ImporterNotSyncing:
		t.Summary += " " + c.Name() + " has stopped importing."
		t.Advice = importing
		if s.stall.third != "" {
			t.Evidence = append(t.Evidence, "The copy in "+s.stall.third+" is up to date.")
		}
	default:
		t.Inferred = []string{"Either " + s.source + " has stopped publishing, or " + c.Name() + " has stopped importing. No other cluster's copy is in sight to tell which."}
		if s.stall.ownCurrent {
			t.Evidence = append(t.Evidence, "The copy in "+s.source+" itself is up to date, but that is written without leaving the cluster.")
		}
		t.Advice = publishing + " Failing that: " + importing
	}
	return t
}
