package actions

import (
	"encoding/json"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/yaml"
)

// encode is for values that were decoded from JSON or are API types, and so always encode.
func encode[T any](value T) []byte {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return data
}

// mergePatch is a JSON merge patch, as the fields that it sets. A list is replaced whole.
type mergePatch []patchField

// patchField removes the field when its value is nil.
type patchField struct {
	path  []string
	value json.RawMessage
}

func (p mergePatch) with(value json.RawMessage, path ...string) mergePatch {
	return append(slices.Clip(p), patchField{path, value})
}

func (p mergePatch) MarshalJSON() ([]byte, error) {
	fields := map[string]mergePatch{}
	for _, field := range p {
		if len(field.path) == 0 {
			return field.value.MarshalJSON()
		}
		fields[field.path[0]] = fields[field.path[0]].with(field.value, field.path[1:]...)
	}
	return json.Marshal(fields)
}

// turning adds what turns one value into another, at a path. It takes null for absent, as a merge patch must.
func (p mergePatch) turning(from, to json.RawMessage, path ...string) mergePatch {
	var had, wanted map[string]json.RawMessage
	if json.Unmarshal(from, &had) != nil || json.Unmarshal(to, &wanted) != nil || had == nil || wanted == nil {
		if canonical(from) == canonical(to) {
			return p
		}
		return p.with(to, path...)
	}
	for _, name := range keysOfBoth(had, wanted) {
		p = p.turning(had[name], wanted[name], append(slices.Clip(path), name)...)
	}
	return p
}

func keysOfBoth[V string | json.RawMessage](a, b map[string]V) []string {
	return sets.List(sets.KeySet(a).Union(sets.KeySet(b)))
}

// without returns a value that lacks the field at a path.
func without(value json.RawMessage, path ...string) json.RawMessage {
	var fields map[string]json.RawMessage
	if json.Unmarshal(value, &fields) != nil || fields[path[0]] == nil {
		return value
	}
	if len(path) == 1 {
		delete(fields, path[0])
	} else {
		fields[path[0]] = without(fields[path[0]], path[1:]...)
	}
	return encode(fields)
}

func withField(value json.RawMessage, name string, field json.RawMessage) json.RawMessage {
	var fields map[string]json.RawMessage
	if json.Unmarshal(value, &fields) != nil || fields == nil {
		return value
	}
	fields[name] = field
	return encode(fields)
}

// encodeUnlessEmpty is the value with which a patch sets a text, or removes an empty one.
func encodeUnlessEmpty(text string) json.RawMessage {
	if text == "" {
		return nil
	}
	return encode(text)
}

// showsIn reports whether an object has every value that the patch sets, and none that it removes.
func (p mergePatch) showsIn(object json.RawMessage) bool {
	return !slices.ContainsFunc(p, func(field patchField) bool {
		return canonical(fieldAt(object, field.path...)) != canonical(field.value)
	})
}

func fieldAt(value json.RawMessage, path ...string) json.RawMessage {
	for _, name := range path {
		var fields map[string]json.RawMessage
		_ = json.Unmarshal(value, &fields) // What is no object has no fields.
		value = fields[name]
	}
	return value
}

// canonical spells equal values alike, whatever the order of their keys. An absent value is null.
func canonical(value json.RawMessage) string {
	text, _ := yaml.JSONToYAML(encode(value))
	return string(text)
}

// decodeField leaves to as it is where there is no such field.
func decodeField[T any](value json.RawMessage, to *T, path ...string) error {
	return json.Unmarshal(encode(fieldAt(value, path...)), to)
}
