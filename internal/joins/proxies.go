package joins

import (
	"cmp"
	"slices"

	"github.com/kubectl-fleet/kubectl-fleet/internal/engine"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
)

// proxyKey is the product of an ingress controller, or the Gateway that a proxy was made for.
type proxyKey struct {
	product string
	gateway kinds.Key
}

var proxies = engine.NewIndex(proxyKeys, WorkloadResources...)

const nameLabel, instanceLabel = "app.kubernetes.io/name", "app.kubernetes.io/instance"

// productIn knows the controllers whose own pods carry the requests. A cloud's only configures a load balancer.
func productIn(text string) string {
	for _, product := range []string{"traefik", "nginx", "haproxy", "kong"} {
		if words.ContainsAny(text, product) {
			return product
		}
	}
	return ""
}

func proxyKeys(w *kinds.Workload) []proxyKey {
	labels := w.PodLabels
	if name := cmp.Or(labels.Get("gateway.envoyproxy.io/owning-gateway-name"), labels.Get("gateway.networking.k8s.io/gateway-name")); name != "" {
		return []proxyKey{{gateway: kinds.Key{Namespace: cmp.Or(labels.Get("gateway.envoyproxy.io/owning-gateway-namespace"), w.Namespace), Name: name}}}
	}
	text := w.Name + " " + labels.Get(nameLabel) + " " + labels.Get("app.kubernetes.io/component")
	product := productIn(text)
	if product == "" || (product == "nginx" || product == "haproxy") && !words.ContainsAny(text, "ingress") ||
		words.ContainsAny(text, "backend", "admission", "auth", "exporter", "error", "postgres", "svclb", "mesh", "operator") {
		return nil
	}
	return []proxyKey{{product: product}}
}

// IsProxy reports whether a workload looks like an ingress controller, or like a Gateway's proxy.
func IsProxy(w *kinds.Workload) bool { return len(proxyKeys(w)) > 0 }

// ProxiesOf returns the workloads that may carry a route's requests. It returns none where that happens outside the
// cluster, or cannot be told.
func ProxiesOf(c *engine.Cluster, frontend kinds.Frontend) (found []*kinds.Workload) {
	switch route := frontend.(type) {
	case *kinds.Route:
		for _, parent := range route.Parents {
			found = append(found, proxies.Get(c, proxyKey{gateway: parent.Key})...)
		}
	case *kinds.Ingress:
		found = controllersOf(c, route)
	}
	return found
}

func controllersOf(c *engine.Cluster, ingress *kinds.Ingress) []*kinds.Workload {
	name := cmp.Or(ingress.Class, ingress.AnnotatedClass)
	class := &kinds.IngressClass{Controller: name}
	for _, other := range kinds.ByName(engine.Every[*kinds.IngressClass](c, kinds.IngressClasses)) {
		if other.Name == name || name == "" && other.Default {
			class = other
		}
	}
	product := productIn(class.Controller)
	if product == "" {
		return nil
	}
	found := proxies.Get(c, proxyKey{product: product})
	// One chart makes both the class and its controller, which tells two installations apart.
	for _, label := range []string{nameLabel, instanceLabel} {
		value := class.Labels.Get(label)
		if same := slices.DeleteFunc(slices.Clone(found), func(w *kinds.Workload) bool { return w.PodLabels.Get(label) != value }); value != "" && len(same) > 0 {
			found = same
		}
	}
	return found
}

// RoutesThrough returns the routes that only these workloads carry. It looks at every route, but only for a proxy.
func RoutesThrough(c *engine.Cluster, workloads []*kinds.Workload) (routes []Frontend) {
	if !slices.ContainsFunc(workloads, IsProxy) {
		return nil
	}
	for _, r := range routeResources {
		for _, route := range kinds.ByName(engine.Every[kinds.Frontend](c, r)) {
			if all := ProxiesOf(c, route); len(all) > 0 && !slices.ContainsFunc(all, func(w *kinds.Workload) bool { return !slices.Contains(workloads, w) }) {
				routes = append(routes, Frontend{r, route})
			}
		}
	}
	return routes
}
