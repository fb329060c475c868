package volumes

import (
	"slices"
	"strings"

	"github.com/kubectl-fleet/kubectl-fleet/internal/catalog/causes"
	"github.com/kubectl-fleet/kubectl-fleet/internal/explain/quote"
	"github.com/kubectl-fleet/kubectl-fleet/internal/joins"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/rule"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
)

// role is a part of a driver. The controllers' roles are as their workloads are named where each has its own.
type role string

const (
	nodePlugin  role = "node plugin"
	provisioner role = "provisioner"
	attacher    role = "attacher"
	resizer     role = "resizer"
	snapshotter role = "snapshotter"
)

// driver is what can be seen of one part of a storage driver.
type driver struct {
	*rule.Judgement
	name string
	role role
	// node is set for the node plugin.
	node string
	// At most one of running and broken is set.
	running, broken *kinds.Pod
	// hasPods is set when the driver has a pod in any role or place, and seesPods when we would know.
	hasPods, seesPods bool
	// declared is about its CSIDriver object, and similar is an installed driver whose name is nearly the same.
	declared rule.Presence
	object   *kinds.CSIDriver
	similar  string
}

// lookAtDriver is for a claim in trouble. A pod that itself mounts that claim is never blamed for it.
func lookAtDriver(j *rule.Judgement, name string, role role, node string, claim kinds.Key) *driver {
	d := &driver{Judgement: j, name: name, role: role, node: node, seesPods: j.Known(kinds.Pods, "")}
	if name == "" {
		return d
	}
	d.readDeclaration(j)
	var named, inRole []kinds.Key
	for _, key := range slices.SortedFunc(driverPods.Keys(j.Cluster), kinds.Key.Compare) {
		ours := isNamedAfter(key, name)
		if d.hasPods = d.hasPods || ours; role.isPlayedBy(key) {
			if inRole = append(inRole, key); ours {
				named = append(named, key)
			}
		}
	}
	if !d.hasPods {
		named = d.onlyCandidate(j, inRole)
		d.hasPods = len(named) > 0
	}
	for _, key := range named {
		d.consider(j, key, claim)
	}
	if d.broken != nil {
		d.running = nil
	}
	return d
}

func (d *driver) isCSI() bool { return d.declared == rule.Present || strings.Contains(d.name, "csi") }

// onlyCandidate is for a driver after which no pod is named. It gives the one workload of its kind that
// is no other class's, if there is just one.
func (d *driver) onlyCandidate(j *rule.Judgement, workloads []kinds.Key) []kinds.Key {
	// A cloud's pods are always named after their driver, and its controllers may run out of sight.
	if d.isCSI() && d.declared != rule.Present || words.ContainsAny(d.name, "aws.com", "gke.io", "azure.com", "kubernetes.io/") {
		return nil
	}
	classes := slices.Collect(rule.Every[*kinds.StorageClass](j.Cluster, kinds.StorageClasses))
	workloads = slices.DeleteFunc(workloads, func(key kinds.Key) bool {
		return strings.Contains(key.Name, "csi") != d.isCSI() || slices.ContainsFunc(classes, func(class *kinds.StorageClass) bool { return isNamedAfter(key, class.Provisioner) })
	})
	if len(workloads) != 1 {
		return nil
	}
	return workloads
}

func (r role) isPlayedBy(workload kinds.Key) bool {
	if r == nodePlugin || perNode(workload) {
		return r == nodePlugin && perNode(workload)
	}
	return !slices.ContainsFunc([]role{provisioner, attacher, resizer, snapshotter}, func(other role) bool {
		return other != r && strings.HasSuffix(workload.Name, "csi-"+string(other))
	})
}

func (d *driver) readDeclaration(j *rule.Judgement) {
	all, known := rule.Fetch[*kinds.CSIDriver](j, rule.Query{Resource: kinds.CSIDrivers})
	if at := slices.IndexFunc(all, func(o *kinds.CSIDriver) bool { return o.Name == d.name }); at >= 0 {
		d.declared, d.object = rule.Present, all[at]
	} else if known {
		d.declared = rule.Absent
		if nearest, similar := words.Nearest(d.name, quote.Names(all)); similar && len(nearest) != len(d.name) {
			d.similar = nearest
		}
	}
}

