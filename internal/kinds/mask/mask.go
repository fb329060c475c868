// Package mask drops the fields of a protobuf message that are not read, before it is decoded.
package mask

import (
	"cmp"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"

	"google.golang.org/protobuf/encoding/protowire"
)

// Mask says which fields of a protobuf message to keep. Skipping the others costs next to nothing,
// where decoding them would be most of our time and garbage.
type Mask struct {
	// partial is unset for a message that is kept whole. fields is indexed by field number, and nil for those that are dropped.
	partial bool
	fields  []*Mask
	// keys, if set, keeps only the entries of a map or list whose first field is among them, or with otherKeys is not.
	keys      []string
	otherKeys bool
}

// For returns the Mask of a generated type, which is compiled when it is first used. Fields go by their Go names, so that
// their numbers come from the API types themselves:
//
//	Status                    the whole field
//	Spec{Replicas Paused}     a part of it; naming it again adds to that, and Spec{} keeps only whether it is set
//	Conditions[Ready,Synced]  the entries of a map or list that have these keys, or with [!Ready] any other; a key may end in *
//	*                         every field
func For[Message any](fields string) func() *Mask {
	return sync.OnceValue(func() *Mask {
		m := &Mask{}
		m.parse(strings.Fields(spaced.Replace(fields)), reflect.TypeFor[Message]())
		return m
	})
}

var spaced = strings.NewReplacer("{", " { ", "}", " } ", "[", " [")

// parse returns the tokens after the closing brace. It panics on a name that the type lacks, which the tests of every mask would show.
func (m *Mask) parse(tokens []string, message reflect.Type) (rest []string) {
	for message.Kind() == reflect.Pointer || message.Kind() == reflect.Slice {
		message = message.Elem()
	}
	m.partial = true
	var field reflect.StructField
	for len(tokens) > 0 {
		token := tokens[0]
		switch tokens = tokens[1:]; token[0] {
		case '}':
			return tokens
		case '{':
			tokens = m.keep(field).parse(tokens, field.Type)
		case '[':
			m.keep(field).keys, m.keep(field).otherKeys = strings.Split(strings.Trim(token, "[!]"), ","), token[1] == '!'
		case '*':
			for field := range message.Fields() {
				if strings.Contains(field.Tag.Get("protobuf"), ",") {
					m.keep(field)
				}
			}
		default:
			if field, _ = message.FieldByName(token); len(field.Index) != 1 {
				panic("mask: " + message.String() + " has no field " + token)
			}
			m.keep(field)
		}
	}
	return nil
}

// keep adds a field, and returns the Mask of its value.
func (m *Mask) keep(field reflect.StructField) *Mask {
	number, err := strconv.Atoi(strings.Split(field.Tag.Get("protobuf"), ",")[1])
	if err != nil {
		panic(err)
	}
	m.fields = append(m.fields, make([]*Mask, max(0, number+1-len(m.fields)))...)
	m.fields[number] = cmp.Or(m.fields[number], &Mask{})
	return m.fields[number]
}

func (m *Mask) wants(entry []byte) bool {
	key := Field(entry, 1)
	return slices.ContainsFunc(m.keys, func(k string) bool {
		prefix, open := strings.CutSuffix(k, "*")
		return k == string(key) || open && len(key) >= len(prefix) && prefix == string(key[:len(prefix)])
	}) != m.otherKeys
}

// Prune appends what the mask keeps of message. It reports false if message is not well formed.
func (m *Mask) Prune(out, message []byte) ([]byte, bool) {
	for len(message) > 0 {
		number, tag, value, size := split(message)
		if size <= 0 {
			return out, false
		}
		raw := message[:size]
		message = message[size:]
		if int(number) >= len(m.fields) || m.fields[number] == nil {
			continue
		}
		part := m.fields[number]
		switch {
		case value != nil && part.keys != nil && !part.wants(value):
		case value == nil || !part.partial:
			out = append(out, raw...)
		default:
			// The length is not known yet. A varint may be padded, so it gets four bytes.
			out = append(append(out, raw[:tag]...), 0, 0, 0, 0)
			start := len(out)
			var ok bool
			if out, ok = part.Prune(out, value); !ok {
				return out, false
			}
			n := len(out) - start
			out[start-4], out[start-3], out[start-2], out[start-1] = byte(n)|0x80, byte(n>>7)|0x80, byte(n>>14)|0x80, byte(n>>21)
		}
	}
	return out, true
}

// split measures the first field of a message: its tag, and all of it. value is nil unless the
// field is length-delimited, and size is not positive if it is malformed.
func split(message []byte) (number protowire.Number, tag int, value []byte, size int) {
	key, tag := shortVarint(message)
	first, width := shortVarint(message[tag:])
	if width == 0 || tag == 0 {
		return splitLong(message)
	}
	number, size = protowire.Number(key>>3), tag+width
	switch kind := protowire.Type(key & 7); {
	case kind == protowire.VarintType:
		return number, tag, nil, size
	case kind == protowire.BytesType && size+first <= len(message):
		return number, tag, message[size : size+first], size + first
	}
	return splitLong(message)
}

// shortVarint reads a varint of one or two bytes, as nearly all are. For any other, its width is 0.
func shortVarint(data []byte) (value, width int) {
	if len(data) > 0 && data[0] < 0x80 {
		return int(data[0]), 1
	}
	if len(data) > 1 && data[1] < 0x80 {
		return int(data[0]&0x7f) | int(data[1])<<7, 2
	}
	return 0, 0
}

func splitLong(message []byte) (number protowire.Number, tag int, value []byte, size int) {
	number, kind, tag := protowire.ConsumeTag(message)
	if tag < 0 {
		return 0, 0, nil, -1
	}
	if kind == protowire.BytesType {
		value, size = protowire.ConsumeBytes(message[tag:])
	} else {
		size = protowire.ConsumeFieldValue(number, kind, message[tag:])
	}
	if size < 0 {
		return 0, 0, nil, -1
	}
	return number, tag, value, tag + size
}

// Field returns a length-delimited field of a message, or nil.
func Field(message []byte, want protowire.Number) []byte {
	for len(message) > 0 {
		number, _, value, size := split(message)
		if size <= 0 || number == want {
			return value
		}
		message = message[size:]
	}
	return nil
}
