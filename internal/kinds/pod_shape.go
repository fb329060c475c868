package kinds

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	resourcehelper "k8s.io/component-helpers/resource"
	"k8s.io/utils/ptr"

	"github.com/kubectl-fleet/kubectl-fleet/internal/text/words"
)

// Shape is what the replicas of a workload share.
type Shape struct {
	Labels Labels
	// Owner is the controller. A static pod's is its Node.
	Owner Owner
	// Requests are as the scheduler counts them.
	Requests Amount
	// OtherRequests are those for anything else, such as ephemeral storage or GPUs, by name.
	OtherRequests []Quantity
	// Images are those of its containers, without the init containers.
	Images []ContainerImage
	// Declared are the ports of its containers and restartable init containers.
	Declared []ContainerPort
	// Probed are the TCP ports that the first readiness probes ask, which shows that something listens there.
	Probed [2]int32
	// AntiAffinity is the required pod anti-affinity.
	AntiAffinity []corev1.PodAffinityTerm
	Packed       PackedPlacement
	Priority     int32
	// Tolerates is how many seconds the pod stays on an unreachable node, or Forever. ToleratesNotReady is for one whose kubelet reports a fault.
	Tolerates, ToleratesNotReady int64
	// BadProbe describes a readiness probe that GKE's multi-cluster Services refuse, if there is one.
	BadProbe string
	// Finalizers lists those of a deleted pod, in words.
	Finalizers string
	// InlineDisk is set when the pod names a zonal cloud disk directly.
	InlineDisk bool
}

// Forever is Shape.Tolerates for a pod that is never evicted.
const Forever = -1

// Amount is a quantity of the resources that most often keep a pod off a node.
type Amount struct{ MilliCPU, Memory int64 }

// Quantity is an amount of a named resource.
type Quantity struct {
	Name  string
	Value int64
}

// ValueOf gives the amount of the named resource, or zero.
func ValueOf(quantities []Quantity, name string) int64 {
	if at := slices.IndexFunc(quantities, func(q Quantity) bool { return q.Name == name }); at >= 0 {
		return quantities[at].Value
	}
	return 0
}

// ContainerPort is a port that a container declares.
type ContainerPort struct {
	Container, Name  string
	Protocol         corev1.Protocol
	Number, HostPort int32
	// HostIP is empty for every address.
	HostIP string
}

var noShape Shape

func (c *Converter) shape(p *corev1.Pod) *Shape {
	shape := Shape{Labels: c.labels(p.Labels), Owner: c.owner(ownerOf(p))}
	_, _, shape.AntiAffinity = requiredAffinities(&p.Spec)
	shape.Tolerates, shape.ToleratesNotReady = tolerates(p.Spec.Tolerations, corev1.TaintNodeUnreachable), tolerates(p.Spec.Tolerations, corev1.TaintNodeNotReady)
	shape.Requests, shape.OtherRequests = c.requests(p)
	if p.DeletionTimestamp != nil {
		shape.Finalizers = words.List(p.Finalizers)
	}
	// Most pods repeat the Shape before them, so their ports stay on the stack.
	declared := make([]ContainerPort, 0, 16)
	shape.Packed, shape.Priority = c.packPlacement(&p.Spec, shape.Owner), ptr.Deref(p.Spec.Priority, 0)
	for i := range p.Spec.Containers {
		declared = c.appendDeclared(declared, &p.Spec.Containers[i])
		if free := slices.Index(shape.Probed[:], 0); free >= 0 {
			shape.Probed[free], _ = probePort(p.Spec.Containers[i].ReadinessProbe, &p.Spec.Containers[i])
		}
		shape.BadProbe = cmp.Or(shape.BadProbe, badProbe(&p.Spec.Containers[i]))
	}
	for i := range p.Spec.InitContainers {
		if init := &p.Spec.InitContainers[i]; isSidecar(init) {
			declared = c.appendDeclared(declared, init)
		}
	}
	for i := range p.Spec.Volumes {
		v := &p.Spec.Volumes[i]
		shape.InlineDisk = shape.InlineDisk || v.AWSElasticBlockStore != nil || v.GCEPersistentDisk != nil || v.AzureDisk != nil || v.Cinder != nil
	}
	slot := &c.shapes[Digest(string(shape.Labels))%uint64(len(c.shapes))]
	held := cmp.Or(*slot, &noShape)
	shape.Declared, shape.Images = shareSlice(held.Declared, declared), c.images(held.Images, p.Spec.Containers)
	if *slot == nil || !held.equal(&shape) {
		*slot = new(shape)
	}
	return *slot
}

// ownerOf also takes a workload whose reference does not say that it is the controller.
func ownerOf(p *corev1.Pod) *metav1.OwnerReference {
	if controller := metav1.GetControllerOfNoCopy(p); controller != nil {
		return controller
	}
	for i := range p.OwnerReferences {
		switch owner := &p.OwnerReferences[i]; owner.Kind {
		case "ReplicaSet", "Deployment", "StatefulSet", "DaemonSet", "Job", "Node":
			return owner
		}
	}
	return nil
}

