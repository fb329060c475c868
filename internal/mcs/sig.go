package mcs

import "github.com/kubectl-fleet/kubectl-fleet/internal/kinds"

// SIG stands for any controller of the standard API that we do not recognise. It may write no status.
var SIG = &Dialect{
	Name: "SIG",
	api:  &API{kinds.SIGExports, kinds.SIGImports, true}, identities: []kinds.Resource{kinds.ClusterProperties},
	reasons: map[string]meaning{
		"NoService": {problem: NoService}, "InvalidServiceType": {problem: WrongType}, "Pending": {problem: Waiting}, "Failed": {problem: Failing},
	},
	conflicts: map[string]*Property{
		"PortConflict": ports, "TypeConflict": serviceType, "SessionAffinityConflict": affinity, "SessionAffinityConfigConflict": affinityTimeout,
		"InternalTrafficPolicyConflict": internalPolicy, "TrafficDistributionConflict": distribution,
		"LabelsConflict": exportedLabels, "AnnotationsConflict": exportedAnnotations, "IPFamilyConflict": families,
	},
	Reacts: prompt, Exports: usual, Deletes: usual, Syncs: usual,
	Compares: standard, ReportsConflicts: true, PortOutcome: portsUnion,
	Imports: Everywhere, ListsSources: true,
	ImportAdvice: "Read the log of the multi-cluster controller in the importing cluster.",
	WhenLast:     "every import is removed, and the clusterset IP may change",
}
