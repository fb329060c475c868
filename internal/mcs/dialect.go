// Package mcs knows how multi-cluster Service exports behave: what each implementation writes,
// which clusters share exports, when those conflict, and whether re-exporting can help. It is pure
// functions over slim objects, so that findings and actions reach the same verdict.
//
// From fresh reads: Add each cluster's objects to a Cluster, make a Site of each, and call
// ReExport(target, Peers(target, others)).
package mcs

import (
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
)

// dialects are in the order in which their signs count. Cilium and Istio mostly run for other
// reasons than exports, so they come late.
var dialects = []*Dialect{SIG, GKE, Azure, Lighthouse, AWS, Karmada, Cilium, Istio, Lattice, Linkerd, OCM, KubeFed, FederationV1}

// API is an export resource, and the import resource that belongs to it if there is one that a controller makes.
type API struct {
	Exports, Imports kinds.Resource
	HasImports       bool
}

// ExportAPIs are the export resources. Exports of different APIs are never compared.
var ExportAPIs = func() (exports []kinds.Resource) {
	for _, d := range dialects {
		if d.api != nil {
			exports = append(exports, d.api.Exports)
		}
	}
	return exports
}()

// ImportsOf gives the import resource that belongs to an export resource, if it has one.
var ImportsOf = func() map[kinds.Resource]kinds.Resource {
	imports := map[kinds.Resource]kinds.Resource{}
	for _, d := range dialects {
		if d.api != nil && d.api.HasImports {
			imports[d.api.Exports] = d.api.Imports
		}
	}
	return imports
}()

// Importing says where an implementation makes imports.
type Importing uint8

// The ways of importing.
const (
	// ByUser means that somebody has to ask for each import, so a missing one is no fault.
	ByUser Importing = iota
	// Everywhere means in each cluster of the set that has the namespace.
	Everywhere
	// WhileServed is Everywhere, but only while the Service has endpoints.
	WhileServed
)

// Dialect is all that is particular to one implementation. Each has a file of its own.
type Dialect struct {
	Name string

	// api is one that it alone serves, if any. identities say which cluster and clusterset this is.
	api        *API
	identities []kinds.Resource
	// signs tell it from the other controllers of the standard API, and installed finds it where an export has none.
	signs     signs
	installed func(c *Cluster, running bool) bool
	// controllers are its workloads.
	controllers []*Component
	// reasons are the meanings of its conditions' reasons, and conflicts the properties that its Conflict reasons are about.
	reasons   map[string]meaning
	conflicts map[string]*Property
	// Members is set where a hub keeps an object for each cluster.
	Members *Members

	// WritesStatus is set when an export with no conditions has not been handled yet.
	WritesStatus bool
	// Finalizer holds a deleted export. Where AckByFinalizer is set, it is the only sign of life.
	Finalizer      string
	AckByFinalizer bool
	// NeedsProperties is set when the controller does nothing without both ClusterProperties.
	NeedsProperties bool
	// NeedsMark is an annotation, with its value, without which the controller ignores an export.
	NeedsMark kinds.Labels
	// ServiceMark is an annotation by which an export names a Service other than its namesake.
	ServiceMark string
	// RestampsErrors is set when each new error text resets a condition's lastTransitionTime.
	RestampsErrors bool
	// FailureEvents are the reasons of the Events by which a controller that writes no status reports errors.
	FailureEvents []string
	// AutoExports is set when the controller itself makes an export for every Service, which then owns it.
	AutoExports bool

	// Reacts, Exports and Deletes are the longest that it normally takes to notice a changed
	// Service, to finish an export, and to release a deleted one.
	Reacts, Exports, Deletes time.Duration

	// RefusesTypes are the Service types that cannot be exported, besides ExternalName.
	RefusesTypes                                      []corev1.ServiceType
	RefusesHeadless, RefusesRepeatedPort, ChecksProbe bool
	// WeightMark is an annotation that withdraws the export when it is "0".
	WeightMark string

	// Compares are the properties on which exporting clusters must agree.
	Compares []*Property
	// ReportsConflicts is unset where a conflict is only our own opinion.
	ReportsConflicts bool
	// FlagsLosersOnly is set when the winner shows no conflict, and a loser gets no traffic.
	FlagsLosersOnly bool
	// FirstSettledWins is set when the winner is whichever the hub took first, not the oldest.
	FirstSettledWins bool
	// StuckAfter are the properties whose loser is left out, and not retried when the winner leaves.
	StuckAfter []*Property
	// PortOutcome says what clients get while ports conflict.
	PortOutcome string
	// IntersectsPorts is set when, without a clusterset IP, only the ports that all clusters share are served.
	IntersectsPorts bool

	Imports Importing
	// ListsSources is set when an import's status.clusters is kept current, and CopiesSlices when
	// each importing cluster gets an EndpointSlice from each exporting one.
	ListsSources, CopiesSlices bool
	// Syncs is the longest that a changed backend normally takes to reach an importing cluster's slices.
	Syncs time.Duration
	// copiedFrom tells whether a slice came from a site, where the standard's label does not.
	copiedFrom func(slice *kinds.EndpointSlice, service kinds.Key, source *Site) bool
	// DNS says how clusterset.local must be set up in the cluster's DNS, and is empty where it need not be.
	DNS string
	// ImportAdvice mends an importing cluster, PublishAdvice one that no peer hears from, and
	// PendingAdvice an export that is not handled.
	ImportAdvice, PublishAdvice, PendingAdvice string

	// Nudge is set when changing an annotation on the export makes the controller look again.
	Nudge bool
	// NothingToRepair is set when nothing is derived from the export, so re-creating it changes nothing.
	NothingToRepair bool
	// WhenLast says what deleting the last export does.
	WhenLast string
}

const (
	prompt     = 10 * time.Second
	usual      = 3 * time.Minute
	quickSync  = 30 * time.Second
	portsUnion = "The import has the union of the ports, and each port reaches only the clusters that have it."
	leftOut    = "Only the clusters that agree with the winner get traffic."
)

var (
	notClusterIP = []corev1.ServiceType{corev1.ServiceTypeNodePort, corev1.ServiceTypeLoadBalancer}
	besidesPorts = []*Property{serviceType, affinity, affinityTimeout, internalPolicy, distribution, exportedLabels, exportedAnnotations, families}
	standard     = append([]*Property{ports}, besidesPorts...)
)
