package kinds

import "strings"

func init() {
	api := func(group string, versions ...string) ResourceInfo {
		return ResourceInfo{Group: group, Plural: "serviceexports", Kind: "ServiceExport", Versions: versions, Namespaced: true, Custom: true}
	}
	declareJSON(SIGExports, api("multicluster.x-k8s.io", "v1beta1", "v1alpha1"), (*exportJSON).slim)
	declareJSON(GKEExports, api("net.gke.io", "v1", "v1alpha1"), (*exportJSON).slim)
	declareJSON(AzureExports, api("networking.fleet.azure.com", "v1beta1", "v1alpha1"), (*exportJSON).slim)
	declareJSON(LighthouseExports, api("lighthouse.submariner.io", "v2alpha1"), (*exportJSON).slim)

	lattice := api("application-networking.k8s.aws", "v1alpha1")
	lattice.Access = Optional
	declareJSON(LatticeExports, lattice, (*exportJSON).slim)
}

// Export is a ServiceExport of any API group.
type Export struct {
	Meta
	Conditions Conditions
	// ExportedLabels and ExportedAnnotations are those of the spec, which peers must agree on.
	ExportedLabels, ExportedAnnotations Labels
	Finalizers                          []string
	// Marks holds the labels and annotations under multi-cluster vendors' prefixes.
	Marks Labels
	// OwnedByService is set when the Service is the export's owner, as AWS and Istio make it.
	OwnedByService bool
}

type exportJSON struct {
	jsonObject
	Spec   struct{ ExportedLabels, ExportedAnnotations map[string]looseText }
	Status struct{ Conditions jsonConditions }
}

func (o *exportJSON) slim() *Export {
	return &Export{
		Meta:                o.meta(),
		Conditions:          o.Status.Conditions.slim(),
		ExportedLabels:      looseLabels(o.Spec.ExportedLabels),
		ExportedAnnotations: looseLabels(o.Spec.ExportedAnnotations),
		Finalizers:          o.Metadata.Finalizers,
		Marks:               o.marks(),
		OwnedByService:      o.hasOwner("Service"),
	}
}

var vendorDomains = []string{
	"submariner.io", "cilium.io", "karmada.io", "net.gke.io", "fleet.azure.com", "multicluster.k8s.aws", "multicluster.kubernetes.io",
	"application-networking.k8s.aws",
}

func (o *jsonObject) marks() Labels {
	marks := map[string]string{}
	for _, source := range []map[string]looseText{o.Metadata.Labels, o.Metadata.Annotations} {
		for key, value := range source {
			prefix, _, _ := strings.Cut(key, "/")
			for _, domain := range vendorDomains {
				if prefix == domain || strings.HasSuffix(prefix, "."+domain) {
					marks[key] = string(value)
				}
			}
		}
	}
	return LabelsOf(marks)
}
