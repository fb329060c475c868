package dump

import (
	"bytes"
	"cmp"
	"encoding/json"
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/util/intstr"

	corev1 "k8s.io/api/core/v1"
	eventsv1 "k8s.io/api/events/v1"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/source/dump/snapshot"
)

// addBetaBackends reads the fields of a v1beta1 Ingress that today's type has no place for.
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

var (
	timeField   = regexp.MustCompile(`"\w*(?:Time|Timestamp|At|timeAdded)":\s*"\d{4}-[^"]+"`)
	wholeNumber = regexp.MustCompile(`(":\s*\d+)\.0+\b`)
	statusField = regexp.MustCompile(`"status":\s*(?:true|false)`)
)

// respell restores what an editor or another YAML tool does to an object without changing its
// meaning: times in another form, 1.0 for 1, and a condition's "True" without its quotes.
func respell(data []byte) []byte {
	data = timeField.ReplaceAllFunc(data, func(field []byte) []byte {
		parts := strings.Split(string(field), `"`)
		if at := snapshot.ParseTime(parts[3]); !at.IsZero() {
			parts[3] = at.Format(metav1.RFC3339Micro)
		}
		return []byte(strings.Join(parts, `"`))
	})
	data = wholeNumber.ReplaceAll(data, []byte("$1"))
	return statusField.ReplaceAllFunc(data, func(field []byte) []byte {
		if bytes.HasSuffix(field, []byte("true")) {
			return []byte(`"status":"True"`)
		}
		return []byte(`"status":"False"`)
	})
}
