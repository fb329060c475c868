package kinds

import (
	"cmp"

	"k8s.io/utils/ptr"
)

const gatewayGroup = "gateway.networking.k8s.io"

func init() {
	api := func(plural, kind string, versions ...string) ResourceInfo {
		return ResourceInfo{Group: gatewayGroup, Plural: plural, Kind: kind, Versions: versions, Namespaced: true, Custom: true, Access: Optional}
	}
	declareJSON(Gateways, api("gateways", "Gateway", "v1", "v1beta1"), (*apiGatewayJSON).slim)
	declareJSON(HTTPRoutes, api("httproutes", "HTTPRoute", "v1", "v1beta1"), (*routeJSON).slim)
	declareJSON(GRPCRoutes, api("grpcroutes", "GRPCRoute", "v1", "v1alpha2"), (*routeJSON).slim)
	declareJSON(TLSRoutes, api("tlsroutes", "TLSRoute", "v1", "v1alpha3", "v1alpha2"), (*routeJSON).slim)
	declareJSON(TCPRoutes, api("tcproutes", "TCPRoute", "v1", "v1alpha2"), (*routeJSON).slim)
}

// APIGateway is a Gateway of the Gateway API.
type APIGateway struct {
	Meta
	Edited     Edit
	Class      string
	Lag        StatusLag
	Conditions Conditions
	Listeners  []Listener
}

// StatusLag is how far a controller's answer is behind an object's spec.
type StatusLag struct{ Generation, Observed int64 }

// Behind reports whether the status is known to be about an earlier spec.
func (l StatusLag) Behind() bool { return l.Observed != 0 && l.Observed < l.Generation }

// Listener is the status of one of a Gateway's listeners.
type Listener struct {
	Name       string
	Conditions Conditions
}

type apiGatewayJSON struct {
	jsonObject
	Spec   struct{ GatewayClassName string }
	Status struct {
		Conditions jsonConditions
		Listeners  []struct {
			Name       string
			Conditions jsonConditions
		}
	}
}

func (o *apiGatewayJSON) slim() *APIGateway {
	gateway := &APIGateway{Meta: o.meta(), Class: o.Spec.GatewayClassName, Conditions: o.Status.Conditions.slim(),
		Edited: o.lastEdit(), Lag: StatusLag{o.Metadata.Generation, o.Status.Conditions.observed()}}
	for _, listener := range o.Status.Listeners {
		gateway.Listeners = append(gateway.Listeners, Listener{listener.Name, listener.Conditions.slim()})
	}
	return gateway
}

// Route is an HTTPRoute, or one of its kin. Its Backends leave out those of weight 0.
type Route struct {
	Meta
	Backends
	Edited
	Parents []RouteParent
}

// RouteParent is something that a route asks to attach to, with what its controller answered.
type RouteParent struct {
	Key
	// Kind is Gateway, or in a mesh Service.
	Kind       string
	Conditions Conditions
	Lag        StatusLag
}

type objectRefJSON struct {
	Group, Kind, Namespace, Name, SectionName string
	Port                                      int32
	Weight                                    *int32
}

type routeJSON struct {
	jsonObject
	Spec struct {
		Hostnames  []string
		ParentRefs []objectRefJSON
		Rules      []struct{ BackendRefs []objectRefJSON }
	}
	Status struct {
		Parents []struct {
			ParentRef  objectRefJSON
			Conditions jsonConditions
		}
	}
}

func (o *routeJSON) slim() *Route {
	route := &Route{Meta: o.meta(), Edited: o.lastEdit()}
	keyOf := func(ref objectRefJSON) Key {
		return Key{Namespace: cmp.Or(ref.Namespace, route.Namespace), Name: ref.Name}
	}
	for _, rule := range o.Spec.Rules {
		for _, ref := range rule.BackendRefs {
			if ref.Group == "" && cmp.Or(ref.Kind, "Service") == "Service" && ptr.Deref(ref.Weight, 1) > 0 {
				route.Backends = append(route.Backends, BackendRef{Service: keyOf(ref), Port: ref.Port, Via: cmp.Or(append(o.Spec.Hostnames, "its requests")...)})
			}
		}
	}
	// The status may still list parents that the route has given up.
	for _, ref := range o.Spec.ParentRefs {
		parent := RouteParent{Key: keyOf(ref), Kind: cmp.Or(ref.Kind, "Gateway")}
		for _, status := range o.Status.Parents {
			same := status.ParentRef.SectionName == ref.SectionName && status.ParentRef.Port == ref.Port
			if keyOf(status.ParentRef) == parent.Key && (parent.Conditions == nil || same) {
				parent.Conditions, parent.Lag = status.Conditions.slim(), StatusLag{o.Metadata.Generation, status.Conditions.observed()}
			}
		}
		route.Parents = append(route.Parents, parent)
	}
	return route
}
