package volumes

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/causes"
	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/reasons"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
	"github.com/kubectl-fleet/kubectl-fleet/internal/rule"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
)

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
