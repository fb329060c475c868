package kinds

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"
)

func init() {
	declareTyped(Ingresses, ResourceInfo{Group: "networking.k8s.io", Plural: "ingresses", Kind: "Ingress", Namespaced: true},
		(*Converter).Ingress, allFields)
	declareTyped(IngressClasses, ResourceInfo{Group: "networking.k8s.io", Plural: "ingressclasses", Kind: "IngressClass", Access: Optional},
		(*Converter).ingressClass, allFields)
}

// Ingress holds the Services that an Ingress sends to.
type Ingress struct {
	Meta
	Edited
	Backends
	// Class is spec.ingressClassName. AnnotatedClass is the older annotation, which needs no IngressClass.
	Class, AnnotatedClass string
	// Addressed is set when a controller has given it an address.
	Addressed bool
	// Claimed is set when a controller has put its finalizer on it.
	Claimed bool
	// Written is the latest write of all, also to its status, or zero if nothing proves that.
	Written Time
}

// Ingress converts an Ingress.
func (c *Converter) Ingress(in *networkingv1.Ingress) *Ingress {
	ingress := &Ingress{Meta: c.meta(&in.ObjectMeta), Edited: c.lastEdit(&in.ObjectMeta), Class: c.share(ptr.Deref(in.Spec.IngressClassName, "")),
		AnnotatedClass: c.share(in.Annotations["kubernetes.io/ingress.class"]), Addressed: len(in.Status.LoadBalancer.Ingress) > 0}
	ingress.Written = lastWrite(&in.ObjectMeta)
	ingress.Claimed = slices.ContainsFunc(in.Finalizers, func(name string) bool { return strings.Contains(name, "ingress") })
	add := func(backend *networkingv1.IngressBackend, via string) {
		if backend != nil && backend.Service != nil {
			ingress.AddBackend(backend.Service.Name, backend.Service.Port.Number, backend.Service.Port.Name, via)
			ingress.addForwarded(in.Annotations["alb.ingress.kubernetes.io/actions."+backend.Service.Name], backend.Service.Port.Name, via)
		}
	}
	for _, rule := range in.Spec.Rules {
		if rule.HTTP != nil {
			for i := range rule.HTTP.Paths {
				add(&rule.HTTP.Paths[i].Backend, rule.Host+cmp.Or(rule.HTTP.Paths[i].Path, "/"))
			}
		}
	}
	add(in.Spec.DefaultBackend, "")
	return ingress
}

// AddBackend is for an Ingress that is still being made.
func (in *Ingress) AddBackend(service string, port int32, portName, via string) {
	// The AWS Load Balancer Controller reads such a backend as the name of an annotation.
	if service != "" && portName != useAnnotation {
		in.Backends = append(in.Backends, BackendRef{Service: Key{Namespace: in.Namespace, Name: service}, Port: port, PortName: portName, Via: via})
	}
}

const useAnnotation = "use-annotation"

// addForwarded adds the Services that such an annotation forwards to.
func (in *Ingress) addForwarded(annotation, portName, via string) {
	var action struct {
		ForwardConfig struct {
			TargetGroups []struct {
				ServiceName string
				ServicePort looseText
				Weight      *int32
			}
		}
	}
	if portName != useAnnotation || json.Unmarshal([]byte(annotation), &action) != nil {
		return
	}
	for _, target := range action.ForwardConfig.TargetGroups {
		if port := intstr.Parse(string(target.ServicePort)); ptr.Deref(target.Weight, 1) > 0 {
			in.AddBackend(target.ServiceName, port.IntVal, port.StrVal, via)
		}
	}
}

// IngressClass names an ingress controller.
type IngressClass struct {
	Meta
	Default    bool
	Controller string
	Labels     Labels
}

func (c *Converter) ingressClass(class *networkingv1.IngressClass) *IngressClass {
	return &IngressClass{Meta: c.meta(&class.ObjectMeta), Controller: class.Spec.Controller, Labels: c.labels(class.Labels),
		Default: class.Annotations[networkingv1.AnnotationIsDefaultIngressClass] == "true"}
}