// consider takes a workload as broken when none of its pods, or not the one on the node, is Ready.
func (d *driver) consider(j *rule.Judgement, workload, claim kinds.Key) {
	var candidates []*kinds.Pod
	if d.role == nodePlugin && d.node != "" {
		candidates = nodePlugins.Get(j.Cluster, d.node)
	} else {
		candidates = driverPods.Get(j.Cluster, workload)
	}
	own := slices.DeleteFunc(candidates, func(pod *kinds.Pod) bool {
		return workloadOf(pod) != workload || pod.Namespace == claim.Namespace && slices.Contains(pod.Claims, claim.Name)
	})
	if at := slices.IndexFunc(own, func(pod *kinds.Pod) bool { return pod.Ready }); at >= 0 {
		if d.running == nil {
			d.running = own[at]
		}
	} else if len(own) > 0 && d.broken == nil {
		d.broken = own[0]
	}
}

// explainError looks behind an error that only shows that the driver is not there to give a better one.
func explainError(j *rule.Judgement, err *storageError, name string, role role, node string, claim kinds.Key) rule.Explanation {
	switch cause := err.match.Cause; {
	case node != "" && (cause == causes.DriverNotRegistered || cause == causes.DriverUnreachable && role == nodePlugin):
		d := lookAtDriver(j, err.match.Value("driver"), nodePlugin, node, claim)
		return rule.FirstOf(d.explainBroken, d.explainAbsent, d.explainUnregistered, err.explain)
	case cause == causes.DriverNotRegistered && role == provisioner:
		return rule.FirstOf(lookAtDriver(j, name, nodePlugin, "", claim).explainBroken, err.explain)
	case err.vague() || cause == causes.DriverUnreachable:
		return rule.FirstOf(lookAtDriver(j, name, role, node, claim).explainBroken, err.explain)
	}
	return err.explain()
}

// Nothing in the API ties a driver to its pods, so they are known by their names.
var (
	driverPods = rule.NewIndex(func(pod *kinds.Pod) []kinds.Key {
		if !looksLikeDriver(pod) {
			return nil
		}
		return []kinds.Key{workloadOf(pod)}
	}, kinds.Pods)
	driverWorkloads = rule.EveryKey(driverPods)
	nodePlugins     = rule.NewIndex(func(pod *kinds.Pod) []string {
		return joins.KeyIf(pod.Owner.Kind == "DaemonSet" && looksLikeDriver(pod), pod.Node)
	}, kinds.Pods)
)

func looksLikeDriver(pod *kinds.Pod) bool {
	return pod.Phase != kinds.Finished && pod.Owner.Kind != "Job" &&
		slices.ContainsFunc([]string{"csi", "provisioner", "trident-", "localpv", "topolvm"}, func(part string) bool { return strings.Contains(pod.Name, part) })
}

func perNode(workload kinds.Key) bool { return strings.HasPrefix(workload.Name, "DaemonSet/") }

var (
	// commonWords are in drivers' names, and say nothing about which driver a pod is.
	commonWords = []string{"csi", "com", "io", "org", "net", "dev", "k8s", "sigs", "kubernetes", "storage", "driver", "external", "provisioner",
		"aws", "gke", "azure", "vmware", "openstack", "ceph", "netapp", "rancher", "digitalocean", "cloud"}
	podWords = strings.NewReplacer("cluster.local/", "", "hetzner", "hcloud", "dobs.", "do.")
)

// isNamedAfter reports whether a workload's namespace and name have every telling word of a driver's name.
func isNamedAfter(workload kinds.Key, driver string) bool {
	_, name, _ := strings.Cut(workload.Name, "/")
	if driver == "k8s.io/minikube-hostpath" {
		return name == "storage-provisioner"
	}
	if strings.Contains(driver, "csi") && strings.Contains(name, "provisioner") && !strings.Contains(name, "csi") {
		return false
	}
	telling := slices.DeleteFunc(strings.FieldsFunc(podWords.Replace(strings.ToLower(driver)), func(r rune) bool { return strings.ContainsRune("./-_", r) }),
		func(word string) bool { return slices.Contains(commonWords, word) })
	return len(telling) > 0 && !slices.ContainsFunc(telling, func(word string) bool {
		return !strings.Contains(workload.Namespace, word) && !strings.Contains(name, word)
	})
}
