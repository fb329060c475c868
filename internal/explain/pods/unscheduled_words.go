package pods

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/causes"
	"github.com/kubectl-fleet/kubectl-fleet/internal/explain/scheduling"
	"github.com/kubectl-fleet/kubectl-fleet/internal/rule"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
)

// mostNamed is how many of a constraint's nodes are named.
const mostNamed = 3

func beforePreemption(said string) string {
	said, _, _ = strings.Cut(said, " preemption: ")
	return said
}

// theNodes is "the only node", "all 4 nodes" or "the 3 nodes that could take it".
func theNodes(e *scheduling.Explanation) string {
	which := "that could take it"
	for _, other := range e.Others {
		if other.Cause == causes.NodeSelectorMismatch || other.Cause == causes.NodeAffinityMismatch {
			which = words.Agree(e.Count, "that matches ", "that match ") + other.Name()
		}
	}
	switch {
	case e.Count == e.Total && e.Total == 1:
		return "the only node"
	case e.Count == e.Total:
		return fmt.Sprintf("all %d nodes", e.Total)
	case e.Count == 1 && len(e.Nodes) == 1:
		return "the one node " + which + " (" + e.Nodes[0] + ")"
	}
	return "the " + words.Count(e.Count, "node") + " " + which
}

func wordConstraint(e *scheduling.Explanation) (why rule.Explanation) {
	is, has := words.Agree(e.Count, " is ", " are "), words.Agree(e.Count, " has ", " have ")
	switch e.Cause {
	case causes.SchedulingGated:
		why.Brief, why.Because = "scheduling gate "+e.Detail, "the scheduling gate "+e.Detail+" keeps it from the scheduler"
		why.Advice = "Look at the controller that owns the gate, often a queue or a quota. It alone should remove it."
	case causes.NoNodes:
		why.Brief, why.Because, why.Advice = "no nodes", "the cluster has no nodes", "See whether its node groups have machines. "+
			"If they do, read a machine's kubelet log for why it does not register. Otherwise add a node."
		why.Shared = "no nodes"
	case causes.NodeSelectorMismatch, causes.NodeAffinityMismatch:
		why = wordSelector(e)
	case causes.VolumeUnreachable:
		why.Brief, why.Because = "no node for its volumes", "no node that it may use can take its volumes"+parenthesis(e.Detail)
		why.Advice = "Bring up a node where its volumes are, or let the pod run there."
	case causes.NodesNotReady:
		why.Brief, why.Because = words.Agree(e.Count, "node", "nodes")+" not Ready", theNodes(e)+is+"not Ready"
		why.Advice = "Bring those nodes back, or replace them."
	case causes.NodesCordoned:
		why.Brief, why.Because = words.Agree(e.Count, "node", "nodes")+" cordoned", theNodes(e)+is+"cordoned"
		why.Advice = "Uncordon a node, once you know that its maintenance is over."
	case causes.UntoleratedTaint:
		taint, _, _ := strings.Cut(e.Detail, ":")
		why.Brief = words.Join(" ", "untolerated taint", taint)
		why.Because = theNodes(e) + has + words.Join(" ", words.Agree(min(len(e.Detail), 1), "the taint", "a taint"), e.Detail) + ", which it does not tolerate"
		if why.Advice = "Add a toleration for that taint to the pod template, or remove the taint if it is a mistake."; e.Temporary {
			why.Advice = "That taint goes when the node is well. Fix the node, and do not tolerate the taint."
		}
		if e.Detail == "" {
			why.Brief = "nodes tainted or not Ready"
			why.Because = theNodes(e) + has + "a taint that it does not tolerate, which the scheduler also says of nodes that are not Ready or unreachable"
			why.Advice = "Look at the nodes and their taints before you change the pod. If they are down, a toleration will not help."
		}
	case causes.PodAffinityUnmet, causes.PodAntiAffinityConflict, causes.TopologySpreadUnmet, causes.HostPortConflict:
		why = wordRule(e)
	default:
		why = wordShortage(e)
	}
	if e.Unsure {
		return wordUnsure(e)
	}
	if isBarrier(e.Constraint) {
		why.Because += otherBarrier(e)
	}
	if spare := e.Spare; spare.Count > 0 {
		why.Because += fmt.Sprintf("; %s would take it but for %s", words.Count(spare.Count, "other node"), spare.Name())
		why.Advice = fmt.Sprintf("%s could take it, but for %s. Otherwise: %s", words.Agree(spare.Count, "Node ", "Nodes ")+words.ListOf(spare.Nodes, spare.Count, mostNamed), spare.Name(), why.Advice)
	}
	return why
}

