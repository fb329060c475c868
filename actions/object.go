package actions

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/model/event"
)

// endpoint is where a kind of object is served.
type endpoint struct{ group, version, plural, kind string }

func endpointOf(r kinds.Resource) endpoint { return endpointAt(r, r.Info().Versions[0]) }

func endpointAt(r kinds.Resource, version string) endpoint {
	return endpoint{r.Info().Group, version, r.Info().Plural, r.Info().Kind}
}

func (e endpoint) String() string { return strings.TrimSuffix(e.plural+"."+e.group, ".") }

// endpoints has the built-in kinds that an action can be aimed at.
var endpoints = map[string]endpoint{
	"Deployment":            endpointOf(kinds.Deployments),
	"StatefulSet":           endpointOf(kinds.StatefulSets),
	"DaemonSet":             endpointOf(kinds.DaemonSets),
	"CronJob":               {"batch", "v1", "cronjobs", "CronJob"},
	"Job":                   endpointOf(kinds.Jobs),
	"ReplicaSet":            endpointOf(kinds.ReplicaSets),
	"Pod":                   endpointOf(kinds.Pods),
	"Service":               endpointOf(kinds.Services),
	"PersistentVolumeClaim": endpointOf(kinds.PVCs),
}

// object is one as the server has it. It stays JSON, so that fields newer than our types survive.
type object struct {
	metav1.PartialObjectMetadata
	at   endpoint
	body json.RawMessage
}

func (o *object) UnmarshalJSON(body []byte) error {
	o.body = slices.Clone(body)
	return json.Unmarshal(body, &o.PartialObjectMetadata)
}

func (c *client) object(ctx context.Context, at endpoint, key kinds.Key) (*object, error) {
	o, err := get[object](ctx, c, at, key)
	if err == nil {
		o.at = at
	}
	return o, err
}

// selected reads the object that the operator pointed at, and no later one of its name.
func (c *client) selected(ctx context.Context, ref event.Ref) (*object, error) {
	o, err := c.object(ctx, endpoints[ref.Kind], kinds.KeyOf(ref))
	if err != nil {
		return nil, err
	}
	return o, o.is(ref)
}

func (o *object) is(ref event.Ref) error {
	if ref.UID != "" && ref.UID != string(o.UID) {
		return fmt.Errorf("%s %s has been replaced by another of that name; select it again", ref.Kind, ref.Path())
	}
	return nil
}

func (o *object) key() kinds.Key { return kinds.Key{Namespace: o.Namespace, Name: o.Name} }
func (o *object) String() string { return o.at.kind + " " + o.key().String() }

func (o *object) ref() event.Ref {
	return event.Ref{Group: o.at.group, Kind: o.at.kind, Namespace: o.Namespace, Name: o.Name, UID: string(o.UID)}
}

// slim gives an object as diagnosis has it. That is the zero T for one that diagnosis ignores.
func slim[T kinds.Object](r kinds.Resource, o *object) (T, error) {
	converted, err := kinds.NewConverter().FromJSON(r, o.body)
	typed, _ := converted.(T)
	return typed, err
}

// getSlim returns the zero T, and no error, for an object that does not exist.
func getSlim[T kinds.Object](ctx context.Context, c *client, r kinds.Resource, key kinds.Key) (none T, _ error) {
	o, err := c.object(ctx, endpointOf(r), key)
	if apierrors.IsNotFound(err) {
		return none, nil
	} else if err != nil {
		return none, err
	}
	return slim[T](r, o)
}

// basis is the part that a plan rests on, so nothing is written once it has changed. It leaves out what
// controllers keep changing: status, finalizers and an autoscaler's replica count.
func (o *object) basis() string {
	switch o.at {
	case endpoints["Pod"]:
		phase := string(fieldAt(o.body, "status", "phase"))
		return fmt.Sprint(o.UID, phase == "" || phase == `"Pending"`)
	case endpoints[o.at.kind]:
		spec := func(field string) string { return canonical(fieldAt(o.body, "spec", field)) }
		return fmt.Sprint(o.UID, canonical(o.template()), spec("updateStrategy"), spec("paused"), spec("ordinals"))
	}
	return fmt.Sprint(o.UID, o.DeletionTimestamp != nil, string(o.manifest()))
}

// templatePath leads to a field of a workload's pod template.
func (o *object) templatePath(fields ...string) []string {
	if o.at.kind == "CronJob" {
		return append([]string{"spec", "jobTemplate", "spec", "template"}, fields...)
	}
	return append([]string{"spec", "template"}, fields...)
}

func (o *object) template() json.RawMessage { return fieldAt(o.body, o.templatePath()...) }

// manifest creates the object again: all but its status and the metadata that the server and controllers own.
func (o *object) manifest() []byte {
	return withField(without(o.body, "status"), "metadata",
		encode(metav1.ObjectMeta{Name: o.Name, Namespace: o.Namespace, Labels: o.Labels, Annotations: o.Annotations, OwnerReferences: o.OwnerReferences}))
}

// shown gives a manifest as YAML for a preview, which may be recorded, and so without the last-applied annotation.
func shown(manifest []byte) string {
	var o object
	if json.Unmarshal(manifest, &o) != nil {
		return ""
	}
	maps.DeleteFunc(o.Annotations, func(key, _ string) bool {
		return strings.Contains(key, "last-applied") || key == "kapp.k14s.io/original"
	})
	return toYAML(withField(manifest, "metadata", encode(o.ObjectMeta)))
}
