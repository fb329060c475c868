package services

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/kubectl-fleet/kubectl-fleet/internal/joins"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/rule"
	"github.com/kubectl-fleet/kubectl-fleet/internal/sets"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
)

// nearMiss is running pods that a selector was probably meant for.
type nearMiss struct {
	pod *kinds.Pod
	// met and unmet split the selector. instead is what the pods have in unmet's place.
	met, unmet, instead kinds.Labels
	// leader is set when unmet is the role of an elected pod.
	leader bool
	// evident is set when healthy clusters do not look like this.
	evident bool
	// same is set when the pods are surely the Service's own application, and sibling when they are surely another.
	same, sibling bool
	score         int
}

// mendedSelector is empty unless every unmet label has a replacement.
func (n *nearMiss) mendedSelector() kinds.Labels {
	labels := n.instead.Map()
	if len(labels) != len(n.unmet.Map()) {
		return ""
	}
	maps.Insert(labels, n.met.All())
	return kinds.LabelsOf(labels)
}

// findNearMiss takes a weaker likeness for a Service that has just been edited.
func findNearMiss(j *rule.Judgement, s *joins.Service, near []joins.Sample, edited bool) (best *nearMiss) {
	for _, pod := range near {
		if n := compareLabels(s.Object, pod, edited); n != nil && (best == nil || cmp.Or(n.score-best.score, best.pod.Compare(pod.Key)) > 0) {
			best = n
		}
	}
	if best != nil {
		best.pod = joins.OldestLike(j.Cluster, best.pod)
	}
	return best
}

// compareLabels weighs the signs that a Service was meant for a group of pods. It returns nil if there are too few.
func compareLabels(s *kinds.Service, pod joins.Sample, edited bool) *nearMiss {
	met, unmet, instead, slips := map[string]string{}, map[string]string{}, map[string]string{}, 0
	for key, value := range s.Selector.All() {
		if have, has := pod.Labels.Lookup(key); has && have == value {
			met[key] = value
			continue
		}
		unmet[key] = value
		otherKey, otherValue, slip := replacement(pod.Labels, key, value)
		if otherKey != "" {
			instead[otherKey] = otherValue
		}
		if slip {
			slips++
		}
	}
	n := nearMiss{pod: pod.Pod}
	name := cmp.Or(pod.Workload().Name, pod.Name)
	namesake, orphan, listens := words.Stem(name) == words.Stem(s.Name), !pod.Selected, listensFor(s, pod.Pod)
	switch oneOff := len(unmet) == 1 && len(met) > 0; {
	case pod.Namespace != s.Namespace:
		n.evident, n.score = true, 1
		if !orphan || !namesake {
			return nil
		}
	case oneOff && isRole(unmet):
		n.leader, n.evident, n.score = true, true, 6
		if !isLeaderRole(kinds.LabelsOf(unmet)) {
			return nil
		}
	case setAtRunTime(unmet):
		return nil
	case !namesake && namesEach(s.Name, unmet, name, instead):
		if n.sibling = true; !orphan || !listens {
			return nil
		}
	case slips == len(unmet) && (orphan || namesake || listens):
		n.evident, n.same, n.score = orphan || namesake || edited, orphan || namesake, 5
	case namesake:
		n.evident, n.same, n.score = true, orphan, 4
	case orphan && listens && (oneOff || strings.Contains(s.Name, name) || strings.Contains(name, words.Stem(s.Name))):
		n.evident, n.score = true, 3
	case oneOff && listens:
		n.evident, n.score = edited, 2
	case edited && orphan && listens:
		n.evident, n.score = true, 1
	default:
		return nil
	}
	if n.score *= 2; namesake {
		n.score++
	}
	n.met, n.unmet, n.instead = kinds.LabelsOf(met), kinds.LabelsOf(unmet), kinds.LabelsOf(instead)
	return new(n)
}

// namesEach is true where one label has the Service's name in its selector, and another workload's name in that
// workload's pods. Each then agrees with itself, as two applications do and a slip does not.
func namesEach(service string, unmet map[string]string, workload string, instead map[string]string) bool {
	for key, ours := range unmet {
		if theirs := instead[key]; theirs != "" && strings.HasSuffix(words.Stem(service), words.Stem(ours)) && strings.HasSuffix(words.Stem(workload), words.Stem(theirs)) {
			return true
		}
	}
	return false
}

// selectsOneWorkload reports whether a selector would match running pods, all of one workload.
func selectsOneWorkload(selector kinds.Labels, namespace string, near []joins.Sample) bool {
	var owners sets.Set[kinds.Owner]
	for _, pod := range near {
		if pod.Namespace == namespace && pod.Labels.Contains(selector) {
			owners.Add(pod.Workload())
		}
	}
	return selector != "" && len(owners) == 1
}

// replacement finds the label that stands where a selector's is missed. slip is set when the two differ only in spelling, or in the key's form.
func replacement(labels kinds.Labels, key, value string) (otherKey, otherValue string, slip bool) {
	if have, has := labels.Lookup(key); has {
		return key, have, words.Misspelt(have, value)
	}
	for k, v := range labels.All() {
		if v == value && (words.Misspelt(k, key) || baseKey(k) == baseKey(key)) {
			return k, v, true
		}
	}
	return "", "", false
}

// baseKey is the same for the keys by which charts of different ages say one thing.
func baseKey(key string) string {
	switch key = strings.ToLower(key[strings.LastIndexByte(key, '/')+1:]); key {
	case "app", "k8s-app", "run", "application", "service":
		return "name"
	case "release":
		return "instance"
	}
	return key
}

func listensFor(s *kinds.Service, pod *kinds.Pod) bool {
	return slices.ContainsFunc(s.Ports, func(port kinds.Port) bool { return !joins.LacksPort(pod, &port) })
}

// isRole is true of a label that an operator moves between pods.
func isRole(label map[string]string) bool {
	for key, value := range label {
		key = strings.ToLower(key)
		if strings.HasSuffix(key, "role") && (words.ContainsAny(value, leaderRoles...) || words.ContainsAny(value, "replica", "slave", "secondary", "standby", "follower")) ||
			value == "true" && (words.ContainsAny(key, leaderRoles...) || strings.Contains(key, "standby")) || value == "false" && words.ContainsAny(key, leaderRoles...) {
			return true
		}
	}
	return false
}

var leaderRoles = []string{"primary", "master", "leader", "active"}

// isLeaderRole tells the role that some pod must have from one that none need have, as in a database of one instance.
func isLeaderRole(label kinds.Labels) bool {
	text := label.String()
	return words.ContainsAny(text, leaderRoles...) && !words.ContainsAny(text, "standby", "=false", "inactive")
}

// setAtRunTime is true of a selector for one pod of a StatefulSet, which may be scaled down.
func setAtRunTime(unmet map[string]string) bool {
	return len(unmet) == 1 && unmet["statefulset.kubernetes.io/pod-name"]+unmet["apps.kubernetes.io/pod-index"] != ""
}
