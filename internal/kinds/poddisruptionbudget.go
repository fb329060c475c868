package kinds

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
)

func init() {
	declareJSON(PDBs, ResourceInfo{Group: "policy", Plural: "poddisruptionbudgets", Short: "pdb", Kind: "PodDisruptionBudget",
		Namespaced: true, Access: OnDemand}, (*pdbJSON).slim)
}

// PDB is a PodDisruptionBudget.
type PDB struct {
	Meta
	Selector *metav1.LabelSelector
	// Rule is "minAvailable: 2" or "maxUnavailable: 0".
	Rule string
	// Allowed is how many pods may be evicted now. Of Expected pods, Healthy are, and Needed must be.
	Allowed, Expected, Healthy, Needed int32
	// EvictsUnhealthy is set when a pod that is not Ready may always go.
	EvictsUnhealthy bool
	// Condition is DisruptionAllowed.
	Condition Condition
}

// Covers reports whether the budget applies to a pod of its namespace.
func (b *PDB) Covers(pod *Pod) bool {
	selector, err := metav1.LabelSelectorAsSelector(b.Selector)
	return err == nil && selector.Matches(labels.Set(pod.Labels.Map()))
}

// Refusers gives those of the budgets that cover a pod which refuse its eviction, as the Eviction API decides it.
func Refusers(pod *Pod, covering []*PDB) []*PDB {
	if len(covering) == 0 || pod.Phase == Pending {
		return nil
	}
	if b := covering[0]; len(covering) == 1 && (b.Allowed > 0 || !pod.Ready && (b.EvictsUnhealthy || b.Needed > 0 && b.Healthy >= b.Needed)) {
		return nil
	}
	return covering
}

type pdbJSON struct {
	jsonObject
	Spec struct {
		Selector                     *metav1.LabelSelector
		MinAvailable, MaxUnavailable looseText
		UnhealthyPodEvictionPolicy   string
	}
	Status struct {
		DisruptionsAllowed, ExpectedPods, CurrentHealthy, DesiredHealthy int32
		Conditions                                                       jsonConditions
	}
}

func (o *pdbJSON) slim() *PDB {
	status := &o.Status
	b := &PDB{Meta: o.meta(), Selector: o.Spec.Selector, EvictsUnhealthy: o.Spec.UnhealthyPodEvictionPolicy == "AlwaysAllow",
		Allowed: status.DisruptionsAllowed, Expected: status.ExpectedPods, Healthy: status.CurrentHealthy, Needed: status.DesiredHealthy,
		Condition: status.Conditions.slim().Get("DisruptionAllowed")}
	if o.Spec.MinAvailable != "" {
		b.Rule = "minAvailable: " + string(o.Spec.MinAvailable)
	} else if o.Spec.MaxUnavailable != "" {
		b.Rule = "maxUnavailable: " + string(o.Spec.MaxUnavailable)
	}
	return b
}
