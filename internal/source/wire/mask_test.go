package wire

import (
	"bytes"
	"reflect"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/diff"

	"k8s.io/apimachinery/pkg/watch"

	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
)

func TestPruningChangesNothing(t *testing.T) {
	for _, resource := range builtIn() {
		t.Run(resource.Info().Kind, func(t *testing.T) {
			filler, decoder := newFiller(t, 1), NewDecoder(resource)
			var got, want []kinds.Object
			for range 300 {
				typed := resource.Info().Protobuf.New()
				filler.Fill(typed)
				versions := []kinds.Typed{typed}
				if pod, ok := typed.(*corev1.Pod); ok {
					replica := pod.DeepCopy()
					filler.Fill(&replica.Status)
					filler.Fill(&replica.Spec.NodeName)
					versions = append(versions, replica)
				}
				for _, version := range versions {
					data, err := version.Marshal()
					must(t, err)
					expected, err := official(resource, data)
					must(t, err)
					decoded, err := decoder.fromProtobuf(data)
					must(t, err)
					clear(data)
					got, want = append(got, decoded), append(want, expected)
				}
			}
			// Comparing at the end also shows that no object shares the decoder's reused memory.
			for i := range want {
				if !reflect.DeepEqual(got[i], want[i]) {
					t.Fatalf("object %d differs; if the converter reads a new field, add it to the mask beside it:\n%s", i, diff.Diff(want[i], got[i]))
				}
			}
		})
	}
}

func FuzzObject(f *testing.F) {
	filler, resources := newFiller(f, 2), builtIn()
	for i, resource := range resources {
		typed := resource.Info().Protobuf.New()
		filler.Fill(typed)
		data, err := typed.Marshal()
		must(f, err)
		f.Add(uint8(i), data)
	}
	data, err := typicalPod(0, 1).Marshal()
	must(f, err)
	f.Add(uint8(0), data)
	f.Fuzz(func(t *testing.T, which uint8, data []byte) {
		resource := resources[int(which)%len(resources)]
		_, _ = NewDecoder(resource).fromProtobuf(data)
		// The generated code forgives some broken framing, so the comparison is on what it would send.
		typed := resource.Info().Protobuf.New()
		if typed.Unmarshal(data) != nil {
			return
		}
		data, err := typed.Marshal()
		must(t, err)
		want, err := official(resource, data)
		if err != nil {
			return
		}
		got, err := NewDecoder(resource).fromProtobuf(data)
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("%v\n%s", err, diff.Diff(want, got))
		}
	})
}

func FuzzStreams(f *testing.F) {
	for _, contentType := range contentTypes {
		f.Add(isProtobuf(contentType), encode(f, contentType, podList(2, 1)))
		f.Add(isProtobuf(contentType), encodeWatch(f, contentType, sampleEvents()...))
	}
	f.Fuzz(func(t *testing.T, protobuf bool, data []byte) {
		contentType := contentTypes[1]
		if protobuf {
			contentType = contentTypes[0]
		}
		decoder := NewDecoder(kinds.Pods)
		_, _ = decoder.List(bytes.NewReader(data), contentType, func(object kinds.Object) {
			if object.Metadata() == nil {
				t.Error("an item without metadata")
			}
		})
		_ = decoder.Watch(bytes.NewReader(data), contentType, func(e WatchEvent) {
			if (e.Type != watch.Bookmark) != (e.Object != nil) {
				t.Errorf("%s with object %v", e.Type, e.Object)
			}
		})
	})
}
