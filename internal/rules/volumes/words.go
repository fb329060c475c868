package volumes

import (
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/kubectl-fleet/kubectl-fleet/internal/explain/quote"
	"github.com/kubectl-fleet/kubectl-fleet/internal/joins"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/rule"
)

// quoted gives the evidence of those Events that there are.
func quoted(events ...*kinds.CoreEvent) (evidence []string) {
	for _, e := range events {
		if e != nil {
			evidence = append(evidence, quote.Event(e))
		}
	}
	return evidence
}

// size is a number of bytes as a manifest would have it.
func size(bytes int64) string {
	if bytes%(1<<20) != 0 {
		return resource.NewQuantity(bytes, resource.DecimalSI).String()
	}
	return resource.NewQuantity(bytes, resource.BinarySI).String()
}

// podRefs names a pod and its workload.
func podRefs(pod *kinds.Pod) []event.Ref {
	ref, owner := kinds.Pods.Ref(&pod.Meta), pod.Workload()
	if group := workloadGroups[owner.Kind]; group != "" {
		return []event.Ref{ref, {Group: group, Kind: owner.Kind, Namespace: pod.Namespace, Name: owner.Name}}
	}
	return []event.Ref{ref}
}

var workloadGroups = map[string]string{"Deployment": "apps", "StatefulSet": "apps", "ReplicaSet": "apps", "DaemonSet": "apps", "Job": "batch"}

// ownerOf takes a pod that has no replicas as its own workload.
func ownerOf(pod *kinds.Pod) kinds.Owner {
	if owner := pod.Workload(); owner.Name != "" && owner.Kind != "Node" {
		return owner
	}
	return kinds.Owner{Kind: "Pod", Name: pod.Name}
}

func workloadOf(pod *kinds.Pod) kinds.Key { return joins.WorkloadKey(pod.Namespace, ownerOf(pod)) }

// waitingSince is when a pod's present wait began: for a node or, once it has one, on that node. A pod that has served
// can be Pending again after its node restarts, and then only its Ready condition has the time.
func waitingSince(pod *kinds.Pod) kinds.Time {
	return max(pod.Created, pod.Trouble.Scheduled.Since, pod.ReadySince)
}

func describeClaim(j *rule.Judgement, claim kinds.Key) string {
	return j.Kubectl(claim.Namespace, "describe", "pvc", claim.Name)
}

func describePod(j *rule.Judgement, pod *kinds.Pod) string {
	return j.Kubectl(pod.Namespace, "describe", "pod", pod.Name)
}
