// Package wire turns the API server's lists and watches into slim objects, one at a time, so that
// memory does not grow with the size of a reply. It reads protobuf and JSON.
package wire

import (
	"errors"
	"fmt"
	"io"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
)

// maxObjectBytes is ten times what etcd stores by default.
const maxObjectBytes = 16 << 20

// ErrMalformed is a reply that is not what the Kubernetes API sends.
var ErrMalformed = errors.New("not a Kubernetes reply")

var (
	errTooLarge = malformed("an object of more than 16 MiB")
	errFraming  = malformed("broken protobuf framing")
	errNotAList = malformed("expected a list")
)

func malformed(detail string) error { return fmt.Errorf("%w: %s", ErrMalformed, detail) }

// WatchEvent is one line of a watch. Object is nil in a bookmark, and of a deleted pod may have only the key.
type WatchEvent struct {
	Type            watch.EventType
	Object          kinds.Object
	ResourceVersion string
}

// Decoder reads one resource. It is not safe for concurrent use.
type Decoder struct {
	resource  kinds.Resource
	converter *kinds.Converter
	// These are reused from one object to the next.
	typed       kinds.Typed
	pods        podMemory
	raw, pruned []byte
}

// NewDecoder makes a Decoder.
func NewDecoder(resource kinds.Resource) *Decoder {
	d := &Decoder{resource: resource, converter: kinds.NewConverter()}
	if protobuf := resource.Info().Protobuf; protobuf != nil {
		d.typed = protobuf.New()
	}
	return d
}

// Accept is the Accept header with which to ask for a resource.
func Accept(resource kinds.Resource) string {
	// Such a list is laid out like any other. With no fall-back, a server that cannot make one sends nothing.
	if resource.Info().MetadataOnly {
		const metadata = ";as=PartialObjectMetadataList;g=meta.k8s.io;v=v1"
		return runtime.ContentTypeProtobuf + metadata + ", " + runtime.ContentTypeJSON + metadata
	}
	if resource.Info().Protobuf == nil {
		return runtime.ContentTypeJSON
	}
	return runtime.ContentTypeProtobuf + ", " + runtime.ContentTypeJSON
}

// List passes on each item as it arrives. A list that is cut short is an error.
func (d *Decoder) List(body io.Reader, contentType string, each func(kinds.Object)) (metav1.ListMeta, error) {
	defer d.release()
	if isProtobuf(contentType) {
		return d.protobufList(body, each)
	}
	return d.jsonList(body, each)
}

// Watch passes on each event until the stream ends, and returns nil if it ends between two. It
// reads from body only when it has passed on all that it holds. An ERROR event is returned as an
// *apierrors.StatusError.
func (d *Decoder) Watch(body io.Reader, contentType string, each func(WatchEvent)) error {
	defer d.release()
	if isProtobuf(contentType) {
		return d.protobufWatch(body, each)
	}
	return d.jsonWatch(body, each)
}

func (d *Decoder) release() { d.raw, d.pruned, d.pods = nil, nil, podMemory{} }

func isProtobuf(contentType string) bool {
	return strings.HasPrefix(contentType, runtime.ContentTypeProtobuf)
}

// Status reads the body of a failed request. It returns nil if that is not a Status.
func Status(body []byte, contentType string) *metav1.Status {
	decode := jsonStatus
	if isProtobuf(contentType) {
		decode = protobufStatus
	}
	status, err := decode(body)
	if err != nil || status.Message == "" {
		return nil
	}
	return &status
}

// eventError is nil for an event that is a change or a bookmark.
func eventError(eventType watch.EventType, object []byte, decode func([]byte) (metav1.Status, error)) error {
	switch eventType {
	case watch.Added, watch.Modified, watch.Deleted, watch.Bookmark:
		return nil
	case watch.Error:
		status, err := decode(object)
		if err != nil {
			return malformed("an error event: " + err.Error())
		}
		return &apierrors.StatusError{ErrStatus: status}
	}
	return malformed(fmt.Sprintf("a watch event of type %q", eventType))
}

// cutShort keeps an end in mid-message from passing for a clean one.
func cutShort(err error) error {
	if errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	return err
}
