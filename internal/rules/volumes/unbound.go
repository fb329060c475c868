package volumes

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"

	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/causes"
	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/reasons"
	"github.com/kubectl-fleet/kubectl-fleet/internal/explain/scheduling"
	"github.com/kubectl-fleet/kubectl-fleet/internal/health"
	"github.com/kubectl-fleet/kubectl-fleet/internal/joins"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/rule"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
)

var selectedWatch = rule.NewStopwatch()

// judgeUnbound finds why a claim has no volume. Objects decide; Events only add detail, except
// where the objects cannot be seen.
func (k *claimCase) judgeUnbound() {
	if !k.Sees(k.key.Namespace, kinds.StorageClasses, kinds.PVs, kinds.Events) {
		return
	}
	switch {
	case k.claim.Volume != "":
		k.reportUnbound(k.explainNamedVolume(), nil)
	case k.claim.Class != "":
		k.judgeClassed()
	case k.claim.Provisioner != "":
		k.judgeProvisioning(nil)
	default:
		k.reportUnbound(k.explainClassless(), nil)
	}
}

func (k *claimCase) judgeClassed() {
	class, found := rule.Lookup[*kinds.StorageClass](k.Judgement, kinds.StorageClasses, rule.Named(k.claim.Class))
	complaint := k.latestEvent(provisioningFailedEvents, saysClassMissing)
	switch {
	case found == rule.Unknown && k.Known(kinds.StorageClasses, ""):
	// A virtual cluster has no classes of its own, and shows that its host has given the claim to a driver.
	case class == nil && complaint != nil, found == rule.Absent && k.claim.Provisioner == "":
		k.reportUnbound(k.explainMissingClass(found), nil)
	case k.claim.SelectedNode != "" && k.judgeSelectedNode():
	case k.claim.SelectedNode == "" && class != nil && class.WaitsForConsumer:
		k.judgeWaiting(class)
	case class == nil && k.claim.Provisioner == "" && k.claim.SelectedNode == "" && k.latestEvent(driverEvents, nil) == nil:
		k.judgeHiddenClass()
	case class != nil && class.Provisioner == scheduling.NoProvisioner:
		k.reportUnbound(k.explainStatic(k.closestVolume()), nil)
	default:
		k.judgeProvisioning(class)
	}
}

// reportUnbound takes no explanation while a read that would give one is under way.
func (k *claimCase) reportUnbound(why rule.Explanation, err *storageError) {
	if !why.Found() {
		return
	}
	f := k.finding(reasons.ClaimPending)
	since := k.neededSince()
	if f.Since = k.Local(since); err != nil {
		f.Reason = reasons.ProvisioningFailed
	}
	if health.Grade(k.Judgement, &f, why, since); f.Severity != event.Info && !why.Lasting && why.CausedBy == nil && err == nil {
		f.CausedBy = rule.IDOf(k.FindingOf(joins.Controller, rule.Whole))
	}
	symptom := k.unbound()
	if err != nil {
		symptom.Summary = fmt.Sprintf("No volume can be made for claim %s", k.key)
	}
	symptom.Evidence = slices.Concat(symptom.Evidence, err.evidence(), quoted(k.latestEvent(bindingEvents, nil)))
	k.alarm(f, why.Tell(symptom))
}

// unbound is the symptom of a Pending claim.
func (k *claimCase) unbound() rule.Text {
	state := "The claim is not bound, and has no class."
	switch {
	case k.claim.Volume != "":
		state = "The claim is not bound, and its spec.volumeName is " + k.claim.Volume + "."
	case k.claim.Class != "":
		state = "The claim is not bound, and has the class " + k.claim.Class + "."
	case k.claim.ClassSet:
		state = `The claim is not bound. Its storageClassName is "", so no volume is made for it.`
	case k.claim.Phase == "":
		state = "The claim itself cannot be seen."
	}
	return rule.Text{Summary: "Claim " + k.key.String() + " is Pending", Check: describeClaim(k.Judgement, k.key), Evidence: []string{state}}
}

