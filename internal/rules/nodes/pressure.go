package nodes

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/reasons"
	"github.com/kubectl-fleet/kubectl-fleet/internal/explain/quote"
	"github.com/kubectl-fleet/kubectl-fleet/internal/joins"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/rule"
	"github.com/kubectl-fleet/kubectl-fleet/internal/sets"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
)

var (
	// pressures gives the taint of each condition under which a kubelet evicts.
	pressures = map[string]string{
		"DiskPressure": corev1.TaintNodeDiskPressure, "MemoryPressure": corev1.TaintNodeMemoryPressure, "PIDPressure": corev1.TaintNodePIDPressure,
		"OutOfDisk": "node.kubernetes.io/out-of-disk",
	}
	pressureTypes = slices.Sorted(maps.Keys(pressures))
)

func (v *visit) examinePressure() {
	var conditions []kinds.Condition
	for _, conditionType := range pressureTypes {
		if c, is := signOf(v.n.Object, conditionType, pressures[conditionType]); is {
			conditions = append(conditions, c)
		}
	}
	if len(conditions) == 0 {
		return
	}
	slices.SortStableFunc(conditions, func(a, b kinds.Condition) int { return cmp.Compare(a.Since, b.Since) })
	first, latest := conditions[0], conditions[len(conditions)-1]
	evicted := v.evictions(first.Since - min(first.Since, kinds.Time(lead.Seconds())))
	f := event.Finding{Reason: reasons.NodeUnderPressure, Severity: event.Warning, Since: v.began(latest.Type, latest.Since), Figures: event.Figures{Affected: len(evicted)}}
	why, _ := v.recognise(first.Type, "")
	types, evidence := quoteAll(conditions)
	t := rule.Text{Brief: why.Brief, Evidence: evidence,
		Summary: fmt.Sprintf("Node %s has %s: %s, so it refuses new pods and evicts running ones.", v.n.Name, types, why.Because)}
	if len(evicted) > 0 {
		var paths []string
		for _, e := range evicted {
			paths, f.Related = append(paths, e.pod.Path()), append(f.Related, e.pod)
		}
		t.Summary += fmt.Sprintf(" It has evicted %s.", words.Count(len(evicted), "pod"))
		// The longest message is the one with the threshold, and with what used most.
		fullest := slices.MaxFunc(evicted, func(a, b eviction) int { return len(a.message) - len(b.message) })
		t.Evidence = append(t.Evidence, "Evicted: "+words.List(paths)+".", words.Join(": ", "Pod "+fullest.pod.Path(), strings.TrimSpace(fullest.message)))
		v.nameMemoryUser(evicted, &why, &t)
		v.nameDiskFiller(evicted, &why, &t)
	}
	if len(evicted) == 0 && v.InGraceSince(v.began(first.Type, first.Since)) {
		f.Severity = event.Info
	} else {
		for _, e := range v.events(first.Since) {
			if line := quote.Event(e); e.Warning && e.Reason != "InvalidDiskCapacity" && len(why.Evidence) < 3 && !slices.Contains(why.Evidence, line) {
				why.Evidence = append(why.Evidence, line)
			}
		}
	}
	v.alarm(f, why, t)
}

// eviction is a pod that a kubelet ended for pressure. A StatefulSet replaces such a pod at once, and only its Event is left.
type eviction struct {
	pod     event.Ref
	at      kinds.Time
	message string
}

var (
	evictedPods = rule.NewIndex(func(pod *kinds.Pod) []string {
		return joins.KeyIf(pod.Failure != nil && pod.Failure.Reason == "Evicted" && !strings.Contains(pod.Failure.Message, "limit"), pod.Node)
	}, kinds.Pods)
	evictedEvents = rule.WatchEvents(kinds.Pods, "Evicted")
	// evictionEvents has each under its node, and under its pod's joins.ReplicaKey.
	evictionEvents = rule.NewIndex(func(e *kinds.CoreEvent) []kinds.Key {
		if !evictedEvents.Selects(e) || e.Host == "" || !strings.Contains(e.Message, "low on resource") {
			return nil
		}
		return []kinds.Key{rule.Named(e.Host), joins.ReplicaKey(e.About)}
	}, kinds.Events)

	lowOnDisk = regexp.MustCompile(`low on resource: (ephemeral-storage|nodefs|imagefs|inodes)`)
	usage     = regexp.MustCompile(`Container \S+ was using (\d+\w*)`)
)