func isBarrier(c scheduling.Constraint) bool {
	return c.Cause == causes.NodesNotReady || c.Cause == causes.NodesCordoned || c.Cause == causes.UntoleratedTaint
}

// wordUnsure is for a message from which it cannot be told whether the pod's selector is wrong, or its nodes are closed.
func wordUnsure(e *scheduling.Explanation) (why rule.Explanation) {
	var closed []string
	var selector scheduling.Constraint
	for _, c := range append([]scheduling.Constraint{e.Constraint}, e.Others...) {
		switch {
		case c.Cause == causes.UntoleratedTaint && c.Detail == "":
			closed = append(closed, words.Count(c.Count, "node")+" tainted, not Ready or unreachable")
		case isBarrier(c):
			closed = append(closed, words.Count(c.Count, "node")+" "+c.Obstacle())
		case selector.Count == 0:
			selector = c
		}
	}
	selection := words.Join(" ", selector.Name(), selector.Detail)
	why.Brief = closed[0] + ", and the others do not match"
	why.Because = fmt.Sprintf("the scheduler finds %s, and %s that %s not match %s", words.List(closed), words.Count(selector.Count, "other node"), words.Agree(selector.Count, "does", "do"), selection)
	why.Inferred = []string{"The scheduler tests taints before labels, so a closed node may well be the one that the pod is meant for."}
	why.Advice = "Look at the nodes that match " + selection + ". If they are closed, mend that; only if there are none is the pod template wrong."
	return why
}

// otherBarrier names a barrier that closes more nodes than the deciding one, since lifting either may do.
func otherBarrier(e *scheduling.Explanation) string {
	for _, other := range e.Others {
		if other.Count > e.Count && isBarrier(other) {
			return fmt.Sprintf("; %d more are ruled out by %s", other.Count, other.Name())
		}
	}
	return ""
}

func wordSelector(e *scheduling.Explanation) (why rule.Explanation) {
	what := "nodeSelector"
	if e.Cause == causes.NodeAffinityMismatch {
		if what = "node affinity"; e.Quoted && e.Detail == "" {
			what = "node affinity or nodeSelector"
		}
	}
	why.Brief = words.Join(" ", "no node matches", what, e.Detail)
	why.Because = words.Join(" ", "no node matches its", what, e.Detail)
	if e.Count < e.Total && !e.Quoted {
		why.Because += " as well as its nodeSelector"
	}
	if len(e.Present) > 0 {
		why.Because += " (nodes have " + words.List(e.Present) + ")"
	}
	why.Advice = "Correct the " + what + " in the pod template, or label the nodes that it is meant for."
	if e.Group != "" {
		why.Brief, why.Because, why.Shared = "node group "+e.Group+" has no nodes", "node group "+e.Group+" has no nodes, so "+why.Because, "node group "+e.Group
		why.Advice = "See whether that group has been deleted, renamed or scaled to zero. Bring it back, or select another in the pod template."
	}
	return why
}

func wordRule(e *scheduling.Explanation) (why rule.Explanation) {
	domain, pods := scheduling.DomainName(e.TopologyKey), words.Join(" with ", "a pod", e.Detail)
	switch e.Cause {
	case causes.PodAffinityUnmet:
		why.Brief, why.Because = "pod affinity is not met", fmt.Sprintf("its pod affinity needs the same %s as %s, and no node that it may use has one", domain, pods)
		why.Advice = "Start the pod that it must be beside, or correct the affinity's selector and namespaces, or make the rule a preferred one."
	case causes.PodAntiAffinityConflict:
		why.Brief = "pod anti-affinity leaves no node"
		why.Because = fmt.Sprintf("its pod anti-affinity forbids the same %s as %s, which rules out %s", domain, pods, theNodes(e))
		why.Advice = fmt.Sprintf("Make the anti-affinity a preferred one, run fewer replicas, or add another %s. A rollout needs a spare one too, unless maxUnavailable is above 0.", domain)
		if e.Theirs {
			why.Because = fmt.Sprintf("the pod anti-affinity of %s keeps it off %s", cmp.Or(e.Holder, "other pods"), theNodes(e))
			why.Advice = "Narrow the other pods' anti-affinity, or change the label of this pod that it selects" + parenthesis(e.Detail) + "."
		}
	case causes.HostPortConflict:
		port := words.Join(" ", "host port", e.Detail)
		why.Brief, why.Because = port+" is taken", "its "+port+" is taken on "+theNodes(e)
		if e.Holder != "" {
			why.Because += ", as by pod " + e.Holder
		}
		why.Advice = "Only one pod on a node can have a host port. Drop or change hostPort, or run fewer replicas; a rollout needs maxUnavailable above 0."
	default:
		why = wordSpread(e, domain)
	}
	return why
}

