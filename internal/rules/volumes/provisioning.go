package volumes

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/causes"
	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/reasons"
	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/signatures"
	"github.com/kubectl-fleet/kubectl-fleet/internal/explain/pods"
	"github.com/kubectl-fleet/kubectl-fleet/internal/joins"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/rule"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
)

// judgeSelectedNode reports whether the node that the claim is tied to settles the matter.
func (k *claimCase) judgeSelectedNode() bool {
	name := k.claim.SelectedNode
	_, found := rule.Lookup[*kinds.Node](k.Judgement, kinds.Nodes, rule.Named(name))
	if found == rule.Unknown && (k.Known(kinds.Nodes, "") || k.Interrupted(kinds.Nodes, "")) {
		return true
	}
	cause, state, loss := causes.VolumeNodeGone, "no longer exists", joins.LossOf(k.Judgement, name)
	if found != rule.Absent && loss == nil {
		return false
	}
	if found == rule.Present {
		cause, state = causes.VolumeNodeLost, "is lost"
	}
	k.reportUnbound(rule.Explanation{Reason: reasons.SelectedNodeGone, Cause: cause, Lasting: true, CausedBy: loss, Brief: "selected node is gone",
		Because:  fmt.Sprintf("it is tied to node %s, which %s, so the scheduler rejects every other node", name, state),
		Evidence: []string{"Its volume.kubernetes.io/selected-node is " + name + "."},
		Advice:   "Remove the selected-node annotation, and the scheduler picks another node.",
		Fix:      k.Kubectl(k.key.Namespace, "annotate", "pvc", k.key.Name, "volume.kubernetes.io/selected-node-")}, nil)
	return true
}

var askedProvisioner = regexp.MustCompile(`external provisioner ["']([^"']+)`)

// judgeProvisioning is for a claim that a driver should make a volume for. class is nil if it cannot be seen.
func (k *claimCase) judgeProvisioning(class *kinds.StorageClass) {
	name := k.claim.Provisioner
	// A class may name a built-in provisioner, whose work the Event shows to have gone to a CSI driver.
	if asked := k.latestEvent(externalProvisioningEvents, nil); name == "" && asked != nil {
		if match := askedProvisioner.FindStringSubmatch(asked.Message); match != nil {
			name = match[1]
		}
	}
	if class != nil {
		name = cmp.Or(name, class.Provisioner)
	}
	// A complaint about a missing class is history now that the class is there.
	failures := slices.DeleteFunc(k.Events(provisioningFailedEvents, &k.claim.Meta), saysClassMissing)
	err := bestError(signatures.Provision, errorsIn(failures), name, k.claim.SelectedNode)
	var why rule.Explanation
	// An error about something else shows that the source is not what stops it.
	if err.vague() && !k.InGrace(k.neededSince()) || err != nil && (err.match.Cause == causes.SourceNotReady || err.match.Cause == causes.SourceMissing) {
		why = k.explainSource()
	}
	switch {
	case why.Found():
	case err == nil:
		why = k.explainNoAnswer(name, class != nil)
	case err.match.Cause == causes.HelperPodFailed:
		why = rule.FirstOf(func() rule.Explanation { return k.explainHelper(name) }, err.explain)
	default:
		why = explainError(k.Judgement, err, name, provisioner, k.claim.SelectedNode, k.key)
		why.Lasting = why.Lasting || why.Cause == causes.DriverError
	}
	k.reportUnbound(why, err)
}

// explainNoAnswer tells a driver that is at work, or has not had long enough, from one that is absent or silent.
func (k *claimCase) explainNoAnswer(name string, classSeen bool) rule.Explanation {
	working, asked := k.latestEvent(provisioningEvents, nil), k.latestEvent(externalProvisioningEvents, nil)
	slow := rule.Explanation{Cause: causes.StorageInProgress, Brief: "being provisioned", Evidence: quoted(cmp.Or(working, asked)),
		Because: words.Join(" ", "the provisioner", name, "has not delivered a volume yet"),
		Advice:  "If it takes more than a few minutes, read the provisioner's log."}
	if k.InGrace(k.neededSince()) || k.FindingOf(joins.Controller, rule.Whole) != nil {
		return slow
	}
	d := lookAtDriver(k.Judgement, name, provisioner, "", k.key)
	if handedOver := asked != nil || k.claim.Provisioner != "" || classSeen; working != nil || !handedOver || !k.Known(kinds.Events, k.key.Namespace) {
		return rule.FirstOf(d.explainBroken, func() rule.Explanation { return slow })
	}
	why := rule.FirstOf(d.explainBroken, d.explainAbsent, d.explainSilent)
	why.Reason = reasons.ProvisionerSilent
	why.Evidence = slices.Concat(quoted(asked), []string{"The claim has no Provisioning or ProvisioningFailed Event."}, why.Evidence, k.closestVolume().hint())
	return why
}

// explainHelper looks at the pod that local-path-provisioner starts to make a volume's directory.
func (k *claimCase) explainHelper(name string) rule.Explanation {
	d := lookAtDriver(k.Judgement, name, provisioner, "", k.key)
	if d.running == nil || k.waiting != nil && standIn(k.Judgement, k.waiting) != k.waiting {
		return d.explainBroken()
	}
	key := kinds.Key{Namespace: d.running.Namespace, Name: "helper-pod-create-pvc-" + k.claim.UID}
	if pod := rule.Get[*kinds.Pod](k.Cluster, kinds.Pods, key); pod != nil {
		if why := pods.WhyUnready(k.Judgement, pod); why.Lasting {
			why.Cause, why.Brief = causes.HelperPodFailed, "helper pod: "+why.Brief
			why.Because = fmt.Sprintf("the provisioner's helper pod %s does not run: %s", pod.Key, why.Because)
			return why
		}
	}
	return rule.Explanation{}
}

