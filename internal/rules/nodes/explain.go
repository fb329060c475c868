package nodes

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/causes"
	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/signatures"
	"github.com/kubectl-fleet/kubectl-fleet/internal/explain/pods"
	"github.com/kubectl-fleet/kubectl-fleet/internal/explain/quote"
	"github.com/kubectl-fleet/kubectl-fleet/internal/joins"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/rule"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
)

const (
	// An Event explains a trouble that began at most lead after it.
	lead = 10 * time.Minute
	// With more troubled nodes than mostRead, no Events are read for them, which leaves the reads to Services and claims.
	mostRead = 4
	// Requests for certificates are one read for all nodes, which each of them searches.
	mostSearching = 200
)

// clueEvents are rare, so they are watched, and explain nodes that are too many to read for.
var clueEvents = rule.WatchEvents(kinds.Nodes, "SystemOOM", "EvictionThresholdMet", "NodeHasInsufficientMemory", "NodeHasDiskPressure",
	"ContainerGCFailed", "KubeletSetupFailed", "CIDRNotAvailable", "FailedToCreateRoute", "NodeReady", "NodeHasNoDiskPressure", "NodeHasSufficientMemory", "NodeHasSufficientPID")

// endsPressure gives, for each Event that says a pressure is over, the Events that told of it.
var endsPressure = map[string]*regexp.Regexp{
	"NodeHasNoDiskPressure":   regexp.MustCompile(`^(NodeHasDiskPressure|FreeDiskSpaceFailed|ImageGCFailed|EvictionThresholdMet.*(storage|nodefs|imagefs|inodes))`),
	"NodeHasSufficientMemory": regexp.MustCompile(`^(NodeHasInsufficientMemory|EvictionThresholdMet.*memory)`),
	"NodeHasSufficientPID":    regexp.MustCompile(`^(NodeHasInsufficientPID|EvictionThresholdMet.*pids)`),
}

func (v *visit) mayRead() bool { return v.WorthFetching(joins.FewFaulty(v.Judgement, mostRead)) }

func (v *visit) recognise(text, evidence string) (rule.Explanation, bool) {
	match, found := signatures.Match(signatures.NodeCondition, text, signatures.Fact{Name: "runtime", Value: v.n.Object.Runtime})
	if !found {
		return rule.Explanation{}, false
	}
	why := rule.Explanation{Cause: match.Cause, Shared: string(match.Cause), Brief: match.Brief, Because: match.Because, Advice: match.Advice, Lasting: !match.Passes}
	if evidence != "" {
		why.Evidence = []string{evidence}
	}
	return why, true
}

func textOf(c kinds.Condition) string { return c.Type + " " + c.Reason + ": " + c.Message }

// events gives the node's Events that can bear on a trouble, latest first. What came before it last turned Ready
// cannot, nor can a pressure that was over by then.
func (v *visit) events(began kinds.Time) []*kinds.CoreEvent {
	all := v.Events(clueEvents, &v.n.Object.Meta)
	if v.mayRead() {
		if fetched, known := v.FetchEvents("Node", &v.n.Object.Meta); known {
			all = fetched
		}
	}
	from := began - kinds.Time(lead.Seconds())
	var ends []*kinds.CoreEvent
	for _, e := range all {
		if e.Reason == "NodeReady" && e.Last < began {
			from = max(from, e.Last)
		} else if endsPressure[e.Reason] != nil && e.Last < began {
			ends = append(ends, e)
		}
	}
	return slices.DeleteFunc(all, func(e *kinds.CoreEvent) bool {
		return e.Last != 0 && e.Last < from || slices.ContainsFunc(ends, func(end *kinds.CoreEvent) bool {
			return e.Last <= end.Last && endsPressure[end.Reason].MatchString(e.Reason+": "+e.Message)
		})
	})
}

