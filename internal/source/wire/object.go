package wire

import (
	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds/mask"
)

// fromProtobuf prunes an object, and leaves the decoding of the rest to the official code.
func (d *Decoder) fromProtobuf(data []byte) (kinds.Object, error) {
	if d.typed == nil {
		return nil, malformed(d.resource.Info().Plural + " in protobuf")
	}
	if err := kinds.CheckProtobuf(data); err != nil {
		return nil, malformed(err.Error())
	}
	if d.resource == kinds.Pods {
		return d.pod(data)
	}
	d.reset()
	protobuf := d.resource.Info().Protobuf
	if err := d.unmarshal(protobuf.Mask(), data); err != nil {
		return nil, err
	}
	return protobuf.Convert(d.converter, d.typed), nil
}

// reset empties the reused object, but keeps the room of a slice's labels and endpoints, which the converter copies.
func (d *Decoder) reset() {
	if slice, ok := d.typed.(*discoveryv1.EndpointSlice); ok {
		clear(slice.Labels)
		*slice = discoveryv1.EndpointSlice{ObjectMeta: metav1.ObjectMeta{Labels: slice.Labels}, Endpoints: slice.Endpoints[:0]}
	} else {
		d.typed.Reset()
	}
}

func (d *Decoder) unmarshal(m *mask.Mask, data []byte) error {
	var ok bool
	if d.pruned, ok = m.Prune(d.pruned[:0], data); !ok {
		return errFraming
	}
	if err := d.typed.Unmarshal(d.pruned); err != nil {
		return malformed(err.Error())
	}
	return nil
}
