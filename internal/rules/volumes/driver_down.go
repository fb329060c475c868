package volumes

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/causes"
	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/reasons"
	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/signatures"
	"github.com/kubectl-fleet/kubectl-fleet/internal/explain/pods"
	"github.com/kubectl-fleet/kubectl-fleet/internal/explain/quote"
	"github.com/kubectl-fleet/kubectl-fleet/internal/explain/scheduling"
	"github.com/kubectl-fleet/kubectl-fleet/internal/health"
	"github.com/kubectl-fleet/kubectl-fleet/internal/joins"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/rule"
)

// request is work that one part of a driver has yet to do. class stands in for a driver that is not named.
type request struct {
	role          role
	driver, class string
}

var (
	requests     = rule.NewIndex(requestsOf, kinds.PVCs, kinds.PVs, kinds.VolumeAttachments)
	mountingPods = rule.NewIndex(func(pod *kinds.Pod) []string {
		return joins.KeyIf(isWaiting(pod) && pod.Trouble.Mounting != nil, pod.Node)
	}, kinds.Pods)
)

func requestsOf(object kinds.Object) []request {
	switch o := object.(type) {
	case *kinds.PVC:
		if o.Phase != corev1.ClaimPending {
			return joins.KeyIf(isResizing(o), request{resizer, o.Provisioner, o.Class})
		}
		// A provisioner waits for a node plugin to tell it the topology.
		return append(joins.KeyIf(o.Source != nil, request{snapshotter, o.Provisioner, o.Class}),
			request{provisioner, o.Provisioner, o.Class}, request{nodePlugin, o.Provisioner, o.Class})
	case *kinds.PV:
		return joins.KeyIf(o.Deleting() || isReclaiming(o), request{provisioner, cmp.Or(o.Driver, o.Provisioner), ""})
	case *kinds.VolumeAttachment:
		return joins.KeyIf(!o.Attached || o.Deleting() || o.DetachError != "", request{attacher, o.Driver, ""})
	}
	return nil
}

// judgeDriver reports a driver's broken pods while storage waits for them, so that all such claims are one incident.
func judgeDriver(j *rule.Judgement, key kinds.Key) {
	var unready []*kinds.Pod
	if all := driverPods.Get(j.Cluster, key); slices.ContainsFunc(all, func(pod *kinds.Pod) bool { return !pod.Ready }) {
		unready = health.OfWorkload(j, key.Namespace, ownerOf(all[0])).Unready
	}
	if len(unready) == 0 || !holdsUpRequest(j, key) && !slices.ContainsFunc(unready, func(pod *kinds.Pod) bool { return holdsUpMount(j, key, pod.Node) }) {
		return
	}
	groups := pods.WhyEach(j, unready)
	if len(groups) == 0 {
		return
	}
	first, why := groups[0].Pods[0], groups[0].Explanation
	refs, began := podRefs(first), max(first.Created, first.ReadySince)
	f := event.Finding{Reason: reasons.DriverDown, Severity: event.Warning, Object: refs[len(refs)-1], Since: j.Local(health.Onset(j, unready, false)),
		Related: quote.PodRefs(unready)}
	// Every new node has a plugin that starts while pods wait for it.
	if health.Grade(j, &f, why, began); f.Severity == event.Info && why.Cause == causes.Starting {
		return
	}
	symptom := rule.Text{Summary: fmt.Sprintf("Volumes wait for the storage driver's pod %s, which is not Ready", first.Key), Inferred: knownByName}
	for _, g := range groups[:min(len(groups), 3)] {
		symptom.Evidence = append(symptom.Evidence, g.Line())
	}
	j.Report(f, why.Tell(symptom))
}

func (d *driver) isBrokenIn(workload kinds.Key) bool {
	return d.broken != nil && workloadOf(d.broken) == workload
}

func holdsUpRequest(j *rule.Judgement, workload kinds.Key) bool {
	for r := range requests.Keys(j.Cluster) {
		// A claim that waits for its pod has asked for nothing until it names its driver.
		name := r.driver
		if class := rule.Get[*kinds.StorageClass](j.Cluster, kinds.StorageClasses, rule.Named(r.class)); name == "" && class != nil && (!class.WaitsForConsumer || r.role == resizer) {
			name = class.Provisioner
		}
		if r.role.isPlayedBy(workload) && lookAtDriver(j, name, r.role, "", kinds.Key{}).isBrokenIn(workload) {
			return true
		}
	}
	return false
}

func holdsUpMount(j *rule.Judgement, workload kinds.Key, node string) bool {
	return perNode(workload) && slices.ContainsFunc(mountingPods.Get(j.Cluster, node), func(pod *kinds.Pod) bool {
		return slices.ContainsFunc(joins.MountsOf(j.Cluster, pod), func(m scheduling.Mount) bool {
			return m.Unseen && namesDriver(j, pod, workload) || m.Volume != nil && lookAtDriver(j, m.Volume.Driver, nodePlugin, node, m.Claim.Key).isBrokenIn(workload)
		})
	})
}

// namesDriver goes by the kubelet's errors, for a volume that cannot be seen.
func namesDriver(j *rule.Judgement, pod *kinds.Pod, workload kinds.Key) bool {
	err := bestError(signatures.Mount, errorsIn(j.Events(setUpEvents, &pod.Meta)), "", pod.Node)
	return err != nil && isNamedAfter(workload, err.match.Value("driver"))
}
