package volumes

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/reasons"
	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/signatures"
	"github.com/kubectl-fleet/kubectl-fleet/internal/explain/nodetypes"
	"github.com/kubectl-fleet/kubectl-fleet/internal/health"
	"github.com/kubectl-fleet/kubectl-fleet/internal/joins"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/rule"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
)

// setUp is one claim of a pod that has a node, and may be waiting for its volumes.
type setUp struct {
	*rule.Judgement
	pod   *kinds.Pod
	claim *kinds.PVC
	// volume is empty where it cannot be seen.
	volume *kinds.PV
	// here is the attachment to the pod's node, and elsewhere one that is attached to another. Either may be nil.
	here, elsewhere *kinds.VolumeAttachment
	// attachErrors and mountErrors are about this volume, latest first.
	attachErrors, mountErrors []*kinds.CoreEvent
	// timeout says only that the kubelet still waits for it, and ownership that it is changing the files' group.
	timeout, ownership *kinds.CoreEvent
}

func lookAtSetUp(j *rule.Judgement, pod *kinds.Pod, claim *kinds.PVC) *setUp {
	s := &setUp{Judgement: j, pod: pod, claim: claim, volume: cmp.Or(rule.Get[*kinds.PV](j.Cluster, kinds.PVs, rule.Named(claim.Volume)), &kinds.PV{})}
	for _, a := range joins.Attachments.Get(j.Cluster, claim.Volume) {
		if a.Node == pod.Node {
			s.here = a
		} else if a.Attached {
			s.elsewhere = a
		}
	}
	for _, e := range j.Events(setUpEvents, &pod.Meta) {
		switch {
		case !s.concerns(e):
		case e.Reason == ownershipEvent:
			s.ownership = cmp.Or(s.ownership, e)
		case kubeletTimeout.MatchString(e.Message):
			s.timeout = cmp.Or(s.timeout, e)
		// Old versions report a failed attach as a failed mount.
		case e.Reason == "FailedAttachVolume" || words.ContainsAny(e.Message, "AttachVolume.Attach", "Failed to attach volume \"") || saysZoneMismatch(e.Message) || saysMultiAttach(e):
			s.attachErrors = append(s.attachErrors, e)
		default:
			s.mountErrors = append(s.mountErrors, e)
		}
	}
	return s
}

var (
	kubeletTimeout = regexp.MustCompile(`(?s)Unable to (attach or )?mount volumes.*(timed out waiting|timeout expired|deadline exceeded|context canceled)`)
	unmountedList  = regexp.MustCompile(`unmounted volumes=\[([^\]]*)\]`)
	namedVolume    = regexp.MustCompile(`(?:spec\.Name: |(?:for|attach) volume )"([^"/]+)"|kubernetes\.io~[\w-]+/([\w.-]+)`)
)

// concerns reports whether a pod's Event is about this claim. One that names none of the pod's volumes goes to its first claim.
func (s *setUp) concerns(e *kinds.CoreEvent) bool {
	var names []string
	if list := unmountedList.FindStringSubmatch(e.Message); list != nil {
		names = strings.Fields(list[1])
	} else if named := namedVolume.FindStringSubmatch(e.Message); named != nil {
		names = []string{named[1] + named[2]}
	}
	mounting, owner := s.pod.Trouble.Mounting, ""
	for i, name := range s.pod.Claims {
		key := kinds.Key{Namespace: s.pod.Namespace, Name: name}
		claim := rule.Get[*kinds.PVC](s.Cluster, kinds.PVCs, key)
		if (slices.Contains(names, mounting.Names[i]) || claim != nil && slices.Contains(names, claim.Volume)) && owner != s.claim.Name {
			owner = name
		}
	}
	if owner != "" {
		return owner == s.claim.Name
	}
	other := slices.ContainsFunc(names, func(name string) bool {
		return slices.Contains(mounting.Others, name) || strings.HasPrefix(name, "kube-api-access") || strings.Contains(name, "-token-")
	})
	return s.pod.Claims[0] == s.claim.Name && !other && !words.ContainsAny(e.Message, "configmap", `: secret "`, `: secrets "`, "secret cache", "service account")
}

func (s *setUp) driver() string {
	if s.volume.Name != "" && s.here == nil {
		return s.volume.Driver
	}
	return cmp.Or(s.volume.Driver, cmp.Or(s.here, &kinds.VolumeAttachment{}).Driver, s.claim.Provisioner)
}

// judgePlaced looks at the claim's pods that have a node, until one shows trouble.
func (k *claimCase) judgePlaced() {
	const mostPods = 50
	if !k.Sees(k.key.Namespace, kinds.VolumeAttachments, kinds.PVs, kinds.Events) {
		return
	}
	placed := slices.DeleteFunc(slices.Clone(k.consumers), func(pod *kinds.Pod) bool { return !isWaiting(pod) || pod.Trouble.Mounting == nil })
	for _, pod := range placed[:min(len(placed), mostPods)] {
		if k.waiting = pod; k.judgeSetUp(lookAtSetUp(k.Judgement, pod, k.claim)) {
			return
		}
	}
}

