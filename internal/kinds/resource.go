// Package kinds holds the few fields of each Kubernetes object that diagnosis reads, and the
// Changes that carry them from a watch or a dump. Objects share memory with each other, so none
// is modified once it has been made, and none is ever written back to a cluster.
//
// A kind is a constant in resource.go and a file that declares it. Watching, decoding, dumps, the
// rbac command, the save command, the simulator and redaction follow from that. One with a generated
// Go type calls declareTyped, as ingress.go does. Any other, custom or built in, calls declareJSON:
//
//	func init() {
//		declareJSON(Widgets, ResourceInfo{Group: "example.com", Plural: "widgets", Kind: "Widget",
//			Namespaced: true, Custom: true, Access: Optional}, (*widgetJSON).slim)
//	}
//
//	type Widget struct {
//		Meta
//		Conditions Conditions
//	}
//
//	type widgetJSON struct {
//		jsonObject
//		Status struct{ Conditions jsonConditions }
//	}
//
//	func (o *widgetJSON) slim() *Widget { return &Widget{o.meta(), o.Status.Conditions.slim()} }
//
// A new kind is Optional or OnDemand, because roles that are already installed do not grant it.
package kinds

import (
	"cmp"
	"slices"

	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
)

// Resource identifies one stream of objects in a cluster. It indexes Resources.
type Resource uint8

// The resources. Several may share a Kind, each with its own fixed Namespace or Name.
const (
	Pods Resource = iota
	Services
	EndpointSlices
	Nodes
	NodeLeases
	ControllerLeases
	PVCs
	PVs
	StorageClasses
	VolumeAttachments
	Events
	Ingresses
	Deployments
	StatefulSets
	Namespaces

	DaemonSets
	ReplicaSets
	ControllerRevisions
	Jobs
	CronJobs
	ResourceQuotas
	LimitRanges
	IngressClasses
	Gateways
	HTTPRoutes
	GRPCRoutes
	TLSRoutes
	TCPRoutes
	MutatingWebhooks
	ValidatingWebhooks
	APIServices
	PDBs
	CSRs
	NetworkPolicies
	HPAs
	AutoscalerStatuses
	NodeClaims

	CSINodes
	CSIDrivers
	VolumeSnapshots
	VolumeSnapshotContents

	SIGExports
	SIGImports
	GKEExports
	GKEImports
	AzureExports
	AzureImports
	LighthouseExports
	KubeFedClusters
	LatticeExports
	LinkerdLinks
	SubmarinerGateways
	ManagedClusters
	Klusterlets

	ClusterProperties
	GKEMemberships
	ServiceDiscoveries
	KarmadaClusters
	CiliumConfigs

	CiliumPolicies
	CiliumClusterPolicies
	CalicoPolicies
	CalicoGlobalPolicies
	AntreaClusterPolicies
	AdminPolicies

	CoreDNSConfigs
	CoreDNSCustomConfigs
	RKE2DNSConfigs
	OpenShiftDNSConfigs
	KubeDNSConfigs
	NodeLocalDNSConfigs
	KubesprayDNSConfigs
	IstioRoots
	IstioMeshConfigs
	// ConfigMaps comes after those that have a name, since Lookup takes the first that fits.
	ConfigMaps

	// ResourceCount is the number of resources.
	ResourceCount
)

// ResourceInfo says where a Resource is served and how it is read.
type ResourceInfo struct {
	Group, Plural, Kind string
	// Short is the name that kubectl also takes, where the plural is long.
	Short string
	// Versions are those that we can read, the preferred one first. A declaration that names none gets v1.
	Versions   []string
	Namespaced bool
	// Namespace and Name, when set, are the only ones read, whatever namespace the user chose.
	Namespace, Name string
	// Custom resources are found by discovery. Not having one is normal.
	Custom bool
	Access Access
	// MetadataOnly has the server leave out all else.
	MetadataOnly bool

	// Protobuf is nil for a resource that is read as JSON.
	Protobuf *Protobuf
	fromJSON func(*Converter, []byte) (Object, error)
}

// Access says how a resource is read, and what it means not to see it.
type Access uint8

// The kinds of access.
const (
	// Required resources are watched, and one that is not seen is a gap.
	Required Access = iota
	// Optional resources are watched, and a cluster is live without them.
	Optional
	// OnDemand resources are optional and never watched. They are fetched for objects in trouble.
	OnDemand
)

// Resources describes every Resource. Each kind's file fills in its own.
var Resources [ResourceCount]ResourceInfo

// Lookup finds the Resource that an object belongs to.
func Lookup(group, kind, namespace, name string) (Resource, bool) {
	for r := range ResourceCount {
		info := r.Info()
		if info.Group == group && info.Kind == kind &&
			(info.Namespace == "" || info.Namespace == namespace) && (info.Name == "" || info.Name == name) {
			return r, true
		}
	}
	return 0, false
}

// Saved names the built-in resources for `kubectl get`. Those of which one object is read are left
// out: all ConfigMaps would be large, and private.
func Saved() (names []string) {
	for r := range ResourceCount {
		info := r.Info()
		if name := cmp.Or(info.Short, info.Plural); !info.Custom && info.Name == "" && !info.MetadataOnly && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// Info describes the resource.
func (r Resource) Info() *ResourceInfo { return &Resources[r] }

// Ref names one of the resource's objects in a finding.
func (r Resource) Ref(m *Meta) event.Ref {
	return event.Ref{Group: r.Info().Group, Kind: r.Info().Kind, Namespace: m.Namespace, Name: m.Name, UID: m.UID}
}

// KeyOf is the key of the object that a finding names.
func KeyOf(ref event.Ref) Key { return Key{Namespace: ref.Namespace, Name: ref.Name} }