func wordSpread(e *scheduling.Explanation, domain string) (why rule.Explanation) {
	s := e.Spread
	why.Brief, why.Because = "topology spread leaves no node", "its topology spread constraint by "+domain+" rules out "+theNodes(e)
	why.Advice = "Open the emptiest " + domain + " to the pod, or set whenUnsatisfiable to ScheduleAnyway. With nodeTaintsPolicy Honor, tainted and cordoned nodes do not count."
	switch {
	case s.Unlabelled:
		why.Because = words.Join(" ", "its topology spread constraint needs the node label", e.TopologyKey) + ", which the nodes lack"
		why.Advice = "Correct the constraint's topologyKey, or label the nodes."
	case s.MinDomains > s.Domains:
		why.Because += fmt.Sprintf(" (minDomains is %d, and there are %d)", s.MinDomains, s.Domains)
		why.Advice = "Lower minDomains, or add nodes in another " + domain + "."
	case !e.Quoted:
		why.Because += fmt.Sprintf(" (maxSkew is %d; the emptiest %s has %s, and the fullest %d)", s.MaxSkew, domain, words.Count(s.Fewest, "pod"), s.Most)
	}
	return why
}

func wordShortage(e *scheduling.Explanation) (why rule.Explanation) {
	name, nodes := scheduling.ResourceName(e.Detail), theNodes(e)
	wanted := amount(e.Detail, e.Wanted) + " of " + name
	if e.Detail == scheduling.CPU || e.Cause == causes.InsufficientResource && !strings.ContainsAny(wanted[:len(wanted)-len(name)], "i") {
		wanted = amount(e.Detail, e.Wanted) + " " + name
	}
	why.Brief, why.Advice = "no node has "+wanted+" free", "Add a node, free some room, or lower the pod's request."
	switch {
	case e.Cause == causes.TooManyPods:
		why.Brief, why.Because = "nodes are at their pod limit", theNodes(e)+words.Agree(e.Count, " holds", " hold")+" as many pods as allowed"
		if why.Advice = "Add a node, or raise the nodes' maxPods, which some network plugins tie to the machine's size."; !e.Quoted {
			why.Because += fmt.Sprintf(" (%d)", e.Allocatable)
		}
	case e.Quoted && e.Wanted == 0:
		why.Brief, why.Because = "not enough "+name, "there is not enough "+name+" on "+nodes
	case e.Quoted:
		why.Because = "it requests " + wanted + ", which is not free on " + nodes
	case e.Allocatable == 0:
		why.Brief, why.Because = "no node has "+name, "it requests "+wanted+", and no node that it may use has any"
		why.Advice = "Check the resource's name, and that its device plugin runs on the nodes that have the hardware."
	case e.Wanted > e.Allocatable:
		why.Brief = "requests " + wanted + ", largest node has " + amount(e.Detail, e.Allocatable)
		why.Because = "it requests " + wanted + ", and the largest node that it may use has " + amount(e.Detail, e.Allocatable) + " in all"
		why.Advice = "Lower the pod's request, or add a larger node. More nodes of this size will not help."
	default:
		why.Because = fmt.Sprintf("it requests %s, and the most that is free on %s is %s", wanted, nodes, amount(e.Detail, e.Free))
	}
	for _, other := range e.Others {
		switch other.Cause {
		case causes.InsufficientCPU, causes.InsufficientMemory, causes.TooManyPods:
			if other.Cause != e.Cause {
				why.Because += fmt.Sprintf("; %d %s %s", other.Count, words.Agree(other.Count, "node has", "nodes have"), other.Name())
			}
		case causes.NodeSelectorMismatch, causes.NodeAffinityMismatch, causes.PodAntiAffinityConflict, causes.TopologySpreadUnmet, causes.PodAffinityUnmet, causes.HostPortConflict:
			why.Advice += fmt.Sprintf(" Its choice is narrowed by %s, which rules out %s.", other.Name(), words.Count(other.Count, "node"))
		}
	}
	return why
}

// wordTally accounts for every node.
func wordTally(e *scheduling.Explanation) string {
	const most = 6
	var parts []string
	for _, c := range append([]scheduling.Constraint{e.Constraint}, e.Others...) {
		parts = append(parts, fmt.Sprintf("%d by %s (%s)", c.Count, c.Name(), words.ListOf(c.Nodes, c.Count, mostNamed)))
	}
	return fmt.Sprintf("Of %s, ruled out: %s.", words.Count(e.Total, "node"), words.ListAtMost(parts, most))
}
