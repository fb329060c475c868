package dump

import (
	"cmp"
	"encoding/json"
	"strings"

	"k8s.io/apimachinery/pkg/util/intstr"

	corev1 "k8s.io/api/core/v1"
	eventsv1 "k8s.io/api/events/v1"

	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/source/dump/snapshot"
)

// readOldFields takes from an object what today's types have no place for.
func (d *decoded) readOldFields() {
	switch object := d.object.(type) {
	case *kinds.Pod:
		if object.Owner.Kind == "" && d.Metadata.Annotations.Mirror != "" {
			snapshot.SetOwner(object, kinds.Owner{Kind: "Node", Name: object.Node})
		}
	case *kinds.Ingress:
		if strings.HasSuffix(d.APIVersion, "/v1beta1") {
			addBetaBackends(object, d.data)
		}
	}
}

func addBetaBackends(ingress *kinds.Ingress, data []byte) {
	type route struct {
		Path    string
		Backend struct {
			ServiceName string
			ServicePort intstr.IntOrString
		}
	}
	var old struct {
		Spec struct {
			route
			Rules []struct {
				Host string
				HTTP struct{ Paths []route }
			}
		}
	}
	// The object is valid JSON, and a field of another shape only names no Service.
	_ = json.Unmarshal(data, &old)
	add := func(r route, via string) {
		ingress.AddBackend(r.Backend.ServiceName, r.Backend.ServicePort.IntVal, r.Backend.ServicePort.StrVal, via)
	}
	for _, rule := range old.Spec.Rules {
		for _, path := range rule.HTTP.Paths {
			add(path, rule.Host+cmp.Or(path.Path, "/"))
		}
	}
	add(old.Spec.route, "")
}

// convertNewEvent reads an events.k8s.io Event, which is a core Event with its fields renamed.
func convertNewEvent(converter *kinds.Converter, data []byte) (kinds.Object, error) {
	var e eventsv1.Event
	if err := json.Unmarshal(data, &e); err != nil {
		return nil, err
	}
	core := &corev1.Event{
		ObjectMeta: e.ObjectMeta, InvolvedObject: e.Regarding, Reason: e.Reason, Message: e.Note, Type: e.Type, Source: e.DeprecatedSource,
		EventTime: e.EventTime, FirstTimestamp: e.DeprecatedFirstTimestamp, LastTimestamp: e.DeprecatedLastTimestamp, Count: e.DeprecatedCount,
	}
	if e.Series != nil {
		core.Series = &corev1.EventSeries{Count: e.Series.Count, LastObservedTime: e.Series.LastObservedTime}
	}
	return converter.Event(core), nil
}
