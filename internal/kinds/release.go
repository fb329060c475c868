package kinds

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Release is where a workload stands in its history.
type Release struct {
	// Selector holds the matchLabels, which all its revisions have.
	Selector Labels
	// Name changes with each rollout. A Deployment's is its revision's number.
	Name string
	// Settled names the revision that all of a StatefulSet's pods last had, or else its first.
	Settled string
	Images  []ContainerImage
	// Completed is when a Deployment's latest rollout ended well, and Unavailable since when it has had too few pods.
	Completed, Unavailable Time
	// Progressing is since when no rollout of a Deployment has stalled.
	Progressing Time
	// ScaledBy is the field manager that last used the scale subresource.
	ScaledBy string
	// EarlierEdits has the last write of each manager but the latest, which is the Workload's Edited.
	EarlierEdits []Edit
	// Deployer is the first of its Deployers, if it has any.
	Deployer Tool
	// OnDelete is set when pods get a new template only as they are deleted, and Ordered when one that is not Ready holds up a rollout.
	OnDelete, Ordered bool
	// Unobserved is set until its controller has seen the latest edit, so that the counts are those from before it.
	Unobserved bool
}

// RolledOut reports whether every pod that should have the present template has it, and all are Ready.
func (w *Workload) RolledOut() bool {
	return !w.Release.Unobserved && w.Updated >= w.Wanted-w.Rollout.Partition && w.Actual <= w.Wanted && w.Ready >= w.Wanted
}

// ManagerAt names the manager whose write a controller answered at a time. It is empty if that one has written again since.
func (w *Workload) ManagerAt(answered Time) string {
	// A Recreate rollout makes its revision only once the old pods have ended.
	const lead = 60
	nearest := Edit{At: answered - lead}
	for _, edit := range append(slices.Clip(w.Release.EarlierEdits), w.Edited) {
		if edit.At >= nearest.At && edit.At <= answered && edit.At > w.Created {
			nearest = edit
		}
	}
	return nearest.Manager
}

// Tool is a program that writes objects from a source of its own, and so may take back an edit.
type Tool uint8

// The tools. Zero is none.
const (
	ArgoCD Tool = iota + 1
	Flux
	Helm
	Karmada
)

func (t Tool) String() string { return [...]string{"", "Argo CD", "Flux", "Helm", "Karmada"}[t] }

// Deployer is a Tool with its own name for what it deploys, if the object says.
type Deployer struct {
	Tool Tool
	Name string
}

// Deployers returns the tools that manage an object, the one with the last word first.
func Deployers(m *metav1.ObjectMeta) (deployers []Deployer) {
	add := func(tool Tool, name string, marked bool, managers ...string) {
		if name != "" || marked || slices.ContainsFunc(m.ManagedFields, func(e metav1.ManagedFieldsEntry) bool { return slices.Contains(managers, e.Manager) }) {
			deployers = append(deployers, Deployer{tool, name})
		}
	}
	tracked, _, _ := strings.Cut(m.Annotations["argocd.argoproj.io/tracking-id"], ":")
	add(ArgoCD, cmp.Or(tracked, m.Labels["argocd.argoproj.io/instance"]), false, "argocd-controller", "argocd-application-controller")
	add(Flux, cmp.Or(m.Labels["kustomize.toolkit.fluxcd.io/name"], m.Labels["helm.toolkit.fluxcd.io/name"]), false, "kustomize-controller", "helm-controller")
	if release := m.Annotations["meta.helm.sh/release-name"]; release != "" || m.Labels["app.kubernetes.io/managed-by"] == "Helm" {
		add(Helm, cmp.Or(release, m.Labels["app.kubernetes.io/instance"]), true)
	}
	add(Karmada, "", m.Labels["karmada.io/managed"] == "true")
	return deployers
}

func (c *Converter) release(name string, m *metav1.ObjectMeta, observed int64, selector *metav1.LabelSelector, template *corev1.PodTemplateSpec) Release {
	release := Release{Name: c.share(name), Images: c.images(nil, template.Spec.Containers), Unobserved: observed < m.Generation}
	if selector != nil {
		release.Selector = c.labels(selector.MatchLabels)
	}
	if deployers := Deployers(m); len(deployers) > 0 {
		release.Deployer = deployers[0].Tool
	}
	latest := lastEdit(m)
	for i := range m.ManagedFields {
		if entry := &m.ManagedFields[i]; entry.Subresource == "scale" {
			release.ScaledBy = c.share(entry.Manager)
		} else if entry.Subresource == "" && entry.Time != nil && entry.Manager != latest.Manager {
			release.EarlierEdits = append(release.EarlierEdits, Edit{TimeOf(entry.Time.Time), c.share(entry.Manager)})
		}
	}
	return release
}
