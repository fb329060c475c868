package controlplane

import (
	"context"
	"encoding/json"
	"fmt"
	"path"
	"regexp"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer/protobuf"
	"k8s.io/client-go/kubernetes/scheme"
)

// The resources whose times say how old a problem is, as etcd names them.
var agedResources = []string{
	"pods", "services/specs", "endpointslices", "deployments", "replicasets", "statefulsets", "daemonsets", "controllerrevisions",
	"ingress", "minions", "persistentvolumeclaims", "persistentvolumes", "configmaps",
}

var timestamp = regexp.MustCompile(`"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ"`)

// Age moves every timestamp of the cluster's objects into the past. Call it while the cluster is at rest.
func (c *Cluster) Age(t testing.TB, by time.Duration) {
	t.Helper()
	Must(t, c.AgeNamespace(t.Context(), "", by))
}

// AgeNamespace is Age for one namespace. It writes to etcd, because no API server lets a creationTimestamp be set.
func (c *Cluster) AgeNamespace(ctx context.Context, namespace string, by time.Duration) error {
	for _, resource := range agedResources {
		folder := path.Join(c.etcdPrefix, resource, namespace)
		// "0" follows "/", so the range is the folder.
		stored, err := c.etcd.call(ctx, "range", etcdPair{Key: []byte(folder + "/"), RangeEnd: []byte(folder + "0")})
		if err != nil {
			return err
		}
		for _, pair := range stored {
			if pair.Value, err = aged(pair.Value, by); err != nil {
				return err
			}
			if _, err := c.etcd.call(ctx, "put", pair); err != nil {
				return err
			}
		}
	}
	return nil
}

func aged(stored []byte, by time.Duration) ([]byte, error) {
	codec := protobuf.NewSerializer(scheme.Scheme, scheme.Scheme)
	object, _, err := codec.Decode(stored, nil, nil)
	if err != nil {
		return nil, err
	}
	text, err := json.Marshal(object)
	if err != nil {
		return nil, err
	}
	text = timestamp.ReplaceAllFunc(text, func(quoted []byte) []byte {
		at, _ := time.Parse(`"`+time.RFC3339+`"`, string(quoted)) // the pattern takes nothing else
		return fmt.Appendf(nil, "%q", at.Add(-by).Format(time.RFC3339))
	})
	if err := json.Unmarshal(text, object); err != nil {
		return nil, err
	}
	return runtime.Encode(codec, object)
}
