package exports

import (
	"cmp"
	"fmt"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/causes"
	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/reasons"
	"github.com/kubectl-fleet/kubectl-fleet/internal/explain/quote"
	"github.com/kubectl-fleet/kubectl-fleet/internal/health"
	"github.com/kubectl-fleet/kubectl-fleet/internal/joins/clustersets"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/mcs"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/rule"
)

var memberEvents = rule.WatchEvents(kinds.KubeFedClusters, "RetrievingClusterHealthFailed")

// judgeMember judges a cluster that has joined a hub. One that has never been ready has no faults.
func judgeMember(j *rule.Judgement, d *mcs.Dialect, key kinds.Key) {
	member := rule.Get[*kinds.Member](j.Cluster, d.Members.Resource, key)
	if member == nil || member.Deleting() || !j.Usable(d.Members.Resource, key.Namespace) {
		return
	}
	faults, well := d.Members.Faults(member)
	if well {
		return
	}
	f := event.Finding{Reason: reasons.MemberNotReady, Severity: event.Warning, Object: d.Members.Resource.Ref(&member.Meta)}
	t := rule.Text{Check: j.Kubectl(key.Namespace, "describe", qualified(d.Members.Resource), key.Name)}
	proofs := []kinds.Time{member.Created}
	for _, fault := range faults {
		proofs, t.Evidence = append(proofs, fault.Since), append(t.Evidence, hasCondition("It", fault))
	}
	why := whyNotReady(member, faults)
	f.Cause, f.Since = why.Cause, health.Since(j, proofs...)
	untried := faults == nil && f.Cause != causes.LoopbackAddress
	var root *event.Finding
	var failures []*kinds.CoreEvent
	if d == mcs.KubeFed {
		failures = j.Events(memberEvents, &member.Meta)
	}
	if d == mcs.OCM {
		root = klusterletTrouble(j, member.Name)
	}
	if root == nil && untried {
		root = controllerDown(j, j.Cluster, d, mcs.WatchingMembers)
	}
	if (untried && len(failures) == 0 || d == mcs.OCM) && j.InGrace(member.Created) {
		f.Severity = event.Info
	}
	wordMember(&t, d, member, why, failures)
	j.Report(explained(f, t, causedBy(root)))
}

func whyNotReady(m *kinds.Member, faults []kinds.Condition) rule.Explanation {
	has := func(name string) bool {
		return slices.ContainsFunc(faults, func(c kinds.Condition) bool { return c.Type == name || c.Reason == name })
	}
	switch {
	case isLoopback(m.Endpoint):
		return rule.Explanation{Cause: causes.LoopbackAddress, Brief: "loopback address", Because: "its address, " + m.Endpoint + ", is a loopback address",
			Inferred: []string{"Joining copied the address from a workstation's kubeconfig. In the controller's pod it leads to that pod itself."},
			Advice:   "Set spec.apiEndpoint to an address that the controller's pod can reach; for kind, the node container's, on port 6443."}
	case has("ConfigMalformed"):
		return rule.Explanation{Cause: causes.MemberMisconfigured, Brief: "bad configuration", Because: "its configuration is malformed",
			Advice: "Check the member's spec.apiEndpoint, CA bundle and secret, or join it again."}
	case has("Offline"), has("ClusterNotReachable"), has("ManagedClusterKubeAPIServerUnavailable"):
		return rule.Explanation{Cause: causes.MemberOffline, Brief: "offline", Because: "its API server does not answer"}
	case has(mcs.OCMAccepted), m.Unaccepted:
		return rule.Explanation{Cause: causes.MemberNotAccepted, Brief: "not accepted", Because: "the hub has not accepted it",
			Advice: "If it is the cluster that you expect, accept it with `clusteradm accept`."}
	case has(mcs.OCMClockSynced):
		return rule.Explanation{Cause: causes.MemberClockSkew, Brief: "clock out of sync", Because: "its clock is too far from the hub's",
			Advice: "Set the clocks of both clusters' nodes right."}
	case has("ManagedClusterLeaseUpdateStopped"):
		return rule.Explanation{Cause: causes.MemberLeaseStopped, Brief: "lease not renewed", Because: "its agent has stopped updating its lease"}
	case faults == nil:
		return rule.Explanation{Cause: event.Unexplained, Brief: "never ready", Because: "it has never become ready"}
	}
	return rule.Explanation{Cause: event.Unexplained, Brief: "not ready", Because: "it is not ready"}
}

