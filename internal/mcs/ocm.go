package mcs

import "github.com/kubectl-fleet/kubectl-fleet/internal/kinds"

// OCM is Open Cluster Management, on which Red Hat's ACM is built. It has members, and no exports of its own.
var OCM = &Dialect{
	Name: "Open Cluster Management",
	controllers: []*Component{
		{Duty: WatchingMembers, Effect: "members are not checked, and none can join", names: named("cluster-manager-registration-controller")},
		{Effect: "workloads are not placed on members, or changes to them are refused",
			names: named("cluster-manager-placement-controller", "cluster-manager-registration-webhook", "cluster-manager-work-webhook")},
		{Duty: Reporting, Effect: "the hub takes this cluster for unreachable", names: named("klusterlet-registration-agent"), exactly: "klusterlet-agent",
			label: label("app", "klusterlet-agent")},
		{Effect: "the hub's ManifestWorks are not applied here", names: named("klusterlet-work-agent")},
	},
	Members: &Members{Resource: kinds.ManagedClusters, Faults: managedClusterFaults},
}

// The conditions of a ManagedCluster.
const (
	OCMAccepted    = "HubAcceptedManagedCluster"
	OCMAvailable   = "ManagedClusterConditionAvailable"
	OCMClockSynced = "ManagedClusterConditionClockSynced"
)

func managedClusterFaults(member *kinds.Member) (faults []kinds.Condition, well bool) {
	available := member.Conditions.Get(OCMAvailable)
	// An administrator who denies a cluster means it to be out.
	if member.Conditions.Get(OCMAccepted).Reason == "HubClusterAdminDenied" || available.True() {
		return nil, true
	}
	for _, c := range []kinds.Condition{available, member.Conditions.Get(OCMAccepted), member.Conditions.Get(OCMClockSynced)} {
		if c.Type != "" && !c.True() {
			faults = append(faults, c)
		}
	}
	return faults, false
}
