package exports

import (
	"cmp"
	"slices"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/causes"
	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/reasons"
	"github.com/kubectl-fleet/kubectl-fleet/internal/explain/quote"
	"github.com/kubectl-fleet/kubectl-fleet/internal/joins/clustersets"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/mcs"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/rule"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
)

var (
	failingExports = rule.NewIndex(func(e *kinds.Export) []kinds.Key { return wholeIf(mcs.ReadStatus(e).Problem == mcs.Failing) }, kinds.SIGExports)
	// brokerLink is a cluster's connection to Submariner's broker.
	brokerLink = rule.EveryKey(failingExports)
)

var brokerWatch = rule.NewStopwatch()

// brokerOutage is how long a broker may be away, as for a restart of its API server.
const brokerOutage = time.Minute

func judgeBroker(j *rule.Judgement, _ kinds.Key) {
	var (
		broker  mcs.Broker
		example kinds.Condition
		exports []string
		began   time.Time
	)
	for _, export := range failingExports.Get(j.Cluster, rule.Whole) {
		status := mcs.ReadStatus(export)
		if named, about := clustersets.IdentityOf(j.Cluster).BrokerError(status); about {
			if exports == nil {
				broker, example = named, status.Condition
			}
			exports, began = append(exports, export.String()), rule.Earlier(began, j.Local(unfinishedSince(export)))
		}
	}
	if exports == nil {
		return
	}
	f := event.Finding{Reason: reasons.ExportPathDown, Cause: brokerCause(example.Message), Severity: event.Warning, Object: j.Ref(), Figures: event.Figures{Affected: len(exports)}}
	f.Since = rule.Later(began, j.SawBegin(brokerWatch, kinds.SIGExports))
	if !j.Passed(f.Since.Add(brokerOutage)) {
		f.Severity = event.Info
	}
	f.Since = ifRecent(j, f.Since)
	t := rule.Text{
		Brief:    "cut off from the broker",
		Summary:  "Submariner's agent cannot use " + nameBroker(broker) + ", so this cluster's changes reach no other, and theirs do not arrive.",
		Evidence: []string{"The export " + exports[0] + " has " + quote.Condition(example) + "."},
		Inferred: []string{"Exports that were Ready stay Ready meanwhile, whatever happens to their Services."},
		Advice:   "Check that the broker's API server is up, and that submariner-lighthouse-agent can reach it.",
		Check:    j.Kubectl("submariner-operator", "logs", "deployment/submariner-lighthouse-agent", "--tail=50"),
	}
	if len(exports) > 1 {
		t.Evidence = append(t.Evidence, "So do "+words.List(exports[1:])+".")
	}
	switch f.Cause {
	case causes.CertificateUntrusted:
		t.Brief, t.Advice = "broker's certificate is not trusted", "Join the cluster again with a new broker-info.subm, which has the broker's present CA."
	case causes.BrokerRefuses:
		t.Brief, t.Advice = "broker refuses the agent", "Check this cluster's service account and its role on the broker, or join the cluster again."
	}
	j.Report(f, t)
}

func brokerCause(message string) event.FindingCause {
	switch {
	case namesCertificate(message):
		return causes.CertificateUntrusted
	case words.ContainsAny(message, "unauthorized", "forbidden", "provide credentials"):
		return causes.BrokerRefuses
	}
	return causes.BrokerUnreachable
}

func nameBroker(b mcs.Broker) string { return words.Join(" at ", theBroker, b.Server) }

func namesCertificate(message string) bool { return words.ContainsAny(message, "x509:") }

var brokerCopies = rule.NewIndex(func(slice *kinds.EndpointSlice) []kinds.Key {
	if slice.Copy == nil || slice.Copy.Namespace == slice.Namespace {
		return nil
	}
	return []kinds.Key{{Namespace: slice.Copy.Namespace, Name: slice.Imports}}
}, kinds.EndpointSlices)

