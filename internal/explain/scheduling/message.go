package scheduling

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/causes"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
)

// message is the scheduler's "0/4 nodes are available: 1 node(s) were unschedulable, 3 Insufficient cpu."
type message struct {
	total   int
	clauses []clause
}

// clause is one of its reasons.
type clause struct {
	Constraint
	stage int
}

// The stages, by how near those nodes are to taking the pod.
const (
	reservedStage = iota
	unselectedStage
	dedicatedStage
	temporaryStage
	volumeStage
	ruleStage
	resourceStage
)

// phrases holds the wordings of Kubernetes 1.9 and later. The first that a clause contains applies.
var phrases = []struct {
	text  string
	cause event.FindingCause
	stage int
}{
	{"Insufficient pods", causes.TooManyPods, resourceStage},
	{"Too many pods", causes.TooManyPods, resourceStage},
	{"Insufficient ", causes.InsufficientResource, resourceStage},
	{"cannot allocate all claims", causes.InsufficientResource, resourceStage},
	{"free ports", causes.HostPortConflict, ruleStage},
	{"topology spread", causes.TopologySpreadUnmet, ruleStage},
	{"pod affinity/anti-affinity", "", 0},
	{"anti-affinity", causes.PodAntiAffinityConflict, ruleStage},
	{"pod affinity", causes.PodAffinityUnmet, ruleStage},
	{"olume", causes.VolumeUnreachable, volumeStage},
	{"free storage", causes.VolumeUnreachable, volumeStage},
	{"available disk", causes.VolumeUnreachable, volumeStage},
	{"were unschedulable", causes.NodesCordoned, temporaryStage},
	{"were not ready", causes.NodesNotReady, temporaryStage},
	{"taint", causes.UntoleratedTaint, dedicatedStage},
	{"node affinity", causes.NodeAffinityMismatch, unselectedStage},
	{"node selector", causes.NodeAffinityMismatch, unselectedStage},
	{"[NodeAffinity]", causes.NodeAffinityMismatch, reservedStage},
}

func parseMessage(text string) (m message) {
	if strings.Contains(text, "no nodes available to schedule") {
		return message{clauses: []clause{{Constraint: Constraint{Cause: causes.NoNodes}}}}
	}
	head, reasons, _ := strings.Cut(text, " nodes are available: ")
	_, total, _ := strings.Cut(head, "/")
	m.total, _ = strconv.Atoi(total)
	reasons, _, _ = strings.Cut(reasons, " preemption: ")
	reasons, _, _ = strings.Cut(reasons, ". ")
	for part := range strings.SplitSeq(strings.TrimRight(reasons, ". "), ", ") {
		number, reason, _ := strings.Cut(part, " ")
		if count, err := strconv.Atoi(number); err == nil {
			if found := parseClause(reason); found.Cause != "" {
				found.Count = count
				m.clauses = append(m.clauses, found)
			}
		}
	}
	return m
}

func parseClause(reason string) (found clause) {
	for _, phrase := range phrases {
		if strings.Contains(reason, phrase.text) && (phrase.cause == causes.UntoleratedTaint || !strings.Contains(reason, "{")) {
			found.Cause, found.stage = phrase.cause, phrase.stage
			break
		}
	}
	switch found.Cause {
	case causes.InsufficientResource:
		name, named := strings.CutPrefix(reason, "Insufficient ")
		if !named {
			name = "devices for its resource claims"
		}
		found.Cause, found.Detail = causeOfResource(name), name
	case causes.TooManyPods:
		found.Detail = Pods
	case causes.VolumeUnreachable:
		found.Detail = strings.TrimPrefix(reason, "node(s) ")
	case causes.PodAntiAffinityConflict:
		found.Theirs = strings.Contains(reason, "existing pods")
	case causes.TopologySpreadUnmet:
		found.Spread.Unlabelled = strings.Contains(reason, "missing required label")
	case causes.UntoleratedTaint:
		found.readTaint(reason)
	}
	return found
}

func (c *clause) readTaint(reason string) {
	_, taint, _ := strings.Cut(reason, "{")
	taint, _, _ = strings.Cut(taint, "}")
	key, value, _ := strings.Cut(taint, ": ")
	c.Detail = strings.TrimSuffix(key+"="+value, "=")
	c.stage = [...]int{reserved: reservedStage, dedicated: dedicatedStage, temporary: temporaryStage}[purposeOf(key)]
	c.Temporary = c.stage == temporaryStage
	switch key {
	case corev1.TaintNodeNotReady, corev1.TaintNodeUnreachable:
		c.Cause, c.Detail = causes.NodesNotReady, ""
	case corev1.TaintNodeUnschedulable:
		c.Cause, c.Detail = causes.NodesCordoned, ""
	}
}

