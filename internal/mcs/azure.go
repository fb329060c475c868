package mcs

import (
	"strings"
	"time"

	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
)

const azureWeight = "networking.fleet.azure.com/weight"

// Azure is the networking of Azure Kubernetes Fleet Manager.
var Azure = &Dialect{
	Name: "Azure Fleet",
	api:  &API{kinds.AzureExports, kinds.AzureImports, true},
	controllers: []*Component{
		{Duty: bothWays, Effect: nothingSyncs,
			names: named("member-net-controller-manager"), label: label("app.kubernetes.io/name", "member-net-controller-manager")},
		{Duty: Receiving, Effect: "MultiClusterServices are not updated",
			label: label("app.kubernetes.io/name", "mcs-controller-manager"), namespaces: named("fleet-system"), parts: named("mcs-controller-manager")},
		{Duty: bothWays | Relaying, Effect: "no member's exports are processed",
			names: named("hub-net-controller-manager"), label: label("app.kubernetes.io/name", "hub-net-controller-manager")},
	},
	reasons: map[string]meaning{
		"ServiceNotFound": {problem: NoService}, "ServiceIneligible": {problem: WrongType},
		BadWeight:                          {Refused, "Set the export's annotation " + azureWeight + " to a whole number from 0 to 1000."},
		"ServicePendingConflictResolution": {Waiting, "The hub has not answered. Check hub-net-controller-manager there, and that this member reaches the hub."},
	},
	conflicts:    map[string]*Property{"ConflictFound": ports},
	WritesStatus: true, Finalizer: "networking.fleet.azure.com/svc-export-cleanup",
	Reacts: prompt, Exports: usual, Deletes: 5 * time.Minute, Syncs: quickSync,
	RefusesHeadless: true, WeightMark: azureWeight,
	Compares: []*Property{portsInOrder}, ReportsConflicts: true, FlagsLosersOnly: true, FirstSettledWins: true, PortOutcome: leftOut,
	// A copy is named after its cluster, its namespace and the original slice.
	copiedFrom: func(slice *kinds.EndpointSlice, service kinds.Key, source *Site) bool {
		id := source.Cluster.azure.Cluster
		return id != "" && strings.HasPrefix(slice.Name, id+"-"+service.Namespace+"-"+service.Name+"-")
	},
	ImportAdvice:  "Check that member-net-controller-manager in the importing cluster reaches the hub, and read the log of hub-net-controller-manager there.",
	PublishAdvice: "Check that member-net-controller-manager in the exporting cluster reaches the hub.",
	Nudge:         true, WhenLast: "the hub deletes the import",
}

// BadWeight is the reason of a refusal after which an earlier export goes on with its last good weight.
const BadWeight = "ServiceExportInvalidWeightAnnotation"

// azureImported gives each Service that a derived Service's name, NAMESPACE-NAME, can stand for.
func azureImported(derived string) (services []kinds.Key) {
	for i := range len(derived) {
		if derived[i] == '-' {
			services = append(services, kinds.Key{Namespace: derived[:i], Name: derived[i+1:]})
		}
	}
	return services
}

// IsAzureMemberNamespace reports whether a namespace is one that only a fleet's hub has.
func IsAzureMemberNamespace(name string) bool { return strings.HasPrefix(name, "fleet-member-") }

// AzureHubRefusesPods reports whether a hub's webhooks keep pods out of a namespace.
func AzureHubRefusesPods(namespace string) bool {
	return namespace != "" && !strings.HasPrefix(namespace, "kube-") && !strings.HasPrefix(namespace, "fleet-")
}
