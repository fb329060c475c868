package volumes

import (
	"fmt"
	"slices"

	storagev1 "k8s.io/api/storage/v1"

	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/causes"
	"github.com/kubectl-fleet/kubectl-fleet/internal/explain/scheduling"
	"github.com/kubectl-fleet/kubectl-fleet/internal/joins"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/rule"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
)

func (s *setUp) explainMount(err *storageError) rule.Explanation {
	switch {
	case s.ownership != nil && (err == nil || err.event.Last <= s.ownership.Last):
		return s.explainOwnershipChange(s.ownership)
	case s.attachmentIsGone(err):
		return rule.Explanation{Cause: causes.VolumeAttachmentMissing, Brief: "VolumeAttachment is gone", Evidence: err.evidence(),
			Because:  "its VolumeAttachment for node " + s.pod.Node + " is gone, while the node's status still lists the volume as attached",
			Inferred: []string{"The kubelet asks for an attachment only once its Node lists the volume, and is forbidden to read one that does not exist."},
			Advice:   "Restart the controller manager, or cordon the node and delete the pod, so that the volume is attached anew."}
	case !err.vague():
		return explainError(s.Judgement, err, s.driver(), nodePlugin, s.pod.Node, s.claim.Key)
	case err != nil:
		return rule.FirstOf(s.plugin().explainBroken, s.explainHungShare, err.explain)
	}
	if why := s.explainSilence(); why.Found() {
		return why
	}
	return rule.Explanation{Cause: event.Unexplained, Brief: "mount times out, unexplained", Because: "the kubelet times out waiting for it, which is unexplained",
		Advice: "Read the kubelet's log and dmesg on the pod's node, and the log of the driver's pod there."}
}

func (s *setUp) attachmentIsGone(err *storageError) bool {
	return err != nil && s.here == nil && s.Known(kinds.VolumeAttachments, "") && words.ContainsAny(err.text, "GET error for volume attachment")
}

func (s *setUp) plugin() *driver {
	return lookAtDriver(s.Judgement, s.driver(), nodePlugin, s.pod.Node, s.claim.Key)
}

// explainSilence is for a pod that waits with no error at all, as it does for each of these causes.
func (s *setUp) explainSilence() rule.Explanation {
	d := s.plugin()
	return rule.FirstOf(s.explainListedTwice, d.explainBroken, func() rule.Explanation {
		if node := s.csiNode(); node != nil && s.volume.Handle != "" {
			if _, registered := node.Drivers[d.name]; !registered {
				return rule.FirstOf(d.explainAbsent, d.explainUnregistered)
			}
		}
		return rule.Explanation{}
	}, func() rule.Explanation {
		if s.here == nil && d.object != nil && d.object.Attaches && s.Known(kinds.VolumeAttachments, "") {
			return rule.Explanation{Cause: causes.DriverSilent, CausedBy: s.FindingOf(joins.Controller, rule.Whole), Brief: "attach was never requested",
				Because: "its driver needs it attached, and the controller manager has made no VolumeAttachment for this node",
				Advice:  "Check that the controller manager runs, and that the Node has the annotation volumes.kubernetes.io/controller-managed-attach-detach."}
		}
		if s.changesOwners(d.object) {
			return s.explainOwnershipChange(nil)
		}
		return s.explainHungShare()
	})
}

// changesOwners follows the kubelet's rule for where fsGroup applies. driver is nil if it cannot be seen.
func (s *setUp) changesOwners(driver *kinds.CSIDriver) bool {
	switch {
	case !s.pod.Trouble.Mounting.ChangesOwners || s.claim.Block || s.volume.KeepsOwners || driver != nil && driver.FSGroup == storagev1.NoneFSGroupPolicy:
		return false
	case driver != nil && driver.FSGroup == storagev1.FileFSGroupPolicy:
		return true
	}
	return scheduling.Exclusive(s.claim)
}

// explainOwnershipChange takes an Event if the kubelet says so itself, which it does since Kubernetes 1.33.
func (s *setUp) explainOwnershipChange(e *kinds.CoreEvent) rule.Explanation {
	const changing = "changing the group of every file in the volume for the pod's fsGroup, which is slow with many files"
	why := rule.Explanation{Cause: causes.SlowOwnershipChange, Brief: "slow fsGroup ownership change", Evidence: quoted(e), Because: "the kubelet is " + changing,
		Advice: "Wait, and do not delete the pod: that starts it again. For later starts, set securityContext.fsGroupChangePolicy to OnRootMismatch."}
	if !s.pod.Trouble.Mounting.ChangesOwners {
		why.Advice = "Wait, and do not delete the pod: that starts it again. If it happens at each start, something changes the group or mode of the volume's root."
	}
	if e == nil {
		why.Because = "the kubelet is probably " + changing
		why.Evidence = []string{"The pod sets fsGroup without fsGroupChangePolicy OnRootMismatch, and no driver reports an error."}
		why.Inferred = []string{`The kubelet's log confirms it with "Setting volume ownership".`}
	}
	return why
}

func (s *setUp) explainHungShare() rule.Explanation {
	if s.volume.Server == "" && !kinds.IsShareDriver(s.driver()) {
		return rule.Explanation{}
	}
	return rule.Explanation{Cause: causes.StorageServerUnreachable, Brief: "mount hangs, server probably unreachable",
		Because:  words.Join(" ", "the mount hangs, so node", s.pod.Node, "probably cannot reach the storage server", s.volume.Server),
		Inferred: []string{"A network mount whose packets are dropped times out without an error of its own."},
		Advice:   "Check that the server is up, and that its firewall or security group lets the nodes in: port 2049 for NFS and EFS, 445 for SMB, 3260 for iSCSI."}
}

// explainListedTwice finds the same claim twice, or two claims whose volumes share a handle.
func (s *setUp) explainListedTwice() rule.Explanation {
	for i, name := range s.pod.Claims {
		if i == slices.Index(s.pod.Claims, s.claim.Name) {
			continue
		}
		if name == s.claim.Name {
			return rule.Explanation{Cause: causes.VolumeListedTwice, Brief: "claim is listed twice",
				Because: "the pod lists the claim " + name + " twice under volumes, and the kubelet mounts it only once",
				Advice:  "List the claim once, and use that one volume in several volumeMounts, with subPath if needed."}
		}
		if v := joins.MountOf(s.Cluster, kinds.Key{Namespace: s.pod.Namespace, Name: name}).Volume; v != nil && v.Handle != "" && v.Driver == s.volume.Driver && v.Handle == s.volume.Handle {
			return rule.Explanation{Cause: causes.VolumeListedTwice, Brief: "two volumes share a volumeHandle",
				Because: fmt.Sprintf("the volumes of claims %s and %s have the same volumeHandle %s, and the kubelet mounts only one of them", s.claim.Name, name, v.Handle),
				Advice:  "Create one of the PersistentVolumes again with a unique volumeHandle, or use one claim with subPath."}
		}
	}
	return rule.Explanation{}
}