// evictions gives the node's from a time on, earliest first. An evicted pod stays until somebody deletes it, so there may be older ones.
func (v *visit) evictions(from kinds.Time) (found []eviction) {
	for _, e := range evictionEvents.Get(v.Cluster, rule.Named(v.n.Name)) {
		found = append(found, eviction{kinds.Pods.Ref(&kinds.Meta{Key: e.About}), e.Last, e.Message})
	}
	for _, pod := range evictedPods.Get(v.Cluster, v.n.Name) {
		found = append(found, eviction{kinds.Pods.Ref(&pod.Meta), pod.ReadySince, pod.Failure.Message})
	}
	slices.SortStableFunc(found, func(a, b eviction) int { return cmp.Compare(a.at, b.at) })
	var seen sets.Set[string]
	return slices.DeleteFunc(found, func(e eviction) bool {
		if e.at != 0 && e.at < from || seen.Has(e.pod.Path()) {
			return true
		}
		seen.Add(e.pod.Path())
		return false
	})
}

// nameDiskFiller says which pod fills the disk, if that is shown. Being evicted does not show it: a kubelet whose
// disk something else has filled evicts them all. The message gives what the containers use, and leaves out emptyDir volumes.
func (v *visit) nameDiskFiller(evicted []eviction, why *rule.Explanation, t *rule.Text) {
	const large = 1 << 30
	evicted = slices.DeleteFunc(slices.Clone(evicted), func(e eviction) bool { return !lowOnDisk.MatchString(e.message) })
	if len(evicted) == 0 {
		return
	}
	filler := largestOf(evicted)
	sign := fmt.Sprintf("its containers used %.1f GiB when it was evicted", float64(filler.used())/large)
	if filler.used() < large {
		filler = evicted[0]
		other := v.evictedFirstBefore(filler)
		if other == "" {
			return
		}
		sign = "it was the first to be evicted here, as it was earlier on node " + other
	}
	name, pod := v.workloadOf(filler)
	t.Brief, t.Summary = name+" fills the disk", t.Summary+" It is probably "+name+" that fills the disk: "+sign+"."
	if pod != nil && len(pod.Claims) == 0 {
		t.Inferred = append(t.Inferred, "The pod has no claim, so all that it writes, to an emptyDir volume or in its containers, is on the node's disk.")
	}
	why.Advice = "Move the data of " + name + " to a persistent volume, or have it write or log less. An ephemeral-storage limit keeps it from taking other pods with it."
}

// nameMemoryUser says which evicted pod had a large share of the node's memory, if one had.
func (v *visit) nameMemoryUser(evicted []eviction, why *rule.Explanation, t *rule.Text) {
	const largeShare, gib = 4, 1 << 30
	evicted = slices.DeleteFunc(slices.Clone(evicted), func(e eviction) bool { return !strings.Contains(e.message, "low on resource: memory") })
	room := v.n.Object.Allocatable.Memory
	if len(evicted) == 0 || room == 0 || largestOf(evicted).used() < room/largeShare {
		return
	}
	user := largestOf(evicted)
	name, _ := v.workloadOf(user)
	t.Brief = name + " uses up the memory"
	t.Summary += fmt.Sprintf(" It is probably %s that uses it up: its containers had %.1f of the node's %.1f GiB when it was evicted.", name, float64(user.used())/gib, float64(room)/gib)
	why.Advice = "Give " + name + " a memory request that matches its use, and a limit, or it will do the same to its next node. Find out why it has grown."
}

func largestOf(evicted []eviction) eviction {
	return slices.MaxFunc(evicted, func(a, b eviction) int { return cmp.Compare(a.used(), b.used()) })
}

// workloadOf names an evicted pod's workload, or else the pod, which is nil once it is deleted.
func (v *visit) workloadOf(e eviction) (name string, pod *kinds.Pod) {
	key := kinds.Key{Namespace: e.pod.Namespace, Name: e.pod.Name}
	if pod = rule.Get[*kinds.Pod](v.Cluster, kinds.Pods, key); pod != nil && pod.Owner.Name != "" {
		return pod.Workload().Kind + " " + key.Namespace + "/" + pod.Workload().Name, pod
	}
	return "pod " + key.String(), pod
}

func (e eviction) used() (bytes int64) {
	for _, match := range usage.FindAllStringSubmatch(e.message, -1) {
		if amount, err := resource.ParseQuantity(match[1]); err == nil {
			bytes += amount.Value()
		}
	}
	return bytes
}

// evictedFirstBefore names another node whose disk ran low at an earlier time, and that evicted the same workload first.
func (v *visit) evictedFirstBefore(e eviction) string {
	apart := kinds.Time(lead.Seconds())
	for _, earlier := range evictionEvents.Get(v.Cluster, joins.ReplicaKey(kinds.Key{Namespace: e.pod.Namespace, Name: e.pod.Name})) {
		if earlier.Host == v.n.Name || earlier.First+apart > e.at || !lowOnDisk.MatchString(earlier.Message) {
			continue
		}
		if !slices.ContainsFunc(evictionEvents.Get(v.Cluster, rule.Named(earlier.Host)), func(other *kinds.CoreEvent) bool {
			return other.First < earlier.First && other.Last+apart > earlier.First
		}) {
			return earlier.Host
		}
	}
	return ""
}