// clues gives what the node's Events and other conditions say, once for each cause, and the Warnings that were not recognised.
func (v *visit) clues(began kinds.Time) (found []rule.Explanation, quoted []string) {
	const mostQuoted = 2
	add := func(text, evidence string) bool {
		why, known := v.recognise(text, evidence)
		if at := slices.IndexFunc(found, func(e rule.Explanation) bool { return e.Cause == why.Cause }); known && at < 0 {
			found = append(found, why)
		} else if known && len(found[at].Evidence) <= mostQuoted {
			found[at].Evidence = append(found[at].Evidence, evidence)
		}
		return known
	}
	for _, c := range v.n.Object.Conditions {
		// A monitor's old complaint was there while the node was well.
		if isFault(c) && (c.Since == 0 || c.Since >= began-kinds.Time(time.Hour.Seconds()) || pressures[c.Type] != "") {
			add(textOf(c), quote.Condition(c))
		}
	}
	for _, e := range v.events(began) {
		// Every kubelet says InvalidDiskCapacity as it starts.
		if !add(e.Reason+": "+e.Message, quote.Event(e)) && (e.Warning && e.Reason != "InvalidDiskCapacity") && len(quoted) < mostQuoted {
			quoted = append(quoted, quote.Event(e))
		}
		if e.Message == "Starting kubelet." && e.Count >= 5 && e.Last-e.First < kinds.Time(e.Count)*120 {
			add("FrequentKubeletRestart", fmt.Sprintf("Its kubelet has started %d times%s.", e.Count, quote.Since(e.First)))
		}
	}
	// What the machine ran out of brings down the runtime and the kubelet, and not the other way round.
	slices.SortStableFunc(found, func(a, b rule.Explanation) int { return cmp.Compare(depth(b.Cause), depth(a.Cause)) })
	return found, quoted
}

func depth(cause event.FindingCause) int {
	switch cause {
	case causes.NodeOutOfMemory, causes.NodeDiskFull, causes.NodeOutOfPIDs, causes.FilesystemFault, causes.KubeletMisconfigured, causes.NodeCertificateExpired:
		return 2
	case causes.KubeletRestarting, causes.NetworkPluginNotReady, causes.KubeletDown:
		return 0
	}
	return 1
}

func stopped(object *kinds.Node) bool {
	return taintOf(object, "", "node.cloudprovider.kubernetes.io/shutdown", corev1.TaintNodeOutOfService) != nil
}

func (v *visit) whyNotReady(condition kinds.Condition) rule.Explanation {
	if !condition.False() {
		return v.whySilent(condition.Since)
	}
	why, known := v.recognise(textOf(condition), "")
	clues, quoted := v.clues(condition.Since)
	switch {
	case why.Cause == causes.NetworkPluginNotReady:
		return v.whyNoNetwork(why, clues)
	case known && len(clues) > 0 && clues[0].Cause != why.Cause && depth(clues[0].Cause) > depth(why.Cause):
		why.Because, why.Advice = why.Because+", and "+clues[0].Because, why.Advice+" "+clues[0].Advice
	case !known && len(clues) > 0:
		why, clues = clues[0], clues[1:]
	case !known:
		why = rule.Explanation{Cause: event.Unexplained, Shared: string(causes.KubeletFault), Brief: "kubelet reports a fault", Because: "its kubelet reports a fault, which is unexplained",
			Advice: "Fix what the kubelet reports, or drain and replace the node."}
		if condition.Message != "" {
			why.Cause, why.Because = causes.KubeletFault, "its kubelet reports a fault ("+pods.Excerpt(condition.Message)+")"
		}
	}
	for _, clue := range clues {
		why.Evidence = append(why.Evidence, clue.Evidence...)
	}
	why.Evidence = append(why.Evidence, quoted...)
	return why
}

// whySilent explains a kubelet that says nothing, by what was said of its node last.
func (v *visit) whySilent(since kinds.Time) rule.Explanation {
	if taint := taintOf(v.n.Object, "", "node.cloudprovider.kubernetes.io/shutdown"); taint != nil {
		return rule.Explanation{Cause: causes.MachineStopped, Shared: string(causes.MachineStopped), Brief: "machine stopped", Because: "its machine is stopped", Lasting: true,
			Evidence: []string{"The cloud provider says that the machine is stopped."}, Advice: "Start the machine, or delete it and its Node."}
	}
	if why := rule.FirstOf(func() rule.Explanation { return v.renamed(since) }, v.unsignedRequest); why.Found() {
		return why
	}
	clues, quoted := v.clues(since)
	// A network plugin's trouble does not silence a kubelet.
	clues = slices.DeleteFunc(clues, func(e rule.Explanation) bool {
		return slices.Contains([]event.FindingCause{causes.NetworkPluginNotReady, causes.RouteMissing, causes.PodCIDRMissing}, e.Cause)
	})
	if last := v.lastSandboxError(since); last.Found() {
		clues = append(clues, last)
	}
	why := rule.Explanation{Cause: causes.KubeletSilent, Shared: string(causes.KubeletSilent)}
	switch {
	case v.notice.Departure == joins.Preempted:
		why = rule.Explanation{Cause: causes.NodeReclaimed, Brief: "reclaimed by its provider", Because: "its machine was taken away by its provider",
			Advice: "See at the provider that the machine is gone, and delete the Node. If a finalizer holds that, read the log of the finalizer's controller."}
	case v.notice.Forced():
		why = rule.Explanation{Cause: causes.NodeShutdown, Brief: "shut down", Because: "its machine was shut down"}
	case len(clues) > 0:
		why = clues[0]
	case v.silentAfterAYear(since):
		why = rule.Explanation{Cause: causes.NodeCertificateExpired, Shared: string(causes.NodeCertificateExpired), Brief: "certificate probably expired", Lasting: true,
			Because:  "its kubelet's client certificate has probably expired: it fell silent one year after it joined, which is how long that lasts",
			Evidence: []string{"The Node was created at " + words.Timestamp(v.n.Object.Created.Std()) + "."},
			Advice:   "Look for x509 or Unauthorized in the kubelet's journal. Renew its client certificate, restart it, and turn on rotateCertificates."}
	}
	why.Evidence = append(why.Evidence, quoted...)
	return why
}