// ShareShape makes the pod use an equal Shape in place of its own, if other is one, and returns the
// Shape that it then has. It is for the pod's final holder: a replica that arrives long after its
// siblings finds none of them in the Converter's small table.
func (p *Pod) ShareShape(other *Shape) *Shape {
	if other != nil && other != p.Shape && other.equal(p.Shape) {
		p.Shape = other
	}
	return p.Shape
}

func (s *Shape) equal(o *Shape) bool {
	return s.Labels == o.Labels && s.Owner == o.Owner && s.Packed == o.Packed && s.Priority == o.Priority && s.Requests == o.Requests && s.Tolerates == o.Tolerates && s.ToleratesNotReady == o.ToleratesNotReady &&
		s.BadProbe == o.BadProbe && s.Finalizers == o.Finalizers && s.Probed == o.Probed && s.InlineDisk == o.InlineDisk &&
		slices.Equal(s.Declared, o.Declared) && slices.Equal(s.Images, o.Images) && slices.Equal(s.OtherRequests, o.OtherRequests) &&
		(len(s.AntiAffinity)+len(o.AntiAffinity) == 0 || reflect.DeepEqual(s.AntiAffinity, o.AntiAffinity))
}

func (c *Converter) appendDeclared(ports []ContainerPort, container *corev1.Container) []ContainerPort {
	for _, port := range container.Ports {
		if port.HostIP == "0.0.0.0" {
			port.HostIP = ""
		}
		ports = append(ports, ContainerPort{Container: c.share(container.Name), Name: c.share(port.Name), Protocol: protocolOf(port.Protocol),
			Number: port.ContainerPort, HostPort: port.HostPort, HostIP: port.HostIP})
	}
	return ports
}

// requests is what the scheduler sets aside for a pod.
func (c *Converter) requests(p *corev1.Pod) (total Amount, others []Quantity) {
	if len(p.Spec.InitContainers) > 0 || p.Spec.Resources != nil || p.Spec.Overhead != nil {
		list := resourcehelper.PodRequests(p, resourcehelper.PodResourcesOptions{})
		return amountOf(list), c.addOthers(nil, list)
	}
	// For most pods the library's answer is a plain sum, and its maps would be most of our garbage.
	for i := range p.Spec.Containers {
		list := p.Spec.Containers[i].Resources.Requests
		amount := amountOf(list)
		total.MilliCPU += amount.MilliCPU
		total.Memory += amount.Memory
		others = c.addOthers(others, list)
	}
	return total, others
}

// addOthers adds what is not CPU, memory or pods to quantities, which stay sorted by name.
func (c *Converter) addOthers(quantities []Quantity, list corev1.ResourceList) []Quantity {
	for name, quantity := range list {
		if name == corev1.ResourceCPU || name == corev1.ResourceMemory || name == corev1.ResourcePods || quantity.IsZero() {
			continue
		}
		at, found := slices.BinarySearchFunc(quantities, string(name), func(q Quantity, name string) int { return cmp.Compare(q.Name, name) })
		if !found {
			quantities = slices.Insert(quantities, at, Quantity{Name: c.share(string(name))})
		}
		quantities[at].Value += quantity.Value()
	}
	return quantities
}

func amountOf(list corev1.ResourceList) Amount {
	cpu, memory := list[corev1.ResourceCPU], list[corev1.ResourceMemory]
	return Amount{MilliCPU: cpu.MilliValue(), Memory: memory.Value()}
}

// tolerates follows the taint eviction controller: the first matching toleration decides.
func tolerates(tolerations []corev1.Toleration, taint string) int64 {
	for i := range tolerations {
		t := &tolerations[i]
		if t.Effect != "" && t.Effect != corev1.TaintEffectNoExecute {
			continue
		}
		if t.Key == taint || t.Key == "" && t.Operator == corev1.TolerationOpExists {
			if t.TolerationSeconds == nil {
				return Forever
			}
			return max(0, *t.TolerationSeconds)
		}
	}
	return 0
}

func badProbe(container *corev1.Container) string {
	const defaultPeriod, longest, mostTries = 10, 300, 10
	probe := container.ReadinessProbe
	if probe == nil {
		return ""
	}
	var fault string
	switch period := cmp.Or(probe.PeriodSeconds, defaultPeriod); {
	case probe.TimeoutSeconds > period:
		fault = fmt.Sprintf("timeoutSeconds %d is above periodSeconds %d", probe.TimeoutSeconds, period)
	case period > longest:
		fault = fmt.Sprintf("periodSeconds %d is above %d", period, longest)
	case probe.SuccessThreshold > mostTries:
		fault = fmt.Sprintf("successThreshold %d is above %d", probe.SuccessThreshold, mostTries)
	case probe.FailureThreshold > mostTries:
		fault = fmt.Sprintf("failureThreshold %d is above %d", probe.FailureThreshold, mostTries)
	default:
		return ""
	}
	return fmt.Sprintf("container %s: %s", container.Name, fault)
}