func (k *claimCase) judgeSetUp(s *setUp) (troubled bool) {
	attached := s.attached()
	// With no sign at all of trouble, a volume can still be held by another node.
	signs := len(s.attachErrors) > 0 && !attached || len(s.mountErrors) > 0 || s.timeout != nil || s.ownership != nil
	switch {
	case signs && s.gotPast():
		return false
	case !attached && (k.judgeDiskZone(s) || k.judgeHeld(s)):
		return true
	case joins.LossOf(k.Judgement, s.pod.Node) != nil:
		return false
	case !attached && (len(s.attachErrors) > 0 || s.here != nil && (s.here.Error != "" || !k.InGrace(max(waitingSince(s.pod), s.here.Created)))):
		err := s.attachError()
		k.reportSetUp(reasons.AttachFailed, s, err, s.explainAttach(err))
	case signs:
		err := bestError(signatures.Mount, errorsIn(s.mountErrors), s.driver(), s.pod.Node)
		k.reportSetUp(reasons.MountFailed, s, err, s.explainMount(err))
	default:
		return false
	}
	return true
}

// attached goes by the Events for a volume that has no attachment: the kubelet mounts only what is attached.
func (s *setUp) attached() bool {
	if s.here != nil {
		return s.here.Attached
	}
	mounting := s.ownership
	if len(s.mountErrors) > 0 {
		mounting = s.mountErrors[0]
	}
	return mounting != nil && (len(s.attachErrors) == 0 || mounting.Last > s.attachErrors[0].Last)
}

// gotPast reports whether the errors are history, because the pod has gone on to its sandbox or its images.
// The status does not always show that.
func (s *setUp) gotPast() bool {
	pod := standIn(s.Judgement, s.pod)
	events, _ := s.FetchEvents("Pod", &pod.Meta)
	progress := latest(events, func(e *kinds.CoreEvent) bool {
		return slices.Contains([]string{"Pulling", "Pulled", "Created", "Started", "FailedCreatePodSandBox"}, e.Reason)
	})
	return progress != nil && (pod != s.pod || !slices.ContainsFunc(s.Events(setUpEvents, &pod.Meta), func(e *kinds.CoreEvent) bool { return e.Last > progress.Last }))
}

// reportSetUp is for a volume that is not attached, or not mounted.
func (k *claimCase) reportSetUp(reason event.Reason, s *setUp, err *storageError, why rule.Explanation) {
	f := k.finding(reason)
	f.Since = k.Local(waitingSince(s.pod))
	// A first try can race with a disk, a Secret or a server that is being made.
	why.Lasting = why.Lasting && k.Passed(f.Since.Add(health.SetUp))
	health.Grade(k.Judgement, &f, why, waitingSince(s.pod))
	step := "mounted"
	if reason == reasons.AttachFailed {
		step = "attached"
	}
	symptom := rule.Text{Summary: fmt.Sprintf("Pod %s cannot start: its claim %s is not %s", s.pod.Key, k.key.Name, step),
		Evidence: err.evidence(), Check: describePod(k.Judgement, s.pod)}
	if err == nil {
		symptom.Evidence = quoted(s.timeout)
	}
	symptom.Evidence = append(symptom.Evidence, fmt.Sprintf("Pod %s is Pending on node %s.", s.pod.Name, s.pod.Node))
	if f.Severity != event.Info && standIn(k.Judgement, s.pod) == s.pod {
		if contrast := k.contrastNodes(s.pod); contrast != "" {
			symptom.Inferred = []string{contrast}
		}
	}
	if s.here != nil {
		symptom.Evidence = append(symptom.Evidence, fmt.Sprintf("VolumeAttachment %s to node %s has attached=%t.", s.here.Name, s.here.Node, s.here.Attached))
	}
	k.alarm(f, why.Tell(symptom))
}

// contrastNodes compares the nodes on which the pod's replicas, and the claim's other pods, fail to get their volumes with those on which they run.
func (k *claimCase) contrastNodes(pod *kinds.Pod) string {
	const mostFailing = 50
	var failing, working []*kinds.Pod
	for _, other := range slices.Concat(k.consumers, joins.PodsOf(k.Cluster, pod.Namespace, ownerOf(pod))) {
		switch {
		case other.Phase == kinds.Running && other.Ready && len(other.Claims) > 0:
			working = append(working, other)
		case len(failing) < mostFailing && isWaiting(other) && other.Trouble.Mounting != nil && len(k.Events(setUpEvents, &other.Meta)) > 0:
			failing = append(failing, other)
		}
	}
	return nodetypes.OfPods(k.Cluster, failing, working)
}