func (v *visit) silentAfterAYear(since kinds.Time) bool {
	const day = 24 * time.Hour
	if lease := v.n.Heartbeat.Lease; lease != nil && !lease.Renewed.IsZero() {
		since = kinds.TimeOf(lease.Renewed)
	}
	age := since.Std().Sub(v.n.Object.Created.Std())
	return v.n.Object.Created != 0 && age > 364*day && age < 367*day
}

// unsignedRequest finds a kubelet that waits for the certificate with which it logs in.
func (v *visit) unsignedRequest() rule.Explanation {
	if !joins.FewFaulty(v.Judgement, mostSearching) {
		return rule.Explanation{}
	}
	requests, _ := rule.Fetch[*kinds.CSR](v.Judgement, rule.Query{Resource: kinds.CSRs})
	var latest *kinds.CSR
	for _, csr := range requests {
		if csr.Node == v.n.Name && (latest == nil || csr.Created > latest.Created) {
			latest = csr
		}
	}
	if latest == nil || latest.Issued {
		return rule.Explanation{}
	}
	// Approving is no fix to paste: anybody with a bootstrap token can ask in a node's name.
	state, advice := "is not approved", "Make sure that the request comes from this node, and approve it with kubectl certificate approve."
	if latest.Denied {
		state, advice = "was denied", "Find out who denied the request, and restart the kubelet so that it asks again."
	} else if latest.Approved {
		state, advice = "is approved, and not signed", "Check that the controller manager runs, and that its signing certificate is valid."
	}
	return rule.Explanation{Cause: causes.NodeCertificatePending, Shared: string(causes.NodeCertificatePending), Brief: "kubelet waits for a certificate", Lasting: true, Advice: advice,
		Because:  "its kubelet's certificate has expired or is missing, and the request for a new one " + state,
		Evidence: []string{"CertificateSigningRequest " + latest.Name + " " + state + "."},
		Check:    v.Kubectl("", "describe", "csr", latest.Name), Related: []event.Ref{kinds.CSRs.Ref(&latest.Meta)}}
}

// ofSilence is the sentence for what is known of a kubelet that says nothing.
func ofSilence(why rule.Explanation) string {
	switch {
	case why.Because == "":
		return ""
	case slices.Contains([]event.FindingCause{causes.MachineStopped, causes.NodeRenamed, causes.NodeCertificatePending, causes.NodeCertificateExpired, causes.NodeReclaimed, causes.NodeShutdown}, why.Cause):
		return " That is because " + why.Because + "."
	}
	return " Its last reports show that " + why.Because + "."
}

var byMachine = rule.NewIndex(func(n *kinds.Node) []string { return strings.Fields(n.Machine) }, kinds.Nodes)

// renamed finds the Node as which a silent node's machine has registered again, as it does when its host name changes.
func (v *visit) renamed(since kinds.Time) rule.Explanation {
	// Kubernetes marks the old Node about a minute after its last heartbeat.
	const markedWithin = kinds.Time(2 * time.Minute / time.Second)
	object := v.n.Object
	// Clones, and nodes that are containers on one host, share a UUID and run side by side.
	if byMachine.Count(v.Cluster, object.Machine) != 2 {
		return rule.Explanation{}
	}
	for other := range byMachine.All(v.Cluster, object.Machine) {
		if other.Name != object.Name && other.Ready().True() && other.Created > object.Created && other.Created >= since-markedWithin {
			return rule.Explanation{Cause: causes.NodeRenamed, Brief: "now registered as " + other.Name, Lasting: true, Related: []event.Ref{kinds.Nodes.Ref(&other.Meta)},
				Because:  "its machine has registered again as node " + other.Name,
				Evidence: []string{"Node " + other.Name + " has the same system UUID, joined when this one fell silent or later, and is Ready."},
				Advice:   "Delete this Node, or give the machine its old name back. Local volumes and pods that are tied to the old name do not follow it."}
		}
	}
	return rule.Explanation{}
}