func (k *claimCase) latestEvent(filter rule.EventFilter, wanted func(*kinds.CoreEvent) bool) *kinds.CoreEvent {
	return latest(k.Events(filter, &k.claim.Meta), wanted)
}

// neededSince is when provisioning could begin. A claim that waits for its consumer may be much
// older than the pod, and the pod than the moment at which the scheduler found it a node.
func (k *claimCase) neededSince() kinds.Time {
	since := k.claim.Created
	class := rule.Get[*kinds.StorageClass](k.Cluster, kinds.StorageClasses, rule.Named(k.claim.Class))
	if k.waiting != nil && (k.claim.SelectedNode != "" || k.claim.Class != "" && (class == nil || class.WaitsForConsumer)) {
		since = max(since, k.waiting.Created)
	}
	if k.claim.SelectedNode == "" {
		return since
	}
	if node := rule.Get[*kinds.Node](k.Cluster, kinds.Nodes, rule.Named(k.claim.SelectedNode)); node != nil {
		since = max(since, node.Created)
	}
	since = max(since, cmp.Or(k.latestEvent(externalProvisioningEvents, nil), &kinds.CoreEvent{}).First)
	return max(since, sawBegin(k.Judgement, selectedWatch.Of(k.claim.SelectedNode), kinds.PVCs))
}

// sawBegin is SawBegin on the cluster's clock.
func sawBegin(j *rule.Judgement, watch rule.Stopwatch, resource kinds.Resource) kinds.Time {
	if seen := j.SawBegin(watch, resource); !seen.IsZero() {
		return kinds.TimeOf(seen.Add(j.ClockOffset()))
	}
	return 0
}

var classComplaint = regexp.MustCompile(`storageclass\.storage\.k8s\.io "([^"]+)" not found`)

// classIn is the class that an Event says does not exist, or "".
func classIn(e *kinds.CoreEvent) string {
	if match := classComplaint.FindStringSubmatch(e.Message); match != nil {
		return match[1]
	}
	return ""
}

func saysClassMissing(e *kinds.CoreEvent) bool { return classIn(e) != "" }

func classesOf(j *rule.Judgement) (names []string, hasDefault bool) {
	for class := range rule.Every[*kinds.StorageClass](j.Cluster, kinds.StorageClasses) {
		names, hasDefault = append(names, class.Name), hasDefault || class.Default
	}
	slices.Sort(names)
	return names, hasDefault
}

const installDriver = "Install a storage driver or provisioner and create a StorageClass, or create PersistentVolumes by hand."

// missingClass starts the explanation of a class that a claim needs and the cluster lacks. classes are empty if they cannot be seen.
func (k *claimCase) missingClass(cause event.FindingCause, classes []string, complaint *kinds.CoreEvent, closest candidate) rule.Explanation {
	why := rule.Explanation{Reason: reasons.StorageClassMissing, Cause: cause, Lasting: true,
		Check: k.Kubectl("", "get", "storageclasses"), Evidence: append(quoted(complaint), closest.hint()...)}
	if len(classes) > 0 {
		why.Evidence = append(why.Evidence, "The cluster has "+words.Agree(len(classes), "the class ", "the classes ")+words.List(classes)+".")
	}
	return why
}

// explainMeantFor is for a claim whose class is missing because it is meant for a volume made by hand, which does not fit.
func (k *claimCase) explainMeantFor(closest candidate) rule.Explanation {
	why := k.explainStatic(closest)
	why.Reason, why.Lasting = reasons.StorageClassMissing, true
	return why
}

