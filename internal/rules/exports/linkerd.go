package exports

import (
	"fmt"
	"slices"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/causes"
	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/reasons"
	"github.com/kubectl-fleet/kubectl-fleet/internal/explain/quote"
	"github.com/kubectl-fleet/kubectl-fleet/internal/joins"
	"github.com/kubectl-fleet/kubectl-fleet/internal/joins/clustersets"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/mcs"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/rule"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
)

var mirrorWatch, gatewayWatch = rule.NewStopwatch(), rule.NewStopwatch()

// mirrors files Linkerd's under their Link's target.
var mirrors = rule.NewIndex(func(s *kinds.Service) []string {
	if _, is := mcs.Mirrored(s); is {
		return []string{s.Marks.Get(kinds.LinkerdMirror)}
	}
	return nil
}, kinds.Services)

func linkerdGateway(c *rule.Cluster) *kinds.Service {
	return clustersets.ServiceIn(c, kinds.Key{Namespace: "linkerd-multicluster", Name: mcs.LinkerdGatewayName})
}

// targetOf returns the cluster that a Link leads to, or nil if it is not known to be among the contexts.
func targetOf(c *rule.Cluster, link *kinds.Link) *rule.Cluster {
	clusters := clustersets.Fleet(c)
	ends := make([]mcs.LinkEnd, len(clusters))
	for i, other := range clusters {
		if ends[i].Cluster = clustersets.IdentityOf(other); linkerdGateway(other) != nil {
			ends[i].Gateway = linkerdGateway(other).Address
		}
	}
	if i := mcs.LinkTarget(clustersets.IdentityOf(c), link, ends); i >= 0 {
		return clusters[i]
	}
	return nil
}

// mirrorFault is a mirror that is missing, or is not what its source exports.
type mirrorFault struct {
	key    kinds.Key
	link   *kinds.Link
	reason event.Reason
	// status is what the Link says.
	status      kinds.Condition
	noNamespace bool
	// mirror and source are nil where there is none, or for source where it cannot be seen.
	mirror, source   *kinds.Service
	withdrawn, empty bool
}

func (m *annotatedCase) judgeLinkerd() {
	if mcs.LinkerdExports(m.service) {
		m.show(mcs.Linkerd, event.CellExported)
		if clustersets.BackendsOf(m.Cluster, m.key) == rule.Absent && !mcs.IsGlobal(m.service) {
			f := event.Finding{Reason: reasons.ExportNoBackends, Cause: causes.NoBackends, Severity: event.Warning, Object: m.ref()}
			reportNoBackends(m.Judgement, m.key, f, func(created kinds.Time) time.Time {
				return rule.Later(m.Local(created), m.SawBegin(noBackendsWatch, kinds.Services, kinds.EndpointSlices))
			})
		}
	}
	if m.Count(kinds.LinkerdLinks) == 0 || !m.Sees("", kinds.LinkerdLinks) {
		return
	}
	for _, link := range kinds.ByName(rule.Every[*kinds.Link](m.Cluster, kinds.LinkerdLinks)) {
		if !link.Deleting() {
			m.judgeMirror(link)
		}
	}
}

func (m *annotatedCase) judgeMirror(link *kinds.Link) {
	facts := mirrorFault{key: m.key, link: link, status: link.Mirrors[m.key], mirror: clustersets.ServiceIn(m.Cluster, mcs.MirrorOf(m.key, link))}
	if facts.mirror != nil && facts.mirror.Marks.Get(kinds.LinkerdMirror) != link.Target {
		facts.mirror = nil
	}
	selected, known := false, false
	target := targetOf(m.Cluster, link)
	if target != nil {
		// What the Link's own status says is reported all the same.
		m.Branch(reasons.ImportMissing, reasons.ImportStale).SeesIn(target, m.key.Namespace, kinds.Services)
		if facts.source = clustersets.ServiceIn(target, m.key); facts.source != nil {
			selected, known = mcs.LinkSelects(link, facts.source)
		} else {
			known = target.Known(kinds.Services, m.key.Namespace)
		}
	}
	if facts.mirror != nil || facts.status.True() {
		m.show(mcs.Linkerd, event.CellImported)
	}
	// The controller leaves a failure in the status when the Service is no longer exported.
	failed := facts.status.False() && (selected || !known || mcs.LinkerdFederates(facts.source))
	facts.withdrawn = facts.mirror != nil && known && !selected
	facts.empty = facts.mirror != nil && selected && m.lacksGateway(facts, target)
	switch {
	case facts.mirror == nil && (failed || selected && m.Known(kinds.Services, m.key.Namespace) && (!facts.source.Headless || facts.status.Type != "")):
		facts.reason = reasons.ImportMissing
	case facts.mirror == nil:
		return
	case facts.withdrawn, facts.empty, failed && facts.status.Reason == "Error", selected && mcs.PortsOf(facts.mirror) != mcs.PortsOf(facts.source):
		facts.reason = reasons.ImportStale
	default:
		return
	}
	stamp := m.Local(link.Created)
	if facts.source != nil {
		stamp = rule.Later(stamp, target.Local(max(facts.source.Created, facts.source.Edited.At)))
	}
	m.reportMirror(facts, stamp)
}