// explainSource follows a restore or a clone to what it is filled from.
func (k *claimCase) explainSource() rule.Explanation {
	switch source := k.claim.Source; {
	case source == nil:
		return rule.Explanation{}
	case source.Kind == "VolumeSnapshot":
		return k.explainSnapshot(source)
	case source.Kind == "PersistentVolumeClaim":
		return k.explainClone(source)
	default:
		return rule.Explanation{Cause: causes.SourceNotReady, Brief: "waits for its populator",
			Because: words.Join(" ", "it is filled from", source.Kind, source.Name) + ", whose populator has not delivered the volume",
			Advice:  "Look at that object's status, and check that the controller for its kind runs.",
			Check:   k.Kubectl(source.Namespace, "describe", source.Kind+"/"+source.Name)}
	}
}

func (k *claimCase) explainSnapshot(source *kinds.DataSource) rule.Explanation {
	found, known := rule.Fetch[*kinds.VolumeSnapshot](k.Judgement, rule.Query{Resource: kinds.VolumeSnapshots, Namespace: source.Namespace, Name: source.Name})
	snapshot := &kinds.VolumeSnapshot{Meta: kinds.Meta{Key: source.Key}}
	if len(found) > 0 {
		snapshot = found[0]
	} else if known {
		return k.explainAbsentSource(source)
	}
	if snapshot.Ready {
		return rule.Explanation{}
	}
	err, driver := k.snapshotError(snapshot)
	why := err.explain()
	why.Brief, why.Evidence = "snapshot failed: "+why.Brief, err.evidence()
	if err == nil {
		if len(found) == 0 {
			return rule.Explanation{}
		}
		if why = lookAtDriver(k.Judgement, driver, snapshotter, "", k.key).explainBroken(); why.Found() {
			return why
		}
		why = rule.Explanation{Cause: causes.SourceNotReady, Brief: "snapshot " + source.Name + " is not ready", Because: "the driver has not finished it",
			Advice: "A large snapshot can take hours. If the provider shows it as done or absent, check that the driver's controller has a csi-snapshotter, and read its log."}
		if snapshot.Content == "" {
			why.Because, why.Advice = "no snapshot controller has taken it up", "Install the snapshot controller, or fix its pod. It is separate from the CSI driver."
		}
	}
	if len(found) > 0 {
		why.Evidence = append(why.Evidence, "VolumeSnapshot "+source.Name+" is not readyToUse.")
	}
	why.Because = "it is restored from the snapshot " + source.Name + ", which is not ready, because " + why.Because
	why.Check = k.Kubectl(source.Namespace, "describe", "volumesnapshot", source.Name)
	return why
}

// snapshotError is nil if nothing has failed. The driver is known only once the snapshot has a content.
func (k *claimCase) snapshotError(snapshot *kinds.VolumeSnapshot) (err *storageError, driver string) {
	errors := []storageError{{text: snapshot.Error, source: "VolumeSnapshot " + snapshot.Name}}
	if name := snapshot.Content; name != "" {
		if contents, _ := rule.Fetch[*kinds.VolumeSnapshot](k.Judgement, rule.Query{Resource: kinds.VolumeSnapshotContents, Name: name}); len(contents) > 0 {
			driver, errors = contents[0].Driver, slices.Insert(errors, 0, storageError{text: contents[0].Error, source: "VolumeSnapshotContent " + name})
		}
	}
	if err = bestError(signatures.Snapshot, errors, driver, ""); err == nil {
		events, _ := k.FetchEvents("VolumeSnapshot", &snapshot.Meta)
		err = bestError(signatures.Snapshot, errorsIn(slices.DeleteFunc(events, func(e *kinds.CoreEvent) bool { return !e.Warning })), driver, "")
	}
	return err, driver
}

func (k *claimCase) explainAbsentSource(source *kinds.DataSource) rule.Explanation {
	return rule.Explanation{Cause: causes.SourceMissing, Brief: "data source " + source.Name + " not found",
		Because: fmt.Sprintf("its data source, %s %s, does not exist", source.Kind, source.Key), Check: k.Kubectl(source.Namespace, "get", source.Kind),
		Advice: "Create the source in that namespace, or create the claim again with the right dataSource."}
}

func (k *claimCase) explainClone(source *kinds.DataSource) rule.Explanation {
	original, found := rule.Lookup[*kinds.PVC](k.Judgement, kinds.PVCs, source.Key)
	switch {
	case found == rule.Absent:
		return k.explainAbsentSource(source)
	case original == nil || original.Phase == corev1.ClaimBound && !original.Deleting():
		return rule.Explanation{}
	}
	state := string(original.Phase)
	if original.Deleting() {
		state = "being deleted"
	}
	why := rule.Explanation{Cause: causes.SourceNotReady, Brief: "source claim " + source.Name + " is " + state,
		Because: fmt.Sprintf("it is a clone of the claim %s, which is %s", source.Key, state), Check: describeClaim(k.Judgement, source.Key),
		Advice: "Get the source claim bound first. One that waits for its first consumer needs a pod."}
	// Clones of clones could blame each other in a ring.
	if original.Source == nil || original.Source.Kind != source.Kind {
		why.CausedBy = rule.Alarming(k.FindingOf(joins.Claims, source.Key))
	}
	return why
}