func (k *claimCase) explainClassless() rule.Explanation {
	const markDefault = "storageclass.kubernetes.io/is-default-class=true"
	classes, hasDefault := classesOf(k.Judgement)
	closest, seen := k.closestVolume(), k.Known(kinds.StorageClasses, "")
	switch {
	// A default class is written into a claim, so one that stays without shows that there is none.
	case k.claim.ClassSet || hasDefault || closest.fits() || !seen && k.InGrace(k.claim.Created):
		return k.explainStatic(closest)
	case k.justCreated("claim", &k.claim.Meta):
		return rule.Explanation{}
	case closest.volume != nil && !slices.Contains(closest.misfits, causes.StorageClassMismatch):
		return k.explainMeantFor(closest)
	}
	why := k.missingClass(causes.NoDefaultStorageClass, classes, nil, closest)
	switch {
	case !seen:
		why.Brief, why.Because = "no default class", "it names no StorageClass and has not been given one, so the cluster has no default class, and no volume fits"
		why.Evidence = append(why.Evidence, "No StorageClass can be seen.")
		why.Advice = "If the cluster has a class, annotate it " + markDefault + ", and this claim gets it. Otherwise: " + installDriver
	case len(classes) == 0:
		why.Cause, why.Brief = causes.NoStorageClass, "cluster has no StorageClass"
		why.Because = "it names no class, and the cluster has no StorageClass at all, so no default one"
		why.Advice = installDriver + " The claim gets the class once that is annotated " + markDefault + "."
	default:
		why.Brief, why.Because = "no default class", "it names no StorageClass, and the cluster has no default one"
		why.Advice = "Annotate a class with " + markDefault + ", which this claim then gets, or set the claim's storageClassName."
		if len(classes) == 1 {
			why.Fix = k.Kubectl(k.key.Namespace, "patch", "pvc", k.key.Name, "--type", "merge", "-p", fmt.Sprintf(`{"spec":{"storageClassName":%q}}`, classes[0]))
		}
	}
	return why
}

func (k *claimCase) explainMissingClass(found rule.Presence) rule.Explanation {
	// A class that does not exist is a common way to pair a claim with a volume made by hand.
	name, closest := k.claim.Class, k.closestVolume()
	switch {
	case closest.fits():
		return k.explainStatic(closest)
	case k.justCreated("claim", &k.claim.Meta):
		return rule.Explanation{}
	case closest.volume != nil && closest.volume.Class == name && closest.volume.Provisioner == "":
		return k.explainMeantFor(closest)
	}
	classes, _ := classesOf(k.Judgement)
	complaint := k.latestEvent(provisioningFailedEvents, saysClassMissing)
	why := k.missingClass(causes.StorageClassNotFound, classes, complaint, closest)
	why.Brief, why.Because = "no class "+name, fmt.Sprintf("it asks for the StorageClass %q, which does not exist", name)
	why.Advice = "Create that class, and the claim is provisioned. A claim's class cannot be changed, so to use another, create the claim again."
	if nearest, similar := words.Nearest(name, classes); similar {
		why.Brief, why.Because = why.Brief+", but "+nearest, fmt.Sprintf("%s, and is probably a typo of %q", why.Because, nearest)
		why.Advice = "Correct storageClassName to " + nearest + ". A claim's class cannot be changed, so create the claim again."
	}
	if found == rule.Absent && len(classes) == 0 {
		why.Cause, why.Brief, why.Advice = causes.NoStorageClass, "cluster has no StorageClass", installDriver
		why.Because = fmt.Sprintf("it asks for the class %q, and the cluster has no StorageClass at all", name)
		if complaint == nil && k.mayBeVirtual() {
			why.Reason, why.Lasting = reasons.ClaimPending, false
			why.Inferred = []string{"A virtual cluster shows no classes, and its host provisions. If this is one, look at the claim in the host."}
		}
	}
	return why
}

// mayBeVirtual is for a cluster with no class, and no complaint from its controller manager. A real scheduler
// complains within seconds too, and a virtual cluster shows the nodes that its pods run on, if only its DNS.
func (k *claimCase) mayBeVirtual() bool {
	if k.waiting != nil && words.ContainsAny(k.waiting.Trouble.Scheduled.Message, "unbound") {
		return false
	}
	return !k.Known(kinds.Nodes, "") || k.Count(kinds.Nodes) > 0
}
