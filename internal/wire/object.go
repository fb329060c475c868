package wire

import "github.com/kubectl-fleet/kubectl-fleet/internal/slim"

func (d *Decoder) fromProtobuf(data []byte) (slim.Object, error) {
	typed := slim.NewTyped(d.resource)
	if typed == nil {
		return nil, malformed("%s in protobuf", d.resource.Info().Plural)
	}
	if err := typed.Unmarshal(data); err != nil {
		return nil, malformed("%s", err.Error())
	}
	return d.converter.FromTyped(typed), nil
}
