package wire

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"slices"
	"sync"

	"google.golang.org/protobuf/encoding/protowire"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds/mask"
)

// The field numbers of the envelopes: runtime.Unknown, any list, WatchEvent, RawExtension, and
// any object's way to its name and resourceVersion.
const (
	unknownRaw    = 2
	listMetadata  = 1
	listItems     = 2
	eventType     = 1
	eventObject   = 2
	extensionRaw  = 1
	objectMeta    = 1
	metaName      = 1
	metaNamespace = 3
	metaVersion   = 6
)

const (
	listBuffer = 64 << 10
	// A fleet holds thousands of watches open, and most are idle.
	watchBuffer = 4 << 10
)

// listReaders spares a buffer for each of a fleet's thousands of lists, most of which are short.
var listReaders = sync.Pool{New: func() any { return bufio.NewReaderSize(nil, listBuffer) }}

var magic = []byte("k8s\x00")

// fieldReader reads the length-delimited fields of an envelope, and counts the bytes.
type fieldReader struct {
	in     *bufio.Reader
	offset uint64
}

func (r *fieldReader) varint() (uint64, error) {
	var value uint64
	for i := range binary.MaxVarintLen64 - 1 {
		b, err := r.in.ReadByte()
		if err != nil {
			return 0, cutShort(err)
		}
		r.offset++
		value |= uint64(b&0x7f) << (7 * i)
		if b < 0x80 {
			return value, nil
		}
	}
	return 0, errFraming
}

func (r *fieldReader) header() (number protowire.Number, size uint64, err error) {
	tag, err := r.varint()
	if err != nil {
		return 0, 0, err
	}
	number, kind := protowire.DecodeTag(tag)
	if kind != protowire.BytesType {
		return 0, 0, errFraming
	}
	size, err = r.varint()
	return number, size, err
}

// next returns size bytes, which are valid until the next read. They are copied, to spare, only
// when the read buffer is too small for them.
func (r *fieldReader) next(size uint64, spare *[]byte) ([]byte, error) {
	if size > maxObjectBytes {
		return nil, errTooLarge
	}
	r.offset += size
	n := int(size)
	if n > r.in.Size() {
		*spare = slices.Grow((*spare)[:0], n)[:n]
		_, err := io.ReadFull(r.in, *spare)
		return *spare, cutShort(err)
	}
	data, err := r.in.Peek(n)
	if err == nil {
		_, err = r.in.Discard(n)
	}
	return data, cutShort(err)
}

func (d *Decoder) protobufList(body io.Reader, each func(kinds.Object)) (metav1.ListMeta, error) {
	in := listReaders.Get().(*bufio.Reader)
	in.Reset(body)
	defer func() {
		in.Reset(nil)
		listReaders.Put(in)
	}()
	r := &fieldReader{in: in}
	prefix, err := r.next(uint64(len(magic)), &d.raw)
	if err == nil && !bytes.Equal(prefix, magic) {
		err = errFraming
	}
	for err == nil {
		var number protowire.Number
		var size uint64
		if number, size, err = r.header(); err == nil && number == unknownRaw {
			return d.protobufItems(r, r.offset+size, each)
		} else if err == nil {
			_, err = r.next(size, &d.raw)
		}
	}
	return metav1.ListMeta{}, err
}

func (d *Decoder) protobufItems(r *fieldReader, end uint64, each func(kinds.Object)) (meta metav1.ListMeta, err error) {
	for r.offset < end {
		number, size, err := r.header()
		if err != nil {
			return meta, err
		}
		if r.offset+size > end {
			return meta, errFraming
		}
		data, err := r.next(size, &d.raw)
		if err != nil {
			return meta, err
		}
		switch number {
		case listMetadata:
			if err := meta.Unmarshal(data); err != nil {
				return meta, malformed(err.Error())
			}
		case listItems:
			object, err := d.fromProtobuf(data)
			if err != nil {
				return meta, err
			}
			each(object)
		}
	}
	return meta, nil
}

func (d *Decoder) protobufWatch(body io.Reader, each func(WatchEvent)) error {
	r := &fieldReader{in: bufio.NewReaderSize(body, watchBuffer)}
	for {
		if _, err := r.in.Peek(1); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		length, err := r.next(4, &d.raw)
		if err != nil {
			return err
		}
		frame, err := r.next(uint64(binary.BigEndian.Uint32(length)), &d.raw)
		if err != nil {
			return err
		}
		event, err := d.protobufEvent(frame)
		if err != nil {
			return err
		}
		each(event)
	}
}

func (d *Decoder) protobufEvent(frame []byte) (event WatchEvent, err error) {
	event.Type = watch.EventType(mask.Field(frame, eventType))
	wrapped := mask.Field(mask.Field(frame, eventObject), extensionRaw)
	if err := eventError(event.Type, wrapped, protobufStatus); err != nil {
		return event, err
	}
	object, err := unwrap(wrapped)
	if err != nil {
		return event, err
	}
	event.ResourceVersion = string(mask.Field(mask.Field(object, objectMeta), metaVersion))
	if event.Type == watch.Deleted && d.resource == kinds.Pods {
		event.Object = deletedPod(object)
	} else if event.Type != watch.Bookmark {
		event.Object, err = d.fromProtobuf(object)
	}
	return event, err
}

func protobufStatus(wrapped []byte) (status metav1.Status, err error) {
	data, err := unwrap(wrapped)
	if err == nil {
		err = status.Unmarshal(data)
	}
	return status, err
}

// unwrap takes a message out of its runtime.Unknown.
func unwrap(wrapped []byte) ([]byte, error) {
	unknown, ok := bytes.CutPrefix(wrapped, magic)
	raw := mask.Field(unknown, unknownRaw)
	if !ok || raw == nil {
		return nil, errFraming
	}
	return raw, nil
}
