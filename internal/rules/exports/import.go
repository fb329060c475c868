package exports

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/causes"
	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/reasons"
	"github.com/kubectl-fleet/kubectl-fleet/internal/health"
	"github.com/kubectl-fleet/kubectl-fleet/internal/joins"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/mcs"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/rule"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
)

// shortfall is what an importing cluster lacks.
type shortfall struct {
	brief, evidence string
	dialect         *mcs.Dialect
	// unready is the condition of an import that is not ready, and noSlices is set when only its slices are missing.
	unready  kinds.Condition
	noSlices bool
	// sources are the indexes, in the view, of the exporters that are not heard from.
	sources []int
	since   kinds.Time
}

func (x *exportCase) importRef() event.Ref {
	imports := x.api.Imports
	if x.site.Import != nil && x.site.Import.Key == x.key {
		return imports.Ref(&x.site.Import.Meta)
	}
	return imports.Ref(&kinds.Meta{Key: x.key})
}

func (x *exportCase) judgeImport() {
	imports := x.api.Imports
	if x.site.Cluster.IsHub() || x.site.Cluster.OnlyBroker() || x.Unserved(imports) {
		return
	}
	missing := x.Branch(reasons.ImportMissing)
	if !missing.Sees(x.key.Namespace, imports, kinds.EndpointSlices) {
		return
	}
	lack := x.shortfall()
	if lack == nil {
		// The exporter that it should come from may be one that we have lost sight of.
		for i, member := range x.view.Members {
			if x.site.Import != nil || !x.view.Sites[i].InSight && !missing.SeesIn(member, x.key.Namespace, x.api.Exports) {
				break
			}
		}
		return
	}
	created, exists := x.namespaceCreated()
	if !exists {
		return
	}
	stamp := max(lack.since, created)
	for _, i := range lack.sources {
		// An exporter with no backends has no slices to copy, which only its own objects show.
		if lack.noSlices && !missing.SeesIn(x.view.Members[i], x.key.Namespace, kinds.Services, kinds.EndpointSlices) {
			return
		}
		if source := x.view.Sites[i]; source.Service != nil {
			stamp = max(stamp, source.Service.Created)
		}
	}
	began := x.began(noImportWatch, stamp)
	root := stopped(x.Judgement, x.Cluster, lack.dialect, mcs.Receiving)
	for _, i := range lack.sources {
		root = cmp.Or(root, stopped(x.Judgement, x.view.Members[i], lack.dialect, mcs.Publishing))
	}
	if !x.Alarmed(reasons.ImportMissing) {
		// With a controller known to be stopped, there is nothing to wait for.
		if root == nil && !health.Lasted(x.Judgement, stamp, lack.dialect.Exports) || !x.Passed(began.Add(max(lack.dialect.Reacts, x.Options().Grace/3))) {
			return
		}
		if !x.UpToDate(imports, x.key) {
			return
		}
	}
	since := provedOr(x.Judgement, began, lack.unready.Since)
	cause, t := x.wordImport(lack, created, root == nil)
	x.Report(explained(event.Finding{Reason: reasons.ImportMissing, Cause: cause, Severity: event.Warning, Object: x.importRef(), Since: since}, t, causedBy(root)))
}

// namespaceCreated reports whether the cluster has the Service's namespace, without which it gets no import.
func (x *exportCase) namespaceCreated() (kinds.Time, bool) {
	key := rule.Named(x.key.Namespace)
	if namespace := rule.Get[*kinds.Namespace](x.Cluster, kinds.Namespaces, key); namespace != nil {
		return namespace.Created, !namespace.Deleting()
	}
	if x.site.Export != nil || x.site.Import != nil && x.site.Import.Key == x.key {
		return 0, true
	}
	return 0, !x.Known(kinds.Namespaces, "") && joins.ServicesIn.Count(x.Cluster, key.Name) > 0
}

// shortfall is nil if the cluster has all that it should.
func (x *exportCase) shortfall() *shortfall {
	imported := x.site.Import
	if imported == nil || imported.Key != x.key && mcs.Unaggregated(imported) {
		return x.missingImport()
	}
	if imported.Deleting() {
		return nil
	}
	if ready := imported.Conditions.Get("Ready"); ready.False() {
		return &shortfall{brief: "import not ready: " + cmp.Or(ready.Reason, "no reason given"), evidence: hasCondition("The import", ready),
			dialect: x.site.Dialect(), unready: ready, since: max(ready.Since, imported.Created)}
	}
	// The list counts only if it names clusters as we know them.
	telling := imported.Key == x.key && slices.ContainsFunc(x.view.Sites, func(s *mcs.Site) bool {
		return slices.Contains(imported.Clusters, s.Cluster.ID(s.API))
	})
	lack := x.unheard(func(source *mcs.Site, d *mcs.Dialect) bool {
		id := source.Cluster.ID(source.API)
		return telling && d.ListsSources && id != "" && !slices.Contains(imported.Clusters, id)
	})
	if lack == nil {
		return x.missingCopies()
	}
	lack.brief, lack.evidence = "import lacks a cluster", "The import lists only "+words.List(imported.Clusters)+"."
	return lack
}

