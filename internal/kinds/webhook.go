package kinds

import (
	"slices"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
)

func init() {
	api := func(plural, kind string) ResourceInfo {
		return ResourceInfo{Group: admissionv1.GroupName, Plural: plural, Kind: kind, Access: Optional}
	}
	declareTyped(MutatingWebhooks, api("mutatingwebhookconfigurations", "MutatingWebhookConfiguration"), (*Converter).mutatingWebhooks, webhookFields)
	declareTyped(ValidatingWebhooks, api("validatingwebhookconfigurations", "ValidatingWebhookConfiguration"), (*Converter).validatingWebhooks, webhookFields)
}

// Webhooks is a webhook configuration. Its Backends are those of the webhooks that fail closed.
type Webhooks struct {
	Meta
	Backends
	Edited
	// Scopes has what each of Backends must admit.
	Scopes []WebhookScope
}

// WebhookScope is the requests that one webhook is asked about.
type WebhookScope struct {
	// Resources are named as in "deployments of apps". Pods is set when they cover the creation of a pod.
	Resources []string
	Pods      bool
	// Namespaces and Objects are nil for all.
	Namespaces, Objects *metav1.LabelSelector
}

const webhookFields = editMeta + "Webhooks{Name ClientConfig{Service} FailurePolicy Rules NamespaceSelector ObjectSelector}"

func (c *Converter) mutatingWebhooks(config *admissionv1.MutatingWebhookConfiguration) *Webhooks {
	all := &Webhooks{Meta: c.meta(&config.ObjectMeta), Edited: c.lastEdit(&config.ObjectMeta)}
	for _, w := range config.Webhooks {
		all.add(w.Name, w.ClientConfig.Service, w.FailurePolicy, w.Rules, WebhookScope{Namespaces: w.NamespaceSelector, Objects: w.ObjectSelector})
	}
	return all
}

func (c *Converter) validatingWebhooks(config *admissionv1.ValidatingWebhookConfiguration) *Webhooks {
	all := &Webhooks{Meta: c.meta(&config.ObjectMeta), Edited: c.lastEdit(&config.ObjectMeta)}
	for _, w := range config.Webhooks {
		all.add(w.Name, w.ClientConfig.Service, w.FailurePolicy, w.Rules, WebhookScope{Namespaces: w.NamespaceSelector, Objects: w.ObjectSelector})
	}
	return all
}

func (w *Webhooks) add(name string, service *admissionv1.ServiceReference, policy *admissionv1.FailurePolicyType, rules []admissionv1.RuleWithOperations, scope WebhookScope) {
	const defaultPort = 443
	if service == nil || len(rules) == 0 || ptr.Deref(policy, admissionv1.Fail) == admissionv1.Ignore {
		return
	}
	w.Backends = append(w.Backends, BackendRef{Service: Key{Namespace: service.Namespace, Name: service.Name}, Port: ptr.Deref(service.Port, defaultPort), Via: name})
	for _, rule := range rules {
		groups := rule.APIGroups
		if len(groups) == 0 {
			groups = []string{""}
		}
		creates := len(rule.Operations) == 0 || slices.Contains(rule.Operations, admissionv1.Create) || slices.Contains(rule.Operations, admissionv1.OperationAll)
		for _, group := range groups {
			for _, resource := range rule.Resources {
				if resource == "*" || resource == "*/*" {
					resource = "all resources"
				}
				core := group == "" || group == "*"
				scope.Pods = scope.Pods || creates && core && (resource == "pods" || resource == "all resources")
				if !core {
					resource += " of " + group
				}
				scope.Resources = append(scope.Resources, resource)
			}
		}
	}
	scope.Resources = slices.Compact(slices.Sorted(slices.Values(scope.Resources)))
	w.Scopes = append(w.Scopes, scope)
}
