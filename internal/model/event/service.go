package event

import (
	"slices"
	"strings"
	"time"
)

// Service is how one Service stands in one cluster. Events carry it for a name that has had a
// finding in any cluster.
type Service struct {
	Context   string `json:"context"`
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	// Kind is set where the row is of a workload that has no Service.
	Kind    string `json:"kind,omitempty"`
	Ready   int    `json:"ready"`
	Desired int    `json:"desired"`
	// Updated counts the pods that have their workload's present template. While RollingOut, others still have
	// an earlier one, and UpdatedReady counts those of the updated that are Ready.
	Updated      int  `json:"updated"`
	UpdatedReady int  `json:"updatedReady,omitempty"`
	RollingOut   bool `json:"rollingOut,omitempty"`
	// Changes are given on request, and never in an event.
	Changes []Change `json:"changes,omitempty"`
	// Images are those of its pods' containers, the one that the newest pod serves with first.
	Images      []string  `json:"images"`
	Restarts    int       `json:"restarts"`
	LastRollout time.Time `json:"lastRollout,omitzero"`
	// Routes are what sends requests to it, as "Kind/name", and "LoadBalancer" if it is one.
	Routes []string `json:"routes,omitempty"`
	// ExternalName is set for a Service that is only an alias in DNS.
	ExternalName bool `json:"externalName,omitempty"`
	// Unknown is set when its pods are not seen, so that the counts say nothing.
	Unknown bool `json:"unknown,omitempty"`
	// Gone is set when the Service was deleted.
	Gone bool `json:"gone,omitempty"`
	// Missing is set when it does not exist, and a route or a caller still needs it.
	Missing bool `json:"missing,omitempty"`
	Walk
}

// Ref names the Service, or the workload.
func (s *Service) Ref() Ref {
	if s.Kind != "" {
		return Ref{Group: "apps", Kind: s.Kind, Namespace: s.Namespace, Name: s.Name}
	}
	return Ref{Kind: "Service", Namespace: s.Namespace, Name: s.Name}
}

// Healthy reports whether it serves, with all the pods that are wanted.
func (s *Service) Healthy() bool { return !s.Unknown && s.Ready > 0 && s.Ready >= s.Desired }

// SplitImage parts an image's repository from its version: the tag, or else the start of the digest.
func SplitImage(image string) (repository, version string) {
	repository, digest, pinned := strings.Cut(image, "@")
	tag := ""
	// A colon before the last slash is a registry's port.
	if at := strings.LastIndexByte(repository, ':'); at > strings.LastIndexByte(repository, '/') {
		repository, tag = repository[:at], repository[at+1:]
	}
	const shownOfDigest = 12
	switch digest = digest[strings.IndexByte(digest, ':')+1:]; {
	case pinned:
		return repository, tag + "@" + digest[:min(len(digest), shownOfDigest)]
	case tag == "" && image != "":
		return repository, "latest"
	}
	return repository, tag
}

// HopState is how one step of a request's way stands.
type HopState string

// The states.
const (
	HopOK      HopState = "ok"
	HopBroken  HopState = "broken"
	HopUnknown HopState = "unknown"
)

// HopRole is the part that a hop plays.
type HopRole string

// The roles, in the order of a request.
const (
	RoleRoute      HopRole = "route"
	RoleController HopRole = "controller"
	RolePolicy     HopRole = "policy"
	RoleService    HopRole = "service"
	RolePods       HopRole = "pods"
	RoleNodes      HopRole = "nodes"
	RoleDNS        HopRole = "dns"
	RoleCall       HopRole = "call"
)

// Hop is one step on the way to a Service, or something that it calls.
type Hop struct {
	Role HopRole `json:"role"`
	// Object has no name where the hop stands for several, or for one that is not seen.
	Object Ref      `json:"object"`
	State  HopState `json:"state"`
	Detail string   `json:"detail,omitempty"`
	// ID is the finding that says more. A broken hop always has one.
	ID string `json:"id,omitempty"`
}

// Walk is the way of a request through a Service. Events do not carry it: it is worked out when it is asked for.
type Walk struct {
	Path  []Hop `json:"path,omitzero"`
	Calls []Hop `json:"calls,omitzero"`
	// Hints are worth a look, and are never alarms.
	Hints []string `json:"hints,omitempty"`
	// Unchecked is what could still be wrong when every hop is sound, and the API cannot show.
	Unchecked []string `json:"unchecked,omitempty"`
}

// Hops returns those of Path and Calls that are in a state.
func (w *Walk) Hops(state HopState) []Hop {
	return slices.DeleteFunc(slices.Concat(w.Path, w.Calls), func(h Hop) bool { return h.State != state })
}

// Foundation is a part of a cluster that lies on the path of many Services.
type Foundation string

// The foundations.
const (
	ClusterDNS        Foundation = "dns"
	IngressController Foundation = "ingress"
)
