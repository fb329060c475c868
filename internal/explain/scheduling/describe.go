package scheduling

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/causes"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
)

// phrasing has, for each cause, what is wrong with the nodes that it stops, and its name. {} stands for the Detail.
var phrasing = map[event.FindingCause]struct{ obstacle, name string }{
	causes.NodesNotReady:           {"not Ready", "not being Ready"},
	causes.NodesCordoned:           {"cordoned", "a cordon"},
	causes.UntoleratedTaint:        {"tainted {}", "the taint {}"},
	causes.NodeSelectorMismatch:    {"not matching the pod's selector", "its nodeSelector"},
	causes.NodeAffinityMismatch:    {"not matching the pod's selector", "its node affinity"},
	causes.VolumeUnreachable:       {"unable to reach {}", "its volumes"},
	causes.HostPortConflict:        {"with host port {} taken", "host port {}"},
	causes.PodAffinityUnmet:        {"away from the pods that its affinity requires", "pod affinity"},
	causes.PodAntiAffinityConflict: {"ruled out by anti-affinity with pod ", "pod anti-affinity"},
	causes.TopologySpreadUnmet:     {"ruled out by the pod's spread rule", "topology spread"},
}

// Obstacle says what is wrong with the nodes that a constraint stops. It reads after their number.
func (c *Constraint) Obstacle() string {
	switch phrase := phrasing[c.Cause].obstacle; {
	case c.Cause == causes.VolumeUnreachable && c.TopologyKey != "":
		return "without the label " + c.TopologyKey
	case c.Cause == causes.PodAntiAffinityConflict:
		return phrase + c.Holder
	case phrase != "":
		return strings.Replace(phrase, "{}", c.Detail, 1)
	case c.Allocatable == 0:
		return "without any " + c.Detail
	}
	return "out of " + ResourceName(c.Detail)
}

// Name names a constraint in a few words.
func (c *Constraint) Name() string {
	switch phrase := phrasing[c.Cause].name; {
	case phrase != "":
		return strings.TrimSpace(strings.Replace(phrase, "{}", c.Detail, 1))
	case c.Cause == causes.TooManyPods:
		return "too little room for pods"
	}
	return "too little " + ResourceName(c.Detail)
}

// ResourceName is a resource's name as prose has it.
func ResourceName(name string) string {
	if name == CPU {
		return "CPU"
	}
	return name
}

func causeOfResource(name string) event.FindingCause {
	switch name {
	case CPU:
		return causes.InsufficientCPU
	case Memory:
		return causes.InsufficientMemory
	case Pods:
		return causes.TooManyPods
	}
	return causes.InsufficientResource
}

// describeSelector names the labels that no node has or, if each is on some node, all of them.
func (c *Cluster) describeSelector(selector map[string]string) Constraint {
	found := Constraint{Cause: causes.NodeSelectorMismatch}
	var unmet []string
	for _, key := range slices.Sorted(maps.Keys(selector)) {
		if c.labelled(key, selector[key]).empty() {
			unmet, found.Present = append(unmet, key+"="+selector[key]), append(found.Present, c.present(key)...)
			found.Group = cmp.Or(found.Group, emptyGroup(corev1.NodeSelectorRequirement{Key: key, Operator: corev1.NodeSelectorOpIn, Values: []string{selector[key]}}))
		}
	}
	found.Detail = cmp.Or(strings.Join(unmet, ","), kinds.LabelsOf(selector).String())
	return found
}

// describeAffinity does the same for each term.
func (c *Cluster) describeAffinity(affinity *corev1.NodeSelector) Constraint {
	found := Constraint{Cause: causes.NodeAffinityMismatch}
	var terms []string
	for _, term := range affinity.NodeSelectorTerms {
		unmet := slices.DeleteFunc(slices.Clone(term.MatchExpressions), func(r corev1.NodeSelectorRequirement) bool { return !c.meeting(r).empty() })
		for _, r := range unmet {
			found.Present, found.Group = append(found.Present, c.present(r.Key)...), cmp.Or(found.Group, emptyGroup(r))
		}
		if len(unmet) > 0 {
			term = corev1.NodeSelectorTerm{MatchExpressions: unmet}
		}
		terms = append(terms, spellTerm(term))
	}
	found.Detail, found.Present = strings.Join(terms, " or "), sortedSet(found.Present)
	return found
}

func (c *Cluster) describeTerm(cause event.FindingCause, t podTerm, pods []placed, theirs bool) Constraint {
	return Constraint{Cause: cause, Detail: spellSelector(t.LabelSelector), TopologyKey: t.TopologyKey, Holder: c.firstOf(pods), Theirs: theirs}
}

// present gives the values that nodes have for a label, unless they are too many to help.
func (c *Cluster) present(key string) (labels []string) {
	const most = 6
	if values := c.label(key).values; len(values) <= most {
		for _, value := range sortedSet(values) {
			labels = append(labels, key+"="+value)
		}
	}
	return labels
}

func spellTerm(term corev1.NodeSelectorTerm) string {
	var parts []string
	for _, r := range slices.Concat(term.MatchExpressions, term.MatchFields) {
		parts = append(parts, spellRequirement(r.Key, string(r.Operator), r.Values))
	}
	return cmp.Or(strings.Join(parts, ","), "an empty term")
}

// spellSelector reads as kubectl's -l does.
func spellSelector(selector *metav1.LabelSelector) string {
	if selector == nil {
		return ""
	}
	var parts []string
	if len(selector.MatchLabels) > 0 {
		parts = append(parts, kinds.LabelsOf(selector.MatchLabels).String())
	}
	for _, r := range selector.MatchExpressions {
		parts = append(parts, spellRequirement(r.Key, string(r.Operator), r.Values))
	}
	return strings.Join(parts, ",")
}

func spellRequirement(key, operator string, values []string) string {
	sign := map[string]string{"In": "=", "NotIn": "!=", "Gt": ">", "Lt": "<"}[operator]
	switch {
	case operator == "Exists":
		return key
	case operator == "DoesNotExist":
		return "!" + key
	case len(values) == 1:
		return key + sign + values[0]
	}
	return fmt.Sprintf("%s %s (%s)", key, strings.ToLower(operator), strings.Join(values, ","))
}

func spellPort(port kinds.ContainerPort) string {
	return fmt.Sprintf("%d/%s", port.HostPort, port.Protocol)
}

// whereabouts reads like "data in a, logs on node-1", for the first few volumes that are tied to a place.
func whereabouts(volumes []Volume) string {
	const most = 6
	var parts []string
	for _, v := range volumes {
		switch {
		case len(v.Nodes) > 0:
			parts = append(parts, v.Name+" on "+strings.Join(v.Nodes, " or "))
		case len(v.Zones) > 0:
			parts = append(parts, v.Name+" in "+strings.Join(v.Zones, " or "))
		case len(v.Regions) > 0:
			parts = append(parts, v.Name+" in "+strings.Join(v.Regions, " or "))
		case v.Tied:
			parts = append(parts, v.Name+" on other nodes")
		}
	}
	if len(parts) > most {
		parts = append(parts[:most], fmt.Sprintf("and %d more", len(parts)-most))
	}
	return strings.Join(parts, ", ")
}

// DomainName names the domains of a topology key: "node" or "zone".
func DomainName(topologyKey string) string {
	switch {
	case topologyKey == corev1.LabelHostname || topologyKey == "":
		return "node"
	case strings.HasSuffix(topologyKey, "/zone"):
		return "zone"
	}
	return topologyKey
}