// contradicts reports whether the scheduler saw some node pass a filter that we say every node fails.
func (m message) contradicts(e *Explanation) bool {
	reached := func(stage int) bool {
		return slices.ContainsFunc(m.clauses, func(c clause) bool { return c.stage >= stage })
	}
	switch e.Cause {
	case causes.NoNodes:
		return m.total > 0
	case causes.NodeSelectorMismatch, causes.NodeAffinityMismatch:
		return reached(volumeStage)
	case causes.InsufficientCPU, causes.InsufficientMemory, causes.InsufficientResource:
		return reached(resourceStage) && !slices.ContainsFunc(m.clauses, func(c clause) bool { return c.Detail == e.Detail })
	}
	return false
}

// explain takes the clause of the nodes that came furthest, and adds what the pod itself says of it.
func (m message) explain(pod *kinds.Pod, c *Cluster) *Explanation {
	if len(m.clauses) == 0 {
		return nil
	}
	clauses, unselected := slices.Clone(m.clauses), 0
	for i := range clauses {
		if clauses[i].complete(pod, c); clauses[i].stage == unselectedStage {
			unselected += clauses[i].Count
		}
	}
	// Taints are tested before labels, so a barred node may not match either. The larger group is the safer
	// guess, but for nodes that are down, which are news.
	stage := func(c clause) int {
		if c.stage > unselectedStage && c.stage <= temporaryStage && c.Count <= unselected && c.Cause != causes.NodesNotReady {
			return reservedStage
		}
		return c.stage
	}
	slices.SortStableFunc(clauses, func(a, b clause) int {
		if barriers := min(stage(a), stage(b)) >= dedicatedStage && max(stage(a), stage(b)) <= temporaryStage; barriers && a.Count != b.Count {
			return b.Count - a.Count
		}
		return cmp.Or(stage(b)-stage(a), b.Count-a.Count)
	})
	e := &Explanation{Constraint: clauses[0].Constraint, Total: m.total, Quoted: true}
	e.Unsure = unselected > 0 && clauses[0].stage <= temporaryStage &&
		slices.ContainsFunc(clauses, func(c clause) bool { return c.stage == dedicatedStage || c.stage == temporaryStage })
	for _, other := range clauses[1:] {
		e.Others = append(e.Others, other.Constraint)
	}
	return e
}

func (c *clause) complete(pod *kinds.Pod, cluster *Cluster) {
	p := pod.Trouble.Placement
	switch c.Cause {
	case causes.InsufficientCPU, causes.InsufficientMemory, causes.InsufficientResource:
		c.Wanted = requestOf(pod.Shape, c.Detail)
	case causes.NodeAffinityMismatch:
		if len(p.NodeSelector) > 0 && p.Affinity == nil && (len(cluster.nodes) == 0 || cluster.withLabels(p.NodeSelector).count() < len(cluster.nodes)) {
			c.Cause, c.Detail = causes.NodeSelectorMismatch, kinds.LabelsOf(p.NodeSelector).String()
			return
		}
		c.Detail = SpellSelection(&kinds.Placement{Affinity: p.Affinity})
	case causes.PodAntiAffinityConflict:
		if len(pod.AntiAffinity) == 1 && !c.Theirs {
			c.Detail, c.TopologyKey = spellSelector(pod.AntiAffinity[0].LabelSelector), pod.AntiAffinity[0].TopologyKey
		}
	case causes.PodAffinityUnmet:
		if len(p.Attraction) == 1 {
			c.Detail, c.TopologyKey = spellSelector(p.Attraction[0].LabelSelector), p.Attraction[0].TopologyKey
		}
	case causes.TopologySpreadUnmet:
		if len(p.Spread) == 1 {
			c.TopologyKey, c.Spread.MaxSkew = p.Spread[0].TopologyKey, int(p.Spread[0].MaxSkew)
		}
	case causes.HostPortConflict:
		var ports []string
		for _, port := range pod.Declared {
			if port.HostPort != 0 {
				ports = append(ports, spellPort(port))
			}
		}
		c.Detail = strings.Join(ports, " or ")
	}
}
