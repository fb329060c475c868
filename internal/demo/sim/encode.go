package sim

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"net/http"
	"strconv"

	"google.golang.org/protobuf/encoding/protowire"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/watch"
)

// Failed writes are ignored here: they mean that the client has gone, which ends the request's context.

const (
	protobufMagic = "k8s\x00"
	plainText     = "text/plain; charset=utf-8"
	writeBuffer   = 32 << 10
)

var statusKind = schema.GroupVersionKind{Version: "v1", Kind: "Status"}

func appendField(b []byte, number protowire.Number, value []byte) []byte {
	return append(appendFieldHead(b, number, len(value)), value...)
}

func appendFieldHead(b []byte, number protowire.Number, size int) []byte {
	return protowire.AppendVarint(protowire.AppendTag(b, number, protowire.BytesType), uint64(size))
}

func fieldSize(size int) int { return 1 + protowire.SizeBytes(size) }

// envelopeHead is what precedes size bytes of an object in a runtime.Unknown.
func envelopeHead(gvk schema.GroupVersionKind, size int) []byte {
	typeMeta := appendField(appendField(nil, 1, []byte(gvk.GroupVersion().String())), 2, []byte(gvk.Kind))
	return appendFieldHead(appendField([]byte(protobufMagic), 1, typeMeta), 2, size)
}

func (x *exchange) contentType() string {
	if x.protobuf {
		return runtime.ContentTypeProtobuf
	}
	return runtime.ContentTypeJSON
}

func (x *exchange) write(code int, contentType string, body []byte) {
	x.reply.Header().Set("Content-Type", contentType)
	x.reply.WriteHeader(code)
	_, _ = x.reply.Write(body)
}

func (x *exchange) writeJSON(code int, body []byte) { x.write(code, runtime.ContentTypeJSON, body) }

func (x *exchange) writeError(err *apierrors.StatusError) {
	if details := err.ErrStatus.Details; details != nil && details.RetryAfterSeconds > 0 {
		x.reply.Header().Set("Retry-After", strconv.Itoa(int(details.RetryAfterSeconds)))
	}
	x.write(int(err.ErrStatus.Code), x.contentType(), x.renderStatus(err))
}

func (x *exchange) renderStatus(failure *apierrors.StatusError) []byte {
	status := failure.ErrStatus
	status.SetGroupVersionKind(statusKind)
	if !x.protobuf {
		return mustJSON(status)
	}
	encoded, err := status.Marshal()
	must(err)
	return append(envelopeHead(statusKind, len(encoded)), encoded...)
}

// render turns a stored object into one in the reply's encoding.
func (x *exchange) render(encoded []byte) []byte {
	if x.protobuf {
		return append(envelopeHead(x.table.kind.GroupVersionKind, len(encoded)), encoded...)
	}
	return x.table.kind.toJSON(encoded)
}

func (x *exchange) writeList(meta metav1.ListMeta, records []*record) {
	x.write(http.StatusOK, x.contentType(), nil)
	out := bufio.NewWriterSize(x.reply, writeBuffer)
	defer out.Flush()
	k := x.table.kind
	listKind := k.GroupVersion().WithKind(k.Kind + "List")
	if !x.protobuf {
		fmt.Fprintf(out, `{"kind":%q,"apiVersion":%q,"metadata":%s,"items":[`, listKind.Kind, listKind.GroupVersion(), mustJSON(meta))
		for i, r := range records {
			if i > 0 {
				_ = out.WriteByte(',')
			}
			_, _ = out.Write(k.toJSON(r.encoded))
		}
		_, _ = out.WriteString("]}\n")
		return
	}
	encodedMeta, err := meta.Marshal()
	must(err)
	size := fieldSize(len(encodedMeta))
	for _, r := range records {
		size += fieldSize(len(r.encoded))
	}
	_, _ = out.Write(appendField(envelopeHead(listKind, size), 1, encodedMeta))
	for _, r := range records {
		_, _ = out.Write(appendFieldHead(out.AvailableBuffer(), 2, len(r.encoded)))
		_, _ = out.Write(r.encoded)
	}
}

// writeEvent frames a rendered object as one event of a watch.
func (x *exchange) writeEvent(out *bufio.Writer, eventType watch.EventType, object []byte) {
	if !x.protobuf {
		fmt.Fprintf(out, "{\"type\":%q,\"object\":%s}\n", eventType, object)
		return
	}
	head := binary.BigEndian.AppendUint32(out.AvailableBuffer(), uint32(fieldSize(len(eventType))+fieldSize(fieldSize(len(object)))))
	head = appendField(head, 1, []byte(eventType))
	head = appendFieldHead(appendFieldHead(head, 2, fieldSize(len(object))), 1, len(object))
	_, _ = out.Write(head)
	_, _ = out.Write(object)
}
