package wire

import (
	"encoding/json"
	"errors"
	"io"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
)

// jsonStream is a json.Decoder that holds one bounded value at a time.
type jsonStream struct {
	*json.Decoder
	budget io.LimitedReader
}

func newJSONStream(body io.Reader) *jsonStream {
	s := &jsonStream{budget: io.LimitedReader{R: body, N: maxObjectBytes}}
	s.Decoder = json.NewDecoder(&s.budget)
	return s
}

func (s *jsonStream) renewBudget() { s.budget.N = maxObjectBytes }

// explain tells a fault in the text from one in the connection.
func (s *jsonStream) explain(err error) error {
	var syntax *json.SyntaxError
	var mismatch *json.UnmarshalTypeError
	switch {
	case s.budget.N <= 0:
		return errTooLarge
	case errors.As(err, &syntax) || errors.As(err, &mismatch):
		return malformed(err.Error())
	}
	return cutShort(err)
}

// within calls next until the end of the object or array that begins with open. It takes null for an empty one.
func (s *jsonStream) within(open json.Delim, next func() error) error {
	token, err := s.Token()
	if err != nil || token == nil {
		return err
	}
	if token != open {
		return errNotAList
	}
	for s.More() {
		if err := next(); err != nil {
			return err
		}
	}
	_, err = s.Token()
	return err
}

func (d *Decoder) jsonList(body io.Reader, each func(kinds.Object)) (meta metav1.ListMeta, err error) {
	s := newJSONStream(body)
	var kind string
	var hasItems bool
	var value json.RawMessage
	readItem := func() error {
		s.renewBudget()
		if err := s.Decode(&value); err != nil {
			return err
		}
		object, err := d.fromJSON(value)
		if err == nil {
			each(object)
		}
		return err
	}
	err = s.within('{', func() error {
		switch key, err := s.Token(); {
		case err != nil:
			return err
		case key == "items":
			hasItems = true
			return s.within('[', readItem)
		case key == "metadata":
			return s.Decode(&meta)
		case key == "kind":
			return s.Decode(&kind)
		}
		return s.Decode(&value)
	})
	if err != nil {
		return meta, s.explain(err)
	}
	// Any other JSON object would pass for an empty, healthy cluster.
	if !hasItems && !strings.HasSuffix(kind, "List") {
		return meta, errNotAList
	}
	return meta, nil
}

func (d *Decoder) fromJSON(data []byte) (kinds.Object, error) {
	object, err := d.converter.FromJSON(d.resource, data)
	if err != nil {
		return nil, malformed(err.Error())
	}
	return object, nil
}

func (d *Decoder) jsonWatch(body io.Reader, each func(WatchEvent)) error {
	s := newJSONStream(body)
	var line struct {
		Type   watch.EventType
		Object json.RawMessage
	}
	for {
		s.renewBudget()
		line.Type, line.Object = "", line.Object[:0]
		if err := s.Decode(&line); errors.Is(err, io.EOF) && s.budget.N > 0 {
			return nil
		} else if err != nil {
			return s.explain(err)
		}
		event, err := d.jsonEvent(line.Type, line.Object)
		if err != nil {
			return err
		}
		each(event)
	}
}

func (d *Decoder) jsonEvent(eventType watch.EventType, object []byte) (event WatchEvent, err error) {
	if err := eventError(eventType, object, jsonStatus); err != nil {
		return event, err
	}
	var header struct {
		Metadata struct{ ResourceVersion string }
	}
	if err := json.Unmarshal(object, &header); err != nil {
		return event, malformed(err.Error())
	}
	if event.Type, event.ResourceVersion = eventType, header.Metadata.ResourceVersion; eventType != watch.Bookmark {
		event.Object, err = d.fromJSON(object)
	}
	return event, err
}

func jsonStatus(data []byte) (status metav1.Status, err error) {
	err = json.Unmarshal(data, &status)
	return status, err
}