// brokerSite holds a Service's slices on the cluster's broker, and is nil unless that is among the contexts.
func brokerSite(c *rule.Cluster, key kinds.Key) *mcs.Site {
	namespace := clustersets.IdentityOf(c).Broker().Namespace
	hosts := slices.DeleteFunc(slices.Clone(clustersets.Fleet(c)), func(host *rule.Cluster) bool {
		return !host.Has(kinds.Namespaces, rule.Named(namespace)) || !host.Known(kinds.EndpointSlices, namespace)
	})
	// Two brokers of one name are of two fleets, and one that has nothing of the Service may be another fleet's.
	if len(hosts) != 1 {
		return nil
	}
	copies := slices.DeleteFunc(brokerCopies.Get(hosts[0], key), func(slice *kinds.EndpointSlice) bool { return slice.Namespace != namespace })
	if len(copies) == 0 {
		return nil
	}
	return &mcs.Site{Copies: copies}
}

var (
	gateways = rule.NewIndex(func(g *kinds.SubmarinerGateway) []kinds.Key { return wholeIf(g.Active || g.Failure != "") }, kinds.SubmarinerGateways)
	// tunnels are the connections of a cluster's Submariner gateway.
	tunnels = rule.EveryKey(gateways)
)

var tunnelWatch = rule.NewStopwatch()

const (
	// A tunnel takes this long to come up, and after an error to come back, as on a failover.
	tunnelConnects, tunnelRecovers = 90 * time.Second, 20 * time.Second

	tunnelUp, tunnelError = "connected", "error"
)

// activeGateway prefers one with a working tunnel, since that of a dead node stays for a while.
func activeGateway(c *rule.Cluster) (active *kinds.SubmarinerGateway) {
	if !c.Usable(kinds.SubmarinerGateways, "") {
		return nil
	}
	for _, g := range gateways.Get(c, rule.Whole) {
		if active == nil || working(g) > working(active) {
			active = g
		}
	}
	return active
}

func working(g *kinds.SubmarinerGateway) (n int) {
	for _, tunnel := range g.Tunnels {
		if tunnel.Status == tunnelUp {
			n++
		}
	}
	return n
}

func submarinerID(c *rule.Cluster) string {
	if g := activeGateway(c); g != nil && g.Cluster != "" {
		return g.Cluster
	}
	return clustersets.IdentityOf(c).ID(kinds.SIGExports)
}

// brokenFrom lists the tunnels that are not up, and the peers with a gateway to which there is none, as a Tunnel with no status.
func brokenFrom(j *rule.Judgement, c *rule.Cluster, gateway *kinds.SubmarinerGateway) (broken []kinds.Tunnel) {
	leadsTo := func(id string) bool {
		return slices.ContainsFunc(gateway.Tunnels, func(t kinds.Tunnel) bool { return t.Cluster == id })
	}
	for _, tunnel := range gateway.Tunnels {
		if tunnel.Status != tunnelUp {
			broken = append(broken, tunnel)
		}
	}
	for _, peer := range clustersets.Standard.Peers(c) {
		// A gateway rewrites its latencies every few seconds, so that of a connected peer is not read.
		if leadsTo(clustersets.IdentityOf(peer).ID(kinds.SIGExports)) {
			continue
		}
		id := submarinerID(peer)
		if id == "" || leadsTo(id) {
			continue
		}
		if activeGateway(peer) != nil || controllerDown(j, peer, mcs.Lighthouse, mcs.Carrying) != nil {
			broken = append(broken, kinds.Tunnel{Cluster: id})
		}
	}
	slices.SortStableFunc(broken, func(a, b kinds.Tunnel) int { return cmp.Compare(a.Cluster, b.Cluster) })
	return broken
}