func (x *exportCase) missingImport() *shortfall {
	// An unrecognised controller may leave imports to the user, unless it has made one elsewhere.
	elsewhere := slices.ContainsFunc(x.view.Sites, func(s *mcs.Site) bool { return s.Import != nil })
	lack := x.unheard(func(source *mcs.Site, d *mcs.Dialect) bool {
		return x.site.ImportsKnown && (d != mcs.SIG || elsewhere && mcs.ReadStatus(source.Export).Accepted())
	})
	if lack != nil {
		lack.brief, lack.evidence = "not imported", "There is no ServiceImport "+x.key.String()+", though the namespace exists."
	}
	return lack
}

func (x *exportCase) missingCopies() *shortfall {
	if x.site.Import.NoSlices || !x.Known(kinds.EndpointSlices, x.key.Namespace) {
		return nil
	}
	copies, derivedEmpty := x.site.Copies, x.derivedServiceEmpty()
	lack := x.unheard(func(source *mcs.Site, d *mcs.Dialect) bool {
		id := source.Cluster.ID(source.API)
		return (d.CopiesSlices || derivedEmpty) && source != x.site && !source.NoBackends && !slices.ContainsFunc(copies, func(s *kinds.EndpointSlice) bool {
			return id == "" || s.SourceCluster == "" || s.SourceCluster == id
		})
	})
	switch d := x.site.Dialect(); {
	case lack != nil:
		lack.evidence = "The import exists, but its EndpointSlice from there does not."
	case d.CopiesSlices && len(copies) == 0 && len(x.view.Members) == 1 && len(x.view.Unseen) > 0:
		lack = &shortfall{dialect: d, evidence: "The import lists " + words.List(x.view.Unseen) + ", and has no EndpointSlice."}
	default:
		return nil
	}
	lack.brief, lack.noSlices, lack.since = "import has no endpoints", true, max(lack.since, x.site.Import.Created)
	return lack
}

func (x *exportCase) derivedServiceEmpty() bool {
	derived, has := mcs.DerivedService(x.site.Import)
	if !has {
		return false
	}
	s := joins.ServiceOf(x.Cluster, derived)
	return s != nil && s.Object != nil && s.Ready() == 0
}

// unheard gathers the working exports that should have reached this cluster, and by lacks have not. It is nil if there is none.
func (x *exportCase) unheard(lacks func(source *mcs.Site, d *mcs.Dialect) bool) (lack *shortfall) {
	for i, source := range x.view.Sites {
		if !x.view.Working(source) {
			continue
		}
		d := source.Dialect()
		if d.Imports == mcs.ByUser || d.Imports == mcs.WhileServed && !source.Serving || !lacks(source, d) {
			continue
		}
		since := max(source.Export.Created, mcs.ReadStatus(source.Export).Condition.Since)
		if lack == nil {
			lack = &shortfall{dialect: d, since: since}
		} else if since < lack.since {
			lack.dialect, lack.since = d, since
		}
		lack.sources = append(lack.sources, i)
	}
	return lack
}

// wordImport guesses at the side that is at fault if guess is set.
func (x *exportCase) wordImport(lack *shortfall, namespaceCreated kinds.Time, guess bool) (event.FindingCause, rule.Text) {
	cause, t := causes.SyncStalled, rule.Text{
		Brief: lack.brief, Summary: fmt.Sprintf("Clients in this cluster may not reach %s (%s).", x.key, lack.brief), Evidence: []string{lack.evidence},
		Advice: cmp.Or(lack.dialect.ImportAdvice, mcs.SIG.ImportAdvice) + " Re-exporting will not help.",
		Check:  x.Kubectl(x.key.Namespace, "get", qualified(x.api.Imports)+",endpointslices"),
	}
	var names []string
	for _, i := range lack.sources {
		names = append(names, x.view.Members[i].Name())
	}
	if names != nil {
		t.Evidence = append(t.Evidence, fmt.Sprintf("%s %s it, with no fault reported.", words.List(names), words.Agree(len(names), "exports", "export")))
		t.Summary = fmt.Sprintf("%s is exported from %s, but that has not reached this cluster, so clients here cannot use those backends.", x.key, words.ListAtMost(names, 3))
	}
	switch {
	case !guess:
	case lack.unready.False():
		cause = causes.ImportNotReady
	case names != nil && namespaceCreated > lack.since:
		t.Evidence = append(t.Evidence, "The namespace here was created after the export, at "+words.Timestamp(namespaceCreated.Std())+".")
		cause, t.Inferred = causes.ImporterNotSyncing, []string{"The controller here may have missed the namespace's arrival."}
	case len(names) == 1 && lack.dialect.PublishAdvice != "" && x.nobodyHears(x.view.Sites[lack.sources[0]]):
		cause, t.Inferred = causes.ExporterNotSyncing, []string{"No import in any other cluster lists " + names[0] + ", so the fault may well be there."}
		t.Advice = lack.dialect.PublishAdvice + " Failing that: " + t.Advice
	}
	return cause, t
}

// nobodyHears reports whether none of a cluster's exports has reached any peer.
func (x *exportCase) nobodyHears(source *mcs.Site) bool {
	mention := mcs.Mention{API: source.API, Name: source.Cluster.ID(source.API)}
	return mention.Name != "" && source != x.site &&
		!slices.ContainsFunc(x.view.Sites, func(peer *mcs.Site) bool { return peer != source && slices.Contains(peer.Cluster.Mentions, mention) })
}