// lacksGateway finds a mirror that should lead to the gateway, and has no endpoint. One that is reached pod to pod never has any,
// and the controller empties one whose source has no backends.
func (m *annotatedCase) lacksGateway(facts mirrorFault, target *rule.Cluster) bool {
	if facts.link.Gateway == "" || facts.source.Headless || facts.source.Marks.Get(kinds.LinkerdExported) != "true" {
		return false
	}
	if !m.Branch(reasons.ImportStale).SeesIn(target, m.key.Namespace, kinds.EndpointSlices) {
		return false
	}
	for slice := range joins.ServiceOf(m.Cluster, facts.mirror.Key).Slices.All() {
		if len(slice.Endpoints) > 0 {
			return false
		}
	}
	return m.Known(kinds.EndpointSlices, m.key.Namespace) && clustersets.BackendsOf(target, m.key) == rule.Present
}

func (m *annotatedCase) reportMirror(facts mirrorFault, stamp time.Time) {
	f := event.Finding{Reason: facts.reason, Cause: causes.ImporterNotSyncing, Severity: event.Warning, Related: []event.Ref{kinds.LinkerdLinks.Ref(&facts.link.Meta)}}
	if facts.mirror == nil {
		namespace := rule.Named(m.key.Namespace)
		held := rule.Get[*kinds.Namespace](m.Cluster, kinds.Namespaces, namespace)
		facts.noNamespace = held == nil && (facts.status.Reason == "MissingNamespace" || m.Known(kinds.Namespaces, ""))
		if held != nil {
			stamp = rule.Later(stamp, m.Local(held.Created))
		}
	} else if facts.withdrawn && facts.source == nil {
		f.Severity = event.Critical
	}
	root := firstDown(m.Judgement, m.Cluster, func(c *mcs.Component, name string) bool {
		return c.Dialect == mcs.Linkerd && mcs.ServesLink(name, facts.link)
	})
	switch {
	case facts.noNamespace:
		f.Cause, root = causes.NamespaceMissing, nil
	case facts.status.False() && facts.status.Reason != "MissingNamespace":
		f.Cause = causes.MirrorFailed
	}
	var lasted bool
	if f.Since, lasted = m.lasted(mirrorWatch.Of(facts.link.Name), stamp, mcs.Linkerd.Syncs); lasted {
		if facts.status.False() {
			f.Since = provedOr(m.Judgement, f.Since, facts.status.Since)
		}
		m.show(mcs.Linkerd, event.CellImported)
		m.once(explained(f, facts.word(m.Kubectl), causedBy(root)))
	} else if m.lag.since.IsZero() {
		m.lag = lag{true, m.SawBegin(behindWatch, kinds.Services)}
	}
}

// judgeLink finds a gateway that does not answer, by what the controller then does: it marks every mirror's address as not ready.
func judgeLink(j *rule.Judgement, key kinds.Key) {
	link := rule.Get[*kinds.Link](j.Cluster, kinds.LinkerdLinks, key)
	if link == nil || link.Deleting() || link.Gateway == "" {
		return
	}
	var unready []string
	answers := false
	for _, mirror := range mirrors.Get(j.Cluster, link.Target) {
		if s := joins.ServiceOf(j.Cluster, mirror.Key); s != nil && !mirror.Headless {
			for slice := range s.Slices.All() {
				if answers = answers || clustersets.HasReady(slice); len(slice.Endpoints) > 0 {
					unready = append(unready, mirror.String())
				}
			}
		}
	}
	if answers || unready == nil {
		return
	}
	unready = slices.Compact(unready)
	f := event.Finding{Reason: reasons.ExportPathDown, Cause: causes.GatewayUnreachable, Severity: event.Critical, Object: kinds.LinkerdLinks.Ref(&link.Meta),
		Figures: event.Figures{Affected: len(unready)}, Since: j.SawBegin(gatewayWatch, kinds.EndpointSlices)}
	t := rule.Text{
		Brief:    "gateway of " + link.Target + " does not answer",
		Summary:  fmt.Sprintf("No Service that is mirrored from %s can be reached: its gateway at %s does not answer Linkerd's probe.", link.Target, link.Gateway),
		Evidence: []string{"No endpoint is ready for " + words.List(unready) + "."},
		Advice:   "Run `linkerd multicluster gateways`. Check that the gateway's ports 4143 and 4191 are open to this cluster, and that both clusters have the same trust anchor.",
		Check:    getLink(j.Kubectl, link),
	}
	if target := targetOf(j.Cluster, link); target != nil {
		f, t = explained(f, t, causedBy(controllerDown(j, target, mcs.Linkerd, mcs.Carrying)))
		if gateway := linkerdGateway(target); f.CausedBy == "" && gateway != nil && mcs.GatewayMoved(link, gateway.Address) {
			f.Cause, t.Brief, t.Advice = causes.GatewayAddressChanged, "gateway of "+link.Target+" has moved", "Generate the Link again, so that it has the gateway's present address."
			t.Evidence = append(t.Evidence, "The gateway's address is "+gateway.Address+" now.")
		}
	}
	// The probe is the controller's, and goes through its proxy.
	for _, u := range clustersets.Controllers(j.Cluster) {
		if why := missingProxy(j, u); why.Found() && f.Cause == causes.GatewayUnreachable && mcs.ServesLink(u.Ref.Name, link) {
			f, t = explained(f, t, why)
			t.Brief, t.Check = "controller has "+why.Brief, why.Check
			t.Summary = "No Service that is mirrored from " + link.Target + " can be reached: the Link's controller cannot probe the gateway, because " + why.Because + "."
		}
	}
	// A controller that has just started takes the gateway for dead until its first probe.
	if !j.Passed(rule.Later(f.Since, j.Local(link.Created)).Add(mcs.Linkerd.Syncs)) {
		f.Severity = event.Info
	}
	j.Report(f, t)
}