func judgeTunnels(j *rule.Judgement, _ kinds.Key) {
	gateway := activeGateway(j.Cluster)
	if gateway == nil {
		return
	}
	broken := brokenFrom(j, j.Cluster, gateway)
	if broken == nil && gateway.Failure == "" {
		return
	}
	f := event.Finding{
		Reason: reasons.ExportPathDown, Cause: causes.TunnelDown, Severity: event.Critical, Object: kinds.SubmarinerGateways.Ref(&gateway.Meta),
		Figures: event.Figures{Affected: len(broken), Total: len(broken) + working(gateway)},
	}
	wait, newest := tunnelConnects, gateway.Created
	if slices.ContainsFunc(broken, func(t kinds.Tunnel) bool { return t.Status == tunnelError }) {
		wait = tunnelRecovers
	} else if peer := solePeer(j.Cluster, broken); peer != nil && activeGateway(peer) != nil {
		newest = max(newest, activeGateway(peer).Created)
	}
	// The status has no timestamps.
	f.Since = j.SawBegin(tunnelWatch, kinds.SubmarinerGateways)
	if !j.Alarmed(f.Reason) && !j.Passed(rule.Later(f.Since, j.Local(newest)).Add(wait)) {
		f.Severity = event.Info
	}
	t, why := wordTunnels(j, gateway, broken), causedBy(tunnelRoot(j, broken))
	// The far end of the same tunnel has nothing to add.
	if why.Found() && why.CausedBy.Reason == f.Reason {
		why.Inferred, why.Advice = nil, t.Advice
	}
	j.Report(explained(f, t, why))
}

// solePeer is the cluster at the far end, if all the tunnels lead to one that is among the contexts.
func solePeer(c *rule.Cluster, broken []kinds.Tunnel) *rule.Cluster {
	for _, peer := range clustersets.Standard.Peers(c) {
		if len(broken) > 0 && !slices.ContainsFunc(broken, func(t kinds.Tunnel) bool { return t.Cluster != submarinerID(peer) }) {
			return peer
		}
	}
	return nil
}

// tunnelRoot makes one incident of a tunnel's two ends. The root is the end with more that is broken.
func tunnelRoot(j *rule.Judgement, broken []kinds.Tunnel) *event.Finding {
	own := controllerDown(j, j.Cluster, mcs.Lighthouse, mcs.Carrying)
	peer := solePeer(j.Cluster, broken)
	if own != nil || peer == nil {
		return own
	}
	if down := controllerDown(j, peer, mcs.Lighthouse, mcs.Carrying); down != nil {
		return down
	}
	if far := activeGateway(peer); far != nil {
		if cmp.Or(cmp.Compare(len(brokenFrom(j, peer, far)), len(broken)), cmp.Compare(j.Name(), peer.Name())) > 0 {
			return alarmIn(j, peer, tunnels, rule.Whole)
		}
	}
	return nil
}

func wordTunnels(j *rule.Judgement, gateway *kinds.SubmarinerGateway, broken []kinds.Tunnel) rule.Text {
	t := rule.Text{
		Brief: "gateway failing", Summary: "Submariner's gateway reports a failure, so traffic between this cluster and others may not pass.",
		Inferred: []string{"Exports and imports do not pass through the tunnel, so they look healthy."},
		Advice:   "Run `subctl diagnose all`. Check that the gateway nodes reach each other on UDP 4500 and 4490, and that the clusters' CIDRs do not overlap.",
		Check:    j.Kubectl(gateway.Namespace, "describe", qualified(kinds.SubmarinerGateways), gateway.Name),
	}
	if gateway.Failure != "" {
		t.Evidence = []string{"The gateway reports: " + gateway.Failure}
	}
	var clusters []string
	for _, tunnel := range broken {
		clusters = append(clusters, tunnel.Cluster)
		if tunnel.Status == "" {
			t.Evidence = append(t.Evidence, "The gateway has no connection to "+tunnel.Cluster+".")
		} else {
			t.Evidence = append(t.Evidence, words.Join(": ", "Its connection to "+tunnel.Cluster+" has the status "+tunnel.Status, tunnel.Message))
		}
	}
	if clusters = slices.Compact(clusters); clusters != nil {
		t.Brief = "no tunnel to " + words.ListAtMost(clusters, 2)
		t.Summary = "Submariner's gateway has no working tunnel to " + words.List(clusters) + ", so no traffic passes between there and this cluster."
	}
	return t
}
