package mcs

import "github.com/kubectl-fleet/kubectl-fleet/internal/kinds"

// KubeFed is federation v2. It has members, and no exports.
var KubeFed = &Dialect{
	Name: "KubeFed",
	controllers: []*Component{
		{Duty: WatchingMembers, Effect: "federated resources are not propagated, and members are not checked",
			names: named("kubefed-controller-manager"), label: label("kubefed-control-plane", "controller-manager"),
			namespaces: named("kube-federation-system"), parts: named("controller-manager")},
		{Effect: "KubeFed's own resources cannot be changed",
			names: named("kubefed-admission-webhook"), label: label("kubefed-admission-webhook", "true")},
	},
	Members: &Members{Resource: kinds.KubeFedClusters, Faults: federationFaults},
}

// FederationV1 is what `kubefed init` installs.
var FederationV1 = &Dialect{
	Name: "Federation",
	controllers: []*Component{
		{Effect: "the federation API does not answer, and `kubefed init` waits for ever",
			label: label("module", "federation-apiserver"), namespaces: named("federation-system"), parts: named("apiserver")},
		{Duty: WatchingMembers, Effect: "federated resources are not propagated, and `kubefed init` waits for ever",
			label: label("module", "federation-controller-manager"), namespaces: named("federation-system"), parts: named("controller-manager")},
		{Effect: "the federation control plane does not work", label: federationLabel},
	},
}

var federationLabel = label("app", "federated-cluster")

// IsFederationAPI reports whether a Service is the load balancer of a Federation v1 API server.
func IsFederationAPI(service *kinds.Service) bool {
	return service.Balancer != nil &&
		(service.Balancer.Labels.Contains(federationLabel) || service.Selector.Get("module") == "federation-apiserver")
}

func federationFaults(member *kinds.Member) (faults []kinds.Condition, well bool) {
	ready := member.Conditions.Get("Ready")
	if ready.Type != "" && !ready.True() {
		faults = append(faults, ready)
	}
	for _, conditionType := range []string{"Offline", "ConfigMalformed"} {
		if c := member.Conditions.Get(conditionType); c.True() {
			faults = append(faults, c)
		}
	}
	return faults, ready.True() && faults == nil
}
