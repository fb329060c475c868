package kinds

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
)

func init() {
	declareTyped(EndpointSlices, ResourceInfo{Group: "discovery.k8s.io", Plural: "endpointslices", Kind: "EndpointSlice",
		Namespaced: true},
		(*Converter).EndpointSlice, endpointSliceFields)
}

// EndpointSlice is a slice of a Service's backends.
type EndpointSlice struct {
	Meta
	// Changed is when it was last written, or zero if nothing says.
	Changed Time
	// Service is the label kubernetes.io/service-name, and ServiceUID a Digest of the owning Service's, if any.
	Service    string
	ServiceUID uint64
	ManagedBy  string
	// Imports and SourceCluster are the multi-cluster service-name and source-cluster labels.
	Imports, SourceCluster string
	// Family is both when the slice does not say which.
	Family Families
	// SavedMidChange is set in files whose pods and slices were listed on either side of a change, and cannot be compared.
	SavedMidChange bool
	Endpoints      []Endpoint
	// Ports is left out where the slice is Managed, since they are then the Service's.
	Ports []NamedPort
	// Copy is set on a slice that a multi-cluster controller wrote.
	Copy *SliceCopy
}

// NamedPort is a port of a slice.
type NamedPort struct {
	Name     string
	Protocol corev1.Protocol
}

// SliceCopy is what only an imported slice has.
type SliceCopy struct {
	// Addresses has each endpoint's first.
	Addresses []string
	// Namespace is the Service's. It is not the slice's own on a Submariner broker.
	Namespace string
	// Translated is set when the addresses are Globalnet's, and not the pods' own.
	Translated bool
}

// The controllers that import slices without the standard's labels.
const (
	AzureSliceManager   = "endpointsliceimport-controller.networking.fleet.azure.com"
	KarmadaSliceManager = "endpointslice-controller.karmada.io"
)

// Managed reports whether the slice is written from pods by Kubernetes' own controller.
func (s *EndpointSlice) Managed() bool { return s.ManagedBy == "endpointslice-controller.k8s.io" }

// Endpoint is one backend. Pod is empty when it does not refer to a pod.
type Endpoint struct {
	Pod, Node string
	// PodUID is a Digest, since it is only compared, and a fleet has one for nearly every pod.
	PodUID uint64
	// Address is a short Digest of the first address, which fits in what was padding.
	Address                     uint32
	Ready, Serving, Terminating bool
}

const globalnetAnnotation = "lighthouse.submariner.io/globalnet-enabled"

const endpointSliceFields = labelMeta + ownerMeta + editMeta + `ObjectMeta{Annotations[` + globalnetAnnotation + `]}
	AddressType Ports{Name Protocol} Endpoints{Addresses Conditions NodeName TargetRef{Kind Name UID}}`

// EndpointSlice converts a slice.
func (c *Converter) EndpointSlice(s *discoveryv1.EndpointSlice) *EndpointSlice {
	slice := &EndpointSlice{
		Meta:          c.meta(&s.ObjectMeta),
		Changed:       c.lastEdit(&s.ObjectMeta).At,
		Service:       s.Labels[discoveryv1.LabelServiceName],
		ManagedBy:     c.share(s.Labels[discoveryv1.LabelManagedBy]),
		Imports:       s.Labels["multicluster.kubernetes.io/service-name"],
		SourceCluster: c.share(s.Labels["multicluster.kubernetes.io/source-cluster"]),
		Family:        cmp.Or(familyNamed[string(s.AddressType)], IPv4|IPv6),
	}
	if owner := metav1.GetControllerOfNoCopy(s); owner != nil && owner.Kind == "Service" {
		slice.ServiceUID = Digest(string(owner.UID))
	}
	// Before 1.15, Karmada leaves out the label, and only the names tell.
	if slice.ManagedBy == "" && strings.HasPrefix(s.Name, "imported-") && strings.HasPrefix(slice.Service, "derived-") {
		slice.ManagedBy = KarmadaSliceManager
	}
	if slice.Imports != "" || slice.SourceCluster != "" || slice.ManagedBy == AzureSliceManager || slice.ManagedBy == KarmadaSliceManager {
		slice.Copy = &SliceCopy{
			Namespace:  cmp.Or(s.Labels["lighthouse.submariner.io/sourceNamespace"], slice.Namespace),
			Translated: s.Annotations[globalnetAnnotation] == "true",
		}
	}
	if !slice.Managed() {
		for _, port := range s.Ports {
			slice.Ports = append(slice.Ports, NamedPort{Name: c.share(ptr.Deref(port.Name, "")), Protocol: protocolOf(ptr.Deref(port.Protocol, ""))})
		}
	}
	slice.Endpoints = slices.Grow(slice.Endpoints, len(s.Endpoints))
	for i := range s.Endpoints {
		e := &s.Endpoints[i]
		endpoint := Endpoint{Node: c.share(ptr.Deref(e.NodeName, "")), Ready: ptr.Deref(e.Conditions.Ready, true),
			Terminating: ptr.Deref(e.Conditions.Terminating, false)}
		// Before 1.22 there is no serving condition, and ready says the same.
		endpoint.Serving = ptr.Deref(e.Conditions.Serving, endpoint.Ready)
		if e.TargetRef != nil && (e.TargetRef.Kind == "Pod" || e.TargetRef.Kind == "") {
			endpoint.Pod, endpoint.PodUID = e.TargetRef.Name, Digest(string(e.TargetRef.UID))
		}
		var address string
		if len(e.Addresses) > 0 {
			address = e.Addresses[0]
		}
		if endpoint.Address = uint32(Digest(address)); slice.Copy != nil {
			slice.Copy.Addresses = append(slice.Copy.Addresses, address)
		}
		slice.Endpoints = append(slice.Endpoints, endpoint)
	}
	return slice
}
