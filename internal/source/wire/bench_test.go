package wire

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer/protobuf"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/kubectl-fleet/kubectl-fleet/internal/demo/fixture"
	"github.com/kubectl-fleet/kubectl-fleet/internal/kinds"
)

// typicalPod is a Ready pod with two containers, and the bulk that a real one carries.
func typicalPod(i, replicas int) *corev1.Pod {
	app, now := fmt.Sprint("app-", i/replicas), time.Unix(1_700_000_000, 0)
	pod := fixture.Pod("shop", fmt.Sprint(app, "-", i), app, fmt.Sprint("node-", i%200))
	pod.ResourceVersion, pod.CreationTimestamp = strconv.Itoa(1000+i), metav1.NewTime(now)
	pod.Annotations = map[string]string{"checksum/config": strings.Repeat("0", 64)}
	pod.ManagedFields = []metav1.ManagedFieldsEntry{{Manager: "kubelet", FieldsV1: metav1.NewFieldsV1(`{"` + strings.Repeat("f:field", 300) + `":{}}`)}}
	pod.Spec.Volumes = []corev1.Volume{{Name: fmt.Sprint("kube-api-access-", i), VolumeSource: corev1.VolumeSource{Projected: &corev1.ProjectedVolumeSource{}}}}
	pod.Spec.Containers = nil
	for _, name := range []string{app, "proxy"} {
		amount := corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("100m"), corev1.ResourceMemory: resource.MustParse("128Mi")}
		container := corev1.Container{Name: name, Image: "registry.example/" + name + ":1.2.3", Ports: []corev1.ContainerPort{{Name: "http", ContainerPort: 8080}},
			Resources: corev1.ResourceRequirements{Requests: amount, Limits: amount}, VolumeMounts: []corev1.VolumeMount{{Name: pod.Spec.Volumes[0].Name, MountPath: "/var/run/secrets"}}}
		for n := range 8 {
			container.Env = append(container.Env, corev1.EnvVar{Name: fmt.Sprint("SETTING_", n), Value: "some value"})
		}
		pod.Spec.Containers = append(pod.Spec.Containers, container)
	}
	fixture.Start(pod, fixture.PodIP(i), now)
	fixture.SetReady(pod, true, now)
	return pod
}

func podList(pods, replicas int) *corev1.PodList {
	list := &corev1.PodList{ListMeta: metav1.ListMeta{ResourceVersion: "7"}}
	for i := range pods {
		list.Items = append(list.Items, *typicalPod(i, replicas))
	}
	return list
}

func BenchmarkListOf5000Pods(b *testing.B) {
	crashing := podList(5000, 5)
	for i := range crashing.Items {
		fixture.Crash(&crashing.Items[i], time.Unix(1_700_000_000+int64(i), 0))
	}
	b.Run("crashing", func(b *testing.B) {
		data := encode(b, runtime.ContentTypeProtobuf, crashing)
		b.ReportAllocs()
		for b.Loop() {
			_, err := NewDecoder(kinds.Pods).List(bytes.NewReader(data), runtime.ContentTypeProtobuf, func(kinds.Object) {})
			must(b, err)
		}
	})
	for _, replicas := range []int{1, 5} {
		data := encode(b, runtime.ContentTypeProtobuf, podList(5000, replicas))
		b.Run(fmt.Sprintf("replicas=%d/official", replicas), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				var list corev1.PodList
				_, _, err := protobuf.NewSerializer(scheme.Scheme, scheme.Scheme).Decode(data, nil, &list)
				must(b, err)
				converter := kinds.NewConverter()
				for i := range list.Items {
					converter.Pod(&list.Items[i])
				}
			}
		})
		b.Run(fmt.Sprintf("replicas=%d/wire", replicas), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				_, err := NewDecoder(kinds.Pods).List(bytes.NewReader(data), runtime.ContentTypeProtobuf, func(kinds.Object) {})
				must(b, err)
			}
		})
	}
}
