package mcs

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
)

const googlesSide = "This is usually on Google's side. Look for a ReadinessProbeError on any other export of the fleet, which can stall this one; otherwise ask Google Cloud support."

// GKE is Google's multi-cluster Services. Its controller runs outside the clusters.
var GKE = &Dialect{
	Name: "GKE",
	api:  &API{kinds.GKEExports, kinds.GKEImports, true}, identities: []kinds.Resource{kinds.GKEMemberships},
	controllers: []*Component{
		{System: "GKE multi-cluster Services", Duty: Receiving, Effect: "this cluster's imports are not updated",
			names: named("gke-mcs-importer"), label: label("k8s-app", "gke-mcs-importer")},
	},
	reasons: map[string]meaning{
		"NoMatchingService": {problem: NoService}, "ReadinessProbeError": {problem: BadProbe},
		"ServiceError": {Failing, googlesSide}, "PodsError": {Failing, googlesSide}, "EndpointsError": {Failing, googlesSide},
	},
	WritesStatus: true, Finalizer: "serviceexport.net.gke.io",
	Reacts: 5 * time.Minute, Exports: 10 * time.Minute, Deletes: time.Hour, Syncs: 5 * time.Minute,
	RefusesTypes: notClusterIP, RefusesRepeatedPort: true, ChecksProbe: true,
	Compares: standard, ReportsConflicts: true, FlagsLosersOnly: true, PortOutcome: leftOut,
	Imports:       Everywhere,
	ImportAdvice:  "Read the log of gke-mcs/gke-mcs-importer in the importing cluster, and check that its identity may view the network.",
	PendingAdvice: "Check that the cluster is registered to the fleet, and that `gcloud container fleet multi-cluster-services describe` shows it as OK.",
	WhenLast:      "the import and its derived Service are removed; expect a new IP, about 5 minutes after the export returns",
}

// OneProject is the way out of a Placement conflict.
const OneProject = "Export this Service from one project and network only, and let the clusters of the other only consume it; or export it there under another name."

var gkeCluster = regexp.MustCompile(`^projects/([^/]+)/(?:locations|zones)/([^/]+)/clusters/([^/]+)$`)

func isPlacement(property string) bool {
	return words.ContainsAny(property, "project", "network", "vpc")
}

// DerivedService is the Service whose slices have a GKE import's backends, from all clusters together.
func DerivedService(imported *kinds.Import) (kinds.Key, bool) {
	name, derived := imported.Marks.Lookup("net.gke.io/derived-service")
	return kinds.Key{Namespace: imported.Namespace, Name: name}, derived
}

// RefusedProbe describes a pod's probe that GKE refuses, unless another container has the Service's target port: only that one's counts.
func RefusedProbe(pod *kinds.Pod, service *kinds.Service) string {
	refused := pod.BadProbe
	for _, declared := range pod.Declared {
		if !slices.ContainsFunc(service.Ports, func(p kinds.Port) bool {
			return p.Target == declared.Number || p.TargetName != "" && p.TargetName == declared.Name
		}) {
			continue
		}
		if strings.HasPrefix(pod.BadProbe, "container "+declared.Container+":") {
			return pod.BadProbe
		}
		refused = ""
	}
	return refused
}
