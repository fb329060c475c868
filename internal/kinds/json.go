package kinds

import (
	"cmp"
	"encoding/json"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// jsonObject is embedded in the struct that a JSON resource is decoded into.
type jsonObject struct {
	Metadata struct {
		Name, Namespace, UID, ResourceVersion looseText
		CreationTimestamp, DeletionTimestamp  looseText
		Labels, Annotations                   map[string]looseText
		Generation                            int64
		ManagedFields                         []struct{ Manager, Subresource, Time looseText }
		Finalizers                            []string
		OwnerReferences                       []struct{ Kind string }
	}
}

func (o *jsonObject) meta() Meta {
	return Meta{
		Key:     Key{Namespace: string(o.Metadata.Namespace), Name: string(o.Metadata.Name)},
		UID:     string(o.Metadata.UID),
		Version: ParseVersion(string(o.Metadata.ResourceVersion)),
		Created: o.Metadata.CreationTimestamp.time(),
		Deleted: o.Metadata.DeletionTimestamp.time(),
	}
}

func (o *jsonObject) hasOwner(kind string) bool {
	return slices.Contains(o.Metadata.OwnerReferences, struct{ Kind string }{kind})
}

// jsonConditions is a status.conditions.
type jsonConditions []struct{ Type, Status, Reason, Message, LastTransitionTime, LastProbeTime, ObservedGeneration looseText }

func (all jsonConditions) slim() Conditions {
	var conditions Conditions
	for _, c := range all {
		if c.Type != "" {
			conditions = append(conditions, Condition{Type: string(c.Type), Status: c.Status.status(), Reason: string(c.Reason),
				Message: message(string(c.Message)), Since: cmp.Or(c.LastTransitionTime.time(), c.LastProbeTime.time())})
		}
	}
	return conditions
}

// observed is the latest generation that a condition speaks of, or zero.
func (all jsonConditions) observed() (generation int64) {
	for _, c := range all {
		n, _ := strconv.ParseInt(string(c.ObservedGeneration), 10, 64) // not every controller sets it
		generation = max(generation, n)
	}
	return generation
}

// looseText takes any JSON scalar, because hand-edited YAML turns "0" into 0 and "True" into true.
type looseText string

func (t *looseText) UnmarshalJSON(data []byte) error {
	switch data[0] {
	case '"':
		return json.Unmarshal(data, (*string)(t))
	case '{', '[', 'n':
	default:
		*t = looseText(data)
	}
	return nil
}

func (t looseText) time() Time {
	parsed, err := time.Parse(time.RFC3339, string(t))
	if err != nil {
		return 0
	}
	return TimeOf(parsed)
}

func (t looseText) status() metav1.ConditionStatus {
	for _, status := range []metav1.ConditionStatus{metav1.ConditionTrue, metav1.ConditionFalse} {
		if strings.EqualFold(string(t), string(status)) {
			return status
		}
	}
	return metav1.ConditionUnknown
}

func looseLabels(loose map[string]looseText) Labels {
	labels := make(map[string]string, len(loose))
	for key, value := range loose {
		labels[key] = string(value)
	}
	return LabelsOf(labels)
}

// hostURL drops from an address the parts that can hold a credential.
func hostURL(address string) string {
	if address != "" && !strings.Contains(address, "://") {
		address = "https://" + address
	}
	parsed, err := url.Parse(address)
	if err != nil {
		return ""
	}
	return (&url.URL{Scheme: parsed.Scheme, Host: parsed.Host, Path: strings.TrimSuffix(parsed.Path, "/")}).String()
}