func getLink(kubectl rule.Kubectl, link *kinds.Link) string {
	return kubectl(link.Namespace, "get", qualified(kinds.LinkerdLinks), link.Name, "-o", "yaml")
}

func (m mirrorFault) word(kubectl rule.Kubectl) rule.Text {
	from, mirror := m.link.Target, mcs.MirrorOf(m.key, m.link).String()
	t := rule.Text{Advice: mcs.Linkerd.ImportAdvice, Check: getLink(kubectl, m.link)}
	if m.status.False() {
		t.Evidence = []string{"The Link " + m.link.Name + " has " + quote.Condition(m.status) + " for it."}
	}
	unmirrored := fmt.Sprintf("%s is exported from %s, but Linkerd has made no mirror of it here", m.key, from)
	switch {
	case m.noNamespace:
		t.Brief, t.Summary = "namespace missing", unmirrored+": the namespace "+m.key.Namespace+" does not exist in this cluster."
		t.Evidence = append(t.Evidence, "There is no namespace "+m.key.Namespace+".")
		t.Advice = "If this cluster should use the Service, create the namespace. Linkerd does not, unless enableNamespaceCreation is set."
		t.Fix = kubectl("", "create", "namespace", m.key.Namespace)
	case m.mirror == nil && m.status.False() && m.status.Reason != "MissingNamespace":
		t.Brief, t.Summary = "not mirrored: "+m.status.Reason, words.Join(": ", unmirrored, m.status.Message)+"."
		switch {
		case m.status.Reason != "InvalidService":
		case mcs.LinkerdFederates(m.source) || words.ContainsAny(m.status.Message, "federated"):
			t.Advice = "A headless Service never joins a federated one. Give it a cluster IP, or export it as a mirror."
		case words.ContainsAny(m.status.Message, "headless"):
			t.Brief, t.Summary = "headless, not mirrored yet", unmirrored+": it is headless, and such a mirror is made from its endpoints."
			t.Inferred = []string{"Despite its words, Linkerd writes that condition only when headless Services are enabled."}
			t.Advice = "Get the Service's pods in " + from + " ready. The mirror comes once it has endpoints."
		}
	case m.mirror == nil:
		t.Brief, t.Summary = "not mirrored", unmirrored+"."
		t.Evidence = append(t.Evidence, "There is no Service "+mirror+".")
	case m.withdrawn:
		t.Brief = "withdrawn by " + from
		t.Summary = fmt.Sprintf("This cluster still mirrors %s from %s, which no longer exports it. The Link's controller has stopped syncing.", m.key, from)
		t.Evidence = append(t.Evidence, "The mirror "+mirror+" exists.", from+" has no Service "+m.key.String()+" that the Link selects.")
	case m.empty && mcs.PortsOf(m.mirror) == mcs.PortsOf(m.source):
		t.Brief = "mirror has no endpoints"
		t.Summary = fmt.Sprintf("The mirror %s leads nowhere: Linkerd has not given it the address of the gateway of %s, where the Service has backends.", mirror, from)
		t.Evidence = append(t.Evidence, "It has no endpoint, and the Link's gateway is at "+m.link.Gateway+".")
	default:
		t.Brief, t.Summary = "mirror out of date", fmt.Sprintf("The mirror %s is not kept up with its Service in %s.", mirror, from)
		if m.source != nil {
			t.Evidence = append(t.Evidence, "Its ports are "+mcs.PortsOf(m.mirror)+", and those in "+from+" are "+mcs.PortsOf(m.source)+".")
		}
	}
	return t
}
