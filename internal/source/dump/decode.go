package dump

import (
	"bytes"
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	json "github.com/go-json-experiment/json/v1"
	corev1 "k8s.io/api/core/v1"
	eventsv1 "k8s.io/api/events/v1"

	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/source/dump/snapshot"
)

// piece is the text of one object or small list, and where it came from.
type piece struct {
	data []byte
	line int
	yaml bool
	in   *list
}

type groupKind struct{ group, kind string }

// header is what is read from every object, whatever its kind.
type header struct {
	APIVersion, Kind string
	Items            []jsontext.Value
	snapshot.Traces
}

func (h *header) groupKind() groupKind {
	group, _, found := strings.Cut(h.APIVersion, "/")
	switch {
	case !found, group == eventsv1.GroupName:
		group = ""
	case group == "extensions" && h.Kind == "Ingress":
		group = "networking.k8s.io"
	case group == "extensions":
		group = "apps"
	}
	return groupKind{group, h.Kind}
}

func (h *header) isList() bool { return strings.HasSuffix(h.Kind, "List") && h.Metadata.Name == "" }

type resourceObject struct {
	resource kinds.Resource
	// object is nil for one that diagnosis does not use.
	object kinds.Object
}

// decoded is a piece after the work that can be done in parallel.
type decoded struct {
	piece
	header
	resourceObject
	err error
}

// readHeader turns a piece into JSON, and checks it.
func readHeader(p piece, l limits) *decoded {
	d := &decoded{piece: p}
	if p.yaml && hasTooManyValues(p.data) {
		return &decoded{piece: p, err: kinds.ErrTooManyParts}
	} else if p.yaml {
		var line int
		d.data, line, d.err = yamlToJSON(p.data, l)
		d.yaml, d.line = false, p.line+line
	}
	// A field of another type is no error here: the kind may be one that we do not know.
	_ = json.Unmarshal(d.data, &d.header)
	return d
}

// hasTooManyValues reports whether YAML has too many values to be parsed at all. It allows for a whole list in flow style.
func hasTooManyValues(text []byte) bool {
	const most = 700_000
	return len(text) > most && max(bytes.Count(text, []byte(",")), bytes.Count(text, []byte("\n")), bytes.Count(text, []byte("- "))) > most
}

var kindValue = regexp.MustCompile(`\A([A-Z]\w*)\r?\n`)

// statedKind finds the kind of a YAML object in block style without parsing it.
func statedKind(text []byte) string {
	key := string(text[:len(text)-len(bytes.TrimLeft(text, " "))]) + "kind: "
	for line := range bytes.Lines(text) {
		if value, found := bytes.CutPrefix(line, []byte(key)); found && kindValue.Match(value) {
			return string(bytes.TrimSpace(value))
		}
	}
	return ""
}

// unread reports whether an object's text can be skipped. Most of a bundle is Secrets, ConfigMaps and CRDs.
func unread(kind string, text []byte) bool {
	return kind != "" && kind != "Table" && kind != "Lease" && !strings.HasSuffix(kind, "List") &&
		!slices.ContainsFunc(resourcesOf[groupKind{anyGroup, kind}], func(r kinds.Resource) bool { return bytes.Contains(text, []byte(r.Info().Name)) })
}

func (p *parser) decode(next piece, converter *kinds.Converter) *decoded {
	stated := ""
	if next.yaml {
		if stated = statedKind(next.data); unread(stated, next.data) {
			return &decoded{piece: next, header: header{Kind: stated}}
		}
	}
	d := readHeader(next, p.limits)
	if d.err != nil {
		d.Kind = stated
		return d
	}
	if p.place.nulls {
		d = readHeader(piece{data: bytes.ReplaceAll(d.data, []byte(`:"null"`), []byte(":null")), line: d.line, in: d.in}, p.limits)
	}
	if named := p.place.kind; d.Kind == "" && next.in.itemKind != "" {
		d.APIVersion, d.Kind = next.in.apiVersion, next.in.itemKind
	} else if d.Kind == "" && named != nil && d.Metadata.Name != "" && (!p.place.guessed || next.in != p.loose) {
		d.APIVersion, d.Kind = cmp.Or(d.APIVersion, path.Join(named.Group, named.Versions[0])), named.Kind
	}
	if d.APIVersion == "" && len(resourcesOf[groupKind{anyGroup, d.Kind}]) > 0 {
		d.err = fmt.Errorf("%s %s has no apiVersion", d.Kind, d.Metadata.Name)
		return d
	}
	kind := d.groupKind()
	if len(resourcesOf[kind]) == 0 {
		return d
	}
	if !resourcesOf[kind][0].Info().Namespaced {
		d.Metadata.Namespace = ""
	} else if d.Metadata.Namespace == "" {
		d.Metadata.Namespace = corev1.NamespaceDefault
	}
	var used bool
	if d.resource, used = kinds.Lookup(kind.group, kind.kind, d.Metadata.Namespace, d.Metadata.Name); used {
		d.convert(converter)
	}
	return d
}

func (d *decoded) convert(converter *kinds.Converter) {
	from := func(data []byte) (kinds.Object, error) {
		if strings.HasPrefix(d.APIVersion, eventsv1.GroupName+"/") {
			return convertNewEvent(converter, data)
		}
		return converter.FromJSON(d.resource, data)
	}
	err := kinds.CheckJSON(d.data)
	if err == nil {
		if d.object, err = from(d.data); err != nil {
			d.object, err = from(respell(d.data))
		}
	}
	switch {
	case err != nil:
		d.err = fmt.Errorf("%s %s: %w", d.Kind, kinds.Key{Namespace: d.Metadata.Namespace, Name: d.Metadata.Name}, err)
	case d.Metadata.Name == "":
		d.err = fmt.Errorf("a %s has no metadata.name", d.Kind)
	case d.object != nil:
		d.object.Metadata().Namespace = cmp.Or(d.object.Metadata().Namespace, d.Metadata.Namespace)
		if ingress, is := d.object.(*kinds.Ingress); is && strings.HasSuffix(d.APIVersion, "/v1beta1") {
			addBetaBackends(ingress, d.data)
		}
	}
}

const anyGroup = "*"

var resourcesOf = func() map[groupKind][]kinds.Resource {
	resources := map[groupKind][]kinds.Resource{}
	for r := range kinds.ResourceCount {
		for _, kind := range []groupKind{{r.Info().Group, r.Info().Kind}, {anyGroup, r.Info().Kind}} {
			resources[kind] = append(resources[kind], r)
		}
	}
	return resources
}()