func isLoopback(endpoint string) bool {
	parsed, err := url.Parse(endpoint)
	if err != nil {
		return false
	}
	address, err := netip.ParseAddr(parsed.Hostname())
	return parsed.Hostname() == "localhost" || err == nil && (address.IsLoopback() || address.IsUnspecified())
}

func wordMember(t *rule.Text, d *mcs.Dialect, m *kinds.Member, why rule.Explanation, failures []*kinds.CoreEvent) {
	ready, advice := "Ready", "Check that the member's API server is up, that the controller's pod can reach it, and that its credentials are still valid."
	if d == mcs.OCM {
		ready, advice = mcs.OCMAvailable, "In the member, read the Klusterlet's conditions and the log of its registration agent."
	}
	if t.Evidence == nil {
		t.Evidence = []string{"It has no " + ready + " condition."}
	}
	if len(failures) > 0 {
		t.Evidence = append(t.Evidence, quote.Event(failures[0]))
	}
	if m.Endpoint != "" {
		t.Evidence = append(t.Evidence, "Its spec.apiEndpoint is "+m.Endpoint+".")
	}
	t.Brief, t.Inferred, t.Advice = why.Brief, why.Inferred, cmp.Or(why.Advice, advice)
	t.Summary = fmt.Sprintf("%s propagates nothing to its member %s: %s.", d.Name, m.Name, why.Because)
}

var klusterlets = rule.EveryObject(kinds.Klusterlets)

// judgeKlusterlet finds a member whose own operator says that it does not reach the hub.
func judgeKlusterlet(j *rule.Judgement, key kinds.Key) {
	klusterlet := rule.Get[*kinds.Member](j.Cluster, kinds.Klusterlets, key)
	if klusterlet == nil || klusterlet.Deleting() {
		return
	}
	condition := klusterlet.Conditions.Get("HubConnectionDegraded")
	if !condition.True() {
		return
	}
	f := event.Finding{Reason: reasons.MemberNotReady, Cause: causes.HubUnreachable, Severity: event.Warning,
		Object: kinds.Klusterlets.Ref(&klusterlet.Meta), Since: health.Since(j, klusterlet.Created, condition.Since)}
	if j.InGrace(max(klusterlet.Created, condition.Since)) {
		f.Severity = event.Info
	}
	why, t := "it cannot use the hub's API server", rule.Text{
		Brief:    "cannot reach its hub",
		Evidence: []string{hasCondition("The Klusterlet", condition)},
		Advice:   "Check that the agent's pod reaches the hub's API server. If its credentials have expired, join the cluster again.",
		Check:    j.Kubectl("", "describe", qualified(kinds.Klusterlets), klusterlet.Name),
	}
	const accept = "If this cluster should join, accept it on the hub with `clusteradm accept`."
	switch {
	case namesCertificate(condition.Message):
		f.Cause, t.Brief, why = causes.CertificateUntrusted, "does not trust its hub", "it does not trust the hub's certificate"
		t.Advice = "Put the hub's present CA and address in the bootstrap-hub-kubeconfig Secret, or join the cluster again."
	case strings.Contains(condition.Reason, "HubKubeConfigUnauthorized"):
		f.Cause, t.Brief, why = causes.MemberNotAccepted, "not accepted by its hub", "the hub answers, but has not accepted this cluster, or has withdrawn its rights"
		t.Advice = "On the hub, check that its ManagedCluster exists and has hubAcceptsClient. " + accept
	// The agent reaches the hub with its bootstrap token, and has not been given a certificate of its own.
	case strings.Contains(condition.Reason, "BootstrapSecretFunctional") && strings.HasSuffix(condition.Reason, "Missing"):
		f.Cause, t.Brief, why, t.Advice = causes.MemberNotAccepted, "not accepted by its hub", "the hub has not approved its certificate request", accept
	}
	t.Summary = fmt.Sprintf("The Open Cluster Management agent of %s gets no work from its hub: %s.", cmp.Or(klusterlet.ID, "this cluster"), why)
	j.Report(f, t)
}

// klusterletTrouble is the finding by which a hub's member explains itself, if just one context goes by that name.
func klusterletTrouble(j *rule.Judgement, name string) (root *event.Finding) {
	found := 0
	for _, c := range clustersets.Fleet(j.Cluster) {
		for klusterlet := range rule.Every[*kinds.Member](c, kinds.Klusterlets) {
			if klusterlet.ID == name {
				found++
				root = cmp.Or(controllerDown(j, c, mcs.OCM, mcs.Reporting), alarmIn(j, c, klusterlets, klusterlet.Key))
			}
		}
	}
	if found != 1 {
		return nil
	}
	return root
}
